"""Self-play for a policy network, and the gradient of its loss. The methods are kernels.

The method is policy gradient, with the first network as a baseline. A game's decisions are written in a trajectory: the
seat, the reward that it expected, and the position's features; then, for some moves, their coefficients in the gradient
of the log-probability and of the entropy, and their features.
"""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, Floats, below, copy_cells, derive, whole
from ..._machine.jit.simulator import SCORE, Simulator
from ..._machine.status import FAILED
from ..._program.code import OVER
from ..features.writer import MOST_FEATURES
from ..network import LOGIT_SCALE
from ..policy import Policy
from ..policy_network import FloatNetworkPolicy
from ..reward import ONE, POINT, TerminalReward
from ..rollout import GameObserver, Rollout
from .backpropagation import Backpropagation

TRAJECTORY_CELLS = 3 << 20
MOST_DECISIONS = 20_000
DECISIONS, ENDINGS, UNFINISHED, POINTS, SQUARES, TOTALS = range(6)
LEARNER, OPPONENT, CLUMSY_OPPONENT = range(3)
UNFINISHED_REWARD = -2 * LOGIT_SCALE
_SEAT, _EXPECTED, _LENGTH, _KEPT, _POSITION = range(5)
_SIZE, _OF_LOG_PROBABILITY, _OF_ENTROPY, _ROWS = range(4)
_MOST_MOVES = 256
"""Of more, it looks at so many while it learns."""
_LAST_START = TRAJECTORY_CELLS - (_MOST_MOVES + 1) * (MOST_FEATURES + _ROWS + 1)
_LEAST_SHARE = ONE // 16
"""A rarer move is kept by chance, as if it had this share."""
_MANY_MOVES = 16
_ENTROPY_AMONG_MANY = 4
"""Copies of one bot share a board out among themselves, the same way in every game, unless they keep varying."""
_CURIOSITY = LOGIT_SCALE // 2
"""Entropy no longer pulls at a move that is never made. So one move, picked blindly, is also pushed a little."""


@dataclass
class RecordingPolicy(Policy):
    """Plays by the network, and writes the trajectory. `decisions` has where each starts."""

    policy: FloatNetworkPolicy
    trajectory: Cells
    decisions: Cells
    end: int = 0
    count: int = 0

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        if count == 1 or self.end > _LAST_START or self.count == MOST_DECISIONS:
            return self.policy.choose(seat, moves, count, stream)
        while count > _MOST_MOVES:
            dropped = below(stream, count)
            count -= 1
            moves[dropped] = moves[count]
        policy, network, trajectory, start = self.policy, self.policy.network, self.trajectory, self.end
        policy.observe()
        trajectory[start + _SEAT] = seat
        trajectory[start + _EXPECTED] = network.value()
        trajectory[start + _LENGTH] = network.position_length
        copy_cells(trajectory, start + _POSITION, network.position, 0, network.position_length)
        first = start + _POSITION + network.position_length
        at = first
        for move in range(count):
            policy.logits[move] = policy.logit(seat, moves[move])
            length = policy.list_end - policy.list_start()
            trajectory[at + _SIZE] = _ROWS + length
            copy_cells(trajectory, at + _ROWS, policy.simulator.masked, policy.list_start(), length)
            at += _ROWS + length
        chosen = policy.sample(count, stream)
        trajectory[start + _KEPT] = self._keep_some(first, count, chosen, stream)
        self.decisions[self.count] = start
        self.count += 1
        return moves[chosen]

    def _keep_some(self, first: int, count: int, chosen: int, stream: Cells) -> int:
        policy, trajectory = self.policy, self.trajectory
        mean = 0
        for move in range(count):
            mean += policy.weights[move] * policy.logits[move]
        mean //= policy.total_weight
        breadth = _ENTROPY_AMONG_MANY if count > _MANY_MOVES else 1
        overlooked = below(stream, count)
        at = first
        kept = 0
        self.end = first
        for move in range(count):
            share = policy.weights[move] * ONE // policy.total_weight
            size = trajectory[at + _SIZE]
            if share < _LEAST_SHARE:
                share = _LEAST_SHARE if below(stream, _LEAST_SHARE) < share else 0
            if share or move == chosen or move == overlooked:  # noqa: SIM109
                curiosity = _CURIOSITY * ((ONE if move == overlooked else 0) - share)
                trajectory[at + _OF_LOG_PROBABILITY] = (ONE if move == chosen else 0) - share
                trajectory[at + _OF_ENTROPY] = breadth * share * (mean - policy.logits[move]) + curiosity
                copy_cells(trajectory, self.end, trajectory, at, size)
                self.end += size
                kept += 1
            at += size
        return kept


