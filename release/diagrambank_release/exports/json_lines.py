"""Rows as JSON. DuckDB writes it, since a graph is slow to turn into Python's objects and back."""

import codecs
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from diagrambank_common.database import connect
from diagrambank_common.threads import threaded

_THREADS = 2
_ESCAPE = "diagrambank-json"


def _escaped(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_ESCAPE, _escaped)


def with_json(
    batches: Iterable[pa.Table], columns: Collection[str]
) -> Iterator[tuple[pa.Table, list[bytes]]]:
    """Each batch with a line for each row. They are ASCII, because some readers break lines at U+2028."""
    with connect(threads="1") as db:

        def encoded(rows: pa.Table) -> tuple[pa.Table, list[bytes]]:
            with db.cursor() as cursor:
                lines = cursor.from_arrow(rows.select([*columns])).set_alias("t").project("to_json(t)")
                texts = lines.to_arrow_table()[0].to_pylist()  # in half the time of `fetchall`
                return rows, [text.encode("ascii", _ESCAPE) for text in texts]

        yield from threaded(encoded, batches, _THREADS, ahead=2 * _THREADS)


def write_json_lines(path: Path, batches: Iterable[pa.Table], columns: Collection[str]) -> None:
    with path.open("wb") as out:
        for _, lines in with_json(batches, columns):
            out.write(b"\n".join([*lines, b""]))
