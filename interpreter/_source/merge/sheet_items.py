"""Puts the items of sheets where `from` stands, and keeps what a variant's sheet says nothing about."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ..._base import limits
from ..._base.diagnostics import Report, RulesError, too_big
from ..read.nodes import Mapping, Node, Scalar, Sequence, as_mapping, walk
from ..read.separated import separated_tables
from ..read.sheets import SUFFIXES, WORKBOOK_SUFFIXES, Table
from ..read.workbook import workbook_tables
from ..sheets.fields import POWERS, SheetField, declared_fields
from ..sheets.headings import Target
from ..sheets.items import SheetItems, SheetReader
from ..sheets.spec import SheetSpec, sheet_specs
from ..sheets.words import quoted
from .files import Files, shown
from .lost_items import report_lost_rows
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
        reader = SheetReader(document, replaced, lambda spec: self.tables(spec, home), self.report)
        found = {kind: reader.read(kind) for kind in filter(reader.has_sheets, reader.kinds.entries)}
        for kind, rows in found.items():
            declaration = reader.kinds.mapping(kind)
            written = declaration.mapping("items")
            self.files.rows |= {(kind, name): row for name, row in rows.entries.items()}
            self.size += sum(1 for _ in walk(rows.items))
            if self.size > limits.CELLS.value:
                raise too_big(limits.CELLS, written.span, "what the game takes from sheets", "Read fewer columns.")
            if reader.is_a_board(kind):
                items = _laid_over(written, rows.items)
            elif kind in replaced:
                self.keep(replaced[kind], rows, written, declared_fields(declaration))
                items = self.spliced(written, rows.items)
                if reader.others(kind) == "keep":
                    items.entries = replaced[kind].entries | items.entries
                elif not reader.others(kind):
                    spec = sheet_specs(written, self.report)[0]
                    report_lost_rows(kind, replaced[kind], items, spec, written.key("from").span, self.report)
            else:
                items = self.spliced(written, rows.items)
            declaration.put(declaration.key("items"), items)

    def tables(self, spec: SheetSpec, home: Path) -> list[Table]:
        path = self.files.part(spec.file, Path(spec.file.span.position.source.name), home, SUFFIXES)
        key = (path, spec.encoding)
        if key not in self._tables:
            data = self.files.data(path, limits.SHEET_SIZE)
            self._tables[key] = read_tables(data, shown(path), spec)
        return self._tables[key]

    def keep(self, old: Mapping, rows: SheetItems, written: Mapping, fields: dict[str, SheetField]) -> None:
        cheaper: dict[Target, None] = {}
        emptied: dict[str, list[str]] = {}
        for name in (name for name in old.entries if name in rows.items):
            item = rows.items.mapping(name)
            filled = rows.filled.get(name, ())
            for key, value in old.mapping(name):
                if key.text in POWERS:
                    powers = _kept_powers(key.text, as_mapping(value), item, filled)
                    if powers.entries:
                        item.put(key, powers)
                elif key.text not in item and (
                    all(target.key != key.text for target in filled) or _is_worked_out(key, value)
                ):
                    item.put(key, value)
                elif key.text in written.mapping(name):
                    continue
                elif Target(key.text) in filled and rows.is_empty(name, key.text):
                    if key.text in fields and _matters(value, fields[key.text]):
                        emptied.setdefault(key.text, []).append(name)
                elif isinstance(value, Mapping) and Target(key.text) not in filled:
                    parts = (Target(key.text, part.text) for part, _ in value if value.text(part.text) != "0")
                    cheaper |= dict.fromkeys(part for part in parts if part not in filled)
        span = written.key("from").span
        if_meant = "If that is meant, end this line with `# charon: ignore sheet`."
        for field, names in emptied.items():
            message = f"an empty cell takes away the `{field}` that the base game gives {quoted(names)}"
            self.report.doubt("sheet", span, message, f"Type the value in the sheet, or `-` for none. {if_meant}")
        for part in sorted(cheaper):
            message = f"the sheet replaces `{part.key}` whole and has no column for `{part}`, which the base game has"
            self.report.doubt("sheet", span, message, f"Add that column. {if_meant}")

    def spliced(self, items: Mapping, rows: Mapping) -> Mapping:
        """The rows stand where `from` stood. Entries written below `from` add to the row of their name."""
        result = Mapping(items.span)
        below = False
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


def read_tables(data: bytes, name: str, spec: SheetSpec) -> list[Table]:
    if name.lower().endswith(WORKBOOK_SUFFIXES):
        return workbook_tables(data, name)
    try:
        return separated_tables(data, name, spec.encoding)
    except RulesError as error:
        if error.diagnostics[0].code != "encoding" or spec.encoding:
            raise
        hint = (
            f"Say which, as in {spec.line('encoding', 'windows-1252')} (Western Europe and the Americas; "
            'windows-1251 is Cyrillic). Or save it as "CSV UTF-8".'
        )
        raise RulesError([replace(error.diagnostics[0], hint=hint)]) from None


def _laid_over(written: Mapping, rows: Mapping) -> Mapping:
    """A board keeps its places. The rows add to what stands above `from`, and what stands below adds to the rows."""
    result = Mapping(written.span)
    for key, value in written:
        for place, details in rows if key.text == "from" else [(key, value)]:
            joined = Mapping(details.span)
            joined.entries = result.mapping(place.text).entries | as_mapping(details).entries
            result.put(place, joined)
    return result


def _is_worked_out(key: Scalar, value: Node) -> bool:
    """A sheet holds only numbers, so an export leaves the cell for `copies: player_count` empty."""
    return key.text == "copies" and isinstance(value, Scalar) and value.number is None


def _matters(value: Node, field: SheetField) -> bool:
    """Whether the game changes if an item loses this value."""
    if field.of == "text":
        return False
    if isinstance(value, Scalar):
        usual = "1" if field.name == "copies" else field.default.lower()
        return value.text.lower() not in ((usual, "") if usual else ("", "0", "false", "none"))
    if isinstance(value, Sequence):
        return bool(value.items)
    return any(value.text(key.text) not in ("", "0") for key, _ in value)


def _kept_powers(power: str, old: Mapping, item: Mapping, filled: Collection[Target]) -> Mapping:
    powers = Mapping(old.span)
    columns = {bare(target.part) for target in filled if target.key == power}
    powers.entries = {name: entry for name, entry in old.entries.items() if bare(name) not in columns}
    powers.entries |= item.mapping(power).entries
    return powers
