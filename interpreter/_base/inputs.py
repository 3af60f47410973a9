"""The files that the running command has read, so that it writes over none of them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_read: ContextVar[set[Path]] = ContextVar("read")


@contextmanager
def remembered() -> Iterator[None]:
    """Records the files that one command reads. Outside it, as in a program that loads many games, nothing is kept."""
    token = _read.set(set())
    try:
        yield
    finally:
        _read.reset(token)


def add(path: Path) -> None:
    _read.get(set()).add(path.absolute())


def includes(path: Path) -> bool:
    return any(are_one_file(path, other) for other in _read.get(set()))


def are_one_file(first: Path, second: Path) -> bool:
    """Only the file system knows its links, and which spellings it takes for the same."""
    with suppress(OSError):
        if first.stat().st_ino:  # some network drives number every file 0
            return first.samefile(second)
    return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