@dataclass
class BestScoreObserver(GameObserver):
    """Keeps the best score that a game has had so far, if it `is_on`."""

    simulator: Simulator
    sign: int
    is_on: bool = False
    best: int = FAILED

    def on_decision(self, seat: int, moves: Cells, count: int) -> None:
        score = self.simulator.ask(SCORE, seat) if self.is_on else FAILED
        if score != FAILED:
            self.best = max(self.best, score * self.sign)

    def on_move(self, seat: int, move: int) -> None:
        return


@dataclass
class PolicyGradient:
    """The rollout's policies are the `learner`, an opponent, and that opponent with many random moves."""

    rollout: Rollout
    learner: RecordingPolicy
    observer: BestScoreObserver
    reward: TerminalReward
    backpropagation: Backpropagation
    stream: Cells
    totals: Floats
    """By shard."""
    returns: Floats
    """By seat: the λ-return from its next decision on."""
    longest: int
    trace_decay: float
    has_rivals: bool
    has_one_side: bool
    entropy: float = 0.0
    forgiveness: float = 0.0
    """The share of a fall from the best score that does not count."""

    def practise(self, seed: int, first: int, end: int, shard: int) -> None:
        self.backpropagation.shard_start = shard * self.backpropagation.stride
        for game in range(first, end):
            self.stream[0] = derive(seed, 2 * game)
            self._take_seats(game)
            self.learner.end = 0
            self.learner.count = 0
            self.observer.best = FAILED
            is_finished = self.rollout.play_game(derive(seed, 2 * game + 1), self.longest) == OVER
            self._read_result(shard * TOTALS, is_finished)
            for at in range(self.learner.count - 1, -1, -1):
                self._learn_from(self.learner.decisions[at])

    def _take_seats(self, game: int) -> None:
        """Two games in five have opponents in some seats, and in one of those they often slip.

        Copies of one bot come to rely on each other's habits, which no other player shares.
        """
        rollout = self.rollout
        if self.has_rivals:
            rollout.seat_all(OPPONENT)
            rollout.seating[game % rollout.players] = LEARNER
        elif game % 5 < 3 or self.has_one_side:
            rollout.seat_all(LEARNER)
        else:
            for seat in range(rollout.players):
                rollout.seating[seat] = below(self.stream, 2) * (OPPONENT if game % 5 == 3 else CLUMSY_OPPONENT)
            rollout.seating[below(self.stream, rollout.players)] = LEARNER

    def _read_result(self, at: int, is_finished: bool) -> None:
        reward, totals = self.reward, self.totals
        totals[at + DECISIONS] += self.learner.count
        totals[at + UNFINISHED] += not is_finished
        if is_finished:
            reward.read(self.rollout.simulator)
        for seat in range(reward.players):
            if self.observer.best != FAILED:
                final = self.rollout.simulator.memory[reward.scores_at + seat] * reward.sign
                fall = max(0, self.observer.best - final) * POINT * (reward.players if reward.has_teams else 1)
                reward.points[seat] += whole(self.forgiveness * fall)
            self.returns[seat] = reward.reward(seat) if is_finished else UNFINISHED_REWARD
            if is_finished:
                above = (reward.points[seat] - reward.usual) * 1.0
                totals[at + ENDINGS] += 1
                totals[at + POINTS] += above
                totals[at + SQUARES] += above * above

    def _learn_from(self, start: int) -> None:
        trajectory, backpropagation = self.learner.trajectory, self.backpropagation
        seat = trajectory[start + _SEAT]
        expected = trajectory[start + _EXPECTED]
        advantage = self.returns[seat] - expected
        self.returns[seat] = expected + self.trace_decay * advantage
        backpropagation.network.set_position(trajectory, start + _POSITION, trajectory[start + _LENGTH])
        backpropagation.add_value(advantage / LOGIT_SCALE)
        at = start + _POSITION + trajectory[start + _LENGTH]
        for _ in range(trajectory[start + _KEPT]):
            weight = advantage * trajectory[at + _OF_LOG_PROBABILITY] + self.entropy * trajectory[at + _OF_ENTROPY]
            backpropagation.add_logit(trajectory, at + _ROWS, at + trajectory[at + _SIZE], weight / (LOGIT_SCALE * ONE))
            at += trajectory[at + _SIZE]
        backpropagation.finish_position()
