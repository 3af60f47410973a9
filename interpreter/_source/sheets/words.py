"""How the text of headings and cells is compared, and how it is written back in a hint."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from ..._base.wording import closest, listed
from ..read.nodes import name_from_label
from ..read.sheets import Row

Data: TypeAlias = "str | list[Data] | dict[str, Data]"


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


@lru_cache(maxsize=4096)
def plain_name(text: str) -> str:
    return name_from_label(text[:200])


def squashed(text: str) -> str:
    """The same for `Victory Points`, `VictoryPoint` and `victory_points`."""
    name = plain_name(text).replace("_", "")
    return name.removesuffix("s") if len(name) > 2 else name


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class PatternMatcher:
    """Compares a text with the patterns of `skip`, `keep` or `only`. A `*` at the end of one stands for any text."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.whole = set(map(folded, patterns))
        self.starts = tuple(text[:-1] for text in self.whole if text.endswith("*") and text != "*")

    def __call__(self, text: str) -> bool:
        return folded(text) in self.whole or folded(text).startswith(self.starts)


def is_one_edit_apart(word: str, meant: str) -> bool:
    """Whether one letter is dropped, added or changed, or two are swapped."""
    if closest(word, [meant]) is None:
        return False
    shortened = [{text, *(text[:at] + text[at + 1 :] for at in range(len(text)))} for text in (word[:60], meant[:60])]
    return not shortened[0].isdisjoint(shortened[1])


def in_yaml(data: Data) -> str:
    """On one line, quoted only where it has to be."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{in_yaml(key)}: {in_yaml(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return f"[{', '.join(map(in_yaml, data))}]"
    is_plain = re.fullmatch(r"\w[\w./-]*( [\w./-]+)*", data) and data != "null"
    return data if is_plain else json.dumps(data, ensure_ascii=not data.isprintable())


def cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 40 else f"{text[:39]}…"


def quoted(texts: list[str], joint: str = "and") -> str:
    return listed((f"`{cut(text)}`" for text in dict.fromkeys(texts)), joint, most=8)


def row_numbers(rows: list[Row]) -> str:
    return f"{'rows' if len(rows) > 1 else 'row'} {listed((row.number for row in rows), most=6)}"
