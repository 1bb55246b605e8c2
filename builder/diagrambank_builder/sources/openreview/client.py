"""OpenReview, as the commands use it."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Self

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.downloads.ahead import run_ahead
from diagrambank_builder.sources.downloads.cache import PdfCache
from diagrambank_builder.sources.openreview.account import read_account
from diagrambank_builder.sources.openreview.api import Api
from diagrambank_builder.sources.openreview.listing import Lister, Listing
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.downloads import Downloads, Estimate, Outcome, estimate
from diagrambank_builder.sources.openreview.pdfs.local import LocalPdfs
from diagrambank_builder.sources.openreview.venues import VenueYear
from diagrambank_builder.store import Store
from diagrambank_common.progress import Note, Progress, quiet, silent
from diagrambank_common.web.adapter import RequestError

_NO_PDF = Skip("no_pdf", "its note on OpenReview has no PDF")


class OpenReview:
    """Makes no request until one is needed. `note` and `progress` may be called from another thread."""

    def __init__(self, work: Path, note: Note = quiet, progress: Progress = silent) -> None:
        store = Store(work)
        self._api = Api(read_account(), store, note, progress)
        self._lister, self._cache = Lister(self._api, store), PdfCache(store)
        self._stops: list[Event] = []

    def __enter__(self) -> Self:
        self._cache.store.scratch.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for stop in self._stops:
            stop.set()
        if not failure:
            self._lister.drop_pages()

    def papers(self, venue_years: Sequence[VenueYear], rejected: bool = False) -> Listing:
        with self._explained():
            return self._lister.papers(venue_years, rejected)

    def lookup(self, ids: Mapping[str, tuple[str, int] | None]) -> dict[str, Submission]:
        """The current notes of these papers, given each one's venue and year if known. Some may be gone."""
        with self._explained():
            return self._lister.lookup(ids)

    def sample(self, venue_year: VenueYear) -> list[Submission]:
        """Some accepted papers, for one small request."""
        with self._explained():
            return self._lister.sample(venue_year)

    def estimate(self, submissions: Sequence[Submission], have: Sequence[Path] = ()) -> Estimate:
        """Makes no request."""
        papers = list({paper.id: paper for paper in submissions}.values())
        available = self._available(papers, LocalPdfs(papers, have))
        return estimate(self._api, (paper for paper in papers if paper.id not in available))

    def download(
        self, submissions: Sequence[Submission], have: Sequence[Path] = ()
    ) -> Generator[Outcome, None, None]:
        """Each paper once, with its PDF: first those on disk, then the others as they arrive."""
        papers = list({paper.id: paper for paper in submissions}.values())
        stop, local = Event(), LocalPdfs(papers, have)
        self._stops.append(stop)
        available = self._available(papers, local)
        needed = [paper for paper in papers if paper.id not in available]
        if stale := sum(paper.id in local.outdated for paper in needed):
            self._api.note(f"Downloading {stale} PDFs anew, as your copies are not the current revisions.")
        at_hand = ((paper, available[paper.id]) for paper in papers if paper.id in available)
        downloads = Downloads(self._api, self._cache, stop).fetch(needed)
        yield from run_ahead(at_hand, downloads, len(needed), stop, self._api.progress)

    def _available(self, papers: Sequence[Submission], local: LocalPdfs) -> dict[str, Path | Skip]:
        return {
            **{paper.id: _NO_PDF for paper in papers if not paper.version},
            **local.current,
            **{paper.id: self._cache.path(paper) for paper in papers if self._cache.intact(paper)},
        }

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RequestError as error:
            raise self._api.explained(error) from None
