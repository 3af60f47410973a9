"""Plays rows of answers through on either engine, and settles those that are missing or no longer legal."""

from __future__ import annotations

import itertools
import math
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from ..._base.chance import Stream, by_weight
from ..._base.diagnostics import RulesError
from ..._machine.batch import Offers
from ..._machine.machine import Machine
from ..._machine.result import result_in
from ..._program import code as ir
from ..._program.moves import Told
from ..._program.program import Stop
from ..sight import ONLOOKER, WAITING, Sight
from ..witness import Moved, is_amid_an_answer
from .cells import ANSWER, FAR, PICKS_A_LINE, QUESTION, ROW, TOTAL, WEIGHT, WHEN
from .clues import Clues, Goal
from .rewriting import Rewriting
from .things import Thing, Things

AFRESH = -(1 << 61)
"""An answer that is never on offer, so that one is chosen in its place."""
WHOLE = (1 << 63, 0)
"""The progress of a course that has no slip."""
STEPS_A_MARK = 32
_NO_MOVE = Told("", ())
_MOST_CHOICES = 200_000
Numbers: TypeAlias = Any
"""A list on the Python engine, and an array on the native one."""
Options: TypeAlias = dict[int, int]
"""The answers that fit the history, with their weights."""
Chooser: TypeAlias = Callable[[int, Options], int | None]
"""Is given the step too. None gives up."""


