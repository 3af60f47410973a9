"""Joins two texts that were each changed from one base."""

from difflib import SequenceMatcher

MARKS = ("# <<< yours", "# === theirs", "# >>>")
_Change = tuple[int, int, list[str]]
"""The lines of the base that it replaces, and what it puts there."""


def _changes(base: list[str], text: list[str]) -> list[_Change]:
    steps = SequenceMatcher(None, base, text, autojunk=False).get_opcodes()
    return [(start, end, text[first:last]) for sort, start, end, first, last in steps if sort != "equal"]


def _applied(base: list[str], start: int, end: int, changes: list[_Change]) -> list[str]:
    lines = base[start:end]
    for first, last, new in reversed(changes):
        lines[first - start : last - start] = new
    return lines


def merged(base_text: str, yours: str, theirs: str) -> str:
    """Where both changed the same lines, both versions stay, each under a comment."""
    base, *sides = (text.removesuffix("\n").split("\n") for text in (base_text, yours, theirs))
    waiting = sorted((change, side) for side, text in enumerate(sides) for change in _changes(base, text))
    lines, done = list[str](), 0
    while waiting:
        (start, end, _), _ = waiting[0]
        group: tuple[list[_Change], list[_Change]] = [], []
        while waiting and (waiting[0][0][0] < end or waiting[0][0][0] == start):
            change, side = waiting.pop(0)
            group[side].append(change)
            end = max(end, change[1])
        own, other = (_applied(base, start, end, changes) for changes in group)
        if all(group) and own != other:
            own = [MARKS[0], *own, MARKS[1], *other, MARKS[2]]
        lines += base[done:start] + (own if group[0] else other)
        done = end
    return "\n".join(lines + base[done:]) + "\n"
