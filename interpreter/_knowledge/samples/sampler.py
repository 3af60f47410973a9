"""Samples for one seat. Each is a function of the seat's history and a seed: what is kept here only saves time."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ..._base import limits
from ..._base.chance import Stream, derive
from ..._machine.log import Resumed, first_memory
from ..._machine.machine import Machine
from ..._machine.result import result_in
from ..._program import code as ir
from ..._program.moves import Told
from ..sight import Sight
from ..witness import Witness, Witnesses
from .clues import Clues, Goal
from .fitting import Fit
from .following import Following
from .mixing import Mixing
from .nearest import nearest
from .replay import WHOLE, Replay
from .rewriting import Rewriting
from .trail import Trail

_SHARED_FITS, MOST_LINES_FOR_A_FIT_EACH = 16, 24
_FITS_TRIED, _FITS_A_SEARCH = 3, 2


class Sample(NamedTuple):
    """`answers` lead to the memory from where the game began. One that is only the nearest has none."""

    memory: list[int]
    answers: tuple[int, ...] | None


class Replayer:
    """What the samplers of one game share: its rewritten program, which chooses an engine for itself."""

    def __init__(self, sight: Sight, witnesses: Witnesses) -> None:
        self.sight = sight
        self.witnesses = witnesses

    @cached_property
    def rewriting(self) -> Rewriting:
        with limits.deep_stack():
            return Rewriting(self.sight.program)

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.rewriting.program, self.sight.machine.engine)

    def sampler(self, witness: Witness) -> Sampler:
        return Sampler(self, witness)


class Sampler:
    """It belongs to a witness, and follows the same game."""

    def __init__(self, replayer: Replayer, witness: Witness) -> None:
        assert witness.viewer is not None
        self._replayer = replayer
        self.witness = witness
        opening = {place: witness.eyes.at_first(place) for place in replayer.sight.places()}
        self._clues = Clues(replayer.rewriting, witness.viewer, opening)
        self._replay = self._new_replay()
        self._fits: dict[int, Fit] = {}

    def _new_replay(self) -> Replay:
        replayer = self._replayer
        start = first_memory(replayer.sight.program, self.witness.beginning or (0, True))
        native = replayer.machine.goes_native()
        return Replay(replayer.sight, replayer.rewriting, replayer.machine, native, self._clues, start)

    @contextmanager
    def _timed(self) -> Iterator[None]:
        machine = self._replayer.machine
        if machine.goes_native() != self._replay.native:
            self._replay, self._fits = self._new_replay(), {}
        self._clues.catch_up(self.witness.events)
        began = time.perf_counter()
        yield
        machine.seconds_in_python += time.perf_counter() - began

    def _now(self) -> Goal:
        """The last line of the history."""
        memory, sight = self.witness.memory, self._replayer.sight
        goal = Goal(self._clues.end, sight.turn(memory, self._clues.viewer), tuple(sight.phase(memory)))
        if goal.seat != ir.OVER:
            return goal
        result = result_in(sight.program, memory)
        return goal._replace(standing=(*result.scores, *result.ranks))

    def _legal(self) -> frozenset[Told] | None:
        witness = self.witness
        return self._replay.things.moves_in(witness.offers) if witness.memory[ir.SEAT] == witness.viewer else None

    def _unplayed(self) -> Fit:
        replay = self._replay
        replay.aim_at(self._now())
        course = replay.nothing_played(has_begun=isinstance(self.witness.beginning, Resumed))
        return Fit(Following(replay, self._replayer.witnesses.engine, Trail(replay.sight, self._clues.viewer)), course)

    def _fit(self, number: int) -> Fit:
        """It is put back only when it is whole, so Ctrl-C spoils none."""
        fit, now = self._fits.pop(number, None) or self._unplayed(), self._now()
        is_a_stage = now.seat == self._clues.viewer
        for goal in self._clues.stages + [now] * is_a_stage:
            if goal.end > fit.end:
                self._replay.aim_at(goal)
                fit.go_on(Stream(derive(number, goal.end)))
        if number < _SHARED_FITS:
            self._fits[number] = fit
        self._replay.aim_at(now)
        if not is_a_stage:
            (fit := fit.copy()).go_on(Stream(derive(~number, now.end)))
        return fit

    def _whole_fit(self, number: int) -> Fit:
        """Or else the one that got furthest."""
        fits = [self._fit(number)]
        while fits[-1].slip and len(fits) < _FITS_TRIED:
            fits.append(self._fit((number + len(fits)) % _SHARED_FITS))
        return max(fits, key=lambda fit: fit.slip.progress if fit.slip else WHOLE)

    def samples(self, stream: Stream, count: int = 1, changes: int | None = None) -> list[Sample]:
        """With about so many `changes` in all; or else with enough for each to be fair.

        There may be fewer than `count`, if not even a nearest one is found.
        """
        found, fits = list[Sample](), min(count, _FITS_A_SEARCH)
        with self._timed():
            for index in range(fits):
                # A long history takes long to fit, so seeds share the fits, which are kept from move to move.
                is_short = len(self._clues.lines) <= MOST_LINES_FOR_A_FIT_EACH
                shared = index if changes is not None else stream.below(_SHARED_FITS)
                fit = self._whole_fit(_SHARED_FITS + (stream.seed() >> 2) if is_short else shared)
                share = len(range(index, count, fits))
                found += self._from(fit, share, None if changes is None else changes // count, stream)
        return found

    def _from(self, fit: Fit, count: int, changes: int | None, stream: Stream) -> list[Sample]:
        replay, legal, found = self._replay, self._legal(), list[Sample]()
        mixing = self._mixing(fit)
        while len(found) < count and not fit.slip:
            course = mixing.wander(mixing.enough if changes is None else min(changes, mixing.enough), stream)
            if legal is None or replay.goal.legal or replay.legal_at_the_end(course) == legal:
                found.append(Sample(replay.memory_at(course, course.steps), course.answers))
                continue
            # The rules let the seat peek: its moves tell it more than its history does.
            replay.aim_at(replay.goal._replace(legal=legal))
            (fit := fit.copy()).course = course
            fit.go_on(stream)
            mixing = self._mixing(fit)
        for _ in range(len(found), count):
            if fit.slip and (memory := nearest(replay, fit.course, fit.slip, stream)):
                found.append(Sample(memory, None))
        return found

    def _mixing(self, fit: Fit) -> Mixing:
        trail = fit.following.trail
        return Mixing(self._replay, fit.course, trail.tokens(), trail.loose)

    @property
    def work(self) -> int:
        return self._replay.work

    def other_moves(self, answers: list[int], changes: int, most_work: float, stream: Stream) -> tuple[int, ...] | None:
        """A game with the history of the true one, whose `answers` these are, in which the seat has other moves."""
        with self._timed():
            replay, fit, legal = self._replay, self._unplayed(), self._legal()
            true = replay.played(fit.course, answers)
            if not true or true.slip:
                return None
            trail = fit.following.reach(true.course, true.course.steps)
            mixing = Mixing(replay, true.course, trail.tokens(), trail.loose)
            limit = replay.work + most_work
            for tried in takewhile(lambda _: replay.work < limit, range(changes)):
                if tried < changes // 2:  # one change makes the plainest witness
                    mixing.course = true.course
                if mixing.change(stream, is_fair=False) and replay.legal_at_the_end(mixing.course) != legal:
                    return mixing.course.answers
        return None
