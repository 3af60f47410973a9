"""The bot `mcts:N`: it draws the determinizations, and gives the search its time."""

import threading
import time
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .._api import Observation, determinizations_of, machine_of, run_behind
from .._base import limits
from .._base.rng import RandomStream
from .._machine.jit.intrinsics import cells
from .._machine.jit.simulator import SimulatorQueries
from .._machine.log import Resumed
from .._machine.machine import runner_of
from .._program.moves import Move
from .agent import Agent, network_policy_for, simulator_for, strategies_of
from .bot import moves_of, policy_of
from .bot_file import BotFile
from .features.masking import public_move, view_hash
from .memory.augmented import AugmentedGame, augmented
from .memory.mirror import Mirror
from .plan import PlanPolicy
from .reward import ONE, Reward, TerminalReward
from .rollout import Rollout, most_moves
from .search import uct
from .search.evaluator import Evaluator, NetworkEvaluator, PlanEvaluator, PlayoutEvaluator
from .search.position_hash import hashed_cells
from .search.solver import is_deterministic
from .search.uct import Uct
from .stored_agent import agent_in

MOST_SAMPLES = 32
MOST_CHANGES = 160
_PLAYOUTS_A_SAMPLE = 4
_SECONDS_A_PYTHON_PLAYOUT = 0.000_3
_SECONDS_A_CALL = 0.01
_MOST_CELLS = 1 << 24
_HORIZON = 12
_HORIZON_WITHOUT_CHANCE = 30


class _Settings(NamedTuple):
    """See `Uct`."""

    priors: int
    win_weight: float
    exploration: float
    expands_at: int
    widening: int


def _settings(evaluator: Evaluator, is_deterministic: bool) -> _Settings:
    if isinstance(evaluator, NetworkEvaluator):
        if is_deterministic:
            return _Settings(uct.LOGIT_PRIORS, 1, 1 / 5, expands_at=1, widening=6)
        return _Settings(uct.LOGIT_PRIORS, 1, 1 / 12, expands_at=30, widening=2)
    is_random = isinstance(evaluator, PlayoutEvaluator) and not evaluator.has_strategy
    priors = uct.NO_PRIORS if is_random else uct.RANKED_PRIORS
    # The lead counts too, for when wins are rare.
    win_weight = 0.05 if evaluator.reward.has_payoffs else 0.8 if is_deterministic else 0.4
    if is_deterministic:
        return _Settings(priors, win_weight, 0.7, expands_at=1, widening=0)
    if is_random:
        return _Settings(priors, win_weight, 0.35, expands_at=8, widening=0)
    return _Settings(priors, win_weight, 0.35, expands_at=60, widening=2)


@lru_cache(maxsize=16)
def _queries(game: AugmentedGame) -> SimulatorQueries:
    if is_deterministic(game.game):
        return SimulatorQueries()
    with limits.deep_stack():
        return SimulatorQueries(view_hash=view_hash(game.program), public_move=public_move(game.program))


def _evaluator(game: AugmentedGame, guide: Agent | str, native: bool) -> Evaluator:
    program, priors = game.program, cells(most_moves(game.program))
    if isinstance(guide, str):
        strategies = strategies_of(game, [] if guide == "random" else [guide])
        simulator = simulator_for(game, [], native, _queries(game)._replace(strategies=strategies))
        return PlayoutEvaluator(simulator, TerminalReward.of(program, Reward()), priors, bool(strategies))
    simulator, reward = simulator_for(game, [guide], native, _queries(game)), TerminalReward.of(program, guide.reward)
    if not guide.policy:
        plan = PlanPolicy.of(game, simulator, guide.plan)
        return PlanEvaluator(simulator, reward, priors, Rollout.of(program, simulator, [plan]), plan)
    policy = network_policy_for(game, simulator, guide, native)
    horizon = _HORIZON_WITHOUT_CHANCE if is_deterministic(game.game) else _HORIZON
    return NetworkEvaluator(simulator, reward, priors, Rollout.of(program, simulator, [policy]), policy, horizon)


