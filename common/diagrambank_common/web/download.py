"""Download a link that may be anyone's text: with no login, with limits, and with retries."""

from collections.abc import Collection
from threading import Event
from typing import IO

import requests
import tenacity

from diagrambank_common.web.adapter import Cancelled, GuardedAdapter, RequestRefused, RetryableError, Sink


def download(
    url: str,
    file: IO[bytes],
    max_bytes: int,
    timeout: float = 30,
    private_hosts: Collection[str] = (),
    stop: Event | None = None,
) -> None:
    """Fill `file` with the answer, or raise a `RequestError`. `GuardedAdapter` explains the options."""
    stop = stop or Event()
    with GuardedAdapter(timeout, private_hosts, stop, Sink(file, max_bytes)).session() as session:
        retrying(timeout, stop)(get, session, url)


def get(session: requests.Session, url: str) -> requests.Response:
    try:
        return session.get(url)
    except (requests.RequestException, ValueError):
        raise RequestRefused("its link is not a web address that can be followed") from None


def retrying(
    timeout: float, stop: Event, error: type[Exception] = RetryableError, attempts: int = 6
) -> tenacity.Retrying:
    """Calls a function again after `error`. The pauses double, from a second if `timeout` is two minutes."""

    def sleep(seconds: float) -> None:
        if stop.wait(seconds):
            raise Cancelled

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(error),
        wait=tenacity.wait_exponential(multiplier=timeout / 120, max=timeout),
        stop=tenacity.stop_after_attempt(attempts),
        sleep=sleep,
        reraise=True,
    )
