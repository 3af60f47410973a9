"""Who is ahead in a game that may not be over."""

from collections.abc import Sequence
from contextlib import suppress

from .._api import Game, machine_of, rules_of
from .._base.diagnostics import RulesError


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
