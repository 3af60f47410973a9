"""Finds one course that matches a history: it plays on at random, and mends each slip as it comes to it."""

from __future__ import annotations

import itertools

from ..._base.chance import Stream
from ..eyes import Change, Shown
from .cells import PICKS_A_LINE
from .following import Following
from .repairs import Edit, Repairs, differences, one_of_the_last
from .replay import Attempt, Chooser, Course, Options, Replay, Slip, at_random
from .things import Thing
from .trail import things_of

MOST_TRIES = 3_000
"""How many changes are tried at one slip, without getting any further, before it gives up."""
_TRIES_AFTER_GIVING_UP, _WORK_OF_A_TRY = 150, 1_000
_TRIES_BEFORE_A_DETOUR, _TRIES_ON_A_DETOUR = 40, 30
_GUESSES_TO_STAY = 12
"""After so many it takes a change that gets no further, since it may take two to get on."""


def _by_the_next_lines(replay: Replay, stream: Stream, slip: Slip | None = None) -> Chooser:
    """Most draws that a seat sees show at once what they were, and that saves mending them.

    Up to a slip, that guess may be the very fault.
    """

    def choose(step: int, options: Options) -> int:
        if slip and replay.position * PICKS_A_LINE <= slip.when and stream.below(2):
            return at_random(options, stream)
        drawn, told = replay.stop.drawn, list[Thing]()
        for line in replay.clues.between(replay.position, replay.goal.end, 2) if drawn else ():
            if isinstance(line, Change):
                told += itertools.chain(*differences(line.field.type, line.after, line.before))
            elif isinstance(line, Shown):
                told += things_of(line.type, line.value)
        values = [value for kind, value in told if drawn and kind is drawn.item_kind]
        return values[0] if values and values[0] in options else at_random(options, stream)

    return choose


class _Mending:
    def __init__(self, following: Following, stream: Stream) -> None:
        self.following = following
        self.replay = following.replay
        self.stream = stream
        self._guesses, self._work_before = 0, self.replay.work

    @property
    def tries(self) -> int:
        """A try that takes much work counts as several."""
        return self._guesses + (self.replay.work - self._work_before) // _WORK_OF_A_TRY

    def mended(self, now: Attempt, patience: int, beyond: Slip | None = None, detours: int = 2) -> Attempt:
        """Goes on until it is past `beyond`, or until so many tries have got it no further."""
        repairs, last_gain, last_detour = None, self.tries, self.tries
        while now.slip and self.tries - last_gain < patience and not (beyond and now.progress > beyond.progress):
            self._guesses += 1
            repairs = repairs or Repairs(self.replay, now.course, now.slip, self.following.scene(now.course, now.slip))
            # What is wrong may have been settled long ago, so that mending it breaks something else at first.
            is_a_detour = detours > 0 and self.tries - last_detour > _TRIES_BEFORE_A_DETOUR
            other = self._detour(now, repairs) if is_a_detour else self._tried(now, repairs.guess(self.stream))
            if other and is_a_detour:
                other = self.mended(other, _TRIES_ON_A_DETOUR * detours, now.slip, detours - 1)
                last_detour = self.tries
            if not other or other.progress < now.progress:
                continue
            if other.progress > now.progress:
                last_gain = last_detour = self.tries
            elif not (is_a_detour or now.slip.move or repairs.guesses > _GUESSES_TO_STAY):
                continue
            now, repairs = other, None
        return now

    def _detour(self, now: Attempt, repairs: Repairs) -> Attempt | None:
        """One far change; or else all from some step on is forgotten, where several things must change together."""
        if self.stream.below(4) or not repairs.steps:
            return self._tried(now, repairs.far_guess(self.stream))
        return self.replay.attempt(
            now.course.until(one_of_the_last(range(repairs.steps), self.stream)), {}, self._chooser(now)
        )

    def _chooser(self, now: Attempt) -> Chooser:
        return _by_the_next_lines(self.replay, self.stream, now.slip)

    def _tried(self, now: Attempt, edit: Edit) -> Attempt | None:
        answers = {step: answer for step, answer in edit.answers.items() if answer != now.course.answer(step)}
        return self.replay.attempt(now.course, answers, self._chooser(now), edit.trades) if answers else None


class Fit:
    """With a `slip`, the course is the one that got furthest."""

    def __init__(self, following: Following, course: Course) -> None:
        self.replay = following.replay
        self.following = following
        self.course = course
        self.slip: Slip | None = None
        self.end = -1
        """Of the last goal."""

    def copy(self) -> Fit:
        other = Fit(self.following.copy(), self.course)
        other.slip, other.end = self.slip, self.end
        return other

    def go_on(self, stream: Stream) -> None:
        """To the replay's goal."""
        replay, self.end = self.replay, self.replay.goal.end
        first = replay.attempt(self._before_open_secrets(), {}, _by_the_next_lines(replay, stream))
        assert first
        best = _Mending(self.following, stream).mended(first, _TRIES_AFTER_GIVING_UP if self.slip else MOST_TRIES)
        self.course, self.slip = best.course, best.slip
        if not self.slip:
            self.following.reach(self.course, self.course.steps)

    def _before_open_secrets(self) -> Course:
        """Secret picks that were only guessed may have been revealed since."""
        course, viewer = self.course, self.replay.clues.viewer
        step = first = min(course.steps, self.slip.step) if self.slip else course.steps
        while step:
            stop, seat = self.replay.asked(course, step := step - 1)
            if not (stop.secret or stop.apart):
                break
            if seat != viewer:
                first = step
                if not course.when(step) % PICKS_A_LINE:
                    break
        return course.until(first)
