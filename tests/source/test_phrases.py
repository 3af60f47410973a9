"""Card text with a game's own phrases, and no other file."""

import pickle
import random
import textwrap

import pytest
from support import game_of, mistakes, write

import charon
from charon._api import rules_of
from charon._base import limits

PHRASES = """
  Gain {int n} {good g}: add n of g to owner.goods
  Draw {int n} card(s): owner.drawn += n
  Each other player {effect e}: "for p in players where p != owner: do e for p"
  When another player builds, {effect e}: {effects: {after build: if mover != owner then do e}}
  Cards cost {int n} less: {modifies: {price: "max(0, value - n)"}}
"""
REST = """
state:
  player: {goods: bag of good, built: set of card, drawn: int}
functions: {price(player p): 5}
play: |
  for p in [p1, p2]:
    p chooses as turn:
      build(c in card): add c to p.built; trigger played on c for p
result:
  score: player.drawn + 10 * player.goods[grain] + 1000 * player.goods[wood] + 100000 * (5 - price(player))
display: {symbols: {wood: 🪵, drawn: ✋}}
"""


def rules(text, phrases="", kind="", items=""):
    return "\n".join(
        [
            "players: 3",
            "phrases:" + PHRASES + textwrap.indent(textwrap.dedent(phrases), "  "),
            "kinds:",
            "  good: {items: {grain: {forms: [ears of corn]}, wood: {label: Timber}}}",
            "  card:",
            "    text_runs: on played",
            '    held_by: "[p for p in players where self in p.built]"',
            f"    {kind}",
            "    items:",
            "      plain: {}",
            f"      {items}",
            "      mill:",
            "        text: |-",
            textwrap.indent(text, "          "),
            REST,
        ]
    )


def scores(game, *moves):
    state = game.start(1)
    for move in moves or ("build mill", "build plain"):
        state.apply(move)
    return list(state.result.scores)


