"""One table of figures, from those just made and those already released."""

import glob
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

from diagrambank import FIGURE_FEATURES, Row
from diagrambank_common.database import connect
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.gate import QUOTED

ROWS_PER_LOT = 20_000
_NEW = -1
_SETTINGS = {
    "memory_limit": "1GB",
    "threads": "2",  # each needs its share of that, and Python reads the rows no faster
    # Left to choose, it holds the figures and all their text in a join's hash table, and not the ids.
    "disabled_optimizers": "join_order,build_side_probe_side",
}
_BEFORE_OVERRULE = """REPLACE (
    coalesce(overruled.fate, fate) AS fate, coalesce(overruled.cascade_path, cascade_path) AS cascade_path
)"""


@dataclass(frozen=True)
class Figures:
    """Its methods take rows of `facts`, whose `source` lets them read only the files that hold those."""

    db: duckdb.DuckDBPyConnection
    new: Path
    released: Sequence[Path]
    carried: pa.Table

    def facts(self, columns: Sequence[str]) -> pa.Table:
        """A few columns of every figure."""
        return self._figures(range(_NEW, len(self.released))).select(*columns, "source").to_arrow_table()

    def digests(self, rows: pa.Table) -> dict[str, str]:
        """By id, a hash that changes whenever the figure does."""
        self._want(rows)
        # The gate may have emptied the quoted text. The paper's extraction key stands for that.
        untexted = f"SELECT * EXCLUDE ({', '.join(QUOTED)}) FROM figures SEMI JOIN wanted USING (figure_id)"
        return dict(self.db.sql(f"SELECT figure_id, md5(f::VARCHAR) FROM ({untexted}) AS f").fetchall())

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
        paths = {lot: str(self.new.with_name(f"lot-{lot}.arrows")) for lot in lot_of}
        with ExitStack() as stack:
            files = {lot: stack.enter_context(pa.ipc.new_stream(paths[lot], batches.schema)) for lot in paths}
            for batch in batches:
                for lot in np.unique(lots := lot_of[batch["part"].to_numpy()]):
                    files[lot].write(batch.filter(lots == lot))
        for path in paths.values():
            with pa.OSFile(path) as file:
                yield pa.ipc.open_stream(file).read_all()

    def _want(self, rows: pa.Table) -> None:
        self.db.register("wanted", rows.drop_columns("source"))
        self._figures(rows["source"].unique().to_pylist()).select(*FIGURE_FEATURES).create_view("figures")

    def _figures(self, sources: Iterable[int]) -> duckdb.DuckDBPyRelation:
        figures = self._read([self.new]).select(f"*, {_NEW} AS source")
        if numbers := [source for source in sources if source != _NEW]:
            released = self._read([self.released[number] for number in numbers])
            released = released.select(f"* {_BEFORE_OVERRULE}, {numbers}[file_index::INT + 1] AS source")
            released = released.select(*FIGURE_FEATURES, "source")
            figures = figures.union(released.join(self.db.from_arrow(self.carried), "paper_id", "semi"))
        return figures

    def _read(self, paths: Sequence[Path]) -> duckdb.DuckDBPyRelation:
        return self.db.read_parquet([glob.escape(str(path)) for path in paths], hive_partitioning=False)


@contextmanager
def joined(
    new: Iterable[Row], old: Release | None, carried: Iterable[str], scratch: Path
) -> Iterator[Figures]:
    """The `new` figures, and `old`'s figures of the papers that are `carried` over."""
    schema = FIGURE_FEATURES.arrow_schema
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as spill:
        with pq.ParquetWriter(fresh := Path(spill, "new.parquet"), schema) as writer:
            for rows in chunked(new, 2_000):
                writer.write_table(pa.Table.from_pylist(rows, schema))
        with connect(**_SETTINGS, temp_directory=spill) as db:
            papers = pa.table({"paper_id": pa.array(carried, pa.string())})
            yield Figures(db, fresh, old.candidate_files if old and len(papers) else [], papers)
