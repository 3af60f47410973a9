"""The workbench's server, and its page in a real Chromium."""

import json
import os
import re
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support import GAMES, completed, game_of, loaded, write
from support.browsers import click_at_random, editor

from charon._agents.specs import HUMAN, BotSpec
from charon._api import rules_of
from charon._source.merge.files import find
from charon._ui.workbench.match import WorkbenchMatch


def test_the_token_the_host_and_the_origin_are_checked(serve):
    client = serve("pig")
    assert client.parts.hostname == "127.0.0.1" and client.request("state")[0] == client.request("")[0] == 200
    assert [client.request("state", root=root)[0] for root in ("/", "/wrong/")] == [403, 403]
    assert client.request("state", Host="elsewhere.example")[0] == 403
    assert client.request("do/back", "{}", Origin="http://elsewhere.example")[0] == 403
    assert [client.request(*pair)[0] for pair in (("do/back", "[1"), ("do/close", "{}"), ("../server.py",))] == [
        400,
        400,
        404,
    ]


def test_a_save_keeps_the_files_permissions(serve):
    write("game.yaml", "extends: pig").chmod(0o600)
    mode, client = os.stat("game.yaml").st_mode, serve("game.yaml")
    client.edit("game.yaml", "extends: pig\nname: Mine")
    assert client.save("game.yaml")["notice"]["text"] == "Saved game.yaml."
    assert os.stat("game.yaml").st_mode == mode


def test_it_reads_and_writes_only_in_its_folder(serve):
    write("outside.yaml", "extends: pig\nname: hunter2")
    write("game/notes.yaml", "password: hunter2")
    write("game/game.yaml", "extends: pig")
    client = serve("game/game.yaml")
    for text in ("extends: ../outside.yaml", "extends: pig\ninclude: [notes.yaml]"):
        state = client.edit("game/game.yaml", text)
        assert state["diagnostics"] and "hunter2" not in json.dumps(state)
    assert [
        client.request(f"text?file={quote(name)}")[0] for name in ("outside.yaml", "game/notes.yaml", "game/game.yaml")
    ] == [404, 404, 200]
    client.edit("game/game.yaml", "extends: pig\nparams: {goal: 5}")
    assert client.do("save_variant", name="../escape")["notice"]["is_problem"] and not Path("escape.yaml").exists()
    assert client.do("save_variant", name="notes")["notice"]["is_problem"]
    bundled = state["files"][1]["name"]
    assert client.save(bundled, client.text(bundled) + "# mine\n")["notice"]["is_problem"]
    assert "# mine" not in find("pig").read_text()
    assert client.do("new_game", seats=["human", "mine.py:Bot"])["notice"]["is_problem"]


def test_a_save_never_overwrites_a_change_from_elsewhere_and_such_a_change_is_taken_up(serve):
    path = write("game.yaml", "extends: connect_four")
    client = serve(path, "--bots", "human,human")
    for move in ("drop 1", "drop 7", "drop 2"):
        client.move(move)
    write(path, "extends: connect_four\nparams: {columns: 5}")
    state = client.state(lambda state: state["files"][0]["revision"])
    assert state["table"]["moves_made"] == 1 and "up to move 1 of 3" in state["notice"]["text"]
    assert client.edit("game.yaml", "extends: connect_four\nname: Mine")["table"]["moves_made"] == 3
    write(path, "extends: connect_four\nname: Theirs")
    assert "changed on disk" in client.save("game.yaml")["notice"]["text"] and "Theirs" in path.read_text()
    client.do("revert", file="game.yaml")
    client.edit("game.yaml", "extends: connect_four\nname: Both")
    client.save("game.yaml")
    assert "Both" in path.read_text() and os.listdir() == ["game.yaml"]


@pytest.mark.long
def test_the_bytes_sent_name_no_card_that_the_seat_has_not_seen(serve, cli):
    client = serve("charon", "--bots", "steady,human,steady", "--seed", 987654321, "--set", "rounds=2")
    cards = set(rules_of(loaded("charon")).kinds["card"].index)
    for number in range(0, 30, 2):
        client.state(lambda state: state["table"]["moves"])
        sent = json.dumps([client.do("why_not"), client.do("back"), client.do("forward")])
        client.do("save_game", name=f"g{number}")
        seen = cli("replay", f"g{number}.record", "--seat", "p2").out
        assert set(re.findall(r"\w+", sent)) & cards <= set(re.findall(r"\w+", seen)) and "987654321" not in sent
        client.move()
        client.move()
    hand = cli("replay", "g28.record", "--format", "json").json["view"]["players"][0]["hand"]
    assert any(card not in sent for card in hand)


def test_a_mistake_in_play_keeps_its_values_to_itself(serve):
    write(
        "game.yaml", "extends: kuhn_poker\nphases:\n  betting: |\n    p1 chooses:\n      bet: remove p1.card from deck"
    )
    state = serve("game.yaml").move("bet")
    assert state["table"]["mistakes"][0]["line"] == 5 and not re.search(
        "jack|queen|king", json.dumps(state["table"]["mistakes"])
    )


