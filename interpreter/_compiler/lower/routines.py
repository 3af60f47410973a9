"""Lowers the running of phases, procedures and effects: inlined, called, or dispatched on an item.

A routine has a list of results. A procedure has its return value and, if a `need` can stop it, whether one did. A hook
that can alter the action that it comes before has whether it cancelled the action, and then the action's arguments.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from ..._base.diagnostics import refuse
from ..._model import statements as s
from ..._model.deeds import can_stop, hooks_in_a_trial
from ..._model.statements import Block, Effect, Routine
from ..._model.types import Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Action
from ..._program.expr import Expr, Var
from ..._program.trace_events import Enters
from ..._program.values import Value
from .calls import Calls
from .effect_order import OrderedEffects
from .flow import Exit, Flow
from .holders import items_of
from .places import Assignments

_Start = Callable[[Sequence[Value]], list[Value]]
"""Runs one effect with these arguments."""
_Use = Callable[[_Start, Expr], object]
"""Writes the code that runs one effect for one owner."""
_Holders = dict[int, tuple[Value, Type]]
"""For an argument's position, the players who hold that item."""


class Routines:
    """`block` lowers statements.

    Without `may_call` every routine is inlined, for code that has no frames in the state.
    """

    def __init__(self, assignments: Assignments, flow: Flow, block: Callable[[Block], None], may_call: bool) -> None:
        self.assignments = assignments
        self.rules = assignments.rules
        self.flow = flow
        self.block = block
        self.may_call = may_call
        self.holders = assignments.expressions.holders
        self.scope = assignments.scope
        self.plan = self.scope.plan
        self.b = assignments.b
        self.containers = assignments.containers
        self.calls = Calls(assignments, flow, self._inline)

    def run(self, routine: Routine, args: Sequence[Value] = (), item: Expr = x.ZERO) -> list[Value]:
        """Runs a routine, and returns its results. `item` is the one that an effect belongs to."""
        if self.may_call and self.plan.is_called(routine):
            return self.calls.call({0: routine}, x.ZERO, item, args)
        if routine.is_recursive:
            message = f"a `do` step cannot start `{routine.name}`, which can set itself off again"
            raise refuse("syntax", self.b.span, message, "Put that under `given`.")
        return self._inline(routine, args, item)

    def _inline(self, routine: Routine, args: Sequence[Value], item: Expr) -> list[Value]:
        b = self.b
        is_nested = self.flow.is_in_a_phase
        outer = self.flow.within
        self.flow.within = (*self.flow.within, routine)
        result = self.assignments.blank(routine.return_type, "its value") if routine.return_type else None
        cancels = b.variable(0, 0, 1) if routine.alters_action else None
        stopped = b.variable(0, 0, 1) if self.plan.can_stop(routine) else None
        is_a_trial = bool(self.flow.give_up)
        if routine.prologue and not is_a_trial:
            self.run(routine.prologue)
        args, is_cancelled = self.before(hooks_in_a_trial(routine) if is_a_trial else routine.before, args)
        pairs = zip(routine.params, args, strict=False)
        bound = {param: self.assignments.copy_of(param, arg) if param.changed else arg for param, arg in pairs}

        def write() -> None:
            owner = [arg for arg in args[:1] if routine.role == "effect" and isinstance(arg, Expr)]
            hooks = [] if is_a_trial else routine.after
            held = self.holders_before(hooks, args)
            trace_entry = partial(b.trace, Enters(routine, is_nested), *owner)
            with self.scope.binding([*bound.items(), *([(routine.subject, item)] if routine.subject else [])]):
                self._body(routine, trace_entry, Exit(lambda: None, result, cancels), stopped)
            b.branch(x.not_(stopped or x.ZERO), lambda: self.after(hooks, args, held))

        b.branch(x.not_(is_cancelled), write)
        if routine.epilogue and not is_a_trial:
            self.run(routine.epilogue)
        self.flow.within = outer
        if cancels:
            return [cancels, *bound.values()]
        return [*([result.value] if result else []), *([stopped] if stopped else [])]

    def _body(self, routine: Routine, trace_entry: Action, way_out: Exit, stopped: Var | None) -> None:
        """Lowers the body.

        An effect that is a single `if` is traced only when that holds, since otherwise it does nothing.
        """
        match routine.body:
            case [s.If(otherwise=[]) as only] if routine.role == "effect":
                self.flow.openings[id(only.then)] = trace_entry
            case _:
                trace_entry()
        may_stop = bool(stopped) or routine.role == "effect" and can_stop(routine.body)
        if not (routine.returns or may_stop):
            with self.flow.stopping(None):
                self.block(routine.body)
            return

        def stop() -> None:
            if stopped:
                self.b.assign(stopped, 1)
            self.b.leave(whole)

        with self.b.once() as whole, self.flow.stopping(stop if may_stop else None):
            self.flow.returns.append(way_out._replace(leave=lambda: self.b.leave(whole)))
            self.block(routine.body)
            self.flow.returns.pop()

    def before(self, effects: list[Effect], args: Sequence[Value]) -> tuple[list[Value], Expr]:
        """Runs `before` hooks until one cancels.

        Returns the arguments as they leave them, and whether one cancelled.
        """
        if not any(effect.routine.alters_action for effect in effects):
            self._each(effects, args, lambda start, owner: start([owner, *args]))
            return list(args), x.ZERO
        b = self.b
        now = list(args)
        cancelled = b.variable(0, 0, 1)
        changed: dict[int, Var] = {}
        params = {at: one for effect in effects for at, one in enumerate(effect.routine.params[1:]) if one.changed}
        for at, param in params.items():
            now[at] = copy = self.assignments.copy_of(param, args[at])
            assert isinstance(copy, Var)
            changed[at] = copy

        def alter(start: _Start, owner: Expr) -> None:
            results = start([owner, *(b.hold(arg) if isinstance(arg, Expr) else arg for arg in now)])
            for var, at in ((cancelled, 0), *((var, at + 2) for at, var in changed.items())):
                if at < len(results) and isinstance(value := results[at], Expr):
                    b.assign(var, value)

        self._each(
            effects, now, lambda start, owner: b.branch(x.not_(cancelled), partial(alter, start, owner)), cancelled
        )
        return [b.hold(changed[at]) if at in changed else arg for at, arg in enumerate(now)], cancelled

    def holders_before(self, effects: list[Effect], args: Sequence[Value]) -> _Holders:
        """Notes who holds each argument that an `after own` effect is about, before the action changes that."""
        found: _Holders = {}
        for at, kind in dict.fromkeys((effect.own_at, effect.holding.kind) for effect in effects):
            if at is not None and isinstance(item := args[at], Expr):
                with self.holders.of(kind, item) as holders:
                    found[at] = self.scope.snapshot(holders), holders.type
        return found

    def after(self, effects: list[Effect], args: Sequence[Value], held: _Holders) -> None:
        """Runs `after` hooks. The `own` ones come first, for the holders in `held`."""

        def use(start: _Start, owner: Expr) -> None:
            start([owner, *args])

        for at, (holders, type_) in held.items():
            item = args[at]
            assert isinstance(item, Expr)
            groups = self.holders.groups([effect for effect in effects if effect.own_at == at])
            self.containers.walk(holders, type_, partial(self._those_of, groups, use, item))
        self._each([effect for effect in effects if effect.own_at is None], args, use)

    def _each(self, effects: list[Effect], args: Sequence[Value], use: _Use, is_over: Expr = x.ZERO) -> None:
        """Calls `use` to write the code for each effect that is in force, and for each of its owners."""
        for kind, of_kind in groupby(self.holders.groups(effects), key=lambda group: group[0].holding.kind):
            groups = list(of_kind)
            if order := self.rules.effect_orders.get(kind):
                ask = partial(self.run, order.picker) if order.picker and not self.flow.give_up else None
                OrderedEffects(self.holders, groups, args, is_over).write(ask, partial(self._those_of, groups, use))
                continue
            for group in groups:
                if kind in self.rules.like or self.may_call and self.plan.is_long(group):
                    self._loop_over_held(group, use)
                    continue
                for effect in group:
                    item = x.const(effect.holding.item)
                    self._for_holders(effect, item, partial(use, partial(self.run, effect.routine, item=item)))

    def _for_holders(self, effect: Effect, item: Expr, use: Callable[[Expr], object]) -> None:
        with self.holders.of(effect.holding.kind, item) as holders:
            fixed = self.scope.snapshot(holders)
        self.containers.walk(fixed, holders.type, use)

    def _loop_over_held(self, group: list[Effect], use: _Use) -> None:
        """Loops over only the items in force. An effect can change which those are, so each iteration looks again."""
        b = self.b
        kind = group[0].holding.kind
        may_be_copied = kind in self.rules.like
        last = len(kind.items) - 1 if may_be_copied else group[-1].holding.item
        found = b.variable(-1, -1, last)
        with b.loop(ir.Loop("ever"), (last + 1 if may_be_copied else len(group)) + 1) as loop:
            b.assign(found, x.end_member(x.above(self.holders.in_force(group), found), "lowest"))
            b.leave(loop, x.lt(found, 0))
            item = b.hold(x.within(found, 0, last))
            if may_be_copied:
                self._for_holders(group[0], item, partial(self._those_of, [group], use, item))
            else:
                self._for_holders(group[0], item, partial(use, partial(self._call_one_of, group, item, item)))

    def _those_of(self, groups: list[list[Effect]], use: _Use, item: Expr, owner: Expr) -> None:
        """Writes the effects that an item has in these groups, with those that it copies, for one owner."""

        def of(source: Expr) -> None:
            for group in groups:
                self._dispatch(group, source, item, lambda start: use(start, owner))

        if groups:
            self.holders.with_model(groups[0][0].holding.kind, item, of)

    def _dispatch(self, effects: list[Effect], source: Expr, item: Expr, use: Callable[[_Start], object]) -> None:
        """Writes the effect that `source` has, if it has one. In it, `self` is `item`."""

        def inline(effect: Effect, own: Expr) -> None:
            use(partial(self.run, effect.routine, item=own if item is source else item))

        if effects and self.may_call and self.plan.is_long(effects) and not source.is_const:
            start = partial(self._call_one_of, effects, source, item)
            self.b.branch(x.has(items_of(effects), source), lambda: use(start))
        else:
            self.holders.select(effects, source, inline)

    def _call_one_of(self, effects: list[Effect], source: Expr, item: Expr, args: Sequence[Value]) -> list[Value]:
        cases = {effect.holding.item: effect.routine for effect in self.holders.shared(effects)}
        return self.calls.call(cases, self.holders.case_of(effects, source), item, args)

    def trigger(self, statement: s.Trigger) -> None:
        item = self.scope.held(statement.item)
        owner = self.scope.held(statement.owner)
        args = [owner, *map(self.scope.snapshot, statement.args)]
        itself = self.scope.held(statement.copier) if statement.copier else item
        effects = self.rules.effects_of(statement)

        def of(source: Expr) -> None:
            self._dispatch(effects, source, itself, lambda start: start(args))

        self.holders.with_model(statement.item.type.kind, item, of)
