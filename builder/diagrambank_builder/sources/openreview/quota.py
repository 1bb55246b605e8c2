"""The quotas that OpenReview has stated, remembered from one run to the next."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from threading import Lock
from typing import Any

import requests

from diagrambank_builder.store import Store, key_of

_LONGEST_WAIT = 24 * 3600


@dataclass(frozen=True)
class Quota:
    """The defaults are what OpenReview allowed for attachments in August 2026."""

    limit: int = 36
    window: float = 3600
    remaining: int = 0
    reset: float = 0
    """When the window ends, by this machine's clock."""

    @property
    def wait(self) -> float:
        return 0 if self.remaining else max(0, self.reset - time.time())

    def seconds_for(self, count: int) -> float:
        """How long this many requests must wait."""
        left = self.reset - time.time()
        beyond = count - (self.remaining if left > 0 else self.limit)
        if beyond <= 0:
            return 0
        return (left if left > 0 else self.window) + (math.ceil(beyond / self.limit) - 1) * self.window


class Quotas:
    """One for each URL, without its query."""

    def __init__(self, store: Store, default_wait: float) -> None:
        self._store, self._default_wait, self._lock = store, default_wait, Lock()

    def of(self, url: str) -> Quota:
        return self._store.entry("quotas", key_of(url)).read(Quota) or Quota()

    def record(self, url: str, response: requests.Response, error: dict[str, Any]) -> None:
        headers, exceeded = response.headers, response.status_code == 429
        details = error["details"] if isinstance(error.get("details"), dict) else {}
        remaining = 0 if exceeded else _number(headers.get("ratelimit-remaining"))
        if remaining is None:
            return
        limit, _, window = headers.get("ratelimit-policy", "").partition(";w=")
        waits = (
            _number(headers.get("ratelimit-reset")),
            _number(headers.get("retry-after")),
            _seconds_until(details.get("resetTime"), headers.get("date")),
        )
        wait = min(max((w for w in waits if w is not None), default=self._default_wait), _LONGEST_WAIT)
        with self._lock:
            before = self.of(url)
            quota = Quota(
                limit=int(_number(limit) or _number(details.get("limit")) or before.limit) or 1,
                window=_number(window) or max(before.window, wait),
                remaining=int(remaining),
                reset=time.time() + wait,
            )
            self._store.entry("quotas", key_of(url)).write(quota)


def _number(value: Any) -> float | None:
    match = re.fullmatch(r"\s*(\d{1,12}(\.\d+)?)\s*([,;].*)?", str(value))
    return float(match[1]) if match else None


def _seconds_until(reset_time: Any, date_header: str | None) -> float | None:
    now = time.time()
    with suppress(TypeError, ValueError, OverflowError):
        server_now = parsedate_to_datetime(date_header).timestamp() if date_header else now
        # The Date header has whole seconds, so it is the better clock only if ours is plainly wrong.
        return datetime.fromisoformat(reset_time).timestamp() - (
            server_now if abs(server_now - now) > 2 else now
        )
    return None
