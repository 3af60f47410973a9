"""Trains a value network on what its own search finds.

While the threads play a step's games, one of them fits the weights to the step before. The games are played by a
running mean of the weights (Polyak averaging), since the last step's are noisy.
"""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple, Self

from ..._base.rng import derive
from ..._machine.jit.intrinsics import Cells, cells, floats
from ..._machine.jit.runner import CompiledKernels
from ..agent import Agent, ValueSearch, policy_for, simulator_for, value_search_for
from ..features.writer import MOST_FEATURES
from ..memory.augmented import AugmentedGame
from ..network import LOGIT_SCALE, FloatNetwork
from ..parameter_layout import Parameters, value_layout
from ..policy import PER_MILLE
from ..reward import ONE, POINT
from ..rollout import Rollout
from ..search.best_first import SAMPLE_FEATURES, FloatBestFirstSearch
from ..search.solver import is_deterministic
from ..value_network import POINT_SCALE, Utility
from . import value_targets
from .adam import Adam, AdamState, add_to_mean
from .config import TrainConfig
from .trainer import SHARDS, RewardScale, Threads, Trainer, shard_of
from .value_regression import ValueRegression
from .value_targets import DECISION, MOST_DECISIONS, TOTALS, SearchingPolicy, ValueTargets

_CELLS_A_SHARD = 1 << 18
_ROOM = _CELLS_A_SHARD - SAMPLE_FEATURES - MOST_FEATURES
_SAMPLES_A_STEP = 4_000
_MOST_GAMES_A_SHARD = 64
_TOLERANCE = LOGIT_SCALE // 100
"""Where there is no chance, this keeps two bots from playing the same game every time."""
_TRIAL_EVALUATIONS = 150


class _Samples(NamedTuple):
    cells: Cells
    stretches: Cells


class _Worker:
    """One thread's buffers."""

    def __init__(self, trainer: "ValueTrainer") -> None:
        game = trainer.game
        evaluations = trainer.config.training_evaluations if is_deterministic(game.game) else 0
        agent = trainer.agent_with(trainer.playing_weights, evaluations)
        assert agent.value
        simulator = simulator_for(game, [agent, *trainer.rivals], True)
        search = value_search_for(game, simulator, agent.value, True)
        assert isinstance(search, FloatBestFirstSearch)
        self.learner = SearchingPolicy(search, cells(MOST_DECISIONS * DECISION))
        rivals = [policy_for(game, simulator, rival, True) for rival in trainer.rivals[-1:]]
        self.kernel = ValueTargets(
            Rollout.of(game.program, simulator, [self.learner, *rivals]),
            self.learner,
            totals=floats(0),
            returns=floats(game.program.players),
            longest=trainer.size.longest,
            trace_decay=trainer.config.value_lambda,
            has_rivals=bool(rivals),
        )
        self.compiled = CompiledKernels(self.kernel)


