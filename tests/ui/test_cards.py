"""Changing cards on the workbench, and where each change is saved."""

from pathlib import Path

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect
from support import completed, write

import charon
from charon._api import rules_of
from charon._base.diagnostics import UsageError
from charon._ui.workbench.cards.listing import Listing
from charon._ui.workbench.row_edits import Card
from charon._ui.workbench.saving import save
from charon._ui.workbench.workspace import LaunchOptions, Workspace
from charon._ui.workbench.yaml_edit import with_value, without_key

SHEET_GAME = """
    kinds:
      good: {items: [reed, slate]}
      card:
        fields: {cost: bag of good, points: int, fast: bool}
        items:
          from: SHEET  # the list
    state: {player: {coins: int, hand: bag of card}}
    play: |
      p1 chooses:
        take(c in card): add c to p1.hand
    result: {score: sum(c.points for c in player.hand)}
"""
BOATS = 'Name,Qty,Cost,Points,Fast,doc\nSkiff,7,2R,1,x,"Small, light"\nPunt,3,1R 1S,2,,\nBarge,2,3S,4,,Slow\n'


def sheet_game(data, name="cards.csv", source=None):
    if data is not None:
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return write("game.yaml", completed(SHEET_GAME.replace("SHEET", source or name)))


def workbook(points=1):
    book = Workbook()
    for row in (["Name", "Qty", "Cost", "Points", "Fast"], ["Skiff", 7, "2R", points, "x"], ["Punt", 3, "1S", 2, None]):
        book.active.append(row)
    book.save("cards.xlsx")


class Bench:
    """The workbench without its server."""

    def __init__(self, path="game.yaml"):
        self.workspace = Workspace(LaunchOptions(Path(path), [], [], None, None, None, None, {}))
        self.read()

    def read(self):
        self.workspace.folder.sync_with_disk()
        return self.workspace.read()

    def set(self, name, key, value, kind="card"):
        self.workspace.set_card_value(Card(kind, name), key, value)
        self.read()
        return self

    def add(self, label):
        self.workspace.cards.add("card", label)
        self.read()
        return self

    def save(self):
        message, _ = save(self.workspace)
        self.read()
        return message

    def listing(self):
        self.read()
        return Listing(self.workspace.cards, self.workspace.params, self.workspace.diagnostics).data()

    def card(self, name):
        return next(card for kind in self.listing()["kinds"] for card in kind["cards"] if card["name"] == name)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: {x:   1, y: 2}  # note\n", "a: {x:   -5, y: 2}  # note\n"),
        ("a: { y: 2 }\n", "a: { y: 2, x: -5 }\n"),
        ("a: {}\n", "a: {x: -5}\n"),
        ("a:  # note\nb: 1\n", "a: {x: -5}  # note\nb: 1\n"),
        ("a:\n    y: |\n      text\n\n# b\nb: 1\n", "a:\n    y: |\n      text\n    x: -5\n\n# b\nb: 1\n"),
        ("a:\n  x: >\n    long\n    text\n\nb: 1\n", "a:\n  x: -5\n\nb: 1\n"),
        ("a:\n  x:\n    - 1\n    - 2\n  # y\n  y: 1", "a:\n  x: -5\n  # y\n  y: 1"),
        ("a: [w, x, y]\n", "a: {w, x: -5, y}\n"),
        ("a:\n- w  # first\n- x\n", "a:\n  w:  # first\n  x: -5\n"),
        ("b: &b {x: 1}\na: *b\n", "b: &b {x: 1}\na: {<<: *b, x: -5}\n"),
        ("b: &b {x: 1}\na: {<<: *b}\n", "b: &b {x: 1}\na: {<<: *b, x: -5}\n"),
        ("b: &b 1\na: {x: *b, y: 2}\n", "b: &b 1\na: {x: -5, y: 2}\n"),
        ("b: 🎲 é\na: {x: 1}", "b: 🎲 é\na: {x: -5}"),
        ("b: 1", "b: 1\na: {x: -5}"),
    ],
)
def test_a_value_is_set_in_yaml_and_nothing_else_changes(before, after):
    assert with_value(before, ["a", "x"], "-5") == after


