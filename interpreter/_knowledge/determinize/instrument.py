"""Instruments a program, so that it plays a trajectory through and compares what one seat sees with a history.

Its memory is the game's, followed by its `Registers`, the encoded history and the trajectory's rows. It yields only
where the rows end or do not match, and the game's own engines can go on from there.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..._program import code as ir
from ..._program import expr as x
from ..._program import trace_events
from ..._program.builder import Builder
from ..._program.expr import Expr, Var
from ..._program.program import Program
from .constraint_codes import HEAD, Codes
from .observation_checks import ObservationChecks
from .registers import ANSWER, PICKS_PER_LINE, REQUEST, ROW, TOTAL, WEIGHT, WHEN, Registers

_PATHS = (1 << 31) - 1
_LARGEST_ANSWER = 1 << 62


class InstrumentedProgram:
    def __init__(self, program: Program) -> None:
        self.original = program
        self.codes = Codes(program)
        self.registers = Registers(program, self.codes.ref_count)
        self._checks = ObservationChecks(program, self.codes, self.registers, self._visibility)
        self._callees: dict[ir.Callee, ir.Callee] = {}
        self._loops: dict[ir.Loop, ir.Loop] = {}
        self._phases: dict[tuple[str, ...], int] = {}
        self._caller: ir.Callee | None = None
        self._replacements: dict[Expr, Expr] = {x.ANY_LEGAL_MOVE: x.lt(0, self.registers.total.value)}
        self._take = self._checks.callee([None, None, None], self._take_the_answer)
        self.program = self._rewritten()

    def _rewritten(self) -> Program:
        blocks = self.original.blocks
        code: list[ir.Code] = []
        for callee in blocks.functions:
            if not callee.is_pure:
                cases = {case: self._code(body) for case, body in callee.cases.items()}
                self._callees[callee] = replace(callee, cases=cases, can_fail=True)
        move_blocks = {block for yield_point, block in blocks.offers.items() if yield_point >= 0}
        for number, block in enumerate(blocks.code):
            self._caller = blocks.frame_of[number].callee
            code.append([*(self._written(self._read_the_answer) if number in move_blocks else ()), *self._code(block)])
        functions = ir.callees_of([statement for block in code for statement in block])
        return replace(self.original, blocks=replace(blocks, code=code, functions=functions))

    def _written(self, write: Callable[[Builder], object]) -> ir.Code:
        write(b := self._checks.builder())
        return b.code

    def _code(self, code: ir.Code) -> ir.Code:
        copied: ir.Code = []
        changed: list[trace_events.Changes] = []
        for statement in code:
            if isinstance(statement, ir.Trace) and isinstance(statement.topic, trace_events.Changes):
                changed.append(statement.topic)
            elif changed:
                copied += self._checks.visibility_changes(changed)
                changed = []
            copied += self._statement(statement)
        return copied + self._checks.visibility_changes(changed)

    def _statement(self, statement: ir.Statement) -> ir.Code:
        match statement:
            case ir.Trace():
                return self._written(partial(self._checks.trace, statement))
            case ir.AddLegalMoves():
                return self._written(partial(self._match_answer, statement))
            case ir.Yield():
                return self._written(partial(self._yield, statement))
            case ir.Enter():
                return [*self._written(partial(self._enter, statement)), statement]
            case ir.Call() if statement.callee in self._callees:
                return [ir.Call(self._callees[statement.callee], statement.exprs, statement.var)]
            case ir.If():
                return [ir.If(self._expr(statement.exprs[0]), *map(self._code, statement.blocks))]
            case ir.Loop():
                loop = self._loops[statement] = ir.Loop(statement.over, statement.var, statement.exprs)
                loop.blocks[0].extend(self._code(statement.blocks[0]))
                return [loop]
            case ir.Break():
                return [ir.Break(self._loops[statement.loop])]
            case ir.Assign():
                return [ir.Assign(statement.var, self._expr(statement.exprs[0]))]
        return [statement]

    def _expr(self, expr: Expr) -> Expr:
        if expr in self._replacements or not expr.args:
            return self._replacements.get(expr, expr)
        args = tuple(map(self._expr, expr.args))
        is_same = all(new is old for new, old in zip(args, expr.args, strict=True))
        return expr if is_same else Expr(expr.op, args, expr.lo, expr.hi, expr.area)

    def _visibility(self, query: ir.Code) -> ir.Callee:
        """Makes a callee of a query. A query first copies its argument to a variable, so only an `Assign` reads it."""
        self._replacements[x.ARGUMENT] = argument = Var(x.ARGUMENT.lo, x.ARGUMENT.hi)
        return ir.Callee([argument], cases={0: self._code(query)}, is_pure=True, can_fail=True)

    def _read_the_answer(self, b: Builder) -> None:
        registers = self.registers
        registers.wanted.set(
            b, registers.at(registers.rows.value + registers.step.value * ROW + ANSWER, _LARGEST_ANSWER)
        )
        registers.weight.set(b, 0)
        registers.total.set(b, 0)
        registers.ticks.set(b, x.load(ir.HEADER, ir.TICKS, 0, 1 << 60))

    def _match_answer(self, statement: ir.AddLegalMoves, b: Builder) -> None:
        registers = self.registers
        (first, members) = statement.exprs
        wanted = x.load(registers.area, registers.wanted.offset, -_LARGEST_ANSWER, _LARGEST_ANSWER - 1)
        if statement.is_outcome:
            registers.total.add(b, members)
            b.branch(x.eq(wanted, first), lambda: registers.weight.add(b, members))
            return
        registers.total.add(b, x.size(members))
        member = b.hold(wanted - first)
        last = members.hi.bit_length() - 1
        is_near = x.and_(x.le(0, member), x.le(member, last))
        b.branch(is_near, lambda: registers.weight.add(b, x.has(members, x.within(member, 0, last))))

    def _path(self, callee: ir.Callee | None) -> Expr:
        """A hash of the phases that a routine's callers are in. A history names those phases, so they have to match."""
        return x.load(self.registers.area, self.registers.paths[callee], 0, _PATHS) if callee else x.ZERO

    def _enter(self, call: ir.Enter, b: Builder) -> None:
        names = tuple(routine.name for routine in call.within if routine.role in ("phase", "step"))
        path = self._path(self._caller)
        if names:
            path = (path * 48_271 + (self._phases.setdefault(names, len(self._phases)) + 1)) % _PATHS
        b.store(self.registers.area, self.registers.paths[call.callee], path)

    def _yield(self, statement: ir.Yield, b: Builder) -> None:
        registers = self.registers
        program = self.original
        if statement.yield_point < 0:
            registers.has_halted.set(b, 1)
            b.emit(statement)
            return
        yield_point = program.yield_points[statement.yield_point]
        seat = b.hold(statement.exprs[0])
        is_unseen = x.ne(seat, registers.viewer.value) if yield_point.secret else x.ZERO
        unseen_line = 0 if yield_point.continues or yield_point.apart else HEAD
        line = x.ZERO if statement.is_draw else x.choose(is_unseen, unseen_line, HEAD)
        request = registers.request_of(self._path(self._caller), statement.yield_point, seat)
        b.store(ir.HEADER, ir.TICKS, registers.ticks.value if statement.is_draw else 0)
        b.emit(ir.Call(self._take, [x.ZERO, request, line, is_unseen], is_taken := Var(0, 1)))
        b.branch(is_taken, lambda: b.emit(ir.Goto(program.blocks.resumes[statement.yield_point])))
        b.emit(ir.Yield(statement.yield_point, seat))

    def _take_the_answer(self, b: Builder, request: Expr, line: Expr, picks: Expr) -> None:
        """Writes a function that takes the next row if it is a legal answer to this very
        request, and returns whether it did.
        """
        registers = self.registers
        row = b.hold(registers.rows.value + registers.step.value * ROW)
        when = b.hold(registers.cursor.value * PICKS_PER_LINE + registers.picks.value)

        def halt() -> None:
            registers.request.set(b, request)
            registers.has_halted.set(b, 1)
            b.emit(ir.Return(x.ZERO))

        for is_amiss in (
            x.or_(x.ne(registers.divergence.value, 0), x.le(registers.length.value, registers.step.value)),
            x.or_(x.ne(registers.at(row + WHEN, 1 << 62), when), x.ne(registers.at(row + REQUEST, 1 << 62), request)),
            x.eq(registers.weight.value, 0),
        ):
            b.branch(is_amiss, halt)
        b.store(registers.area, row + WEIGHT, registers.weight.value)
        b.store(registers.area, row + TOTAL, registers.total.value)
        b.store(ir.HEADER, ir.ANSWER, registers.at(row + ANSWER, _LARGEST_ANSWER))
        registers.step.add(b, x.ONE)
        registers.cursor.add(b, x.within(line, 0, HEAD))
        registers.picks.add(b, x.within(picks, 0, 1))
        b.emit(ir.Return(x.ONE))
