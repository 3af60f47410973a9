"""A sample is a game that could have happened, and comes up as often as that game would."""

import json
import pickle
import random
import warnings
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest
from support import ROOT, THOROUGH, after, completed, game_of, game_of_calls, loaded, random_states, write
from support.real_games import TRICKS, TRICKS_SO_FAR, exact_odds, is_real, played_afresh, total_variation

import charon
from charon._api import knowledge_of, run_of
from charon._base.rng import RandomStream
from charon._knowledge.determinize import local_search, sampler

HINTS = Path(__file__).parents[1] / "data" / "hints.yaml"
DECK = """
    kinds: {card: {items: [a, b, c, d, e, f, g, h]}}
    state:
      game: {deck: {type: set of card, start: card, seen_by: nobody}, row: set of card}
      player: {coins: int, hand: {type: set of card, seen_by: owner}}
"""
DICE = """
    state:
      game: {one: {type: int, seen_by: nobody}, two: {type: int, seen_by: nobody}, three: {type: int, seen_by: nobody}}
      player: {coins: int}
"""
COPIES = """
    kinds: {card: {items: {a: {copies: 3}, b: {copies: 2}, c: {copies: 1}}}}
    state:
      game:
        deck: {type: list of card, start: copies(card), seen_by: nobody}
        other: {type: bag of card, start: "[a, c, c]", seen_by: nobody}
        used: {type: bag of card, seen_by: nobody}
        row: bag of card
      player: {coins: int, hand: {type: bag of card, seen_by: owner}}
"""


def rules(head, *lines):
    return head + "    play: |\n" + "".join(f"      {line}\n" for line in (*lines, "p1 chooses:", "  wait"))


def at_the_end(game, seed):
    """The last decision of a random game, as p1 sees it."""
    return [state.observe(0) for state in random_states(game, seed)][-2]


SPELLINGS = {
    "drafted at once": rules(
        DECK.replace("a, b, c, d, e, f, g, h", "a, b, c, d, e"),
        "for p in players: deal 2 from deck to p.hand",
        "each p in players at once:",
        "  p chooses:",
        "    drop(secret x in p.hand): remove x from p.hand",
        "each p in players at once: p.hand = next(p).hand",
    ),
    "rolled at once": rules(
        DICE,
        "each p in players at once:",
        "  roll d from 1..3",
        "  p chooses:",
        "    add(n in 1..d): one += d",
        "    pass",
        "p1.coins = one % 2",
    ),
    "a chain of draws": rules(
        "    procedures:\n      dig(int n): |\n        draw x from deck\n        if n > 0 and x > d then dig(n - 1)\n"
        "        if x < c: add x to row\n        else: add x to p2.hand" + DECK,
        "dig(2)",
    ),
    "a deck for each": rules(
        """
    kinds: {card: {pieces: true, items: {a: {copies: 2}, b: {copies: 2}}}}
    state:
      game: {deck: {type: set of card, for_each: card_design, start: card_design.pieces, seen_by: nobody}}
      player: {coins: int, hand: {type: set of card, for_each: card_design, seen_by: owner}}
""",
        "for k in card_design: deal 1 from deck[k] to p2.hand[k]",
    ),
    "taken in the open": rules(
        DECK, "deal 2 from deck to row", "p2 chooses:", "  take(x in row): move x from row to p2.hand"
    ),
    "hands passed": rules(
        DECK,
        "for p in players: deal 2 from deck to p.hand",
        "let held = p1.hand",
        "p1.hand = p2.hand",
        "p2.hand = held",
    ),
    "laid face up by `add` and `remove`": rules(
        DECK, "deal 3 from deck to p2.hand", "add first(p2.hand) to row", "remove first(p2.hand) from p2.hand"
    ),
    "shown earlier": rules(DECK, "deal 3 from deck to p2.hand", "show last(p2.hand)", "p2 chooses:", "  pass"),
    "a wrong guess": rules(
        DECK, "deal 3 from deck to p2.hand", "p1 chooses:", "  guess(x in card): if x in p2.hand then p1.coins = 1"
    ),
    "a secret pass": rules(
        DECK,
        "deal 3 from deck to p2.hand",
        "p2 chooses:",
        "  put(secret x in p2.hand where position(x) % 2 == 0): move x from p2.hand to deck",
        "  keep",
        "deal 1 from deck to row",
    ),
    "a sum of dice": rules(
        DICE, *(f"roll {die} from 1..4" for die in ("one", "two", "three")), "show one + two + three"
    ),
    "a draw that a secret allows": rules(
        DICE, "roll one from 1..3", "if one > 1 then roll two from 1..one", "if two != 1 then roll three from 0..1"
    ),
    "as many rolls as a secret says": rules(
        DICE, "roll one from 1..3", "repeat one:", "  roll die from 0..1", "  two += die", "show two > 0"
    ),
    "a roll from a list with equal entries": rules(DICE, "roll one from [1, 1, 1, 2, 3]", "roll two from 1..one"),
    "the call that asks": """
    procedures:
      ask(int n): |
        p1 chooses:
          wait: p1.coins = n
    play: |
      roll die from 1..4
      if die == 1 then ask(1) else ask(2)
    """,
    "a secret answer of one pick or two": """
    kinds: {card: {items: [a, b, c]}}
    play: |
      each p in [p2, p1] chooses secretly:
        attack(x in 2 of card) if p == p2: p.coins += count(x)
        wait
    """,
    "two piles into one hand": rules(
        COPIES,
        "shuffle deck",
        "deal 2 from deck to p2.hand",
        "deal 1 from other to p2.hand",
        "p2 chooses:",
        "  play(x in p2.hand): move x from p2.hand to row",
    ),
    "discards shuffled again": rules(
        COPIES,
        "deck = []",
        "deal 3 from other to p2.hand",
        "p2 chooses:",
        "  burn(secret x in p2.hand): move x from p2.hand to used",
        "move all from p2.hand to deck",
        "add b to deck",
        "shuffle deck",
        "deal 1 from deck to row",
    ),
    "a ship that was missed": """
    kinds: {cell: {numbered: 1..5}}
    state: {cell: {ship: {type: bool, seen_by: nobody}}, player: {coins: int}}
    play: |
      repeat 2:
        p2 chooses:
          hide(secret x in cell where not x.ship): x.ship = true
      repeat 3:
        p1 chooses:
          fire(x in cell): if x.ship then p1.coins += 1
    """,
}


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.long
def test_samples_are_real_and_fair_however_the_rules_spell_it(name):
    game = (game_of_calls if len(name) % 2 else game_of)(SPELLINGS[name])
    seen = at_the_end(game, 2)
    odds, samples = exact_odds(seen), [seen.sample(seed) for seed in range(400 * THOROUGH)]
    assert all(is_real(sample, seen) for sample in samples[:40])
    assert {sample.key() for sample in samples} <= set(odds)
    # Chance alone gives about 0.4 times this root.
    assert total_variation(odds, [sample.key() for sample in samples]) <= 0.65 * (len(odds) / len(samples)) ** 0.5


