"""A doubt that changes the game is read rightly where it is plain, and otherwise stops with a line that settles it."""

from pathlib import Path

import pytest
from support import completed, write
from support.sheets import GAME, follow, items, messages, set_up, workbook

import charon

pytestmark = pytest.mark.usefixtures("folder")
HEAD = "Name,Qty,Points\n"
FLEET = "Skiff,7,1\nPunt,3,1\nBarge,2,4\n"
DECK = {"skiff": [7, 1], "punt": [3, 1], "barge": [2, 4]}
SINGLES = {"skiff": [1, 1], "punt": [1, 1], "barge": [1, 4]}
BAG = "cost: bag of good"


def errors():
    return [found for found in messages() if found.severity != "note"]


def settled(choice=0, kind="card"):
    """The items, once the load has stopped and the line in the first hint is pasted into the rules."""
    with pytest.raises(charon.RulesError) as stop:
        charon.load(GAME)
    follow(stop.value.diagnostics[0].hint, choice, kind)
    assert errors() == []
    return items(kind)


@pytest.mark.parametrize(
    "heading",
    [
        "Count",
        "# in deck",
        "No. of copies",
        "Cards in deck",
        "NumCopies",
        "Anzahl",
        "Qté",
        "Ilość w talii",
        "Кол-во",
        "枚数",
    ],
)
def test_a_heading_that_plainly_means_copies(heading):
    set_up(f"Name,{heading},Points\n{FLEET}")
    assert (items(), messages()) == (DECK, [])


@pytest.mark.parametrize(
    "heading", ["#", "Nº", "Amount", "Number of cards", "Nombre de cartes", "x", "Copies with 2 players"]
)
@pytest.mark.parametrize(("choice", "expected"), [(0, DECK), (1, SINGLES)])
def test_a_heading_that_may_mean_copies(heading, choice, expected):
    set_up(f"Name,{heading},Points\n{FLEET}")
    assert settled(choice) == expected


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("Number", "123"), ("#", "456"), ("Player count", "732"), ("Gold amount", "732"), ("Num", "111")],
)
def test_numbers_that_are_no_copies(heading, cells):
    set_up("Name,{},Points\nSkiff,{},1\nPunt,{},1\nBarge,{},4".format(heading, *cells))
    assert (items(), errors()) == (SINGLES, [])


@pytest.mark.parametrize(
    "rows",
    [
        FLEET + "Total,12,6",
        FLEET + "Total,,18",
        FLEET + "TOTAL CARDS:,12,",
        FLEET + "Gesamt,12,18",
        FLEET + "Итого,12,6",
        FLEET + "合計,12,",
        FLEET + ",12,6",
        FLEET + "Total,12,6\nAverage,4,2",
        "Total,12,6\n" + FLEET,
        "Skiff,7,1\nPunt,3,1\nSous-total,10,2\nBarge,2,4\nSous-total,2,4\nTotal général,12,6",
        "// ask Ann,,\n" + FLEET + "// Yacht,1,9",
        "--- boats ---,,\n" + FLEET + "#old,,",
    ],
)
def test_a_row_that_is_plainly_no_item(rows):
    set_up(HEAD + rows)
    assert (items(), errors()) == (DECK, []) and messages()
    while messages():
        follow(messages()[0].hint)
    assert items() == DECK


@pytest.mark.parametrize(
    "rows",
    [
        FLEET + "Total,11,5",
        FLEET + "Average,4,2",
        FLEET + "Moyenne,4,2",
        FLEET + "Max,7,4",
        FLEET + "Whole deck,12,6",
        FLEET + "Deck value,,18",
        FLEET + "Last changed by Ann,,",
        "SMALL BOATS,,\n" + FLEET,
        "Skiff,7,1\nPunt,3,1\nGroße Boote,,\nBarge,2,4",
        "# Yacht,1,9\n" + FLEET,
    ],
)
@pytest.mark.parametrize("choice", range(2))
def test_a_row_that_may_be_no_item(rows, choice):
    set_up(HEAD + rows)
    found = settled(choice)
    assert len(found) == 3 + choice and DECK.items() <= found.items()


