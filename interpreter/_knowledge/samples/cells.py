"""What a replay keeps in memory, after the game's own state."""

from typing import NamedTuple

from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Area, Expr
from ..._program.program import Program

ANSWER, WHEN, QUESTION, WEIGHT, TOTAL = range(ROW := 5)
"""A row is one draw or move. Its chance was `WEIGHT` in `TOTAL`, if a seat takes any of its moves alike."""
PICKS_A_LINE = 1 << 20
"""`WHEN` is the place in the history times this, plus the secret picks that are yet to be revealed."""
FAR = 1 << 40
"""The distance between two lines that are about different things."""
_MOST = 1 << 41


class Cell(NamedTuple):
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


class Cells:
    """Positions in the history and in the rows count from the start of `area`."""

    def __init__(self, program: Program, places: int) -> None:
        self.area = Area(_MOST, address=program.layout.size)
        self._seats, self._stops = program.players - ir.CHANCE, len(program.stops)
        self._start, self.size = program.layout.size, 0
        self.step, self.cursor, self.picks = self._new(3)
        self.slip, self.has_halted = self._new(2)
        """How far the game is from the line at the cursor, or 0; and whether it got to a stop without failing."""
        self.paths = {callee: self._new(1)[0].offset for callee in program.blocks.entries}
        self.latest = self.size
        """From here, for each place: the line that last told of it, or -1 if it is not in play."""
        self.size += places
        self.moving = program.layout.size + self.size
        """The memory up to here is all that a later replay needs, to go on from the same step."""
        self.viewer, self.viewers, self.end, self.rows, self.length = self._new(5)
        self.question, self.wanted, self.weight, self.total, self.ticks = self._new(5)

    def _new(self, count: int) -> list[Cell]:
        self.size += count
        return [Cell(self.area, offset, self._start + offset) for offset in range(self.size - count, self.size)]

    def at(self, position: Expr, most: int = _MOST) -> Expr:
        return x.load(self.area, position, -most, most)

    def question_of(self, path: Expr, stop: int, seat: Expr) -> Expr:
        return (path * self._stops + stop) * self._seats + (seat - ir.CHANCE)

    def stop_and_seat(self, question: int) -> tuple[int, int]:
        return question // self._seats % self._stops, question % self._seats + ir.CHANCE
