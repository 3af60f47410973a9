"""The pickles and the bot files that 407ffef wrote open, and play as they did. `facts.json` has what it gave."""

import gzip
import hashlib
import json
import pickle

import pytest
from support import ROOT, loaded
from support.pins import played_out

import charon

DATA = ROOT / "tests" / "data"
FOLDER = DATA / "released_407ffef"
FACTS = json.loads((FOLDER / "facts.json").read_text())


def unpickled(name):
    return pickle.loads(gzip.decompress((FOLDER / "pickles" / f"{name}.pickle.gz").read_bytes()))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.fixture(scope="module")
def things():
    return unpickled("things")


def test_states_play_on_to_the_same_end(things):
    assert {name: played_out(state.copy())["scores"] for name, state in things["states"].items()} == FACTS["endings"]


def test_an_observation_and_errors_say_the_same(things):
    assert digest(things["observation"].history) == FACTS["history"]
    assert list(map(str, things["errors"])) == FACTS["errors"]


def test_bots_choose_as_new_ones_with_their_seed(things, folder):
    (folder / "pig.bot").write_bytes(gzip.decompress((FOLDER / "bots" / "pig.bot.gz").read_bytes()))
    seen = loaded("pig").start(1).observe(0)
    for name, bot in things["bots"].items():
        again, new = pickle.loads(pickle.dumps(bot)), charon.bot(name, 7)
        moves = [[one.choose(seen) for _ in range(12)] for one in (bot, again, new)]
        assert moves[0] == moves[1] == moves[2], name


def test_move_numbers_of_the_first_release_are_read_where_a_routine_is_now_called():
    state = unpickled("b1307e9_state")
    assert state.steps == ["take 3", "give 4", "take 8"] and state.legal_moves()[-1] == "give 3"


@pytest.mark.parametrize("name", FACTS["bot_games"])
def test_a_bot_file_plays_the_same_game(name, tmp_path):
    (path := tmp_path / "old.bot").write_bytes(gzip.decompress((FOLDER / "bots" / f"{name}.bot.gz").read_bytes()))
    facts, moves = FACTS["bot_games"][name], []
    (rules,) = DATA.glob(f"format_1*/{name}.yaml")
    state = charon.load(rules, facts["players"], engine="native").start(3)
    bots = [charon.bot(str(path), seat) for seat in range(facts["players"])]
    while not state.over:
        moves.append(bots[state.player].choose(state.observe(state.player)))
        state.apply(moves[-1])
    assert (state.result.scores, digest(" ".join(moves))) == (facts["scores"], facts["moves"])