def test_two_people_hand_the_screen_over(serve):
    client = serve("kuhn_poker", "--bots", "human,human")
    for _ in range(2):
        table = client.state()["table"]
        assert table["hand_over"] and not table["moves"] and not re.search("jack|queen|king", json.dumps(table))
        assert len(set(re.findall("jack|queen|king", json.dumps(client.do("take_over")["table"])))) == 1
        client.move("bet")


@pytest.mark.parametrize(("setting", "score"), [("roll p2.coins from 1..6", None), ("p2.coins = 3", 3)])
def test_a_score_that_counts_a_hidden_number_is_shown_only_if_it_follows_from_the_rules(serve, setting, score):
    state = "state: {player: {coins: {type: int, start: 11, seen_by: owner}}}"
    write("game.yaml", completed(f"{state}\nplay: |\n  {setting}\n  p1 chooses:\n    wait"))
    table = serve("game.yaml", "--bots", "human,random").state()["table"]
    assert [seat["score"] for seat in table["seats"]] == [11, score]


SECRET_PICKS = """
    kinds: {card: {numbered: 1..4}}
    play: |
      each p in players chooses secretly:
        keep(secret cards in 3 of card)
        pass
      p1 chooses:
        wait
"""


def test_a_secret_answer_is_one_move_on_the_page_however_many_picks_it_took():
    counts = []
    for answer in (["pass"], ["keep card_1", "keep card_2", "keep card_4"]):
        table = WorkbenchMatch(game_of(SECRET_PICKS), 1, [BotSpec(HUMAN), BotSpec("random")])
        for move in ("pass", *answer):
            table.match.apply(move)
        before = table.data()["moves_made"]
        table.back()
        counts.append((before, table.data()["moves_made"], table.match.steps))
    assert counts == [(2, 1, ["p1 pass"])] * 2


def test_taking_back_a_secret_answer_asks_the_person_again_and_not_the_bot_before_them():
    table = WorkbenchMatch(game_of(SECRET_PICKS), 1, [BotSpec("random"), BotSpec(HUMAN)])
    table.match.apply("pass")
    for card in (1, 2, 4):
        table.move(f"keep card_{card}")
    table.take_back()
    assert table.match.steps == ["p1 pass"] and "pass" in table.data()["moves"]


def test_a_paused_bot_makes_one_move_for_each_forward(serve):
    client = serve("tic_tac_toe", "--bots", "random,random")
    for count in (1, 2):
        client.do("forward")
        client.state(lambda state, count=count: state["table"]["moves_made"] >= count)
        assert client.do("show_whole_log")["table"]["moves_made"] == count
    client.do("pause", paused=False)
    client.state(lambda state: state["table"]["verdict"])


def test_a_slow_bot_holds_nothing_up(serve):
    client = serve("hex", "--bots", "mcts:9999s,human")
    assert client.set("size", "9")["params"][0]["value"] == 9
    assert client.do("new_game", seats=["human", "human"])["table"]["moves"]


