"""The cards and their values, as the files give them."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from pathlib import Path
from typing import Any

from ...._base import limits
from ...._base.diagnostics import Report, UsageError
from ...._base.source import Span
from ...._compiler.item_fields import with_fields
from ...._model.rules import Rules
from ...._source.merge.document import read_document
from ...._source.merge.files import Files
from ...._source.read.nodes import Mapping, Node, as_mapping, is_empty, name_from_label, scalars
from ...._source.schema import plain
from ...._source.sheets.fields import SheetField, declared_fields
from ...._source.sheets.naming import NamedRow
from ...._source.sheets.values import filled_items
from ...._source.sheets.words import Data
from ..row_edits import Card


def file_of(span: Span) -> Path:
    return Path(span.position.source.name).resolve()


def columns_for(row: NamedRow | None, key: str) -> dict[str, int]:
    """The sheet's columns that fill a field, by the entry of it that each holds. "" is the whole field."""
    targets = row.columns.targets.items() if row else ()
    return {target.part: column for target, column in targets if target.key == key}


class Catalogue:
    """A value is text, a list of texts, or for a bag the count of each entry, as text.

    `rules` are the last that worked. They know the items that no file lists, such as numbered ones.
    """

    def __init__(self, path: Path, variants: Iterable[Path], files: Files, rules: Rules | None) -> None:
        report = Report()
        with limits.deep_stack():
            self.document = read_document(path, variants, files, report)
        self.errors = [found for found in report.diagnostics if found.severity == "error"]
        self.rows = {Card(*key): row for key, row in files.rows.items()}
        self.files = files
        self.rules = rules

    def with_settings(self, settings: dict[str, object]) -> "Catalogue":
        """Raises UsageError if they do not fit."""
        other = copy(self)
        if self.rules and settings:
            other.document = with_fields(self.document, self.rules, settings)
        return other

    @property
    def kinds(self) -> list[str]:
        return list(self.document.mapping("kinds").entries)

    def declaration(self, kind: str) -> Mapping:
        return self.document.mapping("kinds").mapping(kind)

    def items(self, kind: str) -> Mapping:
        declaration = self.declaration(kind)
        return as_mapping(declaration.get("items") or Mapping(declaration.span))

    def is_listed(self, kind: str) -> bool:
        """Whether the files name each of its items."""
        declaration = self.declaration(kind)
        return "items" in declaration and "numbered" not in declaration and "combine" not in declaration

    def names(self, kind: str) -> list[str]:
        known = self.rules.kinds.get(kind) if self.rules and not self.is_listed(kind) else None
        return list(known.as_written.index if known else self.items(kind).entries)

    def has(self, card: Card) -> bool:
        return card.kind in self.kinds and card.name in self.names(card.kind)

    def fields(self, kind: str) -> dict[str, SheetField]:
        """With `text` only for a kind that uses it. An item's `forms` are a list, and are changed in the rules."""
        declaration = self.declaration(kind)
        has_text = any("text" in as_mapping(item) for _, item in self.items(kind))
        fields = declared_fields(declaration, has_phrases=has_text)
        return {key: field for key, field in fields.items() if key != "forms" or field.is_declared}

    def node(self, card: Card, key: str) -> Node | None:
        node = self.items(card.kind).mapping(card.name).get(key)
        return None if is_empty(node) else node

    def span(self, card: Card) -> Span:
        """Where it is declared."""
        items = self.items(card.kind)
        return (items.key(card.name) if card.name in items else self.document.mapping("kinds").key(card.kind)).span

    def value(self, card: Card, field: SheetField) -> Data:
        return self._value_of(self.node(card, field.name), card.kind, field)

    def value_in_sheet(self, card: Card, field: SheetField) -> Data:
        """Whatever the rule files write over it."""
        row = self.rows[card]
        return self._value_of(filled_items([row], Report())[row].get(field.name), card.kind, field)

    def _value_of(self, node: Node | None, kind: str, field: SheetField) -> Data:
        declaration = self.declaration(kind)
        if field.name == "copies" and node is None:
            return "" if "copies" in declaration else "1"
        node = node or declaration.mapping("fields").mapping(field.name).get("default")
        if isinstance(node, Mapping):
            return self.canonical({key.text: node.text(key.text) or "0" for key, _ in node}, field)
        texts = [one.text for one in scalars(node)]
        if field.is_collection:
            return self.canonical(list(texts), field)
        blank = "none" if field.shape == "optional" else "false" if field.of == "bool" else ""
        return self.canonical(texts[0] if texts else blank, field)

    def canonical(self, value: Data, field: SheetField) -> Data:
        """One form for all the ways to write a value."""
        if isinstance(value, str):
            return self._entry(value, field)
        if isinstance(value, dict):
            counts = {self._entry(name, field): _number(str(count)) for name, count in value.items()}
        else:
            entries = [self._entry(str(entry), field) for entry in value]
            if field.shape == "list":
                return list(entries)
            counts = {entry: str(count) for entry, count in Counter(entries).items()}
        order = [
            name for name in dict.fromkeys([*self.names(field.of), *sorted(counts)]) if counts.get(name, "0") != "0"
        ]
        return {name: counts[name] for name in order} if field.shape == "bag" else list(order)

    def _entry(self, text: str, field: SheetField) -> str:
        text = text.strip()
        if field.of == "text":
            return text
        if field.of == "bool":
            return text.lower()
        if field.of == "int":
            return _number(text)
        names = self.names(field.of)
        if text in names:
            return text
        return next((name for name in names if name.lower() == name_from_label(text)), text)

    def checked_value(self, given: object, field: SheetField) -> Data:
        """What the page has sent. Raises UsageError unless the field can hold it."""
        value: Data
        if isinstance(given, dict) and field.shape == "bag":
            value = {str(name): str(count).strip() or "0" for name, count in given.items()}
        elif isinstance(given, list) and field.is_collection:
            value = [str(entry) for entry in given]
        elif isinstance(given, str) and not field.is_collection:
            value = given.encode(errors="replace").decode()
        else:
            raise UsageError(f"That is no value for {field.name}.")
        value = self.canonical(value, field)
        counts = [*value.values()] if isinstance(value, dict) else [value] if field.is_count else []
        if not all(str(count).isascii() and str(count).isdigit() for count in counts):
            raise UsageError("Write a whole number of 0 or more.")
        for entry in [value] if isinstance(value, str) else map(str, value):
            if field.of == "int" and not (entry.isascii() and entry.removeprefix("-").isdigit()):
                raise UsageError("Write a whole number.")
            if field.of not in ("int", "text") and entry not in self.choices(field):
                raise UsageError(f"No {field.of} is called “{entry}”.")
        return value

    def choices(self, field: SheetField) -> list[str]:
        if field.of == "bool":
            return ["false", "true"]
        return ["none", *self.names(field.of)] if field.shape == "optional" else self.names(field.of)

    def all_but(self, card: Card, key: str | None) -> dict[str, Any]:
        """The whole game as data, without one value of a card, or without the card."""
        data: dict[str, Any] = plain(self.document)
        declaration = data["kinds"][card.kind]
        items = {name.text: plain(details) or {} for name, details in self.items(card.kind)}
        own = items.pop(card.name, {})
        own = {name: value for name, value in own.items() if name != key} if key else {}
        declaration["items"] = [*items.items(), own]
        return data


def _number(text: str) -> str:
    try:
        return str(int(text))
    except ValueError:
        return text
