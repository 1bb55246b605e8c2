"""What lies under openreview-py's clients: time and size limits, the token, and faults by their kind."""

import io
import json
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from threading import Event
from typing import IO, Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import select_proxy

from diagrambank_common.web.addresses import PUBLIC_CONNECTIONS, PrivateAddress, check_host

MAX_JSON_BYTES = 500_000_000
_MAX_ERROR_BYTES = 2**20
_SLOWEST_BYTES_PER_SECOND = 5_000


class RequestError(Exception):
    """A request that gave nothing. The message never holds a password or token."""

    reason = "download_failed"


class RetryableError(RequestError):
    """It may well work the next time."""


class TokenExpired(RetryableError):
    """The token is no longer good."""


class QuotaExceeded(RetryableError):
    """The quota is used up."""


class UnexpectedHtml(RequestError):
    """A page for people where data was due, which may be a challenge. It is never asked for again."""

    reason = "challenged"


class ChallengeRequired(UnexpectedHtml):
    """OpenReview says in so many words that it wants a challenge solved."""


class ResponseTooLarge(RequestError):
    reason = "too_large"


class RequestRefused(RequestError):
    reason = "unavailable"

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class PrivateAddressRefused(RequestRefused):
    pass


class Cancelled(Exception):
    """Nobody is waiting for the answer any more."""


@dataclass(frozen=True)
class Sink:
    """A file for the answer, which the clients would otherwise hold in memory."""

    file: IO[bytes]
    max_bytes: int


def origin(url: str) -> str:
    parts = urllib3.util.parse_url(url)
    return f"{parts.scheme}://{parts.host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


@dataclass(repr=False)
class GuardedAdapter(HTTPAdapter):
    """Each hop of a redirect passes through here, so each gets the same care."""

    homes: Collection[str]
    """The origins that get the token."""
    private_hosts: Collection[str]
    """The hosts that links may lead to although they are inside this network."""
    token: str | None
    timeout: float
    stop: Event
    sink: Sink | None
    observe: Callable[[requests.Response, dict[str, Any]], None] | None = None

    def __post_init__(self) -> None:
        super().__init__()

    def session(self) -> requests.Session:
        session = requests.Session()
        session.max_redirects = 8
        session.mount("https://", self)
        session.mount("http://", self)
        return session

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        request.headers.pop("Authorization", None)
        try:
            home = origin(request.url or "") in self.homes
            if not home and request.body:
                raise RequestRefused("it redirects to another host, which is not sent the request", 307)
            if self._must_be_public(request.url or ""):
                check_host(_host(request.url or ""))
            if home and self.token:
                request.headers["Authorization"] = f"Bearer {self.token}"
            options.update(timeout=self.timeout, stream=True)
            response = super().send(request, **options)
            with response:
                start = self._read(response)
        except PrivateAddress as host:
            raise PrivateAddressRefused(f"it leads to {host}, which is inside this network", 0) from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise RetryableError(_cause(error)) from None
        said = {} if response.ok else _json_object(response.content)
        if home and self.observe:
            self.observe(response, said)
        _check(response, said, start, home)
        return response

    def get_connection_with_tls_context(
        self, request: requests.PreparedRequest, verify: Any, proxies: Any = None, cert: Any = None
    ) -> Any:
        pool: Any = super().get_connection_with_tls_context(request, verify, proxies, cert)
        # A proxy is the user's own choice, and is mostly inside their network.
        if self._must_be_public(url := request.url or "") and not select_proxy(url, proxies):
            pool.ConnectionCls = PUBLIC_CONNECTIONS[pool.scheme]
        return pool

    def _must_be_public(self, url: str) -> bool:
        return origin(url) not in self.homes and _host(url) not in self.private_hosts

    def _read(self, response: requests.Response) -> bytes:
        """Take in the body, and give its first bytes."""
        memory, good = io.BytesIO(), response.status_code == 200
        sink = (good and self.sink) or Sink(memory, MAX_JSON_BYTES if good else _MAX_ERROR_BYTES)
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
        response._content = memory.getvalue()
        sink.file.seek(0)
        return sink.file.read(256)


def _host(url: str) -> str:
    return (urllib3.util.parse_url(url).host or "").strip("[]")


def _check(response: requests.Response, said: dict[str, Any], start: bytes, home: bool) -> None:
    status, name = response.status_code, str(said.get("name", ""))
    # Only a bare name is repeated: the server's message may quote the request.
    message = f"HTTP {status} {name if name.isalpha() else ''}"[:80].strip()
    if home and name == "ChallengeRequiredError":
        raise ChallengeRequired(message)
    if status == 429:
        raise QuotaExceeded(message) if home else RetryableError(message)
    if status >= 500 or status == 408:
        raise RetryableError(message)
    if status in (200, 403) and start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise UnexpectedHtml("the answer was a web page")
    if home and "Authorization" in response.request.headers and (status == 401 or "Token" in name):
        raise TokenExpired(message)
    if status != 200 and not response.is_redirect:
        raise RequestRefused(message, status)


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _cause(error: Exception) -> str:
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return "no answer came in time"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed"
    return (
        "the connection failed" if isinstance(error, requests.ConnectionError) else "the answer was cut short"
    )
