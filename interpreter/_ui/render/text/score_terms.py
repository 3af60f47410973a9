"""The terms that a score is made of."""

from functools import lru_cache
from typing import NamedTuple

from ...._model import terms as t
from ...._model.rules import Formula, Rules
from ...._model.types import INT
from ..preview.choices import terms_within
from .terms import unwrapped


class Addend(NamedTuple):
    term: t.Term
    sign: int


def addends(term: t.Term, sign: int = 1) -> list[Addend]:
    term = unwrapped(term)
    if not (isinstance(term, t.Arithmetic) and term.operator in "+-"):
        return [Addend(term, sign)]
    return addends(term.left, sign) + addends(term.right, -sign if term.operator == "-" else sign)


def counted_by(call: t.Call) -> t.Term | None:
    """Of a function that is a scoring table, such as `points_for(player.sheep, 2)`: the number that is looked up."""
    varying = [arg for arg in call.args if not arg.type.is_scalar or t.fixed_number(arg) is None]
    if len(varying) != 1 or varying[0].type != INT or call.function.modifiers:
        return None
    reads_state = (isinstance(one, t.StateOf | t.ModifiedParam | t.Does) for one in terms_within([call.function.body]))
    return None if any(reads_state) else varying[0]


class NamedPart(NamedTuple):
    label: str
    formula: Formula
    sign: int


@lru_cache(maxsize=4)
def named_parts(rules: Rules) -> list[NamedPart]:
    """The addends of the score that the designer has named, by a `let` or by a function about the player."""
    player = rules.outcome.player
    score = rules.outcome.score
    if not score:
        return []
    values = {}
    while isinstance(score := unwrapped(score), t.LetIn):
        values[score.local] = score.value
        score = score.body
    parts = []
    terms = addends(score)
    for term, sign in terms if len(terms) > 1 else ():
        if isinstance(term, t.Read) and term.local in values and values[term.local].free <= {player}:
            parts.append(NamedPart(rules.label(term.local.name), Formula((player,), values[term.local]), sign))
        elif isinstance(term, t.Call) and all(t.is_local(arg, player) for arg in term.args):
            parts.append(NamedPart(rules.label(term.function.name), Formula((player,), term), sign))
    return parts
