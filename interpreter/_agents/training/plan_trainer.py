"""Searches for plans: a population of runs of evolution strategies, thinned out by successive halving.

A bracket starts with the best plan so far, and with copies of it that are each committed to one item. All practise
against the plans that have been best. The better half goes on for longer, until one is left. A plan that is made to
use one card of a strong pair soon finds the other, so the pairs of n items take n runs.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

from ..._base.rng import RandomStream, derive
from ..._machine.jit.intrinsics import Floats
from ..action_groups import ITEM, move_grouping
from ..agent import Agent
from ..memory.augmented import AugmentedGame
from ..plan import WEIGHTS
from ..reward import has_one_side
from . import evolution
from .config import TrainConfig
from .plan_space import plan_space
from .plan_worker import Candidate, PlanWorker, committed
from .trainer import RewardScale, Threads, Trainer

_FIRST_BRACKETS = 3
"""In these there is nothing yet that is worth committing a copy of."""
_POOL = 3


class PlanTrainer(Trainer):
    speed = 10

    def __init__(
        self,
        name: str,
        game: AugmentedGame,
        config: TrainConfig,
        rivals: Sequence[Agent] = (),
        start: Agent | None = None,
    ) -> None:
        super().__init__(name, game, config, rivals)
        self.scale = RewardScale(game, start, least_weight=0.2)
        self.groups = move_grouping(game.program).all
        plan = start.plan if start else None
        self.length = plan.length if plan else max(1, self.size.length // game.program.players)
        priorities = plan.priorities if plan else [0] * WEIGHTS * len(self.groups)
        self.best = Candidate(plan_space(game.program).point_of(priorities))
        self.pool = [self.agent_of(self.best)]
        """The plans that have been best, the latest last."""
        self.finalists: list[Agent] = []
        self._brackets = _FIRST_BRACKETS if plan else 0
        self._bracket: list[Candidate] = []
        self._untried: list[str] = []

    @cached_property
    def _workers(self) -> list[PlanWorker]:
        return []

    def agent_of(self, candidate: Candidate) -> Agent:
        name = f"{self.name} for {candidate.commitment}" if candidate.commitment else self.name
        return Agent(name, self.scale.reward, candidate.plan(self.game.program, self.length))

    def agents(self) -> list[Agent]:
        return self.pool[-1:]

    def merge(self, replicas: Sequence[Self]) -> None:
        self._bracket = (self._bracket or self._new_bracket()) + [replica.best for replica in replicas]

    def _opponents(self) -> list[Agent]:
        if self.rivals or has_one_side(self.game.program):
            return list(self.rivals)
        return [*self.pool[-_POOL:], self.pool[-1]]

    def _new_bracket(self) -> list[Candidate]:
        bracket = [replace(self.best, weights=self.best.weights[:])]
        if self._brackets < _FIRST_BRACKETS:
            return [*bracket, replace(self.best, weights=self.best.weights[:])]
        stream = RandomStream(derive(self.seed, -self.steps))
        for _ in range(self.config.plan_population - 1):
            self._untried = self._untried or self._items()
            bracket.append(committed(self.game.program, self.best, [stream.take(self._untried)], self.config.plan_keep))
        return bracket

    def _items(self) -> list[str]:
        """What a plan may commit to: each item, or in a game without any, each option."""
        items = [group.word for group in self.groups if group.aspect == ITEM]
        return list(dict.fromkeys(items or [group.option for group in self.groups]))

    def prepare(self, threads: Threads) -> None:
        while len(self._workers) < threads.count:
            self._workers.append(PlanWorker(self.game, self.config, self.rivals))

    def step(self, threads: Threads, progress: float, most_games: int) -> None:
        """One rung of a bracket; or nothing, if that would take too many games."""
        if not self._bracket:
            self._bracket = self._new_bracket()
        bracket, config = self._bracket, self.config
        is_final = len(bracket) <= 2
        games_a_step = 2 * config.plan_pairs
        steps = config.plan_steps * config.plan_population // max(2, len(bracket))
        steps = min(steps, most_games // (2 * len(bracket) * games_a_step))
        if not steps:
            return
        trial_games = steps * games_a_step // 3
        incumbent = [replace(self.best)] if is_final else []
        totals: list[Floats] = [[] for _ in bracket + incumbent]
        opponents, seed = self._opponents(), derive(self.seed, self.steps)

        def run(index: int, candidate: Candidate, thread: int) -> None:
            worker = self._workers[thread]
            worker.set_up(opponents, self.scale.reward, self.length)
            own_steps = steps if index < len(bracket) else 0
            totals[index] = worker.train(candidate, own_steps, derive(seed, index), trial_games, derive(seed, -1))

        threads.run(partial(run, index, candidate) for index, candidate in enumerate(bracket + incumbent))
        self._count([sum(column) for column in zip(*totals, strict=True)])
        bracket.sort(key=lambda candidate: -candidate.score)
        self._bracket = bracket[: len(bracket) // 2]
        if is_final:
            self._finish_bracket(bracket, incumbent[0])

    def _finish_bracket(self, finalists: list[Candidate], incumbent: Candidate) -> None:
        self.finalists += map(self.agent_of, finalists)
        if finalists[0].score > incumbent.score:
            self.best = finalists[0]
            self.pool = [*self.pool[self._brackets == 0 :][-_POOL:], self.agent_of(self.best)]
        self._bracket = []
        self._brackets += 1

    def _count(self, totals: list[float]) -> None:
        endings = totals[evolution.ENDINGS]
        self.games += int(endings + totals[evolution.UNFINISHED])
        self.unfinished += int(totals[evolution.UNFINISHED])
        self.steps += 1
        if endings:
            self.scale.update(totals[evolution.POINTS] / endings, totals[evolution.SQUARES] / endings)
            seats = 1 if self._opponents() else self.game.program.players
            if self._brackets < _FIRST_BRACKETS:
                self.length = max(1, round(totals[evolution.MOVES] / endings / seats))
