"""Runs the instrumented program on a trajectory, on either engine, and fills in answers that are missing or illegal."""

from __future__ import annotations

import itertools
import math
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from ..._base.diagnostics import RulesError
from ..._base.rng import RandomStream, by_weight
from ..._machine.batch import MoveMasks, numbers_in
from ..._machine.machine import Machine
from ..._machine.result import result_in
from ..._program import code as ir
from ..._program.moves import Move, Told
from ..._program.program import YieldPoint
from ..history import Moved, is_amid_an_answer
from ..visibility import ONLOOKER, WAITING, Visibility
from .constraints import Constraints, Goal
from .entities import Entities, Entity
from .instrument import InstrumentedProgram
from .registers import ANSWER, FAR, PICKS_PER_LINE, REQUEST, ROW, TOTAL, WEIGHT, WHEN

RESAMPLE = -(1 << 61)
"""An answer that is never legal, so that the replay chooses a new one in its place."""
FULL_PROGRESS = (1 << 63, 0)
"""The progress of a trajectory that does not diverge."""
STEPS_PER_SNAPSHOT = 32
_NO_MOVE = Told("", ())
_MOST_CHOICES = 200_000
Numbers: TypeAlias = Any
"""A list on the Python engine, and an array on the native one."""
Options: TypeAlias = dict[int, int]
"""The answers that fit the history, with their weights."""
Chooser: TypeAlias = Callable[[int, Options], int | None]
"""Picks one of the options at a step, or returns None to give up."""


