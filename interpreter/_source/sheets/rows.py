"""Decides which rows are items. One that is plainly none is left out, and one that is in doubt is an error."""

import re
from collections.abc import Collection

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..read.nodes import Mapping, Scalar, Sequence, scalars
from ..read.sheets import Row
from .cells import is_nothing, truth
from .columns import ColumnMapping
from .failed_cells import report_failed
from .finding import Sheet
from .headings import Target
from .separators import SeparatorChecker, report_open_quotes
from .summaries import SummaryRowFinder
from .titles import title_verdicts, usual_columns
from .verdict import Certainty, Verdict
from .words import Data, PatternMatcher, cut, folded, is_one_edit_apart, plain_name, quoted, row_numbers

HIDDEN = Verdict("is hidden", Certainty.POSSIBLE)
_LONE = Verdict("has no value for any field", Certainty.POSSIBLE)


class RowFilter:
    """Applies `skip` and `only`, and remembers what each pattern was compared with."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._compared: dict[Scalar, tuple[list[Scalar], list[str]]] = {}

    def rows(self, sheet: Sheet, names: list[int]) -> list[Row]:
        """The rows that the rules do not leave out."""
        heading_texts = [folded(sheet.header[column]) for column in sheet.header.filled]
        rows = [row for row in sheet.rows if [folded(row[column]) for column in row.filled] != heading_texts]
        report_open_quotes(sheet, rows, self.report)
        labels = [text for row in rows for text in (row_label(row, names), row[row.filled[0]])]
        self._matcher(sheet.spec.names("keep"), labels)
        skip = sheet.spec.keys.get("skip")
        entries = skip.items if isinstance(skip, Sequence) else [skip]
        by_name = self._matcher([name for entry in entries for name in scalars(entry)], labels)
        rows = [row for row in rows if not _is_named(row, names, by_name)]
        for entry in entries:
            for heading, values in entry if isinstance(entry, Mapping) else ():
                matching = self._matching(sheet, rows, heading, scalars(values))
                rows = [row for row in rows if row not in matching]
        for heading, values in sheet.spec.keys.mapping("only"):
            matching = self._matching(sheet, rows, heading, scalars(values))
            rows = [row for row in rows if row in matching]
        return rows

    def _matching(self, sheet: Sheet, rows: list[Row], heading: Scalar, patterns: list[Scalar]) -> set[Row]:
        column = sheet.column(heading)
        matches = self._matcher(patterns, [row[column] for row in sheet.rows])
        report_failed(sheet, [row for row in rows if not matches(row[column])], column, self.report)
        return {row for row in rows if matches(row[column])}

    def _matcher(self, patterns: list[Scalar], texts: list[str]) -> PatternMatcher:
        for pattern in patterns:
            self._compared.setdefault(pattern, (patterns, []))[1].extend(texts)
        return PatternMatcher(pattern.text for pattern in patterns)

    def report_misspelt(self) -> None:
        """A pattern may outlive its row, so only a likely typo is reported."""
        for pattern, (neighbours, texts) in self._compared.items():
            if any(map(PatternMatcher([pattern.text]), texts)):
                continue
            is_taken = PatternMatcher(other.text for other in neighbours)
            others = (text for text in dict.fromkeys(texts) if not is_taken(text))
            if meant := next((text for text in others if _is_misspelt(pattern.text, text)), None):
                hint = f"Did you mean `{meant}`? If not, delete `{pattern.text}` here."
                self.report.doubt("sheet", pattern.span, f"no row has `{pattern.text}`", hint)


def _is_misspelt(pattern: str, text: str) -> bool:
    return len(text) > 2 and not re.search(r"\d", pattern) and is_one_edit_apart(folded(pattern), folded(text))


def _is_named(row: Row, names: list[int], matches: PatternMatcher) -> bool:
    return matches(row_label(row, names)) or matches(row[row.filled[0]])


def row_label(row: Row, names: list[int]) -> str:
    """Its name or, if it has none, its first text."""
    return " ".join(row[column] for column in names if row[column]) or row[row.filled[0]]


def mark_verdicts(rows: list[Row], names: list[int], read: Collection[int]) -> dict[Row, Verdict]:
    """For the rows that are hidden, or struck through in the names or the columns that are `read`."""
    live = {folded(row_label(row, names)) for row in rows if not row.struck} if names else set()
    found = {}
    for row in rows:
        own = {column for column in (*names, *read) if row[column]}
        is_replaced = not row.struck.isdisjoint(names) and folded(row_label(row, names)) in live
        if own and own <= row.struck or is_replaced:
            found[row] = Verdict("is struck through", Certainty.SURE)
        elif own & row.struck:
            found[row] = Verdict("is partly struck through", Certainty.POSSIBLE)
        elif row.is_hidden:
            found[row] = HIDDEN
    return found


def content_verdicts(
    header: Row, rows: list[Row], names: list[int], numeric: list[int], copies: int | None
) -> dict[Row, Verdict]:
    """For the rows that may be totals, titles or comments."""
    found = SummaryRowFinder(header, rows, names, numeric, copies).verdicts()
    titles = title_verdicts(header, [row for row in rows if row not in found], names)
    return found | titles


def skip_patterns(header: Row, rows: list[Row], others: list[Row], names: list[int]) -> list[Data]:
    """What to write under `skip` to leave out the `rows`, and none of the `others`."""
    patterns: list[Data] = []
    for label in dict.fromkeys(" ".join(row_label(row, names).split()) for row in rows):
        comment = re.match(r"#(?!\d)|//", label)
        choices = [f"{comment[0]}*", label] if comment else [label]
        safe = (one for one in choices if not any(_is_named(row, names, PatternMatcher([one])) for row in others))
        pattern: Data = next(safe, "")
        if not pattern:
            own = [row for row in rows if folded(row_label(row, names)) == folded(label)]
            pattern = _by_a_column(header, own, others) or label
        if pattern not in patterns:
            patterns.append(pattern)
    return patterns


def _by_a_column(header: Row, rows: list[Row], others: list[Row]) -> Data:
    for column in header.filled:
        texts = {folded(row[column]) for row in rows}
        if len(texts) == 1 and not any(folded(row[column]) in texts for row in others):
            return {header[column]: rows[0][column]}
    return ""


class RowDoubts:
    """Judges the rows of one sheet, and reports the verdicts that the rules do not settle."""

    def __init__(self, sheet: Sheet, names: list[int], report: Report) -> None:
        self.sheet = sheet
        self.spec = sheet.spec
        self.names = names
        self.report = report
        self.is_kept = PatternMatcher(name.text for name in self.spec.names("keep"))

    def label(self, row: Row) -> str:
        return row_label(row, self.names)

    def span(self, row: Row) -> Span:
        return self.sheet.table.span(row, next((at for at in self.names if row[at]), row.filled[0]))

    def unsettled(self, verdicts: dict[Row, Verdict]) -> dict[Row, Verdict]:
        return {row: verdict for row, verdict in verdicts.items() if not self.is_kept(self.label(row))}

    def marks(self, rows: list[Row], read: Collection[int]) -> dict[Row, Verdict]:
        verdicts = self.unsettled(mark_verdicts(rows, self.names, read))
        match self.spec.keys.text("hidden"):
            case "keep":
                return {row: verdict for row, verdict in verdicts.items() if verdict != HIDDEN}
            case "skip":
                return verdicts | {row: HIDDEN._replace(certainty=Certainty.SURE) for row in verdicts if row.is_hidden}
        return verdicts

    def tell(self, verdicts: dict[Row, Verdict], others: list[Row]) -> None:
        """One message for each reason."""
        groups: dict[tuple[str, bool], list[Row]] = {}
        for row in sorted(verdicts, key=lambda row: row.number):
            groups.setdefault((verdicts[row].reason, verdicts[row].certainty == Certainty.SURE), []).append(row)
        for (reason, is_sure), rows in groups.items():
            message = f"`{cut(self.label(rows[0]))}` {reason}"
            if is_sure:
                message += ", so it is no item"
            if rows[1:]:
                labels = quoted([self.label(row) for row in rows[1:]])
                message += f"; the same goes for {labels} ({row_numbers(rows[1:])})"
            keeping = self.spec.line("keep", list(dict.fromkeys(" ".join(self.label(row).split()) for row in rows)))
            if reason == HIDDEN.reason and not is_sure:
                skipping = self.spec.line("hidden", "skip")
                keeping = self.spec.line("hidden", "keep")
                hint = f"To leave hidden rows out, write {skipping}. To read them, write {keeping}."
                self.report.error("sheet", self.span(rows[0]), message, hint)
            elif not is_sure:
                hint = f"If such a row is no item, write {self.skipping(rows, others)}. If it is one, write {keeping}."
                self.report.error("sheet", self.span(rows[0]), message, hint)
            elif reason != HIDDEN.reason:
                hint = f"If it is one after all, write {keeping}."
                if {folded(self.label(row)) for row in rows}.isdisjoint(folded(self.label(row)) for row in others):
                    hint = f"If that is right, say so with {self.skipping(rows, others)}. {hint}"
                self.report.note("sheet", self.span(rows[0]), message, hint)

    def skipping(self, rows: list[Row], others: list[Row]) -> str:
        are_nameless = bool(self.names) and not any(row[column] for row in rows for column in self.names)
        if are_nameless and all(row[self.names[0]] for row in others):
            return self.spec.line("skip", [{self.sheet.reference(self.names[0]): ""}])
        return self.spec.line("skip", skip_patterns(self.sheet.header, rows, others, self.names))


def without_continuations(rows: list[Row], read: Collection[int]) -> list[Row]:
    """An item that takes two rows has its name merged over both."""
    return [row for row in rows if not row.merged or any(row[at] and at not in row.merged for at in read)]


class RowClassifier:
    """`known` are the names of items that the rules speak of. Such a row is no title or total."""

    def __init__(self, columns: ColumnMapping, known: Collection[str], report: Report) -> None:
        self.columns = columns
        self.known = known
        self.sheet = columns.sheet
        self.spec = columns.spec
        self.report = report
        self.read = sorted(set(columns.targets.values()))
        self.doubts = RowDoubts(self.sheet, columns.names, report)

    def items(self) -> list[Row]:
        header = self.sheet.header
        names = self.columns.names
        rows = without_continuations(self.sheet.rows, (*names, *self.read))
        marks = self.doubts.marks(rows, self.read)
        numeric = [column for column in header.filled if column not in names and self.columns.has_numbers(column)]
        unmarked = [row for row in rows if row not in marks or marks[row].certainty != Certainty.SURE]
        contents = content_verdicts(header, unmarked, names, numeric, self.columns.targets.get(Target("copies")))
        verdicts = marks | {
            row: verdict
            for row, verdict in self.doubts.unsettled(contents).items()
            if plain_name(self.name(row)) not in self.known
        }
        rows = [row for row in rows if row not in verdicts or verdicts[row].certainty != Certainty.SURE]
        empty = [row for row in rows if self.is_empty(row)]
        if not names:  # with no names to tell by, one cell may be all that an item has
            usual = usual_columns(header, [row for row in rows if not self.is_empty(row)])
            titles = [row for row, verdict in verdicts.items() if verdict.certainty == Certainty.LIKELY]
            lone = {row: _LONE for row in empty if row not in titles and row.filled[0] in usual}
            verdicts |= lone
            empty = [row for row in empty if row not in lone]
        for row in empty:
            verdicts.pop(row, None)
        self.report_empty(empty)
        rows = [row for row in rows if row not in verdicts and not self.is_empty(row)]
        self.doubts.tell(verdicts, rows)
        if self.sheet.table.separator:
            rows = SeparatorChecker(self.columns, self.report).rows_in_place(rows)
        rows = self.with_names(rows)
        for column in names:
            report_failed(self.sheet, rows, column, self.report)
        return rows

    def name(self, row: Row) -> str:
        return " ".join(row[column] for column in self.columns.names if row[column])

    def values(self, row: Row) -> list[str]:
        return [row[column] for column in self.read if not is_nothing(row[column])]

    def has_a_name(self, row: Row) -> bool:
        return bool(plain_name(self.name(row)) or self.values(row) and not is_nothing(self.name(row)))

    def is_empty(self, row: Row) -> bool:
        """Whether it has neither a name nor anything else of an item."""
        if self.doubts.is_kept(self.doubts.label(row)):
            return False
        if not self.columns.names:
            return not (self.values(row) or len(row.filled) > 1 or len(self.sheet.header.filled) == 1)
        return not self.has_a_name(row) and all(truth(text) is False for text in self.values(row))

    def skipping(self, rows: list[Row]) -> str:
        if self.columns.names:
            heading = self.sheet.reference(self.columns.names[0])
            marks: list[Data] = list(dict.fromkeys(row[self.columns.names[0]] for row in rows))
            return self.spec.line("skip", [{heading: marks[0] if len(marks) == 1 else marks}])
        return self.spec.line("skip", skip_patterns(self.sheet.header, rows, [], []))

    def report_empty(self, rows: list[Row]) -> None:
        if rows:
            message = f"no item is named in {row_numbers(rows)}, so nothing is read there"
            hint = f"If that is right, say so with {self.skipping(rows)}."
            self.report.note("sheet", self.doubts.span(rows[0]), message, hint)

    def with_names(self, rows: list[Row]) -> list[Row]:
        if not self.columns.names or self.spec.keys.text("numbered").lower() == "true":
            return rows
        if nameless := [row for row in rows if not self.has_a_name(row)]:
            numbering = self.spec.line("numbered", "true")
            hint = f"If these are items, name them, or write {numbering}. If not, write {self.skipping(nameless)}."
            span = self.sheet.table.span(nameless[0], next((at for at in self.read if nameless[0][at]), 0))
            self.report.error("sheet", span, f"there are values but no name in {row_numbers(nameless)}", hint)
        return [row for row in rows if self.has_a_name(row)]
