"""Turns coroutines into a state machine: splits structured code into blocks, at its yield points and coroutine calls.

Code that has neither stays structured, which is what makes the generated Python fast.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from . import code as ir
from .code import Callee, Code, Statement
from .expr import Area, Expr, Var, bit, end_member, eq, lt, within, without

# CPython refuses more than 20 loops or 100 blocks inside one another.
_MOST_LOOPS = 16
_MOST_LEVELS = 45
_MOST_OPEN_BRANCHES = 10
LARGEST_BLOCK = 1_500
"""In statements. LLVM's time grows faster than the size of a function, and a block is never divided among functions."""


class Frame(NamedTuple):
    """The blocks of `play`, whose callee is None, or of one case of a coroutine. The first block is its entry."""

    callee: Callee | None
    blocks: range


class SavedCells(NamedTuple):
    """Where a recursive frame saves the `cells` of its previous activation: in one row of `stack`."""

    cells: Area
    stack: Area
    row_size: int


class LoopProgress(NamedTuple):
    """A counted loop's position.

    `coming` is its next number or, if there is no `last`, the set of members still to come.
    """

    coming: Var
    last: Expr | None


@dataclass
class Blocks:
    """A program as a state machine. Block 0 starts the game."""

    code: list[Code] = field(default_factory=list)
    enclosing: list[frozenset[Statement]] = field(default_factory=list)
    """For each block, the branches and loops that enclosed its code before the split."""
    loops: list[tuple[ir.Loop, ...]] = field(default_factory=list)
    """For each block, the enclosing loops that can repeat, the outermost first."""
    frames: list[Frame] = field(default_factory=list)
    """Each frame comes before those that it calls."""
    frame_of: list[Frame] = field(default_factory=list)
    offers: dict[int, int] = field(default_factory=dict)
    """For each yield point, the block that lists its legal moves."""
    resumes: dict[int, int] = field(default_factory=dict)
    """For each yield point, the block that runs once it is answered."""
    entries: dict[Callee, dict[int, int]] = field(default_factory=dict)
    """The first block of each case."""
    calls: dict[int, ir.Enter] = field(default_factory=dict)
    """For each block that a coroutine returns to, the call before it."""
    saved: dict[Frame, list[SavedCells]] = field(default_factory=dict)
    """For each recursive frame, one run of saved cells for each width of cell."""
    functions: list[Callee] = field(default_factory=list)
    """The callees that are not coroutines, each after those that it calls."""
    progress: dict[ir.Loop, LoopProgress] = field(default_factory=dict)
    """The position of each counted loop that was split."""


def split(code: Code, game: ir.Loop) -> Blocks:
    """Splits the code and its coroutines into blocks. To leave the loop `game` is to end the game."""
    callees = ir.callees_of(code)
    splitter = _Splitter(game)
    blocks = splitter.blocks
    splitter.frame(None, code)
    for callee in reversed(callees):
        if callee.is_coroutine:
            cases = callee.cases.items()
            blocks.entries[callee] = {case: splitter.frame(callee, [*body, ir.GoBack(callee)]) for case, body in cases}
    blocks.functions = [callee for callee in callees if not callee.is_coroutine]
    return blocks


def is_too_deep(code: Code) -> bool:
    """Whether the code is nested too deeply to be one Python function."""
    splitter = _Splitter()
    return any(splitter.shape(statement).is_too_deep for statement in code)


class _Shape(NamedTuple):
    """Whether a statement has to be split, its nesting depth in loops and in all blocks, and its size."""

    must_split: bool
    loops: int
    levels: int
    size: int

    @property
    def is_too_deep(self) -> bool:
        return self.loops > _MOST_LOOPS or self.levels > _MOST_LEVELS


_PLAIN = _Shape(False, 0, 0, 1)
_SPLIT = _Shape(True, 0, 0, 1)


