"""Machine code is compiled once, and an entry that is damaged or stale is never used."""

import os

import pytest
from support import game_of

from charon._base import cache
from charon._base.cache import Cache, cache_key
from charon._machine.native import linker


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """The texts that LLVM is given, with an empty cache."""
    monkeypatch.setattr(cache, "cache_folder", lambda name: tmp_path / name)
    texts, compile_ = [], linker.Linker._object_code  # noqa: SLF001
    monkeypatch.setattr(linker.Linker, "_object_code", lambda self, text: texts.append(text) or compile_(self, text))
    return texts


def scores(prize=3):
    return game_of(f"play: p1.coins = {prize}", engine="native").start(1).result.scores


def test_a_game_is_compiled_once_and_a_changed_one_again(compilations):
    assert scores() == [3, 0] and compilations
    compilations.clear()
    assert scores() == [3, 0] and not compilations
    assert scores(4) == [4, 0] and compilations


def test_another_processor_compiles_again(compilations, monkeypatch):
    scores()
    compilations.clear()
    monkeypatch.setattr(linker.llvm, "get_host_cpu_name", lambda: "generic")
    monkeypatch.setattr(linker, "_toolchain", linker._toolchain.__wrapped__)  # noqa: SLF001
    assert scores() == [3, 0] and compilations


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:99] + b"x" + data[100:]]
)
def test_a_damaged_entry_is_compiled_again(damage, compilations, tmp_path):
    scores()
    compilations.clear()
    for path in (tmp_path / "machine-code").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert scores() == [3, 0] and compilations


def test_an_entry_under_another_name_is_not_used(compilations, tmp_path):
    entries = Cache("things")
    entries.put(cache_key("one"), b"1")
    (entries.folder / cache_key("one")).rename(entries.folder / cache_key("two"))
    assert entries.get(cache_key("two")) is None


def test_a_cache_that_cannot_be_written_changes_nothing(compilations, tmp_path):
    (tmp_path / "machine-code").write_text("not a folder")
    assert scores() == [3, 0]


def test_a_full_cache_drops_what_was_used_longest_ago(compilations, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 5_000)
    entries = Cache("things")
    for number in range(4):
        entries.put(str(number), bytes(1_000))
        os.utime(entries.folder / str(number), (number, number))
    assert entries.get("0")
    entries.put("4", bytes(1_000))
    assert sorted(path.name for path in entries.folder.iterdir()) == ["0", "3", "4"]
