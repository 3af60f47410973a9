"""Plays games for a learner, and works out how its weights should change. The methods are kernels.

The method is policy gradient, with the first network as a baseline. A game's decisions are written on a tape: the
seat, the reward that it expected, and the position's features; then, for some moves, how far each is to be pushed by
the advantage, how far for variety's sake, and its features.
"""

from dataclasses import dataclass

from ..._compiler.lower.features.writer import MOST_FEATURES
from ..._machine.kernel import FAILED, Cells, FloatRows, Floats, below, copy_cells, derive, where_positive
from ..._machine.play import Play
from ..ending import ONE, Ending
from .adam import USE
from .network import NAT, FloatNetwork
from .pushes import Pushes

TAPE, MOST_DECISIONS = 3 << 20, 20_000
MOST_MOVES = 256
"""Of more, it looks at so many while it learns."""
DECISIONS, ENDINGS, UNFINISHED, POINTS, SQUARES, SCORES, WINS, REWARDS, TOTALS = range(9)
ALL_SEATS = -1
_SEAT, _EXPECTED, _LENGTH, _KEPT, _POSITION = range(5)
_SIZE, _PUSH, _VARIETY, _ROWS = range(4)
_LEAST_SHARE = ONE // 16
"""A rarer move is kept by chance, as if it had this share."""
_LAMBDA = 0.9
_MOVES_A_SLIP = 3
_MANY_MOVES, _VARIETY_AMONG_MANY = 16, 4
"""Copies of one bot share a board out among themselves, the same way in every game, unless they keep varying."""
_CURIOSITY = NAT // 2
"""Entropy no longer pulls at a move that is never made. So one move, picked blindly, is also pushed a little."""
_UNFINISHED_REWARD = -2 * NAT


