"""Decides which rows are items, and reports those that are broken or doubtful."""

import csv
import re
from collections import Counter

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..read.nodes import Mapping, Scalar, Sequence, scalars
from ..read.sheets import Row
from .cells import is_nothing, truth, whole_number
from .columns import Columns
from .finding import Sheet
from .words import Data, cut, folded, is_slip, plain_name, quoted, row_numbers

_TOTAL = re.compile(r"(?:^|_)(?:sub|grand)?(?:totals?|sum|summe|gesamt|totale|totaal|suma|somme|итого|всего)(?:$|_)")
_STATISTICS = ("average", "avg", "mean", "median", "max", "maximum", "min", "minimum", "count")


def selected_rows(sheet: Sheet, names: list[int], report: Report) -> list[Row]:
    """The rows that the rules do not leave out with `skip` or `only`."""
    heading_texts = [folded(sheet.header[column]) for column in sheet.header.filled]
    rows = [row for row in sheet.rows if [folded(row[column]) for column in row.filled] != heading_texts]
    for row in rows:
        if row.open_quote is not None:
            _report_open_quote(sheet, row, row.open_quote, report)
    skip = sheet.recipe.keys.get("skip")
    for entry in skip.items if isinstance(skip, Sequence) else [skip]:
        if isinstance(entry, Mapping):
            for heading, values in entry:
                column, matches = sheet.column(heading), _Matcher(scalars(values))
                _report_unmatched(scalars(values), [row[column] for row in sheet.rows], report)
                rows = [row for row in rows if not matches(row[column])]
        elif entry:
            matches = _Matcher(scalars(entry))
            labels = [text for row in sheet.rows for text in (row_label(row, names), row[row.filled[0]])]
            _report_unmatched(scalars(entry), labels, report)
            rows = [row for row in rows if not (matches(row_label(row, names)) or matches(row[row.filled[0]]))]
    for heading, values in sheet.recipe.keys.mapping("only"):
        column, matches = sheet.column(heading), _Matcher(scalars(values))
        _report_unmatched(scalars(values), [row[column] for row in sheet.rows], report)
        rows = [row for row in rows if matches(row[column])]
    return rows


def _report_unmatched(patterns: list[Scalar], texts: list[str], report: Report) -> None:
    """With several tabs or files, a pattern may be for just one, so only a likely slip is reported."""
    for pattern in patterns:
        if not any(map(_Matcher([pattern]), texts)):
            others = (text for text in dict.fromkeys(texts) if not any(map(_Matcher(patterns), [text])))
            if meant := next((text for text in others if _is_misspelt(pattern.text, text)), None):
                report.warning("sheet", pattern.span, f"no row has `{pattern.text}`", f"Did you mean `{meant}`?")


def _is_misspelt(pattern: str, text: str) -> bool:
    return len(text) > 2 and not re.search(r"\d", pattern) and is_slip(folded(pattern), folded(text))


def row_label(row: Row, names: list[int]) -> str:
    """Its name or, if it has none, its first text."""
    return " ".join(row[column] for column in names if row[column]) or row[row.filled[0]]


def is_total_label(label: str) -> bool:
    return bool(_TOTAL.search(plain_name(label))) or plain_name(label) in _STATISTICS


def is_only_a_total(label: str) -> bool:
    """`Total War` is a good title for a card, and `Grand total` and `Subtotal A` are not."""
    words = plain_name(label).split("_")
    return is_total_label(words[-1]) or words[0].startswith("sub")


class _Matcher:
    """A `*` at the end of a pattern stands for any text."""

    def __init__(self, patterns: list[Scalar]) -> None:
        self.whole = {folded(pattern.text) for pattern in patterns}
        self.starts = tuple(text[:-1] for text in self.whole if text.endswith("*") and text != "*")

    def __call__(self, text: str) -> bool:
        return folded(text) in self.whole or folded(text).startswith(self.starts)


def _report_open_quote(sheet: Sheet, row: Row, column: int, report: Report) -> None:
    span = sheet.table.span(row, column)
    hint = 'Close it. Inside a cell that is in quotes, a quote is written twice: `""`.'
    if "\n" in row[column]:
        report.error("sheet", span, "this quote is not closed, so the cell swallows the rows below it", hint)
        report.stop_on_errors()
    report.note("sheet", span, "this quote is never closed", hint)


