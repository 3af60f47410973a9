"""Compile-time arithmetic on values that depend only on the lane and on a few small numbers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from ...._model.types import NO_ITEM
from ...._program import expr as x
from ...._program.evaluate import members
from ...._program.expr import Expr
from ..constants import ConstantFolder, set_of
from .cse import ExpressionDag
from .values import LaneOffsets, LaneTable, NotVectorizable, rows_of

_LARGEST_TABLE = 42_000
_MOST_GATHER_OFFSETS = 12
_MOST_SET_OFFSETS = 80
_ENTRIES_PER_UNIT_OF_WORK = 40


class Tables:
    def __init__(self, dag: ExpressionDag, constants: ConstantFolder) -> None:
        self.dag = dag
        self.constants = constants
        self.count = dag.count
        self.lane = LaneTable(range(dag.count))

    def applied(self, expr: Expr, args: Sequence[LaneTable | Expr]) -> LaneTable | Expr:
        """Applies the operation of `expr` to other arguments."""
        keys = tuple(dict.fromkeys(key for arg in args for key in _keys_of(arg)))
        if (size := rows_of(keys) * self.count) > _LARGEST_TABLE:
            raise NotVectorizable
        self.dag.spend(size // _ENTRIES_PER_UNIT_OF_WORK)
        return self.of(list(map(_semantics(expr), *(self._broadcast(arg, keys) for arg in args))), keys)

    def of(self, values: list[int], keys: tuple[Expr, ...] = ()) -> LaneTable | Expr:
        table = LaneTable(values, keys)
        return self.dag.const(int(table.lo)) if table.lo == table.hi else table

    def moved_by(self, offset: int) -> LaneTable:
        return LaneTable([to if 0 <= to < self.count else NO_ITEM for to in range(offset, self.count + offset)])

    def _broadcast(self, value: LaneTable | Expr, keys: tuple[Expr, ...]) -> Sequence[int]:
        if isinstance(value, LaneTable) and value.keys == keys:
            return value.values
        values: list[int] = []
        for numbers in product(*(range(key.lo, key.hi + 1) for key in keys)):
            given = dict(zip(keys, numbers, strict=True))
            if isinstance(value, Expr):
                values += [given.get(value, value.lo)] * self.count
            else:
                row = 0
                for key in value.keys:
                    row = row * rows_of([key]) + given[key] - key.lo
                values += value.values[row * self.count : (row + 1) * self.count]
        return values

    def merged(self, parts: Sequence[tuple[int, LaneTable | Expr]]) -> LaneTable | Expr:
        """One table from several known values, each for some lanes."""
        values = list(self._broadcast(parts[0][1], ()))
        for lanes, part in parts[1:]:
            own = self._broadcast(part, ())
            for lane in members(lanes):
                values[lane] = own[lane]
        self.dag.spend(len(parts) * self.count // _ENTRIES_PER_UNIT_OF_WORK)
        return self.of(values)

    def rows(self, table: LaneTable) -> Iterator[Sequence[int]]:
        return (table.values[first : first + self.count] for first in range(0, len(table.values), self.count))

    def row_number(self, table: LaneTable) -> Expr:
        number = x.ZERO
        for key in table.keys:
            number = number * rows_of([key]) + (key - key.lo)
        return self.dag.intern(number)

    def truth(self, table: LaneTable) -> Expr:
        masks = tuple(map(set_of, self.rows(table)))
        if len(set(masks)) == 1:
            return self.dag.const(masks[0])
        containers = self.constants.containers
        made = self.constants.tables
        area = made[masks] = made.get(masks) or containers.table(list(masks))
        return self.dag.intern(containers.look_up(area, self.row_number(table)))

    def offsets(self, targets: LaneTable, lanes: int) -> LaneOffsets:
        """Groups the lanes by the offset to their targets.

        A lane whose target is no lane has already failed a check.
        """
        found: dict[int, int] = {}
        for lane in members(lanes):
            if 0 <= (target := targets.values[lane]) < self.count:
                found[target - lane] = found.get(target - lane, 0) | 1 << lane
        if len(found) > _MOST_GATHER_OFFSETS:
            raise NotVectorizable
        return tuple(sorted(found.items()))

    def relative_set(self, sets: LaneTable | Expr, lanes: int) -> dict[int, Expr]:
        """For known sets: for each offset, the mask of the lanes whose set has the lane at that offset."""
        found: dict[int, int] = {}
        values = self._broadcast(sets, ())
        self.dag.spend(self.count // 8)
        for lane in members(lanes):
            bits = max(values[lane], 0)
            while bits:
                offset = (bits & -bits).bit_length() - 1 - lane
                bits = bits & bits - 1
                found[offset] = found.get(offset, 0) | 1 << lane
            if len(found) > _MOST_SET_OFFSETS or values[lane] > self.dag.all.lo:
                raise NotVectorizable
        return {offset: self.dag.const(mask) for offset, mask in found.items()}


def _keys_of(value: LaneTable | Expr) -> tuple[Expr, ...]:
    if isinstance(value, LaneTable):
        return value.keys
    if value.is_const:
        return ()
    return (value,)


def _semantics(expr: Expr) -> Callable[..., int]:
    """The operation as a Python function. A lane that fails a check goes on with `none`, which does no harm."""
    if expr.area:
        values = expr.area.values or ()
        return lambda at: values[at] if 0 <= at < len(values) else expr.lo
    if expr.op == "same":
        return lambda value: value if expr.lo <= value <= expr.hi else NO_ITEM
    return x.SEMANTICS[expr.op]
