"""IR statements as LLVM's text."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, assert_never

from ..._program import code as ir
from ..._program.expr import WORDS_IN_A_CHUNK, Area, Expr, Var, words_for
from ..kernel import FAILED
from .expressions import Expressions, width_of
from .text import Symbol, Text
from .wide import Words, is_wide

STOPPED = 0
"""What a part gives at a stop. Otherwise it gives the block to go on at, and nothing goes back to block 0."""


class Links(NamedTuple):
    """How a function reaches others: the cases of a callee that is not framed, and the first blocks of one that is."""

    cases: Callable[[ir.Callee], Mapping[int, Symbol]]
    entries: Mapping[ir.Callee, Mapping[int, int]]


class Statements:
    """`blocks` are those that are written in the same function."""

    def __init__(self, text: Text, links: Links, blocks: range = range(0)) -> None:
        self.text = text
        self.links = links
        self.blocks = blocks
        self.expressions = Expressions(text)
        self.value = self.expressions.value
        self.wide = self.expressions.wide
        self._exits: dict[ir.Loop, str] = {}

    def block(self, code: ir.Code) -> None:
        for statement in code:
            self._statement(statement)

    def put(self, var: Var, value: str, width: int = 64) -> None:
        whole = 64 * words_for(var.hi)
        self.text.store(f"i{whole}", self.text.cast(value, width, whole), self.text.home(var))

    def _statement(self, statement: ir.Statement) -> None:
        exprs, text = statement.exprs, self.text
        match statement:
            case ir.Assign():
                self._assign(statement.var, exprs[0])
            case ir.Random():
                stream, bound = text.word("%m", ir.RANDOM), self.value(exprs[0])
                if len(exprs) > 1:
                    seed = text.do(f"call i64 @derive(i64 {text.load('i64', stream)}, i64 {self.value(exprs[1])})")
                    text.store("i64", seed, stream := text.slot(64))
                self.put(statement.var, text.do(f"call i64 @below(ptr {stream}, i64 {bound})"))
            case ir.Store():
                self._store(statement.area, *exprs)
                if ir.counts_steps(statement):
                    text.fail_if(text.do("call i1 @interrupted(ptr %c)"))
            case ir.Clear(area=area, count=count):
                text.lines.append(f"call void @llvm.memset.p0.i64(ptr {text.home(area)}, i8 0, i64 {8 * count}, i1 0)")
            case ir.Copy():
                self._copy(statement)
            case ir.If():
                self._branch(statement)
            case ir.Loop():
                self._loop(statement)
            case ir.Break():
                text.jump(f"br label %{self._exits[statement.loop]}")
            case ir.Goto(block=block):
                text.jump(f"br label %b{block}" if block in self.blocks else f"ret i64 {block}")
            case ir.Offer():
                self._offer(*exprs)
            case ir.Wait():
                stores = {ir.STOP: str(statement.stop), ir.SEAT: self.value(exprs[0])}
                for slot, value in (stores if statement.is_draw else stores | {ir.TICKS: "0"}).items():
                    text.store("i64", value, text.word("%m", slot))
                text.jump(f"ret i64 {STOPPED}")
            case ir.Call():
                self._call(statement)
            case ir.Enter():
                self._enter(statement)
            case ir.Return() | ir.GoBack():
                text.jump(f"ret i64 {self.value(exprs[0])}")
            case ir.Fail():
                text.jump("br label %failed")
            case ir.Note() | ir.Mark():
                pass
            case _:
                assert_never(statement)

    def _assign(self, var: Var, value: Expr) -> None:
        if is_wide(var):
            self.wide.assign(Words(self.text.home(var), words_for(var.hi)), value, lambda other: other is var)
        else:
            self.put(var, self.value(value, width_of(var)), width_of(var))

    def _store(self, area: Area, index: Expr, value: Expr) -> None:
        cell = self.text.cell(area, self.value(index))
        if area.words > WORDS_IN_A_CHUNK:
            self.wide.assign(Words(cell, area.words), value, lambda one: one.area is area and _same(one.args[0], index))
        else:
            self.text.store(f"i{64 * area.words}", self.value(value, 64 * area.words), cell)

    def _copy(self, statement: ir.Copy) -> None:
        text, (*starts, count) = self.text, map(self.value, statement.exprs)
        ends = []
        for area, start in zip((statement.area, statement.source), starts, strict=True):
            count = text.at_most(count, text.do(f"sub i64 {area.size}, {text.at_most(start, area.size)}"))
            ends.append(text.cell(area, start))
        size = text.do(f"mul i64 {count}, {8 * statement.area.words}")
        text.lines.append(f"call void @llvm.memmove.p0.p0.i64(ptr {ends[0]}, ptr {ends[1]}, i64 {size}, i1 false)")

    def _offer(self, first: Expr, members: Expr) -> None:
        number, width = self.value(first), width_of(members)
        if is_wide(members):
            call = f"@wide_offer(ptr %c, i64 {number}, {self.wide.in_memory(members)})"
        elif width > 64:
            call = f"@offer_words(ptr %c, i64 {number}, {self.expressions.words(self.value(members, width), width)})"
        else:
            call = f"@offer(ptr %c, i64 {number}, i64 {self.value(members)})"
        self.text.lines.append(f"call void {call}")

    def _call(self, call: ir.Call) -> None:
        text, (case, *args), cases = self.text, call.exprs, self.links.cases(call.callee)
        if case.is_const:
            function = text.use(cases[case.lo])
        else:
            names = {number: symbol.name for number, symbol in cases.items()}
            function = self._picked(call.callee, "ptr", names, case, list(cases.values()))
        given = "".join(f", i64 {self.value(arg)}" for arg in args)
        result = text.do(f"call i64 {function}(ptr %m, ptr %c{given})")
        if call.callee.can_fail:
            text.fail_if(text.do(f"icmp eq i64 {result}, {FAILED}"))
        if call.var:
            self.put(call.var, result)

    def _enter(self, call: ir.Enter) -> None:
        callee, (case, *args) = call.callee, call.exprs
        entries = self.links.entries[callee]
        entry = entries[case.lo] if case.is_const else self._picked(callee, "i64", entries, case, [])
        for param, arg in zip(callee.params, args, strict=True):
            self._assign(param, arg)
        self.put(callee.back, str(call.back))
        self.text.jump(f"ret i64 {entry}")

    def _picked(
        self, callee: ir.Callee, type_: str, cases: Mapping[int, object], case: Expr, needs: list[Symbol]
    ) -> str:
        """Lowering asks for no case that is missing, so any other can fill its place in the table."""
        text, last = self.text, max(cases)

        def entries() -> list[str]:
            return [str(cases.get(number, cases[last])) for number in range(last + 1)]

        table = text.use(text.constants.table(callee, type_, entries, needs))
        return text.load(type_, text.word(table, text.at_most(self.value(case), last)))

    def _branch(self, statement: ir.If) -> None:
        text = self.text
        then, otherwise, rest = text.fresh(), text.fresh(), text.fresh()
        text.jump(f"br i1 {self.expressions.test(statement.exprs[0])}, label %{then}, label %{otherwise}", then)
        for block, following in zip(statement.blocks, (otherwise, rest), strict=True):
            self.block(block)
            text.jump(f"br label %{rest}", following)

    def _loop(self, loop: ir.Loop) -> None:
        text = self.text
        head, rest = text.fresh(), text.fresh()
        self._exits[loop] = rest
        if loop.var is None:
            text.jump(f"br label %{head}", head)
        elif is_wide(loop.exprs[0]):
            self.put(loop.var, self._next_of_many(loop.exprs[0], head, rest))
        else:
            self.put(loop.var, self._next(loop, head, rest), width_of(loop.exprs[0]))
        self.block(loop.blocks[0])
        text.jump(f"br label %{rest if loop.over == 'once' else head}", rest)

    def _next(self, loop: ir.Loop, head: str, rest: str) -> str:
        """Opens a loop, and gives its variable's value."""
        text, width, is_range = self.text, width_of(loop.exprs[0]), loop.over == "range"
        i, counter, last = f"i{width}", text.slot(width), self.value(loop.exprs[-1], width)
        text.store(i, self.value(loop.exprs[0]) if is_range else last, counter)
        text.jump(f"br label %{head}", head)
        now = text.load(i, counter)
        goes_on = text.do(f"icmp sle i64 {now}, {last}" if is_range else f"icmp ne {i} {now}, 0")
        text.jump(f"br i1 {goes_on}, label %{(body := text.fresh())}, label %{rest}", body)
        less = text.do(f"add {i} {now}, {1 if is_range else -1}")
        text.store(i, less if is_range else text.do(f"and {i} {now}, {less}"), counter)
        return now if is_range else text.do(f"call {i} @llvm.cttz.{i}({i} {now}, i1 true)")

    def _next_of_many(self, bits: Expr, head: str, rest: str) -> str:
        text, words, first = self.text, self.wide.copy_of(bits), self.text.slot(64)
        text.store("i64", "0", first)
        text.jump(f"br label %{head}", head)
        member = text.do(f"call i64 @wide_next({words}, i64 {text.load('i64', first)})")
        text.store("i64", text.do(f"add i64 {member}, 1"), first)
        text.jump(f"br i1 {text.do(f'icmp sge i64 {member}, 0')}, label %{(body := text.fresh())}, label %{rest}", body)
        return member


def _same(one: Expr, other: Expr) -> bool:
    if one is other or isinstance(one, Var) or one.op != other.op or one.area is not other.area:
        return one is other
    return one.lo == other.lo if one.is_const else all(map(_same, one.args, other.args))
