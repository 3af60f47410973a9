"""What the first release gave is still given: seeded games and pickles."""

import base64
import gzip
import hashlib
import json
import pickle
import subprocess
import sys

import pytest
from support import loaded, pins

import charon
from charon._api import machine_of

PINNED = json.loads((pins.FOLDER / "pins.json").read_text())
SCRATCH = ("sample", "observation")
DRAFTS = {"routes": "af99bd24da707b88", "tiles": "08e34ad0b858fd0b", "walls": "9080f5002501b951"}
SMALL_THINGS = (
    "fCQE40ssI200018lqif6V`yP=Z*DGMaBN|DE^TjiWpk8_1Wj*tWt5YYj0bIDa%&($GL(gsfs~9AV`yP=Z*DGMaBN|DE^~BYbY+x`22y2nb!>E$"
    "lawielzo&aj0SUKZ*paGlwFid0bz^<a$#<3bCg|_O95ew1b1m}bCg|_M?dfY000000AY*=aAA3GW@dAgU6e;Z@Bjb+0001Cbz*1-j0jL{VR>(L"
    "baRxGlqrFfeUvDS1!rMxWpk8E0*ncFX>MO~VRU74lwFiZKi~iW00000VT=oHWnpe#b7OCEWpk8Wlt(}a00000003ciVvHDLXkl`1ZZ2P9VRL0J"
    "WNBe%Zf|pRX=8Jgj0#e9Y-Mvra&m8Sl#`TQlxQ7{3PfpPXKrtEbZKLhlawielzo&aj09$BY-N;;24OCFVQp-bj09|HZe^590gMJ?Z)|mKZj?&`"
    "j0kgOc4cyDba|AF1!Zz_Z*r831Y>VxWt5Btb9rubVR)2`2W@3@b75y?l#B&;a&K;Dl#B#uX>N3sj0jC-Ze$>7bS{*P2XbX>VRU6=lqrk`Uw3I_"
    "bZC@I0gMb^b8mHWV`X1#X>Mhdi~y8%Vqt}pQj~p^j0<FGVP|e{b98BAbChTxb7G7TV`yP=Z*DGMVsCVFE@E$Vl#B^bZ)|B}c|vb=l#`Sxfs}oe"
    "D2xPdVQpoUj0SRHZe(w5l#B**baG{3ZIp}?V`yP=Z*DGMVqtS-E@Nn6ZewMXj0RJ5a%Ev{l#`Sxfs}oej0Iz5Y;1FsU6e}&VRK@2VvG}GXkl`1"
    "ZZ2P9Z*+4mXL4m_WO<Z~21jybWn_7jlawielzo(FKxjiLfs}oeXhvO>O9f$bVsm1Q6Juy$a&K-fUt(``b1rjbVRB<=l#B*bWnpq-Xq1zbDS?!I"
    "lqie{aBN|DZ*_EYluHSW2Xkd(Z*F9Blul?qXg_E`XhSK1lzo(FMqQLk1z~eybz)^M"
)
"""Pickled by the release: a move, a result, playouts, a RulesError and three bots."""


def test_the_pins_are_unedited():
    files = sorted(pins.FOLDER.iterdir())
    assert hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16] == "8eb7cd42f1fe0aab"


CORRECTED_VIEWS = {
    "market_town 2": "020ced0ec7500f3c",
    "market_town 3": "4fddeeb012dff837",
    "market_town 4": "5bcebfabe16ce971",
    "wildfire 1": "aa88d887f32f5fd2",
    "wildfire 2": "e9498f9f7d797355",
    "wildfire 3": "e82f08fc006c7da3",
    "wildfire 4": "d2baf3aa7f1b74f5",
}
"""With manual chance, the release showed a list with wrong entries between two draws of a shuffle."""


@pytest.mark.parametrize("title", PINNED["games"])
def test_a_bundled_game_plays_as_it_was(title):
    name, players = title.split()
    played = pins.seeded_games(loaded(name, int(players)))
    expected = {key: PINNED["games"][title][key] for key in ("seeded", "manual", "playouts")}
    if title in CORRECTED_VIEWS:
        expected["manual"] = expected["manual"] | {"views": CORRECTED_VIEWS[title]}
    assert played == expected


def released(name):
    return gzip.decompress((pins.FOLDER / f"{name}.pickle.gz").read_bytes())


@pytest.mark.parametrize("name", [name for name in PINNED["pickles"] if name not in SCRATCH])
def test_a_released_pickle_opens_and_plays_on(name):
    thing = pickle.loads(released(name))
    again = pickle.loads(pickle.dumps(thing))
    assert pins.unpickled(thing) == pins.unpickled(again) == PINNED["pickles"][name]


@pytest.mark.parametrize("name", SCRATCH)
def test_a_released_pickle_of_raw_memory_is_refused(name):
    with pytest.raises(charon.UsageError, match="sample or observation was pickled by another release"):
        pickle.loads(released(name))


def test_a_released_pickle_opens_before_charon_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    ran = subprocess.run([sys.executable, "-c", code], input=released("state_manual"), capture_output=True, timeout=60)
    assert ran.stdout.startswith(b"<State of Hearts"), ran.stderr


def test_a_released_state_shares_its_compiled_game():
    one, other = (pickle.loads(released("state_with_pieces")) for _ in range(2))
    assert machine_of(one.game) is machine_of(other.game)


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(
    ("name", "manual_chance", "answers", "message"),
    [
        ("tic_tac_toe", False, [4, 4], "at move 2: p2 is to move, and what was played is not on offer"),
        ("tic_tac_toe", False, [10**9], "at move 1: p1 is to move"),
        ("tic_tac_toe", False, [0, 3, 1, 4, 2, 8], "at move 6: the game is over"),
        ("kuhn_poker", True, [0, 0], "at move 2: a draw is due"),
    ],
)
def test_a_released_state_whose_moves_do_not_fit_is_refused(engine, name, manual_chance, answers, message):
    restored = pickle.loads(b"ccharon._play.state\n_restored\n.")
    with pytest.raises(charon.UsageError, match=f"(?s)no longer replays, {message}.*CHANGELOG"):
        restored(loaded(name, engine=engine), (1, manual_chance), answers)


def test_the_small_things_that_the_release_pickled_open():
    move, result, playouts, error, *bots = pickle.loads(base64.b85decode(SMALL_THINGS))
    assert (type(move), move) == (charon.Move, "mark B2")
    assert (result, playouts) == (charon.Result([1], [1], [1.0], [1.0]), charon.Playouts(2, [0.5], [3.0]))
    assert str(error) == "a.yaml:1:2: error: wrong [syntax]\n  hint: Mend it."
    seen = loaded("tic_tac_toe").start(1).observe(0)
    fresh = [charon.bot(name, 5) for name in ("random", "greedy", "mcts:9")]
    assert [bot.choose(seen) for bot in bots] == [bot.choose(seen) for bot in fresh]


@pytest.mark.parametrize("name", DRAFTS)
@pytest.mark.long
def test_a_game_that_was_written_without_the_later_constructs_plays_as_it_did(name):
    game = charon.load(pins.FOLDER.parent / "drafts" / name / "game.yaml", 3, engine="python")
    assert pins.digest(pins.without_views(pins.seeded_games(game))) == DRAFTS[name]
