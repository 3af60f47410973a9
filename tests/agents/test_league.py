"""The members of the league, its tournaments, and what the search proves."""

import json
from pathlib import Path

import pytest
from support import ROOT, after, game_of, loaded, write
from support.agents import shares_of_moves, trained, trained_file

import charon
from charon._agents.arena import Arena
from charon._agents.features.state import can_look_ahead
from charon._agents.league.league import LeagueConfig, learn
from charon._agents.league.tournament import Tournament
from charon._agents.memory.augmented import augmented
from charon._agents.memory.mirror import Mirror
from charon._agents.search.solver import Solver
from charon._agents.training.config import TrainConfig
from charon._agents.training.trainer import Threads
from charon._api import run_of
from charon._knowledge.knowledge import Knowledge

DATA = ROOT / "tests" / "data"
HEAPS = """
    params: {first: 3}
    kinds: {heap: {items: [a, b, c]}}
    state:
      game: {winner: optional player}
      heap: {left: int}
    play: |
      a.left = first
      b.left = 5
      c.left = 7
      loop:
        for p in players:
          p chooses:
            take(h in heap, n in 1..h.left): h.left -= n
          if all(h.left == 0 for h in heap):
            winner = p
            end game
    result: {score: 1 if player == winner else 0}
"""
COUNTING = """
    kinds: {card: {items: [red, black]}}
    state:
      player: {hand: bag of card, pile: {type: bag of card, seen_by: nobody}, coins: int}
    play: |
      for p in [p1]:
        roll shown from card
        add shown to p.hand
        move all from p.hand to p.pile
      p2 chooses:
        wait: p2.coins = 1
      p1 chooses:
        guess(c in card): if c in p1.pile then p1.coins = 2
"""


def edge(game, one, other, games=600):
    tournament = Tournament(augmented(game, True), [one, other], 1)
    with Threads(1) as threads:
        tournament.play(threads, games, 0)
    return tournament.edge(0, 1)


@pytest.mark.parametrize(("first", "winner"), [(2, 1), (3, 0)])
def test_the_solver_knows_who_wins_at_nim(first, winner):
    """The second player wins if the heaps' sizes have no bit set an odd number of times."""
    assert Solver(game_of(HEAPS.replace("first: 3", f"first: {first}"), engine="native"), 16).solve(60).winner == winner


def test_the_solver_finds_draws():
    assert Solver(loaded("tic_tac_toe", engine="native"), 16).solve(60).winner is None
    small = charon.load("connect_four", engine="native", params={"columns": 4, "rows": 4})
    assert Solver(small, 20).solve(60).winner is None


def test_mcts_proves_nim_by_merging_transpositions():
    seen = game_of(HEAPS, engine="native").start(1).observe(0)
    assert {charon.bot("mcts:20000", seed).choose(seen) for seed in range(6)} <= {"take a 1", "take b 1", "take c 1"}


@pytest.mark.parametrize("seed", [0, 3])
def test_a_value_network_with_its_search_never_loses_a_won_nim(seed):
    game = game_of(HEAPS, engine="native")
    result = learn(game, LeagueConfig(8_000, training=TrainConfig(seed)))
    shares = shares_of_moves(result.bot_file(), game.start(1), 20)
    assert result.champion.name == "value network"
    assert sum(shares[f"take {heap} 1"] for heap in "abc") == pytest.approx(1)


def test_a_bot_remembers_what_went_into_its_own_hidden_pile():
    game = game_of(COUNTING, engine="native")
    file = trained_file(game, "policy", 20_000)
    for card in ("red", "black"):
        assert shares_of_moves(file, after(game, f"chance {card}", "wait"))[f"guess {card}"] > 0.9


def test_a_bot_cannot_count_what_a_secret_put_there():
    secretly = "roll secret from card\n        if secret == red then add red to p.pile else add black to p.pile"
    start, end = COUNTING.index("roll shown"), COUNTING.index("\n      p2 chooses")
    rules = COUNTING[:start] + secretly + COUNTING[end:]
    rules = rules.replace("state:", "state:\n      game: {secret: {type: optional card, seen_by: nobody}}")
    game = game_of(rules, engine="native")
    file = trained_file(game, "policy", 2_000)
    red, black = (shares_of_moves(file, after(game, f"chance {card}", "wait")) for card in ("red", "black"))
    assert red == black


def test_hints_narrow_what_each_card_could_be():
    game = augmented(loaded(str(DATA / "hints.yaml"), engine="native"), True)
    state = game.game.start(4)
    hint = next(move for move in state.legal_moves() if move.startswith("tell_colour"))
    colour, hand = hint.split()[-1], state.view(0)["players"][1]["hand"]
    state.apply(hint)
    memory = game.machine.native.dump(Mirror(game, True).state_of(run_of(state)))
    candidates = Knowledge(game.machine).visibility.view(memory, 1)["players"][1]["memory_could_be_in_hand"]
    for card, could_be in zip(hand, candidates.values(), strict=True):
        assert card in could_be and len(could_be) == (5 if card.startswith(colour) else 20)


