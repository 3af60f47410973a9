"""Decides which rows of a card list are cards, what names them, and how many copies each has."""

import re
from typing import NamedTuple

from ..._base.diagnostics import UsageError
from ..._source.read.sheets import Row
from ..._source.sheets.cells import is_nothing, whole_number
from ..._source.sheets.column_doubts import FOR_PRINTING
from ..._source.sheets.copies import holds_copies, is_serial
from ..._source.sheets.failed_cells import CALCULATE, has_failed
from ..._source.sheets.headings import Headings, reference
from ..._source.sheets.rows import HIDDEN, content_verdicts, mark_verdicts, row_label, without_continuations
from ..._source.sheets.summaries import SUMMARY
from ..._source.sheets.verdict import Certainty, Verdict
from ..._source.sheets.words import cut, folded, plain_name, quoted, row_numbers
from .questions import Answers, Question
from .sheet_header import is_name_heading, is_usual_heading
from .sheet_layout import SheetLayout

_LONGEST_NAME = 40
_MOST_LIKELY_COPIES = 100
_NAMELESS = Verdict("has no name", Certainty.POSSIBLE)


class ColumnGuess(NamedTuple):
    """The guessed column, or None if there is none, and the reason for the guess."""

    column: int | None
    why: str


class Deck:
    """`rows` are the cards. `skipped` are not, and `kept` are cards though they look like something else."""

    def __init__(self, layout: SheetLayout, answers: Answers) -> None:
        self.layout = layout
        self.header = layout.header
        self.answers = answers
        self.rows = [row for _, rows in layout.sections for row in rows]
        self.skipped: list[Row] = []
        self.kept: list[Row] = []
        self.hidden = ""
        self.counts: dict[str, int] = {}
        """The number of copies for each cell text that is no plain number."""
        self.name = self.guess_name()
        self.names = [] if self.name.column is None else [self.name.column]
        self.sort_rows()
        self.copies = self.guess_copies()
        self.refuse_failed_cells()
        self.read_odd_counts()

    def texts(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if not is_nothing(row[column])]

    def heading(self, column: int) -> str:
        return reference(self.header, column)

    def label(self, row: Row) -> str:
        return row_label(row, self.names)

    def has_numbers(self, column: int) -> bool:
        texts = self.texts(column)
        return 2 * sum(whole_number(text, has_thousands=True) is not None for text in texts) > len(texts)

    def guess_name(self) -> ColumnGuess:
        headings = Headings("card", {}, lambda _: None)
        filled = [column for column in self.header.filled if self.texts(column)]
        identifiers = [column for column in filled if plain_name(self.header[column]) == "id"]
        words = [column for column in filled if not self.has_numbers(column)]
        found = [column for column in words if is_name_heading(self.header[column])]
        found += [column for column in words if headings.is_plain_name(self.header[column])]
        found += [column for column in words if headings.may_be_name(self.header[column])]
        found += [column for column in words[:2] if self.could_be_names(column)]
        found += [column for column in filled if plain_name(self.header[column]) in ("name", "label")]
        found = [column for column in found if column not in identifiers] or identifiers
        if not found:
            return ColumnGuess(None, "no column seems to hold names, so the cards are card_1, card_2, ...")
        return ColumnGuess(found[0], "this seems to name the cards")

    def could_be_names(self, column: int) -> bool:
        texts = self.texts(column)
        is_mostly_different = 10 * len(set(map(folded, texts))) >= 9 * len(self.rows)
        are_names = all(len(text) <= _LONGEST_NAME and not re.search(r"\.\w{3}$", text) for text in texts)
        has_a_twin = self.share_values(column, column + 1) or column > 0 and self.share_values(column, column - 1)
        return (
            is_mostly_different
            and are_names
            and not has_a_twin
            and not FOR_PRINTING.search(plain_name(self.header[column]))
        )

    def share_values(self, one: int, other: int) -> bool:
        values = [set(map(folded, self.texts(column))) for column in (one, other)]
        return all(values) and 3 * len(values[0] & values[1]) >= min(map(len, values))

    def sort_rows(self) -> None:
        """Separates the cards from the other rows, in several passes: leaving some rows out can put others in doubt."""
        cards = [without_continuations(rows, self.header.filled) for _, rows in self.layout.sections]
        cards = [[row for row in rows if not self.continues(row)] for rows in cards]
        for find in (self.marked, self.odd, self.nameless, self.odd):
            verdicts = {row: verdict for rows in cards for row, verdict in find(rows).items() if row not in self.kept}
            left_out = self.left_out(verdicts)
            cards = [[row for row in rows if row not in left_out] for rows in cards]
            self.rows = [row for rows in cards for row in rows]
        if not self.rows:
            raise UsageError("No row of this list is a card. It needs a row for each card, below its headings.")

    def continues(self, row: Row) -> bool:
        """Whether the row only continues the text of the row above, with which its name cell is merged."""
        own = [column for column in row.filled if column not in row.merged]
        return not row.merged.isdisjoint(self.names) and not any(map(self.has_numbers, own))

    def marked(self, rows: list[Row]) -> dict[Row, Verdict]:
        return mark_verdicts(rows, self.names, self.header.filled)

    def odd(self, rows: list[Row]) -> dict[Row, Verdict]:
        numeric = [column for column in self.header.filled if column not in self.names and self.has_numbers(column)]
        copies = next((column for column in numeric if self.holds_copies(column)), None)
        found = content_verdicts(self.header, rows, self.names, numeric, copies)
        return {
            row: verdict
            for row, verdict in found.items()
            if verdict.certainty > Certainty.POSSIBLE or not self.names or row[self.names[0]]
        }

    def nameless(self, rows: list[Row]) -> dict[Row, Verdict]:
        """The rows that have no name. One that has only remarks beside the table is surely no card."""
        matter = [column for column in self.header.filled if not FOR_PRINTING.search(plain_name(self.header[column]))]
        found = {}
        for row in rows:
            if not any(row[column] for column in self.header.filled):
                found[row] = _NAMELESS._replace(certainty=Certainty.SURE)
            elif self.names and is_nothing(row[self.names[0]]) and not plain_name(row[self.names[0]]):
                has_values = any(not is_nothing(row[at]) and row[at] not in ("0", "FALSE") for at in matter)
                found[row] = _NAMELESS if has_values else _NAMELESS._replace(certainty=Certainty.SURE)
        return found

    def left_out(self, verdicts: dict[Row, Verdict]) -> set[Row]:
        found = [row for row, verdict in verdicts.items() if verdict.certainty >= Certainty.LIKELY]
        for verdict in dict.fromkeys(one for one in verdicts.values() if one.certainty == Certainty.POSSIBLE):
            rows = [row for row in verdicts if verdicts[row] == verdict]
            answer = self.answers.one(self.question(verdict, rows))
            if verdict == HIDDEN:
                self.hidden = answer
            elif answer == "keep":
                self.kept += rows
            if answer == "skip":
                found += rows
        self.skipped += [row for row in found if verdicts[row] != HIDDEN]
        return set(found)

    def question(self, verdict: Verdict, rows: list[Row]) -> Question:
        topic = {HIDDEN.reason: "hidden", _NAMELESS.reason: "nameless", SUMMARY: "totals"}.get(verdict.reason)
        text = f"Row {rows[0].number}, `{cut(self.label(rows[0]))}`, {verdict.reason}."
        if rows[1:]:
            text += f" The same goes for {row_numbers(rows[1:])}: {quoted([self.label(row) for row in rows[1:]])}."
        text += " Are these cards?" if rows[1:] else " Is it a card?"
        choices = {"skip": "no", "keep": "yes"}
        return Question(topic or ("struck" if "struck" in verdict.reason else "titles"), text, choices)

    def holds_copies(self, column: int) -> Certainty | None:
        return holds_copies(self.header, column, self.texts(column), "card")

    def guess_copies(self) -> ColumnGuess:
        free = [column for column in sorted({0, *self.header.filled}) if column not in self.names]
        sure = [column for column in free if self.holds_copies(column) == Certainty.SURE]
        candidates = sure or [column for column in free if self.holds_copies(column)]
        text = "Which column has the number of copies of each card?"
        if not any(part.has_headings for part in self.layout.parts):
            text = f"This list has no headings. {text}"
        if not candidates and not any(is_usual_heading(text) or is_name_heading(text) for text in self.header.texts):
            candidates = [column for column in free if self.could_be_counts(column)]
        if "copies" in self.answers:
            candidates = free
        elif len(sure) == 1:
            return ColumnGuess(sure[0], "this seems to be the number of copies")
        elif not candidates:
            return ColumnGuess(None, "")
        by_heading = {self.heading(column): column for column in candidates}
        choices = {
            heading: f"it starts {', '.join(map(cut, self.texts(at)[:5]))}" for heading, at in by_heading.items()
        }
        answer = self.answers.one(Question("copies", text, choices | {"none": "each row is one card"}))
        return ColumnGuess(by_heading.get(answer), "the number of copies")

    def could_be_counts(self, column: int) -> bool:
        """Whether the values look like numbers of copies.

        This is for headings that are missing or in an unknown language.
        """
        if not any(map(str.isalpha, self.header[column])):
            return False
        numbers = [whole_number(row[column]) or 0 for row in self.rows]
        return (
            min(numbers) > 0
            and 1 < max(numbers) <= _MOST_LIKELY_COPIES
            and not (len(numbers) > 3 and is_serial(numbers))
        )

    def refuse_failed_cells(self) -> None:
        vital = (*self.names, self.copies.column)
        for row in self.rows:
            for column in self.header.filled:
                if column in row.uncalculated or column in vital and has_failed(row, column):
                    hint = CALCULATE if column in row.uncalculated else "Mend that formula."
                    raise UsageError(
                        f"Row {row.number} has `{cut(row[column])}` under `{self.heading(column)}`. {hint}"
                    )

    def read_odd_counts(self) -> None:
        """Asks what the cells that are no numbers mean. An empty cell is one copy, unless other rows say 1."""
        if (column := self.copies.column) is None:
            return
        counted = {row for part, rows in self.layout.sections if column in part.columns for row in rows}
        cells = list(dict.fromkeys(row[column] for row in self.rows if row in counted))
        odd = [text for text in cells if _count(text) is None and (text or "1" in cells)]
        if odd:
            marks = quoted([text for text in odd if text]) or "nothing"
            if "" in odd and odd != [""]:
                marks += ", or nothing"
            text = f"Some cards have {marks} under `{self.heading(column)}`. How many copies does each of those have?"
            answer = self.answers.one(Question("no_count", text, {"1": "", "0": "they stay out of the deck"}))
            self.counts = dict.fromkeys(odd, int(answer))

    def size(self) -> int:
        """How many cards the deck has."""
        if (column := self.copies.column) is None:
            return len(self.rows)
        counts = (self.counts.get(row[column], _count(row[column])) for row in self.rows)
        return sum(1 if count is None else count for count in counts)


def _count(text: str) -> int | None:
    number = whole_number(text.strip("xX× "))
    return None if number is None or number < 0 else number
