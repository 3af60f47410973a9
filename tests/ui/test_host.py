"""A hosted game: what each link may see and do, and what survives."""

import http.client
import io
import json
import os
import re
import socket
import sys
import time
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect
from support import completed, write
from support.browsers import Guest, copy_released_folder, free_port, has_stopped_clicking, kill, start_clicking

from charon._ui.serving import listen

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
                assert guests["p1"].act("name", name="Same") == 200
                assert guests["p1"].act("wait") == 409  # it is answered after all that came before is published
                pages.append([guests[one].request("state")[1] for one in ("p1", "p2", "watchers")])
        sent.append((pages, guests["p3"].request("state")[1]))
    assert sent[0][0][:-1] == sent[1][0][:-1] and sent[0][1] != sent[1][1]  # the last move reveals the options
    assert json.loads(sent[0][0][-1][0])["table"]["moves"] == ["wait"]


def test_a_link_reaches_its_own_seat_and_nothing_else(host):
    guests = host("kuhn_poker", "--seed", 987654321)
    p1, p2, watcher = guests["p1"], guests["p2"], guests["watchers"]
    assert p1.parts.hostname == "127.0.0.1" and p1.request("state", root="/wrong/")[0] == 403
    assert [p1.request(path)[0] for path in ("text?file=x", "report", "code_editor.js", "../kuhn_poker.record")] == [
        404
    ] * 4
    decision = p1.page()["decision"]
    assert [one.act("move", move="bet", decision=decision) for one in (p2, watcher, guests["host"])] == [409] * 3
    assert [p1.act(action, recipient="p2", player="random") for action in ("renew_link", "set_seat", "edit")] == [
        409
    ] * 3
    assert not re.search("jack|queen|king|987654321", watcher.request("state")[1] + guests["host"].request("state")[1])
    assert "987654321" not in p1.request("state")[1] and p2.parts.path.strip("/") not in p1.request("state")[1]
    assert p1.parts.path.strip("/") not in Path("kuhn_poker.record").read_text()


def test_a_move_is_made_once_and_taken_back_only_if_all_agree(host):
    guests = host("connect_four")
    p1, p2 = guests["p1"], guests["p2"]
    decision = p1.page()["decision"]
    assert [p1.act("move", move="drop 1", decision=decision) for _ in range(2)] == [200, 409]
    p2.play()
    assert p1.act("move", move="drop 1", decision=decision) == 409
    for agrees, steps in ((False, 2), (True, 0)):
        assert (p1.act("take_back"), p2.act("answer", seat=0, agrees=agrees)) == (200, 200)
        assert Path("connect_four.record").read_text().count("drop 1\n") == steps
    assert p1.act("move", move="drop 1", decision=decision) == 409


def test_a_pending_secret_survives_a_kill_and_is_taken_back_with_its_round(host):
    guests = host("goofspiel")
    guests["p2"].play("bid king")
    kill(guests)
    again = host("goofspiel")
    assert again["p2"].address == guests["p2"].address and again["p2"].page()["pending"] == ["bid king"]
    again["p1"].play("bid two")
    assert "p1 bid two\np2 bid king\n" in Path("goofspiel.record").read_text()
    assert (again["p2"].act("take_back"), again["p1"].act("answer", seat=1, agrees=True)) == (200, 200)
    assert "\np1 bid" not in Path("goofspiel.record").read_text()


def test_the_host_withdraws_a_link_and_hands_a_seat_to_a_bot(host):
    guests = host("tic_tac_toe")
    assert guests["host"].act("renew_link", recipient="p1") == 200 and guests["p1"].request("state")[0] == 403
    assert guests["host"].act("set_seat", recipient="p1", player="mine.py:Bot") == 409
    assert guests["host"].act("set_seat", recipient="p1", player="random") == 200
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
    assert p1.act("move", move="roll", decision=before["decision"]) == 409
    Path("moved").rename("kept")
    assert p1.page() == before and p1.act("move", move="roll", decision=before["decision"]) == 200


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def local(guest, port, address="127.0.0.1"):
    """The same link, at the server's own address."""
    return Guest(f"http://{address}:{port}/{guest.parts.path.split('/')[-2]}/")


def test_a_new_game_moves_the_old_one_aside_with_its_links(host):
    guests = host("tic_tac_toe", "--overwrite")
    guests["p1"].play("mark B2")
    assert guests["p1"].act("note", text="keep me") == 200
    assert "the same command without --overwrite goes on" in guests["host"].stop()
    before = Path("tic_tac_toe.record").read_text()
    assert "is now in tic_tac_toe-old-1.record" in host("tic_tac_toe", "--overwrite")["host"].stop()
    assert Path("tic_tac_toe-old-1.record").read_text() == before
    again = host("tic_tac_toe", "--record", "tic_tac_toe-old-1.record")
    assert again["p1"].address == guests["p1"].address and again["p1"].page()["notes"] == ["keep me"]


