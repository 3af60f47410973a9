"""What the table shows and explains."""

import base64
import json
import textwrap
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import GAMES, ROOT, completed, game_of, loaded, mistakes, write
from support.browsers import click_at_random, open_rules, type_at_the_end
from support.lab_games import BAZAAR

import charon
from charon._agents.specs import BotSpec
from charon._api import rules_of
from charon._match.match import Match
from charon._ui.render.svg.faces import faces_of
from charon._ui.render.svg.view import view
from charon._ui.render.text.scene import scene_of
from charon._ui.render.text.table_text import boards_lines
from charon._ui.workbench.why import why, why_not

DRAFTS = ROOT / "tests" / "data" / "drafts"
PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC")


def played(game, until, seed=1, bot="random"):
    match = Match(game, seed, [BotSpec(bot)] * game.players)
    match.draw()
    while not (match.state.over or until(match)):
        match.apply(match.bots[match.state.player].choose(match.state.observe(match.state.player)))
        match.draw()
    return match


def seen(match, viewer=0):
    return view(match.state, viewer, ["human"] * match.game.players)


def face(name, item):
    kind = (rules := rules_of(loaded(name))).kinds["card"].as_written
    return faces_of(rules).of(kind, kind.index[item])


def test_a_face_keeps_its_cost_apart_from_what_it_gives():
    dock = face("three_ages", "barge_dock")
    assert [(token["count"], token["label"]) for token in dock["cost"][0]["tokens"]] == [(2, "stone")]
    assert len(dock["gives"][0]["tokens"]) == 4
    assert face("charon", "depot_a")["points"] == 3
    assert [(one["symbol"], one["number"]) for one in face("spell_duel", "ox")["gives"]] == [("⚔", 2), ("♥", 7)]
    assert [face("hearts", "queen_spades")[key] for key in ("rank", "symbol")] == ["Q", "♠"]


@pytest.mark.parametrize("name", GAMES)
def test_a_seats_page_is_the_same_in_every_game_that_looks_the_same_to_it(name):
    match = played(loaded(name), lambda match: len(match.steps) > 90 and match.state.player == 0)
    other = match.state.observe(0).sample(5)
    assert (
        view(other, 0, "abcdefgh"[: match.game.players])[0] == view(match.state, 0, "abcdefgh"[: match.game.players])[0]
    )


def test_hearts_says_what_to_pass_and_to_whom_and_who_played_what():
    passing = played(loaded("hearts"), lambda match: sum(step.startswith("p1 pass") for step in match.steps) == 1)
    table, lines = seen(passing)
    option, distance = table["options"]["pass"], int(passing.steps[0].split()[1])
    assert (option["count"], len(option["picked"]), option["to"]) == (3, 1, f"p{1 + distance}")
    assert sum("deck to hand" in line.text for line in lines) == 1 and len(lines) < 8
    suits = [card["face"]["symbol"] for card in table["seats"][0]["holdings"][0]["things"]]
    assert suits == sorted(suits, key="♣♦♥♠".index)
    later = played(loaded("hearts"), lambda match: sum(" play " in step for step in match.steps) == 5)
    tricks = [
        [f"p{card['by'] + 1} play {card['name']}" for card in one["things"]]
        for one in seen(later)[0]["common"]
        if "trick" in one["label"] and "things" in one
    ]
    assert tricks == [later.steps[-1:], later.steps[-5:-1]]


@pytest.mark.parametrize(
    ("name", "option", "label"), [("market_town", "buy", "coins"), ("wildfire", "walk", "actions left")]
)
def test_the_prompt_says_what_there_is_to_spend(name, option, label):
    match = played(loaded(name), lambda match: match.state.player == 0 and match.state.legal_moves()[0].name == option)
    assert [fact["number"] for fact in seen(match)[0]["counters"] if fact["label"] == label][0] > 0


def test_the_end_says_where_the_points_came_from():
    for seat in seen(played(loaded("charon"), lambda match: False, bot="steady"))[0]["seats"]:
        assert sum(one["points"] for one in seat["sources"]) == seat["score"] and len(seat["sources"]) > 2
    assert {
        (seat["rank"], seat["won"]) for seat in seen(played(loaded("wildfire", 2), lambda match: False))[0]["seats"]
    } == {(None, False)}


def texts(reasons):
    return [text for reason in reasons for text in (reason["text"], *texts(reason["parts"]))]


def test_why_gives_the_flags_and_the_tie_break_and_the_table_as_it_was():
    match = played(
        loaded("charon"), lambda match: match.state.observe(0).view()["phase"][:1] == ["construct"], bot="steady"
    )
    lines = seen(match)[1]
    line = next(line for line in lines if "'s gems to" in line.text)
    zone, found = line.text.split(" from ")[1].split("'")[0], why(match.state, 0, line)
    assert any(
        f"flags at (p1, {zone}) is" in text and f"tie break (p1, {zone}) is" in text for text in texts(found["reasons"])
    )
    assert found["then"]["boards"] != seen(match)[0]["boards"]
    assert "leader is none: no one is best alone" in texts(
        why(match.state, 0, next(line for line in lines if line.text == "Mine"))["reasons"]
    )


