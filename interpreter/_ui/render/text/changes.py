"""What has changed between two points of a tried move, in words for the seat that makes it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...._api import machine_of, rules_of
from ...._knowledge.visibility import StateRef
from ...._model.types import BOOL, INT, NO_ITEM, BagType, Kind, ListType, Type, entry_type
from ...._model.visibility import is_public
from ...._program.evaluate import members
from ..preview.masking import Masked
from ..preview.probe import Stretch
from ..preview.trial import Trials
from ..preview.unknown import Unknown, difference
from .present import formulas_of, present_values
from .sentences import thing_words
from .sorts import are_goods, owner_state
from .words import holder_words, seat_words

MOST_NAMED = 8
_Entry = tuple[Type, int]
_Ends = tuple[StateRef | None, StateRef | None]


class Consequence(NamedTuple):
    """`gained` are the items that the seat comes by. With `is_sequel`, it tells what comes after the changes."""

    text: str
    gained: tuple[tuple[Kind, int], ...] = ()
    is_sequel: bool = False
    is_a_loss: bool = False
    """Of the seat's goods or points."""


def signed(number: int) -> str:
    return f"+{number}" if number > 0 else f"−{-number}"


def from_to(before: object, after: object) -> str:
    return f"{before} → {after}".replace("-", "−")


