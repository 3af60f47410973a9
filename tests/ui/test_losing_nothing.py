"""The workbench in a real Chromium: no work is lost, and no hand is shown to the wrong person."""

import hashlib
import json
import os
import re
import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import completed, write
from support.browsers import (
    RELEASED,
    copy_released_folder,
    editor,
    editor_text,
    free_port,
    go_to_the_end_of,
    open_rules,
    type_at_the_end,
)

from charon._ui.workbench.merging import merged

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
    expect(editor(page)).to_have_value(re.compile(re.escape(text)))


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
    editor(page).press("ControlOrMeta+z")
    holds(page, "goal: 7")
    page.click("#revert")
    holds(page, "move_limit")
    editor(page).press("ControlOrMeta+z")
    holds(page, "goal: 7")


@pytest.mark.long
def test_unsaved_text_the_parameters_and_the_game_survive_a_kill(page, serve, game):
    page.goto((client := serve(game, "--bots", "human,human")).address)
    for _ in range(3):
        client.move()
    client.do("back")
    client.set("goal", "40")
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
    (client := serve(game)).edit("game.yaml", RULES + "# mine\n")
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
    state = client.edit("game.yaml", "extends: connect_four\n")
    assert [row["value"] for row in state["params"]] == [7, 7, 3] and "spare" in state["notice"]["text"]
    assert client.edit("game.yaml", text)["params"][3]["value"] == 5


@pytest.mark.long
def test_a_game_is_saved_whole_with_edited_bundled_rules_and_opens_again(page, serve, cli):
    page.goto((client := serve("connect_four", "--bots", "human,human")).address)
    name = client.state()["files"][0]["name"]
    text = client.request(f"text?file={name}")[1]
    edited = json.loads(text)["text"].replace("to_win: {default: 4,", "to_win: {default: 5,") + "# five is slower\n"
    client.edit(name, edited.replace("name: Connect Four", "name: Five").replace("Four in a", "Five in a"))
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


@pytest.fixture
def river(folder):
    """A game with parameters and cards, and some of its records."""
    copy_released_folder()
    return Path("river.yaml")


def values(client):
    return {row["name"]: str(row["value"]) for row in client.state()["params"] if row["is_set"]}


def save_as_windows_1252(path):
    path.write_bytes(data := RULES.replace("Mine", "Café").encode("cp1252"))
    return data


@pytest.mark.parametrize("when", ["before the start", "while open", "while there is unsaved text"])
def test_a_file_that_cannot_be_read_gets_the_message_of_check_and_is_never_written(when, serve, game, cli):
    if when == "before the start":
        save_as_windows_1252(game)
    client = serve(game)
    if "unsaved" in when:
        client.edit("game.yaml", RULES + "# mine\n")
    data = save_as_windows_1252(game)
    (found,) = client.state(lambda state: state["diagnostics"])["diagnostics"]
    assert found["message"] in cli("check", game).out and "extends: pig" in (text := client.text("game.yaml"))
    assert found["message"] in client.save("game.yaml", text)["notice"]["text"]
    assert game.read_bytes() == data
    write(game, mended := RULES.replace("Mine", "Café"))
    client.state(lambda state: not state["diagnostics"])
    client.do("resolve", file="game.yaml", keep="both")
    assert client.text("game.yaml") == mended + ("# mine\n" if "unsaved" in when else "")


def test_nor_is_one_that_is_too_large(serve, game):
    client = serve(write(game, text := RULES + "#" * 2_000_000))
    assert client.save("game.yaml", "")["notice"]["is_problem"] and game.read_text() == text


def test_save_claims_only_what_it_wrote(serve, river):
    before = river.read_text()
    client = serve(river, "--set", "rounds=1")
    assert "Nothing was written" in client.save("river.yaml")["notice"]["text"]
    client.do("set", values={"bonus": "2", "card.mill.points": "8"})
    assert client.save("river.yaml", before + "# more\n")["notice"]["text"] == "Saved river.yaml."
    assert river.read_text() == before.replace("bonus: 0", "bonus: 2").replace("points: 3", "points: 8") + "# more\n"
    assert values(client) == {"rounds": "1"}

    (client := serve("pig")).set("goal", "7")
    notice = client.do("save")["notice"]
    assert notice["is_problem"] and "changes to goal" in notice["text"] and "Saved" not in notice["text"]


def test_a_game_that_is_saved_under_an_unsaved_name_fits_the_saved_rules(serve, game, cli):
    (client := serve(game)).edit("game.yaml", RULES.replace("Mine", "Ours"))
    client.do("save_game", name="mine")
    assert cli("replay", "mine.record").err == ""


