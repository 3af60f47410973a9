"""From the sheets that a document names to the items of its kinds."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import groupby

from ..._base import limits
from ..._base.diagnostics import Report, refuse, too_big
from ..read.nodes import Mapping, Scalar, as_mapping, scalars
from ..read.sheets import Table
from .column_doubts import ColumnDoubts
from .columns import ColumnMapping
from .distinct import distinct_items
from .fields import Vocabulary, declared_fields
from .finding import Sheet, find_sheets
from .headings import Headings, Target
from .naming import NamedRow, named
from .places import PlaceAssigner
from .rows import RowClassifier, RowFilter
from .spec import SheetSpec, sheet_specs
from .values import filled_items


@dataclass
class SheetItems:
    items: Mapping
    filled: dict[str, Collection[Target]] = field(default_factory=dict)
    """For each item, what its sheet has a column for, even if the cell is empty."""
    entries: dict[str, NamedRow] = field(default_factory=dict)

    def is_empty(self, name: str, key: str) -> bool:
        """Whether the item's row has a column for the key, with nothing at all in it."""
        entry = self.entries[name]
        column = entry.columns.targets.get(Target(key))
        return column is not None and not entry.row[column] and "" not in entry.columns.means(column)


@dataclass
class _NamedRows:
    """A kind's sheets once their rows have names. Their values wait, since they may name the items of any kind."""

    columns: list[ColumnMapping]
    entries: list[NamedRow]
    distinct: Mapping


