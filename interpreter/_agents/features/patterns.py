"""Small shapes on a grid, as in an n-tuple network. What is learned of a pattern in one place then holds everywhere."""

import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from ..._model.types import Topology

_MOST_PATTERNS = 256
"""Of one shape."""
_MOST_WINDOWS = 400
_LONGEST = 4
_Offset = tuple[float, float]


class Shape(NamedTuple):
    """`windows` has its places, in each position where it fits on the board."""

    name: str
    windows: list[tuple[int, ...]]

    def feature_names(self, labels: list[str]) -> list[str]:
        return [f"{self.name}: {' '.join(pattern)}" for pattern in product(labels, repeat=len(self.windows[0]))]


def shapes_on(board: Topology, labels: int) -> list[Shape]:
    """Blocks of two by two, and short lines; as many as are cheap to read. A place has one of so many `labels`."""
    if board.shape not in ("grid", "hex"):
        return []
    places = {_rounded(position): place for place, position in enumerate(board.positions)}
    shapes, room = [], _MOST_WINDOWS
    for family in _families(board, labels):
        found = [Shape(name, list(_windows(board, places, offsets))) for name, offsets in family]
        size = sum(len(shape.windows) for shape in found)
        if size <= room:
            shapes += [shape for shape in found if shape.windows]
            room -= size
    return shapes


def _families(board: Topology, labels: int) -> Iterator[list[tuple[str, list[_Offset]]]]:
    middle = board.positions[len(board.positions) // 2]
    near = ((x - middle[0], y - middle[1]) for x, y in board.positions if 0 < math.dist((x, y), middle) < 1.5)
    axes = sorted({_rounded(offset): offset for offset in near if _rounded(offset) > (0, 0)}.values())
    length = min(_LONGEST, int(math.log(_MOST_PATTERNS + 0.5, max(2, labels))))
    if length == _LONGEST:
        pairs = enumerate(combinations([axis for axis in axes if math.hypot(*axis) < 1.2], 2), 1)
        yield [(f"block {at}", [(0, 0), a, b, (a[0] + b[0], a[1] + b[1])]) for at, (a, b) in pairs]
    if length > 1:
        yield [(f"line {at}", [(x * step, y * step) for step in range(length)]) for at, (x, y) in enumerate(axes, 1)]


def _windows(board: Topology, places: dict[_Offset, int], offsets: list[_Offset]) -> Iterator[tuple[int, ...]]:
    for x, y in board.positions:
        window = [_rounded((x + across, y + down)) for across, down in offsets]
        if all(position in places for position in window):
            yield tuple(places[position] for position in window)


def _rounded(position: _Offset) -> _Offset:
    return round(position[0], 2), round(position[1], 2)
