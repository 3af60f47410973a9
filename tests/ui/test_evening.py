"""An evening of playtests: names, taking back, resigning, and playing again at the same links."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import ROOT, completed, needed, write
from support.browsers import free_port, kill

RIVER = """
    name: River
    doc: Take the best card.
    params: {turns: 1}
    kinds:
      card:
        fields: {points: int}
        items: {from: cards.csv}
    state: {player: {hand: bag of card}}
    players: 2..3
    play: |
      repeat turns:
        for p in players:
          p chooses:
            take(c in card): add c to p.hand
    result: {score: sum(c.points for c in player.hand)}
"""


def river(mill=9):
    write("cards.csv", f"Name,Points\nMill,{mill}\nFarm,2\n")
    return write("river.yaml", completed(RIVER))


def named(guests, **names):
    for seat, name in names.items():
        assert guests[seat].act("name", name=name) == 200
    return guests


def log_of(guest):
    guest.act("wait")  # it is answered after all that came before is published
    return "\n".join(line["text"] for line in guest.page()["table"]["log"])


def moves_in(record):
    return re.findall(r"(?m)^p\d (.*)", Path(record).read_text())


def test_people_are_called_by_name_and_a_bot_is_marked(host):
    guests = named(host(river(), "--bots", "human,random,human", "--set", "turns=2"), p1="Ada", p3="Bo")
    assert guests["p3"].act("name", name=" ADA") == 409
    guests["p1"].play("take mill")
    guests["p3"].play("take farm")
    assert guests["host"].act("set_seat", recipient="p3", player="random") == 200
    assert guests["p3"].page(lambda page: page["role"] == "replaced")["name"] == "Bo"
    assert [guests["p3"].act("note", text="Back soon") for _ in range(2)] == [200, 200]
    guests["p1"].play("take mill")
    page = guests["host"].page(lambda page: page["is_over"])
    assert [seat["label"] for seat in page["table"]["seats"]] == ["Ada", "Bot 2", "Bot for Bo"]
    assert "Ada" in page["verdict"] and not re.search(r"\bp\d", page["verdict"] + log_of(guests["p1"]))
    assert [(note["name"], note["text"]) for note in page["all_notes"]] == [("Bo", "Back soon")]


def test_a_request_to_take_back_outlasts_moves_and_a_restart_and_the_host_needs_nobody(host):
    command = (river(), "--players", 3, "--set", "turns=2")
    guests = host(*command)
    guests["p1"].play("take farm")
    guests["p2"].play("take farm")
    assert (guests["p2"].act("take_back"), guests["p1"].act("answer", seat=1, agrees=True)) == (200, 200)
    guests["p3"].play("take mill")
    kill(guests)
    guests = host(*command)
    assert guests["p3"].page()["take_back"] == {"seat": 1, "name": "p2", "awaited": ["p3"]}
    assert guests["p3"].act("answer", seat=1, agrees=True) == 200 and moves_in("river.record") == ["take farm"]
    guests["p2"].play("take mill")
    seen = guests["host"].page(lambda page: page["announcement"]["text"])["announcement"]["number"]
    assert [guests["host"].act("take_back", announcement=seen) for _ in range(2)] == [200, 200]  # a double click
    assert moves_in("river.record") == ["take farm"]


def test_a_bot_plays_on_for_one_who_resigns_until_a_single_seat_is_left(host):
    guests = named(host(river(), "--players", 3, "--set", "turns=9"), p1="Ada", p2="Bo", p3="Cy")
    assert guests["p1"].act("resign") == 200
    assert not guests["p2"].page(lambda page: page["table"]["moves"])["is_over"]
    assert guests["p2"].act("resign") == 200
    page = guests["p3"].page(lambda page: page["is_over"])
    assert page["verdict"] == "Ada and Bo resigned. Cy wins." and not guests["p2"].page()["table"]["moves"]
    assert guests["host"].act("take_back", announcement=page["announcement"]["number"]) == 200
    assert guests["p2"].play()["role"] == "seat"
    assert guests["host"].act("play_again", game=1) == 200
    assert guests["p1"].page(lambda page: page["game"] == 2)["table"]["moves"]


def test_playing_again_under_changed_rules_keeps_links_names_and_every_game(host, cli):
    guests = named(host(river()), p1="Ada", p2="Bo")
    guests["p1"].play("take mill")
    assert guests["p2"].act("note", text="The mill is too good") == 200
    guests["p2"].play("take farm")

    river(mill="many")
    status, text = guests["host"].request("do/play_again", json.dumps({"game": 1}))
    assert status == 409 and "cards.csv" in text and not Path("river-game-1.record").exists()
    river(mill=1)
    assert [guests["host"].act("play_again", game=1) for _ in range(2)] == [200, 200]
    assert "changed rules" in guests["p1"].page(lambda page: page["game"] == 2)["announcement"]["text"]
    guests["p1"].play("take mill")
    guests["p2"].play("take farm")
    scores = [
        cli("replay", name, "--format", "json").json["scores"] for name in ("river-game-1.record", "river.record")
    ]
    assert scores == [[9, 2], [1, 2]]

    kill(guests)
    again = host("river.yaml", "--again", "--players", 3)
    assert again["p2"].address == guests["p2"].address and again["p2"].page()["name"] == "Bo"
    first, second = again["host"].page()["earlier"]
    assert first["verdict"].startswith("Ada wins") and second["verdict"].startswith("Bo wins")
    assert [note["text"] for note in first["notes"]] == ["The mill is too good"] and moves_in("river.record") == []


def test_the_host_and_the_workbench_seat_a_learned_bot_at_each_strength(host, serve, cli):
    cli("learn", river(), "--games", 200, "--jobs", 1, "--output", "champion.bot")
    levels = ["champion.bot", "medium:champion.bot", "easy:champion.bot"]
    guests, bench = host("river.yaml"), serve("river.yaml")
    assert guests["host"].page()["bots"][-3:] == levels and set(levels) < set(bench.state()["bots"])
    for game, level in enumerate(levels, 1):
        assert guests["host"].act("set_seat", recipient="p1", player=level) == 200
        assert guests["host"].act("play_again", game=game) == 200
        page = guests["p2"].page(lambda page, game=game: page["game"] > game and page["table"]["moves"])
        assert page["table"]["seats"][0]["player"] == level
        bench.do("new_game", seats=[level, "human"])
        assert bench.state(lambda state: state["table"]["moves"])["table"]["seats"][0]["player"] == level


@pytest.fixture
def proxy(folder):
    """nginx, with the manual's `location`. It gives its public address, and the port that it passes requests to."""
    program = needed(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "no nginx was found")
    public, private = free_port(), free_port()
    location = re.search(r"location /table/ \{.*?\}", (ROOT / "docs" / "playtests.md").read_text(), re.DOTALL)[0]
    paths = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    server = f"server {{ listen 127.0.0.1:{public}; {location.replace(':8000', f':{private}')} }}"
    settings = "daemon off; master_process off; pid nginx.pid; events {}"
    path = write("nginx.conf", f"{settings} http {{ access_log off; {paths} {server} }}").resolve()
    with subprocess.Popen([program, "-p", path.parent, "-c", path, "-e", "stderr"]) as process:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", public)):
                break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{public}/table", private
        process.terminate()


