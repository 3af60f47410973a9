"""Lays out the observation vector.

In order, it has flags for the seat, the seat to move and the phases; each piece of state; what the seat was shown; and
the control state. A piece of state that can be hidden starts with whether it is, and with its size.
"""

from array import array
from itertools import chain

from .._agents.features.masking import seen_on_condition
from .._base import limits
from .._base.wording import told_apart
from .._knowledge.knowledge import Knowledge
from .._model.types import Field, ItemType, ListType, SetType
from .._model.visibility import is_conditional, is_never_seen, is_private, is_public
from .._program import expr as x
from .._program.expr import Area
from .._program.intervals import Interval, IntervalAnalysis
from ._control_state import ControlState, phase_segments, program_points
from ._entries import Entries, EntryRange
from ._observer import EVERYONE, IS_HIDDEN, IS_PRESENT, NOBODY, NUMBER, ON_CONDITION, SET, SET_SIZE, PointRow, Segment


class ObservationLayout:
    """`segments`, `state_segments` and `points` are as `Observer` takes them. `sees` is its query SEES."""

    def __init__(self, knowledge: Knowledge, ranges: IntervalAnalysis) -> None:
        self._program = program = knowledge.machine.program
        self._ranges = ranges
        self._entries = entries = Entries()
        self._segments: list[Segment] = []
        self._conditional = [field for field in program.rules.state if is_conditional(field)]
        with limits.deep_stack():
            self.sees = seen_on_condition(program, self._conditional) if self._conditional else None

        for title in ("seat", "to move"):
            entries.add(f"{title}: p{seat + 1}" for seat in range(program.players))
        phases = phase_segments(knowledge, entries)
        for field, holder in knowledge.visibility.places():
            self._add_state(field, holder)
        self._add_shown()
        self.state_segments = len(self._segments)
        points = self._add_points(phases, ControlState(knowledge, ranges, entries))

        self.points = array("q", chain.from_iterable(points))
        self.segments = array("q", chain.from_iterable(self._segments))
        self.labels = tuple(told_apart(entries.labels))
        self.bounds = entries.bounds

    def _add_state(self, field: Field, holder: int) -> None:
        layout = self._program.layout
        name = field.full_name(holder)
        area, stride, _ = layout.slots[field]
        address = layout.address(field, holder)
        cells = stride * area.words
        audience = self._audience(field, holder)
        numbers = self._bounds_of(area)
        if not is_public(field):
            self._segments.append(Segment(IS_HIDDEN, audience, self._entries.add([f"{name}: hidden"])))
            self._add_size(field, name, address, cells, numbers)
        if not is_never_seen(field):
            self._add_segment(self._entries.add_value(name, field.type, cells, numbers), audience, address, cells)

    def _bounds_of(self, area: Area) -> Interval:
        largest = self._program.rules.limits["integer"]
        return self._ranges.of(x.load(area, 0, -largest, largest))

    def _audience(self, field: Field, holder: int) -> int:
        if is_conditional(field):
            return ON_CONDITION - (holder * len(self._conditional) + self._conditional.index(field))
        if is_private(field):
            return holder // field.places_an_owner
        return EVERYONE if is_public(field) else NOBODY

    def _add_size(self, field: Field, name: str, address: int, cells: int, numbers: Interval) -> None:
        type_ = field.type
        if isinstance(type_, SetType):
            format_ = SET_SIZE
            most = len(type_.kind.items)
        elif type_.is_collection:
            format_ = NUMBER  # a list or a bag has its size in its first cell
            most = cells - 1 if isinstance(type_, ListType) else numbers.hi
        elif type_.optional:
            format_ = IS_PRESENT
            most = 1
        else:
            return
        entry = self._entries.add([f"{name}: size"], Interval(0, most))
        self._segments.append(Segment(format_, EVERYONE, entry, address, stride=cells))

    def _add_segment(self, entries: EntryRange, audience: int, address: int, cells: int) -> None:
        """Values that lie side by side make one segment."""
        if not entries.width:
            return
        segment = entries.segment(audience, address, cells)
        if self._segments:
            last = self._segments[-1]
            following = last._replace(
                entry=last.entry + last.values * last.width,
                address=last.address + last.values * last.stride,
                values=1,
            )
            if segment == following:
                self._segments[-1] = last._replace(values=last.values + 1)
                return
        self._segments.append(segment)

    def _add_shown(self) -> None:
        for type_, (area, counts, kept, stride) in self._program.shown.items():
            assert area.address and counts.address
            cells = stride * area.words
            numbers = self._bounds_of(area)
            count_entry = self._entries.add([f"shown {type_}: count"], Interval(0, kept))
            slots = [self._entries.add_value(f"shown {type_} {at + 1}", type_, cells, numbers) for at in range(kept)]
            if isinstance(type_, ItemType):  # an item that was shown is stored as a set
                slots = [slot._replace(format=SET) for slot in slots]
            for seat in range(self._program.players):
                self._segments.append(Segment(NUMBER, seat, count_entry, counts.address + seat))
                for at, slot in enumerate(slots, seat * kept):
                    self._add_segment(slot, seat, area.address + at * cells, cells)

    def _add_points(self, phases: dict[int, list[Segment]], control: ControlState) -> list[PointRow]:
        blocks = self._program.blocks
        rows = [PointRow()] * (len(self._program.yield_points) + len(blocks.code))
        for point in program_points(self._program):
            first = len(self._segments)
            self._segments += phases[point.number]
            self._segments += control.segments.get(point.number, [])
            frame = blocks.frame_of[point.block]
            return_address = frame.callee.back.address if frame.callee else 0
            assert return_address is not None
            rows[point.number] = PointRow(
                first=first,
                end=len(self._segments),
                return_address=return_address,
                is_recursive=frame in blocks.saved,
                control_audience=control.audiences.get(point.number, NOBODY),
            )
        return rows