class ValueTrainer(Trainer):
    def __init__(
        self,
        name: str,
        game: AugmentedGame,
        config: TrainConfig,
        rivals: Sequence[Agent] = (),
        start: Agent | None = None,
    ) -> None:
        super().__init__(name, game, config, rivals)
        inherited = start.value.parameters if start and start.value else None
        self.state = AdamState.first(value_layout(game), config.value_units, self.seed, inherited)
        self.playing_weights = self.state.snapshot()
        self.scale = RewardScale(game, start, least_weight=0.005)
        self._batch = SHARDS
        self._rate = config.value_rate

    @cached_property
    def _regression(self) -> ValueRegression:
        layout = value_layout(self.game)
        adam = Adam.of(layout, self.state, [1.0] * layout.size, 1)
        network = layout.network(Parameters(self.state.width, self.state.weights), True)
        assert isinstance(network, FloatNetwork)
        return ValueRegression(
            adam,
            adam.backpropagation(network),
            samples=cells(0),
            stretches=cells(0),
            order=cells(SHARDS * _CELLS_A_SHARD // SAMPLE_FEATURES),
            stream=cells(1),
            shards=SHARDS,
            minibatch=self.config.minibatch,
        )

    @cached_property
    def _compiled_regression(self) -> CompiledKernels:
        return CompiledKernels(self._regression)

    @cached_property
    def _buffers(self) -> list[_Samples]:
        """The one to fit, and the one to fill."""
        return [_Samples(cells(SHARDS * _CELLS_A_SHARD), cells(2 * SHARDS)) for _ in range(2)]

    @cached_property
    def _workers(self) -> list[_Worker]:
        return []

    def _utility(self) -> Utility:
        reward = self.scale.reward
        return Utility(reward.per_point * POINT * POINT_SCALE // ONE, reward.per_win // 2)

    def agent_with(self, weights: Parameters, evaluations: int) -> Agent:
        tolerance = _TOLERANCE if is_deterministic(self.game.game) else 0
        return Agent(self.name, self.scale.reward, value=ValueSearch(weights, self._utility(), evaluations, tolerance))

    def agents(self) -> list[Agent]:
        weights = Parameters(self.state.width, self.playing_weights.values[:])
        return [self.agent_with(weights, _TRIAL_EVALUATIONS), self.agent_with(weights, 0)]

    def merge(self, replicas: Sequence[Self]) -> None:
        self.state.average_with([replica.state for replica in replicas])
        for count, replica in enumerate(replicas, 2):
            add_to_mean(self.playing_weights.values, replica.playing_weights.values, count)  # type: ignore[arg-type]

    def prepare(self, threads: Threads) -> None:
        self._workers.extend(_Worker(self) for _ in range(threads.count - len(self._workers)))

    def step(self, threads: Threads, progress: float, most_games: int) -> None:
        games = range(self.games, self.games + min(self._batch, most_games))
        totals, (fitted, filled) = floats(SHARDS * TOTALS), self._buffers
        self._rate = self.config.value_rate * max(0.02, 1 - progress)
        kernels = []
        for worker in self._workers:
            search = worker.learner.search
            search.samples, worker.kernel.totals = filled.cells, totals
            search.value_function.per_point, search.value_function.per_win = self._utility()
            worker.learner.epsilon = round(PER_MILLE * self.config.epsilon * max(0.1, 1 - progress))
            kernels.append(worker.compiled.prepared(worker.kernel.practise))

        def practise(shard: int, thread: int) -> None:
            own, start = shard_of(games, shard), shard * _CELLS_A_SHARD
            filled.stretches[2 * shard] = start
            filled.stretches[2 * shard + 1] = kernels[thread](self.seed, own.start, own.stop, shard, start, _ROOM)

        threads.run([lambda thread: self._fit(fitted), *(partial(practise, shard) for shard in range(SHARDS))])
        self._buffers.reverse()
        self._average()
        self._count(len(games), [math.fsum(totals[at::TOTALS]) for at in range(TOTALS)])

    def _fit(self, samples: _Samples) -> None:
        regression = self._regression
        regression.samples, regression.stretches = samples
        regression.adam.rate = self._rate
        self._compiled_regression.run(regression.fit, derive(self.seed, -1 - self.steps) >> 1, nogil=True)
        samples.stretches[:] = cells(2 * SHARDS)

    def finish_turn(self) -> None:
        self._fit(self._buffers[0])
        self._average()

    def _average(self) -> None:
        count = max(1, min(self.steps // 4, self.config.steps_averaged))
        add_to_mean(self.playing_weights.values, self.state.weights, count)  # type: ignore[arg-type]

    def _count(self, games: int, totals: list[float]) -> None:
        self.games += games
        self.steps += 1
        self.unfinished += int(totals[value_targets.UNFINISHED])
        games_a_shard = int(_SAMPLES_A_STEP * games / (totals[value_targets.SAMPLES] + 1)) // SHARDS
        self._batch = SHARDS * max(1, min(games_a_shard, _MOST_GAMES_A_SHARD))
        if endings := totals[value_targets.ENDINGS]:
            mean, square = totals[value_targets.POINTS] / endings, totals[value_targets.SQUARES] / endings
            self.scale.update(POINT * mean, POINT * POINT * square)