@pytest.mark.long
def test_changes_come_back_under_other_flags_and_ports_and_the_game_is_moved_aside(serve, river, cli):
    client = serve(river, "--bots", "human,human", "--set", "rounds=1")
    client.move("take lock")
    client.do("set", values={"bonus": "2", "card.mill.points": "8"})
    client.edit("river.yaml", (text := river.read_text() + "# mine\n"))
    client.stop()
    with socket.create_server(("127.0.0.1", client.parts.port)):
        client = serve(river, "--bots", "human,human", "--seed", 5)
    assert values(client) == {"bonus": "2", "card.mill.points": "8"} and client.text("river.yaml") == text
    assert "is now in river-old-1.record" in client.stop() and "take lock" in cli("replay", "river-old-1.record").out
    client = serve(river, "--set", "bonus=3", "--port", free_port())
    assert values(client) == {"bonus": "3", "card.mill.points": "8"} and client.text("river.yaml") == text
    assert "river-old-2.record" in client.stop() and "set bonus 2" in Path("river-old-2.record").read_text()


@pytest.mark.long
def test_the_work_of_two_workbenches_on_one_file_comes_back_in_the_next(serve, river):
    text = river.read_text()
    first, second = serve(river), serve(river, "--port", free_port())
    first.edit("river.yaml", f"# first\n{text}")
    second.edit("river.yaml", f"{text}# second\n")
    first.set("bonus", "2")
    second.set("card.mill.points", "8")
    first.stop()
    assert "Another workbench is running" in second.stop()
    (client := serve(river)).do("resolve", file="river.yaml", keep="both")
    assert client.text("river.yaml") == f"# first\n{text}# second\n"
    assert values(client) == {"bonus": "2", "card.mill.points": "8"}
    client.do("revert", file="river.yaml")
    client.stop()
    assert not serve(river).state()["files"][0]["conflict"]


@pytest.mark.long
def test_a_game_waits_through_a_start_with_broken_rules(serve, game):
    (client := serve(game, "--bots", "human,human")).move()
    client.stop()
    write(game, "extends: [")
    serve(game, "--bots", "human,human").stop()
    client = serve(game, "--bots", "human,human")
    write(game, RULES)
    assert client.state(lambda state: state["has_game"])["table"]["moves_made"] == 1


def test_a_restart_serves_the_game_that_was_named_and_opening_another_drops_no_value(serve, river):
    (client := serve("pig")).set("goal", "7")
    state = client.do("open_game", name="play.record")
    assert state["title"] == "River" and "pig-old-1.record" in state["notice"]["text"]
    client.move("take lock")
    client.stop()
    client = serve("pig")
    assert client.state()["title"] == "Pig" and "p2 take lock" in Path("river-old-1.record").read_text()
    client.do("open_game", name="pig-old-1.record")
    assert values(client) == {"goal": "7"}


def test_a_record_that_is_served_goes_on_after_a_restart_with_its_notes(serve, river):
    (client := serve("river.record")).set("bonus", "2")
    client.do("back")
    client.stop()
    table = (client := serve("river.record")).state()["table"]
    assert (table["moves_ahead"], len(table["notes"]), values(client)) == (1, 1, {"bonus": "2"})


@pytest.mark.parametrize("variable", ["XDG_STATE_HOME", "LOCALAPPDATA"])
def test_the_unsaved_work_of_the_last_release_comes_back(variable, serve, river, folder, tmp_path, monkeypatch):
    """With LOCALAPPDATA on Linux, that release kept it in another folder than today's, as it did on macOS."""
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(variable, str(tmp_path / "old"))
    key = hashlib.sha256(os.fsencode(f"{river.resolve()}\n{folder.resolve()}")).hexdigest()[:20]
    for path in (RELEASED / "workbench").iterdir():
        text = path.read_text().replace("FOLDER", folder.resolve().as_posix())
        write(tmp_path / "old/charon/workbench" / path.name.replace("KEY", key), text)
    client = serve(river, "--bots", "human,human", "--seed", 7, "--port", free_port())
    assert client.parts.path.strip("/") == json.loads((RELEASED / "workbench/KEY-0.json").read_text())["token"]
    assert client.do("resolve", file="river.yaml", keep="both")["table"]["moves_made"] == 2
    both = river.read_text().replace("River", "Wide River") + "# typed in a second workbench\n"
    assert client.text("river.yaml") == both and values(client) == {"bonus": "2", "card.ferry.points": "6"}


def test_it_does_not_start_where_it_cannot_keep_unsaved_work(cli, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(write("a_file", "").resolve()))
    ran = cli("serve", "pig", "--no-browser")
    assert ran.status == 2 and "Set XDG_STATE_HOME" in ran.err


def test_an_editor_that_empties_the_file_before_it_writes_makes_one_conflict(serve, game):
    (client := serve(game)).edit("game.yaml", RULES + "# mine\n")
    write(game, "")
    version = client.state(lambda state: state["files"][0]["conflict"])["version"]
    write(game, theirs := RULES.replace("Plain", "Theirs"))
    client.state(lambda state: state["version"] > version)
    assert not client.do("resolve", file="game.yaml", keep="both")["files"][0]["conflict"]
    assert client.text("game.yaml") == theirs + "# mine\n"


