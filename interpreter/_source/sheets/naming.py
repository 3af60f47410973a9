"""Gives each row of a kind's sheets a name of its own."""

import re
import unicodedata
from dataclasses import dataclass

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..parse.words import RESERVED
from ..read.nodes import name_from_label
from ..read.sheets import Row
from .columns import ColumnMapping
from .headings import Target
from .words import cut, folded, plain_name, quoted

_SIGNS = {"+": "plus", "-": "minus", "−": "minus", "*": "star", "!": "bang", "?": "query", "#": "sharp", "&": "and"}


@dataclass(eq=False)
class NamedRow:
    """A row that is an item. `repeats` counts the later rows that are copies of it."""

    columns: ColumnMapping
    row: Row
    label: str = ""
    name: str = ""
    repeats: int = 0

    @property
    def span(self) -> Span:
        return self.columns.sheet.table.span(self.row, (self.columns.names or [0])[0])

    @property
    def values(self) -> dict[Target, str]:
        return {target: folded(self.row[column]) for target, column in self.columns.targets.items()}


def named(entries: list[NamedRow], kind: str, report: Report) -> list[NamedRow]:
    groups: dict[str, list[NamedRow]] = {}
    for number, entry in enumerate(entries, 1):
        entry.label = " ".join(entry.row[column] for column in entry.columns.names if entry.row[column])
        is_name = entry.columns.fills("label") and entry.label.isidentifier()
        entry.name = entry.label if is_name else item_name(entry.label, kind) or f"{kind}_{number}"
        groups.setdefault(entry.name, []).append(entry)
    taken = set(groups)
    copies = set[NamedRow]()
    twins = []
    for group in groups.values():
        if len(group) > 1:
            for same in _tell_apart_by_signs(group, taken):
                kept = _count_copies(same)
                copies.update(set(same) - set(kept))
                if len(kept) > 1 and not _tell_apart(kept, taken, report):
                    twins.append(kept)
                    copies.update(kept[1:])
    if twins:
        _report_twins(twins, report)
    return [entry for entry in entries if entry not in copies]


def item_name(label: str, kind: str) -> str:
    name = name_from_label(label) or spelt_out(label)
    return f"{name}_{kind}" if name in RESERVED else name


def spelt_out(label: str) -> str:
    """`Row+` is `row_plus`, and `★` is `black_star`."""

    def word(sign: re.Match[str]) -> str:
        is_symbol = unicodedata.category(sign[0]) in ("So", "Sm", "Sc")
        return f" {_SIGNS.get(sign[0]) or (unicodedata.name(sign[0], '') if is_symbol else '')} "

    # A hyphen between letters is only a way to write a space.
    return name_from_label(re.sub(r"[^\w\s'’]", word, re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", label)))


def _claim(entry: NamedRow, name: str, taken: set[str]) -> None:
    while name in taken:
        name += "_"
    entry.name = name
    taken.add(name)


def _tell_apart_by_signs(group: list[NamedRow], taken: set[str]) -> list[list[NamedRow]]:
    """Gives the entries that still share a name."""
    by_spelling: dict[str, list[NamedRow]] = {}
    for entry in group:
        by_spelling.setdefault(spelt_out(entry.label), []).append(entry)
    for spelling, same in by_spelling.items():
        if len(by_spelling) > 1 and spelling not in (name_from_label(same[0].label), ""):
            _claim(same[0], spelling, taken)
            for entry in same:
                entry.name = same[0].name
    return list(by_spelling.values())


def _count_copies(same: list[NamedRow]) -> list[NamedRow]:
    firsts: dict[object, NamedRow] = {}
    for entry in same:
        key = frozenset(entry.values.items()) if entry.columns.copies_are_rows else entry
        first = firsts.setdefault(key, entry)
        if first is not entry:
            first.repeats += 1
    return list(firsts.values())


def _tell_apart(same: list[NamedRow], taken: set[str], report: Report) -> bool:
    """By a number, if the rules ask for that, or else by the sheet's own IDs."""
    first = same[0]
    name = same[0].name
    if any(entry.columns.spec.keys.text("numbered").lower() == "true" for entry in same):
        for number, entry in enumerate(same[1:], 2):
            _claim(entry, f"{name}_{number}", taken)
        return True
    identifiers = [_identifier(entry) for entry in same]
    if "" in identifiers or len(set(identifiers)) < len(same):
        return False
    for entry, identifier in zip(same, identifiers, strict=True):
        _claim(entry, f"{name}_{identifier}", taken)
    if (column := first.columns.identifiers) is not None:
        sheet = first.columns.sheet
        message = f"rows with the same name are told apart by `{sheet.reference(column)}`"
        hint = f"Such an item is called `{first.name}`. To name all so, write {_naming_by(first, column)}."
        report.note("sheet", sheet.span(column), message, hint)
    return True


def _identifier(entry: NamedRow) -> str:
    column = entry.columns.identifiers
    return "" if column is None else plain_name(entry.row[column]).lstrip("_")


def _naming_by(entry: NamedRow, column: int) -> str:
    sheet = entry.columns.sheet
    return sheet.spec.line("name", [sheet.reference(at) for at in (*entry.columns.names, column)])


def _report_twins(twins: list[list[NamedRow]], report: Report) -> None:
    first, second = twins[0][:2]
    spec = second.columns.spec
    hint = f"If each row is an item of its own, write {spec.line('numbered', 'true')}."
    if all(entry.values == same[0].values for same in twins for entry in same) and not first.columns.fills("copies"):
        hint = f"If each row is a copy, write {spec.line('copies', 'rows')}."
    elif all(entry.columns is first.columns for same in twins for entry in same):
        for column in first.columns.sheet.header.filled:
            texts = [[entry.row[column] for entry in same] for same in twins]
            if all(len(set(these)) == len(these) and all(0 < len(text) < 12 for text in these) for these in texts):
                hint = f"If each row is an item of its own, write {_naming_by(first, column)}."
                break
    message = f"`{cut(first.label or first.name)}` has more than one row"
    if len(twins) > 1:
        message += f"; so {'has' if len(twins) == 2 else 'have'} {quoted([same[0].label for same in twins[1:]])}"
    report.error("duplicate", second.span, message, hint, [(first.span, "first written here")])
