"""The expressions that lanes share, masks among them. Each is made once, and written only if the answer needs it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import and_, or_

from ...._program import expr as x
from ...._program.builder import Builder
from ...._program.expr import Expr, Var
from ..containers import Containers
from .state_tests import StateTest, of_key
from .values import Routes

_MOST_WORK = 60_000


class TooMuch(Exception):
    """Lanes would take too long to compile."""


class Pool:
    def __init__(self, count: int, containers: Containers) -> None:
        self.containers = containers
        self.count = count
        self._work = 0
        self._nodes: dict[object, Expr] = {}
        self._possible: dict[Expr, int] = {}
        self._tests: dict[Expr, StateTest] = {}
        self._masks_of_tests: dict[StateTest, Expr] = {}
        self._pulled: dict[Expr, tuple[Expr, Routes]] = {}
        self.none, self.all = self.const(0), self.const((1 << count) - 1)

    def spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise TooMuch

    def const(self, value: int) -> Expr:
        return self._nodes.get(value) or self.kept(x.const(value))

    def kept(self, expr: Expr) -> Expr:
        """The one expression of the pool that is like this."""
        if isinstance(expr, Var) or expr in self._possible:
            return expr
        args = tuple(map(self.kept, expr.args))
        key = expr.lo if expr.is_const else (expr.op, expr.area, expr.lo, expr.hi, args)
        if key not in self._nodes:
            self.spend()
            node = self._nodes[key] = Expr(expr.op, args, expr.lo, expr.hi, expr.area)
            self._possible[node] = possible_members(node, list(map(self.possible, args)))
        return self._nodes[key]

    def possible(self, bits: Expr) -> int:
        """All that can ever be in a set."""
        return self._possible[bits] if bits in self._possible else possible_members(bits, ())

    def _flipped(self, mask: Expr) -> Expr | None:
        return mask.args[1] if mask.op == "except" and mask.args[0] is self.all else None

    def flip(self, mask: Expr) -> Expr:
        flipped = self._flipped(mask) or self.kept(x.without(self.all, mask))
        if mask in self._tests:
            self._tests.setdefault(flipped, self._tests[mask].opposite())
        return flipped

    def passing(self, test: StateTest) -> Expr:
        if test not in self._masks_of_tests:
            if test.opposite().loads < test.loads:
                mask = self.flip(self.passing(test.opposite()))
            else:
                mask = self.kept(test.mask(self.containers, self.all.lo))
            self._masks_of_tests[test] = mask
            if not mask.is_const:
                self._tests.setdefault(mask, test)
        return self._masks_of_tests[test]

    def _as_one(self, one: Expr, other: Expr, join: Callable[[int, int], int]) -> Expr | None:
        """Of two masks that ask about the same piece of state."""
        if one in self._tests and other in self._tests:
            test = self._tests[one].joined(self._tests[other], join)
            return self.passing(test) if test else None
        (first, routes), (second, other_routes) = map(self._before_pulling, (one, other))
        inner = self._as_one(first, second, join) if routes and routes == other_routes else None
        return self.pulled(inner, routes) if inner else None

    def _before_pulling(self, mask: Expr) -> tuple[Expr, Routes]:
        if (lacking := self._flipped(mask)) in self._pulled:
            return self.flip(self._pulled[lacking][0]), self._pulled[lacking][1]
        return self._pulled.get(mask, (mask, ()))

    def simpler_both(self, one: Expr, other: Expr) -> Expr | None:
        """The lanes in both, if that takes no more work than one of them."""
        if not self.possible(one) & self.possible(other) or self._flipped(one) is other or self._flipped(other) is one:
            return self.none
        for a, b in ((one, other), (other, one)):
            if a is b or a.is_const and not self.possible(b) & ~a.lo:
                return b
        return self._as_one(one, other, and_)

    def both(self, one: Expr, other: Expr) -> Expr:
        if simpler := self.simpler_both(one, other):
            return simpler
        for a, b in ((one, other), (other, one)):
            if lacking := self._flipped(b):
                return self.kept(x.without(a, lacking))
        return self.kept(one & other)

    def either(self, masks: Iterable[Expr]) -> Expr:
        result = self.none
        for mask in dict.fromkeys(masks):
            if self.all in (mask, result) or self._flipped(mask) is result or self._flipped(result) is mask:
                return self.all
            result = self._as_one(result, mask, or_) or self.kept(result | mask)
        return result

    def when(self, test: Expr) -> Expr:
        """All the lanes, or none."""
        mask = self.kept(x.choose(test := self.kept(test), self.all, 0))
        if by_key := of_key(test):
            self._tests[mask] = by_key
        return mask

    def pulled(self, mask: Expr, routes: Routes) -> Expr:
        """Each lane takes the bit that lies some way on."""
        if lacking := self._flipped(mask):
            return self.flip(self.pulled(lacking, routes))
        if mask is self.all:
            return mask
        if len(routes) == 1:  # nobody looks at the other lanes
            routes = ((routes[0][0], self.all.lo),)
        result = self.either(self.kept(x.shifted(mask, -distance, lanes)) for distance, lanes in routes)
        if result is not mask and not result.is_const:
            self._pulled[result] = mask, routes
        return result

    def uses(self, wanted: Sequence[Expr]) -> Counter[Expr]:
        """All that these need, and how often."""
        uses = Counter(wanted)
        for node in reversed(self._nodes.values()):
            if node in uses:
                uses.update(node.args)
        return uses

    def cost(self, wanted: Sequence[Expr]) -> int:
        return sum(bool(node.args) for node in self.uses(wanted))

    def written(self, b: Builder, wanted: Sequence[Expr]) -> list[Expr]:
        uses, done = self.uses(wanted), dict[Expr, Expr]()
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
            return x.MEANINGS["shift"](of_args[0], bits.args[1].lo, bits.args[2].lo)
    return (1 << bits.hi.bit_length()) - 1
