"""Atomic writes that never lose a file of the user's."""

import os
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from . import inputs, record_files
from .diagnostics import UsageError

_TRIES = 10
_SECONDS_BETWEEN_TRIES = 0.1
Write = Callable[[bytes], None]


def check(path: Path, overwrite: bool = False) -> None:
    """Raises UsageError if the file may not or cannot be written. Call it before long work."""
    with naming(path):
        _refuse_bad_name(path)
        if record_files.is_record(path):
            with record_files.locked(path):
                pass
        _refuse_to_lose(path, overwrite)
        if _is_device(path):
            return
        if path.exists():  # a rename would not mind that it is read-only
            _with_retries(lambda: os.close(os.open(path, os.O_WRONLY)))
        with _temporary_beside(path):
            pass


def check_apart(first: Path, second: Path) -> None:
    """Names that differ only in case or in how an accent is typed are one file on Windows or macOS."""
    places = [Path(os.path.realpath(path)) for path in (first, second)]
    names = {unicodedata.normalize("NFC", place.name).casefold() for place in places}
    are_alike = len(names) == 1 and inputs.are_one_file(places[0].parent, places[1].parent)
    if (are_alike or inputs.are_one_file(first, second)) and not _is_device(first):
        raise UsageError(f"{first} and {second} name one file. Give each output a file of its own.")


@contextmanager
def writing(path: Path, overwrite: bool = False, is_update: bool = False) -> Iterator[Write]:
    """Writes to a temporary file, which replaces the old one only if the block ends without an exception.

    A record in its place is moved aside, unless this `is_update` of the same game.
    """
    check(path, overwrite)
    is_device = _is_device(path)
    with _device(path) if is_device else _temporary_beside(path) as file:

        def write(data: bytes) -> None:
            with naming(path):
                file.write(data)
                file.flush()

        yield write
        if not is_device:
            with naming(path), ExitStack() as stack:
                os.fsync(file.fileno())
                file.close()
                _refuse_to_lose(path, overwrite)  # the work may have taken hours
                if not is_update and record_files.is_record(path):
                    stack.enter_context(record_files.locked(path))
                    _with_retries(lambda: record_files.move_aside(path))
                _with_retries(lambda: os.replace(file.name, os.path.realpath(path)))


def write_bytes(path: Path, data: bytes, overwrite: bool = False) -> None:
    with writing(path, overwrite) as write:
        write(data)


def write_text(path: Path, text: str, overwrite: bool = False) -> None:
    write_bytes(path, text.encode(errors="replace"), overwrite)


@contextmanager
def reserving(record: Path) -> Iterator[None]:
    """Meanwhile no other process writes the record. Reserve it before reading a game that is to go on in it."""
    with ExitStack() as stack:
        with naming(record):
            _refuse_bad_name(record)
            if _is_device(record):
                raise UsageError(f"{record} is not an ordinary file, and a record needs one.")
            stack.enter_context(record_files.locked(record))
        yield


def update_record(record: Path, text: str) -> None:
    """Writes a later state of the game that a reserved record holds."""
    with writing(record, overwrite=True, is_update=True) as write:
        write(text.encode(errors="replace"))


def append(path: Path, text: str) -> None:
    """All of the text is added, or none of it."""

    def add() -> None:
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(text.encode(errors="replace"))
        except OSError:
            with suppress(OSError):
                os.truncate(path, size)
            raise

    with naming(path):
        _with_retries(add)


def _refuse_bad_name(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"{path} cannot be written: it is a folder.")
    if "\0" in str(path):
        raise UsageError(f"{path} cannot be the name of a file.")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written: its folder does not exist.")


def _refuse_to_lose(path: Path, overwrite: bool) -> None:
    _refuse_bad_name(path)
    try:
        found = path.stat()
    except FileNotFoundError:
        return
    if not stat.S_ISREG(found.st_mode):
        return
    if inputs.includes(path):
        raise UsageError(f"{path} is read by this command, so it is never written over. Name another file.")
    if _is_printed_to(found):
        raise UsageError(f"{path} is also where this command prints. Give each output a file of its own.")
    if found.st_size and not overwrite:
        raise UsageError(f"{path} already exists. Name another file, or add --overwrite.")


def _is_printed_to(found: os.stat_result) -> bool:
    try:
        return bool(found.st_ino) and os.path.samestat(found, os.fstat(sys.stdout.fileno()))
    except (AttributeError, OSError, ValueError):
        return False


def _is_device(path: Path) -> bool:
    """Such as /dev/null or a pipe, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def _device(path: Path) -> Iterator[BinaryIO]:
    with naming(path):
        file = path.open("wb")
    try:
        yield file
    finally:
        with suppress(OSError):  # the write that failed has said so
            file.close()


@contextmanager
def _temporary_beside(path: Path) -> Iterator[BinaryIO]:
    """A new file with the permissions of the one that it is to replace. It is gone afterwards, unless renamed."""
    temporary = Path(os.path.realpath(path)).with_name(f".charon-{os.urandom(6).hex()}.part")
    with naming(path):
        file = temporary.open("xb")
    try:
        with suppress(OSError):  # there may be no old file, and some drives keep no permissions
            old = path.stat()
            temporary.chmod(stat.S_IMODE(old.st_mode))
            if hasattr(os, "chown"):
                os.chown(temporary, -1, old.st_gid)
                os.chown(temporary, old.st_uid, -1)
        yield file
    finally:
        with suppress(OSError):
            file.close()
        with suppress(OSError):
            temporary.unlink()


def _with_retries(action: Callable[[], object]) -> None:
    """On Windows a file cannot be replaced while it is open, and virus scanners open every new one for a moment."""
    for _ in range(_TRIES - 1):
        with suppress(PermissionError):
            action()
            return
        time.sleep(_SECONDS_BETWEEN_TRIES)
    action()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failure names the user's file, and never a temporary one."""
    try:
        yield
    except BrokenPipeError:  # as in `--csv /dev/stdout | head`
        pass
    except OSError as error:
        message = f"{path} cannot be written: {(error.strerror or str(error)).rstrip('.')}."
        if isinstance(error, PermissionError):
            message += " If another program has it open, close it there. If it is read-only, name another file."
        raise UsageError(message) from None
