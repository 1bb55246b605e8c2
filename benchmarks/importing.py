"""Time `import` on a made-up dataset of the published size and layout, and watch its memory.

python benchmarks/importing.py [--rows 57100]
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from published_dataset import publish, record

DIAGRAMBANK = Path(sys.executable).with_name("diagrambank")
VENUES = [("ICLR", range(2017, 2027)), ("NeurIPS", range(2021, 2026)), ("ICML", range(2023, 2026))]


def records(count: int) -> list[dict]:
    """About 4.5 kB each and two for each paper, as in the real `data.jsonl`."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(5_000)]
    years = [(venue, year) for venue, span in VENUES for year in span]
    rows = []
    for paper in range(count // 2):
        venue, year = years[paper % len(years)]
        shared = {
            "title": " ".join(rng.choices(words, k=9)),
            "abstract": " ".join(rng.choices(words, k=200)),
            "bibtex": f"@inproceedings{{p{paper}, title={{T}}, author={{Ann Lee}}, year={{{year}}}}}",
        }
        for number in "12":
            context = f"<paragraph_1>{' '.join(rng.choices(words, k=330))}</paragraph_1>"
            own = {"figure_context": context, "clip_confidence": rng.uniform(0.5, 1)}
            rows.append(record(f"p{paper}", number, venue, year, **shared, **own))
    return rows


def watch(name: str, *args: object, folder: str) -> None:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([DIAGRAMBANK, *map(str, args)], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.2)
    outcome = f"failed with {process.returncode} after" if process.returncode else "took"
    print(
        f"{name} {outcome} {time.perf_counter() - start:.0f} s, with {peak / 2**20:,.0f} MB in all processes"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=57_100)
    with tempfile.TemporaryDirectory() as folder:
        publish(Path(folder, "published"), records(parser.parse_args().rows))
        watch("import --no-images", "import", "published", "--no-images", "--out", "links", folder=folder)
        watch("import --private", "import", "published", "--private", folder=folder)
        watch("the same again", "import", "published", "--private", folder=folder)
        watch(
            "hydrate --tarballs",
            "hydrate",
            "links",
            "--tarballs",
            "published",
            "--out",
            "full",
            folder=folder,
        )


if __name__ == "__main__":
    main()
