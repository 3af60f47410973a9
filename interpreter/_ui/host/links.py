"""The tokens in the links. They are kept beside the record and not in it, since a record gets passed round."""

import json
import os
import secrets
from contextlib import suppress
from pathlib import Path

from ..._base import output, record_files
from ..._base.diagnostics import UsageError

HOST = "host"
WATCHERS = "watchers"


class Links:
    """A recipient is `host`, `watchers` or a seat, such as `p2`. A link is the `root`, a token and a slash."""

    def __init__(self, record: Path, players: int, is_new: bool) -> None:
        self.path = record_files.links_of(record)
        self.port = 0
        self.tokens: dict[str, str] = {}
        self.root = ""
        self.is_root_given = False
        if not is_new and self.path.exists():
            try:
                stored = json.loads(self.path.read_bytes())
                self.port = int(stored["port"])
                self.tokens = {recipient: str(token) for recipient, token in stored["tokens"].items()}
            except (ValueError, KeyError, TypeError, AttributeError):
                raise UsageError(f"{self.path} is damaged. Delete it, and the game gets new links.") from None
        recipients = (HOST, WATCHERS, *(f"p{seat + 1}" for seat in range(players)))
        self.tokens = {recipient: self.tokens.get(recipient) or secrets.token_urlsafe(18) for recipient in recipients}

    def store(self) -> None:
        with suppress(FileExistsError):  # the new text takes the permissions of this file
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        output.write_text(self.path, json.dumps({"port": self.port, "tokens": self.tokens}), overwrite=True)

    def recipient_of(self, token: str) -> str | None:
        given = token.encode(errors="replace")
        for recipient, own in self.tokens.items():
            if secrets.compare_digest(given, own.encode()):
                return recipient
        return None

    def renew(self, recipient: object) -> None:
        if not isinstance(recipient, str) or recipient not in self.tokens or recipient == HOST:
            raise UsageError("There is no such link.")
        self.tokens = self.tokens | {recipient: secrets.token_urlsafe(18)}
        self.store()
