"""What may be typed next in an item's text: the start of a phrase, its next words, or an item for its hole."""

import re
from collections.abc import Iterator

from ..._base import limits
from ..._source.phrases.chart import Chart, TooComplex
from ..._source.phrases.patterns import Hole, Words
from ..._source.phrases.phrasebook import Phrasebook
from ..._source.phrases.prediction import Expectation, Prediction
from ..._source.phrases.words import PAUSE, STOP, card_words


def continuations(book: Phrasebook, typed: str) -> list[tuple[str, str, str]]:
    """The words, the phrase or kind that they belong to, and its `doc`. A half-typed last word is passed over."""
    if len(typed) > limits.TEXT_LENGTH.value:
        return []
    # A stand-in for the next word keeps the punctuation before it.
    *words, coming = card_words(re.sub(r"\w*$", "", typed, count=1) + " x")
    starts_a_sentence = not words or words[-1].text == STOP or coming.starts_line
    try:
        prediction = Prediction(Chart(book, words), may_end=starts_a_sentence)
    except TooComplex:
        return []
    expected = prediction.expected.get(len(words), [])
    expected.sort(key=lambda one: (one.start == len(words), one.pattern.phrase.is_a_joining_word))
    found = (suggestion for one in expected for suggestion in _suggestions(book, one))
    if starts_a_sentence:
        found = ((text.capitalize(), detail, doc) for text, detail, doc in found)
    return list(dict.fromkeys(found))


def _suggestions(book: Phrasebook, expectation: Expectation) -> Iterator[tuple[str, str, str]]:
    element, *later = expectation.pattern.elements[expectation.step :]
    if isinstance(element, Hole):
        for name in book.items.get(element.type, {}):
            yield name.replace("_", " "), element.type, ""
        return
    rest: list[str] = []
    for one in later:
        if not isinstance(one, Words) or len(one.spellings) > 1:
            break
        rest += one.spellings[0]
    for words in element.spellings:
        if words and words[0] not in (STOP, PAUSE):
            text = re.sub(r" (?=[,.;'])", "", " ".join([*words, *rest]))
            yield text, expectation.pattern.span.text, expectation.pattern.phrase.doc
