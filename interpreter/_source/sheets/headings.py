"""What a heading says by itself: that its column holds the names, the copies, a field or a power."""

import re
from typing import NamedTuple

from ..read.sheets import Row, column_name
from .fields import POWERS, SheetField, Vocabularies
from .words import folded, plain_name, squashed

_COPIES = ("qty", "quantity")
_NAME_WORDS = ("name", "title", "nom", "nombre", "nome", "naam", "nazwa", "titel", "titre", "título", "название", "имя")
_NOT_OF_THE_ITEM = ("file", "image", "img", "art", "artist", "icon", "font", "color", "colour", "size", "set", "deck")


class Target(NamedTuple):
    """The key of an item that a column fills and, for a bag, a set or a power, the key inside it."""

    key: str
    part: str = ""

    def __str__(self) -> str:
        return f"{self.key}.{self.part}" if self.part else self.key


def columns_headed(headings: list[str], wanted: str) -> list[int]:
    """The columns that the rules mean by a heading, or by `column C`."""
    for form in (str, folded, plain_name):
        found = [column for column, heading in enumerate(headings) if form(heading) == form(wanted) != ""]
        if found:
            return found
    return [column for column in range(len(headings)) if folded(wanted) == f"column {column_name(column).lower()}"]


def reference(header: Row, column: int) -> str:
    """What the rules call a column."""
    heading = " ".join(header[column].split())
    return heading if columns_headed(header.texts, heading) == [column] else f"column {column_name(column)}"


class Headings:
    """Reads headings for one kind. It `needs_copies` unless it is a board, or its declaration works them out."""

    def __init__(
        self, kind: str, fields: dict[str, SheetField], vocabularies: Vocabularies, needs_copies: bool = True
    ) -> None:
        self.kind = kind
        self.needs_copies = needs_copies
        self.fields = fields
        self.vocabularies = vocabularies
        self.usual_names = [name for name in ("name", f"{kind}_name", kind, "id") if name not in fields]
        self._by_name = {plain_name(name): name for name in reversed(fields)}

    def exact(self, heading: str) -> Target | None:
        """`Points`, `cost.blue`, `Cost Blue` or `effects.on built`."""
        name = plain_name(heading)
        if name in self._by_name:
            return Target(self._by_name[name])
        for field in self.fields.values():
            if field.shape == "bag" and name.startswith(prefix := f"{plain_name(field.name)}_"):
                part = name.removeprefix(prefix)
                vocabulary = self.vocabularies(field.of)
                if vocabulary is None or vocabulary.called(part):
                    return Target(field.name, part)
        power, _, part = heading.partition(".")
        return Target(power.lower(), part.strip()) if power.lower() in POWERS and part else None

    def plain(self, heading: str) -> Target | None:
        """`Qty`, `VictoryPoint`, `Blue cost` or `Habitat: forest`. It counts where no exact heading fills the field."""
        if plain_name(heading) in _COPIES:
            return Target("copies")
        for field in self.fields.values():
            if field.is_declared and squashed(heading) == squashed(field.name):
                return Target(field.name)
            for word in {plain_name(field.name), squashed(field.name)}:
                rest = re.sub(rf"^{word}s?_?|_?{word}s?$", "", plain_name(heading), count=1)
                if rest != plain_name(heading) and (item := self.item_of(field, rest)):
                    return Target(field.name, item)
        return None

    def remarked(self, heading: str) -> Target | None:
        """`Cost (coins)`."""
        found = re.fullmatch(r"(.+?) ?[(\[].*[)\]]", folded(heading)[:200])
        return (self.exact(found[1]) or self.plain(found[1])) if found else None

    def power(self, heading: str) -> Target | None:
        """`Effects: on built` or `After harvest`. It is only a guess: such a column often holds what is printed."""
        if re.match("(on|before|after)_", plain_name(heading)):
            return Target("effects", folded(heading))
        found = re.fullmatch(r"(?i)(effect|modifie|move)s?[\s:/_(–—-]+(\w.*)", " ".join(heading[:200].split()))
        if not found:
            return None
        part = found[2].removesuffix(")") if "(" not in found[2] else found[2]
        return Target(f"{found[1].lower()}s", part.lower())

    def item_of(self, field: SheetField, heading: str) -> str | None:
        """The item that a heading such as `Reed` names, if the field is a bag or a set of those."""
        vocabulary = self.vocabularies(field.of) if field.shape in ("bag", "set") else None
        found = vocabulary.called(heading) or vocabulary.in_the_plural(heading) if vocabulary and heading else []
        return found[0] if len(found) == 1 else None

    def is_known(self, heading: str) -> bool:
        return bool(
            self.exact(heading)
            or self.plain(heading)
            or self.remarked(heading)
            or any(self.item_of(field, heading) for field in self.fields.values())
        )

    def is_plain_name(self, heading: str) -> bool:
        name = plain_name(heading)
        stems = (*_NAME_WORDS, self.kind, *(f"{self.kind}_{word}" for word in _NAME_WORDS))
        return name in self.usual_names or squashed(name) in map(squashed, stems) and not self.exact(heading)

    def may_be_name(self, heading: str) -> bool:
        """`Short name`, but not `File name`."""
        words = plain_name(heading).split("_")
        return any(word in _NAME_WORDS for word in words) and not any(word in _NOT_OF_THE_ITEM for word in words)
