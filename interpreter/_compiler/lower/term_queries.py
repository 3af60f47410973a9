"""Compiles any term as a query, with given values for its locals, so that an interface can explain its value."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from ..._base import limits
from ..._model.terms import Local, Term
from ..._model.types import BagType, ListType, RangeType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.program import Program
from ..._program.values import Bag, List, Range, Value, raw
from .queries import expressions_of, query

Carried = int | tuple[int, ...]
"""A raw value, as a trace event carries it."""


class Answer(Exception):
    """Carries the term's value out of the query. A query returns only a number, but a failure can carry any value."""


def _answer(found: Sequence[Any]) -> NoReturn:
    raise Answer(found[0])


class TermQueries:
    def __init__(self, program: Program) -> None:
        self._expressions = expressions_of(program)

    def code(self, term: Term, names: Mapping[Local, Carried]) -> ir.Code:
        expressions = self._expressions

        def write() -> None:
            with expressions.scope.only({local: self._value(local, names[local]) for local in term.free}):
                value = expressions.scope.shared(term)
                if isinstance(value, Range):
                    value = expressions.fusion.listed(term)
                expressions.b.emit(ir.Fail(_answer, [raw(value)]))

        with limits.deep_stack():
            return query(expressions, term.span, write)

    def _value(self, local: Local, raw_value: Carried) -> Value:
        if isinstance(raw_value, int):
            return x.const(raw_value)
        area = self._expressions.containers.table([*raw_value, 0])
        if isinstance(local.type, BagType):
            return Bag(area, x.ZERO, len(raw_value) - 1, max(raw_value))
        assert isinstance(local.type, ListType | RangeType)
        return List(area, x.ZERO, len(raw_value), min(0, *raw_value), max(raw_value))
