"""Moves and questions in the sentences that `display` gives them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ...._model.rules import Rules
from ...._model.types import Type
from ...._program.moves import Told
from .words import value_words

_HOLE = re.compile(r"\{([^{}]*)\}")


def holes(text: str) -> list[str]:
    return _HOLE.findall(text)


def filled(text: str, values: Mapping[str, str]) -> str:
    """Braces round any other name stay as they are."""
    return _HOLE.sub(lambda hole: values.get(hole[1], hole[0]), text)


def thing_words(type_: Type, value: int) -> str:
    """The copies of a piece go by one name."""
    return value_words(type_, value, by_design=True)


@lru_cache(maxsize=1024)
def _argument_names(rules: Rules, name: str, count: int) -> list[str] | None:
    """Of the moves with this name, those of one that the sentence fits."""
    wanted = set(holes(rules.display.sentences[name]))
    forms = ([one.local.name for one in option.arguments] for option in rules.options if option.name == name)
    return next((form for form in forms if len(form) == count and wanted <= set(form)), None)


def sentence_of(rules: Rules, move: Told) -> str | None:
    if move.name not in rules.display.sentences:
        return None
    names = _argument_names(rules, move.name, len(move.arguments))
    if names is None:
        return None
    return filled(rules.display.sentences[move.name], dict(zip(names, _arguments(move), strict=True)))


def move_words(rules: Rules, move: Told) -> str:
    return sentence_of(rules, move) or " ".join([rules.label(move.name), *_arguments(move)])


def _arguments(move: Told) -> list[str]:
    return [thing_words(*argument) if argument else "(secret)" for argument in move.arguments]
