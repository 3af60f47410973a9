"""Reports the rows of a text file in which a stray separator or quote has moved values."""

import csv
import re
from collections import Counter

from ..._base.diagnostics import Report
from ..read.sheets import Row
from .cells import whole_number
from .columns import ColumnMapping
from .finding import Sheet
from .words import PatternMatcher, row_numbers

_TABS_HINT = "If tabs only line the columns up, write `-` in each empty cell. Otherwise, put one tab between two cells."


def report_open_quotes(sheet: Sheet, rows: list[Row], report: Report) -> None:
    hint = 'Close it. Inside a cell that is in quotes, a quote is written twice: `""`.'
    for row in rows:
        if (column := row.open_quote) is None:
            continue
        span = sheet.table.span(row, column)
        if "\n" in row[column]:
            report.error("sheet", span, "this quote is not closed, so the cell swallows the rows below it", hint)
            report.stop_on_errors()
        elif sheet.table.separator in row[column] and column < max(sheet.header.filled, default=0):
            report.error("sheet", span, "this quote is not closed, so the cell swallows the rest of its row", hint)
            report.stop_on_errors()
        report.note("sheet", span, "this quote is never closed", hint)


class SeparatorChecker:
    def __init__(self, columns: ColumnMapping, report: Report) -> None:
        self.columns = columns
        self.sheet = columns.sheet
        self.separator = columns.sheet.table.separator
        self.report = report
        self.width = len(self.sheet.header.texts)
        fields = {column: columns.field_of(target) for target, column in columns.targets.items()}
        self.typed = {column: field for column, field in fields.items() if field.of != "text"}
        self.numeric = [column for column, field in self.typed.items() if field.is_number]
        self.is_kept = PatternMatcher(name.text for name in self.sheet.spec.names("keep"))

    def rows_in_place(self, rows: list[Row]) -> list[Row]:
        widths = Counter(len(row.texts) for row in rows)
        usual = widths.most_common(1)[0][0] if rows else self.width
        if self.separator == "\t" and len(widths) > 1:
            self.refuse_ragged_tabs(rows)
        shifted = [row for row in rows if self.is_shifted(row, usual)]
        if shifted:
            self.report_shifted(shifted)
            rows = [row for row in rows if row not in shifted]
        doubtful = [row for row in rows if not self.is_kept(self.label(row))]
        self.report_short(doubtful, [row for row in rows if len(row.texts) >= self.width])
        self.report_swallowed(doubtful)
        return rows

    def label(self, row: Row) -> str:
        return " ".join(row[column] for column in self.columns.names if row[column]) or row[row.filled[0]]

    def keeping(self, rows: list[Row]) -> str:
        return self.sheet.spec.line("keep", [" ".join(self.label(row).split()) for row in rows])

    def refuse_ragged_tabs(self, rows: list[Row]) -> None:
        """Runs of tabs that line the columns up, where a missing value leaves no trace."""
        headed = self.sheet.header.filled
        gaps = set(range(headed[0], headed[-1])).difference(headed, self.columns.ignored, self.typed) if headed else ()
        for row in rows:
            column = next((column for column in row.filled if column in gaps), None)
            if column is not None and any(not row[at] for at in self.typed):
                message = "tabs seem to line the columns up, but a row lacks a value, so its cells fit no heading"
                self.report.error("sheet", self.sheet.table.span(row, column), message, _TABS_HINT)
                self.report.stop_on_errors()

    def is_shifted(self, row: Row, usual: int) -> bool:
        """A remark beyond the last heading moves nothing. A cell that was split moves the last value to the right."""
        extra = len(row.texts) - self.width
        if extra <= 0 or not self.typed:
            return False
        last = max(self.typed)
        if not any(row.texts[-extra:]):
            if len(row.texts) <= usual and not self.has_split_number(row):
                return False
            # Separators at the end are common too, so something before the values must look as if it was cut in two.
            has_text = any(re.search(r"[^\W\d]", row[at]) for at in range(last) if at not in self.columns.names)
            if self.has_split_number(row) and not self.is_kept(self.label(row)):
                return True
            if not has_text:
                return False
        moved = row[last + extra]
        return bool(moved) and self.columns.reader(self.typed[last], last).fits(moved)

    def has_split_number(self, row: Row) -> bool:
        """`1,500` without quotes, in a row that is longer than some other."""
        is_split = (re.fullmatch(r"\D?\d{1,3},\d{3}", f"{row[at]},{row[at + 1]}") for at in self.numeric)
        return self.separator == "," and any(is_split) and any(len(one.texts) == self.width for one in self.sheet.rows)

    def report_shifted(self, rows: list[Row]) -> None:
        message = f"there are more cells than headings in {row_numbers(rows)}, so values stand in the wrong columns"
        hint = f"Put quotes round each cell that holds `{self.separator}`, or delete the `{self.separator}` too many."
        self.report.error(
            "sheet", self.sheet.table.span(rows[0], self.width), message, _TABS_HINT if self.separator == "\t" else hint
        )
        self.columns.ignored.update(range(self.width, len(self.sheet.headings)))

    def report_short(self, rows: list[Row], full: list[Row]) -> None:
        """People leave out empty cells at the end. But if no other row lacks that value, a separator may be missing."""
        always_filled = [
            column
            for target, column in self.columns.targets.items()
            if column in self.numeric and not target.part and len(full) > 1 and all(row[column] for row in full)
        ]
        last = max(always_filled, default=0)
        short = [row for row in rows if len(row.filled) > 1 and len(row.texts) <= last]
        if short and len(short) < len(full):
            message = f"there are fewer cells than headings in {row_numbers(short)}"
            hint = f"Add the separator that is missing. If the last cells are just empty, write {self.keeping(short)}."
            self.report.error("sheet", self.sheet.table.span(short[0], len(short[0].texts)), message, hint)

    def report_swallowed(self, rows: list[Row]) -> None:
        for row in rows:
            for column, text in enumerate(row.texts):
                if "\n" in text and any(map(self.looks_like_a_row, text.split("\n")[1:])):
                    message = "this cell holds what looks like whole rows, which would not be read as items"
                    hint = f"Look for a stray quote. If the cell is right, write {self.keeping([row])}."
                    self.report.error("sheet", self.sheet.table.span(row, column), message, hint)

    def looks_like_a_row(self, line: str) -> bool:
        cells = next(csv.reader([line[:10_000]], delimiter=self.separator), [])
        if len(cells) != self.width or not self.numeric:
            return False
        return all(whole_number(cells[column].strip()) is not None for column in self.numeric if column < self.width)
