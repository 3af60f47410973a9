"""What an export would lose of the sheet that is already in its place."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..._base import limits
from ..._base.diagnostics import RulesError, UsageError
from ..._source.read.sheets import cell_text
from ..._source.read.text import decode, read_bytes
from .export import Cell, sheet_bytes

Table = list[list[str]]
_OPTIONAL_COLUMNS = ("copies", "label")


def refuse_to_lose(path: Path, rows: list[list[Cell]]) -> None:
    """Raises UsageError if the export would overwrite anything but values that the rules also have."""
    if not (path.is_file() and path.stat().st_size):
        return
    new = [[str(cell) for cell in row] for row in rows]
    losses = _workbook_losses(path, new) if path.suffix.lower() == ".xlsx" else _text_losses(path, new)
    try:
        lost = next(losses, None)
    except (RulesError, csv.Error):
        lost = "something that cannot be read as a sheet"
    if lost:
        raise UsageError(
            f"{path} holds {lost}, which the export would lose. Name another file, or delete this one first."
        )


def _text_losses(path: Path, new: Table) -> Iterator[str]:
    data = read_bytes(path, path.name)
    suffix = path.suffix.lower()
    old = list(csv.reader(io.StringIO(decode(data, path.name).text), delimiter="\t" if suffix == ".tsv" else ","))
    yield from _table_losses(old, new, is_as_exported=sheet_bytes(list(map(_as_written, old)), suffix) == data)


def _as_written(row: list[str]) -> list[Cell]:
    """The values that an export would write as these cells."""
    return [int(text) if re.fullmatch("-[0-9]{1,18}", text) else cell_text(text) for text in row]


def _workbook_losses(path: Path, new: Table) -> Iterator[str]:
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(read_bytes(path, path.name)))
        sheet: Any = book.worksheets[0]
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        yield "something that cannot be read as a workbook"
        return
    yield from (f"the tab `{name}`" for name in book.sheetnames if name != sheet.title)
    if sheet.max_row * sheet.max_column > limits.CELLS.value:  # `iter_rows` makes every cell up to the farthest one
        yield f"something as far out as {sheet.dimensions.partition(':')[2]}"
        return
    for cell in (cell for row in sheet.iter_rows() for cell in row):
        if cell.comment or cell.hyperlink:
            yield f"a note or a link in {cell.coordinate}"
        if cell.data_type == "f":
            yield f"a formula in {cell.coordinate}"
        if cell.has_style and not _is_only_quoted(cell):
            yield f"formatting in {cell.coordinate}"
        if cell.column > len(new[0]) + len(_OPTIONAL_COLUMNS) and cell.value is not None:
            yield f"something in {cell.coordinate}"
    if sheet.merged_cells.ranges or sheet.conditional_formatting or sheet.data_validations.count or sheet.tables:
        yield "formatting"
    if _has_drawings(path):
        yield "a picture or a chart"
    rows = sheet.iter_rows(max_col=len(new[0]) + len(_OPTIONAL_COLUMNS), values_only=True)
    old = [["" if value is None else str(value) for value in row] for row in rows]
    yield from _table_losses(old, new, is_as_exported=not book.properties.lastModifiedBy and sheet.title == "Sheet")


def _is_only_quoted(cell: Any) -> bool:
    """Whether the cell's only style is the quote prefix that an export gives to text such as `+2`."""
    from openpyxl.cell import Cell as NewCell

    plain = NewCell(cell.parent, row=1, column=1)
    aspects = ("font", "fill", "border", "alignment", "protection", "number_format")
    return cell.quotePrefix and all(repr(getattr(cell, name)) == repr(getattr(plain, name)) for name in aspects)


def _has_drawings(path: Path) -> bool:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        return any(name.startswith(("xl/media/", "xl/charts/")) for name in archive.namelist())


def _table_losses(old: Table, new: Table, is_as_exported: bool) -> Iterator[str]:
    """What the old table has and the new one lacks.

    An unedited export may lose the row of an item that has left the rules.
    """
    headings, *rows = old or [[]]
    known = {*new[0], *(_OPTIONAL_COLUMNS if is_as_exported else ())}
    for at, heading in enumerate(headings):
        if heading.strip() and (heading not in known or heading in headings[:at]):
            yield f"the column `{heading[:40]}`"
    items = {row[0]: dict(zip(new[0], row, strict=True)) for row in new[1:]}
    always_filled = [key for key in new[0] if key in headings and all(item[key] for item in items.values())]
    seen = set()
    for number, row in enumerate(rows, 2):
        cells = [(key.strip(), text) for key, text in zip_longest(headings, row, fillvalue="") if text.strip()]
        filled = dict(cells)
        name = filled.get(new[0][0], "")
        if "" in filled:
            yield f"`{filled[''][:40]}` in row {number}"
        elif name in items and name not in seen:
            emptied = [key for key in filled if key in new[0] and not items[name][key]]
            yield from (f"the `{key}` of `{name}`" for key in emptied if key == "doc" or not is_as_exported)
        elif filled:
            was_an_item = name.isidentifier() and name not in seen and all(key in filled for key in always_filled)
            if not (is_as_exported and was_an_item):
                yield f"row {number}, `{cells[0][1][:40]}`"
        seen.add(name)
