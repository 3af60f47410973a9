"""Move generation: lowers the code that lists the legal moves of one decision, as masks."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

from ..._base import limits
from ..._model import terms as t
from ..._model.statements import Argument, Option
from ..._model.terms import Holding, Term, conjuncts
from ..._model.types import INT, BagType, RangeType, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Body
from ..._program.expr import Expr, Var
from ..._program.program import Domain, Signature
from ..._program.trace_events import Evidence, Refuses
from ..._program.values import List, Range, Value
from .boards import is_regular
from .conditions import check_condition, names_read
from .draws import in_draw_order
from .expressions import ExpressionLowerer
from .numbering import Numbering, number_domain

_NUMBERS_PER_MASK = 60
_POWERS_IN_A_ROW = 8


class _Power(NamedTuple):
    """The options that one item adds."""

    holding: Holding
    options: list[Option]


class LegalMoveLowerer:
    """`signatures` collects the options that can be legal. With `explaining`, the code traces why an option is not."""

    def __init__(self, expressions: ExpressionLowerer, numbering: Numbering, seat: Expr, explaining: bool) -> None:
        self.expressions = expressions
        self.numbering = numbering
        self.seat = seat
        self.explaining = explaining
        self.scope = expressions.scope
        self.fusion = expressions.fusion
        self.b = expressions.b
        self.signatures: dict[Option, Signature] = {}
        self._start = len(self.b.code)
        self._masks: list[tuple[ir.Code, Expr, int]] = []

    def write(self, options: list[Option]) -> dict[Option, Signature]:
        with self.b.with_a_preamble():
            for group in _groups(options):
                if not isinstance(group, list):
                    self._add_option(group)
                elif self.scope.plan.is_long(group) and not self.explaining:
                    self._add_powers_in_force(group)
                else:
                    self._add_powers(group)
        self._limit()
        return self.signatures

    def _add_powers(self, powers: list[_Power]) -> None:
        for power in powers:
            for option in power.options:
                self._add_option(option)

    def _add_powers_in_force(self, group: list[_Power]) -> None:
        """Writes a binary tree of tests, which skips the items that nobody holds."""
        b = self.b
        end = group[-1].holding.item + 1
        in_force = b.hold(self.expressions.holders.in_force(group))
        coming = b.variable(0, 0, end)

        def look_beyond(item: int) -> None:
            found = b.hold(x.end_member(x.above(in_force, x.const(item)), "lowest"))
            b.assign(coming, x.choose(x.lt(found, 0), end, x.within(found, 0, end)))

        def reach(powers: list[_Power]) -> None:
            b.branch(x.le(coming, powers[-1].holding.item), partial(divide, powers))

        def divide(powers: list[_Power]) -> None:
            if len(powers) > _POWERS_IN_A_ROW:
                reach(powers[: len(powers) // 2])
                reach(powers[len(powers) // 2 :])
            else:
                self._add_powers(powers)
                look_beyond(powers[-1].holding.item)

        look_beyond(-1)
        reach(group)

    def _limit(self) -> None:
        """Adds code that counts the legal moves, if there can be more than the limit."""
        b = self.b
        most = self.b.limits["legal_moves"]
        if sum(iterations * members.hi.bit_length() for _, members, iterations in self._masks) <= most:
            return
        count = Var(0, 1 << 60)
        b.code.insert(self._start, ir.Assign(count, x.ZERO))
        for code, members, _ in self._masks:
            with b.into([]) as counting:
                b.assign(count, count + x.size(members))
                message = f"this choice is {limits.over(limits.LEGAL_MOVES, most)}"
                b.fail_if(x.lt(most, count), "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most))
            code[:0] = counting

    def _add_option(self, option: Option) -> None:
        own = {argument.entry for argument in option.arguments}
        guards = conjuncts(option.guard)
        early = [guard for guard in guards if own.isdisjoint(guard.free)]
        late = [guard for guard in guards if not own.isdisjoint(guard.free)]

        def if_held() -> None:
            if self.explaining:
                self._explain(option, early, late)
            is_allowed = self.scope.all_of(early)
            self.b.branch(is_allowed, lambda: self._descend(option, late, [], [], 1))

        def if_not_held() -> None:
            if self.explaining:
                self.b.trace(Refuses(option, None, []))

        holds = x.ONE
        with self.scope.binding([(option.owner, self.seat)] if option.owner else []):
            if option.holding:
                with self.expressions.holders.of(option.holding.kind, x.const(option.holding.item)) as holders:
                    holds = self.fusion.contains(self.seat, holders)
            self.b.branch(holds, if_held, if_not_held)

    def _descend(
        self, option: Option, late: list[Term], values: list[Expr], domains: list[Domain], iterations: int
    ) -> None:
        """Loops over the values of the next argument. `late` are the guards that read the arguments."""
        if len(values) == len(option.arguments):
            self._emit(option, values, domains, x.ONE, iterations)
            return
        argument = option.arguments[len(values)]
        limit = self.numbering.largest_number(option, domains)
        is_last = argument is option.arguments[-1]
        conditions = conjuncts(argument.condition) + (late if is_last else [])
        if is_last and isinstance(argument.source.type, RangeType) and all(map(t.is_true, conditions)):

            def emit_mask(domain: Domain, first: Expr, bits: Expr, masks: int) -> None:
                self._emit(option, [*values, first], [*domains, domain], bits, iterations * masks)

            self._add_range(argument, limit, emit_mask)
            return
        domain, candidates = self._candidates(argument, conditions, limit)
        if isinstance(candidates, Expr) and is_last:
            self._emit(option, [*values, x.ZERO], [*domains, domain], candidates, iterations)
            return
        if not isinstance(candidates, Expr) and is_last and 0 < domain.size <= _NUMBERS_PER_MASK:
            numbers = self.b.variable(0, 0, (1 << domain.size) - 1)
            candidates(lambda number: self.b.assign(numbers, numbers | x.bit(number - domain.lo)))
            self._emit(option, [*values, x.const(domain.lo)], [*domains, domain], numbers, iterations)
            return

        if (
            isinstance(candidates, Expr)
            and (ways := self._places_by_direction(option, argument, candidates, late)) is not None
        ):

            def add_directions(place: Expr) -> None:
                kind = option.arguments[-1].entry.type.kind
                bits = x.ZERO
                for direction, places in ways.items():
                    bits |= x.has(places, place) * (1 << direction)
                last = Domain(kind.type, 0, len(kind.items), option.arguments[-1].secret)
                self._emit(option, [*values, place, x.ZERO], [*domains, domain, last], bits, iterations * domain.size)

            self.b.members(candidates & reduce(or_, ways.values(), x.ZERO), add_directions, candidates)
            return

        def deeper(value: Expr) -> None:
            with self.scope.binding([(argument.entry, value)]):
                self._descend(option, late, [*values, value], [*domains, domain], iterations * domain.size)

        if isinstance(candidates, Expr):
            self.b.members(candidates, deeper)
        else:
            candidates(deeper)

    def _places_by_direction(
        self, option: Option, place: Argument, places: Expr, late: list[Term]
    ) -> dict[int, Expr] | None:
        """For a move that ends in a place and a direction: the set of places for each direction.

        None for other moves.
        """
        way = option.arguments[-1]
        ways = {}
        is_a_step = place is option.arguments[-2] and way.entry.type.item_kind is self.expressions.rules.direction
        if not (is_a_step and is_regular(place.entry.type.item_kind)) or place.entry in way.source.free:
            return None
        with self.b.into([]) as code:
            directions = self.b.hold(self.fusion.source_bits(way.source))
            if ir.can_fail(code):
                return None
            for direction in range(directions.hi.bit_length()):
                if not (is_allowed := x.has(directions, x.const(direction))).hi:
                    continue
                with self.scope.binding([(way.entry, x.const(direction))]):
                    filtered = self.fusion.filter_by_masks(places, place.entry, conjuncts(way.condition) + late)
                if filtered.rest and filtered.bits.hi:
                    return None
                ways[direction] = self.b.hold(x.choose(is_allowed, filtered.bits, 0))
        self.b.code += code
        return ways

    def _emit(self, option: Option, values: list[Expr], domains: list[Domain], members: Expr, iterations: int) -> None:
        signature = self.signatures[option] = self.numbering.signature(option.name, tuple(domains), self.b.span)
        number = x.ZERO
        for value, domain in zip(values, domains, strict=True):
            number = number * domain.size + (value - domain.lo)
        members = self.b.hold(members)
        code: ir.Code = [ir.AddLegalMoves(number + signature.first, members)]
        self.b.emit(ir.If(x.ne(members, 0), code, []))
        self._masks.append((code, members, iterations))

    def _add_range(
        self, argument: Argument, limit: limits.Limit, emit: Callable[[Domain, Expr, Expr, int], None]
    ) -> None:
        """Adds every number of a range, in masks of `_NUMBERS_PER_MASK` numbers."""
        with self.scope.inlining():
            b = self.b
            numbers = self.scope.value(argument.source)
        assert isinstance(numbers, Range)
        domain = number_domain(numbers.first.lo, numbers.last.hi, argument.secret, limit)

        def add_masks() -> None:
            first, last = (b.limited(end, limit) for end in numbers)

            def add_mask(number: Expr) -> None:
                start = b.hold(x.within(first + number * _NUMBERS_PER_MASK, domain.lo, domain.lo + domain.size - 1))
                length = x.within(x.least(last - start + 1, x.const(_NUMBERS_PER_MASK)), 1, _NUMBERS_PER_MASK)
                emit(
                    domain,
                    start,
                    x.within(x.bit(length) - 1, 1, (1 << _NUMBERS_PER_MASK) - 1),
                    -(-domain.size // _NUMBERS_PER_MASK),
                )

            b.count(0, x.greatest(last - first, x.ZERO) // _NUMBERS_PER_MASK, add_mask)

        b.branch(x.le(*numbers), add_masks)

    def _explain(self, option: Option, early: list[Term], late: list[Term]) -> None:
        """Traces the first guard that fails or else, for each candidate of the first argument, what fails."""
        b = self.b

        def refuse(loop: ir.Loop, term: Term, evidence: list[Evidence]) -> None:
            names = names_read(self.expressions, [term])
            b.trace(Refuses(option, term, evidence, tuple(names)), *(part.value for part in evidence), *names.values())
            b.leave(loop)

        def consider(argument: Argument, entry: Expr) -> None:
            known = (Evidence(argument.entry.name, argument.entry.type, entry, argument.source),)
            with self.scope.binding([(argument.entry, entry)]), b.once() as candidate:
                for test in conjuncts(argument.condition) + (late if len(option.arguments) == 1 else []):
                    check_condition(self.expressions, test, partial(refuse, candidate), known)

        with b.once() as whole:
            for guard in early:
                check_condition(self.expressions, guard, partial(refuse, whole))
            for argument in option.arguments[:1]:
                self.fusion.each(argument.source, partial(consider, argument), unroll=False)

    def _candidates(
        self, argument: Argument, conditions: list[Term], limit: limits.Limit
    ) -> tuple[Domain, Expr | Callable[[Body], object]]:
        """The values that an argument can take now: a bit set of items, or a producer of distinct numbers."""
        b = self.b
        containers = self.scope.containers
        type_ = argument.entry.type
        source = argument.source
        if type_ != INT:
            bits = self.fusion.filtered(self.fusion.source_bits(source), argument.entry, conditions)
            if argument.several:
                number = self.scope.held(argument.several)
                available = containers.size_of(pickable(self.expressions, argument))
                bits = x.choose(x.and_(x.lt(0, number), x.le(number, available)), bits, 0)
            return Domain(type_, 0, len(type_.kind.items), argument.secret), bits
        with self.scope.inlining():
            if isinstance(source.type, RangeType):
                things = self.scope.value(source)
            else:
                things = in_draw_order(containers, self.fusion.listed(source), source.type)
        assert isinstance(things, Range | List)
        ends = (things.first.lo, things.last.hi) if isinstance(things, Range) else (things.lo, things.hi)
        domain = number_domain(*ends, argument.secret, limit)
        lo, hi = domain.lo, domain.lo + domain.size - 1

        def producer(body: Body) -> None:
            previous = b.variable(b.largest + 1, -b.largest, b.largest + 1) if isinstance(things, List) else None

            def consider(number: Expr) -> None:
                with self.scope.binding([(argument.entry, number)]):
                    test = x.ne(number, previous) if previous else x.ONE
                    for condition in conditions:
                        test = self.scope.short_circuit(test, condition, is_or=False)
                    b.branch(test, lambda: body(x.within(b.limited(number, limit), lo, hi)))
                if previous:
                    b.assign(previous, number)

            containers.walk(things, source.type, consider)

        return domain, producer


def _groups(options: list[Option]) -> list[list[_Power] | Option]:
    """Groups the options. One that no item adds stands alone. A group's items are of one kind, in rising order."""
    groups: list[list[_Power] | Option] = []
    for holding, own in groupby(options, key=lambda option: option.holding):
        last = groups[-1] if groups else None
        if not holding:
            groups += own
        elif isinstance(last, list) and last[-1].holding.kind is holding.kind and last[-1].holding.item < holding.item:
            last.append(_Power(holding, list(own)))
        else:
            groups.append([_Power(holding, list(own))])
    return groups


def pickable(expressions: ExpressionLowerer, argument: Argument) -> Value:
    """Everything that can be picked for an argument that takes several, copies included."""
    source = argument.source
    entry = argument.entry
    fitting = t.Each(
        source.type, source.span, local=entry, source=source, condition=argument.condition, element=t.read(entry)
    )
    if isinstance(source.type, SetType):
        return expressions.b.variable(expressions.scope.scalar(fitting), *expressions.layout.bounds(source.type))
    return expressions.containers.gather(BagType(entry.type), partial(expressions.fusion.each, fitting))
