"""Excel's .xlsx workbooks, through openpyxl.

Its streaming reader gives values and styles. Only its full reader tells of hidden rows and merged cells, and that makes
an object for each cell of a merged range, which can take hours. So those are taken from the workbook's XML.
"""

import datetime
import io
import posixpath
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from .number_format import format_date, format_number
from .tab import CellBudget, Tab

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_TRUE = ("1", "true")


def read_tabs(data: bytes, budget: CellBudget) -> list[Tab]:
    archive = budget.archive(data)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    paths, is_stale = _contents(archive)
    tabs = []
    for sheet in book.worksheets:
        tab = Tab(sheet.title, sheet.sheet_state != "visible", budget)
        _read_cells(sheet, tab)
        _read_structure(archive.read(paths[sheet.title]), tab, is_stale)
        tabs.append(tab)
    return tabs


def _read_cells(sheet: Any, tab: Tab) -> None:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, cells in enumerate(sheet.iter_rows(), 1):
        tab.budget.spend(empty=max(1, len(cells)))
        for column, cell in enumerate(cells):
            if cell.value is not None:
                _put(tab, number, column, cell)
                if cell.font and cell.font.strike:
                    tab.strike(number, column)


def _put(tab: Tab, number: int, column: int, cell: Any) -> None:
    value = cell.value
    code = cell.number_format or ""
    if isinstance(value, bool):
        tab.put_truth(number, column, value)
    elif isinstance(value, int | float):
        tab.put_number(number, column, value, format_number(value, code))
    elif isinstance(value, datetime.datetime):
        tab.put_date(number, column, value, format_date(value, code))
    elif isinstance(value, datetime.time):
        tab.put_text(number, column, format_date(datetime.datetime.combine(datetime.date.min, value), code))
    else:
        text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), str(value))
        tab.put_text(number, column, text, is_verbatim=bool(cell.style_array.quotePrefix))


def _contents(archive: zipfile.ZipFile) -> tuple[dict[str, str], bool]:
    """The path of each tab's XML, and whether the workbook asks to be calculated when it is opened."""
    book_path = next(path for link, path in _links(archive, "") if link.get("Type", "").endswith("/officeDocument"))
    by_id = {link.get("Id"): path for link, path in _links(archive, book_path)}
    book = ElementTree.fromstring(archive.read(book_path))
    paths = {
        sheet.get("name", ""): by_id.get(value, "")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }
    return paths, any(settings.get("fullCalcOnLoad") in _TRUE for settings in book.iterfind("{*}calcPr"))


def _links(archive: zipfile.ZipFile, part: str) -> list[tuple[ElementTree.Element, str]]:
    """The relationships of a part, each with the path of its target."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    return [(link, posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")) for link in links]


def _read_structure(xml: bytes, tab: Tab, is_stale: bool) -> None:
    number = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        tag = element.tag.rpartition("}")[2]
        if tag == "row":
            number = int(float(element.get("r", number + 1)))
            for at, cell in enumerate(element):
                formula = cell.findtext("{*}f") if len(cell) else None
                if formula is not None and _is_uncalculated(cell, is_stale):
                    place = cell.get("r")
                    tab.put_uncalculated(number, coordinate_to_tuple(place)[1] - 1 if place else at, formula)
            if element.get("hidden") in _TRUE:
                tab.hide(number)
            element.clear()
        elif tag == "mergeCell":
            left, top, right, bottom = (edge or 1 for edge in range_boundaries(element.get("ref", "A1")))
            tab.merge(range(top, bottom + 1), range(left - 1, right))


def _is_uncalculated(cell: ElementTree.Element, is_stale: bool) -> bool:
    """A library that writes a formula stores no value for it, or stores 0 and asks for a calculation."""
    value = cell.findtext("{*}v")
    if not value:
        return cell.get("t") not in ("str", "inlineStr")
    return is_stale and value == "0" and cell.get("t", "n") == "n"
