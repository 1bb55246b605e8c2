"""Make the segments of some shards."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from diagrambank import Row
from diagrambank_common.files.arrays import Arrays
from diagrambank_common.progress import Progress
from diagrambank_release.format.parquet import read_columns
from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import Cache
from diagrambank_release.index.catalogue import TEXTS, download_shard, key_of, read_rows
from diagrambank_release.index.segments import packed, segment_name
from diagrambank_search.index.embedding import cached_vectors, embed_images, embed_texts
from diagrambank_search.index.reader import Models
from diagrambank_search.index.rows import row_arrays
from diagrambank_search.index.structure import graph_texts
from diagrambank_search.index.vectors import vector_arrays
from diagrambank_search.index.words import word_arrays

# Eight bits are quicker to read. With sixteen, the paper's staged search is as good as exact.
INTEGERS = (
    dict.fromkeys(TEXTS, np.int8)
    | dict.fromkeys(("title", "abstract", "caption"), np.int16)
    | {"image": np.int8}
)


def write_segments(
    release: Release, numbers: Sequence[int], folder: Path, models: Models, progress: Progress
) -> tuple[dict[int, Arrays], dict[str, int]]:
    """Gives them by their shards' numbers, and how many texts and images were new."""
    cache, shards = Cache(folder.parent), {number: _prepared(release, number) for number in numbers}
    rows = [row for some in shards.values() for row in some]
    embedded = {
        "texts": embed_texts(rows, models.text, cache, progress),
        "images": embed_images(release, rows, models.image, cache, progress),
    }
    segments = {}
    for number, some in shards.items():
        path = folder / segment_name(release.manifest.shards[number])
        Arrays.write(path, _arrays(some, models, cache))
        segments[number] = Arrays(path)
        progress("segments", len(segments), len(shards))
    return segments, embedded


def _prepared(release: Release, number: int) -> list[Row]:
    rows, graphs = read_rows(release, number), read_columns(download_shard(release, number), ["graph"])
    for row, texts in zip(rows, graph_texts(graphs["graph"]), strict=True):
        row |= texts | {"keys": {field: key_of(row, field) for field in INTEGERS}}
    return rows


def _arrays(rows: Sequence[Row], models: Models, cache: Cache) -> dict[str, np.ndarray]:
    arrays = row_arrays(rows) | word_arrays(rows)
    arrays["keys"] = packed(sorted({key for row in rows for key in row["keys"].values() if key}))
    for field, integer in INTEGERS.items():
        if model := models.image if field == "image" else models.text:
            keys = [row["keys"][field] for row in rows]
            arrays |= vector_arrays(field, keys, partial(cached_vectors, cache, model.identity), integer)
    return arrays
