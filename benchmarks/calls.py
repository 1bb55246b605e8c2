"""Uses of the Python API and of its peers. Each runs in a process of its own, and gives its seconds."""

import io
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import datasets
import numpy as np
from PIL import Image

import diagrambank
from benchmarks.measure import medians, timed
from diagrambank import slug

if TYPE_CHECKING:
    from diagrambank_search.index.reader import Index


def load_dataset(release: str, holdout: str) -> float:
    return timed(datasets.load_dataset, release, f"holdout_{slug(holdout)}")


def load(release: str, holdout: str, view: str = "cascade_release") -> float:
    return timed(diagrambank.load, view, release, holdout=holdout)


def declaration(release: str, holdout: str) -> float:
    return timed(diagrambank.declaration, source=release, holdout=holdout)


def stream(release: str, holdout: str, plain: bool) -> dict[str, float]:
    import torch  # noqa: F401  # `datasets` imports it when it first streams. A training loop has it already.

    def rows(columns: list[str] | None = None) -> datasets.IterableDataset:
        if not plain:
            return diagrambank.load(source=release, holdout=holdout, columns=columns, streaming=True)["train"]
        split = datasets.load_dataset(release, f"holdout_{slug(holdout)}", streaming=True)["train"]
        return split.select_columns(columns) if columns else split

    def count() -> Counter:
        batches = rows(["venue", "year"]).iter(1_000)
        return Counter(key for batch in batches for key in zip(batch["venue"], batch["year"], strict=True))

    return {"the first row": timed(lambda: next(iter(rows()))), "count by venue and year": timed(count)}


def epoch(release: str, holdout: str, samples: int) -> dict[str, float]:
    """Decode the same samples from each source. The sources take turns, 50 samples at a time."""
    import webdataset

    @cache
    def png(webp: bytes) -> bytes:
        Image.open(io.BytesIO(webp)).save(out := io.BytesIO(), "png")
        return out.getvalue()

    def train(streaming: bool) -> datasets.Dataset:
        options = {"columns": ["image", "figure_caption"], "require_image": True, "streaming": streaming}
        return diagrambank.load(source=release, holdout=holdout, **options)["train"]

    with webdataset.TarWriter("epoch.tar") as tar:
        for number, row in enumerate(islice(train(True).decode(False), samples)):
            webp = row["image"]["bytes"]
            unnumbered = webp[: 8 + int.from_bytes(webp[4:8], "little")]
            tar.write({"__key__": str(number), "png": png(unnumbered), "txt": row["figure_caption"]})
    sources = {
        "an epoch": (row["image"] for row in train(False)),
        "an epoch, streamed": (row["image"] for row in train(True)),
        "webdataset": (
            row["png"] for row in webdataset.WebDataset("epoch.tar", shardshuffle=False).decode("pil")
        ),
    }

    def decode(images: Iterable[Image.Image]) -> None:
        for image in islice(images, 50):
            image.load()

    seconds: Counter = Counter()
    for _ in range(samples // 50):
        seconds.update({name: timed(decode, images) for name, images in sources.items()})
    return seconds


def search(release: str, venue: str) -> dict[str, float]:
    from benchmarks.made_up import REQUESTS
    from diagrambank_search.query import ranking
    from diagrambank_search.searcher import Searcher

    opened = cache(lambda: Searcher(Path(release)))
    first = timed(lambda: opened().search(REQUESTS[0]))
    searcher, index = opened(), opened().index
    embed = index.models.text.embedder(queries=True)
    steps = {
        "`fused`": searcher.search,
        # Other words, since the last requests' embeddings are remembered.
        "`fused`, by venue and years": lambda text: searcher.search(
            f"just {text}", venue=venue, year="2024-2025"
        ),
        "`hierarchical`": lambda text: searcher.search(text, mode="hierarchical"),
        "`caption`": lambda text: searcher.search(text, mode="caption"),
        "embedding": lambda text: embed([text]),
    }
    everything, stages = np.ones(len(index), bool), ("title", "abstract", "caption")
    scans = {
        "staged": lambda query: ranking.staged(index, dict.fromkeys(stages, query), everything, 3),
        "deep fetch": _deep_fetch(index),
    }
    return {"first": first} | medians(steps, REQUESTS) | medians(scans, embed(REQUESTS))


def _deep_fetch(index: "Index") -> Callable[[np.ndarray], object]:
    """The paper's search: flat indices with a vector for each figure, and 10,000 neighbours to filter."""
    import faiss

    flat = {}
    for field in ("title", "abstract", "caption"):
        vectors = index.fields[field]
        flat[field] = faiss.IndexFlatIP(vectors.width)
        flat[field].add(vectors.of_rows(np.flatnonzero(vectors.present)))

    def search(query: np.ndarray) -> list[int]:
        rows = flat["title"].search(query[None], 100)[1][0].tolist()
        for field, depth, keep in ("abstract", 100, 10), ("caption", 1_000, 3):
            nearest = flat[field].search(query[None], depth * max(len(rows), 1))[1][0]
            rows = nearest[np.isin(nearest, rows)][:keep].tolist()
        return rows

    return search
