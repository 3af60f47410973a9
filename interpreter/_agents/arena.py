"""Plays many games among agents and strategies in machine code, and keeps each seat's result."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from .._machine.jit.intrinsics import Cells, cells
from .._machine.jit.runner import CompiledKernels
from .._machine.jit.simulator import SimulatorQueries
from .._program.code import OVER
from .agent import Agent, policy_for, simulator_for, strategies_of
from .memory.augmented import AugmentedGame
from .network import LOGIT_SCALE
from .policy import Policy, RandomPolicy, ReseededPolicy, StrategyPolicy
from .reward import ONE, POINT, Reward, TerminalReward
from .rollout import Rollout

Entrant: TypeAlias = Agent | str
"""Or the name of a strategy, or "random"."""
_WON, _LEAD, _SCORE, _IS_WINNER, _REWARD, _BY_SEAT = range(6)


def rollout_for(game: AugmentedGame, entrants: Sequence[Entrant]) -> Rollout:
    """Each entrant chooses just as its bot does when Python asks it, so `charon run` repeats the game."""
    agents = [entrant for entrant in entrants if isinstance(entrant, Agent)]
    names = [entrant for entrant in entrants if isinstance(entrant, str) and entrant != "random"]
    simulator = simulator_for(game, agents, True, SimulatorQueries(strategies=strategies_of(game, names)))

    def policy(entrant: Entrant) -> Policy:
        if isinstance(entrant, Agent):
            return ReseededPolicy(policy_for(game, simulator, entrant, True), cells(1))
        return RandomPolicy() if entrant == "random" else StrategyPolicy(simulator, names.index(entrant))

    return Rollout.of(game.program, simulator, list(map(policy, entrants)))


class SeatResult(NamedTuple):
    share: float
    """Of the win. Where nobody wins, each seat has an even share."""
    lead: float
    """Over the best other side; where no score decides, just the score. More is always better."""
    score: int
    has_won: bool
    reward: float
    """It counts the points as well as the win. Its spread over games is about 1."""


@dataclass
class _Match:
    """The method is a kernel."""

    rollout: Rollout
    reward: TerminalReward
    results: Cells
    longest: int

    def play(self, seed: int, opening: int) -> int:
        reward, simulator = self.reward, self.rollout.simulator
        if self.rollout.play_after_opening(seed, self.longest, opening) != OVER:
            return 0
        reward.read(simulator)
        for seat in range(reward.players):
            self.results[_BY_SEAT * seat + _WON] = reward.won[seat]
            self.results[_BY_SEAT * seat + _LEAD] = reward.lead[seat]
            self.results[_BY_SEAT * seat + _SCORE] = simulator.memory[reward.scores_at + seat]
            self.results[_BY_SEAT * seat + _IS_WINNER] = simulator.memory[reward.wins_at + seat]
            self.results[_BY_SEAT * seat + _REWARD] = reward.reward(seat)
        return 1


class Arena:
    """For one thread. It gives a game up after `longest` moves, and weighs the endings by `weights`."""

    def __init__(
        self, game: AugmentedGame, entrants: Sequence[Entrant], longest: int, weights: Reward | None = None
    ) -> None:
        self.rollout = rollout_for(game, entrants)
        reward = TerminalReward.of(game.program, weights or Reward())
        self._match = _Match(self.rollout, reward, cells(_BY_SEAT * game.program.players), longest)
        self._kernels = CompiledKernels(self._match)
        self.take_changes()

    def take_changes(self) -> None:
        """Call it after a change to the rollout's observer or intervention, or to a number in them."""
        self._play = self._kernels.prepared(self._match.play)

    def play(self, seating: Sequence[int], seed: int, opening: int = 0) -> list[SeatResult] | None:
        """`seating` has the index of each seat's entrant. Gives None if the game fails or is given up."""
        self.rollout.seating[:] = array("q", seating)
        if not self._play(seed, opening):
            return None
        cells = self._match.results
        return [
            SeatResult(
                share=cells[at + _WON] / ONE,
                lead=cells[at + _LEAD] / POINT,
                score=cells[at + _SCORE],
                has_won=bool(cells[at + _IS_WINNER]),
                reward=cells[at + _REWARD] / LOGIT_SCALE,
            )
            for at in range(0, len(cells), _BY_SEAT)
        ]
