"""What the end of a game is worth to each seat. Its methods are kernels."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from .._machine.kernel import FAILED, Cells, cells
from .._machine.play import TEAM, Play
from .._program.program import Program

ONE = 1 << 16
POINT = 16
_LARGEST_SCORE = 1 << 24


class Reward(NamedTuple):
    """How a learner weighs an ending, in 1,024ths: by its points above the usual, and by its share of the win."""

    usual: int = 0
    per_point: int = 0
    per_win: int = 0


@dataclass
class Ending:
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
        assert layout.wins.address is not None and layout.scores.address is not None
        sign = -1 if outcome.lowest_wins else 1
        sort = bool(program.queries.team), not outcome.wins, bool(outcome.payoff)
        by_seat = cells(players), cells(players), cells(players), cells(players), cells(players)
        return cls(players, layout.wins.address, layout.scores.address, sign, *sort, *reward, *by_seat)

    def read(self, play: Play) -> None:
        winners = 0
        for seat in range(self.players):
            winners += play.memory[self.wins_at + seat]
            team = play.ask(TEAM, seat) if self.has_teams else seat
            self.teams[seat] = seat if team == FAILED else team
        for seat in range(self.players):
            total, side = 0, 0
            for other in range(self.players):
                if self.teams[other] == self.teams[seat]:
                    total += max(-_LARGEST_SCORE, min(play.memory[self.scores_at + other], _LARGEST_SCORE))
                    side += 1
            self.totals[seat] = total * self.sign * POINT
            if not winners:  # better than to watch another win
                self.won[seat] = ONE // max(2, self.players)
            elif not play.memory[self.wins_at + seat]:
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
