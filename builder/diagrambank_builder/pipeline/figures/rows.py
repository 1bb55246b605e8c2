"""A paper's figures as rows, from the work store or from the release."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from diagrambank import FIGURE_FEATURES, Row
from diagrambank_builder.classify.stage import stored_scores
from diagrambank_builder.extract.crops import Crops, crops_entry
from diagrambank_builder.extract.pdf.labels import without_label
from diagrambank_builder.extract.stage import extraction_key
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers.intake import Intake
from diagrambank_builder.store import Store
from diagrambank_builder.vector.stage import VECTOR_COLUMNS
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_common.files.archive import Archive
from diagrambank_release.licensing.takedowns import file_safe
from diagrambank_release.metadata.addresses import masked
from diagrambank_release.metadata.attribution import is_reproduced
from diagrambank_release.metadata.figure_ids import joined, told_apart
from diagrambank_release.metadata.policy import GATED
from diagrambank_release.metadata.provenance import STAGE_KEYS
from diagrambank_release.write.originals import Originals

_UNDECIDED: Row = {"votes": [], "fate": "pending", "cascade_path": None}


def figure_rows(paper_id: str, figures: Iterable[Row]) -> list[Row]:
    rows, figures = [], list(figures)
    names = (file_safe(joined(paper_id, figure["figure_number"])) for figure in figures)
    for figure_id, figure in zip(told_apart(names), figures, strict=True):
        ids = {"figure_id": figure_id, "paper_id": paper_id}
        text = without_label(caption := figure["figure_caption"])
        read = {"reproduced": is_reproduced(caption) or is_reproduced(text), "caption_text": text}
        rows.append(dict.fromkeys(FIGURE_FEATURES) | masked(figure | read) | ids)
    return rows


def archives_of(papers: Mapping[str, Row], store: Store) -> dict[str, list[Archive]]:
    return {
        paper_id: [store.entry(stage, paper[key]) for key, stage in STAGE_KEYS.items() if paper.get(key)]
        for paper_id, paper in papers.items()
    }


@dataclass(frozen=True)
class FigureRows:
    job: Job
    intake: Intake
    papers: Mapping[str, Row]

    def of(self, paper_ids: Collection[str]) -> Iterator[Row]:
        """Their figures with scores, each with the votes and fate that it was released with, if any."""
        old, fresh = self.job.target.old, self.intake.fresh
        unseen = fresh.intersection(paper_ids)
        for paper_id, released in old.figures_of(paper_ids) if old else ():
            unseen.discard(paper_id)
            yield from (
                self._scored(paper_id, released) if paper_id in fresh else self._filled(paper_id, released)
            )
        for paper_id in sorted(unseen):
            yield from self._scored(paper_id, [])

    def decided(self, paper_ids: Collection[str], deciding: Container[str]) -> Iterator[Row]:
        """The same, with a new verdict where their paper is among those that are being decided."""
        return (self.job.cascade.decided(f) if f["paper_id"] in deciding else f for f in self.of(paper_ids))

    def table(self, columns: Sequence[str]) -> pa.Table:
        """Some columns of every paper's figures."""
        schema = pa.schema(map(FIGURE_FEATURES.arrow_schema.field, columns))
        fresh = (
            {name: row[name] for name in columns} for row in self.of(self.papers.keys() & self.intake.fresh)
        )
        table = pa.Table.from_pylist(list(fresh), schema)
        if not (old := self.job.target.old):
            return table
        released = old.candidates([*columns, "paper_id"])
        carried = among(released["paper_id"], self.papers.keys() - self.intake.fresh)
        return pa.concat_tables([table, released.filter(carried).select(columns)])

    def archives(self, papers: Mapping[str, Row]) -> dict[str, list[Archive]]:
        archives = archives_of(papers, self.job.store)
        for paper_id in self.intake.pdfs.keys() & papers.keys() - self.intake.fresh:
            if (latest := self._latest_crops(paper_id)) not in archives[paper_id]:
                archives[paper_id].insert(0, latest)
        return archives

    def image(self, figure: Row) -> bytes | None:
        archives = self.archives({figure["paper_id"]: self.papers[figure["paper_id"]]})
        return dict(Originals(archives).heavy([figure])).get(figure["figure_id"])

    def _latest_crops(self, paper_id: str) -> Archive:
        key = extraction_key(self.papers[paper_id]["pdf_sha256"], self.job.recipe.extract)
        return crops_entry(self.job.store, key)

    def _filled(self, paper_id: str, released: list[Row]) -> list[Row]:
        crops = self._latest_crops(paper_id).read(Crops) if paper_id in self.intake.reread else None
        by_pixels = {figure["pixels_sha256"]: figure for figure in crops.figures} if crops else {}
        by_place = {(f["page"], f["figure_number"]): f for f in crops.figures} if crops else {}
        for row in released if crops else ():
            crop = by_pixels.get(row["pixels_sha256"], {})
            row |= {name: crop[name] for name in row.keys() & crop.keys() - set(GATED) if row[name] is None}
            # These hold even where the new extractor crops the figure otherwise, as a trimmed copy of it.
            recropped = masked(by_place.get((row["page"], row["figure_number"]), {}))
            row |= {name: row[name] or recropped.get(name) for name in ("section_text", "image_signature")}
            row["caption_text"] = row["figure_caption"] and without_label(row["figure_caption"])
        return released

    def _scored(self, paper_id: str, released: Sequence[Row]) -> Iterator[Row]:
        store = self.job.store
        crops = crops_entry(store, self.papers[paper_id]["extraction"]).read(Crops)
        scored = crops and stored_scores(store, crops, self.job.recipe.classify)
        if not crops or not scored:
            raise UserError(f"{store.folder} was cleared during the build: run it again")
        before = {row["pixels_sha256"]: row for row in released}
        for row, scores in zip(figure_rows(paper_id, crops.figures), scored.figures, strict=True):
            earlier = before.get(row["pixels_sha256"], _UNDECIDED)
            lasting = [*_UNDECIDED, *([*VECTOR_COLUMNS, "figure_text"] if earlier.get("form") else [])]
            yield row | scores | {name: earlier[name] for name in lasting}
