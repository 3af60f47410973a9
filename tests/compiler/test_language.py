"""What the language's constructs do, on both engines."""

from fractions import Fraction

import pytest
from support import after, game_of

import charon
from charon._api import machine_of
from charon._machine.native.functions import NativeFunctions
from charon._machine.native.text import ModuleConstants
from charon._machine.python.source import PythonEmitter

engines = pytest.mark.parametrize("engine", ["python", "native"])
WORLD = """
players: 3
board:
  cell: {grid: {columns: 4, rows: 3}}
  king: {grid: {columns: 2, rows: 2, diagonals: true}}
  step_on: {track: {length: 5, loop: true}}
  town: {graph: {port: [fort], fort: [mine], mine: [], isle: [reef], reef: []}}
kinds:
  gem: {items: {red: {copies: 2}, blue: {}}}
  tile: {numbered: -1..2 * 2, items: {tile_4: {copies: 3}}}
state:
  game: {answer: bool, one: int}
play: |
  one = 1
  answer = CONDITION
result: {wins: answer}
"""


@pytest.mark.parametrize(
    "condition",
    [
        "-7 * one / 2 == -4 and -7 * one % 3 == 2 and abs(-one) == 1",
        "next(p3) == p1 and next(p1, -one) == p3 and starting_with(p2, players) == [p2, p3, p1]",
        "sole_best(p in players by one) == none and best(p in players by one) == p1",
        "last(gem) == blue and first([g for g in gem where one == 2]) == none and position(blue, [blue, red]) == 1",
        "copies(gem) == [red, blue, red] and count(distinct(copies(gem))) == 2",
        "first(tile) == tile_minus_1 and count(tile) == 6 and sum(t.number for t in copies(tile)) == 17 * one",
        "[red, blue] != [blue, red] and gem == [blue, red]",
        "(one, 2) < (one, 3) and descending([1, 5 * one]) > descending([4, 4])",
        "descending([5]) < descending([one, 5])",
        "sum(one..4) == 10 and 3 in one..3 and count(3..one) == 0 and [10, 20][one + 1] == 20",
        "cell.B2.neighbours == [cell.B1, cell.A2, C2, B3] and count(king.A1.neighbours) == 3",
        "step(cell.A1, north) == none and ray(cell.A1, south_east) == [cell.B2, C3]",
        "line(cell.B2, [cell.A1, cell.B2, C3, C2]) == 3 and line(D1, [C1]) == 0",
        "group(C1, [C1, D1, D2, B3]) == [C1, D1, D2] and distance(cell.A1, D3) == 5",
        "step(step_on_5, forward) == step_on_1 and count(ray(step_on_2, back)) == 4",
        "distance(step_on_1, step_on_5) == 1",
        "distance(port, mine) == 2 and distance(port, isle) == count(town) and group(port, town) == [port, fort, mine]",
    ],
)
@engines
def test_expression(condition, engine):
    games = (game_of(WORLD.replace("CONDITION", form.format(condition)), engine=engine) for form in ("{}", "not ({})"))
    assert [game.start(1).snapshot()["game"]["answer"] for game in games] == [True, False]


@engines
def test_powers_work_in_declared_order_and_then_by_holder(engine):
    rules = """
        params: {rate: 1}
        kinds:
          area:
            held_by: "[p2, p1]"
            items:
              first_one: {effects: {after work: add 10 + position(owner) to log}, modifies: {rate: value + 1}}
          building:
            held_by: "[p for p in players where self in p.built]"
            items:
              mill:
                effects:
                  before work: add 1 to log
                  after work: add 20 + position(owner) to log
                  on built: add 2 to log
                  after go(n): add 30 + n + position(mover) to log
                modifies: {rate: value * 10}
                moves: {turn: "grind: add 4 to log"}
        state:
          game: {log: list of int}
          player: {built: set of building}
        phases: {work: add 3 to log}
        play: |
          add mill to p1.built
          trigger built on mill for p1
          run work
          for p in players:
            p chooses as turn:
              go(n in 5..5): break
        result: {score: player.rate}
    """
    state = after(game_of(rules, engine=engine), "grind")
    assert state.legal_moves() == ["go 5"]
    state.apply("go 5")
    assert state.snapshot()["game"]["log"] == [2, 1, 3, 12, 11, 21, 4, 37] and state.result.scores == [20, 2]


@engines
def test_draws_have_exact_weights_and_piles_keep_their_order(engine):
    rules = """
        kinds: {gem: {items: {red: {copies: 3}, blue: {}}}}
        state: {game: {bag: {type: bag of gem, start: copies(gem)}, pile: list of gem}, player: {coins: int}}
        play: |
          deal 1 from bag to pile
          move first(bag) from bag to top of pile
          shuffle pile
          roll n from [1, 1, 4]
          p1.coins = n
    """
    state = after(game_of(rules, engine=engine))
    assert state.chances() == [("chance red", Fraction(3, 4)), ("chance blue", Fraction(1, 4))]
    state.apply("blue")
    assert state.snapshot()["game"]["pile"] == ["red", "blue"]
    for step in ("chance blue", "red"):
        state.apply(step)
    assert state.chances() == [("chance 1", Fraction(2, 3)), ("chance 4", Fraction(1, 3))]
    assert state.snapshot()["game"]["pile"] == ["blue", "red"]


