"""Words the mistakes in card text: what cannot be read, and what can be read in two ways."""

from collections.abc import Mapping
from itertools import groupby
from os.path import commonprefix

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..._base.wording import closest, counted, listed
from ..read.nodes import Scalar
from .chart import Reading
from .examples import Examples
from .patterns import Hole, Words
from .phrasebook import Phrasebook
from .reader import ReadText
from .shapes import Clause, Group

HOW_TO_LEAVE_OUT = "To play without the unfinished cards, write `unfinished: leave_out` under their kind."
_MOST_TOLD_ONE_BY_ONE = 20
_MOST_SHAPES = 100
_MOST_WAYS_ON = 4
_MOST_EXAMPLES = 3
_WORDS_BEFORE = 3
_SHORTEST_GUESSED = 6
"""One letter more, less or different turns a shorter word into another word, as with `lay` and `play`."""
_LONGEST_QUOTE = 160


def unread_span(clause: Clause) -> Span:
    words = clause.read.words
    word = words[min(clause.unread.at, clause.unread.end - 1)]
    return clause.text.part(word.start, word.end)


def report_unread(book: Phrasebook, groups: list[Group], printed: Mapping[str, ReadText], report: Report) -> None:
    """A few clauses get a message each, and many get one for each shape. `printed` has the texts that can be read."""
    if not groups:
        return
    examples = Examples(book, printed)
    is_each_told = sum(len(group.clauses) for group in groups) <= _MOST_TOLD_ONE_BY_ONE
    for rank, group in enumerate(groups[:_MOST_SHAPES], 1):
        for clause in group.clauses if is_each_told else group.clauses[:1]:
            message = unread_message(clause)
            if len(group.clauses) > 1:
                others = dict.fromkeys(f"`{other.item}`" for other in group.clauses)
                message += f" ({len(group.clauses):,} sentences have this shape, in {listed(others, most=4)})"
            hint = _advice(examples, clause, group)
            if rank == len(groups[:_MOST_SHAPES]) and not is_each_told:
                if len(groups) > rank:
                    hint += f"\nThere are {counted(len(groups) - rank, 'more shape')}."
                hint += f"\n{HOW_TO_LEAVE_OUT}"
            report.error("unread-text", unread_span(clause), message, hint, rank=rank)


def unread_message(clause: Clause) -> str:
    start, end, at, _, _ = clause.unread
    quote = _quoted(clause.read.quote(start, end))
    if at >= end:
        return f"the text of `{clause.item}` ends too early, after `{unread_span(clause).text}`: {quote}"
    return f"the text of `{clause.item}` cannot be read at `{unread_span(clause).text}`: {quote}"


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}…"'


def _advice(examples: Examples, clause: Clause, group: Group) -> str:
    """The word that was mistyped; or else wordings that can be read, and a stub for a new one."""
    if guess := _mistyped(examples.book, clause):
        return f"Did you mean `{guess}`?"
    start, _, at, _, _ = clause.unread
    lines = []
    ways = examples.ways_on(clause, _MOST_WAYS_ON) if at > start else []
    places = [(at, ways), *([examples.values_like(clause, _MOST_EXAMPLES)] if len(ways) < _MOST_WAYS_ON else [])]
    for place, found in places:
        if found:
            before = _quoted(clause.read.quote(max(start, place - _WORDS_BEFORE), place))
            lines.append(f"After {before}, a card can say {listed((_quoted(one.text) for one in found), 'or')}.")
    if similar := examples.sentences_like(clause, _MOST_EXAMPLES):
        lines.append("The nearest wordings that this game can read:")
        lines += [f"  {_quoted(one.text)}" + (f" (on `{one.item}`)" if one.item else "") for one in similar]
    need = "If none says what you mean, the rules need" if lines else "The rules need"
    lines += [f"{need} a new phrase. Write this under `phrases`, and its meaning after it:", group.stub]
    return "\n".join(lines)


def _mistyped(book: Phrasebook, clause: Clause) -> str | None:
    """The word that was meant, but only where the typed one is unlikely to be a word with a meaning of its own."""
    _, end, at, expected, _ = clause.unread
    if at >= end or book.knows(word := clause.read.words[at].text):
        return None
    candidates = (other for one in expected for other in _first_words(book, one.element))
    return closest(word, (other for other in dict.fromkeys(candidates) if _may_be_a_slip(word, other)))


def _may_be_a_slip(typed: str, meant: str) -> bool:
    if len(typed) >= _SHORTEST_GUESSED:
        return typed[:2] == meant[:2] and _differing(typed, meant) == 1 or _is_jumbled(typed, meant)
    return len(meant) > 3 and _is_jumbled(typed, meant)


def _differing(one: str, other: str) -> int:
    """The most letters that either has between what they share at the start and at the end."""
    head = len(commonprefix([one, other]))
    tail = len(commonprefix([one[head:][::-1], other[head:][::-1]]))
    return max(len(one), len(other)) - head - tail


def _is_jumbled(typed: str, meant: str) -> bool:
    """Whether two letters have changed places, one is doubled or not doubled, or one is of another alphabet."""
    if [letter for letter, _ in groupby(typed)] == [letter for letter, _ in groupby(meant)]:
        return True
    if typed.isascii() != meant.isascii():
        return _differing(typed, meant) == 1
    return sorted(typed) == sorted(meant) and _differing(typed, meant) == 2


def _first_words(book: Phrasebook, element: Hole | Words) -> list[str]:
    if isinstance(element, Words):
        return [words[0] for words in element.spellings if words]
    return [name.casefold() for names in book.items.get(element.type, {}).values() for name in names if name]


def report_ambiguous(item: str, text: Scalar, read: ReadText, report: Report) -> None:
    ours, theirs = (
        [one for one in sentences if all(one.meaning != other.meaning for other in others)] or sentences
        for sentences, others in ((read.sentences, read.rival), (read.rival, read.sentences))
    )
    start, end = read.extent(ours[0].start, ours[-1].end)
    lines = []
    also = []
    for number, (own, other) in enumerate(((ours, theirs), (theirs, ours)), 1):
        culprit = _difference(own[0], other[0])
        how = f"`{culprit.wording.text}`" if culprit.wording else f"the {culprit.type} `{culprit.value}`"
        lines.append(f"{number}. {'. '.join(_bracketed(read, one) for one in own)}, with {how}")
        also += [(culprit.wording, f"reading {number}")] if culprit.wording else []
    hint = "\n".join([*lines, "Reword it, split it into sentences, or change one of the phrases."])
    message = f"the text of `{item}` can be read in two ways: {_quoted(read.quote(ours[0].start, ours[-1].end))}"
    report.error("ambiguous-text", text.part(start, end), message, hint, also)


def _difference(own: Reading, other: Reading) -> Reading:
    """The outermost part of a reading that the other does not have."""
    if own.phrase is other.phrase:
        for name, fill in own.fills.items():
            if fill.meaning != other.fills[name].meaning:
                return _difference(fill, other.fills[name])
    return own


def _bracketed(read: ReadText, reading: Reading) -> str:
    """Its words, with brackets round each part of several words that fills a hole."""
    at, end = read.extent(reading.start, reading.end)
    text = ""
    for fill in sorted(reading.fills.values(), key=lambda fill: fill.start):
        first, last = read.extent(fill.start, fill.end)
        if fill.start == reading.start and fill.end == reading.end:
            return _bracketed(read, fill)
        if fill.end - fill.start > 1 and first >= at and fill.phrase:
            text += f"{read.text[at:first]}({_bracketed(read, fill)})"
            at = last
    return " ".join((text + read.text[at:end]).split())
