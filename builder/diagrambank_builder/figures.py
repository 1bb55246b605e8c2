"""A paper's figures as rows, from the work store or from the release."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from diagrambank import Row
from diagrambank_builder.classify.settings import Settings
from diagrambank_builder.extracting import Figures, figures_entry
from diagrambank_builder.papers import figure_ids
from diagrambank_builder.scoring import stored_scores
from diagrambank_builder.store import Store
from diagrambank_release.errors import UserError
from diagrambank_release.folder import Release
from diagrambank_release.gate import REPRODUCED


@dataclass(frozen=True)
class FigureRows:
    store: Store
    old: Release | None
    papers: Mapping[str, Row]
    fresh: Collection[str]
    """The papers whose figures come from the work store. The others keep their released ones."""
    classify: Settings

    def of(self, paper_ids: Collection[str]) -> Iterator[Row]:
        """Their figures with scores, each with the votes and fate that it was released with, if any."""
        unseen = {paper_id for paper_id in paper_ids if paper_id in self.fresh}
        for paper_id, released in self.old.figures_of(paper_ids) if self.old else ():
            unseen.discard(paper_id)
            yield from self._scored(paper_id, released) if paper_id in self.fresh else released
        for paper_id in sorted(unseen):
            yield from self._scored(paper_id, [])

    def originals(self, paper: Row, figures: Sequence[Row]) -> dict[str, Row]:
        """These figures as they were extracted, with their `image`, so far as the work store has them."""
        entry = figures_entry(self.store, paper["extraction"])
        wanted = {(figure["figure_id"], figure["pixels_sha256"]) for figure in figures}
        rows = _rows(paper["paper_id"], entry.read(Figures))
        rows = [row for row in rows if (row["figure_id"], row["pixels_sha256"]) in wanted]
        images = entry.images([row["number"] for row in rows]) if rows else []
        return {row["figure_id"]: row | {"image": image} for row, image in zip(rows, images, strict=True)}

    def image(self, figure: Row) -> bytes | None:
        original = self.originals(self.papers[figure["paper_id"]], [figure]).get(figure["figure_id"])
        return original["image"] if original else None

    def _scored(self, paper_id: str, released: Sequence[Row]) -> Iterator[Row]:
        extraction = figures_entry(self.store, self.papers[paper_id]["extraction"]).read(Figures)
        scored = extraction and stored_scores(self.store, extraction, self.classify)
        if not scored:
            raise UserError(f"{self.store.folder} was cleared during the build: run it again")
        before = {row["pixels_sha256"]: row for row in released}
        for row, scores in zip(_rows(paper_id, extraction), scored.figures, strict=True):
            earlier = before.get(row["pixels_sha256"], {"votes": [], "fate": "pending", "cascade_path": None})
            reproduced = bool(REPRODUCED.search(row["figure_caption"]))
            yield (
                row
                | scores
                | {"reproduced": reproduced}
                | {k: earlier[k] for k in ("votes", "fate", "cascade_path")}
            )


def _rows(paper_id: str, extraction: Figures | None) -> list[Row]:
    figures = extraction.figures if extraction else []
    ids = figure_ids(paper_id, [figure.figure_number for figure in figures])
    rows = [asdict(figure) for figure in figures]
    return [
        {"figure_id": figure_id, "paper_id": paper_id} | row.pop("image") | row
        for figure_id, row in zip(ids, rows, strict=True)
    ]
