"""How each type of value is kept, and how it reads in a message.

A number, a truth, an item (its index, or -1 for `none`) and a set (a bit an item) are each one integer.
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
from .notes import Evidence

_MOST_SHOWN = 30


class Bag(NamedTuple):
    """The total, and then a count for each of `items`."""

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
    """The length, and then the entries, which lie from `lo` to `hi`."""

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
    parts: tuple[Expr, ...]


Value: TypeAlias = Expr | Bag | List | Range | Ranking


def raw(value: Value) -> Expr:
    """The value as one thing for a message or a note to carry."""
    if isinstance(value, Bag | List):
        return x.cells(value.area, value.start, 1 + (value.items if isinstance(value, Bag) else value.capacity))
    assert isinstance(value, Expr)
    return value


def names_in(bound: Mapping[Local, Value]) -> Names:
    return tuple(
        (local, raw(value)) for local, value in bound.items() if local.name and isinstance(value, Expr | Bag | List)
    )


def entries(type_: Type, carried: Any) -> list[int]:
    """The entries of a collection, from its cells. Of a huge bag, only the first million of each."""
    if isinstance(type_, SetType):
        return members(carried)
    if isinstance(type_, BagType):
        return [item for item, count in enumerate(carried[1:]) if count for _ in range(min(count, 1_000_000))]
    return list(carried[1 : carried[0] + 1])


def amounts(type_: Type, carried: Any) -> dict[int, int]:
    if isinstance(type_, BagType):
        return {item: count for item, count in enumerate(carried[1:]) if count}
    return Counter(entries(type_, carried))


def describe(type_: Type, carried: Any) -> str:
    """A value as the rules would write it."""
    match type_:
        case IntType():
            return str(int(carried))
        case BoolType():
            return "true" if carried else "false"
        case ItemType():
            return "none" if carried == NO_ITEM else type_.kind.items[carried].name
        case BagType():
            parts = [f"{count} of {describe(type_.element, item)}" for item, count in amounts(type_, carried).items()]
        case SetType() | ListType() | RangeType():
            parts = [describe(type_.element, entry) for entry in entries(type_, carried)]
        case TupleType() | DescendingType() | Unsettled():
            raise TypeError(f"no value has the type {type_}")
        case _:
            assert_never(type_)
    return f"[{', '.join(parts[:_MOST_SHOWN] + ['...'] if parts[_MOST_SHOWN:] else parts)}]"


def tell(evidence: Sequence[Evidence], found: Sequence[Any]) -> str:
    pairs = zip(evidence, found, strict=True)
    return ", ".join(f"{part.text} is {describe(part.type, value)}" for part, value in pairs)
