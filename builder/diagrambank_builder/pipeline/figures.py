"""A paper's figures as rows, from the work store or from the release."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from diagrambank import FIGURE_FEATURES, Row
from diagrambank_builder.classify.settings import Settings
from diagrambank_builder.classify.stage import stored_scores
from diagrambank_builder.extract.crops import Crops, crops_entry, images_of
from diagrambank_builder.pipeline.papers import figure_rows, masked, with_ids
from diagrambank_builder.store import Store
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release

_UNDECIDED: Row = {"votes": [], "fate": "pending", "cascade_path": None}


def originals_in(store: Store, paper: Row, figures: Sequence[Row]) -> dict[str, Row]:
    """A paper's figures as they were cropped, with their `image`, so far as the work store has them."""
    rows = texts_in(store, paper, figures)
    images = images_of(crops_entry(store, paper["extraction"]), list(rows.values()))
    return {i: row | {"image": image} for (i, row), image in zip(rows.items(), images, strict=True)}


def texts_in(store: Store, paper: Row, figures: Sequence[Row]) -> dict[str, Row]:
    """The same figures, with no image read."""
    cropped = crops_entry(store, paper["extraction"]).read(Crops)
    wanted = {(figure["figure_id"], figure["pixels_sha256"]) for figure in figures}
    return {
        figure_id: masked(figure)
        for figure_id, figure in with_ids(paper["paper_id"], cropped.figures if cropped else [])
        if "stored_as" in figure and (figure_id, figure["pixels_sha256"]) in wanted
    }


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

    def table(self, columns: Sequence[str]) -> pa.Table:
        """Some columns of every paper's figures."""
        schema = pa.schema(map(FIGURE_FEATURES.arrow_schema.field, columns))
        fresh = ({name: row[name] for name in columns} for row in self.of(self.papers.keys() & self.fresh))
        table = pa.Table.from_pylist(list(fresh), schema)
        if not self.old:
            return table
        released = self.old.candidates({*columns, "paper_id"})
        carried = among(released["paper_id"], self.papers.keys() - set(self.fresh))
        return pa.concat_tables([table, released.filter(carried).select(columns)])

    def originals(self, paper: Row, figures: Sequence[Row]) -> dict[str, Row]:
        return originals_in(self.store, paper, figures)

    def texts(self, paper: Row, figures: Sequence[Row]) -> dict[str, Row]:
        return texts_in(self.store, paper, figures)

    def image(self, figure: Row) -> bytes | None:
        original = self.originals(self.papers[figure["paper_id"]], [figure]).get(figure["figure_id"])
        return original["image"] if original else None

    def _scored(self, paper_id: str, released: Sequence[Row]) -> Iterator[Row]:
        cropped = crops_entry(self.store, self.papers[paper_id]["extraction"]).read(Crops)
        scored = cropped and stored_scores(self.store, cropped, self.classify)
        if not cropped or not scored:
            raise UserError(f"{self.store.folder} was cleared during the build: run it again")
        before = {row["pixels_sha256"]: row for row in released}
        for row, scores in zip(figure_rows(paper_id, cropped.figures), scored.figures, strict=True):
            earlier = before.get(row["pixels_sha256"], _UNDECIDED)
            yield row | scores | {name: earlier[name] for name in _UNDECIDED}
