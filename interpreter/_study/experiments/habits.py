"""What a player does in a game, how much two players differ in that, and the words for it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from ..._agents.action_groups import ITEM, NO_GROUP, OPTION, ActionGroups
from ..._agents.commitment import COMMITTED_POLICY
from ..._agents.reward import ONE
from ..._agents.rollout import GameObserver
from ..._base.wording import listed
from ..._machine.jit.intrinsics import Cells, cells
from ..wording import upper_first
from .catalogue import Catalogue, Subject
from .roles import Role

_TAKEN, _STEPS, _BY_CHANCE, _COUNTS = range(4)
_OFTEN = 0.4
"""Times a game."""
_PREFERRED = 1.25
_MOST_TOLD = 6
_STAGES = (("early on, ", 0.33), ("", 0.67), ("late, ", math.inf))


class Habit(NamedTuple):
    """`when` runs from 0 at the start of a game to 1 at its end. `by_chance` is how often random play would do it."""

    subject: Subject
    times: float
    when: float
    by_chance: float


@dataclass
class HabitObserver(GameObserver):
    """Counts, by subject, the real choices of the seats that play by the committed policy. The hooks are kernels."""

    subjects: ActionGroups
    seating: Cells
    counts: Cells
    clock: Cells
    """The moves so far in this game, and the count of the moves on offer."""

    @classmethod
    def of(cls, catalogue: Catalogue, seating: Cells) -> Self:
        return cls(catalogue.subjects, seating, cells(_COUNTS * len(catalogue.all)), cells(2))

    def on_decision(self, seat: int, moves: Cells, count: int) -> None:
        self.clock[1] = count
        if self.seating[seat] == COMMITTED_POLICY and count > 1:
            for at in range(count):
                self._add(moves[at], _BY_CHANCE, ONE // count)

    def on_move(self, seat: int, move: int) -> None:
        if self.seating[seat] == COMMITTED_POLICY and self.clock[1] > 1:
            self._add(move, _TAKEN, 1)
            self._add(move, _STEPS, self.clock[0])
        self.clock[0] += 1

    def _add(self, move: int, count: int, amount: int) -> None:
        for aspect in range(OPTION, ITEM + 1):
            subject = self.subjects.of(move, aspect)
            if subject != NO_GROUP:
                self.counts[_COUNTS * subject + count] += amount

    def habits(self, catalogue: Catalogue, seats: int, mean_length: float) -> dict[int, Habit]:
        """By subject. `seats` is the number that it has watched, over all games."""
        found = {}
        for number, subject in enumerate(catalogue.all):
            taken, steps, by_chance = self.counts[_COUNTS * number : _COUNTS * (number + 1)]
            if taken and subject.role not in (None, Role.GIVES_UP) and subject.move not in catalogue.idle:
                found[number] = Habit(subject, taken / seats, steps / taken / mean_length, by_chance / ONE / seats)
        return found


def telling(habits: dict[int, Habit], catalogue: Catalogue) -> dict[int, Habit]:
    """Those that set a player apart from random play. Where items do, the only options are those that items add."""
    often = {at: one for at, one in habits.items() if one.times >= max(_OFTEN, _PREFERRED * one.by_chance)}
    with_items = {one.option for one in catalogue.all if one.kind and one.role is not None}
    if sum(bool(one.subject.kind) for one in often.values()) < 2:
        return often
    added = {option.name for option in catalogue.rules.options if option.holding} - with_items
    return {at: one for at, one in often.items() if one.subject.kind or one.subject.option in added}


def distance(one: dict[int, Habit], other: dict[int, Habit], among: set[int]) -> float:
    """From 0 to 1: the Bray-Curtis dissimilarity, of roots so that a frequent move does not swamp it."""
    pairs = [[math.sqrt(habits[at].times) if at in habits else 0 for habits in (one, other)] for at in sorted(among)]
    return sum(abs(a - b) for a, b in pairs) / (sum(a + b for a, b in pairs) or 1)


def surprise(habit: Habit) -> float:
    return math.sqrt(habit.times) * math.log(habit.times / max(habit.by_chance, 0.05))


def most_telling(habits: dict[int, Habit]) -> list[Habit]:
    """In the order of the game."""
    return sorted(sorted(habits.values(), key=surprise, reverse=True)[:_MOST_TOLD], key=lambda habit: habit.when)


def in_words(habits: list[Habit]) -> str:
    """As orders, since a designer names an option by a verb: "Early on, buy mill twice; late, sell 3 times"."""
    clauses, start = list[str](), 0.0
    for opening, end in _STAGES:
        if own := [habit for habit in habits if start <= habit.when < end]:
            clauses.append((opening or "then " * bool(clauses)) + listed(map(_deed, own)))
        start = end
    return upper_first("; ".join(clauses))


def _deed(habit: Habit) -> str:
    times = round(habit.times)
    count = {0: "", 1: "", 2: " twice"}.get(times, f" {times} times")
    return f"`{habit.subject.move}`{count}"
