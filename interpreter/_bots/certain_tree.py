"""The search tree for a game without chance or secrets. Nodes keep their states, and endings are proved."""

from __future__ import annotations

import math

from .._api import (
    Observation,
    machine_of,
    rules_of,
    worlds_of,
)
from .._base.chance import Stream
from .._machine.batch import win_unit
from .._machine.log import Resumed
from .._machine.run import Run
from .._program import code as ir
from .._program.moves import Move
from .worth import teams_in

_EXPLORATION = 0.7


class _Node:
    __slots__ = ("children", "mean", "move", "mover", "proved", "run", "spread", "total", "untried", "visits")

    def __init__(self, run: Run, move: Move, mover: int) -> None:
        self.run = run
        self.move = move
        self.mover = mover
        self.untried = run.legal_moves()
        self.children: list[_Node] = []
        self.visits, self.total, self.mean, self.spread = 0, 0.0, 0.0, 0.0
        self.proved: list[float] | None = None
        """Each seat's share of the win under best play, once that is known."""


class CertainTree:
    def __init__(self, seen: Observation, policies: list[ir.Code | None], native: bool, stream: Stream) -> None:
        game, memory = seen.game, worlds_of(seen, stream, 1, 0)[0]
        self.machine = machine_of(seen.game)
        self.policies = policies
        self.stream = stream
        self.root = _Node(self.machine.start(Resumed(memory), native), Move(""), seen.seat)
        self.unit = win_unit(game.players)
        teams, outcome = teams_in(game, memory), rules_of(game).outcome
        self.sharers = [game.players if outcome.wins else teams.count(team) for team in teams]
        self.sign = -1 if outcome.lowest_wins else 1
        self.rivals = 0 if outcome.wins else game.players - 1
        self.widest = 0.0

    def grow(self, playouts: int) -> bool:
        """Gives False once the root is proved."""
        node, path = self.root, [self.root]
        exploration = _EXPLORATION / playouts**0.25  # a mean of several playouts misleads less often
        while not (node.untried or node.proved):
            reach, most = exploration * math.sqrt(math.log(node.visits)), -math.inf
            for child in node.children:
                if (value := child.proved[child.mover] if child.proved else child.mean + reach * child.spread) > most:
                    node, most = child, value
            path.append(node)
        if not node.proved:
            run, move, mover = node.run.copy(), self.stream.take(node.untried), node.run.player or 0
            run.apply(move)
            node.children.append(node := _Node(run, move, mover))
            path.append(node)
            if run.over:
                node.proved = [
                    min(1.0, won * sharers) for won, sharers in zip(run.result.wins, self.sharers, strict=True)
                ]
                self.prove(path)
        values = node.proved or self.played_out(node.run, playouts)
        for step in path:
            step.visits = visits = step.visits + 1
            step.total += values[step.mover]
            step.mean, step.spread = step.total / visits, 1 / math.sqrt(visits)
        return not self.root.proved

    def played_out(self, run: Run, playouts: int) -> list[float]:
        """Mostly the share of the wins; the lead in points counts a little, for when wins are rare."""
        wins, scores = self.machine.playouts(run, playouts, self.stream.seed(), self.policies)
        total, rivals = sum(scores), self.rivals
        leads = [self.sign * (score - (total - score) / rivals if rivals else score) / playouts for score in scores]
        self.widest = widest = max(self.widest, *map(abs, leads))
        return [
            0.8 * min(1.0, won * sharers / (self.unit * playouts)) + 0.1 + 0.1 * lead / (widest or 1)
            for won, sharers, lead in zip(wins, self.sharers, leads, strict=True)
        ]

    def prove(self, path: list[_Node]) -> None:
        for node in path[-2::-1]:
            seat = node.children[0].mover
            proofs = [child.proved for child in node.children if child.proved]
            best = max(proofs, key=lambda shares: shares[seat])
            if best[seat] < 1 and (node.untried or len(proofs) < len(node.children)):
                return
            node.proved = best

    def best(self) -> Move:
        def merit(child: _Node) -> tuple[int, float, float]:
            share = child.proved[child.mover] if child.proved else 0.5
            return (
                (share == 1) - (share == 0),
                share if self.root.proved and child.proved else 0,
                child.visits + child.mean,
            )

        return max(self.root.children, key=merit).move
