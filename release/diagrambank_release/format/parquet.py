"""Rows to Parquet bytes: the same rows always give the same bytes."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from diagrambank import Row

ROWS_PER_GROUP = 100
MAX_GROUP_BYTES = 32 * 2**20
_ROWS_PER_GROUP_OF_TEXT = 2_000


def parquet_bytes(rows: Iterable[Row], schema: pa.Schema, *, images: bool = False) -> memoryview:
    out = pa.BufferOutputStream()
    with pq.ParquetWriter(
        out,
        schema,
        compression="zstd",
        use_dictionary=[field.name for field in schema if not pa.types.is_nested(field.type)],
        write_statistics=[field.name for field in schema if pa.types.is_primitive(field.type)] + ["paper_id"],
        write_page_index=True,
    ) as writer:
        for group in _row_groups(rows, ROWS_PER_GROUP if images else _ROWS_PER_GROUP_OF_TEXT):
            writer.write_table(pa.Table.from_pylist(group, schema))
    return memoryview(out.getvalue())


def _row_groups(rows: Iterable[Row], most_rows: int) -> Iterator[list[Row]]:
    group: list[Row] = []
    size = 0
    for row in rows:
        more = len(row["image"]["bytes"]) if row.get("image") else 0
        if group and (len(group) == most_rows or size + more > MAX_GROUP_BYTES):
            yield group
            group, size = [], 0
        group.append(row)
        size += more
    if group:
        yield group
