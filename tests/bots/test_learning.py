"""`charon learn`, its files, and the bots that they make."""

import json
import os
import pickle
import signal
import subprocess
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import pytest
from support import COMMAND, GAMES, after, game_of, loaded, random_states, write

import charon
from charon._api import machine_of, run_behind
from charon._bots.learning import course, kept
from charon._bots.learning.bot_file import parsed
from charon._bots.learning.course import Plan, learn
from charon._bots.learning.learned import Learned
from charon._bots.learning.network import NAT, odds_of
from charon._bots.learning.shape import shape_of
from charon._bots.search import Search
from charon._compiler.lower.features.writer import LIST
from charon._machine.play import CONTEXT, DESCRIBE, Questions

GUESS = """
    kinds: {side: {items: [left, right]}}
    state:
      game: {prize: {type: optional side, seen_by: SEEN}}
      player: {coins: int}
    functions:
      is_there(side s): s == prize
      shares(side s): 6 / (p2.coins + position(s) - 1)
    play: |
      roll prize from side
      p1 chooses:
        open(s in side): if is_there(s) then p1.coins = 2
      p2.coins = 1
      p2.coins = shares(left) * 0 + 1
"""


@cache
def bot_of(name, games=2_000):
    return learn(loaded(name, engine="native"), Plan(games, seed=1)).bot


def odds_after(rules, games, *steps):
    game = game_of(rules, engine="native")
    state = after(game, *steps)
    return Learned(learn(game, Plan(games, seed=1)).bot, 1).odds(state.observe(state.player))


def all_features(seen):
    game, run = seen.game, run_behind(seen)
    play, size = shape_of(game).play(Questions(), True), machine_of(game).program.layout.size
    play.take([machine_of(game).native.load(run.values())])
    play.start(0, 0)
    play.look()
    asked = [(CONTEXT, 0), *((DESCRIBE, move) for move in run.legal_numbers())]
    return [list(play.sight[size + LIST : size + play.ask(*question)]) for question in asked]


def test_it_uses_what_it_sees_and_goes_on_where_a_function_fails():
    odds = odds_after(GUESS.replace("SEEN", "everyone"), 20_000, "chance right")
    assert odds["open right"] > 0.9


def test_a_function_tells_it_nothing_of_a_secret():
    left, right = (odds_after(GUESS.replace("SEEN", "nobody"), 20_000, f"chance {side}") for side in ("left", "right"))
    assert left == right


@pytest.mark.parametrize("name", [name for name in GAMES if name != "spell_duel"])
def test_games_that_a_seat_cannot_tell_apart_have_the_same_features(name):
    game, compared = loaded(name, engine="native"), 0
    for state in islice(random_states(game, 2), 0, 60, 1 if "poker" in name else 7):
        if not state.over:
            seen = state.observe(state.player)
            ours = all_features(seen)
            assert all(ours) and all_features(seen.sample(compared).observe(seen.seat)) == ours
            compared += 1
    assert compared


@pytest.mark.parametrize("name", ["charon", "hearts", "connect_four"])
def test_the_engines_give_the_same_moves(name):
    file = bot_of(name, 100)
    makers = [lambda: Learned(file, 3), lambda: Search(6, None, "random", 3, file), lambda: charon.bot("mcts:60", 3)]
    makers += [lambda: charon.bot("mcts:8:steady", 3)] * (name == "charon")
    games = [loaded(name, engine=engine) for engine in ("python", "native")]
    for states in islice(zip(*(random_states(game, 4) for game in games), strict=True), 0, 30, 6):
        for make in makers if not states[0].over else ():
            one, other = (make().choose(state.observe(state.player)) for state in states)
            assert one == other


@pytest.mark.long
def test_any_number_of_jobs_gives_the_same_bot(cli):
    for jobs, seed in ((1, 5), (3, 5), (2, 6)):
        flags = "--games", 400, "--jobs", jobs, "--seed", seed, "--format", "json"
        assert cli("learn", "hearts", "--output", f"{jobs}.bot", *flags).json["games"] == 400
    assert Path("1.bot").read_text() == Path("3.bot").read_text() != Path("2.bot").read_text()


@pytest.mark.long
def test_it_learns_to_beat_a_strategy_that_it_never_saw(cli):
    assert cli("learn", "charon", "--games", 9_000, "--jobs", 2, "--output", "c.bot").status == 0
    data = cli("simulate", "charon", "--bots", "c.bot,steady", "--games", 100, "--jobs", 2, "--format", "json").json
    assert data["bots"][0]["win_rate"] > 0.55


@pytest.mark.parametrize(
    ("result", "best"),
    [
        ("{score: player.coins}", "keep"),
        ("{score: player.coins, team: position(player) % 2}", "pass_on"),
        ("{wins: p3.coins > 0}", "pass_on"),
        ("{wins: player.coins == 2}", "keep"),
    ],
)
@pytest.mark.long
def test_it_plays_for_its_side(result, best):
    rules = f"""
        players: 3
        play: |
          p1 chooses:
            keep: p1.coins = 2
            pass_on: p3.coins = 9
        result: {result}
    """
    assert odds_after(rules, 30_000)[best] > 0.9


