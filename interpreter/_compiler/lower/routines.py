"""Lowers the running of phases, procedures and effects: written out, called, or picked by an item."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from ..._model import statements as s
from ..._model.statements import Block, Effect, Routine
from ..._model.terms import Local
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Questions
from ..._program.expr import Expr, Var, words_for
from ..._program.notes import Enters
from ..._program.split import LARGEST_BLOCK, is_too_deep
from ..._program.values import Bag, List, Value
from .expressions import Expressions
from .flow import Flow
from .functions import usual_bounds

_Form = tuple[int, int] | tuple[type, int, int, int]
"""All that a routine may assume of an argument: a value's bounds; or a collection's sort, room and bounds."""


class _Version(NamedTuple):
    """A callee for arguments of certain forms. `values` are the arguments as its code sees them."""

    callee: ir.Callee
    values: list[Value]
    questions: Questions


class Routines:
    """`block` lowers statements. Without `may_call` all is written out, for code that has no frames in the state."""

    def __init__(self, expressions: Expressions, flow: Flow, block: Callable[[Block], None], may_call: bool) -> None:
        self.flow = flow
        self.block = block
        self.may_call = may_call
        self.holders = expressions.holders
        self.scope = expressions.scope
        self.plan = self.scope.plan
        self.b = expressions.b
        self.containers = expressions.containers
        self._versions: dict[object, _Version] = {}

    def run(self, routine: Routine, args: Sequence[Value] = ()) -> None:
        if self.may_call and self.plan.is_called(routine):
            self._call({0: routine}, x.ZERO, args)
        else:
            self._write_out(routine, args)

    def _write_out(self, routine: Routine, args: Sequence[Value]) -> None:
        is_nested = self.flow.is_in_a_phase
        outer, self.flow.within = self.flow.within, (*self.flow.within, routine)
        self.effects(routine.before)
        owner = [arg for arg in args[:1] if routine.role == "effect" and isinstance(arg, Expr)]
        self.b.note(Enters(routine, is_nested), *owner)
        with self.scope.binding(zip(routine.params, args, strict=False)):
            self.block(routine.body)
        self.effects(routine.after)
        self.flow.within = outer

    def effects(self, effects: list[Effect], args: Sequence[Value] = ()) -> None:
        for run in self.holders.runs(effects):
            if self.may_call and self.plan.is_long(run):
                self._walk(run, args)
            else:
                for effect in run:
                    self._for_holders(effect, x.const(effect.holding.item), partial(self.run, effect.routine), args)

    def _for_holders(
        self, effect: Effect, item: Expr, run: Callable[[Sequence[Value]], None], args: Sequence[Value]
    ) -> None:
        with self.holders.of(effect.holding.kind, item) as holders, self.scope.steering(False):
            fixed = self.scope.snapshot(holders)
        self.containers.walk(fixed, holders.type, lambda owner: run([owner, *args]))

    def _walk(self, run: list[Effect], args: Sequence[Value]) -> None:
        """Goes through only the items in force. An effect can change which those are, so each turn looks again."""
        b, last = self.b, run[-1].holding.item
        cases = {effect.holding.item: effect.routine for effect in run}
        found = b.variable(-1, -1, last)
        with b.loop(ir.Loop("ever"), len(run) + 1) as loop:
            b.assign(found, x.end_member(x.above(self.holders.in_force(run), found), "lowest"))
            b.leave(loop, x.lt(found, 0))
            item = b.hold(x.within(found, 0, last))
            self._for_holders(run[0], item, partial(self._call, cases, item), args)

    def trigger(self, statement: s.Trigger) -> None:
        with self.scope.steering(self.plan.steers(statement)):
            item, owner = self.scope.held(statement.item), self.scope.held(statement.owner)
        effects = self.plan.effects_of(statement)
        cases = {effect.holding.item: effect.routine for effect in effects}
        is_long = self.may_call and self.plan.is_long(effects) and not item.is_const
        if not is_long or self.plan.steers(statement) and self.scope.has_room_for_exactness:
            cases = {case: routine for case, routine in cases.items() if item.lo <= case <= item.hi}
        if is_long and cases:
            has_an_effect = x.has(x.const(sum(1 << case for case in cases)), item)
            self.b.branch(has_an_effect, lambda: self._call(cases, item, [owner]))
            return

        def consider(case: int) -> None:
            self.b.branch(x.eq(item, case), lambda: self.run(cases[case], [owner]))

        self.b.switch(item, [(case, partial(consider, case)) for case in cases])

    def _call(self, cases: dict[int, Routine], case: Expr, args: Sequence[Value]) -> None:
        params = max((routine.params for routine in cases.values()), key=len)
        args = args[: len(params)]  # an effect on a move need not name its arguments
        steering = map(any, zip_longest(*map(self.plan.steering_arguments, cases.values())))
        forms = tuple(map(self._form, params, args, steering))
        is_in_a_phase = self.flow.is_in_a_phase and any(map(self.plan.runs_phases, cases.values()))
        key = (*cases.items(), forms, is_in_a_phase)
        if key not in self._versions:
            self._versions[key] = self._compile(cases, args, forms, is_in_a_phase)
        callee, values, questions = self._versions[key]
        for arg, value in zip(args, values, strict=True):
            if isinstance(arg, Bag | List) and isinstance(value, Bag | List):
                self.b.emit(ir.Clear(value.area, 1))
                self.containers.copy(value, arg)
        self.b.note_questions(questions)
        words = [arg for arg in args if isinstance(arg, Expr)]
        self.b.emit(ir.Call(callee, [case, *words], within=self.flow.within))

    def _form(self, param: Local, arg: Value, is_steering: bool) -> _Form:
        if isinstance(arg, Bag):
            return Bag, arg.items, 0, arg.most
        if isinstance(arg, List):
            return List, arg.capacity, arg.lo, arg.hi
        assert isinstance(arg, Expr)
        if is_steering and self.scope.has_room_for_exactness:
            return arg.lo, arg.hi
        return usual_bounds(self.containers.layout.bounds(param.type), arg)

    def _compile(
        self, cases: dict[int, Routine], args: Sequence[Value], forms: Sequence[_Form], is_in_a_phase: bool
    ) -> _Version:
        callee, values = ir.Callee([]), list[Value]()
        for arg, form in zip(args, forms, strict=True):
            if isinstance(arg, Bag | List):
                callee.areas.append(area := self.containers.area_like(arg))
                values.append(arg._replace(area=area, start=x.ZERO))
            else:
                lo, hi = form[-2:]
                callee.params.append(var := Var(lo, hi, changes=False))
                values.append(x.const(lo) if lo == hi else var)
        flow, questions = self.flow, Questions()
        outer = (flow.within, flow.breaks, flow.is_called_in_a_phase)
        flow.within, flow.breaks, flow.is_called_in_a_phase = (), [], is_in_a_phase
        for case, routine in cases.items():
            with self.b.routine(callee, case, questions), self.scope.only({}), self.scope.steering(False):
                self.b.span = routine.span
                self._write_out(routine, values)
        flow.within, flow.breaks, flow.is_called_in_a_phase = outer
        self._decide_on_a_frame(callee)
        return _Version(callee, values, questions)

    def _decide_on_a_frame(self, callee: ir.Callee) -> None:
        callee.is_framed = bool(callee.areas) or any(words_for(param.hi) > 1 for param in callee.params)
        for code in callee.cases.values():
            statements = list(ir.walk(code))
            for statement in statements:
                if isinstance(statement, ir.Wait) or isinstance(statement, ir.Call) and statement.callee.can_stop:
                    callee.can_stop = True
                if ir.cuts_a_block(statement) or isinstance(statement, ir.Break) and statement.loop is self.flow.game:
                    callee.is_framed = True
            if len(statements) > LARGEST_BLOCK or is_too_deep(code):
                callee.is_framed = True
