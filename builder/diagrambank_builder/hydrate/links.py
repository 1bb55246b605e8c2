"""Fetch a PDF by a release's link, which is anyone's text: with no login, and caps on size and time."""

import os
import re
from pathlib import Path

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.sources.downloads.cache import is_pdf
from diagrambank_common.files.atomic import replacing, sha256_of
from diagrambank_common.web.adapter import PrivateAddressRefused, RequestError
from diagrambank_common.web.download import download

PRIVATE_HOSTS = "DIAGRAMBANK_PRIVATE_HOSTS"


def fetch_pdf(link: str, path: Path, scratch: Path, sha256: str | None = None) -> Path | Skip:
    """A PDF without the released `sha256` is damaged or revised. It is revised if it comes the same twice."""
    link, expected = re.sub(r"^(https://arxiv\.org)/abs/", r"\1/pdf/", link), {sha256}
    if path.exists() and sha256_of(path) in expected:
        return path
    try:
        for _ in range(3):  # some sites stamp each copy, so the last one is kept
            _download_pdf(link, path, scratch)
            if not sha256 or (arrived := sha256_of(path)) in expected:
                break
            expected.add(arrived)
    except PrivateAddressRefused as error:
        return Skip("not_fetched", f"{error}: if you trust that host, name it in {PRIVATE_HOSTS}")
    except RequestError as error:
        return Skip("not_fetched", str(error))
    return path


def _download_pdf(link: str, path: Path, scratch: Path) -> None:
    trusted = os.environ.get(PRIVATE_HOSTS, "").lower().replace(",", " ").split()
    with replacing(path, scratch=scratch) as file:
        download(link, file, Settings.max_bytes, private_hosts=trusted)
        if not is_pdf(file):
            raise RequestError("its link does not lead to a PDF")
