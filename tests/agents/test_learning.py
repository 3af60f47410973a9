"""`charon learn`, its files, and the bots that they make."""

import json
import os
import pickle
import signal
import subprocess
from functools import cache, partial
from itertools import islice
from pathlib import Path

import pytest
from support import COMMAND, GAMES, ROOT, after, game_of, loaded, random_states, write
from support.agents import shares_of_moves, trained_file

import charon
from charon._agents import learned_cache
from charon._agents.agent import simulator_for
from charon._agents.bot_file import parse_bot
from charon._agents.features.state import can_look_ahead
from charon._agents.features.writer import LIST
from charon._agents.league.league import LeagueConfig, learn
from charon._agents.learned import LearnedBot
from charon._agents.memory.augmented import augmented
from charon._agents.memory.mirror import Mirror
from charon._agents.network import LOGIT_SCALE
from charon._agents.parameter_layout import policy_layout, value_layout
from charon._agents.policy_network import softmax_weight
from charon._agents.registry import learned_bot
from charon._agents.stored_agent import agent_in
from charon._agents.training.config import TrainConfig
from charon._agents.training.plan_trainer import PlanTrainer
from charon._agents.training.policy_trainer import PolicyTrainer
from charon._api import run_behind
from charon._machine.jit.simulator import MOVE_FEATURES, POSITION_FEATURES, STATE_FEATURES

HINTS = str(ROOT / "tests" / "data" / "hints.yaml")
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
    return learn(loaded(name, engine="native"), LeagueConfig(games)).bot_file()


def odds_after(rules, games, *steps):
    game = game_of(rules, engine="native")
    return shares_of_moves(learn(game, LeagueConfig(games)).bot_file(), after(game, *steps))


def all_features(seen):
    """Of the position and of each move, with the tallies; and of the state, if a value network may be used."""
    game, run = augmented(seen.game, True), run_behind(seen)
    queries = policy_layout(game).queries
    if can_look_ahead(game):
        queries = queries._replace(state_features=value_layout(game).queries.state_features)
    simulator = simulator_for(game, [], True, queries)
    simulator.take([Mirror(game, True).state_of(run)])
    simulator.start(0, 0)
    asked = [(POSITION_FEATURES, 0), *((MOVE_FEATURES, move) for move in run.legal_numbers())]
    simulator.copy_to_masked()
    size = simulator.size
    found = [list(simulator.masked[size + LIST : size + simulator.ask_masked(*question)]) for question in asked]
    if queries.state_features:
        found.append(list(simulator.memory[size + LIST : size + simulator.ask(STATE_FEATURES, seen.seat)]))
    return found


def test_it_uses_what_it_sees_and_goes_on_where_a_function_fails():
    odds = odds_after(GUESS.replace("SEEN", "everyone"), 20_000, "chance right")
    assert odds["open right"] > 0.9


def test_a_function_tells_it_nothing_of_a_secret():
    left, right = (odds_after(GUESS.replace("SEEN", "nobody"), 20_000, f"chance {side}") for side in ("left", "right"))
    assert left == right


@pytest.mark.parametrize("cards", [4, 100])
def test_no_tally_tells_a_seat_what_another_has_chosen_at_once(cards):
    rules = f"""
    kinds: {{card: {{numbered: 1..{cards}}}}}
    state: {{player: {{coins: int}}}}
    play: |
      each p in players at once:
        p chooses:
          take(c in card): p.coins += c.number
          wait
    """
    game = game_of(rules, engine="native")
    seen = [all_features(after(game, move).observe(1)) for move in ("take card_1", "take card_2", "wait")]
    assert seen[0] == seen[1] == seen[2]
    assert len(augmented(game, True).program.memory) < 500


@pytest.mark.parametrize("name", [*(name for name in GAMES if name != "spell_duel"), HINTS])
def test_games_that_a_seat_cannot_tell_apart_have_the_same_features(name):
    game, compared = loaded(name, engine="native"), 0
    for state in islice(random_states(game, 2), 0, 60, 1 if "poker" in name else 7):
        if not state.over:
            seen = state.observe(state.player)
            ours = all_features(seen)
            assert all(ours) and all_features(seen.sample(compared).observe(seen.seat)) == ours
            compared += 1
    assert compared


@pytest.mark.parametrize(
    ("name", "kind", "others"),
    [
        ("charon", "policy", ["mcts:60", "mcts:8:steady"]),
        ("hearts", "policy", ["mcts:60"]),
        ("market_town", "plan", []),
        ("connect_four", "value", ["mcts:60"]),
        ("pig", "value", []),
    ],
)
def test_the_engines_give_the_same_moves(name, kind, others):
    file = trained_file(loaded(name, engine="native"), kind, 200)
    makers = [partial(learned_bot, form + "a.bot", 3, file) for form in ("", "easy:", "mcts:2:")]
    makers += [partial(charon.bot, other, 3) for other in others]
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
    file, game = bot_of("kuhn_poker", 1_000_000), loaded("kuhn_poker")
    with_a_jack = shares_of_moves(file, after(game, "chance king", "chance jack", "pass"))
    with_a_king = shares_of_moves(file, after(game, "chance jack", "chance king", "bet"))
    assert 0.15 < with_a_jack["bet"] < 0.6 and with_a_king["bet"] > 0.9


