"""A kit's components. Every output format reads these, and nothing else of the game."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ..render.svg.faces import Data
from ..render.svg.shapes import Shape


class Size(NamedTuple):
    width: float
    height: float


TOKEN_SIDE = 16
"""Also the side of a track's cell, and the least that a place on a board can be."""


class Quantity(NamedTuple):
    """It is an estimate where the rules set no limit."""

    copies: int
    is_estimate: bool = False


@dataclass(frozen=True)
class Card:
    """A card has a face, and a tile a drawing. `text` is all that it says, in plain characters."""

    name: str
    label: str
    text: str
    quantity: Quantity
    face: Data | None = None
    drawing: Shape | None = None


@dataclass(frozen=True)
class Deck:
    """Cards or tiles that share a back, which shows the `label` on the `colour`."""

    kind: str
    label: str
    colour: str
    size: Size
    outline: Literal["card", "square", "hex"]
    cards: list[Card]
    is_named_on_fronts: bool = False
    """Where a kind makes several decks, so that they can be sorted if no backs are printed."""

    @property
    def copies(self) -> int:
        return sum(card.quantity.copies for card in self.cards)


@dataclass(frozen=True)
class Token:
    """A counter, a marker or a playing piece. `source` is the kind or the piece of state that it stands for."""

    source: str
    name: str
    label: str
    quantity: Quantity
    symbol: str = ""
    colour: str = ""
    seat: int | None = None
    value: int = 1
    """How many it counts for."""

    @property
    def multiple(self) -> str:
        """As in `×5` or `−1`. There is none if its symbol is its value."""
        if self.value == 1 or self.symbol == str(self.value):
            return ""
        return f"×{self.value}" if self.value > 0 else f"−{-self.value}"

    @property
    def full_label(self) -> str:
        """As in `wood ×5`."""
        return f"{self.label or self.name} {self.symbol if self.symbol == str(self.value) else self.multiple}".strip()


@dataclass(frozen=True)
class Die:
    """`faces` has each face's text, and its share of the sides. An ordinary one shows 1, 2, 3 and so on."""

    name: str
    label: str
    count: int
    faces: list[tuple[str, int]]
    is_ordinary: bool

    @property
    def sides(self) -> int:
        return sum(share for _, share in self.faces)


@dataclass(frozen=True)
class Board:
    """If tiles or cards lie on it, it `is_to_scale`, and may not be shrunk to save paper."""

    name: str
    label: str
    drawing: Shape
    size: Size
    place_width: float
    is_to_scale: bool


@dataclass(frozen=True)
class Track:
    """A number is the sum of one marked cell in each row. A signed track has one more cell, which negates it."""

    name: str
    label: str
    rows: list[list[int]]
    is_signed: bool


@dataclass(frozen=True)
class Space:
    """Where the things of one piece of state lie, or those of one item."""

    name: str
    label: str
    text: str
    size: Size


class Area(NamedTuple):
    content: Track | Space
    x: float
    y: float


@dataclass(frozen=True)
class Mat:
    """The mat without a `seat` is for the middle of the table."""

    label: str
    seat: int | None
    colour: str
    size: Size
    areas: list[Area]


class Table(NamedTuple):
    """Part of the reference sheet. `widths` are shares of the page, with 0 for as much as the column needs."""

    title: str
    widths: list[int]
    rows: list[list[str]]
    headings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reference:
    introduction: str
    credit: str
    tables: list[Table]
    has_gaps: bool
    """Whether some phases, actions or powers have no text yet."""


class LeftOut(NamedTuple):
    name: str
    why: str


@dataclass(frozen=True)
class Kit:
    title: str
    players: int
    pictures: Mapping[str, Path]
    decks: list[Deck]
    tokens: list[Token] = field(default_factory=list)
    bags: list[str] = field(default_factory=list)
    """The sources of the tokens that are drawn blindly."""
    dice: list[Die] = field(default_factory=list)
    boards: list[Board] = field(default_factory=list)
    mats: list[Mat] = field(default_factory=list)
    reference: Reference | None = None
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def estimated(self) -> list[str]:
        """The cards and tokens whose number the rules do not settle."""
        cards = [card.name for deck in self.decks for card in deck.cards if card.quantity.is_estimate]
        return list(dict.fromkeys([*cards, *(token.name for token in self.tokens if token.quantity.is_estimate)]))
