"""Makes a change to a card in the place where that value lives."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from ...._base.diagnostics import RulesError, UsageError
from ...._model.rules import Rules
from ...._source.merge.overrides import SHEET_HAD, cells_of
from ...._source.read.nodes import Mapping, as_mapping
from ...._source.sheets.fields import SheetField
from ...._source.sheets.naming import NamedRow, item_name
from ...._source.sheets.words import Data
from ..draft import Draft
from ..folder import Folder
from ..row_edits import Card, RowEdit, SheetEdits
from ..yaml_edit import node_at, with_value, without_key
from .catalogue import Catalogue, columns_for, file_of
from .sheet_edits import edited_sheets, is_csv, last_row

_LONGEST_NAME = 80
_VERSIONS_KEPT = 4
_SHARED = "That cannot be changed here without changing something else. Change it under Rules."


class Change(NamedTuple):
    """New texts for some rule files, and all the edits of sheets."""

    texts: dict[Path, str]
    sheet_edits: SheetEdits


class CardEditor:
    """`rule_files` are the game's file and its further variants. `rules` are the last that worked."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.rule_files: list[Path] = []
        self.rules: Rules | None = None
        self._read_before: OrderedDict[object, Catalogue] = OrderedDict()

    # Reading

    def _read(self, texts: dict[Path, str], sheets: dict[Path, bytes]) -> Catalogue:
        """An edit looks at the same few versions many times, and a large sheet is slow to read."""
        folder = self.folder
        key = (*self.rule_files, *texts.items(), *sheets.items(), *map(_version_on_disk, folder.drafts.values()))
        if key not in self._read_before:
            files = folder.files_with(texts, sheets)
            self._read_before[key] = Catalogue(self.rule_files[0], self.rule_files[1:], files, self.rules)
        found = self._read_before[key]
        self._read_before.move_to_end(key)
        if len(self._read_before) > _VERSIONS_KEPT:
            self._read_before.popitem(last=False)
        found.rules = self.rules
        return found

    def saved(self) -> Catalogue:
        return self._read({}, {})

    def with_sheets_on_disk(self) -> Catalogue:
        return self._read(self.folder.unsaved, {})

    def current(self) -> Catalogue:
        return self._after(Change({}, self.folder.sheet_edits))

    def _after(self, change: Change) -> Catalogue:
        texts = self.folder.unsaved | change.texts
        on_disk = self._read(texts, {})
        return self._read(texts, edited_sheets(change.sheet_edits, on_disk)) if change.sheet_edits else on_disk

    # Changing

    def set_value(self, card: Card, key: str, given: object) -> None:
        now = self.current()
        if not now.has(card) or not (field := now.fields(card.kind).get(key)):
            raise UsageError("The rules no longer have that card, or that field.")
        value = now.checked_value(given, field)
        rest = now.all_but(card, key)

        def is_right(after: Catalogue) -> bool:
            return after.has(card) and after.value(card, field) == value and after.all_but(card, key) == rest

        self._make_first(self._ways_to_set(now, card, field, value), now, is_right)

    def add(self, kind: str, label: str) -> Card:
        now = self.current()
        label = " ".join(label.encode(errors="replace").decode().split())
        card = Card(kind, item_name(label, kind))
        if kind not in now.kinds or not now.is_listed(kind):
            raise UsageError("The rules work out the items of that kind, so change them under Rules.")
        if not card.name or len(label) > _LONGEST_NAME:
            raise UsageError(f"A name has a letter or a digit, and at most {_LONGEST_NAME} characters.")
        if now.has(card):
            raise UsageError(f"There is already one called {label}.")
        values: dict[str, Data] = {
            name: "0" if field.of == "int" else next(iter(now.choices(field)), "")
            for name, field in now.fields(kind).items()
            if field.shape == "one" and field.of not in ("bool", "text") and not field.has_default
        }
        rest = now.all_but(card, None)

        def is_right(after: Catalogue) -> bool:
            return after.has(card) and after.all_but(card, None) == rest

        self._make_first(self._ways_to_add(now, card, label, values), now, is_right)
        added = self.current()
        for key in (key for key in values if added.node(card, key) is None):  # the sheet has no column for it
            self.set_value(card, key, values[key])
        return card

    def discard(self, card: Card) -> None:
        """Drops the unsaved changes to its row. A card that was never saved goes altogether."""
        now = self.current()
        self.folder.sheet_edits.pop(card, None)
        if now.has(card) and not self.saved().has(card):
            for draft in [draft for draft in self.folder.drafts.values() if draft.unsaved is not None]:
                path = _path_of(draft.text, card)
                is_variant = node_at(draft.text, ["extends"]) is not None
                draft.change(without_key(draft.text, path, keeps=0 if is_variant else len(path) - 1))

    def _make_first(self, ways: Iterable[Change], now: Catalogue, is_right: Callable[[Catalogue], bool]) -> None:
        """Anchors, short forms and a sheet's heuristics can give an edit a meaning that was not intended."""
        known = {found.message for found in now.errors}
        for change in ways:
            with suppress(RulesError, UnicodeError):
                after = self._after(change)
                if known.issuperset(found.message for found in after.errors) and is_right(after):
                    for path, text in change.texts.items():
                        self.folder.drafts[path].change(text)
                    self.folder.sheet_edits = change.sheet_edits
                    return
        raise UsageError(_SHARED)

    def is_writable(self, row: NamedRow | None) -> bool:
        return row is not None and is_csv(row) and self.folder.is_savable(file_of(row.span))

    def _ways_to_set(self, now: Catalogue, card: Card, field: SheetField, value: Data) -> Iterator[Change]:
        key = field.name
        on_disk = self.with_sheets_on_disk()
        row = on_disk.rows.get(card)
        edits = deepcopy(self.folder.sheet_edits)
        edit = edits.setdefault(card, RowEdit())
        edit.values.pop(key, None)
        others = {own: one for own, one in deepcopy(edits).items() if one.values or one.new_label}
        path = self.rule_file_for(now, card, key)
        text = self.folder.drafts[path].text
        item = _path_of(text, card)
        has_cells = bool(columns_for(now.rows.get(card), key))
        if row and has_cells and on_disk.value_in_sheet(card, field) == value:
            yield Change({path: _without_override(text, item, key)}, others)
        if has_cells and self.is_writable(now.rows[card]):
            edit.values[key] = value
            edit.had[key] = cells_of(row, key) if row else ""
            yield from self._with_totals_skipped(now, now.rows[card], card.kind, edits)
        with suppress(RulesError):
            if (
                (saved := self.saved()).has(card)
                and saved.node(card, key) is None
                and saved.value(card, field) == value
            ):
                yield Change({path: _without_override(text, item, key, is_row=row is not None)}, others)
        text = with_value(text, [*item, key], value)
        if row and has_cells:
            text = with_value(text, [*item, SHEET_HAD, key], cells_of(row, key))
        yield Change({path: text}, others)

    def _ways_to_add(self, now: Catalogue, card: Card, label: str, values: dict[str, Data]) -> Iterator[Change]:
        above = last_row(now, card.kind)
        if above and above.columns.names and self.is_writable(above):
            cells = {key: value for key, value in (values | {"copies": "1"}).items() if columns_for(above, key)}
            edits = self.folder.sheet_edits | {card: RowEdit(cells, new_label=label)}
            yield from self._with_totals_skipped(now, above, card.kind, edits)
        details = values if label == card.name else {"label": label} | values
        for path in dict.fromkeys([self.own_file(file_of(now.items(card.kind).span)), self.own_file(None)]):
            text = self.folder.drafts[path].text
            for section in ([], ["add"]):
                item = [*section, "kinds", card.kind, "items", card.name]
                yield Change({path: with_value(text, item, details, before="from")}, self.folder.sheet_edits)

    def _with_totals_skipped(self, now: Catalogue, row: NamedRow, kind: str, edits: SheetEdits) -> Iterator[Change]:
        """A row of totals is known by its sums. Once they no longer add up, the rules have to name it."""
        yield Change({}, edits)
        columns = row.columns
        sheet = columns.sheet
        path = file_of(sheet.spec.file.span)
        left_out = [one for one in sheet.table.rows if one.number > sheet.header.number and one not in sheet.rows]
        totals = [one[one.filled[0]] for one in left_out if any(text.isdigit() for text in one.texts)]
        if not totals or not self.folder.is_savable(path):
            return
        text = self.folder.drafts[path].text
        source = [*_path_of(text, Card(kind, "from"))]
        if isinstance(written := node_at(text, source), Mapping):
            skipped = [*as_mapping(written.get("skip") or Mapping(written.span)).entries, *totals]
            yield Change({path: with_value(text, [*source, "skip"], [*dict.fromkeys(skipped)])}, edits)
        else:
            yield Change({path: with_value(text, source, {"file": sheet.spec.file.text, "skip": [*totals]})}, edits)

    # Where a value lives

    def rule_file_for(self, now: Catalogue, card: Card, key: str) -> Path:
        """The one that has the value, or else the card, or else names the card's sheet."""
        item = now.items(card.kind).mapping(card.name)
        spans = [item.key(key).span] if key in item else []
        spans.append(row.columns.spec.file.span if (row := now.rows.get(card)) else now.span(card))
        files = [path for path in map(file_of, spans) if path.suffix.lower() in (".yaml", ".yml")]
        return self.own_file(files[0] if files else None)

    def own_file(self, path: Path | None) -> Path:
        """A file outside the folder is changed by the variant that is served."""
        served = [one.resolve() for one in reversed(self.rule_files)]
        savable = [one for one in (path, *served) if one and self.folder.is_savable(one)]
        return savable[0] if savable else path or served[0]


def _version_on_disk(draft: Draft) -> object:
    """A sheet may be too large for a draft to hold."""
    with suppress(OSError):
        return draft.disk, draft.path.stat().st_mtime_ns
    return None


def _path_of(text: str, card: Card) -> list[str]:
    """A variant has its own cards under `add`."""
    path = ["kinds", card.kind, "items"]
    added = node_at(text, ["add", *path])
    is_added = added is not None and (card.name in as_mapping(added) or "from" in as_mapping(added))
    return ["add", *path, card.name] if is_added else [*path, card.name]


def _without_override(text: str, item: list[str], key: str, is_row: bool = True) -> str:
    """An entry that only changes a row, or a card of the base game, goes with its last value."""
    is_declared = not is_row and (item[0] == "add" or node_at(text, ["extends"]) is None)
    keeps = len(item) if is_declared else 0
    return without_key(without_key(text, [*item, SHEET_HAD, key], keeps), [*item, key], keeps)
