"""Environments of tic-tac-toe as 0.1.0 pickled them. Those in progress have had the move B2."""

import gzip
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import charon


def data(name):
    return gzip.decompress(
        (Path(__file__).parents[1] / "data" / "released_adapters" / f"{name}.pickle.gz").read_bytes()
    )


def opened(name):
    """It is pickled once more, to show that the migrated form is whole."""
    return pickle.loads(pickle.dumps(pickle.loads(data(name))))


def test_pettingzoo_goes_on_with_its_max_moves():
    env = opened("pettingzoo")
    assert env.agent_selection == "player_1" and env.last()[0]["action_mask"].tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 1]
    env.step(0)
    assert not env.last()[3]
    env.step(1)
    assert env.last()[3]
    (env := opened("pettingzoo_before_reset")).reset()
    assert env.last()[0]["action_mask"].all()


def test_gymnasium_goes_on_with_its_bots_and_settings():
    env = opened("gymnasium")
    assert env.action_masks().sum() == 7
    with pytest.raises(charon.IllegalMove):
        env.step(4)
    assert env.step(env.action_masks().argmax())[1:4] == (0, False, True)
    assert env.spec.make().reset(seed=1)[1]["action_mask"].all()


def test_a_batch_keeps_its_settings():
    (envs := opened("batch_before_reset")).reset()
    envs.step([4, 0])
    assert envs.step([0, 4]).truncated.all()


def test_openspiel_goes_on():
    state = opened("openspiel_state")
    assert state.history() == [4] and state.child(0).legal_actions() == [1, 2, 3, 5, 6, 7, 8]
    assert opened("openspiel_game").new_initial_state().child(4).observation_tensor(0) == state.observation_tensor(0)


def test_one_opens_before_charon_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).reset().masks.sum())"
    ran = subprocess.run(
        [sys.executable, "-c", code], input=data("batch_before_reset"), capture_output=True, timeout=60
    )
    assert ran.stdout.strip() == b"18", ran.stderr


@pytest.mark.parametrize("name", ["pettingzoo_encoding_1", "openspiel_state_encoding_1"])
def test_one_with_the_first_encoding_says_what_it_needs(name):
    with pytest.raises(charon.UsageError, match="no encoding 1.*the release that made it"):
        pickle.loads(data(name))
