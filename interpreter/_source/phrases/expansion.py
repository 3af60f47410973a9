"""Turns the reading of an item's text into the powers that could have been written under it by hand.

Each use of a phrase becomes a copy of its meaning, with the values put in for the holes. An effect hole is filled
later, in the syntax tree, so that indentation plays no part. Local names are renamed where they would clash.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import Report
from ..._base.source import Position, Sentence, Span
from ..parse.blocks import Parser
from ..parse.syntax import ABSENT, Syntax
from ..read.nodes import Mapping, Node, Scalar, Sequence, name_from_label
from .chart import Reading, TooComplex
from .meanings import Name, Template
from .patterns import PERIOD, PROCEDURE
from .phrasebook import Phrase, Power
from .reader import ReadText

SHARED_NAME = "it"
"""The one local name that a phrase shares with those inside it and after it."""
_MOST_CHARACTERS = 50 * limits.TEXT_LENGTH.value


class _Piece(NamedTuple):
    """Text that stands at an offset of a meaning."""

    text: str
    written: Scalar
    offset: int


class _Hole(NamedTuple):
    """What an effect hole runs. `actor` names the player of `do e for p`, if that has to be worked out first."""

    effect: "Expanded"
    actor: str


class Expanded(Scalar):
    """A copy of a meaning for one sentence of one item. Its positions are those of the meaning."""

    def __init__(self, pieces: list[_Piece], sentence: Sentence, holes: dict[int, _Hole] | None = None) -> None:
        text = "".join(piece.text for piece in pieces)
        super().__init__(text, Span(self, 0, len(text)), "|")
        self.sentence = sentence
        self.holes = holes or {}
        self._pieces = pieces

    def restated(self, written: Scalar) -> "Expanded":
        """Other text of the rules, as part of the same sentence."""
        return Expanded([_Piece(written.text, written, 0)], self.sentence)

    def locate(self, offset: int) -> Position:
        starts = [0]
        for piece in self._pieces[:-1]:
            starts.append(starts[-1] + len(piece.text))
        at = bisect_right(starts, offset) - 1
        return self._pieces[at].written.locate(self._pieces[at].offset + offset - starts[at])


class Joined(Scalar):
    """Effects that run one after another, in one block."""

    def __init__(self, parts: list[Scalar]) -> None:
        super().__init__("\n".join(part.text for part in parts), parts[0].span, "|")
        self.parts = parts


class ExpandingParser(Parser):
    """Also parses what card text was expanded to, and fills its effect holes."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._trees: dict[tuple[str, str], Syntax] = {}
        """Many cards have the same clause, and copying its tree is far quicker than parsing it."""

    def statements(self, effect: Scalar) -> Syntax:
        if isinstance(effect, Joined):
            return Syntax(
                "block", effect.span, [line for part in effect.parts for line in self.statements(part).children]
            )
        return self._parsed(super().statements, effect)

    def options(self, effect: Scalar) -> Syntax:
        return self._parsed(super().options, effect)

    def expression(self, effect: Scalar) -> Syntax:
        return self._parsed(super().expression, effect)

    def _parsed(self, parse: Callable[[Scalar], Syntax], effect: Scalar) -> Syntax:
        if not isinstance(effect, Expanded):
            return parse(effect)
        key = parse.__name__, effect.text
        if (known := self._trees.get(key)) is None:
            errors_before = self.report.error_count
            # The limit on words is for what people write. Expansions have a limit of their own.
            written, self.token_count = self.token_count, 0
            known = parse(effect)
            self.token_count = written
            if self.report.error_count == errors_before:
                self._trees[key] = known
        tree = _moved(known, effect)
        if effect.holes:
            self._fill(tree, effect.holes)
        return tree

    def _fill(self, node: Syntax, holes: dict[int, _Hole]) -> None:
        children = []
        for child in node.children:
            hole = holes.get(child.span.start) if child.rule in ("perform", "assign") else None
            if hole is None:
                self._fill(child, holes)
                children.append(child)
                continue
            if hole.actor:
                name = Syntax("NAME", child.span, text=hole.actor)
                children.append(Syntax("let", child.span, [name, ABSENT, child.children[-1]]))
            children += self.statements(hole.effect).children
        if node is not ABSENT:
            node.children = children


def _moved(node: Syntax, effect: Expanded) -> Syntax:
    """A copy of the tree of an equal text."""
    if node is ABSENT:
        return node
    span = Span(effect, node.span.start, node.span.end)
    return Syntax(node.rule, span, [_moved(child, effect) for child in node.children], node.text)


class Context(NamedTuple):
    """What the expansions of one game share."""

    report: Report
    declared: Collection[str]
    """The game's own state, parameters and functions, which a meaning never takes for a local name."""
    users: Counter[Phrase]
    """How many items use each phrase."""


