"""Types, and the declared things that they are made of: kinds, fields and parameters."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .._base.source import Span
from .._base.wording import a

if TYPE_CHECKING:
    from .terms import Local, Modifier, Term


class Type(NamedTuple):
    """`parts` holds a collection's element type, or the types in a tuple."""

    shape: str
    of_kind: Kind | None = None
    optional: bool = False
    parts: tuple[Type, ...] = ()

    @property
    def kind(self) -> Kind:
        """The kind of an item, or of a collection's items."""
        kind = self.parts[0].of_kind if self.parts else self.of_kind
        assert kind
        return kind

    @property
    def element(self) -> Type:
        return self.parts[0]

    @property
    def is_collection(self) -> bool:
        return self.shape in ("set", "bag", "list", "range")

    @property
    def is_scalar(self) -> bool:
        return self.shape in ("int", "bool", "item")

    @property
    def required(self) -> Type:
        return self._replace(optional=False)

    def __str__(self) -> str:
        if self.shape == "item":
            return f"optional {self.kind.name}" if self.optional else self.kind.name
        if self.shape in ("set", "bag", "list"):
            return f"{self.shape} of {self.element}"
        return self.shape

    @property
    def words(self) -> str:
        """The type as a message names it."""
        return _WORDS.get(self.shape) or a(str(self).replace("of int", "of numbers"))


_WORDS = {
    "int": "a number",
    "bool": "a condition",
    "range": "a range of numbers",
    "tuple": "a ranking in brackets",
    "descending": "a ranking",
    "none": "`none`",
    "empty": "an empty list",
}
INT, BOOL, NONE, EMPTY = Type("int"), Type("bool"), Type("none"), Type("empty")
RANGE = Type("range", parts=(INT,))
ERROR = Type("error")
"""The type of what was already reported. It agrees with everything."""
NO_ITEM = -1


def collection(shape: str, element: Type) -> Type:
    return ERROR if element == ERROR else Type(shape, parts=(element,))


@dataclass(eq=False)
class Topology:
    """`steps[place][direction]` is the next place or NO_ITEM; `positions` are for drawing, in cell widths."""

    shape: str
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
        self.in_play: tuple[Local, Term] | None = None
        self.held_by: tuple[Local, Term] | None = None
        self.type = Type("item", self)

    def add(self, item: Item) -> None:
        self.index[item.name] = len(self.items)
        self.items.append(item)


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
    start: tuple[Local, Term] | None = None
    secrecy: str = "everyone"
    """One of everyone, nobody, owner and condition."""
    seen_by: tuple[Local, Local, Term] | None = None
    """The holder, the viewer, and the condition."""
    chosen_from: Term | None = None
    """The range that a hidden number is rolled or picked from."""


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
    modifiers: list[Modifier] = field(default_factory=list)
