"""The value of a position to one side, by a network on the whole state. The methods are kernels."""

from dataclasses import dataclass
from typing import NamedTuple

from .._machine.jit.simulator import STATE_FEATURES, Simulator
from .._machine.status import FAILED
from .features.state import SCORES
from .features.writer import LIST
from .network import FloatNetwork, Network

POINT_SCALE = 256
_LARGEST_FOR_POINTS = 1 << 20


class Utility(NamedTuple):
    """What a point of the margin is worth, in 256ths of a value, and what a win is."""

    per_point: int
    per_win: int


@dataclass
class ValueFunction:
    """Values are the `viewer`'s. The network only has to learn what will still be added to the present margin."""

    simulator: Simulator
    network: Network
    players: int
    scores_at: int
    wins_at: int
    score_sign: int
    per_point: int
    per_win: int
    one_side: bool
    viewer: int = 0
    for_points: int = 0
    """Of the position that was last observed."""

    def take_the_side_of(self, seat: int) -> None:
        """With two seats, one's value is the other's loss, so the first seat's view serves both."""
        self.viewer = seat if self.players > 2 else 0

    def sign(self, seat: int) -> int:
        return 1 if self.one_side or seat == self.viewer else -1

    def _margin(self, own: int, rival: int) -> int:
        return own if self.one_side else own - rival

    def _of_margin(self, margin: int) -> int:
        return max(-_LARGEST_FOR_POINTS, min(margin * self.per_point // POINT_SCALE, _LARGEST_FOR_POINTS))

    def observe(self) -> None:
        """This blanks the secrets out of the simulator's own state."""
        simulator = self.simulator
        end = simulator.ask(STATE_FEATURES, self.viewer)
        self.network.set_position(simulator.memory, simulator.size + LIST, 0 if end == FAILED else end - LIST)
        scores = simulator.size + SCORES
        self.for_points = self._of_margin(self._margin(simulator.memory[scores], simulator.memory[scores + 1]))

    def estimate(self) -> int:
        self.observe()
        return self.for_points + self.network.value()

    def outcome(self) -> int:
        """Of a game that is over: 1 if the viewer has won alone, -1 if it has lost, and otherwise 0."""
        memory = self.simulator.memory
        if self.one_side:
            return memory[self.wins_at + self.viewer]
        others = 0
        for seat in range(self.players):
            if seat != self.viewer:
                others |= memory[self.wins_at + seat]
        return memory[self.wins_at + self.viewer] - others

    def terminal_margin(self) -> int:
        memory = self.simulator.memory
        own = memory[self.scores_at + self.viewer] * self.score_sign
        rival = memory[self.scores_at + (self.viewer + 1) % self.players] * self.score_sign
        return self._margin(own, rival)

    def terminal_value(self) -> int:
        return self._of_margin(self.terminal_margin()) + self.outcome() * self.per_win


@dataclass
class FloatValueFunction(ValueFunction):
    network: FloatNetwork
