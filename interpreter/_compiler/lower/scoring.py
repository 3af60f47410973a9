"""Lowers the end of a game: each seat's score, rank and win."""

from functools import partial

from ..._model.terms import Term
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Found
from ..._program.expr import Area, Expr
from .expressions import ExpressionLowerer

_LARGEST = 1 << 60


def _at(area: Area, seat: Expr) -> Expr:
    return x.load(area, seat, -_LARGEST, _LARGEST)


class Scoring:
    def __init__(self, expressions: ExpressionLowerer) -> None:
        self.outcome = expressions.rules.outcome
        self.layout = expressions.layout
        self.players = expressions.players
        self.scope = expressions.scope
        self.b = expressions.b
        self.containers = expressions.containers
        self.seats = x.const((1 << self.players) - 1)
        self.teams = self.containers.area(self.players)
        self.totals = self.containers.area(self.players)

    def write(self) -> None:
        b = self.b
        layout = self.layout
        b.emit(ir.Clear(self.teams, 0))
        b.emit(ir.Clear(self.totals, 0))
        b.members(self.seats, self._score)
        if self.outcome.team:
            b.members(self.seats, self._add_up_team)
        b.members(self.seats, self._rank)
        if self.outcome.wins is None:
            b.members(self.seats, lambda seat: b.store(layout.wins, seat, x.eq(_at(layout.ranks, seat), 1)))
        b.emit(ir.Yield(-1, x.const(ir.OVER)))

    def _of(self, term: Term, seat: Expr) -> Expr:
        self.b.span = term.span
        with self.scope.binding([(self.outcome.player, seat)]):
            return self.b.hold(self.b.limited(self.scope.scalar(term)))

    def _score(self, seat: Expr) -> None:
        b = self.b
        outcome = self.outcome
        layout = self.layout
        wins = self._of(outcome.wins, seat) if outcome.wins else x.ONE
        b.store(layout.wins, seat, wins)
        b.store(layout.scores, seat, self._of(outcome.score, seat) if outcome.score else wins)
        if outcome.team:
            b.store(self.teams, seat, self._of(outcome.team, seat))
        if outcome.payoff:
            b.store(layout.payoffs, seat, self._of(outcome.payoff, seat))

    def _are_mates(self, seat: Expr, other: Expr) -> Expr:
        return x.eq(_at(self.teams, seat), _at(self.teams, other))

    def _add_up_team(self, seat: Expr) -> None:
        total = self.b.variable(0, -_LARGEST, _LARGEST)

        def add(other: Expr) -> None:
            self.b.assign(total, total + x.choose(self._are_mates(seat, other), _at(self.layout.scores, other), 0))

        self.b.members(self.seats, add)
        self.b.store(self.totals, seat, total)

    def _rank(self, seat: Expr) -> None:
        place = self.b.variable(1, 1, self.players + 1)

        def compare(other: Expr) -> None:
            self.b.assign(place, place + self.b.search(partial(self._is_behind, seat, other), 0, 1))

        self.b.members(self.seats, lambda other: self.b.branch(x.ne(other, seat), partial(compare, other)))
        self.b.store(self.layout.ranks, seat, place)

    def _is_behind(self, seat: Expr, other: Expr, found: Found) -> None:
        outcome = self.outcome
        layout = self.layout
        if outcome.wins:
            ours, theirs = _at(layout.wins, seat), _at(layout.wins, other)
            found(x.ne(ours, theirs), x.lt(ours, theirs))
        ours, theirs = (_at(self.totals if outcome.team else layout.scores, one) for one in (seat, other))
        found(x.ne(ours, theirs), x.lt(theirs, ours) if outcome.lowest_wins else x.lt(ours, theirs))
        if outcome.team:
            found(self._are_mates(seat, other), x.ZERO)
        for tie in outcome.ties:
            keys = []
            for one in (seat, other):
                with self.scope.binding([(outcome.player, one)]):
                    keys.append(self.scope.shared(tie))
            found(self.containers.less(keys[0], keys[1]), x.ONE)
            found(self.containers.less(keys[1], keys[0]), x.ZERO)
