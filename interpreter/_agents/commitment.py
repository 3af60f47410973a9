"""Commits one seat to some items: they are dealt to it, and it is made to take them or barred from them.

The bans are restricted play (Jaffe and others, 2012, "Evaluating Competitive Game Balance with Restricted Play").
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

from .._machine.jit.intrinsics import Cells, below, cells, derive_stream
from .._machine.jit.simulator import Simulator
from .._program.code import MANUAL, YIELD_POINT
from .action_groups import ActionGroups
from .rollout import Intervention, Rollout

COMMITTED_POLICY = 0
"""The first seat that plays by the rollout's policy of this index is the committed one."""
MOST_TARGETS = 8
_TRIES_AT_A_GATEWAY = 4
SLOTS_A_POINT = 256
NOT_STEERED = NOT_TAKEN = -1
MOST_STEPS = 50_000
_MOST_OUTCOMES = 4_096


class Terms(NamedTuple):
    """Groups of moves, each about one item. The items of `dealt` are drawn so that the seat is soon offered them."""

    watched: tuple[int, ...] = ()
    """It notes when the seat first takes each. They include all that are dealt or forced."""
    dealt: tuple[int, ...] = ()
    banned: tuple[int, ...] = ()
    forced: tuple[int, ...] = ()
    """The seat takes each at its first chance."""
    gateways: tuple[int, ...] = ()
    """Moves that offer the forced items. The seat makes them until it has taken those, or has tried often enough."""


class DealTable(NamedTuple):
    """Which draws bring an item to which seat. A slot is the nth time that the game draws at one yield point."""

    first_slots: Cells
    """By yield point, or NOT_STEERED."""
    first_outcomes: Cells
    """By yield point: where its outcome 0 lies in `outcome_groups`."""
    outcome_groups: Cells
    """By outcome: the group whose item it is."""
    reaches: Cells
    """By slot: a bit for each seat that is usually offered what is drawn there."""


