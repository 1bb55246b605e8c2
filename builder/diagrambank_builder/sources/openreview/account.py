"""Where OpenReview is and who is asking, from the environment."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from diagrambank_common.errors import UserError
from diagrambank_common.web.model_apis import key_in

HOW_TO_LOG_IN = "set OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD to those of a free OpenReview account"
_HOSTS = {
    1: ("OPENREVIEW_API_BASEURL", "https://api.openreview.net"),
    2: ("OPENREVIEW_API_BASEURL_V2", "https://api2.openreview.net"),
}
_SAFE_URL = re.compile(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/[\w./-]*)?")


@dataclass(frozen=True)
class Account:
    urls: dict[int, str]
    """By API generation."""
    timeout: float
    username: str
    password: str = field(repr=False)
    token: str | None = field(repr=False)

    @property
    def private_hosts(self) -> list[str]:
        """If OpenReview itself is on this machine, its notes' links may lead here too."""
        return [urlsplit(url).hostname or "" for url in self.urls.values() if url.startswith("http:")]


def logged_in() -> bool:
    """Whether the environment holds credentials."""
    given = {name for name in ("USERNAME", "PASSWORD", "TOKEN") if os.environ.get(f"OPENREVIEW_{name}")}
    return "TOKEN" in given or given >= {"USERNAME", "PASSWORD"}


def read_account() -> Account:
    username, password = _setting("OPENREVIEW_USERNAME"), os.environ.get("OPENREVIEW_PASSWORD", "")
    if bool(username) != bool(password):
        raise UserError("only one of OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD is set: set both")
    timeout = _setting("DIAGRAMBANK_OPENREVIEW_TIMEOUT") or "120"
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", timeout) or not float(timeout):
        raise UserError("DIAGRAMBANK_OPENREVIEW_TIMEOUT must be a number of seconds, such as 120")
    urls = {api: _url(*host) for api, host in _HOSTS.items()}
    return Account(urls, float(timeout), username, password, key_in("OPENREVIEW_TOKEN"))


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _url(name: str, default: str) -> str:
    url = _setting(name).rstrip("/") or default
    if not _SAFE_URL.fullmatch(url):
        raise UserError(f"{name} is sent your login, so it must be an https address such as {default}")
    if url != default and url in (address for _, address in _HOSTS.values()):
        raise UserError(f"{name} names the other generation of the API: unset it, or set it to {default}")
    return url
