"""Guesses the fields of the cards, with their types, from the columns of a card list."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from ..._source.parse.words import RESERVED
from ..._source.sheets.cells import thousands_marks, truth, whole_number
from ..._source.sheets.column_doubts import FOR_PRINTING
from ..._source.sheets.distinct import likely_typos
from ..._source.sheets.failed_cells import is_error_value
from ..._source.sheets.fields import POWERS
from ..._source.sheets.headings import Target
from ..._source.sheets.naming import item_name, spelt_out
from ..._source.sheets.words import folded, plain_name, quoted, squashed
from .questions import Question
from .sheet_deck import Deck

_TAKEN = {*RESERVED, *POWERS, "label", "doc", "copies", "text", "forms"}
_TAKEN_BY_THE_GAME = {"card", "deck", "market", "rounds", "round", "player", "players", "player_count", "game", "good"}
_TAKEN_BY_THE_LANGUAGE = {"int", "bool", "text", "set", "bag", "list", "optional", "c", "p"}
_AMOUNTS = re.compile(r"(?:(?:\d+ ?[x×] |\d+ ?)?[^\W\d]++(?: ?[,;+&/] ?| |$|(?=\d)))+")
_MARKED_NUMBER = re.compile(r"[^\w\s-]{0,2}(-?\d{1,9}) ?[^\w\s]{1,3}|[~≈<>≤≥](\d{1,9})")
_RULE_TEXT = ("text", "effect", "abilit", "power", "rule", "текст", "эффект", "свойств", "способност")
_DESCRIPTION = ("description", "doc", "описание")
_FLAVOUR = re.compile(r"flavou?r|lore|quote|alt_")
_LONGEST_VALUE = 24
_MOST_VALUES = 200
_LONGEST_STAND_IN = 8
_MOST_STAND_INS = 5
_MOST_MEANINGS = 40


class FieldGuess(NamedTuple):
    type: str
    why: str


class CellMeanings(NamedTuple):
    """What the cells of a column stand for. If that `is_doubtful`, the designer is told to check it."""

    forms: dict[str, str]
    why: str
    is_doubtful: bool = True


class KindGuess(NamedTuple):
    """A kind whose items are the values of some `columns`.

    `typos` maps each likely typo to the value that was meant.
    """

    columns: list[int]
    typos: dict[str, str]


class SheetGuess:
    """`columns` has the column for each field or part. Those that are `left_out` fill none.

    Without `reads_text`, a column of rules is only shown to the players.
    """

    def __init__(self, deck: Deck, left_out: Collection[int] = (), reads_text: bool = True) -> None:
        self.deck = deck
        self.header = deck.header
        self.rows = deck.rows
        self.texts = deck.texts
        self.fields: dict[str, FieldGuess] = {}
        self.columns: dict[str, int] = {}
        self.means: dict[int, CellMeanings] = {}
        self.kinds: dict[str, KindGuess] = {}
        self.goods: dict[str, None] = {}
        self.unreadable = [column for column in self.header.filled if column in left_out]
        """Columns that seem to matter, and that no field could take."""
        self.unreadable += [column for column in self.header.filled if any(map(is_error_value, self.texts(column)))]
        taken = (*deck.names, deck.copies.column, *self.unreadable)
        self.free = [column for column in self.header.filled if column not in taken]
        self.stubs: list[str] = []
        """The lines under `phrases`. Only a check of the rules can tell them."""
        self.guess_text("text" if reads_text else "doc")
        self.guess_spread_costs()
        self.guess_shared_kind()
        for column in list(self.free):
            self.guess_field(column)

    @property
    def card_texts(self) -> list[str]:
        return self.texts(self.columns["text"]) if "text" in self.columns else []

    def guess_text(self, target: str) -> None:
        """Of the columns that may hold the cards' rules, takes the one with most words."""
        candidates = [column for column in self.free if self.may_be_rules(column)]
        if candidates:
            self.columns[target] = max(candidates, key=lambda column: len(" ".join(self.texts(column)).split()))
            self.free.remove(self.columns[target])

    def may_be_rules(self, column: int) -> bool:
        """Its heading says so, and it has sentences. A description must also have numbers, or it is only flavour."""
        name = _typeable(self.header[column])
        texts = self.texts(column)
        if not texts or _FLAVOUR.search(name) or self.is_amounts(column):
            return False
        has_numbers = 3 * sum(any(map(str.isdecimal, text)) for text in texts) >= len(texts)
        sentences = sum(len(text.split()) > (1 if has_numbers or text.endswith(".") else 3) for text in texts)
        headings = (*_RULE_TEXT, *_DESCRIPTION) if has_numbers else _RULE_TEXT
        return any(word in name for word in headings) and 2 * sentences > len(texts)

    def is_numbers(self, column: int) -> bool:
        return bool(self.texts(column)) and not self.not_numbers(column)

    def not_numbers(self, column: int) -> list[str]:
        marks = thousands_marks(self.texts(column), self.deck.layout.separator)
        return [text for text in self.texts(column) if whole_number(text, any(mark in text for mark in marks)) is None]

    def is_counts(self, column: int) -> bool:
        return not self.not_numbers(column) and all((whole_number(text) or 0) >= 0 for text in self.texts(column))

    def is_short_words(self, column: int) -> bool:
        texts = self.texts(column)
        return all(text[0].isalpha() and len(text) <= _LONGEST_VALUE and len(text.split()) <= 3 for text in texts)

    def add_field(self, column: int, type_: str, why: str) -> None:
        name = _typeable(self.header[column])
        name = name if name.isidentifier() else f"field_{name or column + 1}"
        while name in _TAKEN or name in self.fields:
            name += "_value"
        self.fields[name] = FieldGuess(type_, why)
        self.columns[name] = column
        self.free.remove(column)

    def add_kind(self, word: str, columns: list[int], labels: list[str]) -> str:
        name = word if word.isidentifier() else "sort"
        while name in {*_TAKEN, *_TAKEN_BY_THE_GAME, *_TAKEN_BY_THE_LANGUAGE, *self.kinds}:
            name = f"card_{name}"
        self.kinds[name] = KindGuess(columns, likely_typos(labels))
        return name

    def add_good(self, word: str) -> str:
        name = next((good for good in self.goods if squashed(good) == squashed(word)), plain_name(word))
        self.goods[name] = None
        return name

    def guess_spread_costs(self) -> None:
        """Finds a cost with a column for each good, such as `Cost wood` and `Cost clay`.

        Plain `Wood` and `Clay` count too, if another column holds those words.
        """
        names = {column: plain_name(self.header[column]) for column in self.free}
        parts = {at: name[5:] for at, name in names.items() if name.startswith("cost_") and name != "cost_total"}
        if not parts and "cost" not in names.values():
            words = {plain_name(text) for column in self.free for text in self.not_numbers(column)}
            parts = {at: name for at, name in names.items() if name in words and self.is_numbers(at)}
        are_goods = all(word[:1].isalpha() and word not in RESERVED for word in parts.values())
        are_different = len(set(map(squashed, parts.values()))) == len(parts)
        if len(parts) > 1 and are_goods and are_different and all(map(self.is_counts, parts)):
            self.fields["cost"] = FieldGuess("bag of good", "the sheet seems to have a column for each good")
            for column, word in parts.items():
                self.columns[str(Target("cost", self.add_good(word)))] = column
                self.free.remove(column)

    def guess_shared_kind(self) -> None:
        """Finds two neighbouring columns that name the same items, such as `From` and `To`."""
        for one, other in zip(self.free, self.free[1:], strict=False):
            is_full = all(len(self.texts(at)) == len(self.rows) and self.is_short_words(at) for at in (one, other))
            is_marks = all(truth(text) is not None for text in self.texts(one))
            if is_full and not is_marks and self.deck.share_values(one, other):
                words = [_typeable(self.header[column]).split("_")[0] for column in (one, other)]
                labels = self.texts(one) + self.texts(other)
                kind = self.add_kind(words[0] if words[0] == words[1] else "place", [one, other], labels)
                for column in (one, other):
                    self.add_field(column, kind, "this column and its neighbour name the same things")
                return

    def guess_field(self, column: int) -> None:
        texts = self.texts(column)
        name = _typeable(self.header[column])
        is_each_different = len(set(map(folded, texts))) == len(self.rows)
        if not texts or is_each_different and re.search(r"(^|_)(id|no|nr|num|number|index|sharp)$|^$", name):
            return
        odd = self.not_numbers(column)
        if not odd:
            why = "whole numbers; an empty cell is 0" if len(texts) < len(self.rows) else "whole numbers"
            self.add_field(column, "int", why)
        elif all(truth(text) is not None for text in texts):
            self.add_field(column, "bool", f"marks, such as {quoted(texts[:1])}")
        elif len(set(texts)) == 1 and not any(map(str.isalnum, texts[0])):
            self.add_field(column, "bool", f"whether it has the mark {quoted(texts[:1])}")
            self.means[column] = CellMeanings({texts[0]: "true"}, "", is_doubtful=False)
        elif self.is_amounts(column):
            self.guess_amounts(column)
        elif 2 * sum(not re.fullmatch(r"\W{0,2}\d[\d.,]* ?\W{0,3}", text) for text in odd) <= len(texts):
            self.guess_odd_numbers(column, list(dict.fromkeys(odd)))
        elif not FOR_PRINTING.search(name) and (shape := self.shape_of_words(column)) is not None:
            labels = [part.strip() for text in texts for part in (re.split("[,;]", text) if "of" in shape else [text])]
            kind = self.add_kind(name, [column], labels)
            self.add_field(column, f"{shape} {kind}".strip(), f"a few words that recur, such as {quoted(texts[:1])}")
        elif "doc" not in self.columns and any(word in name for word in (*_RULE_TEXT, *_DESCRIPTION)):
            self.columns["doc"] = column
            self.free.remove(column)

    def guess_odd_numbers(self, column: int, odd: list[str]) -> None:
        """Reads a column of numbers in which some have a mark, as `4*` has, or are missing, as in `X`."""
        forms = {
            text: found[1] or found[2] for text in odd if (found := _MARKED_NUMBER.fullmatch(text)) and "%" not in text
        }
        grouped = [text for text in odd if whole_number(text, has_thousands=True) is not None]
        has_fractions = any(re.search(r"\d[.,]\d|%", text) for text in odd if text not in grouped)
        if grouped and not has_fractions:
            text = f"`{self.deck.heading(column)}` has {quoted(grouped[:3])}. Are those thousands?"
            choices = {"yes": f"`{grouped[0]}` is {whole_number(grouped[0], True)}", "no": "they are decimals"}
            has_fractions = self.deck.answers.one(Question("thousands", text, choices)) == "no"
            forms |= {text: str(whole_number(text, has_thousands=True)) for text in grouped}
        stand_ins = [text for text in odd if text not in forms]
        are_short = len(stand_ins) <= _MOST_STAND_INS and all(len(text) <= _LONGEST_STAND_IN for text in stand_ins)
        if has_fractions or not are_short or len(odd) - len(grouped) > _MOST_MEANINGS:
            self.unreadable.append(column)
            return
        self.add_field(column, "int", f"whole numbers, but for {quoted(odd)}: see `means`")
        why = "0 is only a stand-in for what is no number" if stand_ins else "the numbers, without their marks"
        self.means[column] = CellMeanings(forms | dict.fromkeys(stand_ins, "0"), why, is_doubtful=odd != grouped)

    def is_amounts(self, column: int) -> bool:
        texts = [text for text in self.texts(column) if folded(text) not in ("0", "free")]
        if not texts or not all(len(text) <= 60 and text[0].isdigit() and _AMOUNTS.fullmatch(text) for text in texts):
            return False
        words = {word for text in texts for word in _words_in(text)}
        is_short = all(len(word) == 1 or not word.isupper() for word in words)
        has_spaces = any(re.search(r"[^\W\d]{2} [^\W\d]", text) for text in texts)
        return is_short and not has_spaces and len(words) <= 12 and RESERVED.isdisjoint(map(str.lower, words))

    def guess_amounts(self, column: int) -> None:
        texts = [text for text in self.texts(column) if folded(text) not in ("0", "free")]
        for text in texts:
            for word in _words_in(text):
                self.add_good(word)
        self.add_field(column, "bag of good", f"amounts, such as {quoted(texts[:1])}")
        if any("/" in text for text in texts):
            self.means[column] = CellMeanings({"/": "+"}, 'a guess that `/` means "and"; if it is "or", this is wrong')

    def shape_of_words(self, column: int) -> str | None:
        """The start of the type, such as `set of`, of a column in which a few values recur.

        None for any other column.
        """
        texts = self.texts(column)
        cells = [[part.strip() for part in re.split("[,;]", text)] for text in texts]
        values = {folded(part) for cell in cells for part in cell}
        is_short = all(len(value) <= _LONGEST_VALUE and len(value.split()) <= 3 for value in values)
        is_file = any(re.search(r"\.\w{3}$|[\\\n]", text) for text in texts)
        recurs = len(values) <= min(_MOST_VALUES, sum(map(len, cells)) * 2 // 3)
        if not is_short or is_file or not recurs or not all(item_name(value, "card") for value in values):
            return None
        if any(len(cell) > 1 for cell in cells):
            return "list of" if any(len(set(map(folded, cell))) < len(cell) for cell in cells) else "set of"
        return "" if len(texts) == len(self.rows) else "optional"


def _typeable(heading: str) -> str:
    """A name for a heading: `Cost ⚡` gives `cost`, and `⚡` alone gives `high_voltage_sign`."""
    visible = "".join(
        char for char in heading if not unicodedata.name(char, "").startswith(("VARIATION", "ZERO WIDTH"))
    )
    return plain_name(visible).strip("_") or spelt_out(visible).strip("_")


def _words_in(amounts: str) -> list[str]:
    return re.findall(r"[^\W\d]+", re.sub(r"(?<=\d) ?[x×] ", " ", amounts))
