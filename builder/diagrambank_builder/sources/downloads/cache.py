"""The downloaded PDFs, and how to tell a whole one."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import IO, cast

from diagrambank_builder.extract.model import Settings
from diagrambank_builder.sources.base import ListedPaper
from diagrambank_builder.store import Store, key_of
from diagrambank_common.files.atomic import replacing
from diagrambank_common.web.adapter import RequestError
from diagrambank_release.licensing.takedowns import file_safe

MAX_PDF_BYTES = Settings.max_bytes


class NotPdf(RequestError):
    reason = "not_a_pdf"


def sha1_of(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedReader, file), "sha1").hexdigest()


def sha1_at(path: Path) -> str:
    with path.open("rb") as file:
        return sha1_of(file)


def is_pdf(file: IO[bytes]) -> bool:
    file.seek(0)
    return b"%PDF-" in file.read(1024)


def has_end(file: IO[bytes]) -> bool:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
    return b"%%EOF" in file.read()


@dataclass(frozen=True)
class PdfCache:
    store: Store

    def path(self, paper: ListedPaper) -> Path:
        key = key_of(paper.id, paper.version)
        return self.store.folder / "cache" / "pdfs" / key[:2] / f"{file_safe(paper.id)}-{key[:12]}.pdf"

    def intact(self, paper: ListedPaper) -> bool:
        """Whether its PDF is here with the very bytes that arrived."""
        try:
            return self._checksum(paper).read_bytes() == sha1_at(self.path(paper)).encode()
        except FileNotFoundError:
            return False

    def put(self, paper: ListedPaper, file: IO[bytes]) -> Path:
        with replacing(self._checksum(paper), scratch=self.store.scratch) as out:
            out.write(sha1_of(file).encode())
        file.seek(0)
        with replacing(self.path(paper), scratch=self.store.scratch) as out:
            shutil.copyfileobj(file, out)
        self._failure(paper).unlink(missing_ok=True)
        return self.path(paper)

    def has_failed(self, paper: ListedPaper) -> bool:
        return self._failure(paper).exists()

    def mark_failed(self, paper: ListedPaper) -> None:
        self._failure(paper).parent.mkdir(parents=True, exist_ok=True)
        self._failure(paper).touch()

    def _failure(self, paper: ListedPaper) -> Path:
        return self.path(paper).with_suffix(".failed")

    def _checksum(self, paper: ListedPaper) -> Path:
        return self.path(paper).with_suffix(".sha1")
