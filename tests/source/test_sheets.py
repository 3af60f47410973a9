"""A designer's own sheet is read right, or the message says what to write."""

import csv
import datetime
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.worksheet.formula import ArrayFormula
from support import completed, write
from support.sheets import GAME, follow, items, messages, places, rules, set_up, workbook

import charon
from charon._api import rules_of

pytestmark = pytest.mark.usefixtures("folder")
BOATS = {"skiff": [1, 1], "barge": [1, 4]}
STACKS = {"skiff": [7, 1], "barge": [2, 4]}
COSTS = {"skiff": [1, {"reed": 2}], "barge": [1, {"reed": 1, "slate": 3}]}
BAG = "cost: bag of good"

PLAIN = {
    "qty": ("Name,Qty,Points\nSkiff,7,1\nBarge,2,4", "points: int", STACKS),
    "quantity": ("QUANTITY,Name,Points\n7x,Skiff,1\n×2,Barge,4", "points: int", STACKS),
    "a field called qty": ("Name,Qty\nSkiff,1\nBarge,4", "qty: int", BOATS),
    "title": ("Title,Points\nSkiff,1\nBarge,4", "points: int", BOATS),
    "an empty ID column": ("ID,Title,Points\n,Skiff,1\n,Barge,4", "points: int", BOATS),
    "another spelling": ("Name,VictoryPoint\nSkiff,1\nBarge,4", "victory_points: int", BOATS),
    "signs": (
        "Name,Points\nRow+,1\nRow,2\n★,3\nOr,4",
        "points: int",
        {"row_plus": [1, 1], "row": [1, 2], "black_star": [1, 3], "or_card": [1, 4]},
    ),
    "a column a good": ("Name,Reed,Slate\nSkiff,2,\nBarge,1,3", BAG, COSTS),
    "the same with a default": (
        "Name,Reeds,Slate\nSkiff,2,-\nBarge,1,3",
        "cost: {type: bag of good, default: {}}",
        COSTS,
    ),
    "goods first": ("Name,Reed cost,Slate cost\nSkiff,2,\nBarge,1,3", BAG, COSTS),
    "two rows of headings": ("Name,Cost,\n,Reed,Slate\nSkiff,2,\nBarge,1,3", BAG, COSTS),
    "amounts": ('Name,Cost\nSkiff,2 reed\nBarge,"1 reed, 3 slate"', BAG, COSTS),
    "amounts after": ("Name,Cost\nSkiff,Reed x2\nBarge,reed: 1; slate (3)", BAG, COSTS),
    "amounts joined": ("Name,Cost\nSkiff,2 × reeds\nBarge,reed + 3 slate", BAG, COSTS),
    "marks for a set": (
        "Name,Reed,Slate\nSkiff,x,\nBarge,✓,yes",
        "on: set of good",
        {"skiff": [1, ["reed"]], "barge": [1, ["reed", "slate"]]},
    ),
    "marks": (
        "Name,Price,Rare,Needs\nSkiff,$3,✓,-\nBarge,-,-,Skiff\nFerry,2 €,x,None",
        "price: int, rare: bool, needs: optional card",
        {"skiff": [1, 3, True, "none"], "barge": [1, 0, False, "skiff"], "ferry": [1, 2, True, "none"]},
    ),
    "thousands": ('Name,Points\nSkiff,"$1,200"\nBarge,$400', "points: int", {"skiff": [1, 1200], "barge": [1, 400]}),
    "a sum by chance": ("Name,Points\nA,1\nB,2\nC,3", "points: int", {"a": [1, 1], "b": [1, 2], "c": [1, 3]}),
    "a total in a name": (
        "Name,Qty,Points\nSkiff,7,1\nTotal War,9,2\nBarge,2,4",
        "points: int",
        STACKS | {"total_war": [9, 2]},
    ),
    "count": ("Name,Count,Points\nSkiff,7,1\nBarge,2,4", "points: int", STACKS),
    "a remark": ("Name,Cost (coins)\nSkiff,1\nBarge,4", "cost: {type: int, default: 0}", BOATS),
    "short forms": ("Name,Cost\nSkiff,2R\nBarge,1R 3S", BAG, COSTS),
    "runs of letters": ("Name,Cost\nSkiff,RR\nBarge,RSSS", BAG, COSTS),
    "empty copies": ("Name,Qty,Points\nSkiff,,1\nBarge,1,4", "points: int", BOATS),
    "a separator too many": ("Name,Points\nBarge,4\nSkiff,1,", "points: int", BOATS),
    "empty cells left off": ("Name,Reed,Slate\nSkiff,2\nBarge,1,3", BAG, COSTS),
    "exponents": ("Name,Points\nSkiff,1E+00\nBarge,4.00e+00", "points: int", BOATS),
    "a dash for the default": ("Name,Points\nSkiff,-\nBarge,4", "points: {type: int, default: 1}", BOATS),
    "separators at the end": ("Name,Points\nSkiff,1,,\nBarge,4,,", "points: int", BOATS),
}


