"""Guesses from a sheet what its columns are: the names, the copies, and the fields with their types."""

import re
from typing import NamedTuple

from ..._source.parse.words import RESERVED
from ..._source.read.sheets import Row
from ..._source.sheets.cells import is_nothing, truth, whole_number
from ..._source.sheets.column_doubts import FOR_PRINTING, LIKE_COPIES
from ..._source.sheets.fields import POWERS
from ..._source.sheets.headings import Headings, Target, reference
from ..._source.sheets.rows import is_only_a_total, is_total_label, row_label, skip_patterns
from ..._source.sheets.words import Data, folded, plain_name, quoted, squashed
from .sheet_layout import Layout

_TAKEN = {*RESERVED, *POWERS, "label", "doc", "copies"}
_TAKEN_BY_THE_GAME = {"card", "deck", "market", "rounds", "round", "player", "players", "player_count", "game", "good"}
_TAKEN_BY_THE_LANGUAGE = {"int", "bool", "set", "bag", "list", "optional", "c", "p"}
_AMOUNTS = re.compile(r"(?:(?:\d+ ?[x×] |\d+ ?)?[^\W\d]++(?: ?[,;+&/] ?| |$|(?=\d)))+")
_RULE_TEXT = ("text", "effect", "ability", "description", "rule", "doc")
_LONGEST_VALUE, _MOST_VALUES = 24, 200


class Guess(NamedTuple):
    value: Data
    why: str = ""