@pytest.mark.parametrize("name", ["drafted at once", "rolled at once"])
def test_a_seat_that_is_kept_waiting_has_real_samples(name):
    for seed in range(6):
        for state in random_states(game_of(SPELLINGS[name]), seed):
            assert all(is_real(seen.sample(seed), seen) for seen in map(state.observe, (0, 1)))


@pytest.mark.long
def test_a_move_is_likelier_from_a_hand_that_had_few():
    seen = after(game_of(TRICKS, engine="native"), *TRICKS_SO_FAR).observe(0)
    odds = exact_odds(seen)
    assert len(seen.history.splitlines()) > sampler.MOST_LINES_FOR_A_FRESH_SEARCH + 2, "searches are shared"
    keys = [seen.sample(seed).key() for seed in range(2_000)]
    assert total_variation(odds, keys) < 0.08 < 0.15 < total_variation(dict.fromkeys(odds, 1 / len(odds)), keys)


def without_misplays(game, seed):
    """Random play loses in a few turns."""
    stream, state = random.Random(seed), game.start(seed)
    while not state.over:
        yield state
        safe = [move for move in state.legal_moves() if move.name != "play"]
        state.apply(stream.choice(safe))


@pytest.mark.parametrize(
    ("file", "players", "games"),
    [
        (HINTS, 2, without_misplays),
        (HINTS, 4, without_misplays),
        (ROOT / "examples/last_letter.yaml", 4, random_states),
        (ROOT / "examples/five_dice.yaml", 2, random_states),
    ],
)
@pytest.mark.long
def test_games_that_are_not_bundled(file, players, games):
    game, compared = charon.load(file, players, engine="native"), 0
    for seed in range(2 * THOROUGH):
        for at, state in enumerate(islice(games(game, seed), 150)):
            if at % 7 == 0:
                seen = state.observe(seed % players)
                assert is_real(seen.sample(at // 28), seen)
                compared += 1
    assert compared > 15


def test_a_sample_is_the_same_on_both_engines_and_whatever_was_asked_before():
    fresh, used = (charon.load("hearts", engine=engine) for engine in ("python", "native"))
    for at, state in enumerate(islice(random_states(used, 3), 45)):
        for seed in range(at % 3):
            state.observe(1).sample(seed)
            knowledge_of(used).determinizations(run_of(state), 1, RandomStream(at), 2, 4)
        if at in (20, 43, 44):
            twin = played_afresh(fresh, state.steps)
            assert [state.observe(1).sample(seed).steps for seed in (0, 1)] == [
                twin.observe(1).sample(seed).steps for seed in (0, 1)
            ]


def test_a_sample_starts_from_the_given_table():
    game = game_of(DECK + "    phases: {deal: deal 2 from deck to p2.hand}")
    seen = game.start(1, given="deck = [a, b, c]", run=["deal"]).observe(0)
    hands = {tuple(seen.sample(seed).snapshot()["players"][1]["hand"]) for seed in range(30)}
    assert hands == {("a", "b"), ("a", "c"), ("b", "c")}


@pytest.mark.parametrize("draws", [0, 31, 32, 33, 64])
def test_a_game_that_is_over_has_samples(draws):
    seen = game_of(f"play: |\n  repeat {draws}: roll p1.coins from 1..6").start(1).observe(0)
    assert is_real(seen.sample(1), seen)


def test_a_sample_is_played_on_pickled_and_sampled_like_any_game():
    state = next(islice(random_states(loaded("leduc_poker"), 1), 1, None))
    sample = state.observe(0).sample(5)
    while not sample.over:
        sample.apply("call")
        copy, seen = pickle.loads(pickle.dumps(sample)), sample.observe(1)
        assert (copy.steps, copy.key()) == (sample.steps, played_afresh(sample.game, sample.steps).key())
        assert is_real(seen.sample(1), seen)
    assert sum(step.name == "chance" for step in sample.steps) == 3


def test_mcts_tells_a_good_pile_from_a_bad_one():
    game = game_of("""
        kinds:
          card:
            fields: {tier: int}
            items: {twig: {tier: 1, copies: 3}, leaf: {tier: 1, copies: 3}, oak: {tier: 9, copies: 6}}
        state:
          game:
            cheap: {type: bag of card, start: "[c for c in copies(card) where c.tier == 1]", seen_by: nobody}
            dear: {type: bag of card, start: "[c for c in copies(card) where c.tier == 9]", seen_by: nobody}
          player: {won: bag of card}
        play: |
          for p in players:
            p chooses:
              take_cheap: deal 1 from cheap to p.won
              take_dear: deal 1 from dear to p.won
        result: {score: sum(c.tier for c in player.won)}
    """)
    assert {charon.bot("mcts:50", seed).choose(game.start(seed).observe(0)) for seed in range(12)} == {"take_dear"}


def test_a_sample_of_a_peeking_game_still_has_the_seats_moves():
    game = game_of(
        DECK + "    play: |\n      deal 3 from deck to p2.hand\n      p1 chooses:\n        take(x in p2.hand)\n"
    )
    seen = game.start(4).observe(0)
    assert all(is_real(seen.sample(seed), seen) for seed in range(10))


LOCK = """
    play: |
      let code = 0
      repeat 4:
        roll digit from 0..99
        code = (code * 7919 + digit * 104729) % 100003
      p1.coins = code
      repeat 2:
        p1 chooses:
          one: p2.coins += 1
          two: p2.coins += 2
"""


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(local_search, "MOST_TRIES", 20)
    monkeypatch.setattr(local_search, "_TRIES_AFTER_GIVING_UP", 5)


def test_where_none_is_found_there_is_an_error_and_no_sample(impatient):
    seen = after(game_of(LOCK), "two", manual_chance=False).observe(0)
    with pytest.raises(charon.RulesError, match="no-sample"):
        seen.sample(1)


def test_simulate_says_how_often_bots_made_do_with_the_nearest(cli, impatient):
    def simulated(game):
        with warnings.catch_warnings(action="error"):
            ran = cli("simulate", game, "--bots", "greedy", "--games", "5", "--jobs", "1", "--format", "json")
        return json.loads(ran.out)

    data = simulated(write("lock.yaml", completed(LOCK)))
    assert (data["games"], data["moves_without_a_sample"]) == (5, 10)
    assert "For 10 of 10 moves (100.0%)" in data["findings"][0]["text"]
    data = simulated("kuhn_poker")
    assert data["moves_without_a_sample"] == 0 and "samples" not in Counter(one["topic"] for one in data["findings"])


@pytest.mark.parametrize("seed", [None, "a", 1.5])
def test_a_sample_needs_a_whole_number_for_its_seed(seed):
    with pytest.raises(charon.UsageError, match="A seed is a whole number"):
        loaded("kuhn_poker").start(1).observe(0).sample(seed)
