"""A spreadsheet as rows of cells, from CSV, TSV or XLSX as spreadsheet programs save them."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterator

from .._base import extras, limits
from .._base.diagnostics import RulesError, refuse, too_big
from .._base.source import Position, Source, Span, start_of
from .nodes import Scalar
from .text import decode

SUFFIXES = (".csv", ".tsv", ".xlsx")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
Row = list[Scalar]
_WIDEST_ROW = 500


class _Cell:
    """A cell's line and column are its row and column in the sheet."""

    def __init__(self, sheet: Source, row: int, column: int, text: str) -> None:
        self.position = Position(sheet, row, column)
        self.text = text

    def locate(self, offset: int) -> Position:
        return self.position


def readings(data: bytes, name: str) -> Iterator[list[Row]]:
    """The tables that the file may be: one for each separator, or for each worksheet."""
    sheet = Source(name, "")
    for table in _worksheets(data, name) if name.lower().endswith(".xlsx") else _separated(data, name):
        rows, cells = [], 0
        for number, texts in enumerate(table, 1):
            while texts and not texts[-1].strip():
                texts.pop()
            cells += len(texts)
            if cells > limits.VALUES.value:
                raise too_big(limits.VALUES, start_of(name), "this sheet", "Keep the items in a sheet of their own.")
            if texts:
                rows.append([_cell(sheet, number, column, text) for column, text in enumerate(texts, 1)])
        yield rows


def _cell(sheet: Source, row: int, column: int, text: str) -> Scalar:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u200b", "").strip()
    if text.startswith("'") and text[1:].startswith(FORMULA_STARTS):
        text = text[1:]
    return Scalar(text, Span(_Cell(sheet, row, column, text), 0, 1), "cell")


def _separated(data: bytes, name: str) -> Iterator[Iterator[list[str]]]:
    text = decode(data, name).text
    declared = re.match(r'"?sep=(.)"?\n', text)
    for separator in [declared[1]] if declared and declared[1] != '"' else ",;\t|":
        yield _csv_rows(text, separator, name)


def _csv_rows(text: str, separator: str, name: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ")
    except csv.Error:
        raise refuse("sheet", start_of(name), "a quote in this sheet is never closed", "Save it again.") from None


def _worksheets(data: bytes, name: str) -> list[list[list[str]]]:
    import zipfile

    extras.require("xlsx", f"Reading {name}", "openpyxl")
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limits.SHEET_SIZE.value:
            raise too_big(limits.SHEET_SIZE, start_of(name), "this workbook", "Save the items' sheet as CSV.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)
            )
            tables, cells = [], 0
            for shown, written in zip(values.worksheets, formulas.worksheets, strict=True):
                table: list[list[str]] = []
                shown.reset_dimensions()
                written.reset_dimensions()
                for row, typed in zip(shown.iter_rows(), written.iter_rows(values_only=True), strict=True):
                    pairs = zip(row[:_WIDEST_ROW], typed, strict=False)
                    table.append([_shown(cell.value, cell.data_type, formula) for cell, formula in pairs])
                    cells += len(row) or 1
                    if cells > 5 * limits.VALUES.value:
                        raise too_big(limits.VALUES, start_of(name), "this workbook", "Save the items' sheet as CSV.")
                tables.append(table)
            return tables
    except RulesError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise refuse("sheet", start_of(name), "this is not a readable workbook", "Save it again as .xlsx.") from None


def _shown(value: object, data_type: str, formula: object) -> str:
    """A formula that was never calculated stays a formula, to be reported rather than read as 0."""
    if value is None:
        return "" if data_type == "str" else str(formula or "")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
