"""The workbench in a real Chromium: no work is lost, and no hand is shown to the wrong person."""

import json
import re
from pathlib import Path

import pytest
from browsers import editor_text, open_rules, type_at_the_end
from playwright.sync_api import expect
from support import write

from charon._tools.web.merging import merged

RULES = "extends: pig\nname: Mine\ndoc: Plain.\n"


@pytest.fixture
def game(folder):
    return write("game.yaml", RULES)


@pytest.fixture
def editing(page, serve, game):
    page.goto((client := serve(game)).address)
    open_rules(page)
    return client


def holds(page, text):
    page.wait_for_function("text => ace.edit('editor').getValue().includes(text)", arg=text)


@pytest.mark.long
def test_a_save_elsewhere_just_as_one_starts_typing_is_a_conflict_and_both_can_be_kept(page, editing, game):
    page.route("**/text?*", lambda route: route.abort())  # so that the page has not heard of it yet
    write(game, RULES.replace("Mine", "Theirs"))
    editing.state(lambda state: state["files"][0]["revision"])
    type_at_the_end(page, "params: {goal: 7}\n")
    page.keyboard.press("Control+s")
    editing.state(lambda state: "nothing was saved" in state["notice"]["text"])
    page.unroute("**/text?*")
    expect(page.locator("#conflict")).to_contain_text(re.compile("name: Mine.*name: Theirs.*goal: 7", re.S))
    assert "Theirs" in game.read_text() and "goal" not in game.read_text()
    page.click("text=Keep both")
    holds(page, "Theirs")
    page.click("#save")
    expect(page.locator("#notice")).to_have_text("Saved game.yaml.")
    assert game.read_text() == editor_text(page) == RULES.replace("Mine", "Theirs") + "params: {goal: 7}\n"


@pytest.mark.long
def test_a_second_tab_follows_and_a_stale_one_overwrites_nothing(page, new_page, editing, game):
    (other := new_page()).goto(editing.address)
    open_rules(other)
    type_at_the_end(page, "# one\n")
    holds(other, "# one")
    other.route("**/text?*", lambda route: route.abort())
    type_at_the_end(page, "# two\n")
    page.keyboard.press("Control+s")
    expect(page.locator("#notice")).to_have_text("Saved game.yaml.")
    type_at_the_end(other, "# three\n")
    other.keyboard.press("Control+s")
    expect(page.locator("#conflict")).to_contain_text(re.compile("# three.*# two", re.S))
    assert game.read_text().endswith("# two\n")


@pytest.mark.long
def test_an_outside_change_is_noticed_at_once_and_undo_survives_dropping_ones_own(page, editing, game):
    type_at_the_end(page, "params: {goal: 7}\n")
    editing.state(lambda state: state["files"][0]["unsaved"])
    write(game, RULES + "params: {move_limit: 9}\n")
    expect(page.locator("#conflict")).to_contain_text("changed on disk")
    assert editing.do("save_variant", name="undoing")["notice"]["is_problem"] and not Path("undoing.yaml").exists()
    page.click("text=Keep theirs")
    holds(page, "move_limit")
    page.evaluate("ace.edit('editor').undo()")
    holds(page, "goal: 7")
    page.click("#revert")
    holds(page, "move_limit")
    page.evaluate("ace.edit('editor').undo()")
    holds(page, "goal: 7")


@pytest.mark.long
def test_unsaved_text_the_parameters_and_the_game_survive_a_kill(page, serve, game):
    page.goto((client := serve(game, "--bots", "human,human")).address)
    for _ in range(3):
        client.move()
    client.do("back")
    client.do("set", name="goal", value="40")
    open_rules(page)
    type_at_the_end(page, "# before\n")
    before = client.state(lambda state: state["files"][0]["unsaved"])
    client.process.kill()
    client.process.wait()
    type_at_the_end(page, "# meanwhile\n")
    again = serve(game, "--bots", "human,human")
    assert again.address == client.address
    after = again.state(lambda state: "meanwhile" in again.request("text?file=game.yaml")[1])
    assert (after["table"], after["params"]) == (before["table"], before["params"]) and after["table"]["moves_ahead"]
    assert editor_text(page) == RULES + "# before\n# meanwhile\n" and not after["files"][0]["conflict"]


def test_a_file_that_was_saved_while_the_server_was_down_is_a_conflict(serve, game):
    (client := serve(game)).do("edit", file="game.yaml", text=RULES + "# mine\n")
    client.process.kill()
    client.process.wait()
    write(game, RULES + "# theirs\n")
    (part,) = serve(game).state()["files"][0]["conflict"]["parts"]
    assert (part["yours"], part["theirs"]) == ("# mine", "# theirs")