@pytest.mark.parametrize("text", ["a: {y: 1}\n", "a:\n  y: 1  # note\nb: 2\n", "b: 2\n"])
def test_a_key_that_was_added_is_deleted_without_a_trace(text):
    assert without_key(with_value(text, ["a", "x"], "5"), ["a", "x"], keeps=0) == text


@pytest.mark.parametrize(
    ("encoding", "spelling"),
    [
        ("utf-8", lambda text: text),
        ("utf-8-sig", lambda text: text.replace("\n", "\r\n")),
        ("utf-16", lambda text: text.replace("\n", "\r\n", 2).rstrip()),
        ("cp1252", lambda text: "sep=;\n" + text.replace(",", ";")),
        ("utf-8", lambda text: "My boats\n\n" + text.replace("é", "e\u0301").replace("\n", "\r")),
        ("utf-8", lambda text: text.replace("Small, light", 'Two\nlines, ""quoted""').replace(",1R", ", 1R")),
        ("utf-8", lambda text: text.replace("Punt,3", '"Punt","3"').replace("Punt,9", '"Punt","9"')),
    ],
)
def test_a_change_goes_into_its_cell_and_every_other_byte_stays(encoding, spelling, folder):
    text = BOATS.replace("Slow", "Café")
    rules = sheet_game(spelling(text).encode(encoding), source="{file: cards.csv, encoding: windows-1252}").read_text()
    bench = Bench().set("punt", "copies", "9").set("barge", "points", "-6").set("punt", "fast", "true")
    assert Path("cards.csv").read_bytes() == spelling(text).encode(encoding)
    assert bench.save() == "Saved cards.csv."
    edited = text.replace("Punt,3", "Punt,9").replace(",4,", ",-6,").replace("1S,2,,", "1S,2,x,")
    assert Path("cards.csv").read_bytes() == spelling(edited).encode(encoding)
    assert Path("game.yaml").read_text() == rules


def test_text_stays_text_and_a_bag_goes_into_one_cell_or_one_for_each_entry(folder):
    sheet_game(BOATS)
    Bench().set("punt", "doc", '=1+1, "so"\nthere').set("skiff", "cost", {"reed": "1", "slate": "2"}).save()
    assert Path("cards.csv").read_text() == BOATS.replace("2,,\n", '2,,"\'=1+1, ""so""\nthere"\n').replace(
        "2R", '"1 reed, 2 slate"'
    )
    sheet_game("Name,Reed,Slate,Points,Fast\nSkiff,2.0,,1,\nPunt,1,1,2,\n")
    Bench().set("skiff", "cost", {"reed": "2", "slate": "3"}).set("punt", "cost", {"slate": "1"}).save()
    assert Path("cards.csv").read_text() == "Name,Reed,Slate,Points,Fast\nSkiff,2.0,3,1,\nPunt,,1,2,\n"


def test_a_new_card_is_a_new_row_and_a_total_that_no_longer_adds_up_is_no_card(cli):
    sheet_game(BOATS + "Total,12,,,,\n")
    assert Bench().add("Tall Ship").set("tall_ship", "points", "7").save() == "Saved cards.csv and game.yaml."
    assert Path("cards.csv").read_text() == BOATS + "Tall Ship,1,,7,,\nTotal,12,,,,\n"
    assert "from: {file: cards.csv, skip: [Total]}  # the list" in Path("game.yaml").read_text()
    assert cli("export", "game.yaml", "card").out.splitlines()[-1].startswith("tall_ship,Tall Ship,0,0,7,false,1")


def test_a_value_with_no_column_goes_into_the_rules_and_undoing_leaves_nothing(folder):
    rules = sheet_game("Name,Cost,Points,Fast\nSkiff,2R,1,\nPunt,1S,2,\n").read_text()
    bench = Bench().set("punt", "copies", "4").set("punt", "points", "5").add("Raft")
    assert bench.card("punt")["values"]["copies"] == {"value": "4", "saved": "1", "file": "game.yaml"}
    assert bench.card("punt")["values"]["points"] == {"value": "5", "saved": "2", "file": "cards.csv"}
    bench.workspace.cards.discard(Card("card", "raft"))
    assert bench.set("punt", "copies", "1").set("punt", "points", "2").workspace.unsaved_names == []
    bench.set("punt", "copies", "4").save()
    assert Path("game.yaml").read_text() == rules.replace("list\n", "list\n      punt: {copies: 4}\n")