class Changes:
    """The net changes of one stretch of a trial. `with_totals`, a number's change comes with what it then is."""

    def __init__(self, trials: Trials, move: str, stretch: Stretch, with_totals: bool = True) -> None:
        self.with_totals = with_totals
        self.game = trials.game
        self.seat = trials.seat
        self.rules = rules_of(trials.game)
        self.layout = machine_of(trials.game).program.layout
        self.arguments = move.split()[1:]
        self.stretch = stretch
        shown = (ref for ref in stretch.changed if self.rules.is_displayed(ref[0]) and not ref[0].generated)
        self.changed = [ref for ref in shown if not self._has_left_play(ref) and not self._names_the_owner(ref)]

    def _names_the_owner(self, ref: StateRef) -> bool:
        return bool(ref[0].holder and ref[0] is owner_state(self.rules, ref[0].holder))

    def _new_owners(self) -> Iterator[Consequence]:
        """Of the cards that lie in no pile."""
        for ref in filter(self._names_the_owner, self.stretch.changed):
            kind = ref[0].holder
            before, after = self._cells(ref)
            if not (kind and isinstance(after, int)) or before == after:
                continue
            if self._place(self.stretch.after, kind, ref[1]):
                continue
            whom = "nobody" if after == NO_ITEM else "you" if after == self.seat else seat_words(self.rules, after)
            yield Consequence(f"{thing_words(kind.type, ref[1])} is in play for {whom}")

    def _has_left_play(self, ref: StateRef) -> bool:
        """Then a piece's state is only being reset."""
        kind = ref[0].holder
        if not (kind and kind.designs):
            return False
        before, after = (self._place(memory, kind, ref[1]) for memory in self.stretch[:2])
        return bool(before and before != after and self._is_as_at_the_start(ref))

    def _is_as_at_the_start(self, ref: StateRef) -> bool:
        address = self.layout.address(*ref)
        now = self.stretch.after[address]
        return isinstance(now, int) and now == machine_of(self.game).program.memory[address]

    def all(self) -> list[Consequence]:
        by_holder: dict[str, list[str]] = {}
        for holder, text in (*self._numbers(), *self._present_values(), *self._others()):
            by_holder.setdefault(holder, []).append(text)
        own = by_holder.pop("", [])
        others = [f"{holder}: {', '.join(dict.fromkeys(texts))}" for holder, texts in by_holder.items()]
        return [*self._flows(), *self._new_owners(), *map(Consequence, own + others)]

    # Whose it is

    def _seat_of(self, ref: StateRef | None) -> int | None:
        return ref[1] // ref[0].places_an_owner if ref and ref[0].owner is self.rules.player else None

    def _name(self, ref: StateRef) -> str:
        return self.rules.label(ref[0].own_name(ref[1]))

    def _holder(self, ref: StateRef) -> str:
        """Empty for the seat's own state, and for the game's."""
        field, holder = ref
        if self._seat_of(ref) == self.seat:
            return ""
        if field.owner and field.owner.designs:
            return self._item_words(field.owner, holder // field.places_an_owner)
        return holder_words(self.rules, field, holder)

    def _item_words(self, kind: Kind, item: int) -> str:
        seat = self._seat_of(self._place(self.stretch.after, kind, item)) if kind.designs else None
        whose = "" if seat is None else "your " if seat == self.seat else f"{seat_words(self.rules, seat)}'s "
        return whose + thing_words(kind.type, item)

    def _pile(self, ref: StateRef) -> str:
        if self._seat_of(ref) == self.seat:
            return f"your {self._name(ref)}"
        return f"{holder}'s {self._name(ref)}" if (holder := self._holder(ref)) else self._name(ref)

    def _subject(self, ref: StateRef) -> str:
        """Its holder. The one place that the move names is `there`."""
        kind = ref[0].holder
        if (
            kind
            and kind.topology
            and [word for word in self.arguments if word in kind.index] == [kind.items[ref[1]].name]
        ):
            return "there"
        return self._holder(ref)

    # Single values. Each comes as its subject and its words.

    def _cells(self, ref: StateRef) -> tuple[object, object]:
        address = self.layout.address(*ref)
        return self.stretch.before[address], self.stretch.after[address]

    def _numbers(self) -> Iterator[tuple[str, str]]:
        folded_in = formulas_of(self.rules).folded_in
        refs = [ref for ref in self.changed if ref[0].type == INT and ref[0] not in folded_in]
        gains = {ref: gain for ref in refs if (gain := difference(*self._cells(ref)))}
        for ref in sorted(gains, key=lambda ref: self._seat_of(ref) != self.seat):
            if not (gain := gains.pop(ref, 0)):
                continue
            others = [other for other in gains if other[0] is ref[0] and gains[other] == -gain]
            if self._seat_of(ref) == self.seat and len(others) == 1 and self._holder(others[0]):
                del gains[others[0]]
                yield "", f"{abs(gain)} {self._name(ref)} {'to' if gain < 0 else 'from'} {self._holder(others[0])}"
            else:
                before, after = self._cells(ref)
                totals = f" ({from_to(before, after)})" if self.with_totals and isinstance(after, int) else ""
                yield self._subject(ref), f"{signed(gain)} {self._name(ref)}{totals}"

    def _present_values(self) -> Iterator[tuple[str, str]]:
        for kind, item in self._cards_that_may_change():
            owner = self._seat_of(self._place(self.stretch.after, kind, item))
            before, after = (
                present_values(self.game, memory, kind, item, self.seat if owner is None else owner)
                for memory in self.stretch[:2]
            )
            for name, value in after.items():
                if isinstance(value, int) and before.get(name, value) != value:
                    label = self.rules.display.symbols.get(name) or self.rules.label(name)
                    yield self._item_words(kind, item), f"{label} {from_to(before[name], value)}"

    def _cards_that_may_change(self) -> list[tuple[Kind, int]]:
        """Those whose own numbers were set; and the pieces that stay in play, which another card may modify."""
        formulas = formulas_of(self.rules)
        found = [(field.holder, item) for field, item in self.changed if field in formulas.folded_in and field.holder]
        for field in self.rules.player.state.values() if self.changed else ():
            kind = entry_type(field.type).item_kind
            if kind and kind.designs and kind in formulas.of_kind and is_public(field):
                for holder in range(self.game.players * field.places_an_owner):
                    before, after = (self._entries(memory, (field, holder)) for memory in self.stretch[:2])
                    found += [(kind, item) for item in after if item in before and item != NO_ITEM]
        return list(dict.fromkeys(found))

    def _place(self, memory: Masked, kind: Kind, item: int) -> StateRef | None:
        """The seat's state that holds a piece."""
        for field in self.rules.player.state.values():
            if entry_type(field.type) == kind.type:
                for holder in range(self.game.players * field.places_an_owner):
                    if item in self._entries(memory, (field, holder)):
                        return field, holder
        return None

    def _others(self) -> Iterator[tuple[str, str]]:
        """Items and truths."""
        for ref in self.changed:
            type_ = ref[0].type
            before, after = self._cells(ref)
            if type_ == INT or type_.is_collection or not isinstance(after, int):
                continue
            if isinstance(before, int) and before == after:
                continue
            if type_ == BOOL:
                yield self._subject(ref), self._name(ref) if after else f"no longer {self._name(ref)}"
            elif after == NO_ITEM:
                yield self._subject(ref), f"no {self._name(ref)}"
            else:
                is_you = type_.item_kind is self.rules.player and after == self.seat
                words = "you" if is_you else thing_words(type_, after)
                if ref[0].holder and ref[0].holder.topology and isinstance(before, int) and before != NO_ITEM:
                    yield self._subject(ref), f"{self._name(ref)} {words} in place of {thing_words(type_, before)}"
                elif is_you and isinstance(before, int) and before == NO_ITEM and self._holder(ref):
                    subject = self._subject(ref)
                    name = self._name(ref)
                    mark = "becomes yours" if "own" in name else f"gets your {name}"
                    yield "", f"{'it' if subject == 'there' else subject} {mark}"
                elif self._subject(ref) != "there" or not isinstance(before, int):
                    yield self._subject(ref), f"{self._name(ref)} → {words}"
                else:
                    yield "", f"{words} goes there"

    # Collections

    def _entries(self, memory: Masked, ref: StateRef) -> list[int]:
        """Those that are known. Of a bag, each once."""
        address = self.layout.address(*ref)
        first = memory[address]
        if isinstance(first, Unknown):
            return []
        if ref[0].type.is_scalar:
            return [first]
        if isinstance(ref[0].type, BagType):
            counts = memory[address + 1 : address + 1 + len(ref[0].type.kind.items)]
            return [item for item, count in enumerate(counts) if isinstance(count, int) and count]
        if isinstance(ref[0].type, ListType):
            return [entry for entry in memory[address + 1 : address + 1 + first] if isinstance(entry, int)]
        return members(first)

    def _gains(self, ref: StateRef) -> dict[int, int]:
        """Negative for what the pile loses."""
        before, after, *_ = self.stretch
        address = self.layout.address(*ref)
        if isinstance(ref[0].type, BagType):
            cells = range(address + 1, address + 1 + len(ref[0].type.kind.items))
            return {item: gain for item, at in enumerate(cells) if (gain := difference(before[at], after[at]))}
        if isinstance(before[address], Unknown) or isinstance(after[address], Unknown):
            return {}
        gains = Counter(self._entries(after, ref))
        gains.subtract(self._entries(before, ref))
        return {entry: gain for entry, gain in gains.items() if gain}

    def _flows(self) -> Iterator[Consequence]:
        """What one pile loses and another gains has gone between them."""
        losses: dict[_Entry, Counter[StateRef]] = {}
        gains: dict[_Entry, Counter[StateRef]] = {}
        for ref in (ref for ref in self.changed if ref[0].type.is_collection):
            for value, gain in self._gains(ref).items():
                (gains if gain > 0 else losses).setdefault((ref[0].type.element, value), Counter())[ref] = abs(gain)
        flows: dict[_Ends, Counter[_Entry]] = {}
        for entry in [*losses, *(entry for entry in gains if entry not in losses)]:
            sources, targets = losses.get(entry, Counter()), gains.get(entry, Counter())
            while sources or targets:
                source, target = next(iter(sources), None), next(iter(targets), None)
                count = min(ends[ref] for ends, ref in ((sources, source), (targets, target)) if ref)
                flows.setdefault(self._ends_worth_naming(source, target), Counter())[entry] += count
                sources -= Counter({source: count} if source else {})
                targets -= Counter({target: count} if target else {})
        for source, target in sorted(flows, key=lambda ends: [self._seat_of(end) != self.seat for end in ends]):
            things = flows[source, target]
            if source and target and self._is_a_reshuffle(things, source, target):
                yield Consequence(f"all of {self._pile(source)} to {self._pile(target)}")
                continue
            is_a_gain = self._seat_of(target) == self.seat and self._seat_of(source) != self.seat
            gained = tuple((type_.kind, entry) for type_, entry in things if type_.item_kind) if is_a_gain else ()
            is_a_loss = self._is_the_purse(source) and self._seat_of(target) != self.seat
            yield Consequence(self._flow_words(things, source, target), gained[:MOST_NAMED], is_a_loss=is_a_loss)

    def _is_a_reshuffle(self, things: Counter[_Entry], source: StateRef, target: StateRef) -> bool:
        """A whole pile goes face down, and stays with its holder."""
        is_emptied = not self._entries(self.stretch.after, source)
        is_kept = self._seat_of(source) == self._seat_of(target)
        return is_emptied and is_kept and things.total() > 2 and not is_public(target[0])

    def _ends_worth_naming(self, source: StateRef | None, target: StateRef | None) -> _Ends:
        """Goods come from the supply and go back to it, whatever that is called."""
        if self._is_the_purse(source) and target and not target[0].owner:
            return source, None
        if self._is_the_purse(target) and source and not source[0].owner:
            return None, target
        return source, target

    def _is_the_purse(self, ref: StateRef | None) -> bool:
        """The seat's first bag of these goods, or its only pile of such things. So there is no need to name it."""
        if not ref or self._seat_of(ref) != self.seat or ref[0].each or not isinstance(ref[0].type, BagType):
            return False
        alike = [field for field in self.rules.player.state.values() if entry_type(field.type) == ref[0].type.element]
        return alike[0] is ref[0] and (len(alike) == 1 or are_goods(self.rules, ref[0].type.kind))

    def _flow_words(self, things: Counter[_Entry], source: StateRef | None, target: StateRef | None) -> str:
        names = Counter[str]()
        for entry, count in things.items():
            names[thing_words(*entry)] += count
        is_counted = self._is_the_purse(source) or self._is_the_purse(target)
        kind = next(iter(things))[0].item_kind
        is_in_a_bag = any(end and isinstance(end[0].type, BagType) for end in (source, target))
        counts_one = is_counted or bool(kind and is_in_a_bag and are_goods(self.rules, kind))
        times = " " if kind else " × "
        words = ", ".join(f"{count}{times}{name}" if count > 1 or counts_one else name for name, count in names.items())
        if len(names) > MOST_NAMED:
            words = f"{names.total()} things"
        if target and self._seat_of(source) == self._seat_of(target) == self.seat:
            return f"{words} to {self._pile(target)}"
        if is_counted and self._is_the_purse(source):
            return f"give {words} to {self._holder(target)}" if target and self._holder(target) else f"give {words}"
        if is_counted:
            return f"get {words} from {self._holder(source)}" if source and self._holder(source) else f"get {words}"
        if source and target and self._seat_of(source) != self.seat and self._seat_of(target) != self.seat:
            return f"{words} from {self._pile(source)} to {self._pile(target)}"
        if target:
            return f"{words} to {self._pile(target)}"
        assert source
        return f"{words} out of {self._pile(source)}"
