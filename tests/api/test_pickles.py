"""Pickles hold plain, versioned data, and are opened whole or refused."""

import copy
import gc
import io
import pickle
import pickletools
import subprocess
import sys
import weakref
from itertools import islice

import pytest
from support import GAMES, VARIANTS, after, completed, game_of, loaded, random_states, write

import charon
from charon import _api, _serialize, _unpickle_game, _unpickle_state
from charon._api import _IN_USE, _LATELY_USED, machine_of, run_of, source_of
from charon._base.diagnostics import diagnostic
from charon._machine.log import Resumed
from charon._source.read import nodes

ASKING = "play: |\n  repeat 3:\n    p1 chooses:\n      take(n in 1..3): p1.coins += 6 / (3 - n)\n"


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    _IN_USE.clear()
    _LATELY_USED.clear()


def elsewhere(thing):
    """Through a pickle, with nothing that this process has compiled."""
    data = pickle.dumps(thing)
    _IN_USE.clear()
    return pickle.loads(data)


def midway(game, moves=5, manual_chance=False):
    *_, state = islice(random_states(game, 3, manual_chance), moves + 1)
    return state


def things():
    state = midway(loaded("hearts"))
    return {"game": state.game, "state": state, "observation": state.observe(1), "sample": state.observe(1).sample(2)}


class Names(pickle.Unpickler):
    def __init__(self, data):
        super().__init__(io.BytesIO(data))
        self.names = set()

    def find_class(self, module, name):
        self.names.add(f"{module}.{name}")
        return super().find_class(module, name)


@pytest.mark.parametrize(
    ("sort", "entries"),
    [("game", "game"), ("state", "game state"), ("sample", "game state"), ("observation", "game state observation")],
)
def test_a_pickle_names_only_its_entry_functions(sort, entries):
    data = pickle.dumps(things()[sort], 2)
    named = {argument for opcode, argument, _ in pickletools.genops(data) if opcode.name == "GLOBAL"}
    assert named == {f"charon _unpickle_{entry}" for entry in entries.split()}


def test_moves_and_results_are_pickled_by_their_public_names():
    state = midway(loaded("tic_tac_toe"), 9)
    values = [charon.Move("mark A1"), state.result, state.playouts(1, 1)]
    reader = Names(pickle.dumps(values))
    assert reader.load() == values and reader.names == {"charon.Move", "charon.Result", "charon.Playouts"}


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_state_holds_its_seed_and_the_texts_of_its_moves(engine):
    moves = ["chance king", "chance jack", "bet"]
    state = after(loaded("kuhn_poker", engine=engine), *moves)
    assert state.__reduce__()[1] == (1, state.game, {"seed": 1, "manual_chance": True, "moves": moves})


def test_the_first_format_is_read():
    """Written out, so that a change to both the writer and the reader does not pass."""
    text = (
        '{"params":{"goal":7},"document":[["file","a.yaml","",""],["file","b.xlsx","","Cards"],["cell",1,2,3,"4"],'
        '["scalar",[0,0,0],"players","",null],["scalar",[0,0,0],"1","",null],'
        '["scalar",[0,0,0],"params","",null],["scalar",[0,0,0],"goal","",null],["scalar",[2,0,1],"4","cell",null],'
        '["mapping",[0,0,0],[[6,7]]],["scalar",[0,0,0],"kinds","",null],["scalar",[0,0,0],"gem","",null],'
        '["scalar",[0,0,0],"red","",null],["sequence",[0,0,0],[11]],["scalar",[0,0,0],"items","",null],'
        '["mapping",[0,0,0],[[13,12]]],["mapping",[0,0,0],[[10,14]]],'
        '["scalar",[0,0,0],"play","",null],["scalar",[0,0,0],"p1 chooses:\\n  take(g in gem)","|",[0,0]],'
        '["scalar",[0,0,0],"result","",null],["scalar",[0,0,0],"score","",null],'
        '["mapping",[0,0,0],[[19,6]]],["mapping",[0,0,0],[[3,4],[5,8],[9,15],[16,17],[18,20]]]]}'
    )
    game = _unpickle_game(1, text, 1, None)
    state = _unpickle_state(1, game, {"seed": 1, "manual_chance": False, "moves": ["take red"]})
    assert state.result.scores == [7]


@pytest.mark.parametrize("manual_chance", [False, True])
@pytest.mark.parametrize("name", GAMES)
def test_a_state_and_a_sample_that_was_played_on_come_back(name, manual_chance):
    state = midway(loaded(name), 12, manual_chance)
    sample = state.observe(0).sample(1)
    for _ in range(3):
        for move in (sample.legal_moves() or [outcome for outcome, _ in sample.chances()])[:1]:
            sample.apply(move)
    for one, other in zip((state, sample), elsewhere((state, sample)), strict=True):
        assert (one.snapshot(), one.chances()) == (other.snapshot(), other.chances())
        assert one.observe(0).history == other.observe(0).history


@pytest.mark.parametrize("sort", ["game", "state", "observation"])
def test_a_later_format_is_refused(sort):
    entry, (version, *_) = things()[sort].__reduce__()
    with pytest.raises(charon.UsageError, match=f"This {sort} was pickled by a later release .* upgrade charon"):
        entry(version + 1, "of", "any", "other", "shape")


