"""Finds the table in a file: its tab, its separator and its row of headings."""

from dataclasses import dataclass

from ..._base.diagnostics import Report, refuse
from ..._base.source import Span, start_of
from ..._base.wording import suggest
from ..read.nodes import Scalar, scalars
from ..read.sheets import Row, Table, column_name
from .cells import whole_number
from .headings import Headings, columns_headed, reference
from .recipe import Recipe
from .words import folded, plain_name, quoted, squashed

_ROWS_ABOVE_THE_HEADINGS = 30


@dataclass(eq=False)
class Sheet:
    """The `rows` of a table that lie below its `header`. Of several readings, that of the highest `rank` is right."""

    table: Table
    recipe: Recipe
    header: Row
    rows: list[Row]
    rank: tuple[bool, int, bool] = (False, 0, False)

    @property
    def headings(self) -> list[str]:
        width = max(len(row.texts) for row in (self.header, *self.rows))
        return [self.header[column] for column in range(width)]

    def span(self, column: int) -> Span:
        return self.table.span(self.header, column)

    def texts(self, column: int) -> list[str]:
        """What the column holds, without its empty cells."""
        return [row[column] for row in self.rows if row[column]]

    def reference(self, column: int) -> str:
        return reference(self.header, column)

    def column(self, wanted: Scalar) -> int:
        found = columns_headed(self.headings, wanted.text)
        if not found:
            hint = suggest(wanted.text, (self.reference(column) for column in self.header.filled))
            where = self.table.source.name + f", in the tab {self.table.tab}," * bool(self.table.source.tab)
            raise refuse("sheet", wanted.span, f"{where} has no column headed `{wanted.text}`", hint)
        if len(found) > 1:
            hint = f"Write {quoted([f'column {column_name(column)}' for column in found], 'or')} instead."
            raise refuse("sheet", wanted.span, f"{len(found)} columns are headed `{wanted.text}`", hint)
        return found[0]


def find_sheets(
    tables: list[Table], recipe: Recipe, headings: Headings, kinds: list[str], report: Report
) -> list[Sheet]:
    """One for each tab that the rules name, or else the one that fits best."""
    tabs = recipe.names("tab")
    # A tab means nothing in a text file, so the rules still fit when that one tab is saved as CSV.
    if len(tabs) > 1 or tabs and tables[0].tab:
        return [_best([_tab(tables, name)], recipe, headings) for name in tabs]
    visible = [table for table in tables if not table.is_hidden]
    sheets = [sheet for table in visible if (sheet := _headed(table, recipe, headings))]
    if not sheets:
        hidden = [table for table in tables if table.is_hidden and _headed(table, recipe, headings)]
        if hidden:
            hint = f"To read it all the same, write {recipe.line('tab', hidden[0].tab)}."
            raise refuse("sheet", recipe.file.span, f"the only tab with items, `{hidden[0].tab}`, is hidden", hint)
        return [_best(visible or tables, recipe, headings)]
    return [_choose_tab(sheets, headings, kinds, report) if sheets[0].table.tab else max(sheets, key=_rank)]


def _rank(sheet: Sheet) -> tuple[bool, int, bool]:
    return sheet.rank


def _tab(tables: list[Table], name: Scalar) -> Table:
    for table in tables:
        if folded(table.tab) == folded(name.text):
            return table
    hint = suggest(name.text, (table.tab for table in tables)) if tables[0].tab else "Only a workbook has tabs."
    raise refuse("sheet", name.span, f"{tables[0].source.name} has no tab called `{name.text}`", hint)


def _choose_tab(sheets: list[Sheet], headings: Headings, kinds: list[str], report: Report) -> Sheet:
    def is_named_after(sheet: Sheet, kind: str) -> bool:
        return squashed(kind) in map(squashed, [sheet.table.tab, *plain_name(sheet.table.tab).split("_")])

    others = [kind for kind in kinds if kind != headings.kind]
    whole = [sheet for sheet in sheets if _has_every_field(sheet, headings)] or sheets
    own = [sheet for sheet in whole if is_named_after(sheet, headings.kind)]
    free = [
        sheet for sheet in whole if sheet in own or not any(is_named_after(sheet, kind) for kind in others)
    ] or whole
    exact = [sheet for sheet in own if squashed(sheet.table.tab) == squashed(headings.kind)]
    candidates = exact or own or free
    chosen = max(candidates, key=_rank)
    rivals = [sheet for sheet in free if sheet is not chosen and sheet.rows and sheet.rank[1] * 2 > chosen.rank[1]]
    if rivals:
        tab, recipe, tabs = chosen.table.tab, chosen.recipe, [sheet.table.tab for sheet in rivals]
        message = f"only the tab `{tab}` is read for `{headings.kind}`, though {quoted(tabs)} could be too"
        hint = f"Say which, with {recipe.line('tab', tab)}; or name several, as in {recipe.line('tab', [tab, *tabs])}."
        is_tie = any(sheet.rank == chosen.rank for sheet in rivals if sheet in candidates)
        (report.warning if is_tie else report.note)("sheet", recipe.file.span, message, hint)
    return chosen


