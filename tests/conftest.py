import gc
import json
import os
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from support import LONG, ROOT, VARIANTS

from charon._cli.main import main

pytest.register_assert_rewrite("support.browsers")
from support.browsers import browser, host, new_page, page, serve  # noqa: E402, F401

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Tests share their caches with each other and with the next run, and keep out of the user's own.
os.environ["XDG_CACHE_HOME"] = str(ROOT / "build" / "test-cache")

# As in the `charon` command. With Python's default, a seventh of a compilation goes on looking for garbage.
gc.set_threshold(100_000)

# Without bytecode on disk, each command that a test starts would compile all of charon again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A background job ignores Ctrl-C, and so would every program that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """What is asked of every game is `long` for the large games and the variants."""
    large = {*LONG, *VARIANTS, "market_town"}
    for item in items:
        given = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if any(isinstance(value, str) and value in large for value in given):
            item.add_marker(pytest.mark.long)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return home


@pytest.fixture
def cli(capsys, folder):
    def run(*words):
        status = main([os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in words])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _lasting_objects_are_passed_over():
    """Games are cached from test to test, and looking through them all for garbage takes seconds each time."""
    yield
    gc.collect()
    gc.freeze()
