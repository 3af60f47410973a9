"""Lowers function calls, and the modifiers of functions and parameters."""

from collections.abc import Callable, Sequence
from functools import partial

from ..._model import terms as t
from ..._model.terms import Local, Modifier
from ..._model.types import Kind, SetType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.coroutines import is_too_deep
from ..._program.expr import Expr, Var
from ..._program.trace_events import Modifies
from ..._program.values import Value
from .holders import Holders, items_of
from .inlining import fits_a_word

_Case = Callable[[Sequence[Expr]], Expr]
"""Writes one case of a callee, given its parameters, and returns its result."""


class FunctionLowerer:
    def __init__(self, holders: Holders) -> None:
        self.holders = holders
        self.fusion = holders.fusion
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
                player = _word(values[0]) if function.params[0].type.item_kind is self.holders.rules.player else x.ZERO
                return self.modified(base, term.type, function.modifiers, player, function.params)

        if not self.scope.is_inlined(function):
            types = [param.type for param in function.params]
            words = list(map(_word, args))
            if result := self._call(function, lambda: {0: lambda params: _word(body(params))}, x.ZERO, types, words):
                return result
        return body(args)

    def _call(
        self, key: object, cases: Callable[[], dict[int, _Case]], case: Expr, types: list[Type], args: list[Expr]
    ) -> Expr | None:
        """Calls a function, and compiles it first if need be. None if it is nested too deeply to be a function."""
        bounds = tuple(parameter_bounds(self.layout.bounds(type_), arg) for type_, arg in zip(types, args, strict=True))
        if (key, bounds) not in self._callees:
            self._callees[key, bounds] = self._compile(cases(), bounds)
        if (found := self._callees[key, bounds]) is None:
            return None
        callee, lo, hi = found
        self.b.emit(ir.Call(callee, [case, *args], result := Var(lo, hi, changes=False)))
        return result

    def _compile(self, cases: dict[int, _Case], bounds: Sequence[tuple[int, int]]) -> tuple[ir.Callee, int, int] | None:
        callee = ir.Callee([Var(lo, hi, changes=False) for lo, hi in bounds], is_pure=True)
        results = []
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
        """Applies to `base` the `own` modifiers of the arguments, and then those of the items that the player holds."""
        if not modifiers:
            return base
        result = self.b.variable(self.b.limited(base), *self.layout.bounds(type_))
        for group in self.holders.groups([modifier for modifier in modifiers if modifier.argument]):
            assert group[0].argument
            self._apply_those_of(group, result, player, params, _word(self.scope.bound[group[0].argument]))
        for group in self.holders.groups([modifier for modifier in modifiers if not modifier.argument]):
            if self._may_call(group, params) or group[0].holding.kind in self.holders.rules.like:
                self._loop_over_held(group, result, player, params)
            else:
                for modifier in group:
                    self._apply_if_held(modifier, result, player)
        return result

    def _may_call(self, group: list[Modifier], params: Sequence[Local]) -> bool:
        return self.scope.plan.is_long(group) and all(fits_a_word(param.type) for param in params)

    def _apply_if_held(self, modifier: Modifier, result: Var, player: Expr) -> None:
        kind = modifier.holding.kind
        item = x.const(modifier.holding.item)
        self._for_each_held(
            kind, item, player, lambda: self.b.assign(result, self._modified_value(modifier, item, player, result))
        )

    def _modified_value(self, modifier: Modifier, item: Expr, player: Expr, value: Expr) -> Expr:
        self.b.trace(Modifies(modifier.term.span))
        subject = [(modifier.subject, item)] if modifier.subject else []
        with self.scope.binding([*subject, (modifier.owner, player), (modifier.value, value)]):
            return self.b.limited(self.scope.scalar(modifier.term))

    def _for_each_held(self, kind: Kind, item: Expr, player: Expr, action: Callable[[], object]) -> None:
        with self.holders.of(kind, item) as holders:
            if isinstance(holders.type, SetType):
                self.b.branch(self.fusion.contains(player, holders), action)
            else:
                self.fusion.each(holders, lambda holder: self.b.branch(x.eq(holder, player), action), unroll=False)

    def _loop_over_held(self, group: list[Modifier], result: Var, player: Expr, params: Sequence[Local]) -> None:
        """Loops over only the items in force."""
        kind = group[0].holding.kind
        apply = partial(
            self._apply_those_of, group, result, player, params, is_among=kind not in self.holders.rules.like
        )
        in_force = self.holders.in_force(group)
        self.b.members(in_force, lambda item: self._for_each_held(kind, item, player, partial(apply, item)))

    def _apply_those_of(
        self,
        group: list[Modifier],
        result: Var,
        player: Expr,
        params: Sequence[Local],
        item: Expr,
        is_among: bool = False,
    ) -> None:
        """Applies the item's modifier in the group, and that of the item that it is `like`.

        With `is_among`, the item is known to have one.
        """
        kind = group[0].holding.kind
        types = [kind.type, group[0].owner.type, group[0].value.type, *(param.type for param in params)]

        def write(modifier: Modifier, values: Sequence[Expr]) -> Expr:
            with self.scope.binding(zip(params, values[3:], strict=True)):
                return self._modified_value(modifier, *values[:3])

        def cases() -> dict[int, _Case]:
            return {modifier.holding.item: partial(write, modifier) for modifier in self.holders.shared(group)}

        def inline(modifier: Modifier, _: Expr) -> None:
            self.b.assign(result, self._modified_value(modifier, item, player, result))

        def apply(source: Expr) -> None:
            if self._may_call(group, params):
                args = [item, player, result, *(_word(self.scope.bound[param]) for param in params)]
                if new := self._call(group[0].term, cases, self.holders.case_of(group, source), types, args):
                    self.b.assign(result, new)
                    return
            self.holders.select(group, source, inline)

        def apply_if_any(source: Expr) -> None:
            self.b.branch(x.ONE if is_among else x.has(items_of(group), source), partial(apply, source))

        self.holders.with_model(kind, item, apply_if_any)


def parameter_bounds(of_type: tuple[int, int], argument: Expr) -> tuple[int, int]:
    """The bounds of the argument's type, so that one routine serves all callers; or its own, if they are wider."""
    return of_type if of_type[0] <= argument.lo and argument.hi <= of_type[1] else (argument.lo, argument.hi)


def _word(value: Value) -> Expr:
    assert isinstance(value, Expr)
    return value
