"""The workbench's editor, with real keys and a real pointer."""

import pytest
from playwright.sync_api import expect
from support import write
from support.browsers import editor, editor_text, go_to_the_end_of, open_rules

RULES = """\
players: 2
name: Two for a prize  # not yet
params:
  prize: {default: 3, doc: Coins for a win}
state:
  player: {coins: int}
play: |
  for p in players:
    p.coins += prize
result: {score: player.coins}
"""


@pytest.fixture
def editing(page, serve):
    client = serve(write("game.yaml", RULES))
    page.goto(client.address)
    open_rules(page)
    return client


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_colours_hover_and_markers_lie_on_their_words(page, editing):
    for kind, words in (("comment", ["# not yet"]), ("prose", ["Two for a prize"]), ("number", ["2", "3"])):
        expect(page.locator(f".token-{kind}")).to_have_text(words)
    expect(page.locator("[data-row='7'] .token-keyword")).to_have_text(["for", "in"])
    box = page.locator("[data-row='8'] >> text=prize").bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 5)
    expect(page.locator("#hover")).to_contain_text("Coins for a win")
    page.mouse.dblclick(box["x"] + 9, box["y"] + 5)  # it selects the word that is drawn there
    page.keyboard.insert_text("prize\n" + "    # more\n" * 200 + "    let 𠀀я = prise")
    expect(page.locator(".mistake.error")).to_have_text("prise")
    expect(page.locator(".gutter .error")).to_have_text("210")
    assert page.locator(".mistake.error").bounding_box()["x"] == pytest.approx(
        page.locator(".token-word >> text=prise").bounding_box()["x"], abs=1
    )


def test_keys_that_indent_comment_and_undo(page, editing):
    go_to_the_end_of(page, "in players:")
    page.keyboard.type("\nif p == p1:\np.coins = 1")
    typed = RULES.replace("in players:", "in players:\n    if p == p1:\n      p.coins = 1")
    assert editor_text(page) == typed
    press(page, "Shift+ArrowUp", "Tab", "ControlOrMeta+/")
    assert "\n      # if p == p1:\n        # p.coins = 1\n" in editor_text(page)
    press(page, "ControlOrMeta+/", "Shift+Tab")
    assert editor_text(page) == typed
    press(page, *["ControlOrMeta+z"] * 30)
    assert editor_text(page) == RULES
    press(page, *["ControlOrMeta+Shift+z"] * 30, "ControlOrMeta+s")
    assert (
        editing.state(lambda state: state["notice"]["text"] == "Saved game.yaml.")
        and editing.text("game.yaml") == typed
    )
    press(page, "Escape", "Tab")
    expect(editor(page)).not_to_be_focused()


def test_a_suggestion_is_taken_by_the_arrows_or_by_a_click(page, editing):
    go_to_the_end_of(page, "+= prize")
    page.keyboard.type(" + p.")
    expect(page.locator("#suggestions li")).to_contain_text(["coins", "prize"])
    press(page, "ArrowDown")
    expect(page.locator("#suggestions p")).to_have_text("Coins for a win")
    press(page, "Tab")
    page.keyboard.type(" + p.c")
    page.click("#suggestions >> text=coins")
    page.keyboard.type(" + 1")
    assert "p.coins += prize + p.prize + p.coins + 1\n" in editor_text(page)
