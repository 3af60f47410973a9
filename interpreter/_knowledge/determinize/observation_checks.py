"""Writes the code that replaces a program's trace events.

It observes as a `HistoryTracker` does, and compares as it goes.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ..._model.types import INT, BagType, Field, ListType, SetType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program import trace_events
from ..._program.builder import Builder
from ..._program.expr import Area, Expr, Var
from ..._program.program import Program
from ..._program.values import Bag, List
from ..._program.visibility import fixed_visibility
from .constraint_codes import HEAD, REVEALED, Codes, is_wide
from .registers import FAR, Registers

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


def _absolute_difference(one: Expr, other: Expr) -> Expr:
    return x.greatest(one - other, other - one)


def _areas_read(code: ir.Code) -> set[Var | Area]:
    called = [case for callee in ir.callees_of(code) for case in callee.cases.values()]
    return {read for part in (code, *called) for statement in ir.walk(part) for read in ir.inputs(statement)}


class ObservationChecks:
    """`as_callee` is a function that makes a callee of a query."""

    def __init__(
        self, program: Program, codes: Codes, registers: Registers, as_callee: Callable[[ir.Code], ir.Callee]
    ) -> None:
        self.program = program
        self.codes = codes
        self.registers = registers
        self._as_callee = as_callee
        self._of_field: dict[Field, ir.Callee] = {}
        visibility = program.queries.visibility
        self._visibility_reads = {
            field: _areas_read(visibility[field]) for field in program.rules.state if field in visibility
        }

    def builder(self) -> Builder:
        return Builder(self.program.rules.limits, self.program.rules.play.span)

    def callee(self, params: Sequence[int | None], write: Callable[..., object]) -> ir.Callee:
        """`params` has the greatest value of each parameter, or None if it has no bound."""
        variables = [Var(0, most or 1 << 62, changes=False) for most in params]
        write(b := self.builder(), *variables)
        return ir.Callee(variables, cases={0: b.code}, can_fail=ir.can_fail(b.code))

    def trace(self, trace: ir.Trace, b: Builder) -> None:
        registers = self.registers
        event = trace.topic
        if isinstance(event, trace_events.Changes):
            b.emit(ir.Call(self._compares(event.field), [x.ZERO, trace.exprs[0]]))
        elif isinstance(event, trace_events.Reveals):
            expect = partial(self._expect, b, REVEALED, partial(self._distance, b, INT, registers.picks.value))
            b.branch(x.lt(0, registers.picks.value), expect)
            b.branch(x.eq(registers.divergence.value, 0), lambda: registers.picks.set(b, 0))
        elif isinstance(event, trace_events.Shows):
            shown, seats = trace.exprs
            value = self._cells_of(event.type, shown.area, *shown.args) if shown.op == "cells" else b.hold(shown)
            code = self.codes.of_shown(event.type)
            distance = partial(self._distance, b, event.type, value)
            is_left_out = x.without(x.within(registers.viewers.value, 0, (1 << self.program.players) - 1), seats)
            b.branch(x.eq(is_left_out, 0), partial(self._expect, b, code, distance))

    def visibility_changes(self, changes: list[trace_events.Changes]) -> ir.Code:
        """The checks after a statement, for the state that it may have hidden or shown through a `seen_by`."""
        b = self.builder()
        slots = [self.program.layout.slots[change.field] for change in changes]
        for field, read in self._visibility_reads.items():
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
        registers = self.registers
        type_ = field.type
        (area, stride, _) = self.program.layout.slots[field]
        ref = b.hold(holder + self.codes.first_ref[field])
        latest = b.hold(registers.at(ref + registers.latest))
        b.branch(x.lt(latest, 0), lambda: b.emit(ir.Return(x.ZERO)))
        if at_once := self.program.layout.at_once:
            seat = x.load(at_once.seat, 0, 0, self.program.players)
            b.branch(x.and_(x.ne(seat, 0), x.ne(seat, registers.viewer.value + 1)), lambda: b.emit(ir.Return(x.ZERO)))
        value: _Value
        if isinstance(type_, BagType | ListType):
            value = self._cells_of(type_, area, b.hold(holder * stride), x.const(stride))
            size = value.total if isinstance(value, Bag) else value.length
        else:
            value = x.load(area, holder, *self.program.layout.bounds(type_))
            if type_.is_collection:
                size = x.size(value)
            elif type_.optional:
                size = x.le(0, value)
            else:
                size = x.ZERO

        def observe(code: Expr, distance: _Distance) -> None:
            def unless_unchanged() -> None:
                b.branch(x.eq(distance(latest), 0), lambda: b.emit(ir.Return(x.ZERO)))

            b.branch(x.eq(registers.at(latest), code), unless_unchanged)
            b.store(registers.area, ref + registers.latest, x.least(registers.cursor.value, registers.end.value - HEAD))
            self._expect(b, code, distance)

        b.branch(x.ne(registers.divergence.value, 0), lambda: b.emit(ir.Return(x.ZERO)))
        b.branch(
            self._sees(b, field, holder),
            partial(observe, ref * 2, partial(self._distance, b, type_, value)),
            partial(observe, ref * 2 + 1, partial(self._distance, b, INT, size)),
        )

    def _cells_of(self, type_: Type, area: Area | None, start: Expr, count: Expr) -> Bag | List:
        assert area
        if isinstance(type_, BagType):
            return Bag(area, start, count.lo - 1, _LARGEST)
        return List(area, start, count.lo - 1, -_LARGEST, _LARGEST)

    def _sees(self, b: Builder, field: Field, holder: Expr) -> Expr:
        players = self.program.players
        viewers = x.within(self.registers.viewers.value, 0, (1 << players) - 1)
        if fixed := fixed_visibility(field, x.eq(viewers, x.bit(holder // field.places_an_owner))):
            return fixed
        condition = self._as_callee(self.program.queries.visibility[field])
        sees = b.variable(1, 0, 1)
        ticks = b.hold(x.load(ir.HEADER, ir.TICKS, 0, 1 << 60))

        def ask(seat: Expr) -> None:
            b.emit(ir.Call(condition, [x.ZERO, holder * players + seat], sees))

        _each(b, 0, x.const(players - 1), lambda seat: b.branch(x.and_(sees, x.has(viewers, seat)), partial(ask, seat)))
        b.store(ir.HEADER, ir.TICKS, ticks)
        return sees

    def _expect(self, b: Builder, code: Expr | int, distance: _Distance) -> None:
        """Advances the cursor if the line there matches, and otherwise records the divergence."""
        registers = self.registers

        def compare() -> None:
            at = b.hold(registers.cursor.value)
            is_about_this = x.and_(x.lt(at, registers.end.value), x.eq(registers.at(at), code))
            b.branch(
                is_about_this,
                lambda: registers.divergence.set(b, distance(at)),
                lambda: registers.divergence.set(b, FAR),
            )
            b.branch(x.eq(registers.divergence.value, 0), lambda: registers.cursor.add(b, registers.at(at + 1) + HEAD))

        b.branch(x.eq(registers.divergence.value, 0), compare)

    def _distance(self, b: Builder, type_: Type, value: _Value, at: Expr) -> Expr:
        """0 if the value matches the line at `at`. Otherwise it is roughly the number of edits between them."""
        count = self.registers.at(at + 1, _LARGEST)
        line_value = partial(self._line_value, at)
        if isinstance(value, List):
            distance = b.variable(_absolute_difference(value.length, count), 0, FAR)
            shorter = x.least(value.length, count)
            _each(b, 1, shorter, lambda n: b.assign(distance, distance + x.ne(value.entry(n), line_value(n - 1))))
            return distance
        if isinstance(value, Bag):
            common = b.variable(0, 0, FAR)

            def share(pair: Expr) -> None:
                b.assign(common, common + x.least(value.amount(line_value(pair * 2 - 1)), line_value(pair * 2)))

            _each(b, 1, x.within(count, 0, _LARGEST) // 2, share)
            return value.total + line_value(x.ZERO) - common * 2
        if is_wide(type_):
            common = b.variable(0, 0, FAR)
            last = len(type_.kind.items) - 1
            _each(b, 1, count, lambda n: b.assign(common, common + x.has(value, x.within(line_value(n - 1), 0, last))))
            return x.size(value) + count - common * 2
        if isinstance(type_, SetType):
            bits = x.load(self.registers.area, at + HEAD, *self.program.layout.bounds(type_))
            return x.size(x.without(value, bits)) + x.size(x.without(bits, value))
        return _absolute_difference(value, line_value(x.ZERO)) if type_ == INT else x.ne(value, line_value(x.ZERO))

    def _line_value(self, at: Expr, index: Expr) -> Expr:
        return self.registers.at(at + index + HEAD, _LARGEST)
