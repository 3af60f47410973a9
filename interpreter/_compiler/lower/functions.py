"""Lowers the calls of functions, and what `modifies` does to them and to parameters."""

from collections.abc import Callable, Sequence
from functools import partial

from ..._model import terms as t
from ..._model.terms import Local, Modifier
from ..._model.types import Kind, SetType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.notes import Modifies
from ..._program.split import is_too_deep
from ..._program.values import Value
from .holders import Holders
from .plan import fits_a_word

_Case = Callable[[Sequence[Expr]], Expr]
"""Writes one case of a callee, given its parameters, and gives its result."""


class Functions:
    def __init__(self, holders: Holders) -> None:
        self.holders = holders
        self.streams = holders.streams
        self.scope = holders.scope
        self.b = holders.b
        self.layout = self.scope.containers.layout
        self._callees: dict[object, tuple[ir.Callee, int, int] | None] = {}

    def call(self, term: t.Call) -> Value:
        function = term.function
        args = [self.scope.shared(arg) for arg in term.args]

        def body(values: Sequence[Value]) -> Value:
            with self.scope.binding(zip(function.params, values, strict=True)):
                if not function.modifiers:
                    return self.scope.value(function.body)
                base = self.scope.scalar(function.body)
                return self.modified(base, term.type, function.modifiers, _word(values[0]), function.params)

        if not self.scope.is_written_out(function):
            types, words = [param.type for param in function.params], list(map(_word, args))
            if result := self._apply(function, lambda: {0: lambda params: _word(body(params))}, x.ZERO, types, words):
                return result
        return body(args)

    def _apply(
        self, key: object, cases: Callable[[], dict[int, _Case]], case: Expr, types: list[Type], args: list[Expr]
    ) -> Expr | None:
        """None if the code is nested too deeply for a function of its own."""
        bounds = tuple(usual_bounds(self.layout.bounds(type_), arg) for type_, arg in zip(types, args, strict=True))
        if (key, bounds) not in self._callees:
            self._callees[key, bounds] = self._compile(cases(), bounds)
        if (found := self._callees[key, bounds]) is None:
            return None
        callee, lo, hi = found
        self.b.emit(ir.Call(callee, [case, *args], result := Var(lo, hi, changes=False)))
        return result

    def _compile(self, cases: dict[int, _Case], bounds: Sequence[tuple[int, int]]) -> tuple[ir.Callee, int, int] | None:
        callee, results = ir.Callee([Var(lo, hi, changes=False) for lo, hi in bounds], is_pure=True), []
        for case, write in cases.items():
            with self.b.routine(callee, case, {}), self.scope.only({}):
                results.append(write(callee.params))
                self.b.emit(ir.Return(results[-1]))
        if any(map(is_too_deep, callee.cases.values())):
            return None
        return callee, min(result.lo for result in results), max(result.hi for result in results)

    def modified(
        self, base: Expr, type_: Type, modifiers: list[Modifier], player: Expr, params: Sequence[Local] = ()
    ) -> Expr:
        if not modifiers:
            return base
        result = self.b.variable(self.b.limited(base), *self.layout.bounds(type_))
        for run in self.holders.runs(modifiers):
            is_called = self.scope.plan.is_long(run) and all(fits_a_word(param.type) for param in params)
            if not (is_called and self._walk(run, result, player, params)):
                for modifier in run:
                    self._consult(modifier, result, player)
        return result

    def _consult(self, modifier: Modifier, result: Var, player: Expr) -> None:
        kind, item = modifier.holding.kind, x.const(modifier.holding.item)
        self._for_each_held(
            kind, item, player, lambda: self.b.assign(result, self._new(modifier, item, player, result))
        )

    def _new(self, modifier: Modifier, item: Expr, player: Expr, value: Expr) -> Expr:
        self.b.note(Modifies(modifier.term.span))
        subject = [(modifier.subject, item)] if modifier.subject else []
        with self.scope.binding([*subject, (modifier.owner, player), (modifier.value, value)]):
            return self.b.limited(self.scope.scalar(modifier.term))

    def _for_each_held(self, kind: Kind, item: Expr, player: Expr, action: Callable[[], object]) -> None:
        with self.holders.of(kind, item) as holders:
            if isinstance(holders.type, SetType):
                self.b.branch(self.streams.contains(player, holders), action)
            else:
                self.streams.each(holders, lambda holder: self.b.branch(x.eq(holder, player), action), unroll=False)

    def _walk(self, run: list[Modifier], result: Var, player: Expr, params: Sequence[Local]) -> bool:
        """Goes through only the items in force. Gives False, having written nothing, if they cannot be called."""
        kind = run[0].holding.kind
        types = [kind.type, run[0].owner.type, run[0].value.type, *(param.type for param in params)]
        args = [player, result, *(_word(self.scope.bound[param]) for param in params)]
        succeeded = True

        def write(modifier: Modifier, values: Sequence[Expr]) -> Expr:
            with self.scope.binding(zip(params, values[3:], strict=True)):
                return self._new(modifier, *values[:3])

        def cases() -> dict[int, _Case]:
            return {modifier.holding.item: partial(write, modifier) for modifier in self.holders.shared(run)}

        def apply(item: Expr) -> None:
            nonlocal succeeded
            if new := self._apply(run[0].term, cases, self.holders.case_of(run, item), types, [item, *args]):
                self.b.assign(result, new)
            else:
                succeeded = False

        with self.b.into([]) as code:
            in_force = self.holders.in_force(run)
            self.b.members(in_force, lambda item: self._for_each_held(kind, item, player, partial(apply, item)))
        if succeeded:
            self.b.code += code
        return succeeded


def usual_bounds(of_type: tuple[int, int], argument: Expr) -> tuple[int, int]:
    """Those of its type, so that one routine serves all callers; a number on its way through a sum can be larger."""
    return of_type if of_type[0] <= argument.lo and argument.hi <= of_type[1] else (argument.lo, argument.hi)


def _word(value: Value) -> Expr:
    assert isinstance(value, Expr)
    return value
