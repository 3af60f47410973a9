"""The IR's integer expressions. They have no side effects and cannot fail: lowering puts a check before any that could.

Each carries its bounds, `lo` and `hi`. The bounds fold constants, remove needless checks, and tell the native engine
how many words a value needs. A set is a bit set: one integer with a bit for each item, however many there are.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

WORDS_PER_CHUNK = 4
MOST_SHIFTED = 2 * 64 * WORDS_PER_CHUNK
"""The size of the largest set that `shifted` takes."""
Op: TypeAlias = Literal[
    "const", "var", "load", "cells", "argument", "offered", "same", "public",
    "add", "sub", "mul", "div", "mod", "min", "max", "eq", "ne", "lt", "le", "and", "or", "not", "choose",
    "both", "either", "except", "above", "bit", "has", "size", "lowest", "highest", "nth", "shift",
]  # fmt: skip
"""`SEMANTICS` defines the operations. `both`, `either` and `except` are intersection, union and difference."""


def words_for(greatest: int) -> int:
    """The 64-bit words for a value.

    A set of several chunks takes whole ones, since it is processed a chunk at a time.
    """
    if greatest < 1 << 63:
        return 1
    words = max(2, (greatest.bit_length() + 63) // 64)
    return words if words <= WORDS_PER_CHUNK else -(-words // WORDS_PER_CHUNK) * WORDS_PER_CHUNK


@dataclass(eq=False)
class Area:
    """An array of cells: part of the state, a constant table (`values`), or a local collection.

    A cell takes `words` slots of the memory. The Python engine keeps the whole of a wide cell in its first slot.
    """

    size: int
    words: int = 1
    address: int | None = None
    values: tuple[int, ...] | None = None
    secret: bool = False
    is_list: bool = False
    """Whether it is a local list. Its first cell is then its length, and the cells past its end may hold anything."""


class Expr:
    __slots__ = ("area", "args", "depth", "hi", "is_const", "lo", "op")

    def __init__(self, op: Op, args: tuple[Expr, ...], lo: int, hi: int, area: Area | None = None) -> None:
        self.op = op
        self.args = args
        self.lo = lo
        self.hi = hi
        self.area = area
        self.is_const = op == "const"
        self.depth: int = 0
        for arg in args:
            if arg.depth >= self.depth:
                self.depth = arg.depth + 1

    def __add__(self, other: Expr | int) -> Expr:
        other = lift(other)
        if other.is_const and self.op == "add" and self.args[1].is_const:
            return self.args[0] + (self.args[1].lo + other.lo)
        if other.is_const and other.lo == 0:
            return self
        if self.is_const and not other.is_const:
            return other + self
        return _make("add", (self, other), self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: Expr | int) -> Expr:
        other = lift(other)
        return (
            self + -other.lo if other.is_const else _make("sub", (self, other), self.lo - other.hi, self.hi - other.lo)
        )

    def __mul__(self, other: Expr | int) -> Expr:
        other = lift(other)
        if other.is_const and other.lo == 1:
            return self
        ends = [one * two for one in (self.lo, self.hi) for two in (other.lo, other.hi)]
        return _make("mul", (self, other), min(ends), max(ends))

    def __floordiv__(self, other: Expr | int) -> Expr:
        other = lift(other)
        if other.is_const and other.lo > 0:
            return self if other.lo == 1 else _make("div", (self, other), self.lo // other.lo, self.hi // other.lo)
        size = max(-self.lo, self.hi)
        return _make("div", (self, other), 0 if self.lo >= 0 and other.lo >= 0 else -size, size)

    def __mod__(self, other: Expr | int) -> Expr:
        other = lift(other)
        if self.lo >= 0 and self.hi < other.lo:
            return self
        return _make("mod", (self, other), min(0, other.lo + 1), max(0, other.hi - 1))

    def __and__(self, other: Expr) -> Expr:
        for one, two in ((self, other), (other, self)):
            if one.is_const and one.lo & _ones(two.hi) == _ones(two.hi):
                return two
        return _make("both", (self, other), 0, min(self.hi, other.hi))

    def __or__(self, other: Expr) -> Expr:
        if self.hi == 0 or other.hi == 0:
            return self if other.hi == 0 else other
        return _make("either", (self, other), 0, _ones(max(self.hi, other.hi)))


class Var(Expr):
    """A variable. If it outlives its block, it gets an `address` in the state.

    One that never `changes` is assigned only once. One that is `bookkeeping` is no part of the position.
    """

    __slots__ = ("address", "bookkeeping", "changes", "secret")

    def __init__(self, lo: int, hi: int, changes: bool = True) -> None:
        super().__init__("var", (), lo, hi)
        self.changes = changes
        self.address: int | None = None
        self.secret = False
        self.bookkeeping = False


def shape_of(local: Var | Area) -> tuple[int, int]:
    """The number of cells in a local, and the number of words in each."""
    return (local.size, local.words) if isinstance(local, Area) else (1, words_for(local.hi))


def nth_member(bits: int, n: int) -> int:
    for _ in range(n):
        bits &= bits - 1
    return (bits & -bits).bit_length() - 1


SEMANTICS: dict[Op, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a // (b or 1),
    "mod": lambda a, b: a % (b or 1),
    "min": min,
    "max": max,
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "choose": lambda test, then, otherwise: then if test else otherwise,
    "both": operator.and_,
    "either": operator.or_,
    "except": lambda a, b: a & ~b,
    "above": lambda bits, index: bits >> index + 1 << index + 1,
    "bit": lambda index: 1 << max(index, 0),
    "has": lambda bits, index: bits >> max(index, 0) & 1,
    "size": int.bit_count,
    "lowest": lambda bits: (bits & -bits).bit_length() - 1,
    "highest": lambda bits: bits.bit_length() - 1,
    "nth": nth_member,
    "shift": lambda bits, by, kept: (bits << by if by > 0 else bits >> -by) & kept,
    "same": int,
    "public": int,
}


def const(value: int) -> Expr:
    return Expr("const", (), value, value)


ZERO, ONE = const(0), const(1)


def lift(value: Expr | int) -> Expr:
    return value if isinstance(value, Expr) else const(value)


def _make(op: Op, args: tuple[Expr, ...], lo: int, hi: int) -> Expr:
    for arg in args:
        if arg.op != "const":
            return const(lo) if lo == hi else Expr(op, args, lo, hi)
    return const(int(SEMANTICS[op](*[arg.lo for arg in args])))


def _ones(greatest: int) -> int:
    return (1 << greatest.bit_length()) - 1


def load(area: Area, index: Expr | int, lo: int, hi: int) -> Expr:
    index = lift(index)
    if area.values is not None and index.is_const and 0 <= index.lo < area.size:
        return const(area.values[index.lo])
    return const(lo) if lo == hi else Expr("load", (index,), lo, hi, area)


def cells(area: Area, start: Expr, count: int) -> Expr:
    """A slice of an area. Only a `Fail` or a `Trace` can carry one."""
    return Expr("cells", (start, const(count)), 0, 1, area)


def within(value: Expr, lo: int, hi: int) -> Expr:
    """The same value with narrower bounds. The caller must have checked that the value lies within them."""
    if lo <= value.lo and value.hi <= hi:
        return value
    if value.lo > hi or value.hi < lo:  # the check always fails, and this is never reached
        return const(lo if value.hi < lo else hi)
    return _make("same", (value,), max(lo, value.lo), min(hi, value.hi))


def public(value: Expr) -> Expr:
    """Marks a value that every seat knows though it is read from hidden state, such as the size of a hand."""
    return _make("public", (value,), value.lo, value.hi)


def lt(a: Expr | int, b: Expr | int) -> Expr:
    a, b = lift(a), lift(b)
    return _make("lt", (a, b), int(a.hi < b.lo), int(a.lo < b.hi))


def le(a: Expr | int, b: Expr | int) -> Expr:
    a, b = lift(a), lift(b)
    return _make("le", (a, b), int(a.hi <= b.lo), int(a.lo <= b.hi))


def eq(a: Expr, b: Expr | int) -> Expr:
    b = lift(b)
    return _make("eq", (a, b), 0, int(a.lo <= b.hi and b.lo <= a.hi))


def ne(a: Expr, b: Expr | int) -> Expr:
    return not_(eq(a, b))


def not_(a: Expr) -> Expr:
    if a.op in ("eq", "ne"):
        return Expr("ne" if a.op == "eq" else "eq", a.args, 0, 1)
    if a.op in ("lt", "le"):
        return Expr("le" if a.op == "lt" else "lt", a.args[::-1], 0, 1)
    return a.args[0] if a.op == "not" else _make("not", (a,), 0, 1)


def and_(a: Expr, b: Expr) -> Expr:
    if a.lo:
        return b
    if b.lo:
        return a
    return _make("and", (a, b), 0, a.hi and b.hi)


def or_(a: Expr, b: Expr) -> Expr:
    if not a.hi:
        return b
    if not b.hi:
        return a
    return _make("or", (a, b), a.lo or b.lo, 1)


def choose(test: Expr, then: Expr | int, otherwise: Expr | int) -> Expr:
    then, otherwise = lift(then), lift(otherwise)
    if test.is_const:
        return then if test.lo else otherwise
    return _make("choose", (test, then, otherwise), min(then.lo, otherwise.lo), max(then.hi, otherwise.hi))


def least(a: Expr, b: Expr) -> Expr:
    if a.hi <= b.lo:
        return a
    if b.hi <= a.lo:
        return b
    return _make("min", (a, b), min(a.lo, b.lo), min(a.hi, b.hi))


def greatest(a: Expr, b: Expr) -> Expr:
    if a.hi <= b.lo:
        return b
    if b.hi <= a.lo:
        return a
    return _make("max", (a, b), max(a.lo, b.lo), max(a.hi, b.hi))


def without(a: Expr, b: Expr) -> Expr:
    return a if b.hi == 0 else _make("except", (a, b), 0, a.hi)


def above(bits: Expr, index: Expr) -> Expr:
    """The members greater than `index`, which may be -1."""
    return _make("above", (bits, index), 0, bits.hi)


def shifted(bits: Expr, by: int, mask: int) -> Expr:
    """The set shifted left by `by`, or right if that is negative, and then intersected with `mask`."""
    mask = SEMANTICS["shift"](_ones(bits.hi), by, mask)
    return _make("shift", (bits, const(by), const(mask)), 0, mask) if by else bits & const(mask)


def bit(index: Expr) -> Expr:
    return _make("bit", (index,), 0, 1 << max(index.hi, 0))


def at_most_one(item: Expr) -> Expr:
    """An optional item as a set."""
    return choose(lt(item, 0), 0, bit(greatest(item, ZERO)))


def has(bits: Expr, index: Expr) -> Expr:
    if bits.is_const and not index.is_const:
        wanted = (2 << index.hi) - (1 << max(index.lo, 0))
        if bits.lo & wanted in (0, wanted):
            return const(int(bits.lo & wanted != 0))
    return _make("has", (bits, index), 0, min(bits.hi, 1))


def size(bits: Expr) -> Expr:
    return _make("size", (bits,), 0, bits.hi.bit_length())


def end_member(bits: Expr, op: Literal["lowest", "highest"]) -> Expr:
    """The lowest or the highest member of a set, or -1 if it is empty."""
    return _make(op, (bits,), -1, bits.hi.bit_length() - 1)


def nth(bits: Expr, n: Expr) -> Expr:
    return _make("nth", (bits, n), 0, max(0, bits.hi.bit_length() - 1))


CONSTRUCTORS: dict[str, Callable[..., Expr]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.floordiv,
    "mod": operator.mod,
    "min": least,
    "max": greatest,
    "eq": eq,
    "ne": ne,
    "lt": lt,
    "le": le,
    "and": and_,
    "or": or_,
    "not": not_,
    "choose": choose,
    "both": operator.and_,
    "either": operator.or_,
    "except": without,
    "bit": bit,
    "has": has,
    "size": size,
    "lowest": lambda bits: end_member(bits, "lowest"),
    "highest": lambda bits: end_member(bits, "highest"),
    "public": public,
}
"""The constructor of each operation, for rebuilding it on other arguments with the bounds that follow from those."""
ARGUMENT = Expr("argument", (), 0, 1 << 62)
"""The one number that a query is given."""
ANY_LEGAL_MOVE = Expr("offered", (), 0, 1)
"""Whether any legal move has been added since the last `BeginYield`."""
