"""`new --cards` gives the right deck or a clear question, and what it writes passes `check`."""

import csv
import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font
from support import write
from support.sheets import items, workbook

import charon
from charon._api import rules_of
from charon._authoring.new.project import start_project
from charon._authoring.new.questions import Answers
from charon._base.diagnostics import UsageError

RULES = "game/game.yaml"


@pytest.fixture
def new(cli):
    def new(sheet, *answers):
        name = "cards.csv" if isinstance(sheet, str) or not sheet.startswith(b"PK") else "cards.xlsx"
        Path(name).write_bytes(sheet.encode() if isinstance(sheet, str) else sheet)
        ran = cli("new", "game", "--cards", name, *(word for answer in answers for word in ("--answer", answer)))
        if ran.status == 0:
            assert cli("check", "--strict", "game", "--games", 1, "--format", "json").json["diagnostics"] == []
        else:
            assert ran.status == 2 and not Path("game").exists()
        return ran

    return new


def copies():
    return [values[0] for values in items(game=RULES).values()]


def fields():
    return {name: str(field.type) for name, field in rules_of(charon.load(RULES)).kinds["card"].fields.items()}


def offered(ran):
    return [shlex.split(flag)[0] for flag in re.findall(r"(?m)^  --answer ('[^']*'|\S+)", ran.err)]


HEAD = ["Name", "Cost"]
IMPS = [HEAD, ["Imp", 1], ["Troll", 4]]
OLD_IMPS = [HEAD, ["Imp", 2], ["Troll", 4], ["Golem", 5]]
PLAIN = {
    "serial numbers in each suit": (
        "family,number,name\nMoth,1,Luna\nMoth,2,Atlas\nMoth,3,Ghost\nLamp,1,Torch\nLamp,2,Wick",
        [1] * 5,
    ),
    "copies in another language": ("Nazwa;Ilość w talii;Koszt\nMłyn;3;2\nStodoła;2;1\nRazem;5;3", [3, 2]),
    "cards with only a picture": (
        'rotulo,imagem,bonus\n" ",lobo.png,\n" ",lobo.png,\n" ",arco.png,3+\n" ",tocha.png,',
        [1] * 4,
    ),
    "cards with only a name": ("Name,Points\nCopper,\nSilver,\nEstate,1\nVillage,", [1] * 4),
    "titles in capitals": ("Name,Qty,Cost\nIMPS,,\nImp,3,1\nTROLLS,,\nTroll,2,4", [3, 2]),
    "no headings and no numbers that could be copies": ("Sickle,Tool,0\nRake,Tool,300\nHen,Beast,500", [1] * 3),
    "a preamble": ("Version,three,draft\nName,Qty,Cost\nImp,3,1\nTroll,2,4", [3, 2]),
    "a heading's word in a cell": ("Type,Titre\nTitre,Fabula\nThème,Licorne", [1, 1]),
    "repeated headings": ("count,Name\n3,Imp\n2,Elf\n1,Orc\n4,Ent\ncount,Name\n2,Troll", [3, 2, 1, 4, 2]),
    "a row a copy": ("Name,Cost\nImp,1\nImp,1\nTroll,4", [2, 1]),
    "versions": (workbook({"v2": OLD_IMPS, "v10": IMPS, "v1": OLD_IMPS}), [1, 1]),
    "an old tab": (workbook({"Monsters (old)": OLD_IMPS, "Monsters": IMPS}), [1, 1]),
    "parts": (workbook({"Age 1": IMPS, "Age 2": [HEAD, ["Golem", 5]]}), [1, 1, 1]),
}


@pytest.mark.parametrize("case", PLAIN)
def test_what_is_plain_needs_no_answer(case, new):
    sheet, expected = PLAIN[case]
    assert new(sheet).status == 0 and copies() == expected


def hide(book):
    book.active.row_dimensions[2].hidden = True


def strike(book):
    book.active["B2"].font = Font(strike=True)


