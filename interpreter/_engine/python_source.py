"""IR to Python source. The source holds numbers and names of its own making, and no text from a rule file."""

import re
from collections import Counter
from typing import Any

from .._base.chance import below
from .._ir import code as ir
from .._ir.evaluate import members
from .._ir.expr import Area, Expr, Var, nth_member

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "and": "and", "or": "or"}
_FORMS = {op: f"({{0}} {sign} {{1}})" for op, sign in _SIGNS.items()} | {
    "div": "({0} // {1})",
    "mod": "({0} % {1})",
    "not": "(not {0})",
    "choose": "({1} if {0} else {2})",
    "both": "({0} & {1})",
    "either": "({0} | {1})",
    "except": "({0} & ~{1})",
    "bit": "(1 << {0})",
    "has": "({0} >> {1} & 1)",
    "size": "({0}).bit_count()",
    "highest": "(({0}).bit_length() - 1)",
    "nth": "nth({0}, {1})",
    "same": "{0}",
    "public": "{0}",
    "offered": "o",
    "argument": "argument",
}
_CELL = re.compile(r"\bm\[([0-9]+)\]")
_TABULATED_BITS = 9
_MEMBERS = tuple(tuple(members(bits)) for bits in range(1 << _TABULATED_BITS))
_DEEPEST_INLINING, _LARGEST_COPIED_BLOCK = 24, 12


class Failure(Exception):
    """A `Fail` was reached. The arguments are the statement and its values."""


