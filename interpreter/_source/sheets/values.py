"""Fills items from their rows, with one message a column for what cannot be read."""

import re

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..._base.wording import a, closest
from ..read.nodes import Mapping, Node, Scalar, Sequence, copied
from ..read.sheets import Row
from .cells import CellReader, Unreadable, Value, is_nothing, whole_number
from .columns import ColumnMapping
from .failed_cells import CALCULATE, has_failed, is_error_value, is_formula
from .fields import POWERS, SheetField
from .headings import Target
from .naming import NamedRow
from .words import Data, cut, plain_name, quoted, row_numbers

_MOST_FORMS_IN_A_HINT = 12
_THOUSANDS_OR_DECIMALS = re.compile(r"\D?\d{1,3}([.,])\d{3}\D?")


def filled_items(entries: list[NamedRow], report: Report) -> dict[NamedRow, Mapping]:
    """The entries are those of one sheet."""
    items = {entry: Mapping(entry.span) for entry in entries}
    if not entries:
        return items
    columns = entries[0].columns
    for entry, item in items.items():
        if entry.label and entry.name != entry.label:
            label = " ".join(entry.row.shown(column) for column in columns.names if entry.row[column])
            item.put(Scalar("label", entry.span), Scalar(label, entry.span, "cell"))
    for target, column in columns.targets.items():
        _ColumnReader(columns, target, column, report).fill(items)
    for entry, item in items.items():
        for key, value in columns.spec.keys.mapping("set"):
            item.put(key, copied(value))
        if columns.copies_are_rows:
            item.put(Scalar("copies", entry.span), Scalar(str(entry.repeats + 1), entry.span, "cell"))
    return items