@pytest.mark.long
def test_an_evening_on_a_phone_behind_a_proxy(proxy, host, new_page):
    # With this seed the bot takes the farm, so the game is not drawn.
    guests = host(river(), "--seed", 1, "--bots", "human,random", "--url", proxy[0], "--port", proxy[1])
    phone, laptop = new_page(390, 844, has_touch=True), new_page()
    laptop.goto(guests["host"].address)
    phone.goto(laptop.locator("[data-recipient=p1] input").input_value().rstrip("/"))
    expect(phone.locator("#guide")).to_contain_text("Take the best card.")
    expect(phone.locator("#joining input")).to_be_in_viewport()
    phone.tap("#joining input")
    phone.keyboard.type("Ada 1\n")
    expect(laptop.locator("#hosting")).to_contain_text("Ada 1")
    phone.locator(".choice, .target").filter(has_text="Mill").first.tap()
    expect(phone.locator("#verdict")).to_contain_text("Ada 1")

    phone.tap("#note")
    expect(phone.locator("#noting input")).to_be_in_viewport()
    phone.keyboard.type("Over too")
    laptop.click("#again")
    expect(phone.locator("#phase")).to_contain_text("Game 2")
    expect(phone.locator("#guide")).to_be_hidden()
    phone.tap("#note")
    phone.keyboard.type(" soon\n")
    expect(phone.locator("#notes")).to_have_text("Over too soon")
    phone.tap("#log-button")
    phone.once("dialog", lambda dialog: dialog.accept())
    phone.tap("#resign")
    expect(laptop.locator("#verdict")).to_have_text("Ada 1 resigned. Bot 2 wins.")
    expect(laptop.locator("#hosting")).to_contain_text(re.compile("Over too soon.*Game 1.*river-game-1.record"))
