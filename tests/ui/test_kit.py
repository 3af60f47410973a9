"""The printed kit: its pages, its images, and the exports."""

import json
import struct
import zipfile
import zlib
from collections import Counter
from pathlib import Path

import pytest
import typst
from pypdf import PdfReader
from support import completed, game_of, loaded, write
from support.lab_games import BAZAAR

from charon._ui.print import fonts
from charon._ui.print.inventory import kit_of
from charon._ui.print.model import Size
from charon._ui.print.paper import PAPERS, Layout, pages_of

POINTS_A_MILLIMETRE = 72 / 25.4
MEADOW = r"""
    name: Meadow
    kinds:
      good: {items: {honey: {}, wax: {copies: 2}}}
      card:
        fields: {points: int}
        items:
          bee: {points: 1, copies: 3, doc: 'Gain [honey].\nThen [b] ${x} <i>pass</i>.'}
          wasp: {points: 2, doc: Sting.}
      quest: {items: {hoard: {doc: Keep it all.}}}
    board: {cell: {grid: {columns: 2, rows: 2}}}
    state:
      game:
        deck: {type: bag of card, start: copies(card), seen_by: nobody}
        pot: {type: bag of good, start: copies(good)}
      player: {coins: int, hand: {type: bag of card, seen_by: owner}, goods: bag of good}
      cell: {hive: optional player}
    play: |
      deal 1 from deck to p1.hand
      deal 1 from pot to p1.goods
      roll pips from 1..6
      p1.coins = pips
      A1.hive = p1
    display: {symbols: {honey: ★}}
"""


def one_card(label="Card", doc="Plant a tree."):
    rules = f"kinds: {{card: {{items: {{one: {{label: '{label}', doc: '{doc}'}}, two: {{doc: Plain words here.}}}}}}}}"
    return write("game.yaml", completed(rules))


@pytest.fixture
def meadow(folder):
    return write("meadow.yaml", completed(MEADOW))


@pytest.fixture
def printed(cli):
    def run(*words):
        ran = cli("print", *words, "--output", "kit.pdf", "--overwrite", "--format", "json")
        assert ran.status == 0, ran.err
        pages = PdfReader("kit.pdf").pages if ran.json["pages"] else []
        assert len(pages) == ran.json["pages"]
        return ran.json, [" ".join(page.extract_text().split()) for page in pages], pages

    return run


def starts_of(page):
    """Each run of text, with where it starts: in millimetres from the left, and from the bottom."""
    found = []

    def visit(text, matrix, text_matrix, *_):
        x = text_matrix[4] * matrix[0] + matrix[4]
        y = text_matrix[5] * matrix[3] + matrix[5]
        found.append((text.strip(), x / POINTS_A_MILLIMETRE, y / POINTS_A_MILLIMETRE))

    page.extract_text(visitor_text=visit)
    return [one for one in found if one[0]]


def pixels_of(png):
    assert png.startswith(b"\x89PNG")
    return struct.unpack(">II", png[16:24])


def test_charon_has_its_cards_its_board_its_mats_and_a_reference_sheet(printed):
    data, texts, pages = printed("charon", "--players", 4, "--paper", "letter", "--backs")
    cards = " ".join(text for text in texts if text.startswith("card"))
    assert sum(card["copies"] for card in data["cards"]) == 60 and cards.count("Depot ") == 5
    assert (pages[0].mediabox.width, pages[0].mediabox.height) == pytest.approx((612, 792))
    assert sum("backs" in text for text in texts) == 8 and sum("zone board: row" in text for text in texts) > 1
    assert all(f"p{seat} " in " ".join(text for text in texts if text.startswith("mats")) for seat in range(1, 5))
    sheet = " ".join(texts[:2])
    assert "action capacity 1 1 2 2" in sheet and "take a clear gem from the vault" in sheet and "stand-ins" in sheet
    assert sheet.index("claim", sheet.index("Phases")) < sheet.index("reorder")
    assert "drop" in sheet.partition("No text yet")[2] and "steal" not in sheet.partition("No text yet")[2]


