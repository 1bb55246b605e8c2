"""Calls through openreview-py's clients that log in, keep to the quota and retry what may work."""

import math
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from threading import Event, Lock
from typing import Any, TypeVar

import requests

from diagrambank_builder.sources.openreview.account import HOW_TO_LOG_IN, Account
from diagrambank_builder.sources.openreview.adapter import (
    ApiAdapter,
    ChallengeRequired,
    QuotaExceeded,
    TokenExpired,
)
from diagrambank_builder.sources.openreview.quota import Quotas
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.extras import require_extra
from diagrambank_common.progress import Note, Progress, duration
from diagrambank_common.web.adapter import (
    Cancelled,
    RequestError,
    RequestRefused,
    RetryableError,
    Sink,
    UnexpectedHtml,
)
from diagrambank_common.web.download import retrying

T = TypeVar("T")
_QUOTA_ATTEMPTS = 40
_TOKEN_SECONDS = 7 * 24 * 3600  # the longest on offer, so that a second factor is asked for once


@dataclass(frozen=True)
class CallContext:
    """How a call is stopped, what it says while it waits, and where its answer goes."""

    stop: Event = field(default_factory=Event)
    work_left: Callable[[], str] = str
    """A sentence on what is left to do, shown when it has to wait."""
    sink: Sink | None = None


class Api:
    def __init__(self, account: Account, store: Store, note: Note, progress: Progress) -> None:
        self.account, self.note, self.progress = account, note, progress
        self.quotas = Quotas(store, default_wait=account.timeout / 2)
        require_extra("openreview", "OpenReview")
        self._library = import_module("openreview")
        self._token = account.token
        self._login_lock = Lock()

    def url(self, generation: int, route: str) -> str:
        return f"{self.account.urls[generation]}/{route}"

    def call(self, generation: int, route: str, ask: Callable[[Any], T], context: CallContext) -> T:
        """What `ask` gets from a client. Raises `RequestError`, or `UserError` if no call would work."""

        def attempt() -> T:
            token = self._current_token(context)
            try:
                return self._ask(generation, route, ask, context, token)
            except TokenExpired:
                if not self.account.password:
                    raise UserError(f"OPENREVIEW_TOKEN has expired: renew it, or {HOW_TO_LOG_IN}") from None
                self._token = None
                raise

        try:
            return self._retried(attempt, context)
        except RequestError as error:
            if isinstance(error, ChallengeRequired | QuotaExceeded | TokenExpired) or (
                isinstance(error, UnexpectedHtml) and not self._token
            ):
                raise self.explained(error) from None
            raise

    def explained(self, error: RequestError) -> UserError:
        if not self._token and (
            isinstance(error, UnexpectedHtml) or getattr(error, "status", 0) in (401, 403)
        ):
            return UserError(f"OpenReview turns guests away ({error}): {HOW_TO_LOG_IN}")
        if isinstance(error, UnexpectedHtml):
            return UserError(
                f"OpenReview wants a challenge solved ({error}): log in at openreview.net in a browser, "
                "then run this again to resume"
            )
        return UserError(f"OpenReview could not be read ({error}): run this again later to resume")

    def _current_token(self, context: CallContext) -> str | None:
        with self._login_lock:
            if self.account.password and not self._token:
                self._token = self._log_in(replace(context, sink=None))
            return self._token

    def _log_in(self, context: CallContext) -> str:
        def ask(client: Any) -> str:
            with redirect_stdout(sys.stderr):  # it may ask for a second factor
                client.login_user(self.account.username, self.account.password, expiresIn=_TOKEN_SECONDS)
            return client.token

        try:
            # One token serves both generations.
            return self._retried(partial(self._ask, 2, "login", ask, context, token=None), context)
        except self._library.OpenReviewException:
            raise UserError(
                "this OpenReview account needs a second factor: run this in a terminal, "
                "or set OPENREVIEW_TOKEN"
            ) from None
        except RequestRefused as error:
            raise UserError(
                f"OpenReview refused the login ({error}): check OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD"
            ) from None
        except RequestError as error:
            raise UserError(f"logging in to OpenReview failed ({error}): run this again later") from None

    def _ask(
        self, generation: int, route: str, ask: Callable[[Any], T], context: CallContext, token: str | None
    ) -> T:
        url = self.url(generation, route)
        self._await_quota(url, context)
        kind = self._library.Client if generation == 1 else self._library.api.OpenReviewClient
        # Given no token or a real one, a client makes a request at once, with no timeout.
        client = kind(self.account.urls[generation], token="none")
        adapter = ApiAdapter(
            self.account.timeout,
            self.account.private_hosts,
            context.stop,
            context.sink,
            api_urls=self.account.urls.values(),
            token=token,
            record_quota=partial(self.quotas.record, url),
        )
        with adapter.session() as client.session:
            try:
                return ask(client)
            except (requests.TooManyRedirects, requests.exceptions.InvalidSchema):
                raise RequestRefused("it redirects to nowhere that can be followed") from None
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise RetryableError("the answer made no sense") from None

    def _await_quota(self, url: str, context: CallContext) -> None:
        quota = self.quotas.of(url)
        if total := math.ceil(quota.wait):
            line = f"OpenReview's quota is used up, so the wait is {duration(total)}. {context.work_left()}"
            self.note(line.strip())
            while (left := quota.wait) and not context.stop.wait(min(left, 1)):
                self.progress("quota wait", total - math.ceil(quota.wait), total)
        if context.stop.is_set():
            raise Cancelled

    def _retried(self, attempt: Callable[[], T], context: CallContext) -> T:
        policy = partial(retrying, self.account.timeout, context.stop)
        return policy(QuotaExceeded, _QUOTA_ATTEMPTS)(policy(), attempt)