def test_it_bluffs_at_kuhn_poker():
    bot, game = Learned(bot_of("kuhn_poker", 400_000), 1), loaded("kuhn_poker")
    with_a_jack = bot.odds(after(game, "chance king", "chance jack", "pass").observe(1))
    with_a_king = bot.odds(after(game, "chance jack", "chance king", "bet").observe(1))
    assert 0.15 < with_a_jack["bet"] < 0.6 and with_a_king["bet"] > 0.9


def test_odds_fall_by_e_for_each_nat():
    assert [odds_of(n * NAT) / odds_of(0) for n in (1, 3, 40)] == pytest.approx([0.3679, 0.0498, 0], rel=0.01)


@pytest.mark.long
def test_a_bot_plays_a_variant_and_learning_goes_on_from_it(cli):
    write("c.bot", bot_of("charon", 100).text())
    assert cli("run", "charon_red", "--bots", "c.bot,mcts:2:c.bot,random", "--set", "rounds=1", "--quiet").status == 0
    assert cli("learn", "charon_red", "--from", "c.bot", "--games", 16, "--output", "red.bot").status == 0
    before, after_ = (json.loads(Path(name).read_text()) for name in ("c.bot", "red.bot"))
    kept_weights = [data["weights"]["build(card)"]["#1: it.building.points"] for data in (before, after_)]
    assert after_["games"] == 116 and max(abs(a - b) for a, b in zip(*kept_weights, strict=True)) < 30
    ran = cli("run", "tic_tac_toe", "--bots", "c.bot")
    assert ran.status == 2 and "learned Charon Inc." in ran.err


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "a.bot:1:1"),
        (lambda text: "[" * 100_000, "not a bot's file"),
        (lambda text: "{}", "no `charon_bot`"),
        (lambda text: text.replace('"charon_bot": 1', '"charon_bot": 2'), "later release"),
        (lambda text: text.replace('"always": [', '"always": [1.5,'), "16 whole numbers"),
        (lambda text: text.replace('"sharpness": ', '"sharpness": -'), "`sharpness`"),
    ],
)
def test_a_broken_file_says_what_is_wrong(spoil, said, cli):
    write("a.bot", spoil(bot_of("tic_tac_toe").text()))
    ran = cli("run", "tic_tac_toe", "--bots", "a.bot")
    assert ran.status == 2 and said in ran.err


def test_a_file_opens_as_editors_save_it_and_a_bot_pickles(folder):
    file, seen = bot_of("tic_tac_toe"), loaded("tic_tac_toe").start(1).observe(0)
    for encoding in ("utf-8-sig", "utf-16"):
        assert parsed("a.bot", file.text().replace("\n", "\r\n").encode(encoding)).weights == file.weights
    write("a.bot", file.text())
    assert pickle.loads(pickle.dumps(charon.bot("a.bot", 1))).choose(seen) == Learned(file, 1).choose(seen)


def test_nothing_is_overwritten(cli):
    write("a.bot", "mine")
    assert cli("learn", "pig", "--output", "a.bot").status == cli("learn", "pig", "--output", "a.yaml").status == 2
    assert os.listdir() == ["a.bot"] and Path("a.bot").read_text() == "mine"


def test_learned_is_learned_once_for_each_set_of_rules(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(kept, "USUAL_SECONDS", 0.05)
    runs = [cli("run", "pig", "--bots", "learned,mcts:2:learned", "--set", f"goal={goal}") for goal in (10, 10, 12)]
    assert [(ran.status, ran.err.count("Learning")) for ran in runs] == [(0, 1), (0, 0), (0, 1)]


@pytest.mark.long
def test_a_worse_learner_is_not_kept(monkeypatch):
    game, good = loaded("tic_tac_toe", engine="native"), bot_of("tic_tac_toe", 40_000)

    def forget(learner, count, progress):
        learner.games += count
        for at in range(len(learner.weights)):
            learner.weights[at] = 0

    monkeypatch.setattr(course.Learner, "step", forget)
    outcome = learn(game, Plan(60_000, start=replace(good, games=0)))
    assert outcome.bot.weights == good.weights and not any(test.is_kept for test in outcome.tests)


def test_rules_that_fail_say_why(cli):
    write("game.yaml", "extends: pig\nplay: |\n  p1 chooses:\n    go: p1.banked = 1 / p1.banked")
    ran = cli("learn", "game.yaml", "--output", "a.bot")
    assert ran.status == 1 and "game.yaml:4" in ran.err and not os.path.exists("a.bot")


@pytest.mark.skipif(os.name == "nt", reason="it sends a POSIX signal")
@pytest.mark.long
def test_ctrl_c_keeps_the_best_so_far(folder):
    words = [*COMMAND, "learn", "tic_tac_toe", "--games", "1000000", "--jobs", "1", "--output", "a.bot"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "wins" in line)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130 and 100_000 <= charon.bot("a.bot").file.games < 1_000_000
