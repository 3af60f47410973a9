"""Translates the IR to Python source. The source has only numbers and generated names, and no text from a rule file."""

import re
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, assert_never

from ..._base import limits
from ..._base.rng import below, branch_of
from ..._program import code as ir
from ..._program.coroutines import Blocks
from ..._program.evaluate import members
from ..._program.expr import Area, Expr, Var, nth_member
from .expressions import PythonExpressions

_IN_PLACE = {"add": "+=", "sub": "-=", "either": "|="}
_ENDS_A_BLOCK = (ir.Goto, ir.Break, ir.Yield, ir.Fail, ir.Enter, ir.GoBack, ir.Return)
_CELL = re.compile(r"m\[([0-9]+)\]")
_TABULATED_BITS = 9
_MEMBERS = tuple(tuple(members(bits)) for bits in range(1 << _TABULATED_BITS))
_DEEPEST_INLINING = 24
_LARGEST_COPIED_BLOCK = 12
_COMPILING = threading.RLock()
"""A `PythonEmitter` writes one function at a time, and threads may share a game."""


class CheckFailed(Exception):
    """A `Fail` was reached. The arguments are the statement and its values."""


class LazyFunctions(dict[int, Any]):
    """Functions by number. Most games run few of them, so each is compiled when it is first needed."""

    def __init__(self, make: Callable[[int], Any]) -> None:
        self.make = make

    def __missing__(self, number: int) -> Any:
        with _COMPILING, limits.deep_stack():
            self[number] = function = self.make(number)
        return function


