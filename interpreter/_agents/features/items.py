"""The features of an item, those of two together, and which items are related to one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..._model import terms as t
from ..._model.types import BOOL, INT, BagType, Field, ItemType, Kind, SetType, Type, entry_type
from ..._model.visibility import is_never_seen, is_public
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.values import Bag, Value
from ..memory.plan import MemoryPlan, is_memory
from .unseen import UnseenItems
from .values import Thing, ValueFeatures, own_fields, small_kind
from .writer import FeatureGroup

_MOST_OPTIONS_TALLIED = 5
_MOST_WITH_A_FEATURE_EACH = 200
DEAREST_FOR_AN_ITEM = 1_500


class Relation(NamedTuple):
    name: str
    type: Type
    read: Callable[[], Value]


class ItemFeatures:
    def __init__(self, values: ValueFeatures, memory: MemoryPlan | None) -> None:
        """With a `memory`, the seat's tallies are features too."""
        self.values = values
        self.writer = values.writer
        self.rules = values.rules
        self.b = values.b
        state = self.rules.player.state.values()
        self.player_state = [field for field in state if not is_memory(field)]
        self.unseen = UnseenItems(values) if memory else None
        idle = self._idle_tallies(memory) if memory else set()
        self.memory = [
            field for field in state if memory and is_memory(field) and not field.each and field.name not in idle
        ]
        self._parts: dict[Kind, FeatureGroup] = {}

    def _idle_tallies(self, memory: MemoryPlan) -> set[str]:
        """Those that tell nothing that the table or the count of unseen items does not. They would slow learning."""
        assert self.unseen
        hidden = (
            entry_type(field.type).item_kind
            for field in self.rules.state
            if not is_public(field) and not is_memory(field)
        )
        kinds = {kind.as_written.name for kind in hidden if kind and not self.unseen.counts(kind)} | {
            *memory.out_of_sight
        }
        options = [tally for tally in memory.tallies if not tally.kind]
        idle = {tally.name for tally in memory.tallies if tally.kind and tally.kind not in kinds}
        return idle | {tally.name for tally in options if len(options) > _MOST_OPTIONS_TALLIED}

    def describe(self, thing: Thing) -> None:
        kind = thing.type.item_kind
        if not kind:
            self.writer.number(thing.name, thing.value)
            self.writer.one_of([f"{thing.name}={number}" for number in range(12)], thing.value)
            return
        if kind not in self._parts:
            part = self.writer.part([(0, len(kind.items) - 1)], partial(self._write, kind))
            self._parts[kind] = self.writer.kept(part, len(kind.items))
        self.values.if_there(thing.value, partial(self.writer.use, self._parts[kind], f"{thing.name}: "))

    def piles(self) -> Iterator[tuple[str, Field, Expr]]:
        """The state of the game, of the seat and of its rival."""
        yield from ((field.name, field, x.ZERO) for field in self.rules.game_state.values())
        yield from self._of_seats(self.player_state)

    def remembered(self) -> Iterator[tuple[str, Field, Expr]]:
        """The tallies of the seat, and those of its rival that it sees."""
        for name, field, seat in self._of_seats(self.memory):
            if is_public(field) or seat is self.writer.seat:
                yield name, field, seat

    def _of_seats(self, fields: list[Field]) -> Iterator[tuple[str, Field, Expr]]:
        seats = (("me", self.writer.seat), ("rival", self.writer.rival))[: self.values.expressions.players]
        for who, seat in seats:
            yield from ((f"{who}.{field.name}", field, seat) for field in fields)

    def _write(self, kind: Kind, item: Expr) -> None:
        values = self.values
        if kind is self.rules.player:
            values.brief("it", kind.type, item)
        elif len(kind.as_written.items) <= _MOST_WITH_A_FEATURE_EACH and not kind.tiling:
            values.which("it", kind, item)
        for field in (*own_fields(kind), *(field for field in kind.state.values() if not field.each)):
            values.brief(f"it.{field.name}", field.type, own := values.read(field, item))
            if isinstance(own, Bag) and small_kind(field.type):
                self._against_own_bags(f"it.{field.name}", field.type, own)
            if kind.topology and field.type == ItemType(self.rules.player, True) and field.name in kind.state:
                self._on_the_board(kind, field, item)
        for name, field, holder in self.piles():
            if field.each is kind:
                values.brief(f"{name}[it]", field.type, values.read(field, holder * len(kind.items) + item))
            elif not field.each and entry_type(field.type) == kind.type and not is_never_seen(field):
                self._where_it_lies(name, field.type, values.read(field, holder), item)
        for field in self.player_state:
            if not field.each and field.type.is_collection and field.type.element == kind.type and is_public(field):
                self._among_rivals(field, item)
        values.functions([Thing("it", kind.type, item)], 1, DEAREST_FOR_AN_ITEM)
        for name, field, holder in self.remembered():
            if field.type.is_collection and field.type.kind in (kind, kind.as_written):
                counted = item if field.type.kind is kind else values.design(kind, item)
                self.writer.number(f"it in {name}", values.place_in(counted, field.type, values.read(field, holder)))
        if self.unseen:
            self.unseen.write_of_item(kind, item)

    def _among_rivals(self, field: Field, item: Expr) -> None:
        values, rivals = self.values, self.b.variable(0, 0, self.values.expressions.players)

        def count(rival: Expr) -> None:
            has_it = x.lt(0, values.place_in(item, field.type, values.read(field, rival)))
            self.b.assign(rivals, x.within(rivals + has_it, 0, rivals.hi))

        values.for_each_rival(count)
        self.writer.number(f"rivals with it in {field.name}", rivals)

    def _where_it_lies(self, name: str, type_: Type, pile: Value, item: Expr) -> None:
        values, kind = self.values, type_.kind
        if type_.is_collection:
            self.writer.number(f"it in {name}", values.place_in(item, type_, pile))
        elif isinstance(pile, Expr):
            values.if_there(
                pile, lambda other: self.together(Thing("it", kind.type, item), Thing(name, kind.type, other))
            )

    def _against_own_bags(self, name: str, type_: Type, bag: Bag) -> None:
        for field in self.player_state:
            if field.type == type_ and not field.each:
                own = self.values.read(field, self.writer.seat)
                assert isinstance(own, Bag)
                pairs = [(bag.amount(x.const(at)), own.amount(x.const(at))) for at in range(bag.items)]
                limited = [[x.least(side, x.const(100)) for side in pair] for pair in pairs]
                self.writer.number(f"{name} · me.{field.name}", sum((a * b for a, b in limited), x.ZERO))
                self.writer.number(
                    f"{name} - me.{field.name}", sum((x.greatest(a - b, x.ZERO) for a, b in limited), x.ZERO)
                )

    def _on_the_board(self, kind: Kind, field: Field, item: Expr) -> None:
        """The line and the group that the place would be part of, if it were the seat's or its rival's."""
        values, span, places = self.values, self.b.span, SetType(kind.type)

        def write(who: str, seat: Expr) -> None:
            local = t.Local("", kind.type, span)
            owner = t.StateOf(field.type, span, field, t.read(local))
            is_theirs = t.Compare(BOOL, span, owner, values.term(field.type, seat), "==")
            theirs = values.scope.scalar(t.Each(places, span, local, t.Whole(places, span), is_theirs, t.read(local)))
            args = (values.term(kind.type, item), values.term(places, theirs | x.bit(item)))
            if kind.topology and kind.topology.steps:
                length = values.scope.scalar(t.BuiltIn(INT, span, args, "line"))
                self.writer.one_of(
                    [f"line({who}.{field.name})={n}" for n in range(2, 7)], x.least(length, x.const(6)) - 2
                )
            near = values.number(kind.fields["neighbours"], item)
            self.writer.number(f"neighbours({who}.{field.name})", x.size(near & theirs))

        for who, seat in (("me", self.writer.seat), ("rival", self.writer.rival)):
            self.writer.unless_it_fails(partial(write, who, seat))

    def together(self, one: Thing, other: Thing) -> None:
        """What the fields and state of each say of the other."""
        values, writer = self.values, self.writer
        for holder, named in ((one, other), (other, one)):
            kind = holder.type.item_kind
            for field in (*own_fields(kind), *kind.state.values()) if kind and named.type.item_kind else ():
                if not field.each and entry_type(field.type) == named.type and field.name != "neighbours":
                    own = values.read(field, holder.value)
                    found = x.eq(own, named.value) if field.type.is_scalar and isinstance(own, Expr) else None
                    writer.number(
                        f"{named.name} in {holder.name}.{field.name}",
                        found or values.place_in(named.value, field.type, own),
                    )
        if (kind := one.type.item_kind) and one.type == other.type:
            writer.one_of(
                [f"{one.name} {sign} {other.name}" for sign in "<=>"],
                x.le(other.value, one.value) + x.lt(other.value, one.value),
            )
            for field in (field for field in own_fields(kind) if field.type.is_scalar and field.type != BOOL):
                ours, theirs = (values.number(field, thing.value) for thing in (one, other))
                writer.number(
                    f"{one.name}.{field.name} - {other.name}'s",
                    ours - theirs if field.type == INT else x.eq(ours, theirs),
                )

    def relations(self, thing: Thing) -> Iterator[Relation]:
        """Where its own fields lead; and the things in sight that have a field of its kind, or are of it."""
        values, kind = self.values, thing.type.item_kind
        if not kind or kind is self.rules.player:
            return
        for field in (*own_fields(kind), *kind.state.values()):
            other = entry_type(field.type).item_kind
            is_worth_a_row = (
                other and other is not self.rules.player and (other.state or other.topology or other.tiling)
            )
            is_of_a_site = field.name == "neighbours" and kind.topology and kind.topology.base
            is_an_end = kind.ends and field in kind.parts
            if is_worth_a_row and not (field.each or is_of_a_site or is_an_end):
                yield Relation(f"{thing.name}.{field.name}", field.type, partial(values.read, field, thing.value))
        for name, field, holder in self.piles():
            other = entry_type(field.type).item_kind
            if (
                not other
                or field.each
                or is_never_seen(field)
                or name.startswith("rival")
                or other is self.rules.player
            ):
                continue
            names_it = any(entry_type(own.type) == kind.type and not own.generated for own in own_fields(other))
            is_a_trick = (
                other is kind and kind.parts and not isinstance(field.type, BagType) and field.type.is_collection
            )
            if names_it and other is not kind or is_a_trick:
                yield Relation(f"{thing.name} with {name}", field.type, partial(values.read, field, holder))
