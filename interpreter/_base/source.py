"""Source positions and spans. Lines and columns are worked out only when a message needs them."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple, Protocol


class Position(NamedTuple):
    source: "Source"
    line: int
    column: int


class Located(Protocol):
    text: str

    def locate(self, offset: int) -> Position: ...


class Source:
    """The text of one file, and the name by which messages call it."""

    tab = ""
    """In a workbook of several tabs, the one that lines and columns are counted in."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def starts(self) -> list[int]:
        starts = [0]
        for line in self.lines:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def offset(self, line: int, column: int) -> int:
        """The offset of a line and column counted from 0."""
        return min(self.starts[min(line, len(self.starts) - 1)] + column, len(self.text))

    def locate(self, offset: int) -> Position:
        line = bisect_right(self.starts, offset)
        return Position(self, line, offset - self.starts[line - 1] + 1)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if self.text and number <= len(self.lines) else ""


class Span(NamedTuple):
    """A range of characters in a file, or in one of its scalars."""

    within: Located
    start: int
    end: int

    @property
    def position(self) -> Position:
        return self.within.locate(self.start)

    @property
    def text(self) -> str:
        return " ".join(self.within.text[self.start : self.end].split())

    @property
    def width(self) -> int:
        """The columns that the span covers on its first line."""
        first = self.position
        last = self.within.locate(max(self.start, self.end - 1))
        end = last.column if last.line == first.line else len(first.source.line(first.line).rstrip())
        return max(1, end - first.column + 1)

    def to(self, other: "Span") -> "Span":
        return Span(self.within, self.start, other.end)


class Sentence(NamedTuple):
    """A sentence of an item's text."""

    item: str
    span: Span


def sentence_at(span: Span) -> Sentence | None:
    """The sentence of card text that this part of a phrase's meaning was copied for, if any."""
    return getattr(span.within, "sentence", None)


def start_of(name: str) -> Span:
    """The start of a file whose content is not to be shown."""
    return Span(Source(name, ""), 0, 0)