def test_no_second_process_writes_a_hosted_record_until_the_first_has_died(host, cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("A1\n"))
    guests = host("tic_tac_toe", "--record", "g.record")
    guests["p1"].play("mark B2")
    os.symlink("g.record", "link.record")
    before = contents()
    for command in (
        f"host tic_tac_toe --record g.record --port {free_port()}",
        "host tic_tac_toe --record link.record --overwrite",
        "play --resume g.record",
        "play pig --record g.record --overwrite",
        "run pig --record ../home/g.record --overwrite",
        "simulate pig --games 2 --csv g.record --overwrite",
    ):
        ran = cli(*command.split())
        first = f"`charon host tic_tac_toe --record g.record` (process {guests['host'].process.pid}, on port"
        assert ran.status == 2 and first in ran.err and contents() == before
    kill(guests)
    assert cli("play", "--resume", "g.record").status == 0
    assert "p1 mark B2\np2 mark A1\n" in Path("g.record").read_text()
    assert sorted(os.listdir()) == ["g.record", "g.record.links", "link.record"]


@pytest.mark.parametrize(
    "command",
    [
        "host river.yaml",
        "host river.yaml --record unfinished.record",
        "play --resume river.record",
        "play river.yaml --resume unfinished.record",
    ],
)
def test_a_record_is_never_scored_again_under_changed_rules(command, cli):
    copy_released_folder()
    write("unfinished.record", re.sub(r"p2 take mill\n.*\n.*\n", "", Path("river.record").read_text()))
    write("river.yaml", Path("river.yaml").read_text().replace("points: 9", "points: 36"))
    before = contents()
    ran = cli(*command.split())
    assert ran.status == 2 and "rules have changed" in ran.err and "For a new game" in ran.err
    assert contents() == before


def test_the_line_that_is_offered_lets_a_game_go_on_under_changed_rules(host, cli):
    write("game.yaml", "extends: tic_tac_toe")
    (guests := host("game.yaml"))["p1"].play("mark B2")
    kill(guests)
    write("game.yaml", "extends: tic_tac_toe\nname: Mended")
    line = re.search("`(fingerprint .*)`", cli("host", "game.yaml").err)[1]
    write("game.record", re.sub("fingerprint .*", line, Path("game.record").read_text()))
    assert len(host("game.yaml")["p2"].page(lambda page: page)["table"]["moves"]) == 8


def test_a_hosted_game_of_the_last_release_goes_on_at_its_links(host):
    copy_released_folder()
    tokens = json.loads(Path("goofspiel.record.links").read_text())["tokens"]
    guests = host("goofspiel", "--port", free_port())
    assert {recipient: guest.parts.path.strip("/") for recipient, guest in guests.items()} == tokens
    page = guests["p1"].play("bid three")
    assert (page["name"], page["notes"]) == ("Zoë", ["The first bid is a guess."])
    assert "p1 bid three\np2 bid king\n" in Path("goofspiel.record").read_text()
    before = Path("river.record").read_bytes()
    page = host("river.yaml", "--port", free_port())["host"].page()
    assert [seat["seconds"] for seat in page["seats"]] == [[0.6, 0.5], [0.5, 0.5]] and len(page["all_notes"]) == 1
    assert Path("river.record").read_bytes() == before


FAILING = """
play: |
  repeat 3:
    for p in players:
      p chooses:
        safe: p.coins += 1
        risky: p.coins += 6 / (p.coins - p.coins)
"""


@pytest.mark.parametrize("good_moves", [0, 2])
def test_taking_back_a_move_on_which_the_rules_failed_takes_back_no_other(good_moves, host):
    guests = host(write("game.yaml", completed(FAILING)))
    for seat in ("p1", "p2")[:good_moves]:
        guests[seat].play("safe")
    assert guests["p1"].play("risky")["has_failed"]
    assert (guests["p1"].act("take_back"), guests["p2"].act("answer", seat=0, agrees=True)) == (200, 200)
    assert guests["p1"].page(lambda page: not page["has_failed"])["table"]["moves"] == ["safe", "risky"]
    text = Path("game.record").read_text()
    assert text.count(" safe\n") == good_moves and "risky" not in text


