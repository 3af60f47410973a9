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
from charon._api import machine_of, rules_of
from charon._compiler.checked import checked
from charon._compiler.lower import plan
from charon._machine.python.checking import CheckingSource
from charon._machine.python.engine import PythonEngine
from charon._source.merge.files import BUNDLED, Files, bundled
from charon._tools.check.check import Request, check_game

ROOT = Path(__file__).parent.parent
GAMES = list(bundled())
VARIANTS = list(bundled(BUNDLED / "variants"))
SHORTER = {
    "charon": {"rounds": 1},
    "hex": {"size": 4},
    "market_town": {"rounds": 3},
    "pig": {"goal": 20},
}
LONG = ["chess", "coach_roads", "countryside", "spell_duel", "three_ages", "trade_isle"]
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
    """With everything called that can be. Small rules would be written out in one piece, and test no call."""
    with mock.patch.object(plan, "BUDGET", plan.Budget(routine=-1, function=-1, powers=0)):
        return game_of(text, players, engine)


def checking(game):
    """The same game, whose Python engine from now on checks each value against its bounds."""
    machine = machine_of(game)
    machine.python = PythonEngine(machine.program, source=CheckingSource)
    return game


def mistakes(text, games=2):
    return check_game(_IMAGINED, Request(games=games), Files(unsaved={_IMAGINED.resolve(): completed(text)}))


@cache
def loaded(name, players=None, engine="python"):
    return charon.load(name, players, engine=engine)


def player_counts(name):
    return rules_of(loaded(name)).players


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
