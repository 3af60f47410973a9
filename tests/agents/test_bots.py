import pytest
from support import VARIANTS, after, game_of, loaded, write

import charon


def win_rates(cli, game, bots, games, *flags):
    data = cli("simulate", game, "--bots", bots, "--games", games, "--jobs", 1, "--format", "json", *flags).json
    return [bot["win_rate"] for bot in data["bots"]]


@pytest.mark.parametrize("name", ["greedy", "mcts:100", "mcts:0.02s"])
def test_a_win_in_one_is_taken(name):
    state = after(loaded("tic_tac_toe"), "mark A1", "mark A2", "mark B1", "mark B2")
    assert charon.bot(name, seed=1).choose(state.observe(0)) == "mark C1"


def test_greedy_sees_what_its_secret_answer_does_in_every_seat():
    rules = """
        players: 3
        play: |
          each p in players chooses secretly:
            grab(n in 1..9): p.coins += n
    """
    state = game_of(rules).start(1)
    while not state.over:
        state.apply(charon.bot("greedy", seed=1).choose(state.observe(state.player)))
    assert state.result.scores == [9, 9, 9]


def test_search_never_loses_at_tic_tac_toe_to_any_line_of_play():
    def explore(state, seat):
        if state.over:
            return [state.result.ranks[seat]]
        moves = (
            [charon.bot("mcts:2000", seed=1).choose(state.observe(seat))]
            if state.player == seat
            else state.legal_moves()
        )
        return [rank for move in moves for rank in explore(played(state, move), seat)]

    def played(state, move):
        (state := state.copy()).apply(move)
        return state

    start = loaded("tic_tac_toe", engine="native").start(1)
    assert set(explore(start, 0) + explore(start, 1)) == {1}


@pytest.mark.long
def test_search_beats_random_with_chance_and_secrets(cli):
    assert win_rates(cli, "charon", "mcts:60,random", 6, "--set", "rounds=2")[0] > 0.8
    assert win_rates(cli, "hearts", "mcts:60,random,random,random", 24)[0] > 0.45


@pytest.mark.long
def test_search_works_for_its_team_and_for_the_table(cli):
    rules = """
        players: 3
        play: |
          roll luck from 1..2
          p1 chooses:
            keep: p1.coins = 2
            pass_on: p3.coins = 9
          p2.coins = 5
        result: {score: player.coins, team: position(player) % 2}
    """
    assert charon.bot("mcts:20", 1).choose(game_of(rules).start(1).observe(0)) == "pass_on"
    assert (
        win_rates(cli, "wildfire", "mcts:40:nearest_fire", 12)[0] > win_rates(cli, "wildfire", "random", 200)[0] + 0.2
    )


def test_steady_averages_27_points(cli):
    figures = cli(
        "simulate", "charon", "--players", 4, "--bots", "steady", "--games", 400, "--jobs", 1, "--format", "json"
    ).json["figures"]
    assert figures[0]["name"] == "score" and figures[0]["value_interval"][0] >= 27


@pytest.mark.parametrize("name", VARIANTS)
def test_the_strategies_go_on_working_in_a_variant(name, cli):
    data = cli(
        "simulate", name, "--bots", "steady,hasty,ambitious,random", "--games", 8, "--jobs", 1, "--format", "json"
    ).json
    *planned, blind = (bot["mean_score"] for bot in data["bots"])
    assert min(planned) > 2 * blind


def test_a_bot_of_ones_own(cli):
    write(
        "mine.py",
        """
        class First:
            def choose(self, seen):
                print("thinking")
                return seen.legal_moves()[0]

        class Cheat:
            def __init__(self, seed): self.seed = seed
            def choose(self, seen): return "mark Z9"

        class Broken:
            def choose(self, seen): return 1 / 0
    """,
    )
    assert cli("run", "tic_tac_toe", "--bots", "mine.py:First", "--format", "json").json["scores"] == [1, 0]
    assert win_rates(cli, "tic_tac_toe", "mine.py:First,random", 50, "--jobs", 2)[0] > 0.5
    for name, said in (("Cheat", "`mark Z9` is not legal"), ("Broken", "line 11"), ("Frist", "Did you mean `First`?")):
        ran = cli("run", "tic_tac_toe", "--bots", f"mine.py:{name}", "--quiet")
        assert ran.status == 2 and said in ran.err
    with pytest.raises(charon.UsageError):
        charon.bot("mine.py:First")


def test_an_opponent_cannot_answer_a_move_that_it_has_not_seen():
    """Hiding wins three times in four against a blind guess, and never against one who saw it. Settling wins half."""
    rules = """
        kinds: {spot: {numbered: 1..4}}
        state: {game: {hidden: {type: optional spot, seen_by: nobody}}, player: {coins: int}}
        play: |
          p1 chooses:
            settle:
              end game
            hide(secret s in spot): hidden = s
          p2 chooses:
            seek(s in spot): if s == hidden then p2.coins = 1 else p1.coins = 1
    """
    seen = game_of(rules, engine="native").start(1).observe(0)
    assert [charon.bot("mcts:3000", seed).choose(seen).name for seed in range(5)] == ["hide"] * 5
