"""The numbers that are true now: a card's values after all that modifies them, and each seat's counters."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...._api import Game, rules_of
from ...._model import statements as s
from ...._model import terms as t
from ...._model.footprint import terms_in
from ...._model.reach import reached
from ...._model.rules import Formula, Rules
from ...._model.types import INT, BagType, Field, Kind
from ..preview.choices import terms_within
from ..preview.masking import Masked, evaluate, with_inert_cards
from .words import item_words

_FEW_ITEMS = 8


class Counter(NamedTuple):
    """`usual` is set for a parameter that the seat's items have modified."""

    label: str
    number: int
    usual: int | None = None


class SeatNumber(NamedTuple):
    """A number that is worked out about a seat, and perhaps about further `items`."""

    label: str
    formula: Formula
    items: tuple[int, ...] = ()


def _field_behind(function: t.Function, player: Kind) -> Field | None:
    """For `price(player p, card c): c.cost`, or `price(player p, card c, good g): c.cost[g]`, the field `cost`."""
    body = function.body
    params = function.params
    if isinstance(body, t.Amount) and len(params) == 3 and t.is_local(body.right, params[2]):
        body = body.left
        params = params[:2]
    elif body.type != INT:
        return None
    if len(params) != 2 or params[0].type != player.type or not isinstance(body, t.FieldOf):
        return None
    is_whole = all(param.type.item_kind and not param.type.optional for param in function.params)
    return body.field if is_whole and body.holder.free == {params[1]} and not body.holder.dynamic else None


class _Formulas:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.of_kind: dict[Kind, dict[str, Formula]] = {}
        for function in rules.functions.values():
            field = _field_behind(function, rules.player) if function.modifiers else None
            kind = function.params[1].type.kind if field else None
            if field and kind and field.name in kind.as_written.fields:
                call = t.Call(INT, function.span, function, tuple(map(t.read, function.params)))
                self.of_kind.setdefault(kind, {})[field.name] = Formula(tuple(function.params), call)
        for (kind, name), formula in rules.display.now.items():
            self.of_kind.setdefault(kind, {})[name] = formula

    @cached_property
    def folded_in(self) -> set[Field]:
        """The numbers of a card's own state that its present values already show, such as its wounds."""
        formulas = [one.term for own in self.of_kind.values() for one in own.values()]
        fields = {term.field for term in terms_within(formulas) if isinstance(term, t.StateOf)}
        return {field for field in fields if field.type == INT and field.holder in self.of_kind}

    @cached_property
    def of_params(self) -> dict[str, Formula]:
        found = {}
        for param, modifiers in self.rules.modifiers.items():
            if modifiers and param.type == INT:
                seat = t.Local("player", self.rules.player.type, param.span)
                found[param.name] = Formula((seat,), t.ModifiedParam(INT, param.span, param, t.read(seat), modifiers))
        return found

    @cached_property
    def of_a_seat(self) -> list[SeatNumber]:
        """Its counters and modified parameters. Where the designer gives no guide, also the functions about it."""
        rules = self.rules
        formulas = {rules.label(name): one for name, one in self.of_params.items()} | rules.display.counters
        found = [SeatNumber(label, formula) for label, formula in formulas.items()]
        for function in () if rules.display.guide else self._used_in_play:
            kinds = [param.type.item_kind for param in function.params if not param.type.optional]
            if function.body.type != INT or len(kinds) != len(function.params) or kinds[:1] != [rules.player]:
                continue
            label = rules.label(function.name)
            call = t.Call(INT, function.span, function, tuple(map(t.read, function.params)))
            formula = Formula(tuple(function.params), call)
            if len(kinds) == 1:
                found.append(SeatNumber(label, formula))
            elif len(kinds) == 2 and (kind := kinds[1]) and kind is not rules.player and len(kind.items) <= _FEW_ITEMS:
                items = range(len(kind.items))
                found += [SeatNumber(f"{label} ({item_words(kind, at)})", formula, (at,)) for at in items]
        return found

    @property
    def _used_in_play(self) -> list[t.Function]:
        rules = self.rules
        nodes = reached(rules, [s.Invoke(rules.play.span, rules.play)])
        terms = terms_within([term for node in nodes for term in terms_in(node.body)])
        used = {term.function for term in terms if isinstance(term, t.Call)}
        return [function for function in rules.functions.values() if function in used]


formulas_of = lru_cache(maxsize=4)(_Formulas)
PresentValues = dict[str, int | tuple[int, ...]]
"""By field: a number, or a count for each item of a bag."""


def present_values(game: Game, known: Masked, kind: Kind, item: int, owner: int) -> PresentValues:
    """Cards that lie face down are taken to modify nothing. A value that depends on another secret is left out."""
    known = with_inert_cards(game, known)
    found: PresentValues = {}
    for name, formula in formulas_of(rules_of(game)).of_kind.get(kind, {}).items():
        type_ = kind.as_written.fields[name].type
        if isinstance(type_, BagType):
            counts = [evaluate(game, formula, known, [owner, item, at]) for at in range(len(type_.kind.items))]
            if None not in counts:
                found[name] = tuple(max(0, count or 0) for count in counts)
        elif (value := evaluate(game, formula, known, [owner, item])) is not None:
            found[name] = value
    return found


def has_counters(rules: Rules) -> bool:
    return bool(rules.display.counters or formulas_of(rules).of_params)


def counters(game: Game, known: Masked, seat: int) -> Iterator[Counter]:
    rules = rules_of(game)
    for label, formula in rules.display.counters.items():
        if (number := evaluate(game, formula, known, [seat])) is not None:
            yield Counter(label, number)
    for name, formula in formulas_of(rules).of_params.items():
        usual = rules.params[name].values[game.players]
        if rules.label(name) in rules.display.counters:
            continue
        if (number := evaluate(game, formula, known, [seat])) is not None and number != usual:
            yield Counter(rules.label(name), number, usual)


def notices(game: Game, known: Masked, seat: int) -> list[str]:
    """Those that the seat knows to hold."""
    return [text for text, formula in rules_of(game).display.notices.items() if evaluate(game, formula, known, [seat])]
