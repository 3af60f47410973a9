"""Builds the tables of a workbook, cell by cell, in the same way for each file format."""

import datetime
import io
import math
import re
import zipfile

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.source import Source, start_of
from .number_format import general, rounded
from .sheets import Row, Table, cell_text, tidied

_EMPTY_CELLS_TO_A_FILLED_ONE = 20
_SAVE_AS_CSV = "Save the items' sheet as CSV."


class CellBudget:
    """Keeps one workbook within the limits."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.cells_left = float(limits.CELLS.value)

    def spend(self, filled: int = 0, empty: int = 0) -> None:
        self.cells_left -= filled + empty / _EMPTY_CELLS_TO_A_FILLED_ONE
        self.foresee(0)

    def foresee(self, filled: int) -> None:
        """Stops now if so many more cells would pass the limit."""
        if self.cells_left < filled:
            raise too_big(limits.CELLS, start_of(self.name), "this workbook", _SAVE_AS_CSV)

    def archive(self, data: bytes) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > limits.SHEET_SIZE.value:
            raise too_big(limits.SHEET_SIZE, start_of(self.name), "this workbook", _SAVE_AS_CSV)
        return archive


class Tab:
    """Rows count from 1, and columns from 0."""

    def __init__(self, title: str, is_hidden: bool, budget: CellBudget) -> None:
        self.title = title
        self.is_hidden = is_hidden
        self.budget = budget
        self.rows: dict[int, Row] = {}

    def put_text(self, number: int, column: int, text: str, is_verbatim: bool = False) -> None:
        text = re.sub("\r+\n?", "\n", text)
        self._put(number, column, tidied(text) if is_verbatim else cell_text(text))

    def put_truth(self, number: int, column: int, value: bool) -> None:
        self._put(number, column, str(value).upper())

    def put_number(self, number: int, column: int, value: float, shown: str) -> None:
        shown = tidied(shown)
        self._put(number, column, _plain_number(value, shown), shown)

    def put_date(self, number: int, column: int, value: datetime.datetime, shown: str) -> None:
        self._put(number, column, value.isoformat(" ").removesuffix(" 00:00:00"), tidied(shown))

    def put_uncalculated(self, number: int, column: int, formula: str) -> None:
        self._put(number, column, f"={formula or '…'}").uncalculated.add(column)

    def strike(self, number: int, column: int) -> None:
        if number in self.rows and self.rows[number][column]:
            self.rows[number].struck.add(column)

    def hide(self, number: int) -> None:
        if number in self.rows:
            self.rows[number].is_hidden = True

    def merge(self, numbers: range, columns: range) -> None:
        """A merged cell holds for each row that it covers. Sideways only a number does: text there is a title."""
        first = self.rows.get(numbers.start)
        if first is None or not (text := first[columns.start]):
            return
        if not text.lstrip("-").isdigit():
            columns = columns[:1]
        self.budget.spend(empty=len(numbers))
        for number in filter(self.rows.__contains__, numbers):
            for column in columns:
                row = self._put(number, column, text, first.shown(columns.start))
                if number > numbers.start:
                    row.merged.add(column)
                if columns.start in first.struck:
                    row.struck.add(column)

    def table(self, is_one_of_several: bool) -> Table:
        source = Source(self.budget.name, "")
        if is_one_of_several:
            source.tab = self.title
        rows = [self.rows[number] for number in sorted(self.rows) if self.rows[number].filled]
        return Table(source, rows, self.title, self.is_hidden)

    def _put(self, number: int, column: int, text: str, shown: str = "") -> Row:
        if number not in self.rows:
            self.rows[number] = Row(number, [])
        row = self.rows[number]
        self.budget.spend(filled=1, empty=max(0, column - len(row.texts)))
        row.texts += [""] * (column + 1 - len(row.texts))
        row.texts[column] = text
        if shown and shown != text:
            row.formatted[column] = shown
        return row


def _plain_number(value: float, shown: str) -> str:
    """The number without its separators and units. It is rounded if it is shown so."""
    if not math.isfinite(value):
        return str(value)
    whole = int(rounded(value))
    digits = re.sub(r"\D", "", shown)
    if digits and digits.lstrip("0") == str(abs(whole)).lstrip("0"):
        return shown if re.fullmatch(r"\+?[0-9]+", shown) and whole >= 0 else str(whole)
    return shown if "%" in shown else general(value)