@pytest.mark.parametrize("case", PLAIN)
def test_what_is_plain_is_read_without_a_word(case):
    sheet, fields, expected = PLAIN[case]
    set_up(sheet, fields)
    assert (items(), messages()) == (expected, [])


DOUBTFUL = {
    "num": ("Name,Num,Points\nSkiff,7,1\nBarge,2,4", "points: int", [("error", 1, 2)], STACKS),
    "duplication": ("Duplication,Name,Points\n7,Skiff,1\n2,Barge,4", "points: int", [("error", 1, 1)], STACKS),
    "misspelt copies": ("Name,Copeis,Points\nSkiff,7,1\nBarge,2,4", "points: int", [("error", 1, 2)], STACKS),
    "coins": ("Name,Points,Coins\nSkiff,1,2\nBarge,4,0", "points: int", [("note", 1, 3)], BOATS),
    "initials": ("Name,VP\nSkiff,1\nBarge,4", "victory_points: int", [("error", 1, 1)], BOATS),
    "a misspelt field": ("Name,Pionts\nSkiff,1\nBarge,4", "points: {type: int, default: 0}", [("error", 1, 2)], BOATS),
    "a misspelt good": ("Name,Reed,Slat\nSkiff,2,\nBarge,1,3", BAG, [("error", 1, 3)], COSTS),
    "goods by their letters": (
        "Name,R,S\nSkiff,2,\nBarge,1,3",
        BAG,
        [("error", 1, 1)],
        COSTS,
    ),
    "a unit": ("Name,Points\nSkiff,1 gold\nBarge,4 gold", "points: int", [("error", 2, 2)], BOATS),
    "sections and a total": (
        "Name,Copies,Points\nSPRING,,\nSkiff,7,1\nAUTUMN,,\nBarge,2,4\n,,\nTotal,9,5",
        "points: int",
        [("error", 2, 1), ("note", 7, 1)],
        STACKS,
    ),
    "subtotals": (
        "Name,Qty,Points\nSkiff,7,1\nSubtotal A,7,\nBarge,2,4\nSubtotal B,2,",
        "points: int",
        [("note", 3, 1)],
        STACKS,
    ),
    "a total with no name": ("Name,Qty,Points\nSkiff,7,1\nBarge,2,4\n,9,5", "points: int", [("note", 4, 2)], STACKS),
    "comments": ("Name,Points\n# small\nSkiff,1\n# big\nBarge,4", "points: int", [("note", 2, 1)], BOATS),
    "an average": ("Name,Points\nSkiff,1\nBarge,4\nAverage,2", "points: int", [("error", 4, 1)], BOATS),
    "a slash for and": ("Name,Cost\nSkiff,2 reed\nBarge,1 reed/3 slate", BAG, [("error", 3, 2)], COSTS),
    "a short name": ("Short name,Points\nSkiff,1\nBarge,4", "points: int", [("note", 1, 1)], BOATS),
    "no names": (
        "Tier,Points\n1,0\n2,3",
        "tier: int, points: int",
        [("note", 1, 1)],
        {"card_1": [1, 1, 0], "card_2": [1, 2, 3]},
    ),
    "IDs": (
        "ID,Name,Points\nA1,Row,1\nA2,Row+,2\nA3,Skiff,1\nA4,Skiff,3",
        "points: int",
        [("note", 1, 1)],
        {"row_a1": [1, 1], "row_a2": [1, 2], "skiff_a3": [1, 1], "skiff_a4": [1, 3]},
    ),
    "a row a copy": (
        "Name,Points\nSkiff,1\nSkiff,1\nBarge,4",
        "points: int",
        [("error", 3, 1)],
        {"skiff": [2, 1], "barge": [1, 4]},
    ),
    "one name in two ages": (
        "Name,Age\nLoom,1\nLoom,2",
        "age: int",
        [("error", 3, 1)],
        {"loom_1": [1, 1], "loom_2": [1, 2]},
    ),
    "a row with no name": (
        "Name,Points\nSkiff,1\n,4",
        "points: int",
        [("error", 3, 2)],
        {"skiff": [1, 1], "card_2": [1, 4]},
    ),
    "two columns of one heading": ("Name,Points,Points\nSkiff,1,\nBarge,4,", "points: int", [("error", 1, 3)], BOATS),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_each_doubt_is_named_and_following_its_hint_gives_the_right_game(case):
    sheet, fields, expected_places, expected = DOUBTFUL[case]
    set_up(sheet, fields)
    assert places() == expected_places
    for _ in expected_places:
        for found in messages()[:1]:
            follow(found.hint)
    assert (items(), messages()) == (expected, [])


@pytest.mark.parametrize(
    ("sheet", "fields", "place", "words"),
    [
        ('Name,Points,Text\nSkiff,1,"Small and quick\nBarge,4,Slow\nFerry,2,Steady\n', "points: int", (2, 3), "quote"),
        ('Name,Points,Text\nSkiff,1,"Small\nBarge,4,"Slow"\nFerry,2,Steady\n', "points: int", (2, 3), "quote"),
        ("Name,Text,Points\nSkiff,Sail 1,2,5\nBarge,Slow,4\n", "points: int", (2, 4), "more cells"),
        ("Name;Text;Points;Art\nBarge;Slow;4;\nSkiff;Sail 1;2;5;\nPunt;;1;", "points: int", (3, 5), "more cells"),
        ("Name,Cost\nBarge,1 reed, 3 slate\n", BAG, (2, 3), "more cells"),
        ("Name,Points\n" + "".join(f"c{at},lots\n" for at in range(300)), "points: int", (2, 2), "294 more"),
        ("Name,Needs\n" + "".join(f"c{at},x{at}\n" for at in range(300)), "needs: card", (2, 2), "`x0`"),
        ("Name,Points\nSkiff,1.000\nBarge,2.000", "points: int", (2, 2), "some countries"),
        ("Name,Qty\nSkiff,-\nBarge,2", "", (2, 2), "`-`"),
        ("Name,Cost\nSkiff,reed/slate", BAG, (2, 2), "choice"),
        ("Name,Cost\nSkiff,1 reed or 2 slate", BAG, (2, 2), "choice"),
        ("Name,Cost\nSkiff,2RS", BAG, (2, 2), "`2RS`"),
        ("Name,Cost\nSkiff,R2S", BAG, (2, 2), "`R2S`"),
        ("Name,Cost\nSkiff,reed 2 slate", BAG, (2, 2), "`reed 2 slate`"),
        ("Name,Cost\nSkiff,3", BAG, (2, 2), "`3`"),
        ("Name,Cost\nSkiff,2 rede", BAG, (2, 2), "Did you mean `reed`?"),
        ("Name,Points\n", "points: int", (6, 7), "no row"),
    ],
    ids=range(17),
)
def test_one_error_at_the_cell(sheet, fields, place, words):
    set_up(sheet, fields)
    (error,) = [found for found in messages() if found.severity == "error"]
    assert (error.line, error.column) == place and words in error.message + error.hint


def test_a_letter_that_fits_two_goods_is_never_guessed():
    set_up("Name,Cost\nSkiff,2S", BAG, kinds="good: {items: [stone, slate]}")
    assert "`stone` or `slate`" in messages()[0].hint
    set_up(
        "Name,Cost\nSkiff,2S🪵\nBarge,Pair",
        BAG,
        "{file: cards.csv, means: {Cost: {S: slate, 🪵: stone, Pair: 2 stone}}}",
        "good: {items: [stone, slate]}",
    )
    assert items() == {"skiff": [1, {"stone": 1, "slate": 2}], "barge": [1, {"stone": 2}]}


@pytest.mark.parametrize(
    "sheet",
    [
        "Name,Points,Text\nSkiff,1,Small, and quick\nBarge,4,Slow",
        "Name,Points\nSkiff,1,too cheap?\nBarge,4",
        'Name,Points,Text\nSkiff,1,Small\nBarge,4,"Slow\n',
        "Name,Points,Effect: on play,Num,Coins\nSkiff,1,Draw a card.,12,1\nBarge,4,Gain 2.,13,2",
    ],
    ids=range(4),
)
def test_a_sheet_that_was_read_right_still_passes_strictly(sheet, cli):
    set_up(sheet, kinds="")
    GAME.write_text(GAME.read_text().replace("p1.coins = 1", "p1.coins = count(card)"))
    ran = cli("check", "--strict", GAME, "--format", "json")
    assert (items(), ran.status, ran.json["diagnostics"]) == (BOATS, 0, []) and ran.json["notes"]


def test_a_field_that_no_column_fills_is_named_at_its_line():
    set_up("Name,Points\nSkiff,1", "points: int, rare: {type: bool, default: false}")
    assert [(found.severity, found.file, found.line) for found in messages()] == [("note", "game.yaml", 4)]
    GAME.write_text(GAME.read_text().replace("false}}", "false}}  # charon: ignore sheet"))
    assert messages() == []


def test_a_column_of_effects_is_named_and_works_once_the_rules_say_so():
    set_up("name,points,Effects: on built\nfarm,3,owner.coins += 5")
    GAME.write_text(GAME.read_text().replace("p1.coins = 1", "trigger built on farm for p1"))
    (error,) = messages()
    assert error.severity == "error"
    follow(error.hint)
    assert charon.load(GAME).start(1).result.scores == [5, 0]


def test_a_card_that_looks_like_a_total_can_be_kept_and_a_misspelt_skip_is_reported():
    set_up("Name,Points\nSkiff,1\nBarge,4\nTotal,5")
    follow(messages()[0].hint, choice=1)
    assert (len(items()), messages()) == (3, [])
    set_up("Name,Points\nSkiff,1\nOld Inn,4", source="{file: cards.csv, skip: [Old In]}")
    assert [(found.severity, found.hint[:23]) for found in messages()] == [("error", "Did you mean `Old Inn`?")]


def test_several_files_and_what_each_sets():
    write("extra.csv", "Points;Title\n4;Barge")
    set_up("Name,Points\nSkiff,1", source="[cards.csv, extra.csv]")
    assert items() == BOATS
    set_up("Name\nSkiff", source="[{file: cards.csv, set: {points: 1}}, extra.csv]")
    assert items() == BOATS
    set_up("Name,Points\nBarge,1", source="{file: [cards.csv, extra.csv]}")
    assert [(found.code, found.file, found.related[0].file) for found in messages()] == [
        ("duplicate", "extra.csv", "cards.csv")
    ]


def test_only_some_rows_and_given_headings():
    source = "{file: cards.csv, headings: [Name, Box, Points], only: {Box: base}}"
    set_up("Skiff,Base,1\nYacht,Promo,9\nBarge,base,4", source=source)
    assert items() == BOATS


def test_a_kind_from_the_values_of_columns():
    towns = "town: {items: {from: {file: cards.csv, distinct: [From, To]}}}"
    sheet = 'From,To\nEly,"York, Old"\nBath,Ely\nBath,Ely+\nBaht,Ely\n'
    set_up(sheet, "a: town, b: town", "{file: cards.csv, name: none, columns: {a: From, b: To}}", towns)
    assert places() == [("error", 5, 1)]
    follow(messages()[0].hint, choice=1, kind="town")
    assert list(items("town")) == ["ely", "york_old", "bath", "ely_plus", "baht"]
    assert items()["card_3"] == [1, "bath", "ely_plus"] and messages() == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{file: cards.csv, colums: {points: PV}}", "Did you mean `columns`?"),
        ("{file: cards.csv, columns: {points: VP}}", "Did you mean `PV`?"),
        ("{file: cards.csv, columns: {pionts: PV}}", "Did you mean `points`?"),
        ("{file: cards.csv, columns: [PV]}", "fields with headings"),
        ("{file: cards.csv, means: {R: reed}}", "means: {HEADING"),
        ("{file: cards.csv, encoding: base64}", "windows-1252"),
        ("{tab: Cards}", "file: cards.csv"),
        ("[]", "from: cards.csv"),
    ],
)
def test_a_slip_under_from_is_reported_in_the_rules(source, words):
    set_up("Name,PV\nSkiff,1", source=source)
    (error,) = messages()
    assert (error.file, error.line) == ("game.yaml", 6) and words in error.message + error.hint


