"""The workbench's routes. They answer from its latest snapshot, and never wait for the game."""

import secrets
import webbrowser
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ..._api import rules_of
from ..._base import limits
from ..._base.wording import printable
from ..._source.parse.lines import keywords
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
from . import actions, completion
from .folder import home_of
from .persistence import StateStore
from .recovery import flags_of
from .workbench import PAGE, Workbench
from .workspace import LaunchOptions

_REPORT_POLICY = "sandbox allow-scripts; default-src 'none'; img-src data: blob:"
_REPORT_POLICY += "; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
_LARGEST_BODY = 3 * limits.FILE_SIZE.value


class _Guard:
    """Lets in only requests with the token, for this host, from this page."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app = app
        self.token = token.encode()
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        token = scope["path"][1:].partition("/")[0].encode(errors="replace")
        is_own = host in self.hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        if scope["type"] != "http" or not (is_own and secrets.compare_digest(token, self.token)):
            await PlainTextResponse("Open the address that `charon serve` printed.", 403)(scope, receive, send)
        else:
            await self.app(scope, receive, with_safe_headers(send))


def application(workbench: Workbench, token: str, port: int) -> ASGIApp:
    polling = LongPolling(workbench.updates)

    async def state(request: Request) -> Response:
        return await polling.answer(request, PAGE)

    async def text(request: Request) -> Response:
        if not (found := workbench.texts.get(request.query_params.get("file", ""))):
            return PlainTextResponse("No such rule file.", 404)
        return JSONResponse({"text": found[0], "revision": found[1], "keywords": keywords()})

    async def cards(request: Request) -> Response:
        return JSONResponse(workbench.cards)

    async def act(request: Request) -> Response:
        """It answers before the action is done, so that typing never waits for the rules to load."""
        action = request.path_params["action"]
        if action not in actions.ACTIONS:
            return PlainTextResponse("There is no such action.", 400)
        if isinstance(arguments := await arguments_of(request, _LARGEST_BODY), Response):
            return arguments
        actions.submit(workbench, action, arguments)
        return Response(status_code=202)

    async def ask(request: Request) -> Response:
        asked = await arguments_of(request, _LARGEST_BODY)
        return await table_answer(workbench.viewpoint, asked)

    def editor_route(path: str, answer: completion.Query) -> Route:
        async def endpoint(request: Request) -> Response:
            if isinstance(arguments := await arguments_of(request, _LARGEST_BODY), Response):
                return arguments
            if not (cursor := completion.cursor_in(arguments)):
                return PlainTextResponse("A line and a column are whole numbers.", 400)
            return JSONResponse(await run_in_threadpool(answer, workbench.workspace.checker, cursor))

        return Route(path, endpoint, methods=["POST"])

    def report(request: Request) -> Response:
        if not (page := workbench.studies.gzipped_page(request.path_params["key"])):
            return PlainTextResponse("That report is not kept.", 404)
        return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY, "Content-Encoding": "gzip"})

    def picture(request: Request) -> Response:
        return picture_response(rules_of(workbench.game).display.pictures, request.path_params["name"])

    routes = [
        Route("/state", state),
        Route("/text", text),
        Route("/cards", cards),
        Route("/do/{action}", act, methods=["POST"]),
        Route("/ask", ask, methods=["POST"]),
        editor_route("/completion", completion.suggestions),
        editor_route("/hover", completion.hover_text),
        Route("/report/{key:int}", report),
        Route("/picture/{name}", picture),
        Mount("/table", static(TABLE_PAGE)),
        Mount("/", static(Path(__file__).parent / "page")),
    ]
    return _Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)


def serve(launch: LaunchOptions, port: int, opens_browser: bool) -> int:
    store = StateStore(launch.rules, home_of(launch.rules), flags_of(launch))
    listener = store.listen(port)
    workbench = Workbench(launch, store)
    workbench.worker.start()
    address = f"http://127.0.0.1:{store.port}/{store.token}/"
    print(f"The workbench is at {address}\nIt saves in {workbench.folder.path}. Ctrl-C stops it.", flush=True)
    for line in workbench.startup_messages:
        print(printable(line), flush=True)
    if opens_browser:
        webbrowser.open(address)
    try:
        run_server(application(workbench, store.token, store.port), listener, workbench.updates, log_level="warning")
    except KeyboardInterrupt:
        if workbench.workspace.unsaved_names:
            print("Changes that were not saved come back when you serve this game again.")
    finally:
        if workbench.study:
            workbench.study.finish_early()
        workbench.worker.stop()
    return 0
