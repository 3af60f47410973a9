"""Adds up the gradient of a network's outputs by its weights. The methods are kernels."""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, FloatRows, where_positive
from ..network import FloatNetwork

USE = 1 << 32
"""`uses` has this for each time that a feature was met, plus the sum of its values."""


@dataclass
class Backpropagation:
    """Each shard has `stride` rows of `gradient` and `uses`.

    Those are one for each row of weights, and then for each network how often its units were on.
    """

    network: FloatNetwork
    gradient: FloatRows
    uses: Cells
    deltas: FloatRows
    """By network and block: the gradient at its hidden units, which is yet to reach the position's features."""
    stride: int
    shard_start: int = 0

    def add_value(self, weight: float) -> None:
        for block in range(self.network.blocks):
            self._through_output(0, block, self.network.of_position(0, block), weight)

    def add_logit(self, cells: Cells, start: int, end: int, weight: float) -> None:
        """Of the move whose rows these are. See `Network.logit`."""
        network = self.network
        own_end = start + (cells[start] >> 16)
        for block in range(network.blocks):
            row = start
            while row < end and cells[row] >> 16:
                index = cells[row] & 65535
                first = network.own_start(index)
                base = network.of_position(index, block) + network.weighted_sum(first, block, cells, start + 1, own_end)
                total = base * 0.0
                while row < end and cells[row] >> 16 and cells[row] & 65535 == index:
                    row_end = row + (cells[row] >> 16)
                    related = row_end if row == start else row + 1
                    hidden = base + network.weighted_sum(first, block, cells, related, row_end)
                    delta = self._through_output(index, block, hidden, weight)
                    self._to_features(delta, first, block, cells, related, row_end)
                    total += delta
                    row = row_end
                self._to_features(total, first, block, cells, start + 1, own_end)

    def finish_position(self) -> None:
        network = self.network
        for index in range(network.count):
            for block in range(network.blocks if network.is_summed[index] else 0):
                delta = self.deltas[index * network.blocks + block]
                self._to_features(delta, network.starts[index] + 1, block, network.position, 0, network.position_length)
                self.deltas[index * network.blocks + block] = 0

    def _through_output(self, index: int, block: int, hidden: float, weight: float) -> float:
        """Gives the gradient at the hidden units."""
        network, blocks = self.network, self.network.blocks
        output = network.starts[index]
        self.gradient[(self.shard_start + output) * blocks + block] += where_positive(hidden, hidden * weight)
        self.uses[self.shard_start + output] = USE
        activity = self.shard_start + self.stride - network.count + index
        self.gradient[activity * blocks + block] += where_positive(hidden, hidden * 0.0 + 1)
        self.uses[activity] += not block
        delta = where_positive(hidden, network.weights[output * blocks + block] * weight)
        self.deltas[index * blocks + block] += delta
        return delta

    def _to_features(self, delta: float, first_row: int, block: int, cells: Cells, start: int, end: int) -> None:
        gradient, uses, blocks = self.gradient, self.uses, self.network.blocks
        first = self.shard_start + first_row
        for at in range(start, end):
            gradient[(first + (cells[at] >> 8)) * blocks + block] += delta * ((cells[at] & 255) - 128)
        for at in range(start, start if block else end):
            uses[first + (cells[at] >> 8)] += USE + (cells[at] & 255) - 128
