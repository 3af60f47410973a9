"""`charon export`: a kind as a sheet that `items: {from: ...}` reads back the same."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from ..._base import extras
from ..._base.diagnostics import UsageError
from ..._base.wording import suggest
from ..._compiler.checked import Checked
from ..._source.read.nodes import Mapping, scalars
from ..._source.read.sheets import FORMULA_STARTS
from ..._source.sheets.fields import POWERS
from .show import constant_data, flat

Cell = object


def harmless(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which reading takes off again."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def sheet_of(source: Checked, name: str) -> list[list[Cell]]:
    rules, declared = source.rules, source.document.mapping("kinds")
    if name not in declared:
        raise UsageError(f"The game has no kind `{name}` under `kinds`. {suggest(name, declared.entries)}")
    kind, details = rules.kinds[name].as_written, declared.mapping(name).mapping("items")
    rows: list[dict[str, Cell]] = []
    is_counted = bool(kind.copies_by_players) or "copies" in declared.mapping(name)
    for at, item in enumerate(kind.items):
        row: dict[str, Cell] = {"id" if "name" in kind.fields else "name": item.name, "label": item.label}
        for key, field in kind.fields.items():
            value = None if field.generated else constant_data(field.type, field.values[at])
            if isinstance(value, dict):
                row |= {f"{key}.{other.name}": value.get(other.name, 0) for other in field.type.kind.items}
            elif isinstance(value, list):
                row[key] = ", ".join(map(flat, value)) or "," * (
                    "default" in declared.mapping(name).mapping("fields").mapping(key)
                )
            elif value is not None:
                row[key] = flat(value) if isinstance(value, bool) else value
        # What is worked out stays in the rules: a sheet holds only numbers.
        written = details.mapping(item.name).scalar("copies")
        copies = item.copies if not is_counted or written and written.number is not None else ""
        rows.append(row | {"copies": copies, "doc": item.doc} | dict(_powers(details.mapping(item.name))))
    dull = {"copies": "" if is_counted else 1, "doc": ""} | (
        {"label": ""}
        if all(item.name == item.name.lower().strip("_") and "__" not in item.name for item in kind.items)
        else {}
    )
    headings = [
        key
        for key in {key: None for row in rows for key in row}
        if key not in dull or any(row[key] != dull[key] for row in rows)
    ]
    return [list(headings), *([harmless(row.get(key, "")) for key in headings] for row in rows)]


def _powers(item: Mapping) -> Iterable[tuple[str, str]]:
    return (
        (f"{power}.{key.text}", "\n".join(text.text.strip() for text in scalars(node)))
        for power in POWERS
        for key, node in item.mapping(power)
    )


def sheet_bytes(rows: list[list[Cell]], suffix: str) -> bytes:
    if suffix != ".xlsx":
        csv.writer(text := io.StringIO(), delimiter="\t" if suffix == ".tsv" else ",").writerows(rows)
        # Without a byte-order mark, Excel takes UTF-8 for an older encoding.
        return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")
    extras.require("xlsx", "Writing a workbook", "openpyxl")
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    for row in rows:
        book.worksheets[0].append(
            [ILLEGAL_CHARACTERS_RE.sub("", cell) if isinstance(cell, str) else cell for cell in row]
        )
    book.save(data := io.BytesIO())
    return data.getvalue()
