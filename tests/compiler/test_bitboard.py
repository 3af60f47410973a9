"""What is asked of a whole board at once gets the answers of asking one place at a time, and the same errors."""

import random
from collections import Counter
from itertools import permutations
from unittest import mock

import pytest
import yaml
from support import ROOT, THOROUGH, checking, game_of, random_states

import charon
from charon._api import machine_of
from charon._compiler.lower.bitboard.vectorizer import Vectorizer
from charon._program import code as ir

BOARDS = [
    "grid: {columns: 8, rows: 8}",
    "grid: {columns: 5, rows: 3, diagonals: true}",
    "grid: {columns: 7, rows: 6}, in_play: (self.column * 3 + self.row) % 7 != 0",
    "hex: {columns: 9, rows: 8}",
    "grid: {columns: 19, rows: 16}",
]
WAYS = ["north", "south_east", "west", "east", "north_west", "south", "way", "(east if p == p1 else south_west)"]
RULES = """
kinds:
  man:
    fields: {{side: player, worth: int}}
    items: {{king: {{side: p1, worth: 3}}, serf: {{side: p1, worth: 0}},
            ogre: {{side: p2, worth: 3}}, imp: {{side: p2, worth: 1}}}}
board: {{cell: {{{board}}}}}
state:
  game: {{found: set of cell, total: int, marked: set of cell, spot: optional cell,
         way: {{type: direction, start: east}}}}
  cell: {{man: optional man, lit: bool}}
play: |
  for p in players:
    for c in cell:
      roll n from 1..8
      c.man = king if n == 1 else serf if n == 2 else ogre if n == 3 else imp if n == 4 else none
      c.lit = n % 3 == 0
      if n > 6 then add c to marked
    roll a from cell
    roll d from direction
    spot = a
    way = d
    {statement}
    p chooses:
      on: total += 1
functions:
  slide(cell c, direction d, player p): |
    let reached: set of cell = []
    for s in ray(c, d):
      if s.man == none:
        add s to reached
      else:
        if s.man.side != p then add s to reached
        break
    reached
  trapped(cell c, direction d, player p): |
    let run: set of cell = []
    for s in ray(c, d):
      if s.man == none then break
      if s.man.side == p then return run
      add s to run
    []
  length(cell c, direction d): |
    let n = 0
    let at = step(c, d)
    while at != none and at.man != none:
      n += 1
      at = step(at, d)
    n
result: {{score: total}}
"""


class Writer:
    def __init__(self, board, seed):
        self.stream = random.Random(f"{board}{seed}")
        self.is_grid = board.startswith("grid")

    def one_of(self, *forms):
        form = self.stream.choice(forms)
        return form() if callable(form) else form

    def way(self):
        return self.one_of(*WAYS)

    def places(self, c, depth):
        s = f"s{depth}"
        return self.one_of(
            f"{c}.neighbours",
            f"around({c})",
            f"ray({c}, {self.way()})",
            f"slide({c}, {self.way()}, p)",
            f"trapped({c}, {self.way()}, p)",
            f"first(ray({c}, {self.way()}), 2)",
            f"group({c}, [x for x in cell where x.man != none])",
            lambda: f"[{s} for {s} in {c}.neighbours where {self.condition(s, depth + 1)}]",
        )

    def place(self, c, depth):
        s = f"s{depth}"
        return self.one_of(
            f"step({c}, {self.way()})",
            f"offset({c}, 2, -1)" if self.is_grid else f"step({c}, east)",
            lambda: f"first({s} in ray({c}, {self.way()}) where {self.condition(s, depth + 1)})",
        )

    def simple(self, c):
        return self.one_of(
            f"{c}.lit",
            f"{c}.man == none",
            f"{c}.man != ogre",
            f"({c}.man != none and {c}.man.side == p)",
            f"({c}.man == none or {c}.man.worth < 3)",
            f"({c}.man != none and {c}.man.side != p and {c}.man.worth == 3)",
            f"{c} in marked",
            f"{c} != spot",
            f"{c} == step(a, {self.way()})",
            f"abs({c}.column - a.column) <= abs({c}.row - a.row)",
            f"({c}.row + {c}.column) % 2 == total",
            f"length({c}, {self.way()}) {self.one_of('> 0', '== 1', '< 2')}",
            f"({c}.lit or {c}.row > 1 or {c}.column > 2 or {c}.man.worth > 0)",  # it fails now and then
        )

    def condition(self, c, depth=0):
        if depth > 1:
            return self.simple(c)
        s, deeper = f"t{depth}", lambda name: self.condition(name, depth + 1)

        def of_place():
            place = self.place(c, depth + 1)
            return f"({place} != none and {self.simple(place)})"

        return self.one_of(
            lambda: self.simple(c),
            lambda: f"({deeper(c)} {self.one_of('and', 'or', 'and not')} {deeper(c)})",
            lambda: f"({deeper(c)} if {self.simple(c)} else {deeper(c)})",
            lambda: f"{self.one_of('any', 'all')}({deeper(s)} for {s} in {self.places(c, depth + 1)})",
            lambda: f"count({self.places(c, depth + 1)}) {self.one_of('> 0', '== 0', '== 2', '>= 2')}",
            lambda: f"sum(length({c}, e) for e in [north, east]) {self.one_of('> 0', '== 2')}",
            of_place,
        )

    def statement(self):
        among, holds = self.one_of("cell", "cell", "marked", "around(a)"), self.condition("c")
        return self.one_of(
            f"found = [c for c in {among} where {holds}]",
            f"found = [c for c in {among} where {self.simple('c')} and {holds}]",
            f"total = sum(position(c) for c in {among} where {holds})",
            f"total = count(k in marked where any({holds} for c in slide(k, d, p)))",
            f"found = distinct([e for c in {among} where {self.simple('c')} for e in {self.places('c', 1)}])",
            f"spot = first(c in ray(a, d) where {holds})",
        )


