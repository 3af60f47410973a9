"""What a seat's log may name, and what a strategy may read."""

import subprocess
import sys

import pytest
from support import after, game_of, game_of_calls, mistakes, write

from charon._api import knowledge_of, rules_of, run_of
from charon._ui.render.text.log import LogWriter
from charon._ui.render.text.question import question

TRAITOR = """
    players: 3
    kinds: {card: {items: {curse: {effects: {on cast: owner.coins += 1}}}}}
    state:
      game: {traitor: {type: optional player, seen_by: nobody}}
      player: {coins: {type: int, seen_by: owner}}
    play: |
      roll traitor from [p2, p3]
      trigger cast on curse for WHO
      p1 chooses:
        wait
"""


def log(state, viewer):
    with knowledge_of(state.game).histories.of(viewer, run_of(state).log) as witness:
        return [line.text for line in LogWriter(rules_of(state.game)).lines(witness.events, witness.spans)]


@pytest.mark.parametrize("make_game", [game_of, game_of_calls])
def test_a_log_names_an_effects_owner_only_if_that_is_known(make_game):
    one, other = (after(make_game(TRAITOR.replace("WHO", "traitor")), f"chance {seat}") for seat in ("p2", "p3"))
    assert log(one, 0) == log(other, 0)
    assert "curse works for p3" in log(other, None)
    assert "curse works for p2" in log(after(make_game(TRAITOR.replace("WHO", "p2")), "chance p3"), 0)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_the_picks_of_a_secret_answer_are_not_counted_out(engine):
    rules = """
        kinds: {card: {items: [a, b, c]}}
        state: {player: {coins: int}, game: {die: {type: int, seen_by: nobody}}}
        play: |
          roll die from 1..2
          let kept = die
          each p in players chooses secretly:
            attack(x in 2 of card): p.coins += count(x)
            rest
          p1 chooses:
            stop: p1.coins += kept
    """
    game = game_of(rules, engine=engine)

    def given_to_p2(*moves):
        seen = (state := after(game, "chance 1", *moves)).observe(1)
        return log(state, 1), seen.history, seen.view(), [seen.sample(seed).key() for seed in range(6)]

    assert given_to_p2() == given_to_p2("attack a")
    assert given_to_p2("rest") == given_to_p2("attack a", "attack c")
    story, *_ = given_to_p2("attack a", "attack c", "rest")
    assert story[:4] == ["p1 chooses in secret", "p2: rest", "p1 chose: attack a", "p1 chose: attack c"]


@pytest.mark.parametrize("make_game", [game_of, game_of_calls])
@pytest.mark.parametrize(("seen_by", "topic"), [("owner", ""), ("everyone", "pit")])
def test_a_question_names_the_card_that_asks_only_if_that_is_known(make_game, seen_by, topic):
    rules = f"""
        kinds: {{card: {{items: {{pit: {{effects: {{on sprung: ask()}}}}, net: {{effects: {{on sprung: ask()}}}}}}}}}}
        state: {{player: {{coins: int, trap: {{type: card, start: pit, seen_by: {seen_by}}}}}}}
        procedures:
          ask: |
            p2 chooses:
              dare
        play: trigger sprung on p1.trap for p1
    """
    assert question(make_game(rules).start(1)) == topic


def test_secrets_are_kept_when_python_leaves_out_assertions(folder):
    rules = """
        players: 2
        state:
          game: {suspect: {type: player, start: p2, seen_by: nobody}}
          player: {coins: int, die: {type: int, start: 7, seen_by: owner}}
        play: |
          show suspect.die
          p1 chooses:
            wait
        result: {score: player.coins}
    """
    words = [sys.executable, "-O", "-m", "charon", "play", write("game.yaml", rules), "--bots", "human,random"]
    printed = subprocess.run(words, input="", capture_output=True, text=True, timeout=60).stdout
    assert [line.strip() for line in printed.splitlines() if "shown" in line] == ["shown: 7"]


@pytest.mark.parametrize(
    ("seen_by", "hand", "may_read"),
    [
        ("viewer == owner or viewer == spy", "me", True),
        ("viewer == spy or owner == viewer", "me", True),
        ("viewer in [owner, next(owner)]", "me", True),
        ("viewer == owner or viewer == spy", "next(me)", False),
        ("viewer != owner", "me", False),
        ("viewer == owner and spy == none", "me", False),
        ("viewer == next(owner)", "me", False),
    ],
)
def test_a_strategy_may_read_its_own_hand_if_its_seat_always_sees_that(seen_by, hand, may_read):
    rules = f"""
        kinds: {{card: {{items: [ace, king]}}}}
        state:
          game: {{spy: optional player}}
          player: {{coins: int, hand: {{type: set of card, start: card, seen_by: "{seen_by}"}}}}
        play: |
          spy = p2
          p1 chooses:
            bet: p1.coins += 1
            fold
        strategies:
          bold: {{bet: 1 if ace in {hand}.hand else -1}}
    """
    assert ("peeking" not in [found.code for found in mistakes(rules)]) == may_read