@pytest.mark.parametrize(
    "sheet",
    [
        HEAD + "Duke,2,5\nCount,3,4\nMax,1,2\nZero Sum,1,3\nDim Sum,2,1",
        HEAD + "Duke,2,5\nEarl,3,4\nCount,1,3",
        HEAD + "Pawn,1,1\nMonk,1,2\nKing,2,3",
        "Name,Points\nPoor,1\nAverage,2\nGood,3",
        "Name,Points\nEstate,1\nDuchy,3\nProvince,6\nColony,10",
        "Name,Points\nCopper,\nSilver,\nEstate,1\nCurse,-1\nVillage,",
        "Name,Points\n#1 Fan,1\n#Hashtag,2\nUFO,3",
    ],
)
def test_items_that_only_look_like_totals_or_titles(sheet):
    set_up(sheet)
    assert (len(items()), messages()) == (sheet.count("\n"), [])


def test_a_title_is_skipped_without_the_items_that_share_its_text():
    sheet = "Season,Cost,Points\nSpring,,\nSpring,1,2\nSpring,2,5\nAutumn,,\nAutumn,3,3"
    set_up(
        sheet,
        "season: season, cost: int, points: int",
        "{file: cards.csv, name: none}",
        "season: {items: [spring, autumn]}",
    )
    assert [values[1:] for values in settled().values()] == [["spring", 1, 2], ["spring", 2, 5], ["autumn", 3, 3]]


def test_with_no_names_a_row_of_one_cell_is_not_dropped():
    set_up("Art,Points\nwolf.png,\nbear.png,\nbow.png,3", source="{file: cards.csv, name: none}")
    assert list(settled(choice=1).values()) == [[1, 0], [1, 0], [1, 3]]


def test_a_total_or_a_title_is_no_value_of_a_distinct_kind():
    kinds = "sort: {items: {from: {file: cards.csv, distinct: Sort}}}"
    set_up("Sort,Name,Qty,Points\nBoat,Skiff,7,1\nBoat,Punt,3,1\nShip,Barge,2,4\nTotal,,12,6", kinds=kinds)
    assert (list(items("sort")), items()) == (["boat", "ship"], DECK)
    sheet = "Sort,Name,Qty,Points\nSMALL ONES,,,\nBoat,Skiff,7,1\nBoat,Punt,3,1\nShip,Barge,2,4"
    set_up(sheet, kinds=kinds)
    assert list(settled(kind="sort")) == ["boat", "ship"]


def test_short_words_that_differ_in_a_letter_are_no_slips():
    set_up(
        "Name,Sort\na,Wood\nb,Wood\nc,Wool\nd,Food",
        "sort: sort",
        kinds="sort: {items: {from: {file: cards.csv, distinct: Sort}}}",
    )
    assert (list(items("sort")), messages()) == (["wood", "wool", "food"], [])


@pytest.mark.parametrize(
    ("sheet", "fields", "read", "unread"),
    [
        ("Name,VP\nSkiff,1\nBarge,4", "points: {type: int, default: 0}", [1, 4], [0, 0]),
        ("Name,Siegpunkte\nSkiff,1\nBarge,4", "points: {type: int, default: 0}", [1, 4], [0, 0]),
        ("Name,Selten\nSkiff,x\nBarge,", "rare: {type: bool, default: false}", [True, False], [False, False]),
        ("Name,Coût\nSkiff,2 reed\nBarge,", "cost: {type: bag of good, default: {}}", [{"reed": 2}, {}], [{}, {}]),
        (
            "Name,R,S\nSkiff,2,\nBarge,,1",
            "cost: {type: bag of good, default: {}}",
            [{"reed": 2}, {"slate": 1}],
            [{}, {}],
        ),
        ("Name,Reed,Sl\nSkiff,2,\nBarge,,1", BAG, [{"reed": 2}, {"slate": 1}], [{"reed": 2}, {}]),
        ("Name,Cost Reed,Slate\nSkiff,2,\nBarge,,1", BAG, [{"reed": 2}, {"slate": 1}], [{"reed": 2}, {}]),
    ],
)
def test_a_column_that_may_be_meant_for_a_field(sheet, fields, read, unread):
    for choice, expected in enumerate((read, unread)):
        set_up(sheet, fields)
        assert [values[1] for values in settled(choice).values()] == expected


