"""Fetch PDFs into the cache, in as few requests as the API allows."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import IO, Any
from zipfile import is_zipfile

from more_itertools import chunked

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.downloads.cache import MAX_PDF_BYTES, NotPdf, PdfCache, is_pdf, sha1_of
from diagrambank_builder.sources.openreview.api import Api, CallContext
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.batches import unpack
from diagrambank_builder.sources.openreview.pdfs.hashes import is_hosted, is_whole, stated_hash
from diagrambank_common.progress import duration
from diagrambank_common.web.adapter import RequestError, RequestRefused, RetryableError, Sink, UnexpectedHtml
from diagrambank_common.web.download import download

Outcome = tuple[Submission, Path | Skip]
_BATCH_SIZES = {0: 1, 1: 1, 2: 50}  # by `_generation`
_MAX_BATCH_BYTES = 4_000_000_000
_ROUTES = {1: "pdf", 2: "attachment"}
# This many failures in a row are the server's and no paper's. Halving a batch down to one takes seven.
_MAX_FAILURES = {UnexpectedHtml.reason: 2, RetryableError.reason: 8, RequestRefused.reason: 20}


@dataclass(frozen=True)
class Estimate:
    downloads: int
    requests: int
    seconds: float
    """The waiting that the quota implies. The transfers come on top."""

    def __str__(self) -> str:
        waiting = f", with about {duration(self.seconds)} of waiting for the quota" if self.seconds else ""
        return f"PDFs to download: {self.downloads:,}. Requests: {self.requests:,}{waiting}."


def estimate(api: Api, papers: Iterable[Submission]) -> Estimate:
    counts = Counter(map(_generation, papers))
    requests = Counter({g: math.ceil(count / _BATCH_SIZES[g]) for g, count in counts.items()})
    seconds = sum(api.quotas.of(api.url(g, route)).seconds_for(requests[g]) for g, route in _ROUTES.items())
    return Estimate(counts.total(), requests.total(), seconds)


def _generation(paper: Submission) -> int:
    """Of the API that serves its PDF, or 0 if that is on another site."""
    return paper.api if is_hosted(paper) else 0


class Downloads:
    def __init__(self, api: Api, cache: PdfCache, stop: Event) -> None:
        self._api, self._cache = api, cache
        self._context = CallContext(stop, lambda: str(estimate(api, self._left.values())))
        self._left: dict[str, Submission] = {}
        self._failures: Counter[str] = Counter()

    def fetch(self, papers: Sequence[Submission]) -> Iterator[Outcome]:
        # Those that failed before go last, or a few that always fail could end every run early.
        def order(paper: Submission) -> tuple[bool, int]:
            return self._cache.has_failed(paper), -_generation(paper)

        self._left = {paper.id: paper for paper in papers}
        batches = deque(
            batch
            for (_, rank), group in groupby(sorted(papers, key=order), order)
            for batch in chunked(group, _BATCH_SIZES[-rank])
        )
        while batches and not any(self._failures[reason] >= most for reason, most in _MAX_FAILURES.items()):
            outcomes, again = self._try(batches.popleft())
            batches.extendleft(reversed(again))
            for paper, outcome in outcomes:
                del self._left[paper.id]
                if isinstance(outcome, Skip):
                    self._cache.mark_failed(paper)
                yield paper, outcome
        if self._left:
            self._api.note("OpenReview keeps failing, so downloads have stopped: run this again later.")
            untried = Skip(RequestError.reason, "OpenReview kept failing: run this again later")
            yield from ((paper, untried) for paper in self._left.values())

    def _try(self, batch: list[Submission]) -> tuple[list[Outcome], list[list[Submission]]]:
        """The outcomes of one request, and the smaller batches to ask for next."""
        try:
            with TemporaryFile(dir=self._cache.store.scratch) as file:
                got = self._get_many(batch, file) if len(batch) > 1 else [self._get_one(batch[0], file)]
        except RequestError as error:
            self._failures[error.reason] += is_hosted(batch[0])
            if len(batch) == 1 or isinstance(error, UnexpectedHtml):
                return [(paper, _skip(paper, error)) for paper in batch], []
            return [], [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        self._failures.clear()
        if not got:
            self._api.note("No file in a batch has the hash that its note states, so they come one by one.")
        arrived = {paper.id for paper, _ in got}
        return got, [[paper] for paper in batch if paper.id not in arrived]

    def _get_one(self, paper: Submission, file: IO[bytes]) -> Outcome:
        expected = {stated_hash(paper) if is_hosted(paper) else None}

        def check() -> None:
            if not is_pdf(file):
                if not file.tell():
                    raise RetryableError("the answer was empty")
                raise NotPdf("the answer has no PDF header")
            if not is_whole(file, paper):
                raise RetryableError("the PDF was cut short")
            if None not in expected and (sha1 := sha1_of(file)) not in expected:
                expected.add(sha1)  # the same bytes twice are no accident
                raise RetryableError("the PDF was damaged on its way")

        def ask(client: Any) -> None:
            if paper.api == 1:
                client.get_pdf(paper.id)
            else:
                client.get_attachment("pdf", id=paper.id)
            check()

        account, stop = self._api.account, self._context.stop
        if is_hosted(paper):
            sink = Sink(file, MAX_PDF_BYTES)
            self._api.call(paper.api, _ROUTES[paper.api], ask, replace(self._context, sink=sink))
        else:
            download(paper.version or "", file, MAX_PDF_BYTES, account.timeout, account.private_hosts, stop)
            check()
        return paper, self._cache.put(paper, file)

    def _get_many(self, batch: list[Submission], file: IO[bytes]) -> list[Outcome]:
        def ask(client: Any) -> None:
            client.get_attachment("pdf", ids=[paper.id for paper in batch])
            file.seek(0)
            if file.read(2) in (b"PK", b"") and not is_zipfile(file):
                raise RetryableError("the zip was cut short")

        self._api.call(2, _ROUTES[2], ask, replace(self._context, sink=Sink(file, _MAX_BATCH_BYTES)))
        members = unpack(file, batch, self._cache.store.scratch)
        return [(paper, self._cache.put(paper, pdf)) for paper, pdf in members]


def _skip(paper: Submission, error: RequestError) -> Skip:
    if is_hosted(paper):
        return Skip(error.reason, f"OpenReview did not give its PDF ({error})")
    reason = NotPdf.reason if isinstance(error, UnexpectedHtml) else error.reason
    return Skip(reason, f"the site that it links to did not give its PDF ({error})")
