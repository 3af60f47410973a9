"""The guests' server. It has none of the workbench's routes, and answers from snapshots that are already made."""

import asyncio
import socket
from collections import Counter
from pathlib import Path

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Receive, Scope, Send

from ..._api import rules_of
from ..serving import (
    TABLE_PAGE,
    LongPolling,
    arguments_of,
    picture_response,
    run_server,
    static,
    table_answer,
    with_safe_headers,
)
from .links import WATCHERS
from .session import HostSession

_LARGEST_BODY = 32_000
_SECONDS_FOR_A_BODY = 10
_MOST_CONNECTIONS = 900
# Each link has limits of its own, so that no guest can use up another's.
_MOST_OPEN_REQUESTS_OF_A_SEAT = 24
_MOST_OPEN_REQUESTS_OF_WATCHERS = 300
_REQUEST_RATE = RateLimitItemPerSecond(2_000, 10)
_ACTION_RATE = RateLimitItemPerSecond(200, 10)


class HostServer:
    def __init__(self, session: HostSession) -> None:
        self._session = session
        self._links = session.links
        self._polling = LongPolling(session.updates)
        self._rate_limiter = FixedWindowRateLimiter(MemoryStorage())
        self._open_requests = Counter[str]()
        routes = [
            Route("/state", self._state),
            Route("/do/{action}", self._act, methods=["POST"]),
            Route("/ask", self._ask, methods=["POST"]),
            Route("/picture/{name}", self._picture),
            Mount("/table", static(TABLE_PAGE)),
            Mount("/", static(Path(__file__).parent / "page")),
        ]
        self._app = Starlette(routes=[Mount("/{token}", routes=routes)])

    def run(self, listener: socket.socket) -> None:
        self._session.worker.start()
        # Anyone on the network can send a bad request, so those are not logged.
        run_server(self, listener, self._session.updates, log_level="critical", most_connections=_MOST_CONNECTIONS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A guest has a token and no cookie, so the name under which the server is reached does not matter."""
        send = with_safe_headers(send)
        token, slash, _ = scope["path"][1:].partition("/")
        recipient = self._links.recipient_of(token)
        if not recipient:
            await _no_such_link()(scope, receive, send)
        elif not slash:
            # The link has lost its last slash. Only a relative address is right behind a proxy.
            await RedirectResponse(f"./{token}/")(scope, receive, send)
        elif not self._admits(recipient):
            await _too_many()(scope, receive, send)
        else:
            self._open_requests[recipient] += 1
            try:
                await self._app(scope, receive, send)
            finally:
                self._open_requests[recipient] -= 1

    def _admits(self, recipient: str) -> bool:
        most = _MOST_OPEN_REQUESTS_OF_WATCHERS if recipient == WATCHERS else _MOST_OPEN_REQUESTS_OF_A_SEAT
        return self._open_requests[recipient] < most and self._rate_limiter.hit(_REQUEST_RATE, recipient)

    async def _state(self, request: Request) -> Response:
        token = request.path_params["token"]

        def is_valid() -> bool:
            return self._links.recipient_of(token) is not None

        if recipient := self._links.recipient_of(token):
            response = await self._polling.answer(request, recipient, is_valid)
            if is_valid():  # the link may have been withdrawn during the wait
                return response
        return _no_such_link()

    async def _act(self, request: Request) -> Response:
        """It answers once the change is on disk."""
        token = request.path_params["token"]
        if not self._rate_limiter.hit(_ACTION_RATE, token):
            return _too_many()
        try:
            arguments = await asyncio.wait_for(arguments_of(request, _LARGEST_BODY), _SECONDS_FOR_A_BODY)
        except TimeoutError:
            return PlainTextResponse("That took too long to send.", 408)
        if isinstance(arguments, Response):
            return arguments
        done = self._session.submit(token, request.path_params["action"], arguments)
        problem = await asyncio.shield(asyncio.wrap_future(done))
        return PlainTextResponse(problem, 409 if problem else 200)

    async def _ask(self, request: Request) -> Response:
        token = request.path_params["token"]
        if not self._rate_limiter.hit(_ACTION_RATE, token, "ask"):
            return _too_many()
        try:
            asked = await asyncio.wait_for(arguments_of(request, _LARGEST_BODY), _SECONDS_FOR_A_BODY)
        except TimeoutError:
            return PlainTextResponse("That took too long to send.", 408)
        return await table_answer(self._session.viewpoints.get(self._links.recipient_of(token) or ""), asked)

    def _picture(self, request: Request) -> Response:
        pictures = rules_of(self._session.hosted.match.game).display.pictures
        return picture_response(pictures, request.path_params["name"])


def _no_such_link() -> Response:
    return PlainTextResponse("This link does not work, or no longer does. Ask the host for a new one.", 403)


def _too_many() -> Response:
    return PlainTextResponse("Too many requests with this link. Wait a moment.", 429)