def test_memory_is_refused_by_other_code_even_of_the_same_layout():
    one, other = game_of(ASKING), game_of(ASKING.replace("+=", "-="))
    assert machine_of(one).program.memory == machine_of(other).program.memory
    nearest = charon.State(one, machine_of(one).start(Resumed(run_of(one.start(1)).values())))
    entry, (version, _, played) = nearest.__reduce__()
    assert entry(version, game_of(ASKING), played).legal_moves()
    with pytest.raises(charon.UsageError, match="sample or observation was pickled by another release"):
        entry(version, other, played)


def test_observations_open_in_another_process():
    seen = [midway(loaded(name)).observe(0) for name in ("charon_powers", "hearts", "market_town")]
    code = "import pickle, sys; print(ascii([seen.view() for seen in pickle.load(sys.stdin.buffer)]))"
    ran = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(seen), capture_output=True, timeout=60)
    assert ran.stdout.decode().strip() == ascii([one.view() for one in seen]), ran.stderr


@pytest.mark.parametrize(("move", "why"), [("take 4", "`take 4` is not legal"), ("take 3", "game.yaml:4:")])
def test_a_state_that_no_longer_replays_is_refused(move, why):
    entry, (version, game, played) = after(game_of(ASKING), "take 1").__reduce__()
    with pytest.raises(charon.UsageError, match=f"(?s)no longer replays, at move 2: {why}.*CHANGELOG"):
        entry(version, game, played | {"moves": ["take 1", move]})


def test_rules_that_fail_a_check_are_refused():
    data = pickle.dumps(game_of(ASKING)).replace(b"p1.coins", b"p1.coinz")
    with pytest.raises(charon.UsageError, match=r"(?s)fail a check of this release:\ngame.yaml:4:.*coinz.*CHANGELOG"):
        pickle.loads(data)


def counting(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(name) or function(*arguments))
    return calls


@pytest.mark.long
def test_a_game_is_written_once_and_compiled_once(monkeypatch):
    game = game_of(ASKING)
    written, lowered = counting(monkeypatch, _serialize, "rules_as_text"), counting(monkeypatch, _api, "lower")
    for data in [pickle.dumps(game.start(seed)) for seed in range(3)]:
        pickle.dumps(pickle.loads(data))
        gc.collect()
    assert (len(written), len(lowered)) == (1, 1)


def test_a_state_that_comes_back_finds_the_game_that_was_loaded():
    game = charon.load("pig")
    assert machine_of(pickle.loads(pickle.dumps(game.start(1))).game) is machine_of(game)


def test_only_so_many_games_that_are_not_in_use_are_kept():
    data = [pickle.dumps(game_of(f"play: p1.coins = {n}")) for n in range(_LATELY_USED.maxlen + 2)]
    used, dropped = pickle.loads(data[0]), weakref.ref(machine_of(pickle.loads(data[1])))
    for other in data[2:]:
        pickle.loads(other)
    gc.collect()
    assert dropped() is None and machine_of(pickle.loads(data[0])) is machine_of(used)


def test_games_that_differ_or_are_changed_are_kept_apart():
    requests = [(2, 20, None), (3, 20, None), (2, 30, None), (2, 20, "python")]
    data = [pickle.dumps(charon.load("pig", n, {"goal": goal}, engine=engine)) for n, goal, engine in requests]
    first = pickle.loads(data[0])
    first.name, first.params["goal"] = "Mine", 0
    games = [pickle.loads(one) for one in data]
    assert [(game.players, game.params["goal"], machine_of(game).engine) for game in games] == requests
    assert games[0].name == "Pig"


def test_copies_compile_nothing():
    game, state, seen, _ = things().values()
    for copier in (copy.copy, copy.deepcopy):
        assert machine_of(copier(game)) is machine_of(game)
        assert copier(state).snapshot() == state.snapshot() and copier(state).game is game
        assert (copier(seen).view(), copier(seen).history) == (seen.view(), seen.history)


def places(game):
    for node in nodes.walk(source_of(game).document):
        size = len(node.text) if isinstance(node, nodes.Scalar) else 0
        ends = [node.part(0, 1), node.part(size // 2, size)] if size else []
        yield [str(diagnostic("code", span, "message")) for span in (node.span, *ends)]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_part_of_the_rules_keeps_its_place(name):
    assert list(places(elsewhere(loaded(name)))) == list(places(loaded(name)))


def test_cells_keep_their_tab_and_rewritten_text_its_place(folder):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    tab = book.create_sheet("card")
    for row in (["name", "cost"], ["mill", 2]):
        tab.append(row)
    book.save("cards.xlsx")
    game = charon.load(write("a.yaml", completed("kinds: {card: {fields: {cost: int}, items: {from: cards.xlsx}}}")))
    document = source_of(game).document
    document.put(document.key("play"), document.scalar("play").with_text("p2.coins  =2"))
    found = list(places(elsewhere(game)))
    assert found == list(places(game)) and "cards.xlsx:2:2: error: message (in the tab `card`)" in str(found)


def test_a_mistake_in_play_is_reported_as_before():
    game, messages = game_of(ASKING), []
    for one in (game, elsewhere(game)):
        with pytest.raises(charon.RulesError) as raised:
            after(one, "take 3")
        messages.append(str(pickle.loads(pickle.dumps(raised.value))))
    assert messages[0] == messages[1] and "game.yaml:4:" in messages[0] and "^" in messages[0]
