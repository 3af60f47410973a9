"""Liveness analysis: which locals in the state the game can still read."""

from collections.abc import Sequence

from . import code as ir
from .coroutines import Blocks, Frame, SavedCells
from .expr import Area, Var, shape_of
from .program import Program
from .trace_events import Shows

Locals = frozenset[Var | Area]


class Liveness:
    def __init__(self, program: Program) -> None:
        self.program = program
        frame_locals = frozenset(
            local for local in program.frame_locals if not (isinstance(local, Var) and local.bookkeeping)
        )
        solver = _Solver(program.blocks, frame_locals)
        for frame in program.blocks.frames:
            solver.solve(frame.blocks)
        self.by_block = solver.live
        """The live locals at the start of each block, of the block's own frame only."""

    def at(self, memory: Sequence[int]) -> list[tuple[Var | Area, int]]:
        """The live locals of all running routines, each with its current address, which may be
        on the recursion stack.
        """
        if memory[ir.YIELD_POINT] < 0:
            return []
        blocks = self.program.blocks
        calls = self.program.calls(memory)
        running = [*(call.back for call in calls), blocks.offers[memory[ir.YIELD_POINT]]]
        depth = sum(blocks.frame_of[block] in blocks.saved for block in running)
        rows: dict[Frame, int] = {}
        found: list[tuple[Var | Area, int]] = []
        for block in reversed(running):
            frame = blocks.frame_of[block]
            back = [frame.callee.back] if frame.callee and frame not in blocks.saved else []
            saved = blocks.saved[frame] if frame in rows else []
            found += [(local, _address(local, saved, rows.get(frame, 0))) for local in (*self.by_block[block], *back)]
            if frame in blocks.saved:
                rows[frame] = depth = depth - 1
        return found

    def without_dead_locals(self, memory: list[int]) -> list[int]:
        start = self.program.layout.frames_start
        cleaned = memory[:start] + [0] * (len(memory) - start)
        for local, address in self.at(memory):
            size, words = shape_of(local)
            cleaned[address : address + size * words] = memory[address : address + size * words]
        return cleaned


def _address(local: Var | Area, saved: list[SavedCells], row: int) -> int:
    address = local.address or 0
    for cells, stack, row_size in saved:
        if 0 <= (offset := address - (cells.address or 0)) < cells.size * cells.words:
            return (stack.address or 0) + row * row_size * cells.words + offset
    return address


class _Solver:
    """Backward data-flow analysis, iterated to a fixed point."""

    def __init__(self, blocks: Blocks, frame_locals: Locals) -> None:
        self.blocks = blocks
        self.frame_locals = frame_locals
        self.live: list[Locals] = [frozenset()] * len(blocks.code)
        self.after: dict[ir.Loop, Locals] = {}
        self.read: dict[ir.Statement, Locals] = {}

    def solve(self, numbers: range) -> None:
        has_changed = True
        while has_changed:
            has_changed = False
            for number in reversed(numbers):
                live = self.before(self.blocks.code[number], frozenset())
                has_changed = has_changed or live != self.live[number]
                self.live[number] = live

    def before(self, code: ir.Code, live: Locals) -> Locals:
        for statement in reversed(code):
            match statement:
                case ir.Trace() if not isinstance(statement.topic, Shows):
                    continue
                case ir.Fail():
                    live = frozenset()
                    continue
                case ir.Goto():
                    live = self.live[statement.block]
                case ir.Yield():
                    live = self.live[self.blocks.resumes[statement.yield_point]]
                case ir.Enter():
                    live = self.live[statement.back]
                case ir.Break():
                    live = self.after[statement.loop]
                case ir.Loop():
                    self.after[statement] = live
                    live |= self.before(statement.blocks[0], live) - {statement.var}
                case ir.If():
                    live = self.before(statement.blocks[0], live) | self.before(statement.blocks[1], live)
                case ir.Assign() | ir.Random() | ir.Clear() | ir.Call():
                    live -= {statement.written}
            if statement not in self.read:
                self.read[statement] = self.frame_locals.intersection(ir.inputs(statement))
            live |= self.read[statement]
        return live
