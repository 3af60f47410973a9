"""What both engines need to play whole games: move selection, totals, and a tally of the moves."""

import math
from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from .._base.rng import below
from .._model.types import ItemType
from .._program.expr import nth_member
from .._program.program import Program

MoveMasks = Sequence[tuple[int, int]]
"""At a decision, pairs of a first move number and a bit for each legal move from there on.

At a draw, pairs of an outcome and its weight.
"""


def numbers_in(masks: MoveMasks) -> list[int]:
    """The numbers of the legal moves."""
    numbers = []
    for first, bits in masks:
        while bits:
            low = bits & -bits
            numbers.append(first + low.bit_length() - 1)
            bits ^= low
    return numbers


def any_of(masks: MoveMasks, streams: list[int], seat: int) -> int:
    """A uniformly random legal move, drawn from the seat's own stream."""
    number = below(streams, seat, sum([bits.bit_count() for _, bits in masks]))
    for first, bits in masks:
        if number < (count := bits.bit_count()):
            return first + nth_member(bits, number)
        number -= count
    raise AssertionError("the counts add up to the bound")


def most_valued(masks: MoveMasks, value_of: Callable[[int], int], streams: list[int], seat: int) -> int:
    """The legal move with the highest value. Ties are broken at random."""
    best = most = ties = 0
    for number in numbers_in(masks):
        value = value_of(number)
        if not ties or value > most:
            best = number
            most = value
            ties = 1
        elif value == most and below(streams, seat, ties := ties + 1) == 0:
            best = number
    return best


def win_unit(players: int) -> int:
    """One win, in a unit that any number of winners can share exactly."""
    return math.lcm(*range(1, players + 1))


class Totals(NamedTuple):
    """The sums for each seat over a batch of games. Wins are counted in `win_unit`s."""

    wins: list[int]
    scores: list[int]

    @classmethod
    def of_none(cls, players: int) -> Self:
        return cls([0] * players, [0] * players)

    def add(self, more: Self) -> None:
        for sums, part in zip(self, more, strict=True):
            sums[:] = [old + new for old, new in zip(sums, part, strict=True)]


class TallySlots(NamedTuple):
    """Where one signature's moves are tallied: under its option, and under its first item argument if it has one."""

    first: int
    option: int
    items: int
    divisor: int
    size: int


class Tally:
    """Which options and items were legal for each seat in one game, which it chose, and the order of first moves.

    For each seat, `flags` has a row for what was legal and a row for what was chosen. Its last row counts how often
    anyone chose each.
    """

    def __init__(self, program: Program) -> None:
        self.players = program.players
        self.slots: list[TallySlots] = []
        index: dict[tuple[str, str, str], int] = {}
        for signature in program.signatures:
            option = index.setdefault((signature.name, "", ""), len(index))
            items = option
            divisor = 1
            size = 1
            for at, domain in enumerate(signature.domains):
                if isinstance(domain.type, ItemType):
                    kind = domain.type.kind
                    for item in kind.items:
                        index.setdefault((signature.name, kind.name, item.name), len(index))
                    items = index[signature.name, kind.name, kind.items[0].name]
                    size = domain.size
                    divisor = math.prod(later.size for later in signature.domains[at + 1 :])
                    break
            self.slots.append(TallySlots(signature.first, option, items, divisor, size))
        self.names = list(index)
        """For each slot: the option, and the kind and name of the item."""
        self._program = program
        self.clear()

    def clear(self) -> None:
        self.flags = array("I", bytes(4 * (2 * self.players + 1) * max(1, len(self.names))))
        self.order = array("q", bytes(8 * (self.players + 1)))
        """Each seat's rank, from 1, by its first decision that was not secret; then the number of ranked seats."""

    def decision(self, yield_point: int, seat: int, numbers: Sequence[int], chosen: int) -> None:
        counts_row = 2 * self.players
        for row, marked in ((2 * seat, numbers), (2 * seat + 1, [chosen]), (counts_row, [chosen])):
            for number in marked:
                first, option, items, divisor, size = self.slots[self._program.signature_index(number)]
                for slot in {option, items + (number - first) // divisor % size}:
                    at = row * len(self.names) + slot
                    self.flags[at] = self.flags[at] + 1 if row == counts_row else 1
        if not (self.order[seat] or self._program.yield_points[yield_point].secret):
            self.order[-1] += 1
            self.order[seat] = self.order[-1]