def test_an_older_encoding_is_read_once_it_is_named():
    set_up("")
    Path("cards.csv").write_bytes("Name,Points\nCafé,1".encode("cp1252"))
    follow(messages()[0].hint)
    assert items() == {"café": [1, 1]}
    write("cards.csv", "Name,Points\nCafé,2")
    assert items() == {"café": [1, 2]}


HEAD = ["Name", "Points"]
ROWS = [HEAD, ["Skiff", 1], ["Barge", 4]]
OTHER = [HEAD, ["Cook", 2]]


def hide(title):
    return lambda book: setattr(book[title], "sheet_state", "hidden")


def test_the_tab_is_the_visible_one_or_the_one_named_after_the_kind():
    for book in (workbook({"old": OTHER, "new": ROWS}, hide("old")), workbook({"Sailor": OTHER, "Cards": ROWS})):
        set_up(book, kinds="sailor: {items: [mate]}")
        assert (items(), messages()) == (BOATS, [])
    set_up(workbook({"Cards": ROWS, "About": [["v2"]]}, hide("Cards")))
    assert "hidden" in messages()[0].message


def test_a_tie_between_tabs_is_reported_and_the_rules_name_one_or_both():
    for choice, expected in enumerate((BOATS, BOATS | {"cook": [1, 2]})):
        set_up(workbook({"Age 1": ROWS, "Age 2": OTHER}))
        assert places() == [("error", 6, 13)]
        follow(messages()[0].hint, choice)
        assert (items(), messages()) == (expected, [])