def test_a_field_keeps_its_default_beside_columns_that_cannot_be_meant_for_it():
    set_up(
        "No,Name,Art,Flavour\n1,Skiff,a.png,Quick\n2,Punt,b.png,Flat\n3,Barge,c.png,Slow",
        "points: {type: int, default: 2}",
    )
    assert ([values[1] for values in items().values()], errors()) == ([2, 2, 2], [])


@pytest.mark.parametrize(
    ("sheet", "choice", "points"),
    [
        ("Name;Points\nSkiff;1,500\nPunt;2", 0, [1500, 2]),
        ("Name;Points\nSkiff;1,500\nPunt;200", 0, [1500, 200]),
        ("Name,Points\nSkiff,1.500\nPunt,200", 0, [1500, 200]),
        ('Name,Points\nSkiff,"1,500"\nPunt,2', 0, [1500, 2]),
        ("Name;Points\nSkiff;1,000\nPunt;2", 1, [1, 2]),
    ],
)
def test_thousands_or_decimals(sheet, choice, points):
    set_up(sheet)
    assert [values[1] for values in settled(choice).values()] == points


@pytest.mark.parametrize("sheet", ['Name,Points\nSkiff,"1,500"\nPunt,200', "Name;Points\nSkiff;1.500\nPunt;200"])
def test_plain_thousands(sheet):
    set_up(sheet)
    assert items() == {"skiff": [1, 1500], "punt": [1, 200]}


def test_a_dash_beside_empty_cells_may_not_mean_the_default():
    for choice, expected in enumerate(([0, 3, 4], [3, 3, 4])):
        set_up("Name,Points,Art\nSkiff,-,a\nPunt,,b\nBarge,4,c", "points: {type: int, default: 3}")
        assert [values[1] for values in settled(choice).values()] == expected


def test_negative_costs_get_one_error_for_a_column_and_one_line_for_all():
    set_up("Name,Reed,Slate\nSkiff,-2,\nPunt,-1,−1\nBarge,-1,-3", BAG)
    assert [(found.line, found.column) for found in errors()] == [(2, 2), (3, 3)]
    assert [values[1] for values in settled().values()] == [
        {"reed": 2},
        {"reed": 1, "slate": 1},
        {"reed": 1, "slate": 3},
    ]


@pytest.mark.parametrize("sign", ["-", " - ", " und ", "·"])
def test_means_divides_a_cell(sign):
    source = f'{{file: cards.csv, means: {{Type: {{"{sign.strip()}": ","}}}}}}'
    for sorts in ("[deed, strike]", source.replace("}}}", "}}, distinct: Type}").join(["{from: ", "}"])):
        set_up(
            f"Name,Type\nRaid,Deed{sign}Strike\nFeast,Deed", "type: set of sort", source, f"sort: {{items: {sorts}}}"
        )
        assert items() == {"raid": [1, ["deed", "strike"]], "feast": [1, ["deed"]]}


def test_the_hint_for_a_cell_of_several_names_divides_it():
    set_up("Name,Type\nRaid,Deed-Strike\nFeast,Deed", "type: set of sort", kinds="sort: {items: [deed, strike]}")
    assert settled()["raid"] == [1, ["deed", "strike"]]


