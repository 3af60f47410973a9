"""Writes the code that lists features, and keeps their names.

The list lies after the state. A feature is one cell: its index times 256, plus 128, plus its value, which is squashed
to less than 128 either way. One whose value is 0 is left out.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._base.diagnostics import RulesError
from ..._compiler.lower.expressions import ExpressionLowerer
from ..._program import code as ir
from ..._program import expr as x
from ..._program.coroutines import is_too_deep
from ..._program.expr import Area, Expr, Var

MOST_FEATURES = 3_000
"""In one list. With the context's, their sum then fits the 32 bits of a lane."""
MOST_IN_A_CONTEXT = 1_000
MOST_NUMBERS = 200
IN_EVERY_LIST = ("always", "this", "copies")
"""The first feature of a position, of a move, and of a related item."""
CURSOR, SEAT, RIVAL, _STAMP, _KEPT_END, NUMBERS = range(6)
REGISTERS = NUMBERS + MOST_NUMBERS
"""A few cells for sets that are worked out once for a position."""
MOST_REGISTERS = 16
_SLOTS = REGISTERS + MOST_REGISTERS
_KEPT = _SLOTS + 3 * 4_096
LIST = _KEPT + 32_768
ROOM = LIST + MOST_FEATURES + 1
_LARGEST, _LARGEST_INDEX = 127, 1 << 30
_SQUASHED = [
    (1 if value > 0 else -1) * (128 * abs(value) // (abs(value) + 5)) for value in range(-_LARGEST, _LARGEST + 1)
]
"""Small numbers keep their differences, and large ones cannot swamp the rest."""
_LONGEST_CODE = 2_500
_SPARE_LEVELS = 5


class FeatureGroup(NamedTuple):
    """Features that several rows share. The callee takes its own arguments, and then the index of the first."""

    callee: ir.Callee
    names: list[str]


class FeatureWriter:
    def __init__(self, expressions: ExpressionLowerer) -> None:
        self.b = expressions.b
        self.scope = expressions.scope
        self.containers = expressions.containers
        self.area = Area(ROOM, address=expressions.layout.size)
        self.names: list[str] = []
        self.seat, self.rival = (x.load(self.area, at, 0, expressions.players - 1) for at in (SEAT, RIVAL))
        self.cursor = x.load(self.area, CURSOR, LIST, ROOM - 1)
        self._first = x.ZERO
        self._next_slot = _SLOTS
        self._registers = 0
        self._squashed = self.containers.table([value + 128 for value in _SQUASHED])

    def named(self, names: Sequence[str]) -> Expr:
        """Gives the index of the first."""
        self.names += names
        return self._first + (len(self.names) - len(names))

    def new_register(self) -> int | None:
        """The index of its cell, if one is left."""
        if self._registers == MOST_REGISTERS:
            return None
        self._registers += 1
        return REGISTERS + self._registers - 1

    def append(self, cell: Expr) -> None:
        self.b.store(self.area, self.cursor, cell)
        self.b.store(self.area, CURSOR, x.least(self.cursor + 1, x.const(ROOM - 1)))

    def put(self, index: Expr, value: Expr) -> None:
        value = self.b.hold(value)
        inside = (
            x.ONE
            if 0 <= value.lo <= value.hi <= 1
            else x.greatest(x.least(value, x.const(_LARGEST)), x.const(-_LARGEST))
        )
        cell = self.containers.look_up(self._squashed, inside + _LARGEST)
        self.b.branch(x.ne(value, 0), lambda: self.append(index * 256 + cell))

    def number(self, name: str, value: Expr) -> None:
        self.put(self.named([name]), value)

    def in_proportion(self, name: str, value: Expr) -> None:
        """Not squashed, so that a point counts as much at 30 as at 3."""
        index, value = (
            self.named([name]),
            self.b.hold(x.greatest(x.least(value, x.const(_LARGEST)), x.const(-_LARGEST))),
        )
        self.b.branch(x.lt(4, value * value), lambda: self.append(index * 256 + value + 128))

    def one_of(self, names: Sequence[str], which: Expr) -> None:
        """None of them, if `which` lies outside."""
        which = self.b.hold(which)
        self.put(self.named(names) + which, x.and_(x.le(0, which), x.lt(which, len(names))))

    def tally(self, names: Sequence[str], fill: Callable[[Callable[[Expr, Expr], None]], object]) -> None:
        """`fill` is given a way to add to the feature at a position among the names."""
        if not names:
            return
        b, first, sums = self.b, self.named(names), self.containers.area(len(names))
        b.emit(ir.Clear(sums, len(names)))
        fill(lambda at, more: b.store(sums, at, x.load(sums, at, -(1 << 60), 1 << 60) + more))
        b.count(0, x.const(len(names) - 1), lambda at: self.put(first + at, x.load(sums, at, -(1 << 60), 1 << 60)))

    def unless_it_fails(self, write: Callable[[], object], longest: int = _LONGEST_CODE) -> None:
        """What fails in play is missing from the list. What is too large, or fails in a callee, is never there."""
        b, span, size = self.b, self.b.span, self.b.size
        outer = b.trips, b.preamble
        try:
            with b.into([]) as code, self.scope.binding(()), self.scope.inlining():
                write()
        except RulesError:
            code, (b.trips, b.preamble) = [], outer
        b.span, b.size = span, size
        code = _leaving_at_a_failure(code)
        if ir.size_of(code) <= longest and not ir.can_fail(code) and not _is_deep(code):
            b.code += code

    def part(self, bounds: Sequence[tuple[int, int]], write: Callable[..., object]) -> FeatureGroup:
        params = [Var(lo, hi, changes=False) for lo, hi in (*bounds, (0, _LARGEST_INDEX))]
        part, outer = FeatureGroup(ir.Callee(params), []), (self.names, self._first)
        self.names, self._first = part.names, params[-1]
        with self.b.routine(part.callee, 0, {}), self.scope.only({}):
            write(*params[:-1])
        self.names, self._first = outer
        part.callee.cases[0], part.callee.can_fail = _leaving_at_a_failure(part.callee.cases[0]), False
        part.callee.cost = 1
        return part

    def forget(self) -> None:
        """The position is another, so nothing that was kept holds."""
        self.b.store(self.area, _STAMP, x.load(self.area, _STAMP, 0, 1 << 60) + 1)
        self.b.store(self.area, _KEPT_END, _KEPT)

    def kept(self, part: FeatureGroup, items: int) -> FeatureGroup:
        """The same features of an item, worked out once for a position, however many moves lead to it."""
        b, area, first_slot = self.b, self.area, self._next_slot
        if first_slot + 3 * items > _KEPT:
            return part
        self._next_slot += 3 * items
        stamp, end = x.load(area, _STAMP, 0, 1 << 60), x.load(area, _KEPT_END, _KEPT, LIST)

        def work_out(item: Expr, slot: Expr) -> None:
            start = b.hold(self.cursor)
            b.emit(ir.Call(part.callee, [x.ZERO, item, x.ZERO]))
            length = b.hold(x.within(self.cursor - start, 0, MOST_FEATURES))
            b.branch(x.lt(LIST, end + length), self.forget)
            b.emit(ir.Copy(area, end, area, start, length))
            for at, value in enumerate((stamp, end, length)):
                b.store(area, slot + at, value)
            b.store(area, _KEPT_END, end + length)
            b.store(area, CURSOR, start)

        def write(item: Expr) -> None:
            first, slot = self.named(part.names), b.hold(item * 3 + first_slot)
            b.branch(x.ne(x.load(area, slot, 0, 1 << 60), stamp), lambda: work_out(item, slot))
            source, start = b.hold(x.load(area, slot + 1, _KEPT, LIST)), b.hold(self.cursor)
            length = b.hold(x.least(x.load(area, slot + 2, 0, MOST_FEATURES), x.const(ROOM - 1) - start))
            b.count(
                0, length - 1, lambda at: b.store(area, start + at, x.load(area, source + at, 0, 1 << 40) + first * 256)
            )
            b.store(area, CURSOR, start + length)

        return self.part([(0, items - 1)], write)

    def use(self, part: FeatureGroup, prefix: str, *args: Expr) -> None:
        first = self.named([prefix + name for name in part.names])
        self.b.emit(ir.Call(part.callee, [x.ZERO, *args, first]))


def _leaving_at_a_failure(code: ir.Code) -> ir.Code:
    whole = ir.Loop("once")
    whole.blocks[0].extend(code)
    if any(map(ir.counts_steps, ir.walk(code))):  # each has the steps to itself
        whole.blocks[0].insert(0, ir.Store(ir.HEADER, x.const(ir.TICKS), x.ZERO))
    for block in [block for statement in ir.walk([whole]) for block in statement.blocks]:
        block[:] = [ir.Break(whole) if isinstance(statement, ir.Fail) else statement for statement in block]
    return [whole] if whole.is_left else whole.blocks[0]


def _is_deep(code: ir.Code) -> bool:
    """It leaves room for the loops that go round a feature."""
    for _ in range(_SPARE_LEVELS):
        (loop := ir.Loop("once")).blocks[0].extend(code)
        code = [loop]
    return is_too_deep(code)
