"""The search tree for a game with chance or secrets. Each descent plays in one sample of the hidden state.

The nth visit to every first move uses the same sample and the same draws, so that the moves are compared like for like.
"""

from __future__ import annotations

import math

from .._api import Observation, machine_of
from .._base.chance import Stream, derive
from .._base.diagnostics import IllegalMove, RulesError
from .._machine.run import Run
from .._program import code as ir
from .._program.moves import Move
from .worth import Worth

_EXPLORATION = 0.35
_FAILURES_TO_GIVE_UP = 6
_VISITS_TO_EXPAND, _VISITS_TO_EXPAND_WITH_A_STRATEGY = 4, 60


class _Node:
    __slots__ = ("chances", "children", "margin", "visits", "wins")

    def __init__(self) -> None:
        self.children: dict[Move, _Node] = {}
        self.visits, self.wins, self.margin = 0, 0.0, 0.0
        self.chances = 0
        """How often its move was legal."""


class UncertainTree:
    def __init__(self, seen: Observation, policies: list[ir.Code | None], worlds: list[Run], stream: Stream) -> None:
        self.seen = seen
        self.machine = machine_of(seen.game)
        self.policies = policies
        self.stream = stream
        self.seed = stream.seed()
        self.worlds = worlds
        self.root = _Node()
        self.failures = 0
        self.worth = Worth(seen.game, self.world(0).values())
        self.first_moves = self.ordered(self.world(0), seen.legal_moves())
        self.expands_at = _VISITS_TO_EXPAND_WITH_A_STRATEGY if policies[0] else _VISITS_TO_EXPAND

    def world(self, visit: int) -> Run:
        run = self.worlds[visit % len(self.worlds)].copy()
        run.memory[ir.RANDOM] = derive(self.seed, visit) >> 1
        return run

    def ordered(self, run: Run, moves: list[Move]) -> list[Move]:
        """In random order, but with a strategy's favourites first."""
        moves = [self.stream.take(moves) for _ in range(len(moves))]
        if policy := self.policies[0]:
            worth, numbers = run.valuer(policy), run.table.numbers
            moves.sort(key=lambda move: -worth(numbers[move]))
        return moves

    def select(self, node: _Node, moves: list[Move]) -> tuple[Move, _Node]:
        if self.policies[0]:
            moves = moves[: 2 + int(math.sqrt(node.visits) / 3)]
        per_win, per_point = self.worth.scales()
        best, most = moves[0], -math.inf
        for move in moves:
            child = node.children.get(move)
            if child is None or not child.visits:
                best = move
                break
            child.chances += 1
            value = (per_win * child.wins + per_point * child.margin) / child.visits
            if (value := value + _EXPLORATION * math.sqrt(math.log(child.chances + 1) / child.visits)) > most:
                best, most = move, value
        return best, node.children.setdefault(best, _Node())

    def grow(self, playouts: int) -> bool:
        move, node = self.select(self.root, self.first_moves)
        visit, path = node.visits, [(self.seen.seat, node)]
        run = self.world(visit)
        try:
            run.apply(move)
            while (seat := run.player) is not None and node.visits >= self.expands_at:
                move, node = self.select(node, self.ordered(run, run.legal_moves()))
                path.append((seat, node))
                run.apply(move)
            totals = self.machine.playouts(run, playouts, derive(~self.seed, visit), self.policies)
        except (RulesError, IllegalMove):  # the rules may fail in one game, and a nearest game may lack the move
            self.worlds.append(self.worlds.pop(visit % len(self.worlds)))
            self.seed = self.stream.seed()
            self.failures += 1
            return self.failures < _FAILURES_TO_GIVE_UP + self.root.visits  # or else the rules themselves are broken
        wins, margins = self.worth.parts(totals, playouts)
        self.root.visits += 1
        for seat, node in path:
            node.visits += 1
            node.wins += wins[seat]
            node.margin += margins[seat]
        return True

    def best(self) -> Move:
        per_win, per_point = self.worth.scales()

        def merit(move: Move) -> tuple[int, float]:
            child = self.root.children.get(move) or _Node()
            return child.visits, per_win * child.wins + per_point * child.margin

        return max(self.first_moves, key=merit)