def _has_every_field(sheet: Sheet, headings: Headings) -> bool:
    known = sheet.rank[1] - any(headings.is_plain_name(text) for text in sheet.header.texts)
    return known >= sum(not field.has_default for field in headings.fields.values())


def _best(tables: list[Table], recipe: Recipe, headings: Headings) -> Sheet:
    if sheets := [sheet for table in tables if (sheet := _headed(table, recipe, headings))]:
        return max(sheets, key=_rank)
    table = tables[0]
    for row in table.rows[:_ROWS_ABOVE_THE_HEADINGS]:
        if row.open_quote is not None:
            raise refuse(
                "sheet", table.span(row, row.open_quote), "this quote is never closed", "Add the closing quote."
            )
    # Nothing says yet that this file is a sheet of items, so the message shows none of it.
    hint = (
        f"Say which column holds the names, with {recipe.line('name', 'HEADING')}, and which holds each field, with "
        "`columns: {FIELD: HEADING}`. If it has no row of headings, give them, with `headings: [name, ...]`."
    )
    message = f"no row of this sheet has a heading that fits `{headings.kind}`" if table.rows else "this sheet is empty"
    raise refuse("sheet", Span(table.source, 0, 0) if table.tab else start_of(table.source.name), message, hint)


def _headed(table: Table, recipe: Recipe, headings: Headings) -> Sheet | None:
    """The table below the row that has the most known headings."""
    if given := recipe.names("headings"):
        fitting = sum(len(row.texts) == len(given) for row in table.rows)
        return Sheet(table, recipe, Row(1, [name.text for name in given]), table.rows, (True, fitting, True))
    keys = recipe.keys
    named = [name.text for key in ("name", "copies", "distinct") for name in recipe.names(key)]
    named += [name.text for _, names in keys.mapping("columns") for name in scalars(names)]

    def rank(header: Row) -> tuple[bool, int, bool]:
        texts = header.texts
        known = {column for text in named for column in columns_headed(texts, text)}
        known |= {column for column in header.filled if headings.is_known(texts[column])}
        has_usual_name = any(plain_name(text) in headings.usual_names for text in texts)
        has_name = any(headings.is_plain_name(texts[column]) for column in header.filled if column not in known)
        if not has_name and (known or len(texts) > 1 or not named):
            has_name = any(headings.may_be_name(texts[column]) for column in header.filled if column not in known)
        return has_usual_name and bool(known) and not named, len(known) + has_name, has_usual_name

    best: tuple[tuple[bool, int, bool], Row, int] | None = None
    for at, row in enumerate(table.rows[:_ROWS_ABOVE_THE_HEADINGS]):
        readings = [(row, at + 1)]
        if both := two_rows(row, table.rows[at + 1 : at + 2]):
            readings.append((both, at + 2))
        for header, first in readings:
            found = rank(header)
            if found[1] and (best is None or found > best[0]) and _can_head(header, found):
                best = (found, header, first)
    return Sheet(table, recipe, best[1], table.rows[best[2] :], best[0]) if best else None


def _can_head(row: Row, rank: tuple[bool, int, bool]) -> bool:
    """A row of data can hold known words too, such as the names of goods."""
    return rank[2] or 2 * sum(whole_number(text) is not None for text in row.texts) < len(row.filled)


def two_rows(upper: Row, below: list[Row]) -> Row | None:
    """One row of headings from two, in which `Cost` stands above `Reed` and `Slate`."""
    if not below or any(whole_number(text) is not None for text in below[0].texts):
        return None
    lower = below[0]
    columns = range(max(len(upper.texts), len(lower.texts)))
    is_only_below = [bool(lower[column]) and not upper[column] for column in columns]
    is_only_above = [bool(upper[column]) and lower[column] in ("", upper[column]) for column in columns]
    if not (any(is_only_below) and any(is_only_above)):
        return None
    texts, group = [], ""
    for column in columns:
        group = upper[column] or group
        texts.append(upper[column] if lower[column] in ("", upper[column]) else f"{group} {lower[column]}".strip())
    return Row(lower.number, texts)
