"""Rules that are written for one row, applied to a table of half a million."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import Row

EVERY_ROW = pc.scalar(True)


def groups(rows: pa.Table, keys: Sequence[str]) -> Iterator[tuple[Row, np.ndarray]]:
    """For each distinct value of the `keys`, the first row that has it and the places of all that do."""
    numbered = rows.select(keys).append_column("at", pa.arange(0, len(rows)))
    lists = numbered.group_by(keys, use_threads=False).aggregate([("at", "list")])["at_list"]
    places = [places.values.to_numpy() for places in lists]
    return zip(rows.take(pa.array([at[0] for at in places], pa.int64())).to_pylist(), places, strict=True)


def by_group(rows: pa.Table, keys: Sequence[str], rule: Callable[[Row], Any], type: pa.DataType) -> pa.Array:
    """What `rule` says of each row. It must say the same of rows that are alike in the `keys`."""
    group_of, outcomes = np.empty(len(rows), int), []
    for number, (row, places) in enumerate(groups(rows, keys)):
        group_of[places] = number
        outcomes.append(rule(row))
    return pa.array(outcomes, type).take(group_of)


def tally(rows: pa.Table, *keys: str) -> Counter[Any]:
    """How many rows have each value of one column, or each tuple of several."""
    counted = rows.group_by(keys, use_threads=False).aggregate([([], "count_all")]).to_pydict()
    values = zip(*map(counted.get, keys), strict=True) if keys[1:] else counted[keys[0]]
    return Counter(dict(zip(values, counted["count_all"], strict=True)))


def where(rows: pa.Table, holds: pc.Expression | pa.Array | pa.ChunkedArray) -> pa.Table:
    """`rows.filter`, which would copy every image even if all the rows pass."""
    if isinstance(holds, pc.Expression):
        return rows if holds.equals(EVERY_ROW) else rows.filter(holds)
    return rows if pc.all(holds, skip_nulls=False).as_py() else rows.filter(holds)


def with_columns(rows: pa.Table, **columns: Any) -> pa.Table:
    return pa.table(_columns(rows) | columns)


def with_table(rows: pa.Table, more: pa.Table) -> pa.Table:
    return with_columns(rows, **_columns(more))


def _columns(rows: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(rows.column_names, rows.columns, strict=True))


def among(column: pa.ChunkedArray, texts: Iterable[str]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(list(texts), pa.string()))


def places_in(column: pa.ChunkedArray, texts: Iterable[str]) -> pa.ChunkedArray:
    """Where in `texts` each value is, or null."""
    return pc.index_in(column, pa.array(list(texts), pa.string()))


def equal(a: pa.ChunkedArray, b: pa.ChunkedArray) -> np.ndarray:
    """Cell by cell. Null equals null."""
    if pa.types.is_struct(a.type):
        return np.logical_and.reduce([*map(equal, a.flatten(), b.flatten())])
    return pc.coalesce(pc.equal(a, b), pc.and_(a.is_null(), b.is_null())).to_numpy()
