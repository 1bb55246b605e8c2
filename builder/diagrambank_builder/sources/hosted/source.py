"""A source whose lists and PDFs anyone may download."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, ClassVar, TypeVar

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.base import Estimate, ListedPaper, Source
from diagrambank_builder.sources.downloads.ahead import run_ahead
from diagrambank_builder.sources.downloads.cache import MAX_PDF_BYTES, NotPdf, PdfCache, has_end, is_pdf
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.files.pdfs import find_pdfs
from diagrambank_common.web.adapter import RequestError, RequestRefused, RetryableError
from diagrambank_common.web.service import AccessDenied, Service
from diagrambank_release.licensing.takedowns import file_safe

T = TypeVar("T")
_USUAL_BYTES = 1_200_000  # the mean of the benchmark's papers
_BAD_COPIES = 3
# So many failures in a row are the service's and no paper's: of the kinds that an outage gives, and of any.
_OUTAGE, _FAILURES = 5, 50


@dataclass(frozen=True)
class HostedPaper(ListedPaper):
    url: str = ""
    """Of its PDF."""
    size: int | None = None


Outcome = tuple[HostedPaper, Path | Skip]


class WrongFile(RequestError):
    reason = "wrong_checksum"


class HostedSource(Source):
    variable: ClassVar[str]
    """The environment variable that names a mirror."""
    pace: ClassVar[float] = 0.5
    """Seconds from one answer to the next request."""

    @cached_property
    def service(self) -> Service:
        service = Service(self.platform, self.variable, self.pace, self.context.note, self.context.patient)
        self.callback(service.close)
        return service

    @classmethod
    def hosts(cls, paper: Mapping[str, Any]) -> bool:
        """A row of `papers.csv` may name the platform too, but not the version."""
        return super().hosts(paper) and paper["source"] == cls.platform.lower()

    @abstractmethod
    def look_up(self, released: Sequence[dict[str, Any]]) -> dict[str, HostedPaper]: ...

    def matches_checksum(self, paper: HostedPaper, file: IO[bytes]) -> bool | None:
        """None if there is no checksum."""
        return None

    def file_stem(self, paper: HostedPaper) -> str:
        """The name by which --pdfs knows a copy of just this version."""
        return paper.id

    def read(self, url: str, parse: Callable[[bytes], T]) -> T | None:
        """A list, or None if there is none. Any other fault ends the build, which would lack papers."""
        try:
            return self.service.read(url, parse)
        except RequestError as error:
            if isinstance(error, RequestRefused) and error.status == 404:
                return None
            raise self.stopped(error, url) from None

    def stopped(self, error: Exception, url: str) -> UserError:
        cause = "refuses us" if isinstance(error, AccessDenied) else "could not be read"
        mend = f"check {self.variable}, and " if self.service.mirror else ""
        return UserError(
            f"{self.platform} {cause} at {url} ({error}), so nothing was changed: "
            f"{mend}run this again later to resume"
        )

    def estimate(self, papers: Sequence[HostedPaper]) -> Estimate:
        needed = [paper for paper in papers if not self._at_hand(paper)]
        size = sum(paper.size or _USUAL_BYTES for paper in needed)
        return Estimate(len(needed), size, len(needed) * self.service.pace)

    def fetch(self, papers: Sequence[HostedPaper]) -> Generator[Outcome, None, None]:
        at_hand = {paper.id: (paper, path) for paper in papers if (path := self._at_hand(paper))}
        needed = [paper for paper in papers if paper.id not in at_hand]
        stop, progress = self.service.stop, self.context.progress
        return run_ahead(at_hand.values(), self._downloads(needed), len(needed), stop, progress)

    @cached_property
    def _cache(self) -> PdfCache:
        return PdfCache(Store(self.context.work))

    @cached_property
    def _own(self) -> dict[str, Path]:
        return {file_safe(pdf.path.stem): pdf.path for pdf in find_pdfs(self.context.own_pdfs)}

    def _at_hand(self, paper: HostedPaper) -> Path | None:
        if (path := self._own.get(file_safe(self.file_stem(paper)))) and path.is_file():
            with path.open("rb") as file:
                if not self._fault(paper, file):
                    return path
        return self._cache.path(paper) if self._cache.intact(paper) else None

    def _downloads(self, papers: Sequence[HostedPaper]) -> Iterator[Outcome]:
        # Those that failed before go last, or a few that always fail would end every run.
        failed = {paper.id for paper in papers if self._cache.has_failed(paper)}
        in_a_row: list[bool] = []
        ending = None
        for paper in sorted(papers, key=lambda paper: paper.id in failed):
            try:
                outcome: Path | Skip = ending or self._download(paper)
                in_a_row.clear()
            except RequestError as error:
                self._cache.mark_failed(paper)
                outcome = Skip(error.reason, f"{self.platform} did not give its PDF ({error})")
                in_a_row.append(isinstance(error, RetryableError | NotPdf))
                if isinstance(error, AccessDenied) or sum(in_a_row) >= _OUTAGE or len(in_a_row) >= _FAILURES:
                    if paper.id not in failed:
                        raise self.stopped(error, paper.url) from None
                    ending = Skip(RequestError.reason, f"{self.platform} kept failing: run this again later")
            yield paper, outcome

    def _download(self, paper: HostedPaper) -> Path:
        copies = count(1)

        def check() -> None:
            if fault := self._fault(paper, file):
                raise (
                    fault
                    if next(copies) == _BAD_COPIES or not self.context.patient
                    else RetryableError(fault)
                )

        self._cache.store.scratch.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=self._cache.store.scratch) as file:
            self.service.fetch(paper.url, file, MAX_PDF_BYTES, check)
            return self._cache.put(paper, file)

    def _fault(self, paper: HostedPaper, file: IO[bytes]) -> RequestError | None:
        if not is_pdf(file):
            return NotPdf("the answer has no PDF header")
        if matches := self.matches_checksum(paper, file):
            return None
        if not has_end(file):
            return RetryableError("the PDF was cut short")
        return None if matches is None else WrongFile("the file does not have the checksum that is stated")
