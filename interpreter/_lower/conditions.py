"""Conditions that say why they fail: for invariants, rule tests, and options that are not on offer."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._check.terms import Term
from .._check.types import Type
from .._ir import expr as x
from .._ir.expr import Expr
from .builtins import BuiltIns
from .values import Range, Ranking, Value, describe, raw

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


class Evidence(NamedTuple):
    """A part of a condition, with its value."""

    text: str
    type: Type
    value: Expr
    term: Term | None = None


def tell(evidence: Sequence[Evidence], found: Sequence[Any]) -> str:
    return ", ".join(
        f"{part.text} is {describe(part.type, value)}" for part, value in zip(evidence, found, strict=True)
    )


class Conditions(BuiltIns):
    def demand(
        self, term: Term, otherwise: Callable[[Term, list[Evidence]], object], evidence: tuple[Evidence, ...] = ()
    ) -> None:
        """Has `otherwise` written for each part of the condition that can turn out false."""
        args = term.args
        if term.op == "and":
            for arg in args:
                self.demand(arg, otherwise, evidence)
        elif term.op == "let":
            with self.entering(term) as inner:
                self.demand(inner, otherwise, evidence)
        elif term.op == "all" and args[0].op == "each":
            source, condition, element = args[0].args
            local = args[0].data

            def check(entry: Expr) -> None:
                with self.binding([(local, entry)]):
                    known = (*evidence, Evidence(local.name, local.type, entry, source))
                    self.branch(self.scalar(condition), lambda: self.demand(element, otherwise, known))

            self.each(source, check, unroll=False)
        else:
            inner = args[0] if term.op == "not" else term
            parts = inner.args if inner.op in (*_COMPARISONS, "in", "any", "call") else ()
            values = [self.shared(part) for part in parts]
            holds = self.compare(term.op, *values) if term.op in _COMPARISONS else self.scalar(term)
            shown = [found for part, value in zip(parts, values, strict=True) for found in _evidence(part, value)]
            self.branch(x.not_(holds), lambda: otherwise(term, [*evidence, *shown]))


def _evidence(term: Term, value: Value) -> list[Evidence]:
    literal = term.args[0] if term.op in ("same", "convert") else term
    if literal.op in ("const", "list") or isinstance(value, Range) or term.type.shape == "descending":
        return []
    if isinstance(value, Ranking):
        pairs = enumerate(zip(term.type.parts, value.parts, strict=True), 1)
        return [Evidence(f"part {at} of {term.span.text}", type_, part, term) for at, (type_, part) in pairs]
    return [Evidence(term.span.text, term.type, raw(value), term)]
