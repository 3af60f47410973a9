"""IR to Python source. The source holds numbers and names of its own making, and no text from a rule file."""

import re
from collections import Counter
from typing import Any

from .._base.chance import below
from .._ir import code as ir
from .._ir.evaluate import members
from .._ir.expr import Var, nth_member
from .python_expressions import Expressions

_IN_PLACE = {"add": "+=", "sub": "-=", "either": "|="}
_ENDS_A_BLOCK = (ir.Goto, ir.Break, ir.Wait, ir.Fail)
_CELL = re.compile(r"m\[([0-9]+)\]")
_TABULATED_BITS = 9
_MEMBERS = tuple(tuple(members(bits)) for bits in range(1 << _TABULATED_BITS))
_DEEPEST_INLINING, _LARGEST_COPIED_BLOCK = 24, 12


class Failure(Exception):
    """A `Fail` was reached. The arguments are the statement and its values."""


class Source(Expressions):
    """Each block is a function of the memory `m` and the offers `o`, and gives the next block or None at a stop."""

    def __init__(self, blocks: ir.Blocks | None = None, traced: bool = False) -> None:
        super().__init__({"below": below, "nth": nth_member, "members": _MEMBERS, "Failure": Failure})
        blocks = blocks or ir.Blocks()
        everything = [statement for block in blocks.code for statement in ir.walk(block)]
        targets = [goto.block for goto in everything if isinstance(goto, ir.Goto)]
        self.traced = traced
        self.lines: list[str] = []
        self._blocks = blocks.code
        self._variables = {local.address for local in blocks.kept if isinstance(local, Var)}
        self._counts_steps = any(map(ir.counts_steps, everything))
        self._uses = Counter([0, *blocks.offers.values(), *blocks.resumes.values(), *targets])
        self._wanted: list[int] = []
        self._inlining: list[int] = []
        self._loops: list[ir.Loop] = []
        self._aliases: dict[ir.Loop, ir.Loop] = {}
        self._flags: dict[ir.Loop, set[ir.Loop]] = {}

    def functions(self, numbers: list[int]) -> list[Any]:
        """Compiles these blocks and all that they lead to, as far as that is not done yet."""
        self.lines, self._wanted, self._loops, written = [], numbers[:], [], set()
        for number in self._wanted:
            if number not in written and f"b{number}" not in self.globals:
                written.add(number)
                self.lines.append(f"def b{number}(m, o):")
                self._inlining = [number]
                start = len(self.lines)
                self.block(self._blocks[number], 1)
                self.read_once(start)
        return self.compiled([f"b{number}" for number in numbers])

    def read_once(self, start: int) -> None:
        """A variable in the state that a function reads often, and never sets, is copied to a Python local."""
        text = "\n".join(self.lines[start:])
        reads = Counter(_CELL.findall(text))
        often = [cell for cell, count in reads.items() if count > 2 and int(cell) in self._variables]
        fixed = [cell for cell in often if f"m[{cell}] = " not in text and f"for m[{cell}]" not in text]
        for cell in fixed:
            text = text.replace(f"m[{cell}]", f"k{cell}")
        self.lines[start:] = [*(f" k{cell} = m[{cell}]" for cell in fixed), text]

    def query(self, code: ir.Code) -> Any:
        self.lines = ["def query(m, argument):"]
        self.block(code, 1)
        return self.compiled(["query"])[0]

    def compiled(self, names: list[str]) -> list[Any]:
        made: dict[str, Any] = {}  # kept apart until all are made, so that Ctrl-C leaves none without those it leads to
        exec(compile("\n".join(self.lines), "<rules>", "exec"), self.globals, made)
        self.globals.update(made)
        return [self.globals[name] for name in names]

    def write(self, depth: int, line: str) -> None:
        self.lines.append(" " * depth + line)

    def block(self, code: ir.Code, depth: int) -> None:
        before = len(self.lines)
        for statement in code:
            self.statement(statement, depth)
            if isinstance(statement, _ENDS_A_BLOCK):
                break
        if len(self.lines) == before:
            self.write(depth, "pass")

    def statement(self, statement: ir.Statement, depth: int) -> None:
        if isinstance(statement, ir.If) and statement.exprs[0].is_const:
            self.block(statement.blocks[not statement.exprs[0].lo], depth)
        elif isinstance(statement, ir.If):
            self.write(depth, f"if {self.test(statement.exprs[0])}:")
            self.block(statement.blocks[0], depth + 1)
            if statement.blocks[1]:
                self.write(depth, "else:")
                self.block(statement.blocks[1], depth + 1)
        elif isinstance(statement, ir.Loop):
            self.loop(statement, depth)
        elif isinstance(statement, ir.Goto):
            self.goto(statement.block, depth)
        elif self.traced or not isinstance(statement, ir.Note):
            self.write(depth, self.simple(statement))

    def simple(self, statement: ir.Statement) -> str:
        exprs = statement.exprs
        match statement:
            case ir.Assign():
                return f"{self.expr(statement.var)} = {self.expr(exprs[0])}"
            case ir.Random():
                return f"{self.expr(statement.var)} = below(m, {ir.RANDOM}, {self.expr(exprs[0])})"
            case ir.Store():
                cell, value = "{}[{}]".format(*self.cells(statement.area, exprs[0])), exprs[1]
                if value.op in _IN_PLACE and value.args[0].area and self.expr(value.args[0]) == cell:
                    return f"{cell} {_IN_PLACE[value.op]} {self.expr(value.args[1])}"
                return f"{cell} = {self.expr(value)}"
            case ir.Clear(area=area, count=count):
                if area.address is None:
                    return f"{self.name(area, 'a')} = [0] * {area.size}"
                if count == 1:
                    return f"m[{area.address}] = 0"
                return f"m[{area.address}:{area.address + count}] = [0] * {count}"
            case ir.Copy():
                target, source = statement.area, statement.source
                return f"{self.stretch(target, exprs[0], exprs[2])} = {self.stretch(source, exprs[1], exprs[2])}"
            case ir.Offer():
                return f"o.append(({self.expr(exprs[0])}, {self.expr(exprs[1])}))"
            case ir.Wait():
                rest = f"m[{ir.TICKS}] = 0; " * (self._counts_steps and not statement.is_draw)
                return f"m[{ir.STOP}] = {statement.stop}; m[{ir.SEAT}] = {self.expr(exprs[0])}; {rest}return"
            case ir.Break():
                return self.leave(self._aliases.get(statement.loop, statement.loop))
            case ir.Return():
                return f"return {self.expr(exprs[0])}"
        arguments = f"{self.shared(statement, statement)}, [{', '.join(map(self.expr, exprs))}]"
        return f"raise Failure({arguments})" if isinstance(statement, ir.Fail) else f"o.note({arguments})"

    def goto(self, number: int, depth: int) -> None:
        code = self._blocks[number]
        is_small = len(self._inlining) < 6 and len(code) <= _LARGEST_COPIED_BLOCK >= len(list(ir.walk(code)))
        has_room = not self._loops and depth + len(self._inlining) < _DEEPEST_INLINING
        if has_room and number not in self._inlining and (self._uses[number] == 1 or is_small):
            if self._uses[number] > 1:
                self._uses.update(goto.block for goto in ir.walk(code) if isinstance(goto, ir.Goto))
            self._inlining.append(number)
            self.block(code, depth)
            self._inlining.pop()
        else:
            self._wanted.append(number)
            self.write(depth, f"return b{number}")

    def leave(self, target: ir.Loop) -> str:
        """Python leaves one loop at a time, so a flag carries the `break` through those between."""
        between = self._loops[self._loops.index(target) + 1 :]
        for loop in between:
            self._flags[loop].add(target)
        return f"{self.name(target, 'f')} = True; break" if between else "break"

    def loop(self, loop: ir.Loop, depth: int) -> None:
        body = loop.blocks[0]
        if loop.over == "once" and body and isinstance(last := body[-1], ir.Loop):
            leaves = {loop} | {other for other, meant in self._aliases.items() if meant is loop}
            if not any(isinstance(s, ir.Break) and s.loop in leaves for s in ir.walk(body[:-1])):
                self._aliases |= dict.fromkeys(leaves, last)
                self.block(body, depth)
                return
        start = len(self.lines)
        if walked := self.walked_cells(loop):
            self.write(depth, walked)
            body = body[1:]
        else:
            self.head(loop, depth)
        self._loops.append(loop)
        self._flags[loop] = set()
        self.block(body, depth + 1)
        self._loops.pop()
        if loop.over == "once":
            self.write(depth + 1, "break")
        if loop in self._names:
            self.lines.insert(start, " " * depth + f"{self.name(loop, 'f')} = False")
        for flag in sorted(self.name(target, "f") for target in self._flags[loop]):
            self.write(depth, f"if {flag}: break")

    def walked_cells(self, loop: ir.Loop) -> str | None:
        """A loop that uses its counter only to load the next cell goes over a slice instead."""
        first = next(iter(loop.blocks[0]), None)
        if (
            loop.over != "range"
            or not isinstance(first, ir.Assign)
            or not (area := first.exprs[0].area)
            or area.words > 1
        ):
            return None
        index, others = first.exprs[0].args[0], list(ir.walk(loop.blocks[0][1:]))
        if index.op == "add" and index.args[0] is loop.var and index.args[1].is_const:
            start = loop.exprs[0] + index.args[1]
        elif index is loop.var:
            start = loop.exprs[0]
        else:
            return None
        if loop.exprs[1].lo < 0 or any(loop.var in ir.inputs(other) or ir.output(other) is area for other in others):
            return None
        return f"for {self.expr(first.var)} in {self.stretch(area, start, loop.exprs[1] - loop.exprs[0] + 1)}:"

    def head(self, loop: ir.Loop, depth: int) -> None:
        if loop.var is None:
            self.write(depth, "while True:")
            return
        var, first = self.expr(loop.var), loop.exprs[0]
        if loop.over == "range" and first.is_const and loop.exprs[1].is_const:
            self.write(depth, f"for {var} in {self.shared(loop.exprs, range(first.lo, loop.exprs[1].lo + 1))}:")
        elif loop.over == "range":
            self.write(depth, f"for {var} in range({self.expr(first)}, {self.expr(loop.exprs[1] + 1)}):")
        elif first.is_const:
            self.write(depth, f"for {var} in {self.shared(first, tuple(members(first.lo)))}:")
        elif first.hi < 1 << _TABULATED_BITS:
            self.write(depth, f"for {var} in members[{self.expr(first)}]:")
        else:
            rest = self.temporary()
            self.write(depth, f"{rest} = {self.expr(first)}")
            self.write(depth, f"while {rest}:")
            self.write(depth + 1, f"{var} = ({rest} ^ ({rest} := {rest} & {rest} - 1)).bit_length() - 1")
