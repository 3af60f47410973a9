"""The guests' server. It has none of the workbench's routes, and answers from pages that are already made."""

import asyncio
import hashlib
import socket
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Receive, Scope, Send

from ..._api import rules_of
from ..table.serving import TABLE_PAGE, details_of, picture_response, static, with_safe_headers
from .links import WATCHERS, Links
from .party import Party
from .steward import Steward

_LARGEST_BODY, _SECONDS_FOR_A_BODY, _SECONDS_A_WAIT = 32_000, 10, 25
_MOST_CONNECTIONS, _MOST_REQUESTS_OF_A_SEAT, _MOST_REQUESTS_OF_WATCHERS = 900, 24, 300
"""At a time. Each link has an allowance of its own, so that no guest can use up another's."""
_ACTIONS_A_SECOND, _REQUESTS_A_SECOND, _SECONDS_OF_A_BURST = 20, 200, 10
_SECONDS_OF_A_HEAD_START = 0.05


class _Allowance:
    """A bucket of tokens for each link."""

    def __init__(self, a_second: float) -> None:
        self.a_second, self._left = a_second, dict[str, tuple[float, float]]()

    def takes(self, holder: str) -> bool:
        now, most = time.monotonic(), self.a_second * _SECONDS_OF_A_BURST
        left, then = self._left.get(holder, (most, now))
        left = min(most, left + (now - then) * self.a_second)
        self._left[holder] = (left - (left >= 1), now)
        return left >= 1


class _Shelf:
    """Each holder's latest page. Its tag comes from its own bytes, so a change that it cannot see is not felt."""

    def __init__(self) -> None:
        self.pages: dict[str, tuple[str, bytes]] = {}
        self._changes: dict[str, asyncio.Event] = {}

    def put(self, holder: str, page: bytes) -> None:
        self.pages[holder] = hashlib.sha256(page).hexdigest()[:20], page
        if event := self._changes.pop(holder, None):
            event.set()

    async def wait(self, holder: str, known: str | None, is_valid: Callable[[], object]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_A_WAIT):
                while is_valid() and self.pages.get(holder, (known,))[0] == known:
                    await self._changes.setdefault(holder, asyncio.Event()).wait()


class Host:
    def __init__(self, party: Party, links: Links, at_the_end: Callable[[], object]) -> None:
        self.links, self.shelf, pictures = links, _Shelf(), rules_of(party.match.game).display.pictures
        self.steward = Steward(party, links, self._publish, at_the_end)
        self._loop: asyncio.AbstractEventLoop
        self._open = Counter[str]()
        self._requests, self._actions = _Allowance(_REQUESTS_A_SECOND), _Allowance(_ACTIONS_A_SECOND)
        routes = [
            Route("/state", self._state),
            Route("/do/{action}", self._act, methods=["POST"]),
            Route("/picture/{name}", lambda request: picture_response(pictures, request.path_params["name"])),
            Mount("/table", static(TABLE_PAGE)),
            Mount("/", static(Path(__file__).parent / "page")),
        ]
        self._app = Starlette(routes=[Mount("/{token}", routes=routes)])

    def _publish(self, holder: str, page: bytes) -> None:
        """The seats are served before the watchers, however many those are."""
        with suppress(RuntimeError):  # the server has stopped
            if holder == WATCHERS:
                self._loop.call_soon_threadsafe(
                    self._loop.call_later, _SECONDS_OF_A_HEAD_START, self.shelf.put, holder, page
                )
            else:
                self._loop.call_soon_threadsafe(self.shelf.put, holder, page)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A guest has a token and no cookie, so the name under which the server is reached does not matter."""
        send, holder = with_safe_headers(send), self.links.holder_of((scope["path"].split("/") + [""])[1])
        most = _MOST_REQUESTS_OF_WATCHERS if holder == WATCHERS else _MOST_REQUESTS_OF_A_SEAT
        if not holder:
            await _no_such_link()(scope, receive, send)
        elif self._open[holder] >= most or not self._requests.takes(holder):
            await _too_many()(scope, receive, send)
        else:
            self._open[holder] += 1
            try:
                await self._app(scope, receive, send)
            finally:
                self._open[holder] -= 1

    async def _state(self, request: Request) -> Response:
        token, known = request.path_params["token"], request.query_params.get("known", "")
        if holder := self.links.holder_of(token):
            waiting = asyncio.ensure_future(self.shelf.wait(holder, known, lambda: self.links.holder_of(token)))
            leaving = asyncio.ensure_future(_until_gone(request))
            await asyncio.wait((waiting, leaving), return_when=asyncio.FIRST_COMPLETED)
            waiting.cancel()
            leaving.cancel()
        if not holder or self.links.holder_of(token) != holder:
            return _no_such_link()
        tag, page = self.shelf.pages.get(holder, (known, b""))
        return Response(status_code=204) if tag == known else Response(page, 200, {"X-Tag": tag}, "application/json")

    async def _act(self, request: Request) -> Response:
        token = request.path_params["token"]
        if not self._actions.takes(self.links.holder_of(token) or ""):
            return _too_many()
        try:
            details = await asyncio.wait_for(details_of(request, _LARGEST_BODY), _SECONDS_FOR_A_BODY)
        except TimeoutError:
            return PlainTextResponse("That took too long to send.", 408)
        if isinstance(details, Response):
            return details
        answer = self.steward.ask(token, request.path_params["action"], details)
        problem = await asyncio.shield(asyncio.wrap_future(answer))
        return JSONResponse({"problem": problem}, 409 if problem else 200)

    async def run(self, listener: socket.socket) -> None:
        self._loop = asyncio.get_running_loop()
        self.steward.start()
        config = uvicorn.Config(
            self,
            interface="asgi3",
            log_level="critical",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
            limit_concurrency=_MOST_CONNECTIONS,
            server_header=False,
        )
        await uvicorn.Server(config).serve([listener])


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _no_such_link() -> Response:
    return PlainTextResponse("This link does not work, or no longer does. Ask the host for a new one.", 403)


def _too_many() -> Response:
    return PlainTextResponse("Too many requests with this link. Wait a moment.", 429)
