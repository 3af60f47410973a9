"""IR statements as LLVM's text."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, assert_never

from ..._program import code as ir
from ..._program.expr import WORDS_PER_CHUNK, Area, Expr, Var, words_for
from ..status import FAILED
from .expressions import NativeExpressions, width_of
from .text import FunctionBody, Symbol
from .wide import Words, is_wide

YIELDED = 0
"""What a segment returns at a yield point. Otherwise it returns the next block, and nothing jumps to block 0."""


class CallTargets(NamedTuple):
    """The function for each case of an ordinary callee, and the first block for each case of a coroutine."""

    cases: Callable[[ir.Callee], Mapping[int, Symbol]]
    entries: Mapping[ir.Callee, Mapping[int, int]]


class NativeStatements:
    """`blocks` are the blocks in the same function, which a branch can reach directly."""

    def __init__(self, llvm: FunctionBody, targets: CallTargets, blocks: range = range(0)) -> None:
        self.llvm = llvm
        self.targets = targets
        self.blocks = blocks
        self.expressions = NativeExpressions(llvm)
        self.value = self.expressions.value
        self.wide = self.expressions.wide
        self._exits: dict[ir.Loop, str] = {}

    def block(self, code: ir.Code) -> None:
        for statement in code:
            self._statement(statement)

    def put(self, var: Var, value: str, width: int = 64) -> None:
        whole = 64 * words_for(var.hi)
        self.llvm.store(f"i{whole}", self.llvm.cast(value, width, whole), self.llvm.storage(var))

    def _statement(self, statement: ir.Statement) -> None:
        exprs = statement.exprs
        llvm = self.llvm
        match statement:
            case ir.Assign():
                self._assign(statement.var, exprs[0])
            case ir.Random():
                stream = llvm.word("%m", ir.RANDOM)
                bound = self.value(exprs[0])
                if len(exprs) > 1:
                    seed = llvm.do(f"call i64 @derive(i64 {llvm.load('i64', stream)}, i64 {self.value(exprs[1])})")
                    llvm.store("i64", seed, stream := llvm.slot(64))
                self.put(statement.var, llvm.do(f"call i64 @below(ptr {stream}, i64 {bound})"))
            case ir.Store():
                self._store(statement.area, *exprs)
                if ir.counts_steps(statement):
                    llvm.fail_if(llvm.do("call i1 @interrupted(ptr %c)"))
            case ir.Clear(area=area, count=count):
                llvm.lines.append(
                    f"call void @llvm.memset.p0.i64(ptr {llvm.storage(area)}, i8 0, i64 {8 * count}, i1 0)"
                )
            case ir.Copy():
                self._copy(statement)
            case ir.If():
                self._branch(statement)
            case ir.Loop():
                self._loop(statement)
            case ir.Break():
                llvm.jump(f"br label %{self._exits[statement.loop]}")
            case ir.Goto(block=block):
                llvm.jump(f"br label %b{block}" if block in self.blocks else f"ret i64 {block}")
            case ir.AddLegalMoves():
                self._add_move_mask(*exprs)
            case ir.Yield():
                stores = {ir.YIELD_POINT: str(statement.yield_point), ir.SEAT: self.value(exprs[0])}
                for slot, value in (stores if statement.is_draw else stores | {ir.TICKS: "0"}).items():
                    llvm.store("i64", value, llvm.word("%m", slot))
                llvm.jump(f"ret i64 {YIELDED}")
            case ir.Call():
                self._call(statement)
            case ir.Enter():
                self._enter(statement)
            case ir.Return() | ir.GoBack():
                llvm.jump(f"ret i64 {self.value(exprs[0])}")
            case ir.Fail():
                llvm.jump("br label %failed")
            case ir.Trace() | ir.BeginYield():
                pass
            case _:
                assert_never(statement)

    def _assign(self, var: Var, value: Expr) -> None:
        if is_wide(var):
            self.wide.assign(Words(self.llvm.storage(var), words_for(var.hi)), value, lambda other: other is var)
        else:
            self.put(var, self.value(value, width_of(var)), width_of(var))

    def _store(self, area: Area, index: Expr, value: Expr) -> None:
        cell = self.llvm.cell(area, self.value(index))
        if area.words > WORDS_PER_CHUNK:
            self.wide.assign(Words(cell, area.words), value, lambda one: one.area is area and _same(one.args[0], index))
        else:
            self.llvm.store(f"i{64 * area.words}", self.value(value, 64 * area.words), cell)

    def _copy(self, statement: ir.Copy) -> None:
        llvm = self.llvm
        (*starts, count) = map(self.value, statement.exprs)
        ends = []
        for area, start in zip((statement.area, statement.source), starts, strict=True):
            count = llvm.at_most(count, llvm.do(f"sub i64 {area.size}, {llvm.at_most(start, area.size)}"))
            ends.append(llvm.cell(area, start))
        size = llvm.do(f"mul i64 {count}, {8 * statement.area.words}")
        llvm.lines.append(f"call void @llvm.memmove.p0.p0.i64(ptr {ends[0]}, ptr {ends[1]}, i64 {size}, i1 false)")

    def _add_move_mask(self, first: Expr, members: Expr) -> None:
        number = self.value(first)
        width = width_of(members)
        if is_wide(members):
            call = f"@add_wide_move_mask(ptr %c, i64 {number}, {self.wide.in_memory(members)})"
        elif width > 64:
            words = self.expressions.words(self.value(members, width), width)
            call = f"@add_move_mask_words(ptr %c, i64 {number}, {words})"
        else:
            call = f"@add_move_mask(ptr %c, i64 {number}, i64 {self.value(members)})"
        self.llvm.lines.append(f"call void {call}")

    def _call(self, call: ir.Call) -> None:
        llvm = self.llvm
        (case, *args) = call.exprs
        cases = self.targets.cases(call.callee)
        if case.is_const:
            function = llvm.use(cases[case.lo])
        else:
            names = {number: symbol.name for number, symbol in cases.items()}
            function = self._from_jump_table(call.callee, "ptr", names, case, list(cases.values()))
        given = "".join(f", i64 {self.value(arg)}" for arg in args)
        result = llvm.do(f"call i64 {function}(ptr %m, ptr %c{given})")
        if call.callee.can_fail:
            llvm.fail_if(llvm.do(f"icmp eq i64 {result}, {FAILED}"))
        if call.var:
            self.put(call.var, result)

    def _enter(self, call: ir.Enter) -> None:
        callee = call.callee
        (case, *args) = call.exprs
        entries = self.targets.entries[callee]
        entry = entries[case.lo] if case.is_const else self._from_jump_table(callee, "i64", entries, case, [])
        for param, arg in zip(callee.params, args, strict=True):
            self._assign(param, arg)
        self.put(callee.back, str(call.back))
        self.llvm.jump(f"ret i64 {entry}")

    def _from_jump_table(
        self, callee: ir.Callee, type_: str, cases: Mapping[int, object], case: Expr, needs: list[Symbol]
    ) -> str:
        """Loads a case's target from a jump table. No missing case is ever called, so any other can fill its slot."""
        llvm = self.llvm
        last = max(cases)

        def entries() -> list[str]:
            return [str(cases.get(number, cases[last])) for number in range(last + 1)]

        table = llvm.use(llvm.constants.table(callee, type_, entries, needs))
        return llvm.load(type_, llvm.word(table, llvm.at_most(self.value(case), last)))

    def _branch(self, statement: ir.If) -> None:
        llvm = self.llvm
        then = llvm.fresh()
        otherwise = llvm.fresh()
        rest = llvm.fresh()
        llvm.jump(f"br i1 {self.expressions.test(statement.exprs[0])}, label %{then}, label %{otherwise}", then)
        for block, following in zip(statement.blocks, (otherwise, rest), strict=True):
            self.block(block)
            llvm.jump(f"br label %{rest}", following)

    def _loop(self, loop: ir.Loop) -> None:
        llvm = self.llvm
        head = llvm.fresh()
        rest = llvm.fresh()
        self._exits[loop] = rest
        if loop.var is None:
            llvm.jump(f"br label %{head}", head)
        elif is_wide(loop.exprs[0]):
            self.put(loop.var, self._next_of_many(loop.exprs[0], head, rest))
        else:
            self.put(loop.var, self._next(loop, head, rest), width_of(loop.exprs[0]))
        self.block(loop.blocks[0])
        llvm.jump(f"br label %{rest if loop.over == 'once' else head}", rest)

    def _next(self, loop: ir.Loop, head: str, rest: str) -> str:
        """Opens a loop, and returns its variable's value."""
        llvm = self.llvm
        width = width_of(loop.exprs[0])
        is_range = loop.over == "range"
        i = f"i{width}"
        counter = llvm.slot(width)
        last = self.value(loop.exprs[-1], width)
        llvm.store(i, self.value(loop.exprs[0]) if is_range else last, counter)
        llvm.jump(f"br label %{head}", head)
        now = llvm.load(i, counter)
        goes_on = llvm.do(f"icmp sle i64 {now}, {last}" if is_range else f"icmp ne {i} {now}, 0")
        llvm.jump(f"br i1 {goes_on}, label %{(body := llvm.fresh())}, label %{rest}", body)
        less = llvm.do(f"add {i} {now}, {1 if is_range else -1}")
        llvm.store(i, less if is_range else llvm.do(f"and {i} {now}, {less}"), counter)
        return now if is_range else llvm.do(f"call {i} @llvm.cttz.{i}({i} {now}, i1 true)")

    def _next_of_many(self, bits: Expr, head: str, rest: str) -> str:
        llvm = self.llvm
        words = self.wide.copy_of(bits)
        first = self.llvm.slot(64)
        llvm.store("i64", "0", first)
        llvm.jump(f"br label %{head}", head)
        member = llvm.do(f"call i64 @wide_next({words}, i64 {llvm.load('i64', first)})")
        llvm.store("i64", llvm.do(f"add i64 {member}, 1"), first)
        llvm.jump(f"br i1 {llvm.do(f'icmp sge i64 {member}, 0')}, label %{(body := llvm.fresh())}, label %{rest}", body)
        return member


def _same(one: Expr, other: Expr) -> bool:
    if one is other or isinstance(one, Var) or one.op != other.op or one.area is not other.area:
        return one is other
    return one.lo == other.lo if one.is_const else all(map(_same, one.args, other.args))
