"""What a bot is, and the two that need no search."""

from typing import Protocol

from .._api import Game, Observation, machine_of, rules_of, run_behind
from .._base.diagnostics import UsageError
from .._base.rng import RandomStream
from .._base.wording import listed, suggest
from .._compiler.check.strategies import RESERVED_BOT_NAMES
from .._machine.batch import most_valued
from .._program import code as ir
from .._program.moves import Move


class Bot(Protocol):
    """Anything with this method can take a seat."""

    def choose(self, seen: Observation) -> Move:
        """One of `seen.legal_moves()`."""
        ...


def moves_of(seen: Observation) -> list[Move]:
    moves = seen.legal_moves()
    if not moves:
        raise UsageError(f"p{seen.seat + 1} is not to move, so there is nothing to choose.")
    return moves


def policy_of(game: Game, name: str) -> ir.Code | None:
    """A strategy's code, or None for `random`."""
    if name == "random":
        return None
    if name not in rules_of(game).strategies:
        known = [*(name for name in RESERVED_BOT_NAMES if name != "human"), *rules_of(game).strategies]
        choices = f"The bots are {listed([*known, 'learned', 'FILE.bot'], most=50)}, or FILE.py:Class for your own."
        raise UsageError(
            f"{game.name} has no bot or strategy `{name}`. {suggest(name, known, ' ')} {choices}".replace("   ", " ")
        )
    return machine_of(game).program.queries.strategies[name]


class PolicyBot:
    """`random`, or a strategy from the rules. The checker has made sure that a strategy reads only what its seat sees.

    It chooses just as an engine does when it plays whole games.
    """

    def __init__(self, name: str, seed: int) -> None:
        self.name = name
        self.stream = RandomStream(seed)

    def choose(self, seen: Observation) -> Move:
        policy, moves = policy_of(seen.game, self.name), moves_of(seen)
        if policy is None:
            return self.stream.pick(moves)
        run = run_behind(seen)
        return run.table.move(most_valued(run.move_masks(), run.valuer(policy), self.stream.cells, 0))
