"""Trains a policy network by policy gradient."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

from ..._base.rng import RandomStream, derive
from ..._machine.jit.intrinsics import cells, floats
from ..._machine.jit.runner import CompiledKernels
from ..._machine.jit.simulator import SimulatorQueries
from ..agent import Agent, network_policy_for, policy_for, simulator_for
from ..memory.augmented import AugmentedGame
from ..parameter_layout import Parameters, policy_layout
from ..plan import Plan
from ..policy import EpsilonPolicy, Policy
from ..policy_network import FloatNetworkPolicy
from ..reward import TerminalReward, has_one_side
from ..rollout import Rollout
from . import policy_gradient
from .adam import Adam, AdamState
from .config import TrainConfig
from .policy_gradient import (
    MOST_DECISIONS,
    TOTALS,
    TRAJECTORY_CELLS,
    BestScoreObserver,
    PolicyGradient,
    RecordingPolicy,
)
from .trainer import SHARDS, RewardScale, Threads, Trainer, shard_of

SHARP = 5
"""The inverse temperature of a policy that plays to win, and no longer explores."""
_RATE_GOING_ON = 0.4
_RATE_FOR_A_WHOLE_POSITION = 20
"""A position's features move together, so the more it has, the less each moves."""
_RATE_FOR_A_PLACE = 0.1
"""A place's name is learned slowly. Or self-play learns one opening by heart, and is lost when others leave it."""
_FEW_PLACES = 16
_RATE_FOR_THE_BASELINE = 0.2
_RATE_FOR_THE_BIAS = 0.15
_RATE_FOR_THE_OUTPUT = 0.1
_STEPS_TO_CALM_DOWN = 500
_BEGINNERS = (0.01, 0.02, 0.04, 0.07)
"""It keeps meeting its selves from so early on. They play plainly, as others will who have not learned its ways."""
_SLIPS_IN_1000 = 333
_FORGIVING_UNTIL = 0.7
"""In a co-operative game, a loss may wipe the score out. A beginner always loses, and would learn nothing from that."""
_MOST_GAMES_A_SHARD = 64


def _rates(game: AugmentedGame) -> Iterator[float]:
    layout, kinds = policy_layout(game), game.program.rules.kinds.values()
    of_position = max(0.03, min(0.4, _RATE_FOR_A_WHOLE_POSITION / layout.shared))
    places = {item.name for kind in kinds if kind.topology and len(kind.items) > _FEW_PLACES for item in kind.items}
    for network, names in enumerate(layout.names.values()):
        yield from (_RATE_FOR_THE_OUTPUT, _RATE_FOR_THE_BIAS)
        yield from [of_position if network else max(of_position, _RATE_FOR_THE_BASELINE)] * (layout.shared - 1)
        for name in names[1 + layout.shared :]:
            yield _RATE_FOR_A_PLACE if name.rpartition("=")[2] in places else 1


class _Worker:
    """One thread's buffers."""

    def __init__(self, trainer: "PolicyTrainer") -> None:
        game, live = trainer.game, trainer.live_agent()
        self._game = game
        score = game.program.queries.score if has_one_side(game.program) else None
        self._simulator = simulator_for(game, [live, *trainer.rivals], True, SimulatorQueries(score=score))
        reward = TerminalReward.of(game.program, live.reward)
        observer = BestScoreObserver(self._simulator, reward.sign, is_on=bool(score))
        policy = network_policy_for(game, self._simulator, live, True)
        assert isinstance(policy, FloatNetworkPolicy)
        learner = RecordingPolicy(policy, cells(TRAJECTORY_CELLS), cells(MOST_DECISIONS))
        self.kernel = PolicyGradient(
            Rollout.of(game.program, self._simulator, [learner], observer),
            learner,
            observer,
            reward,
            trainer.adam.backpropagation(policy.network),
            stream=cells(1),
            totals=floats(0),
            returns=floats(game.program.players),
            longest=trainer.size.longest,
            trace_decay=trainer.config.policy_lambda,
            has_rivals=bool(trainer.rivals),
            has_one_side=has_one_side(game.program),
        )
        self.compiled = CompiledKernels(self.kernel)
        self._opponents: dict[Agent, Policy] = {}

    def face(self, opponent: Agent) -> None:
        if opponent not in self._opponents:
            self._opponents[opponent] = policy_for(self._game, self._simulator, opponent, True)
        policy = self._opponents[opponent]
        self.kernel.rollout.policies[1:] = [policy, EpsilonPolicy(policy, _SLIPS_IN_1000)]


