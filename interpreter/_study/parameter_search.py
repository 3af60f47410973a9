"""Finds the least change of some whole numbers that meets some goals, in few and noisy measurements.

A general optimiser sees one number for each measurement, and needs dozens. Here each figure is interpolated by itself
along one setting at a time, which is near to bisection where a figure rises or falls steadily.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import NamedTuple

Point = tuple[int, ...]
Figures = dict[object, float]
_MOST_CANDIDATES, _PASSES = 400, 2


class Space(NamedTuple):
    """`origin` has the values that the rules give, which may lie outside the ranges."""

    ranges: list[range]
    origin: Point

    @property
    def start(self) -> Point:
        return tuple(max(own[0], min(value, own[-1])) for own, value in zip(self.ranges, self.origin, strict=True))

    def change(self, point: Point) -> tuple[int, float]:
        moved = [abs(a - b) / len(own) for a, b, own in zip(point, self.origin, self.ranges, strict=True) if a != b]
        return len(moved), sum(moved)

    @property
    def usual_measurements(self) -> int:
        return sum(min(len(own) - 1, 2 + len(own).bit_length()) for own in self.ranges)


class ParameterSearch:
    """`shortfall` is 0 for figures that meet the goals."""

    def __init__(
        self, space: Space, measure: Callable[[Point], Figures], shortfall: Callable[[Figures], float]
    ) -> None:
        self.space, self.measure, self.shortfall = space, measure, shortfall
        self.known: dict[Point, Figures] = {}

    def cost(self, point: Point, figures: Figures | None = None) -> tuple[float, tuple[int, float]]:
        return self.shortfall(self.known[point] if figures is None else figures), self.space.change(point)

    @property
    def best(self) -> Point:
        return min(self.known, key=self.cost)

    def run(self, most: int) -> Point:
        """Each setting is tried alone first. It makes at most so many new measurements."""
        limit, axes = len(self.known) + most, range(len(self.space.ranges))
        for axis in axes:
            self._along(self.space.start, axis, limit)
        for axis in [*axes] * (_PASSES if len(axes) > 1 else 0):
            if self.cost(self.best)[0]:
                self._along(self.best, axis, limit)
        return self.best

    def _along(self, through: Point, axis: int, limit: int) -> None:
        values = self.space.ranges[axis]

        def at(value: int) -> Point:
            return (*through[:axis], value, *through[axis + 1 :])

        while len(self.known) < limit:
            seen = sorted(point[axis] for point in self.known if point == at(point[axis]))
            value = next((end for end in (through[axis], values[0], values[-1]) if end not in seen), None)
            if value is None:
                value = self._most_promising(seen, at)
            if value in seen:
                return
            self.known[at(value)] = self.measure(at(value))

    def _most_promising(self, seen: Sequence[int], at: Callable[[int], Point]) -> int:
        def guess(value: int) -> Figures:
            if value in seen:
                return self.known[at(value)]
            low, high = seen[bisect(seen, value) - 1], seen[bisect(seen, value)]
            below, above, part = self.known[at(low)], self.known[at(high)], (value - low) / (high - low)
            return {key: below[key] + part * (above[key] - below[key]) for key in below if key in above}

        gaps = list(zip(seen, seen[1:], strict=False))
        between = (value for low, high in gaps for value in range(low, high, 1 + (high - low) // _MOST_CANDIDATES))
        value = min([*between, seen[-1]], key=lambda value: self.cost(at(value), guess(value)))
        # A figure that levels off would have it creep up on the answer, or take a wide gap for a straight line.
        for low, high in sorted(gaps, key=lambda gap: gap[0] - gap[1]):
            if low < value < high:
                return max(low + (high - low) // 4, min(value, high - (high - low) // 4))
            if value in (low, high) and high - low > 1 and self._may_hide_better(value, low + high - value, at):
                return (low + high) // 2
        return value

    def _may_hide_better(self, best: int, neighbour: int, at: Callable[[int], Point]) -> bool:
        return bool(self.cost(at(best))[0]) or self.space.change(at(neighbour)) < self.space.change(at(best))
