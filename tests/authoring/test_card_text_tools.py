"""What the commands and the editors make of card text."""

import csv
import io
from pathlib import Path

import pytest
from support import write

import charon
from charon._api import rules_of
from charon._authoring.variants.variant_of import variant_text
from charon._base.diagnostics import marked_in_cell
from charon._compiler.checked import checked, examine
from charon._source.merge.files import Files
from charon._ui.lsp.analysis import Analysis, Location, in_cell, reference_among
from charon._ui.lsp.completion import Completer
from charon._ui.render.text.log import log_lines
from charon._ui.workbench.why import why, why_not

GAME = """
players: 2
include: [phrases/en]
phrases:
  Gain {int n} {good g}: add n of g to owner.goods
  When another player builds, {effect e}: {effects: {after build: if mover != owner then do e}}
  You can sell {int n} {good g}: {moves: {turn: "sell if owner.goods[g] >= n: remove n of g from owner.goods"}}
kinds:
  good: {items: {grain: {forms: corn}, wood: {}}}
  card:
    text_runs: on played
    held_by: "[p for p in players where self in p.built]"
    items:
      barn: {text: Gain 1 wood.}
      from: cards.csv
state: {player: {goods: bag of good, built: set of card}}
play: |
  for p in [p1, p2, p1]:
    p chooses as turn:
      build(c in card - p.built): add c to p.built; trigger played on c for p
result: {score: count(player.goods)}
"""
CARDS = """Name,Text,Doc
Mill,"Gain 2 grain.
When another player builds, gain a wood.",It turns.
Shop,You can sell 9 grain.,
"""


@pytest.fixture(autouse=True)
def game(folder):
    write("g.yaml", GAME)
    write("cards.csv", CARDS)


def test_the_log_and_why_quote_the_sentence():
    state = charon.load("g.yaml").start(1)
    for move in ("build mill", "build shop"):
        state.apply(move)
    lines, _ = log_lines(state, None)
    quoting = [at for at, line in enumerate(lines) if "works for" in line.text]
    assert [lines[at].text for at in quoting] == [
        'Mill works for p1: "Gain 2 grain."',
        'Mill works for p1: "When another player builds, gain a wood."',
    ]
    reason = why(state, None, lines[quoting[0] + 1])["reasons"][0]
    assert (reason["text"], reason["file"], reason["line"]) == ('Mill says: "Gain 2 grain."', "cards.csv", 2)


@pytest.mark.parametrize(
    ("text", "is_told"),
    [
        ("When another player builds, if you have 2 wood, gain 1 grain.", False),
        ("When another player builds, if you have 0 wood, gain 1 grain.", True),
        ("When another player builds, gain 1 grain 0 times.", False),
        ("When another player builds, you may pay 1 wood to gain 1 grain.", False),
        ("When another player builds, you may gain 1 grain.", True),
        ("When another player builds, once per game, if you have 2 wood, gain 1 grain.", False),
        ("When another player builds, grab.", True),
    ],
)
@pytest.mark.parametrize("viewer", [None, 1])
def test_the_log_names_a_card_only_if_it_does_or_asks_something(text, is_told, viewer):
    assert any("works for" in line for line in log_with(text, viewer)) == is_told


def test_whether_the_log_names_a_card_gives_no_secret_away():
    text = "When another player builds, if you have 0 wood, if you are lucky, wish."
    assert log_with(text, 1, is_lucky="true") == log_with(text, 1, is_lucky="false")
    assert any("works for" in line for line in log_with(text, 1))  # for all that this seat knows, it did
    assert log_with(text, None, is_lucky="true") != log_with(text, None, is_lucky="false")
    assert not any("works for" in line for line in log_with(text, None, is_lucky="false"))


