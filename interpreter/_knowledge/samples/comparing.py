"""Writes the code that takes the place of a program's notes. It does what a `Witness` does, and compares as it goes."""

from collections.abc import Callable, Sequence
from functools import partial

from ..._model.types import INT, BagType, Field, ListType, SetType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program import notes
from ..._program.builder import Builder
from ..._program.expr import Area, Expr, Var
from ..._program.program import Program
from ..._program.values import Bag, List
from .cells import FAR, Cells
from .coding import HEAD, REVEALED, Codes, is_wide

_Value = Expr | Bag | List
_Distance = Callable[[Expr], Expr]
"""Writes code that measures how far a value is from the line at a position."""
_LARGEST = 1 << 32


def _each(b: Builder, first: int, last: Expr, body: Callable[[Expr], object]) -> None:
    """A loop that the rules' limit on steps does not count."""
    loop = ir.Loop("range", var := Var(first, max(first, last.hi), changes=False), (x.const(first), last))
    with b.into(loop.blocks[0]):
        body(var)
    b.emit(loop)


def _apart(one: Expr, other: Expr) -> Expr:
    return x.greatest(one - other, other - one)


def _areas_read(code: ir.Code) -> set[Var | Area]:
    called = [case for callee in ir.callees_of(code) for case in callee.cases.values()]
    return {read for part in (code, *called) for statement in ir.walk(part) for read in ir.inputs(statement)}