class _ColumnReader:
    def __init__(self, columns: ColumnMapping, target: Target, column: int, report: Report) -> None:
        self.columns = columns
        self.sheet = columns.sheet
        self.target = target
        self.column = column
        self.report = report
        self.field: SheetField = columns.field_of(target)
        self.reader: CellReader = columns.reader(self.field, column)
        self.heading = self.sheet.reference(column)
        self.is_in_a_set = bool(target.part) and target.key not in POWERS and self.field.of == "bool"
        self.key = Scalar(target.key, self.sheet.span(column))
        self.part = Scalar(target.part, self.sheet.span(column), "cell")

    def fill(self, items: dict[NamedRow, Mapping]) -> None:
        values: dict[str, Value | Unreadable] = {}
        bad: list[tuple[Row, Unreadable]] = []
        empty: list[Row] = []
        for entry, item in items.items():
            text = entry.row.shown(self.column) if self.field.of == "text" else entry.row[self.column]
            if text not in values:
                values[text] = self.read(text)
            value = values[text]
            if has_failed(entry.row, self.column) and text not in self.reader.means:
                value = Unreadable(text)
            if isinstance(value, Unreadable):
                bad.append((entry.row, value))
            elif value is not None:
                self.put(item, entry.row, value)
            else:
                empty.append(entry.row)
                if self.field.is_number and not self.field.has_default:
                    item.put(self.key, Scalar("0", entry.span))
        if bad:
            self.report_bad(bad)
        self.report_dashes(empty)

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
        return self.sheet.spec.line("means", {self.heading: forms})

    def report_dashes(self, empty: list[Row]) -> None:
        """A dash counts as empty. But beside cells that are really empty, it may well mean 0 and not the default."""
        dashes = [row for row in empty if row[self.column] and row[self.column] not in self.reader.means]
        has_blanks = any(not row[self.column] for row in empty)
        nothing = {"int": "0", "bool": "false"}.get(self.field.of, "none")
        can_be_nothing = nothing != "none" or self.field.shape == "optional"
        if dashes and has_blanks and can_be_nothing and self.field.default.lower() not in ("", nothing):
            marks = list(dict.fromkeys(row[self.column] for row in dashes))
            message = f"{quoted(marks)} in `{self.heading}` may stand for {nothing}, or for the default"
            hint = (
                f"For {nothing}, write {self.meaning(dict.fromkeys(marks, nothing))}. "
                f"For the default, write {self.meaning(dict.fromkeys(marks, ''))}."
            )
            self.report.error("sheet", self.span(dashes[0]), message, hint)

    def report_bad(self, bad: list[tuple[Row, Unreadable]]) -> None:
        self.report.excused.add(self.target.key)
        rows = [row for row, _ in bad]
        problems = list({problem.text: problem for _, problem in bad}.values())
        texts = [problem.text for problem in problems]
        where = f" ({row_numbers(rows)})" if len(rows) > 1 else ""
        if all(problem.is_name and not problem.choices for problem in problems):
            code = "unknown-name"
            message = f"no {self.field.of} is called {quoted(texts, 'or')}{where}"
        else:
            code = "bad-value"
            message = f"`{self.target}` takes {self.wanted}, not {quoted(texts, 'or')}{where}"
        causes = dict.fromkeys(filter(None, map(self.cause, problems[:_MOST_FORMS_IN_A_HINT])))
        self.report.error(code, self.span(rows[0]), message, " ".join([*causes, self.remedy(bad, problems)]).strip())

    @property
    def wanted(self) -> str:
        if self.field.is_count:
            return "a whole number of 0 or more"
        if self.field.of == "text":
            return "text"
        if self.field.is_collection:
            return f"{a(self.field.shape)} of {self.field.of}"
        return {"int": "a whole number", "bool": "true or false"}.get(self.field.of, f"the name of one {self.field.of}")

    def cause(self, problem: Unreadable) -> str:
        text = problem.text
        vocabulary = self.reader.vocabulary
        if problem.choices:
            return f"`{cut(text)}` could be {quoted(problem.choices, 'or')}."
        if text.startswith("="):
            return CALCULATE
        if is_error_value(text):
            return f"`{text}` is a formula that has failed: mend it in the sheet."
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return f"The spreadsheet holds `{text}` as a date: it makes one of what is typed like 1-2 or 1/2."
        if _THOUSANDS_OR_DECIMALS.fullmatch(text):
            return f"`{text}` has thousands in some countries and decimals in others."
        if self.field.shape == "bag" and re.search(r"/|\bor\b", text):
            joined = f' If `/` means "and", write {self.meaning({"/": "+"})}.' if "/" in text else ""
            return f"A bag holds all its items, never a choice between them.{joined}"
        guess = closest(plain_name(text), vocabulary.labels) if vocabulary and problem.is_name else None
        return f"Did you mean `{guess}`?" if guess else ""

    def remedy(self, bad: list[tuple[Row, Unreadable]], problems: list[Unreadable]) -> str:
        texts = [problem.text for problem in problems if not is_formula(problem.text)]
        if not texts:
            return ""
        if remedy := self.general_remedy(texts, [row[self.column] for row, _ in bad]):
            return remedy
        if len(self.sheet.header.filled) > 1 and all(len(row.filled) == 1 for row, _ in bad):
            line = self.sheet.spec.line("skip", [row[self.column] for row, _ in bad])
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
        declaring = ""
        if self.target.key == "copies":
            declaring = f" If these are not the copies, write {self.sheet.spec.line('ignore', [self.heading])}."
        elif problems[0].is_name and not problems[0].choices:
            declaring = f" Or add it to the items of `{self.field.of}`."
        return f"Say what each stands for, with {self.meaning(forms)}.{declaring}"

    def general_remedy(self, texts: list[str], cells: list[str]) -> str:
        """One line for all the cells, where they have one cause."""
        if self.target.part and self.field.is_count and all(map(_is_negative, texts)):
            signs: dict[str, Data] = {}
            for target, column in self.columns.targets.items():
                if target.key == self.target.key and (
                    minus := [t[0] for t in self.sheet.texts(column) if _is_negative(t)]
                ):
                    signs[self.sheet.reference(column)] = dict.fromkeys(minus, "")
            return (
                f"If the minus sign only marks a cost, write {self.sheet.spec.line('means', signs)}. "
                f"If the column has gains too, give it a field of its own, of type int."
            )
        marks = {found[1] if (found := _THOUSANDS_OR_DECIMALS.fullmatch(text)) else "" for text in texts}
        if self.field.of == "int" and len(marks) == 1 and (mark := marks.pop()):
            remedy = f"If `{mark}` marks thousands, write {self.meaning({mark: ''})}."
            if all(f"{mark}000" in text for text in texts):
                wholes: dict[str, Data] = {text: text.replace(f"{mark}000", "") for text in texts}
                remedy += f" If it marks decimals, write {self.meaning(wholes)}."
            return remedy
        if self.field.shape in ("set", "list") and (vocabulary := self.reader.vocabulary):
            for sign in dict.fromkeys(re.findall(r"[^\w\s,;]", cells[0])):
                if all(
                    vocabulary.called(part.strip())
                    for cell in cells
                    for part in re.split(f"[,;{re.escape(sign)}]", cell)
                ):
                    return f"If `{sign}` stands between several, write {self.meaning({sign: ','})}."
        return ""


def _is_negative(text: str) -> bool:
    return (whole_number(text) or 0) < 0
