"""What a search gives: a figure, where it is from, and how to credit it."""

from dataclasses import dataclass, field, fields

from PIL import Image

from diagrambank import Row
from diagrambank_common.notebook import figure_html
from diagrambank_release.citations import credit
from diagrambank_search.index.reader import Index
from diagrambank_search.pictures import open_picture

PRIVATE_COPY = "This image is a private copy, and may not be redistributed."


@dataclass(frozen=True)
class Hit:
    figure_id: str
    score: float | None
    fits: bool
    """False on every hit of a request that nothing in the release fits."""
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
    index: Index = field(repr=False, compare=False)

    @classmethod
    def of(
        cls,
        index: Index,
        row: Row,
        score: float | None = None,
        duplicates: list[str] | None = None,
        fits: bool = True,
    ) -> "Hit":
        line, link = credit.credit_line(row), credit.link(row)
        return cls(
            index=index,
            score=score,
            fits=fits,
            credit=f"{line} {PRIVATE_COPY}" if row["has_image"] and not row["redistributable"] else line,
            link=link if link and link.lower().startswith(("https://", "http://")) else None,
            duplicates=duplicates or [],
            **{name: row[name] for name in _COPIED},
        )

    @property
    def image(self) -> Image.Image | None:
        """None on a link-only row."""
        return open_picture(image) if (image := self.index.image(self.figure_id)) else None

    @property
    def graph(self) -> Row | None:
        return self.index.graph(self.figure_id)

    def as_json(self) -> Row:
        return {name: value for name, value in vars(self).items() if name != "index"}

    def _repr_html_(self) -> str:
        return figure_html(self.image, self.figure_id, self.figure_caption or "", self.credit)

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


_COPIED = [
    f.name for f in fields(Hit) if f.name not in ("score", "fits", "credit", "link", "duplicates", "index")
]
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