class Comparing:
    """`as_callee` makes a routine of a query."""

    def __init__(self, program: Program, codes: Codes, cells: Cells, as_callee: Callable[[ir.Code], ir.Callee]) -> None:
        self.program = program
        self.codes = codes
        self.cells = cells
        self._as_callee = as_callee
        self._of_field: dict[Field, ir.Callee] = {}
        visibility = program.queries.visibility
        self._sight_reads = {
            field: _areas_read(visibility[field]) for field in program.rules.state if field in visibility
        }

    def builder(self) -> Builder:
        return Builder(self.program.rules.limits, self.program.rules.play.span)

    def callee(self, params: Sequence[int], write: Callable[..., object]) -> ir.Callee:
        """`params` has the greatest value of each, or 0 for any."""
        variables = [Var(0, most or 1 << 62, changes=False) for most in params]
        write(b := self.builder(), *variables)
        return ir.Callee(variables, cases={0: b.code}, can_fail=ir.can_fail(b.code))

    def note(self, note: ir.Note, b: Builder) -> None:
        cells, topic = self.cells, note.topic
        if isinstance(topic, notes.Changes):
            b.emit(ir.Call(self._compares(topic.field), [x.ZERO, note.exprs[0]]))
        elif isinstance(topic, notes.Reveals):
            told = partial(self._expect, b, REVEALED, partial(self._distance, b, INT, cells.picks.value))
            b.branch(x.lt(0, cells.picks.value), told)
            b.branch(x.eq(cells.slip.value, 0), lambda: cells.picks.set(b, 0))
        elif isinstance(topic, notes.Shows):
            shown, seats = note.exprs
            value = self._cells_of(topic.type, shown.area, *shown.args) if shown.op == "cells" else b.hold(shown)
            code, distance = self.codes.of_shown(topic.type), partial(self._distance, b, topic.type, value)
            is_left_out = x.without(x.within(cells.viewers.value, 0, (1 << self.program.players) - 1), seats)
            b.branch(x.eq(is_left_out, 0), partial(self._expect, b, code, distance))

    def sight_changes(self, changes: list[notes.Changes]) -> ir.Code:
        """After a statement: the places that it may have brought into sight, or out of it."""
        b, slots = self.builder(), [self.program.layout.slots[change.field] for change in changes]
        for field, read in self._sight_reads.items():
            if any(slot.area in read or slot.by_value in read for slot in slots):
                last = x.const(field.holders - 1)
                _each(b, 0, last, partial(self._call, b, self._compares(field)))
        return b.code

    def _call(self, b: Builder, callee: ir.Callee, holder: Expr) -> None:
        b.emit(ir.Call(callee, [x.ZERO, holder]))

    def _compares(self, field: Field) -> ir.Callee:
        if field not in self._of_field:
            self._of_field[field] = self.callee([field.holders], partial(self._compare, field))
        return self._of_field[field]

    def _compare(self, field: Field, b: Builder, holder: Expr) -> None:
        cells, type_, (area, stride, _) = self.cells, field.type, self.program.layout.slots[field]
        place = b.hold(holder + self.codes.first_place[field])
        latest = b.hold(cells.at(place + cells.latest))
        b.branch(x.lt(latest, 0), lambda: b.emit(ir.Return(x.ZERO)))
        if apart := self.program.layout.apart:
            seat = x.load(apart.seat, 0, 0, self.program.players)
            b.branch(x.and_(x.ne(seat, 0), x.ne(seat, cells.viewer.value + 1)), lambda: b.emit(ir.Return(x.ZERO)))
        value: _Value
        if isinstance(type_, BagType | ListType):
            value = self._cells_of(type_, area, b.hold(holder * stride), x.const(stride))
            size = value.total if isinstance(value, Bag) else value.length
        else:
            value = x.load(area, holder, *self.program.layout.bounds(type_))
            size = x.size(value) if type_.is_collection else x.le(0, value) if type_.optional else x.ZERO

        def tell(code: Expr, distance: _Distance) -> None:
            def unless_unchanged() -> None:
                b.branch(x.eq(distance(latest), 0), lambda: b.emit(ir.Return(x.ZERO)))

            b.branch(x.eq(cells.at(latest), code), unless_unchanged)
            b.store(cells.area, place + cells.latest, x.least(cells.cursor.value, cells.end.value - HEAD))
            self._expect(b, code, distance)

        b.branch(x.ne(cells.slip.value, 0), lambda: b.emit(ir.Return(x.ZERO)))
        b.branch(
            self._sees(b, field, holder),
            partial(tell, place * 2, partial(self._distance, b, type_, value)),
            partial(tell, place * 2 + 1, partial(self._distance, b, INT, size)),
        )

    def _cells_of(self, type_: Type, area: Area | None, start: Expr, count: Expr) -> Bag | List:
        assert area
        if isinstance(type_, BagType):
            return Bag(area, start, count.lo - 1, _LARGEST)
        return List(area, start, count.lo - 1, -_LARGEST, _LARGEST)

    def _sees(self, b: Builder, field: Field, holder: Expr) -> Expr:
        players = self.program.players
        viewers = x.within(self.cells.viewers.value, 0, (1 << players) - 1)
        if field.secrecy != "condition":
            owner = holder // field.places_an_owner
            return x.eq(viewers, x.bit(owner)) if field.secrecy == "owner" else x.const(field.secrecy == "everyone")
        condition, sees = self._as_callee(self.program.queries.visibility[field]), b.variable(1, 0, 1)
        ticks = b.hold(x.load(ir.HEADER, ir.TICKS, 0, 1 << 60))

        def ask(seat: Expr) -> None:
            b.emit(ir.Call(condition, [x.ZERO, holder * players + seat], sees))

        _each(b, 0, x.const(players - 1), lambda seat: b.branch(x.and_(sees, x.has(viewers, seat)), partial(ask, seat)))
        b.store(ir.HEADER, ir.TICKS, ticks)
        return sees

    def _expect(self, b: Builder, code: Expr | int, distance: _Distance) -> None:
        """Passes the line at the cursor if it says the same, and otherwise notes the slip."""
        cells = self.cells

        def compare() -> None:
            at = b.hold(cells.cursor.value)
            is_about_this = x.and_(x.lt(at, cells.end.value), x.eq(cells.at(at), code))
            b.branch(is_about_this, lambda: cells.slip.set(b, distance(at)), lambda: cells.slip.set(b, FAR))
            b.branch(x.eq(cells.slip.value, 0), lambda: cells.cursor.add(b, cells.at(at + 1) + HEAD))

        b.branch(x.eq(cells.slip.value, 0), compare)

    def _distance(self, b: Builder, type_: Type, value: _Value, at: Expr) -> Expr:
        """0 for the same value. Otherwise it is about the number of changes that would make it so."""
        count, told = self.cells.at(at + 1, _LARGEST), partial(self._told, at)
        if isinstance(value, List):
            distance = b.variable(_apart(value.length, count), 0, FAR)
            shorter = x.least(value.length, count)
            _each(b, 1, shorter, lambda n: b.assign(distance, distance + x.ne(value.entry(n), told(n - 1))))
            return distance
        if isinstance(value, Bag):
            common = b.variable(0, 0, FAR)

            def share(pair: Expr) -> None:
                b.assign(common, common + x.least(value.amount(told(pair * 2 - 1)), told(pair * 2)))

            _each(b, 1, x.within(count, 0, _LARGEST) // 2, share)
            return value.total + told(x.ZERO) - common * 2
        if is_wide(type_):
            common, last = b.variable(0, 0, FAR), len(type_.kind.items) - 1
            _each(b, 1, count, lambda n: b.assign(common, common + x.has(value, x.within(told(n - 1), 0, last))))
            return x.size(value) + count - common * 2
        if isinstance(type_, SetType):
            bits = x.load(self.cells.area, at + HEAD, *self.program.layout.bounds(type_))
            return x.size(x.without(value, bits)) + x.size(x.without(bits, value))
        return _apart(value, told(x.ZERO)) if type_ == INT else x.ne(value, told(x.ZERO))

    def _told(self, at: Expr, index: Expr) -> Expr:
        return self.cells.at(at + index + HEAD, _LARGEST)
