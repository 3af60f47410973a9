import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, expected_game_score, mcts
from pettingzoo.test import api_test, seed_test
from support import GAMES, LONG, SHORTER, after, game_of, loaded

import charon
from charon.adapters import openspiel, pettingzoo


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", GAMES)
def test_pettingzoos_own_tests(name, capsys):
    api_test(pettingzoo.env(loaded(name)), num_cycles=300)
    seed_test(lambda: pettingzoo.env(loaded(name)), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


def play_out(env):
    ends = {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        ends[agent] = (reward, terminated, truncated)
        env.step(None if terminated or truncated else int(np.flatnonzero(observation["action_mask"])[0]))
    return ends


def test_a_finished_game_is_told_from_one_that_was_cut_off():
    (env := pettingzoo.env(loaded("tic_tac_toe"), render_mode="ansi")).reset(seed=1)
    assert play_out(env) == {"player_0": (1, True, False), "player_1": (-1, True, False)}
    assert "p1" in env.render() and env.move(4) == "mark B2"
    (env := pettingzoo.env(loaded("tic_tac_toe"), max_moves=3)).reset(seed=1)
    assert set(play_out(env).values()) == {(0, False, True)}
    (env := pettingzoo.env(game_of("limits: {game_length: 9}\nplay: |\n  loop:\n    p1 chooses:\n      wait"))).reset()
    assert set(play_out(env).values()) == {(0, False, True)}


def test_a_numeric_observation_holds_only_the_view():
    (env := pettingzoo.env(game := loaded("kuhn_poker"))).reset()
    rows = []
    for cards in (("jack", "queen"), ("jack", "king"), ("king", "jack")):
        env.unwrapped._state = after(game, *cards)  # noqa: SLF001
        rows.append(env.observe("player_0")["observation"].tolist())
    assert rows[0] == rows[1] != rows[2]


def test_a_number_past_the_action_space_says_what_to_raise():
    game = game_of("play: |\n  p1.coins = 300\n  p1 chooses:\n    bid(n in 1..p1.coins)")
    (env := pettingzoo.env(game)).reset()
    with pytest.raises(charon.UsageError, match="largest_number"):
        env.last()
    (env := pettingzoo.env(game, largest_number=300)).reset()
    assert env.last()[0]["action_mask"].sum() == 300


@pytest.mark.parametrize("name", LONG)
def test_a_long_game_plays_to_its_end_through_openspiel(name):
    state, stream = openspiel.game(loaded(name, engine="native")).new_initial_state(), np.random.RandomState(1)
    while not state.is_terminal():
        if len(state.history()) % 100 == 0:
            assert len(state.observation_tensor(0)) == state.get_game().observation_tensor_size()
        state.apply_action(stream.choice(state.legal_actions()))
    assert len(state.returns()) == loaded(name).players


@pytest.mark.parametrize("name", [name for name in GAMES if name not in LONG])
def test_openspiels_own_test(name):
    game = openspiel.game(charon.load(name, params=(SHORTER | {"charon": {"rounds": 2}, "hex": {"size": 5}}).get(name)))
    pyspiel.random_sim_test(game, num_sims=2, serialize=False, verbose=False)
    assert game.num_players() == loaded(name).players


def test_openspiels_cfr_reaches_the_value_of_kuhn_poker():
    solver = cfr.CFRPlusSolver(game := openspiel.game(loaded("kuhn_poker"), zero_sum=True))
    for _ in range(150):
        solver.evaluate_and_update_policy()
    values = expected_game_score.policy_value(game.new_initial_state(), [solver.average_policy()] * 2)
    assert values[0] == pytest.approx(-1 / 18, abs=1e-3)


def test_openspiels_mcts_beats_random_at_our_connect_four():
    game, stream = openspiel.game(loaded("connect_four")), np.random.RandomState(1)
    bot, state = (
        mcts.MCTSBot(game, 2, 100, mcts.RandomRolloutEvaluator(1, stream), random_state=stream),
        game.new_initial_state(),
    )
    while not state.is_terminal():
        state.apply_action(bot.step(state) if state.current_player() == 0 else stream.choice(state.legal_actions()))
    assert state.returns() == [1, -1]
