"""Arithmetic on what depends only on the lane and on a few small numbers. It is all done while compiling."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from ...._model.types import NO_ITEM
from ...._program import expr as x
from ...._program.evaluate import members
from ...._program.expr import Expr
from ..constants import Constants, set_of
from .pool import Pool
from .values import Beyond, Routes, Table, rows_of

_LARGEST_TABLE, _MOST_ROUTES, _MOST_DISTANCES = 42_000, 12, 80
_ENTRIES_A_UNIT_OF_WORK = 40


class Tables:
    def __init__(self, pool: Pool, constants: Constants) -> None:
        self.pool = pool
        self.constants = constants
        self.count = pool.count
        self.lane = Table(range(pool.count))

    def applied(self, expr: Expr, args: Sequence[Table | Expr]) -> Table | Expr:
        """The operation of `expr`, on other arguments."""
        keys = tuple(dict.fromkeys(key for arg in args for key in _keys_of(arg)))
        if (size := rows_of(keys) * self.count) > _LARGEST_TABLE:
            raise Beyond
        self.pool.spend(size // _ENTRIES_A_UNIT_OF_WORK)
        return self.of(list(map(_meaning(expr), *(self._spread(arg, keys) for arg in args))), keys)

    def of(self, values: list[int], keys: tuple[Expr, ...] = ()) -> Table | Expr:
        table = Table(values, keys)
        return self.pool.const(int(table.lo)) if table.lo == table.hi else table

    def moved_by(self, distance: int) -> Table:
        return Table([to if 0 <= to < self.count else NO_ITEM for to in range(distance, self.count + distance)])

    def _spread(self, value: Table | Expr, keys: tuple[Expr, ...]) -> Sequence[int]:
        if isinstance(value, Table) and value.keys == keys:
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

    def merged(self, parts: Sequence[tuple[int, Table | Expr]]) -> Table | Expr:
        """Of known values, each for some lanes."""
        values = list(self._spread(parts[0][1], ()))
        for lanes, part in parts[1:]:
            own = self._spread(part, ())
            for lane in members(lanes):
                values[lane] = own[lane]
        self.pool.spend(len(parts) * self.count // _ENTRIES_A_UNIT_OF_WORK)
        return self.of(values)

    def rows(self, table: Table) -> Iterator[Sequence[int]]:
        return (table.values[first : first + self.count] for first in range(0, len(table.values), self.count))

    def row_number(self, table: Table) -> Expr:
        number = x.ZERO
        for key in table.keys:
            number = number * rows_of([key]) + (key - key.lo)
        return self.pool.kept(number)

    def truth(self, table: Table) -> Expr:
        masks = tuple(map(set_of, self.rows(table)))
        if len(set(masks)) == 1:
            return self.pool.const(masks[0])
        containers, made = self.constants.containers, self.constants.tables
        area = made[masks] = made.get(masks) or containers.table(list(masks))
        return self.pool.kept(containers.look_up(area, self.row_number(table)))

    def routes(self, targets: Table, lanes: int) -> Routes:
        """How these lanes get to their targets. Those whose target is no lane have failed a check by now."""
        found: dict[int, int] = {}
        for lane in members(lanes):
            if 0 <= (target := targets.values[lane]) < self.count:
                found[target - lane] = found.get(target - lane, 0) | 1 << lane
        if len(found) > _MOST_ROUTES:
            raise Beyond
        return tuple(sorted(found.items()))

    def distances(self, sets: Table | Expr, lanes: int) -> dict[int, Expr]:
        """Of known sets: for each distance, those of these lanes whose set has the lane so far on."""
        found: dict[int, int] = {}
        values = self._spread(sets, ())
        self.pool.spend(self.count // 8)
        for lane in members(lanes):
            bits = max(values[lane], 0)
            while bits:
                distance, bits = (bits & -bits).bit_length() - 1 - lane, bits & bits - 1
                found[distance] = found.get(distance, 0) | 1 << lane
            if len(found) > _MOST_DISTANCES or values[lane] > self.pool.all.lo:
                raise Beyond
        return {distance: self.pool.const(mask) for distance, mask in found.items()}


def _keys_of(value: Table | Expr) -> tuple[Expr, ...]:
    return value.keys if isinstance(value, Table) else () if value.is_const else (value,)


def _meaning(expr: Expr) -> Callable[..., int]:
    """A lane that fails a check goes on with `none`, which does no harm."""
    if expr.area:
        values = expr.area.values or ()
        return lambda at: values[at] if 0 <= at < len(values) else expr.lo
    if expr.op == "same":
        return lambda value: value if expr.lo <= value <= expr.hi else NO_ITEM
    return x.MEANINGS[expr.op]
