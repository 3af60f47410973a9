"""Lowers the legal moves of one decision."""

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
from ..._program.notes import Evidence, Refuses
from ..._program.program import Domain, Signature
from ..._program.values import List, Range, Value
from .boards import is_regular
from .conditions import demand, names_read
from .draws import drawable
from .expressions import Expressions
from .numbering import Numbering, number_domain

_RUN = 60
_POWERS_IN_A_ROW = 8


class _Power(NamedTuple):
    """The options that one item adds."""

    holding: Holding
    options: list[Option]


class Offers:
    """`signatures` are those of the options that can be on offer. If `explaining`, it notes why the others are not."""

    def __init__(self, expressions: Expressions, numbering: Numbering, seat: Expr, explaining: bool) -> None:
        self.expressions = expressions
        self.numbering = numbering
        self.seat = seat
        self.explaining = explaining
        self.scope = expressions.scope
        self.streams = expressions.streams
        self.b = expressions.b
        self.signatures: dict[Option, Signature] = {}
        self._start = len(self.b.code)
        self._written: list[tuple[ir.Code, Expr, int]] = []

    def write(self, options: list[Option]) -> dict[Option, Signature]:
        with self.b.with_a_preamble():
            for run in _runs(options):
                if not isinstance(run, list):
                    self._offer(run)
                elif self.scope.plan.is_long(run) and not self.explaining:
                    self._offer_those_in_force(run)
                else:
                    self._offer_all(run)
        self._limit()
        return self.signatures

    def _offer_all(self, powers: list[_Power]) -> None:
        for power in powers:
            for option in power.options:
                self._offer(option)

    def _offer_those_in_force(self, run: list[_Power]) -> None:
        """A tree of tests passes over the items that nobody holds, half of those that are left at a time."""
        b, end = self.b, run[-1].holding.item + 1
        in_force = b.hold(self.expressions.holders.in_force(run))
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
                self._offer_all(powers)
                look_beyond(powers[-1].holding.item)

        look_beyond(-1)
        reach(run)

    def _limit(self) -> None:
        """Counts the legal moves as they are offered, where there can be too many."""
        b, most = self.b, self.b.limits["legal_moves"]
        if sum(turns * members.hi.bit_length() for _, members, turns in self._written) <= most:
            return
        count = Var(0, 1 << 60)
        b.code.insert(self._start, ir.Assign(count, x.ZERO))
        for code, members, _ in self._written:
            with b.into([]) as counting:
                b.assign(count, count + x.size(members))
                message = f"this choice is {limits.over(limits.LEGAL_MOVES, most)}"
                b.fail_if(x.lt(most, count), "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most))
            code[:0] = counting

    def _offer(self, option: Option) -> None:
        own, guards = {argument.entry for argument in option.arguments}, conjuncts(option.guard)
        early = [guard for guard in guards if own.isdisjoint(guard.free)]
        late = [guard for guard in guards if not own.isdisjoint(guard.free)]

        def if_held() -> None:
            if self.explaining:
                self._explain(option, early, late)
            with self.scope.steering():
                is_allowed = self.scope.all_of(early)
            self.b.branch(is_allowed, lambda: self._descend(option, late, [], [], 1))

        def if_not_held() -> None:
            if self.explaining:
                self.b.note(Refuses(option, None, []))

        holds = x.ONE
        with self.scope.binding([(option.owner, self.seat)] if option.owner else []):
            if option.holding:
                with self.expressions.holders.of(option.holding.kind, x.const(option.holding.item)) as holders:
                    holds = self.streams.contains(self.seat, holders)
            self.b.branch(holds, if_held, if_not_held)

    def _descend(self, option: Option, late: list[Term], values: list[Expr], domains: list[Domain], turns: int) -> None:
        """Goes through the values of the next argument. `late` are the guards that need them all."""
        if len(values) == len(option.arguments):
            self._emit(option, values, domains, x.ONE, turns)
            return
        argument, limit = option.arguments[len(values)], self.numbering.largest_number(option, domains)
        is_last = argument is option.arguments[-1]
        conditions = conjuncts(argument.condition) + (late if is_last else [])
        if is_last and isinstance(argument.source.type, RangeType) and all(map(t.is_true, conditions)):

            def emit_run(domain: Domain, first: Expr, bits: Expr, runs: int) -> None:
                self._emit(option, [*values, first], [*domains, domain], bits, turns * runs)

            self._offer_range(argument, limit, emit_run)
            return
        with self.scope.steering(not is_last or argument.entry.type == INT):
            domain, candidates = self._candidates(argument, conditions, limit)
        if isinstance(candidates, Expr) and is_last:
            self._emit(option, [*values, x.ZERO], [*domains, domain], candidates, turns)
            return

        if isinstance(candidates, Expr) and (ways := self._ways_out(option, argument, candidates, late)) is not None:

            def offer_ways(place: Expr) -> None:
                kind, bits = option.arguments[-1].entry.type.kind, x.ZERO
                for direction, places in ways.items():
                    bits |= x.has(places, place) * (1 << direction)
                last = Domain(kind.type, 0, len(kind.items), option.arguments[-1].secret)
                self._emit(option, [*values, place, x.ZERO], [*domains, domain, last], bits, turns * domain.size)

            self.b.members(candidates & reduce(or_, ways.values(), x.ZERO), offer_ways, candidates)
            return

        def deeper(value: Expr) -> None:
            with self.scope.binding([(argument.entry, value)]):
                self._descend(option, late, [*values, value], [*domains, domain], turns * domain.size)

        if isinstance(candidates, Expr):
            self.b.members(candidates, deeper)
        else:
            candidates(deeper)

    def _ways_out(self, option: Option, place: Argument, places: Expr, late: list[Term]) -> dict[int, Expr] | None:
        """Of a move that ends in a place and a direction: for each direction, the places that can go that way."""
        way, ways = option.arguments[-1], {}
        is_a_step = place is option.arguments[-2] and way.entry.type.item_kind is self.expressions.rules.direction
        if not (is_a_step and is_regular(place.entry.type.item_kind)) or place.entry in way.source.free:
            return None
        with self.b.into([]) as code, self.scope.steering(False):
            directions = self.b.hold(self.streams.source_bits(way.source))
            if ir.can_fail(code):
                return None
            for direction in range(directions.hi.bit_length()):
                if not (is_allowed := x.has(directions, x.const(direction))).hi:
                    continue
                with self.scope.binding([(way.entry, x.const(direction))]):
                    sifted = self.streams.sifted(places, place.entry, conjuncts(way.condition) + late)
                if sifted.rest and sifted.bits.hi:
                    return None
                ways[direction] = self.b.hold(x.choose(is_allowed, sifted.bits, 0))
        self.b.code += code
        return ways

    def _emit(self, option: Option, values: list[Expr], domains: list[Domain], members: Expr, turns: int) -> None:
        signature = self.signatures[option] = self.numbering.signature(option.name, tuple(domains), self.b.span)
        number = x.ZERO
        for value, domain in zip(values, domains, strict=True):
            number = number * domain.size + (value - domain.lo)
        members = self.b.hold(members)
        code: ir.Code = [ir.Offer(number + signature.first, members)]
        self.b.emit(ir.If(x.ne(members, 0), code, []))
        self._written.append((code, members, turns))

    def _offer_range(
        self, argument: Argument, limit: limits.Limit, emit: Callable[[Domain, Expr, Expr, int], None]
    ) -> None:
        """All the numbers of a range, a run of them at a time."""
        with self.scope.steering():
            b, numbers = self.b, self.scope.value(argument.source)
        assert isinstance(numbers, Range)
        domain = number_domain(numbers.first.lo, numbers.last.hi, argument.secret, limit)

        def in_runs() -> None:
            first, last = (b.limited(end, limit) for end in numbers)

            def run(number: Expr) -> None:
                start = b.hold(x.within(first + number * _RUN, domain.lo, domain.lo + domain.size - 1))
                length = x.within(x.least(last - start + 1, x.const(_RUN)), 1, _RUN)
                emit(domain, start, x.within(x.bit(length) - 1, 1, (1 << _RUN) - 1), -(-domain.size // _RUN))

            b.count(0, x.greatest(last - first, x.ZERO) // _RUN, run)

        b.branch(x.le(*numbers), in_runs)

    def _explain(self, option: Option, early: list[Term], late: list[Term]) -> None:
        """Notes the first guard that fails or else, for each candidate of the first argument, what fails."""
        b = self.b

        def refuse(loop: ir.Loop, term: Term, evidence: list[Evidence]) -> None:
            names = names_read(self.expressions, [term])
            b.note(Refuses(option, term, evidence, tuple(names)), *(part.value for part in evidence), *names.values())
            b.leave(loop)

        def consider(argument: Argument, entry: Expr) -> None:
            known = (Evidence(argument.entry.name, argument.entry.type, entry, argument.source),)
            with self.scope.binding([(argument.entry, entry)]), b.once() as candidate:
                for test in conjuncts(argument.condition) + (late if len(option.arguments) == 1 else []):
                    demand(self.expressions, test, partial(refuse, candidate), known)

        with b.once() as whole:
            for guard in early:
                demand(self.expressions, guard, partial(refuse, whole))
            for argument in option.arguments[:1]:
                self.streams.each(argument.source, partial(consider, argument), unroll=False)

    def _candidates(
        self, argument: Argument, conditions: list[Term], limit: limits.Limit
    ) -> tuple[Domain, Expr | Callable[[Body], object]]:
        """The values that an argument can take now: a set of items, or a stream of different numbers."""
        b, containers, type_, source = self.b, self.scope.containers, argument.entry.type, argument.source
        if type_ != INT:
            bits = self.streams.filtered(self.streams.source_bits(source), argument.entry, conditions)
            if argument.several:
                number, available = (
                    self.scope.held(argument.several),
                    containers.size_of(pool(self.expressions, argument)),
                )
                bits = x.choose(x.and_(x.lt(0, number), x.le(number, available)), bits, 0)
            return Domain(type_, 0, len(type_.kind.items), argument.secret), bits
        if isinstance(source.type, RangeType):
            things = self.scope.value(source)
        else:
            things = drawable(containers, self.streams.listed(source), source.type)
        assert isinstance(things, Range | List)
        ends = (things.first.lo, things.last.hi) if isinstance(things, Range) else (things.lo, things.hi)
        domain = number_domain(*ends, argument.secret, limit)
        lo, hi = domain.lo, domain.lo + domain.size - 1

        def stream(body: Body) -> None:
            previous = b.variable(b.largest + 1, -b.largest, b.largest + 1) if isinstance(things, List) else None

            def consider(number: Expr) -> None:
                with self.scope.binding([(argument.entry, number)]):
                    test = x.ne(number, previous) if previous else x.ONE
                    with self.scope.steering():
                        for condition in conditions:
                            test = self.scope.unless_settled(test, condition, settles=False)
                    b.branch(test, lambda: body(x.within(b.limited(number, limit), lo, hi)))
                if previous:
                    b.assign(previous, number)

            containers.walk(things, source.type, consider)

        return domain, stream


def _runs(options: list[Option]) -> list[list[_Power] | Option]:
    """An option that is for everyone stands alone. In a run, the items are of one kind, and in its order."""
    runs: list[list[_Power] | Option] = []
    for holding, group in groupby(options, key=lambda option: option.holding):
        run = runs[-1] if runs else None
        if not holding:
            runs += group
        elif isinstance(run, list) and run[-1].holding.kind is holding.kind and run[-1].holding.item < holding.item:
            run.append(_Power(holding, list(group)))
        else:
            runs.append([_Power(holding, list(group))])
    return runs


def pool(expressions: Expressions, argument: Argument) -> Value:
    """All that can be picked for an argument that takes several, copies included."""
    source, entry = argument.source, argument.entry
    fitting = t.Each(source.type, source.span, entry, source, argument.condition, t.read(entry))
    if isinstance(source.type, SetType):
        return expressions.b.variable(expressions.scope.scalar(fitting), *expressions.layout.bounds(source.type))
    return expressions.containers.gather(BagType(entry.type), partial(expressions.streams.each, fitting))
