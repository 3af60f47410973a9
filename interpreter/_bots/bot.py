"""What a bot is, and the two that need no search."""

from typing import Protocol

from .._base.chance import Stream
from .._base.diagnostics import UsageError
from .._base.wording import listed, suggest
from .._check.strategies import BUILT_IN_BOTS
from .._engine.batch import most_valued
from .._ir import code as ir
from .._play.game import Game
from .._play.moves import Move
from .._play.observation import Observation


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
    if name not in game._rules.strategies:
        known = [*BUILT_IN_BOTS[:3], *game._rules.strategies]
        choices = f"The bots are {listed(known, most=50)}, or FILE.py:Class for one of your own."
        raise UsageError(
            f"{game.name} has no bot or strategy `{name}`. {suggest(name, known, ' ')} {choices}".replace("   ", " ")
        )
    return game._strategy(name)


class PolicyBot:
    """`random`, or a strategy from the rules. The checker has made sure that a strategy reads only what its seat sees.

    It chooses just as an engine does when it plays whole games.
    """

    def __init__(self, name: str, seed: int) -> None:
        self.name = name
        self.stream = Stream(seed)

    def choose(self, seen: Observation) -> Move:
        policy, moves = policy_of(seen.game, self.name), moves_of(seen)
        if policy is None:
            return self.stream.pick(moves)
        state = seen._state
        return seen.game._moves.move(most_valued(state._offered(), state._valuer(policy), self.stream.cells, 0))
