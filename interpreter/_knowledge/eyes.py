"""What one viewer sees change in a memory while a traced game runs."""

from typing import Any, NamedTuple

from .._model.types import Field, ListType, RangeType, Type, collection
from .sight import ONLOOKER, Place, Seen, Sight, Viewer, frozen


class Change(NamedTuple):
    field: Field
    holder: int
    before: Seen
    after: Seen


class Shown(NamedTuple):
    """`source` is the state that was shown, unless a secret decided that."""

    source: Place | None
    type: Type
    value: int | tuple[int, ...]


class Eyes:
    def __init__(self, sight: Sight, viewer: Viewer, memory: list[int]) -> None:
        self._sight = sight
        self._viewer = viewer
        self._memory = memory
        self._first = memory[:]
        self._seen: dict[Place, Seen] = {}
        self._touched: list[Place] = []

    def at_first(self, place: Place) -> Seen:
        return self._sight.read(self._first, self._viewer, *place)

    @property
    def are_shut(self) -> bool:
        return self._sight.program.layout.is_kept_waiting(self._memory, self._viewer)

    def touch(self, field: Field, holder: int) -> None:
        # Who sees everything is told what an `at once` block has changed when all of it is joined.
        layout = self._sight.program.layout
        if not layout.apart or layout.seat_apart(self._memory) in (None, self._viewer):
            self._touched.append((field, holder))

    def changes(self) -> tuple[Change, ...]:
        """Since it was last asked: of the places that were touched, and then of those that come in and out of sight."""
        if not self._touched:
            return ()
        sight, changes = self._sight, []
        for place in self._touched + sight.conditional_places:
            if sight.is_in_play(*place):
                before = self._seen[place] if place in self._seen else self.at_first(place)
                self._seen[place] = now = sight.read(self._memory, self._viewer, *place)
                if now != before:
                    changes.append(Change(*place, before, now))
        self._touched = []
        return tuple(changes)

    def shown(self, source: Place | None, type_: Type, value: Any, seats: int) -> Shown | None:
        everyone = (1 << self._sight.program.players) - 1
        needed = 0 if self._viewer is None else everyone if self._viewer == ONLOOKER else 1 << self._viewer
        type_ = collection(ListType, type_.element) if isinstance(type_, RangeType) else type_
        return Shown(source, type_, frozen(type_, value)) if seats & needed == needed else None
