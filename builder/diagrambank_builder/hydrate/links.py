"""Fetch a PDF by a release's link, which is anyone's text: with no login, and caps on size and time."""

import os
import re
from pathlib import Path
from threading import Event

import requests
import tenacity

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.sources.openreview.pdfs.cache import is_pdf
from diagrambank_common.files.atomic import replacing, sha256_of
from diagrambank_common.web.adapter import (
    GuardedAdapter,
    PrivateAddressRefused,
    RequestError,
    RetryableError,
    Sink,
)

TIMEOUT = 30
PRIVATE_HOSTS = "DIAGRAMBANK_PRIVATE_HOSTS"


def fetch_pdf(link: str, path: Path, scratch: Path, sha256: str | None = None) -> Path | Skip:
    """A PDF without the released `sha256` is damaged or revised. It is revised if it comes the same twice."""
    link, expected = re.sub(r"^(https://arxiv\.org)/abs/", r"\1/pdf/", link), {sha256}
    if path.exists() and sha256_of(path) in expected:
        return path
    try:
        for _ in range(3):  # some sites stamp each copy, so the last one stands
            _download(link, path, scratch)
            if not sha256 or (arrived := sha256_of(path)) in expected:
                break
            expected.add(arrived)
    except PrivateAddressRefused as error:
        return Skip("not_fetched", f"{error}: if you trust that host, name it in {PRIVATE_HOSTS}")
    except (RequestError, requests.RequestException, ValueError) as error:
        return Skip("not_fetched", str(error))
    return path


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(RetryableError),
    stop=tenacity.stop_after_attempt(4),
    wait=tenacity.wait_exponential(),
    reraise=True,
)
def _download(link: str, path: Path, scratch: Path) -> None:
    with replacing(path, scratch=scratch) as file:
        trusted = os.environ.get(PRIVATE_HOSTS, "").lower().replace(",", " ").split()
        sink = Sink(file, Settings.max_bytes)
        wire = GuardedAdapter(
            homes=(), private_hosts=trusted, token=None, timeout=TIMEOUT, stop=Event(), sink=sink
        )
        with wire.session() as session:  # it knows http(s) alone, after a redirect too
            session.get(link)
        if not is_pdf(file):
            raise RequestError("its link does not lead to a PDF")
