"""What holds in every adapter: the one encoding, the limits, and numbers beyond `largest_number`."""

from typing import NamedTuple

import pyspiel
import pytest
from support import game_of, loaded, player_counts, write

import charon
from charon.adapters import batch, gymnasium, openspiel, pettingzoo

MAKERS = {
    "batch": lambda game, **settings: batch.env(game, 1, seed=1, **settings),
    "gymnasium": lambda game, **settings: gymnasium.env(game, "random", seat=0, **settings),
    "pettingzoo": pettingzoo.env,
    "openspiel": openspiel.game,
}
every_adapter = pytest.mark.parametrize("adapter", MAKERS)
with_max_moves = pytest.mark.parametrize("adapter", ["batch", "gymnasium", "pettingzoo"])
with_forfeits = pytest.mark.parametrize("adapter", ["gymnasium", "pettingzoo"])


class Step(NamedTuple):
    legal: list[int]
    reward: float = 0
    terminated: bool = False
    truncated: bool = False


def driver(adapter, game, **settings):
    """For a game with no draws in which only p1 moves: the first legal actions, and a function that takes one."""
    env = MAKERS[adapter](game, **settings)

    def actions(mask):
        return mask.nonzero()[0].tolist()

    def batch_step(action):
        seen = env.step([action])
        truncated = seen.truncated[0]
        mask = seen.final_masks[0] if seen.ended[0] else seen.masks[0]
        return Step(actions(mask), seen.rewards[0, 0], seen.ended[0] and not truncated, truncated)

    def gymnasium_step(action):
        _, *outcome, info = env.step(action)
        return Step(actions(info["action_mask"]), *outcome)

    def pettingzoo_step(action):
        env.step(action)
        observation, *outcome, _ = env.last()
        return Step(actions(observation["action_mask"]), *outcome)

    def openspiel_step(action):
        state.apply_action(action)
        reward = state.returns()[0]  # these games have no ties
        return Step(state.legal_actions(), reward, bool(reward), state.is_terminal() and not reward)

    if adapter == "batch":
        return actions(env.reset().masks[0]), batch_step
    if adapter == "gymnasium":
        return actions(env.reset(seed=1)[1]["action_mask"]), gymnasium_step
    if adapter == "pettingzoo":
        env.reset(seed=1)
        return actions(env.last()[0]["action_mask"]), pettingzoo_step
    state = env.new_initial_state()
    return state.legal_actions(), openspiel_step


@every_adapter
def test_there_is_one_encoding_and_it_has_what_was_shown(adapter):
    game = game_of(
        "kinds: {card: {items: [ace, king]}}\nplay: |\n  roll c from card\n  show c to p1\n  p1 chooses:\n    go"
    )
    labels = MAKERS[adapter](game).labels
    assert (
        "shown card 1: king" in labels and labels == MAKERS[adapter](game, encoding=2).labels == batch.env(game).labels
    )


@every_adapter
@pytest.mark.parametrize("encoding", [0, 1, 3, True, "2", None])
def test_any_other_encoding_is_refused(adapter, encoding):
    with pytest.raises(charon.UsageError, match="only `encoding=2`"):
        MAKERS[adapter](loaded("pig"), encoding=encoding)


@every_adapter
@pytest.mark.parametrize("largest_number", [-1, 1.5, "9", True])
def test_a_wrong_largest_number_is_refused(adapter, largest_number):
    with pytest.raises(charon.UsageError, match="`largest_number` is a whole number"):
        MAKERS[adapter](loaded("pig"), largest_number=largest_number)


@with_max_moves
@pytest.mark.parametrize("max_moves", [0, -3, 2.5, "9", False])
def test_a_wrong_max_moves_is_refused(adapter, max_moves):
    with pytest.raises(charon.UsageError, match="`max_moves` is a whole number, 1 or more"):
        MAKERS[adapter](loaded("pig"), max_moves=max_moves)


ENDLESS = "play: |\n  loop:\n    p1 chooses:\n      wait\n      win: p1.coins = 1; end game"


@every_adapter
@pytest.mark.parametrize("engine", ["python", "native"])
def test_the_rules_limit_truncates_a_game_unless_its_last_move_ends_it(adapter, engine):
    game = game_of(f"limits: {{game_length: 3}}\n{ENDLESS}", engine=engine)
    for last_action, expected in ((0, (0, False, True)), (1, (1, True, False))):
        _, step = driver(adapter, game)
        assert step(0) == step(0) == Step([0, 1])
        assert step(last_action)[1:] == expected


@with_max_moves
@pytest.mark.parametrize(("game_length", "max_moves"), [(2, 5), (5, 2)])
def test_the_lower_limit_holds_and_the_last_mask_is_kept(adapter, game_length, max_moves):
    _, step = driver(adapter, game_of(f"limits: {{game_length: {game_length}}}\n{ENDLESS}"), max_moves=max_moves)
    assert [step(0), step(0)] == [Step([0, 1]), Step([0, 1], truncated=True)]