def test_a_mistake_in_each_of_two_tabs_names_its_tab():
    set_up(workbook({"A": [HEAD, ["a", "?"]], "B": [HEAD, ["b", "?"]]}), source="{file: cards.xlsx, tab: [A, B]}")
    assert [found.message[-16:] for found in messages()] == ["(in the tab `A`)", "(in the tab `B`)"]


def test_a_merged_cell_holds_for_each_of_its_rows():
    def merge(book):
        for cells in ("A1:C1", "B3:B5", "A5:A6", "Z50:XFD51"):
            book.active.merge_cells(cells)

    set_up(workbook([["Our cards"], [*HEAD, "Text"], ["a", 5], ["b"], ["c", None, "one"], [None, None, "two"]], merge))
    assert items() == {"a": [1, 5], "b": [1, 5], "c": [1, 5]}


def test_cells_count_as_they_are_shown():
    def without_decimals(book):
        book.active["B3"].number_format = "#,##0"

    set_up(workbook([[*HEAD, "doc"], ["a", 55.00000000000001, "one_x000D_\ntwo"], ["b", 2.6]], without_decimals))
    assert (items(), places()) == ({"a": [1, 55], "b": [1, 3]}, [])
    assert rules_of(charon.load(GAME)).kinds["card"].items[0].doc == "one\ntwo"


