"""What `simulate` and `compare` say of sides, teams, turn order and games that fail."""

import pickle

import pytest
from support import completed, write
from support.lab_games import BAZAAR

import charon

AT_ONCE = """
players: 2
state: {player: {points: int}}
play: |
  repeat 3:
    each p in players chooses secretly:
      build:
        p chooses:
          pay: p.points += 1
      sell
result: {score: player.points}
"""
ONE_AGAINST_THREE = """
players: 4
state: {game: {coin: int}}
play: |
  for p in players:
    p chooses:
      go
  roll coin from 0..1
result:
  wins: (player == p1) == (coin == 0)
"""
TEAMS = """
players: 4
state: {player: {pts: int}}
play: |
  for p in players:
    p chooses:
      go
    roll p.pts from 1..1000
result: {score: player.pts, team: position(player) % 2}
"""
SOME_FAIL = """
players: 2
params: {z: 0}
state: {player: {pts: int}}
play: |
  p1.pts = 1
  p1 chooses:
    go
  roll d from 0..1
  if d == 0 then p2.pts = 4 / z
result: {score: player.pts}
"""


@pytest.fixture
def studied(cli):
    return lambda text, *flags, command="simulate": (
        cli(command, write("game.yaml", completed(text)), *flags, "--format", "json").json
    )


def topics(data):
    return {finding["topic"] for finding in data["findings"]}


def test_sides_are_compared_and_not_seats(studied):
    data = studied(ONE_AGAINST_THREE)
    assert [round(side["win_rate"], 1) for side in data["sides"]] == [0.5, 0.5]
    assert not topics(data) & {"seats", "turn_order", "sides"}
    assert "sides" in topics(studied(ONE_AGAINST_THREE.replace("0..1", "0..3")))


def test_margins_and_ties_are_between_teams(studied):
    figures = {row["name"]: row["value"] for row in studied(TEAMS)["figures"]}
    assert figures["ties"] < 0.01 and figures["margin"] == pytest.approx(467, abs=35)


def test_where_all_choose_at_once_nobody_moves_first(studied):
    assert "turn_order" not in topics(studied(AT_ONCE))


def test_variants_are_compared_on_the_same_games(studied):
    base, variant = studied(SOME_FAIL, "--sweep", "z=1,0", command="compare")["variants"]
    assert 400 < base["games"] == variant["games"] < 600
    assert all(row["base"] == row["value"] for row in variant["differences"])


def test_findings_name_the_bot_and_point_to_balance_and_leave_out_board_spots(cli):
    texts = [one["text"] for one in cli("simulate", "charon", "--players", 4, "--format", "json").json["findings"]]
    assert all("`steady` bots" in text for text in texts[:-1]) and "charon balance" in texts[-1]
    assert not any("place " in text for text in texts)


def test_more_bots_than_seats_play_a_round_robin(cli):
    data = cli(
        "simulate", "pig", "--players", 2, "--bots", "random,hold_at_20,greedy", "--games", 120, "--format", "json"
    ).json
    rates = {row["name"]: row["win_rate"] for row in data["bots"]}
    assert data["players"] == 2 and len(rates) == 3 and sum(rates.values()) == pytest.approx(1.5)
    assert max(rates, key=rates.get) == "hold_at_20"


def test_a_field_that_is_set_holds_in_sweeps_records_tests_and_pickles(cli):
    path = write("bazaar.yaml", completed(BAZAAR))
    sweep = cli("compare", path, "--sweep", "drum.points=7,107", "--games", 100, "--format", "json").json
    assert sweep["variants"][1]["rule_changes"] and sweep["findings"][0]["topic"] == "difference"
    flags = [word for card in ("anvil", "drum", "harp", "jug") for word in ("--set", f"{card}.points=1000")]
    played = cli("run", path, *flags, "--seed", 1, "--record", "game.record", "--quiet")
    assert cli("replay", "game.record", "--quiet").out == played.out != cli("run", path, "--seed", 1, "--quiet").out
    assert cli("replay", "game.record", "--as-test", "game_tests.yaml").status == 0
    assert cli("test", "game_tests.yaml").status == 0
    game = charon.load(path, params={"drum.points": 1000})
    scores = [one.start(1).playouts(50, 1) for one in (game, pickle.loads(pickle.dumps(game)), charon.load(path))]
    assert scores[0] == scores[1] != scores[2]


def test_one_entry_of_a_bag_is_set(cli):
    assert "blue" in cli("diff", "charon", "--set", "depot_a.cost.blue=4").out
    assert "is a bag" in cli("run", "charon", "--set", "depot_a.cost=4").err
