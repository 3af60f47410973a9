"""Fills items from their rows, with one message a column for what cannot be read."""

import re

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..._base.wording import a, closest
from ..read.nodes import Mapping, Node, Scalar, Sequence, copied
from ..read.sheets import Row
from .cells import CellReader, Unreadable, Value, is_nothing
from .columns import Columns
from .fields import POWERS, Field
from .headings import Target
from .naming import Entry
from .words import Data, cut, plain_name, quoted, row_numbers

_MOST_FORMS_IN_A_HINT = 12


def filled_items(entries: list[Entry], report: Report) -> dict[Entry, Mapping]:
    """The entries are those of one sheet."""
    items = {entry: Mapping(entry.span) for entry in entries}
    if not entries:
        return items
    columns = entries[0].columns
    for entry, item in items.items():
        if entry.label and entry.name != entry.label:
            item.put(Scalar("label", entry.span), Scalar(entry.label, entry.span, "cell"))
    for target, column in columns.targets.items():
        _Column(columns, target, column, report).fill(items)
    for entry, item in items.items():
        for key, value in columns.recipe.keys.mapping("set"):
            item.put(key, copied(value))
        if columns.copies_are_rows:
            item.put(Scalar("copies", entry.span), Scalar(str(entry.repeats + 1), entry.span, "cell"))
    return items


