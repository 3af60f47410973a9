"""`peeking` is reported where two real games have one history and different moves, and nowhere else."""

import re

import pytest
from support import game_of, mistakes
from support.real_games import played_afresh

from charon._authoring.check.check import Request

TABLE = """
    kinds:
      rank: {numbered: 1..13}
      suit: {items: [clubs, diamonds, hearts, spades]}
      card: {combine: [rank, suit]}
      cell: {numbered: 1..30}
    state:
      game:
        deck: {type: set of card, start: card, seen_by: nobody}
        pile: {type: list of card, seen_by: nobody}
        row: set of card
        spy: optional player
      player:
        coins: int
        purse: {type: int, seen_by: owner}
        hand: {type: set of card, seen_by: viewer == owner or viewer == spy}
      cell: {mine: {type: bool, seen_by: nobody}}
    play: |
      for p in players: deal 4 from deck to p.hand
"""
STEAL = ["p1 chooses:", "  steal(c in p2.hand)"]
PLANTED = {
    "a rival's hand": STEAL,
    "after a show of something else": ["roll die from 1..6", "show die", *STEAL],
    "after a show of part of it": ["show first(p2.hand, 3)", *STEAL],
    "after a show to the wrong seat": ["show p2.hand to p2", *STEAL],
    "after it has changed since it was shown": ["show p2.hand", "deal 1 from deck to p2.hand", *STEAL],
    "after a spy has stopped looking": ["spy = p1", "spy = none", "deal 1 from deck to p2.hand", *STEAL],
    "one card in 52": ["p1 chooses:", "  call if rank_1_spades in p2.hand", "  pass"],
    "the deck": ["p1 chooses:", "  name(c in deck)"],
    "the top of a pile": [
        "deal 9 from deck to pile",
        "shuffle pile",
        "p1 chooses:",
        "  dig if pile[1].suit == clubs",
        "  pass",
    ],
    "a rival's purse": ["roll p2.purse from 1..9", "p1 chooses:", "  tax(n in 0..p2.purse)"],
    "a card in mid-air": ["draw c from deck", "p1 chooses:", "  keep if c.rank.number > 10", "  pass"],
    "a secret argument": [
        *("let kept = 0", "p2 chooses:", "  hide(secret n in 1..3): kept = n"),
        *("p1 chooses:", "  guess(n in 1..3 where n != kept)"),
    ],
    "a hidden mine": ["roll x from cell", "x.mine = true", "p1 chooses:", "  step(y in cell where not y.mine)"],
    "the question that a secret picks": [
        *("roll die from 1..2", "if die == 1:", "  p1 chooses:", "    left", "else:", "  p1 chooses:", "    right")
    ],
    "only in a late round": [
        *("for round in 1..8:", "  p1 chooses:", "    steal(c in p2.hand) if round == 8", "    pass")
    ],
    "a question that this game skipped": [
        *("roll die from 1..6", "if die == 1:", "  p1 chooses:", "    left", "p1 chooses:", "  right")
    ],
    "only after a rare move": [
        *("repeat 20:", "  p1 chooses:", "    steal(c in p2.hand) if p1.coins == 13", "    wait: p1.coins += 1")
    ],
}
FAIR = {
    "shown some time ago": ["show p2.hand to p1", "p2 chooses:", "  wait", *STEAL],
    "seen by a spy": ["spy = p1", "spy = none", *STEAL],
    "passed on": ["p2.hand = p1.hand", "p1.hand = []", *STEAL],
    "taken in the open": ["p2.hand = []", "deal 3 from deck to row", "move all from row to p2.hand", *STEAL],
    "all that is left": ["move all from deck to row", *STEAL],
    "its size": ["p1 chooses:", "  take(n in 1..count(p2.hand))"],
    "a purse that can be counted": ["p2.purse += 3", "p1 chooses:", "  tax(n in 0..p2.purse)"],
    "what a shown count implies": [
        *("show any(c.suit == clubs for c in p2.hand)", "p1 chooses:"),
        *("  call if count(c in p2.hand where c.suit == clubs) > 0", "  pass"),
    ],
    "a question that a shown die picks": [
        *("roll die from 1..2", "show die", "if die == 1:", "  p1 chooses:", "    left"),
        *("else:", "  p1 chooses:", "    right"),
    ],
}


def rules(lines):
    return TABLE + "".join(f"      {line}\n" for line in lines)


def peeks(lines):
    return [found for found in mistakes(rules(lines), Request().games) if found.severity == "error"]


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_peek_is_found(name):
    assert [found.code for found in peeks(PLANTED[name])] == ["peeking"]


@pytest.mark.parametrize("name", FAIR)
def test_what_a_seat_can_know_is_no_peek(name):
    assert not peeks(FAIR[name])


def test_the_hint_gives_the_other_game():
    lines = PLANTED["a rival's purse"]
    (found,), game = peeks(lines), game_of(rules(lines))
    state = game.start(int(re.search(r"--seed (\d+)", found.hint)[1]))
    steps = state.steps
    for number, new in re.findall(r"step (\d+) is `(.*?)`", found.hint):
        steps[int(number) - 1] = new
    other = played_afresh(game, steps)
    assert other.observe(0).history == state.observe(0).history and other.legal_moves() != state.legal_moves()