@pytest.mark.parametrize(
    "sheet",
    [
        "name\t\t\tqty\tpoints\nSkiff\t\t\t7\t\t1\nPunt\t3\t\t1\nBarge\t\t2\t\t4\n",
        "name\tqty\tpoints\nSkiff\t\t7\t1\nPunt\t3\t1\nBarge\t\t2\t4\n",
    ],
)
def test_tabs_that_line_the_columns_up(sheet):
    Path("cards.tsv").write_text(sheet)
    set_up("", source="cards.tsv")
    assert (items(), messages()) == (DECK, [])
    Path("cards.tsv").write_text(sheet.replace("\t3\t", "\t\t").replace("\t\t2\t", "\t\t\t"))
    assert "write `-` in each empty cell" in errors()[0].hint


def test_an_empty_cell_between_tabs_stays_empty():
    Path("cards.tsv").write_text("name\tqty\tpoints\nSkiff\t\t1\ttoo cheap\nBarge\t2\t4\n")
    set_up("", source="cards.tsv")
    assert items() == {"skiff": [1, 1], "barge": [2, 4]}


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (HEAD + FLEET + "Yacht,9", "fewer cells"),
        ("Name,Points,Qty\nSkiff,1,7\nYacht,1,500,", "more cells"),
        ('Name,Text,Points\nSkiff,Quick,1\nYacht,"Fine,9', "swallows the rest"),
        ('Name,Points,Text\nYacht,9,"Fine\nPunt,1,Flat"', "whole rows"),
    ],
)
def test_a_separator_or_a_quote_that_may_have_moved_values(sheet, words):
    set_up(sheet)
    assert words in errors()[0].message
    if "keep" in errors()[0].hint:
        assert "yacht" in settled()


@pytest.mark.parametrize(
    "sheet", ["Name,Points,doc\nSkiff,1,#REF!", "Name,Points\n#NAME?,1", "Name,Points,label\nSkiff,1,#BEZUG!"]
)
def test_a_failed_formula_is_no_text(sheet):
    set_up(sheet)
    assert "formula that has failed" in errors()[0].hint


BASE_TAB = [["Name", "Qty", "Points"], ["Skiff", 7, 1], ["Punt", 3, 1], ["Barge", 2, 4]]


@pytest.mark.parametrize("title", ["Base", "Cards"])
@pytest.mark.parametrize("tab", [[["Name", "Qty", "Points"], ["Ship", 1, 9]], [["Points", "Name"], [9, "Ship"]]])
def test_a_second_tab_of_items(title, tab):
    for choice, expected in enumerate((DECK, DECK | {"ship": [1, 9]})):
        set_up(workbook({title: BASE_TAB, "Erweiterung": tab}))
        assert settled(choice) == expected


@pytest.mark.parametrize(
    "tabs",
    [
        {"Cards": BASE_TAB, "Old": [*BASE_TAB, ["Ship", 1, 9]]},
        {"Cards": BASE_TAB, "Goals": [["Name", "Points", "Condition", "Art"], ["Admiral", 5, "Most ships", "a.png"]]},
        {"Deck": BASE_TAB, "Pivot": [["Name", "Points"], ["Skiff", 7]], "About": [["Made by us"]]},
    ],
)
def test_other_tabs_that_plainly_have_no_more_items(tabs):
    set_up(workbook(tabs))
    assert (items(), messages()) == (DECK, [])


def test_a_tab_that_another_kind_reads_is_no_rival():
    kinds = "goal: {fields: {points: int}, items: {from: {file: cards.xlsx, tab: B}}}"
    set_up(workbook({"A": BASE_TAB, "B": [BASE_TAB[0], ["Admiral", 1, 5]]}), kinds=kinds)
    assert (items(), messages()) == (DECK, [])


def test_a_name_under_skip_may_be_for_one_of_several_files():
    write("more.csv", "Name,Points\nImps,2")
    set_up("Name,Points\nImp,1\nOgre,3", source="{file: [cards.csv, more.csv], skip: [Imp]}")
    assert (list(items()), messages()) == (["ogre", "imps"], [])


BASE = """
kinds:
  good: {items: [reed, slate]}
  card:
    fields: {points: int, cost: bag of good, needs: {type: optional card, default: none}}
    items: {hut: {points: 1, copies: 4}, mill: {points: 2, cost: {reed: 1, slate: 1}}, barn: {points: 3}}
"""


