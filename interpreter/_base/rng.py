"""The one random number generator, SplitMix64 (Steele, Lea and Flood, 2014).

The native runtime implements the same functions.
"""

import os
from collections.abc import Sequence
from typing import TypeVar

MASK = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15
_T = TypeVar("_T")


def _mix(z: int) -> int:
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


def below(cells: list[int], at: int, bound: int) -> int:
    """A number from 0 up to, but not including, `bound`, from the stream kept in `cells[at]`."""
    cells[at] = z = cells[at] + 0x9E3779B97F4A7C15 & MASK
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return (z ^ z >> 31) * bound >> 64


def derive(seed: int, index: int) -> int:
    """The seed of game `index` in a batch; or, from a game's seed, of the bot in seat `index`."""
    return _mix(_mix(seed & MASK) + (index + 1) * _GOLDEN & MASK)


def signed(seed: int) -> int:
    """The same 64 bits, as native code holds them."""
    return seed - (seed >> 63 << 64)


def branch_of(cells: list[int], at: int, branch: int) -> list[int]:
    """A stream of its own, which leaves the one in `cells[at]` as it is."""
    return [derive(cells[at], branch)]


class RandomStream:
    def __init__(self, seed: int) -> None:
        self.cells = [seed & MASK]

    def below(self, bound: int) -> int:
        return below(self.cells, 0, bound)

    def seed(self) -> int:
        return self.below(1 << 64)

    def pick(self, things: Sequence[_T]) -> _T:
        return things[self.below(len(things))]

    def take(self, things: list[_T]) -> _T:
        return things.pop(self.below(len(things)))


def by_weight(outcomes: Sequence[tuple[int, int]], cells: list[int], at: int) -> int:
    """One of the (outcome, weight) pairs' outcomes: the one that a draw made by an engine would give."""
    number = below(cells, at, sum(weight for _, weight in outcomes))
    for outcome, weight in outcomes:
        number -= weight
        if number < 0:
            return outcome
    raise AssertionError("the weights add up to the bound")


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4), "little") % 1_000_000_000
