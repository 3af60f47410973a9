"""The registers that an instrumented program keeps in memory, after the game's own state."""

from typing import NamedTuple

from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Area, Expr
from ..._program.program import Program

ANSWER, WHEN, REQUEST, WEIGHT, TOTAL = range(ROW := 5)
"""The columns of a trajectory's row, which is one draw or move.

The answer's probability is `WEIGHT` in `TOTAL`, if a seat takes each of its legal moves equally often.
"""
PICKS_PER_LINE = 1 << 20
"""A row's `WHEN` is its position in the history times this, plus the number of secret picks not yet revealed."""
FAR = 1 << 40
"""The distance between two lines that are about different state."""
_MOST = 1 << 41


class Register(NamedTuple):
    area: Area
    offset: int
    address: int

    @property
    def value(self) -> Expr:
        return x.load(self.area, self.offset, -1, _MOST)

    def set(self, b: Builder, value: Expr | int) -> None:
        b.store(self.area, self.offset, value)

    def add(self, b: Builder, value: Expr) -> None:
        self.set(b, self.value + value)


class Registers:
    """Positions in the history and in the rows count from the start of `area`."""

    def __init__(self, program: Program, ref_count: int) -> None:
        self.area = Area(_MOST, address=program.layout.size)
        self._seats = program.players - ir.CHANCE
        self._yield_points = len(program.yield_points)
        self._start = program.layout.size
        self.size = 0
        self.step, self.cursor, self.picks = self._new(3)
        self.divergence, self.has_halted = self._new(2)
        """The game's distance from the line at the cursor, or 0; and whether it got to a yield
        point without failing.
        """
        self.paths = {callee: self._new(1)[0].offset for callee in program.blocks.entries}
        self.latest = self.size
        """The offset of a table for each piece of state and holder: the last line about it, or
        -1 if it is not in play.
        """
        self.size += ref_count
        self.snapshot_size = program.layout.size + self.size
        """The length of a snapshot: the memory up to here is all that a later replay needs to
        go on from the same step.
        """
        self.viewer, self.viewers, self.end, self.rows, self.length = self._new(5)
        self.request, self.wanted, self.weight, self.total, self.ticks = self._new(5)

    def _new(self, count: int) -> list[Register]:
        self.size += count
        return [Register(self.area, offset, self._start + offset) for offset in range(self.size - count, self.size)]

    def at(self, position: Expr, most: int = _MOST) -> Expr:
        return x.load(self.area, position, -most, most)

    def request_of(self, path: Expr, yield_point: int, seat: Expr) -> Expr:
        """Packs a request, which is the call path, the yield point and the seat, into one number."""
        return (path * self._yield_points + yield_point) * self._seats + (seat - ir.CHANCE)

    def yield_point_and_seat(self, request: int) -> tuple[int, int]:
        return request // self._seats % self._yield_points, request % self._seats + ir.CHANCE
