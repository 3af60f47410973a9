"""Monte Carlo tree search: the bot, which picks the tree that suits the game."""

import time
from collections.abc import Iterator

from .._api import (
    Observation,
    knowledge_of,
    machine_of,
    worlds_of,
)
from .._base.chance import Stream
from .._machine.log import Resumed
from .._program.moves import Move
from .bot import moves_of, policy_of
from .certain_tree import CertainTree
from .uncertain_tree import UncertainTree

MOST_SAMPLES, MOST_CHANGES, _PLAYOUTS_A_SAMPLE = 32, 160, 4
_SECONDS_A_PYTHON_PLAYOUT = 0.000_3
_PLAYOUTS_A_LEAF_AGAINST_THE_CLOCK = 16
"""A native playout costs far less than a step in the tree, so a timed search takes several from each leaf."""


class Search:
    def __init__(self, playouts: int, seconds: float | None, name: str, seed: int) -> None:
        self.playouts = playouts
        self.seconds = seconds
        self.name = name
        """The strategy of its playouts."""
        self.stream = Stream(seed)

    def choose(self, seen: Observation) -> Move:
        game, moves = seen.game, moves_of(seen)
        policies = [policy_of(game, self.name)] * game.players
        if len(moves) == 1:
            return moves[0]
        began = time.perf_counter()
        native = machine_of(game).goes_native(self.seconds or self.playouts * _SECONDS_A_PYTHON_PLAYOUT)
        is_certain = not (knowledge_of(game).has_secrets or any(stop.drawn for stop in machine_of(game).program.stops))
        tree: CertainTree | UncertainTree
        if is_certain:
            tree = CertainTree(seen, policies, native, self.stream)
        elif memories := worlds_of(seen, self.stream, *self.sampling()):
            worlds = [machine_of(game).start(Resumed(memory), native) for memory in memories]
            tree = UncertainTree(seen, policies, worlds, self.stream)
        else:
            return self.stream.pick(moves)
        for playouts in self.budget(native and is_certain):
            if not tree.grow(playouts):
                break
        machine_of(game).seconds_in_python += time.perf_counter() - began
        return tree.best()

    def sampling(self) -> tuple[int, int]:
        """How many samples it draws, and how many changes it tries for them in all."""
        playouts = self.playouts if self.seconds is None else int(self.seconds / _SECONDS_A_PYTHON_PLAYOUT)
        return min(MOST_SAMPLES, 1 + playouts // _PLAYOUTS_A_SAMPLE), min(MOST_CHANGES, playouts)

    def budget(self, in_batches: bool) -> Iterator[int]:
        if self.seconds is None:
            yield from (1 for _ in range(self.playouts))
            return
        deadline = time.perf_counter() + self.seconds
        yield 1
        while time.perf_counter() < deadline:
            yield _PLAYOUTS_A_LEAF_AGAINST_THE_CLOCK if in_batches else 1
