"""The downloaded PDFs, and how to tell a whole one."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import IO, cast

from diagrambank_builder.extract.model import Settings
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.store import Store, key_of
from diagrambank_common.files.atomic import replacing
from diagrambank_release.licensing.takedowns import file_safe

MAX_PDF_BYTES = Settings.max_bytes


def is_hosted(paper: Submission) -> bool:
    """Whether OpenReview has the PDF itself, and not a link to it."""
    return re.match(r"/(?!/)|https?://(api2?\.|www\.)?openreview\.net/", paper.version or "") is not None


def stated_hash(paper: Submission) -> str | None:
    """OpenReview names a file by 40 hex digits. If they are not its SHA-1, downloads only take longer."""
    match = re.search(r"/([0-9a-f]{40})\.pdf$", paper.version or "")
    return match and match[1]


def sha1_of(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedReader, file), "sha1").hexdigest()


def sha1_at(path: Path) -> str:
    with path.open("rb") as file:
        return sha1_of(file)


def is_pdf(file: IO[bytes]) -> bool:
    file.seek(0)
    return b"%PDF-" in file.read(1024)


def is_whole(file: IO[bytes], paper: Submission) -> bool:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
    return b"%%EOF" in file.read() or sha1_of(file) == stated_hash(paper)


def holds_pdf(path: Path, paper: Submission) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return is_pdf(file) and is_whole(file, paper)


@dataclass(frozen=True)
class PdfCache:
    store: Store

    def path(self, paper: Submission) -> Path:
        key = key_of(paper.id, paper.version)
        return self.store.folder / "cache" / "pdfs" / key[:2] / f"{file_safe(paper.id)}-{key[:12]}.pdf"

    def intact(self, paper: Submission) -> bool:
        """Whether its PDF is here with the very bytes that arrived."""
        try:
            return self._checksum(paper).read_bytes() == sha1_at(self.path(paper)).encode()
        except FileNotFoundError:
            return False

    def put(self, paper: Submission, file: IO[bytes]) -> Path:
        with replacing(self._checksum(paper), scratch=self.store.scratch) as out:
            out.write(sha1_of(file).encode())
        file.seek(0)
        with replacing(self.path(paper), scratch=self.store.scratch) as out:
            shutil.copyfileobj(file, out)
        self._failure(paper).unlink(missing_ok=True)
        return self.path(paper)

    def has_failed(self, paper: Submission) -> bool:
        return self._failure(paper).exists()

    def mark_failed(self, paper: Submission) -> None:
        self._failure(paper).parent.mkdir(parents=True, exist_ok=True)
        self._failure(paper).touch()

    def _failure(self, paper: Submission) -> Path:
        return self.path(paper).with_suffix(".failed")

    def _checksum(self, paper: Submission) -> Path:
        return self.path(paper).with_suffix(".sha1")
