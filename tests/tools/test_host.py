"""A hosted game: what each link may see and do, and what survives."""

import json
import random
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest
from browsers import CLICK, Client
from playwright.sync_api import expect
from support import COMMAND, completed, write


class Guest(Client):
    def page(self, holds=lambda page: True):
        deadline = time.monotonic() + 60
        while not holds(page := json.loads(self.request("state")[1])):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return page

    def act(self, action, **details):
        return self.request(f"do/{action}", json.dumps(details))[0]

    def play(self, move=None):
        page = self.page(lambda page: page["table"]["moves"])
        assert self.act("move", move=move or page["table"]["moves"][0], turn=page["turn"]) == 200
        return self.page(lambda later: later["turn"] != page["turn"])


@pytest.fixture
def host(folder):
    processes = []

    def start(*words):
        command = [*COMMAND, "host", *map(str, words)]
        processes.append(
            process := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        guests = {}
        while "host" not in guests:
            holder, address = process.stdout.readline().split()
            guests[holder] = Guest(address, process)
        return guests

    yield start
    for process in processes:
        process.kill()
        assert "Traceback" not in process.communicate()[1]


def kill(guests):
    guests["host"].process.kill()
    guests["host"].process.wait()


SECRETS = """
kinds: {card: {items: [one, two, three]}}
params: {twist: 1}
state: {player: {coins: {type: int, seen_by: owner}, bid: {type: optional card, seen_by: owner}}}
players: 3
play: |
  roll p3.coins from 1..1000
  repeat 2:
    each p in players chooses secretly:
      bid(secret c in card): p.bid = c
  each p in players at once:
    p chooses:
      once: p.coins += 1
      twice:
        p chooses:
          again: p.coins += 2
  p1 chooses:
    wait
result: {score: 0}
"""


@pytest.mark.long
def test_the_bytes_are_the_same_for_two_games_that_differ_only_in_a_secret(host):
    path, sent = write("game.yaml", completed(SECRETS)), []
    for seed, bid, last in ((1, "bid one", ["once"]), (2, "bid three", ["twice", "again"])):
        guests, pages = host(path, "--seed", seed, "--record", f"{seed}.record"), []
        for own, other in (([bid], "bid two"), ([bid], "bid two"), (last, "once")):
            for seat, moves in (("p3", own), ("p2", [other]), ("p1", [other])):
                for move in moves:
                    guests[seat].play(move)
                assert guests["p1"].act("name", name="Same") == 200  # it is done after all the pages of that move
                time.sleep(0.2)
                pages.append([guests[one].request("state")[1] for one in ("p1", "p2", "watchers")])
        sent.append((pages, guests["p3"].request("state")[1]))
    assert sent[0][0][:-1] == sent[1][0][:-1] and sent[0][1] != sent[1][1]  # the last move reveals the options
    assert json.loads(sent[0][0][-1][0])["table"]["moves"] == ["wait"]


def test_a_link_reaches_its_own_seat_and_nothing_else(host):
    guests = host("kuhn_poker", "--seed", 987654321)
    p1, p2, watcher = guests["p1"], guests["p2"], guests["watchers"]
    assert p1.parts.hostname == "127.0.0.1" and p1.request("state", root="/wrong/")[0] == 403
    assert [p1.request(path)[0] for path in ("text?file=x", "report", "ace/ace.js", "../kuhn_poker.record")] == [
        404
    ] * 4
    turn = p1.page()["turn"]
    assert [one.act("move", move="bet", turn=turn) for one in (p2, watcher, guests["host"])] == [409] * 3
    assert [p1.act(action, holder="p2", player="random") for action in ("renew", "hand_to", "edit")] == [409] * 3
    assert not re.search("jack|queen|king|987654321", watcher.request("state")[1] + guests["host"].request("state")[1])
    assert "987654321" not in p1.request("state")[1] and p2.parts.path.strip("/") not in p1.request("state")[1]
    assert p1.parts.path.strip("/") not in Path("kuhn_poker.record").read_text()


def test_a_move_is_made_once_and_taken_back_only_if_all_agree(host):
    guests = host("connect_four")
    p1, p2 = guests["p1"], guests["p2"]
    turn = p1.page()["turn"]
    assert [p1.act("move", move="drop 1", turn=turn) for _ in range(2)] == [200, 409]
    p2.play()
    assert p1.act("move", move="drop 1", turn=turn) == 409
    for agrees, steps in ((False, 2), (True, 0)):
        assert (p1.act("take_back"), p2.act("answer", seat=0, agrees=agrees)) == (200, 200)
        assert Path("connect_four.record").read_text().count("drop 1\n") == steps
    assert p1.act("move", move="drop 1", turn=turn) == 409


def test_a_pending_secret_survives_a_kill_and_is_taken_back_with_its_round(host):
    guests = host("goofspiel")
    guests["p2"].play("bid king")
    kill(guests)
    again = host("goofspiel")
    assert again["p2"].address == guests["p2"].address and again["p2"].page()["waiting"] == ["bid king"]
    again["p1"].play("bid two")
    assert "p1 bid two\np2 bid king\n" in Path("goofspiel.record").read_text()
    assert (again["p2"].act("take_back"), again["p1"].act("answer", seat=1, agrees=True)) == (200, 200)
    assert "\np1 bid" not in Path("goofspiel.record").read_text()


def test_the_host_withdraws_a_link_and_hands_a_seat_to_a_bot(host):
    guests = host("tic_tac_toe")
    assert guests["host"].act("renew", holder="p1") == 200 and guests["p1"].request("state")[0] == 403
    assert guests["host"].act("hand_to", holder="p1", player="mine.py:Bot") == 409
    assert guests["host"].act("hand_to", holder="p1", player="random") == 200
    assert len(guests["p2"].page(lambda page: page["table"]["moves"])["table"]["moves"]) == 8


def test_the_limits_hold_and_a_silent_guest_holds_nobody_up(host):
    guests = host("tic_tac_toe")
    p1, p2 = guests["p1"], guests["p2"]
    with socket.create_connection((p2.parts.hostname, p2.parts.port)) as silent:
        silent.sendall(f"POST {p2.parts.path}do/note HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{{".encode())
        assert [p1.act("note", text="x" * size) for size in (2000, 2001, 40_000)] == [200, 409, 413]
        assert p1.request("do/note", "[")[0] == 400
        assert 429 in (guests["watchers"].act("note") for _ in range(5000))
        p1.play()


def test_nothing_is_overwritten_and_a_move_that_cannot_be_stored_is_not_made(host, cli):
    cli("run", "pig", "--record", "pig.record")
    assert "holds another game" in cli("host", "pig").err
    Path("kept").mkdir()
    p1 = host("pig", "--record", "kept/game.record")["p1"]
    before = p1.page()
    Path("kept").rename("moved")
    assert p1.act("move", move="roll", turn=before["turn"]) == 409
    Path("moved").rename("kept")
    assert p1.page() == before and p1.act("move", move="roll", turn=before["turn"]) == 200


@pytest.mark.long
def test_three_browsers_play_charon_to_its_end_across_a_kill(host, new_page, serve, cli):
    guests, markup = host("charon", "--players", 3, "--seed", 1), "<img src=x onerror=alert(1)>"
    pages, stream, clicks = [new_page(), new_page(820, 1100), new_page(390, 800)], random.Random(1), 0
    for seat, page in enumerate(pages, 1):
        page.goto(guests[f"p{seat}"].address)
    pages[2].fill("#naming input", markup)
    pages[2].click("text=Set name")
    expect(pages[0].locator("#seats")).to_contain_text(markup)
    deadline = time.monotonic() + 200
    while not all(page.locator("#verdict").count() for page in pages):
        assert time.monotonic() < deadline
        for page in pages:
            if page.evaluate(CLICK, stream.random()) and (clicks := clicks + 1) == 60:
                pages[2].fill("#noting input", f"dull {markup}")
                pages[2].click("text=Pin note")
                expect(pages[2].locator("#notes")).to_contain_text("dull")
                kill(guests)
                guests = host("charon", "--players", 3, "--seed", 1)
    scores = cli("replay", "charon.record", "--format", "json").json["scores"]
    assert sorted(map(int, pages[1].locator("#ending .total").all_inner_texts())) == sorted(scores)
    (page := pages[0]).goto(guests["host"].address)
    expect(page.locator("#hosting")).to_contain_text(re.compile(f"decisions in.*dull {re.escape(markup)}"))
    page.goto(serve("charon.record").address)
    page.click("#notes button")
    expect(page.locator("#count")).to_have_text(re.compile(r"move \d\d of \d{3}"))
    assert page.locator("img").count() == 0
