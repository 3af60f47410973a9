"""What a move is certain to do, in a few words for the seat that is about to make it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ...._api import State, machine_of, rules_of
from ...._base.source import Span
from ...._base.wording import listed
from ...._knowledge.visibility import StateRef
from ...._model import statements as s
from ...._model import terms as t
from ...._model.types import BOOL, INT, NO_ITEM, BagType, Kind, ListType, Type, entry_type
from ...._model.visibility import is_public
from ...._program.evaluate import members
from ..preview.masking import Masked, evaluate, score_of
from ..preview.probe import Asked, Ending, Probe, Stretch
from ..preview.trial import Outcome, Trials
from ..preview.unknown import Unknown, difference
from .present import formulas_of, present_values
from .score_terms import named_parts
from .sentences import thing_words
from .sorts import are_goods, owner_state
from .words import holder_words, plain_words, seat_words

_MOST_NAMED = 8
_MOST_AFTERWARDS = 2
_Entry = tuple[Type, int]
_Ends = tuple[StateRef | None, StateRef | None]


class Consequence(NamedTuple):
    """`gained` are the items that the seat comes by. With `is_sequel`, it tells what comes after the changes."""

    text: str
    gained: tuple[tuple[Kind, int], ...] = ()
    is_sequel: bool = False


def signed(number: int) -> str:
    return f"+{number}" if number > 0 else f"−{-number}"


def _led_by(words: str, found: list[Consequence]) -> list[Consequence]:
    return [one._replace(text=f"{words} {one.text}") for one in found[:1]] + found[1:]


def _in_all(lists: Iterable[list[Consequence]]) -> list[Consequence]:
    """It reads no more lists once nothing is left."""
    common: list[Consequence] | None = None
    for own in lists:
        if not (common := own if common is None else [one for one in common if one in own]):
            break
    return common or []


def _not_yet_told(scores: list[Consequence], told: list[Consequence]) -> list[Consequence]:
    """A score may be no more than a number called `points`, whose change has been told."""

    def gist(one: Consequence) -> str:
        return one.text.removeprefix("then ").partition(" (")[0].removesuffix("s")

    return [one for one in scores if gist(one) not in map(gist, told)]


class Previews:
    def __init__(self, state: State) -> None:
        self.trials = Trials(state)
        self.rules = rules_of(state.game)

    def of(self, move: str) -> list[Consequence]:
        found = self._certain_or_likely(move)
        picked = self.trials.if_picked(move)
        if picked and (changes := _Changes(self.trials, move, picked.own).all()):
            found += _led_by("if you are then picked,", changes)
        return [one._replace(text=plain_words(one.text)) for one in found]

    def _certain_or_likely(self, move: str) -> list[Consequence]:
        outcomes = self.trials.outcomes(move)
        certain = self._shared(move, outcomes)
        if not any(one.ending.reason == "secret" for one in outcomes):
            return certain
        likely = self._shared(move, self.trials.outcomes(move, are_cards_inert=True))
        if [one for one in likely if not one.is_sequel] == [one for one in certain if not one.is_sequel]:
            return certain
        return [Consequence("unless a hidden card acts", is_sequel=True), *likely]

    def _shared(self, move: str, outcomes: list[Outcome]) -> list[Consequence]:
        return _in_all(self._told(move, outcome) for outcome in outcomes)

    def _told(self, move: str, outcome: Outcome) -> list[Consequence]:
        found, later = (_Changes(self.trials, move, part).all() for part in (outcome.own, outcome.afterwards))
        touches_a_seat = any(field.owner for field, _ in outcome.own.changed)
        if not (found and touches_a_seat) or len(later) <= _MOST_AFTERWARDS:  # more is the upkeep of the turn
            found += _led_by("then", later) if found else later
        whole = Stretch(outcome.own.before, outcome.afterwards.after, outcome.own.changed + outcome.afterwards.changed)
        found += _not_yet_told(self._scores(whole), found)
        forced = outcome.asked[:-1] if outcome.answers else outcome.asked
        if found and (steps := [name for one in forced if one.seat == self.trials.seat for name in one.names]):
            found.append(Consequence(f"that includes your next step: {self._labels(steps)}", is_sequel=True))
        found += self._skipped(outcome.asked)
        has_help = outcome.ending.reason == "phase" and move.partition(" ")[0] in self.rules.display.help
        if outcome.branches:
            found += self._further(move, outcome)
        elif not has_help and (sequel := self._sequel(outcome.ending, has_changes=bool(found))):
            is_cut_short = outcome.ending.reason == "chance" and outcome.ending.is_after_an_effect
            found.append(Consequence(sequel + (", and whatever else it says" if is_cut_short else ""), is_sequel=True))
        if not found and outcome.is_idle and outcome.ending.reason in ("turn over", "choice"):
            found.append(Consequence("nothing changes", is_sequel=True))
        elif not found and outcome.ending.reason == "choice" and self._leaves_all_as_it_is(whole):
            found.append(Consequence("nothing on the table changes", is_sequel=True))
        return found

    def _leaves_all_as_it_is(self, stretch: Stretch) -> bool:
        point = self.trials.run.yield_point
        layout = self.trials.program.layout
        addresses = (layout.address(*ref) for ref in stretch.changed)
        is_unchanged = all(difference(stretch.before[at], stretch.after[at]) == 0 for at in addresses)
        is_all_scalar = all(field.type.is_scalar for field, _ in stretch.changed)
        return is_all_scalar and is_unchanged and not (point.secret or point.continues)

    def _labels(self, names: Iterable[str]) -> str:
        return listed(dict.fromkeys(map(self.rules.label, names)), "or", 4)

    def _skipped(self, asked: tuple[Asked, ...]) -> list[Consequence]:
        made = {name for one in asked if one.seat is not None for name in one.names}
        return [
            Consequence(f"no way to {self._labels(one.names)}{'' if made.isdisjoint(one.names) else ' again'}")
            for one in dict.fromkeys(asked)
            if one.seat is None
        ]

    def _further(self, move: str, outcome: Outcome) -> list[Consequence]:
        """The choices that are sure to follow, and what happens however they are answered."""
        branches = outcome.branches
        tail = _in_all(_Changes(self.trials, move, one.tail, with_totals=False).all() for one in branches)
        changes = _in_all(_Changes(self.trials, move, one.stretch, with_totals=False).all() for one in branches)
        changes = changes or list(tail)
        changes += _not_yet_told(_in_all(self._scores(one.stretch, with_parts=False) for one in branches), changes)
        # The answers' own previews tell these again, and one payment must not read as two.
        within = [one for one in changes if one not in tail]
        besides = [one for one in changes if one in tail] + _in_all(self._skipped(one.asked) for one in branches)
        ahead = list(self._choices_ahead(branches))
        ahead[1:1] = self._candidates(outcome) if ahead else []
        return [*ahead, *_led_by("as part of that,", within), *_led_by("in any case,", besides)]

    def _candidates(self, outcome: Outcome) -> list[Consequence]:
        """The things among which the seat picks next, if it picks one thing once."""
        asked = outcome.asked[-1]
        is_repeated = any(one.asked.count(asked) > 1 for one in outcome.branches)
        if asked.seat != self.trials.seat or len(asked.names) > 1 or is_repeated:
            return []
        arguments = [self.trials.run.table.told(number).arguments for number in outcome.answers]
        things = [own[0] for own in arguments if len(own) == 1 and own[0] and own[0][0].item_kind]
        names = dict.fromkeys(thing_words(*thing) for thing in things)
        if len(things) < len(arguments) or len(names) > _MOST_NAMED:
            return []
        return [Consequence(f"({listed(names, 'or', _MOST_NAMED)})", is_sequel=True)]

    def _choices_ahead(self, branches: list[Probe]) -> Iterator[Consequence]:
        paths = [[one for one in branch.asked if one.seat is not None] for branch in branches]
        sure = []
        for step in zip(*paths, strict=False):
            if len(set(step)) > 1:
                break
            sure.append(step[0])
        may_go_on = any(
            path[len(sure) :][:1] == sure[-1:]
            or (len(path) == len(sure) and branch.ending.reason not in ("turn over", "phase", "game over"))
            for branch, path in zip(branches, paths, strict=True)
        )
        groups = [(asked, len(list(run))) for asked, run in groupby(sure)]
        for at, ((seat, names), count) in enumerate(groups, 1):
            who = "you choose" if seat == self.trials.seat else f"{seat_words(self.rules, seat or 0)} chooses"
            times = f" {count}{' or more' if may_go_on and at == len(groups) else ''} times" if count > 1 else ""
            yield Consequence(f"then {who}{times}: {self._labels(names)}", is_sequel=True)

    def _scores(self, stretch: Stretch, with_parts: bool = True) -> list[Consequence]:
        game = self.trials.game
        found = []
        for seat in range(game.players) if stretch.changed else ():
            before, after = (score_of(game, memory, seat) for memory in stretch[:2])
            if before is None or after is None or before == after:
                continue
            label = self.rules.display.labels.get("score", "point" if abs(after - before) == 1 else "points")
            text = f"{signed(after - before)} {label}"
            if seat != self.trials.seat:
                text = f"{seat_words(self.rules, seat)}: {text}"
            elif with_parts:
                text += self._score_parts(stretch, after - before)
            found.append(Consequence(text))
        return found

    def _score_parts(self, stretch: Stretch, gain: int) -> str:
        """Empty unless the score's named parts account for all of the gain."""
        gains = {}
        for label, formula, sign in named_parts(self.rules):
            before, after = (evaluate(self.trials.game, formula, memory, [self.trials.seat]) for memory in stretch[:2])
            if before is not None and after is not None and before != after:
                gains[label] = sign * (after - before)
        if sum(gains.values()) != gain:
            return ""
        return f" ({', '.join(f'{label} {signed(own)}' if len(gains) > 1 else label for label, own in gains.items())})"

    def _sequel(self, ending: Ending, has_changes: bool) -> str:
        index = self.trials.index
        if ending.reason == "game over":
            return "the game ends"
        if ending.reason == "phase" and not has_changes:
            return f"next: {self.rules.label(ending.phase)}"
        if ending.reason == "secret" and (ending.is_own or not has_changes):
            return f"{'the rest' if has_changes else 'what follows'} depends on what you cannot see"
        if not (ending.is_own and ending.span):
            return ""
        then = "then " if has_changes else ""
        if ending.reason in ("choice", "possible choice"):
            options = (option for choice in index.choices_at(ending.span) for option in choice.options)
            labels = self._labels(option.name for option in options)
            asked = self._who_chooses(ending.span)
            return f"then {'' if ending.reason == 'choice' else 'perhaps '}{asked}: {labels}"
        if ending.reason != "chance":
            return ""
        statements = index.statements.get(ending.span, [])
        source = next((self._pile_name(one.source) for one in statements if isinstance(one, s.Draw)), "")
        target = next((self._pile_name(one.target) for one in statements if isinstance(one, s.Transfer)), "")
        if not source:
            return "the rest is left to chance"
        return f"{then}a draw from {source}" + (f" to {target}" if target not in ("", source) else ", at random")

    def _who_chooses(self, span: Span) -> str:
        """As far as the text of the rules tells."""
        index = self.trials.index
        chooser = t.place_of(index.choices_at(span)[0].chooser)
        present = index.choice_of(self.trials.run.yield_point)
        is_fixed = isinstance(chooser, t.Local) and not chooser.changed
        if is_fixed and present and chooser is t.place_of(present.chooser):
            return "you choose"
        lines = set[Span]().union(*map(index.lines_of, present.options if present else ()))
        loops = (one for line in lines for one in index.statements.get(line, ()) if isinstance(one, s.For))
        return "players choose in turn" if any(loop.local is chooser for loop in loops) else "a choice"

    def _pile_name(self, term: t.Term | None) -> str:
        return self.rules.label(term.field.name) if isinstance(term, t.StateOf) else ""


