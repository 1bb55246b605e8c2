"""One table of figures, from those just made and those already released."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import chunked, flatten

from diagrambank import FEATURES, FIGURE_FEATURES, Row
from diagrambank_common.database import connect
from diagrambank_release.format.parquet import read_shards
from diagrambank_release.format.release import VERDICT, Release, own_verdicts
from diagrambank_release.format.upgrade import FORMAT_1_FIGURE
from diagrambank_release.metadata.policy import GATED

ROWS_PER_LOT = 5_000
_NEW = -1
_SETTINGS = {
    "memory_limit": "1GB",
    "threads": "2",  # each needs its share of that, and Python reads the rows no faster
    # Left to choose, it holds the figures and all their text in a join's hash table, and not the ids.
    "disabled_optimizers": "join_order,build_side_probe_side",
}
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4")  # a paper's figures repeat its text
_LATER = [name for name in FIGURE_FEATURES if name not in (*FORMAT_1_FIGURE, *GATED)]
_SCHEMA = FIGURE_FEATURES.arrow_schema.append(FEATURES.arrow_schema.field("overruled"))


@dataclass(frozen=True)
class Figures:
    """Its methods take rows of `facts`, whose `source` lets them read only the files that hold those."""

    db: duckdb.DuckDBPyConnection
    new: Path
    released: Sequence[Path]
    carried: pa.Table

    def facts(self, columns: Sequence[str]) -> pa.Table:
        """A few columns of every figure."""
        figures = self._figures(range(_NEW, len(self.released)))
        return own_verdicts(figures.select(*columns, "overruled", "source").to_arrow_table())

    def digests(self, rows: pa.Table) -> dict[str, str]:
        """By id, a hash that changes whenever the figure does. `rows` give the cascade's own verdicts."""
        self._want(rows)
        # The gate may have emptied the other columns. The paper's keys in the work store stand for those.
        first = ", ".join(
            f"{name} := {'wanted' if name in VERDICT else 'f'}.{name}" for name in FORMAT_1_FIGURE
        )
        digest = ", ".join([f"struct_pack({first})::VARCHAR", *(f"'{n}' || f.{n}::VARCHAR" for n in _LATER)])
        query = f"SELECT figure_id, md5(concat({digest})) FROM figures AS f JOIN wanted USING (figure_id)"
        return dict(self.db.sql(query).fetchall())

    def in_groups(self, groups: Sequence[pa.Table]) -> Iterator[list[Row]]:
        """The whole rows of each group, a group at a time."""
        for lot in self._in_lots(groups) if groups else ():
            ordered = self.db.from_arrow(lot).order("part, paper_id, page, bbox[2], figure_id")
            rows = flatten(batch.to_pylist() for batch in ordered.to_arrow_reader(2_000))
            for _, group in groupby(rows, key=itemgetter("part")):
                yield list(group)

    def _in_lots(self, groups: Sequence[pa.Table]) -> Iterator[pa.Table]:
        """Deal the rows into a file for each run of groups: sorted all at once, they outgrow the memory."""
        lot_of = np.cumsum([*map(len, groups)]) // ROWS_PER_LOT
        numbered = (rows.append_column("part", pa.repeat(n, len(rows))) for n, rows in enumerate(groups))
        self._want(pa.concat_tables(numbered))
        batches = self.db.sql("FROM figures JOIN wanted USING (figure_id)").to_arrow_reader(10_000)
        paths = {lot: self.new.with_name(f"lot-{lot}.arrows") for lot in lot_of}
        with ExitStack() as stack:
            files = {
                lot: stack.enter_context(pa.ipc.new_stream(str(path), batches.schema, options=_COMPRESSED))
                for lot, path in paths.items()
            }
            for batch in batches:
                for lot in np.unique(lots := lot_of[batch["part"].to_numpy()]):
                    files[lot].write(batch.filter(lots == lot))
        for path in paths.values():
            with pa.OSFile(str(path)) as file:
                rows = pa.ipc.open_stream(file).read_all()
            path.unlink()
            yield rows

    def _want(self, rows: pa.Table) -> None:
        self.db.register("wanted", rows.drop_columns("source"))
        self._figures(rows["source"].unique().to_pylist()).select(*FIGURE_FEATURES).create_view("figures")

    def _figures(self, sources: Iterable[int]) -> duckdb.DuckDBPyRelation:
        def read(paths: Sequence[Path], source: str) -> duckdb.DuckDBPyRelation:
            return read_shards(self.db, paths, _SCHEMA.names).select(
                f"* EXCLUDE file_index, {source} AS source"
            )

        figures = read([self.new], str(_NEW))
        if numbers := [source for source in sources if source != _NEW]:
            released = read([self.released[number] for number in numbers], f"{numbers}[file_index::INT + 1]")
            figures = figures.union(released.join(self.db.from_arrow(self.carried), "paper_id", "semi"))
        return figures


@contextmanager
def joined(
    new: Iterable[Row], old: Release | None, carried: Iterable[str], scratch: Path
) -> Iterator[Figures]:
    """The `new` figures, and `old`'s figures of the papers that are `carried` over."""
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as spill:
        with pq.ParquetWriter(fresh := Path(spill, "new.parquet"), _SCHEMA) as writer:
            for rows in chunked(new, 2_000):
                writer.write_table(pa.Table.from_pylist(rows, _SCHEMA))
        with connect(**_SETTINGS, temp_directory=spill) as db:
            papers = pa.table({"paper_id": pa.array(carried, pa.string())})
            yield Figures(db, fresh, old.candidate_files if old and len(papers) else [], papers)
