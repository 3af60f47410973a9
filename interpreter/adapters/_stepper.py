"""Makes a move in each of many games, and starts those again that end. The methods are kernels."""

from dataclasses import dataclass

from .._machine.kernel import FAILED, Cells, Flags, Floats, copy_cells, derive
from .._machine.play import Play
from .._program.code import MOVES, OVER, SEAT
from ._observer import UNNUMBERED, Lister, Observer

BY_PAYOFFS, BY_WINS, SHARED = range(3)
"""How rewards are worked out, as in `result_in`."""
ILLEGAL, MOVE_FAILED, START_FAILED, SIGHT_FAILED, NO_DECISION = range(FAILED + 2, FAILED + 7)
"""What can go wrong, besides UNNUMBERED."""
MOST_STARTS = 1_000


@dataclass
class Stepper:
    """Most arrays have a cell or a row for each game. Its legal moves lie in the lister's from `starts` on.

    `streams` has the seed from which those of its games are derived, `begun` counts these, and `seeds` has the present
    one. `endings` has whether each has ended, and then whether it was cut off.
    `culprit` has the game in which something went wrong.
    """

    play: Play
    observer: Observer
    lister: Lister
    memories: Cells
    chosen: Cells
    starts: Cells
    streams: Cells
    begun: Cells
    seeds: Cells
    seats: Cells
    endings: Flags
    rewards: Floats
    culprit: Cells
    games: int
    state_size: int
    row_size: int
    actions: int
    most_moves: int
    reward: int
    results: int

    def reset(self, rows: Floats, masks: Flags) -> int:
        """This and the next two fill in the observations and the masks, and give 0 if all is well."""
        for game in range(self.games):
            status = self._start(game)
            if status >= 0:
                status = self._look(game, rows, masks)
            if status < 0:
                return status
        return 0

    def look_again(self, rows: Floats, masks: Flags) -> int:
        for game in range(self.games):
            copy_cells(self.play.memory, 0, self.memories, game * self.state_size, self.state_size)
            self.play.offer()
            status = self._look(game, rows, masks)
            if status < 0:
                return status
        return 0

    def step(self, rows: Floats, masks: Flags) -> int:
        """`chosen` has the actions. No game changes unless all are legal."""
        for game in range(self.games):
            if not self._find_move(game):
                self.culprit[0] = game
                return ILLEGAL
        for game in range(self.games):
            status = self._make_move(game)
            if status >= 0:
                status = self._look(game, rows, masks)
            if status < 0:
                return status
        return 0

    def _find_move(self, game: int) -> int:
        legal, wanted = self.lister.legal, game * self.actions + self.chosen[game]
        for at in range(self.starts[game], self.starts[game + 1]):
            if legal[at] == wanted:
                self.chosen[game] = self.lister.numbers[at]
                return 1
        return 0

    def _make_move(self, game: int) -> int:
        self.culprit[0] = game
        copy_cells(self.play.memory, 0, self.memories, game * self.state_size, self.state_size)
        seat = self.play.make(self.chosen[game])
        if seat == FAILED:
            return MOVE_FAILED
        if seat == OVER:
            self._pay(game * self.observer.players)
        elif self.play.memory[MOVES] < self.most_moves:
            return 0
        self.endings[game], self.endings[self.games + game] = 1, seat != OVER
        return self._start(game)

    def _pay(self, row: int) -> None:
        memory, players, winners = self.play.memory, self.observer.players, 0
        for seat in range(players):
            winners += memory[self.results + seat]
        for seat in range(players):
            result = memory[self.results + seat]
            if self.reward == BY_PAYOFFS:
                self.rewards[row + seat] = result
            elif self.reward == BY_WINS:
                self.rewards[row + seat] = 1 if result else -1
            else:
                self.rewards[row + seat] = 1.0 * (result * players - winners) / (winners * (players - 1))

    def _start(self, game: int) -> int:
        """A game that ends before anyone has moved is passed over."""
        self.culprit[0] = game
        for _ in range(MOST_STARTS):
            self.seeds[game] = derive(self.streams[game], self.begun[game])
            self.begun[game] += 1
            self.play.start(0, self.seeds[game])
            seat = self.play.begin()
            if seat != OVER:
                return START_FAILED if seat == FAILED else 0
        return NO_DECISION

    def _look(self, game: int, rows: Floats, masks: Flags) -> int:
        seat = self.play.memory[SEAT]
        self.culprit[0], self.seats[game] = game, seat
        copy_cells(self.memories, game * self.state_size, self.play.memory, 0, self.state_size)
        end = self.lister.append(masks, game * self.actions, self.starts[game])
        if end == UNNUMBERED:
            return UNNUMBERED
        self.starts[game + 1] = end
        return SIGHT_FAILED if self.observer.observe(rows, 1 + game * self.row_size, seat, seat) == FAILED else 0