def log_with(text, viewer, is_lucky="false"):
    phrases = """phrases:
  Pay {int n} {good g}: remove n of g from owner.goods
  Grab: deal 1 from mover.built to owner.built
  Wish: owner.wishes += 1
  you have {int n} {good g}: {bool: "owner.goods[g] >= n"}
  you are lucky: {bool: owner.is_lucky}"""
    secrets = f"is_lucky: {{type: bool, start: {is_lucky}, seen_by: owner}}, wishes: {{type: int, seen_by: owner}}"
    write("g.yaml", GAME.replace("phrases:", phrases).replace("{goods:", f"{{{secrets}, goods:"))
    write("cards.csv", f'Name,Text\nMill,"{text}"\nShop,\n')
    state = charon.load("g.yaml").start(1)
    for move in ("build mill", "build shop"):
        state.apply(move)
    return [line.text for line in log_lines(state, viewer)[0]]


def test_why_not_quotes_the_sentence_that_adds_a_move():
    state = charon.load("g.yaml").start(1)
    for move in ("build shop", "build barn"):
        state.apply(move)
    (row,) = (row for row in why_not(state) if row["option"] == "sell")
    assert row["parts"][0]["text"] == 'Shop says: "You can sell 9 grain."'


def test_coverage_lists_the_sentences_that_never_ran(cli):
    steps = "[build mill, expect count(p1.goods) == 2]"
    write("t.yaml", f"rules: g.yaml\ntests: {{one: {{steps: {steps}}}}}")
    ran = cli("test", "t.yaml", "--coverage")
    assert 'cards.csv:2: never ran: mill: "When another player builds, gain a wood."' in ran.out
    assert "and 1 of 4 sentences of card text" in ran.out and "en.yaml" not in ran.out
    missed = cli("test", "t.yaml", "--coverage", "--format", "json").json["coverage"]["never_ran"]
    assert [one["item"] for one in missed if "sentence" in one] == ["mill", "shop", "barn"]


def test_diff_shows_changed_text_and_phrases(cli):
    write("v.yaml", "extends: g.yaml\nphrases:\n  Gain {int n} {good g}: add 2 * n of g to owner.goods")
    assert cli("diff", "g.yaml", "v.yaml", "--set", "shop.text.1=3").out.splitlines() == [
        'shop\'s text: "You can sell 9 grain." → "You can sell 3 grain."',
        'phrase "Gain {int n} {good g}": add n of g to owner.goods → add 2 * n of g to owner.goods',
    ]


def test_export_writes_text_that_reads_back(cli):
    rows = list(csv.DictReader(io.StringIO(exported := cli("export", "g.yaml", "card").out)))
    assert (rows[1]["text"].splitlines()[0], rows[1]["doc"]) == ("Gain 2 grain.", "It turns.")
    before = rules_of(charon.load("g.yaml")).kinds["card"].items
    write("cards.csv", exported)
    write("g.yaml", GAME.replace("barn: {text: Gain 1 wood.}", ""))
    after = rules_of(charon.load("g.yaml")).kinds["card"].items
    assert [(item.text, item.doc) for item in after] == [(item.text, item.doc) for item in before]
    assert "grain,corn" in cli("export", "g.yaml", "good").out


def test_a_number_in_a_text_is_swept_and_written_as_a_variant(cli):
    swept = cli("compare", "g.yaml", "--sweep", "barn.text.1=1,50", "--games", 20, "--jobs", 1)
    assert swept.status == 0 and "barn.text.1=50" in swept.out
    base, tuned = (checked(Path("g.yaml"), params=params) for params in ({}, {"mill.text.2": 9}))
    write("tuned.yaml", variant_text(base, "g.yaml", tuned, [], "Tuned"))
    (line,) = cli("diff", "g.yaml", "tuned.yaml").out.splitlines()
    assert line.endswith('→ "Gain 2 grain. When another player builds, gain 9 wood."')


