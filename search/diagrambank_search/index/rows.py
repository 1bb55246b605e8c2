"""The rows of an index. What filters need of all of them is a table, and the rest is read a row at a time."""

import json
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import Row
from diagrambank_common.files.arrays import Arrays

_TEXTS = ("figure_id", "paper_id", "pdf_sha256", "title", "venue", "diagram_type", "license", "duplicate_of")
_TABLE = pa.schema(
    dict.fromkeys((*_TEXTS, "paper_pixels"), pa.string())
    | {"year": pa.int32(), "has_image": pa.bool_(), "redistributable": pa.bool_()}
)
_UNSTORED = ("shard", "keys", "labels", "structure")
_LONGEST_CHAIN = 20  # as a power of two


def row_arrays(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    lines = [
        json.dumps({n: v for n, v in row.items() if v is not None and n not in _UNSTORED}) for row in rows
    ]
    batch = pa.RecordBatch.from_pylist([row | {"paper_pixels": _paper_pixels(row)} for row in rows], _TABLE)
    return {
        "table": np.frombuffer(batch.serialize(), np.uint8),
        "rows": np.frombuffer("".join(lines).encode(), np.uint8),
        "rows.starts": np.cumulative_sum([*map(len, lines)], dtype=np.int64, include_initial=True),
    }


def _paper_pixels(row: Row) -> str | None:
    """Equal for the very same picture within one paper."""
    return row["pixels_sha256"] and row["paper_id"] + row["pixels_sha256"][:16]


class Rows:
    def __init__(self, segments: dict[int, Arrays]) -> None:
        """Each segment is under its shard's place in the manifest."""
        self._segments = list(segments.items())
        batches = [pa.ipc.read_record_batch(pa.py_buffer(s.read("table")), _TABLE) for s in segments.values()]
        self.table = pa.Table.from_batches(batches).combine_chunks()
        self.starts = np.cumulative_sum([*map(len, batches)], include_initial=True)
        """The place of each segment's first row, and then the number of rows."""
        self._lines = cache(lambda segment: segment.read("rows.starts"))

    def __getitem__(self, place: int) -> Row:
        """It leaves out what is null."""
        number = np.searchsorted(self.starts, place, "right") - 1
        (shard, segment), at = self._segments[number], place - self.starts[number]
        return json.loads(segment.read("rows", *self._lines(segment)[at : at + 2]).tobytes()) | {
            "shard": shard
        }

    @cached_property
    def places(self) -> dict[str, int]:
        return {figure_id: place for place, figure_id in enumerate(self.table["figure_id"].to_pylist())}

    @cached_property
    def newest(self) -> np.ndarray:
        order = pc.sort_indices(self.table, [("year", "descending"), ("figure_id", "ascending")])
        return order.to_numpy().astype(int)

    @cached_property
    def families(self) -> np.ndarray:
        """A number for each row, which its copies in other papers share.

        Within one paper only the very same pixels are a copy: figures that differ a little do so on purpose.
        """
        table, own = self.table, np.arange(len(self.table))
        originals = pc.index_in(table["duplicate_of"], table["figure_id"], skip_nulls=True)
        repeated = pc.index_in(table["paper_pixels"], table["paper_pixels"], skip_nulls=True)
        families = pc.coalesce(originals, repeated, pa.array(own, pa.int32())).to_numpy()
        for _ in range(_LONGEST_CHAIN):
            families = families[families]
        return families
