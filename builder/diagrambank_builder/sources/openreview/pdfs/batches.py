"""Tell which paper each file of a batch is. The zip's names, order and sizes are not taken on trust."""

import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile

from diagrambank_builder.sources.downloads.cache import MAX_PDF_BYTES, is_pdf, sha1_of
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.hashes import stated_hash

_DAMAGE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError, zlib.error)


def unpack(
    answer: IO[bytes], batch: Sequence[Submission], scratch: Path
) -> Iterator[tuple[Submission, IO[bytes]]]:
    """The PDFs that have the hash of a paper in the batch. Each file is open until the next is asked for."""
    unmatched = list(batch)
    with suppress(*_DAMAGE), ZipFile(answer) as archive:
        # zipfile gives no more than a member's stated size.
        members = [member for member in archive.infolist() if 0 < member.file_size <= MAX_PDF_BYTES]
        for member in members[: 2 * len(batch)]:
            with suppress(*_DAMAGE), archive.open(member) as source, TemporaryFile(dir=scratch) as file:
                shutil.copyfileobj(source, file)
                sha1 = sha1_of(file)
                for paper in [paper for paper in unmatched if stated_hash(paper) == sha1 and is_pdf(file)]:
                    unmatched.remove(paper)
                    yield paper, file
