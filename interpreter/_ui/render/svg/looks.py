"""Each item's name, colour and symbol: as `display` says, or else as its own name suggests."""

import re
from functools import lru_cache

from ...._model.rules import Rules
from ...._model.types import NO_ITEM, ItemType, Kind
from ..text.sorts import designs_of
from ..text.words import plain_words, seat_words

_SEATS = ("#d8453e", "#2f7fd0", "#e8a020", "#2e9e6b", "#9655c9", "#e26fb0", "#3fb6c4", "#8a6d4b")
_SPARE = ("#5b8fc9", "#d98f3d", "#6aa86b", "#c9647a", "#9a7fc7", "#b9a43a", "#4fb0ad", "#a9805a", "#7f8c99", "#d17fc0")
_COLOURS = {
    name: colour
    for colour, names in {
        "#d23f3f": "red crimson scarlet ruby hearts diamonds fire",
        "#e8832a": "orange amber",
        "#f0c532": "yellow gold",
        "#3f9a58": "green emerald forest",
        "#3670cf": "blue sapphire",
        "#8a4fb5": "purple violet",
        "#ec8fc0": "pink magenta",
        "#2fa8a4": "teal cyan turquoise",
        "#8a5a2b": "brown wood bronze",
        "#2b2b33": "black clubs spades",
        "#f6f3ea": "white",
        "#9aa0a8": "grey gray silver stone mountain",
        "#8dbb62": "grass meadow field",
        "#7db8e0": "water river sea lake",
        "#c0763c": "city town",
        "#efe4c8": "road path sand desert",
    }.items()
    for name in names.split()
}
_SYMBOLS = {"hearts": "♥", "diamonds": "♦", "clubs": "♣", "spades": "♠"}
_NUMBERS = "one two three four five six seven eight nine ten"
RANKS = {name: str(at) for at, name in enumerate(_NUMBERS.split(), 1)}
RANKS |= {"jack": "J", "queen": "Q", "king": "K", "ace": "A"}


def ink(colour: str) -> str:
    """For writing on that colour."""
    red, green, blue = (int(colour[at : at + 2], 16) for at in (1, 3, 5))
    return "#1d2027" if 0.299 * red + 0.587 * green + 0.114 * blue > 150 else "#ffffff"


def paler(colour: str, share: float) -> str:
    parts = (int(colour[at : at + 2], 16) for at in (1, 3, 5))
    return "#" + "".join(f"{round(part + (245 - part) * share):02x}" for part in parts)


def written(kind: Kind, item: int) -> tuple[Kind, int]:
    """A piece looks like its design."""
    return (kind.designs, designs_of(kind)[item]) if kind.designs else (kind, item)


def named_by(kind: Kind, item: int) -> list[tuple[Kind, int]]:
    """The items that its fields name, such as its suit."""
    fields = [field for field in kind.fields.values() if not field.generated or field in kind.parts]
    pairs = ((field.type, field.values[item]) for field in fields)
    return [
        (type_.kind, at) for type_, at in pairs if isinstance(type_, ItemType) and isinstance(at, int) and at != NO_ITEM
    ]


class Looks:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.display = rules, rules.display

    def label(self, kind: Kind, item: int) -> str:
        if kind is self.rules.player:
            return seat_words(self.rules, item)
        kind, item = written(kind, item)
        own = kind.items[item]
        return own.label if len(own.label) > 1 else plain_words(own.name)

    def symbol(self, kind: Kind, item: int) -> str:
        """A label of one character is a symbol too."""
        kind, item = written(kind, item)
        own = kind.items[item]
        return self.display.symbols.get(own.name) or (own.label if len(own.label) == 1 else _SYMBOLS.get(own.name, ""))

    def _own_colour(self, kind: Kind, item: int) -> str:
        name = kind.items[item].name
        if kind is self.rules.player:
            usual = _COLOURS.get(self.label(kind, item).lower(), _SEATS[item % len(_SEATS)])
            return self.display.colors.get(name, usual)
        return self.display.colors.get(name) or ("" if kind.topology else _COLOURS.get(name.lower(), ""))

    def colour(self, kind: Kind, item: int) -> str:
        """Its own, or else that of an item among its fields, or of a colour in its name. It may have none."""
        kind, item = written(kind, item)
        colours = [self._own_colour(*one) for one in ((kind, item), *named_by(kind, item))]
        first_word = re.split(r"[_\d]", kind.items[item].name.lower())[0]
        return next(filter(None, colours), "" if kind.topology else _COLOURS.get(first_word, ""))

    def token_colour(self, kind: Kind, item: int) -> str:
        """For what has to be told apart by its colour alone."""
        return self.colour(kind, item) or _SPARE[written(kind, item)[1] % len(_SPARE)]


looks_of = lru_cache(maxsize=4)(Looks)
