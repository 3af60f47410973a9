"""Bots by name."""

import re

from .._api import (
    Game,
    rules_of,
)
from .._base.chance import fresh_seed
from .._base.diagnostics import UsageError
from .bot import Bot, PolicyBot

_SEARCH = re.compile(r"mcts(?::(?:([0-9]{1,9})|([0-9]{0,5}\.?[0-9]{1,5})s)(?::(\w+))?)?")
_USUAL_PLAYOUTS = 1000


def bot(name: str, seed: int | None = None) -> Bot:
    """A bot with a random stream of its own.

    `name` is "random", "greedy", a strategy that the rules name, or "mcts:N" with N playouts a decision. "mcts:0.5s"
    searches for that long instead, and "mcts:200:NAME" uses that strategy in its playouts.
    """
    seed = fresh_seed() if seed is None else int(seed)
    if name == "greedy":
        from .greedy import Greedy

        return Greedy(seed)
    if search := _SEARCH.fullmatch(name):
        from .search import Search

        playouts, seconds = int(search[1] or _USUAL_PLAYOUTS), float(search[2]) if search[2] else None
        if playouts and seconds != 0:
            return Search(playouts, seconds, search[3] or "random", seed)
    elif name.isidentifier():
        return PolicyBot(name, seed)
    raise UsageError(
        f"There is no bot `{name}`. Write random, greedy, a strategy's name, mcts:200, mcts:0.5s or mcts:200:STRATEGY."
    )


def usual_opponent(game: Game) -> str:
    return next(iter(rules_of(game).strategies), "mcts:200")
