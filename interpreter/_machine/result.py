"""How games end."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._program.program import Program


@dataclass(frozen=True)
class Result:
    """How a game ended, in seat order.

    Ranks count from 1 and are shared on a tie. `wins` splits one win among the winners, and is all 0 if nobody won.
    `payoffs` are the rules' `payoff`, or else run from 1 for a win to -1.
    """

    scores: list[int]
    ranks: list[int]
    wins: list[float]
    payoffs: list[float]


@dataclass(frozen=True)
class Playouts:
    """What a batch of random games gave, in seat order. A shared win is split."""

    games: int
    win_rates: list[float]
    mean_scores: list[float]


def result_in(program: Program, memory: Sequence[int]) -> Result:
    layout = program.layout
    players = program.players
    stated = program.rules.outcome
    scores, ranks, won = (program.by_seat(memory, area) for area in (layout.scores, layout.ranks, layout.wins))
    winners = sum(won)
    if stated.payoff:
        payoffs = [float(payoff) for payoff in program.by_seat(memory, layout.payoffs)]
    elif stated.wins or players == 1:
        payoffs = [1.0 if wins else -1.0 for wins in won]
    else:
        payoffs = [(wins * players / winners - 1) / (players - 1) for wins in won]
    return Result(scores, ranks, [wins / (winners or 1) for wins in won], payoffs)
