"""A bot while it learns: its weights, and the threads that play its games."""

import math
import random
from array import array
from collections.abc import Callable
from concurrent.futures import Executor, wait
from queue import SimpleQueue
from typing import NamedTuple

from ..._api import Game, machine_of, rules_of
from ..._base.chance import derive
from ..._compiler.lower.features.writer import IN_EVERY_LIST
from ..._machine.kernel import LANES, cells
from ..._machine.machine import runner_of
from ..._machine.play import Questions
from ..ending import ONE, POINT, Ending, Reward
from . import self_play
from .adam import MOST_ACTIVE, SHARDS, Adam
from .bot_file import OUTPUT, BotFile, Weights
from .network import NAT, WEIGHT_UNIT, FloatNetwork
from .pushes import Unused, pushes_of
from .self_play import MOST_DECISIONS, TAPE, TOTALS, SelfPlay
from .shape import most_moves, shape_of

_FIRST_WEIGHT, _FIRST_OUTPUT = 0.05, 0.2
_RATE, _RATE_FOR_A_WHOLE_POSITION = 0.05, 20
"""A position's features move together, so the more it has, the less each moves."""
_RATE_GOING_ON = 0.02
_RATE_FOR_A_PLACE, _FEW_PLACES = 0.1, 16
"""A place's name is learned slowly. Or self-play learns one opening by heart, and is lost when others leave it."""
_RATE_FOR_THE_BASELINE, _RATE_FOR_THE_BIAS, _RATE_FOR_THE_OUTPUT = 0.2, 0.15, 0.1
_LEAST_VARIETY, _VARIETY_A_GAME = 0.01, 0.06
"""The worth of entropy, in rewards. Where a few moves decide the game, too little sends self-play round in circles."""
_DECISIONS_A_STEP, _STEPS_TO_CALM_DOWN = 1_500, 500
_LEAST_LONGEST_GAME = 1_000


def _floats(count: int) -> "array[float]":
    return array("f", bytes(4 * count))


class Showing(NamedTuple):
    """The means of some games, for one seat in each."""

    wins: float
    score: float
    reward: float


