import copy
import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils.conversions import turn_based_aec_to_parallel
from pettingzoo.utils.wrappers import TerminateIllegalWrapper
from support import GAMES, game_of, loaded, needed

import charon
from charon.adapters import pettingzoo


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


@pytest.mark.parametrize(("name", "players"), [("tic_tac_toe", 2), ("hearts", 4), ("goofspiel", 3), ("wildfire", 2)])
def test_an_illegal_action_ends_the_game_as_pettingzoos_own_wrapper_does(name, players):
    ours = pettingzoo.env(loaded(name, players), illegal_reward=-1)
    theirs = TerminateIllegalWrapper(pettingzoo.env(loaded(name, players), strict=True), illegal_reward=-1)
    for env in (ours, theirs):
        env.reset(seed=1)
        while (mask := env.last()[0]["action_mask"]).all():
            env.step(0)
        offender = env.agent_selection
        env.step(mask.argmin())
    assert (ours.rewards, ours.terminations) == (theirs.rewards, theirs.terminations)
    assert ours.agent_selection == theirs.agent_selection
    assert ours.infos[offender] == {"illegal": True} and not ours.observe(offender)["action_mask"].any()
    # Their wrapper also sets the truncations, and a learner would then bootstrap past the loss.
    assert play_out(ours) == {agent: (-(agent == offender), True, False) for agent in ours.possible_agents}
    ours.reset(seed=1)
    assert ours.last()[1:] == (0, False, False, {})


def test_if_strict_an_illegal_action_raises_and_changes_nothing():
    (env := pettingzoo.env(loaded("tic_tac_toe"), strict=True)).reset()
    env.step(4)
    with pytest.raises(charon.IllegalMove, match="`mark B2` is not legal"):
        env.step(4)
    assert env.agent_selection == "player_1" and env.last()[0]["action_mask"].sum() == 8


def test_nothing_is_there_before_a_reset():
    with pytest.raises(AttributeError, match="before reset"):
        _ = pettingzoo.env(loaded("pig")).agents


@pytest.mark.parametrize("engine", ["python", None])
def test_a_copy_goes_on_alike_and_remembers_what_was_shown(engine):
    play = "play: |\n  repeat 6:\n    roll n from 1..99\n    show n\n    p1 chooses:\n      take: p1.coins += n"
    env = pickle.loads(pickle.dumps(pettingzoo.env(game_of(play, engine=engine))))
    env.reset(seed=1)
    env.step(0)
    copies, rows = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))], []
    for one in copies:
        one.step(0)
        rows.append(one.last()[0]["observation"].tolist())
        one.reset()
        rows[-1] += one.last()[0]["observation"].tolist()
    assert rows[0] == rows[1] == rows[2] and rows[0][env.labels.index("shown int: count")] == 3


@pytest.mark.filterwarnings("ignore")
def test_supersuit_vectorises_it():
    needed(find_spec("supersuit"), "SuperSuit is not installed")
    import supersuit

    envs, rewards = supersuit.vectorize_aec_env_v0(pettingzoo.env(loaded("tic_tac_toe")), 2), []
    envs.reset(seed=1)
    for _ in range(7):
        envs.step([seen["action_mask"].argmax() for seen in envs.last()[0]])
    assert envs.rewards["player_0"].tolist() == [1, 1]

    parallel = turn_based_aec_to_parallel(pettingzoo.env(loaded("tic_tac_toe")))
    envs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(parallel), 2)
    seen = envs.reset(seed=1)[0]
    for _ in range(7):
        seen, rewards, *_ = envs.step(seen["action_mask"].argmax(axis=1))
    assert rewards.tolist() == [1, -1, 1, -1]


def test_a_missing_extra_is_named():
    code = """
import importlib, sys, charon
sys.modules.update(dict.fromkeys(["numpy", "gymnasium", "pettingzoo", "pyspiel"]))
for name in sys.argv[1:]:
    try:
        importlib.import_module(f"charon.adapters.{name}")
    except charon.UsageError as error:
        print(error)
"""
    names = ["batch", "gymnasium", "pettingzoo", "openspiel"]
    ran = subprocess.run([sys.executable, "-c", code, *names], capture_output=True, text=True, timeout=60)
    assert all(f"needs the `{name}` extra" in ran.stdout for name in names), ran.stderr


@pytest.mark.parametrize("action", [0.9, None, "x", [1, 2]])
def test_what_is_no_action_and_no_agent_is_refused(action):
    env = pettingzoo.env(loaded("tic_tac_toe"))
    env.reset(seed=1)
    with pytest.raises(charon.IllegalMove, match="one whole number"):
        env.step(action)
    with pytest.raises(charon.UsageError, match="player_0, player_1"):
        env.observe("p1")
    env.step(4.0)
    assert env.agent_selection == "player_1"
