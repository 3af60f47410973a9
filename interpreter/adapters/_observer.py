"""Writes what a seat sees as a row of numbers, and lists its actions. The methods are kernels.

What goes where is a table of pieces, so one compilation serves every game.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .._machine.kernel import FAILED, Cells, Flags, Floats, bit_count, lowest_bit
from .._machine.play import SEES, Play
from .._program.code import SEAT, STOP

NUMBER, ITEM, SET, BAG, LIST, PLACES, TALLY, SIZE, PRESENT, LEFT, CONSTANT, HIDDEN = range(12)
"""How a piece reads the memory."""
EVERYONE, NOBODY, MOVER, INSIDERS, ON_CONDITION = range(-1, -6, -1)
"""Who gets a piece, if not one seat. Insiders know where in the rules the game is. From the last down, SEES says."""
UNNUMBERED = FAILED + 1


class Piece(NamedTuple):
    """So many `values`, that lie `step` apart from `address` on, go to the entries from `at` on, `width` for each.

    `extra` is what a LIST adds to its entries, the items that PLACES tells apart, the last number of what is LEFT (or
    with a `step`, its address), or the CONSTANT. `shift` is the address of a number to add to `address`, if any.
    """

    form: int
    audience: int
    at: int
    address: int = 0
    values: int = 1
    step: int = 1
    width: int = 1
    extra: int = 0
    shift: int = 0


class Place(NamedTuple):
    """A stop, or a call that has not returned. Its pieces are those from `first` to before `end`.

    `back` is the address that tells which call led here, if any did, unless the chain does.
    """

    first: int = 0
    end: int = 0
    back: int = 0
    is_chained: int = 0
    insiders: int = NOBODY


PIECE, PLACE = len(Piece._fields), len(Place._fields)
_FORM, _AUDIENCE, _AT, _ADDRESS, _VALUES, _STEP, _WIDTH, _EXTRA, _SHIFT = range(PIECE)
_FIRST, _END, _BACK, _IS_CHAINED, _INSIDERS = range(PLACE)


@dataclass
class Observer:
    """The first `always` pieces hold anywhere. `places` has the stops, and then the calls by the block that follows."""

    play: Play
    pieces: Cells
    places: Cells
    always: int
    stops: int
    chain: int
    players: int

    def observe(self, rows: Floats, row: int, seat: int, turn: int) -> int:
        """Sets the entries from `row` on that are not 0. Gives FAILED if a `seen_by` fails.

        The very first cell is no entry: what is to go nowhere goes there.
        """
        memory, places = self.play.memory, self.places
        rows[row + seat] = 1
        if turn >= 0:
            rows[row + self.players + turn] = 1
        if self._write(rows, row, 0, self.always, seat, NOBODY) == FAILED:
            return FAILED
        if memory[STOP] < 0:
            return 0
        place, link = memory[STOP] * PLACE, self.chain + memory[self.chain]
        insiders = places[place + _INSIDERS]
        while True:
            self._write(rows, row, places[place + _FIRST], places[place + _END], seat, insiders)
            if not places[place + _BACK]:
                return 0
            block = memory[link] if places[place + _IS_CHAINED] else memory[places[place + _BACK]]
            link -= places[place + _IS_CHAINED]
            place = (self.stops + block) * PLACE

    def _write(self, rows: Floats, row: int, first: int, end: int, seat: int, insiders: int) -> int:
        pieces = self.pieces
        for piece in range(first * PIECE, end * PIECE, PIECE):
            audience = pieces[piece + _AUDIENCE]
            if audience == INSIDERS:
                audience = insiders
            if audience == MOVER:
                is_seen = seat == self.play.memory[SEAT]
            elif audience <= ON_CONDITION:
                answer = self.play.ask(SEES, (ON_CONDITION - audience) * self.players + seat)
                if answer == FAILED:
                    return FAILED
                is_seen = answer != 0
            else:
                is_seen = audience == EVERYONE or audience == seat  # noqa: SIM109
            if pieces[piece + _FORM] == HIDDEN:
                rows[row + pieces[piece + _AT]] = not is_seen
            elif is_seen:
                self._copy(rows, row + pieces[piece + _AT], piece)
        return 0

    def _copy(self, rows: Floats, at: int, piece: int) -> None:
        memory, pieces = self.play.memory, self.pieces
        form, address, extra = pieces[piece + _FORM], pieces[piece + _ADDRESS], pieces[piece + _EXTRA]
        step, width = pieces[piece + _STEP], pieces[piece + _WIDTH]
        if pieces[piece + _SHIFT]:
            address += memory[pieces[piece + _SHIFT]]
        end = address + pieces[piece + _VALUES] * step
        if form == ITEM:
            for cell in range(address, end, step):
                item = memory[cell]
                rows[(at + item) & ((item >> 63) ^ -1)] = 1  # a branch for `none` would often be guessed wrongly
                at += width
        elif form == NUMBER:
            for cell in range(address, end, step):
                rows[at] = memory[cell]
                at += width
        elif form == CONSTANT:
            rows[at] = extra
        elif form == PRESENT:
            rows[at] = memory[address] >= 0
        elif form == LEFT:
            rows[at] = (memory[extra] if step else extra) - memory[address] + 1
        else:
            for cell in range(address, end, step):
                self._copy_collection(rows, at, form, cell, step, extra)
                at += width

    def _copy_collection(self, rows: Floats, at: int, form: int, cell: int, cells: int, extra: int) -> None:
        """The Python engine keeps all of a wide set in its first cell, and 0 in the others."""
        memory = self.play.memory
        if form == SET:
            for word in range(cells):
                bits = memory[cell + word]
                while bits:
                    rows[at + 64 * word + lowest_bit(bits)] = 1
                    bits &= bits - 1
        elif form == SIZE:
            for word in range(cells):
                rows[at] += bit_count(memory[cell + word])
        elif form == BAG:
            for item in range(cells - 1 if memory[cell] else 0):
                rows[at + item] = memory[cell + 1 + item]
        elif form == TALLY:
            for position in range(memory[cell]):
                rows[at + memory[cell + 1 + position]] += 1
        else:
            rows[at] = memory[cell]
            for position in range(memory[cell]):
                if form == LIST:
                    rows[at + 1 + position] = memory[cell + 1 + position] + extra
                else:
                    rows[at + 1 + position * extra + memory[cell + 1 + position]] = 1


@dataclass
class Lister:
    """Puts the legal moves into `numbers`, and their places in the masks into `legal`.

    `stretches` has three cells for each.
    """

    play: Play
    moves: Cells
    legal: Cells
    numbers: Cells
    stretches: Cells
    stretch_count: int

    def offer(self, mask: Flags) -> int:
        """For a memory that no move has just led to."""
        return FAILED if self.play.offer() == FAILED else self.append(mask, 0, 0)

    def append(self, masks: Flags, row: int, end: int) -> int:
        """Gives the new end of the lists; or UNNUMBERED, with the culprit first in `moves`."""
        moves, legal, numbers, stretches = self.moves, self.legal, self.numbers, self.stretches
        first, after, shift = 0, 0, 0
        for at in range(self.play.list_moves(moves)):
            number = moves[at]
            if number < first or number >= after:
                found = self._stretch_of(number)
                first = stretches[found]
                after, shift = first + stretches[found + 1], row + stretches[found + 2] - first
                if number < first or number >= after:
                    moves[0] = number
                    return UNNUMBERED
            if not masks[number + shift]:  # two options can give one action
                masks[number + shift] = 1
                legal[end], numbers[end] = number + shift, number
                end += 1
        return end

    def _stretch_of(self, number: int) -> int:
        low, high = 0, self.stretch_count - 1
        while low < high:
            middle = (low + high + 1) >> 1
            if self.stretches[3 * middle] <= number:
                low = middle
            else:
                high = middle - 1
        return 3 * low