def test_why_not_follows_a_function_down_and_keeps_secrets():
    rules = """
    state: {player: {coins: {type: int, seen_by: owner}, debts: int}}
    functions:
      is_solvent(player p): p.debts < 1
      may_buy(player p): is_solvent(p)
    play: |
      p1.debts = 2
      roll p2.coins from 5..90
      p1 chooses:
        wait
        buy if may_buy(p1)
        rob if p2.coins < 3
    """
    buy, rob = why_not(played(game_of(textwrap.dedent(rules)), lambda match: True).state)
    assert texts([buy])[-1] == "p1's debts (2) is at least 1"
    assert "cannot see" in rob["text"]


def test_a_secret_bid_is_explained_and_so_is_its_range():
    rules = """
    state: {player: {coins: {type: int, start: 3}}}
    play: |
      repeat 2:
        each p in players chooses secretly:
          bid(n in 1..min(2, p.coins)): p.coins -= n
    """
    match = Match(game_of(textwrap.dedent(rules)), 1, [BotSpec("random")] * 2)
    match.replay(["p1 bid 2", "p2 bid 1"])
    assert "p1's coins is 1" in texts(why_not(match.state))
    line = next(line for line in seen(match)[1] if "coins" in line.text)
    assert "p1's coins is 3" in texts(why(match.state, 0, line)["reasons"])


def test_a_great_grid_is_cropped_on_the_page_and_in_the_terminal():
    match = played(charon.load(DRAFTS / "tiles" / "game.yaml"), lambda match: len(match.steps) > 12)
    assert 9 < json.dumps(seen(match)[0]["boards"]).count("data-name") < 120
    assert 4 < len(boards_lines(scene_of(match.state, 0))) < 14


@pytest.mark.parametrize("name", ["routes", "tiles", "walls"])
@pytest.mark.long
def test_a_draft_with_no_display_is_drawn_and_played(name, page, serve):
    page.goto(serve(DRAFTS / name / "game.yaml", "--seed", 1, "--bots", "human,random").address)
    click_at_random(page, 14)
    expect(page.locator("#entries .move").nth(5)).to_be_attached()
    assert page.locator("svg [data-name]").count() > 20 and page.locator(".panel").count() < 12


@pytest.mark.long
def test_a_tile_is_previewed_and_the_map_zooms(page, serve):
    page.goto(serve("countryside", "--seed", 1).address)
    page.locator("svg .target").first.click()
    expect(page.locator("#boards .ghost")).to_have_count(1)
    page.locator("#prompt .choice").first.click()
    expect(page.locator("#entries")).to_contain_text("p1: lay the tile on")
    page.goto(serve("hex").address)
    whole = page.locator(".board > svg").get_attribute("viewBox")
    page.click(".zoom >> text=+")
    assert float(page.locator(".board > svg").get_attribute("viewBox").split()[2]) < float(whole.split()[2])


def test_pictures_stay_in_the_games_folder(page, serve):
    base = completed(BAZAAR) + "display:\n  pictures: {card: art}\n"
    write("game/game.yaml", base)
    Path("game/art").mkdir()
    for name in ("Anvil", "basket", "candle", "drum", "easel", "fiddle", "goblet", "harp", "inkwell", "jug"):
        Path(f"game/art/{name}.png").write_bytes(PNG)
    Path("game/art/kettle.png").write_text("password")
    page.goto((client := serve("game")).address)
    page.wait_for_function("() => [...document.images].some(image => image.naturalWidth)")
    assert client.request("picture/kettle")[0] == 404
    assert [one.code for one in mistakes(base.replace("card: art", "jug: ../jug.png"))] == ["outside-folder"]


@pytest.mark.long
def test_a_card_is_edited_by_clicking_and_the_tests_and_completion_follow_the_rules(page, serve):
    write("game.yaml", completed(BAZAAR))
    write("game_tests.yaml", "rules: game.yaml\ntests:\n  rich:\n    steps:\n      - expect p1.coins == 60\n")
    page.goto((client := serve("game.yaml")).address)
    name = page.locator(".seat.you .card").first.get_attribute("data-design")
    page.click("button[data-tab=cards]")
    page.fill("#card-search", name)
    page.click("#card-list button")
    page.fill("#card-form [name=points]", "77")
    page.keyboard.press("Enter")
    expect(page.locator(f"[data-design={name}]").first).to_contain_text("★77")
    page.click("button[data-tab=tests]")
    expect(page.locator("#tests")).to_contain_text("1 passed, 0 failed")
    client.edit("game.yaml", completed(BAZAAR).replace("start: 60", "start: 61"))
    expect(page.locator("#tests")).to_contain_text("0 passed, 1 failed")
    open_rules(page)
    type_at_the_end(page, "\nmeasures:\n  fortune: player")
    page.keyboard.type(".lu")
    expect(page.locator("#suggestions")).to_contain_text("luck")
    asked = {"file": "game.yaml", "text": "players: 2", "line": 0, "column": 1}
    assert "How many can play" in json.loads(client.request("hover", json.dumps(asked))[1])


def test_a_move_does_not_undo_the_pause_and_one_press_takes_it_back(serve):
    client = serve("tic_tac_toe", "--bots", "human,random")
    client.move()
    client.state(lambda state: state["table"]["moves"])
    assert client.do("take_back")["table"]["moves_made"] == 0
    client.do("pause", paused=True)
    assert client.move()["table"]["paused"]
