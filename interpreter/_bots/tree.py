"""The search tree. Its methods are kernels.

Each descent plays in one sample of the hidden state. The nth visit to every first move has the same sample and the same
draws, so that the moves are compared like for like. A node stands for what the seat to move knows: the moves so far as
it saw them, and its view. In a certain game, which has no chance and no secrets, endings are also proved.

`cells` has the nodes, each followed by its edges, and the proofs: each seat's share of the win under best play.
"""

from dataclasses import dataclass

from .._machine.kernel import FAILED, Cells, below, bit_length, copy_cells, derive, whole_root
from .._machine.play import IN_PUBLIC, VIEW, Play
from .ending import ONE, Ending
from .evaluator import AT_RANDOM, BY_LEARNED, Evaluator
from .learning.network import NAT

_SEAT, _COUNT, _TRIED, _PASSES, _KEY, _NEXT, NODE = range(7)
_MOVE, _PRIOR, _VISITS, _WINS, _LEADS, _MEAN_WIN, _MEAN_LEAD, _SPREAD, _CHILD, _PROOF, EDGE = range(11)
BUCKETS, DEEPEST = 1 << 13, 256
_ROOT = 1
_FAILURES_TO_GIVE_UP = 6
_SURE = 4 * NAT
_DOUBT_A_NAT = ONE // 32


