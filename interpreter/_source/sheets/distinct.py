"""A kind whose items are the different values of some columns, such as the towns in a list of routes."""

import re
from collections import Counter
from typing import NamedTuple

from ..._base.diagnostics import Report
from ..read.nodes import Mapping, Scalar, as_mapping, scalars
from ..read.sheets import Row
from .cells import divided, is_nothing, whole_number
from .failed_cells import report_failed
from .fields import declared_fields
from .finding import Sheet
from .naming import item_name, spelt_out
from .rows import RowDoubts, RowFilter, content_verdicts
from .verdict import Certainty
from .words import PatternMatcher, is_one_edit_apart, plain_name, squashed

_COUNT = re.compile(r"^\d+ ?[x×]? |[ :]+[x×]?\d+$")
_MOST_COMPARED = 300
_SHORTEST_WITH_A_LOST_LETTER = 5
_SHORTEST_WITH_A_WRONG_LETTER = 7


class _Occurrence(NamedTuple):
    label: str
    sheet: Sheet
    row: Row
    column: int


def distinct_items(sheets: list[Sheet], kind: str, kinds: Mapping, selection: RowFilter, report: Report) -> Mapping:
    """In the order in which they first appear."""
    uses = [use for sheet in sheets for use in _uses(sheet, kind, kinds, selection, report)]
    spellings = {use.label: spelt_out(use.label) for use in uses}
    rivals = Counter(name for name, _ in {(item_name(label, kind), spelt) for label, spelt in spellings.items()})
    by_name: dict[str, list[_Occurrence]] = {}
    for use in uses:
        name = item_name(use.label, kind)
        if rivals[name] > 1 and spellings[use.label] != plain_name(use.label):
            name = spellings[use.label]
        if name:
            by_name.setdefault(kind + name if name[1:].isdecimal() and name[0] == "_" else name, []).append(use)
    items = Mapping(sheets[0].spec.file.span)
    for name, (first, *_) in by_name.items():
        key = first.sheet.table.scalar(first.row, first.column, name)
        items.put(key, item := Mapping(key.span))
        if name != first.label:
            item.put(Scalar("label", key.span), Scalar(first.label, key.span, "cell"))
    _report_typos(uses, report)
    return items


def _uses(sheet: Sheet, kind: str, kinds: Mapping, selection: RowFilter, report: Report) -> list[_Occurrence]:
    shapes = {sheet.column(name): _shape(name.text, kind, kinds) for name in sheet.spec.names("distinct")}
    means = {column: _means(sheet, column) for column in shapes}
    names = [column for column in sheet.header.filled if plain_name(sheet.header[column]) in ("name", "title")][:1]
    names = [sheet.column(name) for name in sheet.spec.names("name") if name.text != "none"] or names
    rows = selection.rows(sheet, names)
    uses = [
        _Occurrence(label, sheet, row, column)
        for row in rows
        for column, shape in shapes.items()
        for label in _labels(row[column], shape, means[column])
    ]
    doubts = RowDoubts(sheet, names, report)
    numeric = [column for column in sheet.header.filled if any(whole_number(row[column]) for row in rows[:20])]
    contents = doubts.unsettled(content_verdicts(sheet.header, rows, names, numeric, None))
    verdicts = doubts.marks(rows, {*shapes, *numeric}) | contents
    # A row matters here only if no other row has its values.
    certain = {use.label.casefold() for use in uses if use.row not in verdicts}
    matter = {use.row: verdicts[use.row] for use in uses if use.label.casefold() not in certain}
    rows = [row for row in rows if row not in verdicts]
    doubts.tell({row: verdict for row, verdict in matter.items() if verdict.certainty != Certainty.SURE}, rows)
    for column in shapes:
        report_failed(sheet, [row for row in rows if row[column].casefold() not in means[column]], column, report)
    # What is in doubt stays for now, so that the kinds that name it get no second error.
    return [use for use in uses if use.row not in matter or matter[use.row].certainty != Certainty.SURE]


def _means(sheet: Sheet, column: int) -> dict[str, str]:
    return {
        form.text.casefold(): "".join(value.text for value in scalars(meaning))
        for heading, forms in sheet.spec.keys.mapping("means")
        if sheet.column(heading) == column
        for form, meaning in as_mapping(forms)
    }


def _shape(heading: str, kind: str, kinds: Mapping) -> str:
    """Whether a cell names one item or several shows in the fields that hold this kind."""
    fields = [
        field
        for _, declaration in kinds
        for field in declared_fields(as_mapping(declaration)).values()
        if field.of == kind
    ]
    own = [field for field in fields if squashed(field.name) == squashed(heading)]
    shapes = [field.shape if field.is_collection else "one" for field in own or fields]
    return "one" if "one" in shapes or not shapes else shapes[0]


def _labels(text: str, shape: str, means: dict[str, str]) -> list[str]:
    text = means.get(text.casefold(), text)
    if shape != "one":
        text = divided(text, means)
    parts = [text] if shape == "one" else re.split(r"[,;+\n]" if shape == "bag" else r"[,;/|\n]", text)
    labels = (means.get(part.strip().casefold(), part.strip()) for part in parts)
    if shape == "bag":
        labels = (_COUNT.sub("", label) for label in labels if label.casefold() not in ("0", "free"))
    return [label for label in labels if not is_nothing(label)]


def likely_typos(labels: list[str]) -> dict[str, str]:
    """Each label that comes once and is very like one that comes more often, with that other."""
    counts = Counter(map(plain_name, labels))
    firsts = {plain_name(label): label for label in reversed(labels)}
    names = [name for name in counts if len(name) > 3 and not re.search(r"\d|_.$", name)][:_MOST_COMPARED]
    return {
        firsts[name]: firsts[other]
        for name in names
        for other in reversed(names)
        if counts[name] == 1 < counts[other] and _is_typo(name, other)
    }


def _report_typos(uses: list[_Occurrence], report: Report) -> None:
    """Here a misspelt name would be one more item."""
    typos = likely_typos([use.label for use in uses])
    for label, sheet, row, column in (use for use in uses if use.label in typos):
        if not PatternMatcher(kept.text for kept in sheet.spec.names("keep"))(label):
            meant = typos[label]
            line = sheet.spec.line("means", {sheet.reference(column): {label: meant}})
            message = f"`{label}` comes only once, and is very like `{meant}`"
            hint = (
                f"If they are the same, correct the cell, or write {line} for each kind that reads it. "
                f"If they differ, write {sheet.spec.line('keep', [label])}."
            )
            report.error("sheet", sheet.table.span(row, column), message, hint)


def _is_typo(name: str, other: str) -> bool:
    """Many short words differ in one letter, as Wood and Wool do. Few differ by a swap or a doubled letter."""
    if not is_one_edit_apart(name, other) or re.search(
        "[b-df-hj-np-tv-xz]{5}", other
    ):  # a code such as `RRGGB` is no word
        return False
    shortest = _SHORTEST_WITH_A_WRONG_LETTER if len(name) == len(other) else _SHORTEST_WITH_A_LOST_LETTER
    return set(name) == set(other) or min(len(name), len(other)) >= shortest
