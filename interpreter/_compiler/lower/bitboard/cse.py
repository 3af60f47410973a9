"""Common subexpression elimination: a hash-consed DAG of masks, of which only those that the
result needs are emitted.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import and_, or_

from ...._program import expr as x
from ...._program.builder import Builder
from ...._program.expr import Expr, Var
from ..containers import Containers
from .state_tests import StateTest, of_key
from .values import LaneOffsets

_MOST_WORK = 60_000


class TooManyMasks(Exception):
    """Vectorizing this would take too long."""


class ExpressionDag:
    def __init__(self, count: int, containers: Containers) -> None:
        self.containers = containers
        self.count = count
        self._work = 0
        self._nodes: dict[object, Expr] = {}
        self._possible: dict[Expr, int] = {}
        self._tests: dict[Expr, StateTest] = {}
        self._masks_of_tests: dict[StateTest, Expr] = {}
        self._gathers: dict[Expr, tuple[Expr, LaneOffsets]] = {}
        self.none = self.const(0)
        self.all = self.const((1 << count) - 1)

    def spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise TooManyMasks

    def const(self, value: int) -> Expr:
        return self._nodes.get(value) or self.intern(x.const(value))

    def intern(self, expr: Expr) -> Expr:
        """The DAG's one node that is equal to this expression."""
        if isinstance(expr, Var) or expr in self._possible:
            return expr
        args = tuple(map(self.intern, expr.args))
        key = expr.lo if expr.is_const else (expr.op, expr.area, expr.lo, expr.hi, args)
        if key not in self._nodes:
            self.spend()
            node = self._nodes[key] = Expr(expr.op, args, expr.lo, expr.hi, expr.area)
            self._possible[node] = possible_members(node, list(map(self.possible, args)))
        return self._nodes[key]

    def possible(self, bits: Expr) -> int:
        """The members that the set can ever have."""
        return self._possible[bits] if bits in self._possible else possible_members(bits, ())

    def _complemented(self, mask: Expr) -> Expr | None:
        return mask.args[1] if mask.op == "except" and mask.args[0] is self.all else None

    def complement(self, mask: Expr) -> Expr:
        """The complement of a mask."""
        complement = self._complemented(mask) or self.intern(x.without(self.all, mask))
        if mask in self._tests:
            self._tests.setdefault(complement, self._tests[mask].opposite())
        return complement

    def passing(self, test: StateTest) -> Expr:
        """The mask of the lanes that pass a test."""
        if test not in self._masks_of_tests:
            if test.opposite().loads < test.loads:
                mask = self.complement(self.passing(test.opposite()))
            else:
                mask = self.intern(test.mask(self.containers, self.all.lo))
            self._masks_of_tests[test] = mask
            if not mask.is_const:
                self._tests.setdefault(mask, test)
        return self._masks_of_tests[test]

    def _merged_test(self, one: Expr, other: Expr, join: Callable[[int, int], int]) -> Expr | None:
        """Combines two masks into one test, if both test the same piece of state."""
        if one in self._tests and other in self._tests:
            test = self._tests[one].joined(self._tests[other], join)
            return self.passing(test) if test else None
        (first, offsets), (second, other_routes) = map(self._ungathered, (one, other))
        inner = self._merged_test(first, second, join) if offsets and offsets == other_routes else None
        return self.gathered(inner, offsets) if inner else None

    def _ungathered(self, mask: Expr) -> tuple[Expr, LaneOffsets]:
        if (lacking := self._complemented(mask)) in self._gathers:
            return self.complement(self._gathers[lacking][0]), self._gathers[lacking][1]
        return self._gathers.get(mask, (mask, ()))

    def cheap_intersection(self, one: Expr, other: Expr) -> Expr | None:
        """The intersection of two masks, if it costs no more than one of them."""
        if (
            not self.possible(one) & self.possible(other)
            or self._complemented(one) is other
            or self._complemented(other) is one
        ):
            return self.none
        for a, b in ((one, other), (other, one)):
            if a is b or a.is_const and not self.possible(b) & ~a.lo:
                return b
        return self._merged_test(one, other, and_)

    def intersection(self, one: Expr, other: Expr) -> Expr:
        if simpler := self.cheap_intersection(one, other):
            return simpler
        for a, b in ((one, other), (other, one)):
            if lacking := self._complemented(b):
                return self.intern(x.without(a, lacking))
        return self.intern(one & other)

    def union(self, masks: Iterable[Expr]) -> Expr:
        result = self.none
        for mask in dict.fromkeys(masks):
            if self.all in (mask, result) or self._complemented(mask) is result or self._complemented(result) is mask:
                return self.all
            result = self._merged_test(result, mask, or_) or self.intern(result | mask)
        return result

    def broadcast(self, test: Expr) -> Expr:
        """The mask of all the lanes if a scalar test holds, or else of none."""
        mask = self.intern(x.choose(test := self.intern(test), self.all, 0))
        if by_key := of_key(test):
            self._tests[mask] = by_key
        return mask

    def gathered(self, mask: Expr, offsets: LaneOffsets) -> Expr:
        """A gather by shifts: each lane takes the bit at the offset that `offsets` gives it."""
        if lacking := self._complemented(mask):
            return self.complement(self.gathered(lacking, offsets))
        if mask is self.all:
            return mask
        if len(offsets) == 1:  # the other lanes are never read
            offsets = ((offsets[0][0], self.all.lo),)
        result = self.union(self.intern(x.shifted(mask, -offset, lanes)) for offset, lanes in offsets)
        if result is not mask and not result.is_const:
            self._gathers[result] = mask, offsets
        return result

    def uses(self, wanted: Sequence[Expr]) -> Counter[Expr]:
        """Every node that the wanted ones need, with its number of uses."""
        uses = Counter(wanted)
        for node in reversed(self._nodes.values()):
            if node in uses:
                uses.update(node.args)
        return uses

    def cost(self, wanted: Sequence[Expr]) -> int:
        return sum(bool(node.args) for node in self.uses(wanted))

    def emit(self, b: Builder, wanted: Sequence[Expr]) -> list[Expr]:
        """Emits the wanted nodes. One with several uses gets a temporary."""
        uses = self.uses(wanted)
        done: dict[Expr, Expr] = {}
        for node in self._nodes.values():
            if node in uses and node.args:
                new = Expr(node.op, tuple(done.get(arg, arg) for arg in node.args), node.lo, node.hi, node.area)
                done[node] = b.hold(new) if uses[node] > 1 else b.shallow(new)
        return [done.get(node, node) for node in wanted]


def possible_members(bits: Expr, of_args: Sequence[int]) -> int:
    if bits.lo < 0:
        return -1
    if bits.is_const:
        return bits.lo
    if bits.area and bits.area.values:
        index = bits.args[0]
        return reduce(or_, bits.area.values[max(index.lo, 0) : index.hi + 1], 0)
    match bits.op:
        case "both":
            return of_args[0] & of_args[1]
        case "either" | "choose":
            return of_args[-2] | of_args[-1]
        case "except":
            return of_args[0] & ~bits.args[1].lo if bits.args[1].is_const else of_args[0]
        case "shift":
            return x.SEMANTICS["shift"](of_args[0], bits.args[1].lo, bits.args[2].lo)
    return (1 << bits.hi.bit_length()) - 1
