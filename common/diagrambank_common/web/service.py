"""Ask a public service politely: at its pace, under our own name, and no more once it refuses."""

import io
import math
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import IO, TypeVar
from urllib.parse import urlsplit

import requests
import tenacity
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from diagrambank_common.errors import UserError
from diagrambank_common.progress import Note, duration
from diagrambank_common.web.adapter import (
    Cancelled,
    GuardedAdapter,
    RequestRefused,
    RetryableError,
    Sink,
    check_status,
)
from diagrambank_common.web.download import get, retrying

T = TypeVar("T")
MIRROR_PACE = "DIAGRAMBANK_MIRROR_PACE"
MAX_LIST_BYTES = 50_000_000
_LONGEST_WAIT = 900  # seconds; to ask for a longer one is to refuse
_MIRROR = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w.~%/-]*)?", re.IGNORECASE)
_NOT_PUBLIC = re.compile(rb"\bnot[\w -]{1,16}public\b", re.IGNORECASE)


class AccessDenied(RequestRefused):
    """The service turns us away, and not one file. To go on would count as an attack."""


class RateExceeded(RetryableError):
    pass


@dataclass(repr=False, kw_only=True)
class _PacedAdapter(GuardedAdapter):
    pace: float
    on_wait: Callable[[float], None]
    ready_at: float = 0

    def send(self, request: requests.PreparedRequest, *_: object, **options: object) -> requests.Response:
        if self.stop.wait(max(0, self.ready_at - time.monotonic())):
            raise Cancelled
        try:
            return super().send(request, **options)
        finally:
            self.ready_at = max(self.ready_at, time.monotonic() + self.pace)

    def check(self, response: requests.Response, start: bytes) -> None:
        status, message = response.status_code, f"HTTP {response.status_code}"
        if status in (429, 503) and (wait := _retry_after(response)):
            if wait > _LONGEST_WAIT:
                raise AccessDenied(f"{message}, and it asks for a wait of {duration(wait)}", status)
            self.ready_at = time.monotonic() + wait
            self.on_wait(wait)
        if status == 429:
            raise RateExceeded(message)
        if status == 401 or (status == 403 and not _NOT_PUBLIC.search(response.content)):
            raise AccessDenied(message, status)
        check_status(response, b"", message)  # what the answer holds is for its reader to judge


def _retry_after(response: requests.Response) -> float:
    with suppress(InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return 0


class Service:
    """One connection to a service, or to the mirror that the environment's `variable` names."""

    def __init__(self, name: str, variable: str, pace: float, note: Note, patient: bool = True) -> None:
        self.stop = Event()
        self.mirror = os.environ.get(variable, "").strip().rstrip("/")
        if self.mirror and not _MIRROR.fullmatch(self.mirror):
            raise UserError(f"{variable} must be a web address such as https://example.org/papers")
        self.pace = _mirror_pace(pace) if self.mirror else pace
        if self.mirror and pace >= 1 and MIRROR_PACE not in os.environ:
            note(f"The mirror gets {name}'s pace, a request every {pace:g} s. {MIRROR_PACE}=0 lifts that.")
        self._attempts = 5 if patient else 1
        self._adapter = _PacedAdapter(
            timeout=60 if patient else 8,
            private_hosts=[urlsplit(self.mirror).hostname or ""] if self.mirror else [],
            stop=self.stop,
            sink=None,
            pace=self.pace,
            on_wait=lambda seconds: note(f"{name} asks for a wait of {duration(seconds)}."),
        )
        self._session = self._adapter.session()

    def close(self) -> None:
        self.stop.set()
        self._session.close()

    def url(self, home: str, path: str) -> str:
        return f"{self.mirror or home}/{path}"

    def fetch(self, url: str, file: IO[bytes], max_bytes: int, read: Callable[[], T]) -> T:
        """What `read` makes of the answer in `file`. It may raise `RetryableError` to have it sent again."""

        def attempt() -> T:
            self._adapter.sink = Sink(file, max_bytes)
            get(self._session, url)
            return read()

        patience = retrying(self._adapter.timeout, self.stop, attempts=self._attempts)
        try:
            return patience.copy(wait=tenacity.wait_exponential(multiplier=self.pace))(attempt)
        except RateExceeded as error:
            raise AccessDenied(str(error), 429) from None

    def read(self, url: str, parse: Callable[[bytes], T]) -> T:
        file = io.BytesIO()
        return self.fetch(url, file, MAX_LIST_BYTES, lambda: parse(file.getvalue()))


def _mirror_pace(default: float) -> float:
    with suppress(ValueError):
        if 0 <= (pace := float(os.environ.get(MIRROR_PACE, "").strip() or default)) < math.inf:
            return pace
    raise UserError(f"{MIRROR_PACE} must be a number of seconds, such as 0.1")
