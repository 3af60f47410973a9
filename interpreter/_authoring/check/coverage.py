"""Which lines of the rules, and which sentences of card text, the rule tests have reached."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..._base.source import Span, sentence_at
from ..._compiler.check.checker import Checker
from ..._model.statements import blocks_in, statements_in
from ..._source.merge.files import BUNDLED, shown
from ..._source.phrases.expansion import Expanded

_Place = tuple[str, int, int]


class Missed(NamedTuple):
    """A line that never ran or, if it has an `item`, a sentence."""

    file: str
    line: int
    text: str
    item: str = ""


class Coverage:
    """A sentence has run once one of its innermost clauses has. It is not enough that its "when" was looked at."""

    def __init__(self) -> None:
        self._lines: dict[_Place, str] = {}
        self._ran: set[_Place] = set()
        self._clauses: dict[tuple[Missed, int], set[_Place]] = {}
        """For each sentence, with its offset in the text, the places in the phrases that show it to have run."""
        self._ran_for: set[tuple[tuple[Missed, int], _Place]] = set()

    def count(self, checker: Checker, files: Collection[str] | None) -> None:
        """Takes note of what there is to run in these files, or in all but the bundled joining words."""
        languages = {shown(path) for path in (BUNDLED / "phrases").glob("*.yaml")}
        for span, is_innermost in _countable(checker):
            source, line, _ = span.position
            if source.name not in languages and (files is None or source.name in files):
                self._lines[_place(span)] = source.line(line).strip() or span.text.partition("\n")[0]
            if is_innermost and (sentence := _sentence(span)) and (files is None or sentence[0].file in files):
                self._clauses.setdefault(sentence, set()).add(_place(span))

    def mark(self, spans: Iterable[Span]) -> None:
        for span in spans:
            self._ran.add(_place(span))
            if sentence := _sentence(span):
                self._ran_for.add((sentence, _place(span)))

    @property
    def line_count(self) -> int:
        return len({place[:2] for place in self._lines})

    @property
    def sentence_count(self) -> int:
        return len(self._clauses)

    @property
    def missed_lines(self) -> list[Missed]:
        """Each line that has a statement which no test reached."""
        return sorted({Missed(*place[:2], text) for place, text in self._lines.items() if place not in self._ran})

    @property
    def missed_sentences(self) -> list[Missed]:
        missed = (
            sentence
            for sentence, places in self._clauses.items()
            if not any((sentence, place) in self._ran_for for place in places)
        )
        return [one for one, _ in sorted(missed, key=lambda sentence: (sentence[0][:2], sentence[1]))]


def _place(span: Span) -> _Place:
    source, line, column = span.position
    return source.name, line, column


def _sentence(span: Span) -> tuple[Missed, int] | None:
    if sentence := sentence_at(span):
        return Missed(*_place(sentence.span)[:2], sentence.span.text, sentence.item), sentence.span.start
    return None


def _countable(checker: Checker) -> Iterator[tuple[Span, bool]]:
    """Every statement, option and `modifies`, and whether it is a deed with no other clause inside its phrase."""
    rules = checker.rules
    for block in checker.blocks:
        for statement in statements_in(block):
            yield statement.span, _has_no_holes(statement.span) and not any(blocks_in(statement))
    yield from ((option.span, _has_no_holes(option.span)) for option in rules.options)
    for modifiers in (*rules.modifiers.values(), *(function.modifiers for function in rules.functions.values())):
        yield from ((modifier.term.span, True) for modifier in modifiers)


def _has_no_holes(span: Span) -> bool:
    return isinstance(span.within, Expanded) and not span.within.holes
