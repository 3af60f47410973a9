"""Metropolis-Hastings over the trajectories that match a history: it visits each as often as it is likely.

A proposal is accepted by the ratio of the new trajectory's probability to the old one's, times the ratio of the
probability of the reverse proposal to that of the forward one.
"""

from ..._base.rng import RandomStream
from .proposals import pick_recent
from .provenance import Token
from .registers import ROW, WEIGHT
from .replay import RESAMPLE, Attempt, Chooser, Replay, Trajectory, at_random

_LEAST_CHANGES = 30
_CHANGES_PER_TOKEN = 8
_MOST_CHANGES = 600
_CERTAIN = 1 << 62


class MarkovChain:
    """Proposals mostly change the steps of `held` and `loose`. Those lists stay fixed, or the ratios would be wrong."""

    def __init__(self, replay: Replay, trajectory: Trajectory, held: list[Token], loose: list[Token]) -> None:
        self.replay = replay
        self.trajectory = trajectory
        self._held = sorted({step for token in held for step in token.steps})
        self._loose = sorted({step for token in loose for step in token.steps})
        self._open = sorted({*self._held, *self._loose})
        self._anywhere = trajectory.steps + trajectory.steps // 4
        tokens = len(self._held) + min(len(self._loose), _LEAST_CHANGES)
        self.burn_in = min(_LEAST_CHANGES + _CHANGES_PER_TOKEN * tokens, _MOST_CHANGES) if trajectory.steps else 0
        """The burn-in: after so many steps, the trajectory depends little on where the chain began."""

    def run(self, changes: int, stream: RandomStream) -> Trajectory:
        for _ in range(changes):
            self.change(stream)
        return self.trajectory

    def change(self, stream: RandomStream, is_fair: bool = True) -> bool:
        """Takes one step, and returns whether the trajectory changed. Without `is_fair` it accepts every match."""
        if not self._anywhere:
            return False
        first = self._step(stream)
        is_swap = stream.below(3) > 0
        more = 1 if is_swap else (0, 0, 0, 1, 1, 2)[stream.below(6)]
        steps = sorted({first, *(self._step_near(first, stream) for _ in range(more))})
        old = self.trajectory
        proposal = self._attempt(old, steps, is_swap, lambda _, options: at_random(options, stream))
        if not proposal or proposal.divergence or proposal.trajectory.has_the_answers_of(old):
            return False
        if is_fair and not self._is_accepted(old, proposal, steps, is_swap, stream):
            return False
        self.trajectory = proposal.trajectory
        return True

    def _step(self, stream: RandomStream) -> int:
        lot = stream.below(8)
        if lot < 5 and self._held:
            return stream.pick(self._held)
        if lot < 7 and self._loose:
            return pick_recent(self._loose, stream) if stream.below(2) else stream.pick(self._loose)
        return stream.pick(self._held) if lot < 7 and self._held else stream.below(self._anywhere)

    def _step_near(self, step: int, stream: RandomStream) -> int:
        """Steps that are close together mostly deal from the same pile."""
        steps = self._open if step in self._open and stream.below(8) else range(self._anywhere)
        reach = 4 << stream.below(max(1, len(steps).bit_length() - 1))
        at = steps.index(step)
        return stream.pick(steps[max(0, at - reach) : at + reach + 1])

    def _attempt(self, trajectory: Trajectory, steps: list[int], is_swap: bool, choose: Chooser) -> Attempt | None:
        replay = self.replay
        named = [replay.hidden_entities(trajectory, step) if step < trajectory.steps else None for step in steps]
        if any(entities is None for entities in named):
            return None
        if not is_swap:
            return replay.attempt(trajectory, dict.fromkeys(steps, RESAMPLE), choose)
        pairs = ((one, other) for one in named[0] or () for other in named[-1] or ())
        one, other = next((pair for pair in pairs if pair[0][0] is pair[1][0]), (None, None))
        if not one or not other or one == other:
            return None
        swaps = {one: other[1], other: one[1]}
        return replay.attempt(
            trajectory, {step: replay.swapped(trajectory, step, swaps) for step in steps}, choose, swaps
        )

    def _is_accepted(
        self, old: Trajectory, proposal: Attempt, steps: list[int], is_swap: bool, stream: RandomStream
    ) -> bool:
        new = proposal.trajectory
        first = steps[0]
        # If nothing else had to change, the reverse proposal's probability is known without a replay.
        is_simple = (proposal.halts, len(steps)) == ((0, 2) if is_swap else (1, 1))
        if is_simple and new.steps == old.steps:
            reverse = (1, 1) if is_swap else (old.rows[first * ROW + WEIGHT], proposal.chosen[1])
        elif (way := self._attempt(new, steps, is_swap, _as_in(old))) and way.trajectory.has_the_answers_of(old):
            reverse = way.chosen
        else:
            return False
        new_weight, new_total = new.probability(first)
        old_weight, old_total = old.probability(first)
        numerator = new_weight * old_total * reverse[0] * proposal.chosen[1]
        denominator = old_weight * new_total * reverse[1] * proposal.chosen[0]
        return numerator >= denominator or stream.below(_CERTAIN) * denominator < numerator * _CERTAIN


def _as_in(trajectory: Trajectory) -> Chooser:
    return lambda step, _: trajectory.answer(step) if step < trajectory.steps else None
