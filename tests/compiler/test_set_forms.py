"""A list that only gives a move's arguments is lowered as a set. The moves must be the list's own members."""

import pytest
from support import ROOT, checking, game_of

from charon._api import machine_of
from charon._program import code as ir

RULES = """
board: {cell: {grid: {columns: 4, rows: 4}}}
state:
  game: {pile: {type: list of cell, start: "[B2, C3, B2]"}, listed: list of cell}
  player: {coins: int}
  cell: {mark: bool}
functions:
  near(cell a): "[step(a, d) for d in [north, east, north] where step(a, d) != none]"
  targets(cell a, player p): |
    %s
play: |
  for a in cell:
    for p in players:
      listed = targets(a, p)
      p chooses:
        go(b in targets(a, p)): b.mark = not b.mark
        stay
"""
WAYS = "let ways = [north, west, north] if p == p1 else [south]\n"
ADDING = "let found: list of cell = [a]\nfor b in near(a) + pile: if not b.mark then add b to found\n"


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(
    "body",
    [
        WAYS + "let ahead = [step(a, d) for d in ways where step(a, d) != none]\n[b for b in ahead where not b.mark]",
        WAYS + "[step(a, d) for d in ways where step(a, d) != none and count(ways) == 3]",
        "let twice = near(a) + near(a)\n[b for b in twice where count(twice) > 4 and b != first(twice)]",
        "let twice = pile + near(a)\ntwice - [B2]",
        "[c for b in near(a) for c in near(b) + [b]] if a.mark else first(pile, 2)",
        "[offset(a, n, 0) for n in ([1, 1, -1] if p == p1 else [2]) where offset(a, n, 0) != none]",
        ADDING + "if a.mark then add near(a) to found\nfound",
        ADDING + "if count(found) < 4 then add A1 to found\nfound",
        ADDING + "if B2 in found then remove B2 from found\nfound",
        ADDING + "if a.mark then return pile\nfound",
    ],
)
def test_the_moves_are_the_members_of_the_list(engine, body):
    state = checking(game_of(RULES % body.replace("\n", "\n    "), engine=engine)).start(1)
    offered = 0
    while not state.over:
        *moves, _ = state.legal_moves()
        assert sorted(moves) == sorted({f"go {place}" for place in state.snapshot()["game"]["listed"]})
        offered += len(moves)
        state.apply(state.legal_moves()[0])
    assert offered > 10


@pytest.mark.parametrize("spelling", ["lists", "adding"])
def test_no_list_is_built_for_a_pawns_targets(spelling):
    text = (ROOT / f"tests/data/spellings/breakthrough_{spelling}.yaml").read_text()
    text += "board: {cell: {grid: {columns: 8, rows: 8}}}\nresult: {score: 1 if player == winner else 0}\n"
    text += "state: {game: {winner: optional player}, cell: {pawn: optional player}}"
    blocks = machine_of(game_of(text)).program.blocks
    offers = [one for block in blocks.offers.values() for one in ir.walk(blocks.code[block])]
    assert offers and not any(isinstance(one, ir.Clear) for one in offers)
