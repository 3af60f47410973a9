"""Wanders among the courses that match a history, and visits each as often as it is likely.

This is the method of Metropolis and Hastings. A change is kept with the odds of the new course to the old, times the
odds of finding the way back to those of finding the way there.
"""

from ..._base.chance import Stream
from .cells import ROW, WEIGHT
from .repairs import one_of_the_last
from .replay import AFRESH, Attempt, Chooser, Course, Replay, at_random
from .trail import Token

_LEAST_CHANGES, _CHANGES_A_TOKEN, _MOST_CHANGES = 30, 8, 600
_CERTAIN = 1 << 62


class Mixing:
    """Changes mostly go to the steps of `held` and `loose`. Those stay as given, or the odds would be wrong."""

    def __init__(self, replay: Replay, course: Course, held: list[Token], loose: list[Token]) -> None:
        self.replay = replay
        self.course = course
        self._held = sorted({step for token in held for step in token.steps})
        self._loose = sorted({step for token in loose for step in token.steps})
        self._open = sorted({*self._held, *self._loose})
        self._anywhere = course.steps + course.steps // 4
        tokens = len(self._held) + min(len(self._loose), _LEAST_CHANGES)
        self.enough = min(_LEAST_CHANGES + _CHANGES_A_TOKEN * tokens, _MOST_CHANGES) if course.steps else 0
        """So many changes leave little trace of where it began."""

    def wander(self, changes: int, stream: Stream) -> Course:
        for _ in range(changes):
            self.change(stream)
        return self.course

    def change(self, stream: Stream, is_fair: bool = True) -> bool:
        """Gives whether the course is another now."""
        if not self._anywhere:
            return False
        first, is_exchange = self._step(stream), stream.below(3) > 0
        more = 1 if is_exchange else (0, 0, 0, 1, 1, 2)[stream.below(6)]
        steps = sorted({first, *(self._step_near(first, stream) for _ in range(more))})
        old = self.course
        there = self._attempt(old, steps, is_exchange, lambda _, options: at_random(options, stream))
        if not there or there.slip or there.course.has_the_answers_of(old):
            return False
        if is_fair and not self._is_kept(old, there, steps, is_exchange, stream):
            return False
        self.course = there.course
        return True

    def _step(self, stream: Stream) -> int:
        lot = stream.below(8)
        if lot < 5 and self._held:
            return stream.pick(self._held)
        if lot < 7 and self._loose:
            return one_of_the_last(self._loose, stream) if stream.below(2) else stream.pick(self._loose)
        return stream.pick(self._held) if lot < 7 and self._held else stream.below(self._anywhere)

    def _step_near(self, step: int, stream: Stream) -> int:
        """Steps that are close together mostly deal from the same pile."""
        steps = self._open if step in self._open and stream.below(8) else range(self._anywhere)
        reach = 4 << stream.below(max(1, len(steps).bit_length() - 1))
        at = steps.index(step)
        return stream.pick(steps[max(0, at - reach) : at + reach + 1])

    def _attempt(self, course: Course, steps: list[int], is_exchange: bool, choose: Chooser) -> Attempt | None:
        replay = self.replay
        named = [replay.unknown_things(course, step) if step < course.steps else None for step in steps]
        if any(things is None for things in named):
            return None
        if not is_exchange:
            return replay.attempt(course, dict.fromkeys(steps, AFRESH), choose)
        pairs = ((one, other) for one in named[0] or () for other in named[-1] or ())
        one, other = next((pair for pair in pairs if pair[0][0] is pair[1][0]), (None, None))
        if not one or not other or one == other:
            return None
        trades = {one: other[1], other: one[1]}
        return replay.attempt(course, {step: replay.traded(course, step, trades) for step in steps}, choose, trades)

    def _is_kept(self, old: Course, there: Attempt, steps: list[int], is_exchange: bool, stream: Stream) -> bool:
        new, first = there.course, steps[0]
        if there.halts == (0 if is_exchange else 1) and len(steps) == 1 + is_exchange and new.steps == old.steps:
            back = (1, 1) if is_exchange else (old.rows[first * ROW + WEIGHT], there.chosen[1])
        elif (way := self._attempt(new, steps, is_exchange, _as_in(old))) and way.course.has_the_answers_of(old):
            back = way.chosen
        else:
            return False
        (new_weight, new_total), (old_weight, old_total) = new.chance(first), old.chance(first)
        better = new_weight * old_total * back[0] * there.chosen[1]
        worse = old_weight * new_total * back[1] * there.chosen[0]
        return better >= worse or stream.below(_CERTAIN) * worse < better * _CERTAIN


def _as_in(course: Course) -> Chooser:
    return lambda step, _: course.answer(step) if step < course.steps else None
