"""A spreadsheet as rows of text, whichever program saved it."""

import unicodedata
from dataclasses import dataclass, field

from ..._base.source import Position, Source, Span
from .nodes import Scalar

WORKBOOK_SUFFIXES = (".xlsx", ".ods", ".xls")
SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})


class Cell:
    """A cell's line and column are its row and column in the sheet."""

    def __init__(self, sheet: Source, row: int, column: int, text: str) -> None:
        self.position = Position(sheet, row, column)
        self.text = text

    def locate(self, offset: int) -> Position:
        return self.position


@dataclass(eq=False)
class Row:
    """`number` counts from 1, as the spreadsheet shows it. Columns count from 0."""

    number: int
    texts: list[str]
    is_hidden: bool = False
    struck: set[int] = field(default_factory=set)
    """The columns whose text is struck through."""
    merged: set[int] = field(default_factory=set)
    """The columns that repeat a cell which is merged from above."""
    formatted: dict[int, str] = field(default_factory=dict)
    """How a number or a date is shown, such as `$1,200.00`, where `texts` has it in a plain form."""
    uncalculated: set[int] = field(default_factory=set)
    """The columns that have a formula, and no value for it."""
    open_quote: int | None = None
    """The column in which a quote is opened and not properly closed."""

    def __getitem__(self, column: int) -> str:
        return self.texts[column] if column < len(self.texts) else ""

    def shown(self, column: int) -> str:
        return self.formatted.get(column, self[column])

    @property
    def filled(self) -> list[int]:
        return [column for column, text in enumerate(self.texts) if text]


@dataclass(eq=False)
class Table:
    """One tab of a workbook, or a text file as one `separator` divides it. Empty rows are left out."""

    source: Source
    rows: list[Row]
    tab: str = ""
    is_hidden: bool = False
    separator: str = ""

    def span(self, row: Row, column: int) -> Span:
        return Span(Cell(self.source, row.number, column + 1, row[column]), 0, 1)

    def scalar(self, row: Row, column: int, text: str) -> Scalar:
        """Text that stands for a cell in the rules, and is reported at that cell."""
        return Scalar(text, self.span(row, column), "cell")


def tidied(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_INVISIBLE).strip()


def cell_text(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running the text as a formula."""
    text = tidied(text)
    is_guarded = text.startswith("'") and text[1:].startswith(FORMULA_STARTS)
    return text[1:] if is_guarded else text


def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
