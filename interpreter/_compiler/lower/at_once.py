"""Lowers `at once`. The seats go one by one, each from the opening state, and their changes are joined at the end."""

from collections.abc import Callable
from functools import partial

from ..._model import statements as s
from ..._model.types import INT, BagType, Field, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.evaluate import members
from ..._program.expr import Area, Expr
from ..._program.notes import Changes, Line, Reveals
from .expressions import Expressions
from .flow import Flow


class AtOnce:
    def __init__(self, expressions: Expressions, flow: Flow, block: Callable[[s.Block], None]) -> None:
        assert expressions.layout.apart
        self.expressions = expressions
        self.flow = flow
        self.block = block
        self.scope = expressions.scope
        self.b = expressions.b
        self.layout = expressions.layout
        self.apart = expressions.layout.apart

    def write(self, statement: s.AtOnce) -> None:
        b, players = self.b, self.expressions.players
        seats = b.hold(self.scope.scalar(statement.source) & x.const((1 << players) - 1))
        b.count(0, x.const(players), self._save)
        b.members(seats, partial(self._turn, statement))
        b.store(self.apart.seat, 0, 0)
        for field, rows in self.apart.rows.items():
            b.members(seats, partial(self._join, field, rows))
            b.emit(ir.Clear(rows, rows.size * rows.words))
        b.note(Reveals())
        for field in self.apart.rows:
            holders = self.expressions.constants.in_play(field.holder) if field.holder else 1
            for holder in members(holders):  # side by side, so that they are seen as one change
                b.note(Changes(field, "at once"), x.const(holder))

    def _turn(self, statement: s.AtOnce, seat: Expr) -> None:
        b = self.b
        b.store(self.apart.seat, 0, seat + 1)
        self.flow.is_apart = True
        with self.scope.binding([(statement.local, seat)]):
            self.block(statement.body)
        self.flow.is_apart = False
        b.note(Line(statement.span))  # the seat sees its last change before that is put aside
        self._save(seat + 1)
        for field, rows in self.apart.rows.items():
            area = self.layout.slots[field].area
            b.emit(ir.Copy(area, x.ZERO, rows, x.ZERO, x.const(area.size)))

    def _save(self, row: Expr) -> None:
        for field, rows in self.apart.rows.items():
            area = self.layout.slots[field].area
            self.b.emit(ir.Copy(rows, row * area.size, area, x.ZERO, x.const(area.size)))

    def _join(self, field: Field, rows: Area, seat: Expr) -> None:
        """Numbers, bags and sets take what the seat changed. Anything else only its owner can have changed."""
        b, (area, stride, _), type_ = self.b, self.layout.slots[field], field.type
        row = b.hold((seat + 1) * area.size)
        if not (type_ == INT or isinstance(type_, BagType | SetType)):
            size = stride * field.places_an_owner
            b.emit(ir.Copy(area, seat * size, rows, row + seat * size, x.const(size)))
            return

        def join(cell: Expr) -> None:
            lo, hi = self.layout.bounds(type_)
            now, opening, own = (x.load(*at, lo, hi) for at in ((area, cell), (rows, cell), (rows, row + cell)))
            if isinstance(type_, SetType):
                b.store(area, cell, x.without(now, x.without(opening, own)) | x.without(own, opening))
            else:
                b.store(area, cell, b.limited(now + own - opening))

        b.count(0, x.const(area.size - 1), join)
