"""OpenReview, as the commands use it."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Self

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.openreview.account import logged_in, read_account
from diagrambank_builder.sources.openreview.api import Api
from diagrambank_builder.sources.openreview.listing import Lister, Listing
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.cache import PdfCache
from diagrambank_builder.sources.openreview.pdfs.downloads import Downloads, Estimate, Outcome, estimate
from diagrambank_builder.sources.openreview.pdfs.local import LocalPdfs
from diagrambank_builder.sources.openreview.venues import VenueYear
from diagrambank_builder.store import Store
from diagrambank_common.progress import Progress, silent
from diagrambank_common.web.adapter import RequestError

__all__ = ["Estimate", "Listing", "OpenReview", "Submission", "logged_in"]
_NO_PDF = Skip("no_pdf", "its note on OpenReview has no PDF")


class OpenReview:
    """Makes no request until one is needed. `note` and `progress` may be called from another thread."""

    def __init__(
        self, work: Path, note: Callable[[str], None] = lambda line: None, progress: Progress = silent
    ) -> None:
        store = Store(work)
        self._api = Api(read_account(), store, note, progress)
        self._lister, self._shelf = Lister(self._api, store), PdfCache(store)
        self._stops: list[Event] = []

    def __enter__(self) -> Self:
        self._shelf.store.scratch.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for stop in self._stops:
            stop.set()
        if not failure:
            self._lister.forget()

    def papers(self, venue_years: Sequence[VenueYear], rejected: bool = False) -> Listing:
        with self._explained():
            return self._lister.papers(venue_years, rejected)

    def lookup(self, ids: Mapping[str, tuple[str, int] | None]) -> dict[str, Submission]:
        """The current notes of these papers, given each one's venue and year if known. Some may be gone."""
        with self._explained():
            return self._lister.lookup(ids)

    def sample(self, place: VenueYear) -> list[Submission]:
        """Some accepted papers, for one small request."""
        with self._explained():
            return self._lister.sample(place)

    def estimate(self, submissions: Sequence[Submission], have: Sequence[Path] = ()) -> Estimate:
        """Makes no request."""
        papers = list({paper.id: paper for paper in submissions}.values())
        at_hand = self._at_hand(papers, LocalPdfs(papers, have))
        return estimate(self._api, (paper for paper in papers if paper.id not in at_hand))

    def download(
        self, submissions: Sequence[Submission], have: Sequence[Path] = ()
    ) -> Generator[Outcome, None, None]:
        """Each paper once, with its PDF: first those at hand, then the others as they arrive."""
        papers = list({paper.id: paper for paper in submissions}.values())
        stop, own = Event(), LocalPdfs(papers, have)
        self._stops.append(stop)
        downloads, tried = Downloads(self._api, self._shelf, stop), {}
        if own.doubtful and self._hashes_hold(papers, own) is None:
            probe = next(paper for paper in papers if paper.id in own.doubtful)
            tried = {paper.id: outcome for paper, outcome in downloads.fetch([probe])}
        at_hand = tried | self._at_hand(papers, own)
        needed = [paper for paper in papers if paper.id not in at_hand]
        if stale := sum(paper.id in own.doubtful for paper in needed):
            self._api.note(f"Downloading {stale} PDFs anew, as your copies are not the current revisions.")
        try:
            arrivals = self._prefetched(downloads.fetch(needed), len(needed))
            yield from ((paper, at_hand[paper.id]) for paper in papers if paper.id in at_hand)
            for _ in needed:
                if isinstance(arrival := arrivals.get(), BaseException):
                    raise arrival
                yield arrival
        finally:
            stop.set()

    def _at_hand(self, papers: Sequence[Submission], own: LocalPdfs) -> dict[str, Path | Skip]:
        # If the stated hashes turn out not to be SHA-1, a file's name is all that there is to go by.
        by_name = own.doubtful if own.doubtful and self._hashes_hold(papers, own) is False else {}
        return {
            **{paper.id: _NO_PDF for paper in papers if not paper.version},
            **by_name,
            **own.certain,
            **self._shelf.intact(papers),
        }

    def _hashes_hold(self, papers: Sequence[Submission], own: LocalPdfs) -> bool | None:
        return own.prove_hashes or self._shelf.hashes_hold(papers)

    def _prefetched(self, outcomes: Iterator[Outcome], total: int) -> SimpleQueue[Outcome | BaseException]:
        arrivals = SimpleQueue[Outcome | BaseException]()

        def run() -> None:
            try:
                for done, outcome in enumerate(outcomes, 1):
                    self._api.progress("download", done, total)
                    arrivals.put(outcome)
            except BaseException as error:
                arrivals.put(error)

        # A daemon, so that Ctrl-C need not wait for a stalled request.
        Thread(target=run, name="openreview", daemon=True).start()
        return arrivals

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RequestError as fault:
            raise self._api.explained(fault) from None
