"""Lowers queries: functions that can run on any state of a game, and return a number."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..._base import limits
from ..._base.diagnostics import Diagnostic, RulesError, diagnostic, refuse, too_big
from ..._base.source import Span
from ..._model.reach import reached
from ..._model.rules import SeenBy, Strategy
from ..._model.statements import AtOnce, Block, statements_in
from ..._model.terms import Term
from ..._model.types import Field
from ..._program import code as ir
from ..._program import expr as x
from ..._program.coroutines import is_too_deep
from ..._program.expr import Expr
from ..._program.program import Program, Queries, Signature
from ..._program.trace_events import Evidence
from ..._program.values import tell
from .conditions import check_condition
from .expressions import ExpressionLowerer
from .numbering import Numbering, decoded
from .speculate import with_statements
from .statements import StatementLowerer


def lower_queries(expressions: ExpressionLowerer, signatures: Sequence[Signature]) -> Queries:
    rules = expressions.rules
    hint = "Mend the rule that broke it, or the invariant."
    score, team = (_measure(expressions, term) if term else None for term in (rules.outcome.score, rules.outcome.team))
    return Queries(
        invariants=tuple(
            _assertion(expressions, term, "invariant", f"the invariant `{name}` is broken", hint)
            for name, term in rules.invariants.items()
        ),
        score=score,
        team=team,
        measures={name: _measure(expressions, term) for name, term in rules.measures.items()},
        strategies={name: _strategy(expressions, strategy, signatures) for name, strategy in rules.strategies.items()},
        visibility={field: _visibility(expressions, field, seen_by) for field, seen_by in rules.seen_by.items()},
    )


def assertion(program: Program, term: Term, code: str, opening: str, hint: str) -> ir.Code:
    """A query for a condition such as a rule test's `expect`. It fails, with the values involved, if that is false."""
    with limits.deep_stack():
        return _assertion(expressions_of(program), term, code, opening, hint)


def action(program: Program, block: Block, span: Span) -> ir.Code:
    """A query for statements that do not yield, which a rule test runs between moves."""
    with limits.deep_stack():
        expressions = expressions_of(program)
        statements = StatementLowerer(expressions, Numbering(None), explaining=False, may_call=False)

        def write() -> None:
            inside = [
                *statements_in(block),
                *(one for node in reached(program.rules, block) for one in statements_in(node.body)),
            ]
            if any(isinstance(one, AtOnce) for one in inside):
                raise refuse(
                    "syntax", span, "a `do` step cannot do anything `at once`", "Put that under `given` or `run`."
                )
            statements.block(block)
            if statements.flow.yield_points or statements.flow.game.is_left:
                hint = "Put that under `given` or `run`."
                raise refuse("syntax", span, "a `do` step cannot draw, ask or end the game", hint)

        return query(expressions, span, write)


def expressions_of(program: Program) -> ExpressionLowerer:
    return ExpressionLowerer(program.rules, program.layout, program.in_play, with_statements)


def query(expressions: ExpressionLowerer, span: Span, write: Callable[[], Expr | None]) -> ir.Code:
    """Lowers a query. One that cannot be lowered fails only when it is run, since the game can do without it."""
    b = expressions.b
    b.span = span
    b.size = 0
    try:
        with b.into([]) as code:
            b.store(ir.HEADER, ir.TICKS, 0)
            result = b.hold(write() or x.ZERO)
            b.store(ir.HEADER, ir.TICKS, 0)
            b.emit(ir.Return(result))
        if is_too_deep(code):
            raise too_big(limits.NESTING, span, "the nesting here, with its functions written out,", "Simplify it.")
    except RulesError as error:
        mistake = error.diagnostics[0]
        return [ir.Fail(lambda _: mistake)]
    return code


def _assertion(expressions: ExpressionLowerer, term: Term, code: str, opening: str, hint: str) -> ir.Code:
    def fail(part: Term, evidence: list[Evidence]) -> None:
        def explain(found: Sequence[Any]) -> Diagnostic:
            values = tell(evidence, found) or f"`{part.span.text}` is false"
            return diagnostic(code, part.span, f"{opening}: {values}", hint)

        expressions.b.emit(ir.Fail(explain, [piece.value for piece in evidence]))

    return query(expressions, term.span, lambda: check_condition(expressions, term, fail))


def _measure(expressions: ExpressionLowerer, term: Term) -> ir.Code:
    b = expressions.b
    scope = expressions.scope

    def write() -> Expr:
        seat = b.hold(x.within(x.ARGUMENT, 0, expressions.players - 1))
        with scope.binding([(expressions.rules.outcome.player, seat)]):
            return b.limited(scope.scalar(term))

    return query(expressions, term.span, write)


def _visibility(expressions: ExpressionLowerer, field: Field, seen_by: SeenBy) -> ir.Code:
    b = expressions.b
    scope = expressions.scope
    players = expressions.players
    number = x.within(x.ARGUMENT, 0, field.holders * players - 1)

    def write() -> Expr:
        with scope.binding([(seen_by.holder, b.hold(number // players)), (seen_by.viewer, b.hold(number % players))]):
            return scope.scalar(seen_by.condition)

    return query(expressions, seen_by.condition.span, write)


def _strategy(expressions: ExpressionLowerer, strategy: Strategy, signatures: Sequence[Signature]) -> ir.Code:
    b = expressions.b
    scope = expressions.scope

    def write() -> Expr:
        move_value = b.variable(0, -b.largest, b.largest)
        number = b.hold(x.ARGUMENT)
        seat = b.hold(x.load(ir.HEADER, ir.SEAT, 0, expressions.players - 1))

        def case(signature: Signature) -> None:
            forms = ((signature.name, count) for count in (len(signature.domains), 0))
            if value := next((strategy.values[form] for form in forms if form in strategy.values), None):
                locals_, term = value
                with scope.binding(zip(locals_, [seat, *decoded(b, signature, number)], strict=False)):
                    b.assign(move_value, b.limited(scope.scalar(term)))

        b.switch(number, [(signature.first, partial(case, signature)) for signature in signatures])
        return move_value

    return query(expressions, strategy.span, write)
