"""XLSX workbooks, with each cell as a spreadsheet program shows it."""

import datetime
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from ..._base import extras, limits
from ..._base.diagnostics import RulesError, refuse, too_big
from ..._base.source import Source, start_of
from .sheets import Row, Table, cell_text

# openpyxl tells of these only when it builds every cell, which a single large merged range makes endless.
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s[^<>]*?ref=[\"']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})")
_ROW = re.compile(rb"<(?:\w+:)?row(\s[^<>]*)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_NOT_DIGITS_OF_A_FORMAT = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_EMPTY_CELLS_TO_A_FILLED_ONE = 20


def workbook_tables(data: bytes, name: str) -> list[Table]:
    extras.require("xlsx", f"Reading {name}", "openpyxl")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _Workbook(data, name).tables()
    except RulesError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        hint = "Save it again as .xlsx, without a password."
        raise refuse("sheet", start_of(name), "this is not a readable workbook", hint) from None


class _Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        self.data = data
        self.name = name
        self.cells_left = float(limits.CELLS.value)
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in self.archive.infolist()) > limits.SHEET_SIZE.value:
            raise too_big(limits.SHEET_SIZE, start_of(name), "this workbook", "Save the items' sheet as CSV.")

    def opened(self, with_formulas: bool) -> Any:
        from openpyxl.reader.excel import ExcelReader

        reader = ExcelReader(io.BytesIO(self.data), read_only=True, data_only=not with_formulas)
        reader.read()
        return reader

    def tables(self) -> list[Table]:
        reader, formulas, tables = self.opened(with_formulas=False), None, []
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        for sheet in reader.wb.worksheets:
            xml = self.archive.read(parts[sheet.title])
            rows = self.rows(sheet)
            if _FORMULA.search(xml):
                formulas = formulas or self.opened(with_formulas=True)
                _keep_uncalculated(rows, sheet, formulas.wb[sheet.title])
            self.fill_merged(rows, xml)
            for number in rows.keys() & _hidden_rows(xml):
                rows[number].is_hidden = True
            source = Source(self.name, "")
            if len(parts) > 1:
                source.tab = sheet.title
            in_order = [rows[number] for number in sorted(rows) if rows[number].filled]
            tables.append(Table(source, in_order, sheet.title, is_hidden=sheet.sheet_state != "visible"))
        return tables

    def spend(self, cells: float) -> None:
        self.cells_left -= cells
        if self.cells_left < 0:
            raise too_big(limits.CELLS, start_of(self.name), "this workbook", "Save the items' sheet as CSV.")

    def rows(self, sheet: Any) -> dict[int, Row]:
        rows: dict[int, Row] = {}
        sheet.reset_dimensions()
        for number, cells in enumerate(sheet.iter_rows(), 1):
            self.spend(max(1, len(cells)) / _EMPTY_CELLS_TO_A_FILLED_ONE)
            for column, cell in enumerate(cells):
                if cell.value is not None:
                    self.spend(1)
                    text = _shown(cell.value, cell.number_format or "")
                    row = _write(rows, number, column, text)
                    if isinstance(cell.value, float) and text != _number(cell.value) and "%" not in text:
                        row.rounded.add(column)
                    if not any(row.texts[:column]) and cell.font and cell.font.strike:
                        row.is_hidden = True
        return rows

    def fill_merged(self, rows: dict[int, Row], xml: bytes) -> None:
        """A merged cell holds for each row that it covers. Sideways only a number does: text there is a title."""
        from openpyxl.utils import range_boundaries

        for found in _MERGED.finditer(xml):
            left, top, right, bottom = (edge or 1 for edge in range_boundaries(found[1].decode()))
            text = rows[top][left - 1] if top in rows else ""
            columns = range(left - 1, right if text.lstrip("-").isdigit() else left)
            self.spend(max(0, bottom - top + 1) * max(1, len(columns)))
            for number in range(top, bottom + 1):
                if text and number in rows:
                    for column in columns:
                        _write(rows, number, column, text)
                    rows[number].merged.update(columns if number > top else ())


def _write(rows: dict[int, Row], number: int, column: int, text: str) -> Row:
    if number not in rows:
        rows[number] = Row(number, [])
    row = rows[number]
    row.texts += [""] * (column + 1 - len(row.texts))
    row.texts[column] = text
    return row


def _hidden_rows(xml: bytes) -> Iterator[int]:
    for row in _ROW.finditer(xml):
        if re.search(rb"\shidden=[\"'](1|true)", row[1]) and (number := re.search(rb"\sr=[\"'](\d{1,9})", row[1])):
            yield int(number[1])


def _keep_uncalculated(rows: dict[int, Row], shown: Any, written: Any) -> None:
    """A formula that was never calculated stays a formula, to be reported rather than read as 0."""
    written.reset_dimensions()
    for number, (cells, formulas) in enumerate(
        zip(shown.iter_rows(), written.iter_rows(values_only=True), strict=True), 1
    ):
        for column, (cell, formula) in enumerate(zip(cells, formulas, strict=False)):
            if formula is not None and cell.value is None and cell.data_type != "str":
                _write(rows, number, column, formula if isinstance(formula, str) else getattr(formula, "text", "="))


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        pattern = _NOT_DIGITS_OF_A_FORMAT.sub("", number_format).partition(";")[0]
        if "%" in pattern:
            return f"{_number(value * 100)}%"
        if "0" in pattern and not re.search(r"[./Ee]", pattern) and math.isfinite(value):
            return _number(math.copysign(math.floor(abs(value) + 0.5), value))
        return _number(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), str(value))
    return cell_text(re.sub("\r+\n?", "\n", text))


def _number(value: float) -> str:
    """Spreadsheets show 15 digits, which hides the noise that arithmetic on fractions leaves."""
    return str(value) if isinstance(value, int) else f"{round(value, 10) or 0:.15g}"
