"""Runs evolution strategies on one plan at a time, and starts plans that are committed to some items."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..._base.rng import derive
from ..._machine.jit.intrinsics import Floats, cells, floats
from ..._machine.jit.runner import CompiledKernels
from ..._program.program import Program
from ..action_groups import ITEM, OPTION, move_grouping, written_name
from ..agent import Agent, policy_for, simulator_for
from ..memory.augmented import AugmentedGame
from ..plan import BASE, WEIGHTS, Plan, PlanPolicy
from ..reward import Reward, TerminalReward
from ..rollout import Rollout
from . import evolution
from .config import TrainConfig
from .evolution import TOTALS, Evolution, OfferObserver
from .plan_space import plan_space
from .trainer import game_size

_LIKING = 4.0
_RATES = (1, 0.4)
"""For the first half of the steps, and for the second."""


@dataclass
class Candidate:
    """`commitment` names the items that it began with a liking for. `score` is its mean reward in its last trial."""

    weights: "array[float]"
    commitment: str = ""
    score: float = 0.0

    def plan(self, program: Program, length: int) -> Plan:
        space = plan_space(program)
        priorities = cells(space.priorities)
        space.write_priorities(priorities, self.weights)
        return Plan(priorities, length)


def committed(program: Program, base: Candidate, names: Collection[str], keep: float) -> Candidate:
    """It keeps a share of the base's weights. It likes the named items and options, and the moves that those add."""
    weights = array("f", [weight * keep for weight in base.weights])
    options = set(names)
    for option in program.rules.options:
        if option.holding and written_name(*option.holding) in names:
            options.add(option.name)
    for at, group in enumerate(move_grouping(program).all):
        if group.aspect == ITEM and group.word in names or group.aspect == OPTION and group.option in options:
            weights[WEIGHTS * at : WEIGHTS * (at + 1)] = floats(WEIGHTS)
            weights[WEIGHTS * at + BASE] = _LIKING
    return Candidate(weights, " and ".join(names))


class PlanWorker:
    """One thread's buffers. Its opponents must be plans, or be among the `rivals`."""

    def __init__(self, game: AugmentedGame, config: TrainConfig, rivals: Sequence[Agent]) -> None:
        self._game = game
        self._config = config
        self._simulator = simulator_for(game, rivals, True)
        grouping, learner = move_grouping(game.program), PlanPolicy.of(game, self._simulator, None)
        self.rollout = rollout = Rollout.of(game.program, self._simulator, [learner])
        rollout.observer = observer = OfferObserver(grouping.kernel, rollout.seating, cells(len(grouping.all)))
        space = plan_space(game.program)
        self._kernel = Evolution(
            rollout,
            learner,
            observer,
            TerminalReward.of(game.program, Reward()),
            space,
            weights=floats(space.size),
            moved=floats(space.size),
            gradient=floats(space.size),
            signs=cells(space.size),
            stream=cells(1),
            totals=floats(TOTALS),
            size=space.size,
            opponents=0,
            longest=game_size(game).longest,
            pairs=config.plan_pairs,
            noise=config.plan_noise,
            decay=config.plan_decay,
        )
        self._compiled = CompiledKernels(self._kernel)
        self._opponents: list[Agent] = []

    def set_up(self, opponents: list[Agent], reward: Reward, length: int) -> None:
        if opponents != self._opponents:
            self.rollout.policies[1:] = [policy_for(self._game, self._simulator, one, True) for one in opponents]
            self._kernel.opponents = len(opponents)
            self._opponents = opponents
        self._kernel.reward.weigh(reward)
        self._kernel.learner.length = length

    def train(self, candidate: Candidate, steps: int, seed: int, trial_games: int, trial_seed: int) -> Floats:
        """Improves the candidate and then scores it. Gives the totals of all the games, as `evolution` numbers them."""
        kernel = self._kernel
        kernel.weights = candidate.weights
        kernel.totals = floats(TOTALS)
        for half, rate in enumerate(_RATES):
            kernel.rate = self._config.plan_rate * rate
            self._compiled.run(kernel.improve, derive(seed, half) >> 1, (steps + 1 - half) // 2, nogil=True)
        self._compiled.run(kernel.evaluate, trial_seed >> 1, trial_games, nogil=True)
        candidate.score = kernel.totals[evolution.REWARDS] / max(1, trial_games)
        return kernel.totals
