"""Lowers the running of phases, procedures and effects: written out, called, or picked by an item.

A routine *gives* a list of values. A procedure gives what it returns. An effect that alters what it comes before gives
whether it cancelled that, and then its arguments.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ..._base.diagnostics import refuse
from ..._model import statements as s
from ..._model.statements import Block, Effect, Routine
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Action
from ..._program.expr import Expr, Var
from ..._program.notes import Enters
from ..._program.values import Value
from .calls import Calls
from .flow import Exit, Flow
from .places import Places

_Start = Callable[[Sequence[Value]], list[Value]]
"""Runs one effect with these arguments."""


class Routines:
    """`block` lowers statements. Without `may_call` all is written out, for code that has no frames in the state."""

    def __init__(self, places: Places, flow: Flow, block: Callable[[Block], None], may_call: bool) -> None:
        self.places = places
        self.flow = flow
        self.block = block
        self.may_call = may_call
        self.holders = places.expressions.holders
        self.scope = places.scope
        self.plan = self.scope.plan
        self.b = places.b
        self.containers = places.containers
        self.calls = Calls(places, flow, self._write_out)

    def run(self, routine: Routine, args: Sequence[Value] = (), item: Expr = x.ZERO) -> list[Value]:
        """`item` is the one that an effect belongs to."""
        if self.may_call and self.plan.is_called(routine):
            return self.calls.call({0: routine}, x.ZERO, item, args)
        if routine.is_recursive:
            message = f"a `do` step cannot start `{routine.name}`, which can set itself off again"
            raise refuse("syntax", self.b.span, message, "Put that under `given`.")
        return self._write_out(routine, args, item)

    def _write_out(self, routine: Routine, args: Sequence[Value], item: Expr) -> list[Value]:
        b, is_nested = self.b, self.flow.is_in_a_phase
        outer, self.flow.within = self.flow.within, (*self.flow.within, routine)
        result = self.places.blank(routine.gives, "its value") if routine.gives else None
        cancels = b.variable(0, 0, 1) if routine.alters else None
        args, is_cancelled = self.before(routine.before, args)
        pairs = zip(routine.params, args, strict=False)
        bound = {param: self.places.copy_of(param, arg) if param.changed else arg for param, arg in pairs}

        def write() -> None:
            owner = [arg for arg in args[:1] if routine.role == "effect" and isinstance(arg, Expr)]
            announce = partial(b.note, Enters(routine, is_nested), *owner)
            with self.scope.binding([*bound.items(), *([(routine.subject, item)] if routine.subject else [])]):
                self._body(routine, announce, Exit(lambda: None, result, cancels))
            self.effects(routine.after, args)

        b.branch(x.not_(is_cancelled), write)
        self.flow.within = outer
        return [cancels, *bound.values()] if cancels else [result.value] if result else []

    def _body(self, routine: Routine, announce: Action, way_out: Exit) -> None:
        """An effect that is one `if` is announced only when that holds, since otherwise it does nothing."""
        match routine.body:
            case [s.If(otherwise=[]) as only] if routine.role == "effect":
                self.flow.openings[id(only.then)] = announce
            case _:
                announce()
        if not routine.returns:
            self.block(routine.body)
            return
        with self.b.once() as whole:
            self.flow.returns.append(way_out._replace(leave=lambda: self.b.leave(whole)))
            self.block(routine.body)
            self.flow.returns.pop()

    def before(self, effects: list[Effect], args: Sequence[Value]) -> tuple[list[Value], Expr]:
        """Gives the arguments as the effects leave them, and whether one cancelled. After that no other runs."""
        if not any(effect.routine.alters for effect in effects):
            self.effects(effects, args)
            return list(args), x.ZERO
        b, now = self.b, list(args)
        cancelled, changed = b.variable(0, 0, 1), dict[int, Var]()
        for at, param in {
            at: one for effect in effects for at, one in enumerate(effect.routine.params[1:]) if one.changed
        }.items():
            now[at] = copy = self.places.copy_of(param, args[at])
            assert isinstance(copy, Var)
            changed[at] = copy

        def alter(start: _Start, owner: Expr) -> None:
            given = start([owner, *(b.hold(arg) if isinstance(arg, Expr) else arg for arg in now)])
            for var, at in ((cancelled, 0), *((var, at + 2) for at, var in changed.items())):
                if at < len(given) and isinstance(value := given[at], Expr):
                    b.assign(var, value)

        self._each(effects, lambda start, owner: b.branch(x.not_(cancelled), partial(alter, start, owner)))
        return [b.hold(changed[at]) if at in changed else arg for at, arg in enumerate(now)], cancelled

    def effects(self, effects: list[Effect], args: Sequence[Value] = ()) -> None:
        self._each(effects, lambda start, owner: start([owner, *args]))

    def _each(self, effects: list[Effect], use: Callable[[_Start, Expr], object]) -> None:
        """For each effect that is in force, and each of its owners."""
        for run in self.holders.runs(effects):
            if self.may_call and self.plan.is_long(run):
                self._walk(run, use)
                continue
            for effect in run:
                item = x.const(effect.holding.item)
                self._for_holders(effect, item, partial(use, partial(self.run, effect.routine, item=item)))

    def _for_holders(self, effect: Effect, item: Expr, use: Callable[[Expr], object]) -> None:
        with self.holders.of(effect.holding.kind, item) as holders, self.scope.steering(False):
            fixed = self.scope.snapshot(holders)
        self.containers.walk(fixed, holders.type, use)

    def _walk(self, run: list[Effect], use: Callable[[_Start, Expr], object]) -> None:
        """Goes through only the items in force. An effect can change which those are, so each turn looks again."""
        b, last = self.b, run[-1].holding.item
        found = b.variable(-1, -1, last)
        with b.loop(ir.Loop("ever"), len(run) + 1) as loop:
            b.assign(found, x.end_member(x.above(self.holders.in_force(run), found), "lowest"))
            b.leave(loop, x.lt(found, 0))
            item = b.hold(x.within(found, 0, last))
            self._for_holders(run[0], item, partial(use, partial(self._call_one_of, run, item)))

    def _call_one_of(self, effects: list[Effect], item: Expr, args: Sequence[Value]) -> list[Value]:
        cases = {effect.holding.item: effect.routine for effect in self.holders.shared(effects)}
        return self.calls.call(cases, self.holders.case_of(effects, item), item, args)

    def trigger(self, statement: s.Trigger) -> None:
        with self.scope.steering(self.plan.steers(statement)):
            item, owner = self.scope.held(statement.item), self.scope.held(statement.owner)
            args = [owner, *map(self.scope.snapshot, statement.args)]
        effects = self.places.rules.effects_of(statement)
        is_long = self.may_call and self.plan.is_long(effects) and not item.is_const
        if not is_long or self.plan.steers(statement) and self.scope.has_room_for_exactness:
            effects = [effect for effect in effects if item.lo <= effect.holding.item <= item.hi]
        if is_long and effects:
            has_an_effect = x.has(x.const(sum(1 << effect.holding.item for effect in effects)), item)
            self.b.branch(has_an_effect, lambda: self._call_one_of(effects, item, args))
            return

        def consider(effect: Effect) -> None:
            own = x.const(effect.holding.item)
            self.b.branch(x.eq(item, own), lambda: self.run(effect.routine, args, own))

        self.b.switch(item, [(effect.holding.item, partial(consider, effect)) for effect in effects])