def test_an_unsaved_change_follows_its_row_and_is_raised_if_its_cell_changes(folder):
    sheet_game(BOATS)
    bench = Bench().set("punt", "points", "5").set("barge", "points", "6")
    head, skiff, punt, barge = BOATS.splitlines(keepends=True)
    Path("cards.csv").write_text(sorted_ := head + barge + punt.replace(",2,", ",3,") + skiff)
    assert bench.card("punt")["values"]["points"]["has_sheet_changed"]
    with pytest.raises(UsageError, match="changed for punt too"):
        bench.save()
    bench.set("punt", "points", "3").save()
    assert Path("cards.csv").read_text() == sorted_.replace(",4,", ",6,")

    bench.set("punt", "points", "8")
    Path("cards.csv").write_text(head + skiff + barge)
    assert bench.listing()["misfits"] == [{"kind": "card", "name": "punt", "values": {"points": "8"}}]
    with pytest.raises(UsageError, match="changed for punt too"):
        bench.save()


@pytest.mark.parametrize("choice", ["5", "3"])
def test_a_workbook_is_never_written_and_a_later_change_of_the_cell_is_raised(choice, cli):
    workbook()
    sheet_game(None, "cards.xlsx")
    data = Path("cards.xlsx").read_bytes()
    bench = Bench().set("skiff", "points", "5").add("Raft")
    assert bench.save() == "Saved game.yaml." and Path("cards.xlsx").read_bytes() == data
    assert "skiff: {points: 5, sheet_had: {points: 1}}" in Path("game.yaml").read_text()
    marks = {"value": "5", "in_sheet": "1", "has_sheet_changed": False, "file": "game.yaml"}
    assert bench.card("skiff")["values"]["points"] == marks
    exported = cli("export", "game.yaml", "card").out
    assert "skiff,Skiff,2,0,5," in exported and "raft,Raft," in exported

    workbook(points=3)
    ran = cli("print", "game.yaml", "--output", "kit.pdf")
    assert ran.status and "`points` of `skiff` has changed from `1` to `3`" in ran.out + ran.err
    bench = Bench()
    assert bench.card("skiff")["values"]["points"] == marks | {"in_sheet": "3", "has_sheet_changed": True}
    bench.set("skiff", "points", choice).save()
    assert f"skiff,Skiff,2,0,{choice}," in cli("export", "game.yaml", "card").out
    assert ("skiff:" in Path("game.yaml").read_text()) == (choice == "5")


def test_a_rule_file_keeps_its_bytes_and_an_included_one_takes_its_own_cards(folder):
    write("game.yaml", completed("include: [cards.yaml]\nplay: p1.coins = mill.points"))
    cards = "\ufeffkinds:\r\n  card:\n    fields: {points: int}\r\n    items:\r\n      mill: {points: 3}  # good\r\n"
    Path("cards.yaml").write_bytes(cards.encode())
    assert Bench().set("mill", "points", "4").add("oven").save() == "Saved cards.yaml."
    assert Path("cards.yaml").read_bytes() == (cards.replace("3", "4") + "      oven: {points: 0}\r\n").encode()


def test_a_variant_takes_the_changes_to_a_bundled_games_cards(cli):
    write("game.yaml", "extends: charon\n")
    bench = Bench().set("depot_a", "cost", {"blue": "2"}).set("depot", "points", "4", "building").add("Extra")
    assert bench.set("extra", "copies", "2").save() == "Saved game.yaml."
    changes = cli("diff", "charon", "game.yaml").out.splitlines()
    assert [line.split(":")[0] for line in changes] == ["depot's points", "depot_a's cost", "new card extra"]


