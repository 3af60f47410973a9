"""Writes the mask of the legal actions. The methods are kernels."""

from dataclasses import dataclass

from .._machine.jit.intrinsics import Cells, Flags
from .._machine.jit.simulator import Simulator
from .._machine.status import FAILED
from ._actions import ActionRange

_RANGE_SIZE = len(ActionRange._fields)
_NUMBER, _LENGTH, _ACTION = range(_RANGE_SIZE)


@dataclass
class MaskWriter:
    """It also lists each flag that it sets: its index in `legal_flags`, and its move's number in `legal_numbers`.

    `ranges` has the fields of each `ActionRange`, and `moves` is scratch space.
    """

    play: Simulator
    moves: Cells
    legal_flags: Cells
    legal_numbers: Cells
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
        """Sets the flags of the mask that starts at `row`. The lists go on from `end`, and it gives their new end."""
        moves = self.moves
        ranges = self.ranges
        legal_flags = self.legal_flags
        legal_numbers = self.legal_numbers
        has_shared_actions = self.has_shared_actions
        # The range of the last move, in which the next one usually lies too.
        first = 0
        stop = 0
        offset = 0
        for at in range(self.play.list_moves(moves)):
            number = moves[at]
            if number < first or number >= stop:
                found = self._nearest_range(number)
                first = ranges[found + _NUMBER]
                stop = first + ranges[found + _LENGTH]
                offset = row + ranges[found + _ACTION] - first
                if number < first or number >= stop:
                    continue  # it is beyond `largest_number`
            if not (has_shared_actions and masks[number + offset]):
                masks[number + offset] = 1
                legal_flags[end] = number + offset
                legal_numbers[end] = number
                end += 1
        return end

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
