"""HTTP with limits on time, size and where a link may lead, and with errors by their kind."""

import io
import time
from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import version
from threading import Event
from typing import IO, Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import select_proxy

from diagrambank_common.web.addresses import PUBLIC_CONNECTIONS, PrivateAddress, check_host

_MAX_MEMORY_BYTES = 500_000_000
_MAX_ERROR_BYTES = 2**20
_SLOWEST_BYTES_PER_SECOND = 5_000


class RequestError(Exception):
    """A request that gave nothing. The message never holds a password or token."""

    reason = "download_failed"


class RetryableError(RequestError):
    """It may well work the next time."""


class UnexpectedHtml(RequestError):
    """A page for people where data was due, which may be a challenge. It is never asked for again."""

    reason = "challenged"


class ResponseTooLarge(RequestError):
    reason = "too_large"


class RequestRefused(RequestError):
    reason = "unavailable"

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class PrivateAddressRefused(RequestRefused):
    pass


class Cancelled(Exception):
    """Nobody is waiting for the answer any more."""


@dataclass(frozen=True)
class Sink:
    """A file for the answer, which would otherwise be held in memory."""

    file: IO[bytes]
    max_bytes: int


@dataclass(repr=False)
class GuardedAdapter(HTTPAdapter):
    """Each hop of a redirect passes through here, so each gets the same care."""

    timeout: float
    """Seconds of silence after which a request has stalled."""
    private_hosts: Collection[str]
    """The hosts that links may lead to although they are inside this network."""
    stop: Event
    """Another thread sets it to end the request with `Cancelled`."""
    sink: Sink | None

    def __post_init__(self) -> None:
        super().__init__()

    def session(self) -> requests.Session:
        """One that knows http(s) alone, after a redirect too."""
        session = requests.Session()
        session.max_redirects = 8
        session.headers["User-Agent"] = f"diagrambank/{version('diagrambank')} (DiagramBank dataset builder)"
        session.mount("https://", self)
        session.mount("http://", self)
        # It would look for them in `raw`, which `send` replaces.
        session.hooks["response"].append(lambda response, **_: session.cookies.update(response.cookies))
        return session

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        request.headers.pop("Authorization", None)  # such as one from ~/.netrc
        options.update(timeout=self.timeout, stream=True)
        try:
            if self.must_be_public(url := request.url or ""):
                check_host(_host(url))
            with super().send(request, **options) as response:
                memory, good = io.BytesIO(), response.status_code == 200
                sink = (good and self.sink) or Sink(memory, _MAX_MEMORY_BYTES if good else _MAX_ERROR_BYTES)
                self._read(response, sink)
        except PrivateAddress as host:
            raise PrivateAddressRefused(f"it leads to {host}, which is inside this network") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise RetryableError(_cause(error)) from None
        sink.file.seek(0)
        start = sink.file.read(256)
        memory.seek(0)
        response.raw = memory
        self.check(response, start)
        return response

    def check(self, response: requests.Response, start: bytes) -> None:
        """Raise the `RequestError` that an answer amounts to, given its first bytes."""
        check_status(response, start, f"HTTP {response.status_code}")

    def get_connection_with_tls_context(
        self, request: requests.PreparedRequest, verify: Any, proxies: Any = None, cert: Any = None
    ) -> Any:
        pool: Any = super().get_connection_with_tls_context(request, verify, proxies, cert)
        # A proxy is the user's own choice, and is mostly inside their network.
        if self.must_be_public(url := request.url or "") and not select_proxy(url, proxies):
            pool.ConnectionCls = PUBLIC_CONNECTIONS[pool.scheme]
        return pool

    def must_be_public(self, url: str) -> bool:
        return _host(url) not in self.private_hosts

    def _read(self, response: requests.Response, sink: Sink) -> None:
        sink.file.seek(0)
        sink.file.truncate()
        announced, started = response.raw.length_remaining or 0, time.monotonic()
        while chunk := response.raw.read1(2**18, decode_content=True):
            size = sink.file.tell() + sink.file.write(chunk)
            if self.stop.is_set():
                raise Cancelled
            if max(size, announced) > sink.max_bytes:
                raise ResponseTooLarge(f"the answer is larger than the limit of {sink.max_bytes:,} bytes")
            if time.monotonic() - started > self.timeout + size / _SLOWEST_BYTES_PER_SECOND:
                raise RetryableError("the answer came too slowly")


def _host(url: str) -> str:
    return (urllib3.util.parse_url(url).host or "").strip("[]")


def check_status(response: requests.Response, start: bytes, message: str) -> None:
    status = response.status_code
    if status >= 500 or status in (408, 429):
        raise RetryableError(message)
    if status in (200, 403) and start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise UnexpectedHtml("the answer was a web page")
    if status != 200 and not response.is_redirect:
        raise RequestRefused(message, status)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return "no answer came in time"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed"
    return (
        "the connection failed" if isinstance(error, requests.ConnectionError) else "the answer was cut short"
    )
