"""Changes the weights by their gradient, with Kingma and Ba's Adam. Its method is a kernel."""

from dataclasses import dataclass

from ..._machine.kernel import Cells, FloatRows, Floats, root
from .network import LARGEST_WEIGHT, WEIGHT_UNIT

SHARDS = 16
"""A step's games are split so, and summed in order. Any number of threads then gives the same sum."""
_LARGEST = LARGEST_WEIGHT / WEIGHT_UNIT


@dataclass
class Adam:
    weights: FloatRows
    means: FloatRows
    squares: FloatRows
    gradient: FloatRows
    is_touched: Cells
    experience: Floats
    """By row: from 0 towards 1, as it is changed more often."""
    rates: Floats
    size: int
    rate: float = 0.0

    def step(self) -> None:
        """A feature that the step's games never had stays as it is."""
        for row in range(self.size):
            total, is_touched = self.weights[0] * 0.0, False
            for at in range(row, SHARDS * self.size, self.size):
                if self.is_touched[at]:
                    total += self.gradient[at]
                    self.gradient[at], self.is_touched[at], is_touched = 0, 0, True
            if is_touched:
                # The small amounts keep both away from the tiny fractions that a processor is slow with.
                self.means[row] += (total + 0.000_000_001 - self.means[row]) * 0.1
                self.squares[row] += (total * total + 0.000_001 - self.squares[row]) * 0.01
                self.experience[row] += (1 - self.experience[row]) * 0.01
                change = self.means[row] / root(self.squares[row] / self.experience[row])
                self.weights[row] = max(
                    -_LARGEST, min(self.weights[row] + change * self.rate * self.rates[row], _LARGEST)
                )
