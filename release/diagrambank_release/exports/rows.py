"""Choose rows as `diagrambank.load` does, and pass them through the licence gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import flatten

import diagrambank
from diagrambank import Row, cell_of
from diagrambank_common.arrow import EVERY_ROW, where, with_columns, with_table
from diagrambank_common.errors import UserError
from diagrambank_common.threads import threaded
from diagrambank_release.citations import credit
from diagrambank_release.format.parquet import SCHEMA, read_columns, with_missing
from diagrambank_release.format.release import CELL_COLUMNS, Release
from diagrambank_release.licensing import gate
from diagrambank_release.licensing.decisions import Decisions
from diagrambank_release.write import plan

_BATCH, _BATCH_OF_TEXT = 200, 1_000
# What the gate and the credit line read, or change.
_JUDGED = pa.schema(
    map(
        SCHEMA.field,
        ("figure_id", "paper_id", "license_source", "redistributable", "link_only", *credit.COLUMNS),
    )
)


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


def rows_without_words(batch: pa.Table) -> list[Row]:
    """The boxes of `words` are slow to make, and no example or score reads them."""
    return batch.drop_columns("words").to_pylist()


class Rows:
    """What the `later` decisions withhold is withheld from this release's rows as well."""

    def __init__(self, release: Release, selection: Selection, later: Decisions | None = None) -> None:
        self.release, self.selection = release, selection
        self.is_private = selection.private and release.manifest.kind == "private"
        self.private_would_help = not selection.private and release.manifest.kind == "private"
        self._settings = release.manifest.revised(kind="private" if self.is_private else "public")
        manifest = release.manifest.as_dict()
        self.has_svg = selection.vector or selection.config == "vector"
        view = "cascade_release" if selection.config == "vector" else selection.config
        try:
            self._config, splits = diagrambank.choose(manifest, view, selection.holdout, selection.temporal)
            self._svgs = diagrambank.vector_shards(manifest, self._config) if self.has_svg else {}
            terms = (
                diagrambank.row_filter(
                    manifest,
                    selection.min_confidence,
                    selection.paths or None,
                    selection.licenses or None,
                    selection.require_image,
                ),
                diagrambank.content_filter(
                    selection.form or None,
                    selection.diagram_type or None,
                    selection.smallest_text,
                    selection.graph_coverage,
                ),
            )
        except ValueError as error:
            raise UserError(str(error)) from None
        self._filter = reduce(and_, [term for term in terms if not term.equals(EVERY_ROW)] or [EVERY_ROW])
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
            rows = plan.resolve(plan.facts_of(release), release.papers | self._withdrawn, settings)
            self._restrictions = dict(
                zip(*rows.select(["figure_id", "restriction"]).to_pydict().values(), strict=True)
            )

    @property
    def is_judged_again(self) -> bool:
        """Whether the later decisions withhold something that the release does not."""
        return self._restrictions is not None

    def of(self, split: str, *, images: bool = True) -> Iterator[Row]:
        """The rows of `batches`, without their `words`."""
        return flatten(map(rows_without_words, self.batches(split, images=images)))

    def batches(self, split: str, *, images: bool = True) -> Iterator[pa.Table]:
        """Each row has its `credit`. Its `image` is the stored bytes, or null."""
        needs_heavy = images or self.has_svg or self._config.view == "candidates"
        for batch in self._from_own_shards(split) if needs_heavy else self._from_candidates(split):
            rows = with_missing(batch, [*diagrambank.FEATURES, *["svg"] * self.has_svg])
            image = pc.struct_field(rows["image"], "bytes") if images else pa.nulls(len(rows), pa.binary())
            if rows := self._gated(with_columns(rows, image=image)):
                yield rows

    def _gated(self, rows: pa.Table) -> pa.Table:
        if self._restrictions is not None:
            stays = [figure_id in self._restrictions for figure_id in rows["figure_id"].to_pylist()]
            rows = rows.filter(pa.array(stays, pa.bool_()))
        judged = [*map(self._judged, rows.select(_JUDGED.names).to_pylist())]
        if not judged:
            return rows
        rows = with_table(rows, pa.Table.from_pylist(judged, _JUDGED))
        for name in {name for row in judged for name in row["withheld"]} & {*rows.column_names}:
            places = [None if name in row["withheld"] else at for at, row in enumerate(judged)]
            rows = with_columns(rows, **{name: rows[name].take(pa.array(places, pa.int32()))})
        rows = with_columns(rows, credit=[*map(credit.credit_line, judged)])
        return where(rows, pc.invert(rows["link_only"])) if self.selection.require_image else rows

    def _judged(self, row: Row) -> Row:
        """With the later decisions applied, and the names of the columns that are `withheld`."""
        if self._restrictions and (restriction := self._restrictions[row["figure_id"]]):
            row.update(restriction=restriction, redistributable=False)
        if paper := self._withdrawn.get(row["paper_id"]):
            row.update(license=paper["license"], license_source=paper["license_source"])
        withheld = gate.withheld(row, self._settings)
        return row | {"withheld": withheld, "link_only": row["link_only"] or bool(withheld)}

    def _from_own_shards(self, split: str) -> Iterator[pa.Table]:
        by_path = {shard.path: shard for shard in self.release.manifest.shards}

        def download(shard: Row) -> list[Path]:
            files = [shard, self._svgs[shard["path"]]] if self._svgs else [shard]
            return [self.release.download(by_path[file["path"]]) for file in files]

        # The next shard is hashed while this one is read.
        for path, *of_svgs in threaded(download, self.splits[split], threads=1, ahead=2):
            file, start = pq.ParquetFile(path), 0
            if not diagrambank.can_pass(file.schema_arrow, self._filter):
                continue
            svgs = read_columns(of_svgs[0], ["svg"])["svg"] if of_svgs else None
            for rows in map(pa.table, file.iter_batches(_BATCH)):
                if svgs is not None:
                    rows = rows.append_column("svg", svgs[start : (start := start + len(rows))])
                yield where(rows, self._filter)

    def _from_candidates(self, split: str) -> Iterator[pa.Table]:
        """The same rows without their images, so that a partial copy fetches none."""
        for file in map(pq.ParquetFile, self.release.download_candidates()):
            if not diagrambank.can_pass(file.schema_arrow, self._filter):
                continue
            cells = file.read(CELL_COLUMNS).to_pylist()
            belongs, start = pa.array(self._config.split_of(cell_of(row)) == split for row in cells), 0
            for rows in map(pa.table, file.iter_batches(_BATCH_OF_TEXT) if belongs.true_count else ()):
                yield where(where(rows, belongs[start : (start := start + len(rows))]), self._filter)
