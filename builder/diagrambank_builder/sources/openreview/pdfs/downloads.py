"""Fetch PDFs onto the shelf, in as few requests as the API allows."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import IO, Any
from zipfile import is_zipfile

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.openreview.api import Api, Job, clock
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.batches import unpack
from diagrambank_builder.sources.openreview.pdfs.cache import (
    MAX_PDF_BYTES,
    PdfCache,
    is_hosted,
    is_pdf,
    is_whole,
    sha1_of,
    stated_hash,
)
from diagrambank_common.web.adapter import (
    RequestError,
    RequestRefused,
    ResponseTooLarge,
    RetryableError,
    Sink,
    UnexpectedHtml,
)

Outcome = tuple[Submission, Path | Skip]
BATCH = 50
_MAX_BATCH_BYTES = 4_000_000_000
_ROUTES = {1: "pdf", 2: "attachment"}
# This many failures in a row are the server's and no paper's. Halving a batch down to one takes seven.
_PATIENCE = {UnexpectedHtml.reason: 2, RetryableError.reason: 8, RequestRefused.reason: 20}


@dataclass(frozen=True)
class Estimate:
    downloads: int
    requests: int
    seconds: float
    """The waiting that the quota implies. The transfers come on top."""

    def __str__(self) -> str:
        waiting = f", with about {clock(self.seconds)} of waiting for the quota" if self.seconds else ""
        return f"PDFs to download: {self.downloads:,}. Requests: {self.requests:,}{waiting}."


class NotPdf(RequestError):
    reason = "not_a_pdf"


def estimate(api: Api, papers: Iterable[Submission], batch: int = BATCH) -> Estimate:
    runs = Counter(map(_run, papers))
    requests: Counter[int] = Counter()
    for (generation, *_), count in runs.items():
        requests[generation] += math.ceil(count / (batch if generation == 2 else 1))
    seconds = sum(api.quotas.of(api.url(g, route)).seconds_for(requests[g]) for g, route in _ROUTES.items())
    return Estimate(runs.total(), requests.total(), seconds)


def _run(paper: Submission) -> tuple[int, str]:
    """The API that serves it (0 for another site), and its venue, within which papers' numbers are unique."""
    return paper.api if is_hosted(paper) else 0, f"{paper.stated.get('venue')} {paper.stated.get('year')}"


