"""Lowers conditions that explain why they fail: for invariants, rule tests, and options that are not legal."""

from collections.abc import Callable, Iterable

from ..._model import terms as t
from ..._model.terms import Term
from ..._model.types import DescendingType, TupleType
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.trace_events import Evidence
from ..._program.values import Range, Ranking, Value, raw
from .expressions import ExpressionLowerer

Otherwise = Callable[[Term, list[Evidence]], object]


def check_condition(
    expressions: ExpressionLowerer, term: Term, otherwise: Otherwise, evidence: tuple[Evidence, ...] = ()
) -> None:
    """Calls `otherwise` to write the failing branch of each part of the condition that can be false."""
    scope = expressions.scope
    b = expressions.b
    match term:
        case t.And():
            for part in term.children:
                check_condition(expressions, part, otherwise, evidence)
        case t.LetIn():
            with scope.entering(term):
                check_condition(expressions, term.body, otherwise, evidence)
        case t.BuiltIn(name="all", args=(t.Each(flattens=False) as each,)):

            def check(entry: Expr) -> None:
                with scope.binding([(each.local, entry)]):
                    known = (*evidence, Evidence(each.local.name, each.local.type, entry, each.source))
                    b.branch(
                        scope.scalar(each.condition),
                        lambda: check_condition(expressions, each.element, otherwise, known),
                    )

            expressions.fusion.each(each.source, check, unroll=False)
        case _:
            inner = term.inner if isinstance(term, t.Not) else term
            is_any = isinstance(inner, t.BuiltIn) and inner.name == "any"
            parts = inner.children if is_any or isinstance(inner, t.Compare | t.In | t.Call) else ()
            values = [scope.shared(part) for part in parts]
            holds = expressions.compare(term.relation, *values) if isinstance(term, t.Compare) else scope.scalar(term)
            shown = [found for part, value in zip(parts, values, strict=True) for found in _evidence(part, value)]
            b.branch(x.not_(holds), lambda: otherwise(term, [*evidence, *shown]))


def names_read(expressions: ExpressionLowerer, terms: Iterable[Term]) -> dict[t.Local, Expr]:
    """The locals that the terms read, each with a value that a trace event can carry."""
    wanted = frozenset[t.Local]().union(*(term.free for term in terms))
    bound = expressions.scope.bound.items()
    return {local: raw(value) for local, value in bound if local in wanted and not isinstance(value, Range | Ranking)}


def _evidence(term: Term, value: Value) -> list[Evidence]:
    literal = term.inner if isinstance(term, t.Widen | t.Convert) else term
    if isinstance(literal, t.Const | t.ListOf) or isinstance(value, Range) or isinstance(term.type, DescendingType):
        return []
    if isinstance(value, Ranking) and isinstance(term.type, TupleType):
        pairs = enumerate(zip(term.type.parts, value.parts, strict=True), 1)
        return [Evidence(f"part {at} of {term.span.text}", type_, part, term) for at, (type_, part) in pairs]
    return [Evidence(term.span.text, term.type, raw(value), term)]
