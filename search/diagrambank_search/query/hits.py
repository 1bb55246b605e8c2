"""What a search gives: a figure, where it is from, and how to credit it."""

from dataclasses import asdict, dataclass, fields

from diagrambank import Row
from diagrambank_release.citations import credit

PRIVATE_COPY = "This image is a private copy, and may not be redistributed."


@dataclass(frozen=True)
class Hit:
    figure_id: str
    score: float | None
    credit: str
    link: str | None
    """To the paper, if its address is a web page."""
    duplicates: list[str]
    """The near-identical figures that this hit stands for."""
    paper_id: str
    pdf_sha256: str | None
    page: int | None
    figure_number: str
    figure_caption: str | None
    diagram_type: str | None
    title: str | None
    authors: list[str] | None
    venue: str | None
    year: int | None
    license: str | None
    redistributable: bool
    has_image: bool
    bibtex: str | None

    @classmethod
    def of(cls, row: Row, score: float | None = None, duplicates: list[str] | None = None) -> "Hit":
        line, link = credit.credit_line(row), credit.link(row)
        return cls(
            score=score,
            credit=f"{line} {PRIVATE_COPY}" if row["has_image"] and not row["redistributable"] else line,
            link=link if link and link.lower().startswith(("https://", "http://")) else None,
            duplicates=duplicates or [],
            **{name: row[name] for name in _COPIED},
        )

    def as_json(self) -> Row:
        return asdict(self)

    def lines(self, rank: int) -> list[str]:
        """For a terminal."""
        caption = self.figure_caption or ""
        notes = [
            f"score {self.score:.2f}",
            *([f"page {self.page}"] if self.page else []),
            *([] if self.has_image else ["link only"]),
            *([f"also {', '.join(self.duplicates)}"] if self.duplicates else []),
        ]
        short = caption if len(caption) <= 200 else f"{caption[:199]}…"
        return [f"{rank:>2}. {self.figure_id}  ({', '.join(notes)})", f"    {short}", f"    {self.credit}"]


_COPIED = [field.name for field in fields(Hit) if field.name not in ("score", "credit", "link", "duplicates")]
COLUMNS = list(dict.fromkeys([*_COPIED, *credit.COLUMNS]))
DETAILS = [
    "figure_context",
    "figure_text",
    "abstract",
    "bbox",
    "votes",
    "cascade_path",
    "clip_label",
    "clip_confidence",
    "diagram_probability",
]
