"""Splits card text into words, whichever way it was typed, and tells which words are forms of one another."""

import os
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

STOP = "."
PAUSE = ","
"""Stands for a comma, a colon and a dash."""

_SHORTEST_STEM = 3
_MARKS = "\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0903\u093a-\u094f"
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    r"(?P<line>[\n\r\u2028]|\\[a-z]|<[bh]r */?>)"
    r"|(?P<clitic>(?<![\s(])['’][^\W\d]{1,2}(?![\w'’]))"
    r"|(?P<skip>[\s\[\]{}\"“”„«»_\ufe0e\ufe0f\u200b-\u200d\u00ad\ufeff•]|</?(?:[biu]|em|strong)>|\*\*"
    r"|(?<=[^\W\d])[-‑‐](?=[^\W\d])|(?<!\w)['‘’]|['‘’](?!\w))"
    r"|(?P<number>\d+(?:[.,]\d+)*)"
    rf"|(?P<word>[{_IDEOGRAPHS}]|(?:[^\W\d_{_IDEOGRAPHS}]|[{_MARKS}])+)"
    r"|(?P<minus>[-−–](?=\d))|(?P<pause>[,:，：、\-−–—])|(?P<stop>[.!。…]+)|(?P<apostrophe>['‘’])|.",
    re.S | re.I,
)
_SIGNS = {"minus": "-", "pause": PAUSE, "stop": STOP, "apostrophe": "'"}
_INNERMOST_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")


class Word(NamedTuple):
    """A word, a number or a sign. `text` is in small letters, and `start` and `end` are its place in what was typed."""

    text: str
    start: int
    end: int
    starts_line: bool = False


def words_of(text: str) -> list[Word]:
    found: list[Word] = []
    starts_line = False
    for match in _TOKEN.finditer(text):
        sort = match.lastgroup or ""
        if sort == "line":
            starts_line = True
        elif sort != "skip":
            plain = _SIGNS.get(sort) or unicodedata.normalize("NFKC", match[0]).casefold().replace("’", "'")
            found.append(Word(plain, match.start(), match.end(), starts_line))
            starts_line = False
    return found


def spelling(text: str) -> tuple[str, ...]:
    return tuple(word.text for word in words_of(text))


def card_words(text: str) -> list[Word]:
    """The words that are rules: no reminder text, and no punctuation that has nothing to part."""
    while (shorter := _INNERMOST_BRACKETS.sub(lambda found: " " * len(found[0]), text)) != text:
        text = shorter
    kept: list[Word] = []
    for word in words_of(text):
        is_punctuation = word.text in (STOP, PAUSE)
        if is_punctuation and (not kept or kept[-1].text == STOP):
            continue
        if word.text == PAUSE and word.starts_line:  # the dash of a list
            word = word._replace(text=STOP)
        if is_punctuation and kept[-1].text == PAUSE:
            kept.pop()
        kept.append(word)
    while kept and kept[-1].text in (STOP, PAUSE):
        kept.pop()
    return kept


class Inflections:
    """Sets of endings. Two words are forms of one word if they differ only by endings of one set, or by accents."""

    def __init__(self) -> None:
        self._endings: list[frozenset[str]] = []
        self._irregular: dict[str, str] = {}
        self._stems: dict[str, frozenset[str]] = {}

    def add(self, forms: Iterable[str]) -> None:
        """Learns from the forms of one word, such as `berry` and `berries`. Those like `a` and `an` teach no ending."""
        plain = [_without_accents(form) for form in forms]
        stem = os.path.commonprefix(plain)
        if len(stem) < _SHORTEST_STEM:
            self._irregular |= dict.fromkeys(plain, plain[0])
            self._stems.clear()
        else:
            self.add_endings(form.removeprefix(stem) for form in plain)

    def add_endings(self, endings: Iterable[str]) -> None:
        own = frozenset(map(_without_accents, endings))
        if len(own) > 1 and own not in self._endings:
            self._endings.append(own)
            self._stems.clear()

    def stems(self, word: str) -> frozenset[str]:
        """Two forms of one word have one of these in common."""
        if word not in self._stems:
            plain = _without_accents(word)
            self._stems[word] = frozenset([plain, self._irregular.get(plain, plain)]) | {
                f"{stem} {number}"
                for number, endings in enumerate(self._endings)
                for ending in endings
                if word.isalpha() and plain.endswith(ending)
                if len(stem := plain.removesuffix(ending)) >= _SHORTEST_STEM
            }
        return self._stems[word]

    def has_an_ending(self, word: str) -> bool:
        return self.root(word) != _without_accents(word)

    def root(self, word: str) -> str:
        """The word without its shortest ending. Most forms of one word have the same."""
        plain = _without_accents(word)
        shorter = {stem.partition(" ")[0] for stem in self.stems(word)} - {plain}
        return max(shorter, key=len, default=plain)


def _without_accents(word: str) -> str:
    if word.isascii() or not word.isalpha():
        return word
    return "".join(char for char in unicodedata.normalize("NFD", word) if not "\u0300" <= char <= "\u036f")
