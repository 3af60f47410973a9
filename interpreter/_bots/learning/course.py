"""A whole run of learning: practice, a test after each tenth of it, and the bot that is kept."""

import math
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from ..._api import Game, knowledge_of
from ..._base.chance import Stream
from ..._machine.machine import check_engine
from .adam import SHARDS
from .bot_file import BotFile
from .learned import check_fit
from .learner import Learner, Showing
from .pushes import Unused

USUAL_SECONDS = 60
_TESTS, _FEWEST_STEPS = 10, 600
_BEGINNERS = (0.01, 0.02, 0.04, 0.07)
"""It keeps meeting its selves from so early on. They play plainly, as others will who have not learned its ways."""
_PUSHED_UNTIL = 0.7
_SHARP = 5
_WORTH_BEING_PREDICTABLE = 0.15
"""In rewards. Where there are secrets, it plays its best moves more often than it practised only to gain this."""


class Plan(NamedTuple):
    """With `games`, the seconds do not count. A rival practises against `start` alone, to find its weakness."""

    games: int | None = None
    seconds: float = USUAL_SECONDS
    seed: int = 0
    jobs: int = 1
    start: BotFile | None = None
    unused: Unused | None = None
    is_a_rival: bool = False
    stages: tuple[float, ...] = ()
    """The shares of its practice at which a bot is kept too."""
    on_step: Callable[[float], object] = lambda progress: None


class Test(NamedTuple):
    """The learner in one seat among its best earlier selves, and that best in the same seat."""

    games: int
    seconds: float
    played: int
    learner: Showing
    best: Showing
    is_kept: bool


class Outcome(NamedTuple):
    bot: BotFile
    games: int
    seconds: float
    unfinished: int
    tests: list[Test]
    was_interrupted: bool
    stages: list[BotFile]
    longest_game: int


def learn(game: Game, plan: Plan, tell: Callable[[Test], object] = lambda test: None) -> Outcome:
    check_engine("native")
    if plan.start:
        check_fit(plan.start, game)
    with ThreadPoolExecutor(plan.jobs) as threads:
        learner = Learner(game, plan.seed, plan.start, threads, plan.jobs, plan.unused)
        course, was_interrupted = _Course(learner, plan, tell), False
        try:
            course.practise()
        except KeyboardInterrupt:
            was_interrupted = True
        bot = course.finish()
    stages = [replace(one, sharpness=bot.sharpness) for one in course.stages]
    totals = learner.games, course.seconds(), learner.unfinished
    return Outcome(bot, *totals, course.tests, was_interrupted, stages, learner.longest_game)


class _Course:
    def __init__(self, learner: Learner, plan: Plan, tell: Callable[[Test], object]) -> None:
        self.learner, self.plan, self.tell = learner, plan, tell
        self.selves: list[array[float]] = [learner.weights[:]]
        """The last is the best."""
        self.tests: list[Test] = []
        self.stages: list[BotFile] = []
        self._began = time.perf_counter()

    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def practise(self) -> None:
        learner, plan, games, stream = self.learner, self.plan, self.plan.games, Stream(self.plan.seed)
        learner.is_a_rival, beginners = plan.is_a_rival, list["array[float]"]()
        learner.earlier_sharpness = plan.start.sharpness if plan.start else 1
        while (progress := learner.games / games if games else self.seconds() / plan.seconds) < 1:
            plan.on_step(progress)
            if len(self.stages) < len(plan.stages) and progress >= plan.stages[len(self.stages)]:
                self.stages.append(learner.bot_file(1))
            if not plan.is_a_rival:
                if progress * _TESTS >= len(self.tests) + 1:
                    self._test()
                if len(beginners) < len(_BEGINNERS) and progress >= _BEGINNERS[len(beginners)]:
                    beginners.append(learner.weights[:])
                is_a_beginner = bool(beginners) and (len(self.selves) == 1 or stream.pick((True, False)))
                learner.earlier[:] = stream.pick(beginners if is_a_beginner else self.selves[1:] or self.selves)
                learner.earlier_sharpness = _SHARP if is_a_beginner else 1
            learner.is_pushed = progress < _PUSHED_UNTIL
            most = min(max(SHARDS, games // _FEWEST_STEPS), games - learner.games) if games else learner.batch
            learner.step(min(learner.batch, most), progress)

    def _test_games(self, share: int) -> int:
        players = self.learner.game.players
        return players * max(8, min(self.learner.games // share, 4_000) // players)

    def _test(self) -> None:
        """More practice nearly always helps, so the learner is kept unless it is clearly worse."""
        learner, count = self.learner, self._test_games(30 * (len(self.tests) + 1))
        learner.earlier[:] = self.selves[-1]
        now, best = learner.compare(count, 1, 1)
        if is_kept := now.reward > best.reward - 4 / math.sqrt(count):
            self.selves.append(learner.weights[:])
        self.tests.append(Test(learner.games, self.seconds(), count, now, best, is_kept))
        self.tell(self.tests[-1])

    def finish(self) -> BotFile:
        learner = self.learner
        if self.plan.is_a_rival:
            return learner.bot_file(_SHARP)
        self._test()
        learner.weights[:] = learner.earlier[:] = self.selves[-1]
        if knowledge_of(learner.game).has_secrets:
            sharp, mixed = learner.compare(count := self._test_games(60), _SHARP, 1)
            # Few games tell little. They are few where games are long, and there the odd moves add up.
            if sharp.reward - mixed.reward < _WORTH_BEING_PREDICTABLE - 2 / math.sqrt(count):
                return learner.bot_file(1)
        return learner.bot_file(_SHARP)