def test_the_time_for_which_a_bot_held_a_seat_is_not_the_guests(host):
    guests = host("tic_tac_toe")
    guests["p1"].page(lambda page: page["table"]["moves"])
    assert guests["host"].act("set_seat", recipient="p1", player="random") == 200
    guests["p2"].page(lambda page: page["table"]["moves"])
    time.sleep(0.3)
    handed_back = time.monotonic()
    assert guests["host"].act("set_seat", recipient="p1", player="human") == 200
    guests["p2"].play()
    guests["p1"].play()
    took = re.findall("# took (.*)", Path("tic_tac_toe.record").read_text())[-1]
    assert json.loads(took)[-1] <= time.monotonic() - handed_back + 0.05


def test_ten_tabs_of_one_browser_all_follow_the_game_and_can_move(host, page):
    guests = host("tic_tac_toe")
    tabs = [page, *(page.context.new_page() for _ in range(9))]
    for tab, recipient in zip(tabs, ["watchers", "host", *["p1", "p2"] * 4], strict=True):
        tab.goto(guests[recipient].address, timeout=15_000)  # a long poll would hold it up for 25 seconds
        expect(tab.locator("#title")).to_have_text("Tic-tac-toe", ignore_case=True)
    for count, mover in enumerate((tabs[8], tabs[9], tabs[2]), 1):
        mover.locator("svg .target").first.dispatch_event("click")
        for tab in tabs:
            expect(tab.locator("svg .piece")).to_have_count(count, timeout=15_000)
    assert guests["host"].act("renew_link", recipient="p2") == 200
    for tab in tabs[3::2]:
        expect(tab.locator("body")).to_contain_text("This link does not work", timeout=15_000)


def test_no_connection_waits_to_fill_a_packet():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as own,
    ):
        assert own.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_behind_a_proxy_every_link_is_a_public_one(host, page):
    root, port = "https://games.example.org/table", free_port()
    guests = host("tic_tac_toe", "--port", port, "--url", root)
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", local(guests["p1"], port).parts.path.rstrip("/"))
    link = guests["p1"].address
    assert link.startswith(root) and urljoin(link.rstrip("/"), connection.getresponse().getheader("Location")) == link
    page.goto(local(guests["host"], port).address.rstrip("/"))
    for recipient in ("p1", "p2", "watchers"):
        expect(page.locator(f"[data-recipient={recipient}] input")).to_have_value(guests[recipient].address)


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_listening_on_every_address_takes_in_ipv4_and_the_hosts_page_has_the_printed_links(host, page):
    guests = host("tic_tac_toe", "--listen", "::")
    port = guests["p1"].parts.port
    assert guests["p1"].parts.hostname not in ("::", "127.0.0.1")
    page.goto(local(guests["host"], port).address)
    expect(page.locator("[data-recipient=p1] input")).to_have_value(guests["p1"].address)


@pytest.mark.long
def test_three_browsers_play_charon_to_its_end_across_a_kill(host, new_page, serve, cli):
    command = ("charon", "--players", 3, "--seed", 1, "--set", "rounds=2")
    guests, markup = host(*command), "<img src=x onerror=alert(1)>"
    pages = [new_page(), new_page(820, 1100), new_page(390, 800)]
    for seat, page in enumerate(pages, 1):
        page.goto(guests[f"p{seat}"].address)
        page.fill("#joining input", markup if seat == 3 else f"Guest {seat}")
        page.click("#joining button")
    expect(pages[0].locator("#seats")).to_contain_text(markup)
    for page in pages:
        start_clicking(page, 20)
    deadline = time.monotonic() + 100
    while not any(map(has_stopped_clicking, pages)):
        assert time.monotonic() < deadline
        pages[0].wait_for_timeout(100)
    pages[2].click("#note")
    pages[2].fill("#noting input", f"dull {markup}")
    pages[2].click("text=Pin note")
    expect(pages[2].locator("#notes")).to_contain_text("dull")
    kill(guests)
    guests = host(*command)
    for page in pages:
        start_clicking(page)
    for page in pages:
        page.wait_for_function("() => document.querySelector('#verdict')", polling=200, timeout=200_000)
    scores = cli("replay", "charon.record", "--format", "json").json["scores"]
    assert sorted(map(int, pages[1].locator("#ending .total").all_inner_texts())) == sorted(scores)
    (page := pages[0]).goto(guests["host"].address)
    expect(page.locator("#hosting")).to_contain_text(re.compile(f"decisions in.*dull {re.escape(markup)}"))
    moves = len(re.findall(r"(?m)^p\d ", Path("charon.record").read_text()))
    page.goto(serve("charon.record").address)
    page.click("#notes button")
    expect(page.locator("#count")).to_have_text(re.compile(rf"move \d\d? of {moves}$"))
    assert page.locator("img").count() == 0
