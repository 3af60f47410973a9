"""A bottom-up chart parser: every way to read every run of words, of which only the best are kept.

A phrase that ends in a hole takes the rest of its sentence. Then costs decide: fewer joining phrases win over more,
words as they are written over other forms, and a game's own phrases over `joining_words`. A tie is ambiguous.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from ..._base import limits
from ..._base.source import Span
from .patterns import EFFECT, PERIOD, POWER, PROCEDURE, Hole, Words
from .phrasebook import Pattern, Phrase, Phrasebook, hole_types
from .words import PAUSE, STOP, Word

JOIN = 1_000_000
"""The cost of a phrase that joins two parts."""
_SLIP = 1_000
"""The cost of a word in another form, or of a comma too many or too few. One of the `joining_words` costs 1."""
_MOST_DIGITS = 18
_MOST_STEPS = 60_000


class TooComplex(Exception):
    """The text is nested too deeply, or can be read in too many ways."""


class Shape(NamedTuple):
    """All that decides which holes a reading may fill."""

    is_open: bool = False
    """Whether it ends in a phrase that would take more words, such as "You may ..."."""
    joined_by: Phrase | None = None
    has_stop: bool = False
    joins_sentences: bool = False


@dataclass(eq=False)
class Reading:
    """The words from `start` to `end` as a phrase, or else as the number or the item `value`.

    Readings have the same `meaning` if they differ only in how they group what is done one after another.
    """

    type: str
    start: int
    end: int
    cost: int = 0
    meaning: tuple[object, ...] = ()
    value: str = ""
    phrase: Phrase | None = None
    fills: dict[str, "Reading"] = field(default_factory=dict)
    shape: Shape = field(default=Shape())
    depth: int = 0
    wording: Span | None = None
    """The pattern of its phrase that was matched."""

    @property
    def number(self) -> int | None:
        """Its value, if it is digits or a word such as "two"."""
        is_plain = self.type == "int" and not self.fills
        return self.meaning[0] if is_plain and isinstance(self.meaning[0], int) else None

    def walk(self) -> Iterator["Reading"]:
        yield self
        for fill in self.fills.values():
            yield from fill.walk()


class Chart:
    """`assumed` are runs of words that count as an effect, so that reading can go on after a mistake."""

    def __init__(self, book: Phrasebook, words: list[Word], assumed: Iterable[tuple[int, int]] = ()) -> None:
        self.book = book
        self.words = words
        self._assumed = list(assumed)
        self._stems = [book.stems(word.text) for word in words]
        self._found: list[dict[str, list[Reading]]] = [{} for _ in range(len(words) + 1)]
        self._all_stems = frozenset[str]().union(*self._stems)
        self._names = book.names_among(self._all_stems)
        self._by_first_hole: dict[str, list[Pattern]] = {}
        self._steps = 0
        for start in reversed(range(len(words))):
            self._fill(start)

    def at(self, start: int, type_: str) -> list[Reading]:
        return self._found[start].get(type_, [])

    def values_at(self, start: int) -> list[Reading]:
        """The numbers and the items that are written out at this word."""
        others = (EFFECT, PERIOD, PROCEDURE)
        readings = (one for found in self._found[start].values() for one in found if one.type not in others)
        return [one for one in readings if one.phrase is None or one.number is not None]

    def sentences_at(self, start: int) -> Iterator[tuple[Reading, int]]:
        """Each reading that is a whole sentence or more, and where the next sentence starts."""
        for reading in (*self.at(start, EFFECT), *self.at(start, POWER)):
            if reading.end == len(self.words) or self.words[reading.end].starts_line:
                yield reading, reading.end + self.has(reading.end, STOP)
            elif self.has(reading.end, STOP):
                yield reading, reading.end + 1

    def has(self, at: int, text: str) -> bool:
        return at < len(self.words) and self.words[at].text == text

    def matches(self, element: Words, start: int, pattern: Pattern) -> Iterator[tuple[int, int]]:
        """Where the words can end, and at what cost."""
        for words in element.spellings:
            if found := self._spelt(words, start, may_lack_commas=bool(pattern.words)):
                yield found

    def _spelt(self, words: tuple[str, ...], at: int, may_lack_commas: bool = True) -> tuple[int, int] | None:
        cost = 0
        for word in words:
            if at == len(self.words):
                return None
            if word == self.words[at].text:
                at += 1
            elif word == PAUSE and may_lack_commas or word == STOP and self.words[at].starts_line:
                cost += _SLIP
            elif not self._stems[at].isdisjoint(self.book.stems(word)):
                at += 1
                cost += _SLIP
            else:
                return None
        return at, cost

    def _fill(self, start: int) -> None:
        """Finds all that starts at this word. All that starts later is known."""
        order = count()
        agenda: list[tuple[int, int, int, Reading]] = []

        def consider(readings: Iterable[Reading]) -> None:
            for reading in readings:
                heapq.heappush(agenda, (reading.end, reading.cost, next(order), reading))

        consider(self._single(start))
        for pattern in self.book.starting_with_word(self.words[start].text):
            consider(self._extend(pattern, 0, start, start, 0, {}, None))
        best: dict[tuple[str, int, Shape], list[Reading]] = {}
        while agenda:
            reading = heapq.heappop(agenda)[-1]
            rivals = best.setdefault((reading.type, reading.end, reading.shape), [])
            if rivals and (len(rivals) > 1 or rivals[0].cost < reading.cost or rivals[0].meaning == reading.meaning):
                continue
            rivals.append(reading)
            for type_ in hole_types(reading.type):
                self._found[start].setdefault(type_, []).append(reading)
                for pattern in self._starting_with_hole(type_):
                    consider(self._extend(pattern, 0, start, start, 0, {}, reading))

    def _starting_with_hole(self, type_: str) -> list[Pattern]:
        """Only those whose words are in the text. There are dozens, and each would be tried after every clause."""
        if type_ not in self._by_first_hole:
            self._by_first_hole[type_] = [
                pattern
                for pattern in self.book.starting_with_hole(type_)
                if not any(map(self._all_stems.isdisjoint, self.book.needed_stems[pattern]))
            ]
        return self._by_first_hole[type_]

    def _single(self, start: int) -> Iterator[Reading]:
        text = self.words[start].text
        if text.isdecimal() and len(text) <= _MOST_DIGITS:
            yield Reading("int", start, start + 1, meaning=(int(text),), value=str(int(text)))
        for kind, item, words in self._names:
            if not self._stems[start].isdisjoint(self.book.stems(words[0])) and (found := self._spelt(words, start)):
                yield Reading(kind, start, *found, meaning=(kind, item), value=item)
        yield from (Reading(EFFECT, start, end, meaning=(start, end)) for at, end in self._assumed if at == start)

    def _extend(
        self,
        pattern: Pattern,
        index: int,
        start: int,
        at: int,
        cost: int,
        fills: dict[str, Reading],
        first: Reading | None,
    ) -> Iterator[Reading]:
        """Matches the pattern from its element `index` on. Only `first` may fill a hole at `start`."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooComplex
        if index == len(pattern.elements):
            yield self._complete(pattern, start, at, cost, fills)
            return
        element = pattern.elements[index]
        may_skip_a_comma = at > start and self.has(at, PAUSE)
        for skipped in range(1 + may_skip_a_comma):
            so_far = cost + _SLIP * skipped
            if isinstance(element, Words):
                for end, more in self.matches(element, at + skipped, pattern):
                    if end > at + skipped or not skipped:
                        yield from self._extend(pattern, index + 1, start, end, so_far + more, fills, first)
                continue
            for fill in self._candidates(pattern, index, element, at + skipped, start, first):
                filled = fills | {element.name: fill}
                yield from self._extend(pattern, index + 1, start, fill.end, so_far + fill.cost, filled, None)

    def _candidates(
        self, pattern: Pattern, index: int, hole: Hole, at: int, start: int, first: Reading | None
    ) -> list[Reading]:
        is_last = index == len(pattern.elements) - 1
        if at == start:
            found = [first] if first and hole.type in hole_types(first.type) else []
        else:
            found = self.at(at, hole.type)
        if is_last and pattern.is_an_opening:
            found = found + [one for one in self.at(at, POWER) if one.phrase and len(one.phrase.effect_holes) == 1]
        return [one for one in found if _may_fill(pattern, index, one.shape)]

    def _complete(self, pattern: Pattern, start: int, end: int, cost: int, fills: dict[str, Reading]) -> Reading:
        phrase = pattern.phrase
        last = fills[pattern.elements[-1].name] if isinstance(pattern.elements[-1], Hole) else None
        if last and last.phrase and last.type == POWER:  # "Once a round, when X, A" is "When X, once a round, A"
            (name,) = last.phrase.effect_holes
            inner = self._complete(pattern, start, end, cost, fills | {phrase.effect_holes[0]: last.fills[name]})
            moved = last.fills | {name: inner}
            meaning = _meaning(last.phrase, moved)
            return replace(last, start=start, cost=inner.cost, fills=moved, meaning=meaning, depth=inner.depth + 1)
        shape = Shape(
            is_open=bool(last and pattern.is_open and (not pattern.joins or last.shape.is_open)),
            joined_by=phrase if pattern.joins and pattern.is_open else None,
            has_stop=pattern.has_stop or any(fill.shape.has_stop for fill in fills.values()),
            joins_sentences=pattern.joins and pattern.has_stop,
        )
        depth = 1 + phrase.trials + max((fill.depth for fill in fills.values()), default=0)
        meaning = _meaning(phrase, fills)
        if depth > limits.TEXT_DEPTH.value or len(meaning) > limits.TEXT_LENGTH.value:
            raise TooComplex
        cost += (JOIN if pattern.joins else 0) + (1 if phrase.is_a_joining_word else 0)
        return Reading(
            phrase.type,
            start,
            end,
            cost,
            meaning,
            phrase=phrase,
            fills=fills,
            shape=shape,
            depth=depth,
            wording=pattern.span,
        )


def _may_fill(pattern: Pattern, index: int, shape: Shape) -> bool:
    joins_sentences = pattern.joins and pattern.has_stop
    if index == 0 and pattern.joins:
        is_a_chain = shape.joined_by is pattern.phrase  # which is read from the right
        return not is_a_chain and (joins_sentences or not (shape.is_open or shape.joins_sentences))
    if index < len(pattern.elements) - 1:
        return not shape.has_stop
    return not shape.joins_sentences or joins_sentences or pattern.phrase.type == POWER


def _meaning(phrase: Phrase, fills: dict[str, Reading]) -> tuple[object, ...]:
    if phrase.body and not phrase.powers and not phrase.fields.entries:
        if names := phrase.body.only_runs:
            return tuple(step for name in names for step in fills[name].meaning)
        if (text := phrase.body.text.strip()) in fills:
            return fills[text].meaning
        if text.isdecimal() and len(text) <= _MOST_DIGITS:
            return (int(text),)
    return ((phrase.meaning, *((name, fills[name].meaning) for name in sorted(fills))),)