@pytest.mark.parametrize("reference_pages", [1, 2])
def test_with_backs_every_front_is_on_an_odd_page(printed, reference_pages):
    doc = "doc: " + "Long ago. " * (600 if reference_pages == 2 else 1)
    data, texts, _ = printed(write("game.yaml", completed(f"{MEADOW}    {doc}\n")), "--backs")
    assert bool(texts[1]) == (reference_pages == 2)
    assert [text.split()[0] for text in texts[2::2]] == ["card", "quest", "The", "mats", "mats", "tokens"]
    backs = [text.replace(" ", "") for text in texts[3::2]]
    assert backs == ["card:backs" + "card" * 4, "quest:backsquest", "", "", "", ""]
    assert [one["name"] for one in data["left_out"]] == ["d6", "good bag"]


@pytest.mark.parametrize(
    ("size", "bleed", "to_a_page"), [((63, 88), 0, 9), ((63, 88), 3, 6), ((88, 63), 0, 8), ((250, 120), 2, 1)]
)
def test_a_back_lies_behind_its_front_and_bleeds_do_not_overlap(size, bleed, to_a_page):
    kit = kit_of(game_of("kinds: {card: {items: {one: {copies: 11}}}}"), Size(*size))
    front, back, *_ = pages_of(kit, Layout(PAPERS["a4"], bleed, has_backs=True))
    assert len(front.placements) == to_a_page
    width, height = reversed(size) if front.placements[0].turn else size
    for one, behind in zip(front.placements, back.placements, strict=True):
        assert (210 - behind.x - width, behind.y, -behind.turn) == pytest.approx((one.x, one.y, one.turn))
        assert min(one.x, one.y, 210 - one.x - width, 297 - one.y - height) >= 6 + bleed
    xs, ys = sorted({one.x for one in front.placements}), sorted({one.y for one in front.placements})
    assert xs[1:] == pytest.approx([x + width + 2 * bleed for x in xs[:-1]])
    assert ys[1:] == pytest.approx([y + height + 2 * bleed for y in ys[:-1]])
    marked = {line.start[0] for line in front.lines if not line.is_faint and line.start[0] == line.end[0]}
    assert sorted(marked) == pytest.approx(sorted({round(edge, 3) for x in xs for edge in (x, x + width)}))


def test_the_pages_of_a_board_cover_all_of_it():
    kit = kit_of(loaded("hex"), Size(63, 88))
    pages = [page for page in pages_of(kit, Layout(PAPERS["a4"])) if page.window]
    width, height = (side * pages[0].placements[0].scale for side in kit.boards[0].size)
    assert len(pages) > 1 and len({page.placements[0][1:3] for page in pages}) == len(pages)
    assert sum(page.window.width * page.window.height for page in pages) == pytest.approx(width * height)


