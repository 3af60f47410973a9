"""What a seat cannot see reaches neither its view, its history, its samples nor its bot."""

import json
import pickle
import random
import re
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import after, completed, game_of, loaded, random_states, write

import charon
from charon._api import machine_of, rules_of, run_of

seeds = st.integers(0, 2**32)


@settings(max_examples=12)
@given(st.integers(2, 5), seeds)
@pytest.mark.long
def test_random_games_of_charon(players, seed):
    game = loaded("charon", players)
    cards, copies = set(rules_of(game).kinds["card"].index), []
    for state, twin in zip(random_states(game, seed), random_states(game, seed), strict=True):
        machine_of(game).check_invariants(run_of(state).values())
        assert (everything := state.snapshot()) == twin.snapshot()
        copies.append((state.copy(), everything))
        table, seat = everything["game"], len(copies) % players
        allowed = {
            *table["row"],
            *everything["players"][seat]["hand"],
            *(c for p in everything["players"] for c in p["built"]),
        }
        allowed |= set(table["discard"]) if table["browsing"] == f"p{seat + 1}" else set()
        assert set(re.findall(r"\w+", json.dumps(state.view(seat)))) & cards == allowed
    assert all(copy.snapshot() == then for copy, then in copies)


def test_a_replaced_card_is_shown_and_the_one_taken_from_the_discards_is_not():
    for seed in range(200):
        for state in random_states(loaded("charon", 2), seed):
            hidden = [
                move
                for move in state.legal_moves()
                if move.name == "take" and move.arguments[0] in state.snapshot()["game"]["discard"]
            ]
            if hidden and "shown: card" in state.observe(0).history:
                one, other, watcher = state.copy(), state.copy(), 1 - state.player
                one.apply(hidden[0]), other.apply(hidden[1])
                assert one.observe(watcher).history == other.observe(watcher).history
                assert one.observe(state.player).history != other.observe(state.player).history
                return
    pytest.fail("no game had both")


def first_outcomes(game, count):
    state, steps = game.start(manual_chance=True), []
    for _ in range(count):
        steps.append(state.chances()[0][0])
        state.apply(steps[-1])
    return steps


def pairs():
    """Two games, and a seat to move that cannot tell them apart."""
    yield after(loaded("kuhn_poker"), "jack", "queen"), after(loaded("kuhn_poker"), "jack", "king")
    yield after(loaded("goofspiel"), "ten", "bid ace"), after(loaded("goofspiel"), "ten", "bid king")
    start = first_outcomes(charon_game := loaded("charon", 2), 2 + 14 + 2)
    hands = ["habitat_a", "habitat_b", "depot_c"], ["reactor_a", "foundry_b", "spaceport_e"]
    own = ["workshop_a", "workshop_b", "refinery_c"]
    yield tuple(after(charon_game, *start, *hand, *own, f"offer {hand[1]}") for hand in hands)
    deal = ["chance 1", *first_outcomes(hearts := loaded("hearts"), 53)[1:]]
    other = [deal[0], deal[3], deal[2], deal[1], *deal[4:]]
    yield tuple(
        after(hearts, *steps, *(step.replace("chance", "pass") for step in steps[1:10:4])) for steps in (deal, other)
    )


@pytest.mark.parametrize("number", range(4))
def test_games_that_differ_only_in_the_unseen_give_the_same_samples_and_bot_moves(number):
    states = list(pairs())[number]
    one, other = (state.observe(state.player) for state in states)
    assert run_of(states[0]).values() != run_of(states[1]).values()
    assert (one.view(), one.history) == (other.view(), other.history)
    assert all(run_of(one.sample(seed)).values() == run_of(other.sample(seed)).values() for seed in range(5))
    assert pickle.dumps(one) == pickle.dumps(other) and pickle.loads(pickle.dumps(one)).history == one.history
    assert len({tuple(run_of(one.sample(seed)).values()[8:]) for seed in range(12)}) > 1
    for name in ("random", "greedy", "mcts:12", *rules_of(one.game).strategies):
        assert all(charon.bot(name, seed).choose(one) == charon.bot(name, seed).choose(other) for seed in range(3))


def test_a_sample_has_draws_of_its_own():
    seen = [loaded("pig").start(seed).observe(0) for seed in (1, 2)]
    assert (
        run_of(seen[0].sample(3)).values() == run_of(seen[1].sample(3)).values() != run_of(seen[0].sample(4)).values()
    )


def test_a_card_in_mid_air_is_neither_betrayed_nor_contradicted():
    rules = """
        kinds: {card: {items: [a, b, c, d, e, f, g, h, i, j, k, l]}}
        state:
          game: {deck: {type: set of card, start: card, seen_by: nobody}}
          player: {hand: {type: set of card, seen_by: owner}}
        play: |
          deal 2 from deck to p2.hand
          p2 chooses:
            wait
          draw one from deck
          draw two from deck
          show [one, two] to p1
          p1 chooses:
            keep(secret x in [one, two]): add x to p1.hand
        result: {score: count(player.hand)}
    """
    game = game_of(rules)
    one, other = (after(game, "a", "b", "wait", *cards) for cards in (("c", "d"), ("k", "e")))
    for seed in range(10):
        own, watched = one.observe(0).sample(seed), one.observe(1).sample(seed)
        assert own.legal_moves() == ["keep c", "keep d"]
        assert not {"c", "d"} & {*own.snapshot()["game"]["deck"], *own.snapshot()["players"][1]["hand"]}
        assert run_of(watched).values() == run_of(other.observe(1).sample(seed)).values()
        assert not {move.arguments[0] for move in watched.legal_moves()} & {
            "a",
            "b",
            *watched.snapshot()["game"]["deck"],
        }


