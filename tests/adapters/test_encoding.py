"""An observation tells apart what its seat can, and nothing else; and each legal move has an action."""

import random
import re

import pytest
from support import ROOT, THOROUGH, after, game_of, game_of_calls, loaded, random_states
from support.pins import digest, pick
from support.secret_games import rules
from support.whole_games import HOLDINGS, whole_game

import charon
from charon.adapters import batch, openspiel
from charon.adapters._encoding import Encoding

written_out_or_called = pytest.mark.parametrize("make", [game_of, game_of_calls])
CARDS = "kinds: {card: {numbered: 1..6}}\n"


def entries(encoding, *steps, seat=0):
    """Those that are not 0, by name."""
    row = encoding.observation(after(encoding.game, *steps), seat)
    return {label: value for label, value in zip(encoding.labels, row.tolist(), strict=True) if value}


def changes(one, other):
    return {label: other.get(label, 0) for label in one | other if one.get(label) != other.get(label)}


@written_out_or_called
def test_it_has_the_rounds_counter_also_inside_a_procedure(make):
    encoding = Encoding(
        make("""
        procedures:
          turn(player p, int worth): |
            p chooses:
              cash: p.coins += worth
              wait
        play: |
          for r in 1..2:
            for p in players: turn(p, 1)
            p1.coins = r * p1.coins
        """)
    )
    for seat in (0, 1):
        first, second = entries(encoding, seat=seat), entries(encoding, "wait", "wait", seat=seat)
        assert changes(first, second) == {"local r": 2, "turns left in loop 1": 0}


@written_out_or_called
def test_it_has_what_the_seat_was_shown_the_latest_first(make):
    encoding = Encoding(
        make(f"""
        {CARDS}        procedures:
          offer(player p): |
            roll c from card
            show c to p
            p chooses:
              accept: p.coins += c.number
              decline
        play: |
          offer(p1)
          offer(p1)
        """)
    )
    assert changes(entries(encoding, "card_2"), entries(encoding, "card_5")) == {
        "shown card 1: card_2": 0,
        "shown card 1: card_5": 1,
    }
    assert entries(encoding, "card_2", seat=1) == entries(encoding, "card_5", seat=1)
    shown = {
        label: value for label, value in entries(encoding, "card_2", "decline", "card_5").items() if "shown" in label
    }
    assert shown == {"shown card: count": 2, "shown card 1: card_5": 1, "shown card 2: card_2": 1}


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_value_of_any_type_can_be_shown(engine):
    text = """
        kinds: {card: {numbered: 1..70}}
        state: {game: {pile: list of card, heap: bag of card, some: set of card}, player: {coins: int}}
        play: |
          add card_70 to pile
          add 2 of card_3 to heap
          add card_69 to some
          show pile
          show heap
          show some
          show 3..4
          show -7
          show card_68
          p1 chooses:
            done
        """
    found = entries(Encoding(game_of(text, engine=engine)))
    assert {label[6:]: value for label, value in found.items() if re.match("shown.* 1", label)} == {
        "list of card 1: length": 1,
        "list of card 1[1]": 70,
        "bag of card 1: card_3": 2,
        "set of card 1: card_69": 1,
        "list of int 1: length": 2,
        "list of int 1[1]": 3,
        "list of int 1[2]": 4,
        "int 1": -7,
        "card 1: card_68": 1,
    }


def test_it_has_the_question_the_turns_left_and_the_seats_own_secret():
    encoding = Encoding(
        game_of("""
        play: |
          repeat 3:
            p1 chooses:
              wait
          p1 chooses:
            wait
            hide(secret n in 1..5):
              p1 chooses:
                wait
              p2 chooses:
                wait
              p1.coins = n
        """)
    )
    rows = [entries(encoding, *["wait"] * count) for count in range(4)]
    assert [row.get("turns left in loop 1") for row in rows] == [2, 1, None, None]
    assert changes(rows[2], rows[3]) == {"asked: wait (line 3)": 0, "asked: wait/hide (line 5)": 1}
    assert entries(encoding, *["wait"] * 3, "hide 4")["local n"] == 4
    for later in ([], ["wait"]):
        one, other = (entries(encoding, *["wait"] * 3, hide, *later, seat=1) for hide in ("hide 4", "hide 2"))
        assert one == other


def test_it_has_the_seats_own_picks():
    encoding = Encoding(
        game_of(f"{CARDS}play: |\n  each p in players chooses secretly:\n    keep(secret cs in 3 of card)")
    )
    first = ["keep card_1", "keep card_2", "keep card_3"]
    picked = [label for label in entries(encoding, *first, "keep card_6", "keep card_4", seat=1) if "picked" in label]
    assert picked == ["picked for keep: card_4", "picked for keep: card_6"]
    assert entries(encoding, *first) == entries(encoding, *first, "keep card_6", "keep card_4")


