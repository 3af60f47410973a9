"""A three-way merge of two texts that were each changed from one base."""

from collections.abc import Iterator
from typing import Any

from merge3 import Merge3

MARKS = ("# <<< yours", "# === theirs", "# >>>")


def merged(base: str, yours: str, theirs: str) -> str:
    """Where both changed the same lines, both versions stay, each under a comment."""
    groups: Iterator[Any] = Merge3(_lines(base), _lines(yours), _lines(theirs)).merge_groups()
    lines: list[str] = []
    for tag, *versions in groups:
        lines += _resolve_conflict(*versions) if tag == "conflict" else versions[0]
    return "".join(lines)


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _resolve_conflict(base: list[str], yours: list[str], theirs: list[str]) -> list[str]:
    """merge3 takes changes to neighbouring lines for a conflict, but in a list of cards those are common."""
    for upper, lower in ((yours, theirs), (theirs, yours)) if base else ():
        for cut in range(len(base) + 1):
            end = len(upper) - len(base[cut:])
            if end >= 0 and upper[end:] == base[cut:] and lower[:cut] == base[:cut]:
                return upper[:end] + lower[cut:]
    start, middle, close = MARKS
    merge = Merge3(base, yours, theirs)
    # With `reprocess`, the lines that both versions have stand once.
    return list(merge.merge_lines(start_marker=start, mid_marker=middle, end_marker=close, reprocess=True))
