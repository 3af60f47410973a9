"""What probably gives a wrong game or a wrong figure is made right, or stops with the line that settles it."""

import re
from collections import Counter

import pytest
from support import completed, game_of, mistakes, write
from support.lab_games import BAZAAR

import charon
from charon._agents.specs import BotSpec
from charon._study.running.batch import Study
from charon.adapters._encoding import Encoding

STALE = """
    players: 3
    state:
      game: {alive: {type: set of player, start: players}}
      player: {out: bool, shots: int}
    procedures:
      hit(player q): |
        q.out = true
        alive = alive - [q]
    functions:
      is_in(player q): not q.out
    play: |
      %s
          p chooses:
            shoot:
              p.shots += 1
              hit(next(p))
    result: {score: player.shots}
"""
PEEKING = """
    kinds: {card: {items: [ace, king, jack]}}
    state:
      game: {deck: {type: set of card, start: card, seen_by: nobody}}
      player: {coins: int, hand: {type: set of card, seen_by: owner}}
    play: |
      deal 1 from deck to p2.hand
      if ace in p2.hand:
        p1 chooses%s
      else:
        p1 chooses%s
"""
IN_DEBT = """
    play: |
      roll die from 1..%d
      show die
      for p in players:
        p chooses:
          spend: if die == 1 then p.coins -= 5
          keep
    invariants:
      nobody is in debt: all(p.coins >= 0 for p in players)
    strategies: {spender: {spend: 1}}
"""


def options(*names, called=""):
    return called + ":" + "".join(f"\n          {name}" for name in names)


def refusal(text):
    with pytest.raises(charon.RulesError) as caught:
        charon.load(write("game.yaml", completed(text)))
    (found,) = caught.value.diagnostics
    return found


def scores(text):
    state = charon.load(write("game.yaml", completed(text))).start(1)
    while not state.over:
        state.apply(state.legal_moves()[0])
    return state.result.scores


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("doc: Take card #1 from the row", "Take card #1 from the row"),
        ("name: #1 Fan", "#1 Fan"),
        ("display:\n  labels:\n    coins: Purse #2", "Purse #2"),
    ],
)
def test_a_text_that_yaml_cuts_stops_the_load_and_the_hint_gives_it_whole(text, whole, folder):
    found = refusal(text)
    assert found.code == "cut-text" and f'"{whole}"' in found.hint
    assert scores(text.replace(whole, f'"{whole}"')) == [1, 0]


def test_a_tight_comment_after_a_number_or_an_effect_is_a_comment():
    assert mistakes("players: 2 #two\nplay: p1.coins = 1 #the prize") == []


@pytest.mark.parametrize(
    "play", ["p1.hand = copies(card)", "deal 4 from deck to p1.hand", "for c in deck: move c from deck to p1.hand"]
)
def test_copies_that_go_into_a_set_stop_the_load_unless_the_line_says_so(play, folder):
    text = f"""
        kinds: {{card: {{copies: 4, items: [a, b]}}}}
        state:
          game: {{deck: {{type: bag of card, start: copies(card)}}}}
          player: {{hand: set of card}}
        play: |
          {play}%s
        result: {{score: min(1, count(player.hand))}}
    """.replace("{score: min(1, count(player.hand))}", '{score: "min(1, count(player.hand))"}')
    assert refusal(text % "").code == "lost-copies"
    assert scores(text % "  # charon: ignore lost-copies") == [1, 0]


def test_a_card_that_is_kept_and_also_noted_in_a_set_is_not_lost(folder):
    text = """
        kinds: {card: {copies: 4, items: [a, b]}}
        state:
          game: {deck: {type: bag of card, start: copies(card)}, seen: set of card}
          player: {hand: bag of card}
        play: |
          repeat 8:
            draw c from deck
            add c to p1.hand
            add c to seen
        result: {score: count(player.hand) + count(seen)}
    """
    assert scores(text) == [10, 2]


def test_a_power_that_can_never_work_stops_the_load(folder):
    text = """
        params: {wage: 1}
        kinds: {tool: {held_by: "[p1]", items: {plough: {modifies: {wage: value + 1}}}}}
        play: p1.coins = %s + count(tool)
    """
    assert "write `p.wage`" in refusal(text % "wage").hint
    assert scores(text % "p1.wage") == [3, 0]


@pytest.mark.parametrize("condition", ["not p.out", "p in alive", "is_in(p)"])
def test_a_player_who_is_knocked_out_in_a_loop_stops_the_load_with_a_line_for_each_meaning(condition, folder):
    text = STALE % f"for p in players where {condition}:"
    found = refusal(text)
    assert (found.code, found.message.split()[0]) == ("stale-filter", "`p2`")
    loop, test, as_at_first = re.findall("`(.*?)`", found.hint)
    assert scores(STALE % f"{loop}\n        {test}") == [1, 0, 1]
    assert scores(STALE % as_at_first) == [1, 1, 1]


