"""Writes what a seat sees as a vector of numbers. The methods are kernels.

What goes where is a table of segments, so one compilation serves every game.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .._machine.jit.intrinsics import Cells, Floats, bit_count, lowest_bit, one_hot_of_two
from .._machine.jit.simulator import SEES, Simulator
from .._machine.status import FAILED
from .._program.code import SEAT, YIELD_POINT

# How a segment encodes its values, and what its `operand` then is.
NUMBER = 0
ONE_HOT = 1
SET = 2
BAG = 3
LIST = 4  # the length, then each element plus the operand
ONE_HOT_LIST = 5  # the length, then each element as one of `operand` flags
LIST_COUNTS = 6  # how often each item is in a list
SET_SIZE = 7
IS_PRESENT = 8
REMAINING = 9  # a loop's iterations to come; the operand is its last number or, with a `stride`, that number's address
CONSTANT = 10  # the operand
IS_HIDDEN = 11

# Who sees a segment, if not one seat.
EVERYONE = -1
NOBODY = -2
MOVER = -3
CONTROL_AUDIENCE = -4  # whoever may know the control state at the pending decision
ON_CONDITION = -5  # from here down, the query SEES answers


class Segment(NamedTuple):
    """Encodes `values` values, which lie `stride` apart from `address` on, as `width` entries each from `entry` on.

    `offset_address` is the address of a number to add to `address`, if there is one.
    """

    format: int
    audience: int
    entry: int
    address: int = 0
    values: int = 1
    stride: int = 1
    width: int = 1
    operand: int = 0
    offset_address: int = 0


class PointRow(NamedTuple):
    """The row of a program point: a decision, or a call that has not returned. Its segments run from `first` to `end`.

    `return_address` is the cell that tells which call led here, if any did. If the routine `is_recursive`, the
    recursion stack tells it instead.
    """

    first: int = 0
    end: int = 0
    return_address: int = 0
    is_recursive: int = 0
    control_audience: int = NOBODY


_SEGMENT_SIZE = len(Segment._fields)
_FORMAT, _AUDIENCE, _ENTRY, _ADDRESS, _VALUES, _STRIDE, _WIDTH, _OPERAND, _OFFSET_ADDRESS = range(_SEGMENT_SIZE)
_POINT_SIZE = len(PointRow._fields)
_FIRST, _END, _RETURN_ADDRESS, _IS_RECURSIVE, _CONTROL_AUDIENCE = range(_POINT_SIZE)


def _flag_of(item: int, entry: int) -> int:
    """`none` is negative, and goes to cell 0. A branch here would often be mispredicted."""
    return (entry + item) & ((item >> 63) ^ -1)


@dataclass
class Observer:
    """The first `state_segments` of the `segments` apply at every program point.

    `points` has a row for each of the `stops`, and then the calls, each by the block that it returns to.
    """

    play: Simulator
    segments: Cells
    state_segments: int
    points: Cells
    yield_points: int
    recursion_stack: int
    players: int

    def observe(self, rows: Floats, row: int, seat: int, turn: int) -> int:
        """Sets the entries from `row` on that are not 0. Gives FAILED if a `seen_by` fails.

        The very first cell of `rows` is no entry: it takes the writes that are to be dropped.
        """
        memory = self.play.memory
        points = self.points
        rows[row + seat] = 1
        if turn >= 0:
            rows[row + self.players + turn] = 1
        if self._write(rows, row, 0, self.state_segments, seat, NOBODY) == FAILED:
            return FAILED
        if memory[YIELD_POINT] < 0:
            return 0
        # Walk the call stack, from the pending decision outwards.
        point = memory[YIELD_POINT] * _POINT_SIZE
        stack_top = self.recursion_stack + memory[self.recursion_stack]
        control_audience = points[point + _CONTROL_AUDIENCE]
        while True:
            self._write(rows, row, points[point + _FIRST], points[point + _END], seat, control_audience)
            if not points[point + _RETURN_ADDRESS]:
                return 0
            if points[point + _IS_RECURSIVE]:
                block = memory[stack_top]
                stack_top -= 1
            else:
                block = memory[points[point + _RETURN_ADDRESS]]
            point = (self.yield_points + block) * _POINT_SIZE

    def _write(self, rows: Floats, row: int, first: int, end: int, seat: int, control_audience: int) -> int:
        segments = self.segments
        memory = self.play.memory
        for segment in range(first * _SEGMENT_SIZE, end * _SEGMENT_SIZE, _SEGMENT_SIZE):
            audience = segments[segment + _AUDIENCE]
            if audience == CONTROL_AUDIENCE:
                audience = control_audience
            is_seen = 1 if audience == EVERYONE else self._sees(seat, audience)
            if is_seen == FAILED:
                return FAILED
            format_ = segments[segment + _FORMAT]
            entry = row + segments[segment + _ENTRY]
            if format_ == IS_HIDDEN:
                rows[entry] = not is_seen
            if format_ == IS_HIDDEN or not is_seen:
                continue
            address = segments[segment + _ADDRESS]
            if segments[segment + _OFFSET_ADDRESS]:
                address += memory[segments[segment + _OFFSET_ADDRESS]]
            stride = segments[segment + _STRIDE]
            if format_ == CONSTANT:
                rows[entry] = segments[segment + _OPERAND]
            elif format_ == IS_PRESENT:
                rows[entry] = memory[address] >= 0
            elif format_ == SET_SIZE:
                size = 0
                for word in range(address, address + stride):
                    size += bit_count(memory[word])
                rows[entry] = size
            elif format_ == REMAINING:
                operand = segments[segment + _OPERAND]
                rows[entry] = (memory[operand] if stride else operand) - memory[address] + 1
            elif format_ == ONE_HOT and segments[segment + _VALUES] == 1:
                rows[_flag_of(memory[address], entry)] = 1
            else:
                self._encode_values(rows, entry, address, segment)
        return 0

    def _sees(self, seat: int, audience: int) -> int:
        if audience == MOVER:
            return seat == self.play.memory[SEAT]
        if audience > ON_CONDITION:
            return audience == seat
        answer = self.play.ask(SEES, (ON_CONDITION - audience) * self.players + seat)
        return FAILED if answer == FAILED else answer != 0

    def _encode_values(self, rows: Floats, entry: int, address: int, segment: int) -> None:
        memory = self.play.memory
        segments = self.segments
        format_ = segments[segment + _FORMAT]
        stride = segments[segment + _STRIDE]
        width = segments[segment + _WIDTH]
        end = address + segments[segment + _VALUES] * stride
        if format_ == ONE_HOT:
            # The owners of a board's places, in a game for two, take one vector store for four places.
            while width == 2 and stride == 1 and address + 3 < end:
                one_hot_of_two(rows, entry, memory, address)
                address += 4
                entry += 8
            # A load may have to wait for the stores before it, so four go together.
            while address + 3 * stride < end:
                first = _flag_of(memory[address], entry)
                second = _flag_of(memory[address + stride], entry + width)
                third = _flag_of(memory[address + 2 * stride], entry + 2 * width)
                fourth = _flag_of(memory[address + 3 * stride], entry + 3 * width)
                rows[first] = 1
                rows[second] = 1
                rows[third] = 1
                rows[fourth] = 1
                address += 4 * stride
                entry += 4 * width
            for cell in range(address, end, stride):
                rows[_flag_of(memory[cell], entry)] = 1
                entry += width
        elif format_ == NUMBER:
            for cell in range(address, end, stride):
                rows[entry] = memory[cell]
                entry += width
        else:
            for cell in range(address, end, stride):
                self._encode_collection(rows, entry, format_, cell, stride, segments[segment + _OPERAND])
                entry += width

    def _encode_collection(self, rows: Floats, entry: int, format_: int, cell: int, cells: int, operand: int) -> None:
        """The Python engine keeps all of a wide set in its first cell, and 0 in the others."""
        memory = self.play.memory
        if format_ == SET:
            for word in range(cells):
                bits = memory[cell + word]
                while bits:
                    rows[entry + 64 * word + lowest_bit(bits)] = 1
                    bits &= bits - 1
        elif format_ == BAG:
            if memory[cell]:  # its size
                for item in range(cells - 1):
                    rows[entry + item] = memory[cell + 1 + item]
        elif format_ == LIST_COUNTS:
            for position in range(memory[cell]):
                rows[entry + memory[cell + 1 + position]] += 1
        else:
            rows[entry] = memory[cell]
            for position in range(memory[cell]):
                element = memory[cell + 1 + position]
                if format_ == LIST:
                    rows[entry + 1 + position] = element + operand
                else:
                    rows[entry + 1 + position * operand + element] = 1
