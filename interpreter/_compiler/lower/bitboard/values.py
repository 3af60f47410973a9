"""The symbolic values of a variable across lanes. A plain `Expr` is *uniform*: the same in all of them.

A value has to be right only in the lanes that use it. Each knows its bounds, as an `Expr` does.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import TypeAlias

from ...._program.expr import Area, Expr, Var

LaneOffsets: TypeAlias = tuple[tuple[int, int], ...]
"""Offsets from a lane to another, each with the mask of the lanes that it applies to."""


class NotVectorizable(Exception):
    """Masks cannot do this, so the lanes that came to it are left to the scalar code."""


class LaneTable:
    """Values that are known at compile time: a row of lanes for each combination of the `keys`' values."""

    def __init__(self, values: Sequence[int], keys: tuple[Expr, ...] = ()) -> None:
        self.values = values
        self.keys = keys
        self.lo, self.hi = min(values), max(values)


class LaneState:
    """A piece of each lane's own state. `index` is its inverted index, with the set of lanes for each value."""

    def __init__(self, index: Area) -> None:
        self.index = index
        self.lo, self.hi = -1, index.size - 2


class Shifted:
    """The value that another lane has."""

    def __init__(self, inner: Value, offsets: LaneOffsets) -> None:
        self.inner = inner
        self.offsets = offsets
        self.lo: int = inner.lo
        self.hi: int = inner.hi


class Cases:
    """Disjoint masks, each with the value in its lanes."""

    def __init__(self, parts: Sequence[tuple[Expr, Value]]) -> None:
        self.parts = parts
        self.lo: int = min(value.lo for _, value in parts)
        self.hi: int = max(value.hi for _, value in parts)


class RelativeSet:
    """A set of lanes for each lane. For each offset, a mask says whether the lane at that offset is a member."""

    def __init__(self, masks: Mapping[int, Expr], hi: int) -> None:
        self.masks = masks
        self.lo, self.hi = 0, hi


class LazySum:
    """A sum of numbers that are not negative. It is added up lazily, since most rules only test whether it is 0."""

    def __init__(self, parts: Sequence[Value]) -> None:
        self.parts = parts
        self.lo: int = sum(part.lo for part in parts)
        self.hi: int = sum(part.hi for part in parts)


class LoopCarried:
    """A variable's value from the loop's previous iteration. `is_added_to` says whether this lane has added itself."""

    def __init__(self, var: Var, is_added_to: bool = False) -> None:
        self.var = var
        self.is_added_to = is_added_to
        self.lo, self.hi = var.lo, var.hi


Value: TypeAlias = Expr | LaneTable | LaneState | Shifted | Cases | RelativeSet | LazySum | LoopCarried


def is_known(value: Value) -> bool:
    """Whether each lane's value is known while compiling."""
    return not value.keys if isinstance(value, LaneTable) else isinstance(value, Expr) and value.is_const


def rows_of(keys: Iterable[Expr]) -> int:
    return prod(key.hi - key.lo + 1 for key in keys)
