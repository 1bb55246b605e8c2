"""How long a warm query takes in a large release, and the staged search against the paper's deep fetch.

    python benchmarks/search_speed.py [--rows 57100]

The release and its index are written by the real code, from made-up rows with as many words as real ones.
Their vectors are random, since embedding them would take hours and an exact scan takes the same time whatever
they hold. Each query is embedded by the real models.
"""

import argparse
import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import numpy as np
from PIL import Image

from diagrambank import sha256
from diagrambank_builder.classify.settings import DEFAULT_MODEL
from diagrambank_release.folder import Release
from diagrambank_search import ranking, text_model
from diagrambank_search.cache import THUMBNAIL, Cache, home_of
from diagrambank_search.catalogue import TEXTS, key_of, read_rows, searchable
from diagrambank_search.image_model import ImageModel
from diagrambank_search.searcher import Searcher

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from made_up_rows import paper, release_of

ROWS_PER_PAPER = 57_100 / 26_751
REQUESTS = [
    f"{shape} {topic}"
    for shape in (
        "a pipeline with three stages and a feedback loop for",
        "an encoder and a decoder joined by cross attention, used in",
        "two columns that compare a baseline with a new method for",
        "a graph of agents that pass messages during",
        "stacked residual blocks with skip connections for",
    )
    for topic in (
        "image generation",
        "federated learning",
        "code repair",
        "protein design",
        "robot planning",
        "speech recognition",
    )
]
random = np.random.default_rng(0)


def write_release(folder: Path, rows: int) -> Release:
    # The requests' words are the commonest, which is the worst case for BM25.
    vocabulary = np.array([*sorted({*" ".join(REQUESTS).split()}), *(f"w{n}" for n in range(50_000))], object)

    def text(words: int) -> str:
        return " ".join(vocabulary[(len(vocabulary) ** random.random(words)).astype(int) - 1])

    def figure() -> dict:
        digest = sha256(random.bytes(8))
        texts = {"figure_caption": text(60), "figure_context": [text(150)], "figure_text": text(50)}
        return {"looks": "any", "image_hash": digest, "pixels_sha256": digest, **texts}

    papers = [
        paper(
            f"p{n}",
            *(figure() for _ in group),
            title=text(9),
            abstract=text(180),
            venue=("ICLR", "ICML", "NeurIPS", "TMLR")[n % 4],
            year=2021 + n % 5,
        )
        for n, group in enumerate(np.array_split(range(rows), round(rows / ROWS_PER_PAPER)))
    ]
    return release_of(folder, papers)


def fill_cache(release: Release) -> None:
    home_of(release.folder).mkdir()
    cache, text, image = (
        Cache(home_of(release.folder)),
        text_model.text_model(text_model.DEFAULT),
        ImageModel(DEFAULT_MODEL),
    )
    Image.new("RGB", (1, 1)).save(thumbnail := io.BytesIO(), "WEBP")
    for number, _ in searchable(release):
        rows = read_rows(release, number).to_pylist()
        for maker, width, fields in (text.identity, 384, TEXTS), (image.identity, 768, ["image"]):
            keys = {key_of(row, field) for row in rows for field in fields}
            vectors = random.standard_normal((len(keys), width), np.float32)
            faiss.normalize_L2(vectors)
            cache.put((maker, key, v.tobytes()) for key, v in zip(keys, vectors.astype("<f2"), strict=True))
        cache.put((THUMBNAIL, row["pixels_sha256"], thumbnail.getvalue()) for row in rows)


def deep_fetch(searcher: Searcher) -> Callable[[np.ndarray], list[int]]:
    """The paper's search: flat indices with a vector for each figure, and 10,000 neighbours to filter."""
    flat = {}
    for field in ("title", "abstract", "caption"):
        vectors = searcher.index.fields[field]
        flat[field] = faiss.IndexFlatIP(vectors.index.d)
        flat[field].add(vectors.index.reconstruct_batch(vectors.slots))

    def search(query: np.ndarray) -> list[int]:
        rows = flat["title"].search(query[None], 100)[1][0].tolist()
        for field, depth, keep in ("abstract", 100, 10), ("caption", 1_000, 3):
            nearest = flat[field].search(query[None], depth * max(len(rows), 1))[1][0]
            rows = nearest[np.isin(nearest, rows)][:keep].tolist()
        return rows

    return search


def report(cases: dict[str, Callable[[int], object]]) -> dict[str, float]:
    """Cases take turns, so that they meet the same load."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in cases}
    for turn in range(-2, 2 * len(REQUESTS)):
        for name, case in cases.items():
            wall, cpu = time.perf_counter(), time.process_time()
            case(turn % len(REQUESTS))
            if turn >= 0:
                times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    medians = {}
    for name, taken in times.items():
        wall_ms, cpu_ms = 1000 * np.array(taken).T
        medians[name] = float(np.median(wall_ms))
        print(
            f"| {name} | {medians[name]:.1f} | {np.percentile(wall_ms, 95):.1f} | {np.median(cpu_ms):.1f} |"
        )
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=57_100)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the release for the next run")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)) / f"rows-{args.rows}"
        if not folder.exists():
            fill_cache(write_release(folder, args.rows))
        start = time.perf_counter()
        searcher = Searcher(folder)
        index = searcher.index
        print(f"{len(index):,} rows, ready in {time.perf_counter() - start:.1f} s\n")
        print("| query | median ms | 95th percentile | CPU ms |\n|---|---|---|---|")
        cases = {
            "fused": {},
            "fused, by venue and years": {"venue": "ICML", "year": "2022-2024"},
            "hierarchical": {"mode": "hierarchical"},
            "caption": {"mode": "caption"},
        }
        report(
            {name: lambda n, o=options: searcher.search(REQUESTS[n], **o) for name, options in cases.items()}
        )

        queries, everything = index.models.text.embed(REQUESTS, queries=True), np.ones(len(index), bool)
        theirs, stages = deep_fetch(searcher), ("title", "abstract", "caption")
        staged, deep = report(
            {
                "staged search, without embedding": lambda n: ranking.staged(
                    index, dict.fromkeys(stages, queries[n]), everything, 3
                ),
                "the paper's deep fetch, without embedding": lambda n: theirs(queries[n]),
            }
        ).values()
        print(f"\nThe staged search is {deep / staged:.1f} times as fast as the deep fetch.")


if __name__ == "__main__":
    main()