def test_odd_cells_are_told_in_a_spreadsheets_words():
    odd = [datetime.datetime(2026, 1, 2), "=1+1", ArrayFormula("B4", "=SUM(1,2)"), "#REF!"]
    set_up(workbook([HEAD, *([f"c{at}", value] for at, value in enumerate(odd))]))
    (error,) = messages()
    assert "`2026-01-02`, `=1+1`, `=SUM(1,2)` or `#REF!`" in error.message and "date" in error.hint


BASE = """
kinds:
  card:
    fields: {points: int}
    held_by: players
    items:
      hut: {points: 1, copies: 4}
      mill: {points: 2, copies: 2, effects: {after harvest: owner.coins += 5}}
phases: {harvest: skip}
play: run harvest
"""


def test_a_variants_sheet_keeps_what_it_has_no_column_for():
    write("base.yaml", completed(BASE))
    write(GAME, "extends: base.yaml\nkinds: {card: {items: {from: cards.csv}}}")
    write("cards.csv", "name,points\nhut,1\nmill,3")
    assert (items(), messages()) == ({"hut": [4, 1], "mill": [2, 3]}, [])
    assert charon.load(GAME).start(1).result.scores == [5, 5]
    write("cards.csv", "name,points\nhut,\nmill,3")
    assert (
        "takes away the `points` that the base game gives `hut`" in messages()[0].message and places()[0][0] == "error"
    )
    write("cards.csv", "name,qty,effects.after harvest\nhut,1,\nmill,3,")
    assert items() == {"hut": [1, 1], "mill": [3, 2]} and charon.load(GAME).start(1).result.scores == [0, 0]


