"""Lays the unsaved changes of rows over the CSV files as they now are."""

from pathlib import Path

from ...._authoring.variants.export import harmless
from ...._base import limits
from ...._source.merge.overrides import cells_of
from ...._source.sheets.cells import Unreadable
from ...._source.sheets.naming import NamedRow
from ...._source.sheets.words import Data
from ..row_edits import Card, RowEdit, SheetEdits
from .catalogue import Catalogue, columns_for, file_of
from .cells import RowChange, with_changes


def is_csv(row: NamedRow) -> bool:
    return bool(row.columns.sheet.table.separator)


def last_row(on_disk: Catalogue, kind: str) -> NamedRow | None:
    """A new card goes below it."""
    rows = (on_disk.rows.get(Card(kind, name)) for name in reversed(on_disk.names(kind)))
    return next(filter(None, rows), None)


def _row_for(card: Card, edit: RowEdit, on_disk: Catalogue) -> NamedRow | None:
    """None if the edit no longer fits the sheet."""
    if edit.new_label:
        row = None if on_disk.has(card) else last_row(on_disk, card.kind)
    else:
        row = on_disk.rows.get(card) if on_disk.has(card) else None
    fields = on_disk.fields(card.kind)
    fits = row and is_csv(row) and all(key in fields and columns_for(row, key) for key in edit.values)
    return row if fits else None


def misfits(edits: SheetEdits, on_disk: Catalogue) -> list[Card]:
    """The cards whose row or column has gone from the sheet, or that are new and have got a row meanwhile."""
    return [card for card, edit in edits.items() if not _row_for(card, edit, on_disk)]


def without_sheet(edits: SheetEdits, path: Path, on_disk: Catalogue) -> SheetEdits:
    rows = {card: _row_for(card, edit, on_disk) for card, edit in edits.items()}
    return {card: edits[card] for card, row in rows.items() if not row or file_of(row.span) != path}


def conflicts(edits: SheetEdits, on_disk: Catalogue) -> list[tuple[Card, str]]:
    """The fields that have changed in the sheet too, to something else."""
    return [
        (card, key)
        for card, edit in edits.items()
        if not edit.new_label and (row := _row_for(card, edit, on_disk))
        for key, value in edit.values.items()
        if cells_of(row, key) != edit.had[key] and on_disk.value_in_sheet(card, on_disk.fields(card.kind)[key]) != value
    ]


def edited_sheets(edits: SheetEdits, on_disk: Catalogue) -> dict[Path, bytes]:
    """Raises UnicodeError if a file's encoding lacks a character."""
    changes: dict[Path, list[RowChange]] = {}
    formats = {}
    for card, edit in edits.items():
        if row := _row_for(card, edit, on_disk):
            cells = _naming_cells(row, edit.new_label) if edit.new_label else {}
            for key, value in edit.values.items():
                cells |= _cells(row, key, value, on_disk, is_new=bool(edit.new_label))
            path = file_of(row.span)
            changes.setdefault(path, []).append(RowChange(row.row, cells, bool(edit.new_label)))
            formats[path] = row.columns.sheet.table.separator, row.columns.spec.encoding
    return {
        path: with_changes(on_disk.files.data(path, limits.SHEET_SIZE), *formats[path], own)
        for path, own in changes.items()
    }


def _naming_cells(above: NamedRow, label: str) -> dict[int, str]:
    """With the cells by which `only` picks the rows of this kind."""
    columns = above.columns
    picking = [columns.sheet.column(heading) for heading, _ in columns.spec.keys.mapping("only")]
    naming = [*columns.names[:1], *columns_for(above, "label").values()]
    return {column: above.row[column] for column in picking} | dict.fromkeys(naming, str(harmless(label)))


def _cells(row: NamedRow, key: str, value: Data, on_disk: Catalogue, is_new: bool) -> dict[int, str]:
    """Only those that change. A value that the column has elsewhere is spelt as it is there."""
    columns = row.columns
    cells = {}
    for target, column in columns.targets.items():
        if target.key != key:
            continue
        cell_field = columns.field_of(target)
        wanted = value
        if target.part:
            entry = str(on_disk.canonical(target.part, columns.fields[key]))
            wanted = value.get(entry, "0") if isinstance(value, dict) else str(entry in value).lower()
        reader = columns.reader(cell_field, column)
        own = [] if is_new else [row.row[column]]
        for text in dict.fromkeys([*own, *columns.sheet.texts(column), ""]):
            try:
                read = reader.read(text)
            except Unreadable:
                continue
            if read is None and target.part:
                read = "0" if cell_field.of == "int" else "false"
            if read is not None and on_disk.canonical(_as_data(read), cell_field) == wanted:
                break
        else:
            text = _spelt(wanted)
        if [text] != own:
            cells[column] = str(harmless(text)) if cell_field.of == "text" else text
    return cells


def _as_data(read: str | list[str] | dict[str, int]) -> Data:
    if isinstance(read, dict):
        return {name: str(count) for name, count in read.items()}
    return read if isinstance(read, str) else list(read)


def _spelt(value: Data) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{count} {name}" for name, count in value.items())
    return value if isinstance(value, str) else ", ".join(map(str, value))
