"""What both engines take and give when they play whole games."""

import math
from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from .._base.chance import below
from .._model.types import ItemType
from .._program.expr import nth_member
from .._program.program import Program

Offers = Sequence[tuple[int, int]]
"""At a decision: a first move number, and a bit for each legal move from there on. At a draw: outcome and weight."""


def numbers_in(offers: Offers) -> list[int]:
    numbers = []
    for first, bits in offers:
        while bits:
            low = bits & -bits
            numbers.append(first + low.bit_length() - 1)
            bits ^= low
    return numbers


def any_of(offers: Offers, streams: list[int], seat: int) -> int:
    number = below(streams, seat, sum([bits.bit_count() for _, bits in offers]))
    for first, bits in offers:
        if number < (count := bits.bit_count()):
            return first + nth_member(bits, number)
        number -= count
    raise AssertionError("the counts add up to the bound")


def most_valued(offers: Offers, worth: Callable[[int], int], streams: list[int], seat: int) -> int:
    """Of equals, one at random."""
    best = most = ties = 0
    for number in numbers_in(offers):
        value = worth(number)
        if not ties or value > most:
            best, most, ties = number, value, 1
        elif value == most and below(streams, seat, ties := ties + 1) == 0:
            best = number
    return best


def win_unit(players: int) -> int:
    """One win, in a unit that any number of winners can share exactly."""
    return math.lcm(*range(1, players + 1))


class Totals(NamedTuple):
    """By seat. Wins are counted in `win_unit`s."""

    wins: list[int]
    scores: list[int]

    @classmethod
    def of_none(cls, players: int) -> Self:
        return cls([0] * players, [0] * players)

    def add(self, more: Self) -> None:
        for sums, part in zip(self, more, strict=True):
            sums[:] = [old + new for old, new in zip(sums, part, strict=True)]


class Slots(NamedTuple):
    """Where the moves of one signature are tallied: under its option, and under its first item if it has one."""

    first: int
    option: int
    items: int
    divisor: int
    size: int


class Tally:
    """Which options and items each seat was offered and chose in one game, and in what order the seats began.

    `flags` has, for each seat, a row of what was offered and a row of what was chosen; and last, a row of how many
    times each was chosen by anyone.
    """

    def __init__(self, program: Program) -> None:
        self.players = program.players
        self.slots: list[Slots] = []
        index: dict[tuple[str, str, str], int] = {}
        for signature in program.signatures:
            option = index.setdefault((signature.name, "", ""), len(index))
            items, divisor, size = option, 1, 1
            for at, domain in enumerate(signature.domains):
                if isinstance(domain.type, ItemType):
                    kind = domain.type.kind
                    for item in kind.items:
                        index.setdefault((signature.name, kind.name, item.name), len(index))
                    items, size = index[signature.name, kind.name, kind.items[0].name], domain.size
                    divisor = math.prod(later.size for later in signature.domains[at + 1 :])
                    break
            self.slots.append(Slots(signature.first, option, items, divisor, size))
        self.names = list(index)
        """For each slot: the option, and the kind and name of the item."""
        self._program = program
        self.clear()

    def clear(self) -> None:
        self.flags = array("I", bytes(4 * (2 * self.players + 1) * max(1, len(self.names))))
        self.order = array("q", bytes(8 * (self.players + 1)))
        """For each seat its place, from 1, by first open decision; then how many have a place."""

    def decision(self, stop: int, seat: int, numbers: Sequence[int], chosen: int) -> None:
        for row, marked in ((2 * seat, numbers), (2 * seat + 1, [chosen]), (2 * self.players, [chosen])):
            for number in marked:
                first, option, items, divisor, size = self.slots[self._program.signature_index(number)]
                for slot in {option, items + (number - first) // divisor % size}:
                    at = row * len(self.names) + slot
                    self.flags[at] = 1 + self.flags[at] * (row == 2 * self.players)
        if not (self.order[seat] or self._program.stops[stop].secret):
            self.order[-1] += 1
            self.order[seat] = self.order[-1]
