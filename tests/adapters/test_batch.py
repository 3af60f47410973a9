import copy
import pickle
from dataclasses import astuple

import numpy as np
import pytest
from support import game_of, loaded

import charon
from charon.adapters import batch, pettingzoo

on_both_engines = pytest.mark.parametrize("engine", ["python", "native"])


def any_legal(seen, stream):
    return (stream.random(seen.masks.shape) + seen.masks).argmax(axis=1)


def played(envs, seen, steps):
    stream, found = np.random.default_rng(1), []
    for _ in range(steps):
        seen = envs.step(any_legal(seen, stream))
        found.append([part.tolist() for part in astuple(seen)])
    return found


@pytest.mark.parametrize(("name", "players"), [("tic_tac_toe", 2), ("goofspiel", 3), ("hearts", 4), ("wildfire", 2)])
def test_each_row_is_the_game_that_pettingzoo_plays_from_its_seed(name, players):
    envs = batch.env(loaded(name, players, "native"), 3, seed=1)
    singles = [pettingzoo.env(loaded(name, players)) for _ in range(3)]
    seen, stream, seeds = envs.reset(), np.random.default_rng(1), set()
    assert envs.labels == singles[0].labels and not seen.ended.any()
    for step in range(90):
        actions = any_legal(seen, stream)
        for row, single in enumerate(singles):
            if seen.ended[row] or not step:
                single.reset(seed=envs.seeds[row])
                assert envs.seeds[row] not in seeds
                seeds.add(envs.seeds[row])
            own = single.last()[0]
            assert single.agent_selection == f"player_{seen.seats[row]}"
            assert (own["observation"] == seen.observations[row]).all() and (
                own["action_mask"] == seen.masks[row]
            ).all()
            single.step(actions[row])
        seen = envs.step(actions)
        assert seen.ended.tolist() == [single.terminations["player_0"] for single in singles]
        assert (seen.rewards == np.float32([list(single.rewards.values()) for single in singles])).all()
    assert len(seeds) > 3 and not seen.truncated.any()


def test_both_engines_give_the_same_and_the_seed_decides_it():
    def run(engine, seed):
        envs = batch.env(loaded("leduc_poker", engine=engine), 5, seed)
        return played(envs, envs.reset(), 20)

    assert run("python", 1) == run("native", 1) != run("native", 2)
    envs = batch.env(loaded("leduc_poker"), 5)
    assert played(envs, envs.reset(seed=1), 20) == run("python", 1)


