"""Splits a game's score into the terms that it adds up."""

from typing import NamedTuple

from ..._model import terms as t
from ..._model.types import INT

_MOST_TERMS = 16
_LONGEST_LABEL = 60


class ScoreTerm(NamedTuple):
    label: str
    sign: int
    term: t.Term


def score_terms(score: t.Term | None) -> list[ScoreTerm]:
    """Empty if it is not a sum."""
    found = _split(score) if score else []
    return found if 1 < len(found) <= _MOST_TERMS else []


def _split(term: t.Term) -> list[ScoreTerm]:
    parts = []
    match term:
        case t.Arithmetic(operator="+" | "-") if term.left.type == term.right.type == INT:
            sign = 1 if term.operator == "+" else -1
            parts = _split(term.left) + [part._replace(sign=sign * part.sign) for part in _split(term.right)]
        case t.LetIn():
            parts = [_with_local(part, term.local, term.value) for part in _split(term.body)]
        case t.Call() if not term.function.modifiers:
            parts = _split(term.function.body)
            for param, argument in zip(term.function.params, term.args, strict=True):
                parts = [_with_local(part, param, argument) for part in parts]
    return parts if len(parts) > 1 else [ScoreTerm(_label(term), 1, term)]


def _with_local(part: ScoreTerm, local: t.Local, value: t.Term) -> ScoreTerm:
    if local not in part.term.free:
        return part
    return part._replace(term=t.LetIn(INT, part.term.span, local, value, part.term))


def _label(term: t.Term) -> str:
    text = " ".join(term.span.text.split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