class Downloads:
    def __init__(self, api: Api, shelf: PdfCache, stop: Event) -> None:
        self._api, self._shelf = api, shelf
        self._job = Job(stop, lambda: str(estimate(api, self._left.values(), self._size)))
        self._left: dict[str, Submission] = {}
        self._size = BATCH
        self._batches_work = False
        self._hashes_hold: bool | None = None
        self._failures: Counter[str] = Counter()

    def fetch(self, papers: Sequence[Submission]) -> Iterator[Outcome]:
        # Those that failed before go last, or a few that always fail could end every run early.
        def order(paper: Submission) -> tuple[bool, int, str]:
            generation, venue = _run(paper)
            return self._shelf.has_failed(paper), -generation, venue

        self._left = {paper.id: paper for paper in papers}
        runs = deque(list(run) for _, run in groupby(sorted(papers, key=order), order))
        while runs and not any(self._failures[reason] >= most for reason, most in _PATIENCE.items()):
            run = runs.popleft()
            size = self._size if _run(run[0])[0] == 2 else 1
            batch, rest = run[:size], run[size:]
            outcomes, again = self._try(batch)
            runs.extendleft(filter(None, [rest, *reversed(again)]))
            for paper, outcome in outcomes:
                del self._left[paper.id]
                if isinstance(outcome, Skip):
                    self._shelf.mark_failed(paper)
                yield paper, outcome
        if self._left:
            self._api.note("OpenReview keeps failing, so downloads have stopped: run this again later.")
            untried = Skip(RequestError.reason, "OpenReview kept failing: run this again later")
            yield from ((paper, untried) for paper in self._left.values())

    def _try(self, batch: list[Submission]) -> tuple[list[Outcome], list[list[Submission]]]:
        """What one request settles, and the smaller batches to ask for next."""
        try:
            with TemporaryFile(dir=self._shelf.store.scratch) as file:
                got = self._get_many(batch, file) if len(batch) > 1 else [self._get_one(batch[0], file)]
        except RequestError as fault:
            self._failures[fault.reason] += is_hosted(batch[0])
            if isinstance(fault, ResponseTooLarge) or (
                isinstance(fault, RequestRefused) and fault.status in (400, 414)
            ):
                self._size = len(batch) // 2 or BATCH  # if one paper fails so too, the size was not to blame
            if len(batch) == 1 or isinstance(fault, UnexpectedHtml):
                return [(paper, _skip(paper, fault)) for paper in batch], []
            return [], [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        self._failures.clear()
        if got:
            self._batches_work |= len(batch) > 1
            settled = {paper.id for paper, _ in got}
            return got, [[paper for paper in batch if paper.id not in settled]]
        if not self._batches_work:
            self._api.note("OpenReview's batches cannot be matched to papers, so PDFs come one by one.")
            self._size = 1
        return [], [[paper] for paper in batch]

    def _get_one(self, paper: Submission, file: IO[bytes]) -> Outcome:
        earlier: set[str] = set()

        def check() -> None:
            if not is_pdf(file):
                raise (
                    NotPdf("the answer has no PDF header")
                    if file.tell()
                    else RetryableError("the answer was empty")
                )
            if not is_whole(file, paper):
                raise RetryableError("the PDF was cut short")
            if not self._is_sound(paper, sha1 := sha1_of(file), confirmed=sha1 in earlier):
                earlier.add(sha1)
                raise RetryableError("the PDF was damaged on its way")

        def ask(client: Any) -> None:
            if paper.api == 1:
                client.get_pdf(paper.id)
            else:
                client.get_attachment("pdf", id=paper.id)
            check()

        sink = Sink(file, MAX_PDF_BYTES)
        if is_hosted(paper):
            self._api.call(paper.api, _ROUTES[paper.api], ask, self._job, sink)
        else:
            self._api.fetch_foreign(paper.version or "", self._job, sink)
            check()
        return paper, self._shelf.put(paper, file)

    def _get_many(self, batch: list[Submission], file: IO[bytes]) -> list[Outcome]:
        def ask(client: Any) -> None:
            client.get_attachment("pdf", ids=[paper.id for paper in batch])
            file.seek(0)
            if file.read(2) in (b"PK", b"") and not is_zipfile(file):
                raise RetryableError("the zip was cut short")

        self._api.call(2, _ROUTES[2], ask, self._job, Sink(file, _MAX_BATCH_BYTES))
        members = unpack(file, batch, self._shelf.store.scratch)
        return [
            (paper, self._shelf.put(paper, pdf))
            for paper, pdf in members
            if self._is_sound(paper, sha1_of(pdf), confirmed=not self._hashes_hold)  # by the zip's checksums
        ]

    def _is_sound(self, paper: Submission, sha1: str, confirmed: bool) -> bool:
        """Bytes that lack the stated hash need confirming, until those hashes prove not to be SHA-1."""
        if not (is_hosted(paper) and stated_hash(paper)):
            return True
        matches = sha1 == stated_hash(paper)
        if matches or confirmed:
            self._hashes_hold = self._hashes_hold or matches
        return matches or confirmed or self._hashes_hold is False


def _skip(paper: Submission, fault: RequestError) -> Skip:
    if is_hosted(paper):
        return Skip(fault.reason, f"OpenReview did not give its PDF ({fault})")
    reason = NotPdf.reason if isinstance(fault, UnexpectedHtml) else fault.reason
    return Skip(reason, f"the site that it links to did not give its PDF ({fault})")
