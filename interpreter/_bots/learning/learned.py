"""A bot that plays from learned weights."""

import threading
import time
from dataclasses import dataclass
from functools import lru_cache

from ..._api import Game, Observation, machine_of, run_behind
from ..._base.chance import Stream
from ..._base.diagnostics import UsageError
from ..._machine.kernel import Cells, cells
from ..._machine.machine import runner_of
from ..._machine.play import Play, Questions
from ..._program.moves import Move
from ..bot import moves_of
from .bot_file import BotFile
from .network import Network
from .shape import most_moves, shape_of


def check_fit(bot: BotFile, game: Game) -> None:
    """A bot plays any variant of its game, but would only guess at another."""
    shape = shape_of(game)
    known = {network for network, names in shape.names.items() if network in bot.weights}
    learned = {name for features in bot.weights.values() for name in features}
    shared = learned & {name for names in shape.names.values() for name in names}
    if bot.weights and (
        len(known) < min(2, len(bot.weights)) or 4 * len(shared) < len(learned) and bot.game != game.name
    ):
        raise UsageError(
            f"This bot learned {bot.game}, and knows too little of {game.name}. Make one for it with `charon learn`."
        )


@dataclass
class _Choosing:
    play: Play
    network: Network
    moves: Cells
    stream: Cells

    def choose(self, seed: int) -> int:
        self.play.start(0, 0)
        self.play.offer()
        self.stream[0] = seed
        return self.network.choose(self.play, self.moves, self.play.list_moves(self.moves), self.stream)


class _Player:
    def __init__(self, game: Game, bot: BotFile, native: bool, thread: int) -> None:
        check_fit(bot, game)
        shape = shape_of(game)
        play, network = shape.play(Questions(), native), shape.network_of(bot, native)
        self.choosing = _Choosing(play, network, cells(most_moves(game)), cells(1))
        self.run = runner_of(self.choosing, native)


_player = lru_cache(maxsize=16)(_Player)


class Learned:
    """It is given the real game, but its features are listed from a copy in which the secrets are blank."""

    def __init__(self, file: BotFile, seed: int) -> None:
        self.file = file
        self.stream = Stream(seed)

    def choose(self, seen: Observation) -> Move:
        moves, machine = moves_of(seen), machine_of(seen.game)
        if len(moves) == 1:
            return moves[0]
        player, began = self._given(seen), time.perf_counter()
        number = player.run(player.choosing.choose, self.stream.seed() >> 1)
        machine.seconds_in_python += time.perf_counter() - began
        return machine.moves.move(number)

    def odds(self, seen: Observation) -> dict[Move, float]:
        """How often it makes each move."""
        moves, player = moves_of(seen), self._given(seen)
        if len(moves) == 1:
            return {moves[0]: 1}
        player.run(player.choosing.choose, 0)
        network, table = player.choosing.network, machine_of(seen.game).moves
        return {
            table.move(player.choosing.moves[at]): network.odds[at] / network.total_odds for at in range(len(moves))
        }

    def _given(self, seen: Observation) -> _Player:
        machine = machine_of(seen.game)
        native, memory = machine.goes_native(), run_behind(seen).values()
        player = _player(seen.game, self.file, native, threading.get_ident())
        player.choosing.play.take([machine.native.load(memory) if native else memory])
        return player
