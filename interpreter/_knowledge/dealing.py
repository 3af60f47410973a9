"""Fills what a seat cannot see afresh. It reads only the rules and what the seat sees, so it cannot peek."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from .._base.chance import Stream
from .._model.types import BOOL, NO_ITEM, Field, Kind, SetType, entry_type
from .._program.evaluate import members
from .._program.values import amounts, entries
from .sight import Hidden, Sight

Place = tuple[Field, int]
Deal = dict[Place, list[int]]


class Supply(NamedTuple):
    """Hidden places between which items pass, with their sizes, and the items that the seat does not see elsewhere."""

    places: list[tuple[Place, int]]
    unseen: list[int]


class Dealer:
    def __init__(self, sight: Sight) -> None:
        self.sight = sight
        self.layout = sight.program.layout

    @cached_property
    def groups(self) -> list[list[Field]]:
        """The pieces of state, grouped by the items that pass between them. Only groups with a secret are kept."""
        joined: dict[object, list[object]] = {field: [field] for field in self.sight.holders}
        for one, other in self.sight.rules.flows:
            first, second = joined.setdefault(one, [one]), joined.setdefault(other, [other])
            if first is not second:
                first += second
                joined |= dict.fromkeys(second, first)
        groups = {id(joined[field]): joined[field] for field in self.sight.secret_fields}
        return [[field for field in self.sight.holders if field in group] for group in groups.values()]

    def in_play(self, kind: Kind) -> list[int]:
        return members(self.sight.program.in_play[kind]) or [0]

    def forgotten(self, memory: list[int], seat: int) -> tuple[list[int], list[Supply]]:
        """The memory with the state that the seat may not see emptied, and what is to be dealt into it."""
        blank, supplies = memory[:], []
        for group in self.groups:
            hidden: list[tuple[Place, int]] = []
            visible: Counter[int] = Counter()
            for field, holder in self.sight.places(group):
                seen = self.sight.read(memory, seat, field, holder)
                if isinstance(seen, Hidden):
                    hidden.append(((field, holder), 1 if seen.count is None else seen.count))
                    self.layout.write(blank, field, holder, [] if field.type.is_collection else -field.type.optional)
                elif field.type.is_collection:
                    visible.update(amounts(field.type, seen))
                elif isinstance(seen, int):
                    visible[seen] += 1
            unseen = []
            if (kind := _kind_of(group[0])) and (len(group) > 1 or group[0].type.is_collection):
                unseen = [item for item in self.in_play(kind) for _ in range(kind.items[item].copies - visible[item])]
            supplies.append(Supply(hidden, unseen))
        return blank, supplies

    def deal(self, supplies: Iterable[Supply], stream: Stream, counters_vary: bool = False) -> Deal:
        """A number with no known range gets its first value, which suits play but would pass for knowledge."""
        deal: Deal = {}
        for places, unseen in supplies:
            left = unseen[:]
            for place, count in places:
                deal[place] = dealt = list[int]()
                taken = dealt if isinstance(place[0].type, SetType) else []
                for _ in range(count):
                    dealt.append(self._one(place, left, taken, stream, counters_vary))
        return deal

    def _one(self, place: Place, left: list[int], taken: list[int], stream: Stream, counters_vary: bool) -> int:
        """The next of the unseen items. When those run out, or for a number, any value that could be there."""
        for _ in range(20 if left else 0):
            if left[at := stream.below(len(left))] not in taken:
                return left.pop(at)
        field, holder = place
        if kind := _kind_of(field):
            spare = [item for item in self.in_play(kind) if item not in taken]
            return stream.pick(spare or [item for item in range(len(kind.items)) if item not in taken])
        if entry_type(field.type) == BOOL:
            return stream.below(2)
        if span := self.sight.program.ranges.get(field):
            return span.start + stream.below(len(span))
        if counters_vary:
            return stream.below(1 << stream.below(8))
        first = self.layout.read(self.sight.program.memory, field, holder)
        return stream.pick(entries(field.type, first) or [0]) if field.type.is_collection else int(first)

    def filled(self, blank: list[int], deal: Deal) -> list[int]:
        memory = blank[:]
        for (field, holder), dealt in deal.items():
            self.layout.write(memory, field, holder, dealt if field.type.is_collection else (dealt or [NO_ITEM])[0])
        return memory


def _kind_of(field: Field) -> Kind | None:
    return (field.type.element if field.type.is_collection else field.type).item_kind
