"""`tune`: searches some settings for the values that meet a designer's goals, and confirms them with fresh bots."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .._agents.specs import BotSpec
from .._api import Game
from .._base.rng import derive
from .._base.wording import listed
from .experiments.variant_trial import try_variant
from .experiments.worth import item_row
from .findings.items import STRONG, WEAK, outliers
from .parameter_search import Figures, ParameterSearch, Point, Space
from .requirements import FAIR, NEARLY_FAIR, Measured, Requirement
from .running.budget import Budget
from .statistics import ALPHA, Z_95
from .wording import number

_THE_FIRST, _THE_SEARCH, _A_CONFIRMATION = 0.14, 0.46, 0.2
_CONFIRMING_BOTS = 3
_NOT_MEASURED = 100.0


class Measurement(NamedTuple):
    values: dict[str, int]
    measured: Measured
    gaps: dict[str, float]
    """The items' gaps in the bots' reward, which is 0 where their worth is, and less noisy."""


class Tuning:
    """`game_with` makes the game that has some values."""

    def __init__(
        self,
        names: list[str],
        space: Space,
        goals: list[Requirement],
        game_with: Callable[[dict[str, int]], Game],
        seed: int,
        budget: Budget,
    ) -> None:
        self.names = names
        self.space = space
        self.goals = goals
        self.game_with = game_with
        self.seed = seed
        self.budget = budget
        self.search = ParameterSearch(space, self._try, self._shortfall)
        self.tried: dict[Point, Measurement] = {}
        self.confirmed: dict[Point, Measurement] = {}
        self._first_bot: BotSpec | None = None

    def run(self) -> None:
        start, most = self.space.start, 2 * self.space.usual_measurements
        self.search.known[start] = self._try(start)
        point = start if self._meets(self.tried[start]) else self.search.run(most)
        self.budget.skip(max(0, 1 - 2 * _A_CONFIRMATION - self.budget.done))
        if not self._confirm(point) and (point := self.search.run(most // 4 + 1)) not in self.confirmed:
            self._confirm(point)

    def _try(self, point: Point) -> Figures:
        """Its bot goes on from the first point's, which is quicker than to start again."""
        share = _THE_SEARCH / max(1, self.space.usual_measurements) if self._first_bot else _THE_FIRST
        self.tried[point] = found = self._measure(point, share, [self._first_bot])
        self.budget.watcher.tell(f"With {self.words(point)}: {self.readings(found)}.")
        return self._figures(found)

    def _confirm(self, point: Point) -> bool:
        self.confirmed[point] = found = self._measure(point, _A_CONFIRMATION, [None] * _CONFIRMING_BOTS)
        self.search.known[point] = self._figures(found)
        self.budget.watcher.tell(f"With {self.words(point)}, and fresh bots: {self.readings(found)}.")
        return self._meets(found)

    def _measure(self, point: Point, share: float, starts: list[BotSpec | None]) -> Measurement:
        values = dict(zip(self.names, point, strict=True))
        seed = derive(self.seed, len(self.tried) + len(self.confirmed))
        seats, items = (
            not all(goal.is_worth for goal in self.goals),
            {goal.name for goal in self.goals if goal.is_worth},
        )
        trial = try_variant(self.game_with(values), seed, self.budget, share, starts, seats, items)
        self._first_bot = self._first_bot or trial.bots[0]
        verdicts = {one.number: STRONG if one.gap > 0 else WEAK for one in outliers(trial.worths, ALPHA)}
        rows = [item_row(worth, verdicts.get(worth.number)) for worth in trial.worths]
        gaps = {worth.subject.item: worth.gap for worth in trial.worths if worth.usual}
        return Measurement(values, Measured(trial.level, rows), gaps)

    def _figures(self, found: Measurement) -> Figures:
        """Each is how far a reading lies beyond its bound. The margin of one error lets most answers be confirmed."""
        figures: Figures = {}
        for at, goal in enumerate(self.goals):
            if goal.sign == FAIR:
                figures[at, ""] = found.gaps.get(goal.name, -1)  # what nobody can afford is weak
                continue
            for who, estimate, is_rate in goal.readings(found.measured):
                margin = estimate.error if estimate.error < abs(estimate.value) else 0
                beyond = (estimate.value - goal.bound) * (1 if "<" in goal.sign else -1) + margin
                figures[at, who] = beyond / (1 if is_rate else max(1, abs(goal.bound)))
        return figures

    def _shortfall(self, figures: Figures) -> float:
        total = 0.0
        for at, goal in enumerate(self.goals):
            own = [value for key, value in figures.items() if isinstance(key, tuple) and key[0] == at]
            total += _NOT_MEASURED if not own else abs(own[0]) / 3 if goal.sign == FAIR else max(0, *own)
        return total

    def _meets(self, found: Measurement) -> bool:
        return all(goal.by_the_estimate(found.measured).holds for goal in self.goals)

    def words(self, point: Point) -> str:
        return listed(f"{name}={value}" for name, value in zip(self.names, point, strict=True))

    def readings(self, found: Measurement) -> str:
        """For each goal, the reading that comes nearest to breaking it."""
        parts = []
        for goal in self.goals:
            if readings := goal.readings(found.measured):
                who, estimate, is_rate = (max if "<" in goal.sign else min)(
                    readings, key=lambda one: one.estimate.value
                )
                reach = "" if math.isinf(estimate.error) else f" ±{number(Z_95 * estimate.error, is_rate)}"
                parts.append(f"{who} is at {goal.shown(estimate.value, is_rate)}{reach}")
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
            for reading in goal.readings(found.measured):
                value, error = reading.estimate.value, reading.estimate.error
                room = 2 * NEARLY_FAIR - abs(value) if goal.sign == FAIR else abs(value - goal.bound)
                if Z_95 * error > room:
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
