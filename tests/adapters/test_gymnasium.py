import copy
import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from support import game_of, loaded

import charon
from charon.adapters import gymnasium


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "bots"), [("tic_tac_toe", "mcts:5"), ("leduc_poker", "random"), ("wildfire", None)])
def test_gymnasiums_own_check(name, bots):
    check_env(gymnasium.env(loaded(name), bots))


class First:
    def choose(self, seen):
        return seen.legal_moves()[0]


def to_the_end(env):
    steps = []
    while not (steps and any(steps[-1][2:])):
        observation, *rest, _ = env.step(env.action_masks().argmax())
        steps.append([observation.tolist(), *rest])
    return steps


def test_the_agent_gets_its_own_seats_payoff():
    for seat, reward in ((0, 1), (1, -1)):
        env = gymnasium.env(loaded("tic_tac_toe"), First(), seat=seat)
        observation, info = env.reset(seed=1)
        assert info["seat"] == seat and info["action_mask"].sum() == 9 - seat
        assert observation[env.labels.index(f"seat: p{seat + 1}")] == 1
        assert to_the_end(env)[-1][1:] == [reward, True, False]
        with pytest.raises(ResetNeeded):
            env.step(8)
    env = gymnasium.env(loaded("tic_tac_toe"), "random")
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(9)} == {0, 1}


def test_a_game_that_is_cut_off_is_truncated():
    (env := gymnasium.env(loaded("tic_tac_toe"), "random", seat=0, max_moves=4)).reset()
    assert [step[1:] for step in to_the_end(env)] == [[0, False, False], [0, False, True]]
    endless = game_of("limits: {game_length: 9}\nplay: |\n  loop:\n    p1 chooses:\n      wait")
    (env := gymnasium.env(endless, "random", seat=0)).reset()
    assert to_the_end(env)[-1][1:] == [0, False, True]
    with pytest.raises(charon.UsageError, match="before the agent had a move"):
        gymnasium.env(endless, "random", seat=1).reset()


def test_an_illegal_action_is_replaced_or_refused():
    lenient, strict = (gymnasium.env(loaded("tic_tac_toe"), First(), seat=1, strict=one) for one in (False, True))
    for env in (lenient, strict):
        env.reset(seed=1)
        with pytest.raises(charon.IllegalMove, match="0 to 8"):
            env.step(9)
    info = lenient.step(0)[4]
    assert info["illegal"] and info["action_mask"].sum() == 6
    with pytest.raises(charon.IllegalMove, match="`mark A1` is not legal"):
        strict.step(0)
    assert not strict.step(np.int64(4))[4]["illegal"]


def test_a_copy_goes_on_alike_with_its_bots():
    (env := gymnasium.env(loaded("pig"), "random")).reset(seed=1)
    env.step(env.action_masks().argmax())
    first, *others = map(to_the_end, [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))])
    assert others == [first, first]


@pytest.mark.parametrize("settings", [{"bots": ["random"] * 2}, {"bots": 5}, {"seat": 2}, {"render_mode": "rgb_array"}])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(charon.UsageError):
        gymnasium.env(loaded("pig"), **settings)
