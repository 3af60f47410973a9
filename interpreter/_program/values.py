"""How each type of value is represented in the IR, and how it reads in a message.

A number, a boolean, an item (its index, or -1 for `none`) and a set (a bit for each item) are each one integer.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, assert_never

from .._model.terms import Local
from .._model.types import (
    NO_ITEM,
    BagType,
    BoolType,
    DescendingType,
    IntType,
    ItemType,
    ListType,
    RangeType,
    SetType,
    TupleType,
    Type,
    Unsettled,
)
from . import expr as x
from .code import Names
from .evaluate import members
from .expr import Area, Expr
from .trace_events import Evidence

_MOST_SHOWN = 30


class Bag(NamedTuple):
    """A bag in an area: its total at `start`, and then a count for each of `items`."""

    area: Area
    start: Expr
    items: int
    most: int

    @property
    def total(self) -> Expr:
        return x.public(x.load(self.area, self.start, 0, self.most))

    def amount(self, item: Expr) -> Expr:
        return x.load(self.area, self.start + item + 1, 0, self.most)


class List(NamedTuple):
    """A list in an area: its length at `start`, and then its entries, whose bounds are `lo` and `hi`."""

    area: Area
    start: Expr
    capacity: int
    lo: int
    hi: int

    @property
    def length(self) -> Expr:
        return x.public(x.load(self.area, self.start, 0, self.capacity))

    def entry(self, position: Expr) -> Expr:
        """Positions count from 1."""
        return x.load(self.area, self.start + position, self.lo, self.hi)


class Range(NamedTuple):
    first: Expr
    last: Expr


class Ranking(NamedTuple):
    """A sort key of several parts, which compare in order."""

    parts: tuple[Expr, ...]


Value: TypeAlias = Expr | Bag | List | Range | Ranking


def raw(value: Value) -> Expr:
    """The value as one expression that a `Fail` or a `Trace` can carry. It arrives as an integer or a list of cells."""
    if isinstance(value, Bag | List):
        return x.cells(value.area, value.start, 1 + (value.items if isinstance(value, Bag) else value.capacity))
    assert isinstance(value, Expr)
    return value


def names_in(bound: Mapping[Local, Value]) -> Names:
    return tuple(
        (local, raw(value)) for local, value in bound.items() if local.name and isinstance(value, Expr | Bag | List)
    )


def entries(type_: Type, raw_value: Any) -> list[int]:
    """The entries of a collection, from its raw value. A huge bag gives only a million copies of each item."""
    if isinstance(type_, SetType):
        return members(raw_value)
    if isinstance(type_, BagType):
        return [item for item, count in enumerate(raw_value[1:]) if count for _ in range(min(count, 1_000_000))]
    return list(raw_value[1 : raw_value[0] + 1])


def amounts(type_: Type, raw_value: Any) -> dict[int, int]:
    if isinstance(type_, BagType):
        return {item: count for item, count in enumerate(raw_value[1:]) if count}
    return Counter(entries(type_, raw_value))


def describe(type_: Type, raw_value: Any) -> str:
    """A value as the rules would write it."""
    match type_:
        case IntType():
            return str(int(raw_value))
        case BoolType():
            return "true" if raw_value else "false"
        case ItemType():
            return "none" if raw_value == NO_ITEM else type_.kind.items[raw_value].name
        case BagType():
            parts = [f"{count} of {describe(type_.element, item)}" for item, count in amounts(type_, raw_value).items()]
        case SetType() | ListType() | RangeType():
            parts = [describe(type_.element, entry) for entry in entries(type_, raw_value)]
        case TupleType() | DescendingType() | Unsettled():
            raise TypeError(f"no value has the type {type_}")
        case _:
            assert_never(type_)
    return f"[{', '.join(parts[:_MOST_SHOWN] + ['...'] if parts[_MOST_SHOWN:] else parts)}]"


def tell(evidence: Sequence[Evidence], found: Sequence[Any]) -> str:
    """The parts of a condition with their values, for a message."""
    pairs = zip(evidence, found, strict=True)
    return ", ".join(f"{part.text} is {describe(part.type, value)}" for part, value in pairs)