class _Column:
    def __init__(self, columns: Columns, target: Target, column: int, report: Report) -> None:
        self.sheet = columns.sheet
        self.target = target
        self.column = column
        self.report = report
        self.field: Field = columns.field_of(target)
        self.reader: CellReader = columns.reader(self.field, column)
        self.heading = self.sheet.reference(column)
        self.is_in_a_set = bool(target.part) and target.key not in POWERS and self.field.of == "bool"
        self.key = Scalar(target.key, self.sheet.span(column))
        self.part = Scalar(target.part, self.sheet.span(column), "cell")

    def fill(self, items: dict[Entry, Mapping]) -> None:
        values: dict[str, Value | Unreadable] = {}
        bad: list[tuple[Row, Unreadable]] = []
        empty: list[Row] = []
        for entry, item in items.items():
            text = entry.row[self.column]
            if text not in values:
                values[text] = self.read(text)
            value = values[text]
            if isinstance(value, Unreadable):
                bad.append((entry.row, value))
            elif value is not None:
                self.put(item, entry.row, value)
            else:
                empty.append(entry.row)
                if self.field[1:3] == ("one", "int") and not self.field.has_default:
                    item.put(self.key, Scalar("0", entry.span))
        if bad:
            self.report_bad(bad)
        self.report_guesses([entry.row for entry in items], empty)

    def read(self, text: str) -> Value | Unreadable:
        try:
            value = self.reader.read(text)
        except Unreadable as problem:
            return problem
        if self.target.key == "copies" and value is None and text and text not in self.reader.means:
            return Unreadable(text)  # a dash could be no copies, or the usual one
        return None if self.target.key in POWERS and is_nothing(text) else value

    def put(self, item: Mapping, row: Row, value: str | list[str] | dict[str, int]) -> None:
        span = self.sheet.table.span(row, self.column)
        node: Node
        if isinstance(value, dict):
            node = Mapping(span)
            for name, count in value.items():
                node.put(Scalar(name, span, "cell"), Scalar(str(count), span, "cell"))
        elif isinstance(value, list):
            node = Sequence([Scalar(name, span, "cell") for name in value], span)
        else:
            node = Scalar(value, span, "cell")
        if self.is_in_a_set:
            members = item.get(self.target.key)
            earlier = members.items if isinstance(members, Sequence) else []
            node = Sequence([*earlier, self.part] if value == "true" else earlier, span)
        elif self.target.part:
            inner = item.mapping(self.target.key)
            inner.put(self.part, node)
            node = inner
        item.put(self.key, node)

    def span(self, row: Row) -> Span:
        return self.sheet.table.span(row, self.column)

    def meaning(self, forms: dict[str, Data]) -> str:
        return self.sheet.recipe.line("means", {self.heading: forms})

    def report_guesses(self, rows: list[Row], empty: list[Row]) -> None:
        if guessed := self.reader.guessed:
            message = f"in `{self.heading}`, " + ", ".join(
                f"`{form}` is read as {name}" for form, name in guessed.items()
            )
            hint = f"If that is right, say so with {self.meaning(dict(guessed))}."
            self.report.note("sheet", self.sheet.span(self.column), message, hint)
        if self.target.key == "copies" and (blank := [row for row in empty if len(row.filled) > 1]):
            message = f"`{self.heading}` is empty in {row_numbers(blank)}, which is read as one copy"
            self.report.note(
                "sheet", self.span(blank[0]), message, f"If that is right, say so with {self.meaning({'': '1'})}."
            )
        elif (
            self.field.is_declared and self.field.has_default and (dashes := [row for row in empty if row[self.column]])
        ):
            mark = dashes[0][self.column]
            message = f"`{mark}` counts as empty, so `{self.field.name}` has its default in {row_numbers(dashes)}"
            self.report.note(
                "sheet", self.span(dashes[0]), message, f"Say what it stands for, with {self.meaning({mark: 'VALUE'})}."
            )
        if self.field.of != "text" and (rounded := [row for row in rows if self.column in row.rounded]):
            message = (
                f"`{self.heading}` holds a fraction in {row_numbers(rounded)}, which is read rounded, as it is shown"
            )
            self.report.note("sheet", self.span(rounded[0]), message, "To be sure of the value, use ROUND in the cell.")

    def report_bad(self, bad: list[tuple[Row, Unreadable]]) -> None:
        self.report.excused.add(self.target.key)
        rows, problems = [row for row, _ in bad], list({problem.text: problem for _, problem in bad}.values())
        texts = [problem.text for problem in problems]
        where = f" ({row_numbers(rows)})" * (len(rows) > 1)
        if all(problem.is_name and not problem.choices for problem in problems):
            code, message = "unknown-name", f"no {self.field.of} is called {quoted(texts, 'or')}{where}"
        else:
            code, message = "bad-value", f"`{self.target}` takes {self.wanted}, not {quoted(texts, 'or')}{where}"
        causes = dict.fromkeys(filter(None, map(self.cause, problems[:_MOST_FORMS_IN_A_HINT])))
        self.report.error(code, self.span(rows[0]), message, " ".join([*causes, self.remedy(bad, problems)]).strip())

    @property
    def wanted(self) -> str:
        if self.field.is_collection:
            return f"{a(self.field.shape)} of {self.field.of}"
        return {"int": "a whole number", "bool": "true or false"}.get(self.field.of, f"the name of one {self.field.of}")

    def cause(self, problem: Unreadable) -> str:
        text, vocabulary = problem.text, self.reader.vocabulary
        if problem.choices:
            return f"`{cut(text)}` could be {quoted(problem.choices, 'or')}."
        if text.startswith("="):
            return "A formula has no value until the sheet is opened and saved in a spreadsheet program."
        if _is_broken_formula(text):
            return f"`{text}` is a formula that has failed: mend it in the sheet."
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return f"The spreadsheet holds `{text}` as a date: it makes one of what is typed like 1-2 or 1/2."
        if re.fullmatch(r"\D?\d{1,3}[.,]\d{3}\D?", text):
            return f"`{text}` has thousands in some countries and decimals in others."
        if self.field.shape == "bag" and re.search(r"/|\bor\b", text):
            joined = f' If `/` means "and", write {self.meaning({"/": "+"})}.' * ("/" in text)
            return f"A bag holds all its items, never a choice between them.{joined}"
        guess = closest(plain_name(text), vocabulary.labels) if vocabulary and problem.is_name else None
        return f"Did you mean `{guess}`?" if guess else ""

    def remedy(self, bad: list[tuple[Row, Unreadable]], problems: list[Unreadable]) -> str:
        texts = [
            problem.text for problem in problems if not (problem.text[0] == "=" or _is_broken_formula(problem.text))
        ]
        if not texts:
            return ""
        if len(self.sheet.header.filled) > 1 and all(len(row.filled) == 1 for row, _ in bad):
            line = self.sheet.recipe.line("skip", [row[self.column] for row, _ in bad])
            return f"If these rows are titles, write {line}."
        units = {re.sub(r"^[-+]?\d+ ?", "", text) if text[0] in "+-0123456789" else "" for text in texts}
        if self.field.of == "int" and len(units) == 1 and len(unit := units.pop()) > 1 and unit.isalpha():
            return f"If `{unit}` is only the unit, write {self.meaning({unit: ''})}."
        placeholder = {"int": "NUMBER", "bool": "TRUE_OR_FALSE"}.get(self.field.of, self.field.of.upper())
        if self.field.is_collection:
            placeholder = f"{placeholder}, {placeholder}"
        elif self.field.shape == "optional":
            placeholder += " or none"
        forms: dict[str, Data] = {
            " ".join(text.split()): placeholder for text in texts[:_MOST_FORMS_IN_A_HINT] if len(text) < 80
        }
        declaring = f" Or add it to the items of `{self.field.of}`." * (problems[0].is_name and not problems[0].choices)
        if self.target.key == "copies":
            declaring = f" If these are not the copies, write {self.sheet.recipe.line('ignore', [self.heading])}."
        return f"Say what each stands for, with {self.meaning(forms)}.{declaring}"


def _is_broken_formula(text: str) -> bool:
    return bool(re.fullmatch(r"#[A-Z/0]+[!?]|#N/A|Err:\d+", text))
