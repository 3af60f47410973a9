"""The networks that one game needs, and the row of each named feature in their weights."""

from array import array
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from .._base import limits
from .._base.wording import told_apart
from .._machine.jit.intrinsics import VECTOR_WIDTH, cells, floats, rows
from .._machine.jit.simulator import SimulatorQueries
from .features.moves import features
from .features.state import state_features
from .features.writer import MOST_FEATURES
from .memory.augmented import AugmentedGame
from .network import WEIGHT_SCALE, FloatNetwork, Network

OUTPUT = "(output)"
NamedWeights: TypeAlias = dict[str, dict[str, list[int]]]
"""By the name of the network, and then of the feature."""


class Parameters(NamedTuple):
    """`width` numbers for each row: floats in training, and whole numbers once they have been stored."""

    width: int
    values: "array[float] | array[int]"


class ParameterLayout:
    def __init__(self, queries: SimulatorQueries, shared: list[str], networks: Mapping[str, list[str]]) -> None:
        self.queries = queries
        self.shared = len(shared)
        self.names = {network: list(told_apart([OUTPUT, *shared, *own])) for network, own in networks.items()}
        *self.starts, self.size = accumulate(map(len, self.names.values()), initial=0)

    def rows(self) -> Iterator[tuple[str, str, int]]:
        """Each network's name, each feature's, and its row."""
        for (network, names), start in zip(self.names.items(), self.starts, strict=True):
            for row, name in enumerate(names, start):
                yield network, name, row

    def parameters(self, width: int, weights: NamedWeights) -> Parameters:
        """A feature that has no weights gets zeros."""
        values = array("i", bytes(4 * width * self.size))
        for network, name, row in self.rows():
            if own := weights.get(network, {}).get(name):
                values[row * width : (row + 1) * width] = array("i", own)
        return Parameters(width, values)

    def named(self, parameters: Parameters) -> NamedWeights:
        """Rows of zeros are left out."""
        width, values = parameters
        scale = WEIGHT_SCALE if values.typecode == "f" else 1
        weights: NamedWeights = {}
        for network, name, row in self.rows():
            if any(own := [round(value * scale) for value in values[row * width : (row + 1) * width]]):
                weights.setdefault(network, {})[name] = own
        return weights

    def network(self, parameters: Parameters, native: bool) -> Network:
        """It reads floats where they lie, so it follows a trainer's changes."""
        width, values = parameters
        count = len(self.starts)
        shared = cells(count), array("q", self.starts), cells(MOST_FEATURES), count, width // VECTOR_WIDTH, self.shared
        if values.typecode == "f":
            return FloatNetwork(values, floats(count * width), *shared)  # type: ignore[arg-type]
        return Network(rows(values, native), rows([0] * count * width, native), *shared)  # type: ignore[arg-type]


@lru_cache(maxsize=16)
def policy_layout(game: AugmentedGame) -> ParameterLayout:
    with limits.deep_stack():
        found = features(game)
    queries = SimulatorQueries(position_features=found.of_position, move_features=found.of_move)
    return ParameterLayout(queries, found.shared, found.networks)


@lru_cache(maxsize=16)
def value_layout(game: AugmentedGame) -> ParameterLayout:
    with limits.deep_stack():
        found = state_features(game)
    return ParameterLayout(SimulatorQueries(state_features=found.code), found.names, {"the state": []})
