"""A round robin on duplicate deals: each pair plays every deal from every seat."""

import math
import statistics
import time
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from ..._base.rng import derive
from ..arena import Arena, Entrant, SeatResult
from ..memory.augmented import AugmentedGame
from ..reward import has_one_side
from ..search.solver import is_deterministic
from ..training.trainer import Threads, game_size

_FIRST_DEALS = 4
_MOST_DEALS = 1_000


class Edge(NamedTuple):
    """How one entrant does against another: 0.5 is even. In a game for two it is the share of the wins."""

    share: float
    error: float

    def exceeds(self, share: float, errors: float) -> bool:
        return self.share - errors * self.error > share

    def reversed(self) -> "Edge":
        return Edge(1 - self.share, self.error)


class Tournament:
    """With more than two seats, each of a pair plays in one seat among copies of the other.

    Where all play on one side, each plays the deal with copies of itself, and the scores are compared.
    """

    def __init__(self, game: AugmentedGame, entrants: Sequence[Entrant], seed: int) -> None:
        self.game = game
        self.entrants = entrants
        self.seed = seed
        self.games = 0
        self._players = game.program.players
        self._has_one_side = has_one_side(game.program)
        # Among the same few openings, the best would be the one that knows them by heart.
        self._opening = 2 if is_deterministic(game.game) and game_size(game).length > 12 else 0
        self._arenas: list[Arena] = []
        self._deals: list[dict[tuple[int, ...], list[SeatResult] | None]] = []
        pairs = combinations(range(len(entrants)), 2)
        self._seatings = list(dict.fromkeys(seating for pair in pairs for seating, _ in self._seats(*pair, both=True)))

    def _seats(self, one: int, other: int, both: bool = False) -> list[tuple[tuple[int, ...], int]]:
        """The seatings in which `one` is judged against `other`, each with its seat."""
        players = range(self._players)
        if self._has_one_side:
            own = [((one,) * self._players, 0)]
        else:
            own = [(tuple(one if at == seat else other for at in players), seat) for seat in players]
        return own + self._seats(other, one) if both else own

    def play(self, threads: Threads, games: int | None, seconds: float) -> None:
        """With `games`, the seconds do not count."""
        longest, deadline = game_size(self.game).longest, time.perf_counter() + seconds
        self._arenas += [Arena(self.game, self.entrants, longest) for _ in range(threads.count - len(self._arenas))]
        most = _MOST_DEALS if games is None else max(_FIRST_DEALS, min(games // len(self._seatings), _MOST_DEALS))
        more = most if games is not None else _FIRST_DEALS
        while more > 0:
            first, began = len(self._deals), time.perf_counter()
            self._deals += [{} for _ in range(more)]
            threads.run(partial(self._play_deal, deal) for deal in range(first, first + more))
            self.games += more * len(self._seatings)
            affordable = (deadline - time.perf_counter()) * more / (time.perf_counter() - began)
            more = int(min(affordable, 4 * more, most - len(self._deals)))

    def _play_deal(self, deal: int, thread: int) -> None:
        seed = derive(self.seed, deal) >> 1
        for seating in self._seatings:
            self._deals[deal][seating] = self._arenas[thread].play(seating, seed, self._opening)

    def _results(self, one: int, other: int) -> list[list[SeatResult | None]]:
        seats = self._seats(one, other)
        return [[(game := deal[seating]) and game[seat] or None for seating, seat in seats] for deal in self._deals]

    def edge(self, one: int, other: int) -> Edge:
        if one == other:
            return Edge(0.5, 0)
        own, others = self._results(one, other), self._results(other, one)
        outcome = self.game.program.rules.outcome
        if outcome.payoff or self._has_one_side and outcome.score:
            return _edge_by_points(own, others)
        wins = [sum(result.share if result else 0 for result in deal) for deal in own]
        losses = [sum(result.share if result else 0 for result in deal) for deal in others]
        total = sum(wins) + sum(losses)
        share = sum(wins) / total if total else 0.5
        squares = sum(((1 - share) * won - share * lost) ** 2 for won, lost in zip(wins, losses, strict=True))
        return Edge(share, math.sqrt(squares + 0.25) / max(1, total))

    def rating(self, one: int) -> float:
        return statistics.fmean(self.edge(one, other).share for other in range(len(self.entrants)))

    def mean_score(self, one: int) -> float:
        seats = [(seating, seating.index(one)) for seating in self._seatings if one in seating]
        scores = [game[seat].score for deal in self._deals for seating, seat in seats if (game := deal[seating])]
        return statistics.fmean(scores or [0])


def _edge_by_points(own: list[list[SeatResult | None]], others: list[list[SeatResult | None]]) -> Edge:
    """The chance that one game's points would beat another's, if they were normal. A failed game has the worst."""
    leads = [result.lead for deal in own + others for result in deal if result]
    worst, spread = min(leads, default=0), math.sqrt(2) * statistics.pstdev(leads or [0]) or 1

    def mean(deal: list[SeatResult | None]) -> float:
        return statistics.fmean(result.lead if result else worst for result in deal)

    differences = [(mean(a) - mean(b)) / spread for a, b in zip(own, others, strict=True)]
    normal = statistics.NormalDist()
    error = normal.pdf(0) * statistics.stdev(differences) / math.sqrt(len(differences))
    return Edge(normal.cdf(statistics.fmean(differences)), error)
