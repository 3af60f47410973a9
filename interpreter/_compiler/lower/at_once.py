"""Lowers `at once`. The seats run one by one, each from the opening state, and their changes are merged at the end."""

from collections.abc import Callable
from functools import partial

from ..._model import statements as s
from ..._model.types import INT, BagType, Field, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.evaluate import members
from ..._program.expr import Area, Expr
from ..._program.trace_events import Changes, LineRuns, Reveals
from .expressions import ExpressionLowerer
from .flow import Flow


class AtOnceLowerer:
    def __init__(self, expressions: ExpressionLowerer, flow: Flow, block: Callable[[s.Block], None]) -> None:
        assert expressions.layout.at_once
        self.expressions = expressions
        self.flow = flow
        self.block = block
        self.scope = expressions.scope
        self.b = expressions.b
        self.layout = expressions.layout
        self.at_once = expressions.layout.at_once

    def write(self, statement: s.AtOnce) -> None:
        b = self.b
        players = self.expressions.players
        seats = b.hold(self.scope.scalar(statement.source) & x.const((1 << players) - 1))
        b.count(0, x.const(players), self._save)
        b.members(seats, partial(self._turn, statement))
        b.store(self.at_once.seat, 0, 0)
        for field, rows in self.at_once.rows.items():
            b.members(seats, partial(self._merge, field, rows))
            b.emit(ir.Clear(rows, rows.size * rows.words))
        b.trace(Reveals())
        for field in (field for field in self.at_once.rows if not field.is_bookkeeping):
            holders = self.expressions.constants.in_play(field.holder) if field.holder else 1
            for holder in members(holders):  # consecutive, so that they are seen as one change
                b.trace(Changes(field, "at once"), x.const(holder))

    def _turn(self, statement: s.AtOnce, seat: Expr) -> None:
        b = self.b
        b.store(self.at_once.seat, 0, seat + 1)
        self.flow.is_at_once = True
        with self.scope.binding([(statement.local, seat)]), self.flow.stopping(None):
            self.block(statement.body)
        self.flow.is_at_once = False
        b.trace(LineRuns(statement.span))  # the seat sees its last change before that is put aside
        self._save(seat + 1)
        for field, rows in self.at_once.rows.items():
            area = self.layout.slots[field].area
            b.emit(ir.Copy(area, x.ZERO, rows, x.ZERO, x.const(area.size)))

    def _save(self, row: Expr) -> None:
        for field, rows in self.at_once.rows.items():
            area = self.layout.slots[field].area
            self.b.emit(ir.Copy(rows, row * area.size, area, x.ZERO, x.const(area.size)))

    def _merge(self, field: Field, rows: Area, seat: Expr) -> None:
        """Merges one seat's changes.

        Numbers, bags and sets take the difference. Only its owner can change any other.
        """
        b = self.b
        (area, stride, _) = self.layout.slots[field]
        type_ = field.type
        row = b.hold((seat + 1) * area.size)
        if not (type_ == INT or isinstance(type_, BagType | SetType)):
            size = stride * field.places_an_owner
            b.emit(ir.Copy(area, seat * size, rows, row + seat * size, x.const(size)))
            return

        def merge(cell: Expr) -> None:
            lo, hi = self.layout.bounds(type_)
            now, opening, own = (x.load(*at, lo, hi) for at in ((area, cell), (rows, cell), (rows, row + cell)))
            if isinstance(type_, SetType):
                b.store(area, cell, x.without(now, x.without(opening, own)) | x.without(own, opening))
            else:
                b.store(area, cell, b.limited(now + own - opening))

        b.count(0, x.const(area.size - 1), merge)