class Source:
    """Each block is a function of the memory `m` and the offers `o`, and gives the next block or None at a stop."""

    def __init__(self, traced: bool = False) -> None:
        self.traced = traced
        self.lines: list[str] = []
        self.globals: dict[str, Any] = {"below": below, "nth": nth_member, "members": _MEMBERS, "Failure": Failure}
        self._names: dict[object, str] = {}
        self._blocks: list[ir.Code] = []
        self._uses: Counter[int] = Counter()
        self._wanted: list[int] = []
        self._inlining: list[int] = []
        self._loops: list[ir.Loop] = []
        self._aliases: dict[ir.Loop, ir.Loop] = {}
        self._flags: dict[ir.Loop, set[ir.Loop]] = {}
        self._counts_steps = False
        self._temporaries = 0

    def program(self, blocks: ir.Blocks) -> None:
        self._blocks = blocks.code
        everything = [statement for block in blocks.code for statement in ir.walk(block)]
        self._counts_steps = any(map(ir.counts_steps, everything))
        self._wanted = [0, *blocks.offers.values(), *blocks.resumes.values()]
        self._uses = Counter([*self._wanted, *(goto.block for goto in everything if isinstance(goto, ir.Goto))])
        written, variables = set(), {local.address for local in blocks.kept if isinstance(local, Var)}
        for number in self._wanted:
            if number not in written:
                written.add(number)
                self.lines.append(f"def b{number}(m, o):")
                self._inlining = [number]
                start = len(self.lines)
                self.block(self._blocks[number], 1)
                self.read_once(start, variables)

    def read_once(self, start: int, variables: set[int | None]) -> None:
        """A variable in the state that a function reads often, and never sets, is copied to a Python local."""
        text = "\n".join(self.lines[start:])
        often = [cell for cell, reads in Counter(_CELL.findall(text)).items() if reads > 2 and int(cell) in variables]
        fixed = dict.fromkeys(cell for cell in often if f"m[{cell}] = " not in text and f"for m[{cell}]" not in text)
        text = _CELL.sub(lambda found: f"k{found[1]}" if found[1] in fixed else found[0], text)
        self.lines[start:] = [*(f" k{cell} = m[{cell}]" for cell in fixed), text]

    def query(self, code: ir.Code) -> None:
        self.lines.append("def query(m, argument):")
        self.block(code, 1)

    def compiled(self) -> dict[str, Any]:
        exec(compile("\n".join(self.lines), "<rules>", "exec"), self.globals)
        return self.globals

    def name(self, thing: object, letter: str) -> str:
        return self._names.setdefault(thing, f"{letter}{len(self._names)}")

    def shared(self, thing: object, value: object) -> str:
        self.globals[name := self.name(thing, "g")] = value
        return name

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def cells(self, area: Area, index: Expr) -> tuple[str, str]:
        """The list that holds the area, and the index of one cell in it."""
        if area.address is not None:
            return "m", self.expr(index * area.words + area.address)
        return self.name(area, "a") if area.values is None else self.shared(area, area.values), self.expr(index)

    def stretch(self, area: Area, start: Expr, count: Expr) -> str:
        cells, first = self.cells(area, start)
        return f"{cells}[{first}:{self.cells(area, start + count)[1]}]"

    def expr(self, expr: Expr) -> str:
        op, args = expr.op, expr.args
        if op == "const":
            return str(expr.lo) if expr.lo >= 0 else f"({expr.lo})"
        if isinstance(expr, Var):
            return self.name(expr, "v") if expr.address is None else f"m[{expr.address}]"
        if expr.area:
            return self.stretch(expr.area, *args) if op == "cells" else "{}[{}]".format(*self.cells(expr.area, args[0]))
        parts = [self.test(arg) if op == "choose" and not at else self.expr(arg) for at, arg in enumerate(args)]
        if op in ("min", "max", "lowest"):
            first, again = zip(*(self.twice(part) for part in parts), strict=True)
            if op == "lowest":
                return f"(({first[0]} & -{again[0]}).bit_length() - 1)"
            return f"({again[0]} if {first[0]} {'<' if op == 'min' else '>'} {first[1]} else {again[1]})"
        if op in ("bit", "has") and args[-1].lo < 0:
            parts[-1] = f"max({parts[-1]}, 0)"
        if op in ("div", "mod") and args[1].lo <= 0 <= args[1].hi:
            parts[1] = f"({parts[1]} or 1)"
        return _FORMS[op].format(*parts)

    def twice(self, text: str) -> tuple[str, str]:
        """What to write where a value is first needed, and after that."""
        return (text, text) if text.isalnum() else (f"({(name := self.temporary())} := {text})", name)

    def test(self, expr: Expr) -> str:
        """Where only the truth of a value matters."""
        if expr.op in ("and", "or"):
            return _FORMS[expr.op].format(*(f"({self.test(arg)})" for arg in expr.args))
        if expr.op in ("eq", "ne") and expr.args[1].is_const and expr.args[1].lo == 0:
            return "not " * (expr.op == "eq") + self.expr(expr.args[0])
        return self.expr(expr)

    def write(self, depth: int, line: str) -> None:
        self.lines.append(" " * depth + line)

    def block(self, code: ir.Code, depth: int) -> None:
        before = len(self.lines)
        for statement in code:
            self.statement(statement, depth)
            if isinstance(statement, ir.Goto | ir.Break | ir.Wait | ir.Fail):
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
                return "{}[{}] = {}".format(*self.cells(statement.area, exprs[0]), self.expr(exprs[1]))
            case ir.Clear(area=area, count=count):
                if area.address is None:
                    return f"{self.name(area, 'a')} = [0] * {area.size}"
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
        return f"{self.name(target, 'f')} = True; " * bool(between) + "break"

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
        if loop.over == "range":
            self.write(depth, f"for {var} in range({self.expr(first)}, {self.expr(loop.exprs[1] + 1)}):")
        elif first.is_const:
            self.write(depth, f"for {var} in {self.shared(first, tuple(members(first.lo)))}:")
        elif first.hi < 1 << _TABULATED_BITS:
            self.write(depth, f"for {var} in members[{self.expr(first)}]:")
        else:
            rest = self.temporary()
            self.write(depth, f"{rest} = {self.expr(first)}")
            self.write(depth, f"while {rest}:")
            self.write(depth + 1, f"low = {rest} & -{rest}; {rest} ^= low; {var} = low.bit_length() - 1")