def test_a_softmax_weight_falls_by_e_for_each_nat():
    weights = [softmax_weight(nats * LOGIT_SCALE) / softmax_weight(0) for nats in (1, 3, 40)]
    assert weights == pytest.approx([0.3679, 0.0498, 0], rel=0.01)


@pytest.mark.long
def test_a_bot_plays_a_variant_and_learning_goes_on_from_it(cli):
    data = json.loads(trained_file(loaded("charon", engine="native"), "policy", 100).text())
    data["policy"]["weights"]["the position"]["me=p2"] = [1_000] * 16
    write("c.bot", json.dumps(data))
    assert cli("run", "charon_red", "--bots", "c.bot,mcts:2:c.bot,random", "--set", "rounds=1", "--quiet").status == 0
    assert cli("learn", "charon_red", "--from", "c.bot", "--games", 16, "--output", "red.bot").status == 0
    assert json.loads(Path("red.bot").read_text())["games"] == 116
    red = augmented(loaded("charon_red", engine="native"), True)
    start = agent_in(parse_bot("c.bot", Path("c.bot").read_bytes()), red)
    inherited = PolicyTrainer("policy", red, TrainConfig(), start=start).agents()[0].policy
    assert list(policy_layout(red).named(inherited)["the position"]["me=p2"]) == [1_000] * 16
    ran = cli("run", "tic_tac_toe", "--bots", "c.bot")
    assert ran.status == 2 and "learned Charon Inc." in ran.err


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "a.bot:1:1"),
        (lambda text: "[" * 100_000, "not a bot's file"),
        (lambda text: "{}", "no `charon_bot`"),
        (lambda text: text.replace('"charon_bot": 2', '"charon_bot": 3'), "later release"),
        (lambda text: text.replace('"always": [', '"always": [1.5,'), "16 whole numbers"),
        (lambda text: text.replace('"inverse_temperature": ', '"inverse_temperature": -'), "`inverse_temperature`"),
        (lambda text: text.replace('"units": 16', '"units": 17'), "a multiple of 16"),
        (lambda text: text.replace('"policy": {', '"other": {'), "a `plan`, a `policy` or a `value`"),
    ],
)
def test_a_broken_file_says_what_is_wrong(spoil, said, cli):
    write("a.bot", spoil(trained_file(loaded("tic_tac_toe", engine="native"), "policy", 100).text()))
    ran = cli("run", "tic_tac_toe", "--bots", "a.bot")
    assert ran.status == 2 and said in ran.err


def test_a_file_opens_as_editors_save_it_and_a_bot_pickles(folder):
    file, seen = bot_of("tic_tac_toe"), loaded("tic_tac_toe").start(1).observe(0)
    for encoding in ("utf-8-sig", "utf-16"):
        assert parse_bot("a.bot", file.text().replace("\n", "\r\n").encode(encoding)).text() == file.text()
    write("a.bot", file.text())
    assert pickle.loads(pickle.dumps(charon.bot("a.bot", 1))).choose(seen) == LearnedBot(file, 1).choose(seen)


def test_nothing_is_overwritten(cli):
    write("a.bot", "mine")
    assert cli("learn", "pig", "--output", "a.bot").status == cli("learn", "pig", "--output", "a.yaml").status == 2
    assert os.listdir() == ["a.bot"] and Path("a.bot").read_text() == "mine"


def test_learned_is_learned_once_for_each_set_of_rules(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(learned_cache, "USUAL_SECONDS", 0.05)
    runs = [cli("run", "pig", "--bots", "learned,mcts:2:learned", "--set", f"goal={goal}") for goal in (10, 10, 12)]
    assert [(ran.status, ran.err.count("Learning")) for ran in runs] == [(0, 1), (0, 0), (0, 1)]


@pytest.mark.long
def test_a_worse_learner_is_not_kept(monkeypatch):
    game = loaded("hearts", engine="native")
    good = agent_in(trained_file(game, "policy", 10_000), augmented(game, True))

    def forget(trainer, threads, progress, most_games):
        trainer.games += most_games
        for at in range(len(trainer.state.weights)):
            trainer.state.weights[at] = 0

    monkeypatch.setattr(PolicyTrainer, "step", forget)
    monkeypatch.setattr(PlanTrainer, "step", lambda *arguments: None)
    assert learn(game, LeagueConfig(200_000, start=good)).champion.policy == good.policy


def test_rules_that_fail_say_why(cli):
    write("game.yaml", "extends: pig\nplay: |\n  p1 chooses:\n    go: p1.banked = 1 / p1.banked")
    ran = cli("learn", "game.yaml", "--output", "a.bot")
    assert ran.status == 1 and "game.yaml:4" in ran.err and not os.path.exists("a.bot")


@pytest.mark.skipif(os.name == "nt", reason="it sends a POSIX signal")
@pytest.mark.long
def test_ctrl_c_keeps_the_best_so_far(folder):
    words = [*COMMAND, "learn", "tic_tac_toe", "--games", "1000000", "--jobs", "1", "--output", "a.bot"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "leads" in line)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130 and 90_000 <= charon.bot("a.bot").file.games < 1_000_000
