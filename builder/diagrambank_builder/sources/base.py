"""What a source of papers is, and what it gives a build."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from diagrambank_builder.extract.model import Skip
from diagrambank_common.progress import Note, Progress, duration

# A row's id is its PDF's alone. A library may hold a paper twice, so the first PDF to come takes the item's
# id. That of a further attachment, or of an item that was found by the first page, replaces no paper.
IdClaim = Literal["sole", "first", "none"]


@dataclass(frozen=True)
class ListedPaper:
    id: str
    stated: dict[str, Any]
    """The paper columns that its source gives."""
    version: str | None
    """It changes when the PDF does, and is None if there is no PDF."""
    aliases: tuple[str, ...] = ()
    """The other ids under which the same paper is listed."""


@dataclass(frozen=True)
class Listing:
    wanted: Sequence[ListedPaper]
    others: Sequence[ListedPaper] = ()
    """Listed but not asked for, such as withdrawn papers. A release that has one learns what became of it."""
    covers: Sequence[tuple[str, int]] = ()
    """The venues and years that it lists whole."""


@dataclass(frozen=True)
class SourceContext:
    work: Path
    note: Note
    progress: Progress
    rejected: bool = False
    own_pdfs: Sequence[Path] = ()
    venues: Path | None = None
    workshops: bool = False
    wants: Callable[[str | None], bool] = lambda license: True
    """Whether a paper under this licence is worth its download, for a source that has many that are not."""
    patient: bool = True
    """A check neither waits long nor asks twice."""


@dataclass(frozen=True)
class Estimate:
    downloads: int
    bytes: int = 0
    seconds: float = 0
    """The waiting that the service's pace implies. The transfers come on top."""

    def __str__(self) -> str:
        size = (
            f", about {self.bytes / 1e6:,.1f} MB, in at least {duration(self.seconds)}" if self.bytes else ""
        )
        return f"PDFs to download: {self.downloads:,}{size}."


@dataclass(frozen=True)
class Finding:
    """Of a check that a service answers as expected."""

    venue: str
    ok: bool
    detail: str


class Source(ExitStack, ABC):
    """A service that lists papers and serves their PDFs. It is entered first, and closes what it opened."""

    platform: ClassVar[str]
    example: ClassVar[str]
    """An argument that names it, for messages."""
    sample: ClassVar[str | None] = None
    """An argument that names a few licensed papers, for `diagrambank check`."""
    publishes: ClassVar[Literal["proceedings", "preprints"] | None] = None
    """Proceedings outrank a paper's other versions, and their licence is the publisher's rule, which a notice
    in the PDF outranks. Preprints give way to other versions, and each revision has a licence of its own."""

    def __init__(self, context: SourceContext) -> None:
        super().__init__()
        self.context = context

    @staticmethod
    @abstractmethod
    def matches(argument: str) -> bool: ...

    @abstractmethod
    def list_papers(self, arguments: Sequence[str]) -> Listing: ...

    @abstractmethod
    def fetch(self, papers: Sequence[Any]) -> Generator[tuple[Any, Path | Skip], None, None]:
        """Each of its listed papers with its PDF, as they arrive."""

    @staticmethod
    @abstractmethod
    def link(paper_id: str) -> str: ...

    @classmethod
    def hosts(cls, paper: Mapping[str, Any]) -> bool:
        """Whether a released paper's PDF is to be had from here."""
        return paper["platform"] == cls.platform and bool(paper["platform_id"])

    def look_up(self, released: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """By `platform_id`, those of a release's papers that `fetch` can still get."""
        return {p["platform_id"]: ListedPaper(p["platform_id"], {}, p["source_version"]) for p in released}

    def estimate(self, papers: Sequence[Any]) -> object:
        """A dataclass that reads as a sentence. It makes no request."""
        return Estimate(len(papers))


@dataclass(frozen=True)
class SourcePdf:
    """One PDF on its way into a build."""

    path: Path
    name: str
    sha256: str
    listed: dict[str, Any] | None
    """The paper columns that its source gives, or None if that has no entry for it."""
    corrections: dict[str, Any] = field(default_factory=dict)
    """Those from --metadata."""
    is_guesses: bool = False
    """Whether the corrections are a row of a build's guesses, handed back."""
    presumed_license: bool = False
    """Whether the listed licence is only its publisher's rule."""
    source: str = "folder"
    version: str | None = None
    id_claim: IdClaim = "sole"

    @property
    def columns(self) -> dict[str, Any]:
        return (self.listed or {}) | self.corrections

    @property
    def is_local(self) -> bool:
        return self.source == "folder"


class Lookup:
    """What more is known of a PDF once its first page has been read. A harvest has nothing to add."""

    def may_say_more(self, pdf: SourcePdf) -> bool:
        return False

    def completed(self, pdf: SourcePdf, read: dict[str, Any]) -> SourcePdf:
        return pdf

    def notes(self) -> Iterable[str]:
        return ()


@dataclass
class Gathered:
    """What the sources bring to a build."""

    pdfs: Iterable[SourcePdf] = ()
    """It may be lazy, with downloads still under way."""
    expected: int = 0
    licenses: set[str | None] = field(default_factory=set)
    """Those that the sources state."""
    relisted: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Released papers that need no PDF, by id, with what their source lists now."""
    downloads: list[dict[str, Any]] = field(default_factory=list)
    """Each service's estimate."""
    unfetched: dict[str, str | None] = field(default_factory=dict)
    """Why each listed paper's PDF did not come, or None if it is missed no more, by a hash of its name."""
    left_out: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Listed papers that are not fetched, since they give way to another version."""
    superseded: dict[str, str] = field(default_factory=dict)
    """Those, and any others that give way, each with the id of the version that stays."""
    named: set[str] = field(default_factory=set)
    """The PDF hashes and released paper ids that the sources name, which --prune spares."""
    failed: list[tuple[str, Skip]] = field(default_factory=list)
    """PDFs that could not be had, by name."""
    corrected: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What --metadata says of released papers without naming their PDFs, by id."""
    lookup: Lookup = field(default_factory=Lookup)
