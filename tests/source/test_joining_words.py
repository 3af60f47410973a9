"""Card text with the bundled joining words of English and Russian."""

import pickle
import re

import pytest
from support import game_of, loaded, mistakes, random_states, write

import charon
from charon._api import rules_of

ENGLISH = """
players: 2
include: [phrases/en]
phrases:
  Gain {int n} {good g}: add n of g to owner.goods
  Pay {int n} {good g}: remove n of g from owner.goods
  Take a {good g}: add g to owner.goods
  you have {int n} {good g}: {bool: "owner.goods[g] >= n"}
  "{good g} you have": {set of int: "1..owner.goods[g]"}
  Look around. Find {int n} {good g} there: add n of g to owner.goods
  Either lose or find {good g}: add g to owner.goods
%s
kinds:
  good: {items: {berry: {}, egg: {}}}
  card:
    text_runs: on played
    items: {mill: {text: "%s"}}
state: {player: {goods: bag of good}}
phases: {turn: trigger played on mill for p1}
play: |
  add egg to p1.goods
  run turn
result: {score: "player.goods[egg] + 10 * player.goods[berry]"}
"""
RUSSIAN = """
players: 2
include: [phrases/ru]
phrases:
  возьмите|берёт {int n} {good g}: add n of g to owner.goods
  заплатить {int n} {good g}: remove n of g from owner.goods
%s
kinds:
  good: {items: {berry: {label: ягода}, egg: {label: яйцо, forms: яиц}}}
  card:
    text_runs: on played
    items: {mill: {text: "%s"}}
state: {player: {goods: bag of good}}
play: |
  add egg to p1.goods
  trigger played on mill for p1
result: {score: "player.goods[egg] + 10 * player.goods[berry]"}
"""


def played(game, *moves):
    state = game.start(1)
    for move in moves:
        state.apply(move)
    return list(state.result.scores)


@pytest.mark.parametrize(
    ("text", "moves", "expected"),
    [
        ("Gain two berries and an egg.", None, None),
        ("Gain two berries, then gain an egg.", [], [22, 0]),
        ("Take an egg. Take a berry.", [], [12, 0]),
        ("You may pay 1 egg. If you do, gain 2 berries.", ["accept mill"], [20, 0]),
        ("You may pay 1 egg. If you do, gain 2 berries.", ["decline"], [1, 0]),
        ("You may pay 2 eggs. If you don’t, gain a berry.", [], [11, 0]),
        ("Gain 1 berry or gain 3 eggs.", ["gain_3_eggs"], [4, 0]),
        ("If you have 2 eggs, gain 1 berry. Otherwise, gain 1 egg.", [], [2, 0]),
        ("Gain 2 eggs. Gain 1 berry for each egg you have.", [], [33, 0]),
        ("Each other player gains 1 egg and gains 1 berry.", [], [1, 11]),
        ("Each other player gains 1 egg and either lose or find berry.", None, None),
        ("Each other player gains 1 egg and either loses or finds berry.", [], [1, 11]),
        ("Each other player gains 1 egg, and you gain 1 berry.", None, None),
        ("Each other player gains 1 egg. You gain 1 berry.", [], [11, 1]),
        ("Each other player gains 1 egg, then gain 1 berry.", None, None),
        ("At the end of this turn, pay 2 eggs. Gain 3 eggs.", [], [2, 0]),
        ("Look around. Find 1 egg there; gain 1 berry.", [], [12, 0]),
    ],
)
def test_english(text, moves, expected):
    if expected:
        assert played(game_of(ENGLISH % ("", text)), *moves) == expected
    else:
        (error,) = (found for found in mistakes(ENGLISH % ("", text), games=0) if found.severity == "error")
        assert error.code == ("ambiguous-text" if text.startswith("Each") else "unread-text")


@pytest.mark.parametrize(
    ("text", "moves", "expected"),
    [
        ("Возьмите две ягоды и возьмите 5 яиц.", [], [26, 0]),
        ("Можете заплатить одно яйцо. Если вы это сделали, возьмите 5 ягод.", ["accept mill"], [50, 0]),
        ("Каждый соперник берет одну ягоду. Затем возьмите два яйца.", [], [3, 10]),
    ],
)
def test_russian(text, moves, expected):
    assert played(game_of(RUSSIAN % ("", text)), *moves) == expected


def test_a_games_own_phrase_wins_over_a_joining_word_in_a_pickle_and_in_shown_rules_too(cli):
    own = '  Each other player {effect e}: "for p in players where p != owner: repeat 2: do e for p"'
    game = charon.load(write("g.yaml", ENGLISH % (own, "Each other player gains an egg.")))
    shown = charon.load(write("shown.yaml", cli("show", "g.yaml").out))
    assert played(game) == played(pickle.loads(pickle.dumps(game))) == played(shown) == [1, 2]


@pytest.mark.parametrize(("opening", "most"), [("gain 1 egg or ", 6), ("each player ", 9)])
def test_phrases_that_try_things_out_nest_less_deeply(opening, most):
    for count, codes in ((most, []), (most + 1, ["limit"])):
        found = mistakes(ENGLISH % ("", opening * count + "gains 2 eggs"), games=0)
        assert [one.code for one in found if one.severity == "error"] == codes


def test_a_stub_leaves_out_the_joining_words_though_its_verb_names_a_phase():
    (found,) = mistakes(ENGLISH % ("", "Gain 1 egg, then turn 2 eggs."), games=0)[:1]
    assert found.hint.endswith("\nTurn {int n} {good g}:")


def test_a_third_language_is_one_more_file(folder):
    write("de.yaml", 'format: 1\njoining_words:\n  zwei: {int: 2}\n  "{effect a} und {effect b}": do a; do b')
    text = ENGLISH % ("  Nimm {int n} {good g}: add n of g to owner.goods", "Nimm zwei egg und nimm 1 berry")
    assert played(charon.load(write("g.yaml", text.replace("phrases/en", "de.yaml")))) == [13, 0]


def test_the_russian_edition_is_the_same_game_as_the_english_one():
    games = [loaded(name, 3) for name in ("charon_powers", "charon_russian")]
    assert all(item.text and not item.text.isascii() for item in rules_of(games[1]).kinds["building"].items)
    for ours, theirs in zip(*(random_states(game, 1) for game in games), strict=True):
        assert ours.legal_moves() == theirs.legal_moves()
    assert ours.result.scores == theirs.result.scores


def test_the_russian_edition_inherits_no_english_for_its_table():
    display = rules_of(loaded("charon_russian")).display
    texts = [*display.counters, *display.notices]
    for group in (display.help, display.guide, display.questions, display.sentences):
        texts += group.values()
    assert [text for text in texts if re.search("[a-z]", re.sub(r"\{\w+\}", "", text))] == []
