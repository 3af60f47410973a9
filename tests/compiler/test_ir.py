"""`charon show --ir`, and what the compiler is meant to make of some rules."""

import textwrap

import pytest
from support import GAMES, completed, game_of, game_of_calls, loaded, write

from charon._api import machine_of
from charon._program.listing import listing


def ir_of(game):
    return listing(machine_of(game).program)


def has(text, lines):
    """The lines stand in the listing, at any depth."""
    wanted = textwrap.dedent(lines).strip("\n")
    return any(textwrap.indent(wanted, "  " * depth) + "\n" in text for depth in range(6))


def test_a_choice_lists_its_moves_and_yields(cli):
    rules = """
        kinds: {card: {fields: {cost: int}, items: {farm: {cost: 1}, mill: {cost: 3}}}}
        play: |
          p1 chooses:
            build(c in card where c.cost <= p1.coins)
    """
    ran = cli("show", write("game.yaml", completed(rules)), "--ir")
    assert "moves:\n  build(card 0..1): from 0\n" in ran.out and ran.out.endswith("table1: 1 3\n")
    assert has(
        ran.out,
        """
        block 1, the moves of yield 0:
          v1 = 0
          for v2 in bits(3):
            if table1[v2] <= player.coins[0]:
              v1 = v1 | bit(v2)
          v3 = v1
          if v3 != 0:
            legal 0 + v3
          if not(offered()):
            fail
          yield 0 to seat 0
        """,
    )


def test_constants_fold_and_a_dead_branch_leaves_no_code():
    text = ir_of(game_of("params: {n: 3}\nplay: |\n  if n > 5 then p2.coins = 9\n  p1.coins = 2 * n + 1"))
    assert has(text, "# line 4: p1.coins = 2 * n + 1\nplayer.coins[0] = 7") and "player.coins[1] = 9" not in text


def test_a_condition_on_a_whole_board_is_one_load():
    rules = """
        board: {cell: {grid: {columns: 3, rows: 3}}}
        state: {cell: {mark: optional player}, player: {coins: int}}
        play: p1.coins = count(c in cell where c.mark == p2)
    """
    assert has(ir_of(game_of(rules)), "player.coins[0] = size(cell.mark.by_value[2])")


def test_a_called_procedure_that_asks_is_a_coroutine():
    rules = "procedures:\n  ask(player p): |\n    p chooses:\n      wait\nplay: ask(p1); ask(p2)"
    assert "coroutine" not in ir_of(game_of(rules))
    text = ir_of(game_of_calls(rules))
    assert has(text, "enter f2[0](1), then block 5") and has(text, "coroutine f2[0](v9):")


@pytest.mark.parametrize("name", GAMES)
def test_every_bundled_game_can_be_listed(name):
    assert "yield -1 to the end" in ir_of(loaded(name))
