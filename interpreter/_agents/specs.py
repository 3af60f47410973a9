"""Seats filled from the command line, where a user's own Python bot may be named as FILE.py:Class."""

import inspect
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .._api import Game, Observation, rules_of
from .._base import inputs
from .._base.diagnostics import RulesError, UsageError
from .._base.wording import counted, suggest
from .._program.moves import Move, why_not
from .bot import Bot, policy_of
from .bot_file import BotFile, parse_bot, read_bot_bytes
from .registry import LEARNED, bot, guide_in, is_a_bot_file, learned_bot, names_a_policy

HUMAN = "human"
MOST_IN_A_ROUND_ROBIN = 16


class BotSpec(NamedTuple):
    """A bot by name. One from a file carries its source, so that it reaches workers that share no disk."""

    name: str
    source: bytes | None = None

    def make(self, seed: int) -> Bot:
        if file := self.learned:
            return learned_bot(self.name, seed, file)
        return bot(self.name, seed) if self.source is None else _Own(self, seed)

    @property
    def learned(self) -> BotFile | None:
        guide = guide_in(self.name)
        is_learned = guide == LEARNED or is_a_bot_file(guide)
        return parse_bot(guide, self.source) if self.source is not None and is_learned else None

    @property
    def is_policy(self) -> bool:
        """Whether an engine can play for it without returning to Python."""
        return self.name != HUMAN and self.source is None and names_a_policy(self.name)


def bot_specs(names: list[str], game: Game, people: bool = False) -> list[BotSpec]:
    """One for each seat. Raises UsageError now, rather than at a bot's first move."""
    if len(names) not in (1, game.players):
        raise UsageError(
            f"--bots names {len(names)} for {counted(game.players, 'player')}. Name one for each seat, or one for all."
        )
    found = _checked(names, game, people)
    return found * (game.players // len(found))


def round_robin(names: list[str], game: Game) -> list[BotSpec]:
    if len(set(names)) < len(names) or len(names) > MOST_IN_A_ROUND_ROBIN:
        raise UsageError(
            f"--bots names {len(names)} for {counted(game.players, 'player')}, which makes a round robin. "
            f"That takes up to {MOST_IN_A_ROUND_ROBIN} bots, each named once."
        )
    return _checked(names, game, False)


def _checked(names: list[str], game: Game, people: bool) -> list[BotSpec]:
    found = [_entrant(name, game) for name in names]
    for entrant in found:
        if entrant.name == HUMAN and not people:
            raise UsageError("A `human` takes a seat in `charon play` or `charon serve`.")
        if entrant.name != HUMAN:
            policy_of(game, getattr(entrant.make(0), "name", "random"))
        if file := entrant.learned:
            from .stored_agent import check_fit  # few commands need it, and it takes a while to import

            check_fit(file, game)
            inputs.add(Path(guide_in(entrant.name)))
        elif entrant.source is not None:
            _add_to_inputs(Path(entrant.name.rpartition(":")[0]))
    return found


def _add_to_inputs(file: Path) -> None:
    """A bot's file, and the modules that it may have imported from beside it."""
    inputs.add(file)
    home = str(file.resolve().parent)
    for module in list(sys.modules.values()):
        origin = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(origin, str) and origin.startswith(home):
            inputs.add(Path(origin))


def _entrant(name: str, game: Game) -> BotSpec:
    if is_a_bot_file(guide := guide_in(name)):
        return BotSpec(name, read_bot_bytes(guide))
    if guide == LEARNED and LEARNED not in rules_of(game).strategies:
        from .learned_cache import kept_or_learned

        return BotSpec(name, kept_or_learned(game))
    file = name.rpartition(":")[0]
    if name.endswith(".py"):
        raise UsageError(f"Say which class in {name} is the bot, as in {name}:MyBot.")
    try:
        return BotSpec(name, Path(file).read_bytes() if file.endswith(".py") else None)
    except OSError as error:
        raise UsageError(f"The bot's file {file} cannot be read: {error.strerror}.") from None


@contextmanager
def _users_code(name: str) -> Iterator[None]:
    """What the bot prints stays out of the results, and its mistakes are shown with its own lines."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except RulesError:
        raise
    except Exception as error:
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == name.rpartition(":")[0]
        ]
        lines = "".join(traceback.format_list(frames) + traceback.format_exception_only(error))
        raise UsageError(f"The bot {name} failed:\n{lines.rstrip()}") from None


@cache
def _maker(entrant: BotSpec) -> Callable[..., Any]:
    file, _, attribute = entrant.name.rpartition(":")
    module = sys.modules[f"charon_bot:{file}"] = types.ModuleType(f"charon_bot:{file}")
    module.__file__ = file
    sys.path.append(str(Path(file).resolve().parent))
    with _users_code(entrant.name):
        exec(compile(entrant.source or b"", file, "exec"), module.__dict__)
    maker: Callable[..., Any] | None = getattr(module, attribute, None)
    if not callable(maker):
        classes = [name for name, value in vars(module).items() if hasattr(value, "choose")]
        raise UsageError(f"{file} has no class `{attribute}`. {suggest(attribute, classes)}")
    return maker


class _Own:
    def __init__(self, entrant: BotSpec, seed: int) -> None:
        self.entrant = entrant
        maker = _maker(entrant)
        with _users_code(entrant.name):
            self.bot = maker(seed) if inspect.signature(maker).parameters else maker()

    def choose(self, seen: Observation) -> Move:
        with _users_code(self.entrant.name):
            move = Move(self.bot.choose(seen))
        if move not in (legal := seen.legal_moves()):
            raise UsageError(f"The bot {self.entrant.name} failed: {why_not(move, f'for p{seen.seat + 1} now', legal)}")
        return move
