"""Finds the table in a sheet that no rules describe yet."""

import re
from pathlib import Path
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import RulesError, UsageError
from ..._base.wording import listed
from ..._source.merge.files import shown
from ..._source.read.separated import separated_tables
from ..._source.read.sheets import SUFFIXES, Row, Table
from ..._source.read.text import read_bytes
from ..._source.read.workbook import workbook_tables
from ..._source.sheets.cells import whole_number
from ..._source.sheets.finding import two_rows
from ..._source.sheets.words import folded, squashed


class Layout(NamedTuple):
    """`tabs` and `encoding` are empty where the rules need not name them."""

    data: bytes
    header: Row
    rows: list[Row]
    tabs: list[str]
    encoding: str
    other_tabs: list[str]
    """Those that have rows and are left out."""


def layout_of(path: Path) -> Layout:
    if not path.is_file():
        raise UsageError(f"There is no file called {path}.")
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"--cards takes a file that ends in {listed(SUFFIXES, 'or')}. Save a copy as one of those.")
    data, encoding = read_bytes(path, shown(path), limits.SHEET_SIZE), ""
    if path.suffix.lower() == ".xlsx":
        tables = workbook_tables(data, shown(path))
    else:
        try:
            tables = separated_tables(data, shown(path))
        except RulesError:
            # Cyrillic words are all letters beyond ASCII, and Western ones have one here and there.
            encoding = "windows-1251" if re.search(rb"[\xc0-\xff]{4}", data) else "windows-1252"
            tables = separated_tables(data, shown(path), encoding)
    parts = {table: _parts(table) for table in tables if table.rows and not table.is_hidden}
    if not any(rows for _, rows in parts.values()):
        raise UsageError(f"{path} has no cards. It needs a row of headings, and below that a row for each card.")

    def merit(table: Table) -> tuple[bool, bool, int]:
        header, rows = parts[table]
        cells = sum(len(row.filled) for row in rows if len(row.texts) <= len(header.texts) or table.tab)
        return bool(rows), squashed(table.tab) == "card", cells * (len(header.filled) > 1)

    best = max(parts, key=merit)
    header = parts[best][0]
    alike = [table for table in parts if list(map(folded, parts[table][0].texts)) == list(map(folded, header.texts))]
    chosen = alike if best.tab and squashed(best.tab) != "card" else [best]
    tabs = [table.tab for table in chosen] if best.source.tab else []
    rows = [row for table in chosen for row in parts[table][1]]
    if best.tab and any(text.startswith("=") for row in rows for text in row.texts):
        raise UsageError(f"{path} has formulas with no value yet. Open it in a spreadsheet program, and save it.")
    others = [table.tab for table in parts if table.tab and table not in chosen and parts[table][1]]
    return Layout(data, header, rows, tabs, encoding, others)


def _parts(table: Table) -> tuple[Row, list[Row]]:
    """The headings are the first row of words that is about as wide as the rows below it."""
    widths = sorted(len(row.filled) for row in table.rows[:100])
    usual = widths[len(widths) * 3 // 4]
    for at, row in enumerate(table.rows[:30]):
        words = sum(whole_number(row[column]) is None for column in row.filled)
        if 2 * words > max(usual, len(row.filled)):
            if both := two_rows(row, table.rows[at + 1 : at + 2]):
                return both, table.rows[at + 2 :]
            return row, [other for other in table.rows[at + 1 :] if other.texts != row.texts]
    return table.rows[0], []
