"""Shares a study's time, or its games, out among its parts, and does their work."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

from ..._api import Game
from ..._base.chance import derive
from ..._bots.learning.bot_file import BotFile
from ..._bots.learning.course import Outcome, Plan, learn
from ..._bots.own import Entrant
from ..lab.batch import Batch
from ..lab.running import Run, Work
from ..lab.sums import Sums

USUAL_SECONDS = 300
_FEWEST_TO_LEARN, _FEWEST_TO_PLAY, MOST_FOR_A_SHARE = 32, 36, 20_000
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


def entrant_of(name: str, file: BotFile) -> Entrant:
    return Entrant(f"{name}.bot", file.text().encode())


class Bench:
    """The parts' `shares` should add up to the whole. What one part leaves of its time goes to the later ones."""

    def __init__(self, effort: Effort, shares: float, watcher: Watcher) -> None:
        self.effort, self.shares, self.watcher = effort, shares, watcher
        self.games = 0
        self.done = 0.0
        self._began = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def skip(self, share: float) -> None:
        self.done += share

    def _seconds_for(self, share: float) -> float:
        left = (self.effort.seconds - self.seconds) * share / max(share, self.shares - self.done)
        return max(left, self.effort.seconds * share / self.shares / 4)

    def _games_for(self, share: float) -> int | None:
        return self.effort.games and round(self.effort.games * share / self.shares)

    def _advance(self, share: float, progress: float, doing: str) -> None:
        self.watcher.advance(min(1.0, (self.done + share * min(1.0, progress)) / self.shares), doing)

    def learn(self, doing: str, share: float, game: Game, seed: int, **more: Any) -> Outcome:
        games = self._games_for(share)
        games = None if games is None else max(_FEWEST_TO_LEARN, games)
        plan = Plan(games, self._seconds_for(share), derive(seed, 0) >> 1, self.effort.jobs, **more)
        self._advance(share, 0, doing)
        outcome = learn(game, plan._replace(on_step=lambda progress: self._advance(share, progress, doing)))
        self.games += outcome.games
        self.done += share
        if outcome.was_interrupted:
            raise KeyboardInterrupt
        return outcome

    def play(
        self,
        doing: str,
        share: float,
        work: Callable[[int], _Work],
        sums: Sums,
        cost: int = 1,
        most: int = MOST_FOR_A_SHARE,
    ) -> _Work:
        """`work` is given its size. Each of its games takes as long as `cost` plain ones. `sums` grows as they end."""
        games, seconds, began = self._games_for(share), self._seconds_for(share), time.perf_counter()
        size = most if games is None else max(_FEWEST_TO_PLAY, min(games // cost, most))
        if games is not None:
            seconds = math.inf

        def on_batch(batch: Batch) -> None:
            sums.add(batch.sums[0])
            self.games += cost * len(batch.games)
            self._advance(share, max(batch.games.stop / size, (time.perf_counter() - began) / seconds), doing)

        run = Run(work(size), on_batch)
        run.play(self.effort.jobs, self.effort.cluster, seconds)
        self.done += share
        return run.study
