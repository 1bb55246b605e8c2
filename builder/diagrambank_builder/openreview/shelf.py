"""PDFs on disk: those that were downloaded, and the user's own."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from diagrambank_builder.extract.model import Settings
from diagrambank_builder.openreview.notes import Submission
from diagrambank_builder.papers import file_safe
from diagrambank_builder.pdfs import find_pdfs
from diagrambank_builder.store import Store, key_of
from diagrambank_release.files import replacing

MAX_PDF_BYTES = Settings.max_bytes


def is_hosted(paper: Submission) -> bool:
    """Whether OpenReview has the PDF itself, and not a link to it."""
    return re.match(r"/(?!/)|https?://(api2?\.|www\.)?openreview\.net/", paper.version or "") is not None


def stated_hash(paper: Submission) -> str | None:
    """OpenReview names a file by 40 hex digits. That they are its SHA-1 is used, but never relied on."""
    match = re.search(r"/([0-9a-f]{40})\.pdf$", paper.version or "")
    return match and match[1]


def sha1_of(file: IO[bytes]) -> str:
    file.seek(0)
    digest = hashlib.sha1(usedforsecurity=False)
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()


def is_pdf(file: IO[bytes]) -> bool:
    file.seek(0)
    return b"%PDF-" in file.read(1024)


def is_whole(file: IO[bytes], paper: Submission) -> bool:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
    return b"%%EOF" in file.read() or sha1_of(file) == stated_hash(paper)


def _holds_pdf(path: Path, paper: Submission) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return is_pdf(file) and is_whole(file, paper)


@dataclass(frozen=True)
class Shelf:
    store: Store

    def path(self, paper: Submission) -> Path:
        name = f"{file_safe(paper.id)}-{key_of(paper.id, paper.version)[:12]}.pdf"
        return self.store.folder / "cache" / "pdfs" / name

    def has(self, paper: Submission) -> bool:
        return _holds_pdf(self.path(paper), paper)

    def put(self, paper: Submission, file: IO[bytes]) -> Path:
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


@dataclass(frozen=True)
class StandIns:
    """The user's files, by paper id."""

    certain: dict[str, Path]
    named: dict[str, Path]
    """These carry the paper's id in their name, but may be an earlier revision."""


def find_stand_ins(papers: Sequence[Submission], have: Sequence[Path]) -> StandIns:
    by_hash: dict[str | None, Path] = {}
    by_name: dict[str | None, dict[str, Path]] = {}
    for path in (pdf.path for pdf in find_pdfs(have)):
        if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= MAX_PDF_BYTES:
            with path.open("rb") as file:
                digest = sha1_of(file)
            by_hash.setdefault(digest, path)
            by_name.setdefault(path.stem, {}).setdefault(digest, path)

    def called(paper: Submission, *names: str | None) -> Path | None:
        files = {digest: path for name in names for digest, path in by_name.get(name, {}).items()}
        whole = [path for path in files.values() if _holds_pdf(path, paper)]
        return whole[0] if len(whole) == 1 else None

    certain = {paper.id: by_hash[digest] for paper in papers if (digest := stated_hash(paper)) in by_hash}
    named = {
        paper.id: found
        for paper in papers
        if paper.id not in certain and (found := called(paper, stated_hash(paper), paper.id, *paper.aliases))
    }
    return StandIns(certain, named)
