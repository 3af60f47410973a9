"""Generated whole games: both engines must do, move by move, what an oracle in plain Python does."""

import random
from collections import Counter
from functools import cache

import pytest
from support import THOROUGH, checking, game_of, game_of_calls
from support.whole_games import HOLDINGS, whole_game

SEEDS = range(len(HOLDINGS) * THOROUGH)
PLAYS = 6
CONSTRUCTS = [
    *(f"function giving {type_}" for type_ in ("int", "bool", "card", "set", "list")),
    *(f"procedure given {type_}" for type_ in ("int", "card", "player", "set", "bag", "list")),
    *("procedure that waits", "end game in a procedure", "break", "phase", "step", "moves"),
    *(f"{when} a {role}" for when in ("before", "after") for role in ("procedure", "phase", "step", "move")),
    *(f"{power} on {amount}" for power in ("event", "hooks", "modifiers") for amount in ("few", "many")),
    *("holders changed by an earlier effect", "secret choice", "pick of several", "draw", "deal", "roll", "shuffle"),
    *("grid", "track", "graph", "step on a board", "ray", "line", "group", "distance"),
    *("distance through places", "would", "ensuring", "chain", "early return", "return in a function"),
    *("changed argument", "instead"),
    *("5 cards", "70 cards", "300 cards", "2 players", "3 players"),
]


@cache
def generated(seed):
    return whole_game(random.Random(seed), HOLDINGS[seed % len(HOLDINGS)])


def follow(game, script):
    """Plays the script, and gives the order in which the moves were listed, which the oracle leaves open."""
    state, listed = game.start(1, manual_chance=True), []
    for number, step in enumerate(script.steps):
        view, offers = state.view(0), state.chances() or [(move, None) for move in state.legal_moves()]
        found = (state.player, view["phase"], view["game"]["trace"], sorted(offers))
        assert found == (step.player, step.phase, step.trace, sorted(step.offers.items())), f"at step {number}"
        listed.append(offers)
        # A copy has to carry every call that is under way.
        state = state.copy() if number % 3 == 0 else state
        state.apply(step.move)
    assert state.over
    snapshot = state.snapshot()
    assert {part: snapshot[part] for part in script.snapshot} == script.snapshot
    assert state.result.scores == script.scores
    return listed


def at_random(game, seed):
    """With draws that the engine makes itself, which is other code than stopping for each."""
    state, stream, listed = game.start(seed), random.Random(seed), []
    while not state.over:
        listed.append(state.legal_moves())
        state.apply(stream.choice(listed[-1]))
    return listed, state.snapshot(), state.result


def check(text, oracle, make_game):
    """`make_game(text, engine=...)` gives the game for one engine."""
    try:
        one, other = checking(make_game(text, engine="python")), make_game(text, engine="native")
        for seed in range(PLAYS):
            script = oracle.play(seed)
            assert follow(one, script) == follow(other, script)
            assert at_random(one, seed) == at_random(other, seed)
    except Exception as error:
        error.add_note(text)
        raise


@pytest.mark.parametrize("make_game", [game_of, game_of_calls])
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.long
def test_both_engines_play_as_the_oracle_does(seed, make_game):
    check(*generated(seed), make_game)


def test_enough_of_the_games_reach_each_construct():
    reached = Counter()
    for seed in SEEDS:
        reached.update(set().union(*(generated(seed)[1].play(play).reached for play in range(PLAYS))))
    assert {name: reached[name] for name in CONSTRUCTS if reached[name] < THOROUGH} == {}
    assert [holding.name for holding in HOLDINGS if reached[f"held by {holding.name}"] < THOROUGH / 2] == []
