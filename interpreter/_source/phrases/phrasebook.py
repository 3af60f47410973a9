"""A game's phrases, and the words by which its items are called."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..._base.diagnostics import Report, RulesError
from ..._base.source import Span
from ..._base.wording import suggest
from ..read.nodes import Mapping, Node, Scalar, as_mapping, is_empty, scalars, walk
from .meanings import Form, Template
from .patterns import (
    ANY_SET,
    EFFECT,
    PERIOD,
    POWER,
    PROCEDURE,
    Element,
    Hole,
    Words,
    holes_of,
    optional_letters,
    patterns_in,
    type_named,
)
from .words import PAUSE, STOP, Inflections, spelling

FORMS: dict[str, Form] = {"effects": "statements", "modifies": "expression", "moves": "options"}
"""The powers that a meaning may have, and how each is written."""
_OTHER_KEYS = ("fields", "doc")


class Power(NamedTuple):
    section: str
    key: Template
    body: Template


@dataclass(eq=False)
class Phrase:
    """`type` is `effect`, `POWER` or the type of its value. `body` has its statements or its expression."""

    key: Scalar
    holes: dict[str, Hole]
    fields: Mapping
    type: str = EFFECT
    body: Template | None = None
    powers: list[Power] = field(default_factory=list)
    doc: str = ""
    is_a_joining_word: bool = False

    @property
    def is_stub(self) -> bool:
        return self.type == EFFECT and self.body is None

    @cached_property
    def effect_holes(self) -> list[str]:
        return [name for name, hole in self.holes.items() if hole.type == EFFECT]

    @cached_property
    def actors(self) -> list[str]:
        """The effect holes that it runs for another player."""
        return [name.text for one in self.templates for name in one.names if name.actor]

    @cached_property
    def trials(self) -> int:
        """Each statement that tries a hole out copies its code, so it counts as one more level of nesting."""
        return max((name.trials for one in self.templates for name in one.names), default=0)

    @cached_property
    def templates(self) -> list[Template]:
        return [*filter(None, [self.body]), *(part for power in self.powers for part in power[1:])]

    @cached_property
    def meaning(self) -> tuple[str, ...]:
        """Equal for two phrases that say the same."""
        fields = (node.text for node in walk(self.fields) if isinstance(node, Scalar))
        return (self.key.text if self.is_stub else "", *(one.text.strip() for one in self.templates), *fields)


class Pattern:
    """One wording of a phrase. It `joins` if it starts with a hole of its own type, as "A and B" does."""

    def __init__(self, phrase: Phrase, span: Span, elements: list[Element]) -> None:
        self.span = span
        self.phrase = phrase
        self.elements = elements
        first, last = elements[0], elements[-1]
        self.joins = isinstance(first, Hole) and first.type == phrase.type
        self.is_open = isinstance(last, Hole) and last.type == phrase.type
        spellings = [one for element in elements if isinstance(element, Words) for one in element.spellings]
        self.has_stop = any(STOP in one for one in spellings)
        self.words = {word for one in spellings for word in one} - {PAUSE}
        # "Once a round, ..." may also stand before a phrase that names a moment.
        ends_in_a_clause = elements[-2:-1] == [Words(((PAUSE,),))] and self.is_open and phrase.type == EFFECT
        self.is_an_opening = ends_in_a_clause and len(phrase.effect_holes) == 1


class ItemName(NamedTuple):
    kind: str
    item: str
    words: tuple[str, ...]


class Phrasebook:
    """`items` has, for each kind, what each of its items may be called."""

    def __init__(self, document: Mapping, items: dict[str, dict[str, list[str]]], report: Report) -> None:
        self.report = report
        self.items = items
        self.phrases: list[Phrase] = []
        self.patterns: list[Pattern] = []
        self.inflections = Inflections()
        self.is_sound = True
        """False if a phrase has a mistake. Text that cannot be read is then no second mistake."""
        for word, forms in document.mapping("inflections"):
            self.inflections.add(form.text.casefold() for form in (word, *scalars(forms)))
        errors_before = report.error_count
        for section in ("phrases", "joining_words"):
            for key, meaning in document.mapping(section):
                self._add(key, meaning, section == "joining_words")
        self._check_types()
        self.is_sound = report.error_count == errors_before
        symbols = document.mapping("display").mapping("symbols")
        self.symbols = {
            signs[0]: self.inflections.stems(name.text.casefold())
            for name, _ in symbols
            if len(signs := spelling(symbols.text(name.text))) == 1 and not signs[0].isalpha()
        }
        self._by_stem: dict[str, list[Pattern]] = {}
        self._by_type: dict[str, list[Pattern]] = {}
        self._giving: dict[str, list[Pattern]] = {}
        self._names: dict[str, list[ItemName]] = {}
        self._index()

    @cached_property
    def joining_words(self) -> set[str]:
        return {word for pattern in self.patterns if pattern.phrase.is_a_joining_word for word in pattern.words}

    @cached_property
    def needed_stems(self) -> dict[Pattern, list[frozenset[str]]]:
        """For each pattern, sets of stems. A text that it fits has one from each set."""

        def needed(pattern: Pattern) -> Iterator[frozenset[str]]:
            for element in (element for element in pattern.elements if isinstance(element, Words)):
                firsts = [words[0] if words else PAUSE for words in element.spellings]
                if PAUSE not in firsts and STOP not in firsts:
                    yield frozenset[str]().union(*map(self.stems, firsts))

        return {pattern: list(needed(pattern)) for pattern in self.patterns}

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        words = {word for pattern in self.patterns for word in pattern.words}
        names = (name for names in self._names.values() for name in names if name.kind not in (PERIOD, PROCEDURE))
        words |= {word for name in names for word in name.words}
        return frozenset[str]().union(*map(self.stems, words))

    def knows(self, word: str) -> bool:
        """Whether a form of the word is in some phrase, or in an item's name."""
        return not self._vocabulary.isdisjoint(self.stems(word))

    def stems(self, word: str) -> frozenset[str]:
        """A symbol also counts as a form of the word that it stands for."""
        stems = self.inflections.stems(word)
        return stems | self.symbols[word] if word in self.symbols else stems

    def starting_with_word(self, word: str) -> Iterable[Pattern]:
        return dict.fromkeys(one for stem in sorted(self.stems(word)) for one in self._by_stem.get(stem, ()))

    def starting_with_hole(self, type_: str) -> Iterable[Pattern]:
        return self._by_type.get(type_, ())

    def names_among(self, stems: Iterable[str]) -> Iterable[ItemName]:
        """The names that a text with these stems may have in it."""
        return dict.fromkeys(one for stem in sorted(stems) for one in self._names.get(stem, ()))

    def of_type(self, type_: str) -> list[Pattern]:
        return self._giving.get(type_, [])

    def _add(self, key: Scalar, meaning: Node, is_a_joining_word: bool) -> None:
        try:
            patterns = patterns_in(key)
        except RulesError as error:
            self.report.absorb(error)
            return
        details = meaning if isinstance(meaning, Mapping) else Mapping(meaning.span)
        phrase = Phrase(key, {hole.name: hole for hole in holes_of(patterns[0][1])}, details.mapping("fields"))
        phrase.doc = details.text("doc")
        phrase.is_a_joining_word = is_a_joining_word
        if isinstance(meaning, Scalar) and meaning.text.strip() and not is_empty(meaning):
            phrase.body = Template(meaning, "statements", phrase.effect_holes, self.report)
        self._read_details(phrase, details)
        self._warn_of_unused_holes(phrase)
        self.phrases.append(phrase)
        self.patterns += [Pattern(phrase, span, elements) for span, elements in patterns]
        for letters in optional_letters(key):
            self.inflections.add_endings(["", *letters])

    def _read_details(self, phrase: Phrase, details: Mapping) -> None:
        holes = phrase.effect_holes
        for key, node in details:
            if key.text in FORMS:
                phrase.powers += [
                    Power(key.text, self._key(name, phrase), body)
                    for name, texts in as_mapping(node)
                    for body in (Template(text, FORMS[key.text], holes, self.report) for text in scalars(texts))
                ]
            elif key.text not in _OTHER_KEYS and (phrase.body or not isinstance(node, Scalar)):
                hint = "A meaning has `effects`, `modifies`, `moves` or `fields`, or one type with its value."
                hint = suggest(key.text, [*FORMS, *_OTHER_KEYS], hint)
                self.report.error("bad-phrase", key.span, f"a meaning has no key `{key.text}`", hint)
            elif key.text not in _OTHER_KEYS and isinstance(node, Scalar):
                phrase.type = type_named(key.text)
                phrase.body = Template(
                    node, "statements" if phrase.type == EFFECT else "expression", holes, self.report
                )
                if phrase.type != EFFECT and not phrase.body.is_one_expression:
                    message = "the value of a phrase is one expression"
                    self.report.error("bad-phrase", node.span, message, "Move the rest into a function.")
        if phrase.body is None and (phrase.powers or phrase.fields.entries):
            phrase.type = POWER

    def _key(self, key: Scalar, phrase: Phrase) -> Template:
        template = Template(key, "words", (), self.report)
        for name in template.names:
            if name.text in phrase.holes and "(" in key.text[: name.start]:
                span = key.part(name.start, name.start + len(name.text))
                self.report.error("duplicate", span, f"a hole is also called `{name.text}`", "Rename one of them.")
        return template

    def _warn_of_unused_holes(self, phrase: Phrase) -> None:
        fields = [node for node in walk(phrase.fields) if isinstance(node, Scalar)]
        templates = [*phrase.templates, *(Template(node, "words", (), self.report) for node in fields)]
        used = {name.text for template in templates for name in template.names}
        for name, hole in phrase.holes.items():
            if name not in used and not phrase.is_stub:
                message = f"the meaning does not use `{name}`, so what a card says here changes nothing"
                hint = "Use it in the meaning. If that is meant, end this line with `# charon: ignore unused`."
                self.report.warning("unused", hole.span, message, hint)

    def _check_types(self) -> None:
        """A type of the designer's own needs both a phrase that gives it and a hole that takes it."""
        usual = [EFFECT, "int", "bool", ANY_SET, *self.items, *(f"set of {name}" for name in ("int", *self.items))]
        given = dict.fromkeys(phrase.type for phrase in self.phrases if phrase.type != POWER)
        taken = dict.fromkeys(hole.type for phrase in self.phrases for hole in phrase.holes.values())
        for phrase in self.phrases:
            for hole in phrase.holes.values():
                if hole.type not in usual and hole.type not in given:
                    hint = "A hole takes `int`, `bool`, `effect`, a kind, `set of KIND`, or a type that a phrase gives."
                    message = f"no kind is called `{hole.type}`"
                    self.report.unknown("unknown-name", hole.span, hole.type, message, [*usual, *given], hint)
            if phrase.body and phrase.type not in usual and phrase.type not in taken:
                hint = "For a value, write its type, as in `{int: 2}`. Put statements that have a `:` in quotes."
                hint = suggest(phrase.type, [*FORMS, *usual, *taken], hint)
                self.report.error("bad-phrase", phrase.body.written.span, f"no hole takes `{phrase.type}`", hint)

    def _index(self) -> None:
        for pattern in self.patterns:
            for type_ in hole_types(pattern.phrase.type):
                self._giving.setdefault(type_, []).append(pattern)
            for first in _first_elements(pattern.elements):
                if isinstance(first, Hole):
                    self._by_type.setdefault(first.type, []).append(pattern)
                    continue
                for stem in {stem for words in first.spellings if words for stem in self.stems(words[0])}:
                    self._by_stem.setdefault(stem, []).append(pattern)
        names = [
            ItemName(kind, item, words)
            for kind, items in self.items.items()
            for item, texts in items.items()
            for words in filter(None, dict.fromkeys(map(spelling, texts)))
        ]
        # A name is found by its rarest word, since thousands may start alike.
        counts = Counter(word for name in names for word in name.words)
        for name in names:
            rarest = min(name.words, key=lambda word: (word in (STOP, PAUSE), counts[word]))
            for stem in self.stems(rarest):
                self._names.setdefault(stem, []).append(name)


def _first_elements(elements: list[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        if isinstance(element, Hole) or () not in element.spellings:
            return


def hole_types(type_: str) -> tuple[str, ...]:
    """The holes that a value of this type can fill."""
    return (type_, ANY_SET) if type_.startswith("set of ") else (type_,)