QUESTIONS = {
    "copies": ("Name,Num\nImp,7\nTroll,2", {"copies=Num": [7, 2], "copies=none": [1, 1]}),
    "two columns of copies": (
        "Name,Qty,Count\nImp,7,3\nTroll,2,1",
        {"copies=Qty": [7, 2], "copies=Count": [3, 1], "copies=none": [1, 1]},
    ),
    "an unknown language": ("Heiti,Fjöldi\nDvergur,7\nTröll,2", {"copies=Fjöldi": [7, 2], "copies=none": [1, 1]}),
    "no headings": (
        "1;Rake;Tool;2\n2;Hoe;Tool;3\n3;Hen;Beast;5\n4;Cow;Beast;1",
        {"copies=column_d": [2, 3, 5, 1], "copies=none": [1] * 4},
    ),
    "headings or a card": (
        "Rake,Gathers hay\nHen,Lays eggs\nCow,Gives milk",
        {"headings=yes": [1] * 2, "headings=no": [1] * 3},
    ),
    "a count of items": ("label,item-count\nImp,7\nElf,2", {"copies=item-count": [7, 2], "copies=none": [1, 1]}),
    "counts with no heading": (",Name\n7,Imp\n2,Elf", {"copies=column A": [7, 2], "copies=none": [1, 1]}),
    "no count": ("Name,Qty\nImp,-\nTroll,2\nWisp,3", {"no_count=1": [1, 2, 3], "no_count=0": [0, 2, 3]}),
    "a title or a card": (
        "Name,Cost,Power\nImp,1,2\nJoker,,\nTroll,4,5",
        {"titles=skip": [1] * 2, "titles=keep": [1] * 3},
    ),
    "a total or a card": (
        "Name,Qty\nImp,7\nElf,3\nOrc,2\nAll,12",
        {"totals=skip": [7, 3, 2], "totals=keep": [7, 3, 2, 12]},
    ),
    "no name": ("Name,Cost\nImp,1\n,3\nTroll,9", {"nameless=skip": [1] * 2, "nameless=keep": [1] * 3}),
    "hidden": (workbook(IMPS, hide), {"hidden=skip": [1], "hidden=keep": [1, 1]}),
    "struck": (workbook(IMPS, strike), {"struck=skip": [1], "struck=keep": [1, 1]}),
    "thousands": ("Name;Cost\nImp;1,500\nTroll;2", {"thousands=yes": [1, 1], "thousands=no": [1, 1]}),
    "tabs that repeat names": (
        workbook({"Ann": IMPS, "Bo": OLD_IMPS}),
        {"tab=Ann": [1] * 2, "tab=Bo": [1] * 3, "tab=all": [1, 2, 1, 1]},
    ),
    "tabs with other headings": (
        workbook({"Monsters": IMPS, "Events": [["Title", "Qty", "Turns"], ["Storm", 3, 2]]}),
        {"tab=Monsters": [1, 1], "tab=Events": [3], "tab=all": [1, 1, 3]},
    ),
}


@pytest.mark.parametrize("case", QUESTIONS)
def test_each_question_offers_answers_that_work(case, new):
    sheet, decks = QUESTIONS[case]
    assert offered(new(sheet)) == list(decks)
    for answer, expected in decks.items():
        assert new(sheet, answer).status == 0 and copies() == expected
        shutil.rmtree("game")


def test_an_older_encoding_is_asked_for_with_the_words_that_each_gives(new):
    sheet = "Nazwa,Koszt\nMłyn,2\nWieża,3".encode("cp1250")
    assert re.search("encoding=windows-1250 .*`Młyn` and `Wieża`", new(sheet).err)
    assert new(sheet, "encoding=windows-1250").status == 0 and list(items(game=RULES)) == ["młyn", "wieża"]


def test_a_terminal_is_asked(new, monkeypatch):
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    typed = iter(["seven", "1"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    assert "Which column has the number of copies" in new(QUESTIONS["copies"][0]).out and copies() == [7, 2]


@pytest.mark.parametrize(
    ("answer", "words"), [("copies=Nmu", "Did you mean `Num`?"), ("copys=Num", "Did you mean `copies`?")]
)
def test_a_slip_in_an_answer(answer, words, new):
    assert words in new(QUESTIONS["copies"][0], answer).err


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("Name,Imp,Troll\nCost,1,4\nPower,2,5", "Transpose"),
        ("Name,Cost,,Name,Cost\nImp,1,,Storm,2", "side by side"),
        ("Name,Cost\nImp,1\n\nName,Turns\nStorm,2", "another table in row 4"),
        ("Name,Text,Cost\nImp,Gain 1,2,5\nTroll,Slow,4\nElf,Quick,3", "more cells than headings"),
        (workbook([HEAD, ["Imp", "=1+1"]]), "recalculate"),
        ("id:points\n1:90\n2:9", "`sep=:`"),
        ("Mazo,Nombre del rol\nRol,Jefe\nRol,Guía\nRol,Espía\nMazo,Nombre del lugar\nLugar,Puerto", "another table"),
    ],
    ids=range(7),
)
def test_a_list_that_cannot_be_read_as_it_stands(sheet, words, new):
    assert words in new(sheet).err


