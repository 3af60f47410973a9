"""Every limit, by name. A rule file may raise those that have a ceiling, under `limits:`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

FORMAT = 1
_ONE_AT_A_TIME = threading.RLock()


class Limit(NamedTuple):
    name: str
    value: int
    counts: str
    ceiling: int | None = None


FILE_SIZE = Limit("file_size", 2_000_000, "bytes in a rule file")
SHEET_SIZE = Limit("sheet_size", 30_000_000, "bytes in a sheet, or in a workbook once it is unpacked")
CELLS = Limit("cells", 500_000, "cells in a file, or values that a game takes from sheets")
PICTURE_SIZE = Limit("picture_size", 30_000_000, "bytes in a picture")
RECORD_SIZE = Limit("record_size", 100_000_000, "bytes in a game record")
NESTING = Limit("nesting", 40, "levels of YAML, or of indented blocks in an effect")
VALUES = Limit("values", 100_000, "YAML values in a game, with aliases written out")
FILES = Limit("files", 100, "files in a game, through includes and variants")
PLAYERS = Limit("players", 32, "players")
ITEMS = Limit("items", 3_000, "items of one kind")
ALL_ITEMS = Limit("all_items", 20_000, "items of all kinds together")
COPIES = Limit("copies", 10_000, "copies of one item")
WORDS = Limit("words", 100_000, "words and signs in all the effects of a game")
TEXT_LENGTH = Limit("text_length", 1_000, "characters in an item's text, or in a phrase")
TEXT_DEPTH = Limit("text_depth", 20, "phrases inside one another in a sentence")
EXPRESSION_DEPTH = Limit("expression_depth", 100, "levels in one expression")
CALL_DEPTH = Limit("call_depth", 50, "functions, procedures, phases and effects inside one another")
TRIAL_DEPTH = Limit("trial_depth", 12, "levels of `try`, `may` and limits inside one another")
PROGRAM_SIZE = Limit("program_size", 500_000, "operations in the compiled rules")
STATE_SIZE = Limit("state_size", 1_000_000, "numbers in the state of a game")
MOVE_NUMBER = Limit("move_number", 1_000_000, "as the size of a number in a move")
MESSAGES = Limit("messages", 200, "messages about one game")

INTEGER = Limit("integer", 1_000_000_000, "as the size of a number", 2_000_000_000)
LIST_LENGTH = Limit("list_length", 200, "entries in a list whose length the rules do not imply", 10_000)
LEGAL_MOVES = Limit("legal_moves", 10_000, "legal moves at one decision", 100_000)
STEPS = Limit("steps", 1_000_000, "turns of loops between two decisions", 20_000_000)
CHAIN = Limit("chain", 30, "procedures and effects that set themselves off again, inside one another", 1_000)
GAME_LENGTH = Limit("game_length", 50_000, "moves in one game", 1_000_000)

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Limit))
RAISABLE = {limit.name: limit for limit in ALL if limit.ceiling}


def over(limit: Limit, value: int | None = None) -> str:
    """The end of a sentence that says which limit was passed."""
    return f"over the limit of {limit.value if value is None else value:,} {limit.counts} (`{limit.name}`)"


def how_to_raise(limit: Limit, value: int, factor: int = 10) -> str:
    assert limit.ceiling
    if value >= limit.ceiling:
        return "This limit cannot be raised further."
    return f"If the game needs more, write `limits: {{{limit.name}: {min(value * factor, limit.ceiling)}}}`."


@contextmanager
def deep_stack() -> Iterator[None]:
    """Room for the deepest rules that the limits above allow. The limit is shared, so threads take turns."""
    with _ONE_AT_A_TIME:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, 60_000))
        try:
            yield
        finally:
            sys.setrecursionlimit(before)
