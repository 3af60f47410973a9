"""Which locals the game can still read."""

from collections.abc import Sequence

from . import code as ir
from .expr import Area, Var
from .frames import cells_of
from .notes import Shows
from .program import Program
from .split import Blocks

Locals = frozenset[Var | Area]


class Liveness:
    def __init__(self, program: Program) -> None:
        self.program = program
        kept = frozenset(local for local in program.kept if not (isinstance(local, Var) and local.bookkeeping))
        solver = _Solver(program.blocks, kept)
        for frame in program.blocks.frames:
            solver.solve(frame.blocks)
        self.by_block = solver.live
        """Those of the block's own frame, at its start."""

    def at(self, memory: Sequence[int]) -> Locals:
        """Those of all the routines that are running."""
        if memory[ir.STOP] < 0:
            return frozenset()
        live = self.by_block[self.program.blocks.offers[memory[ir.STOP]]]
        for call in self.program.calls(memory):
            live |= self.by_block[call.back] | {call.callee.back}
        return live

    def without_dead_locals(self, memory: list[int], has_started: bool = True) -> list[int]:
        start = self.program.layout.frames_start
        cleaned = memory[:start] + [0] * (len(memory) - start)
        for local in self.at(memory) if has_started else ():
            cleaned[cells_of(local)] = memory[cells_of(local)]
        return cleaned


class _Solver:
    def __init__(self, blocks: Blocks, kept: Locals) -> None:
        self.blocks = blocks
        self.kept = kept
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
                case ir.Note() if not isinstance(statement.topic, Shows):
                    continue
                case ir.Fail():
                    live = frozenset()
                    continue
                case ir.Goto():
                    live = self.live[statement.block]
                case ir.Wait():
                    live = self.live[self.blocks.resumes[statement.stop]]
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
                self.read[statement] = self.kept.intersection(ir.inputs(statement))
            live |= self.read[statement]
        return live
