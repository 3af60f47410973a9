"""Finds the table in a file: its tab, its separator and its row of headings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..._base.diagnostics import Report, refuse
from ..._base.source import Span, start_of
from ..._base.wording import suggest
from ..read.nodes import Scalar, scalars
from ..read.sheets import Row, Table, column_name
from .cells import is_nothing, whole_number
from .headings import Headings, columns_headed, reference
from .spec import SheetSpec
from .words import folded, plain_name, quoted, squashed, word_set

_ROWS_ABOVE_THE_HEADINGS = 30
_OUTDATED = word_set(
    "old older backup archive archived previous obsolete unused cut removed graveyard scrap scratch ideas copy "
    "alt alte kopie ancien ancienne copie viejo antiguo copia vecchio oud stare старые старое копия"
)


class HeaderRank(NamedTuple):
    """How well a row fits as the headings. Ranks compare field by field."""

    is_obvious: bool
    known_columns: int
    has_usual_name: bool


@dataclass(eq=False)
class Sheet:
    """The `rows` of a table that lie below its `header`. Of several readings, that of the highest `rank` is right."""

    table: Table
    spec: SheetSpec
    header: Row
    rows: list[Row]
    rank: HeaderRank = HeaderRank(False, 0, False)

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
            where = self.table.source.name
            if self.table.source.tab:
                where += f", in the tab {self.table.tab},"
            raise refuse("sheet", wanted.span, f"{where} has no column headed `{wanted.text}`", hint)
        if len(found) > 1:
            hint = f"Write {quoted([f'column {column_name(column)}' for column in found], 'or')} instead."
            raise refuse("sheet", wanted.span, f"{len(found)} columns are headed `{wanted.text}`", hint)
        return found[0]


def find_sheets(
    tables: list[Table], spec: SheetSpec, headings: Headings, taken: Collection[str], report: Report
) -> list[Sheet]:
    """One for each tab that the rules name, or else the one that fits best.

    `taken` are the names of the other kinds, and of the tabs that those read.
    """
    tabs = spec.names("tab")
    # A tab means nothing in a text file, so the rules still fit when that one tab is saved as CSV.
    if len(tabs) > 1 or tabs and tables[0].tab:
        return [_best_sheet([_tab(tables, name)], spec, headings) for name in tabs]
    visible = [table for table in tables if not table.is_hidden]
    sheets = [sheet for table in visible if (sheet := _with_best_header(table, spec, headings))]
    if not sheets:
        hidden = [table for table in tables if table.is_hidden and _with_best_header(table, spec, headings)]
        if hidden:
            hint = f"To read it all the same, write {spec.line('tab', hidden[0].tab)}."
            raise refuse("sheet", spec.file.span, f"the only tab with items, `{hidden[0].tab}`, is hidden", hint)
        return [_best_sheet(visible or tables, spec, headings)]
    return [_choose_tab(sheets, headings, taken, report) if sheets[0].table.tab else max(sheets, key=_rank)]


def _rank(sheet: Sheet) -> HeaderRank:
    return sheet.rank


def _tab(tables: list[Table], name: Scalar) -> Table:
    for table in tables:
        if folded(table.tab) == folded(name.text):
            return table
    hint = suggest(name.text, (table.tab for table in tables)) if tables[0].tab else "Only a workbook has tabs."
    raise refuse("sheet", name.span, f"{tables[0].source.name} has no tab called `{name.text}`", hint)


def _choose_tab(sheets: list[Sheet], headings: Headings, taken: Collection[str], report: Report) -> Sheet:
    def is_named_after(sheet: Sheet, kind: str) -> bool:
        return squashed(kind) in map(squashed, [sheet.table.tab, *plain_name(sheet.table.tab).split("_")])

    whole = [sheet for sheet in sheets if _has_every_field(sheet, headings)] or sheets
    own = [sheet for sheet in whole if is_named_after(sheet, headings.kind)]
    free = [sheet for sheet in whole if sheet in own or not any(is_named_after(sheet, name) for name in taken)] or whole
    exact = [sheet for sheet in own if squashed(sheet.table.tab) == squashed(headings.kind)]
    chosen = max(exact or own or free, key=_rank)
    rivals = [
        sheet
        for sheet in free
        if sheet is not chosen and sheet.rows and sheet.rank.known_columns * 2 > chosen.rank.known_columns
    ]
    # An expansion may lack a column that the rules need. Its items must not vanish for that.
    rivals += [
        sheet
        for sheet in sheets
        if sheet not in whole and _continues(sheet, chosen) and not any(is_named_after(sheet, name) for name in taken)
    ]
    if exact:
        rivals = [sheet for sheet in rivals if _continues(sheet, chosen) and not is_outdated(sheet.table.tab)]
    else:
        rivals = [sheet for sheet in rivals if sheet.rank >= chosen.rank or _has_other_items(sheet, chosen)]
    if rivals:
        tab = chosen.table.tab
        spec = chosen.spec
        tabs = [sheet.table.tab for sheet in rivals]
        message = f"the items of `{headings.kind}` may be in the tab `{tab}`, in {quoted(tabs)}, or in several"
        hint = f"Say which, with {spec.line('tab', tab)}; or name several, as in {spec.line('tab', [tab, *tabs])}."
        report.doubt("sheet", spec.file.span, message, hint)
    return chosen


def is_outdated(tab: str) -> bool:
    """Whether its name says that a tab is no part of the game."""
    return not _OUTDATED.isdisjoint(plain_name(tab).split("_"))


def _continues(sheet: Sheet, chosen: Sheet) -> bool:
    """Whether it has other items under much the same headings."""
    own, others = ({squashed(one.header[column]) for column in one.header.filled} for one in (sheet, chosen))
    is_alike = (
        len(own & others) > 1 and (own <= others or others <= own) or 3 * len(own & others) >= 2 * len(own | others)
    )
    return is_alike and _has_other_items(sheet, chosen)


def _has_other_items(sheet: Sheet, chosen: Sheet) -> bool:
    """False for a tab that only sums up the chosen one."""
    known = {folded(text) for row in chosen.rows for text in row.texts}
    return any(folded(text) not in known for row in sheet.rows for text in row.texts if whole_number(text) is None)


def _has_every_field(sheet: Sheet, headings: Headings) -> bool:
    known = sheet.rank.known_columns
    if any(headings.is_plain_name(text) for text in sheet.header.texts):
        known -= 1  # that column holds the names, and no field
    return known >= sum(not field.has_default for field in headings.fields.values())


def _best_sheet(tables: list[Table], spec: SheetSpec, headings: Headings) -> Sheet:
    if sheets := [sheet for table in tables if (sheet := _with_best_header(table, spec, headings))]:
        return max(sheets, key=_rank)
    table = tables[0]
    for row in table.rows[:_ROWS_ABOVE_THE_HEADINGS]:
        if row.open_quote is not None:
            raise refuse(
                "sheet", table.span(row, row.open_quote), "this quote is never closed", "Add the closing quote."
            )
    # Nothing says yet that this file is a sheet of items, so the message shows none of it.
    hint = (
        f"Say which column holds the names, with {spec.line('name', 'HEADING')}, and which holds each field, with "
        "`columns: {FIELD: HEADING}`. If it has no row of headings, give them, with `headings: [name, ...]`."
    )
    message = f"no row of this sheet has a heading that fits `{headings.kind}`" if table.rows else "this sheet is empty"
    raise refuse("sheet", Span(table.source, 0, 0) if table.tab else start_of(table.source.name), message, hint)


def _with_best_header(table: Table, spec: SheetSpec, headings: Headings) -> Sheet | None:
    """The table below the row that has the most known headings."""
    if given := spec.names("headings"):
        fitting = sum(len(row.texts) == len(given) for row in table.rows)
        return Sheet(table, spec, Row(1, [name.text for name in given]), table.rows, HeaderRank(True, fitting, True))
    keys = spec.keys
    named = [name.text for key in ("name", "copies", "distinct") for name in spec.names(key)]
    named += [name.text for _, names in keys.mapping("columns") for name in scalars(names)]
    if keys.text("name") == "none":
        named += [name.text for name in spec.names("ignore")]

    def rank(header: Row) -> HeaderRank:
        texts = header.texts
        known = {column for text in named for column in columns_headed(texts, text)}
        known |= {column for column in header.filled if headings.is_known(texts[column])}
        has_usual_name = any(plain_name(text) in headings.usual_names for text in texts)
        has_name = any(headings.is_plain_name(texts[column]) for column in header.filled if column not in known)
        if not has_name and (known or len(texts) > 1 or not named):
            has_name = any(headings.may_be_name(texts[column]) for column in header.filled if column not in known)
        return HeaderRank(
            is_obvious=has_usual_name and bool(known) and not named,
            known_columns=len(known) + 1 if has_name else len(known),
            has_usual_name=has_usual_name,
        )

    best: tuple[HeaderRank, Row, int] | None = None
    for at, row in enumerate(table.rows[:_ROWS_ABOVE_THE_HEADINGS]):
        readings = [(row, at + 1)]
        if both := two_rows(row, table.rows[at + 1 : at + 2]):
            readings.append((both, at + 2))
        for header, first in readings:
            found = rank(header)
            if found.known_columns and (best is None or found > best[0]) and _can_head(header, found):
                best = (found, header, first)
    if best is None:
        return None
    header, *rows = lined_up(table, best[1], table.rows[best[2] :])
    return Sheet(table, spec, header, rows, best[0])


def lined_up(table: Table, header: Row, rows: list[Row]) -> list[Row]:
    """The header and the rows, less their empty cells if runs of tabs only line the columns up in a text editor.

    That is plain when each row has as many values as there are headings, and some stand under none.
    """
    unchanged = [header, *rows]
    full = [row for row in rows if len(row.filled) > 1]
    if table.separator != "\t" or any(len(row.filled) != len(header.filled) for row in full):
        return unchanged
    if all(row.filled == header.filled for row in full):
        return unchanged
    # A row with an empty cell and a remark at its end has as many too. But then words and numbers get mixed.
    for cells in zip(*([row[column] for column in row.filled] for row in full), strict=True):
        if len({whole_number(text) is None for text in cells if not is_nothing(text)}) > 1 and all(header.texts):
            return unchanged
    if len({len(row.texts) for row in (header, *full)}) == 1 and not header.texts[-1]:  # as a spreadsheet saves it
        return unchanged
    return [replace(row, texts=[text for text in row.texts if text]) for row in (header, *rows)]


def _can_head(row: Row, rank: HeaderRank) -> bool:
    """A row of data can hold known words too, such as the names of goods."""
    return rank.has_usual_name or 2 * sum(whole_number(text) is not None for text in row.texts) < len(row.filled)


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
    texts = []
    group = ""
    for column in columns:
        group = upper[column] or group
        texts.append(upper[column] if lower[column] in ("", upper[column]) else f"{group} {lower[column]}".strip())
    return Row(lower.number, texts)
