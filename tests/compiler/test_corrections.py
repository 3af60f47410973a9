"""Rules that once gave a wrong game or a misleading message."""

import pytest
from support import after, game_of, mistakes

import charon

both_engines = pytest.mark.parametrize("engine", ["python", "native"])
CARDS = "kinds: {card: {items: {guard: {copies: 3}, baron: {}}}}\n"
DECK = "state: {game: {deck: {type: bag of card, start: copies(card)}}, player: {coins: int, hand: set of card}}\n"


@pytest.mark.parametrize(
    "play",
    [
        "deal 4 from deck to p1.hand",
        "move all from deck to p1.hand",
        "p1.hand = copies(card)",
        "add copies(card) to p1.hand",
        "repeat 2: deal 1 from deck to p1.hand",
        "move 2 of guard from deck to p1.hand",
        "repeat 2:\n    draw c from deck\n    add c to p1.hand",
        "repeat 2:\n    p1 chooses:\n      take(c in deck): move c from deck to p1.hand",
    ],
)
def test_copies_that_go_into_a_set_get_a_warning(play):
    (found,) = mistakes(f"{CARDS}{DECK}play: |\n  {play}")
    assert (found.code, found.severity) == ("lost-copies", "error") and "bag of card" in found.hint


@pytest.mark.parametrize(
    "play",
    [
        "for p in players: deal 1 from deck to p.hand",
        "p1.hand = distinct(deck)",
        "for c in deck: add c to p1.hand",
        "repeat 2:\n    p1 chooses:\n      take(c in deck where c not in p1.hand): move c from deck to p1.hand",
    ],
)
def test_a_set_that_loses_nothing_gets_none(play):
    assert mistakes(f"{CARDS}{DECK}play: |\n  {play}") == []


@both_engines
@pytest.mark.parametrize(("players", "expected"), [(2, [4, 4]), (4, [8, 16])])
def test_a_combined_kind_has_only_what_is_in_play(players, expected, engine):
    text = """
    players: 2-4
    kinds:
      line: {numbered: 1..2}
      shade: {items: [light, dark], in_play: self == light or player_count > 2}
      slot: {combine: [player, line]}
      tile: {combine: [slot, shade]}
    play: |
      p1.coins = count(slot)
      p2.coins = count(tile)
    """
    assert game_of(text, players, engine).start(1).result.scores[:2] == expected


@both_engines
@pytest.mark.parametrize("who", ["[p1, p1]", "twice"])
def test_a_seat_that_is_asked_twice_answers_twice(who, engine):
    text = f"""
    kinds: {{gem: {{items: [a, b, c]}}}}
    state: {{game: {{twice: {{type: bag of player, start: "[p1, p1]"}}}}, player: {{coins: int}}}}
    play: |
      each p in {who} chooses secretly:
        bid(n in 1..5): p.coins += n
        take(pair in 2 of gem): p.coins += sum(position(g) for g in pair)
    """
    game = game_of(text, engine=engine)
    assert after(game, "bid 1", "bid 4").result.scores == [5, 0]
    assert after(game, "take a", "take b", "take b", "take c").result.scores == [8, 0]


@both_engines
@pytest.mark.parametrize(
    ("play", "left"),
    [
        ("move last(pile) from pile to out", "a b a b"),
        ("remove pile[3] from pile", "a b b a"),
        ("remove bottom from pile", "a b a b"),
        ("remove nth(3) from pile", "a b b a"),
        ("remove last(c in pile where c == b) from pile", "a b a a"),
        ("move first(reversed(pile), 2) from pile to out", "a b a"),
        ("let c = last(pile)\n      remove c from pile", "a b a b"),
        ("let n = 3\n      let c = pile[n]\n      n = 1\n      remove c from pile", "a b b a"),
        ("let c = pile[5]\n      remove b from pile\n      remove c from pile", "a b a"),
        ("p1 chooses:\n        take(n in 3..3): remove pile[n] from pile", "a b b a"),
        ("remove a from pile", "b a b a"),
    ],
)
def test_the_entry_that_is_named_is_the_one_that_goes(play, left, engine):
    text = f"""
    kinds: {{card: {{items: {{a: {{copies: 3}}, b: {{copies: 2}}}}}}}}
    state:
      game: {{pile: {{type: list of card, start: "[a, b, a, b, a]"}}, out: list of card}}
      player: {{coins: int}}
    functions: {{bottom: last(pile), nth(int n): "pile[n]"}}
    play: |
      {play}
    """
    state = game_of(text, engine=engine).start(1)
    for move in state.legal_moves():
        state.apply(move)
    assert state.snapshot()["game"]["pile"] == left.split()


@both_engines
@pytest.mark.parametrize(("arguments", "options"), [(4, 1), (7, 1), (3, 9)])
def test_many_small_numbers_make_few_moves(arguments, options, engine):
    names = [f"n{at}" for at in range(arguments)]
    ranges = ", ".join(f"{name} in 0..p1.coins" for name in names)
    lines = "".join(f"    assign{at}({ranges}): p2.coins = {' + '.join(names)}\n" for at in range(options))
    state = game_of(f"play: |\n  p1.coins = 2\n  p1 chooses:\n{lines}", engine=engine).start(1)
    assert len(set(state.legal_moves())) == options * 3**arguments
    state.apply(f"assign0 {'2 ' * (arguments - 1)}1")
    assert state.result.scores[1] == 2 * arguments - 1


def test_a_number_beyond_its_share_of_the_move_numbers_is_refused():
    ranges = ", ".join(f"n{at} in p1.coins..p1.coins" for at in range(4))
    with pytest.raises(charon.RulesError, match="`move_number`"):
        game_of(f"play: |\n  p1.coins = 900000\n  p1 chooses:\n    assign({ranges})").start(1)


@pytest.mark.parametrize(("bids", "words"), [("[1, 1]", "a tie"), ("[n for n in [1] where n > 1]", "is empty")])
def test_a_tie_is_called_a_tie(bids, words):
    (found,) = mistakes(f"play: p1.coins = sole_best(n in {bids} by n)")
    assert words in found.message


@pytest.mark.parametrize(
    "turn",
    [
        "p chooses:\n        take if p.coins < 2: p.coins += 1\n      else: skip",
        "if p.coins < 2:\n        p chooses:\n          take: p.coins += 1",
    ],
)
def test_a_game_in_which_nobody_can_move_is_told_what_goes_round(turn):
    (found,) = mistakes(f"play: |\n  loop: run turn\nphases:\n  turn: |\n    for p in players:\n      {turn}")
    assert (found.code, found.line) == ("endless-loop", 2) and found.related
    assert "nobody can move: `take`" in found.message and "limits" not in found.hint


@both_engines
@pytest.mark.parametrize(("type_", "start"), [("card", "copies(card)"), ("int", "[3, 1, 3, 2]")])
def test_a_list_keeps_its_entries_in_the_middle_of_a_shuffle(engine, type_, start):
    text = f"{CARDS}state: {{game: {{row: list of {type_}}}, player: {{coins: int}}}}\nplay: row = {start}; shuffle row"
    pending = [game_of(text, engine=engine).start(1, manual_chance=True)]
    entries = sorted(pending[0].view(0)["game"]["row"])
    assert len(entries) == 4
    while pending:
        state = pending.pop()
        assert sorted(state.view(0)["game"]["row"]) == entries
        for outcome, _ in state.chances():
            pending.append(following := state.copy())
            following.apply(outcome)
