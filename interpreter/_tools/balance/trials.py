"""Batches of paired play, as work for the lab's runner, and what their sums say of each subject."""

import math
import time
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..._api import Game, machine_of
from ..._base.chance import derive, signed
from ..._bots.ending import ONE, POINT, Ending
from ..._bots.learning.network import NAT
from ..._bots.own import Entrant
from ..._bots.sitting import seat_bots, sitting_of
from ..._machine.kernel import cells
from ..._machine.machine import runner_of
from ..lab.batch import Batch
from ..lab.sums import Key, Moments, Sums, moments_of
from . import forks
from .catalogue import catalogue_of
from .forks import COUNTS, GAIN, LEAD, MOST_TRIALS, SUBJECT, WINS, Forks

_UNITS = {GAIN: NAT, WINS: ONE, LEAD: POINT}
TRIALS_A_GAME = 6


class _Player:
    def __init__(self, game: Game, bots: tuple[Entrant, ...], longest: int) -> None:
        files, catalogue = [file for bot in bots if (file := bot.learned)], catalogue_of(game)
        count, size = len(catalogue.all), forks.trial_size(game.players)
        self.forks = Forks(
            sitting_of(game, files, None),
            catalogue.subjects,
            Ending.of(machine_of(game).program, files[0].reward),
            odds=cells(count),
            patience=array("q", [one.patience for one in catalogue.all]),
            counts=cells(0),
            on_offer=cells(count),
            met=cells(count),
            last_offered=cells(count),
            lots=cells(1),
            made=cells(longest),
            seats=cells(longest),
            outcomes=cells(3 * game.players),
            trials=cells(MOST_TRIALS * size),
            trial_size=size,
            longest=longest,
        )
        self.run = runner_of(self.forks, True)


_player = lru_cache(maxsize=2)(_Player)


class Trials(NamedTuple):
    """Each game has one of the bots in every seat. `odds` are those of `Forks`."""

    games: list[Game]
    bots: tuple[Entrant, ...]
    seed: int
    size: int
    longest: int
    odds: Sequence[int]

    def play(self, games: range, native: bool) -> Batch:
        began, player = time.perf_counter(), _player(self.games[0], self.bots, self.longest)
        kernel, columns, row = player.forks, defaultdict[Key, list[int]](list), COUNTS * len(self.odds)
        kernel.odds, kernel.counts = array("q", self.odds), cells(row * len(self.bots))
        for index in games:
            seed, bot = derive(self.seed, index), index % len(self.bots)
            seat_bots(kernel.sitting, [bot] * self.games[0].players, seed)
            kernel.lots[0], kernel.counts_at = signed(derive(seed, -1)), bot * row
            player.run(kernel.play_game, signed(seed))
            columns["games", bot].append(1)
            _add_trials(kernel, bot, columns)
        moments = moments_of(columns)
        for at, count in enumerate(kernel.counts):
            if count:
                moments[f"count {at % COUNTS} {at // row}", at % row // COUNTS] = Moments(total=count)
        return Batch(games, [Sums(len(games), moments)], [], time.perf_counter() - began)


def _add_trials(kernel: Forks, bot: int, columns: dict[Key, list[int]]) -> None:
    """The trials of one game are not independent, so each subject's are added up to one entry."""
    by_subject = defaultdict[int, list[int]](list)
    for at in range(0, kernel.trial_count * kernel.trial_size, kernel.trial_size):
        by_subject[kernel.trials[at + SUBJECT]].append(at)
    for subject, trials in by_subject.items():
        columns[f"trials {bot}", subject].append(len(trials))
        for part in _UNITS:
            total = sum(kernel.trials[at + part] for at in trials)
            columns[f"sum {part} {bot}", subject].append(total)
            columns[f"product {part} {bot}", subject].append(total * len(trials))


class Mean(NamedTuple):
    value: float
    error: float
    games: int


class Tried:
    """The sums of any number of batches. Where no bot is named, all are meant."""

    def __init__(self, bots: int) -> None:
        self.bots = range(bots)
        self.sums = Sums()

    def _total(self, name: str, subject: int, bot: int | None) -> Moments:
        parts = [
            self.sums.moments.get((f"{name} {one}", subject), Moments()) for one in self.bots if bot in (None, one)
        ]
        return Moments(*map(sum, zip(*parts, strict=True)))

    def count(self, what: int, subject: int, bot: int | None = None) -> int:
        return self._total(f"count {what}", subject, bot).total

    def a_game(self, what: int, subject: int, bot: int | None = None) -> float:
        games = self.sums.games if bot is None else self.sums.moments.get(("games", bot), Moments()).games
        return self.count(what, subject, bot) / max(1, games)

    def taken_rate(self, subject: int, bot: int | None = None) -> float:
        return self.count(forks.TAKEN, subject, bot) / max(1, self.count(forks.OFFERED, subject, bot))

    def mean(self, part: int, subject: int, bot: int | None = None) -> Mean:
        trials, sums, products = (
            self._total(name, subject, bot) for name in ("trials", f"sum {part}", f"product {part}")
        )
        if trials.games < 2:
            return Mean(sums.total / max(1, trials.total) / _UNITS[part], math.inf, trials.games)
        mean = sums.total / trials.total
        spread = max(0.0, sums.squares - 2 * mean * products.total + mean * mean * trials.squares)
        error = math.sqrt(spread * trials.games / (trials.games - 1)) / trials.total
        return Mean(mean / _UNITS[part], error / _UNITS[part], trials.games)

    def odds(self, weights: Sequence[float]) -> list[int]:
        """Those that share a game's trials out by these weights, as far as the subjects come up."""
        offers = [self.a_game(forks.FIT_FOR_A_TRIAL, at) for at in range(len(weights))]
        each = TRIALS_A_GAME / (sum(weight for weight, offered in zip(weights, offers, strict=True) if offered) or 1)
        return [
            round(ONE * min(1, weight * each / (offered or 1e-9)))
            for weight, offered in zip(weights, offers, strict=True)
        ]