def test_numbers_stay_numbers_though_some_have_a_mark(new):
    new("name,price\nMill,$2\nBarn,$3\nForge,$4*\nInn,$3+\nKiln,$3+\nHall,$4*\nGate,$2\nPier,$?")
    assert fields() == {"price": "int"} and [values[1] for values in items(game=RULES).values()] == [
        2,
        3,
        4,
        3,
        3,
        4,
        2,
        0,
    ]


def test_fields_have_names_that_can_be_typed(new):
    new("Name,❤️,⚔️ Attack,/ (food cost),%\nWren,2,1,/,1\nJay,4,3,,2\nOwl,2,5,/,2")
    assert fields() == {"heavy_black_heart": "int", "attack": "int", "food_cost": "bool"} | {"field_5": "int"}


def as_text(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


HEADINGS = ["Name", "Qty", "#", "Cost", "Type", "deck", "❤️", "/", "", "Text", "count", "label", "cost.red", "none"]
CELLS = [
    "Imp",
    "imp",
    "Troll",
    "Total",
    "deck",
    "",
    "",
    "1",
    "2",
    "-1",
    "1,000",
    "2 red",
    "x",
    "-",
    "?",
    "a, b",
    "★",
    "#N/A",
]


@settings(max_examples=20)
@given(st.lists(st.sampled_from(HEADINGS), min_size=1, max_size=4), st.data())
def test_any_list_gives_a_game_that_loads_or_a_message(tmp_path_factory, headings, data):
    row = st.lists(st.sampled_from(CELLS), min_size=len(headings), max_size=len(headings))
    folder = tmp_path_factory.mktemp("list")
    (folder / "cards.csv").write_text(as_text([headings, *data.draw(st.lists(row, min_size=1, max_size=6))]), "utf-8")
    answers = Answers(ask=lambda question: [data.draw(st.sampled_from(list(question.choices)))])
    try:
        paths, _ = start_project(str(folder / "game"), None, folder / "cards.csv", answers)
    except UsageError:
        assert not (folder / "game").exists()
    else:
        assert items(game=paths[0])


def test_new_starts_a_working_game_from_a_sheet(cli):
    sheet = "Title;Count;Cost;VP;Rare;Type;Art\nSHIPS\nSkiff;7;2 reed;1;x;Ship;a.png\n"
    sheet += "Barge;2;1 reed + 3 slate;X;;Ship;b.png\n"
    sheet += "Hut;3;-;2;;House;c.png\nMill;1;1 slate;4;x;House;d.png\nTotal;13"
    write("my cards.csv", sheet)
    assert "13 cards, 4 of them different" in cli("new", "river", "--cards", "my cards.csv").out
    assert items(game="river/river.yaml") == {
        "skiff": [7, {"reed": 2}, 1, True, "ship"],
        "barge": [2, {"reed": 1, "slate": 3}, 0, False, "ship"],
        "hut": [3, {}, 2, False, "house"],
        "mill": [1, {"slate": 1}, 4, True, "house"],
    }
    assert cli("check", "--strict", "river", "--format", "json").json == {"diagnostics": [], "notes": []}
    assert [cli(*words).status for words in (("test", "river"), ("run", "river/river.yaml"))] == [0, 0]
    assert Path("river/my cards.csv").read_text() == Path("my cards.csv").read_text() == sheet
    guesses = [
        line
        for line in Path("river/river.yaml").read_text().splitlines()
        if "copies: Count" in line or "{X: 0}" in line
    ]
    assert len(guesses) == 2 and all("  # " in line for line in guesses)


def test_new_reads_routes_from_the_tabs_of_a_workbook_in_its_own_folder(cli):
    tabs = {
        "North": [["From", "To", "Length"], ["Ely", "York", 2]],
        "South": [["From", "To", "Length"], ["York", "Ely", 3], ["Ely", "Bath", 1]],
    }
    Path("map.xlsx").write_bytes(workbook(tabs))
    assert cli("new", ".", "--cards", "map.xlsx").status == 0
    assert list(items(game="home.yaml").values()) == [
        [1, "ely", "york", 2],
        [1, "york", "ely", 3],
        [1, "ely", "bath", 1],
    ]


def test_a_sheets_text_stays_text_in_the_new_rules(cli):
    heading = 'Points}\nplay: "x" # $title'
    write("cards.csv", as_text([["Name", heading], ["a", 1], ["b", 2]]))
    assert cli("new", "game", "--cards", "cards.csv").status == 0
    assert json.dumps(list(items(game="game/game.yaml").values())) == "[[1, 1], [1, 2]]"