@pytest.mark.parametrize(("name", "may"), [("chess", True), ("pig", True), ("mosaic", True), ("hearts", False)])
def test_a_bot_looks_ahead_only_where_that_shows_no_secret(name, may):
    assert can_look_ahead(augmented(loaded(name), True)) == may


def test_a_bot_that_looks_ahead_refuses_a_variant_with_secrets(cli):
    write("pig.bot", trained_file(loaded("pig", engine="native"), "value", 200).text())
    write("secret.yaml", "extends: pig\nadd: {state: {player: {note: {type: int, seen_by: owner}}}}")
    ran = cli("run", "secret.yaml", "--bots", "pig.bot")
    assert ran.status == 2 and "would show it secrets" in ran.err


@pytest.mark.parametrize(("name", "kind"), [("market_town", "plan"), ("hearts", "policy"), ("connect_four", "value")])
def test_threads_change_nothing_that_a_trainer_learns(name, kind):
    game = loaded(name, engine="native")
    agents = [trained(game, kind, 200, jobs, seed=seed).agents()[0] for jobs, seed in ((1, 1), (3, 1), (1, 2))]
    one, same, other = ((agent.plan, agent.policy, agent.value) for agent in agents)
    assert one == same != other


def test_the_size_of_a_network_is_a_number():
    game = loaded("tic_tac_toe", engine="native")
    for kind in ("policy", "value"):
        trainer = trained(game, kind, 4_000, policy_units=48, value_units=48)
        assert trainer.state.width == 48 and edge(game, trainer.agents()[0], "random").share > 0.85


@pytest.mark.long
def test_plans_beat_the_written_strategy_of_a_deck_builder():
    game = loaded("market_town", engine="native")
    assert edge(game, trained(game, "plan", 10_000, 2).agents()[0], "big_money").exceeds(0.6, 2)


@pytest.mark.long
def test_it_learns_a_game_of_hints():
    game = augmented(loaded(str(DATA / "hints.yaml"), engine="native"), True)
    arena = Arena(game, [trained(game.game, "policy", 8_000, 2).agents()[0]], 1_000)
    assert sum(arena.play([0, 0], seed)[0].score for seed in range(100)) > 1_200


def test_a_tournament_gives_even_players_an_even_share_and_an_honest_error():
    game = loaded("pig", engine="native")
    even, uneven = edge(game, "hold_at_20", "hold_at_20"), edge(game, "hold_at_20", "random")
    assert even.share == 0.5 and uneven.exceeds(0.85, 2) and 0 < uneven.error < 0.03


@pytest.mark.parametrize("bots", ["a.bot,random", "easy:a.bot,mcts:1:a.bot"])
def test_a_simulated_game_is_the_one_that_run_plays(bots, cli):
    write("a.bot", trained_file(loaded("mosaic", engine="native"), "value", 50).text())
    assert cli("simulate", "mosaic", "--bots", bots, "--games", 2, "--csv", "g.csv", "--engine", "native").status == 0
    row = dict(zip(*(line.split(",") for line in Path("g.csv").read_text().splitlines()[:2]), strict=True))
    again = cli("run", "mosaic", "--bots", bots, "--seed", row["seed"], "--engine", "native", "--format", "json").json
    assert again["scores"] == [int(row["p1_score"]), int(row["p2_score"])]


def test_the_levels_of_a_bot_are_in_order(cli):
    write("a.bot", trained_file(loaded("connect_four", engine="native"), "value", 3_000).text())
    bots = "random,easy:a.bot,medium:a.bot,a.bot"
    data = cli("simulate", "connect_four", "--bots", bots, "--games", 900, "--jobs", 1, "--format", "json").json
    rates = [row["win_rate"] for row in data["bots"]]
    assert all(better > worse + 0.05 for worse, better in zip(rates, rates[1:], strict=False))


def test_progress_names_the_leader_and_the_file_keeps_the_configuration(cli):
    ran = cli("learn", "tic_tac_toe", "--games", 3_001, "--seed", 7, "--output", "a.bot", "--format", "json")
    stored, first = json.loads(Path("a.bot").read_text()), ran.json["tests"][0]["standings"]
    assert (ran.json["games"], stored["games"], stored["training"]["seed"]) == (3_001, 3_001, 7)
    assert f"{first[0]['member']} leads: " in ran.err and stored["member"] == ran.json["champion"]
    assert sum(one["share_of_next_round"] for one in first) == pytest.approx(1)


@pytest.mark.long
def test_a_cluster_learns_the_same_bot_from_a_number_of_games_and_more_in_a_time(cli):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        flags = "--cluster", cluster.scheduler_address
        for name, where in (("here", ()), ("there", flags)):
            assert cli("learn", "tic_tac_toe", "--games", 9_000, "--output", f"{name}.bot", *where).status == 0
        assert cli("learn", "tic_tac_toe", "--seconds", 3, "--output", "timed.bot", *flags).status == 0
    assert Path("here.bot").read_text() == Path("there.bot").read_text()
    data = cli("simulate", "tic_tac_toe", "--bots", "timed.bot,random", "--games", 200, "--format", "json").json
    assert data["bots"][0]["win_rate"] > 0.8
