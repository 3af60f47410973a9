"""`steps`, `key` and `start(given=...)`."""

import json
import pickle
from itertools import islice

import pytest
from support import GAMES, LONG, after, game_of, game_of_calls, loaded, random_states

from charon import RulesError, UsageError

every_game = pytest.mark.parametrize("name", GAMES)
both_plans = pytest.mark.parametrize("make_game", [game_of, game_of_calls])


@every_game
@pytest.mark.parametrize("is_manual", [False, True])
def test_steps_lead_to_the_same_state_on_either_engine(name, is_manual):
    for state in islice(random_states(loaded(name), 5, is_manual), 0, None, 43 if name in LONG else 11):
        steps = state.steps
        again = after(loaded(name, engine="native"), *steps)
        assert (again.snapshot(), again.key(), again.steps) == (state.snapshot(), state.key(), steps)


def test_steps_have_the_draws_of_a_seeded_game():
    state = loaded("kuhn_poker").start(3)
    state.apply("bet")
    assert state.steps == [*(f"chance {seat['card']}" for seat in state.snapshot()["players"]), "bet"]


def test_tic_tac_toe_has_its_known_number_of_positions():
    seen, waiting = set(), [loaded("tic_tac_toe").start(1)]
    while waiting:
        state = waiting.pop()
        if state.key() not in seen:
            seen.add(state.key())
            for move in state.legal_moves():
                waiting.append(state.copy())
                waiting[-1].apply(move)
    assert len(seen) == 5_478


@every_game
def test_one_key_means_one_table_and_one_set_of_moves(name):
    found = {}
    for seed in range(2 if name in LONG else 4):
        for state in islice(random_states(loaded(name), seed, manual_chance=True), 300 if name in LONG else None):
            position = json.dumps(state.snapshot()), state.legal_moves(), state.chances()
            assert found.setdefault(state.key(), position) == position


def keys_after(game, *games):
    return {after(game, *moves.split(", ")).key() for moves in games}


@both_plans
def test_a_local_counts_only_while_it_can_be_read(make_game):
    game = make_game("""
        procedures:
          pause(int kept): |
            p2 chooses:
              wait
            p1.coins = kept * p2.coins
            p2 chooses:
              wait
        play: |
          p1 chooses:
            say(n in 1..2): pause(n)
    """)
    assert len(keys_after(game, "say 1", "say 2")) == 2
    assert len(keys_after(game, "say 1, wait", "say 2, wait")) == 1


@both_plans
def test_what_a_list_once_held_does_not_count(make_game):
    game = make_game("""
        state: {game: {pile: list of int}, player: {coins: int}}
        procedures:
          pause(list of int kept): |
            p2 chooses:
              wait
            p1.coins = count(kept)
        play: |
          let own: list of int = [0, 0]
          p1 chooses:
            say(n in 1..2):
              pile = [n, n]
              own = [n, n]
          pause(own)
          pile = [7]
          own = [7]
          pause(own)
          p1.coins = count(own)
    """)
    assert len(keys_after(game, "say 1", "say 2")) == 2
    assert len(keys_after(game, "say 1, wait", "say 2, wait")) == 1


def test_a_pending_secret_answer_counts_and_the_random_stream_does_not():
    game = game_of("play: |\n  each p in players chooses secretly:\n    bid(n in 1..2): p.coins += n")
    assert len(keys_after(game, "bid 1", "bid 2")) == 2
    assert game.start(1).key() == game.start(2).key() == game.start(3, manual_chance=True).key()


SHOP = """
    state: {player: {coins: int, die: {type: int, seen_by: owner}}}
    phases:
      shop: |
        roll p2.die from 1..6
        p1 chooses:
          spend(n in 1..p1.coins): p1.coins -= n
          leave
    play: run shop
"""


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_game_starts_from_a_given_table(engine):
    game = game_of(SHOP, engine=engine)
    state = game.start(1, given="\n    p1.coins = 2\n    p2.coins = 9\n", run=["shop"])
    assert state.legal_moves() == ["spend 1", "spend 2", "leave"]
    assert state.observe(0).sample(1).view(0) == state.view(0)
    assert after(state.game, *state.steps).key() == pickle.loads(pickle.dumps(state)).key() == state.key()
    state.apply("spend 2")
    assert state.result.scores == [0, 9]
    assert game.start(1).legal_moves() == game.start(1, run="shop").legal_moves() == ["leave"]


@pytest.mark.parametrize(
    ("table", "place", "words"),
    [
        ({"given": "p1.coins = 1\np1.cions = 2"}, ("<given>", 2, 4), "coins"),
        ({"given": "p1.coins = = 1"}, ("<given>", 1, 12), ""),
        ({"run": ["shpo"]}, ("<run>", 1, 1), "shop"),
    ],
)
def test_a_mistake_in_a_table_has_its_place(table, place, words):
    with pytest.raises(RulesError) as raised:
        game_of(SHOP).start(1, **table)
    found = raised.value.diagnostics[0]
    assert (found.file, found.line, found.column) == place and words in found.hint


@pytest.mark.parametrize("table", [{"given": ["p1.coins = 1"]}, {"run": 3}, {"run": [None]}])
def test_a_table_of_the_wrong_sort_is_refused(table):
    with pytest.raises(UsageError, match="`given` is a text"):
        game_of(SHOP).start(1, **table)