def test_a_loop_without_decisions_goes_through_those_that_fitted_at_the_start(folder):
    assert scores('play: "for p in players where p.coins == 0: next(p).coins += 1"') == [1, 1]


@pytest.mark.parametrize(
    "procedures",
    [
        {"total(int k)": "let t = k\nif k > 0 then t += total(k - 1)\nreturn t"},
        {"total(int k)": "if k > 0:\n  let rest = total(k - 1)\n  return rest + k\nreturn k"},
        {
            "total(int k)": "let rest = others(k)\nreturn rest + k",
            "others(int k)": "if k > 0 then return total(k - 1)\nreturn k",
        },
    ],
)
def test_a_recursive_procedure_gives_its_value_however_it_is_written(procedures, folder):
    lines = [
        f"  {name}: |\n" + "".join(f"    {line}\n" for line in text.splitlines()) for name, text in procedures.items()
    ]
    assert scores("procedures:\n" + "".join(lines) + "play: p1.coins = total(3)") == [6, 0]


def test_a_recursive_procedure_may_give_none_after_it_has_given_an_item(folder):
    text = """
        procedures:
          find(int k): |
            if k == 9 then return p2
            if k > 0:
              let found = find(k - 1)
              if found == none then p1.coins += 1
              return found
            return none
        play: let found = find(2)
    """
    assert scores(text) == [2, 0]


def test_a_procedure_that_gives_only_its_own_value_is_refused():
    (found,) = mistakes("procedures:\n  again(int k): return again(k)\nplay: p1.coins = again(1)")
    assert found.message == "`again` gives no value"


def test_finite_work_that_is_too_much_names_the_limit_and_the_hint_lets_it_play(folder):
    text = """
        limits: {steps: 1000}
        play: |
          while p2.coins < 60:
            if p2.coins >= 0:
              p2 chooses:
                wait: p2.coins += 1
            if p2.coins == 60:
              for a in 1..p2.coins: for b in 1..p2.coins: for c in 1..p2.coins: p1.coins = a + b + c
    """
    (found,) = mistakes(text)
    assert found.code == "limit" and "`steps`" in found.message
    raised = re.search("`(limits: .*?)`", found.hint)[1]
    assert scores(text.replace("limits: {steps: 1000}", raised)) == [180, 60]


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (options("wait", "steal"), options("wait"), "whether `steal` is legal"),
        (options("wait", "go"), options("go", "wait"), "the order of p1's moves"),
        (options("go", called=" as night"), options("go", called=" as day"), "the name of p1's choice"),
    ],
)
def test_a_question_that_gives_a_secret_away_stops_the_load(one, other, words, folder):
    found = refusal(PEEKING % (one, other))
    assert found.code == "peeking" and words in found.message


@pytest.mark.parametrize(
    "words",
    [
        "run",
        "play",
        "host --port 0",
        "simulate",
        "learn --output out.bot",
        "balance",
        "tune --vary n=1..2 --goal score>0 --output out.yaml",
    ],
)
def test_every_command_that_plays_stops_at_peeking(words, cli):
    text = completed(PEEKING % (options("wait", "steal"), options("wait")))
    command, *flags = words.split()
    ran = cli(command, write("game.yaml", text + "params: {n: 1}\n"), *flags)
    assert ran.status == 1 and "[peeking]" in ran.err


def test_a_phase_that_a_secret_picks_reaches_no_seat():
    game = game_of("""
        players: 3
        state: {player: {coins: int, is_wolf: {type: bool, seen_by: owner}}}
        phases:
          night: |
            if p2.is_wolf: run hunt
            else: run sleep
          hunt: |
            p2 chooses:
              point(secret p in players)
          sleep: |
            p2 chooses:
              point(secret p in players)
        play: |
          roll die from 1..2
          p2.is_wolf = die == 1
          run night
    """)
    seen, encoded = [], []
    for die in (1, 2):
        state = game.start(manual_chance=True)
        state.apply(f"chance {die}")
        assert state.snapshot()["phase"] == ["night", "hunt" if die == 1 else "sleep"]
        before = state.view(0), state.observe(0).history
        encoded.append(Encoding(game).observation(state, 0).tolist())
        state.apply("point p1")
        seen.append((before, state.observe(0).history))
    assert seen[0] == seen[1] and seen[0][0][0]["phase"] == ["night"]
    assert encoded[0] == encoded[1]


