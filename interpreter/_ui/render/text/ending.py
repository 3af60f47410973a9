"""How a game ended, in words and as a table."""

from collections.abc import Sequence

from ...._base.wording import listed
from ...._machine.result import Result
from ...._model.rules import Rules
from .words import columns, seat_words


def verdict(rules: Rules, result: Result) -> str:
    winners = [seat_words(rules, seat) for seat, share in enumerate(result.wins) if share]
    if len(winners) == len(result.wins) > 1:
        return "Everyone wins." if rules.outcome.wins else "The game is drawn."
    return (
        f"{listed(winners, most=32)} {'wins' if len(winners) == 1 else 'share the win'}." if winners else "Nobody wins."
    )


def result_lines(rules: Rules, result: Result, bots: Sequence[str]) -> list[str]:
    seats = sorted(range(len(result.ranks)), key=result.ranks.__getitem__)
    rows = [[seat_words(rules, s), bots[s], str(result.scores[s]), str(result.ranks[s])] for s in seats]
    return [*columns([["seat", "player", "score", "rank"], *rows], left=2), verdict(rules, result)]
