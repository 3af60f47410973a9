"""Batches of paired play, as work for the scheduler, and what their sums say of each subject."""

import math
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..._agents.arena import rollout_for
from ..._agents.learned import playing_agent
from ..._agents.memory.augmented import augmented
from ..._agents.network import LOGIT_SCALE
from ..._agents.reward import ONE, POINT, TerminalReward
from ..._agents.specs import BotSpec
from ..._api import Game
from ..._base.rng import derive, signed
from ..._machine.jit.intrinsics import cells
from ..._machine.machine import runner_of
from ..running.batch import BatchResult
from ..running.sums import Key, Sums, moments_of
from ..statistics import Mean, Moments
from . import counterfactual
from .catalogue import catalogue_of
from .counterfactual import COUNTS, GAIN, LEAD, MOST_TRIALS, SUBJECT, WINS, Forks

_UNITS = {GAIN: LOGIT_SCALE, WINS: ONE, LEAD: POINT}
TRIALS_A_GAME = 6


class _Worker:
    def __init__(self, game: Game, bots: tuple[BotSpec, ...], longest: int, thread: int) -> None:
        """Its cells are written in play, so each thread has its own."""
        files, catalogue = [file for bot in bots if (file := bot.learned)], catalogue_of(game)
        count, size = len(catalogue.all), counterfactual.trial_size(game.players)
        self.forks = Forks(
            rollout_for(augmented(game, True), [playing_agent(file, game) for file in files]),
            catalogue.subjects,
            TerminalReward.of(augmented(game, True).program, files[0].reward),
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


_worker = lru_cache(maxsize=16)(_Worker)


class Trials(NamedTuple):
    """Each game has one of the bots in every seat. `odds` are those of `Forks`."""

    games: list[Game]
    bots: tuple[BotSpec, ...]
    seed: int
    size: int
    longest: int
    odds: Sequence[int]

    def play(self, games: range, native: bool) -> BatchResult:
        began = time.perf_counter()
        worker = _worker(self.games[0], self.bots, self.longest, threading.get_ident())
        kernel, columns, row = worker.forks, defaultdict[Key, list[int]](list), COUNTS * len(self.odds)
        kernel.odds, kernel.counts = array("q", self.odds), cells(row * len(self.bots))
        for index in games:
            seed, bot = derive(self.seed, index), index % len(self.bots)
            kernel.rollout.seat_all(bot)
            kernel.lots[0], kernel.counts_at = signed(derive(seed, -1)), bot * row
            worker.run(kernel.play_game, signed(seed))
            columns["games", bot].append(1)
            _add_trials(kernel, bot, columns)
        moments = moments_of(columns)
        for at, count in enumerate(kernel.counts):
            if count:
                moments[f"count {at % COUNTS} {at // row}", at % row // COUNTS] = Moments(total=count)
        return BatchResult(games, [Sums(len(games), moments)], [], time.perf_counter() - began)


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


class TrialSums:
    """The sums of any number of batches. Where no bot is named, all are meant."""

    def __init__(self, bots: Sequence[BotSpec]) -> None:
        self.specs = tuple(bots)
        self.bots = range(len(bots))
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
        return self.count(counterfactual.TAKEN, subject, bot) / max(1, self.count(counterfactual.OFFERED, subject, bot))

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
        offers = [self.a_game(counterfactual.FIT_FOR_A_TRIAL, at) for at in range(len(weights))]
        each = TRIALS_A_GAME / (sum(weight for weight, offered in zip(weights, offers, strict=True) if offered) or 1)
        return [
            round(ONE * min(1, weight * each / (offered or 1e-9)))
            for weight, offered in zip(weights, offers, strict=True)
        ]
