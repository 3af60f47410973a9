"""Finds powers that are written as if the language worked in another way, and names the construct that was meant."""

from collections.abc import Iterator

from ..._base.diagnostics import Report
from ..._model import statements as s
from ..._model import terms as t
from ..._model.rules import ItemExpression, Rules
from ..._model.statements import Effect, Option, Routine
from ..._model.types import Kind

_CODE = "surprising-power"


def find_surprising_powers(rules: Rules, report: Report) -> None:
    hooked: list[Routine | Option] = [*rules.routines.values(), *rules.options]
    for action in hooked:
        for effect in action.after:
            if _misses_its_own_leaving(rules, action, effect):
                message = f"`{action.name}` takes the item from its holder, who then gets no effect `after` it"
                hint = f"Write `after own {action.name}`, which runs for those who held the item before."
                report.warning(_CODE, effect.routine.span, message, hint)
    for kind, held_by in rules.held_by.items():
        parts = list(t.walk(held_by.term))
        has_rivals = any(_has_rivals(kind, hooks) for action in hooked for hooks in (action.before, action.after))
        order = next((part for part in parts if isinstance(part, t.BuiltIn) and part.name == "starting_with"), None)
        if order and has_rivals and kind not in rules.effect_orders:
            message = (
                "this orders only the holders of one item. Different items act in the order that they are declared"
            )
            hint = f'For turn order, give `{kind.name}` this: `effect_order: {{players: "{order.span.text}"}}`.'
            report.note(_CODE, order.span, message, hint)
        if kind not in rules.like and (model := next(_models(held_by, parts), None)):
            message = "a power that is held in this way still has the original item as its `self`"
            hint = f"To copy a power, give `{kind.name}` this, and take the test out: `like: self.{model.field.name}`."
            report.note(_CODE, model.span, message, hint)


def _misses_its_own_leaving(rules: Rules, action: Routine | Option, effect: Effect) -> bool:
    """Whether the effect is only about its item as the argument, which the action takes out of its holder's pile."""
    match effect.routine.body:
        case [s.If(condition=condition, otherwise=[])] if effect.own_at is None:
            tests = [test for test in t.conjuncts(condition) if isinstance(test, t.Compare) and test.relation == "=="]
        case _:
            return False
    itself = effect.holding

    def is_self(term: t.Term) -> bool:
        is_the_item = isinstance(term, t.Const) and (term.type.item_kind, term.value) == itself
        return is_the_item or isinstance(term, t.Read) and term.local is effect.routine.subject

    params = action.params if isinstance(action, Routine) else [argument.local for argument in action.arguments]
    named = effect.routine.params[1 if isinstance(action, Routine) else 2 :]
    leaving = [
        param
        for param, name in zip(params, named, strict=False)
        if any(any(map(is_self, test.children)) and name in test.free for test in tests)
    ]
    held_by = rules.held_by.get(itself.kind)
    piles = {t.place_of(part) for part in t.walk(held_by.term) if isinstance(part, t.StateOf)} if held_by else set()
    moves = [one for one in s.statements_in(action.body) if isinstance(one, s.Transfer)]
    moves = [one for one in moves if any(t.is_local(one.what, param) for param in leaving)]
    is_taken = any(one.source and t.place_of(one.source) in piles for one in moves)
    has_copies = itself.kind.items[itself.item].copies > 1 or bool(itself.kind.copies_by_players)
    return is_taken and not has_copies and not any(one.target and t.place_of(one.target) in piles for one in moves)


def _has_rivals(kind: Kind, hooks: list[Effect]) -> bool:
    return len({effect.holding for effect in hooks if effect.holding.kind is kind}) > 1


def _models(held_by: ItemExpression, parts: list[t.Term]) -> Iterator[t.StateOf]:
    """The `c.model` of each test `c.model == self`, where `c` is of the same kind."""
    for test in parts:
        if isinstance(test, t.Compare) and test.relation == "==":
            for one, other in (test.children, test.children[::-1]):
                is_state_of_its_kind = isinstance(one, t.StateOf) and one.field.holder is held_by.subject.type.kind
                if isinstance(one, t.StateOf) and is_state_of_its_kind and t.is_local(other, held_by.subject):
                    yield one
