"""Reads a text as a run of sentences, or finds the words at which that fails."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .chart import JOIN, Chart, Reading
from .patterns import EFFECT, Hole, Words
from .phrasebook import Phrase, Phrasebook
from .prediction import Expectation, Prediction
from .words import PAUSE, STOP, Word, card_words

_MOST_UNREAD = 12


class Unread(NamedTuple):
    """The clause from the word `start` to `end` cannot be read, and the trouble shows at the word `at`."""

    start: int
    end: int
    at: int
    expected: list[Expectation]
    chart: Chart


@dataclass
class ReadText:
    """`sentences` is its reading, unless something is `unread`. `rival` is a second reading, if it has one."""

    text: str
    words: list[Word]
    sentences: list[Reading] = field(default_factory=list)
    rival: list[Reading] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)

    @property
    def readings(self) -> list[Reading]:
        return [reading for sentence in self.sentences for reading in sentence.walk()]

    @property
    def stubs(self) -> list[Phrase]:
        """The phrases in it that have no meaning yet."""
        return list(dict.fromkeys(one.phrase for one in self.readings if one.phrase and one.phrase.is_stub))

    def extent(self, start: int, end: int) -> tuple[int, int]:
        """The characters that a run of words covers, with the brackets of an icon and the quotes at either end."""
        first = self.words[start].start
        last = self.words[end - 1].end
        while self.text[first - 1 : first] in tuple('[{"“«'):
            first -= 1
        while self.text[last : last + 1] in tuple(']}"”»\ufe0f'):
            last += 1
        return first, last

    def quote(self, start: int, end: int) -> str:
        first, last = self.extent(start, end)
        return " ".join(self.text[first:last].split())


def read_text(book: Phrasebook, text: str) -> ReadText:
    """Raises TooComplex."""
    result = ReadText(text, card_words(text))
    for _ in range(_MOST_UNREAD):
        chart = Chart(book, result.words, [(one.start, one.end) for one in result.unread])
        if readings := _best_readings(chart):
            result.sentences = readings[0]
            result.rival = readings[1] if len(readings) > 1 else _with_another_subject(chart, readings[0])
            break
        unread = _unread(chart, text)
        if any(unread.start < one.end for one in result.unread):
            break
        result.unread.append(unread)
    return result


def _best_readings(chart: Chart) -> list[list[Reading]]:
    """The cheapest reading of all the words, and another that is as cheap and means something else."""
    best: dict[int, tuple[int, list[list[Reading]]]] = {len(chart.words): (0, [[]])}
    for start in reversed(range(len(chart.words))):
        options = [
            (reading.cost + JOIN + best[after][0], [reading, *rest])
            for reading, after in chart.sentences_at(start)
            if after in best
            for rest in best[after][1]
        ]
        if options:
            least = min(cost for cost, _ in options)
            distinct = {
                tuple(step for sentence in sentences for step in sentence.meaning): sentences
                for cost, sentences in options
                if cost == least
            }
            best[start] = (least, list(distinct.values())[:2])
    return best[0][1] if 0 in best else []


def _with_another_subject(chart: Chart, sentences: list[Reading]) -> list[Reading]:
    """A second reading, where the verbs do not agree: in "Each player draws a card, then gain 1", who gains?"""
    for sentence, outer in ((whole, one) for whole in sentences for one in whole.walk()):
        for name in outer.phrase.actors if outer.phrase else ():
            joined = outer.fills[name]
            first, *others = _joined_parts(joined)
            verb = _verb(chart, first)
            if not chart.book.inflections.has_an_ending(verb):
                continue
            for other in others:
                is_a_wrapper = other.phrase and other.phrase.effect_holes and not other.phrase.actors
                if not is_a_wrapper and _verb(chart, other)[-1] != verb[-1]:
                    narrow = replace(outer, end=first.end, fills=outer.fills | {name: first}, meaning=())
                    fills = {hole: narrow if fill is first else fill for hole, fill in joined.fills.items()}
                    rival = replace(joined, start=outer.start, fills=fills, meaning=())
                    return [rival if one is sentence else one for one in sentences]
    return []


def _verb(chart: Chart, reading: Reading) -> str:
    """Its first word, after any such as "either"."""
    words = [word.text for word in chart.words[reading.start : reading.end]]
    return next((word for word in words if word not in chart.book.joining_words), words[0])


def _joined_parts(reading: Reading) -> list[Reading]:
    if reading.type != EFFECT or not reading.shape.joined_by:
        return [reading]
    return [part for fill in reading.fills.values() if fill.type == EFFECT for part in _joined_parts(fill)]


def _leads_to_a_clause(chart: Chart, expected: Expectation, at: int) -> bool:
    """Not in "Gain 1 kelp from the tide", for want of a comma, nor in "Pay 1 kelp to the tide", for want of a verb."""
    pattern, step, _ = expected
    if not (step and isinstance(expected.element, Hole) and expected.element.type == EFFECT):
        return False
    if pattern.elements[step - 1] == Words(((PAUSE,),)) and not chart.has(at - 1, PAUSE):
        return False
    word = chart.words[at].text
    phrases = (one.phrase for one in chart.book.starting_with_word(word))
    may_be_a_verb = any(one.type == EFFECT and not one.effect_holes for one in phrases)
    return not pattern.joins or may_be_a_verb or not chart.book.knows(word)


def _unread(chart: Chart, text: str) -> Unread:
    """The innermost clause round the word that no reading gets past, up to the end of its sentence."""
    words = chart.words
    prediction = Prediction(chart)
    at = prediction.furthest
    sentence = max(start for start in prediction.sentence_starts if start <= at and start < len(words))

    def may_start_a_clause(start: int) -> bool:
        if start >= len(words) or words[start].text in (STOP, PAUSE) or (EFFECT, start) not in prediction.wanted:
            return False
        # "Gain 1 seed or 2 fruit" is one clause.
        if any(value.phrase is None for value in chart.values_at(start)):
            return False
        return any(_leads_to_a_clause(chart, one, start) for one in prediction.expected[start])

    start = next((start for start in range(at, sentence, -1) if may_start_a_clause(start)), sentence)

    def ends_the_sentence(end: int) -> bool:
        is_wrapped = text[words[end].start].islower()
        return words[end].text == STOP or words[end].starts_line and not is_wrapped

    end = next((end for end in range(max(at, start + 1), len(words)) if ends_the_sentence(end)), len(words))
    return Unread(start, end, at, prediction.expected.get(at, []), chart)
