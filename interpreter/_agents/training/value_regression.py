"""Fits a value network to samples, by least squares in minibatches. The method is a kernel."""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, below
from ..network import LOGIT_SCALE
from ..search.best_first import SAMPLE_FEATURES, SAMPLE_FOR_POINTS, SAMPLE_LENGTH, SAMPLE_TARGET
from .adam import Adam
from .backpropagation import Backpropagation

_LARGEST_ERROR = 3.0
"""Beyond this the loss grows in a straight line, as Huber's does."""


@dataclass
class ValueRegression:
    """`stretches` has where each shard's samples start and end."""

    adam: Adam
    backpropagation: Backpropagation
    samples: Cells
    stretches: Cells
    order: Cells
    stream: Cells
    shards: int
    minibatch: int

    def fit(self, seed: int) -> None:
        """Takes each sample once, in a random order."""
        samples, order, network = self.samples, self.order, self.backpropagation.network
        self.stream[0] = seed
        count = 0
        for shard in range(self.shards):
            start = self.stretches[2 * shard]
            while start < self.stretches[2 * shard + 1]:
                place = below(self.stream, count + 1)
                order[count] = order[place]
                order[place] = start
                count += 1
                start += SAMPLE_FEATURES + samples[start + SAMPLE_LENGTH]
        for at in range(count):
            start = order[at]
            network.set_position(samples, start + SAMPLE_FEATURES, samples[start + SAMPLE_LENGTH])
            error = (
                samples[start + SAMPLE_TARGET] - samples[start + SAMPLE_FOR_POINTS] - network.value()
            ) / LOGIT_SCALE
            self.backpropagation.add_value(max(-_LARGEST_ERROR, min(error, _LARGEST_ERROR)))
            self.backpropagation.finish_position()
            if (at + 1) % self.minibatch == 0 or at == count - 1:
                self.adam.step()
