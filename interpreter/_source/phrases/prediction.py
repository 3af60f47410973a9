"""What could have stood at each word of a text: Earley's prediction step, over a finished chart."""

from typing import NamedTuple

from .chart import Chart
from .patterns import EFFECT, POWER, Element, Hole
from .phrasebook import Pattern
from .words import PAUSE


class Expectation(NamedTuple):
    """A pattern that began at the word `start` wants its element `step` next."""

    pattern: Pattern
    step: int
    start: int

    @property
    def element(self) -> Element:
        return self.pattern.elements[self.step]


class Prediction:
    """`furthest` is the first word that no reading from the start of the text gets past.

    Without `may_end`, the last word is in mid-sentence, so no new sentence is expected after it.
    """

    def __init__(self, chart: Chart, may_end: bool = True) -> None:
        self.chart = chart
        self.expected: dict[int, list[Expectation]] = {}
        self.sentence_starts = {0}
        self.furthest = 0
        for start in range(len(chart.words)):
            if start in self.sentence_starts:
                self.sentence_starts |= {after for _, after in chart.sentences_at(start)}
        if not may_end:
            self.sentence_starts.discard(len(chart.words))
        self._pending = [(type_, start) for start in sorted(self.sentence_starts) for type_ in (EFFECT, POWER)]
        self.wanted: set[tuple[str, int]] = set()
        """Each type that could start at a word."""
        while self._pending:
            type_, start = goal = self._pending.pop()
            if goal not in self.wanted:
                self.wanted.add(goal)
                self.furthest = max(self.furthest, start, *(one.end for one in chart.at(start, type_)))
                for pattern in chart.book.of_type(type_):
                    self._follow(pattern, start)

    def _follow(self, pattern: Pattern, start: int) -> None:
        chart = self.chart
        places = {start}
        for index, element in enumerate(pattern.elements):
            places |= {at + 1 for at in places if at > start and chart.has(at, PAUSE)}
            for at in places:
                self.expected.setdefault(at, []).append(Expectation(pattern, index, start))
                self.furthest = max(self.furthest, at)
            if isinstance(element, Hole):
                self._pending += [(element.type, at) for at in places]
                if pattern.is_an_opening and index == len(pattern.elements) - 1:
                    self._pending += [(POWER, at) for at in places]
                places = {reading.end for at in places for reading in chart.at(at, element.type)}
            else:
                places = {end for at in places for end, _ in chart.matches(element, at, pattern)}
            if not places:
                return
