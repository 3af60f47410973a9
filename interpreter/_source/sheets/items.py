"""From the sheets that a document names to the items of its kinds."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import groupby

from ..._base import limits
from ..._base.diagnostics import Report, refuse, too_big
from ..read.nodes import Mapping, Scalar, as_mapping, scalars
from ..read.sheets import Table
from .column_doubts import ColumnDoubts
from .columns import Columns
from .distinct import distinct_items
from .fields import Vocabulary, declared_fields
from .finding import Sheet, find_sheets
from .headings import Headings, Target
from .naming import Entry, named
from .recipe import Recipe, recipes
from .rows import Rows, selected_rows
from .values import filled_items


@dataclass
class SheetItems:
    items: Mapping
    filled: dict[str, Collection[Target]] = field(default_factory=dict)
    """For each item, what its sheet has a column for, even if the cell is empty."""


@dataclass
class _Named:
    """A kind's sheets once their rows have names. Their values wait, since they may name the items of any kind."""

    columns: list[Columns]
    entries: list[Entry]
    distinct: Mapping


class SheetReader:
    def __init__(self, document: Mapping, tables: Callable[[Recipe], list[Table]], report: Report) -> None:
        self.document = document
        self.kinds = document.mapping("kinds")
        self.tables = tables
        self.report = report
        self._named: dict[str, _Named] = {}
        self._vocabularies: dict[str, Vocabulary | None] = {}
        self._being_named: set[str] = set()

    def has_sheets(self, kind: str) -> bool:
        return "from" in self.kinds.mapping(kind).mapping("items")

    def read(self, kind: str, kept: Collection[str]) -> SheetItems:
        """`kept` are the keys that a variant's base has for these items."""
        found, written = self.named(kind), self.kinds.mapping(kind).mapping("items")
        names = list(written.entries)
        written_below = {key for name in names[names.index("from") + 1 :] for key in written.mapping(name).entries}
        for columns in found.columns:
            ColumnDoubts(columns, self.report).tell(written_below, kept)
        result = SheetItems(found.distinct)
        for columns, entries in groupby(found.entries, key=lambda entry: entry.columns):
            filled = {*columns.targets, *map(Target, columns.recipe.keys.mapping("set").entries)}
            for entry, item in filled_items(list(entries), self.report).items():
                result.items.put(Scalar(entry.name, entry.span, "cell"), item)
                result.filled[entry.name] = filled
        if not result.items.entries and len(names) == 1:
            self.report.stop_on_errors()
            hint = "Check that the items stand below the headings, and what `skip` and `only` leave out."
            raise refuse("sheet", written.key("from").span, f"the sheet has no row for `{kind}`", hint)
        return result

    def named(self, kind: str) -> _Named:
        if kind not in self._named:
            self._being_named.add(kind)
            self._named[kind] = self._name_rows(kind)
            self._being_named.remove(kind)
        return self._named[kind]

    def _name_rows(self, kind: str) -> _Named:
        declaration = self.kinds.mapping(kind)
        headings = Headings(kind, declared_fields(declaration), self.vocabulary)
        sheets: list[Sheet] = []
        for recipe in recipes(declaration.mapping("items"), self.report):
            sheets += find_sheets(self.tables(recipe), recipe, headings, list(self.kinds.entries), self.report)
        all_columns, entries = [], []
        for sheet in sheets:
            if "distinct" not in sheet.recipe.keys:
                names = Columns(sheet, headings, Report()).names
                sheet.rows = selected_rows(sheet, names, self.report)
                all_columns.append(columns := Columns(sheet, headings, self.report))
                entries += [Entry(columns, row) for row in Rows(columns, self.report).items()]
        by_value = [sheet for sheet in sheets if "distinct" in sheet.recipe.keys]
        distinct = distinct_items(by_value, kind, self.kinds, self.report) if by_value else Mapping(declaration.span)
        entries = named(entries, kind, self.report)
        if len(entries) + len(distinct.entries) > limits.ITEMS.value:
            hint = "Use `copies` for equal items, or split the kind with `only`."
            raise too_big(limits.ITEMS, self.kinds.key(kind).span, f"`{kind}`", hint)
        return _Named(all_columns, entries, distinct)

    def vocabulary(self, kind: str) -> Vocabulary | None:
        if kind in self._being_named:
            return None
        if kind not in self._vocabularies:
            labels = self._labels(kind)
            self._vocabularies[kind] = Vocabulary(kind, labels) if labels else None
        return self._vocabularies[kind]

    def _labels(self, kind: str) -> dict[str, str]:
        board, declaration = self.document.mapping("board").mapping(kind), self.kinds.mapping(kind)
        if places := [key for key, _ in board.mapping("graph")] or scalars(board.mapping("track").get("places")):
            return {place.text: board.mapping("items").mapping(place.text).text("label") for place in places}
        written = declaration.get("items")
        if written is None or "combine" in declaration or "numbered" in declaration:
            return {}
        items = as_mapping(written)
        labels = {name: items.mapping(name).text("label") for name in items.entries if name != "from"}
        if not self.has_sheets(kind):
            return labels
        found = self.named(kind)
        from_values = {name: found.distinct.mapping(name).text("label") for name in found.distinct.entries}
        return labels | from_values | {entry.name: entry.label for entry in found.entries}
