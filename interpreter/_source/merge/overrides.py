"""A value that the rules write over a sheet's. `sheet_had` keeps what the cell held, to notice a later edit."""

from typing import TYPE_CHECKING

from ..._base.diagnostics import Report
from ..read.nodes import Mapping
from ..read.sheets import Cell

if TYPE_CHECKING:
    from ..sheets.naming import NamedRow

SHEET_HAD = "sheet_had"


def cells_of(row: "NamedRow", key: str) -> str:
    """The text of a field's cell, or of the filled cells of its entries, as in `reed 2, slate 1`."""
    cells = sorted(
        (target.part, row.row[column]) for target, column in row.columns.targets.items() if target.key == key
    )
    return ", ".join(f"{part} {text}".strip() for part, text in cells if text)


def check_overrides(document: Mapping, rows: dict[tuple[str, str], "NamedRow"], report: Report) -> None:
    """Takes each `sheet_had` out of the document."""
    for kind, declaration in document.mapping("kinds"):
        if not isinstance(declaration, Mapping) or SHEET_HAD in declaration.mapping("fields"):
            continue
        for name, item in declaration.mapping("items"):
            if isinstance(item, Mapping) and isinstance(had := item.get(SHEET_HAD), Mapping):
                item.pop(SHEET_HAD)
                if row := rows.get((kind.text, name.text)):
                    _check_item(item, had, row, report)


def _check_item(item: Mapping, had: Mapping, row: "NamedRow", report: Report) -> None:
    for key, _ in had:
        value = item.get(key.text)
        now = cells_of(row, key.text)
        if (
            value is None
            or isinstance(value.span.within, Cell)
            or now in (had.text(key.text), item.text(key.text) or None)
        ):
            continue
        before, after = (f"`{text}`" if text else "nothing" for text in (had.text(key.text), now))
        message = (
            f"the sheet's `{key.text}` of `{row.name}` has changed from {before} to {after}, and this overrides it"
        )
        hint = (
            f"To use the sheet's value, delete `{key.text}` here. To keep this one, write {after} under `{SHEET_HAD}`. "
            "In the workbench, the card has a button for each."
        )
        report.doubt("sheet", item.key(key.text).span, message, hint)