def outcomes(game):
    for seed in range(4):
        try:
            yield [state.snapshot()["game"] for state in random_states(game, seed)]
        except charon.RulesError as error:
            yield str(error)


def one_at_a_time(text):
    with (
        mock.patch.object(Vectorizer, "can_vectorize", return_value=False),
        mock.patch("charon._compiler.lower.graph.is_regular", return_value=False),
    ):
        return game_of(text)


@pytest.mark.parametrize("board", BOARDS)
def test_generated_conditions(board):
    counts = Counter()

    def counted(name):
        def method(*args):
            counts[name] += (result := real(*args)) is not None
            return result

        real = getattr(Vectorizer, name)
        return mock.patch.object(Vectorizer, name, method)

    for seed in range(8 * THOROUGH):
        text = RULES.format(board=board, statement=(statement := Writer(board, seed).statement()))
        expected = list(outcomes(one_at_a_time(text)))
        with counted("filter"), counted("image"), counted("scan_ray"):
            games = checking(game_of(text)), game_of(text, engine="native")
        counts["played"] += any(isinstance(one, list) for one in expected)
        for game in games:
            assert list(outcomes(game)) == expected, statement
    assert counts["filter"] >= 2 and counts["played"] >= 6


@pytest.mark.parametrize("draft", sorted((ROOT / "tests/data/spellings").glob("*.yaml")), ids=lambda path: path.stem)
@pytest.mark.long
def test_other_spellings_of_the_examples_play_the_same_games(draft):
    example = (ROOT / "examples" / f"{draft.stem.split('_')[0]}.yaml").read_text()
    texts = example, yaml.safe_dump(yaml.safe_load(example) | yaml.safe_load(draft.read_text()), sort_keys=False)
    one, other = (game_of(text, engine="native").start(1).playouts(10, 1) for text in texts)
    assert one == other


def test_no_loop_is_left_in_the_offers_of_othello():
    blocks = machine_of(charon.load(ROOT / "examples/othello.yaml")).program.blocks
    assert not any(isinstance(one, ir.Loop) for block in blocks.offers.values() for one in ir.walk(blocks.code[block]))


@pytest.mark.parametrize("ways", ["direction", "([north, east] if p == p1 else [south_west])"])
@pytest.mark.parametrize("test", ["b.man == none", "b.man == none or b.man.side != p", "b.man.worth > 0"])
def test_a_move_of_a_place_and_a_direction(ways, test):
    choice = f"""p chooses:
      go(c in marked, e in {ways} where step(c, e) != none and ({test.replace("b.", "step(c, e).")})):
        spot = c
        way = e
      stay"""
    text = RULES.format(board=BOARDS[0], statement=choice)
    with mock.patch("charon._compiler.lower.legal_moves.is_regular", return_value=False):
        expected = list(outcomes(one_at_a_time(text)))
    assert list(outcomes(checking(game_of(text)))) == expected == list(outcomes(game_of(text, engine="native")))


def test_conditions_on_one_piece_of_state_in_pairs():
    tests = [
        "c.man != ogre",
        "c.man == none",
        "(c.man != none and c.man.side == p)",
        "(c.man == none or c.man.worth < 3)",
    ]
    pairs = [f"{a} {word} {b}" for a, b in permutations(tests, 2) for word in ("and not", "or")]
    counts = (f"total = (total * 7 + count(c in cell where {pair})) % 9973" for pair in pairs)
    text = RULES.format(board=BOARDS[0], statement="\n    ".join(counts))
    assert list(outcomes(checking(game_of(text)))) == list(outcomes(one_at_a_time(text)))


@pytest.mark.parametrize(("is_whole", "total"), [("false", 450), ("c.row > 10", 1950)])
def test_groups_that_are_kept_for_the_same_places(is_whole, total):
    """Each column has five groups of three: more in all than are kept."""
    text = f"""
        board: {{cell: {{grid: {{columns: 19, rows: 19}}}}}}
        functions:
          stripes(cell c): "[x for x in cell where x.column % 2 == 1 and (x.row % 4 != p1.coins or {is_whole})]"
        play: p1.coins = sum(count(group(c, stripes(c))) for c in cell)
    """
    assert [game_of(text, engine=one).start(1).result.scores[0] for one in ("python", "native")] == [total] * 2
