"""Learned bots, a strategy and random movers play a whole game without returning to Python. The methods are kernels.

Each seat chooses just as its bot would if it were asked move by move, so `charon run` repeats the game.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from .._api import Game, machine_of
from .._base.chance import derive, signed
from .._machine.kernel import LANES, Cells, below, cells, next_seed
from .._machine.play import WORTH, Play, Questions
from .._program import code as ir
from .learning.bot_file import BotFile
from .learning.network import Network
from .learning.shape import most_moves, shape_of

AT_RANDOM, BY_STRATEGY = -1, -2


@dataclass
class Sitting:
    """`bots` has, by seat, a learned bot's number or one of the two above. The bots' weights lie one after another."""

    play: Play
    network: Network
    first_rows: Cells
    sharpnesses: Cells
    bots: Cells
    streams: Cells
    stream: Cells
    own_stream: Cells
    moves: Cells
    rows_a_bot: int

    def choose(self, seat: int, count: int) -> int:
        """One of the first so many `moves`."""
        self.stream[0] = self.streams[seat]
        if self.bots[seat] == AT_RANDOM:
            move = self.moves[below(self.stream, count)]
        elif self.bots[seat] == BY_STRATEGY:
            move = self._most_valued(count)
        else:
            move = self._learned(self.bots[seat], count)
        self.streams[seat] = self.stream[0]
        return move

    def _most_valued(self, count: int) -> int:
        best, most, ties = 0, 0, 0
        for at in range(count):
            value = self.play.ask(WORTH, self.moves[at])
            if not ties or value > most:
                best, most, ties = self.moves[at], value, 1
            elif value == most:
                ties += 1
                if not below(self.stream, ties):
                    best = self.moves[at]
        return best

    def _learned(self, bot: int, count: int) -> int:
        if count == 1:
            return self.moves[0]
        for network in range(self.network.count):
            self.network.starts[network] = self.first_rows[network] + bot * self.rows_a_bot
        self.network.sharpness, self.own_stream[0] = self.sharpnesses[bot], next_seed(self.stream)
        return self.network.choose(self.play, self.moves, count, self.own_stream)


def sitting_of(game: Game, files: Sequence[BotFile], strategy: ir.Code | None) -> Sitting:
    """On the native engine."""
    shape, machine, weights = shape_of(game), machine_of(game), array("i")
    play = shape.play(Questions(worth=strategy, team=machine.program.queries.team), True)
    play.take([machine.native.first_memory])
    for file in files:
        weights.extend(shape.network_of(file, True).weights)
    network = shape.network(Network, weights, array("i", [0]) * (LANES * len(shape.starts)), 1)
    by_bot = array("q", shape.starts), array("q", [file.sharpness for file in files])
    by_seat = cells(game.players), cells(game.players)
    return Sitting(play, network, *by_bot, *by_seat, cells(1), cells(1), cells(most_moves(game)), shape.size)


def seat_bots(sitting: Sitting, bots: Sequence[int], seed: int) -> None:
    for seat, bot in enumerate(bots):
        sitting.bots[seat], sitting.streams[seat] = bot, signed(derive(seed, seat))
