"""What a workbench keeps on disk, so that a restart loses neither the game in progress nor unsaved text."""

import hashlib
import json
import os
import secrets
import socket
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..._base import output
from ..._base.diagnostics import UsageError
from ..table.serving import listen


def _folder() -> Path:
    home = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.local/state")
    return Path(home, "charon", "workbench")


class Keeper:
    """It takes the port and the token of the last run too, so that an open page goes on by itself.

    If that port is busy, another workbench may be running on the same rules, and this one keeps a file of its own.
    """

    def __init__(self, rules: Path, folder: Path, port: int) -> None:
        key = hashlib.sha256(os.fsencode(f"{rules.resolve()}\n{folder}")).hexdigest()[:20]
        self.listener: socket.socket
        for slot in count():
            self.path, self.kept = _folder() / f"{key}-{slot}.json", dict[str, Any]()
            with suppress(OSError, ValueError, TypeError):
                self.kept = dict(json.loads(self.path.read_bytes()))
            try:
                self.listener = listen("127.0.0.1", port or self.kept.get("port", 0))
                break
            except UsageError:
                if port or not self.kept:
                    raise
        self.port: int = self.listener.getsockname()[1]
        self.token: str = self.kept.get("token") or secrets.token_urlsafe(18)
        self.has_failed = False
        self._written = ""

    def keep(self, work: dict[str, Any]) -> None:
        if (text := json.dumps(work | {"port": self.port, "token": self.token})) == self._written:
            return
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            output.write_text(self.path, text, overwrite=True)
            self._written = text
        except (OSError, UsageError):
            if not self.has_failed:
                print(f"{self.path.parent} cannot be written, so a restart would lose what is not saved.", flush=True)
            self.has_failed = True
