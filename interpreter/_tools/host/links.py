"""The tokens in the links. They are kept beside the record and not in it, since a record gets passed round."""

import json
import os
import secrets
from contextlib import suppress
from pathlib import Path

from ..._base import output
from ..._base.diagnostics import UsageError

HOST, WATCHERS = "host", "watchers"


class Links:
    """A holder is `host`, `watchers` or a seat, such as `p2`."""

    def __init__(self, record: Path, players: int, is_new: bool) -> None:
        self.path, self.port, self.tokens = record.with_name(f"{record.name}.links"), 0, dict[str, str]()
        if not is_new and self.path.exists():
            try:
                kept = json.loads(self.path.read_bytes())
                self.port, self.tokens = int(kept["port"]), {key: str(one) for key, one in kept["tokens"].items()}
            except (ValueError, KeyError, TypeError, AttributeError):
                raise UsageError(f"{self.path} is damaged. Delete it, and the game gets new links.") from None
        holders = (HOST, WATCHERS, *(f"p{seat + 1}" for seat in range(players)))
        self.tokens = {holder: self.tokens.get(holder) or secrets.token_urlsafe(18) for holder in holders}

    def store(self) -> None:
        with suppress(FileExistsError):  # the new text takes the permissions of this file
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        output.write_text(self.path, json.dumps({"port": self.port, "tokens": self.tokens}), overwrite=True)

    def holder_of(self, token: str) -> str | None:
        given = token.encode(errors="replace")
        return next((one for one, own in self.tokens.items() if secrets.compare_digest(given, own.encode())), None)

    def renew(self, holder: object) -> None:
        if not isinstance(holder, str) or holder not in self.tokens or holder == HOST:
            raise UsageError("There is no such link.")
        self.tokens = self.tokens | {holder: secrets.token_urlsafe(18)}
        self.store()
