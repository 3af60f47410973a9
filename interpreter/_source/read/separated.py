"""CSV and TSV files."""

import csv
import re
from contextlib import suppress

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse, too_big
from ..._base.source import Source, start_of
from .sheets import Row, Table, cell_text
from .text import decode

_SEPARATORS = ",;\t|"


def separated_tables(data: bytes, name: str, encoding: str = "") -> list[Table]:
    """The table for each separator that the file may use. Its headings will tell which is the right one."""
    text = _text(data, name, encoding)
    declared = re.match(r'"?sep=([^"])"?\n', text)
    separators = [declared[1]] if declared else [one for one in _SEPARATORS if one == "," or one in text]
    source = Source(name, "")
    lines = [f"{line}\n" for line in text.split("\n")]
    return [Table(source, _rows(lines, separator, name), separator=separator) for separator in separators]


def _text(data: bytes, name: str, encoding: str) -> str:
    """`encoding` is for a file that is not Unicode. Used on one that was saved again as UTF-8, it would garble it."""
    with suppress(RulesError):
        if _is_text(text := decode(data, name).text):
            return text
    text = decode(data, name, encoding).text
    if not _is_text(text):
        raise refuse("encoding", start_of(name), "this sheet is not saved as UTF-8", 'Save it as "CSV UTF-8".')
    return text


def _is_text(text: str) -> bool:
    """UTF-16 with no byte-order mark can pass for UTF-8, with a zero beside each line break."""
    return "\n\0" not in text and "\0\n" not in text


def _rows(lines: list[str], separator: str, name: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows: list[Row] = []
    number = first_line = cells = 0
    try:
        for number, texts in enumerate(reader, 1):
            row = Row(number, [cell_text(text) for text in texts])
            own_lines = lines[first_line : reader.line_num]
            first_line = reader.line_num
            if any("\n" in text for text in texts) and not _is_well_quoted(own_lines, separator):
                row.open_quote = max(column for column, text in enumerate(texts) if "\n" in text)
            if filled := row.filled:
                rows.append(row)
                cells += filled[-1] + 1
            if cells > limits.CELLS.value:
                raise too_big(limits.CELLS, start_of(name), "this sheet", "Keep the items in a sheet of their own.")
    except csv.Error:  # a cell of over 100,000 characters
        rows.append(Row(number + 1, ["…\n…"], open_quote=0))
    return rows


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    tidied = [re.sub(rf'" +(?=[\n{re.escape(separator)}])', '"', line) for line in lines]
    try:
        list(csv.reader(tidied, delimiter=separator, skipinitialspace=separator != " ", strict=True))
    except csv.Error:
        return False
    return True
