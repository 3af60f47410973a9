"""A member's turn of practice, here or on a cluster."""

import copy
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..._base.cluster import Cluster
from ..._base.rng import derive
from ..arena import Arena
from ..training.trainer import SHARDS, Threads, Trainer

_FEWEST_STEPS = 600
_FIRST_GAMES = 200
"""Of a timed turn, before its speed is known."""


class Turn(NamedTuple):
    """With `games`, the seconds do not count. Meanwhile the run's progress goes from `start` to `end`."""

    trainer: Trainer
    games: int | None
    seconds: float
    start: float
    end: float


def _first_games(turn: Turn) -> int:
    """A rival that searches can make a game a thousand times slower, so one such game is timed."""
    trainer, games = turn.trainer, _FIRST_GAMES * turn.trainer.speed
    if not any(rival.value for rival in trainer.rivals):
        return games
    arena, began = Arena(trainer.game, trainer.rivals, trainer.size.longest), time.perf_counter()
    arena.play([0] * trainer.game.program.players, 0)
    return max(1, min(games, round(turn.seconds / (time.perf_counter() - began + 1e-6))))


def _largest_step(turn: Turn) -> int:
    """A network needs some hundreds of steps, however few its games."""
    assert turn.games is not None
    if turn.trainer.speed > 1 or turn.start == turn.end:
        return turn.games
    return max(SHARDS, round(turn.games / (turn.end - turn.start) / _FEWEST_STEPS))


def take_turn(turn: Turn, threads: Threads, on_step: Callable[[], object] = lambda: None) -> None:
    trainer = turn.trainer
    trainer.prepare(threads)
    first, began = trainer.games, time.perf_counter()
    while True:
        played, seconds = trainer.games - first, time.perf_counter() - began
        if turn.games is not None:
            done, most_games = played / max(1, turn.games), min(turn.games - played, _largest_step(turn))
        else:
            done = seconds / turn.seconds
            most_games = round((turn.seconds - seconds) * played / seconds) if played else _first_games(turn)
        if done >= 1 or most_games <= 0:
            break
        trainer.step(threads, turn.start + done * (turn.end - turn.start), most_games)
        on_step()
        if trainer.games == first + played:
            break
    trainer.finish_turn()


def _take_turn_alone(turn: Turn) -> Trainer:
    with Threads(1) as threads:
        take_turn(turn, threads)
    return turn.trainer


def take_turns_on(cluster: Cluster, turns: Sequence[Turn]) -> list[Trainer]:
    """In a timed run, each thread of the cluster trains a replica of each member, and the replicas are then averaged.

    With a number of games each member has one task, so that the result is the same as without a cluster.
    """
    count = cluster.threads if turns[0].games is None else 1
    futures = [
        [cluster.submit(partial(_take_turn_alone, _replica(turn, index))) for index in range(count)] for turn in turns
    ]
    return [_merged(turn.trainer, [one.result() for one in own]) for turn, own in zip(turns, futures, strict=True)]


def _replica(turn: Turn, index: int) -> Turn:
    trainer = copy.copy(turn.trainer)
    if index:
        trainer.seed = derive(trainer.seed, index) >> 1
    return turn._replace(trainer=trainer)


def _merged(before: Trainer, replicas: list[Trainer]) -> Trainer:
    merged, *others = replicas
    merged.merge(others)
    merged.games += sum(other.games - before.games for other in others)
    merged.unfinished += sum(other.unfinished - before.unfinished for other in others)
    return merged
