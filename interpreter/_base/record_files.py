"""Game records on disk: one process at a time writes each, and one that holds play is never erased."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from . import limits
from .diagnostics import UsageError
from .shell import command_line
from .wording import printable

_OPENING = re.compile(rb"[\xef\xbb\xbf\xfe\xff]*(?:\s|#[^\r\n]*+)*+charon record \d")
_PLAY = re.compile(rb"[\r\n][ \t]*(?:p\d+ |chance |#(?! take_backs ))")


def _beside(path: Path, suffix: str) -> Path:
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.{suffix}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Raises UsageError if another process has the lock. The system releases that of a process which is killed."""
    from filelock import FileLock, Timeout  # slow to import, and most commands write no record

    lock = FileLock(_beside(path, "lock"), thread_local=False, is_singleton=True)
    if lock.is_locked:  # by this process
        yield
        return
    try:
        lock.acquire(blocking=False)
    except Timeout:
        writer = "another process"
        with suppress(OSError):
            writer = _beside(path, "writer").read_text(encoding="utf-8", errors="replace") or writer
        raise UsageError(f"{path} is being written by {writer}. Stop that first, or name another file.") from None
    try:
        name_writer(path)
        yield
    finally:
        for suffix in ("writer", "lock"):
            with suppress(OSError):
                _beside(path, suffix).unlink()
        lock.release()


def name_writer(path: Path, port: int | None = None) -> None:
    """Leaves the words with which another process is refused. On Windows it could not read them in the lock file."""
    where = f"process {os.getpid()}" if port is None else f"process {os.getpid()}, on port {port}"
    text = f"`{command_line(['charon', *sys.argv[1:]])}` ({where})"
    with suppress(OSError):
        _beside(path, "writer").write_text(text, encoding="utf-8", errors="replace")


def _content(path: Path, most: int) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(most).replace(b"\0", b"")  # an editor may have saved it as UTF-16


def is_record(path: Path) -> bool:
    return bool(_OPENING.match(_content(path, limits.FILE_SIZE.value)))


def links_of(record: Path) -> Path:
    """Where a hosted game keeps its links."""
    return record.with_name(f"{record.name}.links")


def name_aside(folder: Path, stem: str) -> Path:
    """A name that is free, for a record that another takes the place of."""
    names = (folder / f"{stem}-old-{number}.record" for number in count(1))
    return next(name for name in names if not (os.path.lexists(name) or os.path.lexists(links_of(name))))


def move_aside(record: Path) -> None:
    """If it holds a step or a note. It stays in its folder, from where it names its rules, and keeps its links."""
    if not _PLAY.search(_content(record, limits.RECORD_SIZE.value)):
        return
    real = record.resolve() if record.is_symlink() else record
    aside = name_aside(real.parent, real.stem)
    real.rename(aside)
    print(printable(f"charon: The game that was in {record} is now in {aside}."), file=sys.stderr, flush=True)
    if links_of(record).is_file():
        shutil.move(links_of(record), links_of(aside))
