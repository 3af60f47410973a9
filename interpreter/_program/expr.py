"""Integer expressions. They have no effects and cannot fail: lowering puts a check before any that could.

Each knows the least and greatest value that it can take. That folds constants, drops needless checks, and tells the
native engine how many words a value needs: a set is one integer with a bit for each item, however many there are.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

WORDS_IN_A_CHUNK = 4
MOST_SHIFTED = 2 * 64 * WORDS_IN_A_CHUNK
"""The members of the largest set that can be shifted."""
Op: TypeAlias = Literal[
    "const", "var", "load", "cells", "argument", "offered", "same", "public",
    "add", "sub", "mul", "div", "mod", "min", "max", "eq", "ne", "lt", "le", "and", "or", "not", "choose",
    "both", "either", "except", "above", "bit", "has", "size", "lowest", "highest", "nth", "shift",
]  # fmt: skip


def words_for(greatest: int) -> int:
    """A set of more than one chunk is worked on a chunk at a time, so it takes whole ones."""
    if greatest < 1 << 63:
        return 1
    words = max(2, (greatest.bit_length() + 63) // 64)
    return words if words <= WORDS_IN_A_CHUNK else -(-words // WORDS_IN_A_CHUNK) * WORDS_IN_A_CHUNK


@dataclass(eq=False)
class Area:
    """A row of cells: part of the state, a constant table (`values`), or a local collection.

    A cell takes `words` slots. The Python engine keeps all of a wide cell in the first.
    """

    size: int
    words: int = 1
    address: int | None = None
    values: tuple[int, ...] | None = None
    secret: bool = False
    is_list: bool = False
    """Of a local: its first cell is a length, and the cells beyond that may hold anything."""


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
    """A variable. One that outlives a stop gets an `address` in the state."""

    __slots__ = ("address", "bookkeeping", "changes", "secret")

    def __init__(self, lo: int, hi: int, changes: bool = True) -> None:
        super().__init__("var", (), lo, hi)
        self.changes = changes
        self.address: int | None = None
        self.secret = False
        self.bookkeeping = False


def shape_of(local: Var | Area) -> tuple[int, int]:
    """Its cells, and the words of each."""
    return (local.size, local.words) if isinstance(local, Area) else (1, words_for(local.hi))


def nth_member(bits: int, n: int) -> int:
    for _ in range(n):
        bits &= bits - 1
    return (bits & -bits).bit_length() - 1


MEANINGS: dict[Op, Callable[..., int]] = {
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
    return const(int(MEANINGS[op](*[arg.lo for arg in args])))


def _ones(greatest: int) -> int:
    return (1 << greatest.bit_length()) - 1


def load(area: Area, index: Expr | int, lo: int, hi: int) -> Expr:
    index = lift(index)
    if area.values is not None and index.is_const and 0 <= index.lo < area.size:
        return const(area.values[index.lo])
    return const(lo) if lo == hi else Expr("load", (index,), lo, hi, area)


def cells(area: Area, start: Expr, count: int) -> Expr:
    """Several cells at once. Only messages and notes use this."""
    return Expr("cells", (start, const(count)), 0, 1, area)


def within(value: Expr, lo: int, hi: int) -> Expr:
    """The same value, once a check has shown it to lie in this interval."""
    if lo <= value.lo and value.hi <= hi:
        return value
    if value.lo > hi or value.hi < lo:  # the check always fails, and this is never reached
        return const(lo if value.hi < lo else hi)
    return _make("same", (value,), max(lo, value.lo), min(hi, value.hi))


def public(value: Expr) -> Expr:
    """Marks what every seat knows of a hidden collection: its size."""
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
    return b if a.lo else a if b.lo else _make("and", (a, b), 0, a.hi and b.hi)


def or_(a: Expr, b: Expr) -> Expr:
    return b if not a.hi else a if not b.hi else _make("or", (a, b), a.lo or b.lo, 1)


def choose(test: Expr, then: Expr | int, otherwise: Expr | int) -> Expr:
    then, otherwise = lift(then), lift(otherwise)
    if test.is_const:
        return then if test.lo else otherwise
    return _make("choose", (test, then, otherwise), min(then.lo, otherwise.lo), max(then.hi, otherwise.hi))


def least(a: Expr, b: Expr) -> Expr:
    return a if a.hi <= b.lo else b if b.hi <= a.lo else _make("min", (a, b), min(a.lo, b.lo), min(a.hi, b.hi))


def greatest(a: Expr, b: Expr) -> Expr:
    return b if a.hi <= b.lo else a if b.hi <= a.lo else _make("max", (a, b), max(a.lo, b.lo), max(a.hi, b.hi))


def without(a: Expr, b: Expr) -> Expr:
    return a if b.hi == 0 else _make("except", (a, b), 0, a.hi)


def above(bits: Expr, index: Expr) -> Expr:
    """The members after this one, which may be -1."""
    return _make("above", (bits, index), 0, bits.hi)


def shifted(bits: Expr, by: int, kept: int) -> Expr:
    """Each member moved up so far, or down, if it then is in `kept`."""
    kept = MEANINGS["shift"](_ones(bits.hi), by, kept)
    return _make("shift", (bits, const(by), const(kept)), 0, kept) if by else bits & const(kept)


def bit(index: Expr) -> Expr:
    return _make("bit", (index,), 0, 1 << max(index.hi, 0))


def at_most_one(item: Expr) -> Expr:
    """The set of an optional item."""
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
    """-1 of an empty set."""
    return _make(op, (bits,), -1, bits.hi.bit_length() - 1)


def nth(bits: Expr, n: Expr) -> Expr:
    return _make("nth", (bits, n), 0, max(0, bits.hi.bit_length() - 1))


MAKERS: dict[str, Callable[..., Expr]] = {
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
"""For making an operation again on other arguments, with the bounds that follow from those."""
ARGUMENT = Expr("argument", (), 0, 1 << 62)
"""The one number that a query is given."""
OFFERED = Expr("offered", (), 0, 1)
"""Whether any move has been offered since the last `Mark`."""
