"""The HTTP that the workbench's server and the host's share. Each has its own routes and its own guard."""

import asyncio
import json
import mimetypes
import socket
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Send

from .._base.diagnostics import UsageError
from .._match.updates import Updates
from .render.svg.answers import Viewpoint, answer
from .render.svg.pictures import picture_of

Arguments = dict[str, Any]
"""The JSON object that a page sends with an action."""
TABLE_PAGE = Path(__file__).parent / "render" / "svg" / "page"
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SECONDS_OF_A_LONG_POLL = 25
_SECONDS_OF_A_SHORT_POLL = 0.1
_LONG_POLLS_PER_BROWSER = 3


def listen(address: str, port: int) -> socket.socket:
    """`::` means every address, and so those of IPv4 too."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    is_dual = family == socket.AF_INET6 and not address.strip(":0") and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server((address, port), family=family, dualstack_ipv6=is_dual)
    except (OSError, OverflowError, TypeError):
        if port:
            raise UsageError(f"Port {port} cannot be used on {address}. Name another with --port.") from None
        raise UsageError(f"{address} is not an address that this machine can listen on.") from None
    # Accepted connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_server(
    app: ASGIApp, listener: socket.socket, updates: Updates, log_level: str, most_connections: int | None = None
) -> None:
    """Serves until Ctrl-C, which it raises as KeyboardInterrupt."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            updates.close()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        interface="asgi3",
        log_level=log_level,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
        limit_concurrency=most_connections,
        server_header=False,
    )
    Server(config).run([listener])


class LongPolling:
    """Answers `state?known=TAG&browser=ID` as soon as the recipient's snapshot has another tag. See `server.js`.

    A browser opens at most six connections to one server, for all its tabs together. So only three of its requests
    are held for long. Any other is answered soon, with `Retry-After`, and its tab asks again when another has news.
    """

    def __init__(self, updates: Updates) -> None:
        self._updates = updates
        self._held = Counter[str | None]()

    async def answer(self, request: Request, recipient: str, is_wanted: Callable[[], bool] = lambda: True) -> Response:
        known_tag = request.query_params.get("known", "")
        browser = request.query_params.get("browser")
        is_long = browser is None or self._held[browser] < _LONG_POLLS_PER_BROWSER
        if not self._updates.news(recipient, known_tag):
            news = self._updates.wait(recipient, known_tag, is_wanted)
            if is_long:
                with self._holding(browser):
                    await _first_of(news, _until_disconnected(request), seconds=_SECONDS_OF_A_LONG_POLL)
            else:
                await _first_of(news, seconds=_SECONDS_OF_A_SHORT_POLL)
        headers = {} if is_long else {"Retry-After": "1"}
        if snapshot := self._updates.news(recipient, known_tag):
            return Response(snapshot.body, headers=headers | {"X-Tag": snapshot.tag}, media_type="application/json")
        return Response(status_code=204, headers=headers)

    @contextmanager
    def _holding(self, browser: str | None) -> Iterator[None]:
        self._held[browser] += 1
        try:
            yield
        finally:
            self._held[browser] -= 1
            if not self._held[browser]:
                del self._held[browser]


async def _first_of(*coroutines: Coroutine[Any, Any, None], seconds: float) -> None:
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()


async def _until_disconnected(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def with_safe_headers(send: Send) -> Send:
    async def guarded(message: Message) -> None:
        if message["type"] == "http.response.start":
            sent = MutableHeaders(scope=message)
            sent.setdefault("Content-Security-Policy", _POLICY)
            sent.setdefault("Cache-Control", "no-store")
            sent.update({"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"})
        await send(message)

    return guarded


def static(folder: Path) -> StaticFiles:
    for suffix, media_type in _TYPES.items():  # Windows takes these from its registry, where they may be anything
        mimetypes.add_type(media_type, suffix)
    return StaticFiles(directory=folder, html=True)


async def arguments_of(request: Request, most_bytes: int) -> Arguments | Response:
    """The request's JSON object, or else the refusal."""
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                return PlainTextResponse("That is too large.", 413)
        arguments = json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect):
        arguments = None
    return arguments if isinstance(arguments, dict) else PlainTextResponse("That is not a JSON object.", 400)


async def table_answer(viewpoint: Viewpoint | None, asked: Arguments | Response) -> Response:
    """For the route `ask`. It is worked out beside the worker, so no move waits for it."""
    if isinstance(asked, Response):
        return asked
    return JSONResponse(await run_in_threadpool(answer, viewpoint, asked) if viewpoint else {})


def picture_response(pictures: Mapping[str, Path], name: str) -> Response:
    if not (found := picture_of(pictures, name)):
        return PlainTextResponse("There is no such picture.", 404)
    return Response(found[0], media_type=f"image/{found[1]}", headers={"Cache-Control": "private, max-age=60"})
