"""What a note says of its PDF."""

import re
from pathlib import Path
from typing import IO

from diagrambank_builder.sources.downloads.cache import has_end, is_pdf, sha1_of
from diagrambank_builder.sources.openreview.notes import Submission


def is_hosted(paper: Submission) -> bool:
    """Whether OpenReview has the PDF itself, and not a link to it."""
    return re.match(r"/(?!/)|https?://(api2?\.|www\.)?openreview\.net/", paper.version or "") is not None


def stated_hash(paper: Submission) -> str | None:
    """OpenReview names a file by 40 hex digits. If they are not its SHA-1, downloads only take longer."""
    match = re.search(r"/([0-9a-f]{40})\.pdf$", paper.version or "")
    return match and match[1]


def is_whole(file: IO[bytes], paper: Submission) -> bool:
    return has_end(file) or sha1_of(file) == stated_hash(paper)


def holds_pdf(path: Path, paper: Submission) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return is_pdf(file) and is_whole(file, paper)
