"""One table of figures, from those just made and those already released."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import chunked

from diagrambank import FIGURE_FEATURES, Row
from diagrambank_release.folder import Release
from diagrambank_release.gate import QUOTED

_BEFORE_OVERRULE = """REPLACE (
    coalesce(overruled.fate, fate) AS fate, coalesce(overruled.cascade_path, cascade_path) AS cascade_path
)"""


@dataclass(frozen=True)
class Figures:
    db: duckdb.DuckDBPyConnection

    def facts(self, columns: Sequence[str]) -> list[Row]:
        """A few columns of every figure, with a `digest` that changes whenever the figure does."""
        # The gate may have emptied the quoted text. The paper's extraction key stands for that.
        untexted = f"(SELECT * EXCLUDE ({', '.join(QUOTED)}) FROM figures) AS figure"
        query = f"SELECT {', '.join(columns)}, md5(figure::VARCHAR) AS digest FROM {untexted}"
        return list(self._rows(f"{query} ORDER BY figure_id"))

    def in_groups(self, groups: Sequence[Sequence[str]]) -> Iterator[list[Row]]:
        """The whole rows of each group of figure ids, in one pass, a group at a time."""
        if not groups:
            return
        numbers = [number for number, ids in enumerate(groups) for _ in ids]
        self.db.register(
            "wanted", pa.table({"part": numbers, "figure_id": [i for ids in groups for i in ids]})
        )
        rows = self._rows(
            "FROM wanted JOIN figures USING (figure_id) ORDER BY part, paper_id, page, bbox[2], figure_id"
        )
        for _, group in groupby(rows, key=itemgetter("part")):
            yield list(group)

    def _rows(self, query: str) -> Iterator[Row]:
        for batch in self.db.sql(query).to_arrow_reader(2_000):
            yield from batch.to_pylist()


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
        with duckdb.connect(config={"memory_limit": "1GB", "temp_directory": spill}) as db:
            db.execute("SET enable_progress_bar = false")
            figures = db.read_parquet(_literal(fresh), hive_partitioning=False)
            if old and old.candidate_files:
                db.register("carried", pa.table({"paper_id": pa.array(carried, pa.string())}))
                released = db.read_parquet([*map(_literal, old.candidate_files)], hive_partitioning=False)
                released = released.select(f"* {_BEFORE_OVERRULE}").select(*schema.names)
                figures = figures.union(released.join(db.table("carried"), "paper_id", "semi"))
            figures.create_view("figures")
            yield Figures(db)


def _literal(path: Path) -> str:
    return glob.escape(str(path))
