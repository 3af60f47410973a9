"""Lowers statements: branches and loops here, and the others through the module for their sort."""

from typing import assert_never

from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.types import ListType, RangeType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.evaluate import members
from ..._program.expr import Expr
from ..._program.trace_events import LineRuns, Round, Shows, ShowsFrom, Weighs
from ..._program.values import Range, Value, describe, raw
from ..check.stale_filters import filter_of, stale_filter
from .at_once import AtOnceLowerer
from .boards import is_ray
from .choices import Choices
from .conditions import names_read
from .draws import Draws
from .expressions import ExpressionLowerer
from .flow import Flow
from .numbering import Numbering
from .places import Assignments
from .routines import Routines
from .tile_placement import TilePlacement


class StatementLowerer:
    def __init__(self, expressions: ExpressionLowerer, numbering: Numbering, explaining: bool, may_call: bool) -> None:
        self.expressions = expressions
        self.scope = expressions.scope
        self.b = expressions.b
        self.explaining = explaining
        self.flow = Flow(self.b)
        self.assignments = Assignments(expressions)
        self.draws = Draws(self.assignments, self.flow)
        self.routines = Routines(self.assignments, self.flow, self.block, may_call)
        self.choices = Choices(self.assignments, self.routines, numbering, explaining)

    def block(self, block: s.Block) -> None:
        outer = self.b.span
        if opening := self.flow.openings.pop(id(block), None):
            opening()
        with self.scope.binding(()):
            for statement in block:
                self.b.span = statement.span
                self.b.trace(LineRuns(statement.span, asks=isinstance(statement, s.Choice)))
                if self.explaining and isinstance(statement, s.Let | s.If | s.Assign | s.Transfer):
                    names = names_read(self.expressions, footprint(statement).reads)
                    self.b.trace(Weighs(statement, tuple(names)), *names.values())
                self._statement(statement)
        self.b.span = outer

    def _statement(self, statement: s.Statement) -> None:
        match statement:
            case s.Assign():
                self.assignments.assign(statement)
            case s.Let():
                self.assignments.let(statement)
            case s.Transfer():
                self.assignments.transfer(statement)
            case s.If():
                test = self.scope.scalar(statement.condition)
                self.b.branch(test, lambda: self.block(statement.then), lambda: self.block(statement.otherwise))
            case s.For():
                self._for(statement)
            case s.While():
                with self.b.unbounded_loop() as loop:
                    self.b.leave(loop, x.not_(self.scope.scalar(statement.condition)))
                    self._loop_body(statement.body, loop)
            case s.Leave(whole_game=True):
                self.b.leave(self.flow.game)
            case s.Leave():
                self.flow.breaks[-1]()
            case s.Invoke():
                results = self.routines.run(statement.routine, [self.scope.snapshot(arg) for arg in statement.args])
                if statement.local:
                    self.scope.bound[statement.local] = results[0]
                if self.scope.plan.can_stop(statement.routine):
                    self._stop_if(results[-1], f"`{statement.routine.name}` needs something that is lacking")
            case s.Need():
                self._stop_if(x.not_(self.scope.scalar(statement.condition)), "what this needs is lacking")
            case s.Attempt():
                self._attempt(statement)
            case s.Return():
                self._return(statement)
            case s.AtOnce():
                AtOnceLowerer(self.expressions, self.flow, self.block).write(statement)
            case s.Lay():
                TilePlacement(self.assignments, statement).write()
            case s.Trigger():
                self.routines.trigger(statement)
            case s.Draw():
                self.draws.draw(statement)
            case s.Shuffle():
                self.draws.shuffle(statement)
            case s.Show():
                self._show(statement)
            case s.Choice():
                self.choices.choice(statement)
            case _:
                assert_never(statement)

    def _stop_if(self, test: Value, message: str) -> None:
        assert isinstance(test, Expr)
        if self.flow.stop:
            self.b.branch(test, self.flow.stop)
        else:
            self.b.fail_if(test, "not-there", message, "Put it under `try:`, or test for that first.")

    def _attempt(self, statement: s.Attempt) -> None:
        with self.flow.attempt():
            self.block(statement.body)
            for local in statement.done:
                self.assignments.of(t.read(local)).set(x.ONE)

    def _return(self, statement: s.Return) -> None:
        leave, result, cancelled = self.flow.returns[-1]
        if statement.value and result:
            self.assignments.set(result, self.scope.value(statement.value))
        if statement.cancels and cancelled:
            self.b.assign(cancelled, 1)
        leave()

    def _loop_body(self, body: s.Block, loop: ir.Loop) -> None:
        self.flow.breaks.append(lambda: self.b.leave(loop))
        try:
            self.block(body)
        finally:
            self.flow.breaks.pop()

    def _for(self, statement: s.For) -> None:
        if is_ray(statement.source):
            self._for_ray(statement, statement.source)
            return
        things = self.scope.snapshot(statement.source)
        is_in_play_itself = [routine.role for routine in self.flow.within] == ["play"]

        def iteration(entry: Expr) -> None:
            if statement.local.name and is_in_play_itself and isinstance(things, Range):
                self.b.trace(Round(statement.local.name), entry)
            with self.scope.binding([(statement.local, entry)]):
                if statement.span in self.expressions.rules.may_go_stale:
                    self._refuse_stale_entry(statement, entry)
                self._loop_body(statement.body, whole)

        with self.b.once() as whole:
            if isinstance(things, Expr) and things.is_const and self._only_casts_a_ray(statement):
                for direction in members(things.lo):
                    iteration(x.const(direction))
            else:
                self.scope.containers.walk(things, statement.source.type, iteration)

    def _refuse_stale_entry(self, loop: s.For, entry: Expr) -> None:
        things = filter_of(loop)
        assert things
        fail = ir.Fail(lambda found: stale_filter(loop, describe(loop.local.type, found[0])), [entry])
        self.b.branch(x.not_(self.scope.scalar(things.condition)), lambda: self.b.emit(fail))

    def _only_casts_a_ray(self, loop: s.For) -> bool:
        """Whether a loop over directions only walks a ray in each. Unrolled, each ray takes a few operations."""
        inner = loop.body[0] if len(loop.body) == 1 else None
        if not (self.b.is_untraced and isinstance(inner, s.For) and is_ray(inner.source)):
            return False
        return t.is_local(inner.source.args[1], loop.local) and all(map(_is_vectorizable, s.statements_in(inner.body)))

    def _for_ray(self, statement: s.For, ray: t.BuiltIn) -> None:
        b = self.b
        boards = self.expressions.boards
        vectorizer = self.expressions.fusion.vectorizer
        kind = ray.type.kind

        def iteration(place: Expr, loop: ir.Loop) -> None:
            with self.scope.binding([(statement.local, place)]):
                self._loop_body(statement.body, loop)

        is_vectorizable = b.is_untraced and all(map(_is_vectorizable, s.statements_in(statement.body)))
        if not (is_vectorizable and vectorizer.can_vectorize(kind) and (scan := vectorizer.scan_ray(kind, iteration))):
            with b.once() as whole:
                boards.each_on_ray(ray, lambda place: iteration(place, whole))
            return
        start, direction = map(self.scope.held, ray.args)
        places = b.hold(boards.ray_as_a_set(kind, start, direction))
        beyond = boards.ray_as_a_set(kind, boards.nearest(places & scan.breaks, direction), direction)
        passed = b.hold(x.without(places, beyond))
        for var, added in scan.added.items():
            b.assign(var, var | passed & added)

    def _show(self, statement: s.Show) -> None:
        what = statement.what
        audience = statement.audience
        is_range = isinstance(statement.what.type, RangeType)
        value = self.expressions.fusion.listed(what) if is_range else self.scope.shared(what)
        seats = x.const((1 << self.expressions.players) - 1)
        if audience:
            seats = self.scope.held(audience) if audience.type.is_collection else x.bit(self.scope.held(audience))
        if isinstance(what, t.StateOf):
            self.b.trace(ShowsFrom(what.field), self.assignments.of(what).holder)
        self.b.trace(Shows(ListType(what.type.element) if is_range else what.type), raw(value), seats)


def _is_vectorizable(statement: s.Statement) -> bool:
    """Whether the statement can be lowered for the vectorizer, and then thrown away, with no lasting effect."""
    is_break = isinstance(statement, s.Leave) and not statement.whole_game
    return is_break or isinstance(statement, s.Let | s.Assign | s.If | s.Transfer)