class SheetReader:
    """`replaced` has, for a kind whose sheet a variant names, the items that its base had."""

    def __init__(
        self,
        document: Mapping,
        replaced: dict[str, Mapping],
        tables: Callable[[SheetSpec], list[Table]],
        report: Report,
    ) -> None:
        self.document = document
        self.kinds = Mapping(document.mapping("kinds").span)
        """The declarations of the kinds and the boards."""
        self.kinds.entries = document.mapping("board").entries | document.mapping("kinds").entries
        self.replaced = replaced
        self.tables = tables
        self.report = report
        self._named: dict[str, _NamedRows] = {}
        self._vocabularies: dict[str, Vocabulary | None] = {}
        self._being_named: set[str] = set()

    def has_sheets(self, kind: str) -> bool:
        return "from" in self.kinds.mapping(kind).mapping("items")

    def is_a_board(self, kind: str) -> bool:
        return kind not in self.document.mapping("kinds")

    def base_items(self, kind: str) -> Mapping:
        return self.replaced.get(kind, Mapping(self.kinds.span))

    def others(self, kind: str) -> str:
        """What `others` says is to become of the base's items that have no row."""
        said = (
            spec.keys.text("others") for spec in sheet_specs(self.kinds.mapping(kind).mapping("items"), self.report)
        )
        return next(filter(None, said), "")

    def read(self, kind: str) -> SheetItems:
        found = self.named(kind)
        written = self.kinds.mapping(kind).mapping("items")
        base = written if self.is_a_board(kind) else self.base_items(kind)
        kept = {key for name in base.entries if name != "from" for key in base.mapping(name).entries}
        names = list(written.entries)
        written_below = {key for name in names[names.index("from") + 1 :] for key in written.mapping(name).entries}
        written_below.update(self.kinds.mapping(kind).mapping("maps").entries)
        phrases = self.document.mapping("phrases")
        written_below.update(key for name in phrases.entries for key in phrases.mapping(name).mapping("fields").entries)
        wants_text = "text_runs" in self.kinds.mapping(kind) and "text" not in kept
        for columns in found.columns:
            ColumnDoubts(columns, self.report).tell(written_below, kept, wants_text)
        result = SheetItems(found.distinct)
        for columns, entries in groupby(found.entries, key=lambda entry: entry.columns):
            filled = {*columns.targets, *map(Target, columns.spec.keys.mapping("set").entries)}
            for entry, item in filled_items(list(entries), self.report).items():
                result.items.put(Scalar(entry.name, entry.span, "cell"), item)
                result.filled[entry.name] = filled
                result.entries[entry.name] = entry
        if not result.items.entries and len(names) == 1:
            self.report.stop_on_errors()
            hint = "Check that the items stand below the headings, and what `skip` and `only` leave out."
            raise refuse("sheet", written.key("from").span, f"the sheet has no row for `{kind}`", hint)
        return result

    def named(self, kind: str) -> _NamedRows:
        if kind not in self._named:
            self._being_named.add(kind)
            self._named[kind] = self._name_rows(kind)
            self._being_named.remove(kind)
        return self._named[kind]

    def _name_rows(self, kind: str) -> _NamedRows:
        declaration = self.kinds.mapping(kind)
        written = declaration.mapping("items")
        needs_copies = "copies" not in declaration and not self.is_a_board(kind)
        fields = declared_fields(declaration, "phrases" in self.document or "joining_words" in self.document)
        headings = Headings(kind, fields, self.vocabulary, needs_copies)
        sheets: list[Sheet] = []
        for spec in sheet_specs(written, self.report):
            sheets += find_sheets(self.tables(spec), spec, headings, self._taken(kind), self.report)
        selection = RowFilter(self.report)
        known = {*written.entries, *self.base_items(kind).entries} - {"from"}
        all_columns = []
        entries = []
        for sheet in sheets:
            if "distinct" not in sheet.spec.keys:
                sheet.rows = selection.rows(sheet, ColumnMapping(sheet, headings, Report()).names)
                all_columns.append(columns := ColumnMapping(sheet, headings, self.report))
                sheet.rows = RowClassifier(columns, known, self.report).items()
                entries += [NamedRow(columns, row) for row in sheet.rows]
        distinct = Mapping(declaration.span)
        if by_value := [sheet for sheet in sheets if "distinct" in sheet.spec.keys]:
            distinct = distinct_items(by_value, kind, self.kinds, selection, self.report)
        selection.report_misspelt()
        if self.is_a_board(kind):
            entries = PlaceAssigner(kind, self.document, self.report).place(entries)
        else:
            entries = named(entries, kind, self.report)
        if len(entries) + len(distinct.entries) > limits.ITEMS.value:
            hint = "Use `copies` for equal items, or split the kind with `only`."
            raise too_big(limits.ITEMS, self.kinds.key(kind).span, f"`{kind}`", hint)
        return _NamedRows(all_columns, entries, distinct)

    def _taken(self, kind: str) -> list[str]:
        others = [other for other in self.kinds.entries if other != kind]
        theirs = [
            spec
            for other in filter(self.has_sheets, others)
            for spec in sheet_specs(self.kinds.mapping(other).mapping("items"), self.report)
            if "distinct" not in spec.keys
        ]
        return others + [tab.text for spec in theirs for tab in spec.names("tab")]

    def vocabulary(self, kind: str) -> Vocabulary | None:
        if kind in self._being_named:
            return None
        if kind not in self._vocabularies:
            labels = self._labels(kind)
            self._vocabularies[kind] = Vocabulary(kind, labels) if labels else None
        return self._vocabularies[kind]

    def _labels(self, kind: str) -> dict[str, str]:
        board = self.document.mapping("board").mapping(kind)
        declaration = self.kinds.mapping(kind)
        if places := [key for key, _ in board.mapping("graph")] or scalars(board.mapping("track").get("places")):
            return {place.text: board.mapping("items").mapping(place.text).text("label") for place in places}
        written = declaration.get("items")
        if written is None or self.is_a_board(kind) or "combine" in declaration or "numbered" in declaration:
            return {}
        items = as_mapping(written)
        labels = {name: items.mapping(name).text("label") for name in items.entries if name != "from"}
        if not self.has_sheets(kind):
            return labels
        found = self.named(kind)
        if self.others(kind) == "keep":
            base = self.base_items(kind)
            labels = {name: base.mapping(name).text("label") for name in base.entries} | labels
        from_values = {name: found.distinct.mapping(name).text("label") for name in found.distinct.entries}
        return labels | from_values | {entry.name: entry.label for entry in found.entries}