@written_out_or_called
@pytest.mark.parametrize(
    "play",
    [
        "if a == 1 then ask(1)\nelse ask(2)",
        "if a == 1 then ask(1)\nask(2)",
        "for r in 1..2: if r == a then ask(r)",
        "for r in 1..2:\n  if r == a:\n    ask(r)\n    p1 chooses:\n      again: p2.coins = r",
        "for r in 1..2:\n  while r == a:\n    ask(r)\n    p1 chooses:\n      again: p2.coins = r\n    break",
        "for r in 1..2:\n  repeat 1 if r == a else 0:\n    ask(r)\n    p1 chooses:\n      again: p2.coins = r",
        "let b = a\nask(1)\np1.coins = b",
        "if a == 1 then show 5\nelse show 5\nask(1)",
    ],
)
def test_the_way_to_a_question_does_not_give_a_secret_away(make, play):
    lines = "".join(f"  {line}\n" for line in ["roll a from 1..2", *play.splitlines()])
    encoding = Encoding(
        make(
            "state: {game: {a: {type: int, seen_by: nobody}}, player: {coins: int}}\n"
            f"procedures:\n  ask(int n): |\n    p1 chooses:\n      wait\n      cash: p1.coins += n\nplay: |\n{lines}"
        )
    )
    for steps in ([], ["wait"]) if "again" in play else ([],):
        for seat in (0, 1):
            assert entries(encoding, "1", *steps, seat=seat) == entries(encoding, "2", *steps, seat=seat)


def compare_with_histories(game, seeds):
    """Gives how many observations had an earlier one with the same history."""
    encoding, given_for, compared = Encoding(game), {}, 0
    for seed in seeds:
        for state in random_states(encoding.game, seed):
            for seat in range(game.players):
                seen, row = state.observe(seat), encoding.observation(state, seat).tolist()
                compared += (key := (seen.history, *seen.legal_moves())) in given_for
                assert given_for.setdefault(key, row) == row, seen.history
    return compared


def test_generated_games_that_differ_only_in_secrets_look_alike():
    compared = 0
    for seed in range(30 * THOROUGH):
        text = rules(random.Random(seed))
        # Without these lines, nobody is told by what way a question was reached.
        text = re.sub(r"(?m)^ *show \w+\n", "", text) if seed % 3 else text
        compared += compare_with_histories((game_of, game_of_calls)[seed % 2](text), range(10))
    assert compared > 500


@pytest.mark.parametrize("name", ["leduc_poker", "goofspiel"])
def test_bundled_games_that_differ_only_in_secrets_look_alike(name):
    assert compare_with_histories(loaded(name), range(25)) > 40


def test_a_seat_that_looks_through_a_pile_sees_it_and_the_others_see_its_size():
    text = f"""
        {CARDS}        state:
          game: {{pile: {{type: set of card, seen_by: viewer == spy}}, spy: optional player}}
          player: {{coins: {{type: int, seen_by: owner == viewer or spy != none}}}}
        play: |
          roll c from card
          add c to pile
          p1.coins = 2
          loop:
            p1 chooses:
              look: spy = p2
        """
    encoding = Encoding(game_of(text))
    assert {"pile: hidden": 1, "pile: size": 1, "p1.coins": 2}.items() <= entries(encoding, "card_3").items()
    assert changes(entries(encoding, "card_3", seat=1), entries(encoding, "card_3", "look", seat=1)) == {
        **{"pile: hidden": 0, "pile: card_3": 1, "spy: p2": 1, "p1.coins: hidden": 0, "p1.coins": 2}
    }


@pytest.mark.parametrize("seed", range(4 * THOROUGH))
def test_in_generated_games_entries_keep_their_bounds_and_actions_are_the_legal_moves(seed):
    text = whole_game(random.Random(seed), HOLDINGS[seed % len(HOLDINGS)])[0]
    encoding = Encoding((game_of, game_of_calls)[seed % 2](text))
    least, greatest = encoding.bounds()
    assert len(set(encoding.labels)) == len(least)
    for state in random_states(encoding.game, seed, manual_chance=True):
        row, mask = encoding.observation(state, state.player or 0), encoding.mask(state, state.player)
        assert (least <= row).all() and (row <= greatest).all()
        assert sorted(map(encoding.actions.move, mask.nonzero()[0].tolist())) == sorted(set(state.legal_moves()))