def errors(text):
    return [found for found in mistakes(text, games=0) if found.severity == "error"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gain 2 grain. Each other player draws 1 card.", [20, 1, 1]),
        ("Each other player each other player gains 1 grain", [20, 10, 10]),
        ("When another player builds, draw 2 cards. Gain 1 wood.", [1002, 0, 0]),
        ("When another player builds, draw 2 cards. When another player builds, gain 1 grain.", [12, 0, 0]),
        ("Cards cost 1 less. Cards cost 2 less.", [300000, 0, 0]),
        ("(Nothing but a reminder.)", [0, 0, 0]),
    ],
)
def test_what_is_printed_is_played(text, expected):
    assert scores(game_of(rules(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "GAIN 2 GRAIN. gain 1 Wood",
        "Gain 2 [grain].  Gain 1 {wood}!",
        "Gain 2 “ears of corn”. Gain 1 timber.",
        "Gain 2 grains\nGain 1🪵",
        "Gain 2\ngrain. Gain 1 wood",
        "Gain 2 grain\\nGain 1 wood",
        "Gain 2\u00a0grain (from the supply (if you like)). <b>Gain</b> 1 wood.",
        "- Gain 2 grain\n- Gain 1 wood",
    ],
)
def test_text_is_read_as_people_type_it(text):
    assert scores(game_of(rules(text))) == [1020, 0, 0]


def test_values_conditions_sets_and_types_of_ones_own():
    phrases = """
    a pair of: {int: 1 + 1}
    twice {int n}: {int: 2 * n}
    you have {int n} {good g}: {bool: "owner.goods[g] >= n"}
    If {bool c}, {effect e}: if c then do e
    good(s) {test t}: {set of good: "[it in owner.goods where t]"}
    that are not {good g}: {test: it != g}
    Draw for {set s}: owner.drawn += count(s)
    The next player {effect e}: do e for next(owner)
    """
    text = "Gain twice a pair of grain. Gain 1 wood. If you have 4 grain, draw for goods that are not wood. "
    text += "If you have 2 wood, gain 1 wood. The next player the next player draws 1 card."
    assert scores(game_of(rules(text, phrases))) == [1044, 0, 1]


def test_the_local_names_of_phrases_never_clash():
    phrases = """
    Take {int n} from the rest: "for p in players where p != owner: let k = n; owner.drawn += k; p.drawn -= k"
    Count {int n}: let k = n; owner.drawn += k
    Pay you {int n}: you.drawn += 100 * n
    """
    text = "Count 1. Count 2. Each other player takes 1 from the rest. Each other player pays you 1."
    assert scores(game_of(rules(text, phrases))) == [201, 1, 1]


def test_text_sets_fields_and_adds_moves_beside_powers_written_by_hand():
    phrases = """
    Worth {int n}: {fields: {worth: n}}
    Score it: owner.drawn += self.worth
    On your turn, {effect e}: {moves: {turn: "use: do e"}}
    """
    inn = "inn: {text: 'On your turn, gain 1 wood. Gain 1 grain', effects: {on played: owner.drawn += 1}}"
    text = rules(
        "Worth 7. Score it. On your turn, draw 1 card.", phrases, "fields: {worth: {type: int, default: 0}}", inn
    )
    game = game_of(text.replace("[p1, p2]", "[p1, p1, p1, p1]"))
    assert scores(game, "build mill", "build inn", "use_inn", "use_mill") == [1019, 0, 0]


def test_a_field_called_text_keeps_its_meaning():
    game = game_of("kinds: {card: {fields: {text: int}, items: {mill: {text: 4}}}}\nplay: p1.coins = mill.text")
    assert game.start(1).result.scores[0] == 4


@pytest.mark.parametrize(
    ("text", "word", "message", "hint"),
    [
        ("Draw 1 card. Gain 2 grian.", "grian", "cannot be read at `grian`", "Did you mean `grain`?"),
        ("Each other player draws 2", "2", "ends too early", 'After "draws 2", a card can say "cards".'),
        ("Gain 2 grain quickly", "quickly", "cannot be read", "Gain {int n} {good g} quickly:"),
        ("Gain 1.5 grain", "1.5", "cannot be read", 'After "Gain", a card can say "2 grain".'),
        ("Gain 2 stone", "stone", "cannot be read", 'a card can say "grain/wood".'),
        ("When it rains, draw 1 card", "it rains", "cannot be read", "When it rains, {effect e}:"),
    ],
)
def test_unread_text_is_an_error_at_its_word(text, word, message, hint):
    (found,) = errors(source := rules(text))
    assert (found.code, message in found.message, hint in found.hint) == ("unread-text", True, True), found
    assert source.split("\n")[found.line - 1][found.column - 1 :].startswith(word)


def test_a_hint_has_printed_sentences_and_phrases_in_plain_words():
    items = "inn: {text: 'When another player builds, draw 2 cards.'}\n      barn: {text: Gain 1 wood.}"
    (found,) = errors(rules("When a rival builds, draw 1 card", items=items))
    assert found.hint.split("\n")[:3] == [
        'After "When", a card can say "another player builds, …".',
        "The nearest wordings that this game can read:",
        '  "When another player builds, draw 2 cards" (on `inn`)',
    ]
    (found,) = errors(rules("Every card costs 3 less", items=items))
    assert found.hint.split("\n")[1] == '  "Cards cost 3 less"' and not found.related


def test_a_hint_offers_other_conditions_for_one_that_goes_wrong_midway():
    phrases = """
        If {bool c}, {effect e}: if c then do e
        your barn is full: {bool: count(owner.goods) > 9}
        you have no {good g}: {bool: g not in owner.goods}
    """
    (found,) = errors(rules("If your barn is without wood, draw 1 card", phrases))
    assert '"full"' in found.hint and '"you have no wood"' in found.hint


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("Gain 1 wod", "wood"),
        ("Gian 1 wood", "gain"),
        ("Gain 1 timbar", "timber"),
        ("Gain 1 w\u043eod", "wood"),
        ("Gain 1 food", None),
        ("Gain 1 wool", None),
        ("Grain 1 wood", None),
        ("Drag 1 card", None),
    ],
)
def test_did_you_mean_is_for_slips_and_never_for_another_word(text, guess):
    (found,) = errors(rules(text))
    assert found.hint == f"Did you mean `{guess}`?" if guess else "Did you mean" not in found.hint


@pytest.mark.parametrize(
    ("text", "stub"),
    [
        ("Gain 1 wood from the yard", "Gain {int n} {good g} from the yard:"),
        ("Gain 1 wood to each barn", "Gain {int n} {good g} to each barn:"),
        ("Gain 1 wood and less noise", "Gain {int n} {good g} and less noise:"),
        ("Gain 1 wood and steal 1 grain", "Steal {int n} {good g}:"),
    ],
)
def test_a_stub_is_a_whole_clause(text, stub):
    joining = """
        "{effect a}, {effect b} or {effect c}": do a; do b; do c
        "{effect a} and|to {effect b}": do a; do b
    """
    (found,) = errors(rules(text, joining))
    assert found.hint.split("\n")[-1] == stub


