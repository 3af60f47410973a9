"""A kind whose items are the different values of some columns, such as the towns in a list of routes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..._base.diagnostics import Report
from ..._base.wording import a
from ..read.nodes import Mapping, Scalar, as_mapping, scalars
from ..read.sheets import Row
from .cells import is_nothing
from .fields import declared_fields
from .finding import Sheet
from .naming import item_name, spelt_out
from .rows import is_total_label, selected_rows
from .words import is_slip, plain_name, squashed

_COUNT = re.compile(r"^\d+ ?[x×]? |[ :]+[x×]?\d+$")
_MOST_COMPARED = 300


class _Use(NamedTuple):
    label: str
    sheet: Sheet
    row: Row
    column: int


def distinct_items(sheets: list[Sheet], kind: str, kinds: Mapping, report: Report) -> Mapping:
    """In the order in which they first appear."""
    uses = [use for sheet in sheets for use in _uses(sheet, kind, kinds, report)]
    spellings = {use.label: spelt_out(use.label) for use in uses}
    rivals = Counter(name for name, _ in {(item_name(label, kind), spelt) for label, spelt in spellings.items()})
    by_name: dict[str, list[_Use]] = {}
    for use in uses:
        name = item_name(use.label, kind)
        if rivals[name] > 1 and spellings[use.label] != plain_name(use.label):
            name = spellings[use.label]
        if name:
            by_name.setdefault(kind + name if name[1:].isdecimal() and name[0] == "_" else name, []).append(use)
    items = Mapping(sheets[0].recipe.file.span)
    for name, (first, *_) in by_name.items():
        key = first.sheet.table.scalar(first.row, first.column, name)
        items.put(key, item := Mapping(key.span))
        if name != first.label:
            item.put(Scalar("label", key.span), Scalar(first.label, key.span, "cell"))
    _report_slips(by_name, report)
    return items


def _uses(sheet: Sheet, kind: str, kinds: Mapping, report: Report) -> Iterator[_Use]:
    shapes = {sheet.column(name): _shape(name.text, kind, kinds) for name in sheet.recipe.names("distinct")}
    means = {column: _means(sheet, column) for column in shapes}
    names = [column for column in sheet.header.filled if plain_name(sheet.header[column]) in ("name", "title")]
    for row in selected_rows(sheet, names[:1], report):
        first = row.filled[0]
        is_title = row.filled == sheet.header.filled[:1] and len(shapes) > 1
        if first in shapes and (is_title or is_total_label(row[first]) and row is sheet.rows[-1]):
            message = f"`{row[first]}` looks like a title or a total, but is read as {a(kind)}"
            hint = f"If it is none, write {sheet.recipe.line('skip', [row[first]])}."
            report.note("sheet", sheet.table.span(row, first), message, hint)
        for column, shape in shapes.items():
            yield from (_Use(label, sheet, row, column) for label in _labels(row[column], shape, means[column]))


def _means(sheet: Sheet, column: int) -> dict[str, str]:
    return {
        form.text.casefold(): "".join(value.text for value in scalars(meaning))
        for heading, forms in sheet.recipe.keys.mapping("means")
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
    parts = [text] if shape == "one" else re.split(r"[,;+\n]" if shape == "bag" else r"[,;/|\n]", text)
    labels = (means.get(part.strip().casefold(), part.strip()) for part in parts)
    if shape == "bag":
        labels = (_COUNT.sub("", label) for label in labels if label.casefold() not in ("0", "free"))
    return [label for label in labels if not is_nothing(label)]


def _report_slips(by_name: dict[str, list[_Use]], report: Report) -> None:
    """Here a misspelt name would be one more item."""
    names = [name for name in by_name if len(name) > 3 and not re.search(r"\d|_.$", name)][:_MOST_COMPARED]
    for name in names:
        label, sheet, row, column = by_name[name][0]
        for other in names:
            if len(by_name[name]) == 1 < len(by_name[other]) and is_slip(name, other):
                meant = by_name[other][0].label
                line = sheet.recipe.line("means", {sheet.reference(column): {label: meant}})
                message = f"`{label}` comes only once, and is very like `{meant}`"
                hint = f"If they are the same, correct the cell, or write {line} for each kind that reads it."
                report.note("sheet", sheet.table.span(row, column), message, hint)
