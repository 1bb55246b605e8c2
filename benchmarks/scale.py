"""Time and memory of the real commands, on made-up corpora of a tenth of the paper's size and of all of it.

    python -m benchmarks.scale [--figures 47000 475000] [--keep DIR] [--only STEP ...]

`rerun` names the whole folder again, and `add` one more PDF of the largest venue and year.
Every figure is in the work store already, with its scores and its vector form, so no PDF is opened.
Images and SVGs are tiny. `index` gets its text vectors from a loopback endpoint and its image vectors from an
untrained one-layer encoder: the real models take time in proportion to the rows, and would hide all else.
"""

import argparse
import base64
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Timing, command
from benchmarks.scale_corpus import Corpus
from diagrambank_search.models.text_model import URL_VARIABLE
from fake_judges import Reply
from fake_model_apis import Apis, Call, serving

STEPS = ("build", "rerun", "add", "takedown", "verify", "stats", "index")
VECTORS = [base64.b64encode(v).decode() for v in np.random.default_rng(0).standard_normal((4096, 384), "f4")]


def run(corpus: Corpus, steps: list[str], encoder: str | None) -> Iterator[tuple[str, Timing]]:
    """`build` leaves its release for later runs. The other steps change a copy of it."""
    built, bank = corpus.folder / "built", corpus.folder / "bank"
    if "build" in steps or not built.exists():
        shutil.rmtree(built, ignore_errors=True)
        for entry in corpus.work.rglob("*.zip"):  # as if just written, whatever the system has kept in memory
            entry.read_bytes()
        yield "build", command("build", corpus.pdfs, "--work", corpus.work, "--out", built)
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
    yield from ((step, command(*words)) for step, words in commands.items() if step in steps)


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


def report(costs: dict[int, dict[str, Timing]]) -> None:
    smallest, largest = costs[min(costs)], costs[max(costs)]
    print(
        "\n| " + " | ".join(["step", *(f"{size:,} figures" for size in costs), "ratio", "CPU ratio"]) + " |"
    )
    print("|---" * (len(costs) + 3) + "|")
    for step in (step for step in STEPS if step in smallest and step in largest):
        small, large = smallest[step], largest[step]
        ratios = f"{large.seconds / small.seconds:.1f} | {large.cpu_seconds / small.cpu_seconds:.1f}"
        print("| " + " | ".join([step, *(_cell(own[step]) for own in costs.values()), ratios]) + " |")


def _cell(cost: Timing) -> str:
    return f"{cost.seconds:.1f} s (CPU {cost.cpu_seconds:.1f} s), {cost.peak_bytes / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--figures", type=int, nargs="+", default=[47_000, 475_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the corpora for the next run")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
    args = parser.parse_args()
    costs: dict[int, dict[str, Timing]] = {}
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
                print(f"{size:,} figures, {step}: {_cell(cost)}", flush=True)
            print(f"  work store: {on_disk(corpus.work)}\n  release: {on_disk(corpus.folder / 'built')}")
    report(costs)


if __name__ == "__main__":
    main()
