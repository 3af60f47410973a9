"""Lowers a whole game, and the queries that are asked of its states."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from .._base import limits
from .._base.diagnostics import Diagnostic, diagnostic, refuse, too_big
from .._base.source import Span
from .._check.model import Block, Rules, Strategy
from .._check.terms import Term
from .._check.types import NO_ITEM, Field
from .._ir import code as ir
from .._ir import expr as x
from .._ir.evaluate import members
from .._ir.expr import Area, Expr, Var
from .._ir.split import is_too_deep, split
from .choices import Choices
from .conditions import Evidence, tell
from .offers import OutOfMoveNumbers
from .program import Program, Signature
from .values import raw

ARGUMENT = Expr("argument", (), 0, 1 << 62)
"""The one number that a query is given."""


def lowered(rules: Rules, players: int, explaining: bool) -> "Lowerer":
    """Each number in a move gets room up to its limit. Where many multiply beyond all move numbers, each gets less."""

    def attempt(bits_for_an_option: int | None) -> Lowerer:
        lowerer = Lowerer(rules, players, explaining, bits_for_an_option)
        with limits.deep_stack():
            lowerer.lower()
        return lowerer

    for bits in (None, 58, 52):
        with suppress(OutOfMoveNumbers):
            return attempt(bits)
    return attempt(44)


class Lowerer(Choices):
    def lower(self) -> Program:
        for kind in self.rules.kinds.values():
            self.in_play(kind)
        with self.once() as self.game:
            self.run(self.rules.play)
        self.finish()
        self.program.blocks = split(self.code, self.game)
        for local in self.program.blocks.kept:
            area = local if isinstance(local, Area) else Area(1, x.words_for(local.hi))
            local.address = self.layout.allocate(area, self.rules.play.span).address
        self.program.memory = self.first_memory()
        return self.program

    def first_memory(self) -> list[int]:
        memory = [0] * self.layout.size
        for field, slot in self.layout.slots.items():
            holders = range(len(field.holder.items) if field.holder else 1)
            if slot.by_value and slot.by_value.address:
                memory[slot.by_value.address + slot.by_value.words] = (1 << len(holders)) - 1
            if field.start:
                self.set_start(memory, field, holders)
            elif field.type.optional:
                for holder in holders:
                    self.layout.write(memory, field, holder, NO_ITEM)
        return memory

    def set_start(self, memory: list[int], field: Field, holders: range) -> None:
        assert field.start
        local, term = field.start
        with self.settling(term) as evaluator:
            holder = Var(0, holders[-1], changes=False)
            with self.into([]) as code, self.binding([(local, holder)]):
                place = self.state_place(field, holder)
                self.set(place, self.value(term))
            for evaluator.variables[holder] in members(self.in_play(field.holder)) if field.holder else holders:
                evaluator.run(code)
                found: Any = evaluator.shown(raw(place.value))
                if isinstance(found, int):
                    self.layout.write(memory, field, evaluator.variables[holder], found)
                else:
                    address = self.layout.address(field, evaluator.variables[holder])
                    memory[address : address + len(found)] = found

    def finish(self) -> None:
        outcome, layout, seats = self.rules.outcome, self.layout, x.const(self.in_play(self.rules.player))
        self.emit(ir.Clear(teams := self.area(self.players), 0))
        self.emit(ir.Clear(totals := self.area(self.players), 0))

        def at(area: Area, seat: Expr) -> Expr:
            return x.load(area, seat, -(1 << 60), 1 << 60)

        def of(term: Term, seat: Expr) -> Expr:
            self.span = term.span
            with self.binding([(outcome.player, seat)]):
                return self.hold(self.limited(self.scalar(term)))

        def score(seat: Expr) -> None:
            wins = of(outcome.wins, seat) if outcome.wins else x.ONE
            self.store(layout.wins, seat, wins)
            self.store(layout.scores, seat, of(outcome.score, seat) if outcome.score else wins)
            if outcome.team:
                self.store(teams, seat, of(outcome.team, seat))
            if outcome.payoff:
                self.store(layout.payoffs, seat, of(outcome.payoff, seat))

        def add_up(seat: Expr) -> None:
            total = self.variable(0, -(1 << 60), 1 << 60)

            def add(other: Expr) -> None:
                is_mate = x.eq(at(teams, other), at(teams, seat))
                self.assign(total, total + x.choose(is_mate, at(layout.scores, other), 0))

            self.members(seats, add)
            self.store(totals, seat, total)

        def is_behind(seat: Expr, other: Expr, found: Callable[[Expr, Expr], None]) -> None:
            if outcome.wins:
                found(
                    x.ne(at(layout.wins, seat), at(layout.wins, other)),
                    x.lt(at(layout.wins, seat), at(layout.wins, other)),
                )
            ours, theirs = (at(totals if outcome.team else layout.scores, one) for one in (seat, other))
            found(x.ne(ours, theirs), x.lt(theirs, ours) if outcome.lowest_wins else x.lt(ours, theirs))
            if outcome.team:
                found(x.eq(at(teams, seat), at(teams, other)), x.ZERO)
            for tie in outcome.ties:
                keys = []
                for one in (seat, other):
                    with self.binding([(outcome.player, one)]):
                        keys.append(self.shared(tie))
                found(self.less(keys[0], keys[1]), x.ONE)
                found(self.less(keys[1], keys[0]), x.ZERO)

        def rank(seat: Expr) -> None:
            place = self.variable(1, 1, self.players + 1)

            def compare(other: Expr) -> None:
                self.branch(
                    x.ne(other, seat),
                    lambda: self.assign(place, place + self.search(partial(is_behind, seat, other), 0, 1)),
                )

            self.members(seats, compare)
            self.store(layout.ranks, seat, place)

        for step in (score, add_up, rank) if outcome.team else (score, rank):
            self.members(seats, step)
        if outcome.wins is None:
            self.members(seats, lambda seat: self.store(layout.wins, seat, x.eq(at(layout.ranks, seat), 1)))
        self.emit(ir.Wait(-1, x.const(ir.OVER)))

    def query(self, span: Span, write: Callable[[], Expr | None]) -> ir.Code:
        """Code that runs beside the game, on any of its states, and gives a number."""
        with limits.deep_stack(), self.into([]) as code:
            self.span, self.size = span, 0
            self.store(ir.HEADER, ir.TICKS, 0)
            result = self.hold(write() or x.ZERO)
            self.store(ir.HEADER, ir.TICKS, 0)
            self.emit(ir.Return(result))
            if is_too_deep(code):
                raise too_big(
                    limits.NESTING, span, "the nesting here, with every function written out,", "Simplify it."
                )
        return code

    def visibility(self, field: Field) -> ir.Code:
        """Given `holder * players + viewer`: whether the viewer sees the holder's piece of state."""
        assert field.seen_by
        holder, viewer, term = field.seen_by
        number = x.within(ARGUMENT, 0, (len(field.holder.items) if field.holder else 1) * self.players - 1)

        def write() -> Expr:
            with self.binding(
                [(holder, self.hold(number // self.players)), (viewer, self.hold(number % self.players))]
            ):
                return self.scalar(term)

        return self.query(term.span, write)

    def range_of(self, field: Field) -> range | None:
        """The numbers that a hidden one is rolled or picked from, if they are known before the game."""
        term = field.chosen_from
        if term is None or term.dynamic or term.free:
            return None
        with limits.deep_stack(), self.into([]):
            first, last = map(self.scalar, term.args)
        return range(first.lo, last.lo + 1) if first.is_const and last.is_const else None

    def assertion(self, term: Term, code: str, opening: str, hint: str) -> ir.Code:
        """Fails, with the values involved, unless the condition holds."""

        def fail(part: Term, evidence: list[Evidence]) -> None:
            def explain(found: Sequence[Any]) -> Diagnostic:
                told = tell(evidence, found) or f"`{part.span.text}` is false"
                return diagnostic(code, part.span, f"{opening}: {told}", hint)

            self.emit(ir.Fail(explain, [piece.value for piece in evidence]))

        return self.query(term.span, lambda: self.demand(term, fail))

    def measure(self, term: Term) -> ir.Code:
        """Given a seat."""

        def write() -> Expr:
            with self.binding([(self.rules.outcome.player, self.hold(x.within(ARGUMENT, 0, self.players - 1)))]):
                return self.limited(self.scalar(term))

        return self.query(term.span, write)

    def action(self, block: Block, span: Span) -> ir.Code:
        """Statements without a stop, which a rule test runs between moves."""

        def write() -> None:
            self.block(block)
            if any(
                isinstance(s, ir.Wait) or isinstance(s, ir.Break) and s.loop is self.game for s in ir.walk(self.code)
            ):
                hint = "Put that under `given` or `run`."
                raise refuse("syntax", span, "a `do` step cannot draw, ask or end the game", hint)

        return self.query(span, write)

    def strategy(self, strategy: Strategy) -> ir.Code:
        """Given a move's number: what it is worth to the seat to move."""

        def write() -> Expr:
            worth, number = self.variable(0, -self.largest, self.largest), self.hold(ARGUMENT)
            seat = self.hold(x.load(ir.HEADER, ir.SEAT, 0, self.players - 1))

            def case(signature: Signature) -> None:
                forms = ((signature.name, count) for count in (len(signature.domains), 0))
                if value := next((strategy.values[form] for form in forms if form in strategy.values), None):
                    with self.binding(zip(value[0], [seat, *self.decode(signature, number)], strict=False)):
                        self.assign(worth, self.limited(self.scalar(value[1])))

            self.switch(number, [(signature.first, partial(case, signature)) for signature in self.program.signatures])
            return worth

        return self.query(strategy.span, write)
