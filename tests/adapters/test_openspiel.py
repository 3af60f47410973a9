import copy
import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import cfr, expected_game_score, generate_playthrough, get_all_states, ismcts, mcts
from support import GAMES, LONG, SHORTER, game_of, loaded

import charon
from charon.adapters import openspiel


@pytest.mark.parametrize("name", LONG)
def test_a_long_game_plays_to_its_end_through_openspiel(name):
    state, stream = openspiel.game(loaded(name, engine="native")).new_initial_state(), np.random.RandomState(1)
    while not state.is_terminal():
        if len(state.history()) % 100 == 0:
            assert len(state.observation_tensor(0)) == state.get_game().observation_tensor_size()
        state.apply_action(stream.choice(state.legal_actions()))
    assert len(state.returns()) == loaded(name).players


@pytest.mark.parametrize("name", [name for name in GAMES if name not in LONG])
@pytest.mark.long
def test_openspiels_own_test(name):
    params = (SHORTER | {"charon": {"rounds": 2}, "hex": {"size": 5}}).get(name)
    game = openspiel.game(charon.load(name, params=params, engine="python"))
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


def after(game, *actions):
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def told(state):
    return str(state), state.history(), state.legal_actions(), state.observation_tensor(0)


def test_a_game_is_loaded_by_name_and_serialized():
    game = pyspiel.load_game("charon(rules=goofspiel,players=3,engine=python,utility=general_sum)")
    assert (game.num_players(), game.get_type().utility) == (3, pyspiel.GameType.Utility.GENERAL_SUM)
    for one in (pyspiel.load_game("charon(rules=kuhn_poker)"), openspiel.game(loaded("kuhn_poker"))):
        pyspiel.random_sim_test(one, num_sims=2, serialize=True, verbose=False)
    for wrong in ("utility=some", "rules=packed:abc", "encoding=1", "encoding=3", "largest_number=-2"):
        with pytest.raises(charon.UsageError):
            pyspiel.load_game(f"charon({wrong})" if "rules" in wrong else f"charon(rules=pig,{wrong})")


def test_states_and_games_are_copied_and_open_in_a_process_that_has_no_rule_file():
    play = "play: |\n  roll n from 1..6\n  show n\n  repeat 2:\n    p1 chooses:\n      take: p1.coins += n"
    state = after(game := openspiel.game(game_of(play)), 4, 0)
    for other in (
        copy.deepcopy(state),
        *(after(one, 4, 0) for one in (copy.deepcopy(game), pickle.loads(pickle.dumps(game)))),
    ):
        assert told(other) == told(state)
        other.apply_action(0)
    assert not state.is_terminal()
    code = (
        "import pickle, sys; state = pickle.load(sys.stdin.buffer); print(state.history(), state.observation_tensor(0))"
    )
    ran = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(state), capture_output=True, timeout=60)
    assert (ran.returncode, ran.stdout.decode().strip()) == (0, f"{state.history()} {state.observation_tensor(0)}")


def test_resampling_keeps_what_the_seat_knows_and_is_mcts_runs():
    state = after(game := openspiel.game(loaded("kuhn_poker"), zero_sum=True), 0, 2, 1)
    sampler = pyspiel.UniformProbabilitySampler(1, 0, 1)
    assert {tuple(state.resample_from_infostate(1, sampler).history()) for _ in range(20)} == {(0, 2, 1), (1, 2, 1)}
    stream = np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, stream), 2, 40, random_state=stream)
    assert max(bot.get_policy(state), key=lambda pair: pair[1])[0] == 1  # it calls with the king


def test_the_text_of_a_state_tells_what_matters_apart():
    game = openspiel.game(loaded("kuhn_poker"))
    assert len(get_all_states.get_all_states(game, include_chance_states=True, to_string=str)) == 58
    game = openspiel.game(loaded("tic_tac_toe"))
    assert str(after(game, 0, 1, 2)) == str(after(game, 2, 1, 0))
    game = openspiel.game(game_of("play: |\n  repeat 2:\n    p1 chooses:\n      wait"))
    assert str(after(game)) != str(after(game, 0))


