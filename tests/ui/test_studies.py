"""The workbench's studies: what the page shows of them, and that they stay."""

import gzip
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import completed, write
from support.lab_games import BAZAAR

from charon._ui.workbench.studies import MOST_KEPT, KeptStudies, Outcome

RACE = """
    params: {head_start: 1}
    kinds: {card: {fields: {points: int}, items: {mill: {points: 3}, farm: {points: 1}}}}
    play: |
      p1.coins = head_start
      repeat 3:
        for p in players:
          p chooses:
            buy(c in card): p.coins += c.points
    result: {score: player.coins}
"""
# A count of games gives the same study on any machine. So small a game has no combination, so the report is given one.
SMALL_STUDY = """
from charon._study.experiments.examples import Example
from charon._ui.workbench import lab
effort, real_report = lab.Effort, lab.balance_report
def report(*given, **more):
    made = real_report(*given, **more)
    example = Example(1, ["p1 buy farm", "p2 buy mill"] * 3, 2)
    made.first.combos.append(lab.Line("combo-1", [], "Only `mill`.", None, lab.Standing.ESTABLISHED, example, None))
    return made
lab.Effort, lab.balance_report = lambda *_: effort(3_000, 0, 1), report
"""


def test_a_comparison_stays_across_a_restart_and_is_out_of_date_only_under_other_rules(serve):
    write("game.yaml", text := completed(BAZAAR))
    client = serve("game.yaml")
    client.edit("game.yaml", text.replace("p.luck += gift", "p.luck += 6 / gift"))
    client.set("rounds", "3")
    client.do("compare", games=100, bot="random", base="saved")
    (study,) = client.state(lambda state: state["studies"])["studies"]
    assert "the saved rules" in study["title"] and "hit a mistake" in study["warnings"][0] and not study["is_stale"]
    assert client.set("rounds", "4")["studies"][0]["is_stale"]
    client.set("rounds", "3")
    assert client.do("save")["studies"] == [study]
    client.stop()
    client = serve("game.yaml")
    assert client.state()["studies"] == [study]
    with closing(client.connect()) as connection:
        connection.request("GET", f"{client.parts.path}report/{study['key']}")
        assert b"hit a mistake" in gzip.decompress(connection.getresponse().read())
    assert client.request("report/1")[0] == 404


def test_the_oldest_study_makes_room_and_a_damaged_one_is_passed_over(folder):
    write("kept/5.json", "{")
    write("kept/6.json", '{"title": "Half"}')
    kept = KeptStudies(Path("kept"))
    for number in range(MOST_KEPT + 1):
        kept.add(Outcome(title=str(number), rules="", players=2, warnings=[], answers=[], changes=[], ways=[]), "")
    titles = [study["title"] for study in KeptStudies(Path("kept")).data("")]
    assert titles == [str(number) for number in range(MOST_KEPT, 0, -1)]
    assert len(list(Path("kept").glob("*.gz"))) == MOST_KEPT


def test_a_record_from_a_study_opens_at_the_move_that_matters(serve, cli):
    cli("run", "tic_tac_toe", "--seed", 1, "--record", "plan.record")
    write("plan.record", Path("plan.record").read_text() + '# note [2, 1, "balance", "Take a corner."]\n')
    table = serve("plan.record").state()["table"]
    assert (table["moves_made"], table["viewer"]) == (2, 1) and table["moves_ahead"] > 2


@pytest.mark.long
def test_a_study_is_watched_and_its_change_is_applied_after_a_restart(page, serve):
    write("game.yaml", completed(RACE))
    page.goto((client := serve("game.yaml", first=SMALL_STUDY)).address)
    page.click("button[data-tab=compare]")
    page.click("text=Find the balance")
    expect(page.locator("#progress progress")).to_be_visible()
    assert "A study is running" in client.do("balance", seconds=1)["notice"]["text"]
    page.wait_for_selector("#studies details, #progress .problem", timeout=200_000)
    expect(page.locator("#studies")).to_contain_text("Changing head_start from 1 to 0")
    assert "`" not in (text := page.inner_text("#compare")) and "--" not in text
    client.stop()
    page.goto(serve("game.yaml").address)
    page.click("button[data-tab=compare]")
    page.click("text=Watch it")
    expect(page.locator("#notice")).to_contain_text("the move that matters")
    expect(page.locator("#count")).to_have_text("move 2 of 6")
    expect(page.locator("#notes")).to_contain_text("Only mill.")
    page.click("button[data-tab=compare]")
    page.click("#studies button:text-is('Apply')")
    expect(page.locator("#studies")).to_contain_text("out of date")
    page.click("#save")
    expect(page.locator("#unsaved")).to_have_text("All is saved.")
    assert "head_start: 0" in Path("game.yaml").read_text()