STAKES = """
    play: |
      p1 chooses:
        stay
        never if p1.coins > 0
      p1 chooses:
        lose: p1.coins = {}
    result: {{score: player.coins, payoff: player.coins}}
    """


@with_forfeits
@pytest.mark.parametrize(("payoff", "expected"), [(-40, -40), (7, -1)])
def test_an_illegal_action_never_pays_better_than_playing_on(adapter, payoff, expected):
    game = game_of(STAKES.format(payoff))
    (legal, step), illegal = driver(adapter, game), 2
    assert illegal not in legal and step(illegal) == Step([], expected, terminated=True)
    assert driver(adapter, game, illegal_reward=-2.5)[1](illegal).reward == -2.5


@with_forfeits
@pytest.mark.parametrize("reward", ["-1", float("nan")])
def test_a_wrong_illegal_reward_is_refused(adapter, reward):
    with pytest.raises(charon.UsageError, match="`illegal_reward` is a number"):
        MAKERS[adapter](loaded("pig"), illegal_reward=reward)


LARGE_NUMBERS = {
    "a long range": "p1 chooses:\n    bid(n in 1..5000)",
    "below zero": "p1 chooses:\n    bid(n in -5000..0)",
    "after saving up": (
        "while p2.coins < 30:\n    p2.coins += 1\n    p1.coins += 6\n"
        "    p1 chooses:\n      bid(n in 1..p1.coins): p1.coins -= n"
    ),
}


@every_adapter
@pytest.mark.parametrize("case", LARGE_NUMBERS)
def test_a_move_with_no_action_is_found_when_the_environment_is_made(adapter, case):
    game = game_of(f"play: |\n  {LARGE_NUMBERS[case]}")
    with pytest.raises(charon.UsageError, match=r"`bid -?\d+` can be legal.*Pass `largest_number=\d+`") as raised:
        MAKERS[adapter](game)
    advised = int(str(raised.value).partition("`largest_number=")[2].partition("`")[0])
    assert advised == 5000 or case == "after saving up" and 100 < advised <= 151
    assert len(driver(adapter, game, largest_number=advised)[0]) in (5000, 5001, 6)


def test_it_is_found_for_a_game_that_openspiel_loads_by_name(tmp_path):
    rules = write(
        tmp_path / "bids.yaml", f"players: 2\nplay: |\n  {LARGE_NUMBERS['a long range']}\nresult: {{score: 0}}"
    )
    with pytest.raises(charon.UsageError, match="largest_number=5000"):
        pyspiel.load_game("charon", {"rules": str(rules)})


@with_max_moves
def test_a_move_that_comes_only_after_max_moves_is_no_reason_to_refuse(adapter):
    assert len(driver(adapter, game_of(f"play: |\n  {LARGE_NUMBERS['after saving up']}"), max_moves=10)[0]) == 6


@every_adapter
@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_largest_number_that_is_given_caps_the_legal_actions(adapter, engine):
    play = "play: |\n  repeat 2:\n    p1 chooses:\n      bid(n in -2000..2000): p1.coins += n\n      pass"
    legal, step = driver(adapter, game_of(play, engine=engine), largest_number=2)
    assert legal == step(4).legal == list(range(5 + 1))
    assert step(4) == Step([], 1, terminated=True)


@every_adapter
def test_a_cap_that_leaves_no_action_is_refused(adapter):
    game = game_of("play: |\n  roll least from 1..3000\n  p1 chooses:\n    bid(n in least..3000)")
    with pytest.raises(charon.UsageError, match="no action at all. Pass `largest_number=3000`"):
        MAKERS[adapter](game, largest_number=50)


@every_adapter
@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(("least", "expected"), [("1", (100, False)), ("p1.coins", (0, True))])
def test_a_large_number_that_no_trial_game_meets_is_never_an_error(adapter, engine, least, expected):
    text = f"""
        play: |
          p1.coins = 1
          loop:
            p1 chooses:
              code(a in 1..30): p2.coins = a
            p1 chooses:
              code(a in 1..30): if a == 7 and p2.coins == 19 then p1.coins += 1 else p1.coins = 1
            if p1.coins == 4:
              p1.coins = 500
              p1 chooses:
                bid(n in {least}..p1.coins)
        """
    codes, step = driver(adapter, game_of(text, engine=engine))
    steps = [step(codes[number - 1]) for number in (19, 7) * 3]
    assert (len(steps[-1].legal), steps[-1].truncated) == expected


@pytest.mark.parametrize("players", player_counts("charon"))
def test_a_bundled_game_with_an_unbounded_number_needs_no_setting(players):
    assert batch.env(loaded("charon", players), 1).reset().masks.any()
