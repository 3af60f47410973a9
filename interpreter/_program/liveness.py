"""Which of a frame's locals can still be read, at the start of each block."""

from . import code as ir
from .expr import Area, Var
from .notes import Shows
from .split import Blocks

Locals = frozenset[Var | Area]


def live_locals(blocks: Blocks, kept: Locals) -> list[Locals]:
    solver = _Solver(blocks, frozenset(local for local in kept if not (isinstance(local, Var) and local.bookkeeping)))
    for frame in blocks.frames:
        solver.solve(frame.blocks)
    return solver.live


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
