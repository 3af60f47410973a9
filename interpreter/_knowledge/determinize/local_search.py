"""Local search for one trajectory that matches a history: it plays on at random, and repairs
each divergence it meets.
"""

from __future__ import annotations

import itertools

from ..._base.rng import RandomStream
from ..diff import Change, Shown
from .entities import Entity
from .proposals import Edit, Proposals, differences, pick_recent
from .provenance import ProvenanceTracker, entities_of
from .registers import PICKS_PER_LINE
from .replay import Attempt, Chooser, Divergence, Options, Replay, Trajectory, at_random

MOST_TRIES = 3_000
"""How many edits the search tries at one divergence, without progress, before it gives up."""
_TRIES_AFTER_GIVING_UP = 150
_WORK_OF_A_TRY = 1_000
_TRIES_BEFORE_A_DETOUR = 40
_TRIES_ON_A_DETOUR = 30
_PROPOSALS_BEFORE_A_SIDEWAYS_MOVE = 12
"""After so many proposals the search accepts a sideways move, since progress may take two edits."""


def _by_the_next_lines(replay: Replay, stream: RandomStream, divergence: Divergence | None = None) -> Chooser:
    """Chooses the outcome of a draw that the history's next lines suggest, which saves repairing it.

    Before a divergence that guess may be the very fault, so there it is used only half the time.
    """

    def choose(step: int, options: Options) -> int:
        if divergence and replay.position * PICKS_PER_LINE <= divergence.when and stream.below(2):
            return at_random(options, stream)
        drawn = replay.yield_point.drawn
        observed: list[Entity] = []
        for line in replay.constraints.between(replay.position, replay.goal.end, 2) if drawn else ():
            if isinstance(line, Change):
                observed += itertools.chain(*differences(line.field.type, line.after, line.before))
            elif isinstance(line, Shown):
                observed += entities_of(line.type, line.value)
        values = [value for kind, value in observed if drawn and kind is drawn.item_kind]
        return values[0] if values and values[0] in options else at_random(options, stream)

    return choose


class _Repair:
    def __init__(self, tracker: ProvenanceTracker, stream: RandomStream) -> None:
        self.tracker = tracker
        self.replay = tracker.replay
        self.stream = stream
        self._proposals = 0
        self._work_before = self.replay.work

    @property
    def tries(self) -> int:
        """The edits tried so far. One that takes much work counts as several."""
        return self._proposals + (self.replay.work - self._work_before) // _WORK_OF_A_TRY

    def repaired(self, now: Attempt, patience: int, beyond: Divergence | None = None, detours: int = 2) -> Attempt:
        """Edits the attempt until it gets past `beyond`, or until `patience` tries have made no progress."""
        proposals = None
        last_gain = self.tries
        last_detour = self.tries
        while now.divergence and self.tries - last_gain < patience and not (beyond and now.progress > beyond.progress):
            self._proposals += 1
            proposals = proposals or Proposals(
                self.replay, now.trajectory, now.divergence, self.tracker.context(now.trajectory, now.divergence)
            )
            # The wrong answer may be an early one, so that repairing it breaks something else at first.
            is_a_detour = detours > 0 and self.tries - last_detour > _TRIES_BEFORE_A_DETOUR
            other = self._detour(now, proposals) if is_a_detour else self._tried(now, proposals.propose(self.stream))
            if other and is_a_detour:
                other = self.repaired(other, _TRIES_ON_A_DETOUR * detours, now.divergence, detours - 1)
                last_detour = self.tries
            if not other or other.progress < now.progress:
                continue
            if other.progress > now.progress:
                last_gain = last_detour = self.tries
            elif not (is_a_detour or now.divergence.move or proposals.count > _PROPOSALS_BEFORE_A_SIDEWAYS_MOVE):
                continue
            now = other
            proposals = None
        return now

    def _detour(self, now: Attempt, proposals: Proposals) -> Attempt | None:
        """Escapes a local optimum: makes one distant edit, or restarts from an earlier step."""
        if self.stream.below(4) or not proposals.steps:
            return self._tried(now, proposals.propose_distant(self.stream))
        return self.replay.attempt(
            now.trajectory.until(pick_recent(range(proposals.steps), self.stream)), {}, self._chooser(now)
        )

    def _chooser(self, now: Attempt) -> Chooser:
        return _by_the_next_lines(self.replay, self.stream, now.divergence)

    def _tried(self, now: Attempt, edit: Edit) -> Attempt | None:
        answers = {step: answer for step, answer in edit.answers.items() if answer != now.trajectory.answer(step)}
        return self.replay.attempt(now.trajectory, answers, self._chooser(now), edit.swaps) if answers else None


class LocalSearch:
    """One search, which goes on as the history grows.

    If `divergence` is set, `trajectory` is the one that got furthest.
    """

    def __init__(self, tracker: ProvenanceTracker, trajectory: Trajectory) -> None:
        self.replay = tracker.replay
        self.tracker = tracker
        self.trajectory = trajectory
        self.divergence: Divergence | None = None
        self.end = -1
        """The end of the last goal."""

    def copy(self) -> LocalSearch:
        other = LocalSearch(self.tracker.copy(), self.trajectory)
        other.divergence = self.divergence
        other.end = self.end
        return other

    def extend(self, stream: RandomStream) -> None:
        """Extends the trajectory to the replay's goal."""
        replay = self.replay
        self.end = self.replay.goal.end
        first = replay.attempt(self._before_open_secrets(), {}, _by_the_next_lines(replay, stream))
        assert first
        best = _Repair(self.tracker, stream).repaired(first, _TRIES_AFTER_GIVING_UP if self.divergence else MOST_TRIES)
        self.trajectory = best.trajectory
        self.divergence = best.divergence
        if not self.divergence:
            self.tracker.advance_to(self.trajectory, self.trajectory.steps)

    def _before_open_secrets(self) -> Trajectory:
        """The trajectory without its last secret picks. They were guesses, and may have been revealed since."""
        trajectory = self.trajectory
        viewer = self.replay.constraints.viewer
        step = first = min(trajectory.steps, self.divergence.step) if self.divergence else trajectory.steps
        while step:
            yield_point, seat = self.replay.asked(trajectory, step := step - 1)
            if not (yield_point.secret or yield_point.apart):
                break
            if seat != viewer:
                first = step
                if not trajectory.when(step) % PICKS_PER_LINE:
                    break
        return trajectory.until(first)
