"""What a card does not say itself: the meaning of its keywords and fields, and which other cards name it."""

import re
from functools import lru_cache

from ...._base.wording import listed
from ...._model.rules import Rules
from ...._model.types import Field, ItemType, Kind, SetType
from ...._program.values import amounts
from ..text.words import facts
from .faces import faces_of

Term = tuple[str, str]
"""A word, and what it means."""


def field_help(rules: Rules, field: Field) -> str:
    """The `help` under a name that a move has too is the move's."""
    is_a_move = any(option.name == field.name for option in rules.options)
    return ((not is_a_move and rules.display.help.get(field.name)) or field.doc).replace("`", "")


@lru_cache(maxsize=4)
def _keywords(rules: Rules) -> list[tuple[Kind, int, Term]]:
    """The items that have a `doc` and nothing else, and that no move picks."""
    faces = faces_of(rules)
    picked = {argument.entry.type.item_kind for option in rules.options for argument in option.arguments}
    found = []
    for kind in rules.kinds.values():
        is_plain = not (kind.fields or kind.state or kind in rules.held_by or kind in picked)
        for item in range(len(kind.items)) if is_plain else ():
            if text := faces.card_text.plain(faces.text_of(kind, item)):
                found.append((kind, item, (faces.looks.label(kind, item), text)))
    return found


def own_terms(rules: Rules, kind: Kind, item: int) -> list[Term]:
    """Its keywords, and the `help` of each field that names its sort."""
    found = []
    for field, value in facts(kind, item):
        if isinstance(field.type, ItemType) and field.name in rules.display.help and (text := field_help(rules, field)):
            found.append((rules.label(field.name), text))
        if isinstance(field.type, SetType):
            listed_here = {(field.type.kind, at) for at in amounts(field.type, value)}
            found += [term for *keyword, term in _keywords(rules) if tuple(keyword) in listed_here]
    return found


def _mentions(text: str, word: str) -> bool:
    """A text that says "silence" mentions "silenced"."""
    return bool(re.search(rf"\b{re.escape(word.removesuffix('d') if word.endswith('ed') else word)}d?\b", text, re.I))


def related_terms(rules: Rules, kind: Kind, item: int) -> list[Term]:
    """The keywords and the explained procedures in its text, and the cards of its kind that list it in a field."""
    faces = faces_of(rules)
    text = faces.text_of(kind, item)
    own = own_terms(rules, kind, item)
    found = [term for of, _, term in _keywords(rules) if of is not kind and term not in own]
    found += [(rules.label(name), rules.display.help[name]) for name in rules.routines if name in rules.display.help]
    found = [term for term in found if _mentions(text, term[0])]
    for field in kind.fields.values():
        if isinstance(field.type, SetType) and field.type.kind is kind and not (field.generated or kind.topology):
            others = [faces.looks.label(kind, at) for at, group in enumerate(field.groups) if item in group]
            if others:
                found.append((listed(others), f"{rules.label(field.name)} {faces.looks.label(kind, item)}"))
    return found
