"""Conditions on one piece of each lane's state, represented by the set of values that meet them.

In that form `s.piece != none and s.piece.colour == c and s.piece.figure == king` comes down to a single value for
each `c`, and so to a single load from the inverted index.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...._program import expr as x
from ...._program.evaluate import members
from ...._program.expr import Area, Expr
from ..containers import Containers

_MOST_KEYS = 16


class StateTest(NamedTuple):
    """`rows` has a bit set for each value of `key`, from its least: the cells of `by_value` whose lanes pass.

    A test with no `by_value` lets every lane pass or none, and its rows are -1 or 0.
    """

    by_value: Area | None
    key: Expr
    rows: tuple[int, ...]

    def joined(self, other: "StateTest", join: Callable[[int, int], int]) -> "StateTest | None":
        by_value = self.by_value or other.by_value
        key = other.key if self.key.is_const else self.key
        if by_value is None or other.by_value not in (None, by_value) or not (other.key.is_const or other.key is key):
            return None
        count = key.hi - key.lo + 1
        every = (1 << by_value.size) - 1
        rows = [join(*(one.rows[at % len(one.rows)] for one in (self, other))) & every for at in range(count)]
        return StateTest(by_value, x.ZERO, (rows[0],)) if len(set(rows)) == 1 else StateTest(by_value, key, tuple(rows))

    def opposite(self) -> "StateTest":
        every = (1 << self.by_value.size) - 1 if self.by_value else -1
        return self._replace(rows=tuple(every & ~row for row in self.rows))

    @property
    def loads(self) -> int:
        return max(row.bit_count() for row in self.rows)

    def mask(self, containers: Containers, everything: int) -> Expr:
        assert self.by_value

        def by_key(values: list[int]) -> Expr:
            if len({value - at for at, value in enumerate(values)}) == 1:
                return self.key + (values[0] - self.key.lo)
            return containers.look_up(containers.table(values), self.key - self.key.lo)

        mask = x.ZERO
        cells = [members(row) or [0] for row in self.rows]
        for number in range(self.loads):
            mask |= x.load(self.by_value, by_key([own[number % len(own)] for own in cells]), 0, everything)
        return mask if all(self.rows) else x.choose(by_key([int(row != 0) for row in self.rows]), mask, 0)


def having(by_value: Area, value: Expr) -> StateTest:
    return StateTest(
        by_value, x.ZERO if value.is_const else value, tuple(1 << at + 1 for at in range(value.lo, value.hi + 1))
    )


def of_key(test: Expr) -> StateTest | None:
    """A uniform test as a `StateTest`, if it compares a small number with a constant."""
    if test.op not in ("eq", "ne") or not any(arg.is_const for arg in test.args):
        return None
    key, fixed = sorted(test.args, key=lambda arg: arg.is_const)
    if key.hi - key.lo >= _MOST_KEYS:
        return None
    return StateTest(None, key, tuple(-x.SEMANTICS[test.op](at, fixed.lo) for at in range(key.lo, key.hi + 1)))
