"""Lowers code that runs beside the game, on any of its states, and gives a number."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..._base import limits
from ..._base.diagnostics import Diagnostic, RulesError, diagnostic, refuse, too_big
from ..._base.source import Span
from ..._model.reach import reached
from ..._model.rules import Strategy, Visibility
from ..._model.statements import AtOnce, Block, statements_in
from ..._model.terms import Term
from ..._model.types import Field
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.notes import Evidence
from ..._program.program import Program, Queries, Signature
from ..._program.split import is_too_deep
from ..._program.values import tell
from .conditions import demand
from .expressions import Expressions
from .numbering import Numbering, decoded
from .statements import Statements
from .trials import with_statements


def lower_queries(expressions: Expressions, signatures: Sequence[Signature]) -> Queries:
    rules, hint = expressions.rules, "Mend the rule that broke it, or the invariant."
    score, team = (_measure(expressions, term) if term else None for term in (rules.outcome.score, rules.outcome.team))
    return Queries(
        tuple(
            _assertion(expressions, term, "invariant", f"the invariant `{name}` is broken", hint)
            for name, term in rules.invariants.items()
        ),
        score,
        team,
        {name: _measure(expressions, term) for name, term in rules.measures.items()},
        {name: _strategy(expressions, strategy, signatures) for name, strategy in rules.strategies.items()},
        {field: _visibility(expressions, field, seen_by) for field, seen_by in rules.seen_by.items()},
    )


def assertion(program: Program, term: Term, code: str, opening: str, hint: str) -> ir.Code:
    """A further query, such as a rule test's `expect`. It fails, with the values involved, unless the term holds."""
    with limits.deep_stack():
        return _assertion(expressions_of(program), term, code, opening, hint)


def action(program: Program, block: Block, span: Span) -> ir.Code:
    """Statements without a stop, which a rule test runs between moves."""
    with limits.deep_stack():
        expressions = expressions_of(program)
        statements = Statements(expressions, Numbering(None), explaining=False, may_call=False)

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
            if statements.flow.stops or statements.flow.game.is_left:
                hint = "Put that under `given` or `run`."
                raise refuse("syntax", span, "a `do` step cannot draw, ask or end the game", hint)

        return query(expressions, span, write)


def expressions_of(program: Program) -> Expressions:
    return Expressions(program.rules, program.layout, program.in_play, with_statements)


def query(expressions: Expressions, span: Span, write: Callable[[], Expr | None]) -> ir.Code:
    """One that cannot be lowered fails when it is asked, since the game itself can do without it."""
    b = expressions.b
    b.span, b.size = span, 0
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


def _assertion(expressions: Expressions, term: Term, code: str, opening: str, hint: str) -> ir.Code:
    def fail(part: Term, evidence: list[Evidence]) -> None:
        def explain(found: Sequence[Any]) -> Diagnostic:
            told = tell(evidence, found) or f"`{part.span.text}` is false"
            return diagnostic(code, part.span, f"{opening}: {told}", hint)

        expressions.b.emit(ir.Fail(explain, [piece.value for piece in evidence]))

    return query(expressions, term.span, lambda: demand(expressions, term, fail))


def _measure(expressions: Expressions, term: Term) -> ir.Code:
    b, scope = expressions.b, expressions.scope

    def write() -> Expr:
        seat = b.hold(x.within(x.ARGUMENT, 0, expressions.players - 1))
        with scope.binding([(expressions.rules.outcome.player, seat)]):
            return b.limited(scope.scalar(term))

    return query(expressions, term.span, write)


def _visibility(expressions: Expressions, field: Field, seen_by: Visibility) -> ir.Code:
    b, scope, players = expressions.b, expressions.scope, expressions.players
    number = x.within(x.ARGUMENT, 0, field.holders * players - 1)

    def write() -> Expr:
        with scope.binding([(seen_by.holder, b.hold(number // players)), (seen_by.viewer, b.hold(number % players))]):
            return scope.scalar(seen_by.condition)

    return query(expressions, seen_by.condition.span, write)


def _strategy(expressions: Expressions, strategy: Strategy, signatures: Sequence[Signature]) -> ir.Code:
    b, scope = expressions.b, expressions.scope

    def write() -> Expr:
        worth, number = b.variable(0, -b.largest, b.largest), b.hold(x.ARGUMENT)
        seat = b.hold(x.load(ir.HEADER, ir.SEAT, 0, expressions.players - 1))

        def case(signature: Signature) -> None:
            forms = ((signature.name, count) for count in (len(signature.domains), 0))
            if value := next((strategy.values[form] for form in forms if form in strategy.values), None):
                locals_, term = value
                with scope.binding(zip(locals_, [seat, *decoded(b, signature, number)], strict=False)):
                    b.assign(worth, b.limited(scope.scalar(term)))

        b.switch(number, [(signature.first, partial(case, signature)) for signature in signatures])
        return worth

    return query(expressions, strategy.span, write)
