"""Examples for a text that cannot be read: the printed sentences, and phrases spelt out as a card would say them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .chart import Reading
from .patterns import EFFECT, POWER, Element, Hole, Words
from .phrasebook import Pattern, Phrasebook
from .prediction import Expectation
from .reader import ReadText
from .shapes import Clause
from .words import PAUSE, STOP, spelling

_ANY_EFFECT = "…"
_ANY_NUMBER = "2"
_MOST_DEPTH = 3
_MOST_ITEMS = 10


class Example(NamedTuple):
    """`item` prints it, if any does. Examples of one `shape` differ only in their numbers and items."""

    text: str
    roots: frozenset[str]
    shape: object
    item: str = ""


class Examples:
    """Ranks by the cosine similarity of the words, each weighted by its inverse document frequency."""

    def __init__(self, book: Phrasebook, printed: Mapping[str, ReadText]) -> None:
        self.book = book
        self._roots_by_word: dict[str, str] = {}
        self._sentences: dict[str, Example] = {}
        self._uses = Counter[object]()
        """How often each pattern is printed, by its span."""
        self._fills: dict[str, Counter[str]] = {}
        """For each type, the words with which cards fill its holes."""
        for item, read in printed.items():
            for sentence in read.sentences:
                if (text := read.quote(sentence.start, sentence.end)) not in self._sentences:
                    self._learn(item, text, read, sentence)
        documents = [one.roots for one in self._sentences.values()]
        documents += [self._roots(one.words) for one in book.patterns]
        self._frequency = Counter(root for roots in documents for root in roots)
        self._documents = len(documents)

    def _learn(self, item: str, text: str, read: ReadText, sentence: Reading) -> None:
        shape = tuple(one.phrase for one in sentence.walk() if one.type in (EFFECT, POWER))
        self._sentences[text] = Example(text, self._roots(spelling(text)), shape, item)
        for part in sentence.walk():
            self._uses[part.wording] += 1
            self._fills.setdefault(part.type, Counter())[read.quote(part.start, part.end)] += 1

    def sentences_like(self, clause: Clause, most: int) -> list[Example]:
        """The nearest printed sentences, and the nearest phrases that no card prints yet."""
        patterns = (*self.book.of_type(EFFECT), *self.book.of_type(POWER))
        unprinted = (one for one in patterns if _is_the_games_own(one) and not self._uses[one.span])
        spelt = [self._spelt(one, 0, clause, clause.unread.start) for one in unprinted]
        capitalised = (one._replace(text=one.text[:1].upper() + one.text[1:]) for one in spelt)
        return self._nearest([*self._sentences.values(), *capitalised], clause, clause.unread.start, most)

    def ways_on(self, clause: Clause, most: int) -> list[Example]:
        """What could have stood from the unread word on. Joining words fit nearly anywhere, and are left out."""
        at = clause.unread.at
        expected = [one for one in clause.unread.expected if self._is_plain(one.element)]
        own = [one for one in expected if _is_the_games_own(one.pattern)]
        own.sort(key=lambda one: (one.start == at, -self._uses[one.pattern.span]))
        found = [self._way_on(one, clause) for one in own]
        return self._nearest([one for one in found if one.roots], clause, at, most)

    def _way_on(self, expected: Expectation, clause: Clause) -> Example:
        """If an item of a small kind is wanted, it names them all."""
        pattern, step, _ = expected
        element = expected.element
        items = self.book.items.get(element.type, {}) if isinstance(element, Hole) else {}
        if not 0 < len(items) <= _MOST_ITEMS:
            return self._spelt(pattern, step, clause, clause.unread.at)
        rest = self._spelt(pattern, step + 1, clause, clause.unread.at).text
        names = "/".join(name.replace("_", " ") for name in items)
        text = names + (f" {rest}" if rest[:1].isalnum() else rest)
        return Example(text, self._roots(spelling(text)), names)

    def values_like(self, clause: Clause, most: int) -> tuple[int, list[Example]]:
        """If the unread word is inside a value, such as a condition: where that starts, and others like it."""
        begun = [one for one in clause.unread.expected if clause.unread.start < one.start < clause.unread.at]
        values = [one for one in begun if one.pattern.phrase.type not in (EFFECT, POWER) and not one.pattern.joins]
        if not values:
            return clause.unread.at, []
        pattern, _, start = min(values, key=lambda one: one.start)
        own = filter(_is_the_games_own, self.book.of_type(pattern.phrase.type))
        return start, self._nearest([self._spelt(one, 0, clause, start) for one in own], clause, start, most)

    def _is_plain(self, element: Element) -> bool:
        """Any other hole is told by the phrases that fill it."""
        return isinstance(element, Words) or element.type == "int" or element.type in self.book.items

    def _nearest(self, examples: list[Example], clause: Clause, start: int, most: int) -> list[Example]:
        typed = self._roots(word.text for word in clause.read.words[start : clause.unread.end])

        def likeness(example: Example) -> float:
            shared = example.roots & typed
            return self._weight(shared) / math.sqrt(self._weight(example.roots)) if shared else 0

        best: dict[object, Example] = {}
        for example in sorted(examples, key=likeness, reverse=True):
            if len(best) < most and all(example.text != other.text for other in best.values()):
                best.setdefault(example.shape, example)
        return list(best.values())

    def _weight(self, roots: frozenset[str]) -> float:
        return math.fsum(math.log(2 + self._documents / (1 + self._frequency[root])) for root in roots)

    def _roots(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(self._root(word) for word in words if word not in (STOP, PAUSE))

    def _root(self, word: str) -> str:
        if word not in self._roots_by_word:
            self._roots_by_word[word] = _ANY_NUMBER if word.isdecimal() else self.book.inflections.root(word)
        return self._roots_by_word[word]

    def _spelt(self, pattern: Pattern, step: int, clause: Clause, start: int) -> Example:
        """The pattern from its element `step` on, with as many of the typed words as fit."""
        text = self._words(pattern.elements[step:], clause, start, 0)
        text = re.sub(r" (?=[,.'])|(?<=[+-]) (?=\d)", "", text)
        return Example(text, self._roots(spelling(text)), pattern.phrase)

    def _words(self, elements: list[Element], clause: Clause, start: int, depth: int) -> str:
        typed = {word.text for word in clause.read.words[start : clause.unread.end]}
        before = clause.read.words[start - 1].text if start and not depth else ""
        parts: list[str] = []
        for element in elements:
            if isinstance(element, Words):
                parts += _spelling_for(element, typed, parts[-1] if parts else before)
            elif reading := _typed_fill(element, clause, start):
                parts.append(clause.read.quote(reading.start, reading.end))
                start = reading.end
            else:
                parts.append(self._any_fill(element, clause, depth))
        return " ".join(parts)

    def _any_fill(self, hole: Hole, clause: Clause, depth: int) -> str:
        if hole.type in (EFFECT, "int"):
            return _ANY_NUMBER if hole.type == "int" else _ANY_EFFECT
        if fills := self._fills.get(hole.type):
            commonest = fills.most_common(1)[0][0]
            return min((words for words in fills if commonest.startswith(words)), key=len)  # its singular
        if items := self.book.items.get(hole.type):
            return next(iter(items)).replace("_", " ")
        patterns = [one for one in self.book.of_type(hole.type) if not one.joins]
        if not patterns or depth == _MOST_DEPTH:
            return _ANY_EFFECT
        shortest = min(patterns, key=lambda one: len(one.phrase.holes))
        return self._words(shortest.elements, clause, clause.unread.end, depth + 1)


def _is_the_games_own(pattern: Pattern) -> bool:
    return not (pattern.phrase.is_a_joining_word or pattern.phrase.is_stub or pattern.joins)


def _typed_fill(hole: Hole, clause: Clause, start: int) -> Reading | None:
    """The first run of the clause's own words, from `start` on, that fits the hole."""
    for at in range(start, clause.unread.end) if hole.type != EFFECT else ():
        fitting = [one for one in clause.unread.chart.at(at, hole.type) if one.end <= clause.unread.end]
        if hole.type == "int":  # "a" is seldom meant as a number
            fitting = [one for one in fitting if one.phrase is None]
        if fitting:
            return max(fitting, key=lambda one: one.end)
    return None


def _spelling_for(element: Words, typed: set[str], after: str) -> tuple[str, ...]:
    """The spelling that was typed, or else the shortest. After a number, `card(s)` agrees with that."""
    first, last = element.spellings[0], element.spellings[-1]
    if after.isdecimal() and len(first) == len(last) == 1 and last[0].startswith(first[0]):
        return first if after == "1" else last
    return max(element.spellings, key=lambda words: len(words) if typed.issuperset(words) else -len(words))