class _Changes:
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
        others = [f"{holder}: {', '.join(texts)}" for holder, texts in by_holder.items()]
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
            piece = holder // field.places_an_owner
            seat = self._seat_of(self._place(self.stretch.after, field.owner, piece))
            whose = "" if seat is None else "your " if seat == self.seat else f"{seat_words(self.rules, seat)}'s "
            return whose + thing_words(field.owner.type, piece)
        return holder_words(self.rules, field, holder)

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
                totals = f" ({before} → {after})" if self.with_totals and isinstance(after, int) else ""
                yield self._subject(ref), f"{signed(gain)} {self._name(ref)}{totals.replace('-', '−')}"

    def _present_values(self) -> Iterator[tuple[str, str]]:
        folded_in = formulas_of(self.rules).folded_in
        for ref in {(ref[0].holder, ref[1]): ref for ref in self.changed if ref[0] in folded_in}.values():
            kind = ref[0].holder
            assert kind
            owner = self._seat_of(self._place(self.stretch.after, kind, ref[1]))
            before, after = (
                present_values(self.game, memory, kind, ref[1], self.seat if owner is None else owner)
                for memory in self.stretch[:2]
            )
            for name, value in after.items():
                if isinstance(value, int) and before.get(name, value) != value:
                    label = self.rules.display.symbols.get(name) or self.rules.label(name)
                    yield self._holder(ref), f"{label} {before[name]} → {value}"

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
                    yield "", f"{'it' if subject == 'there' else subject} is marked as yours ({self._name(ref)})"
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
            yield Consequence(self._flow_words(things, source, target), gained[:_MOST_NAMED])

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
        if len(names) > _MOST_NAMED:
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
