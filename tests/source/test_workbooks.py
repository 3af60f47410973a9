"""A workbook gives the same game as .xlsx, .ods and .xls."""

import datetime
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import pytest
import xlwt
from openpyxl.styles import Font
from support.sheets import GAME, follow, items, messages, set_up

import charon
from charon._api import rules_of
from charon._source.read.number_format import format_date, format_number

pytestmark = pytest.mark.usefixtures("folder")


@dataclass
class Cell:
    """`shown` is what `code` makes of the value. `rows` is how many it is merged over."""

    value: object
    code: str = "General"
    shown: str = ""
    is_struck: bool = False
    rows: int = 1
    is_formula: bool = False


def cells(rows):
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if cell is not None:
                yield number, column, cell if isinstance(cell, Cell) else Cell(cell)


def xlsx(tabs, hidden_rows, hidden_tab):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        tab.sheet_state = "hidden" if title == hidden_tab else "visible"
        for number, column, cell in cells(rows):
            written = tab.cell(number + 1, column + 1, f"={cell.value}" if cell.is_formula else cell.value)
            written.number_format = cell.code
            written.font = Font(strike=cell.is_struck)
            if cell.rows > 1:
                tab.merge_cells(None, number + 1, column + 1, number + cell.rows, column + 1)
        for number in hidden_rows:
            tab.row_dimensions[number].hidden = True
    book.save(data := io.BytesIO())
    return data.getvalue()


def xls(tabs, hidden_rows, hidden_tab):
    book = xlwt.Workbook()
    for title, rows in tabs.items():
        tab = book.add_sheet(title)
        tab.visibility = int(title == hidden_tab)
        for number, column, cell in cells(rows):
            style = xlwt.easyxf("font: struck_out on" if cell.is_struck else "", cell.code)
            value = xlwt.Formula(cell.value) if cell.is_formula else cell.value
            if cell.rows > 1:
                tab.write_merge(number, number + cell.rows - 1, column, column, value, style)
            else:
                tab.write(number, column, value, style)
        for number in hidden_rows:
            tab.row(number - 1).hidden = True
    book.save(data := io.BytesIO())
    return data.getvalue()


def ods_cell(cell):
    if cell is None:
        return "<table:table-cell/>"
    cell = cell if isinstance(cell, Cell) else Cell(cell)
    if cell.is_formula:
        return f'<table:table-cell table:formula="of:={cell.value}"/>'
    if isinstance(cell.value, str):
        value = '"string"'
    elif isinstance(cell.value, bool):
        value = f'"boolean" office:boolean-value="{str(cell.value).lower()}"'
    elif isinstance(cell.value, datetime.datetime):
        value = f'"date" office:date-value="{cell.value.date()}"'
    else:
        value = f'"float" office:value="{cell.value}"'
    style = ' table:style-name="cut"' if cell.is_struck else ""
    lines = escape(cell.shown or str(cell.value)).replace("  ", " <text:s/>").split("\n")
    return (
        f'<table:table-cell office:value-type={value} table:number-rows-spanned="{cell.rows}"{style}>'
        "<office:annotation><text:p>a remark</text:p></office:annotation>"
        f"{''.join(f'<text:p>{line}</text:p>' for line in lines)}</table:table-cell>"
    )


def ods(tabs, hidden_rows, hidden_tab):
    to_the_edge = '<table:table-cell table:number-columns-repeated="16000"/>'
    tables = ""
    for title, rows in tabs.items():
        tables += (
            f'<table:table table:name="{title}" table:style-name="{"hidden" if title == hidden_tab else "shown"}">'
        )
        for number, row in enumerate(rows, 1):
            visibility = "collapse" if number in hidden_rows else "visible"
            tables += f'<table:table-row table:visibility="{visibility}">{"".join(map(ods_cell, row))}{to_the_edge}'
            tables += "</table:table-row>"
        tables += f'<table:table-row table:number-rows-repeated="1048000">{to_the_edge}</table:table-row></table:table>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    styles = (
        '<style:style style:name="struck"><style:text-properties style:text-line-through-style="solid"/></style:style>'
        '<style:style style:name="cut" style:parent-style-name="struck"/>'
        '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )
    return data.getvalue()


@pytest.fixture(params=[xlsx, ods, xls])
def save(request):
    def save(tabs, fields="points: int", hidden_rows=(), hidden_tab=None):
        name = f"cards.{request.param.__name__}"
        tabs = tabs if isinstance(tabs, dict) else {"Sheet1": tabs}
        Path(name).write_bytes(request.param(tabs, hidden_rows, hidden_tab))
        set_up("", fields, name)
        return name

    return save


HEAD = ["Name", "Points"]


def struck(*values):
    return [Cell(value, is_struck=True) for value in values]


def test_values_merged_cells_and_a_hidden_tab(save, cli):
    rows = [
        ["Our boats"],
        [],
        [*HEAD, "Rare"],
        ["Skiff", Cell(1200, "#,##0", "1,200", rows=2), True],
        ["Grèbe", None, False],
    ]
    name = save(
        {"Draft": [[*HEAD, "Rare"], ["Raft", 1, True]], "Boats": rows}, "points: int, rare: bool", hidden_tab="Draft"
    )
    expected = {"skiff": [1, 1200, True], "grèbe": [1, 1200, False]}
    assert (items(), messages()) == (expected, [])
    assert cli("new", "river", "--cards", name).status == 0 and items(game="river/river.yaml") == expected