class PolicyTrainer(Trainer):
    """With a `plan`, the network learns what to add to the plan's priorities."""

    def __init__(
        self,
        name: str,
        game: AugmentedGame,
        config: TrainConfig,
        rivals: Sequence[Agent] = (),
        start: Agent | None = None,
        plan: Plan | None = None,
    ) -> None:
        super().__init__(name, game, config, rivals)
        self.plan = start.plan if start else plan
        self.state = AdamState.first(
            policy_layout(game), config.policy_units, self.seed, start.policy if start else None
        )
        self.scale = RewardScale(game, start)
        self._rate = config.policy_rate * (_RATE_GOING_ON if start else 1)
        self._batch = SHARDS
        self._entropy = config.least_entropy
        self._beginners: list[Agent] = []
        self._leaders: list[Agent] = []
        self._first_progress: float | None = None

    @cached_property
    def adam(self) -> Adam:
        return Adam.of(policy_layout(self.game), self.state, list(_rates(self.game)), SHARDS)

    @cached_property
    def _compiled_adam(self) -> CompiledKernels:
        return CompiledKernels(self.adam)

    @cached_property
    def _workers(self) -> list[_Worker]:
        return []

    def live_agent(self) -> Agent:
        """It follows the changes to the weights."""
        return Agent(self.name, self.scale.reward, self.plan, Parameters(self.state.width, self.state.weights))

    def agents(self) -> list[Agent]:
        agent = replace(self.live_agent(), policy=self.state.snapshot())
        return [replace(agent, inverse_temperature=SHARP), agent]

    def meet(self, leader: Agent) -> None:
        if not leader.value:  # which is too slow to practise against
            self._leaders.append(replace(leader, inverse_temperature=1))

    def merge(self, replicas: Sequence[Self]) -> None:
        self.state.average_with([replica.state for replica in replicas])

    def _opponent(self, progress: float) -> Agent:
        stream = RandomStream(derive(self.seed, -self.steps))
        if self._first_progress is None:
            self._first_progress = progress
        count = len(self._beginners)
        if not count or count <= len(_BEGINNERS) and progress - self._first_progress >= _BEGINNERS[count - 1]:
            self._beginners.append(self.agents()[0])
        beginners = self._beginners[1:] or self._beginners
        return stream.pick(self.rivals or stream.pick([beginners, self._leaders or beginners]))

    def prepare(self, threads: Threads) -> None:
        self._workers.extend(_Worker(self) for _ in range(threads.count - len(self._workers)))

    def step(self, threads: Threads, progress: float, most_games: int) -> None:
        games = range(self.games, self.games + min(self._batch, most_games))
        totals, opponent = floats(SHARDS * TOTALS), self._opponent(progress)
        kernels = []
        for worker in self._workers:
            worker.face(opponent)
            worker.kernel.reward.weigh(self.scale.reward)
            worker.kernel.totals, worker.kernel.entropy = totals, self._entropy
            worker.kernel.forgiveness = max(0, 1 - progress / _FORGIVING_UNTIL)
            kernels.append(worker.compiled.prepared(worker.kernel.practise))

        def practise(shard: int, thread: int) -> None:
            own = shard_of(games, shard)
            kernels[thread](self.seed, own.start, own.stop, shard)

        threads.run(partial(practise, shard) for shard in range(SHARDS))
        self.adam.rate = self._rate * max(0.02, 1 - progress) / math.sqrt(1 + self.steps / _STEPS_TO_CALM_DOWN)
        self._compiled_adam.run(self.adam.step)
        self._count(len(games), [math.fsum(totals[at::TOTALS]) for at in range(TOTALS)], progress)

    def _count(self, games: int, totals: list[float], progress: float) -> None:
        self.games += games
        self.steps += 1
        self.unfinished += int(totals[policy_gradient.UNFINISHED])
        decisions_a_game = (totals[policy_gradient.DECISIONS] + 1) / games
        games_a_shard = int(self.config.decisions_a_step / decisions_a_game) // SHARDS
        self._batch = SHARDS * max(1, min(games_a_shard, _MOST_GAMES_A_SHARD))
        decisions_a_seat = max(1, decisions_a_game / self.game.program.players)
        self._entropy = max(self.config.least_entropy * (1 - progress), self.config.entropy_a_game / decisions_a_seat)
        if endings := totals[policy_gradient.ENDINGS]:
            self.scale.update(totals[policy_gradient.POINTS] / endings, totals[policy_gradient.SQUARES] / endings)
