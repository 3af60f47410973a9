"""Makes a learner try what it would leave alone, so that it learns to play on from there. The methods are kernels."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..._machine.kernel import Cells, below, cells
from ..subjects import NOTHING, Subjects, subjects_from

_TAKEN_A_GAME = 4


class Unused(NamedTuple):
    """Subjects that a learner is to take, and those that it is to hold back from."""

    subjects: Subjects
    to_take: Sequence[int]
    to_avoid: Sequence[int]


@dataclass
class Pushes:
    """The first `takes` of `unused` are to be taken. `given` has, by seat, its place in that list for this game."""

    subjects: Subjects
    unused: Cells
    given: Cells
    taken: Cells
    takes: int
    count: int = 0

    def give_out(self, players: int, stream: Cells) -> None:
        """To one seat in three."""
        for seat in range(players):
            self.given[seat], self.taken[seat] = NOTHING, 0
            if self.count and not below(stream, 3):
                self.given[seat] = below(stream, self.count)

    def narrow(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        """Gives how many of the moves are left."""
        at = self.given[seat]
        is_to_take = at < self.takes
        if at == NOTHING or is_to_take and (self.taken[seat] == _TAKEN_A_GAME or below(stream, 2)):
            return count
        kept = self.subjects.keep(moves, count, self.unused[at], is_to_take)
        self.taken[seat] += kept > 0 and kept < count
        return kept if kept else count


def pushes_of(unused: Unused | None, players: int) -> Pushes:
    subjects, to_take, to_avoid = unused or (subjects_from([], []), (), ())
    return Pushes(subjects, array("q", [*to_take, *to_avoid]), cells(players), cells(players), len(to_take))