@dataclass
class Commitment(Intervention):
    """The methods are kernels, but for the first three. A target is a group that the terms name."""

    simulator: Simulator
    seating: Cells
    groups: ActionGroups
    first_slots: Cells
    first_outcomes: Cells
    outcome_groups: Cells
    reaches: Cells
    targets: Cells
    is_dealt: Cells
    is_banned: Cells
    is_forced: Cells
    is_gateway: Cells
    is_awaited: Cells
    """By target: whether it is to be dealt, and has not yet been offered."""
    taken_at: Cells
    """By target: the number of steps before the seat first took it, or NOT_TAKEN."""
    draws_made: Cells
    """By yield point."""
    outcomes: Cells
    weights: Cells
    stream: Cells
    steps: Cells
    """The moves and the draws. It lacks some draws unless it `keeps_every_draw`, which is slower."""
    step_count: Cells
    points: int
    target_count: int = 0
    keeps_every_draw: int = 0
    seat: int = 0
    tries: int = 0

    @classmethod
    def installed_in(cls, rollout: Rollout, groups: ActionGroups, deals: DealTable) -> Self:
        points = len(deals.first_slots)
        rollout.intervention = commitment = cls(
            rollout.simulator,
            rollout.seating,
            groups,
            *deals,
            targets=cells(MOST_TARGETS),
            is_dealt=cells(MOST_TARGETS),
            is_banned=cells(MOST_TARGETS),
            is_forced=cells(MOST_TARGETS),
            is_gateway=cells(MOST_TARGETS),
            is_awaited=cells(MOST_TARGETS),
            taken_at=cells(MOST_TARGETS),
            draws_made=cells(points),
            outcomes=cells(_MOST_OUTCOMES),
            weights=cells(_MOST_OUTCOMES),
            stream=cells(1),
            steps=cells(MOST_STEPS),
            step_count=cells(1),
            points=points,
        )
        return commitment

    def impose(self, terms: Terms) -> None:
        targets = list(dict.fromkeys((*terms.watched, *terms.banned, *terms.gateways)))
        self.target_count = len(targets)
        for at, target in enumerate(targets):
            self.targets[at] = target
            self.is_dealt[at] = target in terms.dealt
            self.is_banned[at] = target in terms.banned
            self.is_forced[at] = target in terms.forced
            self.is_gateway[at] = target in terms.gateways and target not in terms.watched

    def times_of_taking(self) -> list[int]:
        """Of the targets that are watched and not banned, in the last game."""
        return [self.taken_at[at] for at in range(self.target_count) if not (self.is_banned[at] or self.is_gateway[at])]

    def on_start(self, seed: int) -> None:
        self.stream[0] = derive_stream(seed, -2)
        self.step_count[0] = 0
        self.seat = 0
        self.tries = 0
        while self.seating[self.seat] != COMMITTED_POLICY:
            self.seat += 1
        for point in range(self.points):
            self.draws_made[point] = 0
        for target in range(self.target_count):
            self.is_awaited[target] = self.is_dealt[target]
            self.taken_at[target] = NOT_TAKEN
        self._take_over_the_draws()

    def _take_over_the_draws(self) -> None:
        is_manual = self.keeps_every_draw
        for target in range(self.target_count):
            is_manual |= self.is_awaited[target]
        self.simulator.memory[MANUAL] = is_manual

    def restrict(self, seat: int, moves: Cells, count: int) -> int:
        if seat != self.seat:
            return count
        is_wanting = 0
        for target in range(self.target_count):
            is_wanting |= self.is_forced[target] and self.taken_at[target] == NOT_TAKEN
            group = self.targets[target]
            for at in range(count if self.is_awaited[target] else 0):
                if self.groups.contains(group, moves[at]):
                    self.is_awaited[target] = 0
            kept = 0
            if self.is_banned[target]:
                kept = self.groups.keep(moves, count, group, False)
            elif self.is_forced[target] and self.taken_at[target] == NOT_TAKEN:
                kept = self.groups.keep(moves, count, group, True)
            elif self.is_gateway[target] and is_wanting and self.tries < _TRIES_AT_A_GATEWAY:
                kept = self.groups.keep(moves, count, group, True)
                self.tries += kept > 0
            if kept:
                count = kept
        self._take_over_the_draws()
        return count

    def on_move(self, seat: int, move: int) -> None:
        for target in range(self.target_count if seat == self.seat else 0):
            if self.taken_at[target] == NOT_TAKEN and self.groups.contains(self.targets[target], move):
                self.taken_at[target] = self.step_count[0]
        self._note(move)

    def _note(self, step: int) -> None:
        if self.step_count[0] < MOST_STEPS:
            self.steps[self.step_count[0]] = step
            self.step_count[0] += 1

    def draw(self) -> int:
        count = min(self.simulator.list_outcomes(self.outcomes, self.weights, _MOST_OUTCOMES), _MOST_OUTCOMES)
        point = self.simulator.memory[YIELD_POINT]
        if self.first_slots[point] != NOT_STEERED:
            self._steer(point, count)
        total = 0
        for at in range(count):
            total += self.weights[at]
        lot = below(self.stream, total)
        chosen = 0
        while lot >= self.weights[chosen]:
            lot -= self.weights[chosen]
            chosen += 1
        self._note(self.outcomes[chosen])
        return self.outcomes[chosen]

    def _steer(self, point: int, count: int) -> None:
        """A draw that reaches the seat gives an awaited item if it can, and any other draw keeps those back."""
        slot = self.first_slots[point] + min(self.draws_made[point], SLOTS_A_POINT - 1)
        self.draws_made[point] += 1
        reaches = self.reaches[slot] >> self.seat & 1
        suitable = 0
        for at in range(count):
            suitable += self._is_awaited(point, at) == reaches
        for at in range(count if suitable else 0):
            if self._is_awaited(point, at) != reaches:
                self.weights[at] = 0

    def _is_awaited(self, point: int, at: int) -> int:
        group = self.outcome_groups[self.first_outcomes[point] + self.outcomes[at]]
        for target in range(self.target_count):
            if self.is_awaited[target] and self.targets[target] == group:
                return 1
        return 0
