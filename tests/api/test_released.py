"""What the first release gave is still given: seeded games, the adapters' numbers, and pickles."""

import gzip
import hashlib
import json
import pickle

import pins
import pytest
from support import loaded

PINNED = json.loads((pins.FOLDER / "pins.json").read_text())


def test_the_pins_are_unedited():
    files = sorted(pins.FOLDER.iterdir())
    assert hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16] == "8eb7cd42f1fe0aab"


@pytest.mark.parametrize("title", PINNED["games"])
def test_a_bundled_game_plays_and_is_numbered_as_it_was(title):
    name, players = title.split()
    game = loaded(name, int(players))
    assert pins.seeded_games(game) | pins.adapters(game) == PINNED["games"][title]


@pytest.mark.parametrize("name", PINNED["pickles"])
def test_a_released_pickle_opens_and_plays_on(name):
    thing = pickle.loads(gzip.decompress((pins.FOLDER / f"{name}.pickle.gz").read_bytes()))
    assert pins.unpickled(thing) == PINNED["pickles"][name]
