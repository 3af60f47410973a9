"""Networks with sparse inputs and one hidden layer of rectified linear units. The methods are kernels.

Several networks share one table of weights. Each has a stretch of rows: its output's, one for each feature of the
position, and one for each feature of its own. A row has `blocks` vectors of 16 hidden units. In play the weights are
whole numbers, so that every machine gives the same output.
"""

from dataclasses import dataclass

from .._machine.jit.intrinsics import Cells, FloatRows, Rows, copy_cells, float_positive_dot, positive_dot, whole

LOGIT_SCALE = 1024
"""An output of this much is 1: one nat for a logit, and one unit of reward for a value."""
WEIGHT_SCALE = 512
LARGEST_WEIGHT = 4095
_FEATURE_SCALE = 64
_OUTPUT_SCALE = WEIGHT_SCALE * WEIGHT_SCALE * _FEATURE_SCALE // LOGIT_SCALE
_FLOAT_OUTPUT_SCALE = LOGIT_SCALE / _FEATURE_SCALE
_LARGEST_OUTPUT = 1 << 30


@dataclass
class Network:
    weights: Rows
    position_sums: Rows
    """By network and block: what the position adds to the hidden units, if that `is_summed` yet."""
    is_summed: Cells
    starts: Cells
    position: Cells
    count: int
    blocks: int
    shared: int
    """The number of the position's features."""
    position_length: int = 0

    def set_position(self, cells: Cells, start: int, length: int) -> None:
        copy_cells(self.position, 0, cells, start, length)
        self.position_length = length
        for network in range(self.count):
            self.is_summed[network] = 0

    def of_position(self, network: int, block: int) -> int:
        if not self.is_summed[network]:
            for other in range(self.blocks):
                total = self.weighted_sum(self.starts[network] + 1, other, self.position, 0, self.position_length)
                self.position_sums[network * self.blocks + other] = total
            self.is_summed[network] = 1
        return self.position_sums[network * self.blocks + block]

    def own_start(self, network: int) -> int:
        return self.starts[network] + 1 + self.shared

    def weighted_sum(self, first_row: int, block: int, cells: Cells, start: int, end: int) -> int:
        """Of a list of features, each of which is its index times 256, plus 128, plus its value."""
        weights, blocks = self.weights, self.blocks
        first = first_row * blocks + block
        total = weights[0] * 0
        for at in range(start, end):
            total += weights[first + (cells[at] >> 8) * blocks] * ((cells[at] & 255) - 128)
        return total

    def output(self, network: int, block: int, hidden: int) -> int:
        return positive_dot(hidden, self.weights[self.starts[network] * self.blocks + block]) // _OUTPUT_SCALE

    def value(self) -> int:
        """The first network's output, which depends on the position alone."""
        total = 0
        for block in range(self.blocks):
            total += self.output(0, block, self.of_position(0, block))
        return total

    def logit(self, cells: Cells, start: int, end: int) -> int:
        """The sum of the outputs for a move's rows. A row's first cell is its length times 2**16, plus its network."""
        total = 0
        own_end = start + (cells[start] >> 16)
        for block in range(self.blocks):
            row = start
            last = -1
            base = self.weights[0] * 0
            while row < end and cells[row] >> 16:
                network = cells[row] & 65535
                row_end = row + (cells[row] >> 16)
                first = self.own_start(network)
                if network != last:
                    base = self.of_position(network, block) + self.weighted_sum(first, block, cells, start + 1, own_end)
                    last = network
                hidden = base if row == start else base + self.weighted_sum(first, block, cells, row + 1, row_end)
                total += self.output(network, block, hidden)
                row = row_end
        return total


@dataclass
class FloatNetwork(Network):
    """In training the weights are floats."""

    weights: FloatRows  # type: ignore[assignment]
    position_sums: FloatRows  # type: ignore[assignment]

    def output(self, network: int, block: int, hidden: float) -> int:
        weights = self.weights[self.starts[network] * self.blocks + block]
        value = whole(float_positive_dot(hidden, weights) * _FLOAT_OUTPUT_SCALE)
        return max(-_LARGEST_OUTPUT, min(value, _LARGEST_OUTPUT))
