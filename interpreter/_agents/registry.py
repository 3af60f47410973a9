"""The one list of the built-in bots, and bots by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from .._api import Game, rules_of
from .._base.diagnostics import UsageError
from .._base.rng import fresh_seed
from .._base.wording import listed
from .bot import Bot, PolicyBot
from .greedy import Greedy

if TYPE_CHECKING:
    from .bot_file import BotFile

_USUAL_PLAYOUTS = 1000
_SEARCH = r"mcts(?::(?:([0-9]{1,9})|([0-9]{0,5}\.?[0-9]{1,5})s)(?::(\w+))?)?"
LEARNED = "learned"
LEVELS = ("easy", "medium")
"""Of a learned bot, below its full strength."""
_WITH_A_FILE = re.compile(rf"(mcts:[0-9.]+s?|{'|'.join(LEVELS)}):(.+)")
_EVALUATIONS_A_PLAYOUT = 100


class BuiltInBot(NamedTuple):
    """`make` is given the match of the name and a seed. `examples` are shown in messages, help and the workbench."""

    pattern: str
    make: Callable[[re.Match[str], int], Bot]
    examples: tuple[str, ...]


def _search(name: re.Match[str], seed: int, file: BotFile | None = None) -> Bot:
    # Few commands need these, and they take a while to import.
    from .learned import LearnedBot
    from .mcts_bot import MctsBot

    playouts, seconds = int(name[1] or _USUAL_PLAYOUTS), float(name[2]) if name[2] else None
    if not playouts or seconds == 0:
        raise _no_such_bot(name[0])
    if file and file.value:
        return LearnedBot(file, seed, more_evaluations=playouts * _EVALUATIONS_A_PLAYOUT, seconds=seconds)
    return MctsBot(playouts, seconds, name[3] or "random", seed, file)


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
    `charon learn` has made. "mcts:200:FILE.bot" is stronger, and "easy:FILE.bot" and "medium:FILE.bot" are weaker.
    """
    seed = fresh_seed() if seed is None else int(seed)
    if is_a_bot_file(file := guide_in(name)):
        from .bot_file import parse_bot, read_bot_bytes

        return learned_bot(name, seed, parse_bot(file, read_bot_bytes(file)))
    for built_in in BOTS:
        if match := re.fullmatch(built_in.pattern, name):
            return built_in.make(match, seed)
    if name.isidentifier():
        return PolicyBot(name, seed)
    raise _no_such_bot(name)


def guide_in(name: str) -> str:
    """What follows a search or a level; or else the whole name."""
    return match[2] if (match := _WITH_A_FILE.fullmatch(name)) else name


def at_each_level(bots: Iterable[str]) -> list[str]:
    """The names of some learned bots, each followed by those of its weaker forms."""
    return [name for bot in bots for name in (bot, *(f"{level}:{bot}" for level in reversed(LEVELS)))]


def is_a_bot_file(name: str) -> bool:
    return name.lower().endswith(".bot")


def learned_bot(name: str, seed: int, file: BotFile) -> Bot:
    from .learned import LearnedBot

    if not (parts := _WITH_A_FILE.fullmatch(name)):
        return LearnedBot(file, seed)
    if parts[1] in LEVELS:
        return LearnedBot(file, seed, level=parts[1])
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
