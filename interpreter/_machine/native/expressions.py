"""IR expressions as LLVM's text. A value is an i64, or a wider unsigned integer for a set of up to one chunk."""

from ..._program.expr import Expr, Var, words_for
from .text import OFFER_COUNT, FunctionBody
from .wide import WideSets, is_wide

_PLAIN = {"add": "add", "sub": "sub", "mul": "mul", "and": "and", "or": "or", "both": "and", "either": "or"}
_COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle"}


def width_of(expr: Expr) -> int:
    """The width in bits. A set of 64 items takes one register, though it takes two of the state's signed words."""
    return 64 if expr.hi < 1 << 64 else 64 * words_for(expr.hi)


class NativeExpressions:
    def __init__(self, llvm: FunctionBody) -> None:
        self.llvm = llvm
        self.do = llvm.do
        self.wide = WideSets(llvm, self.value)

    def value(self, expr: Expr, wanted: int = 64) -> str:
        if expr.is_const:
            low = expr.lo & (1 << wanted) - 1
            return str(low - (low >> wanted - 1 << wanted))
        return self.llvm.cast(*self._computed(expr), wanted)

    def test(self, expr: Expr) -> str:
        return self.do(f"icmp ne i64 {self.value(expr)}, 0")

    def _computed(self, expr: Expr) -> tuple[str, int]:
        """The value, and its width."""
        op = expr.op
        args = expr.args
        llvm = self.llvm
        if isinstance(expr, Var):
            return llvm.load(f"i{width_of(expr)}", llvm.storage(expr)), width_of(expr)
        if area := expr.area:
            width = min(64 * area.words, width_of(expr))
            return llvm.load(f"i{width}", llvm.cell(area, self.value(args[0]))), width
        if op == "argument":
            return "%argument", 64
        if op == "offered":
            return self.do(f"icmp ne i64 {llvm.load('i64', llvm.word('%c', OFFER_COUNT))}, 0"), 1
        if any(map(is_wide, (expr, *args))):
            return self._of_wide_sets(expr)
        width = max(width_of(part) for part in (expr, *args))
        if op in ("lt", "le"):  # these look at the sign
            width = max(64 * words_for(arg.hi) for arg in args)
        if op == "shift":
            by = args[1].lo
            bits = self.value(args[0], width)
            moved = self.do(f"{'shl' if by > 0 else 'lshr'} i{width} {bits}, {abs(by)}")
            return self.do(f"and i{width} {moved}, {self.value(args[2], width)}"), width
        if op == "choose":
            test = self.test(args[0])
            then = self.value(args[1], width)
            otherwise = self.value(args[2], width)
            return self.do(f"select i1 {test}, i{width} {then}, i{width} {otherwise}"), width
        if op == "nth":
            return self._nth(self.value(args[0], width), width, self.value(args[1])), 64
        if op == "above":
            return self._above(self.value(args[0], width), width, self.value(args[1] + 1)), width
        if op in ("bit", "has"):
            return self._shifted(expr, width)
        return self._operation(op, [self.value(arg, width) for arg in args], width)

    def _of_wide_sets(self, expr: Expr) -> tuple[str, int]:
        op = expr.op
        args = expr.args
        if op == "has":
            return self.wide.has(args[0], self._index(args[1])), 1
        if op in ("eq", "ne"):
            return self.do(f"xor i1 {self.wide.differ(*args)}, {int(op == 'eq')}"), 1
        if op in ("size", "lowest", "highest", "nth"):
            number = f", i64 {self.value(args[1])}" if op == "nth" else ""
            return self.do(f"call i64 @wide_{op}({self.wide.in_memory(args[0])}{number})"), 64
        return self.wide.first_chunk(expr)

    def _operation(self, op: str, parts: list[str], width: int) -> tuple[str, int]:
        i = f"i{width}"
        one = parts[0]
        other = parts[-1]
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
            zeros = self.llvm.cast(zeros, width, 64)
            if op == "highest":
                return self.do(f"sub i64 {width - 1}, {zeros}"), 64
            return self.do(f"select i1 {self.do(f'icmp eq {i} {one}, 0')}, i64 -1, i64 {zeros}"), 64
        assert op in ("same", "public"), op
        return one, width

    def _index(self, expr: Expr) -> str:
        index = self.value(expr)
        return self.do(f"call i64 @llvm.smax.i64(i64 {index}, i64 0)") if expr.lo < 0 else index

    def _shift(self, index: str, width: int) -> str:
        return self.llvm.cast(self.llvm.at_most(index, width - 1), 64, width)

    def _shifted(self, expr: Expr, width: int) -> tuple[str, int]:
        index = self._index(expr.args[-1])
        shift = self._shift(index, width)
        if expr.op == "bit":
            return self.do(f"shl i{width} 1, {shift}"), width
        low = self.llvm.cast(self.do(f"lshr i{width} {self.value(expr.args[0], width)}, {shift}"), width, 1)
        if expr.args[1].hi < width:
            return low, 1
        return self.do(f"and i1 {low}, {self.do(f'icmp ult i64 {index}, {width}')}"), 1

    def _above(self, bits: str, width: int, first: str) -> str:
        i = f"i{width}"
        kept = self.do(f"and {i} {bits}, {self.do(f'shl {i} -1, {self._shift(first, width)}')}")
        return self.do(f"select i1 {self.do(f'icmp ult i64 {first}, {width}')}, {i} {kept}, {i} 0")

    def words(self, value: str, width: int) -> str:
        """Stores a set of one chunk, and returns the arguments that pass it to a function over words."""
        self.llvm.store(f"i{width}", value, words := self.llvm.slot(width))
        return f"ptr {words}, i64 {width // 64}"

    def _nth(self, bits: str, width: int, number: str) -> str:
        if width == 64:
            return self.do(f"call i64 @nth(i64 {bits}, i64 {number})")
        return self.do(f"call i64 @wide_nth({self.words(bits, width)}, i64 {number})")
