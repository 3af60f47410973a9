"""How a search judges moves and positions: by random play, a strategy, or a learned bot. The methods are kernels."""

from dataclasses import dataclass

from .._machine.kernel import FAILED, Cells
from .._machine.play import WORTH, Play
from .ending import ONE, Ending
from .learning.network import NAT, Network

AT_RANDOM, BY_STRATEGY, BY_LEARNED = range(3)


@dataclass
class Evaluator:
    """Its verdict on a position is left in the ending's `won` and `lead`."""

    sort: int
    play: Play
    ending: Ending
    network: Network
    moves: Cells
    stream: Cells
    horizon: int

    def value_moves(self, moves: Cells, count: int) -> None:
        """They are left in the network's `values`."""
        if self.sort == BY_LEARNED:
            self.network.weigh(self.play, moves, count)
        else:
            for at in range(count):
                self.network.values[at] = self.play.ask(WORTH, moves[at])

    def judge(self, seat: int, seed: int) -> bool:
        """`seat` is to move. Gives False if the rules fail."""
        if self.sort == BY_LEARNED:
            return self._look_ahead(seat, seed)
        if seat >= 0 and self.play.play_out(seed) == FAILED:
            return False
        self.ending.read(self.play)
        return True

    def _look_ahead(self, seat: int, seed: int) -> bool:
        """The bot plays on to the horizon. Each seat then gets what it expects at its next decision."""
        play, ending, waiting = self.play, self.ending, (1 << self.ending.players) - 1
        self.stream[0], made = seed, 0
        while seat >= 0 and waiting:
            count = play.list_moves(self.moves)
            move = self.network.choose(play, self.moves, count, self.stream)
            made += 1
            if count > 1 and made > self.horizon and waiting >> seat & 1:
                self._expect(seat, self.network.worth_of_position())
                waiting ^= 1 << seat
            seat = play.make(move)
        if seat == FAILED:
            return False
        if seat < 0:
            ending.read(play)
            for other in range(ending.players):
                self._expect(other, ending.reward(other))
        return True

    def _expect(self, seat: int, reward: int) -> None:
        self.ending.won[seat], self.ending.lead[seat] = max(0, min(ONE // 2 + reward * ONE // (6 * NAT), ONE)), 0
