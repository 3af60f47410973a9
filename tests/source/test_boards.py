"""A board takes its fields from a sheet, and has only its own directions."""

import pickle

import pytest
from support import completed, game_of, write
from support.sheets import GAME, follow, items, messages

import charon
from charon._api import rules_of

pytestmark = pytest.mark.usefixtures("folder")
TRACK = "track: {length: 3}"
GRID = "grid: {columns: 2, rows: 2}"


def set_up(shape, sheet, more=""):
    write("spaces.csv", sheet)
    board = f"board:\n  space:\n    {shape}\n    fields: {{toll: {{type: int, default: 0}}}}\n"
    write(GAME, completed(f"params: {{size: 3}}\n{board}    items:\n      from: spaces.csv\n{more}"))


def tolls(game=GAME):
    return {name: values[-1] for name, values in items("space", game).items()}


@pytest.mark.parametrize(
    ("shape", "sheet", "expected"),
    [
        (TRACK, "Space,Toll\nStart,1\nFord,2\nFord,3", [1, 2, 3]),
        ("track: {length: size}", "Toll\n1\n2\n3", [1, 2, 3]),
        (TRACK, "Name,Toll\nSpace 3,3\nspace_1,1", [1, 0, 3]),
        (TRACK, "Position,Name,Toll\n2,Inn,3\n0,Start,1\n1,Ford,2", [1, 2, 3]),
        (TRACK, "Name,Toll\nStart,1\nFord,2\nInn,3\nTotal,6", [1, 2, 3]),
        ("track: {places: [start, old_ford, inn]}", "Name,Toll\nInn,3\nOld Ford,2", [0, 2, 3]),
        ("graph: {port: [fort], fort: []}", "Name,Toll\nFort,2\nPort,1", [1, 2]),
        (GRID, "Name,Toll\nBay,1\nMoor,2\nTown,3\nWood,4", [1, 2, 3, 4]),
        (GRID, "Cell,Name,Toll\nb2,Wood,4\nA1,Bay,1", [1, 0, 0, 4]),
        (GRID, "Row,Column,Toll\n1,2,2\n2,1,3", [0, 2, 3, 0]),
        ("hex: {columns: 2, rows: 2}", "x,y,Toll\n1,0,2\n0,1,3", [0, 2, 3, 0]),
        ("grid: {columns: 2, rows: 2, first_row: bottom, letters: small}", "Space,Toll\nA1,3", [0, 0, 3, 0]),
    ],
)
def test_each_row_finds_its_place(shape, sheet, expected):
    set_up(shape, sheet)
    assert list(tolls().values()) == expected


def test_a_name_that_is_no_place_is_its_label():
    set_up(TRACK, "Space,Toll\nStart,1\nFord,2\nInn,3")
    places = rules_of(charon.load(GAME)).kinds["space"].items
    assert [(place.name, place.label) for place in places] == [
        ("space_1", "Start"),
        ("space_2", "Ford"),
        ("space_3", "Inn"),
    ]


@pytest.mark.parametrize(
    ("shape", "sheet", "words"),
    [
        (TRACK, "Name,Toll\nStart,1\nFord,2", "write `length: 2`"),
        (GRID, "Name,Toll\nBay,1\nMoor,2\nTown,3", "the board has 4 places"),
        (GRID, "Name,Toll\nA1,1\nC1,2", "no space is called `C1`"),
        (GRID, "Name,Toll\nA1,1\nA1,2", "more than one row"),
        ("track: {places: [start, ford]}", "Name,Toll\nStart,1\nFrod,2", "Did you mean `ford`?"),
    ],
)
def test_rows_that_do_not_fit_the_board(shape, sheet, words):
    set_up(shape, sheet)
    assert messages()[0].severity == "error" and words in messages()[0].message + messages()[0].hint


def test_columns_that_may_be_coordinates_are_not_passed_over():
    set_up(GRID, "Spalte,Zeile,Toll\n1,1,1\n1,2,3\n2,1,2\n2,2,4")
    follow(messages()[0].hint, kind="space")
    assert tolls() == {"A1": 1, "B1": 2, "A2": 3, "B2": 4}


def test_lines_below_the_sheet_a_variant_and_a_setting_change_single_places():
    set_up(TRACK, "Name,Toll\nStart,1\nFord,2\nInn,3", "      space_1: {toll: 7}\n")
    write("more.csv", "Space,Toll\n2,8")
    write("variant.yaml", "extends: game.yaml\nboard: {space: {items: {from: more.csv}}}")
    assert list(tolls("variant.yaml").values()) == [7, 8, 3]
    game = pickle.loads(pickle.dumps(charon.load(GAME, params={"space_3.toll": 9})))
    assert rules_of(game).kinds["space"].fields["toll"].values == [7, 2, 9]


COMPASS = ["north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west"]


@pytest.mark.parametrize(
    ("boards", "expected"),
    [
        (f"cell: {{{GRID}}}", COMPASS),
        ("cell: {hex: {columns: 2, rows: 2}}", [way for way in COMPASS if way not in ("north", "south")]),
        (f"cell: {{{TRACK}}}", ["forward", "back"]),
        (f"cell: {{{GRID}}}, lap: {{{TRACK}}}", [*COMPASS, "forward", "back"]),
    ],
)
def test_a_board_has_only_its_own_directions(boards, expected):
    game = game_of(f"board: {{{boards}}}\nplay: |\n  p1 chooses:\n    face(d in direction)")
    assert game.start(1).legal_moves() == [f"face {way}" for way in expected]


def test_a_map_of_tiles_has_only_its_own_directions():
    tiles = "kinds: {tile: {pieces: true, items: [lane]}}\nboard: {cell: {tiles: {of: tile, shape: hex}}}"
    assert game_of(f"{tiles}\nresult: {{score: count(direction)}}").start(1).result.scores == [6, 6]


def test_the_middle_of_a_grid_has_a_ray_in_every_direction():
    score = "count(c in cell where all(any(ray(c, d)) for d in direction))"
    game = game_of(f"board: {{cell: {{grid: {{columns: 3, rows: 3}}}}}}\nresult: {{score: '{score}'}}")
    assert game.start(1).result.scores == [1, 1]
