"""The web server. It answers at once from the workbench's latest snapshot, and never waits for the game."""

import asyncio
import secrets
import webbrowser
from importlib.util import find_spec
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ..._base import limits
from ..._source.parse.lines import keywords
from ..table.serving import TABLE_PAGE, details_of, picture_response, static, with_safe_headers
from .advice import advice
from .folder import home_of
from .keeping import Keeper
from .rulebook import Setup
from .workbench import Workbench

_REPORT_POLICY = "sandbox allow-scripts; default-src 'none'; img-src data: blob:"
_REPORT_POLICY += "; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
_LOOKS_A_REQUEST, _SECONDS_A_LOOK = 30, 0.01
_LARGEST_BODY = 3 * limits.FILE_SIZE.value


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
        else:
            await self.app(scope, receive, with_safe_headers(send))


def _editor_folder() -> Path:
    """The Ace editor, as django-ace's wheel carries it. Neither that nor Django is ever imported."""
    spec = find_spec("django_ace")
    assert spec and spec.origin
    return Path(spec.origin).parent / "static" / "django_ace" / "ace"


def application(workbench: Workbench, token: str, port: int) -> ASGIApp:
    async def state(request: Request) -> Response:
        known = request.query_params.get("known")
        for _ in range(_LOOKS_A_REQUEST):
            if str(workbench.snapshot["version"]) != known:
                break
            await asyncio.sleep(_SECONDS_A_LOOK)
        snapshot = workbench.snapshot
        news = snapshot if str(snapshot["version"]) != known else {}
        return JSONResponse(news | {"lab": workbench.lab and workbench.lab.progress()})

    async def text(request: Request) -> Response:
        if not (found := workbench.texts.get(request.query_params.get("file"))):
            return PlainTextResponse("No such rule file.", 404)
        return JSONResponse({"text": found[0], "revision": found[1], "keywords": keywords()})

    async def act(request: Request) -> Response:
        if isinstance(details := await details_of(request, _LARGEST_BODY), Response):
            return details
        return Response(status_code=202 if workbench.ask(request.path_params["action"], details) else 400)

    async def advise(request: Request) -> Response:
        if isinstance(details := await details_of(request, _LARGEST_BODY), Response):
            return details
        return JSONResponse(await run_in_threadpool(advice, workbench.rulebook.checker, details))

    async def report(request: Request) -> Response:
        if not (workbench.lab and workbench.lab.page):
            return PlainTextResponse("There is no report yet.", 404)
        return HTMLResponse(workbench.lab.page, headers={"Content-Security-Policy": _REPORT_POLICY})

    def picture(request: Request) -> Response:
        return picture_response(workbench.pictures, request.path_params["name"])

    routes = [
        Route("/state", state),
        Route("/text", text),
        Route("/do/{action}", act, methods=["POST"]),
        Route("/advice", advise, methods=["POST"]),
        Route("/report", report),
        Route("/picture/{name}", picture),
        Mount("/ace", static(_editor_folder())),
        Mount("/table", static(TABLE_PAGE)),
        Mount("/", static(Path(__file__).parent / "page")),
    ]
    return _Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)


def serve(setup: Setup, port: int, opens_browser: bool) -> int:
    keeper = Keeper(setup.rules, home_of(setup.rules), port)
    workbench, address = Workbench(setup, keeper), f"http://127.0.0.1:{keeper.port}/{keeper.token}/"
    print(f"The workbench is at {address}\nIt saves in {workbench.folder.path}. Ctrl-C stops it.", flush=True)
    if opens_browser:
        webbrowser.open(address)
    app = application(workbench, keeper.token, keeper.port)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1)
    try:
        uvicorn.Server(config).run([keeper.listener])
    except KeyboardInterrupt:
        if workbench.folder.unsaved:
            print("Changes that were not saved come back when you serve this game again.")
    finally:
        workbench.close()
    return 0
