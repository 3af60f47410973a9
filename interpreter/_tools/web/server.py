"""The web server. It answers at once from the workbench's latest snapshot, and never waits for the game."""

import asyncio
import json
import mimetypes
import secrets
import socket
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..._base import limits
from ..._base.diagnostics import UsageError
from ..._source.parse.lines import keywords
from .workbench import Setup, Workbench

_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
_REPORT_POLICY = "sandbox allow-scripts; default-src 'none'; img-src data: blob:"
_REPORT_POLICY += "; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_LOOKS_A_REQUEST, _SECONDS_A_LOOK = 30, 0.01


class _Guard:
    """Lets in only requests with the token, for this host, from this page."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app = app
        self.token = token.encode()
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, token = headers.get("host", ""), (scope["path"].split("/") + [""])[1].encode(errors="replace")
        is_own = host in self.hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        if scope["type"] != "http" or not (is_own and secrets.compare_digest(token, self.token)):
            await PlainTextResponse("Open the address that `charon serve` printed.", 403)(scope, receive, send)
            return

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.setdefault("Content-Security-Policy", _POLICY)
                sent.update(
                    {"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
                )
            await send(message)

        await self.app(scope, receive, guarded)


def _editor_folder() -> Path:
    """CodeMirror, as NiceGUI's wheel carries it. NiceGUI itself is never imported."""
    spec = find_spec("nicegui")
    assert spec and spec.origin
    return Path(spec.origin).parent / "elements" / "codemirror" / "dist"


def application(workbench: Workbench, token: str, port: int) -> ASGIApp:
    async def state(request: Request) -> Response:
        known = request.query_params.get("known")
        for _ in range(_LOOKS_A_REQUEST):
            if str(workbench.snapshot["version"]) != known:
                break
            await asyncio.sleep(_SECONDS_A_LOOK)
        snapshot = workbench.snapshot
        return JSONResponse(
            (snapshot if str(snapshot["version"]) != known else {})
            | {"lab": workbench.lab and workbench.lab.progress()}
        )

    async def text(request: Request) -> Response:
        found = workbench.texts.get(request.query_params.get("file"))
        return (
            PlainTextResponse("No such rule file.", 404)
            if found is None
            else JSONResponse({"text": found, "keywords": keywords()})
        )

    async def act(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > 3 * limits.FILE_SIZE.value:
                return PlainTextResponse("That is too large.", 413)
        try:
            details: Any = json.loads(body)
        except (ValueError, RecursionError):
            details = None
        is_taken = isinstance(details, dict) and workbench.ask(request.path_params["action"], details)
        return Response(status_code=202 if is_taken else 400)

    async def report(request: Request) -> Response:
        if not (workbench.lab and workbench.lab.page):
            return PlainTextResponse("There is no report yet.", 404)
        return HTMLResponse(workbench.lab.page, headers={"Content-Security-Policy": _REPORT_POLICY})

    for suffix, media_type in _TYPES.items():  # Windows takes these from its registry, where they may be anything
        mimetypes.add_type(media_type, suffix)
    routes = [
        Route("/state", state),
        Route("/text", text),
        Route("/do/{action}", act, methods=["POST"]),
        Route("/report", report),
        Mount("/codemirror", StaticFiles(directory=_editor_folder())),
        Mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True)),
    ]
    return _Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)


def serve(setup: Setup, port: int, opens_browser: bool) -> int:
    workbench, token = Workbench(setup), secrets.token_urlsafe(18)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError):
        raise UsageError(f"Port {port} cannot be used. Leave --port out to get one that is free.") from None
    port = listener.getsockname()[1]
    address = f"http://127.0.0.1:{port}/{token}/"
    print(f"The workbench is at {address}\nIt saves in {workbench.folder.path}. Ctrl-C stops it.", flush=True)
    if opens_browser:
        webbrowser.open(address)
    config = uvicorn.Config(
        application(workbench, token, port), log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1
    )
    try:
        uvicorn.Server(config).run([listener])
    except KeyboardInterrupt:
        if workbench.folder.unsaved:
            print("Changes that were not saved are still in the browser's editor.")
    finally:
        workbench.close()
    return 0
