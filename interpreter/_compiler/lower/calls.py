"""Lowers the calls of routines that are not inlined. A routine is compiled once for each specialisation."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._base import limits
from ..._model.statements import Routine
from ..._model.terms import Local
from ..._model.types import BOOL, INT, BagType, ListType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import ChoicesBySpan
from ..._program.coroutines import LARGEST_BLOCK, is_too_deep
from ..._program.expr import Area, Expr, Var, words_for
from ..._program.values import Bag, List, Value, names_in
from .flow import Flow
from .functions import parameter_bounds
from .places import Assignments

_MOST_SPECIALISATIONS = 32
"""The most specialisations of one routine. Further callers share one that assumes nothing of its numbers."""


class _CollectionShape(NamedTuple):
    """A bag of `size` items, or a list with that capacity, and the bounds of its counts or entries."""

    sort: type[Bag] | type[List]
    size: int
    lo: int
    hi: int


_Shape = tuple[int, int] | _CollectionShape
"""All that a routine may assume of an argument: a scalar's bounds, or a collection's shape."""
_Inline = Callable[[Routine, Sequence[Value], Expr], list[Value]]


class _Specialisation(NamedTuple):
    """A callee for arguments of certain shapes. `values` receive the arguments, and `results` the results."""

    callee: ir.Callee
    values: list[Value]
    results: list[Value | None]
    choices: ChoicesBySpan


class Calls:
    def __init__(self, assignments: Assignments, flow: Flow, inline: _Inline) -> None:
        self.flow = flow
        self.inline = inline
        self.scope = assignments.scope
        self.plan = self.scope.plan
        self.b = assignments.b
        self.containers = assignments.containers
        self.layout = assignments.layout
        self._specialisations: dict[object, _Specialisation] = {}
        self._specialisation_counts: Counter[Routine] = Counter()

    def call(self, cases: dict[int, Routine], case: Expr, item: Expr, args: Sequence[Value]) -> list[Value]:
        """Calls the routine that `case` selects, and returns its results.

        `item` is the one that an effect belongs to.
        """
        b = self.b
        routines = cases.values()
        params = max((routine.params for routine in routines), key=len)
        args = args[: len(params)]  # an effect on a move need not name its arguments
        first = next(iter(routines))
        if subject := first.subject:
            params = [*params, subject]
            args = [*args, item]
        if any(routine.is_recursive for routine in routines):  # one specialisation, or each could ask for yet another
            args = [
                b.limited(arg) if isinstance(arg, Expr) and param.type.is_scalar else arg
                for param, arg in zip(params, args, strict=True)
            ]
            shapes = tuple(self._default_shape(param.type) for param in params)
        else:
            is_below_limit = self._specialisation_counts[first] < _MOST_SPECIALISATIONS
            specialises = is_below_limit and any(map(self.plan.has_numeric_moves, routines))
            shapes = tuple(self._shape(param, arg, specialises) for param, arg in zip(params, args, strict=True))
        is_in_a_phase = self.flow.is_in_a_phase and any(map(self.plan.runs_phases, routines))
        key = (*cases.items(), shapes, is_in_a_phase, self.flow.is_at_once)
        if key not in self._specialisations:
            self._specialisation_counts[first] += 1
            self._specialisations[key] = self._declare(cases, params, shapes)
            self._compile(self._specialisations[key], cases, is_in_a_phase)
        callee, values, results, choices = self._specialisations[key]
        for arg, value in zip(args, values, strict=True):
            if isinstance(arg, Bag | List) and isinstance(value, Bag | List):
                b.emit(ir.Clear(value.area, 1))
                self.containers.copy(value, arg)
        self._clear(results)
        b.record_choices(choices)
        exprs = [case, *(arg for arg in args if isinstance(arg, Expr))]
        b.emit(ir.Call(callee, exprs, within=self.flow.within, names=names_in(self.scope.bound)))
        taken = [self.containers.snapshot(value or x.ZERO) for value in results]
        self._clear(results)  # or a recursive caller would save the stale results with its frame
        return taken

    def _clear(self, results: list[Value | None]) -> None:
        for value in results:
            if value and (area := _area_of(value)):
                self.b.emit(ir.Clear(area, area.size * area.words))

    def _shape(self, param: Local, arg: Value, specialises: bool) -> _Shape:
        if isinstance(arg, Bag):
            return _CollectionShape(Bag, arg.items, 0, arg.most)
        if isinstance(arg, List):
            return _CollectionShape(List, arg.capacity, arg.lo, arg.hi)
        assert isinstance(arg, Expr)
        if specialises and param.type == INT:
            return arg.lo, arg.hi
        return parameter_bounds(self.layout.bounds(param.type), arg)

    def _default_shape(self, type_: Type) -> _Shape:
        if isinstance(type_, BagType):
            return _CollectionShape(Bag, len(type_.kind.items), 0, self.b.largest)
        if isinstance(type_, ListType):
            return _CollectionShape(List, self.containers.default_capacity(type_), *self.layout.bounds(type_.element))
        return self.layout.bounds(type_)

    def _collection(self, callee: ir.Callee, shape: _CollectionShape) -> Value:
        area = self.containers.area(1 + shape.size, is_list=shape.sort is List)
        callee.areas.append(area)
        if shape.sort is Bag:
            return Bag(area, x.ZERO, shape.size, shape.hi)
        return List(area, x.ZERO, shape.size, shape.lo, shape.hi)

    def _declare(self, cases: dict[int, Routine], params: list[Local], shapes: Sequence[_Shape]) -> _Specialisation:
        callee = ir.Callee([])
        values: list[Value] = []
        results: list[Value | None] = []
        for shape in shapes:
            if isinstance(shape, _CollectionShape):
                values.append(self._collection(callee, shape))
            else:
                callee.params.append(var := Var(*shape, changes=False))
                values.append(x.const(var.lo) if var.lo == var.hi else var)
        types: list[Type | None] = [routine.return_type for routine in cases.values() if routine.return_type]
        if any(routine.alters_action for routine in cases.values()):
            changed = {at for routine in cases.values() for at, param in enumerate(routine.params) if param.changed}
            types = [BOOL, *(params[at].type if at in changed else None for at in range(max(changed, default=-1) + 1))]
        if any(map(self.plan.can_stop, cases.values())):
            types.append(BOOL)
        for type_ in types:
            results.append(self._result_slot(callee, type_) if type_ else None)
        callee.recursive_cases = {case for case, routine in cases.items() if routine.is_recursive}
        if callee.recursive_cases:  # its own calls need to know this before it is written
            callee.is_coroutine = callee.can_yield = callee.can_fail = True
        return _Specialisation(callee, values, results, ChoicesBySpan())

    def _result_slot(self, callee: ir.Callee, type_: Type) -> Value:
        shape = self._default_shape(type_)
        if isinstance(shape, _CollectionShape):
            return self._collection(callee, shape)
        callee.areas.append(area := self.containers.area(1, words_for(shape[1])))
        return x.load(area, 0, *shape)

    def _compile(self, spec: _Specialisation, cases: dict[int, Routine], is_in_a_phase: bool) -> None:
        flow = self.flow
        callee = spec.callee
        outer = flow.within, flow.breaks, flow.returns, flow.is_called_in_a_phase
        flow.within = ()
        flow.breaks = []
        flow.returns = []
        flow.is_called_in_a_phase = is_in_a_phase
        for case, routine in cases.items():
            with self.b.routine(callee, case, spec.choices), self.scope.only({}), self.scope.inlining(False):
                self.b.span = routine.span
                values = self._enter_recursion(routine, spec.values) if routine.is_recursive else spec.values
                item = values[-1] if routine.subject else x.ZERO
                assert isinstance(item, Expr)
                results = self.inline(routine, values[:-1] if routine.subject else values, item)
                if not routine.return_type:  # a hook's results: whether it cancelled, and then its arguments
                    results = [*(results or [x.ZERO]), *values[max(0, len(results) - 1) :]]
                self._store_results(spec.results, results)
        flow.within, flow.breaks, flow.returns, flow.is_called_in_a_phase = outer
        self._decide_on_coroutine(callee)

    def _enter_recursion(self, routine: Routine, values: list[Value]) -> list[Value]:
        """Checks the recursion depth. Returns copies of the arguments, since a nested call overwrites them."""
        b = self.b
        return_stack = self.layout.chain
        most = self.b.limits["chain"]
        assert return_stack
        message = f"`{routine.name}` is set off again and again: the chain is {limits.over(limits.CHAIN, most)}"
        hint = f"Make sure that the chain comes to an end. {limits.how_to_raise(limits.CHAIN, most)}"
        routines = [routine, *(effect.routine for effect in routine.before)]
        if any(one.cancels for other in routines for one in other.returns):
            hint = f"If the effect is not to replace what it does itself, write `instead once:`. {hint}"
        b.fail_if(x.lt(most, x.load(return_stack, 0, 1, most + 1)), "endless-loop", message, hint)
        copies: list[Value] = []
        for value in values:
            if isinstance(value, Var):
                b.assign(copy := Var(value.lo, value.hi, changes=False), value)
                copies.append(copy)
            else:
                copies.append(self.containers.snapshot(value))
        return copies

    def _store_results(self, slots: list[Value | None], values: list[Value]) -> None:
        for slot, value in zip(slots, values, strict=False):
            if isinstance(slot, Bag | List) and isinstance(value, Bag | List):
                self.containers.copy(slot, value)
            elif isinstance(slot, Expr) and slot.area and isinstance(value, Expr):
                self.b.store(slot.area, 0, value)

    def _decide_on_coroutine(self, callee: ir.Callee) -> None:
        """A callee is a coroutine if it yields, ends the game, passes wide values, or is too large for one function."""
        callee.is_coroutine |= bool(callee.areas) or any(words_for(param.hi) > 1 for param in callee.params)
        for code in callee.cases.values():
            statements = list(ir.walk(code))
            for statement in statements:
                if isinstance(statement, ir.Yield) or isinstance(statement, ir.Call) and statement.callee.can_yield:
                    callee.can_yield = True
                if ir.ends_a_block(statement) or isinstance(statement, ir.Break) and statement.loop is self.flow.game:
                    callee.is_coroutine = True
            if len(statements) > LARGEST_BLOCK or is_too_deep(code):
                callee.is_coroutine = True


def _area_of(value: Value) -> Area | None:
    return value.area if isinstance(value, Expr | Bag | List) else None
