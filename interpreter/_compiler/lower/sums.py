"""The built-ins that make one number or truth of a collection."""

from contextlib import ExitStack
from typing import TypeGuard

from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import BOOL, INT, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Found
from ..._program.expr import Expr
from ..._program.values import Bag
from .boards import is_regular
from .streams import Streams

_MOST_CHOICES = 100
_DEAR = 12
"""In statements."""
_LARGEST_SUM = 1 << 60
"""The step limit allows too few numbers for a sum to get further."""


class Sums:
    def __init__(self, streams: Streams) -> None:
        self.streams = streams
        self.scope = streams.scope
        self.b = streams.b
        self.containers = streams.containers

    def count(self, things: Term) -> Expr:
        if isinstance(things, t.Each) and not isinstance(things.type, SetType):
            count = self.b.variable(0, 0, _LARGEST_SUM)
            self.streams.each(things, lambda _: self.b.assign(count, count + 1))
            return count
        size = self.containers.size_of(self.scope.value(things))
        return x.public(size) if isinstance(things, t.StateOf) else size

    def sum(self, numbers: Term) -> Expr:
        total, outer_code = self.b.variable(0, -_LARGEST_SUM, _LARGEST_SUM), self.b.code
        unrolled: list[Expr] = []

        def add(number: Expr) -> None:
            number = self.b.limited(number) if max(-number.lo, number.hi) > 4 * self.b.largest else number
            if self.b.code is outer_code:
                unrolled.append(number)
            else:
                self.b.assign(total, total + number)

        self.streams.each(numbers, add)
        return x.within(sum(unrolled, total + 0), -_LARGEST_SUM, _LARGEST_SUM)

    def at_most(self, left: Term, right: Term) -> Expr | None:
        """`sum(...) <= n` stops adding once it is past n, if no number can be negative. None if it is no such sum."""
        wrappers, total = [], left
        while inner := self.scope.inside(total):
            wrappers.append(total)
            total = inner
        if not (isinstance(total, t.BuiltIn) and total.name == "sum" and total.dynamic):
            return None
        bound = self.scope.held(right)
        so_far, holds = self.b.variable(0, -_LARGEST_SUM, _LARGEST_SUM), self.b.variable(0, 0, 1)
        exits: list[tuple[ir.If, int]] = []

        def add(number: Expr) -> None:
            self.b.assign(so_far, so_far + self.b.limited(number))
            self.b.emit(leave := ir.If(x.lt(bound, so_far), [ir.Break(adding)], []))
            exits.append((leave, number.lo))

        with self.b.once() as adding, ExitStack() as bindings:
            for wrapper in wrappers:
                bindings.enter_context(self.scope.entering(wrapper))
            self.streams.each(total.args[0], add)
            self.b.assign(holds, x.le(so_far, bound))
            if any(least < 0 for _, least in exits):
                for leave, _ in exits:
                    leave.blocks[0].clear()
        return holds

    def shortfall(self, term: t.Shortfall) -> Expr:
        """By Hall's theorem it is that of the worst-supplied group of items. What has only one use is paid first."""
        b, containers, cost = self.b, self.containers, self.scope.value(term.cost)
        assert isinstance(cost, Bag)
        containers.copy(need := containers.new_bag(term.cost.type), cost)
        wanted, items = b.hold(containers.bits_of(need, term.cost.type)), len(term.cost.type.kind.items)
        b.emit(ir.Clear(choices := containers.area(_MOST_CHOICES), 0))
        count, worst = b.variable(0, 0, _MOST_CHOICES), b.variable(0, 0, b.largest)

        def pay(item: Expr) -> None:
            b.branch(x.lt(0, need.amount(item)), lambda: containers.change_amount(need, item, x.const(-1)))

        def keep(uses: Expr) -> None:
            message = f"more than {_MOST_CHOICES} of these could each pay in several ways"
            b.fail_if(x.eq(count, _MOST_CHOICES), "limit", message, "Count those that are alike with arithmetic.")
            b.store(choices, x.within(count, 0, _MOST_CHOICES - 1), uses)
            b.assign(count, count + 1)

        def sort_out(entry: Expr) -> None:
            with self.scope.binding([(term.local, entry)]):
                uses = b.hold(self.scope.scalar(term.key) & wanted)
            only = x.within(x.end_member(uses, "lowest"), 0, items - 1)
            b.branch(
                x.ne(uses, 0), lambda: b.branch(x.eq(x.size(uses), 1), lambda: pay(b.hold(only)), lambda: keep(uses))
            )

        def try_groups() -> None:
            group = b.variable(left := b.hold(containers.bits_of(need, term.cost.type)), 0, (1 << items) - 1)
            with b.loop(ir.Loop("ever"), None) as loop:
                b.leave(loop, x.eq(group, 0))
                lack = b.variable(0, -_MOST_CHOICES, b.largest)
                b.members(group, lambda item: b.assign(lack, lack + need.amount(item)))
                b.count(
                    0, count - 1, lambda at: b.assign(lack, lack - x.ne(x.load(choices, at, 0, group.hi) & group, 0))
                )
                b.assign(worst, x.greatest(worst, lack))
                b.assign(group, x.within(group - 1, 0, group.hi) & left)

        self.streams.each(term.source, sort_out, unroll=False)
        b.branch(x.eq(count, 0), lambda: b.assign(worst, need.total), try_groups)
        return worst

    def extreme(self, term: t.BuiltIn) -> Expr:
        """`min` or `max`."""
        pick, largest = x.least if term.name == "min" else x.greatest, self.b.largest
        numbers = [self.scope.scalar(arg) for arg in term.args if arg.type == INT]
        unset = largest + 1 if term.name == "min" else -largest - 1
        result = numbers[0] if numbers else x.const(unset)
        for number in numbers[1:]:
            result = pick(self.b.shallow(result), number)
        if len(numbers) == len(term.args):
            return result
        extreme = self.b.variable(self.b.limited(result) if numbers else result, -largest - 1, largest + 1)
        for arg in term.args:
            if arg.type != INT:
                self.streams.each(arg, lambda number: self.b.assign(extreme, pick(extreme, self.b.limited(number))))
        if not numbers:
            message = f"there are no numbers to take the `{term.name}` of"
            hint = f"Give a number to fall back on, as in `{term.name}(0, ...)`."
            self.b.fail_if(x.eq(extreme, unset), "not-there", message, hint)
        return x.within(extreme, -largest, largest)

    def any(self, things: Term, wanted: bool) -> Expr:
        """Whether there is an entry; or, among conditions, one that is as wanted."""
        is_test = things.type.element == BOOL
        if isinstance(things, t.Each) and not things.flattens and isinstance(things.source.type, SetType):
            tests = t.conjuncts(things.element if wanted else t.Not(BOOL, things.element.span, things.element))
            return self._any_member(things, tests if is_test else [])
        if is_test and self._is_over_a_board(things):
            inner = t.BuiltIn(BOOL, things.span, (things.element,), "any" if wanted else "all")
            found = self._any_member(things, [inner if wanted else t.Not(BOOL, things.span, inner)])
            return self.b.variable(found, 0, 1)
        if is_test or isinstance(things, t.Each):

            def test(entry: Expr) -> Expr:
                return x.eq(entry, int(wanted)) if is_test else x.ONE

            return self.b.search(lambda found: self.streams.each(things, lambda one: found(test(one), x.ONE)), 0, 1)
        value = self.scope.value(things)
        there = x.ne(value if isinstance(value, Expr) else self.containers.size_of(value), 0)
        return x.public(there) if isinstance(things, t.StateOf) else there

    def _is_over_a_board(self, things: Term) -> TypeGuard[t.Each]:
        """Whether it is a comprehension within another, which goes over the places of a board."""
        if not (isinstance(things, t.Each) and things.dynamic and isinstance(things.source.type, SetType)):
            return False
        return isinstance(inner := things.element, t.Each) and is_regular(inner.local.type.item_kind)

    def _any_unless_none_would_do(
        self, local: Local, conditions: list[Term], finding: ir.Code, among: Expr
    ) -> Expr | None:
        """Where places are dear to find, it first asks whether any on the whole board meets the conditions."""
        b, kind = self.b, local.type.item_kind
        if not (kind and self.streams.lanes.serve(kind)) or ir.size_of(finding) < _DEAR or ir.can_fail(finding):
            return None
        with b.into([]) as asking:
            sifted = self.streams.sifted(x.const((1 << len(kind.items)) - 1), local, conditions)
        if sifted.rest or ir.size_of(asking) > _DEAR:
            return None
        b.code += asking
        fitting, found = b.hold(sifted.bits), b.variable(0, 0, 1)
        b.emit(ir.If(x.ne(fitting, 0), [*finding, ir.Assign(found, x.ne(fitting & among, 0))], []))
        return found

    def _any_member(self, things: t.Each, tests: list[Term]) -> Expr:
        conditions = t.conjuncts(things.condition) + tests
        with self.b.into([]) as finding:
            among = self.scope.scalar(things.source)
        if answer := self._any_unless_none_would_do(things.local, conditions, finding, among):
            return answer
        self.b.code += finding
        sifted = self.streams.sifted(among, things.local, conditions)
        if not sifted.rest:
            return x.ne(sifted.bits, 0)

        def look(found: Found) -> None:
            def consider(item: Expr) -> None:
                found(self.streams.meets(item, things.local, sifted.rest, sifted.sure), x.ONE)

            if (
                len(sifted.rest) == 1
                and is_regular(things.local.type.item_kind)
                and (quick := _first_way(*sifted.rest))
            ):
                bits, rest = self.streams.masks.narrowed(sifted.bits, things.local, [quick])
                found(x.ZERO if rest else x.ne(bits, 0), x.ONE)
            self.streams.each_sifted(sifted, consider, unroll=True)

        return self.b.search(look, 0, 1)


def _first_way(condition: Term) -> Term | None:
    """Of a condition that can hold in several ways. If masks find a place where it holds so, no other is needed."""
    if isinstance(condition, t.Or):
        return _first_way(condition.left) or condition.left
    if isinstance(condition, t.Not) and isinstance(condition.inner, t.And):
        return t.Not(BOOL, condition.span, t.conjuncts(condition.inner)[0])
    return None
