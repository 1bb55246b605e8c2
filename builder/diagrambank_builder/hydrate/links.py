"""Fetch a PDF by a release's link, which is anyone's text: with no login, and caps on size and time."""

import re
import time
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_release.files import replacing

TIMEOUT = 30
MAX_SECONDS = 600
_RETRY = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504), retry_after_max=300)


class _Refused(Exception):
    pass


def fetch_pdf(link: str, path: Path, scratch: Path) -> Path | Skip:
    if path.exists():
        return path
    try:
        with requests.Session() as session:  # it knows http(s) alone, after a redirect too
            session.auth = lambda request: request  # or it would send what ~/.netrc holds
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
            link = re.sub(r"^(https://arxiv\.org)/abs/", r"\1/pdf/", link)
            with session.get(link, stream=True, timeout=TIMEOUT) as response:
                response.raise_for_status()
                _save(response, path, scratch)
    except (requests.RequestException, HTTPError, ValueError, _Refused) as error:
        return Skip("not_fetched", str(error))
    return path


def _save(response: requests.Response, path: Path, scratch: Path) -> None:
    deadline = time.monotonic() + MAX_SECONDS
    with replacing(path, scratch=scratch) as out:
        head = response.raw.read(1024, decode_content=True)
        if b"%PDF-" not in head:
            raise _Refused("its link does not lead to a PDF")
        out.write(head)
        while chunk := response.raw.read1(2**20, decode_content=True):
            out.write(chunk)
            if out.tell() > Settings.max_bytes or time.monotonic() > deadline:
                raise _Refused(f"it is over the limit of {Settings.max_bytes:,} bytes or {MAX_SECONDS} s")
