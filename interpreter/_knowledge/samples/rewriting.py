"""Rewrites a program so that it plays a row of answers through, and compares what one seat sees with a history.

Its memory is that of the game, then its own `Cells`, the history's numbers and the rows. It stops only where the rows
end or do not fit, and the game's own engines can go on from there.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..._program import code as ir
from ..._program import expr as x
from ..._program import notes
from ..._program.builder import Builder
from ..._program.expr import Expr, Var
from ..._program.program import Program
from .cells import ANSWER, PICKS_A_LINE, QUESTION, ROW, TOTAL, WEIGHT, WHEN, Cells
from .coding import HEAD, Codes
from .comparing import Comparing

_PATHS = (1 << 31) - 1
_LARGEST_ANSWER = 1 << 62


class Rewriting:
    def __init__(self, program: Program) -> None:
        self.original = program
        self.codes = Codes(program)
        self.cells = Cells(program, self.codes.places)
        self._comparing = Comparing(program, self.codes, self.cells, self._visibility)
        self._callees: dict[ir.Callee, ir.Callee] = {}
        self._loops: dict[ir.Loop, ir.Loop] = {}
        self._phases: dict[tuple[str, ...], int] = {}
        self._caller: ir.Callee | None = None
        self._instead: dict[Expr, Expr] = {x.OFFERED: x.lt(0, self.cells.total.value)}
        self._take = self._comparing.callee([0, 0, 0], self._take_the_answer)
        self.program = self._rewritten()

    def _rewritten(self) -> Program:
        blocks, code = self.original.blocks, list[ir.Code]()
        for callee in blocks.functions:
            if not callee.is_pure:
                cases = {case: self._code(body) for case, body in callee.cases.items()}
                self._callees[callee] = replace(callee, cases=cases, can_fail=True)
        asking = {block for stop, block in blocks.offers.items() if stop >= 0}
        for number, block in enumerate(blocks.code):
            self._caller = blocks.frame_of[number].callee
            code.append([*(self._written(self._read_the_answer) if number in asking else ()), *self._code(block)])
        functions = ir.callees_of([statement for block in code for statement in block])
        return replace(self.original, blocks=replace(blocks, code=code, functions=functions))

    def _written(self, write: Callable[[Builder], object]) -> ir.Code:
        write(b := self._comparing.builder())
        return b.code

    def _code(self, code: ir.Code) -> ir.Code:
        copied: ir.Code = []
        changed: list[notes.Changes] = []
        for statement in code:
            if isinstance(statement, ir.Note) and isinstance(statement.topic, notes.Changes):
                changed.append(statement.topic)
            elif changed:
                copied += self._comparing.sight_changes(changed)
                changed = []
            copied += self._statement(statement)
        return copied + self._comparing.sight_changes(changed)

    def _statement(self, statement: ir.Statement) -> ir.Code:
        match statement:
            case ir.Note():
                return self._written(partial(self._comparing.note, statement))
            case ir.Offer():
                return self._written(partial(self._offer, statement))
            case ir.Wait():
                return self._written(partial(self._wait, statement))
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
        if expr in self._instead or not expr.args:
            return self._instead.get(expr, expr)
        args = tuple(map(self._expr, expr.args))
        is_same = all(new is old for new, old in zip(args, expr.args, strict=True))
        return expr if is_same else Expr(expr.op, args, expr.lo, expr.hi, expr.area)

    def _visibility(self, query: ir.Code) -> ir.Callee:
        """A query holds its argument in a variable before it uses it, so only an `Assign` can name that."""
        self._instead[x.ARGUMENT] = argument = Var(x.ARGUMENT.lo, x.ARGUMENT.hi)
        return ir.Callee([argument], cases={0: self._code(query)}, is_pure=True, can_fail=True)

    def _read_the_answer(self, b: Builder) -> None:
        cells = self.cells
        cells.wanted.set(b, cells.at(cells.rows.value + cells.step.value * ROW + ANSWER, _LARGEST_ANSWER))
        cells.weight.set(b, 0)
        cells.total.set(b, 0)
        cells.ticks.set(b, x.load(ir.HEADER, ir.TICKS, 0, 1 << 60))

    def _offer(self, offer: ir.Offer, b: Builder) -> None:
        cells, (first, members) = self.cells, offer.exprs
        wanted = x.load(cells.area, cells.wanted.offset, -_LARGEST_ANSWER, _LARGEST_ANSWER - 1)
        if offer.is_outcome:
            cells.total.add(b, members)
            b.branch(x.eq(wanted, first), lambda: cells.weight.add(b, members))
            return
        cells.total.add(b, x.size(members))
        member, last = b.hold(wanted - first), members.hi.bit_length() - 1
        is_near = x.and_(x.le(0, member), x.le(member, last))
        b.branch(is_near, lambda: cells.weight.add(b, x.has(members, x.within(member, 0, last))))

    def _path(self, callee: ir.Callee | None) -> Expr:
        """Stands for the phases that the callers of a routine are in, since a history names those."""
        return x.load(self.cells.area, self.cells.paths[callee], 0, _PATHS) if callee else x.ZERO

    def _enter(self, call: ir.Enter, b: Builder) -> None:
        names = tuple(routine.name for routine in call.within if routine.role in ("phase", "step"))
        path = self._path(self._caller)
        if names:
            path = (path * 48_271 + (self._phases.setdefault(names, len(self._phases)) + 1)) % _PATHS
        b.store(self.cells.area, self.cells.paths[call.callee], path)

    def _wait(self, wait: ir.Wait, b: Builder) -> None:
        cells, program = self.cells, self.original
        if wait.stop < 0:
            cells.has_halted.set(b, 1)
            b.emit(wait)
            return
        stop, seat = program.stops[wait.stop], b.hold(wait.exprs[0])
        is_unseen = x.ne(seat, cells.viewer.value) if stop.secret else x.ZERO
        line = x.ZERO if wait.is_draw else x.choose(is_unseen, 0 if stop.continues or stop.apart else HEAD, HEAD)
        question = cells.question_of(self._path(self._caller), wait.stop, seat)
        b.store(ir.HEADER, ir.TICKS, cells.ticks.value if wait.is_draw else 0)
        b.emit(ir.Call(self._take, [x.ZERO, question, line, is_unseen], is_taken := Var(0, 1)))
        b.branch(is_taken, lambda: b.emit(ir.Goto(program.blocks.resumes[wait.stop])))
        b.emit(ir.Wait(wait.stop, seat))

    def _take_the_answer(self, b: Builder, question: Expr, line: Expr, picks: Expr) -> None:
        """Gives whether the next row answers this very question, with something that is on offer."""
        cells = self.cells
        row = b.hold(cells.rows.value + cells.step.value * ROW)
        when = b.hold(cells.cursor.value * PICKS_A_LINE + cells.picks.value)

        def halt() -> None:
            cells.question.set(b, question)
            cells.has_halted.set(b, 1)
            b.emit(ir.Return(x.ZERO))

        for is_amiss in (
            x.or_(x.ne(cells.slip.value, 0), x.le(cells.length.value, cells.step.value)),
            x.or_(x.ne(cells.at(row + WHEN, 1 << 62), when), x.ne(cells.at(row + QUESTION, 1 << 62), question)),
            x.eq(cells.weight.value, 0),
        ):
            b.branch(is_amiss, halt)
        b.store(cells.area, row + WEIGHT, cells.weight.value)
        b.store(cells.area, row + TOTAL, cells.total.value)
        b.store(ir.HEADER, ir.ANSWER, cells.at(row + ANSWER, _LARGEST_ANSWER))
        cells.step.add(b, x.ONE)
        cells.cursor.add(b, x.within(line, 0, HEAD))
        cells.picks.add(b, x.within(picks, 0, 1))
        b.emit(ir.Return(x.ONE))
