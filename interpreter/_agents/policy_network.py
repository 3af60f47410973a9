"""A softmax policy whose logits come from a network, plus any plan's priorities. The methods are kernels."""

from dataclasses import dataclass

from .._machine.jit.intrinsics import Cells, below
from .._machine.jit.simulator import MOVE_FEATURES, POSITION_FEATURES, Simulator
from .._machine.status import FAILED
from .features.writer import LIST
from .network import FloatNetwork, Network
from .plan import PlanPolicy
from .policy import Policy


def softmax_weight(shortfall: int) -> int:
    """2**16 for the greatest logit, and less by a factor of e for each nat short of it."""
    halvings = shortfall * 1477 >> 10
    if halvings >= 17 << 10:
        return 0
    part = halvings & 1023
    return 65536 - (part * (44014 - (11246 * part >> 10)) >> 10) >> (halvings >> 10)


@dataclass
class NetworkPolicy(Policy):
    """The features are listed in a copy of the state in which the secrets are blank."""

    simulator: Simulator
    network: Network
    plan: PlanPolicy
    logits: Cells
    weights: Cells
    """Of the softmax, for each move."""
    inverse_temperature: int
    total_weight: int = 0
    list_end: int = 0
    """Where the features of the last move end in the simulator's `masked` cells."""

    def list_start(self) -> int:
        return self.simulator.size + LIST

    def observe(self) -> None:
        simulator = self.simulator
        simulator.copy_to_masked()
        end = simulator.ask_masked(POSITION_FEATURES, 0)
        self.network.set_position(simulator.masked, self.list_start(), 0 if end == FAILED else end - LIST)

    def logit(self, seat: int, move: int) -> int:
        simulator = self.simulator
        # If the position could not be listed, the secrets may not have been blanked out.
        end = simulator.ask_masked(MOVE_FEATURES, move) if self.network.position_length else FAILED
        self.list_end = self.list_start() if end == FAILED else simulator.size + end
        logit = self.network.logit(simulator.masked, self.list_start(), self.list_end)
        if self.plan.length:
            logit += self.plan.priority(seat, move, self.plan.lateness(seat))
        return logit

    def compute_logits(self, seat: int, moves: Cells, count: int) -> None:
        self.observe()
        for at in range(count):
            self.logits[at] = self.logit(seat, moves[at])

    def sample(self, count: int, stream: Cells) -> int:
        """The index of one of the logits."""
        best = self.logits[0]
        for at in range(count):
            best = max(best, self.logits[at])
        self.total_weight = 0
        for at in range(count):
            self.weights[at] = softmax_weight((best - self.logits[at]) * self.inverse_temperature)
            self.total_weight += self.weights[at]
        lot = below(stream, self.total_weight)
        at = 0
        while lot >= self.weights[at]:
            lot -= self.weights[at]
            at += 1
        return at

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        if count == 1:
            return moves[0]
        self.compute_logits(seat, moves, count)
        return moves[self.sample(count, stream)]


@dataclass
class FloatNetworkPolicy(NetworkPolicy):
    network: FloatNetwork
