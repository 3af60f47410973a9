"""Finds the changes that one viewer can see in a memory while a traced game runs."""

from typing import Any, NamedTuple

from .._model.types import Field, ListType, RangeType, Type, collection
from .visibility import ONLOOKER, Seen, StateRef, Viewer, Visibility, frozen


class Change(NamedTuple):
    field: Field
    holder: int
    before: Seen
    after: Seen


class Shown(NamedTuple):
    """A value that was shown. `source` is the state that it came from, unless a secret decided that."""

    source: StateRef | None
    type: Type
    value: int | tuple[int, ...]


class ObservationDiffer:
    def __init__(self, visibility: Visibility, viewer: Viewer, memory: list[int]) -> None:
        self._visibility = visibility
        self._viewer = viewer
        self._memory = memory
        self._first = memory[:]
        self._seen: dict[StateRef, Seen] = {}
        self._touched: list[StateRef] = []

    def initial(self, ref: StateRef) -> Seen:
        return self._visibility.read(self._first, self._viewer, *ref)

    @property
    def is_blind(self) -> bool:
        """Whether the viewer sees nothing for now, because another seat takes its turn in an `at once` block."""
        return self._visibility.program.layout.is_kept_waiting(self._memory, self._viewer)

    def touch(self, field: Field, holder: int) -> None:
        # A viewer who sees everything learns of an `at once` block's changes when they are merged.
        layout = self._visibility.program.layout
        if not layout.at_once or layout.seat_apart(self._memory) in (None, self._viewer):
            self._touched.append((field, holder))

    def changes(self) -> tuple[Change, ...]:
        """The changes since the last call: first in the state that was touched, and then in
        what `seen_by` hides or shows.
        """
        if not self._touched:
            return ()
        visibility = self._visibility
        changes = []
        for ref in self._touched + visibility.conditional_refs:
            if visibility.is_in_play(*ref):
                before = self._seen[ref] if ref in self._seen else self.initial(ref)
                self._seen[ref] = now = visibility.read(self._memory, self._viewer, *ref)
                if now != before:
                    changes.append(Change(*ref, before, now))
        self._touched = []
        return tuple(changes)

    def shown(self, source: StateRef | None, type_: Type, value: Any, seats: int) -> Shown | None:
        everyone = (1 << self._visibility.program.players) - 1
        if self._viewer is None:
            needed = 0
        elif self._viewer == ONLOOKER:
            needed = everyone
        else:
            needed = 1 << self._viewer
        type_ = collection(ListType, type_.element) if isinstance(type_, RangeType) else type_
        return Shown(source, type_, frozen(type_, value)) if seats & needed == needed else None
