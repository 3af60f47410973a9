"""What each move is about: its option, and up to two of its arguments. The methods are kernels."""

from array import array
from dataclasses import dataclass

from .._machine.kernel import Cells

OPTION, ITEM, PLACE, ASPECTS = range(4)
NOTHING = -1


@dataclass
class Subjects:
    """For each signature and aspect, `table` has three numbers: where its run of `subjects` starts, by what to divide
    a move's number, and the length of the run.
    """

    firsts: Cells
    table: Cells
    subjects: Cells
    signatures: int

    def of(self, move: int, aspect: int) -> int:
        low, high = 0, self.signatures
        while high - low > 1:
            middle = low + high >> 1
            if self.firsts[middle] <= move:
                low = middle
            else:
                high = middle
        at = 3 * (ASPECTS * low + aspect)
        if self.table[at + 2] == 1:
            return self.subjects[self.table[at]]
        return self.subjects[self.table[at] + (move - self.firsts[low]) // self.table[at + 1] % self.table[at + 2]]

    def is_about(self, move: int, subject: int) -> bool:
        return self.of(move, OPTION) == subject or self.of(move, ITEM) == subject

    def keep(self, moves: Cells, count: int, subject: int, are_about: bool) -> int:
        """Leaves only the moves that are about it, or only those that are not. Gives their count, which may be 0."""
        kept = 0
        for at in range(count):
            if self.is_about(moves[at], subject) == are_about:
                moves[kept] = moves[at]
                kept += 1
        return kept


Aspect = tuple[int, list[int]]
"""The divisor, and the subject for each value."""


def subjects_from(firsts: list[int], aspects: list[list[Aspect]]) -> Subjects:
    table, subjects = array("q"), array("q")
    for own in aspects:
        for divisor, run in own:
            table.extend((len(subjects), divisor, len(run)))
            subjects.extend(run)
    return Subjects(array("q", firsts), table, subjects, len(firsts))
