"""A kind's `effect_order`: its effects run player by player, and each player may pick the order of their own."""

from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reads_a_secret
from ..._model.rules import EffectOrder
from ..._model.terms import Local, read
from ..._model.types import Kind, ListType, SetType
from ..._source.read.nodes import Mapping
from .expressions import ExpressionChecker
from .names import Scope


def check_effect_order(expressions: ExpressionChecker, kind: Kind, details: Mapping) -> None:
    rules = expressions.rules
    players: t.Term = t.Whole(SetType(rules.player.type), details.span)
    if text := details.scalar("players"):
        players = expressions.text(text, Scope(), ListType(rules.player.type))
    picker = None
    if (chosen := details.scalar("chosen")) and chosen.truth:
        if reads_a_secret(rules, [table[kind].term for table in (rules.held_by, rules.like) if kind in table]):
            message = "to ask for an order would tell the others what a player holds in secret"
            expressions.report.error("peeking", chosen.span, message, "Give the secret items a kind of their own.")
        span = chosen.span
        player = Local("owner", rules.player.type, span)
        waiting = Local("waiting", SetType(kind.type), span)
        item = Local(kind.name, kind.type, span)
        argument = s.Argument(item, item, read(waiting), t.true(span), secret=False, several=None)
        answer = s.Return(span, read(item))
        rules.options.append(option := s.Option("resolve", span, [argument], t.true(span), [answer]))
        body: s.Block = [s.Choice(span, read(player), None, name="", options=[option], otherwise=None)]
        picker = s.Routine("effect_order", "procedure", span, [player, waiting], body, returns=[answer])
        picker.return_type = kind.type
    rules.effect_orders[kind] = EffectOrder(players, picker)
