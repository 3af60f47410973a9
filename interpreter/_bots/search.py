"""Monte Carlo tree search: the bot, which draws the samples and gives the tree its time."""

import threading
import time
from array import array
from functools import lru_cache

from .._api import Game, Observation, knowledge_of, machine_of, run_behind, was_only_near, worlds_of
from .._base import limits
from .._base.chance import Stream
from .._compiler.lower.features.knowing import in_public, view
from .._machine.kernel import cells
from .._machine.log import Resumed
from .._machine.machine import runner_of
from .._machine.play import Questions
from .._program.moves import Move
from .bot import moves_of, policy_of
from .ending import ONE, Ending, Reward
from .evaluator import AT_RANDOM, BY_LEARNED, BY_STRATEGY, Evaluator
from .learning.bot_file import BotFile
from .learning.learned import check_fit
from .learning.network import Network
from .learning.shape import most_moves, shape_of
from .tree import BUCKETS, DEEPEST, EDGE, NODE, Tree

MOST_SAMPLES, MOST_CHANGES, _PLAYOUTS_A_SAMPLE = 32, 160, 4
_SECONDS_A_PYTHON_PLAYOUT, _SECONDS_A_CALL = 0.000_3, 0.01
_MOST_CELLS = 1 << 24
_HORIZON, _HORIZON_WHEN_CERTAIN = 12, 30


def _is_certain(game: Game) -> bool:
    return not (knowledge_of(game).has_secrets or any(stop.drawn for stop in machine_of(game).program.stops))


@lru_cache(maxsize=16)
def _questions(game: Game) -> Questions:
    program = machine_of(game).program
    if _is_certain(game):
        return Questions(team=program.queries.team)
    with limits.deep_stack():
        return Questions(team=program.queries.team, view=view(program), in_public=in_public(program))


def _evaluator(game: Game, name: str, bot: BotFile | None, native: bool) -> Evaluator:
    machine, most = machine_of(game), most_moves(game)
    if bot:
        check_fit(bot, game)
        sort, play, network = (
            BY_LEARNED,
            shape_of(game).play(_questions(game), native),
            shape_of(game).network_of(bot, native),
        )
    else:
        worth, nothing = policy_of(game, name), cells(0)
        sort, play = (
            BY_STRATEGY if worth else AT_RANDOM,
            machine.kernel_play(_questions(game)._replace(worth=worth), 0, native),
        )
        network = Network(nothing, nothing, nothing, nothing, nothing, cells(most), nothing, 0, 0, 0, 0, 0)
    ending, horizon = (
        Ending.of(machine.program, bot.reward if bot else Reward()),
        _HORIZON_WHEN_CERTAIN if _is_certain(game) else _HORIZON,
    )
    return Evaluator(sort, play, ending, network, cells(most), cells(1), horizon)


def _temper(evaluator: Evaluator, is_certain: bool) -> tuple[int, int, int, int]:
    """See `Tree`, from `win_weight` on. The lead counts too, for when wins are rare."""
    if evaluator.sort == BY_LEARNED:
        return (ONE, ONE // 5, 1, 6) if is_certain else (ONE, ONE // 12, 30, 2)
    win_weight = int(ONE * (0.05 if evaluator.ending.has_payoffs else 0.8 if is_certain else 0.4))
    if is_certain:
        return win_weight, int(0.7 * ONE), 1, 0
    return (
        (win_weight, int(0.35 * ONE), 60, 2) if evaluator.sort == BY_STRATEGY else (win_weight, int(0.35 * ONE), 8, 0)
    )


class _Grower:
    """A tree is planted afresh for each decision, in the same cells."""

    def __init__(self, game: Game, name: str, bot: BotFile | None, native: bool, thread: int) -> None:
        evaluator, most, is_certain = _evaluator(game, name, bot, native), most_moves(game), _is_certain(game)
        reserve = NODE + most * EDGE + 2 * game.players
        self._cells = cells(2 * reserve)
        tables = self._cells, cells(BUCKETS), cells(most), cells(2 * DEEPEST), cells(game.players), cells(1)
        temper = _temper(evaluator, is_certain)
        self.tree = Tree(
            evaluator.play, evaluator.ending, evaluator, *tables, reserve, is_certain, *temper, 2 * reserve
        )
        self.run = runner_of(self.tree, native)

    def grow_to(self, descents: int) -> None:
        tree = self.tree
        while tree.descents < descents and not tree.is_settled:
            self.run(tree.grow, descents, tree.room >= _MOST_CELLS)
            if tree.used + tree.reserve > tree.room < _MOST_CELLS:
                self._cells.extend(cells(tree.room))
                tree.room *= 2


_grower = lru_cache(maxsize=8)(_Grower)


class Search:
    bot: BotFile | None = None
    descents = 0
    """In its last search."""

    def __init__(self, playouts: int, seconds: float | None, name: str, seed: int, bot: BotFile | None = None) -> None:
        self.playouts = playouts
        self.seconds = seconds
        self.name = name
        """The strategy of its playouts."""
        self.bot = bot
        self.stream = Stream(seed)

    def choose(self, seen: Observation) -> Move:
        game, moves, machine = seen.game, moves_of(seen), machine_of(seen.game)
        policy_of(game, self.name)
        if len(moves) == 1:
            return moves[0]
        native = machine.goes_native(
            self.seconds or self.playouts * _SECONDS_A_PYTHON_PLAYOUT * (20 if self.bot else 1)
        )
        grower, began = _grower(game, self.name, self.bot, native, threading.get_ident()), time.perf_counter()
        tree, numbers = grower.tree, run_behind(seen).legal_numbers()
        memories = worlds_of(seen, self.stream, *((1, 0) if tree.is_certain else self.sampling()))
        if was_only_near(seen):  # such a game may have other moves
            memories = [one for one in memories if machine.start(Resumed(one), native).legal_numbers() == numbers]
        if not memories:
            return self.stream.pick(moves)
        tree.play.take([machine.native.load(memory) for memory in memories] if native else memories)
        tree.moves[: len(numbers)], tree.worlds = array("q", numbers), len(memories)
        grower.run(tree.plant, self.stream.seed() >> 1, len(numbers))
        self._grow(grower)
        self.descents = tree.descents
        machine.seconds_in_python += time.perf_counter() - began
        return machine.moves.move(grower.run(tree.best))

    def _grow(self, grower: _Grower) -> None:
        """In short calls, between which Python hears Ctrl-C and looks at the clock."""
        tree, began, more = grower.tree, time.perf_counter(), 4
        while not tree.is_settled:
            grower.grow_to(tree.descents + more if self.seconds else min(self.playouts, tree.descents + more))
            taken = time.perf_counter() - began
            if taken >= self.seconds if self.seconds else tree.descents >= self.playouts:
                return
            left = min(_SECONDS_A_CALL, self.seconds - taken) if self.seconds else _SECONDS_A_CALL
            more = max(1, min(int(left * tree.descents / (taken or 1e-6)), 32 * tree.descents))

    def sampling(self) -> tuple[int, int]:
        """How many samples it draws, and how many changes it tries for them in all."""
        playouts = self.playouts if self.seconds is None else int(self.seconds / _SECONDS_A_PYTHON_PLAYOUT)
        return min(MOST_SAMPLES, 1 + playouts // _PLAYOUTS_A_SAMPLE), min(MOST_CHANGES, playouts)
