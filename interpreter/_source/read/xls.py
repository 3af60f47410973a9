"""Excel's older .xls workbooks, through xlrd."""

import io
from typing import Any

import xlrd

from .number_format import format_date, format_number
from .tab import CellBudget, Tab


def read_tabs(data: bytes, budget: CellBudget) -> list[Tab]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    return [_read_tab(book, sheet, budget) for sheet in book.sheets()]


def _read_tab(book: Any, sheet: Any, budget: CellBudget) -> Tab:
    tab = Tab(sheet.name, sheet.visibility != 0, budget)
    for at in range(sheet.nrows):
        budget.spend(empty=max(1, sheet.row_len(at)))
        for column, cell_type in enumerate(sheet.row_types(at)):
            if cell_type not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                _put(tab, at + 1, column, sheet.cell(at, column), book)
    for at, info in sheet.rowinfo_map.items():
        if info.hidden:
            tab.hide(at + 1)
    for top, bottom, left, right in sheet.merged_cells:
        tab.merge(range(top + 1, bottom + 1), range(left, right))
    return tab


def _put(tab: Tab, number: int, column: int, cell: Any, book: Any) -> None:
    style = book.xf_list[cell.xf_index]
    code = book.format_map[style.format_key].format_str or ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        tab.put_truth(number, column, bool(cell.value))
    elif cell.ctype == xlrd.XL_CELL_NUMBER:
        tab.put_number(number, column, cell.value, format_number(cell.value, code))
    elif cell.ctype == xlrd.XL_CELL_DATE:
        date = xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.value < 1:  # only a time of day
            tab.put_text(number, column, format_date(date, code))
        else:
            tab.put_date(number, column, date, format_date(date, code))
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        tab.put_text(number, column, xlrd.error_text_from_code.get(cell.value, "#N/A"))
    elif cell.value == "" and not book.user_name and not any(book.countries):
        # A spreadsheet program records those two. The library xlwt does not, and gives every formula empty text.
        tab.put_uncalculated(number, column, "")
    else:
        tab.put_text(number, column, cell.value)
    if book.font_list[style.font_index].struck_out:
        tab.strike(number, column)
