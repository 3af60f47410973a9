"""What the end of a game is worth to each seat. Its methods are kernels."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from .._machine.jit.intrinsics import Cells, cells
from .._machine.jit.simulator import TEAM, Simulator
from .._machine.status import FAILED
from .._program.program import Program

ONE = 1 << 16
POINT = 16
_LARGEST_SCORE = 1 << 24


class Reward(NamedTuple):
    """How a learner weighs an ending, in 1,024ths: by its points above the usual, and by its share of the win."""

    usual: int = 0
    per_point: int = 0
    per_win: int = 0


def has_one_side(program: Program) -> bool:
    """Whether all the seats have the same result, as in a solitaire or a co-operative game."""
    outcome = program.rules.outcome
    terms = [outcome.team] if outcome.team else [outcome.score, outcome.wins, outcome.payoff, *outcome.ties]
    return program.players == 1 or not any(term and outcome.player in term.free for term in terms)


@dataclass
class TerminalReward:
    """By seat: `won` is its side's share of the win, out of ONE, and `lead` its lead over the best other side.

    `points` is its side's score less half the others' mean. Where no score decides, both are just the score.
    """

    players: int
    wins_at: int
    scores_at: int
    sign: int
    has_teams: bool
    score_decides: bool
    has_payoffs: bool
    usual: int
    per_point: int
    per_win: int
    teams: Cells
    totals: Cells
    won: Cells
    lead: Cells
    points: Cells

    @classmethod
    def of(cls, program: Program, reward: Reward) -> Self:
        outcome, layout, players = program.rules.outcome, program.layout, program.players
        return cls(
            players,
            wins_at=layout.wins.address or 0,
            scores_at=layout.scores.address or 0,
            sign=-1 if outcome.lowest_wins else 1,
            has_teams=bool(program.queries.team),
            score_decides=not outcome.wins,
            has_payoffs=bool(outcome.payoff),
            usual=reward.usual,
            per_point=reward.per_point,
            per_win=reward.per_win,
            teams=cells(players),
            totals=cells(players),
            won=cells(players),
            lead=cells(players),
            points=cells(players),
        )

    def weigh(self, reward: Reward) -> None:
        """It is no kernel."""
        self.usual, self.per_point, self.per_win = reward

    def read(self, simulator: Simulator) -> None:
        memory = simulator.memory
        winners = 0
        for seat in range(self.players):
            winners += memory[self.wins_at + seat]
            team = simulator.ask(TEAM, seat) if self.has_teams else seat
            self.teams[seat] = seat if team == FAILED else team
        for seat in range(self.players):
            total, side = 0, 0
            for other in range(self.players):
                if self.teams[other] == self.teams[seat]:
                    total += max(-_LARGEST_SCORE, min(memory[self.scores_at + other], _LARGEST_SCORE))
                    side += 1
            self.totals[seat] = total * self.sign * POINT
            if not winners:  # better than to watch another win
                self.won[seat] = ONE // max(2, self.players)
            elif not memory[self.wins_at + seat]:
                self.won[seat] = 0
            else:
                self.won[seat] = ONE * side // winners if self.score_decides and winners > side else ONE
        for seat in range(self.players):
            self._compare(seat)

    def _compare(self, seat: int) -> None:
        best, total, rivals = 0, 0, 0
        for other in range(self.players):
            if self.score_decides and self.teams[other] != self.teams[seat]:
                best = max(best, self.totals[other]) if rivals else self.totals[other]
                total += self.totals[other]
                rivals += 1
        self.lead[seat] = self.totals[seat] - best
        self.points[seat] = self.totals[seat]
        if rivals and not self.has_payoffs:
            self.points[seat] -= total >> 1 if rivals == 1 else total // (2 * rivals)

    def reward(self, seat: int) -> int:
        for_points = (self.points[seat] - self.usual) * self.per_point >> 16
        for_winning = (self.won[seat] - ONE // max(2, self.players)) * self.per_win >> 16
        return max(-8192, min(for_points + for_winning, 8192))
