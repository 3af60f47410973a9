"""CSV and TSV files."""

import csv
import re

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse, too_big
from ..._base.source import Source, start_of
from .sheets import Row, Table, cell_text
from .text import decode, source_of

_SEPARATORS = ",;\t|"


def separated_tables(data: bytes, name: str, older_encoding: str = "") -> list[Table]:
    """The table for each separator that the file may use. Its headings will tell which is the right one."""
    text = _text(data, name, older_encoding)
    declared = re.match(r'"?sep=([^"])"?\n', text)
    separators = [declared[1]] if declared else [one for one in _SEPARATORS if one == "," or one in text]
    source, lines = Source(name, ""), [f"{line}\n" for line in text.split("\n")]
    return [Table(source, _rows(lines, separator, name), separator=separator) for separator in separators]


def _text(data: bytes, name: str, older_encoding: str) -> str:
    """Unicode comes first, so that the rules still fit when the sheet is saved again in that."""
    try:
        return decode(data, name).text
    except RulesError:
        if not older_encoding:
            raise
    try:
        return source_of(data.decode(older_encoding), name).text
    except UnicodeDecodeError:
        message = f"this sheet is saved neither as UTF-8 nor as {older_encoding}"
        raise refuse("encoding", start_of(name), message, "Name another `encoding` under `from`.") from None


def _rows(lines: list[str], separator: str, name: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows: list[Row] = []
    number = first_line = cells = 0
    try:
        for number, texts in enumerate(reader, 1):
            row = Row(number, [cell_text(text) for text in texts])
            own_lines, first_line = lines[first_line : reader.line_num], reader.line_num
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
