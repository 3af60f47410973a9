"""What several test files share."""

import os
import random
import re
import sys
import textwrap
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

import charon
from charon._api import machine_of
from charon._authoring.check.check import Request, check_game
from charon._compiler.checked import checked
from charon._compiler.lower import inlining
from charon._machine.python.checking import BoundsCheckingEmitter
from charon._machine.python.engine import PythonEngine
from charon._source.merge.files import BUNDLED, Files, bundled, find

ROOT = Path(__file__).parents[2]
GAMES = list(bundled())
VARIANTS = list(bundled(BUNDLED / "variants"))
SHORTER = {
    "charon": {"rounds": 1},
    "hex": {"size": 4},
    "market_town": {"rounds": 3},
    "pig": {"goal": 20},
}
LONG = ["chess", "coach_roads", "coral_reef", "countryside", "hill_farm", "spell_duel", "three_ages", "trade_isle"]
"""Games that are too long for the slowest tests to play to the end."""
COMMAND = [sys.executable, "-m", "charon"]
THOROUGH = int(os.environ.get("CHARON_THOROUGH", "1"))
"""How many times more generated cases to try."""
_SMALLEST = {
    "players": "players: 2",
    "state": "state: {player: {coins: int}}",
    "play": "play: p1.coins = 1",
    "result": "result: {score: player.coins}",
}
_IMAGINED = Path("game.yaml")


def needed(thing, reason):
    """Skips a test that lacks something from outside Python. CI installs those things, and allows no skip."""
    if not thing:
        (pytest.fail if os.environ.get("CHARON_SKIP_NOTHING") else pytest.skip)(reason)
    return thing


def completed(text):
    """The sections given, and then those of the smallest game that they leave out."""
    text = textwrap.dedent(text).lstrip("\n").rstrip(" ")
    if re.search(r"(?m)^(extends|rules):", text):
        return text
    return "\n".join(
        [text.rstrip("\n"), *(line for key, line in _SMALLEST.items() if not re.search(rf"(?m)^{key}:", text)), ""]
    )


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def game_of(text, players=None, engine="python"):
    files = Files(unsaved={_IMAGINED.resolve(): completed(text)})
    return charon.Game(checked(_IMAGINED, files=files), players, engine)


def game_of_calls(text, players=None, engine="python"):
    """With everything called that can be. Small rules would be inlined whole, and test no call."""
    with mock.patch.object(inlining, "BUDGET", inlining.InliningBudget(routine=-1, function=-1, powers=0)):
        return game_of(text, players, engine)


def checking(game):
    """The same game, whose Python engine from now on checks each value against its bounds."""
    machine = machine_of(game)
    machine.python = PythonEngine(machine.program, source=BoundsCheckingEmitter)
    return game


def mistakes(text, games=2):
    return check_game(_IMAGINED, Request(games=games), Files(unsaved={_IMAGINED.resolve(): completed(text)}))


def loaded(name, players=None, engine="python"):
    """A bundled game. All the tests of a process share it, so a test must not change it."""
    return _loaded(name, players or player_counts(name)[0], engine)


@cache
def _loaded(name, players, engine):
    """As `charon.load` does it, but for the trial games, which the contract test plays for every bundled game."""
    game = charon.Game(_checked(name), players, engine)
    game._compiled.is_as_written = True  # noqa: SLF001
    return game


@cache
def _checked(name):
    return checked(find(name))


def player_counts(name):
    return _checked(name).rules.players


def random_states(game, seed, manual_chance=False):
    """One state, again and again, as a random game goes on to its end."""
    stream, state = random.Random(seed), game.start(seed, manual_chance)
    while not state.over:
        yield state
        state.apply(stream.choice(state.legal_moves() or [outcome for outcome, _ in state.chances()]))
    yield state


def after(game, *steps, manual_chance=True):
    state = game.start(1, manual_chance)
    for step in steps:
        state.apply(step)
    return state