class Course(NamedTuple):
    """One way that a game may have gone. `marks` keeps the memory at every so many steps, as far as it was needed."""

    rows: Numbers
    marks: list[Numbers]

    @property
    def steps(self) -> int:
        return len(self.rows) // ROW

    @property
    def answers(self) -> tuple[int, ...]:
        return tuple(self.rows[ANSWER::ROW])

    def has_the_answers_of(self, other: Course) -> bool:
        return bool(self.rows[ANSWER::ROW] == other.rows[ANSWER::ROW])

    def answer(self, step: int) -> int:
        return int(self.rows[step * ROW + ANSWER])

    def when(self, step: int) -> int:
        return int(self.rows[step * ROW + WHEN])

    def questions(self, steps: int) -> Numbers:
        return self.rows[QUESTION : steps * ROW : ROW]

    def chance(self, first: int) -> tuple[int, int]:
        """Of the steps from this one on, as a fraction."""
        return math.prod(self.rows[first * ROW + WEIGHT :: ROW]), math.prod(self.rows[first * ROW + TOTAL :: ROW])

    def until(self, step: int) -> Course:
        return Course(self.rows[: step * ROW], self.marks[: step // STEPS_A_MARK + 1])


class Slip(NamedTuple):
    """Where a course leaves the history: in what follows the answer at `step` if it `is_after`, or at that stop."""

    when: int
    distance: int
    step: int
    is_after: bool
    move: Told | None = None
    """One that the history tells of, and that is not legal."""

    @property
    def progress(self) -> tuple[int, int]:
        return self.when, -self.distance


class Attempt(NamedTuple):
    """`chosen` is the chance of the answers that were chosen on the way, and `halts` counts all that were settled."""

    course: Course
    slip: Slip | None
    chosen: tuple[int, int]
    halts: int

    @property
    def progress(self) -> tuple[int, int]:
        return self.slip.progress if self.slip else WHOLE


def at_random(options: Options, stream: Stream) -> int:
    return by_weight(list(options.items()), stream.cells, 0)


def _added_up(outcomes: Offers) -> Options:
    """A roll from a list may have the same outcome twice."""
    options = dict(outcomes)
    if len(options) < len(outcomes):
        options = dict.fromkeys(options, 0)
        for outcome, weight in outcomes:
            options[outcome] += weight
    return options


class Replay:
    """`start` is the game's first memory. If that is at a stop, the game goes on from there."""

    def __init__(
        self, sight: Sight, rewriting: Rewriting, replayer: Machine, native: bool, clues: Clues, start: list[int]
    ) -> None:
        self.sight = sight
        self.clues = clues
        self.native = native
        self.program = program = sight.program
        self.cells = cells = rewriting.cells
        self.things = Things(sight.machine.moves)
        self.work = 0
        """The steps that it has played, and the answers that it has chosen among. It is the same on both engines."""
        self.goal = Goal(clues.start, ir.OVER, ())
        self._replayer = replayer
        state = [*start[: ir.MANUAL], 1, *start[ir.MANUAL + 1 :]]
        self._memory: Numbers = (program.layout.packed(state) if native else state) + self._numbers([0] * cells.size)
        self._first_row = len(self._memory)
        self._memory[cells.cursor.address] = clues.start
        latest = program.layout.size + cells.latest
        self._memory[latest : latest + len(clues.latest)] = self._numbers(clues.latest)
        self._memory[cells.viewer.address] = clues.viewer
        self._memory[cells.viewers.address] = (
            (1 << program.players) - 1 if clues.viewer == ONLOOKER else 1 << clues.viewer
        )
        self._opening = self._memory[: cells.moving]
        self._no_row = self._numbers([AFRESH, -1, -1, 0, 0])
        self._questions: dict[int, tuple[Stop, int]] = {}
        self._phases: dict[int, tuple[str, ...]] = {}

    def _numbers(self, values: Iterable[int]) -> Numbers:
        return array("q", values) if self.native else list(values)

    def aim_at(self, goal: Goal) -> None:
        self.goal, memory, size = goal, self._memory, self.program.layout.size
        written = self._first_row - size - self.cells.size
        memory[self._first_row :] = self._numbers(self.clues.numbers[written:])
        self._first_row = len(memory)
        memory[self.cells.rows.address], memory[self.cells.end.address] = self._first_row - size, goal.end

    def nothing_played(self, has_begun: bool) -> Course:
        self._memory[: self.cells.moving] = self._opening
        self._memory[self._first_row :] = self._no_row
        self._go(0, has_begun)
        return Course(self._numbers(()), [self._memory[: self.cells.moving]])

    def asked(self, course: Course, step: int) -> tuple[Stop, int]:
        """The stop, and the seat or CHANCE."""
        question = course.rows[step * ROW + QUESTION]
        if question not in self._questions:
            stop, seat = self.cells.stop_and_seat(question)
            self._questions[question] = self.program.stops[stop], seat
        return self._questions[question]

    def known(self, stop: Stop, seat: int, when: int) -> Told | None:
        """What the history tells of a move, if anything. The move must have been found to fit its line."""
        position, pick = divmod(when, PICKS_A_LINE)
        if stop.secret and seat != self.clues.viewer:
            revealed = self.clues.revealed(position, self.goal.end)
            if not revealed:
                return None
            is_told = pick < len(revealed.picks) and revealed.picks[pick].seat == seat
            return revealed.picks[pick].move if is_told else _NO_MOVE
        moved = self.clues.lines[self.clues.index_at(position)]
        assert isinstance(moved, Moved)
        return moved.move

    def unknown_things(self, course: Course, step: int) -> list[Thing] | None:
        """Those that an answer names and the history does not; or None, if the history tells all of it."""
        (stop, seat), answer = self.asked(course, step), course.answer(step)
        if stop.drawn:
            return self.things.named(stop, answer)
        known = self.known(stop, seat, course.when(step))
        return None if known and all(known.arguments) else self.things.named(stop, answer, known)

    def traded(self, course: Course, step: int, trades: Mapping[Thing, int]) -> int:
        """The answer at a step, with other things in place of some that the history does not tell."""
        stop, seat = self.asked(course, step)
        known = None if stop.drawn else self.known(stop, seat, course.when(step))
        return self.things.traded(stop, course.answer(step), trades, known)

    @property
    def position(self) -> int:
        """In the history, while an answer is being chosen."""
        return int(self._memory[self.cells.cursor.address])

    @property
    def stop(self) -> Stop:
        stop: Stop = self.program.stops[self._memory[ir.STOP]]
        return stop

    def _go(self, length: int, has_begun: bool = True) -> None:
        memory = self._memory
        memory[self.cells.length.address], memory[self.cells.has_halted.address] = length, 0
        if has_begun and memory[ir.SEAT] == ir.OVER:
            memory[self.cells.has_halted.address] = 1
        elif self.native:
            (self._replayer.native.offer_again if has_begun else self._replayer.native.begin)(memory)
        else:
            with suppress(RulesError):
                (self._replayer.python.offers if has_begun else self._replayer.python.start)(memory)

    def _open(self, course: Course, step: int) -> None:
        """Puts the rows in place, and the game at the last mark before a step."""
        memory, marks, moving = self._memory, course.marks, self.cells.moving
        memory[self._first_row :] = course.rows + self._no_row
        memory[:moving] = marks[min(step // STEPS_A_MARK, len(marks) - 1)]
        while len(marks) <= step // STEPS_A_MARK:
            self._go(len(marks) * STEPS_A_MARK)
            marks.append(memory[:moving])

    def memory_at(self, course: Course, step: int) -> list[int]:
        """The game's own, as the Python engine keeps it, before a step is answered."""
        self._open(course, step)
        self._go(step)
        state = self._memory[: self.program.layout.size]
        return self._replayer.native.dump(state) if self.native else list(state)

    def _offers(self) -> Offers:
        machine = self.sight.machine
        return machine.native.offers(self._memory) if self.native else machine.python.offers(self._memory)

    def _phase(self) -> tuple[str, ...]:
        question = self._memory[self.cells.question.address]
        if question not in self._phases:
            self._phases[question] = tuple(self.sight.phase(self._memory))
        return self._phases[question]

    def attempt(
        self, course: Course, edits: Mapping[int, int], choose: Chooser, trades: Mapping[Thing, int] = {}
    ) -> Attempt | None:
        """Plays a course to the goal, with other answers at some steps. Gives None if one of those is not legal.

        A thing that has been traded stays traded: where a later answer is no longer legal, the same answer with the
        other thing is tried first.
        """
        first = min(edits, default=course.steps)
        self._open(course, first)
        memory, trades, chosen = self._memory, dict(trades), (1, 1)
        for step, answer in edits.items():
            memory[self._first_row + step * ROW + ANSWER] = answer
        for halts in itertools.count():
            options = self._go_to_a_choice(is_endless=halts > _MOST_CHOICES)
            if not isinstance(options, dict):
                break
            step, stop = memory[self.cells.step.address], self.stop
            row, old = self._row_for(step)
            self.work += len(options)
            if old in options:
                continue
            if old is not None and old == edits.get(step) != AFRESH:
                return None
            new = None if old is None or old == AFRESH else self.things.traded(stop, old, trades, None)
            if new is None or new not in options:
                if (new := choose(step, options)) is None or new not in options:
                    return None
                chosen = chosen[0] * options[new], chosen[1] * sum(options.values())
                if old == AFRESH and step < course.steps and self.asked(course, step)[0] is stop:
                    trades |= self.things.trades_between(stop, course.answer(step), new)
            memory[row + ANSWER] = new
        assert not isinstance(options, dict)
        self.work += memory[self.cells.step.address] - first
        rows = memory[self._first_row : -ROW]
        return Attempt(Course(rows, course.marks[: first // STEPS_A_MARK + 1]), options, chosen, halts)

    @property
    def _when(self) -> int:
        return int(self.position * PICKS_A_LINE + self._memory[self.cells.picks.address])

    def _go_to_a_choice(self, is_endless: bool) -> Options | Slip | None:
        """Gives None at the goal."""
        memory, cells = self._memory, self.cells
        self._go((len(memory) - self._first_row) // ROW - 1)
        step = memory[cells.step.address]
        if memory[cells.slip.address] or not memory[cells.has_halted.address] or is_endless:
            return Slip(self._when, memory[cells.slip.address] or FAR, max(0, step - 1), is_after=step > 0)
        if (distance := self._distance_from_the_goal()) is not None:
            del memory[self._first_row + step * ROW : -ROW]
            return Slip(self._when, distance, step, is_after=False) if distance else None
        stop, seat = self.stop, memory[ir.SEAT]
        if stop.drawn:
            return _added_up(self._offers())
        if not self._is_asked_in_the_history(stop, seat):
            return Slip(self._when, FAR, step, is_after=False)
        known = self.known(stop, seat, self._when)
        fitting = self.things.fitting(self._offers(), known, in_full=seat == self.clues.viewer)
        return dict.fromkeys(fitting, 1) or Slip(self._when, 1, step, is_after=False, move=known)

    def _distance_from_the_goal(self) -> int | None:
        """None while the game may yet get there."""
        memory, goal, seat = self._memory, self.goal, self._memory[ir.SEAT]
        is_at_the_end = memory[self.cells.cursor.address] == goal.end
        if seat == ir.OVER:
            if not is_at_the_end or goal.seat != ir.OVER:
                return FAR
            result = result_in(self.program, memory)
            return sum(
                abs(ours - told) for ours, told in zip((*result.scores, *result.ranks), goal.standing, strict=True)
            )
        if self.sight.turn(memory, self.clues.viewer) == WAITING:
            return 0 if is_at_the_end and (WAITING, self._phase()) == (goal.seat, goal.phase) else None
        if not is_at_the_end or seat != self.clues.viewer and is_amid_an_answer(self.program, memory):
            return None
        if (seat, self._phase()) != (goal.seat, goal.phase):
            return None if seat == ir.CHANCE else FAR
        return 0 if goal.legal is None else len(goal.legal ^ self.things.moves_in(self._offers()))

    def _is_asked_in_the_history(self, stop: Stop, seat: int) -> bool:
        is_unseen = stop.secret and seat != self.clues.viewer
        if is_unseen and (stop.continues or stop.apart):
            return True
        moved = self.clues.lines[self.clues.index_at(self.position)]
        if not isinstance(moved, Moved):
            return False
        return (moved.seat, moved.phase, moved.move is None) == (seat, self._phase(), is_unseen)

    def _row_for(self, step: int) -> tuple[int, int | None]:
        """Drops the rows that the game has passed by, and makes one if there is none. Gives it, and its answer."""
        memory, when, question = self._memory, self._when, self._memory[self.cells.question.address]
        row = found = self._first_row + step * ROW
        while 0 <= memory[row + WHEN] < when:
            del memory[row : row + ROW]
        while memory[found + WHEN] == when and memory[found + QUESTION] != question:
            found += ROW
        if memory[found + WHEN] == when:
            del memory[row:found]
            return row, memory[row + ANSWER]
        memory[row:row] = self._numbers([AFRESH, when, question, 0, 0])
        return row, None

    def legal_at_the_end(self, course: Course) -> frozenset[Told]:
        self._open(course, course.steps)
        self._go(course.steps)
        return self.things.moves_in(self._offers())

    def played(self, course: Course, answers: Sequence[int]) -> Attempt | None:
        """Goes on from a course with the answers of a game that is known."""
        return self.attempt(course, {}, lambda step, _: answers[step] if step < len(answers) else None)
