"""`charon export`: a kind as a sheet that `items: {from: ...}` reads back the same."""

import csv
import io
from collections.abc import Iterable

from ..._base import extras
from ..._base.diagnostics import UsageError
from ..._base.wording import suggest
from ..._compiler.checked import Checked
from ..._model.types import Item, Kind
from ..._source.read.nodes import Mapping, scalars
from ..._source.read.sheets import FORMULA_STARTS
from ..._source.sheets.fields import POWERS
from .show import constant_data, flat

Cell = object
EXPORT_SUFFIXES = (".csv", ".tsv", ".xlsx")


def _looks_like_a_formula(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)


def harmless(cell: Cell) -> Cell:
    """Puts an apostrophe before text that a spreadsheet would run as a formula. Reading a sheet takes it off again."""
    return f"'{cell}" if _looks_like_a_formula(cell) else cell


def text_encoding(text: str) -> str:
    """Without a byte-order mark, Excel takes UTF-8 for an older encoding."""
    return "utf-8" if text.isascii() else "utf-8-sig"


def sheet_of(source: Checked, name: str) -> list[list[Cell]]:
    rules = source.rules
    declared = source.document.mapping("kinds")
    if name not in declared:
        raise UsageError(f"The game has no kind `{name}` under `kinds`. {suggest(name, declared.entries)}")
    kind = rules.kinds[name].as_written
    details = declared.mapping(name).mapping("items")
    rows: list[dict[str, Cell]] = []
    is_counted = bool(kind.copies_by_players) or "copies" in declared.mapping(name)
    for at, item in enumerate(kind.items):
        row: dict[str, Cell] = {"id" if "name" in kind.fields else "name": item.name, "label": item.label}
        for key, field in kind.fields.items():
            value = None if field.generated else constant_data(field.type, field.values[at])
            if isinstance(value, dict):
                row |= {f"{key}.{other.name}": value.get(other.name, 0) for other in field.type.kind.items}
            elif isinstance(value, list):
                # An empty cell would be read as the default, so there an empty list is a lone comma.
                has_default = "default" in declared.mapping(name).mapping("fields").mapping(key)
                row[key] = ", ".join(map(flat, value)) or ("," if has_default else "")
            elif value is not None:
                row[key] = flat(value) if isinstance(value, bool) else value
        # A count that is an expression stays in the rules: a sheet holds only numbers.
        written = details.mapping(item.name).scalar("copies")
        copies = item.copies if not is_counted or written and written.number is not None else ""
        row |= {"copies": copies} | _words(item, details.mapping(item.name), kind)
        rows.append(row | dict(_powers(details.mapping(item.name))))
    defaults = {"copies": "" if is_counted else 1, "doc": ""}
    if all(item.name == item.name.lower().strip("_") and "__" not in item.name for item in kind.items):
        defaults["label"] = ""
    headings = [
        key
        for key in {key: None for row in rows for key in row}
        if key not in defaults or any(row[key] != defaults[key] for row in rows)
    ]
    return [list(headings), *([row.get(key, "") for key in headings] for row in rows)]


def _words(item: Item, details: Mapping, kind: Kind) -> dict[str, Cell]:
    words: dict[str, Cell] = {"text": item.text} if item.text else {}
    if "forms" in details and "forms" not in kind.fields:
        words["forms"] = ", ".join(form.text for form in scalars(details.get("forms")))
    return words | {"doc": item.doc.removeprefix(item.text.strip()).removeprefix("\n") if item.text else item.doc}


def _powers(item: Mapping) -> Iterable[tuple[str, str]]:
    return (
        (f"{power}.{key.text}", "\n".join(text.text.strip() for text in scalars(node)))
        for power in POWERS
        for key, node in item.mapping(power)
    )


def sheet_bytes(rows: list[list[Cell]], suffix: str) -> bytes:
    if suffix != ".xlsx":
        writer = csv.writer(text := io.StringIO(), delimiter="\t" if suffix == ".tsv" else ",")
        writer.writerows(map(harmless, row) for row in rows)
        return text.getvalue().encode(text_encoding(text.getvalue()))
    extras.require("xlsx", "Writing a workbook", "openpyxl")
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = book.worksheets[0].cell(number, column)
            cell.value = value if isinstance(value, int) else ILLEGAL_CHARACTERS_RE.sub("", str(value))
            if isinstance(value, str):
                cell.data_type = "s"
            if _looks_like_a_formula(value):
                cell.quotePrefix = True  # it stays text when it is edited, and shows no apostrophe
    try:
        book.save(data := io.BytesIO())
    except Exception as error:  # its temporary files failed; with lxml, that is no OSError
        raise OSError(getattr(error, "strerror", None) or str(error)) from error
    return data.getvalue()
