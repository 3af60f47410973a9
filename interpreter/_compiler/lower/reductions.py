"""Lowers reductions, the built-ins that make one number or boolean of a collection: `count`,
`sum`, `any` and others.
"""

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
from .fusion import Fusion

_MOST_CHOICES = 100
_COSTLY = 12
"""The number of statements from which code counts as costly."""
_LARGEST_SUM = 1 << 60
"""No sum gets beyond this before the step limit stops it."""


class Reductions:
    def __init__(self, fusion: Fusion) -> None:
        self.fusion = fusion
        self.scope = fusion.scope
        self.b = fusion.b
        self.containers = fusion.containers

    def count(self, things: Term) -> Expr:
        if isinstance(things, t.Each) and not isinstance(things.type, SetType):
            count = self.b.variable(0, 0, _LARGEST_SUM)
            self.fusion.each(things, lambda _: self.b.assign(count, count + 1))
            return count
        size = self.containers.size_of(self.scope.value(things))
        return x.public(size) if isinstance(things, t.StateOf) else size

    def sum(self, numbers: Term) -> Expr:
        total = self.b.variable(0, -_LARGEST_SUM, _LARGEST_SUM)
        outer_code = self.b.code
        unrolled: list[Expr] = []

        def add(number: Expr) -> None:
            number = self.b.limited(number) if max(-number.lo, number.hi) > 4 * self.b.largest else number
            if self.b.code is outer_code:
                unrolled.append(number)
            else:
                self.b.assign(total, total + number)

        self.fusion.each(numbers, add)
        return x.within(sum(unrolled, total + 0), -_LARGEST_SUM, _LARGEST_SUM)

    def at_most(self, left: Term, right: Term) -> Expr | None:
        """Lowers `sum(...) <= n`, with an early exit if no number can be negative. None if `left` is no such sum."""
        wrappers = []
        total = left
        while inner := self.scope.body_of(total):
            wrappers.append(total)
            total = inner
        if not (isinstance(total, t.BuiltIn) and total.name == "sum" and total.dynamic):
            return None
        bound = self.scope.held(right)
        so_far = self.b.variable(0, -_LARGEST_SUM, _LARGEST_SUM)
        holds = self.b.variable(0, 0, 1)
        exits: list[tuple[ir.If, int]] = []

        def add(number: Expr) -> None:
            self.b.assign(so_far, so_far + self.b.limited(number))
            self.b.emit(leave := ir.If(x.lt(bound, so_far), [ir.Break(adding)], []))
            exits.append((leave, number.lo))

        with self.b.once() as adding, ExitStack() as bindings:
            for wrapper in wrappers:
                bindings.enter_context(self.scope.entering(wrapper))
            self.fusion.each(total.args[0], add)
            self.b.assign(holds, x.le(so_far, bound))
            if any(least < 0 for _, least in exits):
                for leave, _ in exits:
                    leave.blocks[0].clear()
        return holds

    def shortfall(self, term: t.Shortfall) -> Expr:
        """By Hall's theorem, the shortfall is that of the worst-supplied subset of the items.

        Entries that can pay for only one item are applied first.
        """
        b = self.b
        containers = self.containers
        cost = self.scope.value(term.cost)
        assert isinstance(cost, Bag)
        containers.copy(need := containers.new_bag(term.cost.type), cost)
        wanted = b.hold(containers.bits_of(need, term.cost.type))
        items = len(term.cost.type.kind.items)
        b.emit(ir.Clear(choices := containers.area(_MOST_CHOICES), 0))
        count = b.variable(0, 0, _MOST_CHOICES)
        worst = b.variable(0, 0, b.largest)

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

        self.fusion.each(term.source, sort_out, unroll=False)
        b.branch(x.eq(count, 0), lambda: b.assign(worst, need.total), try_groups)
        return worst

    def extreme(self, term: t.BuiltIn) -> Expr:
        """`min` or `max`."""
        pick = x.least if term.name == "min" else x.greatest
        largest = self.b.largest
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
                self.fusion.each(arg, lambda number: self.b.assign(extreme, pick(extreme, self.b.limited(number))))
        if not numbers:
            message = f"there are no numbers to take the `{term.name}` of"
            hint = f"Give a number to fall back on, as in `{term.name}(0, ...)`."
            self.b.fail_if(x.eq(extreme, unset), "not-there", message, hint)
        return x.within(extreme, -largest, largest)

    def any(self, things: Term, wanted: bool) -> Expr:
        """Whether there is an entry or, in a collection of conditions, one whose value is `wanted`."""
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

            return self.b.search(lambda found: self.fusion.each(things, lambda one: found(test(one), x.ONE)), 0, 1)
        value = self.scope.value(things)
        there = x.ne(value if isinstance(value, Expr) else self.containers.size_of(value), 0)
        return x.public(there) if isinstance(things, t.StateOf) else there

    def _is_over_a_board(self, things: Term) -> TypeGuard[t.Each]:
        """Whether it is a nested comprehension whose inner loop is over the places of a board."""
        if not (isinstance(things, t.Each) and things.dynamic and isinstance(things.source.type, SetType)):
            return False
        return isinstance(inner := things.element, t.Each) and is_regular(inner.local.type.item_kind)

    def _any_with_early_exit(self, local: Local, conditions: list[Term], finding: ir.Code, among: Expr) -> Expr | None:
        """If the source set is costly to compute, tests first whether any place at all meets the conditions."""
        b = self.b
        kind = local.type.item_kind
        if (
            not (kind and self.fusion.vectorizer.can_vectorize(kind))
            or ir.size_of(finding) < _COSTLY
            or ir.can_fail(finding)
        ):
            return None
        with b.into([]) as asking:
            filtered = self.fusion.filter_by_masks(x.const((1 << len(kind.items)) - 1), local, conditions)
        if filtered.rest or ir.size_of(asking) > _COSTLY:
            return None
        b.code += asking
        fitting = b.hold(filtered.bits)
        found = b.variable(0, 0, 1)
        b.emit(ir.If(x.ne(fitting, 0), [*finding, ir.Assign(found, x.ne(fitting & among, 0))], []))
        return found

    def _any_member(self, things: t.Each, tests: list[Term]) -> Expr:
        conditions = t.conjuncts(things.condition) + tests
        with self.b.into([]) as finding:
            among = self.scope.scalar(things.source)
        if answer := self._any_with_early_exit(things.local, conditions, finding, among):
            return answer
        self.b.code += finding
        filtered = self.fusion.filter_by_masks(among, things.local, conditions)
        if not filtered.rest:
            return x.ne(filtered.bits, 0)

        def look(found: Found) -> None:
            def consider(item: Expr) -> None:
                found(self.fusion.meets(item, things.local, filtered.rest, filtered.sure), x.ONE)

            if (
                len(filtered.rest) == 1
                and is_regular(things.local.type.item_kind)
                and (quick := _first_alternative(*filtered.rest))
            ):
                bits, rest = self.fusion.masks.narrowed(filtered.bits, things.local, [quick])
                found(x.ZERO if rest else x.ne(bits, 0), x.ONE)
            self.fusion.each_candidate(filtered, consider, unroll=True)

        return self.b.search(look, 0, 1)


def _first_alternative(condition: Term) -> Term | None:
    """The first alternative of a disjunction. If a mask finds a place that meets it, no other needs testing."""
    if isinstance(condition, t.Or):
        return _first_alternative(condition.left) or condition.left
    if isinstance(condition, t.Not) and isinstance(condition.inner, t.And):
        return t.Not(BOOL, condition.span, t.conjuncts(condition.inner)[0])
    return None
