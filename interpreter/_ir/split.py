"""Cuts structured code into blocks at its stops, and finds the locals that must live in the state.

Code without a stop stays structured, which is what makes generated Python fast.
"""

from .code import STOPPING, Assign, Blocks, Break, Code, Goto, If, Loop, Mark, Statement, Wait, inputs, output, walk
from .expr import Area, Var, bit, end_member, eq, lt, within, without

# CPython refuses more than 20 loops or 100 blocks inside one another.
_MOST_LOOPS, _MOST_LEVELS, _MOST_OPEN_BRANCHES = 16, 45, 10


def split(code: Code, game: Loop) -> Blocks:
    """Leaving the loop `game` ends the game."""
    splitter = _Splitter(game)
    splitter.sequence(code, splitter.blocks.code[splitter.new_block()], 0)
    home: dict[Var | Area, int] = {}
    kept: dict[Var | Area, None] = {}
    for number, block in enumerate(splitter.blocks.code):
        for statement in walk(block):
            for local in (*inputs(statement), output(statement)):
                if local and home.setdefault(local, number) != number:
                    kept[local] = None
    # A local is set before it is read, so one that a single block mentions never has to outlive that block.
    splitter.blocks.kept = [k for k in kept if k.address is None and (isinstance(k, Var) or k.values is None)]
    return splitter.blocks


def is_too_deep(code: Code) -> bool:
    splitter = _Splitter()
    return any(splitter.must_split(statement) for statement in code)


class _Splitter:
    def __init__(self, game: Loop | None = None) -> None:
        self.game = game
        self.blocks = Blocks()
        self.exits: dict[Loop, int] = {}
        self.within = frozenset[Statement]()
        self.shapes: dict[Statement, tuple[bool, int, int]] = {}

    def new_block(self) -> int:
        self.blocks.code.append([])
        self.blocks.within.append(self.within)
        return len(self.blocks.code) - 1

    def shape(self, statement: Statement) -> tuple[bool, int, int]:
        """Whether it holds a stop, and its height in loops and in levels."""
        if not statement.blocks:
            return isinstance(statement, STOPPING), 0, 0
        if statement not in self.shapes:
            inner = [self.shape(child) for block in statement.blocks for child in block] or [(False, 0, 0)]
            stops, loops, levels = (max(column) for column in zip(*inner, strict=True))
            self.shapes[statement] = (bool(stops), loops + isinstance(statement, Loop), levels + 1)
        return self.shapes[statement]

    def must_split(self, statement: Statement) -> bool:
        stops, loops, levels = self.shape(statement)
        return stops or loops > _MOST_LOOPS or levels > _MOST_LEVELS

    def go_on_in(self, into: Code, block: int) -> Code:
        into.append(Goto(block))
        return self.blocks.code[block]

    def sequence(self, code: Code, into: Code, depth: int) -> Code:
        """Appends the code, and gives the list in which what follows it belongs."""
        for statement in code:
            if not self.must_split(statement):
                into.append(self.with_exits(statement))
                continue
            if isinstance(statement, Mark):
                self.blocks.offers[statement.stop] = block = self.new_block()
                into = self.go_on_in(into, block)
            elif isinstance(statement, Wait):
                into.append(statement)
                self.blocks.resumes[statement.stop] = block = self.new_block()
                into = self.blocks.code[block]
            elif isinstance(statement, Loop):
                into = self.loop(statement, into)
            else:
                if depth > _MOST_OPEN_BRANCHES:
                    into, depth = self.go_on_in(into, self.new_block()), 0
                into.append(branch := If(statement.exprs[0], [], []))
                join = self.new_block()
                self.within |= {branch}
                for old, new in zip(statement.blocks, branch.blocks, strict=True):
                    self.sequence(old, new, depth + 1).append(Goto(join))
                into, self.within = self.blocks.code[join], self.blocks.within[join]
            depth = 0
        return into

    def with_exits(self, statement: Statement) -> Statement:
        if isinstance(statement, Break) and statement.loop in self.exits:
            return Goto(self.exits[statement.loop], None if statement.loop is self.game else statement.loop)
        for block in statement.blocks:
            block[:] = map(self.with_exits, block)
        return statement

    def loop(self, loop: Loop, into: Code) -> Code:
        self.exits[loop] = after = self.new_block()
        self.within |= {loop}
        head = self.new_block()
        body, var = loop.blocks[0], loop.var
        if var and loop.over == "range":
            first, last = loop.exprs
            counter = Var(first.lo, max(first.hi, last.hi + 1))
            into.append(Assign(counter, first))
            if not last.is_const:
                into.append(Assign(kept_last := Var(last.lo, last.hi), last))
                last = kept_last
            start = [Assign(var, within(counter, var.lo, var.hi)), Assign(counter, counter + 1)]
            body = [If(lt(last, counter), [Goto(after, loop)], []), *start, *body]
        elif var:
            into.append(Assign(rest := Var(0, loop.exprs[0].hi), loop.exprs[0]))
            start = [Assign(var, end_member(rest, "lowest")), Assign(rest, without(rest, bit(var)))]
            body = [If(eq(rest, 0), [Goto(after, loop)], []), *start, *body]
        self.sequence(body, self.go_on_in(into, head), 0).append(Goto(after if loop.over == "once" else head))
        self.within = self.blocks.within[after]
        return self.blocks.code[after]
