"""Cuts structured code into blocks at its stops and its framed calls.

Code without either stays structured, which is what makes generated Python fast.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from . import code as ir
from .code import Callee, Code, Statement
from .expr import Area, Expr, Var, bit, end_member, eq, lt, within, without

# CPython refuses more than 20 loops or 100 blocks inside one another.
_MOST_LOOPS, _MOST_LEVELS, _MOST_OPEN_BRANCHES = 16, 45, 10
LARGEST_BLOCK = 1_500
"""In statements. LLVM's time grows faster than the size of a function, and a block is never divided among functions."""


class Frame(NamedTuple):
    """The blocks of `play`, whose callee is None, or of one case of a framed callee. The first is its entry."""

    callee: Callee | None
    blocks: range


class Saved(NamedTuple):
    """Where a chained frame keeps those of its `cells` that belong to the run of it before: in a row of the stack."""

    cells: Area
    stack: Area
    row_size: int


class Progress(NamedTuple):
    """How far a loop has got: its next number and its `last`; or, with no `last`, the set that is still to come."""

    coming: Var
    last: Expr | None


@dataclass
class Blocks:
    """A program cut at its stops. Block 0 starts the game."""

    code: list[Code] = field(default_factory=list)
    within: list[frozenset[Statement]] = field(default_factory=list)
    """For each block, the branches and loops that it was cut out of."""
    loops: list[tuple[ir.Loop, ...]] = field(default_factory=list)
    """Those of them that can go round, the outermost first."""
    frames: list[Frame] = field(default_factory=list)
    """Each comes before those that it calls."""
    frame_of: list[Frame] = field(default_factory=list)
    offers: dict[int, int] = field(default_factory=dict)
    resumes: dict[int, int] = field(default_factory=dict)
    entries: dict[Callee, dict[int, int]] = field(default_factory=dict)
    """The first block of each case."""
    calls: dict[int, ir.Enter] = field(default_factory=dict)
    """For a block that a routine goes back to, the call before it."""
    saved: dict[Frame, list[Saved]] = field(default_factory=dict)
    """For each chained frame, a stretch for each width of cell."""
    functions: list[Callee] = field(default_factory=list)
    """The callees that are not framed, each after those that it calls."""
    progress: dict[ir.Loop, Progress] = field(default_factory=dict)
    """For the counted loops that were cut."""


def split(code: Code, game: ir.Loop) -> Blocks:
    """Leaving the loop `game` ends the game."""
    callees, splitter = ir.callees_of(code), _Splitter(game)
    blocks = splitter.blocks
    splitter.frame(None, code)
    for callee in reversed(callees):
        if callee.is_framed:
            cases = callee.cases.items()
            blocks.entries[callee] = {case: splitter.frame(callee, [*body, ir.GoBack(callee)]) for case, body in cases}
    blocks.functions = [callee for callee in callees if not callee.is_framed]
    return blocks


def is_too_deep(code: Code) -> bool:
    splitter = _Splitter()
    return any(splitter.shape(statement).is_too_deep for statement in code)


class _Shape(NamedTuple):
    """Whether a statement holds a cut; its height in loops and in levels; and its size."""

    is_cut: bool
    loops: int
    levels: int
    size: int

    @property
    def is_too_deep(self) -> bool:
        return self.loops > _MOST_LOOPS or self.levels > _MOST_LEVELS


_PLAIN, _CUT = _Shape(False, 0, 0, 1), _Shape(True, 0, 0, 1)


