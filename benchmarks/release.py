"""Time writing, reading and checking a release, each beside its peer in one run.

    diagrambank build ../shared/bench/papers --private --out /tmp/real
    python benchmarks/release.py /tmp/real --rows 57100

The given release's diagrams and text are repeated over the published dataset's venues and years. Each copy
of an image ends in its own number, so that Parquet cannot store it once. Each job runs in a fresh process,
is timed after its imports, and finds its files in the page cache.
"""

import argparse
import io
import json
import os
import resource
import shutil
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache, partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import psutil
import pyarrow.parquet as pq
from PIL import Image

import diagrambank
from diagrambank import FEATURES, PAPER_FEATURES, VIEWS, cell_of, sha256
from diagrambank_release.assemble import write_release
from diagrambank_release.contents import Contents
from diagrambank_release.files import sha256_of
from diagrambank_release.folder import PAPERS, Release
from diagrambank_release.manifest import Terms
from diagrambank_release.verify import verify

# Rows in the published dataset, and the years that they come from.
VENUES = {
    "ICLR": (20_516, range(2017, 2027)),
    "NeurIPS": (19_655, (2021, 2022, 2024, 2025)),
    "ICML": (11_267, range(2023, 2026)),
    "TMLR": (5_662, range(2022, 2027)),
}
PLACES = [
    (v, year) for v, (rows, years) in VENUES.items() for year in years for _ in range(rows // len(years))
]
THREE_VIEWS = ("cascade_release", "all_clip", "high_confidence")
TRAINED_ON = ["image", "figure_caption"]


@cache
def real_rows(source):
    release = Release.open(source)
    shards = [shard for shard in release.manifest.shards if shard.images]
    return [row for shard in shards for row in pq.read_table(release.path(shard)).to_pylist() if row["image"]]


def image_of(source, number):
    real = real_rows(source)
    return real[number % len(real)]["image"]["bytes"] + number.to_bytes(4)


def rows_of(source, numbers, year=None):
    """Two figures a paper. About three in four are high-confidence, as in the published dataset."""
    real = real_rows(source)
    for number in numbers:
        digest = sha256(str(number).encode())
        yield {
            **real[number % len(real)],
            **paper_of(source, number // 2, year),
            **dict.fromkeys(("repeat", "duplicate_of", "restriction", "overruled", "image")),
            "figure_id": f"p{number // 2}_fig{number}",
            "reproduced": False,
            "image_hash": digest,
            "pixels_sha256": digest,
            "fate": "kept",
            "clip_label": "diagram" if int(digest[:4], 16) % 20 else "other",
            "clip_confidence": (0.6, 0.8, *[0.95] * 6)[int(digest[4:8], 16) % 8],
        }


@lru_cache(1)
def paper_of(source, number, year):
    real = real_rows(source)[number % len(real_rows(source))]
    venue, its_year = PLACES[int(sha256(b"paper %d" % number), 16) % len(PLACES)]
    return {name: real[name] for name in PAPER_FEATURES} | {
        "paper_id": f"p{number}",
        "title": f"Paper {number}",
        "bibtex": real["bibtex"].replace(",", f"_{number},", 1),
        "venue": venue,
        "year": year or its_year,
        "decision": "accepted",
        "license": "CC-BY-4.0",
    }


def write(options, numbers, year=None):
    old = Release.at(options.bank)
    provenance = {"recipe": "bench", "stated": [], "problems": [], "imported": False, "precision": "fp32"}
    blank = dict.fromkeys(PAPERS.names) | provenance
    new = {f"p{n}": blank | paper_of(options.source, n, year) for n in {number // 2 for number in numbers}}

    def originals(paper, figures):
        ids = {figure["figure_id"]: figure["figure_id"].rpartition("_fig")[2] for figure in figures}
        return {name: {"image": image_of(options.source, int(number))} for name, number in ids.items()}

    recipes = {"bench": next(iter(Release.open(options.source).manifest.recipes.values()))}
    contents = Contents(
        terms=old.manifest.revised() if old else Terms(kind="public", recipe="bench", recipes=recipes),
        papers=(old.papers if old else {}) | new,
        renewed=new.keys(),
        figures=rows_of(options.source, numbers, year),
        originals=originals,
    )
    return old, write_release(options.bank, old, contents, options.scratch / "spill")


def our_write(options):
    _, release = write(options, range(options.rows))
    return {"disk_mb": megabytes(options.bank), "shards": len(release.manifest.shards)}


def view_rows(source, count, view):
    for number, row in enumerate(rows_of(source, range(count))):
        if VIEWS[view](cell_of(row)):
            yield row | {"image": {"bytes": image_of(source, number), "path": None}}


def peer_write(options):
    """It is handed the same encoded images, and its Arrow cache is not counted as disk."""
    disk = 0
    for view in THREE_VIEWS:
        folder = options.scratch / view
        arguments = {"source": options.source, "count": options.rows, "view": view}
        rows = datasets.Dataset.from_generator(
            view_rows, FEATURES, str(folder / "cache"), gen_kwargs=arguments
        )
        rows.to_parquet(folder / "out" / "train.parquet")
        disk += megabytes(folder / "out")
        shutil.rmtree(folder)
    return {"disk_mb": disk}


def add_a_year(options):
    first = options.rows + options.rows % 2
    old, new = write(options, range(first, first + options.rows // 20), year=2027)
    return {"shards_rewritten": len(set(old.manifest.shards) - set(new.manifest.shards))}


def after_importing_torch(job, options):
    """`datasets` imports torch, if it is installed, when it first streams. A training loop has it already."""
    import torch  # noqa: F401

    return partial(job, options)


def our_first_row(options):
    next(iter(diagrambank.load(source=options.bank, holdout="ICML", streaming=True)["train"]))["image"].load()


def peer_first_row(options):
    next(iter(datasets.load_dataset(str(options.bank), "holdout_icml", streaming=True)["train"]))[
        "image"
    ].load()


def our_query(options):
    rows = diagrambank.load(source=options.bank, columns=["venue", "year"], streaming=True)["train"]
    return venue_years(rows)


def peer_query(options):
    rows = datasets.load_dataset(str(options.bank), "cascade_release", streaming=True)["train"]
    return venue_years(rows.select_columns(["venue", "year"]))


def venue_years(rows):
    batches = rows.iter(1_000)
    return {"groups": len(Counter(key for b in batches for key in zip(b["venue"], b["year"], strict=True)))}


def prepare(options):
    diagrambank.load(source=options.bank, holdout="ICML")


def our_epoch(options, streaming):
    rows = diagrambank.load(source=options.bank, holdout="ICML", columns=TRAINED_ON, streaming=streaming)[
        "train"
    ]
    return lambda: decode((row["image"], row["figure_caption"]) for row in islice(rows, options.epoch))


def peer_epoch(options):
    """The same samples as PNG. Importing `webdataset` brings in torch, so only this job does."""
    import webdataset

    @cache
    def png(webp):
        Image.open(io.BytesIO(webp)).save(out := io.BytesIO(), "png")
        return out.getvalue()

    rows = diagrambank.load(source=options.bank, holdout="ICML", columns=TRAINED_ON, streaming=True)["train"]
    tar = str(options.scratch / "epoch.tar")
    with webdataset.TarWriter(tar) as writer:
        for number, row in enumerate(islice(rows.decode(False), options.epoch)):
            writer.write(
                {"__key__": str(number), "png": png(row["image"]["bytes"][:-4]), "txt": row["figure_caption"]}
            )
    return lambda: decode(webdataset.WebDataset(tar, shardshuffle=False).decode("pil").to_tuple("png", "txt"))


def decode(samples):
    return {
        "megapixels": round(sum(image.width * image.height for image, _ in samples if image.load()) / 1e6)
    }


def our_verify(options):
    return {"faults": len(verify(options.bank))}


def peer_verify(options):
    for file in Release.open(options.bank).manifest.listed():
        sha256_of(options.bank / file.path)


JOBS = {
    "write": {"ours": our_write, "from_generator + to_parquet": peer_write},
    "first_row": {
        "ours": partial(after_importing_torch, our_first_row),
        "load_dataset": partial(after_importing_torch, peer_first_row),
    },
    "query": {
        "ours": partial(after_importing_torch, our_query),
        "load_dataset + select_columns": partial(after_importing_torch, peer_query),
    },
    "epoch": {
        "prepare once": prepare,
        "ours": partial(our_epoch, streaming=False),
        "ours, streamed": partial(after_importing_torch, partial(our_epoch, streaming=True)),
        "webdataset": peer_epoch,
    },
    "verify": {"ours": our_verify, "sha256": peer_verify},
    "add_a_year": {"ours": add_a_year},
}


def megabytes(folder):
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6)


def measured(job, options):
    """A job that returns a function has only that timed: the rest is its set-up."""
    process = psutil.Process()
    before = time.perf_counter(), time.process_time(), process.io_counters().read_chars
    result = job(options)
    after = time.perf_counter(), time.process_time(), process.io_counters().read_chars
    if callable(result):
        return measured(lambda _: result(), options)
    wall, cpu, read = (b - a for a, b in zip(before, after, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return {"s": round(wall, 2), "cpu_s": round(cpu, 2), "read_mb": round(read / 1e6), "peak_mb": peak} | (
        result or {}
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="a release with real images")
    parser.add_argument("--rows", type=int, default=57_100)
    parser.add_argument("--epoch", type=int, default=3_000, help="samples of the epoch to time")
    parser.add_argument("--scratch", type=Path, help="needs about 200 kB a row")
    options = parser.parse_args()
    with TemporaryDirectory(dir=options.scratch) as scratch:
        options.scratch, options.bank = Path(scratch), Path(scratch, "bank")
        os.environ.update(
            HF_DATASETS_CACHE=f"{scratch}/cache",
            HF_UPDATE_DOWNLOAD_COUNTS="0",
            HF_DATASETS_DISABLE_PROGRESS_BARS="1",
        )
        for name, sides in JOBS.items():
            for side, job in sides.items():
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    print(
                        f"{name:10} {side:29}",
                        json.dumps(pool.submit(measured, job, options).result()),
                        flush=True,
                    )


if __name__ == "__main__":
    main()