def test_bounds_follow_from_what_the_rules_store():
    text = """
        state: {game: {die: int, left: {type: int, start: 9}, total: int}, player: {coins: int}}
        play: |
          roll die from 1..6
          loop:
            p1 chooses:
              bid(n in 0..left): left -= n
              more: total += die
        """
    encoding = Encoding(game_of(text))
    bounds = dict(zip(encoding.labels, zip(*encoding.bounds(), strict=True), strict=True))
    assert (bounds["die"], bounds["total"], bounds["left"][1], bounds["seat: p1"]) == ((0, 6), (0, 1e9), 9, (0, 1))
    assert encoding.actions.count == 10 + 1


@written_out_or_called
def test_bounds_count_how_often_something_is_added(make):
    text = f"""
        {CARDS}        state:
          game: {{turns: int, owed: int, heap: bag of card, trick: int, most: int}}
          player: {{coins: int}}
        procedures:
          turn(player p): |
            turns += 1
            owed -= 2
            p chooses:
              take(c in card): add 2 of c to heap
        play: |
          repeat 3: for p in players: turn(p)
          turn(p1)
          let n = 0
          loop:
            let next_n = n + 1
            n = 0
            n = next_n
            trick = n
            let total = 0
            for c in card where c in heap: total += 5
            most = total
            p1 chooses:
              wait
        """
    encoding = Encoding(make(text))
    bounds = dict(zip(encoding.labels, zip(*encoding.bounds(), strict=True), strict=True))
    assert (bounds["turns"], bounds["owed"][0], bounds["most"], bounds["trick"]) == ((0, 7), -14, (0, 30), (0, 1e9))
    assert 14 <= bounds["heap: card_1"][1] <= 28


def test_there_is_no_observation_for_a_seat_that_is_not_there():
    encoding = Encoding(loaded("pig"))
    for seat in (-1, 2):
        with pytest.raises(charon.UsageError, match="no seat"):
            encoding.observation(encoding.game.start(1), seat)


def moves_of(encoding):
    return [encoding.actions.move(action) for action in range(encoding.actions.count)]


def test_a_move_that_the_rules_rule_out_has_no_action_and_none_has_two():
    text = f"""
        {CARDS}        play: |
          for most in 1..2:
            p1 chooses:
              pair(a in card where a.number > 4, b in card where a != b and b.number > 3)
              pay(c in [card_1, card_2], n in 1..c.number)
          p1 chooses:
            pay(c in [card_2], n in 2..3)
        """
    assert moves_of(Encoding(game_of(text))) == [
        *("pair card_5 card_4", "pair card_5 card_6", "pair card_6 card_4", "pair card_6 card_5"),
        *("pay card_1 1", "pay card_2 1", "pay card_2 2", "pay card_2 3"),
    ]


def test_numbers_with_no_end_get_less_room_in_a_crowded_option_unless_it_is_asked_for():
    def swaps(**settings):
        return sum(move.name == "swap" for move in moves_of(Encoding(loaded("charon"), **settings)))

    assert (swaps(), swaps(largest_number=100)) == (20 * 30, 20 * 100)


PINNED = {
    "format_1/charon": "f3c72330ceb044c2",
    "format_1/hearts": "1c607f2dbfaa21a3",
    "format_1/market_town": "490f1aab9be8340a",
    "format_1/goofspiel": "18f7427199520ab3",
    "format_1_modern/mosaic": "88551ab3bc10e301",
    "format_1_modern/three_ages": "48ca2cbe0af308e2",
    "format_1_modern/trade_isle": "b86288d01ad45869",
}


@pytest.mark.parametrize("name", PINNED)
def test_the_numbering_is_pinned(name):
    """Trained models rely on it."""
    envs = batch.env(charon.load(ROOT / "tests" / "data" / f"{name}.yaml"), size=2, seed=1)
    seen, facts = envs.reset(), []
    for _ in range(20):
        facts.append([seen.observations.tolist(), seen.masks.nonzero()[1].tolist()])
        seen = envs.step(seen.masks.argmax(axis=1))
    assert digest([envs.labels, seen.masks.shape, facts]) == PINNED[name]


PINNED_IN_OPENSPIEL = {
    "format_1/charon": "1cbfbe0960a8b23d",
    "format_1/hearts": "ea7c644b5cdc2d94",
    "format_1/pig": "5a86ef12e61d5bf1",
}


@pytest.mark.parametrize("name", PINNED_IN_OPENSPIEL)
def test_openspiels_numbering_is_pinned_with_its_chance_actions(name):
    game = openspiel.game(charon.load(ROOT / "tests" / "data" / f"{name}.yaml", engine="python"), encoding=2)
    state, facts = game.new_initial_state(), [game.num_distinct_actions(), game.max_chance_outcomes()]
    while not state.is_terminal() and len(facts) < 80:
        legal = state.legal_actions()
        facts.append([legal, list(map(state.action_to_string, legal)), state.observation_tensor(0)])
        state.apply_action(pick(legal, len(facts)))
    assert digest(facts) == PINNED_IN_OPENSPIEL[name]
