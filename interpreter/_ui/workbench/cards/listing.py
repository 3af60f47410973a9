"""The cards as the page shows them."""

from collections.abc import Iterator
from contextlib import suppress

from ...._base.diagnostics import Diagnostic, RulesError, UsageError
from ...._base.source import Source
from ...._source.merge.overrides import SHEET_HAD
from ...._source.read.nodes import Node, Scalar, walk
from ...._source.read.sheets import Cell
from ...._source.sheets.fields import SheetField
from ...render.svg.faces import Data, faces_of
from ...render.svg.view import source_line
from ...render.text.words import plain_words
from ..row_edits import Card
from .catalogue import columns_for, file_of
from .editor import CardEditor
from .sheet_edits import conflicts, misfits

_MOST_BOXES = 16
"""A bag or a set that can hold more things than this is typed as a list."""


class Listing:
    """`settings` are values from `--set` or the like, which lie over those of the files."""

    def __init__(self, editor: CardEditor, settings: dict[str, object], diagnostics: list[Diagnostic]) -> None:
        self.editor = editor
        self.rules = editor.rules
        self.diagnostics = [found for found in diagnostics if found.severity != "note"]
        self.now = self.on_disk = self.saved = editor.current()
        edits = editor.folder.sheet_edits
        if edits:
            self.on_disk = editor.with_sheets_on_disk()
        with suppress(RulesError):
            self.saved = editor.saved() if edits or settings or editor.folder.unsaved else self.now
        with suppress(UsageError):
            self.now = self.now.with_settings(settings)
        self.conflicts = conflicts(edits, self.on_disk)
        self.misfits = misfits(edits, self.on_disk)

    def data(self) -> Data:
        kinds = [self._kind(kind) for kind in self.now.kinds if self.now.names(kind)]
        edits = self.editor.folder.sheet_edits
        return {
            "kinds": sorted(kinds, key=lambda kind: -len(kind["cards"]) * kind["has_faces"]),
            "misfits": [card._asdict() | {"values": edits[card].values} for card in self.misfits],
        }

    def _label(self, name: str) -> str:
        return self.rules.label(name) if self.rules else plain_words(name)

    def _title(self, card: Card) -> str:
        return self.now.items(card.kind).mapping(card.name).text("label") or self._label(card.name)

    def _kind(self, kind: str) -> Data:
        checked = self.rules.kinds.get(kind) if self.rules else None
        fields = self.now.fields(kind)
        fields = {key: fields[key] for key in ("label", "text", "doc", "copies", *fields) if key in fields}
        rows = [row for card, row in self.now.rows.items() if card.kind == kind]
        if rows and not columns_for(rows[0], "label"):
            del fields["label"]  # it is the row's name, by which the rules know the card
        return {
            "name": kind,
            "label": self._label(kind),
            "has_faces": bool(self.rules and checked and faces_of(self.rules).has_faces(checked)),
            "may_add": self.now.is_listed(kind),
            "fields": [self._field(field, has_text="text" in fields) for field in fields.values()],
            "cards": [self._card(Card(kind, name), list(fields.values())) for name in self.now.names(kind)],
        }

    def _field(self, field: SheetField, has_text: bool) -> Data:
        choices = [] if field.of in ("int", "text") else self.now.choices(field)
        if field.is_collection:
            has_boxes = field.shape != "list" and 0 < len(choices) <= _MOST_BOXES
            control = {"bag": "counts", "set": "members"}[field.shape] if has_boxes else "list"
        elif field.of == "text":
            control = "line" if field.name == "label" else "text"
        else:
            control = {"int": "number", "bool": "truth"}.get(field.of, "choice")
        names = {"label": "name", "doc": "description" if has_text else "text"}
        return {
            "key": field.name,
            "label": names.get(field.name) or self._label(field.name),
            "control": control,
            "choices": [[name, self._title(Card(field.of, name))] for name in choices if control != "list"],
            "is_count": field.is_count,
        }

    def _card(self, card: Card, fields: list[SheetField]) -> Data:
        row = self.now.rows.get(card)
        return {
            "name": card.name,
            "title": self._title(card),
            "face": self._face(card),
            "is_new": not self.saved.has(card),
            "where": source_line(self.now.span(card)) | {"is_a_row": row is not None},
            "values": {field.name: self._value(card, field) for field in fields},
            "mistakes": list(self._mistakes(card)),
        }

    def _face(self, card: Card) -> Data | None:
        kind = self.rules.kinds.get(card.kind) if self.rules else None
        if not (self.rules and kind and card.name in kind.as_written.index):
            return None
        return faces_of(self.rules).of(kind.as_written, kind.as_written.index[card.name])

    def _value(self, card: Card, field: SheetField) -> Data:
        """`saved` is there if it differs, and `in_sheet` if this value stands in for the sheet's."""
        key = field.name
        value = self.now.value(card, field)
        data: Data = {"value": value}
        if self.saved.has(card) and (saved := self.saved.value(card, field)) != value:
            data["saved"] = saved
        row = self.now.rows.get(card)
        node = self.now.node(card, key)
        is_override = node is not None and not isinstance(node.span.within, Cell) and bool(columns_for(row, key))
        if is_override or (card, key) in self.conflicts:
            sheet = self.on_disk if card in self.on_disk.rows else self.now
            data["in_sheet"] = sheet.value_in_sheet(card, field)
            data["has_sheet_changed"] = (card, key) in self.conflicts or any(map(_is_override, self._on(card, key)))
        if row and columns_for(row, key) and self.editor.is_writable(row) and not is_override:
            data["file"] = file_of(row.span).name
        elif "saved" in data or is_override:
            data["file"] = self.editor.rule_file_for(self.now, card, key).name
        return data

    def _on(self, card: Card, key: str) -> list[Diagnostic]:
        """Those that point at one of the card's values."""
        if not self.diagnostics:
            return []
        entry = self.now.items(card.kind).mapping(card.name).entries.get(key)
        places = [(found, place) for found in self.diagnostics for place in (found, *found.related)]
        return list(dict.fromkeys(found for found, place in places if entry and _is_in(place, *entry)))

    def _mistakes(self, card: Card) -> Iterator[Data]:
        for key in self.now.items(card.kind).mapping(card.name).entries:
            for found in self._on(card, key):
                if not _is_override(found):
                    yield {"key": key, "severity": found.severity, "message": found.message, "hint": found.hint}


def _is_override(found: Diagnostic) -> bool:
    return found.code == "sheet" and SHEET_HAD in found.hint


def _is_in(found: Diagnostic, key: Scalar, value: Node) -> bool:
    source = value.span.within
    if isinstance(source, Source):
        start = key.span.start if key.span.within is source else value.span.start
        at = source.offset(found.line - 1, found.column - 1)
        return source.name == found.file and start <= at <= value.span.end
    positions = (node.span.position for node in walk(value))
    return any((one.source.name, one.line, one.column) == (found.file, found.line, found.column) for one in positions)
