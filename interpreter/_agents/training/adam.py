"""Changes the weights by their gradient, with Kingma and Ba's Adam.

Nearly all features are above 0, so plain steps would push each hidden unit to be always on or always off. So a feature
learns only from how it differs from its mean, a network's bias makes up for that mean, and idle units are woken.
"""

import random
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ..._machine.jit.intrinsics import VECTOR_WIDTH, Cells, FloatRows, Floats, cells, floats, root, where_positive
from ..._machine.jit.runner import CompiledKernels
from ..features.writer import IN_EVERY_LIST
from ..network import LARGEST_WEIGHT, WEIGHT_SCALE, FloatNetwork
from ..parameter_layout import OUTPUT, ParameterLayout, Parameters
from .backpropagation import USE, Backpropagation

_FIRST_WEIGHT = 0.05
_FIRST_OUTPUT = 0.2
_LARGEST = LARGEST_WEIGHT / WEIGHT_SCALE
_CAUTION = 0.01
_LEAST_ACTIVE = 0.1
_MOST_ACTIVE = [1.0] * 2 + [0.95] * (VECTOR_WIDTH - 2)
"""By unit. Two may be always on, or a network that only ever meets one position could learn nothing."""
_TINY = 0.000_001
"""Keeps clear of the smallest floats, with which a processor is slow."""


