"""Tell which paper each file of a batch is. The zip's names, order and sizes are not taken on trust."""

import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from more_itertools import all_unique

from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.cache import (
    MAX_PDF_BYTES,
    is_pdf,
    is_whole,
    sha1_of,
    stated_hash,
)

_Members = Sequence[tuple[str, IO[bytes]]]
_Matches = list[tuple[Submission, IO[bytes]]]
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError, zlib.error)


def unpack(
    answer: IO[bytes], batch: Sequence[Submission], scratch: Path
) -> Iterator[tuple[Submission, IO[bytes]]]:
    """The whole PDFs that are surely those of a paper in the batch."""
    try:
        archive = ZipFile(answer)
    except _DAMAGE:
        return
    with archive, ExitStack() as stack:
        pdfs = []
        for member in [member for member in archive.infolist() if not member.is_dir()][: 2 * len(batch)]:
            file = stack.enter_context(TemporaryFile(dir=scratch))
            if _copied(archive, member, file) and is_pdf(file):
                pdfs.append((member.filename, file))
        yield from _by_hash(pdfs, batch) or _by_name(pdfs, batch)


def _by_hash(pdfs: _Members, batch: Sequence[Submission]) -> _Matches:
    files: dict[str | None, IO[bytes]] = {sha1_of(file): file for _, file in pdfs}
    return [(paper, files[stated_hash(paper)]) for paper in batch if stated_hash(paper) in files]


def _by_name(pdfs: _Members, batch: Sequence[Submission]) -> _Matches:
    # Numbers that merely count the files can't be told from those of the venue's first papers.
    numbered = any((_number(name) or 0) > len(batch) for name, _ in pdfs)
    matches = []
    for name, file in pdfs:
        fitting = [paper for paper in batch if paper.id in name or (stated_hash(paper) or paper.id) in name]
        if not fitting and numbered:
            fitting = [paper for paper in batch if paper.number and paper.number == _number(name)]
        if len(fitting) != 1:
            return []  # the names are not what they seem
        matches.append((fitting[0], file))
    if not all_unique(paper.id for paper, _ in matches):
        return []
    return [(paper, file) for paper, file in matches if is_whole(file, paper)]


def _number(name: str) -> int | None:
    match = re.match(r"(\d{1,9})_", name.rpartition("/")[2])
    return int(match[1]) if match else None


def _copied(archive: ZipFile, member: ZipInfo, file: IO[bytes]) -> bool:
    if member.file_size > MAX_PDF_BYTES:  # zipfile gives no more than the stated size
        return False
    try:
        with archive.open(member) as source:
            shutil.copyfileobj(source, file)
    except _DAMAGE:
        return False
    return True
