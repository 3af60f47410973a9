"""What a batch of games adds up to. All sums are whole numbers, so the order of adding never changes a result."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import mul
from typing import NamedTuple

from ..._base.diagnostics import Diagnostic
from ..statistics import Moments

Key = tuple[str, int | str]
"""What is measured, and of which seat, position, bot or measure."""
_MOST_FAILURES_KEPT = 5


class FailedGame(NamedTuple):
    game: int
    variant: int
    seed: int
    bots: tuple[str, ...]
    mistake: Diagnostic


@dataclass
class Usage:
    """For each slot of a tally, over all games: seats that were offered it, seats that chose it, and their wins.

    The three sums of products, game by game, give an interval that allows for seats of one game winning together.
    """

    columns: list[list[int]] = field(default_factory=list)
    """Offered, chosen, wins, chosen², chosen × wins, wins², times chosen, times²."""

    def add(self, other: "Usage") -> None:
        pairs = zip(self.columns, other.columns, strict=False)
        self.columns = [[a + b for a, b in zip(*pair, strict=True)] for pair in pairs] or self.columns or other.columns


class UsageCounter:
    """Adds rows of 32-bit flags all at once, as one large integer each, grouped by the number of winners."""

    def __init__(self, slots: int, unit: int) -> None:
        self.slots = slots
        self.unit = unit
        self.offered = self.chosen = self.chosen_squared = 0
        self.times: list[array[int]] = []
        self.by_winners: dict[int, list[int]] = {}

    def game(self, flags: "array[int]", won: Sequence[int]) -> None:
        data, size = flags.tobytes(), 4 * self.slots
        rows = [int.from_bytes(data[at * size : (at + 1) * size], "little") for at in range(2 * len(won))]
        chosen, sums = rows[1::2], self.by_winners.setdefault(sum(won) or 1, [0, 0, 0])
        self.times.append(flags[2 * len(won) * self.slots :])
        self.offered += sum(rows[::2])
        self.chosen += sum(chosen)
        for row, wins in zip(chosen, won, strict=True):
            together = [row & other for other in chosen]
            self.chosen_squared += (fellows := sum(together))
            if wins:
                sums[0] += row
                sums[1] += fellows
                sums[2] += sum(both for both, other_wins in zip(together, won, strict=True) if other_wins)

    def usage(self) -> Usage:
        def unpacked(packed: int) -> list[int]:
            return array("I", packed.to_bytes(4 * self.slots, "little")).tolist()

        def weighted(part: int, power: int) -> list[int]:
            rows = [
                [(self.unit // winners) ** power * n for n in unpacked(sums[part])]
                for winners, sums in self.by_winners.items()
            ]
            return [sum(column) for column in zip([0] * self.slots, *rows, strict=True)]

        times = list(zip([0] * self.slots, *self.times, strict=False))
        seats = [unpacked(self.offered), unpacked(self.chosen), weighted(0, 1)]
        products = [unpacked(self.chosen_squared), weighted(1, 1), weighted(2, 2)]
        return Usage([*seats, *products, list(map(sum, times)), [sum(map(mul, column, column)) for column in times]])


@dataclass
class Sums:
    """For one variant. `paired` holds the differences from the first variant, game by game."""

    games: int = 0
    moments: dict[Key, Moments] = field(default_factory=dict)
    paired: dict[Key, Moments] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    failed: int = 0
    given_up: int = 0
    failures: list[FailedGame] = field(default_factory=list)
    seconds: float = field(default=0, compare=False)
    """Of one core, for whoever adds the batches up to keep."""
    bot_moves: int = 0
    only_near: int = 0
    """Of the moves that bots chose one by one, those for which no true sample was found."""

    def add(self, other: "Sums") -> None:
        self.games += other.games
        self.failed += other.failed
        self.given_up += other.given_up
        self.bot_moves += other.bot_moves
        self.only_near += other.only_near
        self.failures = (self.failures + other.failures)[:_MOST_FAILURES_KEPT]
        self.usage.add(other.usage)
        for own, more in ((self.moments, other.moments), (self.paired, other.paired)):
            for key, moments in more.items():
                own[key] = Moments(*(a + b for a, b in zip(own.get(key, Moments()), moments, strict=True)))


def moments_of(columns: dict[Key, list[int]]) -> dict[Key, Moments]:
    return {
        key: Moments(len(values), sum(values), sum([value * value for value in values]))
        for key, values in columns.items()
    }
