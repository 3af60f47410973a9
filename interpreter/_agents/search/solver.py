"""Proves who wins a deterministic game of perfect information for two, by depth-first search.

It asks "can this seat force a win?" for each seat in turn. That is alpha-beta with a null window, with a transposition
table and the history heuristic. Every position after a move is looked up before any is searched, which finds the wins
in one and the known results first (enhanced transposition cutoffs).
"""

import time
from dataclasses import dataclass
from typing import NamedTuple

from ..._api import Game, knowledge_of, machine_of
from ..._machine.jit.intrinsics import Cells, bit_length, cells, derive
from ..._machine.jit.simulator import Simulator, SimulatorQueries
from ..._machine.machine import runner_of
from ..._machine.status import FAILED
from ..._program.code import OVER
from ..rollout import most_moves
from .position_hash import HashedCells, hashed_cells

_NO, _YES, _UNKNOWN, _GAVE_UP = range(4)
_SEAT, _KEY, _FIRST_MOVE, _NEXT_MOVE, _END, _WORK, _FRAME = range(7)
_DEEPEST = 400
_MOST_WAITING_MOVES = 200_000
_HISTORY_SIZE = 1 << 16
_WORK_BITS = 6
_POSITIONS_A_CALL = 100_000


class Solution(NamedTuple):
    """With perfect play. `winner` is None for a draw."""

    winner: int | None
    positions: int


def is_deterministic(game: Game) -> bool:
    """Whether it has no draws and no secrets."""
    return not (knowledge_of(game).has_secrets or any(point.drawn for point in machine_of(game).program.yield_points))


@dataclass
class _ProofSearch:
    """The methods are kernels. `frames` is the stack, and `waiting` has the moves that its positions have yet to try.

    An entry of `table` is a position's key, in whose lowest bits are the answer and the size of the work that it took.
    """

    simulator: Simulator
    hashed: HashedCells
    table: Cells
    history: Cells
    frames: Cells
    states: Cells
    waiting: Cells
    moves: Cells
    table_size: int
    wins_at: int
    attacker: int = 0
    depth: int = 0
    positions: int = 0

    def begin(self, attacker: int) -> int:
        self.attacker = attacker
        self.depth = 0
        self.simulator.start(0, 0)
        seat = self.simulator.begin()
        if seat < 0:
            return self._result() if seat == OVER else _GAVE_UP
        return self._enter(seat, 0)

    def run(self, positions: int) -> int:
        """Gives the answer, or _UNKNOWN when it has seen so many positions."""
        frames = self.frames
        answer = _UNKNOWN
        while self.depth and answer != _GAVE_UP:
            frame = (self.depth - 1) * _FRAME
            wanted = frames[frame + _SEAT] == self.attacker
            if answer == wanted:
                self._reward(frames[frame + _SEAT], self.waiting[frames[frame + _NEXT_MOVE] - 1], frame)
                answer = self._leave(frame, answer)
            elif frames[frame + _NEXT_MOVE] == frames[frame + _END]:
                answer = self._leave(frame, not wanted)
            elif self.positions >= positions:
                return _UNKNOWN
            else:
                self.simulator.restore(self.states, self.depth - 1)
                seat = self.simulator.make(self._take_best_move(frame))
                answer = self._enter(seat, frames[frame + _END])
        return answer

    def _result(self) -> int:
        memory = self.simulator.memory
        return memory[self.wins_at + self.attacker] and not memory[self.wins_at + 1 - self.attacker]

    def _key(self) -> int:
        return derive(self.hashed.hash_of(self.simulator.memory), self.attacker)

    def _enter(self, seat: int, first: int) -> int:
        """Gives the position's answer if it is plain, and otherwise puts it on the stack."""
        simulator, frames = self.simulator, self.frames
        key = self._key()
        known = self._look_up(key)
        if known != _UNKNOWN:
            return known
        count = simulator.list_moves(self.moves)
        if self.depth == _DEEPEST or first + count > _MOST_WAITING_MOVES:  # a game that can repeat itself ends here
            return _GAVE_UP
        simulator.save(self.states, self.depth)
        wanted = seat == self.attacker
        end = first
        self.positions += count
        for at in range(count):
            simulator.restore(self.states, self.depth)
            following = simulator.make(self.moves[at])
            if following == FAILED:
                return _GAVE_UP
            answer = self._result() if following == OVER else self._look_up(self._key())
            if answer == wanted:
                self._store(key, answer, 0)
                return answer
            if answer == _UNKNOWN:
                self.waiting[end] = self.moves[at]
                end += 1
        frame = self.depth * _FRAME
        frames[frame + _SEAT] = seat
        frames[frame + _KEY] = key
        frames[frame + _FIRST_MOVE] = first
        frames[frame + _NEXT_MOVE] = first
        frames[frame + _END] = end
        frames[frame + _WORK] = self.positions
        self.depth += 1
        return _UNKNOWN

    def _leave(self, frame: int, answer: int) -> int:
        self._store(self.frames[frame + _KEY], answer, self.positions - self.frames[frame + _WORK])
        self.depth -= 1
        return answer

    def _history_slot(self, seat: int, move: int) -> int:
        return (2 * move + seat) % _HISTORY_SIZE

    def _take_best_move(self, frame: int) -> int:
        frames, waiting = self.frames, self.waiting
        seat = frames[frame + _SEAT]
        first = frames[frame + _NEXT_MOVE]
        best = first
        for at in range(first + 1, frames[frame + _END]):
            if (
                self.history[self._history_slot(seat, waiting[at])]
                > self.history[self._history_slot(seat, waiting[best])]
            ):
                best = at
        move = waiting[best]
        waiting[best] = waiting[first]
        waiting[first] = move
        frames[frame + _NEXT_MOVE] += 1
        return move

    def _reward(self, seat: int, move: int, frame: int) -> None:
        """The move has settled its position, and those that were tried before it did not."""
        for at in range(self.frames[frame + _FIRST_MOVE], self.frames[frame + _NEXT_MOVE] - 1):
            self.history[self._history_slot(seat, self.waiting[at])] -= 1
            self.history[self._history_slot(seat, move)] += 1

    def _look_up(self, key: int) -> int:
        slot = key & self.table_size - 2
        for at in range(slot, slot + 2):
            if self.table[at] >> _WORK_BITS + 1 == key >> _WORK_BITS + 1:
                return self.table[at] & 1
        return _UNKNOWN

    def _store(self, key: int, answer: int, work: int) -> None:
        """Of two entries, the first keeps what took most work, and the second the latest."""
        slot = key & self.table_size - 2
        size = bit_length(work)
        if size < self.table[slot] >> 1 & (1 << _WORK_BITS) - 1:
            slot += 1
        self.table[slot] = (key >> _WORK_BITS + 1 << _WORK_BITS | size) << 1 | answer


