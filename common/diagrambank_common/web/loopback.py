"""Serve a page to this machine's browser alone: off the network, and closed to other sites' pages."""

import mimetypes
import os
import re
import socket
from pathlib import Path

import uvicorn
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from diagrambank_common.errors import UserError

# A name that an outsider has pointed at 127.0.0.1 still shows in Host. The port may be a tunnel's.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or an image that is taken down would stay in the browser
}
# Windows's registry may say that scripts are plain text, which a browser then refuses to run.
mimetypes.add_type("text/javascript", ".js")


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"cannot listen on port {port} ({cause}): choose another --port") from None
    # Accepted sockets inherit this. Without it a reply's body waits 40 ms behind its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()
    return f"http://{host}:{port}/"


def page_routes(folder: Path) -> list[Mount]:
    """A page's own files, and under `shared/` those that all pages use."""
    return [
        Mount("/shared", StaticFiles(directory=Path(__file__).with_name("static"))),
        Mount("/", StaticFiles(directory=folder, html=True)),
    ]


def guarded_server(app: ASGIApp) -> uvicorn.Server:
    """Start it with `.run([listen(port)])`."""
    guarded = BaseHTTPMiddleware(app, _guard)
    return uvicorn.Server(
        uvicorn.Config(guarded, log_config=None, log_level="warning", lifespan="off", ws="none")
    )


async def _guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
    refusal = PlainTextResponse("DiagramBank answers only its own pages, at 127.0.0.1 or localhost.", 403)
    response = await call_next(request) if _is_own(request) else refusal
    response.headers.update(_HEADERS)
    return response


def _is_own(request: Request) -> bool:
    header, host = request.headers.get, request.headers.get("host", "")
    opens_home = request.method == "GET" and request.scope["path"] == "/"
    follows_link = opens_home and header("sec-fetch-dest") == "document"
    return (
        bool(_LOOPBACK.fullmatch(host))
        and header("origin") in (None, f"http://{host}")
        and (header("sec-fetch-site") in (None, "none", "same-origin") or follows_link)
    )
