import copy
import pickle

import numpy as np
import pytest
from gymnasium import make, make_vec
from gymnasium.envs.registration import EnvSpec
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


@pytest.mark.parametrize("seat", [0, 1, 2])
@pytest.mark.parametrize("limit", range(1, 8))
def test_a_game_is_truncated_on_the_agents_turn(seat, limit):
    text = "players: 3\nplay: |\n  loop:\n    for p in players:\n      p chooses:\n        take: p.coins += 1"
    by_argument = gymnasium.env(game_of(text), "random", seat=seat, max_moves=limit)
    by_rules = gymnasium.env(game_of(f"limits: {{game_length: {limit + 2}}}\n{text}"), "random", seat=seat)
    turns = range(seat, 20, 3)
    next_turn = min(turn for turn in turns[1:] if turn >= limit)
    last_turn = max(turn for turn in turns if turn <= limit + 2)
    for env, moves in ((by_argument, next_turn), (by_rules, last_turn)):
        env.reset(seed=1)
        observation, *rest = to_the_end(env)[-1]
        entries = dict(zip(env.labels, observation, strict=True))
        assert rest == [0, False, True] and entries[f"to move: p{seat + 1}"] == 1 and env.action_masks().all()
        assert entries["p1.coins"] + entries["p2.coins"] + entries["p3.coins"] == moves
        with pytest.raises(ResetNeeded):
            env.step(0)


def test_a_game_that_the_bots_finish_after_max_moves_has_its_result():
    (env := gymnasium.env(loaded("tic_tac_toe"), First(), seat=1, max_moves=4)).reset()
    env.step(8)
    assert env.step(7)[1:4] == (-1, True, False)


def test_an_agent_that_always_plays_one_action_loses():
    env = gymnasium.env(loaded("tic_tac_toe"), "random")
    for seed in range(20):
        env.reset(seed=seed)
        while not (step := env.step(4))[2]:
            assert not step[4]["illegal"]
        assert step[1:4] == (-1, True, False) and step[4]["illegal"] and not step[4]["action_mask"].any()
        with pytest.raises(ResetNeeded):
            env.step(0)


def test_if_strict_an_illegal_action_raises_and_changes_nothing():
    (env := gymnasium.env(loaded("tic_tac_toe"), First(), seat=1, strict=True)).reset(seed=1)
    with pytest.raises(charon.IllegalMove, match="0 to 8"):
        env.step(9)
    with pytest.raises(charon.IllegalMove, match="`mark A1` is not legal"):
        env.step(0)
    assert not env.step(np.int64(4))[4]["illegal"]


def test_the_agent_never_moves_for_a_bot_that_failed():
    class Wrong:
        def choose(self, seen):
            return "resign"

    (env := gymnasium.env(loaded("tic_tac_toe"), Wrong(), seat=0)).reset()
    with pytest.raises(charon.IllegalMove, match="resign"):
        env.step(0)
    with pytest.raises(ResetNeeded):
        env.step(1)


@pytest.mark.filterwarnings("error")
def test_gymnasium_makes_it_by_the_id_in_its_spec():
    ours = gymnasium.env(loaded("tic_tac_toe"), "random", seat=1)
    by_id = make(ours.spec.id, **ours.spec.kwargs)
    by_name = make("charon", game="tic_tac_toe", bots="random", seat=1)
    from_json = make(EnvSpec.from_json(by_name.spec.to_json()))
    first, *others = (env.reset(seed=3)[0].tolist() for env in (ours, by_id, by_name, from_json))
    assert others == [first] * 3
    with pytest.raises(charon.UsageError, match="which game"):
        make("charon")


def test_gymnasiums_vector_environment_takes_it():
    envs = make_vec("charon", 2, game=loaded("tic_tac_toe"), bots="random", seat=0)
    envs.reset(seed=1)
    envs.step([4, 4])
    _, rewards, terminations, _, info = envs.step([4, 4])
    assert rewards.tolist() == [-1, -1] and terminations.all() and info["illegal"].all()


def test_a_copy_goes_on_alike_with_its_bots():
    (env := gymnasium.env(loaded("pig"), "random")).reset(seed=1)
    env.step(env.action_masks().argmax())
    first, *others = map(to_the_end, [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))])
    assert others == [first, first]


@pytest.mark.parametrize("settings", [{"bots": ["random"] * 2}, {"bots": 5}, {"seat": 2}, {"render_mode": "rgb_array"}])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(charon.UsageError):
        gymnasium.env(loaded("pig"), **settings)