class AdamState(NamedTuple):
    """The weights, and the running means of their gradient and of its square."""

    width: int
    weights: "array[float]"
    means: "array[float]"
    squares: "array[float]"
    experience: "array[float]"
    """By row: from 0 towards 1, as it is changed more often."""

    @classmethod
    def first(cls, layout: ParameterLayout, width: int, seed: int, start: Parameters | None) -> Self:
        width = start.width if start else width
        stream, count = random.Random(seed), width * layout.size
        some = array("f", [_FIRST_WEIGHT * (2 * stream.random() - 1) for _ in range(min(count, 65_537))])
        weights = (some * (count // len(some) + 1))[:count]
        output = _FIRST_OUTPUT * (VECTOR_WIDTH / width) ** 0.5
        for first in layout.starts:  # units that all pushed one way could only learn what is convex
            weights[first * width : (first + 1) * width] = array("f", [output, -output]) * (width // 2)
        state = cls(width, weights, floats(count), floats(count), floats(layout.size))
        if start:
            state._inherit(layout, start)
        return state

    def _inherit(self, layout: ParameterLayout, start: Parameters) -> None:
        """Only a network that is wholly new keeps its random weights, which would disturb what is known."""
        scale = 1 if start.values.typecode == "f" else WEIGHT_SCALE
        for first, names in zip(layout.starts, layout.names.values(), strict=True):
            stretch = slice(first * self.width, (first + len(names)) * self.width)
            if any(start.values[stretch]):
                self.weights[stretch] = array("f", [value / scale for value in start.values[stretch]])

    def snapshot(self) -> Parameters:
        return Parameters(self.width, self.weights[:])

    def average_with(self, others: Sequence[Self]) -> None:
        for own, *parts in zip(self[1:], *(other[1:] for other in others), strict=True):
            for count, part in enumerate(parts, 2):
                add_to_mean(own, part, count)


def add_to_mean(mean: Floats, part: Floats, count: int) -> None:
    """As the last of so many parts."""
    kernel = _RunningMean(mean, part)
    CompiledKernels(kernel).run(kernel.add, len(mean), count)


@dataclass
class _RunningMean:
    mean: Floats
    part: Floats

    def add(self, length: int, count: int) -> None:
        for at in range(length):
            self.mean[at] += (self.part[at] - self.mean[at]) / count


@dataclass
class Adam:
    """The methods are kernels. `gradient` and `uses` are those of a `Backpropagation`."""

    weights: FloatRows
    means: FloatRows
    squares: FloatRows
    experience: Floats
    gradient: FloatRows
    uses: Cells
    rates: Floats
    """By row, as shares of `rate`."""
    companions: Cells
    """By row: that of a feature which is in every list that this one can be in."""
    starts: Cells
    """Of each network, and then their end. A network's output comes first, and then its bias."""
    most_active: FloatRows
    networks: int
    blocks: int
    stride: int
    shards: int
    rate: float = 0.0

    @classmethod
    def of(cls, layout: ParameterLayout, state: AdamState, rates: Sequence[float], shards: int) -> Self:
        companions = array("q")
        for _, name, row in layout.rows():
            companions.append(row if name in (OUTPUT, *IN_EVERY_LIST) else companions[-1])
        stride = layout.size + len(layout.starts)
        return cls(
            state.weights,
            state.means,
            state.squares,
            state.experience,
            gradient=floats(shards * stride * state.width),
            uses=cells(shards * stride),
            rates=array("f", rates),
            companions=companions,
            starts=array("q", [*layout.starts, layout.size]),
            most_active=array("f", _MOST_ACTIVE),
            networks=len(layout.starts),
            blocks=state.width // VECTOR_WIDTH,
            stride=stride,
            shards=shards,
        )

    def backpropagation(self, network: FloatNetwork) -> Backpropagation:
        """It is no kernel."""
        deltas = floats(self.networks * self.blocks * VECTOR_WIDTH)
        return Backpropagation(network, self.gradient, self.uses, deltas, self.stride)

    def step(self) -> None:
        """A feature that the step's games never had stays as it is."""
        blocks = self.blocks
        for first in range(self.stride, self.shards * self.stride, self.stride):
            for row in range(self.stride):
                if self.uses[first + row]:
                    for block in range(blocks):
                        self.gradient[row * blocks + block] += self.gradient[(first + row) * blocks + block]
                    self.uses[row] += self.uses[first + row]
                    self._clear(first + row)
        for network in range(self.networks):
            for block in range(blocks if self.uses[self.starts[network] + 1] else 0):
                self._step_network(network, block)
        for row in range(self.stride):
            if self.uses[row]:
                self._clear(row)

    def _clear(self, row: int) -> None:
        self.uses[row] = 0
        for block in range(self.blocks):
            self.gradient[row * self.blocks + block] = 0

    def _step_network(self, network: int, block: int) -> None:
        blocks, output = self.blocks, self.starts[network]
        bias = output + 1
        bias_gradient = self.gradient[bias * blocks + block]
        self._move(output * blocks + block, self._change(output, block, self.gradient[output * blocks + block], 0.0))
        of_bias = self._change(bias, block, bias_gradient, 0.0)
        # Beside the bias, a rare feature moves only as far as its evidence goes.
        caution = self.squares[bias * blocks + block] / self.experience[bias] * _CAUTION
        for row in range(bias + 1, self.starts[network + 1]):
            if self.uses[row]:
                mean = self._mean(row) / self._mean(bias)
                change = self._change(row, block, self.gradient[row * blocks + block] - bias_gradient * mean, caution)
                self._move(row * blocks + block, change)
                of_bias -= change * mean
        activity = self.starts[self.networks] + network
        active = self.gradient[activity * blocks + block] / self.uses[activity]
        waking = active * 0.0 + self.rate
        of_bias += where_positive(_LEAST_ACTIVE - active, waking) - where_positive(active - self.most_active[0], waking)
        self._move(bias * blocks + block, of_bias)

    def _mean(self, row: int) -> float:
        total = (self.uses[row] + USE // 2) % USE - USE // 2
        lists = (self.uses[self.companions[row]] + USE // 2) // USE
        return total * 1.0 / max(1, lists)

    def _change(self, row: int, block: int, gradient: float, caution: float) -> float:
        at = row * self.blocks + block
        self.means[at] += (gradient + _TINY * _TINY - self.means[at]) * 0.1
        self.squares[at] += (gradient * gradient + _TINY - self.squares[at]) * 0.01
        if not block:
            self.experience[row] += (1 - self.experience[row]) * 0.01
        return self.means[at] / root(self.squares[at] / self.experience[row] + caution) * (self.rate * self.rates[row])

    def _move(self, at: int, change: float) -> None:
        self.weights[at] = max(-_LARGEST, min(self.weights[at] + change, _LARGEST))
