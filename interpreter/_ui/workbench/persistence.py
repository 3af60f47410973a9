"""What a workbench keeps on disk, so that a restart loses neither the game in progress nor unsaved changes."""

import hashlib
import json
import os
import secrets
import socket
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_state_path

from ..._base import output
from ..._base.diagnostics import UsageError
from ..serving import listen

SavedState = dict[str, Any]
"""A state file's JSON."""


def _earlier_folder() -> Path:
    """Where earlier releases kept their state. On macOS it is another folder than today's."""
    home = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.local/state")
    return Path(home, "charon", "workbench")


def _lock(path: Path) -> BaseFileLock | None:
    """None if a workbench that is running has the file."""
    lock = FileLock(path.with_suffix(".lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _read(path: Path) -> SavedState:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        aside = path.rename(path.with_suffix(f".{secrets.token_hex(4)}.damaged"))
        print(f"charon: The work that was kept cannot be read. It is now in {aside}.", file=sys.stderr)
        return {}


class StateStore:
    """Each running workbench has a locked state file. A new one takes over the files of all that have stopped.

    `recovered` has their states, with that of the same `flags` first. Its port and token are used again, so that an
    open page goes on by itself.
    """

    def __init__(self, rules: Path, folder: Path, flags: str) -> None:
        self.folder = user_state_path("charon", appauthor=False) / "workbench"
        self.flags = flags
        self.is_alone = True
        self._taken_over: dict[Path, BaseFileLock] = {}
        self._written = ""
        key = hashlib.sha256(os.fsencode(f"{rules.resolve()}\n{folder}")).hexdigest()[:20]
        self.studies_folder = self.folder / f"{key}-studies"
        try:
            found = [_read(path) for path in self._take_files(key)]
        except OSError as error:
            raise UsageError(
                f"The workbench keeps unsaved work in {self.folder}, which cannot be used: {error.strerror}. "
                "Set XDG_STATE_HOME to a folder that you can write in."
            ) from None
        self.recovered = sorted(filter(None, found), key=lambda state: state.get("flags") != flags)
        last_run = self.recovered[0] if self.recovered else {}
        self.port: int = last_run.get("port", 0)
        self.token: str = last_run.get("token") or secrets.token_urlsafe(18)

    def _take_files(self, key: str) -> list[Path]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for slot in count():
            self.path = self.folder / f"{key}-{slot}.json"
            if lock := _lock(self.path):
                self._own_lock = lock
                break
            self.is_alone = False
        folders = dict.fromkeys(folder.resolve() for folder in (self.folder, _earlier_folder()))
        for path in (path for folder in folders for path in sorted(folder.glob(f"{key}-*.json"))):
            if path == self.path.resolve():
                continue
            if lock := _lock(path):
                self._taken_over[path] = lock
            else:
                self.is_alone = False
        return [path for path in (self.path, *self._taken_over) if path.exists()]

    def listen(self, port: int) -> socket.socket:
        """On the port given; or else on the last one, or any that is free."""
        try:
            listener = listen("127.0.0.1", port or self.port)
        except UsageError:
            if port:
                raise
            listener = listen("127.0.0.1", 0)
        self.port = listener.getsockname()[1]
        return listener

    def write(self, state: SavedState) -> None:
        """The state includes all that was `recovered`, so the files that were taken over can go."""
        if (text := json.dumps(state | {"port": self.port, "token": self.token})) == self._written:
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            output.write_text(self.path, text, overwrite=True)
        except (OSError, UsageError) as error:
            raise UsageError(f"A restart would lose what is not saved, so save it now. {error}") from None
        self._written = text
        while self._taken_over:
            path, lock = self._taken_over.popitem()
            with suppress(OSError):
                path.unlink()
            lock.release()
