"""The entries of an observation: their names and bounds, and how a value of each type fills some."""

from collections.abc import Iterable
from typing import NamedTuple

from .._model.types import BagType, BoolType, ItemType, ListType, SetType, Type
from .._program.ranges import Ends
from ._observer import BAG, ITEM, LIST, NUMBER, PLACES, SET

FLAG = Ends(0, 1)
_MOST_PLACES = 256


class Span(NamedTuple):
    """The entries that one value takes. The fields are those of a `Piece`."""

    form: int
    at: int
    width: int
    extra: int = 0


class Entries:
    """If it `spreads_lists`, a short list has a flag for each item at each position, and not the item's number."""

    def __init__(self, spreads_lists: bool) -> None:
        self.labels: list[str] = []
        self.bounds: list[Ends] = []
        self._spreads_lists = spreads_lists

    def add(self, labels: Iterable[str], ends: Ends = FLAG) -> int:
        """Gives the first. Any entry is 0 while it is hidden or has no meaning."""
        first = len(self.labels)
        self.labels += labels
        self.bounds += [Ends(min(ends.lo, 0), max(ends.hi, 1))] * (len(self.labels) - first)
        return first

    def for_value(self, name: str, type_: Type, cells: int, numbers: Ends) -> Span:
        """`cells` are those of a list. `numbers` has the bounds of a number, or of those in a list or a bag."""
        first, extra = len(self.labels), 0
        if isinstance(type_, ListType):
            form, extra = self._for_list(name, type_.element, cells - 1, numbers)
        elif isinstance(type_, ItemType | SetType | BagType):
            form = ITEM if isinstance(type_, ItemType) else SET if isinstance(type_, SetType) else BAG
            self.for_items(name, type_, Ends(0, numbers.hi) if form == BAG else FLAG)
        else:
            form = NUMBER
            self.add([name], FLAG if isinstance(type_, BoolType) else numbers)
        return Span(form, first, len(self.labels) - first, extra)

    def for_items(self, name: str, type_: Type, ends: Ends = FLAG) -> int:
        return self.add((f"{name}: {item.name}" for item in type_.kind.items), ends)

    def _for_list(self, name: str, element: Type, room: int, numbers: Ends) -> tuple[int, int]:
        self.add([f"{name}: length"], Ends(0, room))
        positions = [f"{name}[{position}]" for position in range(1, room + 1)]
        if not isinstance(element, ItemType):
            self.add(positions, FLAG if isinstance(element, BoolType) else numbers)
            return LIST, 0
        items = len(element.kind.items)
        if not self._spreads_lists or element.optional or room * items > _MOST_PLACES:
            self.add(positions, Ends(0, items))
            return LIST, 1
        for position in positions:
            self.for_items(position, element)
        return PLACES, items
