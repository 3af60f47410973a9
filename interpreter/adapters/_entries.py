"""The entries of an observation: their labels and bounds, and which of them a value of each type takes."""

from collections.abc import Iterable
from typing import NamedTuple

from .._model.types import BagType, BoolType, ItemType, ListType, SetType, Type
from .._program.intervals import Interval
from ._observer import BAG, LIST, NUMBER, ONE_HOT, ONE_HOT_LIST, SET, Segment

FLAG = Interval(0, 1)
_MOST_ONE_HOT_ENTRIES = 256
"""A list that would take more has each item's number instead."""


class EntryRange(NamedTuple):
    """The entries that one value takes. The fields are those of a `Segment`."""

    format: int
    entry: int
    width: int
    operand: int = 0

    def segment(self, audience: int, address: int, cells: int) -> Segment:
        """Fills these entries from the value that lies in so many cells at the address."""
        return Segment(self.format, audience, self.entry, address, stride=cells, width=self.width, operand=self.operand)


class Entries:
    def __init__(self) -> None:
        self.labels: list[str] = []
        self.bounds: list[Interval] = []

    def add(self, labels: Iterable[str], ends: Interval = FLAG) -> int:
        """Gives the index of the first. Any entry is 0 while it is hidden or has no meaning."""
        first = len(self.labels)
        for label in labels:
            self.labels.append(label)
            self.bounds.append(Interval(min(ends.lo, 0), max(ends.hi, 1)))
        return first

    def add_per_item(self, name: str, type_: Type, ends: Interval = FLAG) -> int:
        return self.add((f"{name}: {item.name}" for item in type_.kind.items), ends)

    def add_value(self, name: str, type_: Type, cells: int, numbers: Interval) -> EntryRange:
        """`cells` are those of a list. `numbers` has the bounds of a number, or of those in a list or a bag."""
        first = len(self.labels)
        operand = 0
        if isinstance(type_, ListType):
            format_, operand = self._add_list(name, type_.element, cells - 1, numbers)
        elif isinstance(type_, BagType):
            format_ = BAG
            self.add_per_item(name, type_, Interval(0, numbers.hi))
        elif isinstance(type_, ItemType | SetType):
            format_ = ONE_HOT if isinstance(type_, ItemType) else SET
            self.add_per_item(name, type_)
        else:
            format_ = NUMBER
            self.add([name], FLAG if isinstance(type_, BoolType) else numbers)
        return EntryRange(format_, first, len(self.labels) - first, operand)

    def _add_list(self, name: str, element: Type, capacity: int, numbers: Interval) -> tuple[int, int]:
        """Gives the format and its operand."""
        self.add([f"{name}: length"], Interval(0, capacity))
        positions = [f"{name}[{position}]" for position in range(1, capacity + 1)]
        if not isinstance(element, ItemType):
            self.add(positions, FLAG if isinstance(element, BoolType) else numbers)
            return LIST, 0
        items = len(element.kind.items)
        if element.optional or capacity * items > _MOST_ONE_HOT_ENTRIES:
            self.add(positions, Interval(0, items))
            return LIST, 1
        for position in positions:
            self.add_per_item(position, element)
        return ONE_HOT_LIST, items
