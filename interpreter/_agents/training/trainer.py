"""What all trainers have in common."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, lru_cache
from queue import SimpleQueue
from typing import Any, NamedTuple, Self

from ..._base.rng import derive
from ..agent import Agent
from ..memory.augmented import AugmentedGame
from ..network import LOGIT_SCALE
from ..reward import ONE, POINT, Reward, has_one_side
from .config import TrainConfig

SHARDS = 16
"""A step's games are split so, and summed in order. Any number of threads then gives the same sum."""
_LEAST_LONGEST_GAME = 1_000
_RANDOM_GAMES = 8


class GameSize(NamedTuple):
    """In random play."""

    length: int
    longest: int
    """A game of more moves is given up."""


@lru_cache(maxsize=16)
def game_size(game: AugmentedGame) -> GameSize:
    """Rules that fail in random play say why here."""
    lengths = []
    for index in range(_RANDOM_GAMES):
        run, stream, length = game.original.start((derive(0, index), False), True), random.Random(index), 0
        while run.player is not None:
            run.answer(stream.choice(run.legal_numbers()))
            length += 1
        lengths.append(length)
    longest = max(_LEAST_LONGEST_GAME, 4 * max(lengths))
    return GameSize(max(1, sum(lengths) // _RANDOM_GAMES), longest)


class Threads:
    """Kernels release Python's lock, so threads use all the cores."""

    def __init__(self, count: int) -> None:
        self.count = min(count, SHARDS)
        self._pool = ThreadPoolExecutor(self.count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown()

    def run(self, tasks: Iterable[Callable[[int], object]]) -> None:
        """A task is given the number of its thread. All have ended when this returns, even by Ctrl-C."""
        waiting: SimpleQueue[Callable[[int], object] | None] = SimpleQueue()
        for task in (*tasks, *[None] * self.count):
            waiting.put(task)

        def work(thread: int) -> None:
            while task := waiting.get():
                task(thread)

        running = [self._pool.submit(work, thread) for thread in range(self.count)]
        try:
            for future in running:
                future.result()
        finally:
            wait(running)


def shard_of(games: range, shard: int) -> range:
    return range(games.start + len(games) * shard // SHARDS, games.start + len(games) * (shard + 1) // SHARDS)


class RewardScale:
    """Keeps rewards near 0, with a spread near 1, as the scores grow."""

    def __init__(self, game: AugmentedGame, start: Agent | None, least_weight: float = 0.02) -> None:
        outcome = game.program.rules.outcome
        self.reward = start.reward if start else Reward(per_win=LOGIT_SCALE)
        self._least_weight = least_weight
        self._variance = 0.0
        self._updates = 0
        # A win is what counts, but the points tell more about each move.
        self._for_points, self._for_winning = (0.4, 2.0) if outcome.wins else (0.9, 0.5)
        if outcome.payoff:
            self._for_points, self._for_winning = 1, 0
        elif has_one_side(game.program) and outcome.score:
            self._for_points, self._for_winning = 1, 1 if outcome.wins else 0

    def update(self, mean: float, mean_square: float) -> None:
        """Of the points above the usual, in some games."""
        self._updates += 1
        weight = max(self._least_weight, 1 / self._updates)
        self._variance += weight * (mean_square - mean * mean - self._variance)
        per_point = LOGIT_SCALE * ONE * self._for_points / max(POINT / 2, math.sqrt(max(0, self._variance)))
        per_win = LOGIT_SCALE * (self._for_winning if self._variance else 2)
        self.reward = Reward(self.reward.usual + round(weight * mean), round(per_point), round(per_win))


class Trainer(ABC):
    """It can be pickled, and leaves out what its cached properties hold.

    With `rivals` it practises in one seat among those alone, to find their weakness.
    """

    speed = 1
    """About how many games it plays while a policy network plays one."""

    def __init__(self, name: str, game: AugmentedGame, config: TrainConfig, rivals: Sequence[Agent]) -> None:
        self.name = name
        self.game = game
        self.config = config
        self.rivals = rivals
        self.size = game_size(game)
        self.seed = derive(config.seed, sum(name.encode())) >> 1
        self.games = 0
        self.unfinished = 0
        self.steps = 0

    @abstractmethod
    def prepare(self, threads: Threads) -> None:
        """Compiles what it needs, and makes each thread's buffers."""

    @abstractmethod
    def step(self, threads: Threads, progress: float, most_games: int) -> None:
        """Plays a batch of games and learns from them; less, as `progress` nears 1."""

    @abstractmethod
    def agents(self) -> list[Agent]:
        """A copy of what it has learned, in each way of playing that is worth a trial."""

    @abstractmethod
    def merge(self, replicas: Sequence[Self]) -> None:
        """Takes in what copies of it have learned elsewhere, with other seeds."""

    def finish_turn(self) -> None:  # noqa: B027
        """Learns from whatever it still holds in its buffers, which a pickle leaves out."""

    def meet(self, leader: Agent) -> None:  # noqa: B027
        """Is told the league's best so far."""

    def __getstate__(self) -> dict[str, Any]:
        cached = {name for name, value in vars(type(self)).items() if isinstance(value, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}
