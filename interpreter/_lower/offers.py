"""Lowers the legal moves of a decision, and gives every move its number."""

import math
from collections.abc import Callable
from functools import partial

from .._base import limits
from .._base.diagnostics import RulesError, refuse
from .._check.model import Argument, Option, Rules
from .._check.terms import Term, conjuncts, read
from .._check.types import INT, collection
from .._ir import code as ir
from .._ir import expr as x
from .._ir.expr import Expr, Var
from .conditions import Evidence
from .containers import Body
from .program import Domain, Signature
from .statements import Statements
from .values import List, Range, Value

MOST_MOVE_NUMBERS = 1 << 62
_RUN = 60


def _number_domain(lo: int, hi: int, secret: bool, limit: limits.Limit) -> Domain:
    lo, hi = (max(-limit.value, min(end, limit.value)) for end in (lo, max(lo, hi)))
    return Domain(INT, lo, hi - lo + 1, secret)


class OutOfMoveNumbers(RulesError):
    """With less room for the numbers in moves, they may yet fit."""


class Offers(Statements):
    def __init__(self, rules: Rules, players: int, explaining: bool, bits_for_an_option: int | None) -> None:
        super().__init__(rules, players)
        self.explaining = explaining
        """Whether to note, at each decision, why an option is not on offer."""
        self.bits_for_an_option = bits_for_an_option
        """If set, the numbers in an option's moves share so many bits, rather than each having its full limit."""
        self._numbers_used = 0
        self._signatures: dict[tuple[str, tuple[Domain, ...]], Signature] = {}
        self._offers: list[tuple[ir.Code, Expr, int]] = []

    def signature(self, name: str, domains: tuple[Domain, ...]) -> Signature:
        if (name, domains) not in self._signatures:
            self._signatures[name, domains] = signature = Signature(name, domains, self._numbers_used)
            self.program.signatures.append(signature)
            self._numbers_used += math.prod(domain.size for domain in domains)
            if self._numbers_used > MOST_MOVE_NUMBERS:
                message = f"the arguments of `{name}` can be combined in too many ways to give each move a number"
                raise OutOfMoveNumbers(refuse("limit", self.span, message, "Ask for them in turn.").diagnostics)
        return self._signatures[name, domains]

    def largest_number(self, option: Option, earlier: list[Domain]) -> limits.Limit:
        """The limit for the option's next argument, if that is a number."""
        if self.bits_for_an_option is None:
            return limits.MOVE_NUMBER
        types = [argument.entry.type for argument in option.arguments[len(earlier) :]]
        sizes = [domain.size for domain in earlier] + [len(type_.kind.items) for type_ in types if type_ != INT]
        bits = (self.bits_for_an_option - math.prod(sizes).bit_length()) // max(1, types.count(INT))
        return limits.MOVE_NUMBER._replace(value=min(limits.MOVE_NUMBER.value, 1 << max(1, bits - 1)))

    def limit_offers(self) -> None:
        """Counts the legal moves as they are offered, where there can be too many."""
        most = self.limits["legal_moves"]
        if sum(turns * members.hi.bit_length() for _, members, turns in self._offers) <= most:
            return
        count = Var(0, 1 << 60)
        self.code.insert(
            max(at for at, s in enumerate(self.code) if isinstance(s, ir.Mark)) + 1, ir.Assign(count, x.ZERO)
        )
        for code, members, _ in self._offers:
            with self.into([]) as counting:
                self.assign(count, count + x.size(members))
                message = f"this choice is {limits.over(limits.LEGAL_MOVES, most)}"
                self.fail_if(x.lt(most, count), "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most))
            code[:0] = counting

    def offer(self, option: Option, seat: Expr, offered: dict[Option, Signature]) -> None:
        own = {argument.entry for argument in option.arguments}
        guards = conjuncts(option.guard)
        early, late = [g for g in guards if own.isdisjoint(g.free)], [g for g in guards if not own.isdisjoint(g.free)]

        def emit(values: list[Expr], domains: list[Domain], members: Expr, turns: int) -> None:
            offered[option] = signature = self.signature(option.name, tuple(domains))
            number = x.ZERO
            for value, domain in zip(values, domains, strict=True):
                number = number * domain.size + (value - domain.lo)
            members = self.hold(members)
            code: ir.Code = [ir.Offer(number + signature.first, members)]
            self.emit(ir.If(x.ne(members, 0), code, []))
            self._offers.append((code, members, turns))

        def descend(values: list[Expr], domains: list[Domain], turns: int) -> None:
            if len(values) == len(option.arguments):
                emit(values, domains, x.ONE, turns)
                return
            argument = option.arguments[len(values)]
            is_last = argument is option.arguments[-1]
            conditions = conjuncts(argument.condition) + late * is_last
            limit = self.largest_number(option, domains)
            if (
                is_last
                and argument.source.type.shape == "range"
                and all(c.op == "const" and c.data for c in conditions)
            ):
                self.offer_range(
                    argument,
                    limit,
                    lambda domain, first, bits, runs: emit([*values, first], [*domains, domain], bits, turns * runs),
                )
                return
            domain, candidates = self.candidates(argument, conditions, limit)
            if isinstance(candidates, Expr) and is_last:
                emit([*values, x.ZERO], [*domains, domain], candidates, turns)
                return

            def deeper(value: Expr) -> None:
                with self.binding([(argument.entry, value)]):
                    descend([*values, value], [*domains, domain], turns * domain.size)

            self.members(candidates, deeper) if isinstance(candidates, Expr) else candidates(deeper)

        def if_allowed() -> None:
            if self.explaining:
                self.explain(option, early, late)
            self.branch(self.all_of(early), lambda: descend([], [], 1))

        with self.binding([(option.owner, seat)] if option.owner else []):
            holds = x.ONE
            if option.holding:
                with self.holders(option.holding) as holders:
                    holds = self.contains(seat, holders)
            self.branch(holds, if_allowed, lambda: self.note("why", (option, None, [])) if self.explaining else None)

    def offer_range(
        self, argument: Argument, limit: limits.Limit, emit: Callable[[Domain, Expr, Expr, int], None]
    ) -> None:
        """All the numbers of a range, a run of them at a time."""
        numbers = self.value(argument.source)
        assert isinstance(numbers, Range)
        domain = _number_domain(numbers.first.lo, numbers.last.hi, argument.secret, limit)

        def in_runs() -> None:
            first, last = (self.limited(end, limit) for end in numbers)

            def run(number: Expr) -> None:
                start = self.hold(x.within(first + number * _RUN, domain.lo, domain.lo + domain.size - 1))
                length = x.within(x.least(last - start + 1, x.const(_RUN)), 1, _RUN)
                emit(domain, start, x.within(x.bit(length) - 1, 1, (1 << _RUN) - 1), -(-domain.size // _RUN))

            self.count(0, x.greatest(last - first, x.ZERO) // _RUN, run)

        self.branch(x.le(*numbers), in_runs)

    def explain(self, option: Option, early: list[Term], late: list[Term]) -> None:
        """Notes the first guard that fails or else, for each candidate of the first argument, what fails."""

        def refuse(loop: ir.Loop, term: Term, evidence: list[Evidence]) -> None:
            self.note("why", (option, term, evidence), *(part.value for part in evidence))
            self.leave(loop)

        def consider(argument: Argument, entry: Expr) -> None:
            known = (Evidence(argument.entry.name, argument.entry.type, entry, argument.source),)
            with self.binding([(argument.entry, entry)]), self.once() as candidate:
                for test in conjuncts(argument.condition) + late * (len(option.arguments) == 1):
                    self.demand(test, partial(refuse, candidate), known)

        with self.once() as whole:
            for guard in early:
                self.demand(guard, partial(refuse, whole))
            for argument in option.arguments[:1]:
                self.each(argument.source, partial(consider, argument), unroll=False)

    def candidates(
        self, argument: Argument, conditions: list[Term], limit: limits.Limit
    ) -> tuple[Domain, Expr | Callable[[Body], object]]:
        """The values that an argument can take now: a set of items, or a stream of different numbers."""
        type_, source = argument.entry.type, argument.source
        if type_ != INT:
            bits = self.filtered(self.source_bits(source), argument.entry, conditions)
            if argument.several:
                number, pool = self.held(argument.several), self.pool(argument)
                bits = x.choose(x.and_(x.lt(0, number), x.le(number, self.size_of(pool))), bits, 0)
            return Domain(type_, 0, len(type_.kind.items), argument.secret), bits
        things = self.value(source) if source.type.shape == "range" else self.drawable(self.listed(source), source.type)
        assert isinstance(things, Range | List)
        ends = (things.first.lo, things.last.hi) if isinstance(things, Range) else (things.lo, things.hi)
        domain = _number_domain(*ends, argument.secret, limit)
        lo, hi = domain.lo, domain.lo + domain.size - 1

        def stream(body: Body) -> None:
            previous = (
                self.variable(self.largest + 1, -self.largest, self.largest + 1) if isinstance(things, List) else None
            )

            def consider(number: Expr) -> None:
                with self.binding([(argument.entry, number)]):
                    test = x.ne(number, previous) if previous else x.ONE
                    for condition in conditions:
                        test = self.unless_settled(test, condition, settles=False)
                    self.branch(test, lambda: body(x.within(self.limited(number, limit), lo, hi)))
                if previous:
                    self.assign(previous, number)

            self.walk(things, source.type, consider)

        return domain, stream

    def pool(self, argument: Argument) -> Value:
        """All that can be picked for an argument that takes several, copies included."""
        source, entry = argument.source, argument.entry
        fitting = Term("each", source.type, source.span, (source, argument.condition, read(entry)), entry)
        if source.type.shape == "set":
            return self.variable(self.scalar(fitting), *self.layout.bounds(source.type))
        return self.gather(collection("bag", entry.type), partial(self.each, fitting))