def test_two_readings_are_an_error_that_shows_both():
    (found,) = errors(rules("Draw 1 card. Gain 2 grain.", "Gain {int n} grain: owner.drawn += n"))
    assert found.code == "ambiguous-text" and '"Gain 2 grain"' in found.message
    assert "`Gain {int n} grain`" in found.hint and "`Gain {int n} {good g}`" in found.hint


def test_a_mistake_in_a_meaning_is_told_once_at_the_phrase_and_names_a_card():
    source = rules(
        "Gain 1 wood. Lose 100 points.",
        "Lose {int n} points: owner.drawn -= n * nothing",
        "",
        "inn: {text: Lose 1 point}",
    )
    (found,) = errors(source)
    assert source.split("\n")[found.line - 1][found.column - 1 :] == "nothing"
    assert found.related[0].message == 'for the text of `inn`: "Lose 1 point"'


def test_a_mistake_in_play_names_the_card_too():
    with pytest.raises(charon.RulesError, match='for the text of `mill`: "Pay 1 wood."'):
        scores(game_of(rules("Draw 1 card. Pay 1 wood.", "Pay {int n} {good g}: remove n of g from owner.goods")))


@pytest.mark.parametrize(
    ("phrase", "code"),
    [
        ("Pay {n}: skip", "bad-phrase"),
        ("Pay (a lot: skip", "bad-phrase"),
        ("(Pay): skip", "bad-phrase"),
        ("Pay {int n} {int n}: owner.drawn = n", "bad-phrase"),
        ("Pay {int n} | Pay: owner.drawn = n", "bad-phrase"),
        ("Pay {goood g}: add g to owner.goods", "unknown-name"),
        ("Pay {effect e}: owner.drawn = e", "bad-phrase"),
        ("Pay: {efects: {after build: skip}}", "bad-phrase"),
        ("Pay: {itn: 2}", "bad-phrase"),
        ("Pay: owner.drawn +", "syntax"),
        ("Pay {int c}: {effects: {after build(c): owner.drawn = c}}", "duplicate"),
    ],
)
def test_a_broken_phrase_is_the_only_mistake(phrase, code):
    assert [found.code for found in errors(rules("Pay 1", phrase))] == [code]


def test_many_unread_sentences_are_grouped_by_shape_commonest_first():
    texts = ["Burn 1 wood."] * 3 + [f"Steal {n} {good}." for n in range(1, 11) for good in ("wood", "grain")]
    texts += ["Peek at 1 card.", "Peek at 2 cards."] * 2 + ["At dawn, steal 1 wood."]
    items = "\n      ".join(f"c{at}: {{text: '{text}'}}" for at, text in enumerate(texts))
    found = errors(rules("Draw 1 card.", items=items))
    stubs = ["Steal {int n} {good g}:", "Peek at {int n} card(s):", "Burn {int n} {good g}:", "At dawn, {effect e}:"]
    assert [next(stub for stub in stubs if f"\n{stub}" in one.hint) for one in found] == stubs
    assert "21 sentences have this shape" in found[0].message
    with_stubs = errors(rules("Draw 1 card.", "\n".join(stubs), items=items))
    assert [one.message.split(",")[0] for one in with_stubs] == ["this phrase has no meaning yet"] * 4


@pytest.mark.parametrize(("policy", "moves"), [("leave_out", ["plain"]), ("blank", ["plain", "inn", "mill"])])
def test_one_line_deals_with_the_unfinished_cards(policy, moves):
    text = rules("Gain 1 grain. Fly away.", "Hunt:", f"unfinished: {policy}", "inn: {text: Hunt}")
    (note,) = mistakes(text)
    assert (note.severity, note.message.startswith("2 of the 3 items of `card` are unfinished")) == ("note", True)
    assert game_of(text).start(1).legal_moves() == [f"build {name}" for name in moves]
    assert scores(game_of(text), f"build {moves[-1]}", "build plain") == [0, 0, 0]


def test_long_deep_and_explosive_texts_are_refused():
    depth = limits.TEXT_DEPTH.value
    again = "Again {effect e}: do e; do e; do e; owner.drawn += 1\nAlso {effect e}: if true then do e"
    assert not errors(rules("Also " * (depth - 1) + "draw 1 card", again))
    assert not errors(rules("Draw 1 card." + " " * (limits.TEXT_LENGTH.value - 12)))
    for text in ("Also " * depth + "draw 1 card", "Again " * 15 + "draw 1 card", "Draw 1 card. " * 80):
        assert [found.code for found in errors(rules(text, again))] == ["limit"]