class Expansion:
    """The powers of one item. `powers` has the section, the key and the text of each, in the order of the sentences."""

    def __init__(self, context: Context, item: str, text: Scalar, read: ReadText, in_use: Collection[str]) -> None:
        self.context = context
        self.item = item
        self.text = text
        self.read = read
        self.powers: list[tuple[str, Expanded | None, Expanded]] = []
        """A sentence that names no moment has no key."""
        self.fields: list[tuple[Expanded, Node]] = []
        phrases = [reading.phrase for reading in read.readings if reading.phrase]
        self._taken = {name for one in phrases for text in one.templates for name in text.free - one.holes.keys()}
        self._taken.update(in_use)
        self._options: set[str] = set()
        self._size = 0
        for reading in read.sentences:
            self._sentence = self._sentence_of(reading)
            self._add(reading)

    def _sentence_of(self, reading: Reading) -> Sentence:
        start, end = self.read.extent(reading.start, reading.end)
        end += self.read.text[end : end + 1] == "."
        return Sentence(self.item, self.text.part(start, end))

    def _add(self, sentence: Reading) -> None:
        assert sentence.phrase
        if sentence.phrase.body:
            self.powers.append(("effects", None, self._effect(sentence, "owner")))
        for reading in sentence.walk():
            for power in reading.phrase.powers if reading.phrase else ():
                self._add_power(reading, power)
            for key, value in reading.phrase.fields if reading.phrase else ():
                self.fields.append((self._words(key, reading), self._value(value, reading)))

    def _add_power(self, reading: Reading, power: Power) -> None:
        key = self._copy(power.key, reading, "owner", is_code=False)
        self.powers.append((power.section, key, self._copy(power.body, reading, "owner", arguments=power.key.free)))

    def _effect(self, reading: Reading, owner: str) -> Expanded:
        assert reading.phrase and reading.phrase.body
        return self._copy(reading.phrase.body, reading, owner)

    def _words(self, written: Scalar, reading: Reading) -> Expanded:
        return self._copy(Template(written, "words", (), self.context.report), reading, "owner", is_code=False)

    def _value(self, node: Node, reading: Reading) -> Node:
        if isinstance(node, Scalar):
            return self._words(node, reading)
        if isinstance(node, Sequence):
            return Sequence([self._value(entry, reading) for entry in node.items], node.span)
        mapping = Mapping(node.span)
        for key, value in node:
            mapping.put(self._words(key, reading), self._value(value, reading))
        return mapping

    def _copy(
        self, template: Template, reading: Reading, owner: str, is_code: bool = True, arguments: Collection[str] = ()
    ) -> Expanded:
        holes: dict[int, _Hole] = {}
        return Expanded(self._pieces(template, reading, owner, is_code, arguments, holes), self._sentence, holes)

    def _pieces(
        self,
        template: Template,
        reading: Reading,
        owner: str,
        is_code: bool,
        arguments: Collection[str],
        holes: dict[int, _Hole],
    ) -> list[_Piece]:
        self._size += len(template.text) + 1
        if self._size > _MOST_CHARACTERS:
            raise TooComplex
        kept = {SHARED_NAME, "owner", *arguments, *reading.fills}
        local = (name for name in sorted(template.bound - kept) if name not in self.context.declared)
        renamed = {name: _fresh(name, self._taken) for name in local}
        if "owner" not in template.bound:
            renamed["owner"] = owner
        if "you" not in template.bound and "you" not in self.context.declared:
            renamed["you"] = "owner"
        if owner != "owner" and "they" not in template.bound and "they" not in self.context.declared:
            renamed["they"] = owner  # otherwise it is an argument of the sentence's moment, or a mistake
        pieces: list[_Piece] = []
        done = 0
        for name in template.names:
            pieces.append(_Piece(template.text[done : name.start], template.written, done))
            done = name.start + len(name.text)
            fill = reading.fills.get(name.text)
            if fill and (name.role == "value" or name.role == "call" and fill.type == PROCEDURE):
                pieces += self._filled(fill, template, name, owner, is_code)
                continue
            text = name.text
            if name.role == "do":
                offset = sum(len(piece.text) for piece in pieces)
                holes[offset] = self._hole(name, reading, renamed, owner)
            elif name.role in ("option", "added option"):
                text = self._option(name, reading)
            elif is_code and name.role == "value":
                text = renamed.get(text, text)
            pieces.append(_Piece(text, template.written, name.start))
        return [*pieces, _Piece(template.text[done:], template.written, done)]

    def _filled(self, fill: Reading, template: Template, name: Name, owner: str, is_code: bool) -> list[_Piece]:
        if not (fill.phrase and fill.phrase.body):
            text = (
                f"{fill.type}.{fill.value}" if is_code and fill.type not in ("int", PERIOD, PROCEDURE) else fill.value
            )
            return [_Piece(text, template.written, name.start)]
        body = fill.phrase.body
        pieces = self._pieces(body, fill, owner, is_code, (), {})
        pieces = [piece._replace(text=piece.text.replace("\n", " ")) for piece in pieces]
        if body.needs_brackets and is_code:
            return [_Piece("(", template.written, name.start), *pieces, _Piece(")", template.written, name.start)]
        return pieces

    def _hole(self, name: Name, reading: Reading, renamed: dict[str, str], owner: str) -> _Hole:
        actor = name.actor
        worked_out = ""
        if actor and actor.rule == "NAME" and actor.text in renamed:
            owner = renamed[actor.text]
        elif actor and actor.rule == "NAME" and actor.text not in (*reading.fills, *self.context.declared, SHARED_NAME):
            owner = actor.text
        elif actor:  # the player may be another by the time that the effect ends
            owner = worked_out = _fresh("who", self._taken)
        return _Hole(self._effect(reading.fills[name.text], owner), worked_out)

    def _option(self, name: Name, reading: Reading) -> str:
        assert reading.phrase
        text = name.text
        if text in reading.phrase.effect_holes:
            fill = reading.fills[text]
            text = name_from_label(self.read.quote(fill.start, fill.end)) or text
        elif name.role == "option":
            return text
        if name.role == "added option" and self.context.users[reading.phrase] > 1:
            text = f"{text}_{self.item}"
        return _fresh(text, self._options)


def _fresh(name: str, taken: set[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    name = name if name not in taken else next(other for other in numbered if other not in taken)
    taken.add(name)
    return name


def names_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
