"""UCT with progressive widening, on information sets (IS-MCTS), and with a solver. The methods are kernels.

Each simulation plays in one determinization. The nth visit to every first move has the same determinization and the
same draws, so that the moves are compared on common random numbers. A node stands for what the seat to move knows: the
moves so far as it saw them, and its view. In a deterministic game of perfect information a node is a position, however
it was reached, and results are proved.

`cells` has the nodes, each followed by its edges, and the proofs: each seat's share of the win, and its lead.
"""

from dataclasses import dataclass

from ..._machine.jit.intrinsics import Cells, below, bit_length, copy_cells, derive, whole_root
from ..._machine.jit.simulator import PUBLIC_MOVE, VIEW_HASH, Simulator
from ..._machine.status import FAILED
from ..network import LOGIT_SCALE
from ..reward import ONE, TerminalReward
from .evaluator import Evaluator
from .position_hash import HashedCells

SEAT, _COUNT, TRIED, _NODE_VISITS, NODE_PROOF, _KEY, _NEXT, NODE = range(8)
MOVE, _PRIOR, VISITS, _WINS, _LEADS, MEAN_WIN, _MEAN_LEAD, _BONUS_SCALE, _CHILD, PROOF, EDGE = range(11)
BUCKETS = 1 << 15
DEEPEST = 256
ROOT = 1
NO_PRIORS, RANKED_PRIORS, LOGIT_PRIORS = range(3)
_FAILURES_TO_GIVE_UP = 6
_PENALTY_A_NAT = ONE // 32
_PENALTY_OF_AN_UNLIKELY_MOVE = 4 * _PENALTY_A_NAT
_LN_2 = 45_426
"""Out of ONE."""


