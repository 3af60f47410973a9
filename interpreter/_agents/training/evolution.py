"""Improves a plan by evolution strategies. The methods are kernels.

One deal is played twice, with one seat's weights moved by +ε and by -ε. The difference in its reward estimates the
gradient, for the groups of moves that were on offer. The noise holds for a whole game, which is what lets it find a
card that pays only when it is used consistently.
"""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, Floats, below, derive, whole, whole_root
from ..._program.code import OVER
from ..action_groups import ASPECTS, NO_GROUP, ActionGroups
from ..plan import PlanPolicy
from ..reward import TerminalReward
from ..rollout import GameObserver, Rollout
from .plan_space import PlanSpace
from .policy_gradient import UNFINISHED_REWARD

LEARNER = 0
ENDINGS, UNFINISHED, POINTS, SQUARES, MOVES, REWARDS, TOTALS = range(7)
_LARGEST_WEIGHT = 30.0
_BITS_A_DRAW = 60


@dataclass
class OfferObserver(GameObserver):
    """Marks the groups that the learner's seats could choose between."""

    groups: ActionGroups
    seating: Cells
    is_offered: Cells
    moves_made: int = 0

    def on_decision(self, seat: int, moves: Cells, count: int) -> None:
        if self.seating[seat] != LEARNER:
            return
        self.moves_made += 1
        for at in range(count if count > 1 else 0):
            signature = self.groups.signature_of(moves[at])
            for aspect in range(ASPECTS):
                group = self.groups.in_signature(signature, moves[at], aspect)
                if group != NO_GROUP:
                    self.is_offered[group] = 1

    def on_move(self, seat: int, move: int) -> None:
        return


@dataclass
class Evolution:
    """The rollout's policies are the `learner`, and then so many `opponents`. With none it has every seat.

    `weights` are in logits.
    """

    rollout: Rollout
    learner: PlanPolicy
    observer: OfferObserver
    reward: TerminalReward
    space: PlanSpace
    weights: Floats
    moved: Floats
    gradient: Floats
    signs: Cells
    stream: Cells
    totals: Floats
    size: int
    opponents: int
    longest: int
    pairs: int
    noise: float
    decay: float
    rate: float = 0.0

    def improve(self, seed: int, steps: int) -> None:
        for step in range(steps):
            squares = 0.0
            for pair in range(step * self.pairs, (step + 1) * self.pairs):
                difference = self._play_pair(derive(seed, pair), pair) * 1.0
                squares += difference * difference
                for at in range(self.size):
                    if self.observer.is_offered[self.space.groups[at]]:
                        self.gradient[at] += difference * self.signs[at]
            # In units of its own noise, so that a step is as long in any game.
            scale = self.rate / (whole_root(whole(squares)) + 1)
            for at in range(self.size):
                weight = self.weights[at] * (1 - self.decay) + self.gradient[at] * scale
                self.weights[at] = max(-_LARGEST_WEIGHT, min(weight, _LARGEST_WEIGHT))
                self.gradient[at] = 0

    def evaluate(self, seed: int, games: int) -> None:
        self._set_priorities(0.0)
        for game in range(games):
            self.stream[0] = derive(seed, game)
            self.totals[REWARDS] += self._play(derive(seed, game), self._take_seats(game))

    def _play_pair(self, seed: int, pair: int) -> int:
        self.stream[0] = derive(seed, -1)
        bits = 0
        for at in range(self.size):
            if at % _BITS_A_DRAW == 0:
                bits = below(self.stream, 1 << _BITS_A_DRAW)
            self.signs[at] = 2 * (bits & 1) - 1
            self.observer.is_offered[self.space.groups[at]] = 0
            bits >>= 1
        seat = self._take_seats(pair)
        self._set_priorities(self.noise)
        first = self._play(seed, seat)
        self._set_priorities(-self.noise)
        return first - self._play(seed, seat)

    def _take_seats(self, game: int) -> int:
        rollout = self.rollout
        seat = game % rollout.players
        rollout.seat_all(1 + game // rollout.players % self.opponents if self.opponents else LEARNER)
        rollout.seating[seat] = LEARNER
        return seat

    def _set_priorities(self, noise: float) -> None:
        for at in range(self.size):
            self.moved[at] = self.weights[at] + noise * self.signs[at]
        self.space.write_priorities(self.learner.priorities, self.moved)

    def _play(self, seed: int, seat: int) -> int:
        reward, totals = self.reward, self.totals
        self.observer.moves_made = 0
        if self.rollout.play_game(seed, self.longest) != OVER:
            totals[UNFINISHED] += 1
            return UNFINISHED_REWARD
        reward.read(self.rollout.simulator)
        above = (reward.points[seat] - reward.usual) * 1.0
        totals[ENDINGS] += 1
        totals[POINTS] += above
        totals[SQUARES] += above * above
        totals[MOVES] += self.observer.moves_made
        return reward.reward(seat)
