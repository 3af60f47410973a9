"""Strategies, and the rule that a strategy reads only what its seat sees."""

from collections.abc import Iterable
from typing import NamedTuple

from ..._model import terms as t
from ..._model.reach import only_size_of, reachable_terms
from ..._model.rules import SeenBy, Strategy
from ..._model.statements import Invoke
from ..._model.terms import Term, read
from ..._model.types import INT
from ..._model.visibility import is_public, may_see
from ..._source.read.nodes import Scalar, as_mapping
from .expressions import ExpressionChecker
from .names import Names, Scope
from .powers import move_arguments

RESERVED_BOT_NAMES = ("random", "greedy", "mcts", "human")


class MoveValue(NamedTuple):
    """The term that a strategy values a move with. `me` is the local for the strategy's seat."""

    move: Scalar
    me: t.Local
    term: Term


def check_strategies(names: Names) -> list[MoveValue]:
    rules = names.rules
    report = names.report
    move_values = []
    moves = list(dict.fromkeys(option.name for option in rules.options))
    for key, node in names.document.mapping("strategies"):
        if key.text in RESERVED_BOT_NAMES:
            report.error("duplicate", key.span, f"`{key.text}` is the name of a built-in bot", "Use another name.")
        names.is_name(key, "strategy", variable=False)
        details = as_mapping(node)
        strategy = Strategy(key.text, key.span, details.text("doc"))
        own = set()
        for move, text in details:
            name = move.text.partition("(")[0].strip()
            if move.text in ("doc", "like"):
                continue
            if name not in moves and move.span in report.inherited:
                details.pop(move.text)  # a strategy goes on working in a variant that takes a move away
            elif name not in moves:
                report.unknown(
                    "unknown-name", move.part(0, len(name)), name, f"no move is called `{name}`", [*moves, "like"]
                )
            elif (params := move_arguments(names, move, gathered=False)) is not None:
                assert isinstance(text, Scalar)
                scope = Scope()
                me = names.bind(scope, "me", rules.player.type, move.span)
                scope.names |= {param.name: read(param) for param in params}
                term = ExpressionChecker(names).text(text, scope, INT)
                move_values.append(MoveValue(move, me, term))
                strategy.values[name, len(params)] = ([me, *params], term)
                own.add(name)
        if like := details.scalar("like"):
            if like.text in rules.strategies:
                inherited = rules.strategies[like.text].values
                strategy.values |= {form: value for form, value in inherited.items() if form[0] not in own}
            else:
                message = f"no strategy above this one is called `{like.text}`"
                report.unknown("unknown-name", like.span, like.text, message, rules.strategies)
        rules.strategies[key.text] = strategy
    return move_values


def refuse_peeking(names: Names, move_values: list[MoveValue]) -> None:
    for move, me, term in move_values:
        _PeekingCheck(names, move).visit(term, frozenset([me]))


class _PeekingCheck:
    def __init__(self, names: Names, move: Scalar) -> None:
        self.report = names.report
        self.rules = names.rules
        self.move = move
        self.seen: set[tuple[int, frozenset[t.Local]]] = set()

    def visit(self, term: Term, own_names: frozenset[t.Local]) -> None:
        """Reports each read of hidden state. `own_names` are the locals that stand for the strategy's own seat."""
        if not term.dynamic or (id(term), own_names) in self.seen:
            return
        self.seen.add((id(term), own_names))
        if size_of := only_size_of(term):
            for holder in size_of.children:
                self.visit(holder, own_names)
            return
        if isinstance(term, t.StateOf) and not self.is_seen(term, own_names):
            hint = "A strategy may read its own hidden things, through `me`, and the `count` of the others."
            message = f"a strategy reads `{term.span.text}`, which its seat may not see"
            self.report.error("peeking", term.span, message, hint, [(self.move.span, "for this move")])
        for child in term.children:
            self.visit(child, own_names)
        if isinstance(term, t.Call):
            pairs = zip(term.function.params, term.args, strict=True)
            inner = frozenset(param for param, arg in pairs if _is_own(arg, own_names))
            self.visit(term.function.body, inner)
            if term.function.modifiers:
                self.visit_modifiers(term.function.modifiers, _is_own(term.args[0], own_names), inner)
        elif isinstance(term, t.Would):
            for inner_term in reachable_terms(self.rules, list(term.block)):
                self.visit(inner_term, own_names | _own_parameters(term, own_names))
        elif isinstance(term, t.ModifiedParam):
            self.visit_modifiers(term.modifiers, _is_own(term.player, own_names), frozenset())

    def is_seen(self, state: t.StateOf, own_names: frozenset[t.Local]) -> bool:
        if state.field.is_bookkeeping:  # a secret may have decided it
            return all(map(is_public, self.rules.state))
        if not _is_own(state.holder, own_names):
            return is_public(state.field)
        if seen_by := self.rules.seen_by.get(state.field):
            return _lets_owner_see(seen_by.condition, seen_by)
        return bool(may_see(state.field, is_owner=True))

    def visit_modifiers(self, modifiers: list[t.Modifier], is_own: bool, own_names: frozenset[t.Local]) -> None:
        for modifier in modifiers:
            self.visit(modifier.term, own_names | {modifier.owner} if is_own else own_names)
            if like := self.rules.like.get(modifier.holding.kind):
                self.visit(like.term, frozenset())
            if not modifier.argument and (held_by := self.rules.held_by.get(modifier.holding.kind)):
                holders = t.as_filter(held_by.term)
                self.visit(held_by.term, frozenset([holders.local] if is_own and holders else ()))


def _is_own(term: Term | None, own_names: frozenset[t.Local]) -> bool:
    term = term.left if isinstance(term, t.Pair) else term
    return isinstance(term, t.Read) and term.local in own_names


def _own_parameters(speculation: t.Would, own_names: frozenset[t.Local]) -> set[t.Local]:
    runs = (statement for statement in speculation.block if isinstance(statement, Invoke))
    pairs = (pair for run in runs for pair in zip(run.routine.params, run.args, strict=True))
    return {param for param, arg in pairs if _is_own(arg, own_names)}


def _lets_owner_see(condition: Term, seen_by: SeenBy) -> bool:
    """Whether the condition holds, whatever the state, when the viewer is the holder."""
    match condition:
        case t.Or():
            return any(_lets_owner_see(part, seen_by) for part in condition.children)
        case t.And():
            return all(_lets_owner_see(part, seen_by) for part in condition.children)
        case t.Compare(relation="=="):
            return _names_in(condition.children) == {seen_by.viewer, seen_by.holder}
        case t.In(right=t.ListOf() as listed):
            return any(_names_in([condition.left, one]) == {seen_by.viewer, seen_by.holder} for one in listed.children)
    return False


def _names_in(terms: Iterable[Term]) -> set[t.Local | None]:
    plain = (term.inner if isinstance(term, t.Widen) else term for term in terms)
    return set(map(_name_of, plain))


def _name_of(term: Term | None) -> t.Local | None:
    """The local that a term reads. In `for_each` state, `owner` is the first part of the holder."""
    if isinstance(term, t.FieldOf) and term.field.holder and term.field.holder.parts[:1] == [term.field]:
        term = term.holder
    return term.local if isinstance(term, t.Read) else None