class Learner:
    def __init__(
        self, game: Game, seed: int, start: BotFile | None, threads: Executor, jobs: int, unused: Unused | None = None
    ) -> None:
        self.game, self.seed, self.threads = game, seed, threads
        self.shape = shape_of(game)
        self.games = self.unfinished = self._steps = 0
        self.batch = SHARDS
        self.reward = start.reward if start else Reward(per_win=NAT)
        self._variance, self._variety = 0.0, _LEAST_VARIETY
        self._start, self._unused = start, unused
        self.is_pushed = self.is_a_rival = False
        self.weights = self._first_weights()
        self.earlier, self.earlier_sharpness = self.weights[:], 1
        self._adam = self._new_adam()
        self._run_adam = runner_of(self._adam, True)
        self.longest_game = self._measure_games()
        self._workers = [self._worker() for _ in range(min(jobs, SHARDS))]
        self._runners = [runner_of(worker, True) for worker in self._workers]

    def _new_adam(self) -> Adam:
        shape, rates, companions = self.shape, array("f"), array("q")
        share = max(0.03, min(0.4, _RATE_FOR_A_WHOLE_POSITION / len(shape.features.shared)))
        boards = [
            kind for kind in rules_of(self.game).kinds.values() if kind.topology and len(kind.items) > _FEW_PLACES
        ]
        places = {item.name for kind in boards for item in kind.items}
        for network, (first, names) in enumerate(zip(shape.starts, shape.names.values(), strict=True)):
            of_position = share if network else max(share, _RATE_FOR_THE_BASELINE)
            rates.extend([_RATE_FOR_THE_OUTPUT, _RATE_FOR_THE_BIAS, *[of_position] * (len(shape.features.shared) - 1)])
            own = names[1 + len(shape.features.shared) :]
            rates.extend(_RATE_FOR_A_PLACE if name.rpartition("=")[2] in places else 1 for name in own)
            for row, name in enumerate(names, first):
                companions.append(row if name in (OUTPUT, *IN_EVERY_LIST) else companions[-1])
        stride, starts = shape.size + len(shape.starts), array("q", [*shape.starts, shape.size])
        moments = _floats(LANES * shape.size), _floats(LANES * shape.size)
        shards = _floats(SHARDS * LANES * stride), cells(SHARDS * stride)
        by_row, most_active = (_floats(shape.size), rates, companions), array("f", MOST_ACTIVE)
        return Adam(*(self.weights, *moments, *shards, *by_row), starts, most_active, len(shape.starts), stride)

    def _first_weights(self) -> "array[float]":
        stream, count = random.Random(self.seed), LANES * self.shape.size
        some = array("f", [_FIRST_WEIGHT * (2 * stream.random() - 1) for _ in range(min(count, 65_537))])
        weights = (some * (count // len(some) + 1))[:count]
        for first in self.shape.starts:  # units that all pushed one way could only learn what is convex
            weights[first * LANES : (first + 1) * LANES] = array("f", [_FIRST_OUTPUT, -_FIRST_OUTPUT]) * (LANES // 2)
        if self._start:  # what is new to it must not disturb what it knows
            for (network, names), first in zip(self.shape.names.items(), self.shape.starts, strict=True):
                if network in self._start.weights:
                    weights[first * LANES : (first + len(names)) * LANES] = _floats(LANES * len(names))
            for row, lanes in self.shape.known(self._start.weights):
                weights[row * LANES : (row + 1) * LANES] = array("f", [lane / WEIGHT_UNIT for lane in lanes])
        return weights

    def _measure_games(self) -> int:
        """Gives the length at which a game is given up. Rules that fail in random play say why here."""
        machine, longest = machine_of(self.game), 0
        for index in range(8):
            run, stream = machine.start((derive(self.seed, index), False), True), random.Random(index)
            length = 0
            while run.player is not None:
                run.apply(stream.choice(run.legal_moves()))
                length += 1
            longest = max(longest, length)
        return max(_LEAST_LONGEST_GAME, 4 * longest)

    def _worker(self) -> SelfPlay:
        shape, machine, adam = self.shape, machine_of(self.game), self._adam
        play = shape.play(Questions(team=machine.program.queries.team), True)
        play.take([machine.native.first_memory])
        by_network = LANES * len(shape.starts)
        now, earlier = (
            shape.network(FloatNetwork, one, _floats(by_network), 1) for one in (self.weights, self.earlier)
        )
        lists = cells(TAPE), cells(MOST_DECISIONS), cells(most_moves(self.game)), cells(1)
        sums = _floats(TOTALS), _floats(self.game.players)
        ending, learning = (
            Ending.of(machine.program, self.reward),
            (adam.gradient, adam.uses, _floats(by_network)),
        )
        pushes = pushes_of(self._unused, self.game.players)
        return SelfPlay(play, ending, now, earlier, pushes, *learning, *lists, *sums, adam.stride, self.longest_game)

    def _in_shards(
        self, games: range, work: Callable[[SelfPlay, Callable[..., int], int, int, int], object]
    ) -> list[float]:
        waiting, totals = SimpleQueue[int | None](), [_floats(TOTALS) for _ in range(SHARDS)]
        for shard in (*range(SHARDS), *(None for _ in self._workers)):
            waiting.put(shard)

        def take_shards(worker: SelfPlay, run: Callable[..., int]) -> None:
            worker.ending.usual, worker.ending.per_point, worker.ending.per_win = self.reward
            while (shard := waiting.get()) is not None:
                first, end = (games.start + len(games) * part // SHARDS for part in (shard, shard + 1))
                worker.totals = totals[shard]
                work(worker, run, first, end, shard)

        running = [self.threads.submit(take_shards, *pair) for pair in zip(self._workers, self._runners, strict=True)]
        try:
            for one in running:
                one.result()
        finally:
            wait(running)
        return [math.fsum(column) for column in zip(*totals, strict=True)]

    def step(self, count: int, progress: float) -> None:
        """Plays so many games, and learns from them; less, as `progress` nears 1."""
        seed = derive(self.seed, 100) >> 1

        def practise(worker: SelfPlay, run: Callable[..., int], first: int, end: int, shard: int) -> None:
            worker.variety, worker.is_a_rival, worker.now.sharpness = self._variety, self.is_a_rival, 1
            worker.earlier.sharpness = self.earlier_sharpness
            worker.pushes.count = len(worker.pushes.unused) * self.is_pushed
            run(worker.practise, seed, first, end, shard, lets_go=True)

        totals = self._in_shards(range(self.games, self.games + count), practise)
        self._adam.rate = (
            (_RATE_GOING_ON if self._start else _RATE)
            * max(0.02, 1 - progress)
            / math.sqrt(1 + self._steps / _STEPS_TO_CALM_DOWN)
        )
        self._run_adam(self._adam.step)
        self.games += count
        self._steps += 1
        self.unfinished += int(totals[self_play.UNFINISHED]) // self.game.players
        self.batch = SHARDS * max(
            1, min(64, int(_DECISIONS_A_STEP * count / (totals[self_play.DECISIONS] + 1)) // SHARDS)
        )
        self._variety = max(
            _LEAST_VARIETY, _VARIETY_A_GAME / max(1, totals[self_play.DECISIONS] / count / self.game.players)
        )
        if endings := totals[self_play.ENDINGS]:
            self._rescale(totals[self_play.POINTS] / endings, totals[self_play.SQUARES] / endings)

    def _rescale(self, above: float, square: float) -> None:
        """Keeps rewards near 0, with a spread near 1, as the scores grow."""
        weight = max(0.02, 1 / self._steps)
        self._variance += weight * (square - above * above - self._variance)
        ending = self._workers[0].ending
        # A win is what counts, but the points tell more about each move.
        for_points, for_winning = (1, 0) if ending.has_payoffs else (0.9, 0.5) if ending.score_decides else (0.4, 2)
        if not self._variance:
            for_winning = 2
        per_point = NAT * ONE * for_points / max(POINT / 2, math.sqrt(max(0, self._variance)))
        self.reward = Reward(self.reward.usual + round(weight * above), round(per_point), round(NAT * for_winning))

    def compare(self, count: int, sharpness: int, earlier_sharpness: int) -> tuple[Showing, Showing]:
        """How it fares in one seat among `earlier` ones, and how `earlier` does there, in the same deals."""
        seed = derive(self.seed, 101 + self.games) >> 1

        def showing(takes_part: bool) -> Showing:
            def compete(worker: SelfPlay, run: Callable[..., int], first: int, end: int, shard: int) -> None:
                worker.now.sharpness, worker.earlier.sharpness = sharpness, earlier_sharpness
                run(worker.compete, seed, first, end, takes_part, lets_go=True)

            totals = self._in_shards(range(count), compete)
            score = totals[self_play.SCORES] / max(1, totals[self_play.ENDINGS])
            return Showing(totals[self_play.WINS] / ONE / count, score, totals[self_play.REWARDS] / NAT / count)

        return showing(True), showing(False)

    def bot_file(self, sharpness: int) -> BotFile:
        """Features that it never met are left out."""
        weights: Weights = {}
        inherited = self._start.weights if self._start else {}
        for network, name, row in self.shape.places():
            if self._adam.experience[row] or name in inherited.get(network, ()):
                lanes = self.weights[row * LANES : (row + 1) * LANES]
                weights.setdefault(network, {})[name] = [round(lane * WEIGHT_UNIT) for lane in lanes]
        games = self.games + (self._start.games if self._start else 0)
        return BotFile(self.game.name, self.game.players, games, sharpness, self.reward, weights)