def test_a_draw_in_a_secret_branch_does_not_give_the_branch_away():
    rules = """
        state: {game: {coin: {type: int, seen_by: nobody}}, player: {coins: int}}
        play: |
          roll coin from 0..1
          let bonus = 0
          if coin == 1:
            roll unused from 1..6
            bonus = 1
          p1 chooses:
            guess(n in 0..1): if n == bonus then p1.coins = 1
    """
    states = [game_of(rules).start(seed) for seed in range(6)]
    assert {state.snapshot()["game"]["coin"] for state in states} == {0, 1}
    assert len({charon.bot("greedy", 1).choose(state.observe(0)) for state in states}) == 1


AUCTION = """
    kinds: {card: {numbered: 1..99}}
    state:
      game: {deck: {type: set of card, start: card, seen_by: nobody}}
      player: {coins: {type: int, seen_by: owner}, won: set of card}
    play: |
      while any(deck):
        draw c from deck
        show c
        loop:
          p2 chooses:
            pay if p2.coins > 0: p2.coins -= 1
            take: break
        add c to p2.won
        p2.coins += 1
"""


def test_a_sample_replays_only_from_the_draw_of_the_card_in_mid_air():
    state = after(game_of(AUCTION), *["take"] * 90, manual_chance=False)
    sample = state.observe(0).sample(1)
    assert sample.view(0) == state.view(0)
    for game in (state, sample):
        game.apply("take")
    assert sample.view(0)["players"] == state.view(0)["players"]


def test_a_sample_goes_further_back_when_a_forgotten_counter_is_needed():
    state = after(game_of(AUCTION), *["take"] * 5, "pay", "pay", manual_chance=False)
    assert state.observe(0).sample(1).snapshot()["players"][1]["coins"] == 3


def test_a_sample_is_found_when_nothing_was_seen_of_the_draws():
    game = game_of("play: |\n  roll one from 1..6\n  roll two from 1..6\n  p1 chooses:\n    stop: p1.coins = one + two")
    for steps in (["3"], ["3", "4"]):
        state = after(game, *steps)
        assert state.observe(0).sample(1).view(0) == state.view(0)


def test_a_sample_keeps_what_is_yet_to_be_shown():
    game = game_of("play: |\n  roll die from 1..6\n  p1 chooses:\n    look\n  show die")
    samples = [game.start(1).observe(0).sample(seed) for seed in range(40)]
    for sample in samples:
        sample.apply("look")
    assert {re.search(r"shown: int (\d)", one.observe(0).history)[1] for one in samples} == set("123456")


@pytest.mark.parametrize(
    "option", ["hide(secret n in 0..1)", "hide(secret n in 1..2)", "hide(m in 5..5, secret n in 0..1)"]
)
def test_a_secret_argument_stays_secret_in_a_local(option):
    game = game_of(f"""
        play: |
          let kept = 0
          p2 chooses:
            {option}: kept = n
          p1 chooses:
            guess(n in 0..2): if n == kept then p1.coins = 1
    """)
    one, other = (after(game, move).observe(0) for move in game.start().legal_moves())
    assert all(run_of(one.sample(seed)).values() == run_of(other.sample(seed)).values() for seed in range(5))


def test_hidden_dice_are_rolled_again():
    rules = """
        state: {player: {die: {type: int, seen_by: owner}}}
        play: |
          for p in players: roll p.die from 1..6
          p1 chooses:
            call
        result: {score: player.die}
    """
    seen = after(game_of(rules), "3", "5").observe(0)
    assert {tuple(p["die"] for p in seen.sample(seed).snapshot()["players"]) for seed in range(60)} == {
        (3, n) for n in range(1, 7)
    }


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ("show p2.die", "p2's die shown: 7"),
        ("show suspect.die", "shown: 7"),
        ("let q = suspect\n  show q.die", "shown: 7"),
        ("if suspect == p2 then show p2.die", "shown: 7"),
        ("show p2.die to p2\n  show 7", "shown: 7"),
    ],
)
def test_the_story_says_whose_state_is_shown_unless_a_secret_decided_that(lines, told, cli):
    state = """
state:
  game: {suspect: {type: player, start: p2, seen_by: nobody}}
  player: {coins: int, die: {type: int, start: 7, seen_by: owner}}
"""
    write("game.yaml", completed(f"{state}play: |\n  {lines}"))
    story = cli("run", "game.yaml", "--seat", "p1").out
    assert [line.strip() for line in story.splitlines() if "shown" in line] == [told]


def test_an_observation_stays_as_it_was():
    state = next(islice(random_states(loaded("hearts"), 1), 20, None))
    seen = state.observe(state.player)
    before = (seen.view(), seen.history, seen.legal_moves())
    state.apply(random.Random(1).choice(state.legal_moves()))
    assert state.observe(seen.seat).history != before[1]
    assert (seen.view(), seen.history, seen.legal_moves()) == before
