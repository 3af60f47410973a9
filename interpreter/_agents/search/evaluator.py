"""What a search asks of a position: priors for its moves, and its value. The methods are kernels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells
from ..._machine.jit.simulator import FIRST_STRATEGY, Simulator
from ..._machine.status import FAILED
from ..._program.code import OVER
from ..network import LOGIT_SCALE
from ..plan import PlanPolicy
from ..policy_network import NetworkPolicy
from ..reward import ONE, TerminalReward
from ..rollout import Rollout

_LONGEST_ROLLOUT = 100_000


@dataclass
class Evaluator(ABC):
    """It leaves each seat's value in the `won` and the `lead` of `reward`."""

    simulator: Simulator
    reward: TerminalReward
    priors: Cells

    @abstractmethod
    def compute_priors(self, seat: int, moves: Cells, count: int) -> None:
        """The greater a move's, the sooner it is tried."""

    @abstractmethod
    def evaluate(self, seat: int, seed: int) -> int:
        """`seat` is to move, or the game is OVER. It may play on in the simulator. Gives 0 if the rules fail."""


@dataclass
class PlayoutEvaluator(Evaluator):
    """Plays to the end at the engine's own speed: by the simulator's strategy if it `has_strategy`, or at random."""

    has_strategy: bool

    def compute_priors(self, seat: int, moves: Cells, count: int) -> None:
        for at in range(count):
            self.priors[at] = self.simulator.ask(FIRST_STRATEGY, moves[at]) if self.has_strategy else 0

    def evaluate(self, seat: int, seed: int) -> int:
        if seat >= 0 and self.simulator.play_out(seed) == FAILED:
            return 0
        self.reward.read(self.simulator)
        return 1


@dataclass
class PlanEvaluator(Evaluator):
    """Plays to the end by a plan."""

    rollout: Rollout
    plan: PlanPolicy

    def compute_priors(self, seat: int, moves: Cells, count: int) -> None:
        for at in range(count):
            self.priors[at] = self.plan.priority(seat, moves[at], self.plan.lateness(seat))

    def evaluate(self, seat: int, seed: int) -> int:
        self.rollout.seed_seats(seed)
        if self.rollout.play_on(seat, _LONGEST_ROLLOUT) != OVER:
            return 0
        self.reward.read(self.simulator)
        return 1


@dataclass
class NetworkEvaluator(Evaluator):
    """The policy plays on to the `horizon`. Each seat's value is then what its critic expects at its next decision."""

    rollout: Rollout
    policy: NetworkPolicy
    horizon: int

    def compute_priors(self, seat: int, moves: Cells, count: int) -> None:
        self.policy.compute_logits(seat, moves, count)
        for at in range(count):
            self.priors[at] = self.policy.logits[at]

    def evaluate(self, seat: int, seed: int) -> int:
        rollout, reward = self.rollout, self.reward
        rollout.seed_seats(seed)
        seat = rollout.play_on(seat, self.horizon)
        waiting = (1 << reward.players) - 1
        while seat >= 0 and waiting:
            if waiting >> seat & 1 and self.simulator.list_moves(rollout.moves) > 1:
                self.policy.observe()
                self._expect(seat, self.policy.network.value())
                waiting ^= 1 << seat
            if waiting:
                seat = rollout.play_on(seat, 1)
        if seat == FAILED:
            return 0
        if seat == OVER:
            reward.read(self.simulator)
            for other in range(reward.players):
                self._expect(other, reward.reward(other))
        return 1

    def _expect(self, seat: int, reward: int) -> None:
        self.reward.won[seat] = max(0, min(ONE // 2 + reward * ONE // (6 * LOGIT_SCALE), ONE))
        self.reward.lead[seat] = 0