class PythonEmitter(PythonExpressions):
    """Each block is a function of the memory `m` and the list of move masks `o`.

    It returns the next block, or None to yield.

    A routine that is no coroutine is a function of those two and its arguments.
    """

    def __init__(self, blocks: Blocks | None = None, traced: bool = False) -> None:
        super().__init__(
            {"below": below, "branch_of": branch_of, "nth": nth_member, "members": _MEMBERS, "Failure": CheckFailed}
        )
        blocks = blocks or Blocks()
        in_blocks = [statement for block in blocks.code for statement in ir.walk(block)]
        in_functions = (one for callee in blocks.functions for case in callee.cases.values() for one in ir.walk(case))
        targets = [goto.block for goto in in_blocks if isinstance(goto, ir.Goto)]
        self.traced = traced
        self.lines: list[str] = []
        self.blocks = self.globals["blocks"] = LazyFunctions(lambda number: self.functions([number])[0])
        self._code = blocks.code
        self._entries = blocks.entries
        self._counts_steps = any(map(ir.counts_steps, chain(in_blocks, in_functions)))
        self._uses = Counter([0, *blocks.offers.values(), *blocks.resumes.values(), *blocks.calls, *targets])
        self._wanted: list[int] = []
        self._inlining: list[int] = []
        self._loops: list[ir.Loop] = []
        self._aliases: dict[ir.Loop, ir.Loop] = {}
        self._flags: dict[ir.Loop, set[ir.Loop]] = {}

    def functions(self, numbers: list[int]) -> list[Any]:
        """Compiles these blocks, and those that they jump to, unless that is done already."""
        self.lines = []
        self._wanted = numbers[:]
        self._loops = []
        written = set()
        for number in self._wanted:
            if number not in written and f"b{number}" not in self.globals:
                written.add(number)
                self.lines.append(f"def b{number}(m, o):")
                self._inlining = [number]
                self.variables = set()
                start = len(self.lines)
                self.block(self._code[number], 1)
                self.cache_reads(start)
        return self.compiled([f"b{number}" for number in numbers])

    def cache_reads(self, start: int) -> None:
        """A variable in the state that a function reads often, and never sets, is copied to a Python local."""
        text = "\n".join(self.lines[start:])
        reads = Counter(_CELL.findall(text))
        often = [cell for cell, count in reads.items() if count > 2 and int(cell) in self.variables]
        fixed = [cell for cell in often if f"m[{cell}] = " not in text and f"for m[{cell}]" not in text]
        for cell in fixed:
            text = text.replace(f"m[{cell}]", f"k{cell}")
        self.lines[start:] = [*(f" k{cell} = m[{cell}]" for cell in fixed), text]

    def query(self, code: ir.Code) -> Any:
        return self._function("m, argument, o=None", code)

    def _case(self, callee: ir.Callee, case: int) -> Any:
        return self._function(", ".join(["m", "o", *map(self.variable, callee.params)]), callee.cases[case])

    def _function(self, params: str, code: ir.Code) -> Any:
        self.lines = [f"def function({params}):"]
        self._loops = []
        self.block(code, 1)
        return self.compiled(["function"])[0]

    def compiled(self, names: list[str]) -> list[Any]:
        made: dict[str, Any] = {}  # published together, so that Ctrl-C leaves no jump without its target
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
        if isinstance(statement, ir.If):
            self.branch(statement, depth)
        elif isinstance(statement, ir.Loop):
            self.loop(statement, depth)
        elif isinstance(statement, ir.Goto):
            self.goto(statement.block, depth)
        elif self.traced or not isinstance(statement, ir.Trace):
            self.write(depth, self.simple(statement))

    def branch(self, statement: ir.If, depth: int) -> None:
        test = statement.exprs[0]
        (then, otherwise) = statement.blocks
        if test.is_const:
            self.block(then if test.lo else otherwise, depth)
            return
        self.write(depth, f"if {self.test(test)}:")
        self.block(then, depth + 1)
        if otherwise:
            self.write(depth, "else:")
            self.block(otherwise, depth + 1)

    def assignment(self, var: Var, value: str) -> str:
        return f"{self.variable(var)} = {value}"

    def simple(self, statement: ir.Statement) -> str:
        exprs = statement.exprs
        match statement:
            case ir.Assign():
                return self.assignment(statement.var, self.expr(exprs[0]))
            case ir.Random() if len(exprs) > 1:
                stream = f"branch_of(m, {ir.RANDOM}, {self.expr(exprs[1])})"
                return self.assignment(statement.var, f"below({stream}, 0, {self.expr(exprs[0])})")
            case ir.Random():
                return self.assignment(statement.var, f"below(m, {ir.RANDOM}, {self.expr(exprs[0])})")
            case ir.Store():
                return self.store(statement.area, *exprs)
            case ir.Clear(area=area, count=count):
                if area.address is None:
                    return f"{self.name(area, 'a')} = [0] * {area.size}"
                if count == 1:
                    return f"m[{area.address}] = 0"
                return f"m[{area.address}:{area.address + count}] = [0] * {count}"
            case ir.Copy():
                target, source = statement.area, statement.source
                return f"{self.slice_of(target, exprs[0], exprs[2])} = {self.slice_of(source, exprs[1], exprs[2])}"
            case ir.AddLegalMoves():
                return f"o.append(({self.expr(exprs[0])}, {self.expr(exprs[1])}))"
            case ir.Yield():
                reset = f"m[{ir.TICKS}] = 0; " if self._counts_steps and not statement.is_draw else ""
                seat = self.expr(exprs[0])
                return f"m[{ir.YIELD_POINT}] = {statement.yield_point}; m[{ir.SEAT}] = {seat}; {reset}return"
            case ir.Break():
                return self.leave(self._aliases.get(statement.loop, statement.loop))
            case ir.Call():
                return self.call(statement)
            case ir.Return():
                return f"return {self.expr(exprs[0])}"
            case ir.Enter():
                return self.enter(statement)
            case ir.GoBack():
                return f"return blocks[{self.expr(exprs[0])}]"
            case ir.Fail():
                return f"raise Failure({self.statement_and_values(statement)})"
            case ir.Trace():
                return f"o.listener({self.statement_and_values(statement)})"
            case ir.If() | ir.Loop() | ir.Goto() | ir.BeginYield():
                raise TypeError(f"{type(statement).__name__} is not one line")
            case _:
                assert_never(statement)

    def store(self, area: Area, index: Expr, value: Expr) -> str:
        cell = "{}[{}]".format(*self.cells(area, index))
        if value.op in _IN_PLACE and value.args[0].area and self.expr(value.args[0]) == cell:
            return f"{cell} {_IN_PLACE[value.op]} {self.expr(value.args[1])}"
        return f"{cell} = {self.expr(value)}"

    def statement_and_values(self, statement: ir.Fail | ir.Trace) -> str:
        return f"{self.shared(statement, statement)}, [{', '.join(map(self.expr, statement.exprs))}]"

    def call(self, call: ir.Call) -> str:
        case, *args = map(self.expr, call.exprs)
        cases = self.name(call.callee, "c")
        self.globals.setdefault(cases, LazyFunctions(partial(self._case, call.callee)))
        text = f"{cases}[{case}]({', '.join(['m', 'o', *args])})"
        return self.assignment(call.var, text) if call.var else text

    def enter(self, call: ir.Enter) -> str:
        callee = call.callee
        (case, *args) = call.exprs
        entries = self._entries[callee]
        entry = entries[case.lo] if case.is_const else f"{self.shared(callee, entries)}[{self.expr(case)}]"
        given = [self.assignment(param, self.expr(arg)) for param, arg in zip(callee.params, args, strict=True)]
        return "; ".join([*given, self.assignment(callee.back, str(call.back)), f"return blocks[{entry}]"])

    def goto(self, number: int, depth: int) -> None:
        code = self._code[number]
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
        if over_slice := self.loop_over_slice(loop):
            self.write(depth, over_slice)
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

    def loop_over_slice(self, loop: ir.Loop) -> str | None:
        """The head of a loop over a slice, if the loop uses its counter only to load the next cell."""
        first = next(iter(loop.blocks[0]), None)
        if (
            loop.over != "range"
            or not isinstance(first, ir.Assign)
            or not (area := first.exprs[0].area)
            or area.words > 1
        ):
            return None
        index = first.exprs[0].args[0]
        others = list(ir.walk(loop.blocks[0][1:]))
        if index.op == "add" and index.args[0] is loop.var and index.args[1].is_const:
            start = loop.exprs[0] + index.args[1]
        elif index is loop.var:
            start = loop.exprs[0]
        else:
            return None
        if loop.exprs[1].lo < 0 or any(loop.var in ir.inputs(other) or other.written is area for other in others):
            return None
        if area.address is not None and any(isinstance(one, ir.Call) and not one.callee.is_pure for one in others):
            return None
        return f"for {self.variable(first.var)} in {self.slice_of(area, start, loop.exprs[1] - loop.exprs[0] + 1)}:"

    def head(self, loop: ir.Loop, depth: int) -> None:
        if loop.var is None:
            self.write(depth, "while True:")
            return
        var = self.variable(loop.var)
        first = loop.exprs[0]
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
