"""The networks that one game needs, and where each named weight lies in them."""

from array import array
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeVar

from ..._api import Game, knowledge_of, machine_of
from ..._base import limits
from ..._base.wording import told_apart
from ..._compiler.lower.features.moves import features
from ..._compiler.lower.features.writer import LIST, MOST_IN_A_CONTEXT, ROOM
from ..._machine.kernel import LANES, cells, rows
from ..._machine.play import Play, Questions
from .bot_file import OUTPUT, BotFile, Weights
from .network import Network

_Network = TypeVar("_Network", bound=Network)


def most_moves(game: Game) -> int:
    return machine_of(game).program.rules.limits["legal_moves"] + 64


class Shape:
    def __init__(self, game: Game) -> None:
        self.game = game
        with limits.deep_stack():
            self.features = found = features(machine_of(game).program, knowledge_of(game).secrets)
        self.names = {
            network: list(told_apart([OUTPUT, *found.shared, *own])) for network, own in found.networks.items()
        }
        *self.starts, self.size = accumulate(map(len, self.names.values()), initial=0)

    def play(self, questions: Questions, native: bool) -> Play:
        questions = questions._replace(context=self.features.context, describe=self.features.describe)
        return machine_of(self.game).kernel_play(questions, ROOM, native)

    def places(self) -> Iterator[tuple[str, str, int]]:
        """Each network's name, each feature's, and its row."""
        for (network, names), start in zip(self.names.items(), self.starts, strict=True):
            yield from ((network, name, row) for row, name in enumerate(names, start))

    def known(self, weights: Weights) -> Iterator[tuple[int, list[int]]]:
        """The rows that a bot has weights for."""
        for network, name, row in self.places():
            if lanes := weights.get(network, {}).get(name):
                yield row, lanes

    def network(self, sort: type[_Network], weights: Any, sums: Any, sharpness: int) -> _Network:
        count, most, size = len(self.starts), most_moves(self.game), machine_of(self.game).program.layout.size
        tables = cells(count), array("q", self.starts), cells(MOST_IN_A_CONTEXT), cells(most), cells(most)
        return sort(weights, sums, *tables, count, len(self.features.shared), size, size + LIST, sharpness)

    def network_of(self, bot: BotFile, native: bool) -> Network:
        numbers = array("i", bytes(4 * LANES * self.size))
        for row, lanes in self.known(bot.weights):
            numbers[row * LANES : (row + 1) * LANES] = array("i", lanes)
        return self.network(Network, rows(numbers, native), rows([0] * LANES * len(self.starts), native), bot.sharpness)


shape_of = lru_cache(maxsize=16)(Shape)
