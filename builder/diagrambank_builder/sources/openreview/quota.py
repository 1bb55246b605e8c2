"""The quotas that OpenReview has stated, remembered from one run to the next."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from threading import Lock
from typing import Any

import dateutil.parser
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

    def __init__(self, store: Store, unstated_wait: float) -> None:
        self._store, self._unstated_wait, self._lock = store, unstated_wait, Lock()

    def of(self, url: str) -> Quota:
        return self._store.entry("quotas", key_of(url)).read(Quota) or Quota()

    def observe(self, url: str, response: requests.Response, error: dict[str, Any]) -> None:
        headers, spent = response.headers, response.status_code == 429
        details = error["details"] if isinstance(error.get("details"), dict) else {}
        remaining = 0 if spent else _number(headers.get("ratelimit-remaining"))
        if remaining is None:
            return
        limit, _, window = headers.get("ratelimit-policy", "").partition(";w=")
        times = (headers.get("ratelimit-reset"), headers.get("retry-after"), details.get("resetTime"))
        waits = [_seconds_until(when, headers.get("date")) for when in times if when]
        wait = min(max(waits, default=self._unstated_wait), _LONGEST_WAIT)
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


def _seconds_until(when: Any, servers_time: str | None) -> float:
    """`when` is a number of seconds, or a time by the server's clock."""
    if (seconds := _number(when)) is not None:
        return seconds
    now, then, told = time.time(), _timestamp(when), _timestamp(servers_time)
    # The Date header has whole seconds, so it is the better clock only if ours is plainly wrong.
    return then - (told if told and abs(told - now) > 2 else now) if then else 0


def _timestamp(text: Any) -> float | None:
    with suppress(ValueError, TypeError, OverflowError):
        moment = dateutil.parser.parse(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
