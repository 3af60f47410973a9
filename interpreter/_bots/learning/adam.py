"""Changes the weights by their gradient, with Kingma and Ba's Adam. Its methods are kernels.

Nearly all features are above 0, so plain steps would push each hidden unit to be always on or always off. So a feature
learns only from how it differs from its mean, a network's bias makes up for that mean, and idle units are woken.
"""

from dataclasses import dataclass

from ..._machine.kernel import LANES, Cells, FloatRows, Floats, root, where_positive
from .network import LARGEST_WEIGHT, WEIGHT_UNIT

SHARDS = 16
"""A step's games are split so, and summed in order. Any number of threads then gives the same sum."""
USE = 1 << 32
"""`uses` has this for each time that a feature was met, plus the sum of its values."""
_LARGEST = LARGEST_WEIGHT / WEIGHT_UNIT
_CAUTION = 0.01
_LEAST_ACTIVE, _WAKING = 0.1, 1.0
MOST_ACTIVE = [1.0] * 2 + [0.95] * (LANES - 2)
"""By unit. Two may be always on, or a network that only ever meets one position could learn nothing."""
_TINY = 0.000_001
"""Keeps clear of the smallest fractions, with which a processor is slow."""


@dataclass
class Adam:
    """A shard has `stride` rows: one for each weight's, and then for each network how often its units were on."""

    weights: FloatRows
    means: FloatRows
    squares: FloatRows
    gradient: FloatRows
    uses: Cells
    experience: Floats
    """By row: from 0 towards 1, as it is changed more often."""
    rates: Floats
    companions: Cells
    """By row: that of a feature which is in every list that this one can be in."""
    starts: Cells
    """Of each network, and then their end. A network's output comes first, and then its bias."""
    most_active: FloatRows
    networks: int
    stride: int
    rate: float = 0.0

    def step(self) -> None:
        """A feature that the step's games never had stays as it is."""
        for first in range(self.stride, SHARDS * self.stride, self.stride):
            for row in range(self.stride):
                if self.uses[first + row]:
                    self.gradient[row] += self.gradient[first + row]
                    self.uses[row] += self.uses[first + row]
                    self.gradient[first + row], self.uses[first + row] = 0, 0
        for network in range(self.networks):
            if self.uses[self.starts[network] + 1]:
                self._step_network(network)
        for row in range(self.stride):
            if self.uses[row]:
                self.gradient[row], self.uses[row] = 0, 0

    def _step_network(self, network: int) -> None:
        output, bias, activity = self.starts[network], self.starts[network] + 1, self.starts[self.networks] + network
        self._move(output, self._change(output, self.gradient[output], 0.0))
        of_bias = self._change(bias, self.gradient[bias], 0.0)
        for row in range(bias + 1, self.starts[network + 1]):
            if self.uses[row]:
                mean = self._mean(row) / self._mean(bias)
                # Beside the bias, a rare feature moves only as far as its evidence goes.
                caution = self.squares[bias] / self.experience[bias] * _CAUTION
                change = self._change(row, self.gradient[row] - self.gradient[bias] * mean, caution)
                self._move(row, change)
                of_bias -= change * mean
        active = self.gradient[activity] / self.uses[activity]
        waking = active * 0.0 + self.rate * _WAKING
        self._move(
            bias,
            of_bias
            + where_positive(_LEAST_ACTIVE - active, waking)
            - where_positive(active - self.most_active[0], waking),
        )

    def _mean(self, row: int) -> float:
        total, lists = (self.uses[row] + USE // 2) % USE - USE // 2, (self.uses[self.companions[row]] + USE // 2) // USE
        return total * 1.0 / max(1, lists)

    def _change(self, row: int, gradient: float, caution: float) -> float:
        self.means[row] += (gradient + _TINY * _TINY - self.means[row]) * 0.1
        self.squares[row] += (gradient * gradient + _TINY - self.squares[row]) * 0.01
        self.experience[row] += (1 - self.experience[row]) * 0.01
        return self.means[row] / root(self.squares[row] / self.experience[row] + caution) * self.rate * self.rates[row]

    def _move(self, row: int, change: float) -> None:
        self.weights[row] = max(-_LARGEST, min(self.weights[row] + change, _LARGEST))
