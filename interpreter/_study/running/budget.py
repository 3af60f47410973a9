"""Shares a study's time, or its games, out among its parts, and does their work."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from ..._agents.agent import Agent
from ..._agents.league.league import LeagueConfig, LeagueResult, learn
from ..._agents.training.config import TrainConfig
from ..._api import Game
from ..._base.rng import derive
from .batch import BatchResult
from .scheduler import Scheduler, Work
from .sums import Sums

USUAL_SECONDS = 300
PLAYING_EVALUATIONS = 150
"""The search of a study's bots is small, since they have many games to play."""
_POSITIONS_A_GAME = 200
"""A budget counts this many positions of a proof as one game."""
MOST_FOR_A_PART = 20_000
_FEWEST_TO_LEARN = 32
_FEWEST_TO_PLAY, _FEWEST_SLOW_GAMES = 48, 12
_Work = TypeVar("_Work", bound=Work)


class Effort(NamedTuple):
    """With `games`, the seconds do not count."""

    games: int | None
    seconds: float
    jobs: int = 1
    cluster: str | None = None


class Watcher(Protocol):
    def advance(self, share: float, doing: str) -> None:
        """`share` is that of the whole work."""

    def tell(self, answer: str) -> None: ...


class Part:
    """What one part of a study may spend: `games`, or else `seconds`."""

    def __init__(self, budget: "Budget", doing: str, share: float) -> None:
        effort = budget.effort
        self._budget = budget
        self._doing = doing
        self._start = budget.done
        self._share = share
        self._began = time.perf_counter()
        self._played = 0.0
        self.games = effort.games and round(effort.games * share)
        left = (effort.seconds - budget.seconds) * share / max(share, 1 - budget.done)
        self.seconds = math.inf if effort.games else max(left, effort.seconds * share / 4)
        budget.done += share
        self.advance(0)

    def advance(self, progress: float) -> None:
        self._budget.watcher.advance(min(1.0, self._start + self._share * min(1.0, progress)), self._doing)

    def count(self, games: float) -> None:
        self._played += games
        self._budget.games += games
        self.advance(self.progress)

    @property
    def progress(self) -> float:
        if self.games is None:
            return (time.perf_counter() - self._began) / self.seconds
        return self._played / max(1, self.games)

    @property
    def positions(self) -> float:
        """That a proof may search."""
        return math.inf if self.games is None else self.games * _POSITIONS_A_GAME

    def affordable(self, games_a_second: float) -> int:
        """The games that it has room for in all."""
        return round(self.seconds * games_a_second) if self.games is None else self.games


class Budget:
    """A part's share is of the whole. What one part leaves of its time goes to the later ones."""

    def __init__(self, effort: Effort, watcher: Watcher) -> None:
        self.effort = effort
        self.watcher = watcher
        self.games = 0.0
        self.done = 0.0
        self._began = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def is_past(self, share: float) -> bool:
        """Whether the time for this share of the whole has gone."""
        return not self.effort.games and self.seconds > share * self.effort.seconds

    def skip(self, share: float) -> None:
        self.done += share

    def part(self, doing: str, share: float) -> Part:
        return Part(self, doing, share)

    def learn(
        self, doing: str, share: float, game: Game, seed: int, start: Agent | None, rivals: Sequence[Agent]
    ) -> LeagueResult:
        part = self.part(doing, share)
        games = None if part.games is None else max(_FEWEST_TO_LEARN, part.games)
        training = TrainConfig(derive(seed, 0) >> 1, playing_evaluations=PLAYING_EVALUATIONS)
        config = LeagueConfig(games, part.seconds, self.effort.jobs, None, training, start, rivals)
        result = learn(game, config, on_step=part.advance)
        self.games += result.games
        if result.was_interrupted:
            raise KeyboardInterrupt
        return result

    def play(
        self,
        doing: str,
        share: float,
        work: Callable[[int], _Work],
        sums: Sums,
        cost: int = 1,
        most: int = MOST_FOR_A_PART,
        fewest: int = _FEWEST_TO_PLAY,
    ) -> _Work:
        """`work` is given its size. Each of its games takes as long as `cost` plain ones. `sums` grows as they end."""
        part = self.part(doing, share)
        size = most if part.games is None else min(max(fewest, part.games // cost), most)

        def on_batch(batch: BatchResult) -> None:
            sums.add(batch.sums[0])
            sums.seconds += batch.seconds
            part.count(cost * len(batch.games))

        scheduler = Scheduler(work(size), on_batch)
        scheduler.play(self.effort.jobs, self.effort.cluster, part.seconds, max(_FEWEST_SLOW_GAMES, fewest // cost))
        return scheduler.study