def test_any_jumble_of_words_is_played_or_refused_with_a_message():
    stream = random.Random(1)
    words = "Gain 2 grain . , Draw card each other player When another builds ( ) [wood] and or - 🪵 ' |"
    joining = '"{effect a} and {effect b}": do a; do b'
    texts = [" ".join(stream.choices(words.split(), k=stream.randint(1, 9))) for _ in range(150)]
    items = "\n      ".join(f'c{at}: {{text: "{text}"}}' for at, text in enumerate(texts))
    assert {found.code for found in errors(rules("Draw 1 card", joining, items=items))} == {"unread-text"}


def test_a_sheet_gives_the_text_and_a_mistake_is_at_its_cell(folder):
    source = rules("")
    start, end = source.index("    items:\n"), source.index("\nstate:")
    write("g.yaml", f"{source[:start]}    items: {{from: {{file: c.csv, columns: {{text: Power}}}}}}{source[end:]}")
    write("c.csv", 'Name,Power\nPlain,\nMill,"Gain 2 [grain].\nDraw 1 card."\n')
    game = pickle.loads(pickle.dumps(charon.load("g.yaml")))
    assert scores(game) == [21, 0, 0]
    assert rules_of(game).kinds["card"].items[1].doc == "Gain 2 [grain].\nDraw 1 card."
    write("c.csv", "Name,Power\nPlain,\nMill,Gain 2 stone.\n")
    with pytest.raises(charon.RulesError, match=r"c\.csv:3:2: error: the text of `mill` cannot be read at `stone`"):
        charon.load("g.yaml")


def test_a_column_of_text_that_nothing_reads_stops_the_load(folder):
    source = rules("")
    start, end = source.index("    items:\n"), source.index("\nstate:")
    write("g.yaml", f"{source[:start]}    items: {{from: c.csv}}{source[end:]}")
    write("c.csv", "Name,Flavor text,Power\nMill,It turns and turns.,Gain 2 grain.\n")
    with pytest.raises(charon.RulesError, match=r"If `Power` holds `text`, write .*columns: \{text: Power\}"):
        charon.load("g.yaml")


def test_a_number_in_a_text_can_be_set(folder):
    write("g.yaml", rules("Gain 2 grain (1 each). Draw a card.", "a: {int: 1}"))
    game = charon.load("g.yaml", params={"mill.text.2": 4, "mill.text.1": 10})
    assert scores(game) == [104, 0, 0]
    assert rules_of(game).kinds["card"].items[1].text == "Gain 10 grain (1 each). Draw 4 card."
    assert scores(charon.load("g.yaml", params={"mill.text": "Gain 1 wood"})) == [1000, 0, 0]
    for params, message in [
        ({"mill.text.3": 1}, "`mill.text.1` for 2 or `mill.text.2` for 1"),
        ({"mill.text.1": "x"}, "takes a whole number"),
        ({"mill.text": "Fly"}, "cannot be read at `Fly`"),
    ]:
        with pytest.raises(ValueError, match=message):
            charon.load("g.yaml", params=params)


def test_a_variant_changes_a_text_and_a_meaning_and_adds_a_phrase(folder):
    write("g.yaml", rules("Gain 2 grain."))
    variant = """
    extends: g.yaml
    phrases:
      Draw {int n} card(s): owner.drawn += 2 * n
    add:
      phrases:
        Draw {int n} card(s) blindly: owner.drawn += 100 * n
    kinds: {card: {items: {mill: {text: Draw 1 card. Draw 1 card blindly.}}}}
    """
    assert scores(charon.load(write("v.yaml", variant))) == [102, 0, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("When anyone scores, they gain 1 grain and you draw 1 card.", [1, 10, 0]),
        ("When anyone scores, each other player they gain 1 grain.", [0, 10, 10]),
    ],
)
def test_they_are_the_player_whom_the_sentence_named(text, expected):
    phrases = """
        They {effect e}: do e for they
        "{effect a} and you {effect b}": do a; do b for you
        When anyone scores, {effect e}: {effects: {"after score(they)": do e}}
    """
    whole = rules(text, phrases).replace("result:", "  score(p2)\nprocedures: {score(player p): skip}\nresult:")
    assert scores(game_of(whole)) == expected
    assert [found.code for found in errors(rules("They gain 1 grain.", "They {effect e}: do e for they"))] == [
        "unknown-name"
    ]
