"""Lowers statements: branches and loops here, and the others through the part that knows them."""

from typing import assert_never

from ..._model import statements as s
from ..._model import terms as t
from ..._model.types import ListType, RangeType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.evaluate import members
from ..._program.expr import Expr
from ..._program.notes import Line, Round, Shows, ShowsFrom, Weighs
from ..._program.values import Range, raw
from .at_once import AtOnce
from .boards import is_ray
from .choices import Choices
from .conditions import names_read
from .draws import Draws
from .expressions import Expressions
from .flow import Flow
from .laying import Laying
from .numbering import Numbering
from .places import Places
from .routines import Routines


class Statements:
    def __init__(self, expressions: Expressions, numbering: Numbering, explaining: bool, may_call: bool) -> None:
        self.expressions = expressions
        self.scope = expressions.scope
        self.b = expressions.b
        self.explaining = explaining
        self.flow = Flow(self.b)
        self.places = Places(expressions)
        self.draws = Draws(self.places, self.flow)
        self.routines = Routines(self.places, self.flow, self.block, may_call)
        self.choices = Choices(self.places, self.routines, numbering, explaining)

    def block(self, block: s.Block) -> None:
        outer = self.b.span
        if opening := self.flow.openings.pop(id(block), None):
            opening()
        with self.scope.binding(()):
            for statement in block:
                self.b.span = statement.span
                self.b.note(Line(statement.span))
                if self.explaining and isinstance(statement, s.Let | s.If | s.Assign | s.Transfer):
                    names = names_read(self.expressions, s.terms_of(statement))
                    self.b.note(Weighs(statement, tuple(names)), *names.values())
                with self.scope.steering(self.scope.plan.steers(statement) and not isinstance(statement, s.Choice)):
                    self._statement(statement)
        self.b.span = outer

    def _statement(self, statement: s.Statement) -> None:
        match statement:
            case s.Assign():
                self.places.assign(statement)
            case s.Let():
                self.places.let(statement)
            case s.Transfer():
                self.places.transfer(statement)
            case s.If():
                test = self.scope.scalar(statement.condition)
                self.b.branch(test, lambda: self.block(statement.then), lambda: self.block(statement.otherwise))
            case s.For():
                self._for(statement)
            case s.While():
                with self.b.open_ended() as loop:
                    self.b.leave(loop, x.not_(self.scope.scalar(statement.condition)))
                    self._loop_body(statement.body, loop)
            case s.Leave(whole_game=True):
                self.b.leave(self.flow.game)
            case s.Leave():
                self.flow.breaks[-1]()
            case s.Run():
                given = self.routines.run(statement.routine, [self.scope.snapshot(arg) for arg in statement.args])
                if statement.local:
                    self.scope.bound[statement.local] = given[0]
            case s.Return():
                self._return(statement)
            case s.AtOnce():
                AtOnce(self.expressions, self.flow, self.block).write(statement)
            case s.Lay():
                Laying(self.places, statement).write()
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

    def _return(self, statement: s.Return) -> None:
        leave, place, cancelled = self.flow.returns[-1]
        if statement.value and place:
            self.places.set(place, self.scope.value(statement.value))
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

        def turn(entry: Expr) -> None:
            if statement.local.name and is_in_play_itself and isinstance(things, Range):
                self.b.note(Round(statement.local.name), entry)
            with self.scope.binding([(statement.local, entry)]):
                self._loop_body(statement.body, whole)

        with self.b.once() as whole:
            if isinstance(things, Expr) and things.is_const and self._only_casts_a_ray(statement):
                for direction in members(things.lo):
                    turn(x.const(direction))
            else:
                self.scope.containers.walk(things, statement.source.type, turn)

    def _only_casts_a_ray(self, loop: s.For) -> bool:
        """With a constant direction, that takes a few operations."""
        inner = loop.body[0] if len(loop.body) == 1 else None
        if not (self.b.is_quiet and isinstance(inner, s.For) and is_ray(inner.source)):
            return False
        return t.is_local(inner.source.args[1], loop.local) and all(map(_is_plain, s.statements_in(inner.body)))

    def _for_ray(self, statement: s.For, ray: t.BuiltIn) -> None:
        b, boards, lanes, kind = self.b, self.expressions.boards, self.expressions.streams.lanes, ray.type.kind

        def turn(place: Expr, loop: ir.Loop) -> None:
            with self.scope.binding([(statement.local, place)]):
                self._loop_body(statement.body, loop)

        is_plain = b.is_quiet and all(map(_is_plain, s.statements_in(statement.body)))
        if not (is_plain and lanes.serve(kind) and (stretch := lanes.stretch(kind, turn))):
            with b.once() as whole:
                boards.each_on_ray(ray, lambda place: turn(place, whole))
            return
        start, direction = map(self.scope.held, ray.args)
        places = b.hold(boards.ray_as_a_set(kind, start, direction))
        beyond = boards.ray_as_a_set(kind, boards.nearest(places & stretch.stops, direction), direction)
        passed = b.hold(x.without(places, beyond))
        for var, added in stretch.added.items():
            b.assign(var, var | passed & added)

    def _show(self, statement: s.Show) -> None:
        what, audience, is_range = statement.what, statement.audience, isinstance(statement.what.type, RangeType)
        value = self.expressions.streams.listed(what) if is_range else self.scope.shared(what)
        seats = x.const((1 << self.expressions.players) - 1)
        if audience:
            seats = self.scope.held(audience) if audience.type.is_collection else x.bit(self.scope.held(audience))
        if isinstance(what, t.StateOf):
            self.b.note(ShowsFrom(what.field), self.places.of(what).holder)
        self.b.note(Shows(ListType(what.type.element) if is_range else what.type), raw(value), seats)


def _is_plain(statement: s.Statement) -> bool:
    """Whether it can be sketched, and leaves no trace of that."""
    is_break = isinstance(statement, s.Leave) and not statement.whole_game
    return is_break or isinstance(statement, s.Let | s.Assign | s.If | s.Transfer)
