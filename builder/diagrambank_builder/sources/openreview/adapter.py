"""What lies under openreview-py's clients: who gets the token, and OpenReview's errors by their kind."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import requests
from urllib3.util import parse_url

from diagrambank_common.web.adapter import (
    GuardedAdapter,
    RequestError,
    RequestRefused,
    RetryableError,
    UnexpectedHtml,
    check_status,
)


class TokenExpired(RetryableError):
    pass


class QuotaExceeded(RequestError):
    pass


class ChallengeRequired(UnexpectedHtml):
    pass


@dataclass(repr=False, kw_only=True)
class ApiAdapter(GuardedAdapter):
    api_urls: Collection[str]
    token: str | None
    record_quota: Callable[[requests.Response, dict[str, Any]], None]

    def must_be_public(self, url: str) -> bool:
        return not self._is_api(url) and super().must_be_public(url)

    def add_headers(self, request: requests.PreparedRequest, **options: Any) -> None:
        super().add_headers(request, **options)
        if not self._is_api(request.url or ""):
            if request.body:  # which may be the password
                raise RequestRefused("it redirects to another host, which is not sent the request")
        elif self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"

    def check(self, response: requests.Response, start: bytes) -> None:
        if not self._is_api(response.url):
            return super().check(response, start)
        error = {} if response.ok else _json_object(response)
        self.record_quota(response, error)
        status, name = response.status_code, str(error.get("name", ""))
        # Only a bare name is repeated: the server's message may quote the request.
        message = f"HTTP {status} {name if name.isalpha() else ''}"[:80].strip()
        if name == "ChallengeRequiredError":
            raise ChallengeRequired(message)
        if status == 429:
            raise QuotaExceeded(message)
        if status == 401 and self.token:
            raise TokenExpired(message)
        return check_status(response, start, message)

    def _is_api(self, url: str) -> bool:
        return _origin(url) in map(_origin, self.api_urls)


def _origin(url: str) -> tuple[str | None, str | None, int]:
    parts = parse_url(url)
    return parts.scheme, parts.host, parts.port or (443 if parts.scheme == "https" else 80)


def _json_object(response: requests.Response) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (TypeError, ValueError, RecursionError):
        return {}
