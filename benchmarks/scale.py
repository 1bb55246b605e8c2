"""Time and memory of the real commands, on made-up corpora of a tenth of the paper's size and of all of it.

    python benchmarks/scale.py [--figures 47000 475000] [--keep DIR] [--only STEP ...]

Every figure is in the work store already, with its scores, so no PDF is opened and no figure classified.
Images are tiny. `index` gets its text vectors from a loopback endpoint and its image vectors from an
untrained one-layer encoder: the real models take time in proportion to the rows, and would hide all else.
"""

import argparse
import base64
import json
import os
import shutil
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import numpy as np
import psutil
from scale_corpus import Corpus

from diagrambank_search.text_model import URL_VARIABLE

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fake_judges import Reply
from fake_model_apis import Apis, Call, serving

DIAGRAMBANK = [sys.executable, "-c", "from diagrambank_cli.main import main; main()"]
STEPS = ("build", "rerun", "add", "takedown", "verify", "stats", "index")
VECTORS = [base64.b64encode(v).decode() for v in np.random.default_rng(0).standard_normal((4096, 384), "f4")]


class Cost(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float


def measure(*arguments: object) -> Cost:
    """The command and all of its processes."""
    with TemporaryFile("w+") as output:
        start, before, peak = time.perf_counter(), os.times(), 0
        process = psutil.Popen([*DIAGRAMBANK, *map(str, arguments)], stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):  # one has just ended
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(True))))
            time.sleep(0.05)
        wall, after = time.perf_counter() - start, os.times()
        if process.returncode:
            output.seek(0)
            sys.exit(f"diagrambank {arguments[0]} failed:\n{output.read()}")
    return Cost(wall, sum(after[2:4]) - sum(before[2:4]), peak / 1e9)


def run(corpus: Corpus, steps: list[str], encoder: str | None) -> Iterator[tuple[str, Cost]]:
    """`build` leaves its release for later runs. The other steps change a copy of it."""
    built, bank = corpus.folder / "built", corpus.folder / "bank"
    if "build" in steps or not built.exists():
        shutil.rmtree(built, ignore_errors=True)
        yield "build", measure("build", corpus.pdfs, "--work", corpus.work, "--out", built)
    shutil.rmtree(bank, ignore_errors=True)
    shutil.copytree(built, bank)
    onto = ("--work", corpus.work, "--out", bank)
    commands = {
        "rerun": ("build", corpus.pdfs, *onto),
        "add": ("build", corpus.late, *onto),
        "takedown": ("takedown", _an_example(bank), "--reason", "asked", "--release", bank),
        "verify": ("verify", bank),
        "stats": ("stats", bank),
        "index": ("index", bank, "--text-model", "api:any", "--image-model", encoder),
    }
    yield from ((step, measure(*command)) for step, command in commands.items() if step in steps)


def _an_example(bank: Path) -> str:
    """A paper that the card shows, so that a takedown has a thumbnail to replace as well."""
    example = json.loads((bank / "manifest.json").read_bytes())["card"]["examples"][0]
    return example["figure_id"].rpartition("_fig")[0]


def answer_quickly(apis: Apis) -> None:
    def embed(call: Call) -> Reply:
        apis.calls.clear()
        texts = json.loads(call.body)["input"]
        vectors = (VECTORS[zlib.crc32(text.encode()) % len(VECTORS)] for text in texts)
        return Reply({"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]})

    apis.script["embed"] = embed
    os.environ[URL_VARIABLE] = apis.url


def on_disk(folder: Path) -> str:
    walked = [(Path(parent), folders, files) for parent, folders, files in os.walk(folder)]
    size = sum((parent / name).stat().st_size for parent, _, files in walked for name in files)
    most = max(len(folders) + len(files) for _, folders, files in walked)
    return f"{size / 1e9:.2f} GB, and at most {most:,} files in a folder"


def report(costs: dict[int, dict[str, Cost]]) -> None:
    smallest, largest = costs[min(costs)], costs[max(costs)]
    heads = [f"{size:,}: {unit}" for size in costs for unit in ("wall s", "CPU s", "peak GB")]
    print("\n| " + " | ".join(["step", *heads, "wall ratio", "CPU ratio"]) + " |")
    print("|---" * (len(heads) + 3) + "|")
    for step in (step for step in STEPS if step in smallest and step in largest):
        cells = ["{:.1f} | {:.1f} | {:.2f}".format(*own[step]) for own in costs.values()]
        ratios = [f"{large / small:.1f}" for small, large in zip(smallest[step], largest[step], strict=True)]
        print("| " + " | ".join([step, *cells, *ratios[:2]]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--figures", type=int, nargs="+", default=[47_000, 475_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the corpora for the next run")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
    args = parser.parse_args()
    costs: dict[int, dict[str, Cost]] = {}
    with TemporaryDirectory() as scratch, serving() as apis:
        answer_quickly(apis)
        encoder = None
        if "index" in args.only:
            from tiny_encoder import tiny_encoder  # torch is slow to import

            encoder = tiny_encoder(Path(scratch, "encoder"))
        for size in args.figures:
            corpus = Corpus.of(size, args.keep or Path(scratch))
            for step, cost in run(corpus, args.only, encoder):
                costs.setdefault(size, {})[step] = cost
                print(f"{size:,} figures, {step}: " + "{:.1f} s, CPU {:.1f} s, {:.2f} GB".format(*cost))
            print(f"  work store: {on_disk(corpus.work)}\n  release: {on_disk(corpus.folder / 'built')}")
    report(costs)


if __name__ == "__main__":
    main()