def test_a_variant_replaces_a_text_with_code():
    write("v.yaml", 'extends: g.yaml\nkinds: {card: {items: {mill: {text: "", effects: {on played: skip}}}}}')
    state = charon.load("v.yaml").start(1)
    for move in ("build mill", "build shop", "build barn"):
        state.apply(move)
    assert state.result.scores == [1, 0]


def test_a_command_says_how_many_cards_are_left_out(cli):
    write("cards.csv", CARDS + "Kite,Fly away.,\n")
    write("v.yaml", "extends: g.yaml\nkinds: {card: {unfinished: leave_out}}")
    ran = cli("run", "v.yaml", "--quiet")
    assert (ran.status, ran.err) == (0, "charon: 1 of the 4 items of `card` is unfinished, and left out of play.\n")


def test_new_writes_a_stub_for_each_shape_and_a_meaning_makes_it_work(cli):
    texts = ["Draw 1 card.", "Draw 2 cards. You may steal 1 [coin], if you like.", "Draw three cards.", ""]
    rows = "".join(
        f'Card {name},2,"{text}",A tale told at some length of {name}\n'
        for name, text in zip("abcd", texts, strict=True)
    )
    write("list.csv", f"Name,Points,Power,Flavor text\n{rows}")
    assert "Write the meaning of 2 lines under `phrases`" in cli("new", "made", "--cards", "list.csv").out
    text = Path("made/made.yaml").read_text()
    stubs = [line.partition("#")[0].strip() for line in text.partition("\nphrases:\n")[2].splitlines()[:2]]
    assert stubs == ["Draw {int n} card(s):", "Steal {int n} coin, if you like:"]
    assert [cli(*words).status for words in (["check", "--strict", "made"], ["test", "made"])] == [0, 0]
    meaning = "Draw {int n} card(s): deal min(n, count(deck)) from deck to owner.chest"
    write("made/made.yaml", text.replace("\n  Draw {int n} card(s):", f"\n  {meaning}"))
    state = charon.load("made/made.yaml").start(1, manual_chance=True)
    for step in ("card_a", "card_d", "take card_a", "card_b"):
        state.apply(step)
    assert state.snapshot()["players"][0]["chest"] == {"card_a": 1, "card_b": 1}


def completions(typed):
    checker = examine(Path("g.yaml"), (), {}, Files()).checker
    before = GAME.partition("      barn:")[0] + typed
    lines = before.split("\n")
    found = Completer(checker, Path("g.yaml").resolve(), lines, len(lines) - 1, len(lines[-1])).suggestions()
    return [one.label for one in found]


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("      barn: {text: Wh", "When another player builds,", "grain"),
        ("      barn:\n        text: Gain 2 gr", "grain", "gain"),
        ("      barn:\n        text: Gain 2 grain ", "and", "when another player builds,"),
        ("      barn:\n        text: |\n          Gain 2 grain.\n          You may ", "gain", "grain"),
        ("      barn:\n        text: 'Gain 2 grain. ", "Gain", "grain"),
    ],
)
def test_the_editors_complete_phrases(typed, wanted, unwanted):
    labels = completions(typed)
    assert wanted in labels and unwanted not in labels


def test_hover_gives_the_phrase_and_its_meaning():
    references = list(Analysis(examine(Path("g.yaml"), (), {}, Files()).checker, [], []).references())
    found = reference_among(references, Path("g.yaml").resolve(), 12, 20)
    assert (found.what, found.doc) == ("phrase Gain {int n} {good g}", "add n of g to owner.goods")


def test_an_unread_word_is_underlined_in_a_sheet_that_is_open_as_text():
    lines = (CARDS + 'Kite,"Gain 1 ""wood"". Gain 2 woood.",\n').splitlines()
    write("cards.csv", "\n".join(lines))
    (found,) = examine(Path("g.yaml"), (), {}, Files()).diagnostics
    place = in_cell(Location(Path("cards.csv"), found.line - 1, found.column - 1, 1), lines, *marked_in_cell(found))
    assert lines[place.line][place.column :][: place.width] == "woood"
