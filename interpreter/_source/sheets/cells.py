"""What the text of a cell means: a number, a truth, an item, or several of those."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import TypeAlias

from ..._base import limits
from .fields import SheetField, Vocabulary
from .words import folded, plain_name, squashed

Value: TypeAlias = str | list[str] | dict[str, int] | None
"""None is an empty cell."""

_NOTHING = frozenset(("", "-", "--", "---", "–", "—", "−", "none", "(none)", "n/a", "null", "∅"))
_TRUE = frozenset(("true", "yes", "y", "x", "1", "✓", "✔", "☑", "☒", "✅", "√", "●", "•"))
_FALSE = frozenset(("false", "no", "n", "0", "☐", "❌"))
# Spreadsheets write a ticked box in the language of their menus.
_TRUE |= {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина", "ja", "oui", "sí", "да"}
_FALSE |= {"falsch", "faux", "falso", "onwaar", "fałsz", "ложь", "nein", "non", "нет"}
_USUAL_UNITS = ("x", "vp", "pt", "point")
_AMOUNT = re.compile(r"([-+]?)[$€£¥₽₹]? ?([-+]?\d[\d,.' ]*?) ?[$€£¥₽₹]?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,][0-9]{1,15})?[eE][-+][0-9]{1,2}")
_MOST_WORDS_IN_A_NAME = 5
_LONGEST_CELL = 20_000


class Unreadable(Exception):
    """`text` is the cell, or the part of it that needs explaining. `choices` are what it could stand for."""

    def __init__(self, text: str, choices: list[str] | None = None, is_name: bool = False) -> None:
        self.text = text
        self.choices = choices or []
        self.is_name = is_name


def is_nothing(text: str) -> bool:
    return folded(text) in _NOTHING


def whole_number(text: str, has_thousands: bool = False) -> int | None:
    """`1,000` is 1 in some countries, so it is read only in a column that `has_thousands`."""
    if _SCIENTIFIC.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return int(number) if number == int(number) else None
    found = _AMOUNT.fullmatch(text[:40].replace("−", "-").replace("–", "-").removeprefix("'"))
    if not found or len(text) > 40:
        return None
    digits = re.sub(r"[.,]00?$", "", found[2])
    unsigned = digits.lstrip("+-")
    if (groups := _THOUSANDS.fullmatch(unsigned)) and (has_thousands or groups[2] or groups[1] in "' "):
        unsigned = unsigned.replace(groups[1], "")
    if not unsigned.isdecimal() or found[1] and digits[0] in "+-":
        return None
    return -int(unsigned) if "-" in (found[1], digits[0]) else int(unsigned)


def thousands_marks(texts: list[str], separator: str) -> str:
    """Which of `,` and `.` plainly mark thousands in a column, and not three decimals.

    Three decimals would show on every number. So the column needs one without a mark, and that must be money or large.
    Files with semicolons come from countries with a decimal comma, and a workbook's own fractions have a point.
    """
    unmarked = [text for text in texts if re.fullmatch(r"\D?\d+\D?", text)]
    if any(re.search("[$€£¥₽₹]", text) for text in unmarked):
        return ",."
    if not any(re.search(r"\d{3}", text) for text in unmarked):
        return ""
    return {";": ".", "\t": ",."}.get(separator, ",")


def short_forms_pattern(forms: Iterable[str]) -> str:
    """Matches any of them, but not inside a longer word or number."""
    patterns = []
    for form in sorted(filter(None, forms), key=len, reverse=True):
        before, after = (r"\d" if end.isdigit() else r"[^\W\d]" if end.isalpha() else "" for end in (form[0], form[-1]))
        patterns.append((f"(?<!{before})" if before else "") + re.escape(form) + (f"(?!{after})" if after else ""))
    return "|".join(patterns) or "(?!)"


def divided(text: str, means: dict[str, str]) -> str:
    """The text with a comma for each short form that stands for one, as `-` does with `means: {Type: {"-": ","}}`."""
    dividers = {form.casefold() for form, meaning in means.items() if meaning.strip() in (",", ";")}
    if not dividers:
        return text
    pattern = re.compile(short_forms_pattern(means), re.IGNORECASE)
    return pattern.sub(lambda found: "," if found[0].casefold() in dividers else found[0], text)


def truth(text: str) -> bool | None:
    word = re.sub(r"[.,]00?$", "", folded(text).replace("\ufe0f", ""))
    return True if word in _TRUE else False if word in _FALSE else None


class CellReader:
    """Reads the cells of one column for one field.

    `means` is what the rules say its short forms stand for, and `thousands` are its `thousands_marks`.
    """

    def __init__(
        self, field: SheetField, heading: str, thousands: str, vocabulary: Vocabulary | None, means: dict[str, str]
    ) -> None:
        self.field = field
        self.vocabulary = vocabulary
        self.means = means
        self._thousands = thousands
        self._units = {*_USUAL_UNITS, squashed(field.name), *map(squashed, plain_name(heading).split("_"))}
        self._means_in_any_case = {folded(key): value for key, value in means.items()}

    def read(self, text: str) -> Value:
        if len(text) > _LONGEST_CELL and self.field.of != "text":
            raise Unreadable(text)
        text = self._meaning(text)
        if self.field.of == "text" or not text:
            return text or None
        is_item = bool(self.vocabulary and self.vocabulary.called(text))
        if self.field.shape == "optional" and (text == "none" or folded(text) in ("none", "no") and not is_item):
            return "none"
        if is_nothing(text) and not is_item:
            return None
        if not self.field.is_collection:
            return self._single(text)
        if self.field.of in ("int", "bool"):
            return [self._single(part) for part in re.split(r"[,;/|\s]+", self._spelt_out(text).strip("[]()")) if part]
        return self._items(text)

    def fits(self, text: str) -> bool:
        try:
            self.read(text)
        except Unreadable:
            return False
        return True

    def _meaning(self, text: str) -> str:
        return self.means.get(text, self._means_in_any_case.get(folded(text), text))

    @cached_property
    def _short_forms(self) -> str:
        return short_forms_pattern(self.means)

    def _spelt_out(self, text: str) -> str:
        return re.sub(self._short_forms, lambda found: f" {self.means[found[0]]} ", text).strip()

    def _single(self, text: str) -> str:
        if self.field.of == "int":
            return self._number(text)
        if self.field.of == "bool":
            if (holds := truth(text)) is None:
                raise Unreadable(text)
            return str(holds).lower()
        return self._name(text, longest_short_form=1)

    def _number(self, cell: str) -> str:
        # For a count, which is never negative, `means` may take the minus sign away.
        if re.fullmatch(r"\+?[0-9]+" if self.field.is_count else r"[-+]?[0-9]+", cell):
            return cell
        text = " ".join(self._spelt_out(cell).split())
        unit = re.fullmatch(r"(.*\d) ?([^\W\d]+)\.?", text.replace("×", "x"))
        if unit and squashed(unit[2]) in self._units:
            text = unit[1]
        elif self.field.name == "copies":
            text = text.lstrip("xX× ")
        number = whole_number(text, has_thousands=any(mark in text for mark in self._thousands))
        if number is None or number < 0 and self.field.is_count:
            raise Unreadable(cell)
        return str(number)

    def _name(self, text: str, longest_short_form: int) -> str:
        """An item's name, or the text itself where the checker will find the same item by it."""
        if self.vocabulary is None:
            is_number = re.fullmatch(r"[-+]?\d{1,18}", text)
            return f"{self.field.of}_{int(text)}".replace("-", "minus_") if is_number else text
        found = self.vocabulary.called(text) or self.vocabulary.in_the_plural(text)
        if not found and len(text) <= longest_short_form and text.isalpha():
            found = self.vocabulary.starting_with(text)
        if len(found) != 1:
            raise Unreadable(text, found, is_name=True)
        return text if plain_name(text) == found[0] and text not in self.vocabulary.labels else found[0]

    def _items(self, text: str) -> Value:
        is_one_name = self.vocabulary and not re.search("[,;\n]", text) and self.vocabulary.called(text)
        if self.field.shape == "bag" and folded(text) in ("0", "free") and not is_one_name:
            return []
        amounts: list[tuple[str, int]] = []
        for part in re.split("[,;\n]", divided(text, self.means)):
            if part := self._meaning(part.strip()):
                amounts += self._amounts(part)
        counts = [count for _, count in amounts]
        if sum(counts) > limits.COPIES.value or self.field.shape == "set" and max(counts, default=0) > 1:
            raise Unreadable(text)
        if self.field.shape != "bag" or all(count == 1 for count in counts):
            return [name for name, count in amounts for _ in range(count)]
        bag: Counter[str] = Counter()
        for name, count in amounts:
            bag[name] += count
        return dict(bag)

    def _amounts(self, part: str) -> list[tuple[str, int]]:
        """Reads `2 reed 1 slate`, `reed x2`, `2R1S` and `RRS`."""
        # `wood?` and `wood*` say more than `wood`, but a name alone has always been found without its signs.
        if self.vocabulary.called(part) if self.vocabulary else not re.match(r"\d+ ", part):
            return [(self._name(part, longest_short_form=0), 1)]
        groups = groupby(self._tokens(part), key=lambda token: token.lower() in ("+", "&", "and"))
        runs = [self._entries(list(tokens), part) for is_joint, tokens in groups if not is_joint]
        return [amount for entries in runs if entries for amount in self._counted(entries, part)]

    def _counted(self, entries: list[int | list[str]], part: str) -> list[tuple[str, int]]:
        counts_follow = isinstance(entries[-1], int)
        amounts: list[tuple[str, int]] = []
        count = None
        for entry in reversed(entries) if counts_follow else entries:
            if isinstance(entry, list) and (count is None or len(entry) == 1):
                amounts += [(name, 1 if count is None else count) for name in entry]
                count = None
            elif isinstance(entry, int) and count is None:
                count = entry
            else:  # two numbers in a row, or one before several letters, as in `2RS`
                raise Unreadable(part)
        # In `R2S` or `reed 2 slate`, the number could belong to either.
        is_unclear = not counts_follow and not isinstance(entries[0], int) and any(isinstance(e, int) for e in entries)
        if count is not None or is_unclear:
            raise Unreadable(part)
        return amounts[::-1] if counts_follow else amounts

    def _tokens(self, part: str) -> list[str]:
        plain = r"\d+(?:[.,]\d+)?|[^\W\d]+(?:['’-][^\W\d]+)*|\S"
        tokens = []
        for token in re.findall(f"{self._short_forms}|{plain}", part.replace("\ufe0f", "")):
            tokens += re.findall(plain, self._meaning(token))
        # In a cost, `/` mostly means "or", which no bag can hold.
        punctuation = ":=×*()[]{}" if self.field.shape == "bag" else ":=×*()[]{}/|"
        return [token for token in tokens if token not in punctuation]

    def _entries(self, tokens: list[str], part: str) -> list[int | list[str]]:
        """Each number, and for each word the items that it stands for."""
        entries: list[int | list[str]] = []
        at = 0
        while at < len(tokens):
            token = tokens[at]
            length = self._length_of_name(tokens, at)
            if length:
                entries.append([self._name(" ".join(tokens[at : at + length]), longest_short_form=0)])
            elif token.isdecimal() and len(token) < 10:
                entries.append(int(token))
            elif token[0].isdigit() or token.lower() in ("or", "/", "|", "-"):
                raise Unreadable(part)
            elif token != "x" or not any(near.isdecimal() for near in tokens[max(0, at - 1) : at + 2]):
                entries.append(self._letters(token))
            at += length or 1
        return entries

    def _length_of_name(self, tokens: list[str], at: int) -> int:
        for length in range(min(_MOST_WORDS_IN_A_NAME, len(tokens) - at), 0, -1):
            words = tokens[at : at + length]
            if self.vocabulary and all(word[0].isalpha() for word in words):
                text = " ".join(words)
                if self.vocabulary.called(text) or self.vocabulary.in_the_plural(text):
                    return length
        return 0

    def _letters(self, word: str) -> list[str]:
        """The start of one name, as in `sl`, or a letter for each item, as in `RRS`."""
        if self.vocabulary is None or len(word) == 1:
            return [self._name(word, longest_short_form=1)]
        as_a_start = self.vocabulary.starting_with(word) if len(word) == 2 else []
        meanings = [self._meaning(letter) for letter in word]
        is_a_run = (word.isupper() or len(set(word)) == 1 or meanings != list(word) and word.islower()) and all(
            self.vocabulary.called(meaning) or self.vocabulary.starting_with(meaning) for meaning in meanings
        )
        if is_a_run and as_a_start:
            raise Unreadable(word, [*as_a_start, " ".join(word)], is_name=True)
        if is_a_run:
            return [self._name(meaning, longest_short_form=1) for meaning in meanings]
        return [self._name(word, longest_short_form=2)]
