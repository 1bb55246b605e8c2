"""What extraction takes and gives. Importing this does not load PyMuPDF."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

# Part of the work store's key: raise it whenever the same PDF would give another result.
VERSION = 4

UNVERSIONED = "-unversioned"  # ends the id of a licence that was stated with no version

T = TypeVar("T")
BBox = tuple[float, float, float, float]


@dataclass(frozen=True)
class Settings:
    dpi: int = 150
    max_bytes: int = 250_000_000
    max_pages: int = 2_000
    max_pixels: int = 40_000_000  # of one crop; a whole A4 page at 600 dpi has 35 million
    max_seconds: float = 120.0  # for one PDF; the executor enforces it

    def __post_init__(self) -> None:
        if not 36 <= self.dpi <= 600:
            raise ValueError(f"dpi must be from 36 to 600, not {self.dpi}")
        for name in ("max_bytes", "max_pages", "max_pixels", "max_seconds"):
            if not 0 < getattr(self, name) < float("inf"):
                raise ValueError(f"{name} must be a number above 0, not {getattr(self, name)}")


@dataclass(frozen=True)
class Front:
    """What a paper's first page says about the paper."""

    title: str | None = None
    authors: list[str] = field(default_factory=list)
    abstract: str | None = None
    venue: str | None = None
    year: int | None = None
    decision_text: str | None = None  # "Under review", where the venue is only where the paper was sent
    doi: str | None = None
    arxiv_id: str | None = None
    license: str | None = None


@dataclass(frozen=True)
class Figure(Generic[T]):
    page: int  # from 1
    figure_number: str
    bbox: BBox  # points from the top left of the page as shown
    figure_caption: str
    figure_context: list[str]
    figure_text: str
    image: T | None
    caption_text: str | None = None
    section_text: str | None = None
    typeset: bool = False  # nothing but text, rules and frames


@dataclass(frozen=True)
class Problem:
    """A page or figure that was lost from a PDF that was otherwise read."""

    reason: str
    page: int | None
    figure_number: str | None
    detail: str


@dataclass(frozen=True)
class Extraction(Generic[T]):
    front: Front
    pages: int
    figures: list[Figure[T]]
    problems: list[Problem]


@dataclass(frozen=True)
class Skip:
    """Why a whole PDF gave nothing."""

    reason: str
    detail: str
