"""Choose rows as `diagrambank.load` does, and pass them through the licence gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import flatten

import diagrambank
from diagrambank import Row, cell_of
from diagrambank_common.errors import UserError
from diagrambank_release.citations.credit import credit_line
from diagrambank_release.format.parquet import bytes_of, read_columns
from diagrambank_release.format.release import CELL_COLUMNS, Release, own_verdicts
from diagrambank_release.licensing import gate
from diagrambank_release.licensing.decisions import Decisions
from diagrambank_release.write import plan

_BATCH = 100


@dataclass(frozen=True)
class Selection:
    """The arguments of `diagrambank.load`, and two more."""

    config: str = "cascade_release"
    holdout: Sequence[str] = ()
    temporal: bool = False
    min_confidence: float | None = None
    paths: Sequence[str] = ()
    licenses: Sequence[str] = ()
    require_image: bool = False
    splits: Sequence[str] = ()
    """All of them, if empty."""
    vector: bool = False
    private: bool = False
    """Let out a private release's images that may not be redistributed."""
    form: Sequence[str] = ()
    diagram_type: Sequence[str] = ()
    smallest_text: float | None = None
    graph_coverage: float | None = None


class Rows:
    """What the `later` decisions withhold is withheld from this release's rows as well."""

    def __init__(self, release: Release, selection: Selection, later: Decisions | None = None) -> None:
        self.release, self.selection = release, selection
        self.is_private = selection.private and release.manifest.kind == "private"
        manifest = release.manifest.as_dict()
        self.has_svg = selection.vector or selection.config == "vector"
        view = "cascade_release" if selection.config == "vector" else selection.config
        try:
            self._config, splits = diagrambank.choose(manifest, view, selection.holdout, selection.temporal)
            self._svgs = diagrambank.vector_shards(manifest, self._config) if self.has_svg else {}
            self._filter = diagrambank.row_filter(
                manifest,
                selection.min_confidence,
                selection.paths or None,
                selection.licenses or None,
                selection.require_image,
            ) & diagrambank.content_filter(
                selection.form or None,
                selection.diagram_type or None,
                selection.smallest_text,
                selection.graph_coverage,
            )
        except ValueError as error:
            raise UserError(str(error)) from None
        if selection.require_image and selection.config == "candidates":
            raise UserError("candidates has no images: choose another --config, or leave out --require-image")
        if unknown := [name for name in selection.splits if name not in splits]:
            raise UserError(f"{selection.config} has no split {unknown[0]!r}; it has {', '.join(splits)}")
        self.splits = {name: splits[name] for name in splits if name in (selection.splits or splits)}
        self.most = sum(shard["rows"] for shards in self.splits.values() for shard in shards)
        self._withdrawn: dict[str, Row] = {}
        self._restrictions: dict[str, str | None] | None = None  # of the rows that stay, if judged again
        if later and later.takedowns_beyond(release.manifest):
            release.download_candidates()
        if unmet := later and later.unmet_by(release):
            settings, self._withdrawn = unmet
            release.download_candidates()
            figures = own_verdicts(release.candidates([*plan.FIGURE_FACTS, "overruled"]))
            rows = plan.resolve(figures, release.papers | self._withdrawn, settings)
            self._restrictions = dict(
                zip(*rows.select(["figure_id", "restriction"]).to_pydict().values(), strict=True)
            )

    def of(self, split: str, *, images: bool = True) -> Iterator[Row]:
        """Each row with its `credit`. Its `image` is the stored bytes, or None."""
        settings = self.release.manifest.revised(kind="private" if self.is_private else "public")
        read = (
            self._from_own_shards
            if images or self.has_svg or self._config.view == "candidates"
            else self._from_candidates
        )
        for row in flatten(batch.to_pylist() for batch in read(split)):
            row = dict.fromkeys(diagrambank.FEATURES) | row  # an older shard may lack a column
            if self._restrictions is not None:
                if row["figure_id"] not in self._restrictions:
                    continue
                if restriction := self._restrictions[row["figure_id"]]:
                    row.update(restriction=restriction, redistributable=False)
            if paper := self._withdrawn.get(row["paper_id"]):
                row.update(license=paper["license"], license_source=paper["license_source"])
            row["image"] = bytes_of(row.get("image")) if images else None
            if withheld := gate.withheld(row, settings):
                row.update(dict.fromkeys(withheld), link_only=True)
            if not self.has_svg:
                row.pop("svg", None)
            if not (self.selection.require_image and row["link_only"]):
                yield row | {"credit": credit_line(row)}

    def _from_own_shards(self, split: str) -> Iterator[pa.RecordBatch]:
        by_path = {shard.path: shard for shard in self.release.manifest.shards}
        for path in (shard["path"] for shard in self.splits[split]):
            rows, start = pq.ParquetFile(self.release.download(by_path[path])), 0
            if not diagrambank.can_pass(rows.schema_arrow, self._filter):
                continue
            svgs = self._svgs and read_columns(
                self.release.download(by_path[self._svgs[path]["path"]]), ["svg"]
            )
            for batch in rows.iter_batches(_BATCH):
                if svgs:
                    batch = batch.append_column(
                        "svg", svgs["svg"][start : (start := start + len(batch))].combine_chunks()
                    )
                yield batch.filter(self._filter)

    def _from_candidates(self, split: str) -> Iterator[pa.RecordBatch]:
        """The same rows without their images, so that a partial copy fetches none."""
        for path in self.release.download_candidates():
            if not diagrambank.can_pass(pq.read_schema(path), self._filter):
                continue
            placed = pq.read_table(path, columns=list(CELL_COLUMNS), filters=self._filter).to_pylist()
            if ids := [row["figure_id"] for row in placed if self._config.split_of(cell_of(row)) == split]:
                yield from pq.read_table(path, filters=pc.field("figure_id").isin(ids)).to_batches(_BATCH)
