"""Tell which paper each file of a batch is. The zip's names, order and sizes are not taken on trust."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from diagrambank_builder.openreview.notes import Submission
from diagrambank_builder.openreview.shelf import MAX_PDF_BYTES, is_pdf, is_whole, sha1_of, stated_hash

_DAMAGE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError, zlib.error)


def unpack(
    answer: IO[bytes], batch: Sequence[Submission], scratch: Path
) -> Iterator[tuple[Submission, IO[bytes]]]:
    """The whole PDFs that are surely those of a paper in the batch."""
    with ExitStack() as stack:
        members = []
        try:
            archive = stack.enter_context(ZipFile(answer))
        except _DAMAGE:
            return
        for member in [member for member in archive.infolist() if not member.is_dir()][: 2 * len(batch)]:
            file = stack.enter_context(TemporaryFile(dir=scratch))
            if _copied(archive, member, file) and is_pdf(file):
                members.append((file, sha1_of(file), _named(member.filename, batch)))
        by_hash = {digest: file for file, digest, _ in members}
        if any(stated_hash(paper) in by_hash for paper in batch):
            yield from ((paper, by_hash[h]) for paper in batch if (h := stated_hash(paper)) in by_hash and h)
            return
        # One name that fits no paper, or two, means that the names are not what they seem.
        names = [paper and paper.id for _, _, paper in members]
        if all(names) and len(set(names)) == len(names):
            yield from ((paper, file) for file, _, paper in members if paper and is_whole(file, paper))


def _copied(archive: ZipFile, member: ZipInfo, file: IO[bytes]) -> bool:
    if member.file_size > MAX_PDF_BYTES:  # zipfile gives no more than the stated size
        return False
    try:
        with archive.open(member) as source:
            while chunk := source.read(2**20):
                file.write(chunk)
    except _DAMAGE:
        return False
    return True


def _named(name: str, batch: Sequence[Submission]) -> Submission | None:
    fitting = [paper for paper in batch if paper.id in name or (stated_hash(paper) or paper.id) in name]
    number = re.match(r"(\d{1,9})_", name.rpartition("/")[2])
    # Numbers that merely count the files can't be told from those of the venue's first papers.
    if not fitting and number and max(paper.number or 0 for paper in batch) > len(batch):
        fitting = [paper for paper in batch if paper.number == int(number[1])]
    return fitting[0] if len(fitting) == 1 else None