def test_the_bounds_on_utility_and_outcomes_are_close():
    def bounds(game):
        game = openspiel.game(game)
        return game.min_utility(), game.max_utility(), game.max_chance_outcomes()

    assert bounds(loaded("kuhn_poker")) == (-2, 2, 3)
    assert bounds(loaded("goofspiel", 3)) == (-0.5, 1, 13)
    least, *rest = bounds(loaded("hearts"))
    assert -1000 < least <= 0 and rest == [26, 4 + 52]
    endless = "play: |\n  loop:\n    roll p1.coins from -3..5\n    p1 chooses:\n      again\n      stop: break\n"
    assert bounds(game_of(endless + "result: {score: player.coins, payoff: 2 * player.coins}")) == (-6, 10, 9)


def test_a_past_draw_has_its_name():
    play = "play: |\n  roll p1.coins from 3..4\n  roll c from [card_3]\n  roll n from p1.coins..p1.coins * 9"
    game = openspiel.game(game_of(f"kinds: {{card: {{numbered: 1..3}}}}\n{play}"))
    state = game.new_initial_state()
    while not state.is_terminal():
        assert state.legal_actions()[-1] < game.max_chance_outcomes()
        state.apply_action(state.legal_actions()[-1])
    names = [state.action_to_string(made.player, made.action) for made in state.full_history()]
    assert names == ["chance 4", "chance card_3", "chance 36"]


def test_the_observations_string_has_the_question():
    rules = game_of("play: |\n  p1 chooses:\n    lift\n  p1 chooses:\n    drop")
    state = openspiel.game(rules).new_initial_state()
    assert "asked: lift" in state.observation_string(0)
    assert "asked: drop" in state.child(state.legal_actions()[0]).observation_string(0)


def test_there_is_no_information_state_tensor_and_openspiels_tools_do_without():
    state = after(game := openspiel.game(loaded("kuhn_poker")), 0, 1)
    for ask in (
        state.information_state_tensor,
        game.information_state_tensor_shape,
        game.information_state_tensor_size,
    ):
        with pytest.raises(charon.UsageError, match="no information-state tensor"):
            ask()
    assert len(rl_environment.Environment(game).reset().observations["info_state"][0]) == len(game.labels)
    assert "InformationStateString(0)" in generate_playthrough.playthrough("charon(rules=kuhn_poker)", None, seed=1)


def test_a_state_is_terminal_at_the_greatest_length_and_keeps_to_the_games_bounds():
    text = """
        limits: {game_length: 3}
        play: |
          repeat 9:
            repeat 2: roll p1.coins from 1..2
            p1 chooses:
              wait
              stop: end game
        result: {score: player.coins, payoff: 5}
        """
    game = openspiel.game(game_of(text))
    state = after(game, *[0] * 11)
    assert state.is_terminal() and state.current_player() == pyspiel.PlayerId.TERMINAL
    assert (state.legal_actions(), state.returns()) == ([], [0, 0])
    assert (game.min_utility(), game.max_utility(), game.max_game_length()) == (0, 5, 3)
    assert len(state.history()) <= game.max_history_length() == 3 + 18
    assert state.clone().is_terminal() and pickle.loads(pickle.dumps(state)).is_terminal()
    with pytest.raises(charon.IllegalMove, match="over"):
        state.apply_action(0)
    assert after(game, *[0] * 8, 1).returns() == [5, 5]
    pyspiel.random_sim_test(game, num_sims=30, serialize=True, verbose=False)


def test_a_game_that_is_wrongly_called_zero_sum_gives_no_returns():
    game = game_of(
        "play: |\n  p1 chooses:\n    take: p1.coins = 2\nresult: {score: player.coins, payoff: player.coins}"
    )
    assert after(openspiel.game(game), 0).returns() == [2, 0]
    with pytest.raises(charon.UsageError, match="not zero-sum"):
        after(openspiel.game(game, zero_sum=True), 0).returns()


def test_a_sample_may_hold_a_hidden_move_beyond_the_largest_number():
    play = "play: |\n  p1 chooses:\n    hide(secret n in 1..2000): p2.coins = 0\n  p2 chooses:\n    guess"
    state = after(openspiel.game(game_of(play), largest_number=3), 0)
    sampler = pyspiel.UniformProbabilitySampler(1, 0, 1)
    for _ in range(5):
        sample = state.resample_from_infostate(1, sampler)
        assert sample.information_state_string(1) == state.information_state_string(1)
        assert sample.child(sample.legal_actions()[0]).is_terminal()
