"""Games with many card effects: they fit, they compile in small pieces, and their code can be shared."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from duel import duel
from support import after, checking, game_of, game_of_calls, loaded, mistakes

from charon import RulesError
from charon._api import machine_of, run_of
from charon._base.rng import below
from charon._machine.native.linker import Linker
from charon._program import code as ir

ENGINES = ["python", "native"]


def size(game):
    blocks = machine_of(game).program.blocks
    cases = [case for callee in blocks.functions for case in callee.cases.values()]
    return sum(map(ir.size_of, (*blocks.code, *cases)))


@pytest.fixture
def modules(monkeypatch):
    """The text of each module that is compiled."""
    texts, compile_group = [], Linker._compile  # noqa: SLF001

    def watched(linker, group):
        texts.append("\n".join(symbol.definition for symbol in group))
        compile_group(linker, group)

    monkeypatch.setattr(Linker, "_compile", watched)
    return texts


@pytest.mark.parametrize("cards", [50, 90, 300])
def test_a_duel_is_sound_and_the_same_on_both_engines(cards):
    assert mistakes(duel(cards)) == []
    one, other = (game_of(duel(cards), engine=engine).start(1).playouts(100, 1) for engine in ENGINES)
    assert one == other and one.mean_scores != [0, 0]


def test_the_code_grows_with_the_cards_and_not_with_their_uses():
    assert size(game_of(duel(400))) < 4.5 * size(game_of(duel(100)))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "held", [[], [0], [299], [2, 8, 9, 63, 64, 65, 255, 256, 298], list(range(0, 300, 7))], ids=len
)
def test_of_many_added_moves_those_of_the_items_held_are_offered(held, engine):
    cards = "".join(
        f"      c{at}: {{moves: {{turn: use_{at}}}}}\n" if at % 5 != 3 else f"      c{at}:\n" for at in range(300)
    )
    game = game_of(
        f'kinds:\n  card:\n    held_by: "[p for p in players where self in p.table]"\n    items:\n{cards}'
        "state: {player: {coins: int, table: set of card}}\n"
        f"play: |\n  p1.table = [{', '.join(f'c{at}' for at in held)}]\n  p2.table = [c1, c100]\n"
        "  p1 chooses as turn:\n    pass",
        engine=engine,
    )
    assert game.start(1).legal_moves() == ["pass", *(f"use_{at}" for at in held if at % 5 != 3)]


def shuffled(cards, copies, **options):
    rules = f"""
        kinds: {{card: {{numbered: 1..{cards}}}}}
        state: {{player: {{coins: int}}, game: {{deck: {{type: list of card, size: {cards * copies}}}}}}}
        play: |
          repeat {copies}: add card to deck
          shuffle deck
    """
    return game_of(rules, **options)


@pytest.mark.parametrize(("cards", "copies"), [(129, 3), (3_000, 1)])
@pytest.mark.long
def test_a_large_deck_is_shuffled_by_the_same_draws_as_any_other(cards, copies):
    left, stream, expected = sorted([*range(1, cards + 1)] * copies), [7], []
    while left:
        expected.append(left.pop(below(stream, 0, len(left))))
    for game in (checking(shuffled(cards, copies)), shuffled(cards, copies, engine="native")):
        deck = game.start(7).snapshot()["game"]["deck"]
        assert [int(re.sub(r"\D", "", name)) for name in deck] == expected
    assert after(game, *game.start(7).steps).snapshot()["game"]["deck"] == deck


def test_a_power_for_each_copy_in_a_bag_looks_only_at_the_items_held():
    cards = "".join(f"      c{at}: {{effects: {{after pay: owner.coins += {at}}}}}\n" for at in range(1_500))
    game = game_of(
        f'kinds:\n  card:\n    held_by: "[p for p in players for c in p.own where c == self]"\n    items:\n{cards}'
        "state: {player: {coins: int, own: bag of card}}\nprocedures: {pay: skip}\n"
        "play: |\n  p1.own = [c5, c5, c1400]\n  pay()"
    )
    assert game.start(1).result.scores == [1_410, 0]  # looking at all would go over the limit on steps


def test_llvm_gets_small_pieces_and_no_variable_of_its_own(modules):
    game_of(duel(600), engine="native").start(1)
    assert len(modules) > 5 and max(map(len, modules)) < 200_000
    assert [line for text in modules for line in text.splitlines() if re.match(r"@\S+ = (\w+ )*global", line)] == []


@pytest.mark.long
def test_one_long_phase_is_cut_into_pieces_too(modules):
    lines = "".join(f"  if p1.coins % 7 == {at % 7}: p1.coins += {at}\n" for at in range(2_000))
    one, other = (game_of(f"play: |\n{lines}", engine=engine).start(1) for engine in ENGINES)
    assert one.result == other.result
    assert len(modules) > 5 and max(map(len, modules)) < sum(map(len, modules)) / 5


def test_a_game_can_be_compiled_again_after_ctrl_c(monkeypatch):
    game, compile_group, calls = game_of(duel(200), engine="native"), Linker._compile, []  # noqa: SLF001

    def interrupted(linker, group):
        calls.append(group)
        if len(calls) == 2:
            raise KeyboardInterrupt
        compile_group(linker, group)

    monkeypatch.setattr(Linker, "_compile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        game.start(1)
    assert game.start(1).playouts(20, 1) == game_of(duel(200)).start(1).playouts(20, 1)


@pytest.mark.parametrize(("engine", "games"), [("python", 20), ("native", 4_000)])
def test_threads_share_a_game(engine, games):
    def work(game, seed):
        return game.start(seed).playouts(games, seed)

    shared = game_of("extends: charon", engine=engine)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(work, [shared] * 4, range(4)))
    assert found == [work(loaded("charon", engine=engine), seed) for seed in range(4)]


def test_frames_that_are_never_live_together_share_cells():
    def state_size(count):
        body = "    let kept = n * 2\n    p1 chooses:\n      go\n    p1.coins += kept\n"
        procedures = "".join(f"  ask_{at}(int n): |\n{body}" for at in range(count))
        calls = "".join(f"  ask_{at}(p1.coins)\n" for at in range(count))
        return machine_of(game_of_calls(f"procedures:\n{procedures}play: |\n{calls}")).program.layout.size

    assert state_size(2) == state_size(30)


TWO_CALLERS = """
    procedures:
      ask: |
        p1 chooses:
          go: p1.coins += 1
          divide: p1.coins = 6 / p1.coins
    phases: {morning: ask(), evening: ask()}
    play: |
      run morning
      run evening
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_a_stop_inside_a_procedure_knows_who_called_it(engine):
    game = game_of_calls(TWO_CALLERS, engine=engine)
    first, second = after(game), after(game, "go")
    assert run_of(first).yield_point is run_of(second).yield_point
    assert [state.view(0)["phase"] for state in (first, second)] == [["morning"], ["evening"]]
    assert second.observe(1).sample(1).view(0) == second.view(0)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_mistake_inside_a_call_names_its_line_and_changes_nothing(engine):
    state = after(game_of_calls(TWO_CALLERS, engine=engine))
    with pytest.raises(RulesError) as raised:
        state.apply("divide")
    assert raised.value.diagnostics[0].line == 5
    for move in ("go", "divide"):
        state.apply(move)
    assert state.result.scores == [6, 0]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_effect_is_reached_both_by_its_name_and_through_a_table(engine):
    rules = """
        kinds: {card: {items: {plain: {}, lucky: {effects: {on found: owner.coins += 1}}}}}
        state: {player: {coins: int, held: {type: card, start: lucky}}}
        play: |
          trigger found on lucky for p1
          trigger found on p2.held for p2
    """
    assert game_of_calls(rules, engine=engine).start(1).result.scores == [1, 1]
