"""Choose rows as `diagrambank.load` does, and pass them through the licence gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import diagrambank
from diagrambank import Row, cell_of
from diagrambank_release import plan
from diagrambank_release.credit import credit_line
from diagrambank_release.errors import UserError
from diagrambank_release.folder import _PLACING, Release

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
    private: bool = False
    """Let out a private release's images that may not be redistributed."""


class Rows:
    def __init__(self, release: Release, selection: Selection) -> None:
        self.release, self.selection = release, selection
        self.is_private = selection.private and release.manifest.kind == "private"
        manifest = release.manifest.as_dict()
        self._protocol: Row = {"holdout": selection.holdout, "temporal": selection.temporal}
        self._filters: Row = {
            "min_confidence": selection.min_confidence,
            "paths": selection.paths or None,
            "licenses": selection.licenses or None,
            "require_image": selection.require_image,
        }
        try:
            self._config, splits = diagrambank._choose(manifest, selection.config, **self._protocol)
            self._condition = diagrambank._condition(manifest, **self._filters)
        except ValueError as error:
            raise UserError(str(error)) from None
        if unknown := [name for name in selection.splits if name not in splits]:
            raise UserError(f"{selection.config} has no split {unknown[0]!r}; it has {', '.join(splits)}")
        self.splits = {name: splits[name] for name in splits if name in (selection.splits or splits)}
        self.most = sum(shard["rows"] for shards in self.splits.values() for shard in shards)

    def of(self, split: str, *, images: bool = True) -> Iterator[Row]:
        """Each row with its `credit`. Its `image` is the stored bytes, or None."""
        terms = self.release.manifest.revised(kind="private" if self.is_private else "public")
        for batch in self._with_images(split) if images else self._without_images(split):
            for row in batch.to_pylist():
                row["image"] = row["image"]["bytes"] if row.get("image") else None
                if withheld := plan.withheld(row, terms):
                    row.update(dict.fromkeys(withheld), link_only=True)
                if not (self.selection.require_image and row["link_only"]):
                    yield row | {"credit": credit_line(row)}

    def _with_images(self, split: str) -> Iterator[pa.Table]:
        paths = {shard["path"] for shard in self.splits[split]}
        for shard in self.release.manifest.shards:
            if shard.path in paths:
                self.release.path(shard)  # fetches it if need be, and refuses it if it is damaged
        streams = diagrambank.load(
            self.selection.config, self.release.folder, streaming=True, **self._protocol, **self._filters
        )
        return streams[split].with_format("arrow").iter(_BATCH)

    def _without_images(self, split: str) -> Iterator[pa.RecordBatch]:
        """The same rows from the `candidates` shards, so that a partial copy fetches no image."""
        everything = self._config.view == "candidates"
        for path in self.release.candidate_files:
            placed = pq.read_table(path, columns=list(_PLACING), filters=self._condition).to_pylist()
            ids = [r["figure_id"] for r in placed if everything or self._config.split_of(cell_of(r)) == split]
            if ids:
                yield from pq.read_table(path, filters=pc.field("figure_id").isin(ids)).to_batches(_BATCH)
