"""Searches some settings for the values that meet a designer's goals, and confirms them with fresh bots."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..._api import Game
from ..._base.chance import derive
from ..._base.wording import listed
from ..._bots.learning.bot_file import BotFile
from ..lab.comparison import number
from ..lab.summary import Data
from .bench import Bench
from .catalogue import catalogue_of
from .goals import FAIR, NEARLY_FAIR, Goal
from .levels import level_of, pooled
from .move_findings import signed
from .panel import Panel
from .search import Figures, Point, Search, Space
from .worth import as_row, first_weights, weigh

SHARES = 100
_THE_FIRST, _THE_SEARCH, _A_CONFIRMATION = 14, 46, 20
_LEARNING = 0.55
_NOT_MEASURED = 100.0


class Measurement(NamedTuple):
    values: dict[str, int]
    level: Data | None
    items: list[Data]
    gaps: dict[str, float]
    """The items' gaps in the bots' reward, which is 0 where their worth is, and less noisy."""
    panel: Panel


class Tuning:
    """`game_with` makes the game that has some values."""

    def __init__(
        self,
        names: list[str],
        space: Space,
        goals: list[Goal],
        game_with: Callable[[dict[str, int]], Game],
        seed: int,
        bench: Bench,
    ) -> None:
        self.names, self.space, self.goals, self.game_with = names, space, goals, game_with
        self.seed, self.bench = seed, bench
        self.search = Search(space, self._try, self._shortfall)
        self.tried: dict[Point, Measurement] = {}
        self.confirmed: dict[Point, Measurement] = {}
        self._first_bot: BotFile | None = None

    def run(self) -> None:
        start, most = self.space.start, 2 * self.space.usual_measurements
        self.search.known[start] = self._try(start)
        point = start if self._meets(self.tried[start]) else self.search.run(most)
        self.bench.skip(max(0, SHARES - 2 * _A_CONFIRMATION - self.bench.done))
        if not self._confirm(point) and (point := self.search.run(most // 4 + 1)) not in self.confirmed:
            self._confirm(point)

    def _try(self, point: Point) -> Figures:
        """Its bot goes on from the first point's, which is quicker than to start again."""
        share = _THE_SEARCH / max(1, self.space.usual_measurements) if self._first_bot else _THE_FIRST
        self.tried[point] = found = self._measure(point, share, 1, self._first_bot)
        self._first_bot = self._first_bot or found.panel.bots[0].learned
        self.bench.watcher.tell(f"With {self.words(point)}: {self.readings(found)}.")
        return self._figures(found)

    def _confirm(self, point: Point) -> bool:
        self.confirmed[point] = found = self._measure(point, _A_CONFIRMATION, 2, None)
        self.search.known[point] = self._figures(found)
        self.bench.watcher.tell(f"With {self.words(point)}, and fresh bots: {self.readings(found)}.")
        return self._meets(found)

    def _measure(self, point: Point, share: float, bots: int, start: BotFile | None) -> Measurement:
        values = dict(zip(self.names, point, strict=True))
        game = self.game_with(values)
        panel = Panel(game, derive(self.seed, len(self.tried) + len(self.confirmed)), self.bench)
        for _ in range(bots):
            panel.add_bot(share * _LEARNING / bots, start=start)
        wanted, level, worths = {goal.name for goal in self.goals if goal.is_worth}, None, []
        has_figures = not all(goal.is_worth for goal in self.goals)
        share *= (1 - _LEARNING) / (has_figures + bool(wanted))
        if has_figures:
            level = pooled([level_of(bot.name, panel.match([bot], share / bots)) for bot in panel.bots])
        if wanted:
            catalogue, tried = catalogue_of(game), panel.survey(share / 20)
            kinds = {one.kind for one in catalogue.all if one.item in wanted}
            weights = [
                weight * (one.kind in kinds)
                for one, weight in zip(catalogue.all, first_weights(catalogue), strict=True)
            ]
            focus = sum(weights) / 3 / len(wanted)
            weights = [
                weight and focus if one.item in wanted else weight
                for one, weight in zip(catalogue.all, weights, strict=True)
            ]
            panel.try_out(tried, weights, share * 19 / 20)
            worths = [worth for worth in weigh(catalogue, tried) if worth.subject.kind]
        gaps = {worth.subject.item: worth.gap for worth in worths if worth.usual}
        return Measurement(values, level, [as_row(worth) for worth in worths], gaps, panel)

    def _figures(self, found: Measurement) -> Figures:
        """Each is how far a reading lies beyond its bound. The margin of one error lets most answers be confirmed."""
        figures: Figures = {}
        for at, goal in enumerate(self.goals):
            if goal.sign == FAIR:
                figures[at, ""] = found.gaps.get(goal.name, -1)  # what nobody can afford is weak
            for who, value, error, is_rate in goal.readings(found.level, found.items) if goal.sign != FAIR else ():
                beyond = (value - goal.bound) * (1 if "<" in goal.sign else -1) + (error if error < abs(value) else 0)
                figures[at, who] = beyond / (1 if is_rate else max(1, abs(goal.bound)))
        return figures

    def _shortfall(self, figures: Figures) -> float:
        total = 0.0
        for at, goal in enumerate(self.goals):
            own = [value for key, value in figures.items() if isinstance(key, tuple) and key[0] == at]
            total += _NOT_MEASURED if not own else abs(own[0]) / 3 if goal.sign == FAIR else max(0, *own)
        return total

    def _meets(self, found: Measurement) -> bool:
        return all(goal.judged(found.level, found.items)["holds"] for goal in self.goals)

    def words(self, point: Point) -> str:
        return listed(f"{name}={value}" for name, value in zip(self.names, point, strict=True))

    def readings(self, found: Measurement) -> str:
        """For each goal, the reading that comes nearest to breaking it."""
        parts = []
        for goal in self.goals:
            if readings := goal.readings(found.level, found.items):
                who, value, error, is_rate = (max if "<" in goal.sign else min)(readings, key=lambda one: one.value)
                text = signed(value) if goal.is_worth else number(value, is_rate)
                parts.append(f"{who} is at {text}" + f" ±{number(min(1.96 * error, 1e9), is_rate)}" * (error < 1e9))
            else:
                parts.append(f"{goal.name} could not be measured")
        return "; ".join(parts)

    def answer(self) -> tuple[Point, Measurement] | None:
        """The confirmed point that meets the goals; or else the one that comes nearest."""
        if not (candidates := self.confirmed or {point: self.tried[point] for point in self.search.known}):
            return None
        point = min(candidates, key=lambda point: (not self._meets(candidates[point]), self.search.cost(point)))
        return point, candidates[point]

    def _doubt(self, found: Measurement) -> str:
        """A goal is judged by its estimate. The true value may lie anywhere in the interval."""
        for goal in self.goals:
            for _, value, error, _ in goal.readings(found.level, found.items):
                room = 2 * NEARLY_FAIR - abs(value) if goal.sign == FAIR else abs(value - goal.bound)
                if 1.96 * error > room:
                    return (
                        " That interval reaches beyond the goal, so the true value may miss it. More time narrows it."
                    )
        return ""

    def verdict(self, point: Point, found: Measurement, is_unfinished: bool) -> str:
        words, readings = self.words(point), self.readings(found)
        if is_unfinished and point not in self.confirmed:
            return f"Stopped early. The best so far is {words}, which is not confirmed: {readings}."
        if self._meets(found):
            opening = (
                "The rules meet the goals as they are, with" if point == self.space.origin else "The goals are met with"
            )
            return f"{opening} {words}. Fresh bots on fresh seeds confirm it: {readings}.{self._doubt(found)}"
        if any(map(self._meets, self.tried.values())):
            text = "Some values seemed to meet the goals, but fresh bots did not confirm it."
            return f"{text} The nearest is {words}: {readings}. More --seconds may settle it."
        count, whole = len(self.tried), math.prod(map(len, self.space.ranges))
        tried = "" if count == whole else f", to judge by {count} of the {whole:,} settings"
        return f"No value in the range will do{tried}. The nearest is {words}: {readings}."
