"""The sentences of card text that a part of the rules was made from."""

from collections.abc import Iterable
from functools import lru_cache

from ...._base.source import Sentence, Span, sentence_at
from ...._model.statements import Routine, statements_in


def sentences_at(spans: Iterable[Span]) -> list[Sentence]:
    return list(dict.fromkeys(filter(None, map(sentence_at, spans))))


@lru_cache(maxsize=1024)  # a page's whole log is written again after each move
def sentences_of(routine: Routine) -> list[Sentence]:
    return sentences_at(statement.span for statement in statements_in(routine.body))


def quoted(sentences: Iterable[Sentence]) -> str:
    return '"' + " ".join(sentence.span.text for sentence in sentences) + '"'
