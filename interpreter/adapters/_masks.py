"""Writes the mask of the legal actions. The methods are kernels."""

from dataclasses import dataclass

from .._machine.jit.intrinsics import Cells, Flags, lowest_bit
from .._machine.jit.simulator import Simulator
from .._machine.status import FAILED
from ._actions import ActionRange

_RANGE_SIZE = len(ActionRange._fields)
_NUMBER, _LENGTH, _ACTION = range(_RANGE_SIZE)
_WORD = 64
RUN_SIZE = 3
_FIRST_FLAG, _FIRST_NUMBER, _BITS = range(RUN_SIZE)
"""A run is a word of bits, which count on from a flag of the masks and from a move's number."""


@dataclass
class MaskWriter:
    """It also lists the flags that it sets, in `runs`, from which `move_at` finds an action's move.

    `ranges` has the fields of each `ActionRange`, and `words` is scratch space.
    """

    play: Simulator
    words: Cells
    runs: Cells
    ranges: Cells
    range_count: int
    has_shared_actions: bool
    """Whether two options can give one action."""

    def write_one(self, mask: Flags) -> int:
        """For a memory that was copied in, whose legal moves are not worked out yet."""
        if self.play.offer() == FAILED:
            return FAILED
        return self.append(mask, 0, 0)

    def append(self, masks: Flags, row: int, end: int) -> int:
        """Sets the flags of the mask that starts at `row`. The runs go on from `end`, and it gives their new end."""
        words = self.words
        ranges = self.ranges
        for at in range(0, 2 * self.play.list_masks(words), 2):
            first = words[at]
            bits = words[at + 1]
            while bits:
                number = first + lowest_bit(bits)
                found = self._nearest_range(number)
                start = ranges[found + _NUMBER]
                stop = start + ranges[found + _LENGTH]
                if number < start or number >= stop:
                    bits &= bits - 1  # it is beyond `largest_number`
                    continue
                inside = bits if stop - first >= _WORD else bits & ((1 << stop - first) - 1)
                bits ^= inside
                end = self._add_run(masks, row + ranges[found + _ACTION] + first - start, first, inside, end)
        return end

    def _add_run(self, masks: Flags, flag: int, number: int, bits: int, end: int) -> int:
        """A run that sets no new flag is left out, so there are never more runs than actions."""
        is_new = not self.has_shared_actions
        rest = bits
        while rest:
            at = flag + lowest_bit(rest)
            is_new = is_new or not masks[at]
            masks[at] = 1
            rest &= rest - 1
        if not is_new:
            return end
        self.runs[end + _FIRST_FLAG] = flag
        self.runs[end + _FIRST_NUMBER] = number
        self.runs[end + _BITS] = bits
        return end + RUN_SIZE

    def move_at(self, flag: int, start: int, end: int) -> int:
        """The number of the move that set the flag, among the runs from `start` to `end`; or else -1."""
        runs = self.runs
        for run in range(start, end, RUN_SIZE):
            bit = flag - runs[run + _FIRST_FLAG]
            if bit >= 0 and bit < _WORD and runs[run + _BITS] >> bit & 1:
                return runs[run + _FIRST_NUMBER] + bit
        return -1

    def _nearest_range(self, number: int) -> int:
        """Binary search for the last range that starts at or before the number, or else the first."""
        low = 0
        high = self.range_count - 1
        while low < high:
            middle = (low + high + 1) >> 1
            if self.ranges[_RANGE_SIZE * middle + _NUMBER] <= number:
                low = middle
            else:
                high = middle - 1
        return _RANGE_SIZE * low
