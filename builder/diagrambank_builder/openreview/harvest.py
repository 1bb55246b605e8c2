"""OpenReview, as the commands use it."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Self

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.openreview.account import logged_in, read_account
from diagrambank_builder.openreview.api import Api
from diagrambank_builder.openreview.downloads import Downloads, Estimate, Outcome, estimate
from diagrambank_builder.openreview.listing import Lister, Listing
from diagrambank_builder.openreview.notes import Submission
from diagrambank_builder.openreview.shelf import Shelf, StandIns, find_stand_ins, sha1_of, stated_hash
from diagrambank_builder.openreview.venues import VenueYear
from diagrambank_builder.openreview.wire import Fault
from diagrambank_builder.progress import Progress, silent
from diagrambank_builder.store import Store

__all__ = ["Estimate", "Listing", "OpenReview", "Submission", "logged_in"]
_NO_PDF = Skip("no_pdf", "its note on OpenReview has no PDF")


class OpenReview:
    """Makes no request until one is needed. `note` and `progress` may be called from another thread."""

    def __init__(
        self, work: Path, note: Callable[[str], None] = lambda line: None, progress: Progress = silent
    ) -> None:
        store = Store(work)
        self._api = Api(read_account(), store, note, progress)
        self._lister, self._shelf = Lister(self._api, store), Shelf(store)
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

    def estimate(self, submissions: Sequence[Submission], have: Sequence[Path] = ()) -> Estimate:
        missing = self._missing(submissions)
        own = find_stand_ins(missing, have).certain if missing else {}
        return estimate(self._api, [paper for paper in missing if paper.version and paper.id not in own])

    def download(
        self, submissions: Sequence[Submission], have: Sequence[Path] = ()
    ) -> Generator[Outcome, None, None]:
        """Each paper once, with its PDF: first those at hand, then the others as they arrive."""
        papers = {paper.id: paper for paper in submissions}
        missing = self._missing(submissions)
        own = find_stand_ins(list(papers.values()), have if missing else ())
        at_hand: dict[str, Path | Skip] = {name: self._shelf.path(paper) for name, paper in papers.items()}
        for paper in missing:
            at_hand[paper.id] = own.certain.get(paper.id) or own.named.get(paper.id) or _NO_PDF
        needed = [paper for paper in missing if paper.version and paper.id not in own.certain]
        for paper in needed:
            del at_hand[paper.id]

        stop, arrivals = Event(), SimpleQueue[Outcome | BaseException]()
        self._stops.append(stop)

        def prefetch() -> None:
            try:
                for done, outcome in enumerate(self._fetch(needed, papers, own, stop), 1):
                    self._api.progress("download", done, len(needed))
                    arrivals.put(outcome)
            except BaseException as error:
                arrivals.put(error)

        # A daemon, so that Ctrl-C need not wait for a stalled request.
        Thread(target=prefetch, name="openreview", daemon=True).start()
        try:
            yield from ((papers[name], outcome) for name, outcome in at_hand.items())
            for _ in needed:
                if isinstance(arrival := arrivals.get(), BaseException):
                    raise arrival
                yield arrival
        finally:
            stop.set()

    def _missing(self, submissions: Sequence[Submission]) -> list[Submission]:
        return [paper for paper in {p.id: p for p in submissions}.values() if not self._shelf.has(paper)]

    def _fetch(
        self, needed: list[Submission], papers: Mapping[str, Submission], own: StandIns, stop: Event
    ) -> Iterator[Outcome]:
        downloads, left = Downloads(self._api, self._shelf, stop), {paper.id: paper for paper in needed}
        # A file with the right name and the wrong hash is another revision, if the hashes are SHA-1 at all.
        # One download tells.
        doubtful = [papers[name] for name in sorted(own.named) if stated_hash(papers[name])]
        if doubtful and not own.certain and doubtful[0].id in left:
            yield from downloads.fetch([left.pop(doubtful[0].id)])
        hashes_hold = bool(doubtful) and (bool(own.certain) or not self._belies_its_hash(doubtful[0]))
        named = [paper for paper in left.values() if paper.id in own.named]
        if stale := sum(hashes_hold and bool(stated_hash(paper)) for paper in named):
            self._api.note(f"{stale} of your PDFs are not OpenReview's current revision, which is fetched.")
        for paper in named:
            if not (hashes_hold and stated_hash(paper)):
                yield left.pop(paper.id), own.named[paper.id]
        yield from downloads.fetch(list(left.values()))

    def _belies_its_hash(self, paper: Submission) -> bool:
        if not self._shelf.has(paper):
            return False
        with self._shelf.path(paper).open("rb") as file:
            return sha1_of(file) != stated_hash(paper)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise self._api.explained(fault) from None
