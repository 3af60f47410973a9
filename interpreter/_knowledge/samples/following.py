"""Keeps a trail in step with a course that is being changed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..._base.diagnostics import RulesError
from ..._machine.batch import Offers
from ..._machine.python.engine import PythonEngine
from ..._program import code as ir
from ..._program import notes
from ..eyes import Change, Eyes, Shown
from ..sight import Watched
from .cells import PICKS_A_LINE
from .replay import STEPS_A_MARK, Course, Replay, Slip
from .trail import Token, Trail


class Scene(NamedTuple):
    """The step that went wrong, and what the seat saw of it from the slip on.

    `moved` has the tokens that it moved or named. Of those `everywhere` the latest are last. `read` finds those that
    it looked at, and `offers` are those of the decision at which it ended.
    """

    lines: list[Change | Shown]
    moved: list[Token]
    everywhere: list[Token]
    read: Callable[[], list[Token]]
    offers: Offers


@dataclass
class Following:
    """`engine` is a traced one."""

    replay: Replay
    engine: PythonEngine
    trail: Trail
    _earlier: list[Trail] = field(default_factory=list)
    """At every so many steps."""
    _course: Course | None = None
    """The one that the trail was last brought in step with."""

    def copy(self) -> Following:
        return replace(self, trail=self.trail.copy(), _earlier=self._earlier[:])

    def go_back(self, step: int) -> None:
        del self._earlier[step // STEPS_A_MARK + 1 :]
        self.trail = self._earlier.pop().copy() if self._earlier else Trail(self.replay.sight, self.trail.viewer)

    def reach(self, course: Course, step: int) -> Trail:
        """The trail before a step. Things mostly go the same ways under other names, so it is seldom followed again."""
        replay, changed = self.replay, self._first_change(course)
        if self.trail.step > step or not self._asks_the_same(course):
            self.go_back(min(step, changed))
        memory = self._renamed(course)
        if not self.trail.fits(memory) and changed < self.trail.step:
            self.go_back(changed)
            self.trail.fits(memory := self._renamed(course))
        trail, self._course = self.trail, course
        trail.go_on_in(memory)
        while trail.step < step:
            if trail.step == len(self._earlier) * STEPS_A_MARK:
                self._earlier.append(trail.copy())
            answer = course.answer(trail.step)
            trail.before_step(answer, replay.unknown_things(course, trail.step))
            self.engine.resume(memory, answer, trail.hear)
        return trail

    def _first_change(self, course: Course) -> int:
        pairs = zip(self._course.answers if self._course else (), course.answers, strict=False)
        return next((step for step, (old, new) in enumerate(pairs) if old != new), self.trail.step)

    def _asks_the_same(self, course: Course) -> bool:
        return not self._course or self._course.questions(self.trail.step) == course.questions(self.trail.step)

    def _renamed(self, course: Course) -> list[int]:
        """Gives each token the name that its last answer has now. Gives the memory at the trail's step."""

        def renamed(token: Token) -> Token:
            if not token.steps or course.answer(token.steps[-1]) == token.answer:
                return token
            named = self.replay.unknown_things(course, token.steps[-1]) or []
            alike = [thing for thing in named if thing[0] is token.thing[0]]
            thing = token.thing if token.thing in alike or not alike else alike[0]
            return token._replace(thing=thing, answer=course.answer(token.steps[-1]))

        trail = self.trail
        trail.held = {place: tuple(map(renamed, tokens)) for place, tokens in trail.held.items()}
        trail.loose = list(map(renamed, trail.loose))
        return self.replay.memory_at(course, trail.step)

    def scene(self, course: Course, slip: Slip) -> Scene:
        replay, sight = self.replay, self.replay.sight
        # A question that should not be asked is the fault of the step before.
        step = slip.step if slip.is_after or slip.move else max(0, slip.step - 1)
        is_played = step < slip.step + slip.is_after
        before = self.reach(course, step)
        trail, start = before.copy(), replay.memory_at(course, step)
        eyes, lines = Eyes(sight, trail.viewer, memory := start[:]), list[Change | Shown]()

        def hear(note: ir.Note, told: list[Any]) -> None:
            trail.hear(note, told)
            if isinstance(topic := note.topic, notes.Changes):
                eyes.touch(topic.field, told[0])
                return
            lines.extend(eyes.changes())
            if isinstance(topic, notes.Shows) and (shown := eyes.shown(None, topic.type, *told)):
                lines.append(shown)

        def read() -> list[Token]:
            watched, engine = Watched(start), sight.machine.python
            with suppress(RulesError):
                engine.resume(watched, course.answer(step)) if is_played else engine.offers(watched)
            places = [place for place in before.held | trail.held if watched.has_read(sight.program.layout, *place)]
            return trail.tokens(places) + before.tokens(places)

        offers: Offers = ()
        with suppress(RulesError):
            if is_played:
                trail.go_on_in(memory)
                trail.before_step(course.answer(step), replay.unknown_things(course, step))
                offers = self.engine.resume(memory, course.answer(step), hear)
                lines += eyes.changes()
                del lines[: self._lines_that_matched(course, step, slip)]
            else:
                offers = sight.machine.python.offers(memory)
        moved, loose = ([token for token in tokens if token.steps] for tokens in (trail.moved, trail.loose))
        return Scene(lines, moved, trail.tokens() + loose, read, offers if memory[ir.SEAT] >= 0 else ())

    def _lines_that_matched(self, course: Course, step: int, slip: Slip) -> int:
        clues = self.replay.clues
        first, last = (clues.index_at(when // PICKS_A_LINE) for when in (course.when(step), slip.when))
        return sum(isinstance(line, Change | Shown) for line in clues.lines[first:last])
