"""What chooses a move, and the policies that need no learning. The methods are kernels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from .._machine.jit.intrinsics import Cells, below, next_seed
from .._machine.jit.simulator import FIRST_STRATEGY, Simulator

PER_MILLE = 1000


@dataclass
class Policy(ABC):
    """It reads the game from the simulator that it was made with, and leaves that as it found it."""

    @abstractmethod
    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        """One of the first `count` moves, which it may reorder. `stream` is its source of randomness."""


@dataclass
class RandomPolicy(Policy):
    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        return moves[below(stream, count)]


@dataclass
class StrategyPolicy(Policy):
    """One of the simulator's strategies. It breaks ties just as the engines do."""

    simulator: Simulator
    strategy: int

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        best = 0
        most = 0
        ties = 0
        for at in range(count):
            value = self.simulator.ask(FIRST_STRATEGY + self.strategy, moves[at])
            if not ties or value > most:
                best = moves[at]
                most = value
                ties = 1
            elif value == most:
                ties += 1
                if not below(stream, ties):
                    best = moves[at]
        return best


@dataclass
class EpsilonPolicy(Policy):
    """Makes a random move `epsilon` times in a thousand."""

    policy: Policy
    epsilon: int

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        if below(stream, PER_MILLE) < self.epsilon:
            return moves[below(stream, count)]
        return self.policy.choose(seat, moves, count, stream)


@dataclass
class ReseededPolicy(Policy):
    """Takes one number from the seat's stream for each real choice, as a learned bot does when Python asks it."""

    policy: Policy
    own_stream: Cells

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        if count == 1:
            return moves[0]
        self.own_stream[0] = next_seed(stream)
        return self.policy.choose(seat, moves, count, self.own_stream)
