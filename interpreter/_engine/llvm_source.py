"""IR to LLVM's assembly text. Like the Python source, it holds no text from a rule file.

A value is an i64, or a wider unsigned integer for a large set. Every index is clamped to its area: lowering has already
checked it, and this makes sure that no slip there can reach other memory.
"""

from .._ir import code as ir
from .._ir.expr import Area, Expr, Var, words_for

FAILED = -(1 << 63)
"""What a function gives when a check fails or the user interrupts. The Python engine then says why."""
_PLAIN = {"add": "add", "sub": "sub", "mul": "mul", "and": "and", "or": "or", "both": "and", "either": "or"}
_COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle"}
_LARGEST_STACK_AREA, _STACK_CELLS = 64, 4_096


def _width(expr: Expr) -> int:
    return 64 * words_for(expr.hi)


class Function:
    """One function over the memory `%m`. `globals` collects the tables and scratch areas that it needs."""

    def __init__(self) -> None:
        self.globals: list[str] = []
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._homes: dict[Var | Area, str] = {}
        self._exits: dict[ir.Loop, str] = {}
        self._count = 0
        self._stack_cells = 0

    def program(self, blocks: ir.Blocks) -> str:
        """`@advance` starts at entry -1, makes a stop's offers at twice its number, and resumes at one more."""
        entries = {2 * stop: block for stop, block in blocks.offers.items()}
        entries |= {2 * stop + 1: block for stop, block in blocks.resumes.items() if stop >= 0} | {-1: 0}
        cases = " ".join(f"i64 {entry}, label %b{block}" for entry, block in entries.items())
        self._lines += ["store i64 0, ptr @offer_count", f"switch i64 %entry, label %stopped [{cases}]"]
        self._lines += ["stopped:", "ret i64 0"]
        for number, block in enumerate(blocks.code):
            self._lines.append(f"b{number}:")
            self.block(block)
            self._lines.append("br label %failed")
        return self.text("define i64 @advance(ptr noalias %m, i64 %entry) noinline")

    def query(self, code: ir.Code) -> str:
        self.block(code)
        self._lines.append("br label %failed")
        return self.text("define i64 @query(ptr noalias %m, i64 %argument)")

    def text(self, head: str) -> str:
        return "\n".join([*self.globals, head + " {", *self._entry, *self._lines, "failed:", f"ret i64 {FAILED}", "}"])

    def fresh(self) -> str:
        self._count += 1
        return f"n{self._count}"

    def do(self, instruction: str) -> str:
        self._lines.append(f"%{(name := self.fresh())} = {instruction}")
        return f"%{name}"

    def jump(self, instruction: str, then: str | None = None) -> None:
        self._lines += [instruction, f"{then or self.fresh()}:"]

    def fail_if(self, test: str) -> None:
        self.jump(f"br i1 {test}, label %failed, label %{(rest := self.fresh())}", rest)

    def slot(self, width: int) -> str:
        self._entry += [f"%{(name := self.fresh())} = alloca i{width}", f"store i{width} 0, ptr %{name}"]
        return f"%{name}"

    def home(self, local: Var | Area) -> str:
        if local.address is not None:
            return self.do(f"getelementptr inbounds i64, ptr %m, i64 {local.address}")
        if local not in self._homes:
            self._homes[local] = self.slot(_width(local)) if isinstance(local, Var) else self.new_area(local)
        return self._homes[local]

    def new_area(self, area: Area) -> str:
        name, cells = self.fresh(), max(1, area.size * area.words)
        if area.values is not None:
            words = (value >> 64 * word & (1 << 64) - 1 for value in area.values for word in range(area.words))
            listed = ", ".join(f"i64 {word - (word >> 63 << 64)}" for word in words)
            self.globals.append(f"@{name} = private constant [{cells} x i64] [{listed}]")
        elif cells <= _LARGEST_STACK_AREA and self._stack_cells < _STACK_CELLS:
            self._stack_cells += cells
            self._entry.append(f"%{name} = alloca [{cells} x i64]")
            return f"%{name}"
        else:
            self.globals.append(f"@{name} = private global [{cells} x i64] zeroinitializer")
        return f"@{name}"

    def at_most(self, value: str, most: int | str) -> str:
        return self.do(f"call i64 @llvm.umin.i64(i64 {value}, i64 {most})")

    def cell(self, area: Area, index: str) -> str:
        index = self.at_most(index, max(0, area.size - 1))
        return self.do(f"getelementptr inbounds [{area.words} x i64], ptr {self.home(area)}, i64 {index}")

    def cast(self, value: str, width: int, wanted: int) -> str:
        if width == wanted:
            return value
        return self.do(f"{'zext' if width < wanted else 'trunc'} i{width} {value} to i{wanted}")

    def value(self, expr: Expr, wanted: int = 64) -> str:
        if expr.is_const:
            low = expr.lo & (1 << wanted) - 1
            return str(low - (low >> wanted - 1 << wanted))
        return self.cast(*self.computed(expr), wanted)

    def test(self, expr: Expr) -> str:
        return self.do(f"icmp ne i64 {self.value(expr)}, 0")

    def computed(self, expr: Expr) -> tuple[str, int]:
        """The value, and its width."""
        op, args = expr.op, expr.args
        if isinstance(expr, Var):
            return self.do(f"load i{_width(expr)}, ptr {self.home(expr)}, align 8"), _width(expr)
        if area := expr.area:
            return self.do(
                f"load i{64 * area.words}, ptr {self.cell(area, self.value(args[0]))}, align 8"
            ), 64 * area.words
        if op == "argument":
            return "%argument", 64
        if op == "offered":
            return self.do(f"icmp ne i64 {self.do('load i64, ptr @offer_count')}, 0"), 1
        width = max(_width(part) for part in (expr, *args))
        if op == "choose":
            test, then, otherwise = self.test(args[0]), self.value(args[1], width), self.value(args[2], width)
            return self.do(f"select i1 {test}, i{width} {then}, i{width} {otherwise}"), width
        if op == "nth":
            return self.nth(self.value(args[0], width), width, self.value(args[1])), 64
        if op in ("bit", "has"):
            return self.shifted(expr, width)
        return self.operation(op, [self.value(arg, width) for arg in args], width)

    def operation(self, op: str, parts: list[str], width: int) -> tuple[str, int]:
        i, one, other = f"i{width}", parts[0], parts[-1]
        if op in _PLAIN:
            return self.do(f"{_PLAIN[op]} {i} {one}, {other}"), width
        if op in _COMPARISONS:
            return self.do(f"icmp {_COMPARISONS[op]} {i} {one}, {other}"), 1
        if op == "not":
            return self.do(f"icmp eq {i} {one}, 0"), 1
        if op == "except":
            return self.do(f"and {i} {one}, {self.do(f'xor {i} {other}, -1')}"), width
        if op in ("min", "max", "div", "mod"):
            function = f"llvm.s{op}.i64" if op in ("min", "max") else f"floor_{op}"
            return self.do(f"call i64 @{function}(i64 {one}, i64 {other})"), 64
        if op == "size":
            return self.do(f"call {i} @llvm.ctpop.{i}({i} {one})"), width
        if op in ("lowest", "highest"):
            zeros = self.do(f"call {i} @llvm.{'cttz' if op == 'lowest' else 'ctlz'}.{i}({i} {one}, i1 false)")
            zeros = self.cast(zeros, width, 64)
            if op == "highest":
                return self.do(f"sub i64 {width - 1}, {zeros}"), 64
            return self.do(f"select i1 {self.do(f'icmp eq {i} {one}, 0')}, i64 -1, i64 {zeros}"), 64
        assert op in ("same", "public"), op
        return one, width

    def shifted(self, expr: Expr, width: int) -> tuple[str, int]:
        index = self.value(expr.args[-1])
        if expr.args[-1].lo < 0:
            index = self.do(f"call i64 @llvm.smax.i64(i64 {index}, i64 0)")
        shift = self.cast(self.at_most(index, width - 1), 64, width)
        if expr.op == "bit":
            return self.do(f"shl i{width} 1, {shift}"), width
        low = self.cast(self.do(f"lshr i{width} {self.value(expr.args[0], width)}, {shift}"), width, 1)
        return (
            low if expr.args[1].hi < width else self.do(f"and i1 {low}, {self.do(f'icmp ult i64 {index}, {width}')}")
        ), 1

    def words(self, value: str, width: int) -> str:
        """A pointer to the words of a wide value."""
        self._lines.append(f"store i{width} {value}, ptr {(words := self.slot(width))}")
        return words

    def nth(self, bits: str, width: int, number: str) -> str:
        if width == 64:
            return self.do(f"call i64 @nth(i64 {bits}, i64 {number})")
        return self.do(f"call i64 @wide_nth(ptr {self.words(bits, width)}, i64 {width // 64}, i64 {number})")

    def put(self, var: Var, value: str, width: int = 64) -> None:
        value = self.cast(value, width, _width(var))
        self._lines.append(f"store i{_width(var)} {value}, ptr {self.home(var)}, align 8")

    def header(self, slot: int) -> str:
        return self.do(f"getelementptr inbounds i64, ptr %m, i64 {slot}")

    def block(self, code: ir.Code) -> None:
        for statement in code:
            self.statement(statement)

    def statement(self, statement: ir.Statement) -> None:
        exprs, lines = statement.exprs, self._lines
        match statement:
            case ir.Assign(var=var):
                self.put(var, self.value(exprs[0], _width(var)), _width(var))
            case ir.Random(var=var):
                self.put(var, self.do(f"call i64 @below(ptr {self.header(ir.RANDOM)}, i64 {self.value(exprs[0])})"))
            case ir.Store(area=area):
                value, cell = self.value(exprs[1], 64 * area.words), self.cell(area, self.value(exprs[0]))
                lines.append(f"store i{64 * area.words} {value}, ptr {cell}, align 8")
                if ir.counts_steps(statement):
                    self.fail_if(self.do("call i1 @interrupted()"))
            case ir.Clear(area=area, count=count):
                lines.append(f"call void @llvm.memset.p0.i64(ptr {self.home(area)}, i8 0, i64 {8 * count}, i1 false)")
            case ir.Copy():
                self.copy(statement)
            case ir.If():
                then, otherwise, rest = self.fresh(), self.fresh(), self.fresh()
                self.jump(f"br i1 {self.test(exprs[0])}, label %{then}, label %{otherwise}", then)
                for block, following in zip(statement.blocks, (otherwise, rest), strict=True):
                    self.block(block)
                    self.jump(f"br label %{rest}", following)
            case ir.Loop():
                self.loop(statement)
            case ir.Break():
                self.jump(f"br label %{self._exits[statement.loop]}")
            case ir.Goto():
                self.jump(f"br label %b{statement.block}")
            case ir.Offer():
                first, width = self.value(exprs[0]), _width(exprs[1])
                bits = self.value(exprs[1], width)
                if width == 64:
                    lines.append(f"call void @offer(i64 {first}, i64 {bits})")
                else:
                    lines.append(
                        f"call void @wide_offer(i64 {first}, ptr {self.words(bits, width)}, i64 {width // 64})"
                    )
            case ir.Wait():
                stores = {ir.STOP: str(statement.stop), ir.SEAT: self.value(exprs[0])}
                for slot, value in (stores if statement.is_draw else stores | {ir.TICKS: "0"}).items():
                    lines.append(f"store i64 {value}, ptr {self.header(slot)}")
                self.jump("ret i64 0")
            case ir.Return():
                self.jump(f"ret i64 {self.value(exprs[0])}")
            case ir.Fail():
                self.jump("br label %failed")

    def copy(self, statement: ir.Copy) -> None:
        *starts, count = map(self.value, statement.exprs)
        ends = []
        for area, start in zip((statement.area, statement.source), starts, strict=True):
            count = self.at_most(count, self.do(f"sub i64 {area.size}, {self.at_most(start, area.size)}"))
            ends.append(self.cell(area, start))
        size = self.do(f"shl i64 {count}, 3")
        self._lines.append(f"call void @llvm.memmove.p0.p0.i64(ptr {ends[0]}, ptr {ends[1]}, i64 {size}, i1 false)")

    def loop(self, loop: ir.Loop) -> None:
        head, body, rest = self.fresh(), self.fresh(), self.fresh()
        self._exits[loop] = rest
        if loop.var is None:
            self.jump(f"br label %{head}", head)
        else:
            width = _width(loop.exprs[0])
            i, counter, last = f"i{width}", self.slot(width), self.value(loop.exprs[-1], width)
            self._lines.append(
                f"store {i} {self.value(loop.exprs[0]) if loop.over == 'range' else last}, ptr {counter}"
            )
            self.jump(f"br label %{head}", head)
            now = self.do(f"load {i}, ptr {counter}")
            goes_on = self.do(f"icmp sle i64 {now}, {last}" if loop.over == "range" else f"icmp ne {i} {now}, 0")
            self.jump(f"br i1 {goes_on}, label %{body}, label %{rest}", body)
            if loop.over == "range":
                value, following = now, self.do(f"add i64 {now}, 1")
            else:
                value = self.do(f"call {i} @llvm.cttz.{i}({i} {now}, i1 true)")
                following = self.do(f"and {i} {now}, {self.do(f'add {i} {now}, -1')}")
            self._lines.append(f"store {i} {following}, ptr {counter}")
            self.put(loop.var, value, width)
        self.block(loop.blocks[0])
        self.jump(f"br label %{rest if loop.over == 'once' else head}", rest)