def vary(changed, sheet=""):
    write("base.yaml", completed(BASE))
    write("cards.csv", sheet)
    write(GAME, f"extends: base.yaml\nkinds:\n  card:\n    items: {changed}\n")


def points():
    return {name: values[1] for name, values in items().items()}


@pytest.mark.parametrize(
    ("sheet", "kept", "dropped"),
    [
        ("Name,Points\nmill,5", {"hut": 1, "mill": 5, "barn": 3}, {"mill": 5}),
        ("Name,Points\nbarn,6\nmill,5", {"hut": 1, "mill": 5, "barn": 6}, {"barn": 6, "mill": 5}),
        ("Name,Points\nwell,5", {"hut": 1, "mill": 2, "barn": 3, "well": 5}, {"well": 5}),
    ],
)
def test_a_variants_sheet_that_lacks_some_items(sheet, kept, dropped):
    for choice, expected in enumerate((kept, dropped)):
        vary("{from: cards.csv}", sheet)
        settled(choice)
        assert list(points().items()) == list(expected.items())


def test_a_variants_row_can_name_an_item_that_it_keeps():
    vary("{from: {file: cards.csv, others: keep}}", "Name,Points,Needs\nwell,5,Hut")
    assert items()["well"] == [1, 5, {}, "hut"] and items()["hut"][0] == 4


def test_a_variants_sheet_with_another_whole_deck():
    vary("{from: cards.csv}", "Name,Points,Cost,Needs\nwell,5,,\nforge,6,,\nkiln,7,,")
    assert (points(), messages()) == ({"well": 5, "forge": 6, "kiln": 7}, [])


@pytest.mark.parametrize(
    ("changed", "sheet", "words"),
    [
        ("{from: cards.csv}", "Name,Points\nhut,1\nmil,2\nbarn,3", "did you mean `mill`?"),
        ("{from: cards.csv}", "Name,Points\nhut,\nmill,2\nbarn,3", "takes away the `points`"),
        ("{from: cards.csv}", "Name,cost.reed\nhut,0\nmill,2\nbarn,0", "no column for `cost.slate`"),
        ("{from: cards.csv}", "Name,VP\nhut,2\nmill,2\nbarn,3", "If `VP` holds `points`"),
    ],
)
def test_a_variants_sheet_that_may_lose_values(changed, sheet, words):
    vary(changed, sheet)
    error = errors()[0]
    assert words in error.message + error.hint
    if error.code == "sheet":
        GAME.write_text(GAME.read_text().rstrip() + "  # charon: ignore sheet")
        assert errors() == []


@pytest.mark.parametrize(
    ("changed", "words"),
    [("[mil]", "did you mean `mill`?"), ("[well]", "under `add:`"), ("[hut, barn]", "remove: [kinds.card.items.mill]")],
)
def test_a_variants_list_that_may_lose_items_or_their_copies(changed, words):
    vary(changed)
    write("base.yaml", completed("kinds: {card: {items: {hut: {copies: 4}, mill: , barn: }}}"))
    assert words in errors()[0].hint
    GAME.write_text(GAME.read_text().rstrip() + "  # charon: ignore lost-items")
    assert list(items()) == changed.strip("[]").split(", ")


def test_a_variants_list_of_the_items_that_stay():
    vary("[hut, barn]")
    write("base.yaml", completed("kinds: {card: {items: [hut, mill, barn]}}"))
    assert (list(items()), messages()) == (["hut", "barn"], [])


def test_copies_that_are_worked_out_survive_an_export(cli):
    write("base.yaml", completed("kinds: {card: {items: {hut: {copies: player_count}, mill: {copies: 3}}}}"))
    cli("export", "base.yaml", "card", "--output", "cards.csv")
    write(GAME, "extends: base.yaml\nkinds: {card: {items: {from: cards.csv}}}")
    assert cli("diff", "base.yaml", GAME).out == "The rules are the same.\n"
