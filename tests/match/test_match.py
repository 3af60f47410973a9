"""The match that every interface plays through: pending moves, failures and taking back."""

import pytest
from support import game_of, loaded

from charon._agents.specs import HUMAN, BotSpec
from charon._base.diagnostics import UsageError
from charon._match.annotations import PlayerNote
from charon._match.match import Match

BIDS = """
    players: 3
    play: |
      p1 chooses:
        begin
      repeat 2:
        each p in players chooses secretly:
          low: p.coins += 1
          high: p.coins += 2
"""
FAILING = """
    play: |
      repeat 3:
        p1 chooses:
          safe: p1.coins += 1
          risky: p1.coins += 6 / (p1.coins - p1.coins)
"""


def among_people(game, asks_early=False):
    match = Match(game, 1, [BotSpec(HUMAN)] * game.players)
    match.asks_early = asks_early
    match.advance()
    return match


@pytest.mark.parametrize("asks_early", [False, True])
def test_a_later_seat_is_asked_early_only_where_each_has_a_screen(asks_early):
    match = among_people(game_of(BIDS), asks_early)
    assert [bool(match.position_of(seat)) for seat in range(3)] == [True, False, False]
    match.submit(0, "begin")
    assert [bool(match.position_of(seat)) for seat in range(3)] == [True, asks_early, asks_early]


def test_early_answers_are_made_in_the_order_of_the_rules():
    match = among_people(game_of(BIDS), asks_early=True)
    for seat, move in ((0, "begin"), (2, "high"), (1, "low")):
        match.submit(seat, move)
    assert (match.steps, match.pending(2), match.position_of(2)) == (["p1 begin"], ["high"], None)
    match.submit(0, "low")
    assert match.steps == ["p1 begin", "p1 low", "p2 low", "p3 high"] and not match.pending(2)


@pytest.mark.parametrize(("seat", "move", "words"), [(1, "begin", "not your move"), (0, "low", "not on offer")])
def test_an_answer_that_was_not_asked_for_changes_nothing(seat, move, words):
    match = among_people(game_of(BIDS))
    with pytest.raises(UsageError, match=words):
        match.submit(seat, move)
    assert (match.steps, match.pending(seat)) == ([], [])


@pytest.mark.parametrize(("asks_early", "bids", "kept"), [(True, 3, 1), (True, 5, 1), (True, 6, 4), (False, 6, 6)])
def test_moves_made_in_any_order_are_taken_back_together_and_the_notes_stay(asks_early, bids, kept):
    match = among_people(game_of(BIDS), asks_early)
    match.replay(["p1 begin", *(f"p{at % 3 + 1} low" for at in range(bids))])
    match.annotations.notes.append(PlayerNote(len(match.steps), 2, "p3", "dull"))
    match.take_back(2)
    assert len(match.steps) == kept and match.annotations.notes == [PlayerNote(kept, 2, "p3", "dull")]


def test_a_move_on_which_the_rules_fail_is_taken_back_alone():
    match = among_people(game_of(FAILING))
    match.submit(0, "safe")
    match.submit(0, "risky")
    assert match.failure and match.position_of(0) is None
    match.take_back(0)
    assert (match.steps, match.pending(0), match.failure) == (["p1 safe"], [], None)


def test_a_take_back_does_not_change_the_draws():
    match = among_people(loaded("pig"))
    match.submit(0, "roll")
    rolled = match.steps[:]
    match.take_back(0)
    match.submit(0, "roll")
    assert match.steps == rolled and len(rolled) == 2


def test_a_transaction_that_fails_leaves_nothing_behind():
    match, untouched = among_people(loaded("pig")), among_people(loaded("pig"))
    with pytest.raises(OSError), match.transaction():
        match.submit(0, "roll")
        match.set_seat(1, BotSpec("random"))
        match.annotations.names[0] = "Ann"
        raise OSError
    for one in (match, untouched):
        one.submit(0, "roll")
    assert (match.steps, match.people, match.annotations) == (untouched.steps, [0, 1], untouched.annotations)
