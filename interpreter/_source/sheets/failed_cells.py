"""Cells whose formula has failed, or was never calculated."""

import re

from ..._base.diagnostics import Report
from ..read.sheets import Row
from .finding import Sheet
from .words import cut, row_numbers

# A spreadsheet writes these to a CSV file in the language of its menus.
_ERROR_VALUE = re.compile(
    r"#[¡¿]?(?:REF|VALUE|NAME|NUM|NULL|DIV/0|ERROR|SPILL|CALC|BEZUG|WERT|ZAHL|VALEUR|NOM|NOMBRE|NUL|VALOR|NÚM|NOME|RIF"
    r"|VALORE|VERW|WAARDE|NAAM|GETAL|DEEL/0|ADR|ARG|NAZWA|LICZBA|DZIEL/0|ССЫЛКА|ССЫЛ|ЗНАЧ|ИМЯ|ЧИСЛО|ДЕЛ/0)[!?]"
    r"|#(?:N/A|N/D|N/B|NV|Н/Д)!?|(?:Err|Fehler|Ошибка) ?:\d{3}"
)
CALCULATE = (
    "A formula has no value until it is calculated: open the sheet in a spreadsheet program, recalculate it "
    "(Ctrl+Shift+F9 in LibreOffice), and save it."
)


def is_error_value(text: str) -> bool:
    return bool(_ERROR_VALUE.fullmatch(text))


def is_formula(text: str) -> bool:
    """What stands in a cell in place of its value."""
    return text.startswith("=") or is_error_value(text)


def has_failed(row: Row, column: int) -> bool:
    return column in row.uncalculated or is_error_value(row[column])


def report_failed(sheet: Sheet, rows: list[Row], column: int, report: Report) -> None:
    """For a column whose cells are taken as they stand, such as the names."""
    if failed := [row for row in rows if has_failed(row, column)]:
        first = failed[0]
        message = f"`{sheet.reference(column)}` has no value in {row_numbers(failed)}, but `{cut(first[column])}`"
        hint = CALCULATE if column in first.uncalculated else "That is a formula that has failed: mend it in the sheet."
        report.error("sheet", sheet.table.span(first, column), message, hint)
