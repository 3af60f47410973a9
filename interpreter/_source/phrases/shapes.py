"""Groups the clauses that cannot be read by their shape, and writes a phrase without a meaning for each shape."""

import json
import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..read.nodes import Scalar
from .patterns import EFFECT
from .phrasebook import Phrasebook
from .reader import ReadText, Unread
from .words import PAUSE


class Clause(NamedTuple):
    item: str
    text: Scalar
    read: ReadText
    unread: Unread


class _Part(NamedTuple):
    """A word as it was typed, or the words of a hole. `is_certain` is false for a word such as "a"."""

    key: str
    typed: str
    is_joined: bool
    """Whether no space stands before it."""
    hole: str = ""
    is_certain: bool = True


@dataclass
class Group:
    """The clauses of one shape."""

    clauses: list[Clause] = field(default_factory=list)
    parts: list[list[_Part]] = field(default_factory=list)

    @property
    def pattern(self) -> str:
        text = ""
        names: set[str] = set()
        for column in zip(*self.parts, strict=True):
            first = column[0]
            spellings = list({part.typed.casefold(): part.typed for part in reversed(column)}.values())
            if first.hole and (len(spellings) > 1 or any(part.is_certain for part in column)):
                letter = "n" if first.hole == "int" else first.hole[0]
                name = next(name for name in (letter, *(f"{letter}{n}" for n in range(2, 999))) if name not in names)
                names.add(name)
                word = f"{{{first.hole} {name}}}"
            else:
                word = _either(spellings)
            text += word if first.is_joined or not text else f" {word}"
        return text[:1].upper() + text[1:]

    @property
    def stub(self) -> str:
        """Its line under `phrases`."""
        pattern = self.pattern
        is_plain = pattern[:1].isalpha() and not re.search(r": | #|:$", pattern)
        return f"{pattern if is_plain else json.dumps(pattern, ensure_ascii=False)}:"


def grouped(book: Phrasebook, clauses: list[Clause]) -> list[Group]:
    """Commonest first. Where a clause ends in an effect, after a comma, its shape ends in a hole for that."""
    whole = [_parts(book, clause, clause.unread.start, clause.unread.end) for clause in clauses]
    known = {_shape(parts) for parts in whole}
    groups: dict[tuple[str, ...], Group] = {}

    def add(clause: Clause, parts: list[_Part]) -> None:
        group = groups.setdefault(_shape(parts), Group())
        group.clauses.append(clause)
        group.parts.append(parts)

    for clause, parts in zip(clauses, whole, strict=True):
        start, end, _, _, chart = clause.unread
        for rest in (at + 1 for at in range(start + 1, end - 1) if chart.has(at, PAUSE)):
            is_read = any(reading.end == end for reading in chart.at(rest, EFFECT))
            if is_read or _shape(tail := _parts(book, clause, rest, end)) in known:
                if not is_read:
                    add(clause._replace(unread=clause.unread._replace(start=rest, at=rest, expected=[])), tail)
                parts = [*_parts(book, clause, start, rest), _Part(EFFECT, "", False, EFFECT)]
                break
        add(clause, parts)
    return sorted(groups.values(), key=lambda group: -len(group.clauses))


def _shape(parts: list[_Part]) -> tuple[str, ...]:
    return tuple(part.key for part in parts)


def _parts(book: Phrasebook, clause: Clause, at: int, end: int) -> list[_Part]:
    words = clause.read.words
    text = clause.read.text
    parts: list[_Part] = []
    while at < end:
        values = [one for one in clause.unread.chart.values_at(at) if one.end <= end]
        value = max(values, key=lambda one: (one.end, -one.cost), default=None)
        after = value.end if value else at + 1
        typed = text[words[at].start : words[after - 1].end]
        is_joined = bool(parts) and (words[at - 1].end == words[at].start or typed in ",:;.")
        if value:
            parts.append(_Part(f"{{{value.type}}}", typed, is_joined, value.type, is_certain=value.phrase is None))
        else:
            parts.append(_Part(book.inflections.root(words[at].text), re.sub(r"[()|]", "", typed), is_joined))
        at = after
    return parts


def _either(spellings: list[str]) -> str:
    """`card(s)` for `card` and `cards`."""
    shortest = min(spellings, key=len)
    endings = sorted(one[len(shortest) :] for one in spellings if one != shortest)
    if endings and os.path.commonprefix([one.casefold() for one in spellings]) == shortest.casefold():
        return f"{shortest}({'|'.join(endings)})"
    return "|".join(sorted(spellings))