class SheetGuess:
    """`keys` go under the cards' `from`. Each of `kinds` has its items, or the headings that they are read from."""

    def __init__(self, layout: Layout) -> None:
        self.header = layout.header
        self.rows = layout.rows
        self.fields: dict[str, Guess] = {}
        self.columns: dict[str, Guess] = {}
        self.means: dict[str, Guess] = {}
        self.keys: dict[str, Guess] = {}
        self.kinds: dict[str, list[str]] = {}
        self.goods: dict[str, None] = {}
        self.free = layout.header.filled
        self.name = self.guess_name()
        self.guess_skipped()
        self.guess_copies()
        self.guess_spread_costs()
        self.guess_shared_kind()
        for column in list(self.free):
            self.guess_field(column)
        self.guess_repeats()
        if self.free:
            self.keys["ignore"] = Guess(
                list(map(self.heading, self.free)), "not read: these seem to be free text, or for printing"
            )

    def heading(self, column: int) -> str:
        return reference(self.header, column)

    def texts(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if not is_nothing(row[column])]

    def is_numbers(self, column: int) -> bool:
        return bool(self.texts(column)) and not self.not_numbers(column)

    def not_numbers(self, column: int) -> list[str]:
        has_thousands = any(text.isdecimal() for text in self.texts(column))
        return [text for text in self.texts(column) if whole_number(text, has_thousands) is None]

    def is_each_different(self, column: int) -> bool:
        return len(set(map(folded, self.texts(column)))) == len(self.rows)

    def guess_name(self) -> int | None:
        headings = Headings("card", {}, lambda _: None)
        filled = [column for column in self.free if self.texts(column)]
        identifiers = [column for column in filled if plain_name(self.header[column]) == "id"]
        found = [column for column in filled if headings.is_plain_name(self.header[column])]
        found += [column for column in filled if headings.may_be_name(self.header[column])]
        found += [column for column in filled[:2] if self.could_be_names(column)]
        found = [column for column in found if column not in identifiers] or identifiers
        if not found:
            self.keys["name"] = Guess("none", "no column seems to hold names, so the cards are card_1, card_2, ...")
            return None
        self.keys["name"] = Guess(self.heading(found[0]), "this seems to name the cards")
        self.free.remove(found[0])
        return found[0]

    def could_be_names(self, column: int) -> bool:
        has_a_twin = self.share_values(column, column + 1) or column > 0 and self.share_values(column, column - 1)
        return self.is_each_different(column) and self.is_short_words(column) and not has_a_twin

    def share_values(self, one: int, other: int) -> bool:
        values = [set(map(folded, self.texts(column))) for column in (one, other)]
        return all(values) and 3 * len(values[0] & values[1]) >= min(map(len, values))

    def is_short_words(self, column: int) -> bool:
        texts = self.texts(column)
        return all(text[0].isalpha() and len(text) <= _LONGEST_VALUE and len(text.split()) <= 3 for text in texts)

    def label(self, row: Row) -> str:
        return row_label(row, [] if self.name is None else [self.name])

    def guess_skipped(self) -> None:
        def is_no_card(row: Row) -> bool:
            label = self.label(row)
            is_total = is_total_label(label) and is_only_a_total(label)
            if label.lower() in ("max", "min", "count") and row not in self.rows[-4:]:
                return False  # as likely a card's name
            is_title = len(row.filled) == 1 and has_wider_rows and whole_number(label) is None
            return is_total or is_title or bool(re.match(r"#(?!\d)|//", label))

        has_wider_rows = any(len(row.filled) > 1 for row in self.rows)
        skipped = [row for row in self.rows if is_no_card(row)]
        if skipped:
            patterns = skip_patterns([self.label(row) for row in skipped])
            self.keys["skip"] = Guess(patterns, "these rows seem to be titles, comments or totals")
            self.rows = [row for row in self.rows if not is_no_card(row)]

    def guess_copies(self) -> None:
        headings = Headings("card", {}, lambda _: None)
        plain = [at for at in self.free if headings.plain(self.header[at]) or plain_name(self.header[at]) == "copies"]
        alike = [at for at in self.free if LIKE_COPIES.search(plain_name(self.header[at])) and not self.is_serial(at)]
        for column in [*plain, *alike]:
            texts = self.texts(column)
            if texts and all(re.fullmatch(r"[x×]? ?\d{1,4}([.,]0)?[x×]?", text) for text in texts):
                why = "this seems to be the number of copies" + "; delete the line if it is not" * (column not in plain)
                self.keys["copies"] = Guess(self.heading(column), why)
                self.free.remove(column)
                marks = {row[column] for row in self.rows if is_nothing(row[column])}
                if marks:
                    meanings: Data = {mark: "0" if mark else "1" for mark in sorted(marks)}
                    self.means[self.heading(column)] = Guess(meanings, "a guess at how many copies these stand for")
                return

    def is_serial(self, column: int) -> bool:
        """A collector's numbers are all different, and rise."""
        numbers = [whole_number(text) or 0 for text in self.texts(column)]
        return len(numbers) > 2 and self.is_each_different(column) and numbers == sorted(numbers)

    def add_field(self, column: int, type_: str, why: str) -> str:
        name = plain_name(self.header[column]).strip("_")
        name = name if name.isidentifier() else f"field_{name or column + 1}"
        while name in _TAKEN or name in self.fields:
            name += "_value"
        self.fields[name] = Guess(type_, why)
        self.columns[name] = Guess(self.heading(column))
        self.free.remove(column)
        return name

    def add_kind(self, word: str, columns: list[int]) -> str:
        name = word if word.isidentifier() and word[0] != "_" else "sort"
        while name in {*_TAKEN, *_TAKEN_BY_THE_GAME, *_TAKEN_BY_THE_LANGUAGE, *self.kinds}:
            name = f"card_{name}"
        self.kinds[name] = [self.heading(column) for column in columns]
        return name

    def add_good(self, word: str) -> str:
        name = next((good for good in self.goods if squashed(good) == squashed(word)), plain_name(word))
        self.goods[name] = None
        return name

    def guess_spread_costs(self) -> None:
        """`Cost wood` and `Cost clay`; or `Wood` and `Clay`, where another column holds those words."""
        names = {column: plain_name(self.header[column]) for column in self.free}
        parts = {at: name[5:] for at, name in names.items() if name.startswith("cost_") and name != "cost_total"}
        if not parts and "cost" not in names.values():
            words = {plain_name(text) for column in self.free for text in self.not_numbers(column)}
            parts = {at: name for at, name in names.items() if name in words and self.is_numbers(at)}
        are_goods = all(word[:1].isalpha() and word not in RESERVED for word in parts.values())
        if len(parts) > 1 and are_goods and not any(map(self.not_numbers, parts)):
            self.fields["cost"] = Guess("bag of good", "the sheet seems to have a column for each good")
            for column, word in parts.items():
                self.columns[str(Target("cost", self.add_good(word)))] = Guess(self.heading(column))
                self.free.remove(column)

    def guess_shared_kind(self) -> None:
        """`From` and `To` name the same places."""
        for one, other in zip(self.free, self.free[1:], strict=False):
            is_full = all(len(self.texts(at)) == len(self.rows) and self.is_short_words(at) for at in (one, other))
            is_marks = all(truth(text) is not None for text in self.texts(one))
            if is_full and not is_marks and self.share_values(one, other):
                words = [plain_name(self.header[column]).split("_")[0] for column in (one, other)]
                kind = self.add_kind(words[0] if words[0] == words[1] else "place", [one, other])
                for column in (one, other):
                    self.add_field(column, kind, "this column and its neighbour name the same things")
                return

    def guess_field(self, column: int) -> None:
        texts, odd = self.texts(column), self.not_numbers(column)
        name = plain_name(self.header[column])
        is_identifier = re.search(r"(^|_)(id|no|nr|num|number|index)$|^$", name) and self.is_each_different(column)
        if not texts or is_identifier:
            return
        if not odd:
            self.add_field(column, "int", "whole numbers" + "; an empty cell is 0" * (len(texts) < len(self.rows)))
        elif all(truth(text) is not None for text in texts):
            self.add_field(column, "bool", f"marks, such as {quoted(texts[:1])}")
        elif 4 * len(odd) <= len(texts) and len(set(odd)) <= 5 and all(len(text) <= 8 for text in odd):
            self.add_field(column, "int", f"whole numbers, but for {quoted(odd)}: see `means`")
            self.means[self.heading(column)] = Guess(dict.fromkeys(odd, "0"), "no numbers: 0 is only a stand-in")
        elif self.is_amounts(column):
            self.guess_amounts(column)
        elif not FOR_PRINTING.search(name) and (shape := self.shape_of_words(column)) is not None:
            kind = self.add_kind(name, [column])
            self.add_field(column, f"{shape} {kind}".strip(), f"a few words that recur, such as {quoted(texts[:1])}")
        elif "doc" not in self.columns and any(word in name for word in _RULE_TEXT):
            self.columns["doc"] = Guess(self.heading(column), "shown to players; it does nothing in play")
            self.free.remove(column)

    def is_amounts(self, column: int) -> bool:
        texts = [text for text in self.texts(column) if folded(text) not in ("0", "free")]
        if not all(len(text) <= 60 and text[0].isdigit() and _AMOUNTS.fullmatch(text) for text in texts):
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
            self.means[self.heading(column)] = Guess(
                {"/": ""}, 'a guess that `/` means "and"; if it is "or", this is wrong'
            )

    def shape_of_words(self, column: int) -> str | None:
        """Gives the start of a type, for a column that holds a few values again and again."""
        texts = self.texts(column)
        cells = [[part.strip() for part in re.split("[,;]", text)] for text in texts]
        values = {folded(part) for cell in cells for part in cell}
        is_short = all(0 < len(value) <= _LONGEST_VALUE and len(value.split()) <= 3 for value in values)
        is_file = any(re.search(r"\.\w{3}$|[\\\n]", text) for text in texts)
        recurs = len(values) <= min(_MOST_VALUES, sum(map(len, cells)) * 2 // 3)
        if not is_short or is_file or not recurs:
            return None
        if any(len(cell) > 1 for cell in cells):
            return "list of" if any(len(set(cell)) < len(cell) for cell in cells) else "set of"
        return "" if len(texts) == len(self.rows) else "optional"

    def guess_repeats(self) -> None:
        if self.name is None:
            return
        read = [column for column in self.header.filled if column not in self.free]
        names = [folded(row[self.name]) for row in self.rows]
        designs = {tuple(folded(row[column]) for column in read) for row in self.rows}
        if len(designs) < len(names) and "copies" not in self.keys:
            self.keys["copies"] = Guess("rows", "equal rows seem to be copies of one card")
            names = [design[read.index(self.name)] for design in designs]
        if "" in names or len(set(names)) < len(names):
            self.keys["numbered"] = Guess("true", "some rows have no name of their own, and seem to be cards too")


def _words_in(amounts: str) -> list[str]:
    return re.findall(r"[^\W\d]+", re.sub(r"(?<=\d) ?[x×] ", " ", amounts))