@pytest.mark.parametrize(("size", "apart"), [("70x70", 76), ("2.5 X 3,5in", 69.5), ("88×63mm", 94), ("Mini", 47)])
def test_cards_have_any_size_and_a_bleed(printed, size, apart):
    _, _, pages = printed(one_card(), "--size", size, "--bleed", "3")
    xs = {text: x for text, x, _ in starts_of(pages[1])}
    assert xs["Plain words here."] - xs["Plant a tree."] == pytest.approx(apart, abs=0.01)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--output kit.pdf --size 70", "such as 70x70"),
        ("--output kit.pdf --size 2.5x3.5", "2.5x3.5in"),
        ("--output kit.pdf --size 250x250", "does not fit on the paper"),
        ("--output kit.pdf --bleed 30", "0 to 10 mm"),
        ("--output kit.jpg", "--output kit.pdf"),
        ("--output kit.pdf --for tts", "writes a folder"),
        ("--output kit.png --for vtt", "--output kit.vtt"),
        ("--output kit --for tts --bleed 3", "--bleed is for"),
        ("--output no/kit --for tts", "cannot be written"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(cli, words, said):
    ran = cli("print", one_card(), *words.split())
    assert ran.status == 2 and said in " ".join(ran.err.split()) and [*Path().iterdir()] == [Path("game.yaml")]


def test_a_card_names_its_deck_on_both_sides_where_there_are_several(printed):
    rules = """
        kinds: {card: {items: [hut, dome]}}
        state:
          game:
            early: {type: set of card, start: "[hut]", seen_by: nobody}
            late: {type: set of card, start: "[dome]", seen_by: nobody}
          player: {coins: int}
    """
    _, texts, _ = printed(write("game.yaml", completed(rules)), "--backs")
    assert [text.split()[-2:] for text in texts[2:6]] == [
        ["Hut", "early"],
        ["backs", "early"],
        ["Dome", "late"],
        ["backs", "late"],
    ]


def test_line_breaks_and_symbols_are_set(printed, meadow):
    _, texts, pages = printed(meadow)
    heights = {text.split()[0]: y for text, _, y in starts_of(pages[1])}
    assert "Gain★.Then[b]${x}<i>pass</i>." in texts[1].replace(" ", "") and heights["Gain"] > heights["Then"] + 3


def test_text_that_runs_from_the_right_is_set_from_the_right(printed):
    # Typst brings a font with Hebrew, so this needs none of the machine's.
    _, _, pages = printed(one_card(doc=r"קח!\nTake!"))
    starts = starts_of(pages[1])
    left = next(x for text, x, _ in starts if text.startswith("Take"))
    assert next(x for text, x, _ in starts if "ק" in text) > left + 40


@pytest.mark.parametrize(
    ("doc", "font"),
    [("获得三枚金币。", "Noto Sans CJK"), ("सिक्का लें", "Noto Sans Devanagari"), ("Gain 🐝", "Noto Color Emoji")],
)
def test_a_character_that_no_font_has_stops_the_kit_and_names_the_font(cli, monkeypatch, doc, font):
    monkeypatch.setattr(fonts, "installed", lambda: typst.Fonts(include_system_fonts=False))
    for output in ("kit.pdf", "kit.png", "kit.vtt"):
        ran = cli("print", one_card(doc=doc), "--output", output)
        assert ran.status == 2 and font in " ".join(ran.err.split()) and not Path(output).exists()


def test_a_kit_needs_no_font_of_the_machines(cli, monkeypatch, meadow):
    monkeypatch.setattr(fonts, "installed", lambda: typst.Fonts(include_system_fonts=False))
    assert cli("print", meadow, "--output", "kit.pdf").status == 0


def test_a_long_word_is_broken_without_a_character_being_added(printed):
    _, texts, pages = printed(one_card(label="Donau" * 12, doc="Schiff" * 12))
    assert "\u200b" not in "".join(texts) and "Plain words here." in texts[1]
    assert "Schiff" * 12 in texts[1].replace(" ", "")
    letters = [(x, round(y)) for text, x, y in starts_of(pages[1]) if text in "Schiff" * 12]
    assert len({y for _, y in letters}) > 1 and max(x for x, _ in letters) < 10.5 + 63


def test_only_what_differs_is_printed_again(printed, cli, meadow):
    data, texts, _ = printed(meadow, "--set", "wasp.points=4", "--set", "bee.copies=5", "--changed-from", meadow)
    assert {card["name"]: card["copies"] for card in data["cards"]} == {"wasp": 1, "bee": 2} and len(texts) == 1
    Path("kit.pdf").unlink()
    ran = cli("print", meadow, "--set", "bee.copies=1", "--changed-from", meadow, "--output", "kit.pdf")
    assert "No card differs" in ran.out and "old kit: 2 bee" in ran.out and not Path("kit.pdf").exists()


def test_text_stays_text_and_is_never_cut_off(printed):
    markup = '#read("secret.txt") $x$ *b* <a> \\\\u{41}'
    rules = BAZAAR.replace("anvil: {", f"anvil: {{label: Наковальня, doc: '{markup}', ")
    rules = rules.replace("drum: {", f"drum: {{doc: {'word ' * 110}finis, ")
    rules = rules.replace("harp: {", f"harp: {{doc: {'more ' * 900}omega, ")
    data, texts, _ = printed(write("game.yaml", completed(rules)))
    cards = " ".join(text for text in texts if text.startswith("card"))
    assert "Наковальня" in cards and markup.replace(" ", "") in cards.replace(" ", "") and "finis" in cards
    assert (data["shrunk"], data["too_long"]) == (["drum"], ["harp"]) and texts[-1].endswith("omega")


@pytest.mark.parametrize(
    ("words", "mine"), [("kit.pdf", "kit.pdf"), ("kit.png", "kit-reference.png"), ("kit --for tts", "kit/card.png")]
)
def test_nothing_is_written_if_a_file_would_be_lost(cli, words, mine):
    write(mine, "mine")
    assert cli("print", one_card(), "--output", *words.split()).status == 2
    assert Path(mine).read_text() == "mine" and sum(path.is_file() for path in Path().rglob("*")) == 2


def test_image_sheets_have_a_cell_for_each_copy(cli, meadow):
    ran = cli("print", meadow, "--set", "bee.copies=74", "--size", "40x30", "--output", "deck.png", "--format", "json")
    first, second, back, *_ = images = ran.json["images"]
    assert (first["file"], first["count"], second["count"], back["shows"]) == ("deck.png", 70, 5, "card back")
    for one in (first, second, back):
        assert pixels_of(Path(one["file"]).read_bytes()) == (one["columns"] * 40 * 6, one["rows"] * 30 * 6)
    assert {"The cell board", "p2 mat", "tokens", "reference"} <= {one["shows"] for one in images}
    assert sorted(map(str, Path().glob("*.png"))) == sorted(ran.json["files"])


def test_the_saved_object_for_tabletop_simulator(cli, meadow):
    assert cli("print", meadow, "--for", "tts", "--output", "my table").status == 0
    objects = json.loads(Path("my table/meadow.json").read_text())["ObjectStates"]
    everything = [*objects, *(inner for one in objects for inner in one.get("ContainedObjects", ()))]
    by_name = {one["Nickname"]: one for one in objects}

    def image(url):
        path = Path("my table", url.rpartition("/")[2]).resolve()
        assert url == f"file:///{path.as_posix().lstrip('/')}"
        return pixels_of(path.read_bytes())

    deck = by_name["card"]
    cards = deck["ContainedObjects"]
    assert deck["Name"] == "DeckCustom" and deck["DeckIDs"] == [card["CardID"] for card in cards] == [100] * 3 + [101]
    assert [card["Nickname"] for card in cards] == ["Bee", "Bee", "Bee", "Wasp"]
    assert cards[0]["Description"] == "points: 1\nGain ★.\nThen (b) ${x} <i>pass</i>."
    sheet = deck["CustomDeck"]["1"]
    assert image(sheet["FaceURL"]) == (sheet["NumWidth"] * 378, sheet["NumHeight"] * 528)
    assert image(sheet["BackURL"]) == (378, 528) and min(sheet["NumWidth"], sheet["NumHeight"]) >= 2
    assert (by_name["Hoard"]["Name"], list(by_name["Hoard"]["CustomDeck"])) == ("Card", ["2"])

    assert {"The cell board", "p1", "p2", "honey", "coins of p2", "Reference sheet"} <= by_name.keys()
    assert by_name["d6"]["Name"] == "Die_6" and by_name["The cell board"]["Locked"]
    assert all(image(one["CustomImage"]["ImageURL"]) for one in everything if "CustomImage" in one)
    assert len({one["GUID"] for one in everything}) == len(everything)
    assert len({(one["Transform"]["posX"], one["Transform"]["posZ"]) for one in objects}) == len(objects)


def test_the_game_file_for_virtualtabletop(cli, meadow):
    assert cli("print", meadow, "--for", "vtt", "--output", "meadow.vtt").status == 0
    with zipfile.ZipFile("meadow.vtt") as archive:
        text = archive.read("0.json").decode()
        assets = {name: archive.read(name) for name in archive.namelist() if name != "0.json"}
    for name, content in assets.items():
        (signed,) = struct.unpack("i", struct.pack("I", zlib.crc32(content)))
        assert name == f"assets/{signed}_{len(content)}" and pixels_of(content)
    assert {part[1:] for part in text.split('"') if part.startswith("/assets/")} == assets.keys()

    widgets = json.loads(text)
    assert widgets.pop("_meta")["info"]["name"] == "Meadow"
    assert all(one["id"] == id_ and one.get("parent", id_) in widgets for id_, one in widgets.items())
    cards = [widgets[one["deck"]]["cardTypes"][one["cardType"]] for one in widgets.values() if "cardType" in one]
    counts = Counter(card["label"] for card in cards)
    assert [counts[name] for name in ("Bee", "Wasp", "Hoard", "honey", "coins")] == [3, 1, 1, 1, 4]
    assert cards[0]["text"] == "points: 1\nGain ★.\nThen [b] ${x} <i>pass</i>."
    sorts = Counter(one.get("type", id_.rstrip("0123456789")) for id_, one in widgets.items())
    assert [sorts[sort] for sort in ("board", "mat", "dice", "button")] == [1, 3, 1, 3]

    boxes = [
        (one["x"], one["y"], one["width"], one["height"])
        for one in widgets.values()
        if "width" in one and "parent" not in one
    ]
    for at, (x, y, width, height) in enumerate(boxes):
        assert 0 <= x <= 1600 - width and 0 <= y <= 1000 - height
        assert all(x + width <= a or a + w <= x or y + height <= b or b + h <= y for a, b, w, h in boxes[:at])
