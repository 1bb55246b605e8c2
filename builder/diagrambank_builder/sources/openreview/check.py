"""A quick check that OpenReview answers as this package expects."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.base import Finding
from diagrambank_builder.sources.downloads.cache import sha1_at
from diagrambank_builder.sources.openreview.client import OpenReview
from diagrambank_builder.sources.openreview.pdfs.hashes import stated_hash
from diagrambank_builder.sources.openreview.venues import VenueYear
from diagrambank_common.progress import Note

ONE_OF_EACH_KIND = ("ICLR:2023", "ICLR:2025", "TMLR:2025")
_ESSENTIAL = ("title", "abstract", "authors")
_OPTIONAL = ("tldr", "keywords", "areas", "scores", "bibtex", "license")


def check(editions: Sequence[VenueYear], note: Note) -> Iterator[Finding]:
    """List a few papers of each venue and fetch two PDFs. Nothing is kept."""
    with TemporaryDirectory() as work, OpenReview(Path(work), note) as openreview:
        for edition in editions:
            for ok, detail in _findings(openreview, edition):
                yield Finding(str(edition), ok, detail)


def _findings(openreview: OpenReview, edition: VenueYear) -> Iterator[tuple[bool, str]]:
    papers = openreview.sample(edition)
    yield bool(papers), f"accepted papers on the first page: {len(papers)}"
    if not papers:
        return
    lacking = [name for name in _ESSENTIAL + _OPTIONAL if not any(p.stated.get(name) for p in papers)]
    yield not set(lacking) & set(_ESSENTIAL), f"columns that none of them has: {', '.join(lacking) or 'none'}"
    for paper, pdf in openreview.download(papers[:2]):
        if isinstance(pdf, Skip):
            yield False, f"{paper.id}: {pdf.detail}"
        else:
            named = "is" if sha1_at(pdf) == stated_hash(paper) else "is not"
            yield True, f"{paper.id}: a PDF of {pdf.stat().st_size:,} bytes, which {named} named by its SHA-1"
