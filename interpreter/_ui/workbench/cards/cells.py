"""Changes cells of a CSV or TSV file, and leaves every other byte alone."""

import re
from typing import NamedTuple

from ...._source.read.sheets import Row
from ..raw_text import BYTE_ORDER_MARK, LINE_END, codec_of, usual_line_end


class RowChange(NamedTuple):
    """`cells` are by column. They go into the row, or if `is_new` into a new row below it."""

    row: Row
    cells: dict[int, str]
    is_new: bool


class _RawRow(NamedTuple):
    cells: list[str]
    end: str


def with_changes(data: bytes, separator: str, encoding: str, changes: list[RowChange]) -> bytes:
    """Raises UnicodeError if the file's encoding lacks a character."""
    codec = codec_of(data, encoding)
    raw = data.decode(codec)
    rows = _raw_rows(raw.removeprefix(BYTE_ORDER_MARK), separator)
    added: dict[int, list[str]] = {}
    for row, cells, is_new in changes:
        old = rows[row.number - 1].cells
        own = [""] * len(old) if is_new else old
        for column, text in cells.items():
            at = _raw_column(old, row, column)
            own += [""] * (at + 1 - len(own))
            own[at] = _raw_cell(text, own[at], separator)
        if is_new:
            added.setdefault(row.number, []).append(separator.join(own))
    parts = [BYTE_ORDER_MARK] if raw.startswith(BYTE_ORDER_MARK) else []
    for number, (own, end) in enumerate(rows, 1):
        parts += [(end or usual_line_end(raw)).join([separator.join(own), *added.get(number, ())]), end]
    return "".join(parts).encode(codec)


def _raw_rows(raw: str, separator: str) -> list[_RawRow]:
    """Python's reader does not tell where a cell stands, nor how it was quoted."""
    mark = re.escape(separator)
    pattern = re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{mark}\r\n]*)({mark}|{LINE_END}|\Z)')
    rows = []
    cells = []
    for found in pattern.finditer(raw):
        cells.append(found[1])
        if found[2] != separator:
            rows.append(_RawRow(cells, found[2]))
            cells = []
    return rows


def _raw_column(cells: list[str], row: Row, column: int) -> int:
    """Where runs of tabs line the columns up, only the filled cells count."""
    filled = [at for at, cell in enumerate(cells) if cell.strip()]
    return filled[column] if len(cells) > len(row.texts) == len(filled) > column else column


def _raw_cell(text: str, old: str, separator: str) -> str:
    """With the spaces and the quotes that the old cell had."""
    padding = old[: len(old) - len(old.lstrip(" "))]
    if old.lstrip(" ").startswith('"') or re.search(f'["\n{re.escape(separator)}]', text):
        return padding + '"' + text.replace('"', '""') + '"'
    return padding + text + old[len(padding) + len(old.strip(" ")) :]
