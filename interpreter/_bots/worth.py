"""What an ending is worth to each seat, from 0 to 1: partly the win, and partly the margin, for when wins are rare."""

from collections.abc import Sequence
from contextlib import suppress

from .._api import (
    Game,
    machine_of,
    rules_of,
)
from .._base.diagnostics import RulesError
from .._machine.batch import Totals, win_unit

_MARGIN_WEIGHT, _MARGIN_WEIGHT_WITH_PAYOFFS = 0.6, 0.95


def margins(game: Game, scores: Sequence[float], teams: Sequence[int]) -> list[float]:
    """Each side's lead over its best rival. Where the score does not decide who wins, the score itself."""
    outcome = rules_of(game).outcome
    totals = dict.fromkeys(teams, 0.0)
    for team, score in zip(teams, scores, strict=True):
        totals[team] += -score if outcome.lowest_wins else score
    if outcome.wins or len(totals) == 1:
        return [totals[team] for team in teams]
    second, first = sorted(totals.values())[-2:]
    return [totals[team] - (second if totals[team] == first else first) for team in teams]


def teams_in(game: Game, memory: list[int]) -> list[int]:
    if team := machine_of(game).program.queries.team:
        with suppress(RulesError):  # the teams may not be settled yet
            return machine_of(game).by_seat(team, memory)
    return list(range(game.players))


class Worth:
    """Margins are scaled by the widest that one search has met."""

    def __init__(self, game: Game, memory: list[int]) -> None:
        self.game = game
        self.teams = teams_in(game, memory)
        self.unit = win_unit(game.players)
        outcome = rules_of(game).outcome
        self.weight = _MARGIN_WEIGHT_WITH_PAYOFFS if outcome.payoff else _MARGIN_WEIGHT
        self.sharers = [game.players if outcome.wins else self.teams.count(team) for team in self.teams]
        self.lowest, self.highest = float("inf"), float("-inf")

    def parts(self, totals: Totals, games: int) -> tuple[list[float], list[float]]:
        """Each seat's win rate and margin."""
        wins = [
            min(1.0, won * sharers / (self.unit * games))
            for won, sharers in zip(totals.wins, self.sharers, strict=True)
        ]
        leads = margins(self.game, [score / games for score in totals.scores], self.teams)
        self.lowest, self.highest = min(self.lowest, *leads), max(self.highest, *leads)
        return wins, leads

    def scales(self) -> tuple[float, float]:
        """What to multiply a win rate and a margin by."""
        return 1 - self.weight, self.weight / ((self.highest - self.lowest) or 1)