SHOWN = [
    Cell(2, "+0;-0", "+2"),
    Cell(7, "000", "007"),
    Cell(1 / 3, "0%", "33%"),
    Cell(datetime.datetime(2026, 1, 2), "m/d", "1/2"),
    Cell(0.5, "# ?/?", "1/2"),
    Cell(1200, '"$"#,##0.00', "$1,200.00"),
    Cell("two  spaces\nand a line", shown="two  spaces\nand a line"),
]


def test_text_is_read_as_it_is_shown(save):
    save([[*HEAD, "doc"], *([f"c{at}", 1, cell] for at, cell in enumerate(SHOWN))])
    assert [item.doc for item in rules_of(charon.load(GAME)).kinds["card"].items] == [cell.shown for cell in SHOWN]


def test_numbers_are_read_whatever_their_format(save):
    numbers = [*SHOWN[:2], SHOWN[5], Cell(-3, "0;(0)", "(3)"), Cell(3, '0 "VP"', "3 VP"), Cell(2.6, "0", "3")]
    save([HEAD, *([f"c{at}", cell] for at, cell in enumerate(numbers))])
    assert [values[1] for values in items().values()] == [2, 7, 1200, -3, 3, 3]


def test_a_fraction_is_never_taken_for_thousands(save):
    save([HEAD, ["Skiff", 1.234], ["Barge", 400]])
    assert "not `1.234`" in messages()[0].message


def test_a_row_that_is_struck_through_is_no_item(save):
    save([HEAD, struck("Punt", 3), [*struck("Skiff"), 9], ["Skiff", 1]])
    assert items() == {"skiff": [1, 1]} and [found.severity for found in messages()] == ["note"]


@pytest.mark.parametrize("choice", range(2))
@pytest.mark.parametrize("options", [{"hidden_rows": [3]}, {}])
def test_a_row_that_is_hidden_or_partly_struck_through_stops(options, choice, save):
    save([HEAD, ["Skiff", 1], ["Punt", Cell(3, is_struck=not options)]], **options)
    (error,) = messages()
    assert (error.severity, error.line) == ("error", 3)
    follow(error.hint, choice)
    assert (list(items()), messages()) == (["skiff", "punt"][: 1 + choice], [])


@pytest.mark.parametrize("column", range(4))
def test_a_formula_that_was_never_calculated_stops(column, save):
    row = ["Punt", 3, "Flat", 2]
    row[column] = Cell("1+1", is_formula=True)
    save([[*HEAD, "doc", "Count"], ["Skiff", 1, "Quick", 7], ["Barge", 4, "Slow", 3], row])
    (error,) = messages()
    assert (error.severity, error.line, error.column) == ("error", 4, column + 1) and "recalculate" in error.hint


@pytest.mark.parametrize("asks_to_be_calculated", [True, False])
def test_a_formula_whose_value_is_stored_as_0(asks_to_be_calculated):
    written = zipfile.ZipFile(io.BytesIO(xlsx({"Sheet1": [HEAD, ["Skiff", Cell("1-1", is_formula=True)]]}, (), None)))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in written.namelist():
            text = written.read(name).decode().replace("<v></v>", "<v>0</v>").replace("<v />", "<v>0</v>")
            archive.writestr(name, text if asks_to_be_calculated else text.replace('fullCalcOnLoad="1"', ""))
    set_up(data.getvalue())
    if asks_to_be_calculated:
        assert "not `=1-1`" in messages()[0].message
    else:
        assert items() == {"skiff": [1, 0]}


def test_a_damaged_workbook_gets_a_message(save):
    name = save([HEAD, ["Skiff", 1]])
    Path(name).write_bytes(Path(name).read_bytes()[:300])
    assert [found.message for found in messages()] == ["this is not a readable workbook"]


def test_a_filled_row_that_is_repeated_without_end_meets_the_limit():
    written = zipfile.ZipFile(io.BytesIO(ods({"Sheet1": [HEAD, ["Skiff", 1]]}, (), None)))
    with zipfile.ZipFile("cards.ods", "w") as archive:
        for name in written.namelist():
            archive.writestr(
                name,
                written.read(name).replace(b'table:visibility="visible"', b'table:number-rows-repeated="999999999"'),
            )
    set_up("", source="cards.ods")
    assert [found.code for found in messages()] == ["limit"]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (2.5, "General", "2.5"),
        (2.5, "0", "3"),
        (-2, "+0;-0", "-2"),
        (0, '0;-0;"none"', "none"),
        (0.125, "0.0%", "12.5%"),
        (1.5, "0.0#", "1.5"),
        (1.5, "# ?/?", "1 1/2"),
        (0.5, "?/8", "4/8"),
        (1500, "0.00E+00", "1.50E+03"),
        (12000, '0,"k"', "12k"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (3, "0.00\\ [$€-407]", "3.00 €"),
    ],
)
def test_number_formats(value, code, shown):
    assert format_number(value, code) == shown


@pytest.mark.parametrize(
    ("code", "shown"), [("d-mmm", "2-Jan"), ("dd/mm/yyyy;@", "02/01/2026"), ("h:mm AM/PM", "3:04 PM")]
)
def test_date_formats(code, shown):
    assert format_date(datetime.datetime(2026, 1, 2, 15, 4), code) == shown