@dataclass
class Uct:
    simulator: Simulator
    reward: TerminalReward
    evaluator: Evaluator
    hashed: HashedCells
    cells: Cells
    buckets: Cells
    moves: Cells
    path: Cells
    """A node and an edge for each move of the simulation."""
    histories: Cells
    """By seat: a hash of the simulation's moves, as it saw them."""
    stream: Cells
    room: int
    reserve: int
    """The most cells that a simulation can take."""
    is_deterministic: bool
    priors: int
    """Ranked priors only order the moves. Logits also count against the unlikely ones."""
    counts_leads: bool
    win_weight: int
    exploration: int
    expands_at: int
    widening: int
    """With more visits, a node tries more of its moves, by so many sixths of their root. With 0 it tries all."""
    used: int = 0
    determinizations: int = 0
    seed: int = 0
    simulations: int = 0
    failures: int = 0
    lowest_lead: int = 0
    highest_lead: int = 0
    per_lead: int = 0
    is_settled: int = 0

    def reset(self, seed: int, count: int) -> None:
        """`moves` has the seat's own."""
        self.used = ROOT
        self.simulations = 0
        self.failures = 0
        self.is_settled = 0
        self.lowest_lead = 0
        self.highest_lead = -1
        self.per_lead = 0
        self.seed = seed
        self.stream[0] = derive(seed, -1)
        for bucket in range(BUCKETS):
            self.buckets[bucket] = 0
        self.simulator.start(0, seed)
        self._new_node(self.simulator.offer(), count)
        if self.priors == LOGIT_PRIORS and not self.is_deterministic:
            likely = 0
            for edge in range(ROOT + NODE, self.used, EDGE):
                likely += self.cells[edge + _PRIOR] > -_PENALTY_OF_AN_UNLIKELY_MOVE
            self.is_settled = likely == 1

    def run(self, simulations: int, may_fill: int) -> None:
        """Unless it `may_fill` its cells, it stops when it needs more."""
        while self.simulations < simulations and not self.is_settled:
            if self.used + self.reserve > self.room and not may_fill:
                return
            self.simulations += 1
            if not self._simulate():  # the rules may fail in one game
                self.seed = derive(self.seed, -2)
                self.failures += 1
                self.is_settled = self.failures >= _FAILURES_TO_GIVE_UP + self.cells[ROOT + _NODE_VISITS]

    def _simulate(self) -> bool:
        cells, simulator = self.cells, self.simulator
        node = ROOT
        edge = self._select(node)
        visit = self.simulations if self.is_deterministic else cells[edge + VISITS]
        seed = derive(self.seed, visit)
        simulator.start((visit + self.failures) % self.determinizations, seed)
        for other in range(self.reward.players):
            self.histories[other] = other
        depth = 0
        seat = 0
        used = self.used
        while True:
            self.path[depth] = node
            self.path[depth + 1] = edge
            depth += 2
            if cells[edge + PROOF]:
                break
            goes_on = cells[edge + VISITS] >= self.expands_at and depth < 2 * DEEPEST
            if goes_on and not self.is_deterministic:
                self._tell(cells[node + SEAT], cells[edge + MOVE])
            seat = simulator.make(cells[edge + MOVE])
            if seat < 0 or not (goes_on or self.is_deterministic and depth < 2 * DEEPEST):
                break
            node = self._child(edge, seat, goes_on and self.used == used and used + self.reserve <= self.room)
            if node and cells[node + NODE_PROOF]:
                self._prove(depth, cells[node + NODE_PROOF])
                break
            if not (node and goes_on) or self.is_deterministic and self._is_on_the_path(node, depth):
                break
            edge = self._select(node)
        if seat == FAILED:
            return False
        if seat < 0 and self.is_deterministic and self.used + 2 * self.reward.players <= self.room:
            self._prove(depth, self._new_proof())
        if cells[edge + PROOF]:
            self._recall(cells[edge + PROOF])
        elif not self.evaluator.evaluate(seat, derive(seed, 0)):
            return False
        self._backpropagate(depth)
        return True

    def _is_on_the_path(self, node: int, depth: int) -> bool:
        for at in range(0, depth, 2):  # noqa: SIM110
            if self.path[at] == node:
                return True
        return False

    def _tell(self, mover: int, move: int) -> None:
        public = self.simulator.ask(PUBLIC_MOVE, move)
        for seat in range(self.reward.players):
            self.histories[seat] = derive(self.histories[seat], move if seat == mover else max(0, public))

    def _child(self, edge: int, seat: int, may_add: bool) -> int:
        """Gives 0 if there is none."""
        cells, simulator = self.cells, self.simulator
        if cells[edge + _CHILD]:
            return cells[edge + _CHILD]
        count = simulator.list_moves(self.moves)
        if self.is_deterministic:
            key = self.hashed.hash_of(simulator.memory)
        else:
            key = derive(self.histories[seat], max(0, simulator.ask(VIEW_HASH, seat)))
            for at in range(count):
                key = derive(key, self.moves[at])
        node = self.buckets[key & BUCKETS - 1]
        while node and cells[node + _KEY] != key:
            node = cells[node + _NEXT]
        if may_add and not node:
            node = self._new_node(seat, count)
            cells[node + _KEY] = key
            cells[node + _NEXT] = self.buckets[key & BUCKETS - 1]
            self.buckets[key & BUCKETS - 1] = node
        if self.is_deterministic:
            cells[edge + _CHILD] = node
        return node

    def _new_node(self, seat: int, count: int) -> int:
        cells = self.cells
        node = self.used
        self.used += NODE + count * EDGE
        for field in range(NODE):
            cells[node + field] = 0
        cells[node + SEAT] = seat
        cells[node + _COUNT] = count
        for at in range(count):
            cells[node + NODE + at * EDGE + MOVE] = self.moves[at]
            cells[node + NODE + at * EDGE + _PRIOR] = 0
        if self.priors != NO_PRIORS and count > 1:
            self._set_priors(seat, node + NODE, count)
        return node

    def _set_priors(self, seat: int, first: int, count: int) -> None:
        self.evaluator.compute_priors(seat, self.moves, count)
        priors = self.evaluator.priors
        best = priors[0]
        for at in range(count):
            best = max(best, priors[at])
        for at in range(count):
            prior = priors[at]
            if self.priors == LOGIT_PRIORS:
                prior = (prior - best) * _PENALTY_A_NAT // LOGIT_SCALE
            self.cells[first + at * EDGE + _PRIOR] = prior

    def _select(self, node: int) -> int:
        cells = self.cells
        seat = cells[node + SEAT]
        tried = cells[node + TRIED]
        visits = cells[node + _NODE_VISITS]
        has_more = tried < cells[node + _COUNT]
        if has_more and (not self.widening or tried < 2 + whole_root(visits) * self.widening // 6):
            return self._try_another(node)
        exploration_bonus = self.exploration * whole_root(bit_length(visits) * _LN_2) >> 8
        best = node + NODE
        most = FAILED
        for edge in range(node + NODE, node + NODE + tried * EDGE, EDGE):
            if cells[edge + PROOF]:
                value = cells[cells[edge + PROOF] + seat] or FAILED
            else:
                value = self._mean(edge) + (
                    (exploration_bonus + cells[edge + _PRIOR]) * cells[edge + _BONUS_SCALE] >> 16
                )
            if value > most:
                best = edge
                most = value
        return self._try_another(node) if has_more and most == FAILED else best

    def _mean(self, edge: int) -> int:
        for_leading = (self.cells[edge + _MEAN_LEAD] - self.lowest_lead) * self.per_lead >> 24
        return (self.cells[edge + MEAN_WIN] * self.win_weight >> 16) + for_leading

    def _try_another(self, node: int) -> int:
        """The move with the greatest prior among those not yet tried; of equals, one at random."""
        cells = self.cells
        left = cells[node + _COUNT] - cells[node + TRIED]
        edge = node + NODE + cells[node + TRIED] * EDGE
        chosen = edge
        if self.priors == NO_PRIORS:
            chosen += below(self.stream, left) * EDGE
        else:
            ties = 0
            for other in range(edge, edge + left * EDGE, EDGE):
                if cells[other + _PRIOR] > cells[chosen + _PRIOR]:
                    ties = 0
                if cells[other + _PRIOR] >= cells[chosen + _PRIOR]:
                    ties += 1
                    chosen = chosen if below(self.stream, ties) else other
        move = cells[chosen + MOVE]
        prior = cells[chosen + _PRIOR]
        cells[chosen + MOVE] = cells[edge + MOVE]
        cells[chosen + _PRIOR] = cells[edge + _PRIOR]
        cells[edge + MOVE] = move
        cells[edge + _PRIOR] = prior if self.priors == LOGIT_PRIORS else 0
        for field in range(VISITS, EDGE):
            cells[edge + field] = 0
        cells[node + TRIED] += 1
        return edge

    def _backpropagate(self, depth: int) -> None:
        cells, reward = self.cells, self.reward
        for at in range(0, depth, 2):
            node = self.path[at]
            edge = self.path[at + 1]
            seat = cells[node + SEAT]
            visits = cells[edge + VISITS] + 1
            self._widen_leads_to(reward.lead[seat])
            cells[node + _NODE_VISITS] += 1
            cells[edge + VISITS] = visits
            cells[edge + _WINS] += reward.won[seat]
            cells[edge + _LEADS] += reward.lead[seat]
            cells[edge + MEAN_WIN] = cells[edge + _WINS] // visits
            cells[edge + _MEAN_LEAD] = cells[edge + _LEADS] // visits
            cells[edge + _BONUS_SCALE] = whole_root(ONE * ONE // visits)

    def _widen_leads_to(self, lead: int) -> None:
        """Leads count as shares of the widest range that this search has met."""
        if self.highest_lead < self.lowest_lead:
            self.lowest_lead = lead
            self.highest_lead = lead
        elif lead < self.lowest_lead or lead > self.highest_lead:
            self.lowest_lead = min(self.lowest_lead, lead)
            self.highest_lead = max(self.highest_lead, lead)
            self.per_lead = (ONE - self.win_weight << 24) // (self.highest_lead - self.lowest_lead)

    def _recall(self, proof: int) -> None:
        for seat in range(self.reward.players):
            self.reward.won[seat] = self.cells[proof + seat]
            self.reward.lead[seat] = self.cells[proof + self.reward.players + seat]

    def _new_proof(self) -> int:
        """Of the game that has just ended."""
        players = self.reward.players
        proof = self.used
        self.used += 2 * players
        self.reward.read(self.simulator)
        copy_cells(self.cells, proof, self.reward.won, 0, players)
        for seat in range(players):
            self.cells[proof + players + seat] = self.reward.lead[seat] if self.counts_leads else 0
        return proof

    def _prove(self, depth: int, proof: int) -> None:
        """Proves the last edge of the path. A node is proved by one winning move, or by all its moves."""
        cells = self.cells
        for at in range(depth - 2, -1, -2):
            node = self.path[at]
            cells[self.path[at + 1] + PROOF] = proof
            seat = cells[node + SEAT]
            proved = 0
            for edge in range(node + NODE, node + NODE + cells[node + TRIED] * EDGE, EDGE):
                if cells[edge + PROOF]:
                    proved += 1
                    if self._is_better(cells[edge + PROOF], proof, seat):
                        proof = cells[edge + PROOF]
            is_won = cells[proof + seat] == ONE and not self.reward.has_payoffs
            if not is_won and proved < cells[node + _COUNT]:
                return
            cells[node + NODE_PROOF] = proof
        self.is_settled = 1

    def _is_better(self, proof: int, other: int, seat: int) -> bool:
        cells = self.cells
        if cells[proof + seat] != cells[other + seat]:
            return cells[proof + seat] > cells[other + seat]
        lead = self.reward.players + seat
        return cells[proof + lead] > cells[other + lead]

    def best_move(self) -> int:
        cells = self.cells
        if not cells[ROOT + TRIED]:
            self._try_another(ROOT)
        best = 0
        most = FAILED
        for edge in range(ROOT + NODE, ROOT + NODE + cells[ROOT + TRIED] * EDGE, EDGE):
            merit = self._merit(edge)
            if merit > most:
                best = edge
                most = merit
        return cells[best + MOVE]

    def _merit(self, edge: int) -> int:
        """Proofs come first, then visits, and then the value."""
        cells = self.cells
        merit = (
            (cells[edge + VISITS] << 20) + self._mean(edge) + (cells[edge + _PRIOR] * cells[edge + _BONUS_SCALE] >> 16)
        )
        proof = cells[edge + PROOF]
        if not proof:
            return merit
        seat = cells[ROOT + SEAT]
        share = cells[proof + seat]
        if self.is_settled or share == ONE:
            # Of lost moves, the one that took longest to refute gives the opponent most room for a mistake.
            lead = cells[proof + self.reward.players + seat]
            return (1 << 60) + (share << 40) + (lead << 4 if share or self.reward.has_payoffs else cells[edge + VISITS])
        return merit if share else merit - (1 << 60)
