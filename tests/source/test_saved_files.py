"""Rule files and sheets as people really save them."""

import codecs
import io
import re
from pathlib import Path

import openpyxl
import pytest
from support import completed, write

import charon
from charon._api import rules_of, source_of
from charon._authoring.variants.show import merged
from charon._source.merge.files import find

SAVED = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "document markers": lambda text: f"---\n{text}...\n".encode(),
    "quoted numbers": lambda text: re.sub(r"(default|points|format): (\d+)", r'\1: "\2"', text).encode(),
    "leading zeros": lambda text: re.sub(r"points: (\d+)", r"points: 0\1", text).encode(),
    "anchors": lambda text: (
        text.replace("{default: 4, min: 1,", "{default: &four 4, min: 1,")
        .replace("{default: 4,", "{default: *four,")
        .encode()
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_same_game(how, cli):
    (home := Path("my games/rules é")).mkdir(parents=True)
    for name in ("charon", "buildings"):
        (home / f"{name}.yaml").write_bytes(SAVED[how](find(name).read_text()))
    runs = [
        cli("run", game, "--seed", 3, "--bots", "steady", "--format", "json")
        for game in (home / "charon.yaml", "charon")
    ]
    assert runs[0] == runs[1] and max(runs[0].json["scores"]) > 20


def test_an_older_encoding_is_named_at_its_line(cli):
    Path("game.yaml").write_bytes(completed("players: 2\nname: Игра").encode("cp1251"))
    (found,) = cli("check", ".", "--format", "json").json["diagnostics"]
    assert (found["code"], found["line"], found["column"]) == ("encoding", 2, 7)


def test_includes_stay_inside_the_folder_and_show_no_other_file(cli, folder):
    write("../outside.yaml", "params: {prize: 1}")
    write("secrets.yaml", "password: hunter2: x")
    write("secrets.csv", "hunter2,x")
    Path("link.yaml").symlink_to(folder.parent / "outside.yaml")
    for text, code in [
        ("include: [../outside.yaml]", "outside-folder"),
        (f"include: [{folder.parent / 'outside.yaml'}]", "outside-folder"),
        ("include: [link.yaml]", "outside-folder"),
        ("extends: ../outside.yaml", "outside-folder"),
        ("include: [secrets.yaml]", "not-rules"),
        ("include: [secrets.csv]", "not-rules"),
        ("kinds: {card: {items: {from: secrets.csv}}}", "sheet"),
    ]:
        write("game.yaml", completed(text))
        ran = cli("check", "game.yaml")
        assert ran.status == 1 and f"[{code}]" in ran.out and "hunter2" not in ran.out + ran.err
    write("game.yaml", completed("include: [../outside.yaml]"))
    assert cli("check", "game.yaml", "--allow", "..").status == 0


SHEET_RULES = """
kinds:
  gem: {items: [blue, red]}
  card: {fields: {points: int, rare: bool, cost: bag of gem}, items: {from: FILE}}
"""
CLEAN = "name,points,rare,cost.blue,cost.red\nSolar Farm,3,true,2,\nmill,-1,false,,1\n"
ROWS = [
    ["Our cards"],
    [],
    ["Name", " Points ", "RARE", "Cost Blue", "cost.red", "Notes"],
    ["Solar Farm", 3.0, True, 2, None, "a, b"],
    [],
    ["mill", -1, False, 0, 1],
]


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["about this file"])
    sheet = book.create_sheet("cards")
    for row in rows:
        sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def cards_from(name, data):
    Path(name).write_bytes(data)
    return merged(source_of(charon.load(write("game.yaml", completed(SHEET_RULES.replace("FILE", name))))), [])[
        "kinds"
    ]["card"]["items"]


def facts(name, data):
    cards_from(name, data)
    kind = rules_of(charon.load("game.yaml")).kinds["card"]
    return [(item.name, item.label) for item in kind.items], {key: field.values for key, field in kind.fields.items()}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("cards.csv", CLEAN.encode()),
        ("cards.csv", CLEAN.replace(",", ";").replace("3;", "3,0;").replace("\n", "\r\n").encode("utf-8-sig")),
        ("cards.csv", ("sep=;\n" + CLEAN.replace(",", ";")).encode()),
        (
            "cards.csv",
            ("Our cards,,,,\n,,,,\n" + CLEAN.replace("3,true", "3.0,TRUE").replace("\nmill", "\n,,,,\nmill")).encode(),
        ),
        ("cards.tsv", CLEAN.replace(",", "\t").encode("utf-16")),
        ("cards.xlsx", workbook(ROWS)),
    ],
    ids=range(6),
)
def test_the_same_items(name, data, folder):
    expected = {"points": [3, -1], "rare": [1, 0], "cost": [(0, 0), (1,)]}
    assert facts(name, data) == ([("solar_farm", "Solar Farm"), ("mill", "")], expected)


