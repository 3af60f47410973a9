import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, completed, game_of, loaded, write
from support.lab_games import BAZAAR, PLANTED

from charon._api import machine_of
from charon._study.experiments.catalogue import catalogue_of
from charon._study.experiments.habits import Habit
from charon._study.experiments.loops import find_loops
from charon._study.experiments.plans import _signature
from charon._study.experiments.regression import DataPoint, usual_for
from charon._study.experiments.tunables import Tunable, seat_tunables
from charon._study.parameter_search import ParameterSearch, Space
from charon._study.suggestions import _next_value

JSON = ("--format", "json")
CLAIMS = ("seats", "turn_order", "sides", "items", "plan", "combo", "loop")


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
    assert data["advantage"] == {"seat": "p1", "standing": "established"}
    assert all(one["standing"] in ("proved", "established", "unsettled") for one in data["findings"])
    assert [term["name"] for term in data["shape"]["score_terms"]][:2] == ["player.coins", "player.luck"]
    page = Path("r.html").read_text()
    assert page.index("drum is too strong") < page.index("What each move is worth") < page.index("All 12 in figures")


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
    assert "between `random` bots" in told(data, "note")
    assert data["advantage"] == {"seat": None, "standing": "proved"}
    assert "no single winner" in told(data, "stalemate")
    (board,) = data["boards"]
    assert len(board["places"]) == 9 and sum(place["times"] for place in board["places"]) > 8


WORKSHOP = """
players: 2
params: {wick_points: 5}
kinds:
  card:
    fields: {cost: {type: int, default: 2}}
    held_by: "[p for p in players where self in p.shop]"
    items:
      hive: {effects: {after upkeep: owner.wax += 1}}
      wick: {effects: {after payday: owner.points += wick_points * owner.wax; owner.wax = 0}}
      loom: {effects: {after payday: owner.points += 1}}
      kiln: {effects: {after upkeep: owner.points += 1}}
      mill: {effects: {before payday: owner.points += 1}}
state:
  game: {deck: {type: set of card, seen_by: nobody}}
  player: {points: int, wax: int, hand: {type: set of card, seen_by: owner}, shop: set of card}
play: |
  for p in players:
    deck = card
    deal 2 from deck to p.hand
  repeat 5:
    for p in players:
      p chooses:
        build(c in p.hand where c.cost <= 9): p.points -= c.cost; move c from p.hand to p.shop
        work: roll n from 0..3; p.points += n
    run upkeep
    run payday
phases: {upkeep: skip, payday: skip}
result: {score: player.points}
"""


@pytest.mark.long
def test_a_dealt_pair_is_named_with_a_record_that_shows_it_and_a_change_that_removes_it(cli, folder):
    flags = write("workshop.yaml", completed(WORKSHOP)), "--games", 60_000, *JSON
    data = cli("balance", *flags, "--keep", "kept", "--html", "r.html").json
    (combo,) = data["combos"]
    assert (combo["items"], combo["standing"]) == (["hive", "wick"], "established") and combo["win_rate"] > 0.9
    assert data["findings"][0]["text"] == combo["text"] and 'class="key"' in Path("r.html").read_text()
    steps = [line for line in Path(combo["record"]).read_text().splitlines() if line.startswith(("chance", "p1", "p2"))]
    assert steps[combo["move"] - 1].split()[1:] in (["build", "hive"], ["build", "wick"])
    assert cli("replay", combo["record"]).status == cli("run", "workshop.yaml", "--bots", "kept/best.bot").status == 0
    assert cli("balance", *flags, "--keep", "kept").status == 2
    assert cli("balance", *flags, "--set", data["suggestions"][0]["set"], "--seed", 2).json["combos"] == []


PUMP = """
players: 2
state: {player: {coins: {type: int, start: 2}, pots: int}}
play: |
  repeat 2:
    for p in players:
      loop:
        p chooses:
          buy if p.coins >= 2: p.coins -= 2; p.pots += 1
          sell if p.pots > 0: p.pots -= 1; p.coins += PRICE
          stop: break
result: {score: "min(player.coins, 5)"}
"""


@pytest.mark.parametrize(("price", "gains"), [(3, [{"coins": 1}]), (2, []), (1, [])])
def test_a_loop_is_found_only_if_it_makes_something_from_nothing(price, gains):
    game = game_of(PUMP.replace("PRICE", str(price)))
    run, steps = machine_of(game).start((0, True)), []
    for move in ("buy", "sell", "stop"):
        steps.append(run.number_of(move))
        run.answer(steps[-1])
    assert [loop.gains for loop in find_loops(game, [steps])] == gains


@pytest.mark.parametrize(("weakens", "fair"), [(-1, 3), (-1, 14), (1, 14)])
def test_the_search_for_a_change_finds_its_way_whatever_it_first_guesses(weakens, fair):
    def size(value):
        return 0.9 * (value - fair) * (1 if fair < 8 else -1)

    tunable, sizes = Tunable("n", 8, weakens), {8: size(8)}
    while (value := _next_value(tunable, sizes, set())) is not None:
        sizes[value] = size(value)
    assert fair in sizes and len(sizes) <= 5


def test_the_search_for_a_fair_seat_does_not_make_the_game_many_times_as_long():
    rounds = next(one for one in seat_tunables(loaded("charon", 4)) if one.name == "rounds")
    sizes = {4: 2, 2: 2.5}
    while len(sizes) < 6 and (value := _next_value(rounds, sizes, set())) is not None:
        sizes[value] = 2 - value / 100
    assert max(sizes) == 8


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
    assert "Stopped early" in out and "not good enough" in out and "Stopped early" in Path("r.html").read_text()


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
    search = ParameterSearch(
        space, lambda point: {"over": point[0] ** 2 - 40**2}, lambda figures: max(0, figures["over"])
    )
    assert search.run(40) == (40, 5) and len(search.known) < 20


def test_a_few_odd_items_do_not_move_what_is_usual():
    marks = [
        DataPoint(price, None, 0.1 * price + 5 * (at == 0 and price < 3), 0.01) for price in range(6) for at in range(3)
    ]
    assert [round(usual.value, 6) for usual in usual_for(marks)] == [round(0.1 * mark.price, 6) for mark in marks]


@pytest.mark.parametrize("command", [("balance",), ("learn", "--output", "a.bot")])
def test_a_game_with_no_choice_is_refused(cli, command):
    rules = "players: 2\nstate: {player: {n: int}}\nplay: p1.n = 1\nresult: {score: player.n}\n"
    ran = cli(command[0], write("idle.yaml", completed(rules)), *command[1:], "--games", 100)
    assert ran.status == 2 and "No player ever has a choice" in ran.err


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [("spell_duel", "card", {"summon", "cast", "set_trap"}), ("coral_reef", "creature", {"play"})],
)
def test_a_card_is_weighed_by_the_move_that_pays_for_it(name, kind, options):
    assert {one.option for one in catalogue_of(loaded(name)).all if one.kind and one.kind.name == kind} == options


def test_in_a_game_of_cards_a_basic_action_is_no_plan():
    catalogue = catalogue_of(loaded("spell_duel"))
    numbers = {one.move: at for at, one in enumerate(catalogue.all)}
    moves = ("attack", 12), ("summon hare", 1)
    habits = {numbers[move]: Habit(catalogue.all[numbers[move]], times, 0.5, 0.5) for move, times in moves}
    assert _signature(habits, catalogue) == numbers["summon hare"]