def test_take_back_after_a_move_on_which_the_rules_failed_keeps_the_others(serve):
    options = "\n      safe: p1.coins += 1\n      risky: p1.coins += 6 / (p1.coins - p1.coins)"
    client = serve(write("game.yaml", completed(f"play: |\n  repeat 3:\n    p1 chooses:{options}")))
    client.move("safe")
    assert client.move("risky")["table"]["mistakes"]
    table = client.do("take_back")["table"]
    assert (table["moves_made"], table["mistakes"]) == (1, [])


@pytest.mark.long
def test_edits_in_the_page_and_outside_while_the_server_is_down_merge_cleanly(page, serve, editing, game):
    editing.stop()
    go_to_the_end_of(page, "name: Mine")
    page.keyboard.type(" 2")
    write(game, RULES.replace("Plain", "Theirs"))
    serve(game)
    page.click("text=Keep both")
    holds(page, "Theirs")
    assert editor_text(page) == "extends: pig\nname: Mine 2\ndoc: Theirs.\n"


@pytest.mark.long
def test_enter_ends_a_line_and_only_tab_takes_a_suggestion(page, serve, river):
    page.goto(serve(river).address)
    open_rules(page)
    go_to_the_end_of(page, "\n".join(river.read_text().split("\n")[:26]))
    suggestions = page.locator("#suggestions")
    page.keyboard.type("\nlet a = 1")
    expect(suggestions).to_be_hidden()
    for key in ("Enter", "Shift+Enter"):
        page.keyboard.type("\nlet a = round")
        expect(suggestions).to_be_visible()
        page.keyboard.press(key)
    page.keyboard.type("let a = bon")
    expect(suggestions).to_be_visible()
    page.keyboard.press("Tab")
    typed = [line.strip() for line in editor_text(page).splitlines() if "let" in line]
    assert typed == ["let a = 1", "let a = round", "let a = round", "let a = bonus"]


HANDS = """
kinds: {card: {fields: {cost: int}, items: {anvil: {cost: 1}, brick: {cost: 2}, clock: {cost: 3}, drum: {cost: 4}}}}
state:
  game: {deck: {type: bag of card, start: card, seen_by: nobody}, pile: {type: bag of card, seen_by: nobody}}
  player: {coins: int, hand: {type: bag of card, seen_by: owner}}
play: |
  for p in players:
    repeat 2:
      draw c from deck
      add c to p.hand
  for p in players:
    p chooses:
      offer(secret c in p.hand): move c from p.hand to pile
"""
CARDS = re.compile("anvil|brick|clock|drum", re.I)


@pytest.mark.long
@pytest.mark.parametrize("way", ["a double click", "its form, and a move in another tab"])
def test_no_cards_form_outlasts_a_hand_over(way, page, serve):
    (client := serve(write("game.yaml", completed(HANDS)), "--bots", "human,human")).do("take_over")
    page.goto(client.address)
    card = page.locator(".card.target").first
    if way == "a double click":
        card.dblclick()
    else:
        page.click("button[data-tab=cards]")
        page.click("[data-card=anvil]")
        expect(page.locator("#card-form")).to_contain_text(CARDS)
        client.move()
    expect(page.locator("#prompt")).to_contain_text("Pass the screen to p2")
    expect(page.locator("#card-list [aria-current=true]")).to_have_count(0)
    assert not CARDS.search(json.dumps(client.state()) + page.inner_html("#card-form") + page.inner_text("#table"))


def test_two_texts_whose_base_is_unknown_have_their_common_lines_once():
    assert merged("", "a\nX\nc\n", "a\nY\nc\n") == "a\n# <<< yours\nX\n# === theirs\nY\n# >>>\nc\n"


@pytest.mark.parametrize(
    ("mine", "theirs", "both"),
    [
        ("A b c", "a b C", "A b C"),
        ("a c", "a b c d", "a c d"),
        ("a X c", "a X c", "a X c"),
        ("A b c", "a B c", "A B c"),
        ("a b c d", "a b C", "a b C d"),
        ("a c", "a b C", "a C"),
        ("a X c", "a Y c", "a #_<<<_yours X #_===_theirs Y #_>>> c"),
        ("a b c X", "a b c Y", "a b c #_<<<_yours X #_===_theirs Y #_>>>"),
    ],
)
def test_two_texts_are_joined(mine, theirs, both):
    base, mine, theirs, both = (
        text.replace(" ", "\n").replace("_", " ") + "\n" for text in ("a b c", mine, theirs, both)
    )
    assert merged(base, mine, theirs) == both