class _Splitter:
    def __init__(self, game: ir.Loop | None = None) -> None:
        self.game = game
        self.blocks = Blocks()
        self.exits: dict[ir.Loop, int] = {}
        self.enclosing = frozenset[Statement]()
        self.loops: tuple[ir.Loop, ...] = ()
        self.shapes: dict[Statement, _Shape] = {}
        self.room = LARGEST_BLOCK
        """How many more statements the current block may take."""

    def frame(self, callee: Callee | None, code: Code) -> int:
        first = self.new_block()
        self.sequence(code, self.start_block(first), 0)
        self.blocks.frames.append(frame := Frame(callee, range(first, len(self.blocks.code))))
        self.blocks.frame_of += [frame] * len(frame.blocks)
        return first

    def new_block(self) -> int:
        self.blocks.code.append([])
        self.blocks.enclosing.append(self.enclosing)
        self.blocks.loops.append(self.loops)
        return len(self.blocks.code) - 1

    def start_block(self, block: int) -> Code:
        self.room = LARGEST_BLOCK
        return self.blocks.code[block]

    def shape(self, statement: Statement) -> _Shape:
        if not statement.blocks:
            return _SPLIT if ir.ends_a_block(statement) else _PLAIN
        if statement not in self.shapes:
            inner = [self.shape(child) for block in statement.blocks for child in block] or [_PLAIN]
            must_split, loops, levels, sizes = zip(*inner, strict=True)
            own_loops = 1 if isinstance(statement, ir.Loop) else 0
            self.shapes[statement] = _Shape(any(must_split), max(loops) + own_loops, max(levels) + 1, sum(sizes) + 1)
        return self.shapes[statement]

    def jump_to(self, into: Code, block: int) -> Code:
        into.append(ir.Goto(block))
        return self.start_block(block)

    def sequence(self, code: Code, into: Code, depth: int) -> Code:
        """Appends the code to `into`, and returns the list to which the next statement belongs."""
        for statement in code:
            shape = self.shape(statement)
            if not (shape.must_split or shape.is_too_deep or shape.size > LARGEST_BLOCK):
                if shape.size > self.room:
                    into = self.jump_to(into, self.new_block())
                    depth = 0
                self.room -= shape.size
                into.append(self.with_exits(statement))
                continue
            if isinstance(statement, ir.BeginYield):
                self.blocks.offers[statement.yield_point] = block = self.new_block()
                into = self.jump_to(into, block)
            elif isinstance(statement, ir.Yield):
                into.append(statement)
                self.blocks.resumes[statement.yield_point] = block = self.new_block()
                into = self.start_block(block)
            elif isinstance(statement, ir.Call):
                block = self.new_block()
                self.blocks.calls[block] = enter = ir.Enter(statement, block)
                into.append(enter)
                into = self.start_block(block)
            elif isinstance(statement, ir.Loop):
                into = self.loop(statement, into)
            else:
                if depth > _MOST_OPEN_BRANCHES:
                    into = self.jump_to(into, self.new_block())
                    depth = 0
                into = self.branch(statement, into, depth)
            depth = 0
        return into

    def branch(self, statement: Statement, into: Code, depth: int) -> Code:
        into.append(branch := ir.If(statement.exprs[0], [], []))
        join = self.new_block()
        room = self.room // 2
        self.enclosing |= {branch}
        for old, new in zip(statement.blocks, branch.blocks, strict=True):
            self.room = max(room, LARGEST_BLOCK // 10)
            self.sequence(old, new, depth + 1).append(ir.Goto(join))
        self.enclosing = self.blocks.enclosing[join]
        return self.start_block(join)

    def with_exits(self, statement: Statement) -> Statement:
        if isinstance(statement, ir.Break) and statement.loop in self.exits:
            return ir.Goto(self.exits[statement.loop], None if statement.loop is self.game else statement.loop)
        for block in statement.blocks:
            block[:] = map(self.with_exits, block)
        return statement

    def loop(self, loop: ir.Loop, into: Code) -> Code:
        self.exits[loop] = after = self.new_block()
        self.enclosing |= {loop}
        self.loops += (loop,) if loop.over != "once" else ()
        head = self.new_block()
        body = loop.blocks[0]
        var = loop.var
        if var and loop.over == "range":
            first, last = loop.exprs
            counter = Var(first.lo, max(first.hi, last.hi + 1))
            into.append(ir.Assign(counter, first))
            if not last.is_const:
                into.append(ir.Assign(kept_last := Var(last.lo, last.hi), last))
                last = kept_last
            self.blocks.progress[loop] = LoopProgress(counter, last)
            start = [ir.Assign(var, within(counter, var.lo, var.hi)), ir.Assign(counter, counter + 1)]
            body = [ir.If(lt(last, counter), [ir.Goto(after, loop)], []), *start, *body]
        elif var:
            into.append(ir.Assign(rest := Var(0, loop.exprs[0].hi), loop.exprs[0]))
            self.blocks.progress[loop] = LoopProgress(rest, None)
            start = [ir.Assign(var, end_member(rest, "lowest")), ir.Assign(rest, without(rest, bit(var)))]
            body = [ir.If(eq(rest, 0), [ir.Goto(after, loop)], []), *start, *body]
        self.sequence(body, self.jump_to(into, head), 0).append(ir.Goto(after if loop.over == "once" else head))
        self.enclosing = self.blocks.enclosing[after]
        self.loops = self.blocks.loops[after]
        return self.start_block(after)
