"""Keep other web pages out of the gallery, and the gallery off the network."""

import re

from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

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


async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
    refusal = PlainTextResponse("The gallery answers only its own pages, at 127.0.0.1 or localhost.", 403)
    response = await call_next(request) if _is_own(request) else refusal
    response.headers.update(_HEADERS)
    return response


def _is_own(request: Request) -> bool:
    header = request.headers.get
    host = header("host", "")
    follows_link = (request.method, request.scope["path"], header("sec-fetch-dest")) == (
        "GET",
        "/",
        "document",
    )
    return (
        bool(_LOOPBACK.fullmatch(host))
        and header("origin") in (None, f"http://{host}")
        and (header("sec-fetch-site") in (None, "none", "same-origin") or follows_link)
    )
