"""The pattern of a phrase: words, `a|b` for either, `(s)` for optional text, and holes such as `{int n}`."""

import math
import re
from itertools import product
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse, too_big
from ..._base.source import Span
from ..parse.words import RESERVED
from ..read.nodes import Scalar
from .words import PAUSE, STOP, spelling

EFFECT = "effect"
POWER = "a power"
"""The type of a phrase that names its own moment, or changes a number. No hole has it."""
ANY_SET = "set"
PERIOD = "period"
"""The type of the name of a phase, a step or a procedure, or of `game`."""
PROCEDURE = "procedure"
"""The type of the name of a procedure, which the meaning can call."""

_MOST_SPELLINGS = 200
_PART = re.compile(r"(?P<hole>\{[^{}]*\})|(?P<pause>[,:;.])|(?P<words>(?:\([^(){}]*\)|[^\s(){},:;.])+)|\S")
_GROUP = re.compile(r"\(([^()]*)\)")


class Hole(NamedTuple):
    type: str
    name: str
    span: Span


class Words(NamedTuple):
    """Any one of these runs of words. An empty one makes it optional."""

    spellings: tuple[tuple[str, ...], ...]


Element = Hole | Words


def type_named(text: str) -> str:
    """To a phrase, sets, bags and lists are all alike."""
    return re.sub(r"^(bag|list)( of |$)", r"set\2", " ".join(text.split()).removeprefix("optional "))


def patterns_in(key: Scalar) -> list[tuple[Span, list[Element]]]:
    """A key may have several patterns, with ` | ` between them. Raises RulesError."""
    if len(key.text) > limits.TEXT_LENGTH.value:
        raise too_big(limits.TEXT_LENGTH, key.span, "this phrase", "Split it into several.")
    patterns: list[list[Element]] = [[]]
    bars = []
    for part in _PART.finditer(key.text):
        span = key.part(*part.span())
        if part[0] == "|":
            patterns.append([])
            bars.append(part.start())
        elif part["hole"]:
            patterns[-1].append(_hole(span))
        elif part["pause"] or part["words"]:
            patterns[-1] += _words(part[0], span)
        else:
            hint = "Optional text is written `card(s)`, and holds no hole. A hole is written `{int n}`."
            raise _bad(span, f"this `{part[0]}` has no partner", hint)
    for pattern in patterns:
        _finish(pattern, key)
    if len({frozenset(hole[:2] for hole in holes_of(pattern)) for pattern in patterns}) > 1:
        raise _bad(key.span, "these wordings have different holes", "Give each the same, or write two phrases.")
    spans = map(key.part, [0, *(bar + 2 for bar in bars)], [*(bar - 1 for bar in bars), len(key.text)])
    return list(zip(spans, patterns, strict=True))


def holes_of(pattern: list[Element]) -> list[Hole]:
    return [element for element in pattern if isinstance(element, Hole)]


def optional_letters(key: Scalar) -> list[list[str]]:
    """The endings of one letter that a pattern makes optional, such as `(s)`. Any other word may have them too."""
    groups = (found[1].casefold().split("|") for found in re.finditer(r"(?<=[\w}])\(([\w|]+)\)(?!\w)", key.text))
    return [[ending for ending in group if len(ending) == 1] for group in groups]


def _bad(span: Span, message: str, hint: str) -> RulesError:
    return refuse("bad-phrase", span, message, hint)


def _hole(span: Span) -> Hole:
    *type_, name = span.text[1:-1].split() or [""]
    if not type_ or not name.isidentifier() or name in (*RESERVED, "owner", "self", "value"):
        hint = "Write a type and a name of your own, as in `{int n}` or `{effect e}`. An icon is written `[seed]`."
        raise _bad(span, f"`{span.text}` is not a hole", hint)
    return Hole(type_named(" ".join(type_)), name, span)


def _words(text: str, span: Span) -> list[Element]:
    texts: list[str] = []
    for alternative in re.split(r"\|(?![^(]*\))", text):
        pieces = _GROUP.split(alternative)  # every second one was in brackets
        choices = [["", *piece.split("|")] if at % 2 else [piece] for at, piece in enumerate(pieces)]
        if len(texts) + math.prod(map(len, choices)) > _MOST_SPELLINGS:
            raise _bad(span, f"this can be spelt in over {_MOST_SPELLINGS} ways", "Use fewer brackets in one word.")
        texts += map("".join, product(*choices))
    # A dash that ends the words is the sign of the number in the hole after it.
    is_a_sign = span.within.text[span.end :].startswith("{")
    spellings = [
        (*spelling(one[:-1]), "-") if is_a_sign and one.endswith(("-", "−", "–")) else spelling(one) for one in texts
    ]
    return [Words(tuple(dict.fromkeys(spellings)))] if any(spellings) else []


def _finish(pattern: list[Element], key: Scalar) -> None:
    while pattern and pattern[-1] in (Words(((STOP,),)), Words(((PAUSE,),))):
        pattern.pop()
    if all(isinstance(element, Words) and () in element.spellings for element in pattern):
        raise _bad(key.span, "this phrase needs no word at all", "Write at least one word outside the brackets.")
    names = [hole.name for hole in holes_of(pattern)]
    for hole in holes_of(pattern):
        if names.count(hole.name) > 1:
            raise _bad(hole.span, f"two holes are called `{hole.name}`", "Rename one.")