class _Splitter:
    def __init__(self, game: ir.Loop | None = None) -> None:
        self.game = game
        self.blocks = Blocks()
        self.exits: dict[ir.Loop, int] = {}
        self.within = frozenset[Statement]()
        self.loops: tuple[ir.Loop, ...] = ()
        self.shapes: dict[Statement, _Shape] = {}
        self.room = LARGEST_BLOCK
        """How much more the block being written may take."""

    def frame(self, callee: Callee | None, code: Code) -> int:
        first = self.new_block()
        self.sequence(code, self.opened(first), 0)
        self.blocks.frames.append(frame := Frame(callee, range(first, len(self.blocks.code))))
        self.blocks.frame_of += [frame] * len(frame.blocks)
        return first

    def new_block(self) -> int:
        self.blocks.code.append([])
        self.blocks.within.append(self.within)
        self.blocks.loops.append(self.loops)
        return len(self.blocks.code) - 1

    def opened(self, block: int) -> Code:
        self.room = LARGEST_BLOCK
        return self.blocks.code[block]

    def shape(self, statement: Statement) -> _Shape:
        if not statement.blocks:
            return _CUT if ir.cuts_a_block(statement) else _PLAIN
        if statement not in self.shapes:
            inner = [self.shape(child) for block in statement.blocks for child in block] or [_PLAIN]
            cuts, loops, levels, sizes = zip(*inner, strict=True)
            own_loops = 1 if isinstance(statement, ir.Loop) else 0
            self.shapes[statement] = _Shape(any(cuts), max(loops) + own_loops, max(levels) + 1, sum(sizes) + 1)
        return self.shapes[statement]

    def go_on_in(self, into: Code, block: int) -> Code:
        into.append(ir.Goto(block))
        return self.opened(block)

    def sequence(self, code: Code, into: Code, depth: int) -> Code:
        """Appends the code, and gives the list in which what follows it belongs."""
        for statement in code:
            shape = self.shape(statement)
            if not (shape.is_cut or shape.is_too_deep or shape.size > LARGEST_BLOCK):
                if shape.size > self.room:
                    into, depth = self.go_on_in(into, self.new_block()), 0
                self.room -= shape.size
                into.append(self.with_exits(statement))
                continue
            if isinstance(statement, ir.Mark):
                self.blocks.offers[statement.stop] = block = self.new_block()
                into = self.go_on_in(into, block)
            elif isinstance(statement, ir.Wait):
                into.append(statement)
                self.blocks.resumes[statement.stop] = block = self.new_block()
                into = self.opened(block)
            elif isinstance(statement, ir.Call):
                block = self.new_block()
                self.blocks.calls[block] = enter = ir.Enter(statement, block)
                into.append(enter)
                into = self.opened(block)
            elif isinstance(statement, ir.Loop):
                into = self.loop(statement, into)
            else:
                if depth > _MOST_OPEN_BRANCHES:
                    into, depth = self.go_on_in(into, self.new_block()), 0
                into = self.branch(statement, into, depth)
            depth = 0
        return into

    def branch(self, statement: Statement, into: Code, depth: int) -> Code:
        into.append(branch := ir.If(statement.exprs[0], [], []))
        join, room = self.new_block(), self.room // 2
        self.within |= {branch}
        for old, new in zip(statement.blocks, branch.blocks, strict=True):
            self.room = max(room, LARGEST_BLOCK // 10)
            self.sequence(old, new, depth + 1).append(ir.Goto(join))
        self.within = self.blocks.within[join]
        return self.opened(join)

    def with_exits(self, statement: Statement) -> Statement:
        if isinstance(statement, ir.Break) and statement.loop in self.exits:
            return ir.Goto(self.exits[statement.loop], None if statement.loop is self.game else statement.loop)
        for block in statement.blocks:
            block[:] = map(self.with_exits, block)
        return statement

    def loop(self, loop: ir.Loop, into: Code) -> Code:
        self.exits[loop] = after = self.new_block()
        self.within |= {loop}
        self.loops += (loop,) if loop.over != "once" else ()
        head = self.new_block()
        body, var = loop.blocks[0], loop.var
        if var and loop.over == "range":
            first, last = loop.exprs
            counter = Var(first.lo, max(first.hi, last.hi + 1))
            into.append(ir.Assign(counter, first))
            if not last.is_const:
                into.append(ir.Assign(kept_last := Var(last.lo, last.hi), last))
                last = kept_last
            self.blocks.progress[loop] = Progress(counter, last)
            start = [ir.Assign(var, within(counter, var.lo, var.hi)), ir.Assign(counter, counter + 1)]
            body = [ir.If(lt(last, counter), [ir.Goto(after, loop)], []), *start, *body]
        elif var:
            into.append(ir.Assign(rest := Var(0, loop.exprs[0].hi), loop.exprs[0]))
            self.blocks.progress[loop] = Progress(rest, None)
            start = [ir.Assign(var, end_member(rest, "lowest")), ir.Assign(rest, without(rest, bit(var)))]
            body = [ir.If(eq(rest, 0), [ir.Goto(after, loop)], []), *start, *body]
        self.sequence(body, self.go_on_in(into, head), 0).append(ir.Goto(after if loop.over == "once" else head))
        self.within, self.loops = self.blocks.within[after], self.blocks.loops[after]
        return self.opened(after)
