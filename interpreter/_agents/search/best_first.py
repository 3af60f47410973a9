"""Best-first minimax on a value network, over a graph of positions. The methods are kernels.

Each iteration follows the most promising moves to a leaf, evaluates every position that follows from it, and backs the
values up: the best at a decision, and the expectation at a draw. This is Korf and Chickering's search with a bonus for
exploration. Where draws come from a hidden pile, they are leaves, so the search reads no secret.
"""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, below, bit_length, copy_cells, whole_root
from ..._machine.jit.simulator import Simulator
from ..._machine.status import FAILED
from ..._program.code import CHANCE, MANUAL, OVER
from ..policy import Policy
from ..value_network import FloatValueFunction, ValueFunction
from .position_hash import HashedCells

SEAT, COUNT, VALUE, STATUS, SAMPLE, _VISITS, _IS_ON_PATH, _KEY, _NEXT, NODE = range(10)
MOVE, EDGE_VALUE, EDGE_STATUS, EDGE_VISITS, _WEIGHT, _CHILD, EDGE = range(7)
OPEN, EXHAUSTED, WON, DRAWN, LOST = range(5)
"""What is known of a position. An exhausted one has nothing more to search, and the last three are proofs."""
ROOT = 1
BUCKETS = 1 << 12
DEEPEST = 200
MOST_OUTCOMES = 64
SAMPLE_TARGET, SAMPLE_FOR_POINTS, SAMPLE_LENGTH, SAMPLE_FEATURES = range(4)
NO_SAMPLE = -1
_FAILED_VALUE = 1 << 24
_PROOF_BONUS = 1 << 26


