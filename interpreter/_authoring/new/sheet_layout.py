"""Reads a card list that no rules describe yet, as one table."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import RulesError, UsageError
from ..._base.wording import listed
from ..._source.merge.files import shown
from ..._source.read.separated import separated_tables
from ..._source.read.sheets import SUFFIXES, WORKBOOK_SUFFIXES, Row, Table
from ..._source.read.text import read_bytes
from ..._source.read.workbook import workbook_tables
from ..._source.sheets.words import cut, folded, quoted
from .questions import Answers, Question
from .sheet_header import HeadedTable, headed_table, is_name_heading, is_usual_heading
from .sheet_tabs import chosen_tabs

_ENCODINGS = {
    "windows-1252": "Western Europe and the Americas",
    "windows-1250": "Central Europe",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "mac-roman": "older Macs",
    "cp932": "Japanese",
    "gb18030": "simplified Chinese",
    "big5": "traditional Chinese",
    "cp949": "Korean",
}


class TabGroup(NamedTuple):
    """Tabs with the same headings. `columns` maps a column of the joined table to its column in these tabs."""

    tabs: list[str]
    header: Row
    has_headings: bool
    columns: dict[int, int]


class SheetLayout(NamedTuple):
    """`header` has the headings of all the `parts`, and each of `sections` the rows of one tab under those."""

    data: bytes
    encoding: str
    separator: str
    header: Row
    sections: list[tuple[TabGroup, list[Row]]]
    parts: list[TabGroup]
    other_tabs: list[str]
    """The tabs that have rows and are left out."""


def layout_of(path: Path, answers: Answers) -> SheetLayout:
    if not path.is_file():
        raise UsageError(f"There is no file called {path}.")
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"--cards takes a file that ends in {listed(SUFFIXES, 'or')}. Save a copy as one of those.")
    data = read_bytes(path, shown(path), limits.SHEET_SIZE)
    is_a_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    encoding = "" if is_a_workbook else _encoding(data, shown(path), answers)
    tables = workbook_tables(data, shown(path)) if is_a_workbook else separated_tables(data, shown(path), encoding)
    if not is_a_workbook:
        tables = [max(tables, key=_regularity)]
        _refuse_colons(tables[0], path)
    bodies = [body for table in tables if table.rows and (body := headed_table(table)).rows]
    if not bodies:
        raise UsageError(f"{path} has no cards. It needs a row of headings, and below that a row for each card.")
    chosen = chosen_tabs(bodies, answers) if is_a_workbook else bodies
    others = [body.table.tab for body in bodies if body.table not in [one.table for one in chosen]]
    chosen = [_with_headings_settled(body, answers) for body in chosen]
    for body in chosen:
        _refuse_other_shapes(body, path)
    header, sections = _joined(chosen)
    parts = list({id(part): part for part, _ in sections}.values())
    return SheetLayout(data, encoding, tables[0].separator, header, sections, parts=parts, other_tabs=others)


def _encoding(data: bytes, name: str, answers: Answers) -> str:
    try:
        separated_tables(data, name)
    except RulesError as error:
        if error.diagnostics[0].code != "encoding":
            raise
    else:
        return ""
    choices = {}
    for encoding, where in ({"utf-16-le": "Unicode", "utf-16-be": "Unicode"} if b"\0" in data else _ENCODINGS).items():
        with suppress(UnicodeDecodeError):
            words = re.findall(r"\w*[^\0-\x7f]\w*", data.decode(encoding)[:100_000])
            choices[encoding] = f"{where}: {quoted(list(dict.fromkeys(words))[:3])}"
    if not choices:
        raise UsageError(f'{name} is not a text file that can be read. Save it as "CSV UTF-8".')
    return answers.one(Question("encoding", f"{name} is not saved as UTF-8. Which of these shows its words?", choices))


def _regularity(table: Table) -> tuple[int, int]:
    """A score for a separator. The right one gives most rows the same number of cells."""
    widths = Counter(len(row.texts) for row in table.rows if len(row.texts) > 1)
    if 2 * widths.total() <= len(table.rows):
        return 0, 0
    width, count = widths.most_common(1)[0]
    return count + widths.total(), width


def _refuse_colons(table: Table, path: Path) -> None:
    counts = {row[0].count(":") for row in table.rows}
    if len(table.rows) > 2 and len(table.rows[0].texts) == 1 and len(counts) == 1 and counts != {0}:
        raise UsageError(f"{path} seems to have `:` between its cells. If so, add the line `sep=:` at its top.")


def _with_headings_settled(body: HeadedTable, answers: Answers) -> HeadedTable:
    if body.has_headings is not None and "headings" not in answers:
        return body
    first = headed_table(body.table, has_headings=True).header
    where = f" of the tab `{body.table.tab}`" if body.table.source.tab else ""
    text = f"Row {first.number}{where} has {quoted([first[column] for column in first.filled])}. Are these headings?"
    answer = answers.one(Question("headings", text, {"yes": "they are", "no": "the list has no headings"}))
    return headed_table(body.table, has_headings=answer == "yes")


def _refuse_other_shapes(body: HeadedTable, path: Path) -> None:
    if not body.has_headings:
        return
    where = f"The tab `{body.table.tab}` of {path}" if body.table.source.tab else str(path)
    headed = body.header.filled
    headings = [folded(body.header[column]) for column in headed]
    down = [row[headed[0]] for row in body.rows]
    is_turned = 2 * sum(map(is_usual_heading, down)) > len(down) > 1 and len(set(down)) == len(down)
    if is_turned and len(headed) > 2 and not any(map(is_usual_heading, headings[1:])):
        raise UsageError(f"{where} has a column for each card. Transpose it, so that each card has a row.")
    names = [at for at, heading in enumerate(headings) if is_name_heading(heading)]
    pairs = [tuple(headings[at : at + 2]) for at in names]
    if len(set(pairs)) < len(pairs):
        raise UsageError(f"{where} has tables side by side. Put one below the other, or each in a tab of its own.")
    telling = [headed[0], *(headed[at] for at in names[:1])]
    for row in body.rows:
        repeats = any(folded(row[column]) == folded(body.header[column]) for column in telling)
        if repeats and len(row.filled) > 1 and not any(text.isdecimal() for text in row.texts):
            raise UsageError(
                f"{where} starts another table in row {row.number}, `{cut(', '.join(filter(None, row.texts)))}`. "
                "Give it the same headings as the first, or a tab of its own."
            )


def _joined(bodies: list[HeadedTable]) -> tuple[Row, list[tuple[TabGroup, list[Row]]]]:
    """Joins the tabs into one table, matching their columns by heading."""
    header = Row(bodies[0].header.number, [])
    joined_columns: dict[tuple[str, int], int] = {}
    parts: dict[tuple[str, ...], TabGroup] = {}
    sections = []
    for body in bodies:
        seen: Counter[str] = Counter()
        columns = {}
        for column in range(max(len(row.texts) for row in (body.header, *body.rows))):
            heading = body.header[column]
            key = "name" if is_name_heading(heading) else folded(heading)
            seen[key] += 1
            if joined_columns.setdefault((key, seen[key]), len(joined_columns)) == len(header.texts):
                header.texts.append(heading)
            columns[joined_columns[key, seen[key]]] = column
        same = tuple(body.header[column] for column in columns.values())
        part = parts.setdefault(same, TabGroup([], body.header, bool(body.has_headings), columns))
        if body.table.source.tab:
            part.tabs.append(body.table.tab)
        sections.append((part, [_moved(row, columns) for row in body.rows]))
    return header, sections


def _moved(row: Row, columns: dict[int, int]) -> Row:
    def moved(marked: set[int]) -> set[int]:
        return {new for new, old in columns.items() if old in marked}

    texts = [row[columns[column]] if column in columns else "" for column in range(max(columns) + 1)]
    return replace(
        row, texts=texts, struck=moved(row.struck), merged=moved(row.merged), uncalculated=moved(row.uncalculated)
    )
