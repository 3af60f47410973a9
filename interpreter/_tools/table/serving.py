"""What the workbench's server and a hosted game's have in common."""

import json
import mimetypes
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Send

from ..._base.diagnostics import UsageError
from .pictures import picture_of

_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
TABLE_PAGE = Path(__file__).parent / "page"


def listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, OverflowError, TypeError):
        raise UsageError(
            f"Port {port} cannot be used on {address}. Leave --port out to get one that is free."
        ) from None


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


async def details_of(request: Request, most: int) -> dict[str, Any] | Response:
    """The request's JSON object, or else the refusal."""
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > most:
                return PlainTextResponse("That is too large.", 413)
        details = json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect):
        details = None
    return details if isinstance(details, dict) else PlainTextResponse("That is not a JSON object.", 400)


def picture_response(pictures: Mapping[str, Path], name: str) -> Response:
    if not (found := picture_of(pictures, name)):
        return PlainTextResponse("There is no such picture.", 404)
    return Response(found[0], media_type=f"image/{found[1]}", headers={"Cache-Control": "private, max-age=60"})
