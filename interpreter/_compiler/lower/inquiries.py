"""Works out any term of the rules on a state, with given values for its local names, in order to explain it."""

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
"""A value as a note carries it."""


class Answer(Exception):
    """How an inquiry ends: a query can give only a number, but one that fails can tell any value."""


def _answer(found: Sequence[Any]) -> NoReturn:
    raise Answer(found[0])


class Inquiries:
    def __init__(self, program: Program) -> None:
        self._expressions = expressions_of(program)

    def code(self, term: Term, names: Mapping[Local, Carried]) -> ir.Code:
        expressions = self._expressions

        def write() -> None:
            with expressions.scope.only({local: self._value(local, names[local]) for local in term.free}):
                value = expressions.scope.shared(term)
                if isinstance(value, Range):
                    value = expressions.streams.listed(term)
                expressions.b.emit(ir.Fail(_answer, [raw(value)]))

        with limits.deep_stack():
            return query(expressions, term.span, write)

    def _value(self, local: Local, carried: Carried) -> Value:
        if isinstance(carried, int):
            return x.const(carried)
        area = self._expressions.containers.table([*carried, 0])
        if isinstance(local.type, BagType):
            return Bag(area, x.ZERO, len(carried) - 1, max(carried))
        assert isinstance(local.type, ListType | RangeType)
        return List(area, x.ZERO, len(carried), min(0, *carried), max(carried))
