"""The one list of the built-in bots, and bots by name."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .._api import Game, rules_of
from .._base.chance import fresh_seed
from .._base.diagnostics import UsageError
from .._base.wording import listed
from .bot import Bot, PolicyBot
from .greedy import Greedy
from .learning.bot_file import BotFile, bytes_of, parsed
from .learning.learned import Learned
from .search import Search

_USUAL_PLAYOUTS = 1000
_SEARCH = r"mcts(?::(?:([0-9]{1,9})|([0-9]{0,5}\.?[0-9]{1,5})s)(?::(\w+))?)?"
_SEARCH_WITH = re.compile(r"(mcts:[0-9.]+s?):(.+)")


class BuiltInBot(NamedTuple):
    """`make` is given the match of the name and a seed. `examples` are shown in messages, help and the workbench."""

    pattern: str
    make: Callable[[re.Match[str], int], Bot]
    examples: tuple[str, ...]


def _search(name: re.Match[str], seed: int, file: BotFile | None = None) -> Bot:
    playouts, seconds = int(name[1] or _USUAL_PLAYOUTS), float(name[2]) if name[2] else None
    if not playouts or seconds == 0:
        raise _no_such_bot(name[0])
    return Search(playouts, seconds, name[3] or "random", seed, file)


BOTS = [
    BuiltInBot(_SEARCH, _search, ("mcts:200", "mcts:1s")),
    BuiltInBot("greedy", lambda name, seed: Greedy(seed), ("greedy",)),
]
"""A new name must not be one word: somebody's rules may have a strategy of that name."""
EXAMPLES = [*(example for one in BOTS for example in one.examples), "random"]


def bot(name: str, seed: int | None = None) -> Bot:
    """A bot with a random stream of its own.

    `name` is "random", "greedy", a strategy that the rules name, or "mcts:N" with N playouts a decision. "mcts:0.5s"
    searches for that long instead, and "mcts:200:NAME" uses that strategy in its playouts. "FILE.bot" is a bot that
    `charon learn` has made, and "mcts:200:FILE.bot" searches with it.
    """
    seed = fresh_seed() if seed is None else int(seed)
    if is_a_bot_file(file := guide_in(name)):
        return learned_bot(name, seed, parsed(file, bytes_of(file)))
    for built_in in BOTS:
        if match := re.fullmatch(built_in.pattern, name):
            return built_in.make(match, seed)
    if name.isidentifier():
        return PolicyBot(name, seed)
    raise _no_such_bot(name)


def guide_in(name: str) -> str:
    """What a search is guided by; or else the whole name."""
    return match[2] if (match := _SEARCH_WITH.fullmatch(name)) else name


def is_a_bot_file(name: str) -> bool:
    return name.lower().endswith(".bot")


def learned_bot(name: str, seed: int, file: BotFile) -> Bot:
    if not (parts := _SEARCH_WITH.fullmatch(name)):
        return Learned(file, seed)
    if search := re.fullmatch(_SEARCH, parts[1]):
        return _search(search, seed, file)
    raise _no_such_bot(name)


def names_a_policy(name: str) -> bool:
    """Whether it is `random` or a strategy, for which an engine can play without returning to Python."""
    return name.isidentifier() and not any(re.fullmatch(built_in.pattern, name) for built_in in BOTS)


def usual_opponent(game: Game) -> str:
    return next(iter(rules_of(game).strategies), "mcts:200")


def _no_such_bot(name: str) -> UsageError:
    choices = listed([*EXAMPLES, "a strategy's name", "mcts:200:STRATEGY", "learned", "FILE.bot"], "or", most=50)
    return UsageError(f"There is no bot `{name}`. Write {choices}.")
