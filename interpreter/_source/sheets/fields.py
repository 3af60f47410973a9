"""What a kind's declaration asks of a sheet, as far as it can be told before the rules are checked."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ..._base.source import Span
from ..read.nodes import Mapping, Scalar
from .words import folded, plain_name

POWERS = ("effects", "modifies", "moves")


class Field(NamedTuple):
    """`shape` is one, optional, set, bag or list. `of` is int, bool, text or a kind's name."""

    name: str
    shape: str
    of: str
    span: Span
    has_default: bool = True
    is_declared: bool = False

    @property
    def is_collection(self) -> bool:
        return self.shape in ("set", "bag", "list")


def declared_fields(declaration: Mapping) -> dict[str, Field]:
    """The kind's own fields, and then what every item has."""
    fields = {}
    for key, node in declaration.mapping("fields"):
        written = node.text("type") if isinstance(node, Mapping) else node.text if isinstance(node, Scalar) else ""
        words = written.split() or ["text"]
        has_default = isinstance(node, Mapping) and "default" in node
        fields[key.text] = Field(key.text, words[0] if words[1:] else "one", words[-1], key.span, has_default, True)
    for name, of in (("copies", "int"), ("label", "text"), ("doc", "text")):
        fields[name] = Field(name, "one", of, declaration.span)
    return fields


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
