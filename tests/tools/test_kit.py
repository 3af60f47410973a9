"""The printed kit."""

from pathlib import Path

import pytest
from lab_games import BAZAAR
from pypdf import PdfReader
from support import completed, write


@pytest.fixture
def printed(cli):
    def run(*words):
        ran = cli("print", *words, "--output", "kit.pdf", "--overwrite", "--format", "json")
        assert ran.status == 0, ran.err
        pages = PdfReader("kit.pdf").pages if ran.json["pages"] else []
        assert len(pages) == ran.json["pages"]
        return ran.json, [" ".join(page.extract_text().replace("\u200b", "").split()) for page in pages], pages

    return run


def test_charon_has_its_cards_its_board_and_a_reference_sheet(printed):
    data, texts, pages = printed("charon", "--players", 4, "--paper", "letter", "--backs")
    assert sum(card["copies"] for card in data["cards"]) == 60 and " ".join(texts).count("Depot ") == 5
    assert (pages[0].mediabox.width, pages[0].mediabox.height) == pytest.approx((612, 792))
    assert sum("backs" in text for text in texts) == 8 and sum("zone board" in text for text in texts) > 1
    sheet = " ".join(texts[:2])
    assert "action capacity 1 1 2 2" in sheet and "take a clear gem from the vault" in sheet and "stand-ins" in sheet
    assert (
        sheet.index("claim", sheet.index("Phases")) < sheet.index("reorder")
        and "steal" in sheet.partition("No text yet")[2]
    )


@pytest.mark.parametrize(
    ("name", "players", "copies"),
    [("coach_roads", 2, 140), ("countryside", 2, 72), ("goofspiel", 3, 52), ("hearts", 4, 52), ("hex", 2, 0)],
)
def test_the_copies_are_those_of_the_game(printed, name, players, copies):
    assert sum(card["copies"] for card in printed(name, "--players", players)[0]["cards"]) == copies


def test_only_what_differs_is_printed_again(printed, cli):
    data, texts, _ = printed(
        "market_town", "--set", "farm.cost=4", "--set", "forge.copies=8", "--changed-from", "market_town"
    )
    assert {card["name"]: card["copies"] for card in data["cards"]} == {"farm": 8, "forge": 2} and len(texts) == 2
    Path("kit.pdf").unlink()
    ran = cli("print", "market_town", "--changed-from", "market_town", "--output", "kit.pdf")
    assert "No card differs" in ran.out and not Path("kit.pdf").exists()


def test_text_stays_text_and_is_never_cut_off(printed):
    markup, long, endless = (
        '#read("/etc/hostname") $x$ *b* <a> \\\\u{41}',
        "word " * 110 + "finis",
        "more " * 900 + "omega",
    )
    rules = BAZAAR.replace("anvil: {", f"anvil: {{label: Наковальня, doc: '{markup}', ")
    rules = rules.replace("drum: {", f"drum: {{doc: {long}, ").replace("harp: {", f"harp: {{doc: {endless}, ")
    data, texts, _ = printed(write("game.yaml", completed(rules)))
    cards = " ".join(text for text in texts if text.startswith("card"))
    assert "Наковальня" in cards and markup.replace(" ", "") in cards.replace(" ", "") and "finis" in cards
    assert (data["shrunk"], data["too_long"]) == (["drum"], ["harp"]) and texts[-1].endswith("omega")


def test_a_kit_is_not_overwritten(cli):
    write("kit.pdf", "mine")
    assert cli("print", "pig", "--output", "kit.pdf").status == 2 and Path("kit.pdf").read_text() == "mine"