class Rows:
    def __init__(self, columns: Columns, report: Report) -> None:
        self.columns = columns
        self.sheet = columns.sheet
        self.recipe = columns.recipe
        self.report = report
        self.read = sorted(set(columns.targets.values()))
        fields = {column: columns.field_of(target) for target, column in columns.targets.items()}
        self.typed = {column: field for column, field in fields.items() if field.of != "text"}
        self.numeric = [column for column, field in self.typed.items() if field[1:3] == ("one", "int")]

    def items(self) -> list[Row]:
        rows = [row for row in self.sheet.rows if not self.continues_above(row)]
        if self.sheet.table.separator:
            rows = self.with_their_cells_in_place(rows)
        is_kept = _Matcher(self.recipe.names("keep"))
        totals = {row: is_sure for row, is_sure in self.totals(rows).items() if not is_kept(self.label(row))}
        rows = self.named(rows, totals)
        self.report_totals([row for row in rows if row in totals], totals)
        self.report_bare([row for row in rows if row not in totals and not is_kept(self.label(row))])
        if hidden := [row for row in rows if row.is_hidden and not is_kept(self.label(row))]:
            message = f"what is hidden or struck through is read too, here in {row_numbers(hidden)}"
            self.report.note(
                "sheet", self.span(hidden[0]), message, f"To leave them out, write {self.skipping(hidden)}."
            )
        return rows

    def label(self, row: Row) -> str:
        return row_label(row, self.columns.names)

    def name(self, row: Row) -> str:
        return "".join(row[column] for column in self.columns.names)

    def span(self, row: Row) -> Span:
        return self.sheet.table.span(row, next((at for at in self.columns.names if row[at]), row.filled[0]))

    def skipping(self, rows: list[Row]) -> str:
        return self.recipe.line("skip", skip_patterns([self.label(row) for row in rows]))

    def skip_or_keep(self, rows: list[Row]) -> str:
        keeping = self.recipe.line("keep", skip_patterns([self.label(row) for row in rows]))
        return f"If that is wrong, write {self.skipping(rows)}. If it is right, write {keeping}."

    def continues_above(self, row: Row) -> bool:
        """An item that takes two rows has its name merged over both."""
        own = [column for column in (*self.columns.names, *self.read) if row[column] and column not in row.merged]
        return bool(row.merged) and not own

    def with_their_cells_in_place(self, rows: list[Row]) -> list[Row]:
        """Reports rows in which a separator too many or too few, or a stray quote, has moved values."""
        width = len(self.sheet.header.texts)
        widths = Counter(len(row.texts) for row in rows)
        usual = widths.most_common(1)[0][0] if rows else width
        shifted = [row for row in rows if self.is_shifted(row, len(row.texts) - width, usual)]
        if shifted:
            sign = {"\t": "a tab"}.get(self.sheet.table.separator, f"`{self.sheet.table.separator}`")
            message = (
                f"there are more cells than headings in {row_numbers(shifted)}, so values stand in the wrong columns"
            )
            span = self.sheet.table.span(shifted[0], width)
            self.report.error("sheet", span, message, f"Put quotes round each cell that holds {sign}.")
            self.columns.ignored.update(range(width, len(self.sheet.headings)))
        longer = [row for row in rows if len(row.texts) > max(usual, width) and not any(row.texts[width:])]
        if longer := [row for row in longer if row not in shifted]:
            message = f"there is a separator too many in {row_numbers(longer)}"
            hint = "If it stands inside a cell, the values after it are in the wrong columns: put that cell in quotes."
            self.report.note("sheet", self.sheet.table.span(longer[0], width), message, hint)
        last = max(self.typed, default=0)
        short = [row for row in rows if len(row.filled) > 1 and len(row.texts) <= last < usual]
        if short:
            message = f"there are fewer cells than headings in {row_numbers(short)}, so the last ones count as empty"
            span = self.sheet.table.span(short[0], len(short[0].texts))
            self.report.note("sheet", span, message, "Check that no separator is missing before them.")
        for row in rows:
            for column, text in enumerate(row.texts):
                if "\n" in text and any(self.looks_like_a_row(line, width) for line in text.split("\n")[1:]):
                    message = "this cell holds what looks like whole rows, which are not read as items"
                    self.report.warning("sheet", self.sheet.table.span(row, column), message, "Look for a stray quote.")
        return [row for row in rows if row not in shifted] if shifted else rows

    def is_shifted(self, row: Row, extra: int, usual: int) -> bool:
        """A remark beyond the last heading moves nothing. A cell that was split moves the last value to the right."""
        if extra <= 0 or not self.typed:
            return False
        if not any(row.texts[-extra:]):
            if len(row.texts) <= usual:
                return False
            # Separators at the end are common too, so a text before the values must look as if it was cut in two.
            if not any(re.search(r"[^\W\d]", row[at]) for at in range(max(self.typed)) if at not in self.columns.names):
                return False
        last = max(self.typed)
        moved = row[last + extra]
        return bool(moved) and self.columns.reader(self.typed[last], last).fits(moved)

    def looks_like_a_row(self, line: str, width: int) -> bool:
        cells = next(csv.reader([line[:10_000]], delimiter=self.sheet.table.separator), [])
        if len(cells) != width or not self.numeric:
            return False
        return all(whole_number(cells[column].strip()) is not None for column in self.numeric if column < width)

    def totals(self, rows: list[Row]) -> dict[Row, bool]:
        """The rows that may be totals, each with whether that is almost sure."""
        numbers = {row: [whole_number(row[column], True) or 0 for column in self.numeric] for row in rows}
        labelled = {row for row in rows if is_total_label(self.label(row))}
        ordinary = [row for row in rows if row not in labelled]
        whole = _sums([numbers[row] for row in ordinary])
        found: dict[Row, bool] = {}
        section: list[list[int]] = []
        for row in rows:
            if row in labelled:
                own = numbers[row]
                sums = [list(zip(own, part, strict=False)) for part in (whole, _sums(section))]
                matches = [[number == total for number, total in pairs if number] for pairs in sums]
                if is_only_a_total(self.label(row)):
                    found[row] = any(map(any, matches)) and plain_name(self.label(row)) not in _STATISTICS
                elif any(columns and all(columns) for columns in matches):
                    found[row] = row is rows[-1]
                section = []
            else:
                section.append(numbers[row])
        if len(ordinary) > 2 and rows[-1] not in labelled:
            own, above = numbers[rows[-1]], [numbers[row] for row in ordinary[:-1]]
            addends = [sum(bool(other[at]) for other in above) for at, number in enumerate(own) if number]
            is_sum = all(2 * number == total for number, total in zip(own, whole, strict=True) if number)
            # Cards worth 1, 2 and 3 add up by chance; many rows in several columns do not.
            is_nameless = bool(self.columns.names) and not self.name(rows[-1])
            if is_sum and addends and max(addends) > 1 and (sum(addends) > 2 or is_nameless):
                found[rows[-1]] = is_nameless or sum(addends) >= 6
        return found

    def named(self, rows: list[Row], totals: dict[Row, bool]) -> list[Row]:
        """Leaves out the rows that have neither a name nor anything else of an item."""
        kept: list[Row] = []
        left_out: list[Row] = []
        nameless: list[Row] = []
        for row in rows:
            values = [row[column] for column in self.read if not is_nothing(row[column])]
            if not self.columns.names:
                is_item = bool(values) or len(row.filled) > 1 or len(self.sheet.header.filled) == 1
                (kept if is_item else left_out).append(row)
            elif plain_name(self.name(row)) or values and not is_nothing(self.name(row)):
                kept.append(row)
            elif totals.get(row) or all(truth(text) is False for text in values):
                left_out.append(row)
            else:
                (kept if self.recipe.keys.text("numbered").lower() == "true" else nameless).append(row)
        heading = self.sheet.reference(self.columns.names[0]) if self.columns.names else ""
        skipping = self.recipe.line("skip", [{heading: ""}]) if heading else self.skipping(left_out)
        if left_out:
            message = f"no item is named in {row_numbers(left_out)}, so nothing is read there"
            self.report.note("sheet", self.span(left_out[0]), message, f"If that is right, say so with {skipping}.")
        if nameless:
            hint = f"If these are items, write {self.recipe.line('numbered', 'true')}. If not, write {skipping}."
            span = self.sheet.table.span(nameless[0], next(at for at in self.read if nameless[0][at]))
            self.report.error("sheet", span, f"there are values but no name in {row_numbers(nameless)}", hint)
        return kept

    def report_totals(self, rows: list[Row], is_sure: dict[Row, bool]) -> None:
        for sure, tell in ((True, self.report.warning), (False, self.report.note)):
            if these := [row for row in rows if is_sure[row] == sure]:
                how = "adds up the others" if sure else "looks like a summary"
                message = f"this row {how}, but `{cut(self.label(these[0]))}` is read as an item"
                if these[1:]:
                    message += f"; the same goes for {row_numbers(these[1:])}"
                tell("sheet", self.span(these[0]), message, self.skip_or_keep(these))

    def report_bare(self, rows: list[Row]) -> None:
        """Section titles and comments."""
        if not self.columns.names:
            return
        bare = [
            row for row in rows if len(row.filled) == 1 and self.name(row) or self.label(row).startswith(("//", "# "))
        ]
        if bare and len(bare) < len(rows) and self.read:
            labels = quoted([self.label(row) for row in bare])
            message = f"what looks like a title or a comment is read as an item: {labels} ({row_numbers(bare)})"
            self.report.note("sheet", self.span(bare[0]), message, self.skip_or_keep(bare))


def skip_patterns(labels: list[str]) -> list[Data]:
    patterns = (
        found[0] + "*" if (found := re.match(r"#(?!\d)|//", label)) else " ".join(label.split()) for label in labels
    )
    return list(dict.fromkeys(patterns))


def _sums(rows: list[list[int]]) -> list[int]:
    return [sum(column) for column in zip(*rows, strict=True)]