@pytest.mark.long
def test_a_full_game_of_charon_by_clicking(page, serve, cli):
    page.goto(serve("charon", "--players", 4, "--seed", 2).address)
    click_at_random(page)
    expect(page.locator("#verdict")).to_contain_text("Seed 2.")
    page.fill("#save-game input", "mine")
    page.click("#save-game button")
    expect(page.locator("#notice")).to_have_text("Saved mine.record.")
    scores = cli("replay", "mine.record", "--format", "json").json["scores"]
    assert [int(text.split()[0]) for text in page.locator(".score").all_inner_texts()] == scores and max(scores) > 20


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.long
def test_every_game_is_drawn_and_fits_a_tablet_and_a_phone(name, page, serve):
    page.goto(serve(name, "--seed", 1, "--bots", ",".join(["human"] + ["random"] * (loaded(name).players - 1))).address)
    click_at_random(page, 8)
    expect(page.locator("#entries .move").first).to_be_attached()
    for width in (820, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.long
def test_editing_a_rule_mending_it_and_saving_a_variant(page, serve, cli):
    page.goto(serve("charon", "--seed", 2).address)
    page.click(".card.target")
    page.click(".panel.target")
    page.click("svg .target")
    page.locator("#entries li", has_text="p1: place").get_by_text("why?").click()
    page.click("text=Show the rules that ran")
    expect(page.locator(".ran")).to_have_count(2)
    editor(page).focus()
    for key in ("ArrowDown", "End", "Enter", "Shift+Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text("add bleu to p.gems")
    expect(page.locator("#diagnostics")).to_contain_text("Did you mean `blue`?")
    expect(page.locator(".mistake")).to_be_visible()
    expect(page.locator("svg .piece").first).to_be_visible()
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text("add blue to p.gems")
    expect(page.locator("#diagnostics li")).to_have_count(0)
    expect(page.locator(".seat.you [data-field=gems]")).to_contain_text("blue")
    page.click("[data-tab=params]")
    page.fill("input[name=trade_rate]", "2")
    page.keyboard.press("Enter")
    page.fill("#save-variant input", "rich")
    page.click("#save-variant button")
    expect(page.locator("#notice")).to_have_text("Saved rich.yaml.")
    assert cli("check", "--strict", "rich.yaml").status == 0 and len(Path("rich.yaml").read_text().splitlines()) < 22
    assert cli("diff", "charon", "rich.yaml").out.splitlines()[:2] == [
        "trade_rate: 3 → 2",
        "step claim.place_flags changes",
    ]
    assert "add blue to p.gems" not in find("charon").read_text()

    page.click("button[data-tab=compare]")
    page.fill("#comparison input", "200")
    page.click("text=Compare with the base game")
    expect(page.locator("#studies")).to_contain_text("mean score up")
    with page.context.expect_page() as opened:
        page.click("#studies .report")
    expect(opened.value.locator(".plot-container .bars").first).to_be_visible()


@pytest.mark.long
def test_the_keyboard_stepping_and_why_not(page, serve):
    page.goto(serve("leduc_poker", "--bots", "human,random", "--seed", 1).address)
    page.click("#why-not")
    expect(page.locator("#reasons")).to_contain_text("fold: your stake (1) is not less than to match (1)")
    page.goto(serve("tic_tac_toe", "--bots", "human,human").address)
    page.locator("svg .target").first.focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#entries")).to_contain_text("p1: mark B1")
    page.keyboard.press("Alt+ArrowLeft")
    expect(page.locator("#count")).to_have_text("move 0 of 1")
    page.click("#forward")
    expect(page.locator("svg .piece")).to_have_count(1)


def test_ten_tabs_of_one_browser_all_follow_the_game_and_can_move(page, serve):
    client = serve("tic_tac_toe", "--bots", "human,human")
    tabs = [page, *(page.context.new_page() for _ in range(9))]
    for tab in tabs:
        tab.goto(client.address, timeout=15_000)  # a long poll would hold it up for 25 seconds
        expect(tab.locator("#count")).to_have_text("move 0", timeout=15_000)
    for count, mover in enumerate((tabs[9], tabs[0], tabs[5]), 1):
        mover.locator("svg .target").first.dispatch_event("click")
        for tab in tabs:
            expect(tab.locator("#count")).to_have_text(f"move {count}", timeout=15_000)


def test_text_from_a_rule_file_stays_text(page, serve):
    markup = "<img src=x onerror=alert(1)>"
    write(
        "game.yaml", f'extends: kuhn_poker\nname: "{markup}"\ndisplay: {{labels: {{p1: "{markup}", bet: "{markup}"}}}}'
    )
    page.goto(serve("game.yaml").address)
    expect(page.locator(".choice > b").last).to_have_text(markup)
    assert page.locator("#title").inner_text() == markup and page.locator("img").count() == 0


@pytest.mark.long
def test_the_page_loads_whatever_the_registry_says(page, serve):
    registry = "import mimetypes\nfor suffix in ('.js', '.css', '.html'): mimetypes.add_type('text/plain', suffix)"
    page.goto(serve("pig", first=registry).address)
    expect(page.locator(".choice").first).to_be_visible()
    assert page.request.get(f"{page.url}style.css").headers["content-type"].startswith("text/css")


NOTES = """
from charon._base.source import start_of
from charon._compiler import checked

validate = checked.validate
def with_notes(document, schema, report):
    report.note("sheet", document.scalar("name").span, "this is doubtful", "Look again.")
    report.note("sheet", start_of("cards.csv"), "so is this", "Look again.")
    validate(document, schema, report)
checked.validate = with_notes
"""


def test_a_note_is_shown_and_is_no_mistake(page, serve):
    write("game.yaml", "extends: pig\nname: Mine")
    client = serve("game.yaml", first=NOTES)
    page.goto(client.address)
    expect(page.locator("#diagnostics li.note")).to_have_count(2)
    expect(page.locator("#diagnostics")).to_contain_text("note, cards.csv, row 1")
    for button in page.locator("#diagnostics button").all():
        button.dispatch_event("click")
    expect(page.locator("#diagnostics li")).to_have_count(2)
    expect(page.locator("#badge")).to_have_text("")
    assert client.set("goal", "9")["params"][0]["value"] == 9
    assert client.do("save_variant", name="short")["notice"]["text"] == "Saved short.yaml."


@pytest.mark.long
def test_the_report_opens_offline(page, cli, folder):
    cli("simulate", "pig", "--games", 60, "--html", "report.html")
    page.goto((folder / "report.html").as_uri())
    expect(page.locator(".plot-container .bars").first).to_be_visible()