@dataclass
class SelfPlay:
    play: Play
    ending: Ending
    now: FloatNetwork
    earlier: FloatNetwork
    pushes: Pushes
    gradient: FloatRows
    """Each shard has its own stretch of it, and of `uses`."""
    uses: Cells
    pulls: FloatRows
    """By network: the gradient at its hidden units, which is yet to be passed on to the position's features."""
    tape: Cells
    decisions: Cells
    moves: Cells
    stream: Cells
    totals: Floats
    later: Floats
    """By seat: the return from its next decision on."""
    stride: int
    longest_game: int
    variety: float = 0.0
    shard_start: int = 0
    tape_end: int = 0
    decision_count: int = 0
    slips: int = 0
    is_a_rival: int = 0
    """Whether it has just one seat, among `earlier` ones, in every game."""

    def practise(self, seed: int, first: int, end: int, shard: int) -> None:
        """Two games in five have earlier selves in some seats, and in one of those they often slip.

        Copies of one bot come to rely on each other's habits, which no other player shares.
        """
        self.shard_start = shard * self.stride
        for game in range(first, end):
            self.stream[0] = derive(seed, 2 * game)
            learners = ALL_SEATS
            self.slips = game % 5 == 2 and not self.is_a_rival
            self.pushes.give_out(self.ending.players, self.stream)
            if self.is_a_rival:
                learners = 1 << game % self.ending.players
            elif game % 5 == 4 or self.slips:
                learners = derive(self.stream[0], 0) | 1 << below(self.stream, self.ending.players)
            is_finished = self._play(derive(seed, 2 * game + 1), learners, True)
            for seat in range(self.ending.players):
                self.later[seat] = self.ending.reward(seat) if is_finished else _UNFINISHED_REWARD
                self._count(seat, is_finished)
            for back in range(self.decision_count):
                self._learn_from(self.decisions[self.decision_count - 1 - back])

    def compete(self, seed: int, first: int, end: int, takes_part: int) -> None:
        """In one seat, which goes round; or, for comparison, in none."""
        for game in range(first, end):
            seat = game % self.ending.players
            self.stream[0] = derive(seed, 2 * game)
            self._count(seat, self._play(derive(seed, 2 * game + 1), takes_part << seat, False))

    def _count(self, seat: int, is_finished: bool) -> None:
        ending, totals = self.ending, self.totals
        if not is_finished:
            totals[UNFINISHED] += 1
            totals[REWARDS] += _UNFINISHED_REWARD
            return
        above = (ending.points[seat] - ending.usual) * 1.0
        totals[ENDINGS] += 1
        totals[POINTS] += above
        totals[SQUARES] += above * above
        totals[SCORES] += self.play.memory[ending.scores_at + seat]
        totals[WINS] += ending.won[seat] * self.play.memory[ending.wins_at + seat]
        totals[REWARDS] += ending.reward(seat)

    def _play(self, seed: int, learners: int, is_taped: bool) -> bool:
        """Gives whether the game came to its end."""
        play = self.play
        self.tape_end, self.decision_count = 0, 0
        play.start(0, seed)
        seat = play.begin()
        for _ in range(self.longest_game):
            if seat < 0:
                break
            count = play.list_moves(self.moves)
            has_room = self.tape_end < TAPE - (MOST_MOVES + 1) * (MOST_FEATURES + _ROWS + 1)
            is_earlier = not learners >> seat & 1
            if is_taped and not is_earlier:
                count = self.pushes.narrow(seat, self.moves, count, self.stream)
            if is_earlier and is_taped and self.slips and not below(self.stream, _MOVES_A_SLIP):
                move = self.moves[below(self.stream, count)]
            elif is_earlier:
                move = self.earlier.choose(play, self.moves, count, self.stream)
            elif is_taped and count > 1 and has_room and self.decision_count < MOST_DECISIONS:
                move = self._decide(seat, self._thinned(count))
            else:
                move = self.now.choose(play, self.moves, count, self.stream)
            seat = play.make(move)
        if seat >= 0 or seat == FAILED:
            return False
        self.ending.read(play)
        return True

    def _thinned(self, count: int) -> int:
        while count > MOST_MOVES:
            dropped = below(self.stream, count)
            count -= 1
            self.moves[dropped] = self.moves[count]
        return count

    def _decide(self, seat: int, count: int) -> int:
        now, tape, start = self.now, self.tape, self.tape_end
        now.see(self.play)
        tape[start + _SEAT], tape[start + _EXPECTED] = seat, now.worth_of_position()
        tape[start + _LENGTH] = now.position_length
        copy_cells(tape, start + _POSITION, now.position, 0, now.position_length)
        first = start + _POSITION + now.position_length
        at = first
        for move in range(count):
            now.values[move] = now.worth_of_move(self.play, self.moves[move])
            tape[at + _SIZE] = _ROWS + now.list_end - now.list_at
            copy_cells(tape, at + _ROWS, self.play.sight, now.list_at, now.list_end - now.list_at)
            at += tape[at + _SIZE]
        chosen = now.pick(count, self.stream)
        tape[start + _KEPT] = self._keep_some(first, count, chosen)
        self.decisions[self.decision_count] = start
        self.decision_count += 1
        self.totals[DECISIONS] += 1
        return self.moves[chosen]

    def _keep_some(self, first: int, count: int, chosen: int) -> int:
        now, tape = self.now, self.tape
        mean = 0
        for move in range(count):
            mean += now.odds[move] * now.values[move]
        mean //= now.total_odds
        breadth = _VARIETY_AMONG_MANY if count > _MANY_MOVES else 1
        at, kept, self.tape_end, overlooked = first, 0, first, below(self.stream, count)
        for move in range(count):
            share, size = now.odds[move] * ONE // now.total_odds, tape[at + _SIZE]
            if share < _LEAST_SHARE:
                share = _LEAST_SHARE if below(self.stream, _LEAST_SHARE) < share else 0
            is_pushed = move == chosen
            if share or is_pushed or move == overlooked:
                tape[at + _PUSH] = (ONE if is_pushed else 0) - share
                tape[at + _VARIETY] = breadth * share * (mean - now.values[move]) + _CURIOSITY * (
                    (ONE if move == overlooked else 0) - share
                )
                copy_cells(tape, self.tape_end, tape, at, size)
                self.tape_end += size
                kept += 1
            at += size
        return kept

    def _learn_from(self, start: int) -> None:
        now, tape = self.now, self.tape
        seat, expected, length = tape[start + _SEAT], tape[start + _EXPECTED], tape[start + _LENGTH]
        advantage = self.later[seat] - expected
        self.later[seat] = expected + _LAMBDA * advantage
        now.recall(tape, start + _POSITION, length)
        self._pull(0, now.of_position(0), advantage / NAT)
        at = start + _POSITION + length
        for _ in range(tape[start + _KEPT]):
            push = (advantage * tape[at + _PUSH] + self.variety * tape[at + _VARIETY]) / (NAT * ONE)
            self._push_move(at + _ROWS, at + tape[at + _SIZE], push)
            at += tape[at + _SIZE]
        for network in range(now.count):
            if now.is_summed[network]:
                self._spread(self.pulls[network], now.starts[network] + 1, now.position, 0, length)
                self.pulls[network] = 0

    def _push_move(self, start: int, end: int, push: float) -> None:
        now, tape = self.now, self.tape
        row, own_end = start, start + (tape[start] >> 16)
        while row < end and tape[row] >> 16:
            network = tape[row] & 65535
            first = now.own_start(network)
            base = now.of_position(network) + now.summed(first, tape, start + 1, own_end)
            owed = base * 0.0
            while row < end and tape[row] >> 16 and tape[row] & 65535 == network:
                row_end = row + (tape[row] >> 16)
                related = row_end if row == start else row + 1
                pull = self._pull(network, base + now.summed(first, tape, related, row_end), push)
                self._spread(pull, first, tape, related, row_end)
                owed += pull
                row = row_end
            self._spread(owed, first, tape, start + 1, own_end)

    def _pull(self, network: int, hidden: float, push: float) -> float:
        """Moves a network's output, and gives the gradient at its hidden units."""
        output = self.now.starts[network]
        self.gradient[self.shard_start + output] += where_positive(hidden, hidden * push)
        self.uses[self.shard_start + output] = USE
        activity = self.shard_start + self.stride - self.now.count + network
        self.gradient[activity] += where_positive(hidden, hidden * 0.0 + 1)
        self.uses[activity] += 1
        pull = where_positive(hidden, self.now.weights[output] * push)
        self.pulls[network] += pull
        return pull

    def _spread(self, pull: float, first_row: int, cells: Cells, start: int, end: int) -> None:
        gradient, uses, first = self.gradient, self.uses, self.shard_start + first_row
        for at in range(start, end):
            cell = cells[at]
            gradient[first + (cell >> 8)] += pull * ((cell & 255) - 128)
            uses[first + (cell >> 8)] += USE + (cell & 255) - 128