@pytest.mark.parametrize("bots", ["random", "spender", "greedy,spender"])
@pytest.mark.parametrize("engine", ["python", "native"])
def test_simulate_gives_no_figures_for_games_that_break_an_invariant(bots, engine, cli):
    ran = cli("simulate", write("game.yaml", completed(IN_DEBT % 6)), "--bots", bots, "--engine", engine, "--jobs", 1)
    assert (ran.status, ran.out) == (1, "") and "[invariant]" in ran.err
    again = cli(*ran.err.partition("To repeat it: charon ")[2].split())
    assert again.status == 1 and "[invariant]" in again.err


def test_learn_stops_at_a_broken_invariant(cli):
    text = completed(IN_DEBT % 1).replace("      keep\n", "")
    ran = cli("learn", write("game.yaml", text), "--games", 50, "--output", "out.bot")
    assert ran.status == 1 and "[invariant]" in ran.err


@pytest.mark.parametrize("players", [3, 4, 5])
def test_each_bot_follows_each_other_and_has_each_seat_as_often(players):
    bots = [BotSpec(name) for name in "abcde"[:players]]
    study = Study([game_of(f"players: {players}")], bots, 1, 120)
    seatings = [[bot.name for bot in study.seating(index)] for index in range(120)]
    follows = Counter((one[at - 1], one[at]) for one in seatings for at in range(players))
    seats = Counter(pair for one in seatings for pair in enumerate(one))
    assert set(follows.values()) == {120 // (players - 1)} and set(seats.values()) == {120 // players}


def test_partners_stay_together_in_every_seating():
    game = game_of("players: 4\nresult: {score: player.coins, team: position(player) % 2}")
    study = Study([game], [BotSpec(name) for name in "abcd"], 1, 24)
    seatings = {"".join(bot.name for bot in study.seating(index)) for index in range(24)}
    assert len(seatings) == 8 and all({one[0], one[2]} in ({"a", "c"}, {"b", "d"}) for one in seatings)


@pytest.mark.parametrize("game", ["pig", "tic_tac_toe"])
def test_side_wins_is_refused_in_a_game_with_no_sides(game, cli):
    ran = cli("simulate", game, "--games", 50, "--require", "side_wins <= 100%")
    assert ran.status == 2 and "no sides" in ran.err


@pytest.mark.parametrize(
    ("games", "bound", "status", "words"),
    [
        (10, 75, 1, "More games are needed"),
        (2000, 75, 0, "Required, and holds"),
        (2000, 40, 1, "Required, and broken"),
    ],
)
def test_a_requirement_holds_only_if_its_interval_shows_it(games, bound, status, words, cli):
    path = write("coin.yaml", completed("play: |\n  roll p from players\n  p.coins = 1"))
    ran = cli("simulate", path, "--games", games, "--jobs", 1, "--require", f"seat_wins <= {bound}%")
    assert ran.status == status and words in " ".join(ran.out.split())


def test_the_log_takes_a_card_from_no_other_seats_hand(cli):
    for seat in ("p1", "p2"):
        told = cli("run", "three_ages", "--players", 4, "--seed", 1, "--seat", seat).out
        pairs = re.findall(r"from (p\d)'s hand to (p\d)'s city", told)
        assert pairs and all(source == target for source, target in pairs)


def test_the_log_does_not_name_an_unseen_card_after_what_is_added_next(cli):
    text = """
        kinds: {card: {items: [ace, king, gold]}}
        state:
          player: {coins: int, hand: {type: set of card, start: "[ace, king]", seen_by: owner}, city: set of card}
        play: |
          draw c from p2.hand
          add gold to p2.city
    """
    told = cli("run", write("game.yaml", completed(text)), "--seat", "p1").out
    assert "1 unseen out of p2's hand" in told and "from p2's hand" not in told


@pytest.mark.long
def test_balance_reports_games_that_never_end(cli):
    text = """
        play: |
          roll die from 1..50
          repeat (700 if die == 1 else 3):
            for p in players:
              p chooses:
                wait: skip
                work: p.coins += 1
    """
    ran = cli("balance", write("game.yaml", completed(text)), "--games", 6000, "--jobs", 1, "--format", "json")
    assert any(one["text"].startswith("Stalemates: ") for one in ran.json["findings"])


@pytest.mark.long
def test_balance_gives_the_local_answer_on_a_worker_with_several_threads(cli):
    from distributed import LocalCluster

    words = "balance", write("bazaar.yaml", f"format: 1{BAZAAR}"), "--games", 20_000, "--format", "json"
    settings = {"n_workers": 1, "threads_per_worker": 4, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster:
        shared = cli(*words, "--cluster", cluster.scheduler_address).json
    local = cli(*words, "--jobs", 1).json
    assert shared | {"seconds": 0} == local | {"seconds": 0}
