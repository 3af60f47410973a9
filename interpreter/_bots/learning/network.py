"""A learned bot's networks, which value moves and positions. Their methods are kernels.

Each network has a block of rows: its output's, one for each feature of the position, and one for each of its own. The
lists that they read are described in `_compiler/lower/features/`.
"""

from dataclasses import dataclass

from ..._machine.kernel import (
    FAILED,
    Cells,
    FloatRows,
    Rows,
    below,
    copy_cells,
    float_positive_dot,
    positive_dot,
    whole,
)
from ..._machine.play import CONTEXT, DESCRIBE, Play

NAT = 1024
"""A move that is valued this much more is chosen e times as often."""
WEIGHT_UNIT, LARGEST_WEIGHT = 512, 4095
_FEATURE_UNIT = 64
_OUTPUT_UNIT = WEIGHT_UNIT * WEIGHT_UNIT * _FEATURE_UNIT // NAT
_FLOAT_OUTPUT = NAT / _FEATURE_UNIT
_LARGEST_OUTPUT = 1 << 30


def odds_of(shortfall: int) -> int:
    """2**16 for the best move, and less by e for each NAT short of it."""
    halvings = shortfall * 1477 >> 10
    if halvings >= 17 << 10:
        return 0
    part = halvings & 1023
    return 65536 - (part * (44014 - (11246 * part >> 10)) >> 10) >> (halvings >> 10)


@dataclass
class Network:
    weights: Rows
    sums: Rows
    """By network: what the position adds to each of its rows, if `is_summed`."""
    is_summed: Cells
    starts: Cells
    position: Cells
    values: Cells
    odds: Cells
    count: int
    shared: int
    state_size: int
    list_at: int
    sharpness: int
    position_length: int = 0
    list_end: int = 0
    total_odds: int = 0

    def see(self, play: Play) -> None:
        play.look()
        end = play.ask(CONTEXT, 0)
        self.recall(play.sight, self.list_at, 0 if end == FAILED else self.state_size + end - self.list_at)

    def recall(self, cells: Cells, start: int, length: int) -> None:
        copy_cells(self.position, 0, cells, start, length)
        self.position_length = length
        for network in range(self.count):
            self.is_summed[network] = 0

    def of_position(self, network: int) -> int:
        if not self.is_summed[network]:
            self.sums[network] = self.summed(self.starts[network] + 1, self.position, 0, self.position_length)
            self.is_summed[network] = 1
        return self.sums[network]

    def own_start(self, network: int) -> int:
        return self.starts[network] + 1 + self.shared

    def summed(self, first_row: int, cells: Cells, start: int, end: int) -> int:
        total = self.weights[0] * 0
        for at in range(start, end):
            total += self.weights[first_row + (cells[at] >> 8)] * ((cells[at] & 255) - 128)
        return total

    def output(self, network: int, hidden: int) -> int:
        return positive_dot(hidden, self.weights[self.starts[network]]) // _OUTPUT_UNIT

    def worth_of_position(self) -> int:
        """The reward that the seat expects."""
        return self.output(0, self.of_position(0))

    def worth_of_move(self, play: Play, move: int) -> int:
        # If the position could not be listed, the secrets may not have been blanked out.
        end = play.ask(DESCRIBE, move) if self.position_length else FAILED
        self.list_end = self.list_at if end == FAILED else self.state_size + end
        cells, row, total, last = play.sight, self.list_at, 0, -1
        own_end, base = row + (cells[row] >> 16), self.weights[0] * 0
        while row < self.list_end and cells[row] >> 16:
            network, row_end = cells[row] & 65535, row + (cells[row] >> 16)
            first = self.own_start(network)
            if network != last:
                base, last = self.of_position(network) + self.summed(first, cells, self.list_at + 1, own_end), network
            hidden = base if row == self.list_at else base + self.summed(first, cells, row + 1, row_end)
            total += self.output(network, hidden)
            row = row_end
        return total

    def weigh(self, play: Play, moves: Cells, count: int) -> None:
        self.see(play)
        for at in range(count):
            self.values[at] = self.worth_of_move(play, moves[at])

    def pick(self, count: int, stream: Cells) -> int:
        """The place of one of the moves that were weighed, by chance: the more it is worth, the likelier."""
        best = self.values[0]
        for at in range(count):
            best = max(best, self.values[at])
        self.total_odds = 0
        for at in range(count):
            self.odds[at] = odds_of((best - self.values[at]) * self.sharpness)
            self.total_odds += self.odds[at]
        lot, at = below(stream, self.total_odds), 0
        while lot >= self.odds[at]:
            lot -= self.odds[at]
            at += 1
        return at

    def choose(self, play: Play, moves: Cells, count: int, stream: Cells) -> int:
        if count == 1:
            return moves[0]
        self.weigh(play, moves, count)
        return moves[self.pick(count, stream)]


@dataclass
class FloatNetwork(Network):
    """While it learns, its weights are fractions."""

    weights: FloatRows  # type: ignore[assignment]
    sums: FloatRows  # type: ignore[assignment]

    def output(self, network: int, hidden: float) -> int:
        value = whole(float_positive_dot(hidden, self.weights[self.starts[network]]) * _FLOAT_OUTPUT)
        return max(-_LARGEST_OUTPUT, min(value, _LARGEST_OUTPUT))