def test_closing_the_tab_or_starting_again_asks_first(page, editing):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    editing.move()
    expect(page.locator("#count")).not_to_have_text("move 0")
    page.click("#new")
    page.click("#setup .primary")
    assert asked == ["confirm"] and editing.state()["table"]["moves_made"]
    page.keyboard.press("Escape")
    type_at_the_end(page, "# unsaved\n")
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)


@pytest.mark.long
def test_parameters_keep_their_values_and_the_later_moves(page, serve):
    write("game.yaml", text := "extends: connect_four\nadd: {params: {spare: 1}}\n")
    page.goto((client := serve("game.yaml", "--bots", "human,human", "--set", "spare=5")).address)
    for _ in range(3):
        client.move()
    client.do("back")
    page.click("[data-tab=params]")
    page.fill("input[name=rows]", "7")
    page.keyboard.press("Tab")
    client.state(lambda state: state["params"][1]["value"] == 7)
    expect(page.locator("#params button:visible")).to_have_count(2)
    page.keyboard.type("3")
    page.keyboard.press("Enter")
    state = client.state(lambda state: state["params"][2]["is_set"])
    assert [row["value"] for row in state["params"]] == [7, 7, 3, 5] and state["table"]["moves_ahead"] == 1
    state = client.do("edit", file="game.yaml", text="extends: connect_four\n")
    assert [row["value"] for row in state["params"]] == [7, 7, 3] and "spare" in state["notice"]["text"]
    assert client.do("edit", file="game.yaml", text=text)["params"][3]["value"] == 5


@pytest.mark.long
def test_a_game_is_saved_whole_with_edited_bundled_rules_and_opens_again(page, serve, cli):
    page.goto((client := serve("connect_four", "--bots", "human,human")).address)
    name = client.state()["files"][0]["name"]
    text = client.request(f"text?file={name}")[1]
    edited = json.loads(text)["text"].replace("to_win: {default: 4,", "to_win: {default: 5,") + "# five is slower\n"
    client.do(
        "edit", file=name, text=edited.replace("name: Connect Four", "name: Five").replace("Four in a", "Five in a")
    )
    for _ in range(3):
        client.move()
    client.do("back")
    assert "mine_rules.yaml" in client.do("save_game", name="mine")["notice"]["text"]
    assert all(
        words in Path("mine_rules.yaml").read_text() for words in ("# five is slower", "name: Five", "Five in a")
    )
    assert cli("replay", "mine.record").out.count("drop") == 3
    client.do("new_game", seats=["human", "random"])
    page.click("#new")
    page.click("#saved >> text=mine.record")
    expect(page.locator("#count")).to_have_text("move 3")


@pytest.mark.long
def test_a_broken_file_in_a_folder_is_served_so_that_it_can_be_mended(page, serve):
    write("mine/game.yaml", "extends: pig\nparams: {goal: 7")
    page.goto(serve("mine").address)
    expect(page.locator("#diagnostics")).to_contain_text("game.yaml, line 2")
    type_at_the_end(page, "}")
    expect(page.locator(".choice").first).to_be_visible()


@pytest.mark.long
def test_back_and_double_clicks_show_nobody_the_wrong_hand(page, serve):
    page.goto((client := serve("kuhn_poker", "--bots", "human,human")).address)

    def settle(selector):
        page.wait_for_selector(selector)
        page.wait_for_timeout(700)
        return page.locator(selector).bounding_box()

    def click_twice(first, second):
        for count, selector in enumerate((first, second), 1):
            box = settle(selector) if count == 1 else page.wait_for_selector(selector).bounding_box()
            page.mouse.move(box["x"] + 9, box["y"] + 9)
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
        page.wait_for_timeout(300)
        return client.state()["table"]

    assert click_twice("#take-over", "[data-word=bet]")["moves_made"] == 0
    assert click_twice("[data-word=bet]", "#take-over")["hand_over"]
    page.click("#back")
    expect(page.locator("#prompt")).to_contain_text("Pass the screen to p1")
    assert page.locator(".card").count() == 0


@pytest.mark.parametrize(
    ("mine", "theirs", "both"),
    [
        ("A b c", "a b C", "A b C"),
        ("a c", "a b c d", "a c d"),
        ("a X c", "a X c", "a X c"),
        ("a X c", "a Y c", "a #_<<<_yours X #_===_theirs Y #_>>> c"),
        ("a b c X", "a b c Y", "a b c #_<<<_yours X #_===_theirs Y #_>>>"),
    ],
)
def test_two_texts_are_joined(mine, theirs, both):
    base, mine, theirs, both = (
        text.replace(" ", "\n").replace("_", " ") + "\n" for text in ("a b c", mine, theirs, both)
    )
    assert merged(base, mine, theirs) == both
