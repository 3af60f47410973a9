"""Hands the latest state of each page from the worker's thread to the requests that wait for it."""

import asyncio
import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple


class Snapshot(NamedTuple):
    """All that a page shows, as JSON. The tag is a hash of it, so a change that the page cannot see wakes nobody."""

    tag: str
    body: bytes


class Updates:
    """Keeps the latest snapshot for each *recipient*: a seat, the watchers, the host, or the workbench's page."""

    def __init__(self) -> None:
        self._latest: dict[str, Snapshot] = {}
        self._changes: dict[str, asyncio.Event] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_closed = False

    def publish(self, recipient: str, data: object, delay: float = 0) -> None:
        """Any thread may call it. The requests that are waiting are woken after `delay` seconds."""
        body = json.dumps(data, separators=(",", ":")).encode()
        self._latest[recipient] = Snapshot(hashlib.sha256(body).hexdigest()[:20], body)
        if self._loop:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self._loop.call_later, delay, self._wake, recipient)

    def _wake(self, recipient: str) -> None:
        if event := self._changes.pop(recipient, None):
            event.set()

    def news(self, recipient: str, known_tag: str) -> Snapshot | None:
        latest = self._latest.get(recipient)
        return latest if latest and latest.tag != known_tag else None

    async def wait(self, recipient: str, known_tag: str, is_wanted: Callable[[], bool]) -> None:
        """Returns once there is news. `is_wanted` is asked again whenever something is published."""
        self._loop = asyncio.get_running_loop()
        while is_wanted() and not (self._is_closed or self.news(recipient, known_tag)):
            await self._changes.setdefault(recipient, asyncio.Event()).wait()

    def close(self) -> None:
        """Ends every wait. Call it in the server's event loop."""
        self._is_closed = True
        for recipient in list(self._changes):
            self._wake(recipient)