@pytest.mark.parametrize(
    ("name", "data", "place"),
    [
        ("cards.csv", CLEAN.replace("-1", "few").encode(), (3, 2)),
        ("cards.csv", CLEAN.replace("3,", "3.5,").encode(), (2, 2)),
        ("cards.csv", CLEAN.replace("cost.red", "cost.rde").encode(), (1, 5)),
        ("cards.xlsx", workbook([*ROWS, ["barn", "=1+1"]]), (7, 2)),
    ],
    ids=range(4),
)
def test_a_bad_cell_is_reported_by_file_row_and_column(name, data, place, folder):
    with pytest.raises(charon.RulesError) as caught:
        cards_from(name, data)
    assert [(one.file, one.line, one.column) for one in caught.value.diagnostics] == [(name, *place)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize(("game", "kind"), [("charon", "card"), ("market_town", "card"), ("charon_powers", "building")])
def test_an_exported_sheet_reads_back_the_same(game, kind, suffix, cli):
    assert cli("export", game, kind, "--output", f"items.{suffix}").status == 0
    write("copy.yaml", f"extends: {game}\nkinds: {{{kind}: {{items: {{from: items.{suffix}}}}}}}")
    assert cli("diff", game, "copy.yaml").out == "The rules are the same.\n"
    assert cli("export", game, kind, "--output", f"items.{suffix}").status == 2


def test_a_workbook_that_was_exported_with_apostrophes_reads_without_them(folder):
    assert (
        cards_from("cards.xlsx", workbook([["name", "points", "rare", "cost", "doc"], ["a", 1, 0, "", "'+2"]]))["a"][
            "doc"
        ]
        == "+2"
    )


@pytest.mark.parametrize(("name", "start"), [("plain", b"rules,"), ("île", codecs.BOM_UTF8 + b"rules,")])
def test_the_rows_of_a_study_have_a_byte_order_mark_where_a_spreadsheet_needs_one(name, start, cli):
    write(f"{name}.yaml", "extends: pig\nparams: {goal: 10}")
    assert cli("simulate", f"{name}.yaml", "--games", 3, "--jobs", 1, "--csv", "rows.csv").status == 0
    data = Path("rows.csv").read_bytes()
    assert data.startswith(start) and codecs.BOM_UTF8 not in data[1:] and data.count(name.encode()) == 3


def test_utf_16_that_cannot_be_told_from_utf_8_is_never_misread(folder):
    data = "Имя,name,points,rare,cost\nя,mill,1,0,".encode("utf-16-le")
    with pytest.raises(charon.RulesError, match="not saved as UTF-8"):
        cards_from("cards.csv", data)
    rules = SHEET_RULES.replace("FILE", "{file: cards.csv, encoding: utf-16-le}")
    assert list(rules_of(charon.load(write("game.yaml", completed(rules)))).kinds["card"].index) == ["mill"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_no_exported_cell_is_a_formula(suffix, cli):
    write("game.yaml", completed("kinds: {card: {items: {a: {label: '=1+1', doc: '@SUM(A1)'}, b: {label: \"'-x\"}}}}"))
    cli("export", "game.yaml", "card", "--output", f"cards.{suffix}")
    if suffix == "csv":
        cells = re.split(r"[,\n]", Path("cards.csv").read_text())
        assert "'=1+1" in cells and not any(cell.startswith(("=", "@", "+", "-")) for cell in cells)
    else:
        cells = [cell for row in openpyxl.load_workbook("cards.xlsx").active.rows for cell in row]
        quoted = [(cell.value, cell.data_type) for cell in cells if cell.quotePrefix]
        assert quoted == [("=1+1", "s"), ("@SUM(A1)", "s"), ("'-x", "s")]
    assert cli("export", "game.yaml", "card", "--output", f"cards.{suffix}", "--overwrite").status == 0
    write("back.yaml", completed(f"kinds: {{card: {{items: {{from: cards.{suffix}}}}}}}"))
    assert [(item.label, item.doc) for item in rules_of(charon.load("back.yaml")).kinds["card"].items] == [
        ("=1+1", "@SUM(A1)"),
        ("'-x", ""),
    ]
