"""Puts the items of sheets where `from` stands, and keeps what a variant's sheet says nothing about."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ..._base import limits
from ..._base.diagnostics import Report, RulesError, too_big
from ..read.nodes import Mapping, Node, Scalar, as_mapping, walk
from ..read.separated import separated_tables
from ..read.sheets import SUFFIXES, Table
from ..read.workbook import workbook_tables
from ..sheets.fields import POWERS
from ..sheets.headings import Target
from ..sheets.items import SheetItems, SheetReader
from ..sheets.recipe import Recipe
from ..sheets.words import quoted
from .files import Files, shown
from .lost_items import report_lost
from .paths import bare


class Sheets:
    """`size` counts the values that the game has taken from sheets."""

    def __init__(self, files: Files, report: Report) -> None:
        self.files = files
        self.report = report
        self.size = 0
        self._tables: dict[tuple[Path, str], list[Table]] = {}

    def read(self, document: Mapping, home: Path, replaced: dict[str, Mapping]) -> None:
        """`replaced` has, for a kind whose sheet a variant names, the items that its base had."""
        reader = SheetReader(document, lambda recipe: self.tables(recipe, home), self.report)
        kinds = document.mapping("kinds")
        found = {}
        for kind in filter(reader.has_sheets, kinds.entries):
            old = replaced.get(kind, Mapping(kinds.span))
            found[kind] = reader.read(kind, {key for name in old.entries for key in old.mapping(name).entries})
        for kind, rows in found.items():
            declaration = kinds.mapping(kind)
            written = declaration.mapping("items")
            self.size += sum(1 for _ in walk(rows.items))
            if self.size > limits.CELLS.value:
                raise too_big(limits.CELLS, written.span, "what the game takes from sheets", "Read fewer columns.")
            if kind in replaced:
                self.keep(replaced[kind], rows, written)
            declaration.put(declaration.key("items"), items := self.spliced(written, rows.items))
            if kind in replaced:
                report_lost(kind, replaced[kind], items, written.key("from").span, self.report)

    def tables(self, recipe: Recipe, home: Path) -> list[Table]:
        path = self.files.part(recipe.file, Path(recipe.file.span.position.source.name), home, SUFFIXES)
        key = (path, recipe.encoding)
        if key not in self._tables:
            data = self.files.data(path, limits.SHEET_SIZE)
            self._tables[key] = read_tables(data, shown(path), recipe)
        return self._tables[key]

    def keep(self, old: Mapping, rows: SheetItems, written: Mapping) -> None:
        cheaper: dict[Target, None] = {}
        emptied: dict[str, list[str]] = {}
        for name in (name for name in old.entries if name in rows.items):
            item, filled = rows.items.mapping(name), rows.filled.get(name, ())
            for key, value in old.mapping(name):
                if key.text in POWERS:
                    powers = _kept_powers(key.text, as_mapping(value), item, filled)
                    if powers.entries:
                        item.put(key, powers)
                elif key.text not in item and all(target.key != key.text for target in filled):
                    item.put(key, value)
                elif Target(key.text) in filled and _is_blank(item.get(key.text)) and not _is_nothing(value):
                    emptied.setdefault(key.text, []).append(name)
                elif isinstance(value, Mapping) and Target(key.text) not in filled:
                    parts = (Target(key.text, part.text) for part, _ in value if value.text(part.text) != "0")
                    cheaper |= dict.fromkeys(part for part in parts if part not in filled)
        for field, names in emptied.items():
            message = f"an empty cell takes away the `{field}` that the base game gives {quoted(names)}"
            hint = (
                "To keep a value, type it in the sheet. If that is meant, end this line with `# charon: ignore sheet`."
            )
            self.report.note("sheet", written.key("from").span, message, hint)
        for part in sorted(cheaper):
            message = f"the sheet replaces `{part.key}` whole and has no column for `{part}`, which the base game has"
            hint = "If that is meant, end this line with `# charon: ignore sheet`."
            self.report.note("sheet", written.key("from").span, message, hint)

    def spliced(self, items: Mapping, rows: Mapping) -> Mapping:
        """The rows stand where `from` stood. Entries written below `from` add to the row of their name."""
        result, below = Mapping(items.span), False
        for key, value in items:
            if key.text == "from":
                for name, row in rows:
                    if result.mapping(name.text).entries:
                        also = [(result.key(name.text).span, "also declared here")]
                        self.report.error("duplicate", name.span, f"`{name.text}` is declared twice", "Keep one.", also)
                    else:
                        result.put(name, row)
                below = True
            elif below and isinstance(value, Mapping) and key.text in rows:
                result.mapping(key.text).entries |= value.entries
            elif below:
                message = f"the sheet has no item called `{key.text}`"
                hint = "Write an item that is not in the sheet above `from`."
                self.report.unknown("unknown-name", key.span, key.text, message, rows.entries, hint)
            else:
                result.put(key, value)
        return result


def read_tables(data: bytes, name: str, recipe: Recipe) -> list[Table]:
    if name.lower().endswith(".xlsx"):
        return workbook_tables(data, name)
    try:
        return separated_tables(data, name, recipe.encoding)
    except RulesError as error:
        if error.diagnostics[0].code != "encoding" or recipe.encoding:
            raise
        hint = (
            f"Say which, as in {recipe.line('encoding', 'windows-1252')} (Western Europe and the Americas; "
            'windows-1251 is Cyrillic). Or save it as "CSV UTF-8".'
        )
        raise RulesError([replace(error.diagnostics[0], hint=hint)]) from None


def _is_blank(value: Node | None) -> bool:
    """The 0 of an empty cell does not come from a cell."""
    return value is None or isinstance(value, Scalar) and value.style != "cell" and value.text == "0"


def _is_nothing(value: Node) -> bool:
    return isinstance(value, Scalar) and value.text.lower() in ("", "0", "false", "none")


def _kept_powers(power: str, old: Mapping, item: Mapping, filled: Collection[Target]) -> Mapping:
    powers = Mapping(old.span)
    columns = {bare(target.part) for target in filled if target.key == power}
    powers.entries = {name: entry for name, entry in old.entries.items() if bare(name) not in columns}
    powers.entries |= item.mapping(power).entries
    return powers
