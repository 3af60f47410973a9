"""A plan: a policy that gives each move a priority, and reads nothing but what its own seat has done.

Each group of moves has four weights: a + b·(not yet made) + c·(times made) + d·(how late it is). A move's priority is
the sum over its groups. So a plan plays very fast, and can be told in words.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from .._machine.jit.intrinsics import Cells, below
from .._machine.jit.simulator import Simulator
from .action_groups import ASPECTS, NO_GROUP, ActionGroups, move_grouping
from .memory.augmented import AugmentedGame
from .memory.plan import MOVES_MADE
from .policy import Policy

BASE, IF_NEW, EACH_TIME, IF_LATE, WEIGHTS = range(5)
LARGEST_PRIORITY = 1 << 20
_MOST_TIMES = 12
_LATENESS_SCALE = 64
_NO_TALLY = 0


class Plan(NamedTuple):
    """`priorities` has the four weights of each group, as logits. A seat makes about `length` moves in a game."""

    priorities: Sequence[int]
    length: int


@dataclass
class PlanPolicy(Policy):
    """The methods are kernels. A tally of seat `s` lies at its address, plus `s` times its stride."""

    simulator: Simulator
    groups: ActionGroups
    priorities: Cells
    tally_addresses: Cells
    tally_strides: Cells
    moves_made_at: int
    length: int

    @classmethod
    def of(cls, game: AugmentedGame, simulator: Simulator, plan: Plan | None) -> Self:
        """With no plan, every priority is 0."""
        grouping, layout, state = move_grouping(game.program), game.program.layout, game.program.rules.player.state
        addresses, strides = array("q"), array("q")
        for group in grouping.all:
            field = state.get(group.tally.name) if group.tally and game.plan.tallies else None
            offset = 1 + field.type.kind.index[group.word] if field and group.kind else 0
            addresses.append(layout.address(field, 0) + offset if field else _NO_TALLY)
            strides.append(layout.slots[field].stride if field else 0)
        return cls(
            simulator,
            grouping.kernel,
            priorities=array("q", plan.priorities if plan else [0] * WEIGHTS * len(grouping.all)),
            tally_addresses=addresses,
            tally_strides=strides,
            moves_made_at=layout.address(state[MOVES_MADE], 0) if game.plan.tallies else _NO_TALLY,
            length=plan.length if plan else 0,
        )

    def lateness(self, seat: int) -> int:
        """From -1 at the start to 1 at the usual end, in 64ths."""
        if self.moves_made_at == _NO_TALLY:
            return 0
        made = self.simulator.memory[self.moves_made_at + seat]
        return min(2 * _LATENESS_SCALE * made // self.length, 3 * _LATENESS_SCALE) - _LATENESS_SCALE

    def times_made(self, seat: int, group: int) -> int:
        if self.tally_addresses[group] == _NO_TALLY:
            return 0
        return self.simulator.memory[self.tally_addresses[group] + seat * self.tally_strides[group]]

    def priority(self, seat: int, move: int, lateness: int) -> int:
        signature = self.groups.signature_of(move)
        total = 0
        for aspect in range(ASPECTS):
            group = self.groups.in_signature(signature, move, aspect)
            if group != NO_GROUP:
                at = WEIGHTS * group
                times = min(self.times_made(seat, group), _MOST_TIMES)
                total += self.priorities[at + BASE] + self.priorities[at + IF_LATE] * lateness // _LATENESS_SCALE
                total += self.priorities[at + EACH_TIME] * times >> 1 if times else self.priorities[at + IF_NEW]
        return total

    def choose(self, seat: int, moves: Cells, count: int, stream: Cells) -> int:
        if count == 1:
            return moves[0]
        lateness = self.lateness(seat)
        best = 0
        most = 0
        ties = 0
        for at in range(count):
            priority = self.priority(seat, moves[at], lateness)
            if not ties or priority > most:
                best = moves[at]
                most = priority
                ties = 1
            elif priority == most:
                ties += 1
                if not below(stream, ties):
                    best = moves[at]
        return best