@engines
def test_else_several_and_long_ranges(engine):
    rules = """
        kinds: {gem: {items: [red, blue, green]}}
        play: |
          p1 chooses:
            pay if p1.coins > 0
          else: p1.coins = 130
          p1 chooses:
            pair(gems in 2 of gem): p2.coins = sum(position(g) for g in gems)
            four(gems in 4 of gem)
          p1 chooses:
            bid(n in -2..p1.coins): p1.coins = n
    """
    state = after(game_of(rules, engine=engine), "pair green")
    assert state.legal_moves() == ["pair red", "pair blue"]
    state.apply("pair red")
    assert state.legal_moves() == [f"bid {n}" for n in range(-2, 131)]
    state.apply("bid 129")
    assert state.result.scores == [129, 4]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (
            "{score: position(player) % 2}",
            charon.Result([1, 0, 1, 0], [1, 3, 1, 3], [0.5, 0, 0.5, 0], [1 / 3, -1 / 3, 1 / 3, -1 / 3]),
        ),
        (
            "{score: position(player), best: lowest, payoff: 7}",
            charon.Result([1, 2, 3, 4], [1, 2, 3, 4], [1, 0, 0, 0], [7] * 4),
        ),
        (
            "{score: position(player), team: position(player) % 2}",
            charon.Result([1, 2, 3, 4], [3, 1, 3, 1], [0, 0.5, 0, 0.5], [-1 / 3, 1 / 3, -1 / 3, 1 / 3]),
        ),
        ("{wins: false}", charon.Result([0] * 4, [1] * 4, [0] * 4, [-1] * 4)),
        ("{wins: true}", charon.Result([1] * 4, [1] * 4, [0.25] * 4, [1] * 4)),
    ],
)
def test_results(result, expected):
    assert game_of(f"players: 4\nresult: {result}").start(1).result == expected


def test_designers_own_words_and_alphabets():
    rules = """
        kinds: {карта: {items: [туз, 王]}}
        state: {game: {bag: set of карта, round: int, set: int, move: int}, player: {draw: int, coins: int}}
        phases: {deal: add туз to bag}
        play: |
          run deal
          move = 2
          for round in 1..2: set += round
          p1 chooses:
            roll(token in bag + [王]): p1.draw = move + set
            pass
        result: {score: player.draw}
    """
    assert after(game_of(rules), "roll 王").result.scores == [5, 0]


@pytest.mark.parametrize(
    "effect",
    [
        "p1.coins = 1000000000\n  p1.coins = p1.coins * p1.coins * p1.coins",
        "p1.coins = 7 % p2.coins",
        "p1.coins = [1, 2][3 + p2.coins]",
        "p1.coins = first(p in players where p.coins > 5).coins",
        "let few = [1]\n  loop: add 1 to few",
        "loop: p1.coins = 1",
        "loop: roll d from 1..2",
    ],
)
def test_a_failure_reads_the_same_on_both_engines_and_changes_nothing(effect):
    found = []
    for engine in ("python", "native"):
        state = game_of(f"limits: {{steps: 5000}}\nplay: |\n  p1 chooses:\n    go\n  {effect}", engine=engine).start(1)
        before = state.snapshot()
        for attempt in (lambda: state.apply("go"), lambda: state.playouts(3, 1)):  # noqa: B023
            with pytest.raises(charon.RulesError) as caught:
                attempt()
            found.append(caught.value.diagnostics)
        assert state.snapshot() == before and state.legal_moves() == ["go"]
    assert found == [found[0]] * 4 and found[0][0].line >= 5


def test_no_name_or_text_from_a_rule_file_reaches_generated_code():
    rules = """
        name: zq title
        params: {zq_param: 1}
        kinds: {zq_kind: {fields: {zq_field: int}, items: {zq_item: {zq_field: 2, label: zq label}}}}
        state: {player: {coins: int}, game: {zq_state: set of zq_kind}}
        functions: {zq_function(int zq_argument): zq_argument + zq_param}
        phases:
          zq_phase: |
            let zq_local = zq_function(p1.coins)  # zq comment
            p1 chooses as zq_choice:
              zq_move(zq_one in zq_kind): remove zq_one from zq_state
            show zq_local + zq_item.zq_field
        play: run zq_phase
    """
    program = machine_of(game_of(rules)).program
    (source := PythonEmitter(program.blocks, traced=True)).functions(list(range(len(program.blocks.code))))
    segments = NativeFunctions(program.blocks, ModuleConstants(0)).segments().values()
    for text in ("\n".join(source.lines), "\n".join(one.definition for one in segments)):
        assert len(text) > 500 and "zq" not in text and "game.yaml" not in text
