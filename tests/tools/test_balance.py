import os
import signal
import subprocess
from pathlib import Path

import pytest
from lab_games import BAZAAR, PLANTED
from support import COMMAND, completed, write

from charon._tools.balance.peers import Mark, usual_for
from charon._tools.balance.search import Search, Space

JSON = ("--format", "json")
CLAIMS = ("seats", "turn_order", "sides", "between_bots", "items", "overlooked", "plan")


@pytest.fixture
def bazaar(folder):
    return write("bazaar.yaml", completed(BAZAAR))


def told(data, *topics):
    return " ".join(one["text"] for one in data["findings"] if one["topic"] in topics)


@pytest.mark.long
def test_planted_cards_and_a_head_start_are_named_and_no_other_card_is(cli, bazaar):
    flags = "--set", "head_start=4", "--require", "seat_wins <= 55%", "--require", "harp is fair", "--html", "r.html"
    ran = cli("balance", bazaar, *PLANTED, "--games", 30_000, *flags, *JSON)
    data = ran.json
    verdicts = {row["name"]: row["verdict"] for row in data["items"] if row["verdict"]}
    assert verdicts == {"drum": "strong", "kettle": "strong", "goblet": "weak"}
    assert "drum is too strong" in told(data, "items") and "goblet is too weak" in told(data, "items")
    assert "Seat p1 wins more than an even share" in told(data, "seats")
    assert [level["name"] for level in data["levels"]] == ["random", "novice learner", "learned"]
    assert all(row["effect_interval"][0] < row["effect"] < row["effect_interval"][1] for row in data["items"])
    assert (ran.status, [one["holds"] for one in data["requirements"]]) == (1, [False, True])
    assert data["shape"]["rounds"] == 5 and data["deal"]["share"] > 0.8
    assert "drum looks too strong" in ran.err
    page = Path("r.html").read_text()
    assert page.index("drum is too strong") < page.index("What each move is worth") < page.index("<details>")


@pytest.mark.long
def test_a_fair_game_has_no_finding_and_the_same_answers_for_any_jobs(cli, bazaar):
    one, two = (cli("balance", bazaar, "--games", 12_000, "--jobs", jobs, *JSON).json for jobs in (1, 2))
    assert told(one, *CLAIMS) == ""
    assert one | {"seconds": 0} == two | {"seconds": 0}


TOLL = """
players: 2
state: {player: {points: int}}
play: |
  repeat 4:
    for p in players:
      p chooses:
        work: roll n from 0..4; p.points += n + 2
        beg: roll n from 0..4; p.points += n
        burn: p.points -= 3
result: {score: player.points}
strategies:
  ember: {burn: 1}
"""


def test_a_useless_action_and_a_dominant_plan_are_named(cli):
    data = cli("balance", write("toll.yaml", completed(TOLL)), "--games", 12_000, *JSON).json
    assert "`burn` is of no use" in told(data, "useless") and "`work`" in told(data, "plan")
    assert [level["name"] for level in data["levels"]][:2] == ["ember", "random"]


@pytest.mark.long
def test_an_answer_that_depends_on_skill_is_told_as_such(cli):
    data = cli("balance", "tic_tac_toe", "--games", 60_000, *JSON).json
    assert "between `random` bots" in told(data, "skill")
    assert "no single winner" in told(data, "stalemate")
    (board,) = data["boards"]
    assert len(board["places"]) == 9 and sum(place["times"] for place in board["places"]) > 8


@pytest.mark.long
def test_a_sweep_says_how_the_changed_card_now_fares(cli, bazaar):
    ran = cli("balance", bazaar, "--sweep", "kettle.cost=2,6", "--games", 40_000, "--html", "r.html")
    text = " ".join(ran.out.split())
    assert "With kettle.cost=6, kettle is now not out of line" in text and "It was too strong" in text


