"""Self-play for a value network: it gives positions, each with the value that it should have. The methods are kernels.

The position after each move that was made gets a λ-return of the values that the later searches found. Each other node
of a search gets its own minimax value, so the search teaches the network all that it has worked out.
"""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, Floats, below, derive, whole
from ..._program.code import CHANCE, MANUAL, OVER
from ..policy import PER_MILLE, Policy
from ..rollout import Rollout
from ..search import best_first
from ..search.best_first import NO_SAMPLE, ROOT, SAMPLE_TARGET, FloatBestFirstSearch

MOST_DECISIONS = 20_000
SAMPLES, ENDINGS, UNFINISHED, POINTS, SQUARES, TOTALS = range(6)
LEARNER, OPPONENT = range(2)
VIEWER, _SAMPLE, _ROOT_VALUE, _WAS_RANDOM, DECISION = range(5)


@dataclass
class SearchingPolicy(Policy):
    """Plays by the search, which writes the samples. `decisions` has a row for each move."""

    search: FloatBestFirstSearch
    decisions: Cells
    epsilon: int = 0
    count: int = 0

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        search, graph, simulator = self.search, self.search.graph, self.search.simulator
        search.reset(seat, moves, count)
        search.run(search.budget)
        node = ROOT
        while node < search.used:
            if graph[node + best_first.SAMPLE] != NO_SAMPLE:
                search.samples[graph[node + best_first.SAMPLE] + SAMPLE_TARGET] = graph[node + best_first.VALUE]
            node += best_first.NODE + graph[node + best_first.COUNT] * best_first.EDGE
        move = graph[search.best_edge(stream) + best_first.MOVE]
        was_random = count > 1 and below(stream, PER_MILLE) < self.epsilon
        if was_random:
            move = moves[below(stream, count)]
        if self.count < MOST_DECISIONS:
            row = self.count * DECISION
            self.decisions[row + VIEWER] = search.value_function.viewer
            self.decisions[row + _ROOT_VALUE] = graph[ROOT + best_first.VALUE]
            self.decisions[row + _WAS_RANDOM] = was_random
            simulator.memory[MANUAL] = 1
            following = simulator.make(move)
            self.decisions[row + _SAMPLE] = search.add_sample() if following >= 0 or following == CHANCE else NO_SAMPLE
            simulator.restore(search.states, 0)
            self.count += 1
        return move


@dataclass
class ValueTargets:
    """The rollout's policies are the `learner`, and then a rival if it has one."""

    rollout: Rollout
    learner: SearchingPolicy
    totals: Floats
    """By shard."""
    returns: Floats
    """By viewer."""
    longest: int
    trace_decay: float
    has_rivals: bool

    def practise(self, seed: int, first: int, end: int, shard: int, start: int, room: int) -> int:
        """Writes samples from `start` on, while they begin within the `room`. Gives where they end."""
        rollout, search = self.rollout, self.learner.search
        search.samples_end = start
        search.sample_room = start + room
        for game in range(first, end):
            rollout.seat_all(OPPONENT if self.has_rivals else LEARNER)
            rollout.seating[game % rollout.players] = LEARNER
            self.learner.count = 0
            count = search.sample_count
            if rollout.play_game(derive(seed, game), self.longest) == OVER:
                self._read_result(shard * TOTALS)
            else:
                self.totals[shard * TOTALS + UNFINISHED] += 1
                for seat in range(rollout.players):
                    self.returns[seat] = 0
            self._set_returns()
            self.totals[shard * TOTALS + SAMPLES] += search.sample_count - count
        return search.samples_end

    def _read_result(self, at: int) -> None:
        values, totals = self.learner.search.value_function, self.totals
        for seat in range(values.players):
            values.viewer = seat
            self.returns[seat] = values.terminal_value()
            margin = values.terminal_margin() * 1.0
            totals[at + ENDINGS] += 1
            totals[at + POINTS] += margin
            totals[at + SQUARES] += margin * margin

    def _set_returns(self) -> None:
        """What follows a random move says nothing of the position before it, so the trace is cut there."""
        decisions, samples = self.learner.decisions, self.learner.search.samples
        for row in range((self.learner.count - 1) * DECISION, -1, -DECISION):
            viewer = decisions[row + VIEWER]
            if decisions[row + _SAMPLE] != NO_SAMPLE:
                samples[decisions[row + _SAMPLE] + SAMPLE_TARGET] = whole(self.returns[viewer])
            decay = 0.0 if decisions[row + _WAS_RANDOM] else self.trace_decay
            self.returns[viewer] = decay * self.returns[viewer] + (1 - decay) * decisions[row + _ROOT_VALUE]
