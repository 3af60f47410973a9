"""Conditions that say why they fail: for invariants, rule tests, and options that are not on offer."""

from collections.abc import Callable, Iterable

from ..._model import terms as t
from ..._model.terms import Term
from ..._model.types import DescendingType, TupleType
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.notes import Evidence
from ..._program.values import Range, Ranking, Value, raw
from .expressions import Expressions

Otherwise = Callable[[Term, list[Evidence]], object]


def demand(expressions: Expressions, term: Term, otherwise: Otherwise, evidence: tuple[Evidence, ...] = ()) -> None:
    """Has `otherwise` written for each part of the condition that can turn out false."""
    scope, b = expressions.scope, expressions.b
    match term:
        case t.And():
            for part in term.children:
                demand(expressions, part, otherwise, evidence)
        case t.LetIn():
            with scope.entering(term):
                demand(expressions, term.body, otherwise, evidence)
        case t.BuiltIn(name="all", args=(t.Each(flattens=False) as each,)):

            def check(entry: Expr) -> None:
                with scope.binding([(each.local, entry)]):
                    known = (*evidence, Evidence(each.local.name, each.local.type, entry, each.source))
                    b.branch(scope.scalar(each.condition), lambda: demand(expressions, each.element, otherwise, known))

            expressions.streams.each(each.source, check, unroll=False)
        case _:
            inner = term.inner if isinstance(term, t.Not) else term
            is_any = isinstance(inner, t.BuiltIn) and inner.name == "any"
            parts = inner.children if is_any or isinstance(inner, t.Compare | t.In | t.Call) else ()
            values = [scope.shared(part) for part in parts]
            holds = expressions.compare(term.relation, *values) if isinstance(term, t.Compare) else scope.scalar(term)
            shown = [found for part, value in zip(parts, values, strict=True) for found in _evidence(part, value)]
            b.branch(x.not_(holds), lambda: otherwise(term, [*evidence, *shown]))


def names_read(expressions: Expressions, terms: Iterable[Term]) -> dict[t.Local, Expr]:
    """The local names that the terms read, with values that a note can carry."""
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
