"""Fetch a PDF by a release's link, which is anyone's text: with no login, and caps on size and time."""

import re
from pathlib import Path
from threading import Event

import requests
import tenacity

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.openreview.shelf import is_pdf
from diagrambank_builder.openreview.wire import Fault, Passing, Sink, Wire
from diagrambank_release.files import replacing

TIMEOUT = 30


def fetch_pdf(link: str, path: Path, scratch: Path) -> Path | Skip:
    try:
        if not path.exists():
            _download(re.sub(r"^(https://arxiv\.org)/abs/", r"\1/pdf/", link), path, scratch)
    except (Fault, requests.RequestException, ValueError) as error:
        return Skip("not_fetched", str(error))
    return path


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(Passing),
    stop=tenacity.stop_after_attempt(4),
    wait=tenacity.wait_exponential(),
    reraise=True,
)
def _download(link: str, path: Path, scratch: Path) -> None:
    with replacing(path, scratch=scratch) as file:
        # A lab's papers may well be on its own network, and what is fetched is only ever a private copy.
        sink = Sink(file, Settings.max_bytes)
        wire = Wire(homes=(), on_loopback=True, token=None, timeout=TIMEOUT, stop=Event(), sink=sink)
        with wire.session() as session:  # it knows http(s) alone, after a redirect too
            session.get(link)
        if not is_pdf(file):
            raise Fault("its link does not lead to a PDF")