class _Searcher:
    """The search starts afresh for each decision, in the same cells. Each thread has its own."""

    def __init__(self, game: AugmentedGame, guide: Agent | str, native: bool, thread: int) -> None:
        program, evaluator = game.program, _evaluator(game, guide, native)
        settings = _settings(evaluator, is_deterministic(game.game))
        reserve = uct.NODE + most_moves(program) * uct.EDGE + 2 * program.players
        self._cells = cells(2 * reserve)
        self.search = Uct(
            evaluator.simulator,
            evaluator.reward,
            evaluator,
            hashed_cells(program),
            self._cells,
            buckets=cells(uct.BUCKETS),
            moves=cells(most_moves(program)),
            path=cells(2 * uct.DEEPEST),
            histories=cells(program.players),
            stream=cells(1),
            room=2 * reserve,
            reserve=reserve,
            is_deterministic=is_deterministic(game.game),
            priors=settings.priors,
            counts_leads=not isinstance(evaluator, NetworkEvaluator) or evaluator.reward.has_payoffs,
            win_weight=int(settings.win_weight * ONE),
            exploration=int(settings.exploration * ONE),
            expands_at=settings.expands_at,
            widening=settings.widening,
        )
        self.run = runner_of(self.search, native)
        self.mirror = Mirror(game, native)

    def search_to(self, simulations: int) -> None:
        search = self.search
        while search.simulations < simulations and not search.is_settled:
            self.run(search.run, simulations, search.room >= _MOST_CELLS)
            if search.used + search.reserve > search.room and search.room < _MOST_CELLS:
                self._cells.extend(cells(search.room))
                search.room *= 2


_searcher = lru_cache(maxsize=8)(_Searcher)


class MctsBot:
    bot: BotFile | None = None
    simulations = 0
    """In its last search."""

    def __init__(self, playouts: int, seconds: float | None, name: str, seed: int, bot: BotFile | None = None) -> None:
        self.playouts = playouts
        self.seconds = seconds
        self.name = name
        """The strategy of its playouts."""
        self.bot = bot
        self.stream = RandomStream(seed)

    def choose(self, seen: Observation) -> Move:
        moves, machine = moves_of(seen), machine_of(seen.game)
        policy_of(seen.game, self.name)
        if len(moves) == 1:
            return moves[0]
        slowness = 20 if self.bot else 1
        native = machine.goes_native(self.seconds or self.playouts * _SECONDS_A_PYTHON_PLAYOUT * slowness)
        game = augmented(seen.game, bool(self.bot and self.bot.remembers))
        guide = agent_in(self.bot, game) if self.bot else self.name
        searcher, began = _searcher(game, guide, native, threading.get_ident()), time.perf_counter()
        search, numbers = searcher.search, run_behind(seen).legal_numbers()
        states = self._determinizations(seen, game, searcher.mirror, native)
        if not states:
            return self.stream.pick(moves)
        search.simulator.take(states)
        search.moves[: len(numbers)] = array("q", numbers)
        search.determinizations = len(states)
        searcher.run(search.reset, self.stream.seed() >> 1, len(numbers))
        self._search(searcher)
        self.simulations = search.simulations
        machine.seconds_in_python += time.perf_counter() - began
        return machine.moves.move(searcher.run(search.best_move))

    def _determinizations(
        self, seen: Observation, game: AugmentedGame, mirror: Mirror, native: bool
    ) -> list[Sequence[int]]:
        found = determinizations_of(seen, self.stream, *((1, 0) if is_deterministic(seen.game) else self.sampling()))
        if not found.steps and found.are_real:
            return [mirror.state_of(run_behind(seen))]
        if game.machine is not game.original:
            return [mirror.state_after(steps) for steps in found.steps if steps is not None]
        memories = found.memories
        if not found.are_real:  # the nearest game may have other moves
            moves = run_behind(seen).legal_numbers()
            memories = [one for one in memories if game.machine.start(Resumed(one), native).legal_numbers() == moves]
        return list(map(mirror.in_engine_form, memories))

    def _search(self, searcher: _Searcher) -> None:
        """In short calls, between which Python hears Ctrl-C and looks at the clock."""
        search, began, more = searcher.search, time.perf_counter(), 4
        while not search.is_settled:
            wanted = search.simulations + more
            searcher.search_to(wanted if self.seconds else min(self.playouts, wanted))
            taken = time.perf_counter() - began
            if taken >= self.seconds if self.seconds else search.simulations >= self.playouts:
                return
            left = min(_SECONDS_A_CALL, self.seconds - taken) if self.seconds else _SECONDS_A_CALL
            more = max(1, min(int(left * search.simulations / (taken or 1e-6)), 32 * search.simulations))

    def sampling(self) -> tuple[int, int]:
        """How many samples it draws, and how many changes it tries for them in all."""
        playouts = self.playouts if self.seconds is None else int(self.seconds / _SECONDS_A_PYTHON_PLAYOUT)
        return min(MOST_SAMPLES, 1 + playouts // _PLAYOUTS_A_SAMPLE), min(MOST_CHANGES, playouts)
