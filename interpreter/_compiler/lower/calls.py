"""Compiles a routine once for its callers, and calls it."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..._base import limits
from ..._model.statements import Routine
from ..._model.terms import Local
from ..._model.types import BOOL, BagType, ListType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Questions
from ..._program.expr import Area, Expr, Var, words_for
from ..._program.split import LARGEST_BLOCK, is_too_deep
from ..._program.values import Bag, List, Value, names_in
from .flow import Flow
from .functions import usual_bounds
from .places import Places

_Form = tuple[int, int] | tuple[type, int, int, int]
"""All that a routine may assume of an argument: a value's bounds; or a collection's sort, room and bounds."""
_WriteOut = Callable[[Routine, Sequence[Value], Expr], list[Value]]


class _Version(NamedTuple):
    """A callee for arguments of certain forms. `values` are where those go, and `given` where its results come."""

    callee: ir.Callee
    values: list[Value]
    given: list[Value | None]
    questions: Questions


class Calls:
    def __init__(self, places: Places, flow: Flow, write_out: _WriteOut) -> None:
        self.flow = flow
        self.write_out = write_out
        self.scope = places.scope
        self.plan = self.scope.plan
        self.b = places.b
        self.containers = places.containers
        self.layout = places.layout
        self._versions: dict[object, _Version] = {}

    def call(self, cases: dict[int, Routine], case: Expr, item: Expr, args: Sequence[Value]) -> list[Value]:
        b, routines = self.b, cases.values()
        params = max((routine.params for routine in routines), key=len)
        args = args[: len(params)]  # an effect on a move need not name its arguments
        steering = list(map(any, zip_longest(*map(self.plan.steering_arguments, routines))))
        if subject := next(iter(routines)).subject:
            params, args, steering = [*params, subject], [*args, item], [*steering, False]
        if any(routine.is_recursive for routine in routines):  # one version, or each could ask for yet another
            args = [
                b.limited(arg) if isinstance(arg, Expr) and param.type.is_scalar else arg
                for param, arg in zip(params, args, strict=True)
            ]
            forms = tuple(self._usual_form(param.type) for param in params)
        else:
            forms = tuple(map(self._form, params, args, steering))
        is_in_a_phase = self.flow.is_in_a_phase and any(map(self.plan.runs_phases, routines))
        key = (*cases.items(), forms, is_in_a_phase, self.flow.is_apart)
        if key not in self._versions:
            self._versions[key] = self._declare(cases, params, forms)
            self._compile(self._versions[key], cases, is_in_a_phase)
        callee, values, given, questions = self._versions[key]
        for arg, value in zip(args, values, strict=True):
            if isinstance(arg, Bag | List) and isinstance(value, Bag | List):
                b.emit(ir.Clear(value.area, 1))
                self.containers.copy(value, arg)
        self._clear(given)
        b.note_questions(questions)
        exprs = [case, *(arg for arg in args if isinstance(arg, Expr))]
        b.emit(ir.Call(callee, exprs, within=self.flow.within, names=names_in(self.scope.bound)))
        taken = [self.containers.snapshot(value or x.ZERO) for value in given]
        self._clear(given)  # or a caller that is itself chained would keep it as if it mattered
        return taken

    def _clear(self, given: list[Value | None]) -> None:
        for value in given:
            if value and (area := _area_of(value)):
                self.b.emit(ir.Clear(area, area.size * area.words))

    def _form(self, param: Local, arg: Value, is_steering: bool) -> _Form:
        if isinstance(arg, Bag):
            return Bag, arg.items, 0, arg.most
        if isinstance(arg, List):
            return List, arg.capacity, arg.lo, arg.hi
        assert isinstance(arg, Expr)
        if is_steering and self.scope.has_room_for_exactness:
            return arg.lo, arg.hi
        return usual_bounds(self.layout.bounds(param.type), arg)

    def _usual_form(self, type_: Type) -> _Form:
        if isinstance(type_, BagType):
            return Bag, len(type_.kind.items), 0, self.b.largest
        if isinstance(type_, ListType):
            return List, self.containers.usual_room(type_), *self.layout.bounds(type_.element)
        return self.layout.bounds(type_)

    def _collection(self, callee: ir.Callee, sort: type, room: int, lo: int, hi: int) -> Value:
        callee.areas.append(area := self.containers.area(1 + room, is_list=sort is List))
        return Bag(area, x.ZERO, room, hi) if sort is Bag else List(area, x.ZERO, room, lo, hi)

    def _declare(self, cases: dict[int, Routine], params: list[Local], forms: Sequence[_Form]) -> _Version:
        callee, values, given = ir.Callee([]), list[Value](), list[Value | None]()
        for form in forms:
            if len(form) == 4:
                values.append(self._collection(callee, *form))
            else:
                callee.params.append(var := Var(*form, changes=False))
                values.append(x.const(var.lo) if var.lo == var.hi else var)
        types: list[Type | None] = [routine.gives for routine in cases.values() if routine.gives]
        if any(routine.alters for routine in cases.values()):
            changed = {at for routine in cases.values() for at, param in enumerate(routine.params) if param.changed}
            types = [BOOL, *(params[at].type if at in changed else None for at in range(max(changed, default=-1) + 1))]
        for type_ in types:
            given.append(self._room_for(callee, type_) if type_ else None)
        callee.chained = {case for case, routine in cases.items() if routine.is_recursive}
        if callee.chained:  # its own calls need to know this before it is written
            callee.is_framed = callee.can_stop = callee.can_fail = True
        return _Version(callee, values, given, Questions())

    def _room_for(self, callee: ir.Callee, type_: Type) -> Value:
        form = self._usual_form(type_)
        if len(form) == 4:
            return self._collection(callee, *form)
        callee.areas.append(area := self.containers.area(1, words_for(form[1])))
        return x.load(area, 0, *form)

    def _compile(self, version: _Version, cases: dict[int, Routine], is_in_a_phase: bool) -> None:
        flow, callee = self.flow, version.callee
        outer = (flow.within, flow.breaks, flow.returns, flow.is_called_in_a_phase)
        flow.within, flow.breaks, flow.returns, flow.is_called_in_a_phase = (), [], [], is_in_a_phase
        for case, routine in cases.items():
            with self.b.routine(callee, case, version.questions), self.scope.only({}), self.scope.steering(False):
                self.b.span = routine.span
                values = self._begin_a_link(routine, version.values) if routine.is_recursive else version.values
                item = values[-1] if routine.subject else x.ZERO
                assert isinstance(item, Expr)
                given = self.write_out(routine, values[:-1] if routine.subject else values, item)
                self._give(
                    version.given, given if routine.gives else [*(given or [x.ZERO]), *values[max(0, len(given) - 1) :]]
                )
        flow.within, flow.breaks, flow.returns, flow.is_called_in_a_phase = outer
        self._decide_on_a_frame(callee)

    def _begin_a_link(self, routine: Routine, values: list[Value]) -> list[Value]:
        """Gives copies of the arguments, since the next call will put its own in their place."""
        b, chain, most = self.b, self.layout.chain, self.b.limits["chain"]
        assert chain
        message = f"`{routine.name}` is set off again and again: the chain is {limits.over(limits.CHAIN, most)}"
        hint = f"Make sure that the chain comes to an end. {limits.how_to_raise(limits.CHAIN, most)}"
        b.fail_if(x.lt(most, x.load(chain, 0, 1, most + 1)), "endless-loop", message, hint)
        copies: list[Value] = []
        for value in values:
            if isinstance(value, Var):
                b.assign(copy := Var(value.lo, value.hi, changes=False), value)
                copies.append(copy)
            else:
                copies.append(self.containers.snapshot(value))
        return copies

    def _give(self, rooms: list[Value | None], values: list[Value]) -> None:
        for room, value in zip(rooms, values, strict=False):
            if isinstance(room, Bag | List) and isinstance(value, Bag | List):
                self.containers.copy(room, value)
            elif isinstance(room, Expr) and room.area and isinstance(value, Expr):
                self.b.store(room.area, 0, value)

    def _decide_on_a_frame(self, callee: ir.Callee) -> None:
        callee.is_framed |= bool(callee.areas) or any(words_for(param.hi) > 1 for param in callee.params)
        for code in callee.cases.values():
            statements = list(ir.walk(code))
            for statement in statements:
                if isinstance(statement, ir.Wait) or isinstance(statement, ir.Call) and statement.callee.can_stop:
                    callee.can_stop = True
                if ir.cuts_a_block(statement) or isinstance(statement, ir.Break) and statement.loop is self.flow.game:
                    callee.is_framed = True
            if len(statements) > LARGEST_BLOCK or is_too_deep(code):
                callee.is_framed = True


def _area_of(value: Value) -> Area | None:
    return value.area if isinstance(value, Expr | Bag | List) else None
