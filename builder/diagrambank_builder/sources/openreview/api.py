"""Calls through openreview-py's clients that log in, keep to the quota and outlast passing faults."""

import math
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from threading import Event, Lock
from typing import Any, TypeVar

import requests
import tenacity

import openreview
from diagrambank_builder.sources.openreview.account import HOW_TO_LOG_IN, Account
from diagrambank_builder.sources.openreview.quota import Quotas
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Progress
from diagrambank_common.web.adapter import (
    Cancelled,
    ChallengeRequired,
    GuardedAdapter,
    QuotaExceeded,
    RequestError,
    RequestRefused,
    RetryableError,
    Sink,
    TokenExpired,
    UnexpectedHtml,
    origin,
)

T = TypeVar("T")
_ATTEMPTS = 6
_QUOTA_ATTEMPTS = 40
_TOKEN_SECONDS = 7 * 24 * 3600  # the longest on offer, so that a second factor is asked for once


@dataclass(frozen=True)
class Job:
    """What a series of calls is for."""

    stop: Event = field(default_factory=Event)
    outlook: Callable[[], str] = str
    """A sentence on what is left to do, shown when it has to wait."""


class Api:
    def __init__(
        self, account: Account, store: Store, note: Callable[[str], None], progress: Progress
    ) -> None:
        self.account, self.note, self.progress = account, note, progress
        self.quotas = Quotas(store, unstated_wait=account.timeout / 2)
        self._token: str | None = account.token or None
        self._login_lock = Lock()

    def url(self, generation: int, route: str) -> str:
        return f"{self.account.urls[generation]}/{route}"

    def call(
        self, generation: int, route: str, ask: Callable[[Any], T], job: Job, sink: Sink | None = None
    ) -> T:
        """What `ask` gets from a client. Raises a `RequestError`, or `UserError` if no other call would work."""
        url = self.url(generation, route)

        def attempt() -> T:
            token = self._logged_in(job)
            try:
                return self._ask(generation, url, ask, token, job, sink)
            except TokenExpired:
                if not self.account.password:
                    raise UserError(f"OPENREVIEW_TOKEN has expired: renew it, or {HOW_TO_LOG_IN}") from None
                self._token = None
                raise

        try:
            return self._persist(attempt, job)
        except RequestError as fault:
            if isinstance(fault, ChallengeRequired | QuotaExceeded | TokenExpired) or (
                isinstance(fault, UnexpectedHtml) and not self._token
            ):
                raise self.explained(fault) from None
            raise

    def fetch_foreign(self, url: str, job: Job, sink: Sink) -> None:
        def attempt() -> None:
            wire = GuardedAdapter((), self.account.private_hosts, None, self.account.timeout, job.stop, sink)
            with wire.session() as session:
                try:
                    session.get(url)
                except (requests.RequestException, ValueError):
                    raise RequestRefused("its link is not a web address that can be followed", 0) from None

        self._persist(attempt, job)

    def explained(self, fault: RequestError) -> UserError:
        if not self._token and (
            isinstance(fault, UnexpectedHtml) or getattr(fault, "status", 0) in (401, 403)
        ):
            return UserError(f"OpenReview turns guests away ({fault}): {HOW_TO_LOG_IN}")
        if isinstance(fault, UnexpectedHtml):
            return UserError(
                f"OpenReview wants a challenge solved ({fault}): log in at openreview.net in a browser, "
                "then run this again to resume"
            )
        return UserError(f"OpenReview could not be read ({fault}): run this again later to resume")

    def _logged_in(self, job: Job) -> str | None:
        with self._login_lock:
            if self.account.password and not self._token:
                self._token = self._log_in(job)
            return self._token

    def _log_in(self, job: Job) -> str:
        def ask(client: Any) -> str:
            with redirect_stdout(sys.stderr):  # it may ask for a second factor
                client.login_user(self.account.username, self.account.password, expiresIn=_TOKEN_SECONDS)
            return client.token

        try:
            # One token serves both generations.
            return self._persist(partial(self._ask, 2, self.url(2, "login"), ask, None, job, None), job)
        except openreview.OpenReviewException:
            raise UserError(
                "this OpenReview account needs a second factor: run this in a terminal, "
                "or set OPENREVIEW_TOKEN"
            ) from None
        except RequestRefused as fault:
            raise UserError(
                f"OpenReview refused the login ({fault}): check OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD"
            ) from None
        except RequestError as fault:
            raise UserError(f"logging in to OpenReview failed ({fault}): run this again later") from None

    def _ask(
        self,
        generation: int,
        url: str,
        ask: Callable[[Any], T],
        token: str | None,
        job: Job,
        sink: Sink | None,
    ) -> T:
        self._await_quota(url, job)
        kind = openreview.Client if generation == 1 else openreview.api.OpenReviewClient
        # Given no token or a real one, a client makes a request at once, with no timeout.
        client = kind(self.account.urls[generation], token="none")
        homes = set(map(origin, self.account.urls.values()))
        observe = partial(self.quotas.observe, url)
        wire = GuardedAdapter(
            homes, self.account.private_hosts, token, self.account.timeout, job.stop, sink, observe
        )
        with wire.session() as client.session:
            try:
                return ask(client)
            except (requests.TooManyRedirects, requests.exceptions.InvalidSchema):
                raise RequestRefused("it redirects to nowhere that can be followed", 0) from None
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise RetryableError("the answer made no sense") from None

    def _await_quota(self, url: str, job: Job) -> None:
        quota = self.quotas.of(url)
        if total := math.ceil(quota.wait):
            self.note(
                f"OpenReview's quota is used up, so the wait is {clock(total)}. {job.outlook()}".strip()
            )
            while (left := quota.wait) and not job.stop.wait(min(left, 1)):
                self.progress("quota wait", total - math.ceil(quota.wait), total)
        if job.stop.is_set():
            raise Cancelled

    def _persist(self, attempt: Callable[[], T], job: Job) -> T:
        failures: Counter[bool] = Counter()

        def hopeless(state: tenacity.RetryCallState) -> bool:
            spent = isinstance(state.outcome and state.outcome.exception(), QuotaExceeded)
            failures[spent] += 1
            return failures[spent] >= (_QUOTA_ATTEMPTS if spent else _ATTEMPTS)

        def sleep(seconds: float) -> None:
            if job.stop.wait(seconds):
                raise Cancelled

        timeout = self.account.timeout
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RetryableError),
            wait=tenacity.wait_exponential(multiplier=timeout / 120, max=timeout),
            stop=hopeless,
            sleep=sleep,
            reraise=True,
        )(attempt)


def clock(seconds: float) -> str:
    return str(timedelta(seconds=math.ceil(seconds)))