TABLE = [
    ["Common name", "Nº", "PV", "Black", "Food", "Text"],
    ["Spring", "", "", "", "", ""],
    ["Grèbe", 2, 3, 1, "2R 1S", 'Dives, "deep"\nand far'],
    ["Rook", 1, -1, "", "-", ""],
]
KEYS = (
    "{file: FILE, tab: Birds, name: Common name, copies: Nº, skip: [Spring], encoding: windows-1252,"
    " columns: {points: PV, cost.black: Black}, means: {Food: {R: reed, S: slate}}}"
)


def as_text(rows, delimiter=",", **dialect):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


FORMS = {
    "plain.csv": as_text(TABLE).encode(),
    "marked.csv": as_text(TABLE, ";").encode("utf-8-sig"),
    "western.csv": as_text(TABLE, ";").encode("cp1252"),
    "mac.csv": as_text(TABLE, lineterminator="\r", quoting=csv.QUOTE_ALL).replace("è", "e\u0300").encode(),
    "titled.csv": as_text([["Birds, v3"], [], *TABLE[:3], [""] * 6, TABLE[0], TABLE[3]]).encode(),
    "spaced.csv": as_text([[f" {cell} " for cell in row] for row in TABLE]).encode(),
    "capitals.csv": as_text([[cell.upper() for cell in TABLE[0]], *TABLE[1:]]).encode(),
    "decimals.csv": as_text([[f"{c},00" if isinstance(c, int) else c for c in row] for row in TABLE], ";").encode(),
    "reordered.csv": as_text([["", *row[::-1]] for row in TABLE]).encode(),
    "unicode.tsv": as_text(TABLE, "\t").encode("utf-16"),
    "book.xlsx": workbook({"Old": [TABLE[0], ["Dodo", 1, 1]], "birds": TABLE}),
}


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")], ids=range(2))
@pytest.mark.parametrize("name", FORMS)
def test_the_keys_give_the_same_game_however_the_files_are_saved(name, encode):
    Path(name).write_bytes(FORMS[name])
    kinds = "good: {items: [reed, slate, black]}"
    GAME.write_bytes(
        encode(rules("points: int, cost: bag of good, food: bag of good", KEYS.replace("FILE", name), kinds))
    )
    assert items() == {"grèbe": [2, 3, {"black": 1}, {"reed": 2, "slate": 1}], "rook": [1, -1, {}, {}]}
    assert messages() == []


WORDS = [
    "Name",
    "Qty",
    "Points",
    "Cost",
    "Reed",
    "ID",
    "Total",
    "",
    "",
    "1",
    "2",
    "2R",
    "x",
    "-",
    '"',
    "a\nb",
    "#",
    "or",
    "é:",
]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=5), max_size=6), st.booleans())
def test_any_sheet_gives_items_or_messages(rows, is_quoted):
    sheet = as_text(rows) if is_quoted else "\n".join(map(",".join, rows))
    set_up(sheet, "points: int, cost: {type: bag of good, default: {}}")
    assert any(found.severity == "error" for found in messages()) or items()