def test_a_change_that_would_reach_another_card_or_does_not_fit_is_refused(folder):
    cards = "kinds: {card: {fields: {points: int}, items: {mill: &m {points: 3}, oven: *m}}}"
    write("game.yaml", completed(cards))
    bench = Bench()
    for value, message in (("4", "without changing something else"), ("many", "whole number"), ([], "no value")):
        with pytest.raises(UsageError, match=message):
            bench.set("mill", "points", value)
    assert bench.workspace.unsaved_names == []
    assert bench.set("oven", "points", "4").read().rules.kinds["card"].fields["points"].values == [3, 4]


TEXTS = """
    phrases:
      Gain {int n} coin(s): owner.coins += n
    kinds:
      card:
        text_runs: on played
        items: ITEMS
    state: {player: {coins: int, hand: bag of card}}
    play: |
      p1 chooses:
        take(c in card): trigger played on c for p1
    result: {score: player.coins}
"""


@pytest.mark.parametrize("items", ["{from: cards.csv}", "{mill: {text: Gain 2 coins.}, oven: {text: Gain 1 coin.}}"])
def test_a_cards_text_is_its_rule_and_its_mistakes_are_shown_on_it(items, folder):
    write("cards.csv", "Name,Text\nMill,Gain 2 coins.\nOven,Gain 1 coin.\n")
    write("game.yaml", completed(TEXTS.replace("ITEMS", items)))
    bench = Bench().set("mill", "text", "Gian 3 coins.")
    assert [one["key"] for one in bench.card("mill")["mistakes"]] == ["text"] and not bench.card("oven")["mistakes"]
    assert bench.card("mill")["values"]["text"]["value"] == "Gian 3 coins."
    bench.set("mill", "text", "Gain 3 coins.").workspace.set({"oven.text.1": "5"})
    bench.read()
    assert bench.save().startswith("Saved") and bench.workspace.params == {}
    for move, score in (("take mill", 3), ("take oven", 5)):
        (state := charon.load("game.yaml").start(1)).apply(move)
        assert state.result.scores[0] == score


def test_a_variant_can_be_saved_again_unless_it_was_changed_elsewhere(folder):
    sheet_game(BOATS)
    bench = Bench()
    for points in ("5", "6"):
        bench.workspace.save_variant("mine", bench.set("punt", "points", points).read())
        assert f"points: {points}" in Path("mine.yaml").read_text()
    write("mine.yaml", Path("mine.yaml").read_text() + "# by hand\n")
    with pytest.raises(UsageError, match="already exists"):
        bench.workspace.save_variant("mine", bench.read())


@pytest.mark.long
def test_cards_are_found_changed_and_saved_by_keyboard_across_a_restart(page, serve, cli):
    sheet_game(BOATS)
    page.goto((client := serve("game.yaml")).address)
    page.click("button[data-tab=cards]")
    page.locator("#card-search").press_sequentially("slow")
    expect(page.locator("#card-list button")).to_have_count(1)
    page.click("#card-list button")
    page.locator("[name=points]").select_text()
    page.keyboard.type("12", delay=400)
    page.click("[name=doc]")
    page.keyboard.type(" but sure, they say", delay=60)
    expect(page.locator("#card-form .card")).to_contain_text("Slow but sure, they say")
    client.process.kill()
    client.process.wait()
    assert serve("game.yaml").state()["unsaved"] == ["cards.csv"]
    page.click("#add-card")
    page.keyboard.type("Raft\n")
    expect(page.locator("#card-form h2")).to_have_text("Raft")
    page.click("[name='cost.reed']")
    page.keyboard.type("2")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator("#unsaved")).to_have_text("All is saved.")
    saved = BOATS.replace("4,,Slow", '12,,"Slow but sure, they say"') + "Raft,1,2R,0,,\n"
    assert Path("cards.csv").read_text() == saved
    assert rules_of(charon.load("game.yaml")).kinds["card"].fields["points"].values == [1, 2, 12, 0]
    printed = cli("print", "game.yaml", "--output", "kit.pdf", "--format", "json").json
    assert sum(card["copies"] for card in printed["cards"]) == 13