@dataclass
class BestFirstSearch(Policy):
    """`graph` has the nodes, each followed by its edges. While `samples` has room, it gets each node's features."""

    simulator: Simulator
    value_function: ValueFunction
    hashed: HashedCells
    graph: Cells
    buckets: Cells
    path: Cells
    moves: Cells
    weights: Cells
    states: Cells
    """The root's state, and that of the node that is being expanded."""
    samples: Cells
    room: int
    reserve: int
    """The most cells that a node can take."""
    budget: int
    """The positions to evaluate for a move."""
    exploration: int
    tolerance: int
    """It picks at random among the moves that are no worse than the best by this much."""
    crosses_draws: bool
    win_settles: bool
    """Whether one winning move proves a position. Where the size of the win counts, it does not."""
    sample_room: int = 0
    samples_end: int = 0
    sample_count: int = 0
    used: int = 0
    evaluations: int = 0

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        if count == 1:
            return moves[0]
        self.reset(seat, moves, count)
        self.run(self.budget)
        return self.graph[self.best_edge(stream) + MOVE]

    def reset(self, seat: int, moves: Cells, count: int) -> None:
        self.used = ROOT
        self.evaluations = 0
        for bucket in range(BUCKETS if self.budget else 0):
            self.buckets[bucket] = 0
        self.value_function.take_the_side_of(seat)
        self.simulator.save(self.states, 0)
        self.simulator.memory[MANUAL] = 1
        key = self.hashed.hash_of(self.simulator.memory)
        copy_cells(self.moves, 0, moves, 0, count)
        self._expand(seat, count, key)
        self.simulator.restore(self.states, 0)

    def run(self, budget: int) -> None:
        """Goes on until it has made so many evaluations, or there is nothing more to search."""
        while self.evaluations < budget and self.can_go_on():
            self.simulator.memory[MANUAL] = 1
            self._iterate()
            self.simulator.restore(self.states, 0)

    def can_go_on(self) -> bool:
        return self.graph[ROOT + STATUS] == OPEN and self.used + self.reserve <= self.room

    def _iterate(self) -> None:
        graph = self.graph
        node = ROOT
        depth = 0
        self.evaluations += 1
        while node:
            graph[node + _IS_ON_PATH] = 1
            graph[node + _VISITS] += 1
            self.path[depth] = node
            depth += 1
            self._update(node)
            if graph[node + STATUS] != OPEN:
                break
            edge = self._select(node)
            graph[edge + EDGE_VISITS] += 1
            node = self._follow(edge, depth)
        for at in range(depth - 1, -1, -1):
            graph[self.path[at] + _IS_ON_PATH] = 0
            self._update(self.path[at])

    def _follow(self, edge: int, depth: int) -> int:
        """Makes the move. Gives the node to go on in, or 0 if the iteration ends here."""
        graph, simulator = self.graph, self.simulator
        seat = simulator.make(graph[edge + MOVE])
        if not graph[edge + _CHILD]:
            key = self.hashed.hash_of(simulator.memory)
            child = self.buckets[key & BUCKETS - 1]
            while child and graph[child + _KEY] != key:
                child = graph[child + _NEXT]
            if not child:
                graph[edge + _CHILD] = self._expand_leaf(edge, seat, key)
                return 0
            graph[edge + _CHILD] = child
        child = graph[edge + _CHILD]
        if graph[child + _IS_ON_PATH] or depth == DEEPEST:  # a repeated position keeps the value that it has
            graph[edge + _CHILD] = 0
            graph[edge + EDGE_STATUS] = EXHAUSTED
            return 0
        return child

    def _expand_leaf(self, edge: int, seat: int, key: int) -> int:
        if seat >= 0:
            return self._expand(seat, self.simulator.list_moves(self.moves), key)
        count = self.simulator.list_outcomes(self.moves, self.weights, MOST_OUTCOMES)
        if count > MOST_OUTCOMES:
            self.graph[edge + EDGE_STATUS] = EXHAUSTED
            return 0
        return self._expand(seat, count, key)

    def _expand(self, seat: int, count: int, key: int) -> int:
        graph, simulator = self.graph, self.simulator
        node = self.used
        self.used += NODE + count * EDGE
        graph[node + SEAT] = seat
        graph[node + COUNT] = count
        graph[node + _VISITS] = 1
        graph[node + _IS_ON_PATH] = 0
        graph[node + _KEY] = key
        graph[node + _NEXT] = self.buckets[key & BUCKETS - 1]
        self.buckets[key & BUCKETS - 1] = node
        simulator.save(self.states, 1)
        graph[node + SAMPLE] = self.add_sample()
        for at in range(count):
            edge = node + NODE + at * EDGE
            graph[edge + MOVE] = self.moves[at]
            graph[edge + _WEIGHT] = self.weights[at]
            graph[edge + EDGE_VISITS] = 0
            graph[edge + _CHILD] = 0
            simulator.restore(self.states, 1)
            self._evaluate(edge, seat, simulator.make(self.moves[at]))
        self.evaluations += count
        self._update(node)
        return node

    def _evaluate(self, edge: int, mover: int, seat: int) -> None:
        graph, values = self.graph, self.value_function
        if seat == FAILED:  # the rules fail there, so it keeps away
            graph[edge + EDGE_VALUE] = -_FAILED_VALUE * values.sign(mover) if mover >= 0 else 0
            graph[edge + EDGE_STATUS] = EXHAUSTED
        elif seat == OVER:
            graph[edge + EDGE_VALUE] = values.terminal_value()
            graph[edge + EDGE_STATUS] = DRAWN - values.outcome()
        else:
            graph[edge + EDGE_VALUE] = values.estimate()
            graph[edge + EDGE_STATUS] = EXHAUSTED if seat == CHANCE and not self.crosses_draws else OPEN

    def add_sample(self) -> int:
        """Of the simulator's position, which it spoils. Gives where the sample starts."""
        start = self.samples_end
        self.sample_count += 1
        if start >= self.sample_room:
            return NO_SAMPLE
        self.value_function.observe()
        network = self.value_function.network
        self.samples[start + SAMPLE_FOR_POINTS] = self.value_function.for_points
        self.samples[start + SAMPLE_LENGTH] = network.position_length
        copy_cells(self.samples, start + SAMPLE_FEATURES, network.position, 0, network.position_length)
        self.samples_end += SAMPLE_FEATURES + network.position_length
        return start

    def _update(self, node: int) -> None:
        """Takes its children's values, which other paths may have changed."""
        graph = self.graph
        for edge in range(node + NODE, node + NODE + graph[node + COUNT] * EDGE, EDGE):
            child = graph[edge + _CHILD]
            if child:
                value = graph[child + VALUE]
                # A result that is further off counts a little less, so that it takes the quickest win.
                graph[edge + EDGE_VALUE] = value if graph[child + STATUS] < WON else value - (value > 0) + (value < 0)
                graph[edge + EDGE_STATUS] = graph[child + STATUS]
        if graph[node + SEAT] == CHANCE:
            self._update_draw(node)
        else:
            self._update_decision(node)

    def _update_draw(self, node: int) -> None:
        graph = self.graph
        total = 0
        weight = 0
        status = graph[node + NODE + EDGE_STATUS]
        for edge in range(node + NODE, node + NODE + graph[node + COUNT] * EDGE, EDGE):
            total += graph[edge + EDGE_VALUE] * graph[edge + _WEIGHT]
            weight += graph[edge + _WEIGHT]
            if graph[edge + EDGE_STATUS] != status:
                status = min(min(status, graph[edge + EDGE_STATUS]), EXHAUSTED)
        graph[node + VALUE] = (total + weight // 2) // weight
        graph[node + STATUS] = status

    def _update_decision(self, node: int) -> None:
        graph = self.graph
        sign = self.value_function.sign(graph[node + SEAT])
        best = node + NODE
        least_known = LOST
        for edge in range(node + NODE, node + NODE + graph[node + COUNT] * EDGE, EDGE):
            least_known = min(least_known, graph[edge + EDGE_STATUS])
            if self.merit(edge, sign) > self.merit(best, sign):
                best = edge
        graph[node + VALUE] = graph[best + EDGE_VALUE]
        is_won = self.win_settles and graph[best + EDGE_STATUS] == DRAWN - sign
        graph[node + STATUS] = graph[best + EDGE_STATUS] if is_won or least_known >= WON else least_known

    def merit(self, edge: int, sign: int) -> int:
        """To the seat that moves. A proved win is better than any estimate, and a proved loss worse."""
        status = self.graph[edge + EDGE_STATUS]
        proof = (DRAWN - status) * _PROOF_BONUS if status >= WON and self.win_settles else 0
        return sign * (self.graph[edge + EDGE_VALUE] + proof)

    def _select(self, node: int) -> int:
        graph = self.graph
        seat = graph[node + SEAT]
        sign = self.value_function.sign(seat)
        reach = self.exploration * whole_root(bit_length(graph[node + _VISITS]) << 16)
        best = 0
        most = FAILED
        for edge in range(node + NODE, node + NODE + graph[node + COUNT] * EDGE, EDGE):
            if graph[edge + EDGE_STATUS] == OPEN:
                visits = graph[edge + EDGE_VISITS] + 1
                if seat == CHANCE:
                    score = (graph[edge + _WEIGHT] << 16) // visits
                else:
                    score = sign * graph[edge + EDGE_VALUE] + reach // whole_root(visits << 16)
                if score > most:
                    best = edge
                    most = score
        return best

    def best_move(self, seed: int) -> int:
        self.path[0] = seed
        return self.graph[self.best_edge(self.path) + MOVE]

    def best_edge(self, stream: Cells) -> int:
        graph = self.graph
        sign = self.value_function.sign(graph[ROOT + SEAT])
        end = ROOT + NODE + graph[ROOT + COUNT] * EDGE
        best = ROOT + NODE
        for edge in range(ROOT + NODE, end, EDGE):
            if self.merit(edge, sign) > self.merit(best, sign):
                best = edge
        least = self.merit(best, sign) - (self.tolerance if graph[best + EDGE_STATUS] < WON else 0)
        # A move that was hardly searched may only look as good.
        visits = graph[best + EDGE_VISITS] // 2 if graph[best + EDGE_STATUS] == OPEN else 0
        ties = 0
        for edge in range(ROOT + NODE, end, EDGE):
            if self.merit(edge, sign) >= least and graph[edge + EDGE_VISITS] >= visits:
                ties += 1
                if not below(stream, ties):
                    best = edge
        return best


@dataclass
class FloatBestFirstSearch(BestFirstSearch):
    value_function: FloatValueFunction
