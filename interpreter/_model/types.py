"""Types, and the declared things that they are made of: kinds, fields and parameters."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple, TypeAlias, assert_never

from .._base.source import Span
from .._base.wording import a

NO_ITEM = -1


class _Type:
    """What may be asked of any type. `kind` and `element` are only for those that have one."""

    is_scalar: ClassVar[bool] = False
    is_collection: ClassVar[bool] = False

    @property
    def optional(self) -> bool:
        return False

    @property
    def item_kind(self) -> Kind | None:
        """The kind of an item, and None for anything else."""
        return None

    @property
    def kind(self) -> Kind:
        """The kind of an item, or of a collection's items."""
        kind = self.element.item_kind if self.is_collection else self.item_kind
        assert kind
        return kind

    @property
    def element(self) -> Type:
        raise TypeError(f"{self} has no entries")


@dataclass(frozen=True)
class IntType(_Type):
    is_scalar = True

    def __str__(self) -> str:
        return "int"


@dataclass(frozen=True)
class BoolType(_Type):
    is_scalar = True

    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class ItemType(_Type):
    is_scalar = True
    of: Kind
    may_be_none: bool = False

    @property
    def optional(self) -> bool:
        return self.may_be_none

    @property
    def item_kind(self) -> Kind:
        return self.of

    def __str__(self) -> str:
        return f"optional {self.of.name}" if self.may_be_none else self.of.name


@dataclass(frozen=True)
class _Collection(_Type):
    is_collection = True
    word: ClassVar[str]
    of: Type

    @property
    def element(self) -> Type:
        return self.of

    def __str__(self) -> str:
        return f"{self.word} of {self.of}"


class SetType(_Collection):
    word = "set"


class BagType(_Collection):
    word = "bag"


class ListType(_Collection):
    word = "list"


class RangeType(_Collection):
    word = "range"

    def __str__(self) -> str:
        return self.word


@dataclass(frozen=True)
class TupleType(_Type):
    """A ranking in brackets, such as `(points, coins)`."""

    parts: tuple[Type, ...]

    def __str__(self) -> str:
        return "tuple"


@dataclass(frozen=True)
class DescendingType(_Type):
    def __str__(self) -> str:
        return "descending"


@dataclass(frozen=True)
class Unsettled(_Type):
    """`none` or `[]` before its place says of what; or what was already reported, which agrees with everything."""

    what: Literal["none", "empty", "error"]

    def __str__(self) -> str:
        return self.what


Type: TypeAlias = (
    IntType | BoolType | ItemType | SetType | BagType | ListType | RangeType | TupleType | DescendingType | Unsettled
)
Shape: TypeAlias = type[SetType] | type[BagType] | type[ListType]
SHAPES: dict[str, Shape] = {"set": SetType, "bag": BagType, "list": ListType}
INT: Type = IntType()
BOOL: Type = BoolType()
RANGE: Type = RangeType(INT)
NONE: Type = Unsettled("none")
EMPTY: Type = Unsettled("empty")
ERROR: Type = Unsettled("error")


def collection(shape: Shape, element: Type) -> Type:
    return ERROR if element == ERROR else shape(element)


def required(type_: Type) -> Type:
    """The type without `none`."""
    return type_.of.type if isinstance(type_, ItemType) else type_


def or_none(type_: Type) -> Type:
    """The type with `none`, which only an item can be."""
    return ItemType(type_.of, may_be_none=True) if isinstance(type_, ItemType) else type_


def entry_type(type_: Type) -> Type:
    """The type of a collection's entries, or of a single value."""
    return type_.element if type_.is_collection else required(type_)


def type_words(type_: Type) -> str:
    """The type as a message names it."""
    match type_:
        case IntType():
            return "a number"
        case BoolType():
            return "a condition"
        case ItemType() | SetType() | BagType() | ListType():
            return a(str(type_).replace("of int", "of numbers"))
        case RangeType():
            return "a range of numbers"
        case TupleType():
            return "a ranking in brackets"
        case DescendingType():
            return "a ranking"
        case Unsettled():
            return {"none": "`none`", "empty": "an empty list", "error": "an error"}[type_.what]
        case _:
            assert_never(type_)


@dataclass(eq=False)
class Topology:
    """`steps[place][direction]` is the next place or NO_ITEM; `positions` are for drawing, in cell widths."""

    shape: Literal["grid", "hex", "track", "graph", "sites"]
    positions: list[tuple[float, float]] = field(default_factory=list)
    steps: list[list[int]] = field(default_factory=list)
    columns: int = 0
    rows: int = 0
    base: Kind | None = None


class Item(NamedTuple):
    name: str
    span: Span
    label: str = ""
    doc: str = ""
    copies: int = 1


class Kind:
    def __init__(self, name: str, span: Span, doc: str = "") -> None:
        self.name = name
        self.span = span
        self.doc = doc
        self.items: list[Item] = []
        self.index: dict[str, int] = {}
        self.fields: dict[str, Field] = {}
        self.state: dict[str, Field] = {}
        self.topology: Topology | None = None
        self.parts: list[Field] = []
        """If it is combined from other kinds, the field that gives each item's part of each."""
        self.type: Type = ItemType(self)

    def add(self, item: Item) -> None:
        self.index[item.name] = len(self.items)
        self.items.append(item)


Secrecy: TypeAlias = Literal["everyone", "nobody", "owner", "condition"]
Constant = int | tuple[int, ...]
"""A number, a truth or an item's index; or the entries of a collection, a bag's with repeats."""


@dataclass(eq=False)
class Field:
    """A constant field, with `values`, or a piece of state. `holder` is None for the game's own state."""

    name: str
    type: Type
    span: Span
    holder: Kind | None
    doc: str = ""
    values: list[Constant] = field(default_factory=list)
    generated: bool = False
    size: int | None = None
    secrecy: Secrecy = "everyone"


@dataclass(eq=False)
class Param:
    name: str
    type: Type
    span: Span
    values: dict[int, int]
    """By player count."""
    doc: str = ""
    least: int | None = None
    most: int | None = None