@dataclass
class Tree:
    play: Play
    ending: Ending
    evaluator: Evaluator
    cells: Cells
    buckets: Cells
    moves: Cells
    path: Cells
    """A node and an edge for each move of the descent."""
    known: Cells
    """By seat: a hash of the descent's moves, as it saw them."""
    stream: Cells
    reserve: int
    """The most cells that a descent can take."""
    is_certain: bool
    win_weight: int
    exploration: int
    expands_at: int
    widening: int
    """With more visits, a node tries more of the evaluator's favourites, by so many sixths of their root. 0 is all."""
    room: int = 0
    used: int = 0
    worlds: int = 0
    seed: int = 0
    descents: int = 0
    failures: int = 0
    lowest: int = 0
    highest: int = 0
    per_lead: int = 0
    is_settled: int = 0

    def plant(self, seed: int, count: int) -> None:
        """`moves` has the seat's own."""
        self.used, self.descents, self.failures, self.is_settled = _ROOT, 0, 0, 0
        self.lowest, self.highest, self.per_lead = 0, -1, 0
        self.seed, self.stream[0] = seed, derive(seed, -1)
        for bucket in range(0 if self.is_certain else BUCKETS):
            self.buckets[bucket] = 0
        self.play.start(0, seed)
        self._new_node(self.play.offer(), count)
        if self.evaluator.sort == BY_LEARNED and not self.is_certain:
            likely = 0
            for edge in range(_ROOT + NODE, self.used, EDGE):
                likely += self.cells[edge + _PRIOR] > -_SURE * _DOUBT_A_NAT // NAT
            self.is_settled = likely == 1

    def grow(self, descents: int, may_fill: int) -> None:
        """Unless it `may_fill` its cells, it stops when it needs more."""
        while self.descents < descents and not self.is_settled:
            if self.used + self.reserve > self.room and not may_fill:
                return
            self.descents += 1
            if not self._descend():  # the rules may fail in one game
                self.seed = derive(self.seed, -2)
                self.failures += 1
                self.is_settled = self.failures >= _FAILURES_TO_GIVE_UP + self.cells[_ROOT + _PASSES]

    def _descend(self) -> bool:
        cells, play, node, depth = self.cells, self.play, _ROOT, 0
        edge = self._select(node)
        visit = self.descents if self.is_certain else cells[edge + _VISITS]
        seed, seat, used = derive(self.seed, visit), 0, self.used
        play.start(0 if self.worlds == 1 else (visit + self.failures) % self.worlds, seed)
        for other in range(self.ending.players):
            self.known[other] = other
        while True:
            self.path[depth], self.path[depth + 1] = node, edge
            depth += 2
            if cells[edge + _PROOF]:
                break
            goes_on = cells[edge + _VISITS] >= self.expands_at and depth < 2 * DEEPEST
            if goes_on and not self.is_certain:
                self._tell(cells[node + _SEAT], cells[edge + _MOVE])
            seat = play.make(cells[edge + _MOVE])
            if seat < 0 or not goes_on:
                break
            node = self._child(edge, seat, self.used == used and used + self.reserve <= self.room)
            if not node:
                break
            edge = self._select(node)
        if seat == FAILED:
            return False
        if seat < 0 and self.is_certain and self.used + 2 * self.ending.players <= self.room:
            self._prove(depth)
        if cells[edge + _PROOF]:
            self._recall(cells[edge + _PROOF])
        elif not self.evaluator.judge(seat, derive(seed, 0)):
            return False
        self._back_up(depth)
        return True

    def _tell(self, mover: int, move: int) -> None:
        public = self.play.ask(IN_PUBLIC, move)
        for seat in range(self.ending.players):
            self.known[seat] = derive(self.known[seat], move if seat == mover else max(0, public))

    def _child(self, edge: int, seat: int, may_add: bool) -> int:
        """Gives 0 if there is none."""
        cells = self.cells
        if self.is_certain:
            if may_add and not cells[edge + _CHILD]:
                cells[edge + _CHILD] = self._new_node(seat, self.play.list_moves(self.moves))
            return cells[edge + _CHILD]
        count = self.play.list_moves(self.moves)
        key = derive(self.known[seat], max(0, self.play.ask(VIEW, seat)))
        for at in range(count):
            key = derive(key, self.moves[at])
        node = self.buckets[key & BUCKETS - 1]
        while node and cells[node + _KEY] != key:
            node = cells[node + _NEXT]
        if may_add and not node:
            node = self._new_node(seat, count)
            cells[node + _KEY], cells[node + _NEXT] = key, self.buckets[key & BUCKETS - 1]
            self.buckets[key & BUCKETS - 1] = node
        return node

    def _new_node(self, seat: int, count: int) -> int:
        cells, node = self.cells, self.used
        self.used += NODE + count * EDGE
        cells[node + _SEAT], cells[node + _COUNT], cells[node + _TRIED], cells[node + _PASSES] = seat, count, 0, 0
        for at in range(count):
            cells[node + NODE + at * EDGE + _MOVE], cells[node + NODE + at * EDGE + _PRIOR] = self.moves[at], 0
        if self.evaluator.sort != AT_RANDOM and count > 1:
            self._set_priors(node + NODE, count)
        return node

    def _set_priors(self, first: int, count: int) -> None:
        self.evaluator.value_moves(self.moves, count)
        values = self.evaluator.network.values
        best = values[0]
        for at in range(count):
            best = max(best, values[at])
        for at in range(count):
            is_learned = self.evaluator.sort == BY_LEARNED
            self.cells[first + at * EDGE + _PRIOR] = (
                (values[at] - best) * _DOUBT_A_NAT // NAT if is_learned else values[at]
            )

    def _select(self, node: int) -> int:
        cells, seat, tried, passes = (
            self.cells,
            self.cells[node + _SEAT],
            self.cells[node + _TRIED],
            self.cells[node + _PASSES],
        )
        has_more = tried < cells[node + _COUNT]
        if has_more and (not self.widening or tried < 2 + whole_root(passes) * self.widening // 6):
            return self._try_another(node)
        reach = self.exploration * whole_root(bit_length(passes) * 45_426) >> 8  # the root of its logarithm
        best, most = node + NODE, FAILED
        for edge in range(node + NODE, node + NODE + tried * EDGE, EDGE):
            if cells[edge + _PROOF]:
                value = cells[cells[edge + _PROOF] + seat] if cells[cells[edge + _PROOF] + seat] else FAILED
            else:
                value = self._mean(edge) + ((reach + cells[edge + _PRIOR]) * cells[edge + _SPREAD] >> 16)
            if value > most:
                best, most = edge, value
        return self._try_another(node) if has_more and most == FAILED else best

    def _mean(self, edge: int) -> int:
        for_leading = (self.cells[edge + _MEAN_LEAD] - self.lowest) * self.per_lead >> 24
        return (self.cells[edge + _MEAN_WIN] * self.win_weight >> 16) + for_leading

    def _try_another(self, node: int) -> int:
        """The evaluator's favourite among the moves not yet tried; of equals, one at random."""
        cells, left = self.cells, self.cells[node + _COUNT] - self.cells[node + _TRIED]
        edge = node + NODE + cells[node + _TRIED] * EDGE
        chosen, ties = edge, 0
        if self.evaluator.sort == AT_RANDOM:
            chosen += below(self.stream, left) * EDGE
        else:
            for other in range(edge, edge + left * EDGE, EDGE):
                if cells[other + _PRIOR] > cells[chosen + _PRIOR]:
                    ties = 0
                if cells[other + _PRIOR] >= cells[chosen + _PRIOR]:
                    ties += 1
                    chosen = chosen if below(self.stream, ties) else other
        move, prior = cells[chosen + _MOVE], cells[chosen + _PRIOR]
        cells[chosen + _MOVE], cells[chosen + _PRIOR] = cells[edge + _MOVE], cells[edge + _PRIOR]
        cells[edge + _MOVE], cells[edge + _PRIOR] = move, prior if self.evaluator.sort == BY_LEARNED else 0
        for field in range(_VISITS, EDGE):
            cells[edge + field] = 0
        cells[node + _TRIED] += 1
        return edge

    def _back_up(self, depth: int) -> None:
        cells, ending = self.cells, self.ending
        for at in range(0, depth, 2):
            node, edge = self.path[at], self.path[at + 1]
            seat, visits = cells[node + _SEAT], cells[edge + _VISITS] + 1
            self._widen_to(ending.lead[seat])
            cells[node + _PASSES] += 1
            cells[edge + _VISITS] = visits
            cells[edge + _WINS] += ending.won[seat]
            cells[edge + _LEADS] += ending.lead[seat]
            cells[edge + _MEAN_WIN] = cells[edge + _WINS] // visits
            cells[edge + _MEAN_LEAD] = cells[edge + _LEADS] // visits
            cells[edge + _SPREAD] = whole_root(ONE * ONE // visits)

    def _widen_to(self, lead: int) -> None:
        """Leads count as shares of the widest range that this search has met."""
        if self.highest < self.lowest:
            self.lowest, self.highest = lead, lead
        elif lead < self.lowest or lead > self.highest:
            self.lowest, self.highest = min(self.lowest, lead), max(self.highest, lead)
            self.per_lead = (ONE - self.win_weight << 24) // (self.highest - self.lowest)

    def _recall(self, proof: int) -> None:
        for seat in range(self.ending.players):
            self.ending.won[seat] = self.cells[proof + seat]
            self.ending.lead[seat] = self.cells[proof + self.ending.players + seat]

    def _prove(self, depth: int) -> None:
        """The descent has ended the game. A node is proved by one winning move, or by all its moves."""
        cells, players, proof = self.cells, self.ending.players, self.used
        self.ending.read(self.play)
        copy_cells(cells, proof, self.ending.won, 0, players)
        for seat in range(players):
            cells[proof + players + seat] = 0 if self.evaluator.sort == BY_LEARNED else self.ending.lead[seat]
        self.used += 2 * players
        for back in range(2, depth + 1, 2):
            node = self.path[depth - back]
            cells[self.path[depth - back + 1] + _PROOF] = proof
            seat, proved = cells[node + _SEAT], 0
            for edge in range(node + NODE, node + NODE + cells[node + _TRIED] * EDGE, EDGE):
                if cells[edge + _PROOF]:
                    proved += 1
                    proof = cells[edge + _PROOF] if self._is_better(cells[edge + _PROOF], proof, seat) else proof
            is_won = cells[proof + seat] == ONE and not self.ending.has_payoffs
            if not is_won and proved < cells[node + _COUNT]:
                return
        self.is_settled = 1

    def _is_better(self, proof: int, other: int, seat: int) -> bool:
        cells, lead = self.cells, self.ending.players + seat
        if cells[proof + seat] != cells[other + seat]:
            return cells[proof + seat] > cells[other + seat]
        return cells[proof + lead] > cells[other + lead]

    def best(self) -> int:
        cells, best, most = self.cells, 0, FAILED
        if not cells[_ROOT + _TRIED]:
            self._try_another(_ROOT)
        for edge in range(_ROOT + NODE, _ROOT + NODE + cells[_ROOT + _TRIED] * EDGE, EDGE):
            merit = (
                (cells[edge + _VISITS] << 20) + self._mean(edge) + (cells[edge + _PRIOR] * cells[edge + _SPREAD] >> 16)
            )
            if cells[edge + _PROOF]:
                share = cells[cells[edge + _PROOF] + cells[_ROOT + _SEAT]]
                if self.is_settled or share == ONE:
                    lead = cells[cells[edge + _PROOF] + self.ending.players + cells[_ROOT + _SEAT]]
                    merit = (
                        (1 << 60)
                        + (share << 40)
                        + (lead << 4 if share or self.ending.has_payoffs else cells[edge + _VISITS])
                    )
                elif not share:
                    merit -= 1 << 60
            if merit > most:
                best, most = edge, merit
        return cells[best + _MOVE]
