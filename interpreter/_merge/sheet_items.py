"""`items: {from: cards.csv}`: a row an item, a column a field."""

import re
from collections.abc import Iterable

from .._base.diagnostics import Report, refuse
from .._base.source import start_of
from .._base.wording import closest, listed
from .._read.nodes import Mapping, Node, Scalar, Sequence, name_from_label
from .._read.sheets import Row

POWERS = ("effects", "modifies", "moves")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "x", "1"), "true") | dict.fromkeys(("false", "no", "n", "0"), "false")
_Column = tuple[Scalar, Scalar | None]
"""The key that a column fills and, for a bag or a power, the key inside it."""


def items_from(tables: Iterable[list[Row]], file: str, kind: str, fields: Mapping, report: Report) -> Mapping:
    types = {key.text: _type_of(value) for key, value in fields} | {"copies": "int", "label": "", "doc": ""}
    header, rows, name_column = _find_header(tables, file, kind, types)
    columns = _columns(header, name_column, types, report)
    filled = {key.text for key, _ in columns.values()}
    for key, value in fields:
        if key.text not in filled and not (isinstance(value, Mapping) and "default" in value):
            heading = f"{key.text}.<item>" if types[key.text].startswith("bag") else key.text
            hint = f"Add a column headed `{heading}`, or give the field a `default`."
            raise refuse("sheet", header[0].span, f"the sheet has no column for `{key.text}`", hint)
    items = Mapping(header[0].span)
    for row in rows:
        if [cell.text for cell in row] == [cell.text for cell in header]:
            continue
        cells = {index: row[index] for index in columns if index < len(row) and row[index].text}
        if name_column >= len(row) or not name_from_label(row[name_column].text):
            if cells:
                report.error("sheet", next(iter(cells.values())).span, "this row has no name", "Name it, or empty it.")
            continue
        label = row[name_column]
        name = label.text if "label" in filled and label.text.isidentifier() else name_from_label(label.text)
        item = Mapping(label.span)
        if name != label.text:
            item.put(Scalar("label", label.span), label)
        for index, (key, part) in columns.items():
            if index in cells:
                _fill(item, key, part, cells[index], types.get(key.text, ""))
            elif types.get(key.text) == "int" and key.text in fields and "default" not in fields.mapping(key.text):
                item.put(key, Scalar("0", label.span))
        if name in items:
            first = [(items.key(name).span, "first written here")]
            report.error("duplicate", label.span, f"`{name}` has two rows", "Rename one, or use `copies`.", first)
        items.put(Scalar(name, label.span, "cell"), item)
    return items


def _type_of(field: Node) -> str:
    return field.text("type") if isinstance(field, Mapping) else field.text if isinstance(field, Scalar) else ""


def _find_header(
    tables: Iterable[list[Row]], file: str, kind: str, types: dict[str, str]
) -> tuple[Row, list[Row], int]:
    """The row with a name column and the most known headings, over every way to read the file."""
    names = [name for name in ("name", f"{kind}_name", kind, "id") if name not in types]
    found: list[tuple[int, Row, list[Row], int]] = []
    for rows in tables:
        for number, row in enumerate(rows[:30]):
            headings = [name_from_label(cell.text) for cell in row]
            if name := next((name for name in names if name in headings), None):
                known = sum(_column(cell, types) is not None for cell in row)
                found.append((known, row, rows[number + 1 :], headings.index(name)))
    if not found:
        hint = f"Above the items, put a row of headings: {listed(['name', *list(types)[:-3]])}."
        raise refuse("sheet", start_of(file), "this sheet has no column headed `name`", hint)
    return max(found, key=lambda candidate: candidate[0])[1:]


def _column(cell: Scalar, types: dict[str, str]) -> _Column | None:
    heading = name_from_label(cell.text)
    for field in types:
        if heading == name_from_label(field):
            return Scalar(field, cell.span), None
    for field, type_ in types.items():
        if type_.startswith("bag") and heading.startswith(prefix := f"{name_from_label(field)}_"):
            return Scalar(field, cell.span), Scalar(heading.removeprefix(prefix), cell.span, "cell")
    power, _, part = cell.text.partition(".")
    if power.lower() in POWERS and part:
        return Scalar(power.lower(), cell.span), Scalar(part.strip(), cell.span, "cell")
    return None


def _columns(header: Row, name_column: int, types: dict[str, str], report: Report) -> dict[int, _Column]:
    columns: dict[int, _Column] = {}
    seen = set()
    for index, cell in enumerate(header):
        if index != name_column and (column := _column(cell, types)):
            if (heading := name_from_label(cell.text)) in seen:
                report.error("duplicate", cell.span, f"two columns are headed `{cell.text}`", "Rename or delete one.")
            seen.add(heading)
            columns[index] = column
    unfilled = [field for field in types if field not in seen and field not in ("label", "doc")]
    for index, cell in enumerate(header):
        first, *rest = re.split(r"[. ]+", cell.text.lower(), maxsplit=1)
        guess = closest(first, [field for field in unfilled if types[field].startswith("bag") == bool(rest)])
        if index != name_column and index not in columns and guess:
            hint = f"Did you mean `{'.'.join([guess, *rest])}`? If the column holds notes, head it `notes`."
            raise refuse("sheet", cell.span, f"no field is called `{cell.text}`", hint)
    return columns


def _fill(item: Mapping, key: Scalar, part: Scalar | None, cell: Scalar, type_: str) -> None:
    value: Node = cell
    if type_ == "int" or part and type_.startswith("bag"):
        whole = re.fullmatch(r"([-+]?\d+)[.,]00?", text := cell.text.replace("−", "-"))
        value = Scalar(whole[1] if whole else text, cell.span, "cell")
    elif type_ == "bool":
        value = Scalar(_TRUTHS.get(cell.text.lower(), cell.text), cell.span, "cell")
    elif type_.startswith(("set ", "list ", "bag ")):
        names = [name.strip() for name in re.split("[,;\n]", cell.text)]
        value = Sequence([Scalar(name, cell.span, "cell") for name in names if name], cell.span)
    if part is None:
        item.put(key, value)
    else:
        inner = item.mapping(key.text)
        inner.put(part, value)
        item.put(key, inner)