class Trajectory(NamedTuple):
    """One way that a game may have gone: a row for each draw and move.

    `snapshots` has the memory at every `STEPS_PER_SNAPSHOT` steps, as far as it was needed.
    """

    rows: Numbers
    snapshots: list[Numbers]

    @property
    def steps(self) -> int:
        return len(self.rows) // ROW

    @property
    def answers(self) -> tuple[int, ...]:
        return tuple(self.rows[ANSWER::ROW])

    def has_the_answers_of(self, other: Trajectory) -> bool:
        return bool(self.rows[ANSWER::ROW] == other.rows[ANSWER::ROW])

    def answer(self, step: int) -> int:
        return int(self.rows[step * ROW + ANSWER])

    def when(self, step: int) -> int:
        return int(self.rows[step * ROW + WHEN])

    def requests(self, steps: int) -> Numbers:
        return self.rows[REQUEST : steps * ROW : ROW]

    def probability(self, first: int) -> tuple[int, int]:
        """The probability of the steps from `first` on, as a numerator and a denominator."""
        return math.prod(self.rows[first * ROW + WEIGHT :: ROW]), math.prod(self.rows[first * ROW + TOTAL :: ROW])

    def until(self, step: int) -> Trajectory:
        return Trajectory(self.rows[: step * ROW], self.snapshots[: step // STEPS_PER_SNAPSHOT + 1])


class Divergence(NamedTuple):
    """The first mismatch with the history: after the answer at `step` if it `is_after`, or else at that yield point."""

    when: int
    distance: int
    step: int
    is_after: bool
    move: Told | None = None
    """The history's next move, if the mismatch is that this move is not legal."""

    @property
    def progress(self) -> tuple[int, int]:
        return self.when, -self.distance

    @property
    def steps_played(self) -> int:
        return self.step + 1 if self.is_after else self.step


class Attempt(NamedTuple):
    """The result of a replay. `halts` counts the answers that it had to settle.

    `chosen` is the probability of those that it chose at random, as a numerator and a denominator.
    """

    trajectory: Trajectory
    divergence: Divergence | None
    chosen: tuple[int, int]
    halts: int

    @property
    def progress(self) -> tuple[int, int]:
        return self.divergence.progress if self.divergence else FULL_PROGRESS


def at_random(options: Options, stream: RandomStream) -> int:
    return by_weight(list(options.items()), stream.cells, 0)


def _added_up(outcomes: MoveMasks) -> Options:
    """A roll from a list may have the same outcome twice."""
    options = dict(outcomes)
    if len(options) < len(outcomes):
        options = dict.fromkeys(options, 0)
        for outcome, weight in outcomes:
            options[outcome] += weight
    return options


class Replay:
    """`start` is the game's first memory. If that is at a yield point, the game goes on from there."""

    def __init__(
        self,
        visibility: Visibility,
        instrumented: InstrumentedProgram,
        machine: Machine,
        native: bool,
        constraints: Constraints,
        start: list[int],
    ) -> None:
        self.visibility = visibility
        self.constraints = constraints
        self.native = native
        self.program = program = visibility.program
        self.registers = registers = instrumented.registers
        self.entities = Entities(visibility.machine.moves)
        self.work = 0
        """The steps played and the answers considered so far. It is the same on both engines."""
        self.goal = Goal(constraints.start, ir.OVER, ())
        self._machine = machine
        state = [*start[: ir.MANUAL], 1, *start[ir.MANUAL + 1 :]]
        self._memory: Numbers = (program.layout.packed(state) if native else state) + self._numbers(
            [0] * registers.size
        )
        self._first_row = len(self._memory)
        self._memory[registers.cursor.address] = constraints.start
        latest = program.layout.size + registers.latest
        self._memory[latest : latest + len(constraints.latest)] = self._numbers(constraints.latest)
        self._memory[registers.viewer.address] = constraints.viewer
        self._memory[registers.viewers.address] = (
            (1 << program.players) - 1 if constraints.viewer == ONLOOKER else 1 << constraints.viewer
        )
        self._opening = self._memory[: registers.snapshot_size]
        self._no_row = self._numbers([RESAMPLE, -1, -1, 0, 0])
        self._requests: dict[int, tuple[YieldPoint, int]] = {}
        self._phases: dict[int, tuple[str, ...]] = {}

    def _numbers(self, values: Iterable[int]) -> Numbers:
        return array("q", values) if self.native else list(values)

    def set_goal(self, goal: Goal) -> None:
        self.goal = goal
        memory = self._memory
        size = self.program.layout.size
        written = self._first_row - size - self.registers.size
        memory[self._first_row :] = self._numbers(self.constraints.numbers[written:])
        self._first_row = len(memory)
        memory[self.registers.rows.address] = self._first_row - size
        memory[self.registers.end.address] = goal.end

    def empty_trajectory(self, has_begun: bool) -> Trajectory:
        self._memory[: self.registers.snapshot_size] = self._opening
        self._memory[self._first_row :] = self._no_row
        self._go(0, has_begun)
        return Trajectory(self._numbers(()), [self._memory[: self.registers.snapshot_size]])

    def asked(self, trajectory: Trajectory, step: int) -> tuple[YieldPoint, int]:
        """The yield point of a step, and its seat or CHANCE."""
        request = trajectory.rows[step * ROW + REQUEST]
        if request not in self._requests:
            yield_point, seat = self.registers.yield_point_and_seat(request)
            self._requests[request] = self.program.yield_points[yield_point], seat
        return self._requests[request]

    def known(self, yield_point: YieldPoint, seat: int, when: int) -> Told | None:
        """What the history says of a move, if anything. The replay must already have matched the move with its line."""
        position, pick = divmod(when, PICKS_PER_LINE)
        if yield_point.secret and seat != self.constraints.viewer:
            revealed = self.constraints.revealed(position, self.goal.end)
            if not revealed:
                return None
            is_told = pick < len(revealed.picks) and revealed.picks[pick].seat == seat
            return revealed.picks[pick].move if is_told else _NO_MOVE
        moved = self.constraints.lines[self.constraints.index_at(position)]
        assert isinstance(moved, Moved)
        return moved.move

    def hidden_entities(self, trajectory: Trajectory, step: int) -> list[Entity] | None:
        """The entities that an answer names and the history does not. None if the history gives the whole answer."""
        (yield_point, seat) = self.asked(trajectory, step)
        answer = trajectory.answer(step)
        if yield_point.drawn:
            return self.entities.named(yield_point, answer)
        known = self.known(yield_point, seat, trajectory.when(step))
        return None if known and all(known.arguments) else self.entities.named(yield_point, answer, known)

    def swapped(self, trajectory: Trajectory, step: int, swaps: Mapping[Entity, int]) -> int:
        """The answer at a step, with its hidden entities swapped."""
        yield_point, seat = self.asked(trajectory, step)
        known = None if yield_point.drawn else self.known(yield_point, seat, trajectory.when(step))
        return self.entities.swapped(yield_point, trajectory.answer(step), swaps, known)

    @property
    def position(self) -> int:
        """The cursor's position in the history. It is valid while an answer is being chosen."""
        return int(self._memory[self.registers.cursor.address])

    @property
    def yield_point(self) -> YieldPoint:
        yield_point: YieldPoint = self.program.yield_points[self._memory[ir.YIELD_POINT]]
        return yield_point

    def _go(self, length: int, has_begun: bool = True) -> None:
        memory = self._memory
        memory[self.registers.length.address] = length
        memory[self.registers.has_halted.address] = 0
        if has_begun and memory[ir.SEAT] == ir.OVER:
            memory[self.registers.has_halted.address] = 1
        elif self.native:
            (self._machine.native.list_moves_again if has_begun else self._machine.native.begin)(memory)
        else:
            with suppress(RulesError):
                (self._machine.python.offers if has_begun else self._machine.python.start)(memory)

    def _load(self, trajectory: Trajectory, step: int) -> None:
        """Loads the trajectory's rows, and restores the last snapshot before a step."""
        memory = self._memory
        snapshots = trajectory.snapshots
        snapshot_size = self.registers.snapshot_size
        memory[self._first_row :] = trajectory.rows + self._no_row
        memory[:snapshot_size] = snapshots[min(step // STEPS_PER_SNAPSHOT, len(snapshots) - 1)]
        while len(snapshots) <= step // STEPS_PER_SNAPSHOT:
            self._go(len(snapshots) * STEPS_PER_SNAPSHOT)
            snapshots.append(memory[:snapshot_size])

    def memory_at(self, trajectory: Trajectory, step: int) -> list[int]:
        """The game's own memory before a step is answered, in the Python engine's form."""
        self._load(trajectory, step)
        self._go(step)
        state = self._memory[: self.program.layout.size]
        return self._machine.native.dump(state) if self.native else list(state)

    def _move_masks(self) -> MoveMasks:
        machine = self.visibility.machine
        return machine.native.move_masks(self._memory) if self.native else machine.python.offers(self._memory)

    def _phase(self) -> tuple[str, ...]:
        request = self._memory[self.registers.request.address]
        if request not in self._phases:
            self._phases[request] = tuple(self.visibility.phase(self._memory))
        return self._phases[request]

    def attempt(
        self, trajectory: Trajectory, edits: Mapping[int, int], choose: Chooser, swaps: Mapping[Entity, int] = {}
    ) -> Attempt | None:
        """Plays a trajectory to the goal, with other answers at some steps. Returns None if one of those is not legal.

        A swap stays in force: where a later answer is no longer legal, that answer with the swapped entity is tried
        first.
        """
        first = min(edits, default=trajectory.steps)
        self._load(trajectory, first)
        memory = self._memory
        swaps = dict(swaps)
        chosen = (1, 1)
        for step, answer in edits.items():
            memory[self._first_row + step * ROW + ANSWER] = answer
        for halts in itertools.count():
            options = self._go_to_a_choice(is_endless=halts > _MOST_CHOICES)
            if not isinstance(options, dict):
                break
            step = memory[self.registers.step.address]
            yield_point = self.yield_point
            row, old = self._row_for(step)
            self.work += len(options)
            if old in options:
                continue
            if old is not None and old == edits.get(step) != RESAMPLE:
                return None
            new = None if old is None or old == RESAMPLE else self.entities.swapped(yield_point, old, swaps, None)
            if new is None or new not in options:
                if (new := choose(step, options)) is None or new not in options:
                    return None
                chosen = chosen[0] * options[new], chosen[1] * sum(options.values())
                if old == RESAMPLE and step < trajectory.steps and self.asked(trajectory, step)[0] is yield_point:
                    swaps |= self.entities.swaps_between(yield_point, trajectory.answer(step), new)
            memory[row + ANSWER] = new
        assert not isinstance(options, dict)
        self.work += memory[self.registers.step.address] - first
        rows = memory[self._first_row : -ROW]
        return Attempt(
            Trajectory(rows, trajectory.snapshots[: first // STEPS_PER_SNAPSHOT + 1]), options, chosen, halts
        )

    @property
    def _when(self) -> int:
        return int(self.position * PICKS_PER_LINE + self._memory[self.registers.picks.address])

    def _go_to_a_choice(self, is_endless: bool) -> Options | Divergence | None:
        """Runs until an answer is needed. Returns the options there, or the divergence, or None at the goal."""
        memory = self._memory
        registers = self.registers
        self._go((len(memory) - self._first_row) // ROW - 1)
        step = memory[registers.step.address]
        if memory[registers.divergence.address] or not memory[registers.has_halted.address] or is_endless:
            return Divergence(
                self._when, memory[registers.divergence.address] or FAR, max(0, step - 1), is_after=step > 0
            )
        if (distance := self._distance_from_the_goal()) is not None:
            del memory[self._first_row + step * ROW : -ROW]
            return Divergence(self._when, distance, step, is_after=False) if distance else None
        yield_point = self.yield_point
        seat = memory[ir.SEAT]
        if yield_point.drawn:
            return _added_up(self._move_masks())
        if not self._is_asked_in_the_history(yield_point, seat):
            return Divergence(self._when, FAR, step, is_after=False)
        known = self.known(yield_point, seat, self._when)
        fitting = self.entities.matching(self._move_masks(), known, in_full=seat == self.constraints.viewer)
        return dict.fromkeys(fitting, 1) or Divergence(self._when, 1, step, is_after=False, move=known)

    def _distance_from_the_goal(self) -> int | None:
        """0 at the goal, and None while the game may yet get there."""
        memory = self._memory
        goal = self.goal
        seat = self._memory[ir.SEAT]
        is_at_the_end = memory[self.registers.cursor.address] == goal.end
        if seat == ir.OVER:
            if not is_at_the_end or goal.seat != ir.OVER:
                return FAR
            result = result_in(self.program, memory)
            return sum(
                abs(ours - observed)
                for ours, observed in zip((*result.scores, *result.ranks), goal.standing, strict=True)
            )
        if self.visibility.turn(memory, self.constraints.viewer) == WAITING:
            return 0 if is_at_the_end and (WAITING, self._phase()) == (goal.seat, goal.phase) else None
        if not is_at_the_end or seat != self.constraints.viewer and is_amid_an_answer(self.program, memory):
            return None
        if (seat, self._phase()) != (goal.seat, goal.phase):
            return None if seat == ir.CHANCE else FAR
        return 0 if goal.legal is None else len(goal.legal ^ self.entities.moves_in(self._move_masks()))

    def _is_asked_in_the_history(self, yield_point: YieldPoint, seat: int) -> bool:
        is_unseen = yield_point.secret and seat != self.constraints.viewer
        if is_unseen and (yield_point.continues or yield_point.apart):
            return True
        moved = self.constraints.lines[self.constraints.index_at(self.position)]
        if not isinstance(moved, Moved):
            return False
        return (moved.seat, moved.phase, moved.move is None) == (seat, self._phase(), is_unseen)

    def _row_for(self, step: int) -> tuple[int, int | None]:
        """Drops the rows that the game has passed, and makes one for this step if need be.

        Returns its index and answer.
        """
        memory = self._memory
        when = self._when
        request = self._memory[self.registers.request.address]
        row = found = self._first_row + step * ROW
        while 0 <= memory[row + WHEN] < when:
            del memory[row : row + ROW]
        while memory[found + WHEN] == when and memory[found + REQUEST] != request:
            found += ROW
        if memory[found + WHEN] == when:
            del memory[row:found]
            return row, memory[row + ANSWER]
        memory[row:row] = self._numbers([RESAMPLE, when, request, 0, 0])
        return row, None

    def legal_at_the_end(self, trajectory: Trajectory) -> frozenset[Told]:
        self._load(trajectory, trajectory.steps)
        self._go(trajectory.steps)
        return self.entities.moves_in(self._move_masks())

    def decision(self, memory: Sequence[int], masks: MoveMasks) -> tuple[str, list[Move]]:
        """All that the seat to move is shown of a decision: the choice's name, and the moves in their order."""
        moves = [self.visibility.machine.moves.move(number) for number in numbers_in(masks)]
        return self.program.yield_points[memory[ir.YIELD_POINT]].choice, moves

    def decision_at_the_end(self, trajectory: Trajectory) -> tuple[str, list[Move]]:
        self._load(trajectory, trajectory.steps)
        self._go(trajectory.steps)
        return self.decision(self._memory, self._move_masks())

    def played(self, trajectory: Trajectory, answers: Sequence[int]) -> Attempt | None:
        """Extends a trajectory with the answers of a known game."""
        return self.attempt(trajectory, {}, lambda step, _: answers[step] if step < len(answers) else None)