class Solver:
    """It can be given more time again and again. It needs the native engine."""

    def __init__(self, game: Game, table_bits: int = 24) -> None:
        machine = machine_of(game)
        program = machine.program
        simulator = machine.simulator(SimulatorQueries(), 0, True)
        simulator.take([machine.native.first_memory])
        self._search = _ProofSearch(
            simulator,
            hashed_cells(program),
            table=cells(1 << table_bits),
            history=cells(_HISTORY_SIZE),
            frames=cells(_DEEPEST * _FRAME),
            states=cells(_DEEPEST * simulator.size),
            waiting=cells(_MOST_WAITING_MOVES),
            moves=cells(most_moves(program)),
            table_size=1 << table_bits,
            wins_at=program.layout.wins.address or 0,
        )
        self._run = runner_of(self._search, True)
        self._answers = [self._run(self._search.begin, 0)]

    @staticmethod
    def can_try(game: Game) -> bool:
        return game.players == 2 and is_deterministic(game) and machine_of(game).program.layout.size <= 20_000

    @property
    def has_given_up(self) -> bool:
        return self._answers[-1] == _GAVE_UP

    def solve(self, seconds: float, positions: float = float("inf")) -> Solution | None:
        """Goes on for this long, or for so many more positions."""
        search, answers = self._search, self._answers
        deadline, last = time.perf_counter() + seconds, search.positions + positions
        while not self.has_given_up:
            if answers[-1] == _YES:
                return Solution(len(answers) - 1, search.positions)
            if answers == [_NO, _NO]:
                return Solution(None, search.positions)
            if answers == [_NO]:
                answers.append(self._run(search.begin, 1))
            elif time.perf_counter() < deadline and search.positions < last:
                answers[-1] = self._run(search.run, int(min(last, search.positions + _POSITIONS_A_CALL)), nogil=True)
            else:
                break
        return None
