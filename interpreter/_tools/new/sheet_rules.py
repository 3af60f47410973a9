"""Writes what was guessed from a sheet as the `kinds` and the score of a new game."""

import re

from ..._base.wording import listed, printable
from ..._source.sheets.words import Data, in_yaml
from .sheet_guess import Guess, SheetGuess
from .sheet_layout import Layout

_COMMENT_COLUMN = 42


def doubts(layout: Layout, guess: SheetGuess) -> list[str]:
    """The guesses that are most likely to make a wrong game."""
    found = [f"{heading}: {in_yaml(meaning.value)} ({meaning.why})" for heading, meaning in guess.means.items()]
    if layout.other_tabs:
        found.append(f"These tabs have other headings, and are not read: {listed(layout.other_tabs)}")
    return found


def template_values(layout: Layout, guess: SheetGuess, file: str) -> dict[str, str]:
    where = {"file": Guess(file)}
    if layout.tabs:
        tabs: Data = layout.tabs[0] if len(layout.tabs) == 1 else list(layout.tabs)
        where["tab"] = Guess(tabs, f"the cards seem to be here; not read: {listed(layout.other_tabs) or 'nothing'}")
    if layout.encoding:
        where["encoding"] = Guess(layout.encoding, "not Unicode: if letters look wrong, name another")
    lines = []
    if guess.goods:
        lines += ["  good:", _line(4, "items", Guess(list(guess.goods), "the words in the cards' amounts"))]
    for kind, headings in guess.kinds.items():
        keys = {key: found.value for key, found in (where | guess.keys).items() if key in (*where, "skip")}
        source = in_yaml(keys | {"distinct": headings[0] if len(headings) == 1 else list(headings)})
        lines += [_commented(f"  {kind}:", "an item for each different value"), "    items:", f"      from: {source}"]
    lines += ["  card:", *_section(4, "fields", guess.fields), "    items:", "      from:"]
    lines += [_line(8, key, found) for key, found in (where | guess.keys).items()]
    lines += [*_section(8, "columns", guess.columns), *_section(8, "means", guess.means)]
    return {"kinds": "\n".join(lines), "score": _score(guess)}


def _score(guess: SheetGuess) -> str:
    for name, field in guess.fields.items():
        if field.value == "int" and re.search(r"(^|_)(points?|pts|vps?|pv|score|victory|prestige)($|_)", name):
            return _commented(f"  score: sum(c.{name} for c in player.chest)", "this field seems to be the points")
    return _commented("  score: count(player.chest)", "no column seems to hold points")


def _section(indent: int, title: str, entries: dict[str, Guess]) -> list[str]:
    lines = [_line(indent + 2, key, found) for key, found in entries.items()]
    return [f"{' ' * indent}{title}:", *lines] if lines else []


def _line(indent: int, key: str, guess: Guess) -> str:
    return _commented(f"{' ' * indent}{in_yaml(key)}: {in_yaml(guess.value)}", guess.why)


def _commented(line: str, comment: str) -> str:
    return f"{line.ljust(_COMMENT_COLUMN - 2)}  # {printable(' '.join(comment.split()))}" if comment else line