@on_both_engines
def test_a_copy_goes_on_alike_and_apart(engine):
    envs = batch.env(loaded("hearts", engine=engine), 2, seed=1)
    seen = pickle.loads(pickle.dumps(envs)).reset()
    envs.reset()
    seen = envs.step(seen.masks.argmax(axis=1))
    copies = [envs, copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
    first, *others = (played(one, seen, 70) for one in copies)
    assert others == [first, first]


def test_games_in_another_releases_memory_layout_are_refused():
    (envs := batch.env(loaded("pig"), 2)).reset()
    fingerprint = envs.__getstate__()["fingerprint"].encode()
    with pytest.raises(charon.UsageError, match="make a new batch"):
        pickle.loads(pickle.dumps(envs).replace(fingerprint, fingerprint[::-1]))


@on_both_engines
def test_wrong_actions_are_explained_and_change_nothing(engine):
    envs, twin = (batch.env(loaded("tic_tac_toe", engine=engine), 2, seed=1) for _ in range(2))
    with pytest.raises(charon.UsageError, match="reset"):
        envs.step([0, 0])
    for one in (envs, twin):
        one.reset()
        seen = one.step([0, 4])
    with pytest.raises(charon.IllegalMove, match="Game 1 was given action 4. `mark B2` is not legal for p2"):
        envs.step([1, 4])
    for outside in (-9, 9, 10, 2**63 - 1):
        with pytest.raises(charon.IllegalMove, match="Game 0 .* 0 to 8"):
            envs.step([outside, 1])
    for wrong in (1, [1], [[1, 2]], [1.0, 2.0], [True, False], None, "12", [1, [2]], [2**70, 1]):
        with pytest.raises(charon.UsageError, match="each of the 2 games"):
            envs.step(wrong)
    assert played(envs, seen, 9) == played(twin, seen, 9)


@on_both_engines
def test_failing_rules_say_why_and_need_a_reset(engine):
    text = """
        state: {game: {n: {type: int, start: 1}}, player: {coins: {type: int, seen_by: 1 / n > 0}}}
        play: |
          loop:
            p1 chooses:
              divide: p1.coins = 1 / p2.coins
              blind: n = 0
              wait
        """
    envs = batch.env(game_of(text, engine=engine), 2)
    actions = {envs.move(action): action for action in envs.reset().masks[0].nonzero()[0]}
    for move, error, message in (
        ("divide", charon.RulesError, "p2.coins"),
        ("blind", charon.RulesError, "1 / n"),
    ):
        envs.reset()
        with pytest.raises(error, match=message):
            envs.step([actions["wait"], actions[move]])
        with pytest.raises(charon.UsageError, match="reset"):
            envs.step([actions["wait"]] * 2)


@pytest.mark.parametrize(
    ("play", "error"), [("p1.coins = 1 / p2.coins", charon.RulesError), ("p1.coins = 1", charon.UsageError)]
)
def test_a_game_that_cannot_begin_is_refused(play, error):
    with pytest.raises(error):
        batch.env(game_of(f"play: {play}"), 1).reset()


@pytest.mark.parametrize(("limits", "max_moves"), [("limits: {game_length: 3}\n", None), ("", 3)])
def test_a_game_that_is_cut_off_is_told_from_one_that_ends(limits, max_moves):
    text = f"{limits}play: |\n  loop:\n    p1 chooses:\n      wait\n      win: p1.coins = 1; end game"
    (envs := batch.env(game_of(text), 2, max_moves=max_moves)).reset()
    assert not (envs.step([0, 0]).ended | envs.step([0, 0]).ended).any()
    seen = envs.step([0, 1])
    assert [part.tolist() for part in astuple(seen)[3:]] == [
        [[0, 0], [1, -1]],
        [True, True],
        [True, False],
    ]


@on_both_engines
def test_a_truncated_game_keeps_its_last_observation(engine):
    game = loaded("tic_tac_toe", engine=engine)
    envs, unlimited = batch.env(game, 2, max_moves=5), batch.env(game, 2)
    first = envs.reset()
    unlimited.reset()
    for actions in ([0, 0], [3, 3], [1, 1], [4, 4], [2, 8]):
        seen, going_on = envs.step(actions), unlimited.step(actions)
    assert (seen.ended.tolist(), seen.truncated.tolist()) == ([True, True], [False, True])
    assert (seen.final_obs[1] == going_on.observations[1]).all() and (seen.final_masks[1] == going_on.masks[1]).all()
    assert seen.final_seats.tolist() == [0, 1] and not seen.final_obs[0].any() and not seen.final_masks[0].any()
    assert (seen.observations == first.observations).all() and seen.masks.all()
    later = envs.step([4, 2])
    assert not (later.final_obs.any() or later.final_masks.any() or later.final_seats.any())
    for actions in ([0, 0], [1, 1], [3, 3], [8, 8]):
        later = envs.step(actions)
    assert later.truncated.all() and later.final_masks.sum(axis=1).tolist() == [4, 4]
    assert (seen.final_obs[1] == going_on.observations[1]).all()


@pytest.mark.parametrize("settings", [{"size": 0}, {"size": 2.0}, {"seed": "1"}, {"max_moves": 0}, {"game": "pig"}])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(charon.UsageError):
        batch.env(**{"game": loaded("pig")} | settings)
