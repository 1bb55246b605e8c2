"""Write and read shards. The same rows always give the same bytes."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Features
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from more_itertools import map_reduce

from diagrambank import COLUMNS, Row, features_of
from diagrambank_common.images import format_of

SCHEMA = Features({column.name: column.type for column in COLUMNS}).arrow_schema
ROWS_PER_GROUP = 100
MAX_GROUP_BYTES = 32 * 2**20
_ROWS_PER_GROUP_OF_TEXT = 2_000
_COUNTED = ("paper_id", "svg")  # text with statistics: to find a paper, and for `filled`


@cache
def schema_of(kind: str) -> pa.Schema:
    return features_of(kind).arrow_schema


def parquet_bytes(rows: Iterable[Row], schema: pa.Schema, heavy: str | None = None) -> memoryview:
    out = pa.BufferOutputStream()
    with pq.ParquetWriter(
        out,
        schema,
        compression="zstd",
        use_dictionary=[field.name for field in schema if not pa.types.is_nested(field.type)],
        write_statistics=[f.name for f in schema if pa.types.is_primitive(f.type) or f.name in _COUNTED],
        write_page_index=True,
    ) as writer:
        for group in _row_groups(rows, heavy):
            writer.write_table(pa.Table.from_pylist(group, schema))
    return memoryview(out.getvalue())


def _row_groups(rows: Iterable[Row], heavy: str | None) -> Iterator[list[Row]]:
    most_rows = ROWS_PER_GROUP if heavy else _ROWS_PER_GROUP_OF_TEXT
    group: list[Row] = []
    size = 0
    for row in rows:
        more = len(bytes_of(row.get(heavy or "")) or b"")
        if group and (len(group) == most_rows or size + more > MAX_GROUP_BYTES):
            yield group
            group, size = [], 0
        group.append(row)
        size += more
    if group:
        yield group


def read_columns(path: Path, columns: Iterable[str]) -> pa.Table:
    """A shard that was written before a column was declared has it null."""
    with pq.ParquetFile(path) as file:
        return with_missing(file.read(columns := list(columns)), columns)


def filled(file: pq.ParquetFile, columns: Sequence[str]) -> dict[str, np.ndarray]:
    """Which cells of each column are not null. A column that a shard lacks is null."""
    leaves = map_reduce(range(len(file.schema)), lambda at: file.schema.column(at).path.partition(".")[0])
    found = {name: np.zeros(file.metadata.num_rows, bool) for name in columns}
    groups = [*map(file.metadata.row_group, range(file.num_row_groups))]
    for name in found.keys() & leaves.keys() if groups else ():
        # Any part of a nested column tells. The footer is believed that all is filled, but never that
        # something is empty, since readers would give the cells whatever it says.
        leaf = min(leaves[name], key=lambda at: groups[0].column(at).total_uncompressed_size)
        path, chunks = file.schema.column(leaf).path, [group.column(leaf) for group in groups]
        if path == name and all(c.statistics and c.statistics.null_count == 0 for c in chunks):
            found[name][:] = True
        else:
            found[name] = file.read([path], use_threads=False)[name].is_valid().to_numpy()
    return found


def read_shards(db: DuckDBPyConnection, paths: Sequence[Path], columns: Iterable[str]) -> DuckDBPyRelation:
    """The same for DuckDB, with each row's `file_index`."""
    rows = db.read_parquet(
        [glob.escape(str(path)) for path in paths], hive_partitioning=False, union_by_name=True
    )
    return rows.select(
        ", ".join([*(f'"{n}"' if n in rows.columns else f'NULL AS "{n}"' for n in columns), "file_index"])
    )


def with_missing(rows: pa.Table, columns: Sequence[str]) -> pa.Table:
    for name in {*columns} - {*rows.column_names}:
        rows = rows.append_column(SCHEMA.field(name), pa.nulls(len(rows), SCHEMA.field(name).type))
    return rows.select(columns).replace_schema_metadata()


def read_heavy(path: Path, column: str, places: Sequence[int]) -> Iterator[bytes | None]:
    """The images, say, at these rising places in a shard."""
    return map(bytes_of, read_cells(path, column, places))


def read_cells(path: Path, column: str, places: Sequence[int]) -> Iterator[Any]:
    """Only the row groups that hold those places are read."""
    with pq.ParquetFile(path) as file:
        start = 0
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if wanted := [at - start for at in places if start <= at < end]:
                cells = with_missing(file.read_row_group(group, [column]), [column])[column]
                yield from (cells[at].as_py() for at in wanted)
            start = end


def bytes_of(cell: Row | str | None) -> bytes | None:
    """A heavy cell is an image, which `datasets` keeps with a path, or text."""
    return cell.encode() if isinstance(cell, str) else cell["bytes"] if cell else None


def cell_of_bytes(data: bytes, column: str, figure_id: str) -> Row | str:
    return {"bytes": data, "path": f"{figure_id}.{format_of(data)}"} if column == "image" else data.decode()
