"""The bot that plays by a `.bot` file, at its full strength or at a lesser one."""

import threading
import time
from dataclasses import dataclass, replace
from functools import lru_cache

from .._api import Game, Observation, machine_of, run_behind
from .._base.rng import RandomStream
from .._machine.jit.intrinsics import Cells, cells
from .._machine.jit.simulator import Simulator
from .._machine.machine import runner_of
from .._program.moves import Move
from .agent import Agent, policy_for, simulator_for
from .bot import moves_of
from .bot_file import MOST_EVALUATIONS, BotFile
from .memory.augmented import augmented
from .memory.mirror import Mirror
from .policy import Policy
from .rollout import most_moves
from .search.best_first import BestFirstSearch
from .stored_agent import agent_in

_RANDOM_MOVES_IN_1000 = {"easy": 400, "medium": 120}
_EVALUATIONS_A_CALL = 1_000
_MOST_EVALUATIONS_A_SECOND = 2_000_000
_SECONDS_AN_EVALUATION_IN_PYTHON = 0.001


def playing_agent(file: BotFile, game: Game, level: str = "", more_evaluations: int = 0) -> Agent:
    """At the `level` "easy" or "medium" it does not search, and makes some moves at random."""
    agent = agent_in(file, augmented(game, file.remembers))
    if agent.value:
        evaluations = 0 if level else min(agent.value.evaluations + more_evaluations, MOST_EVALUATIONS)
        agent = replace(agent, value=agent.value._replace(evaluations=evaluations))
    return replace(agent, epsilon=_RANDOM_MOVES_IN_1000.get(level, 0))


@dataclass
class _OneDecision:
    """The method is a kernel."""

    simulator: Simulator
    policy: Policy
    moves: Cells
    stream: Cells

    def choose(self, seed: int) -> int:
        self.simulator.start(0, 0)
        seat = self.simulator.offer()
        self.stream[0] = seed
        return self.policy.choose(seat, self.moves, self.simulator.list_moves(self.moves), self.stream)


class Player:
    """An agent with its buffers. They are written in play, so each thread has its own."""

    def __init__(self, game: Game, file: BotFile, level: str, more_evaluations: int, native: bool, thread: int) -> None:
        played, agent = augmented(game, file.remembers), playing_agent(file, game, level, more_evaluations)
        simulator = simulator_for(played, [agent], native)
        self.policy = policy_for(played, simulator, agent, native)
        self.decision = _OneDecision(simulator, self.policy, cells(most_moves(played.program)), cells(1))
        self._mirror = Mirror(played, native)
        self._run = runner_of(self.decision, native)
        self._run_search = runner_of(self.policy, native)

    def choose(self, seen: Observation, seed: int) -> int:
        self.decision.simulator.take([self._mirror.state_of(run_behind(seen))])
        return self._run(self.decision.choose, seed)

    def choose_by_the_clock(self, seen: Observation, seed: int, seconds: float) -> int:
        """Only for a value network. It searches in short calls, between which Python looks at the clock."""
        search, deadline = self.policy, time.perf_counter() + seconds
        assert isinstance(search, BestFirstSearch)
        search.budget = _EVALUATIONS_A_CALL
        self.choose(seen, seed)
        while search.can_go_on() and time.perf_counter() < deadline:
            self._run_search(search.run, search.evaluations + _EVALUATIONS_A_CALL)
        return self._run_search(search.best_move, seed)


player_of = lru_cache(maxsize=16)(Player)


class LearnedBot:
    """It is given the real game, but its features are listed from a copy in which the secrets are blank."""

    level = ""
    more_evaluations = 0
    seconds: float | None = None

    def __init__(
        self, file: BotFile, seed: int, level: str = "", more_evaluations: int = 0, seconds: float | None = None
    ) -> None:
        self.file = file
        self.stream = RandomStream(seed)
        self.level = level
        self.more_evaluations = int(seconds * _MOST_EVALUATIONS_A_SECOND) if seconds else more_evaluations
        self.seconds = seconds

    def choose(self, seen: Observation) -> Move:
        moves, machine = moves_of(seen), machine_of(seen.game)
        if len(moves) == 1:
            return moves[0]
        evaluations = self.file.value.evaluations + self.more_evaluations if self.file.value else 0
        native = machine.goes_native(evaluations * _SECONDS_AN_EVALUATION_IN_PYTHON)
        player = player_of(seen.game, self.file, self.level, self.more_evaluations, native, threading.get_ident())
        began, seed = time.perf_counter(), self.stream.seed() >> 1
        number = player.choose_by_the_clock(seen, seed, self.seconds) if self.seconds else player.choose(seen, seed)
        machine.seconds_in_python += time.perf_counter() - began
        return machine.moves.move(number)
