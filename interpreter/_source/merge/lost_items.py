"""Stops a variant whose own list or sheet loses items of its base, unless that is plainly meant."""

import re

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..read.nodes import Mapping
from ..sheets.spec import SheetSpec
from ..sheets.words import is_one_edit_apart, quoted

_MOST_COMPARED = 200
_IF_MEANT = "If that is meant, end this line with `# charon: ignore lost-items`."


def report_lost_rows(kind: str, old: Mapping, new: Mapping, spec: SheetSpec, span: Span, report: Report) -> None:
    """A sheet with some of the base's items may be the whole new deck, or only the changes."""
    if (lost := _lost(old, new)) and not _is_another_deck(old, new):
        hint = (
            f"If the sheet has only what changes, write {spec.line('others', 'keep')}. "
            f"If it has all the items, write {spec.line('others', 'drop')}."
        )
        message = f"this sheet would replace all the items of `{kind}`, and has no row for {quoted(lost)}"
        report.doubt("lost-items", span, message, f"{_typo_hint(old, new)} {hint}".strip())


def report_lost(kind: str, old: Mapping, new: Mapping, span: Span, report: Report) -> None:
    """A list that names some of the base's items says which stay. A few new names were more likely to be added."""
    lost = _lost(old, new)
    message = f"this replaces all the items of `{kind}`, so the base game loses {quoted(lost)}"
    if typo := _typo_hint(old, new):
        report.doubt("lost-items", span, message, f"{typo} {_IF_MEANT}")
    elif lost and len(lost) == len(old.entries) and not _is_another_deck(old, new):
        report.doubt("lost-items", span, message, f"To add items, write this under `add:`. {_IF_MEANT}")


def report_stripped(kind: str, old: Mapping, new: Mapping, span: Span, report: Report) -> None:
    """A list has only names, so its items have nothing of what the base says about them."""
    if stripped := [name for name in new.entries if old.mapping(name).entries.keys() - {"label", "doc"}]:
        message = f"in this list, {quoted(stripped)} lose all that the base game says about them, such as their copies"
        paths = ", ".join(f"kinds.{kind}.items.{name}" for name in _lost(old, new))
        instead = f"write `remove: [{paths}]`" if paths else "write any new items under `add:`"
        report.doubt("lost-items", span, message, f"To keep that, delete the list, and {instead}. {_IF_MEANT}")


def _lost(old: Mapping, new: Mapping) -> list[str]:
    return [name for name in old.entries if name not in new]


def _is_another_deck(old: Mapping, new: Mapping) -> bool:
    has_only_new_names = old.entries.keys().isdisjoint(new.entries) and not _typo_hint(old, new)
    return has_only_new_names and 2 * len(new.entries) > len(old.entries)


def _typo_hint(old: Mapping, new: Mapping) -> str:
    for name in _lost(new, old)[:_MOST_COMPARED]:
        for meant in _lost(old, new)[:_MOST_COMPARED]:
            if _stem(name) != _stem(meant) and len(meant) > 2 and is_one_edit_apart(name.lower(), meant.lower()):
                return f"`{name}` is new: did you mean `{meant}`?"
    return ""


def _stem(name: str) -> str:
    """`depot_a` and `depot_b` are two of a series, and neither is a typo for the other."""
    return re.sub(r"_.$|\d+", "", name)
