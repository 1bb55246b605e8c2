"""Read `data.jsonl` into papers and figures with our columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from diagrambank import Row
from diagrambank_builder.metadata.fields import valid_fields
from diagrambank_builder.store import key_of
from diagrambank_common.errors import UserError, explain
from diagrambank_release.duplicates.versions import work_of

MAX_LINE_BYTES = 4 * 2**20
RECIPE = {
    "imported": "the dataset published with the DiagramBank paper (arXiv 2604.20857)",
    "extract": {"tool": "PDFFigures 2.0", "dpi": 150},
    "classify": {"model": "ViT-B-32/datacomp_xl_s13b_b90k"},
    "cascade": {"rule": "tiers", "tier2_below": 0.7},
}
_JUDGES = {
    "label_haiku": ("voter_1", "claude-haiku-4-5"),
    "label_gpt_mini": ("voter_2", "gpt-5.4-mini"),
    "label_gpt_tiebreak": ("arbiter", "gpt-5.4"),
}


class Record(BaseModel):
    """What a line must have. A fault in any other field costs only that field."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    platform_id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    venue: Annotated[str, Field(min_length=1)]
    year: Annotated[int, Field(ge=1900, le=2099)]
    figure_path: Annotated[str, Field(pattern=r"^[^/]+/[^/]+/figures/[^/]+/[^/]+/[^/]+/[^/]+$")]
    figure_number: Annotated[str, Field(min_length=1, max_length=32)]
    figure_caption: str
    figure_context: str | None = None
    clip_type: Literal["diagram", "plot", "photo", "other"]
    clip_confidence: Annotated[float, Field(ge=0, le=1)]
    cascade_path: str


@dataclass
class Paper:
    id: str
    stated: Row
    figures: list[Row] = field(default_factory=list)
    """Each has `member`, its image's path in a tarball."""
    aliases: list[str] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        """Of its figures in the work store."""
        return key_of("published", self.figures)


def tarball_of(member: str) -> str:
    _, venue, _, year, decision, *_ = member.lower().split("/")
    return f"{venue}_{year}_{decision}.tar.gz"


def read_papers(path: Path, wanted: Callable[[Record], bool]) -> list[Paper]:
    papers: dict[str, Paper] = {}
    for record in filter(wanted, _records(path)):
        if record.platform_id not in papers:
            papers[record.platform_id] = Paper(record.platform_id, _stated(record))
        _add(papers[record.platform_id], _figure(record))
    return _without_doubles(papers)


def _records(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise UserError(
                    f"{path} line {number} is over the limit of {MAX_LINE_BYTES >> 20} MB for a row"
                )
            try:
                if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                    yield Record.model_validate_json(line)
            except ValidationError as error:
                raise UserError(
                    f"{path} line {number} is not a row of the published dataset: {explain(error)}"
                ) from None


def _stated(record: Record) -> Row:
    fields = dict(record)
    return valid_fields(
        {name: fields.get(name) for name in ("title", "abstract", "tldr", "scores", "cdate", "bibtex")}
        | {name: _listed(fields.get(name), ", ") for name in ("authors", "author_ids", "keywords")}
        | {"areas": _listed(fields.get("areas"), "\n")}  # an area's name holds commas
        | {name: fields[name] for name in ("platform_id", "venue", "year")}
        # It holds accepted papers only.
        | {"platform": "OpenReview", "decision": "accepted", "decision_text": fields.get("decision")}
    )


def _listed(value: object, separator: str) -> list[str]:
    return [*filter(None, value if isinstance(value, list) else str(value or "").split(separator))]


def _figure(record: Record) -> Row:
    fields, context = dict(record), (record.figure_context or "").strip()
    paragraphs = re.findall(r"<paragraph_\d+>(.*?)</paragraph_\d+>", context, re.DOTALL) or [context]
    return {
        "member": record.figure_path,
        **{
            name: fields[name]
            for name in ("figure_number", "figure_caption", "clip_confidence", "cascade_path")
        },
        "figure_context": [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()],
        "clip_label": record.clip_type,
        "fate": "kept",
        "votes": [
            {"judge": judge, "model": model, "prompt": "published", "label": str(fields[name])}
            for name, (judge, model) in _JUDGES.items()
            if fields.get(name)
        ],
    }


def _add(paper: Paper, figure: Row) -> None:
    if all(figure["figure_number"] != other["figure_number"] for other in paper.figures):
        paper.figures.append(figure)


def _without_doubles(papers: dict[str, Paper]) -> list[Paper]:
    """A paper that a venue listed twice keeps its first id, and gains the figures that only the other has."""
    first: dict[object, Paper] = {}
    for paper in map(papers.__getitem__, sorted(papers)):
        title, surname = work_of({"title": None, "authors": None} | paper.stated)
        kept = first.setdefault(
            (title or paper.id, surname, paper.stated["venue"], paper.stated["year"]), paper
        )
        if kept is not paper:
            kept.aliases.append(paper.id)
            for figure in paper.figures:
                _add(kept, figure)
    return list(first.values())
