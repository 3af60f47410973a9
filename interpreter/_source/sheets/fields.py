"""What a kind's declaration asks of a sheet, as far as it can be told before the rules are checked."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ..._base.source import Span
from ..read.nodes import Mapping, Scalar, walk
from .words import folded, plain_name

POWERS = ("effects", "modifies", "moves")


class SheetField(NamedTuple):
    """`shape` is one, optional, set, bag or list. `of` is int, bool, text or a kind's name."""

    name: str
    shape: str
    of: str
    span: Span
    has_default: bool = True
    is_declared: bool = False
    default: str = ""
    """As it is written, if it is a single value."""
    is_count: bool = False
    """Whether it counts copies, or the entries of a bag."""

    @property
    def is_number(self) -> bool:
        return self.shape == "one" and self.of == "int"

    @property
    def is_collection(self) -> bool:
        return self.shape in ("set", "bag", "list")


def declared_fields(declaration: Mapping, has_phrases: bool = True) -> dict[str, SheetField]:
    """The kind's own fields, and then what every item has. Card text is read only by a game that is made for it."""
    fields = {}
    for key, node in declaration.mapping("fields"):
        written = node.text("type") if isinstance(node, Mapping) else node.text if isinstance(node, Scalar) else ""
        words = written.split() or ["text"]
        has_default = isinstance(node, Mapping) and "default" in node
        default = node.text("default") if isinstance(node, Mapping) else ""
        shape = words[0] if words[1:] else "one"
        fields[key.text] = SheetField(
            key.text, shape, words[-1], key.span, has_default, is_declared=True, default=default
        )
    fields["copies"] = SheetField("copies", "one", "int", declaration.span, is_count=True)
    for name in ("label", "doc"):
        fields[name] = SheetField(name, "one", "text", declaration.span)
    for name in ("text", "forms") if has_phrases or _asks_for_text(declaration) else ():
        fields.setdefault(name, SheetField(name, "one", "text", declaration.span))
    return fields


def _asks_for_text(declaration: Mapping) -> bool:
    sheets = (node for node in walk(declaration.mapping("items")) if isinstance(node, Mapping))
    return "text_runs" in declaration or any("text" in sheet.mapping("columns") for sheet in sheets)


class Vocabulary:
    """The items of one kind, by what a cell may call them."""

    def __init__(self, kind: str, labels: dict[str, str]) -> None:
        self.kind = kind
        self.labels = labels

    @cached_property
    def _by_label(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, label in self.labels.items():
            found.setdefault(folded(label or name), []).append(name)
        return found

    @cached_property
    def _by_plain_name(self) -> dict[str, str]:
        return {name.lower(): name for name in reversed(self.labels)}

    def called(self, text: str) -> list[str]:
        """The items with this name or label. Signs that are part of neither make it another text."""
        if text in self.labels:
            return [text]
        by_name = self._by_plain_name.get(plain_name(text))
        by_label = self._by_label.get(folded(text), [])
        is_only_words = all(char.isalnum() or char in " _'’" for char in text)
        if by_name and (is_only_words and len(by_label) < 2 or not by_label):
            return [by_name]
        return by_label

    def in_the_plural(self, text: str) -> list[str]:
        """The items of which this is the plural, or the singular."""
        word = folded(text)
        forms = [f"{word}s", word.removesuffix("s"), word.removesuffix("es"), f"{word.removesuffix('ies')}y"]
        return next(filter(None, map(self.called, forms)), []) if len(word) > 2 else []

    def starting_with(self, letters: str) -> list[str]:
        return [name for name in self.labels if name.lower().startswith(letters.lower())]


Vocabularies = Callable[[str], Vocabulary | None]
"""Gives None for a kind whose items are generated: the checker knows those."""