def test_a_mistake_in_the_rules_is_reported_with_its_game(cli):
    rules = TOLL.replace("burn: p.points -= 3", "burn: roll n from 0..400; p.points -= 3 / n")
    ran = cli("balance", write("toll.yaml", completed(rules)), "--games", 8_000, *JSON)
    assert ran.status == 1 and cli(*ran.json["failures"][0]["command"].split()[1:]).status == 1


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_ctrl_c_gives_what_is_known(bazaar):
    words = [*COMMAND, "balance", bazaar, "--seconds", "200", "--html", "r.html"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as running:
        while "`random` bots" not in (line := running.stderr.readline()):
            assert line
        running.send_signal(signal.SIGINT)
        out, err = running.communicate(timeout=100)
    assert running.returncode == 130 and "Traceback" not in err
    assert "Stopped early" in out and "random" in out and "Stopped early" in Path("r.html").read_text()


@pytest.mark.long
def test_tune_mends_a_head_start_and_writes_the_variant(cli, bazaar):
    flags = "--set", "head_start=6", "--vary", "head_start=-8..8", "--goal", "seat_wins <= 56%"
    ran = cli("tune", bazaar, *flags, "--games", 30_000, "--output", "fair.yaml", *JSON)
    value = ran.json["values"]["head_start"]
    assert (ran.status, ran.json["met"]) == (0, True) and abs(value) <= 1
    assert cli("show", "fair.yaml", *JSON).json["params"]["head_start"] in (value, {"default": value})


@pytest.mark.long
def test_tune_finds_a_cards_true_price(cli, bazaar):
    flags = "--set", "kettle.cost=2", "--vary", "kettle.cost=0..10", "--goal", "kettle is fair"
    ran = cli("tune", bazaar, *flags, "--games", 40_000, "--output", "fair.yaml", *JSON)
    assert (ran.json["values"], ran.json["met"]) == ({"kettle.cost": 6}, True)


@pytest.mark.long
def test_tune_says_when_no_value_will_do_and_keeps_the_other_player_counts(cli, folder):
    rules = BAZAAR.replace("players: 2", "players: 2-3").replace(
        "head_start: 0", "head_start: {by_players: {2: 9, 3: 7}}"
    )
    flags = "--vary", "head_start=8..9", "--goal", "seat_wins <= 55%", "--games", 8_000, "--output", "near.yaml"
    ran = cli("tune", write("bazaar.yaml", completed(rules)), *flags, "--vary", "drum.points=6..7")
    assert ran.status == 1 and ran.out.startswith("No value in the range will do")
    assert cli("show", "near.yaml", *JSON).json["params"]["head_start"] == {"by_players": {"2": 8, "3": 7}}


@pytest.mark.parametrize(
    ("vary", "goal", "message"),
    [
        ("rounds=5", "score > 1", "a rising range"),
        ("rounds=6..3", "score > 1", "a rising range"),
        ("round=3..6", "score > 1", "Did you mean `rounds`?"),
        ("drum.price=3..6", "score > 1", "no field `price`"),
        ("rounds=3..6", "drumm is fair", "Did you mean `drum`?"),
        ("rounds=3..6", "worth(drum) < 3", "Write 3%"),
        ("rounds=3..6", "fair", "--goal takes a figure"),
    ],
)
def test_tune_refuses_at_once_what_it_cannot_do(cli, bazaar, vary, goal, message):
    ran = cli("tune", bazaar, "--vary", vary, "--goal", goal, "--output", "out.yaml")
    assert ran.status == 2 and message in ran.err and not Path("out.yaml").exists()


def test_the_search_changes_as_little_as_it_can():
    space = Space([range(0, 101), range(0, 11)], (90, 5))
    search = Search(space, lambda point: {"over": point[0] ** 2 - 40**2}, lambda figures: max(0, figures["over"]))
    assert search.run(40) == (40, 5) and len(search.known) < 20


def test_a_few_odd_items_do_not_move_what_is_usual():
    marks = [
        Mark(price, None, 0.1 * price + 5 * (at == 0 and price < 3), 0.01) for price in range(6) for at in range(3)
    ]
    assert [round(usual.value, 6) for usual in usual_for(marks)] == [round(0.1 * mark.price, 6) for mark in marks]
