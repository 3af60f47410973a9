"""What a variable can hold when it has a value for each lane. A plain `Expr` is the same in all of them.

A value need be right only in the lanes that get as far as using it. Each knows its bounds, as an `Expr` does.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import TypeAlias

from ...._program.expr import Area, Expr, Var

Routes: TypeAlias = tuple[tuple[int, int], ...]
"""Distances from a lane to another, each with the lanes that it holds for."""


class Beyond(Exception):
    """This cannot be done with masks, so the lanes that have come to it are left to be run one by one."""


class Table:
    """Known while compiling: a row of lanes for each way that the `keys` can be."""

    def __init__(self, values: Sequence[int], keys: tuple[Expr, ...] = ()) -> None:
        self.values = values
        self.keys = keys
        self.lo, self.hi = min(values), max(values)


class Stored:
    """A piece of each lane's own state. `index` has the set of lanes for each value."""

    def __init__(self, index: Area) -> None:
        self.index = index
        self.lo, self.hi = -1, index.size - 2


class Moved:
    """What another lane has."""

    def __init__(self, inner: Value, routes: Routes) -> None:
        self.inner = inner
        self.routes = routes
        self.lo: int = inner.lo
        self.hi: int = inner.hi


class Cases:
    """Masks that do not overlap, each with the value in its lanes."""

    def __init__(self, parts: Sequence[tuple[Expr, Value]]) -> None:
        self.parts = parts
        self.lo: int = min(value.lo for _, value in parts)
        self.hi: int = max(value.hi for _, value in parts)


class Near:
    """A set of lanes. For each distance, a mask tells whether the lane so far on is a member."""

    def __init__(self, masks: Mapping[int, Expr], hi: int) -> None:
        self.masks = masks
        self.lo, self.hi = 0, hi


class Sum:
    """Of numbers that are not negative. It is seldom added up, since most rules ask only whether it is 0."""

    def __init__(self, parts: Sequence[Value]) -> None:
        self.parts = parts
        self.lo: int = sum(part.lo for part in parts)
        self.hi: int = sum(part.hi for part in parts)


class Carried:
    """What a variable held after the turn of a loop before this lane's; and whether the lane has added itself."""

    def __init__(self, var: Var, is_added_to: bool = False) -> None:
        self.var = var
        self.is_added_to = is_added_to
        self.lo, self.hi = var.lo, var.hi


Value: TypeAlias = Expr | Table | Stored | Moved | Cases | Near | Sum | Carried


def is_known(value: Value) -> bool:
    """Whether each lane's value is known while compiling."""
    return not value.keys if isinstance(value, Table) else isinstance(value, Expr) and value.is_const


def rows_of(keys: Iterable[Expr]) -> int:
    return prod(key.hi - key.lo + 1 for key in keys)
