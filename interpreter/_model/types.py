"""Types, and the declared things that they are made of: kinds, fields and parameters."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple, TypeAlias, assert_never

from .._base.source import Span
from .._base.wording import a

NO_ITEM = -1


class _Type:
    """The base class of all types. Only an item or a collection has a `kind`, and only a collection an `element`."""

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
    """The type of `none` or `[]` before its context is known, or of a term whose mistake has been reported."""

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

    shape: Literal["grid", "hex", "track", "graph", "sites", "links"]
    positions: list[tuple[float, float]] = field(default_factory=list)
    steps: list[list[int]] = field(default_factory=list)
    columns: int = 0
    rows: int = 0
    base: Kind | None = None
    row_names: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    meeting: list[int] = field(default_factory=list)
    """For each place here, how many places of the `base` meet at it, counting those beyond the edge."""


@dataclass(eq=False)
class Tiling:
    """A map that grows. Its places get their column and row as the tiles next to them are laid.

    `offsets` has the step to the next place across each side, clockwise. Hexes stand two columns apart. For each
    tile, `rims` lists the index of the part at each point round its rim, and `terrains` the terrain of each part.
    """

    places: Kind
    tiles: Kind
    offsets: tuple[tuple[int, int], ...]
    rims: list[tuple[int, ...]] = field(default_factory=list)
    terrains: list[tuple[int, ...]] = field(default_factory=list)
    parts: Kind | None = None


class TextNumber(NamedTuple):
    """A number in an item's text, in digits or in words, and the characters that it covers."""

    start: int
    end: int
    value: int


class Item(NamedTuple):
    """`doc` is what players read: the item's `text`, and then its own `doc`."""

    name: str
    span: Span
    label: str = ""
    doc: str = ""
    copies: int = 1
    text: str = ""
    numbers: tuple[TextNumber, ...] = ()


class Kind:
    """An enumerated type, such as `card`, with its items, their constant fields and their state."""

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
        self.designs: Kind | None = None
        """If its items are pieces, the kind that has one item for all the copies of each."""
        self.copies_by_players: dict[int, list[int]] = {}
        """Each item's copies by player count, if an expression gives them. `Item.copies` is then the greatest."""
        self.rests_on: Field | None = None
        """If set, an item is in play only if some item in this field of it is."""
        self.linked_by: Kind | None = None
        """The kind of the links, if only links make these items a board."""
        self.ends: Field | None = None
        """If its items are links, the two places that each joins."""
        self.tiling: Tiling | None = None
        """Set for the places of a map that grows, and for the parts of its tiles."""
        self.type: Type = ItemType(self)

    @property
    def as_written(self) -> Kind:
        """The kind whose items have the names that the rule file gives."""
        return self.designs or self

    def copies(self, players: int) -> list[int]:
        return self.copies_by_players.get(players) or [item.copies for item in self.items]

    def add(self, item: Item) -> None:
        self.index[item.name] = len(self.items)
        self.items.append(item)


Secrecy: TypeAlias = Literal["everyone", "nobody", "owner", "condition"]
Constant = int | tuple[int, ...]
"""A number, a boolean or an item's index; or the entries of a collection, in which a bag repeats its items."""


@dataclass(eq=False)
class Field:
    """A constant field, which has `values`, or a piece of state. `holder` is None for the game's own state.

    State that is declared `for_each` item of a kind has a generated holder kind, with one item for each pair of an
    `owner` and an item of `each`. For any other field the owner is the holder.
    """

    name: str
    type: Type
    span: Span
    holder: Kind | None
    doc: str = ""
    values: list[Constant] = field(default_factory=list)
    generated: bool = False
    size: int | None = None
    secrecy: Secrecy = "everyone"
    each: Kind | None = None
    is_bookkeeping: bool = False
    """Whether a construct keeps it for itself, as `once per turn` keeps a count. No view or history shows it."""

    @property
    def numbers(self) -> list[int]:
        """The values, of a field whose type is a scalar."""
        return [value for value in self.values if isinstance(value, int)]

    @property
    def groups(self) -> list[tuple[int, ...]]:
        """The values, of a field whose type is a collection."""
        return [value for value in self.values if isinstance(value, tuple)]

    @property
    def holders(self) -> int:
        return len(self.holder.items) if self.holder else 1

    @property
    def owner(self) -> Kind | None:
        if not (self.each and self.holder):
            return self.holder
        return self.holder.parts[0].type.kind if len(self.holder.parts) > 1 else None

    @property
    def places_an_owner(self) -> int:
        return len(self.each.items) if self.each else 1

    def own_name(self, holder: int) -> str:
        """The name without its owner, such as `lines[line_2]`."""
        return f"{self.name}[{self.each.items[holder % self.places_an_owner].name}]" if self.each else self.name

    def full_name(self, holder: int) -> str:
        """The name with its owner, such as `p1.lines[line_2]`."""
        owner = f"{self.owner.items[holder // self.places_an_owner].name}." if self.owner else ""
        return owner + self.own_name(holder)


@dataclass(eq=False)
class Param:
    name: str
    type: Type
    span: Span
    values: dict[int, int]
    """The value for each player count."""
    doc: str = ""
    least: int | None = None
    most: int | None = None
