"""Complete games of Charon, played by a separate implementation of its rules, reproduced line for line."""

from fractions import Fraction
from pathlib import Path

import pytest

import charon

GAMES = sorted((Path(__file__).parents[1] / "data" / "reference_games").glob("*.txt"))


def skip_certain_draws(state):
    while len(chances := state.chances()) == 1:
        state.apply(chances[0][0])


def test_all_eight_are_here():
    assert len(GAMES) == 8


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_reference_game(path, engine):
    lines = [line.split() for line in path.read_text().splitlines()]
    params = {words[1]: int(words[2]) for words in lines if words[0] == "set"}
    state = charon.load("charon", int(lines[0][1]), params, engine=engine).start(manual_chance=True)
    for first, *rest in lines[1 + len(params) :]:
        skip_certain_draws(state)
        if first == "chance":
            assert dict(state.chances())[f"chance {rest[0]}"] == Fraction(rest[1])
            state.apply(f"chance {rest[0]}")
        elif first in ("scores", "ranks"):
            assert getattr(state.result, first) == [int(word) for word in rest]
        else:
            assert (f"p{state.player + 1}", f"/{len(state.legal_moves())}") == (first, rest[-1])
            state.apply(" ".join(rest[:-1]))
    assert state.over
