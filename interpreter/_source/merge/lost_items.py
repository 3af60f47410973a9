"""Reports the items of a base game that a variant's own list or sheet leaves out."""

import re

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..read.nodes import Mapping
from ..sheets.words import is_slip, quoted

_MOST_COMPARED = 200


def report_lost(kind: str, old: Mapping, new: Mapping, span: Span, report: Report) -> None:
    lost = [name for name in old.entries if name not in new]
    if not lost:
        return
    message = f"this replaces all the items of `{kind}`, so the base game loses {quoted(lost)}"
    if_meant = "If that is meant, end this line with `# charon: ignore lost-items`."
    for name in [name for name in new.entries if name not in old][:_MOST_COMPARED]:
        for meant in lost[:_MOST_COMPARED]:
            if _stem(name) != _stem(meant) and len(meant) > 2 and is_slip(name.lower(), meant.lower()):
                report.warning("lost-items", span, message, f"`{name}` is new: did you mean `{meant}`? {if_meant}")
                return
    hint = f"To change only some, write each under its name, with what changes. {if_meant}"
    report.note("lost-items", span, message, hint)


def report_stripped(kind: str, old: Mapping, new: Mapping, span: Span, report: Report) -> None:
    """A list has only names, so its items have nothing of what the base says about them."""
    if stripped := [name for name in new.entries if old.mapping(name).entries]:
        message = f"in this list, {quoted(stripped)} lose all that the base game says about them, such as their copies"
        hint = f"To keep that, take the others away instead, as in `remove: [kinds.{kind}.items.NAME]`."
        report.note("lost-items", span, message, hint)


def _stem(name: str) -> str:
    """`depot_a` and `depot_b` are two of a series, and neither is a slip for the other."""
    return re.sub(r"_.$|\d+", "", name)
