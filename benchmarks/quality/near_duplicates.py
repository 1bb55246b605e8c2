"""How many altered copies of real diagrams are found, and which figures of different papers are paired.

    python -m benchmarks.quality.near_duplicates ../shared/bench

The signature's settings were chosen on the `tuning` papers alone. Every figure is its true box at 150 dpi.
"""

import argparse
import io
import json
import random
import time
from collections.abc import Callable, Iterator
from itertools import chain, product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pymupdf
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from diagrambank import Row, sha256
from diagrambank_release.duplicates.fingerprint import fingerprint, signature
from diagrambank_release.duplicates.near_duplicates import all_pairs

Change = Callable[[Image.Image, random.Random], Image.Image]


def trimmed(image: Image.Image, left: float, top: float, right: float, bottom: float) -> Image.Image:
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def trim_one_side(image: Image.Image, rng: random.Random) -> Image.Image:
    return trimmed(image, *rng.sample([rng.uniform(0.02, 0.1), 0, 0, 0], 4))


def trim_every_side(image: Image.Image, rng: random.Random) -> Image.Image:
    return trimmed(image, *(rng.uniform(0, 0.1) for _ in range(4)))


def rescale(image: Image.Image, rng: random.Random) -> Image.Image:
    scale, jpeg = 2 ** rng.uniform(-1, 1), io.BytesIO()
    resized = image.resize((round(image.width * scale), round(image.height * scale)))
    resized.save(jpeg, "JPEG", quality=rng.randint(50, 90))
    return Image.open(jpeg)


def relabel(image: Image.Image, rng: random.Random) -> Image.Image:
    """Write other letters over three runs of ink that have the shape of a word."""
    runs, _ = ndimage.label(ndimage.maximum_filter1d(np.asarray(image.convert("L")) < 128, 5))
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(runs)]
    words = [(x, y, r, b) for x, y, r, b in boxes if 7 <= b - y <= 30 and 1.5 <= (r - x) / (b - y) <= 12]
    image = image.copy()
    for box in rng.sample(words, min(3, len(words))):
        word = image.crop(box)
        word.paste(max(word.getcolors(word.width * word.height))[1], (0, 0, *word.size))
        letters = "".join(rng.choices("etaoinshrdlucmpg", k=30)).title()
        ImageDraw.Draw(word).text((1, 0), letters, "black", ImageFont.load_default(word.height), "lt")
        image.paste(word, box)
    return image


CHANGES: dict[str, Change] = {
    "one side trimmed by 2-10%": trim_one_side,
    "every side trimmed by 0-10%": trim_every_side,
    "every side trimmed by 10%": lambda image, _: trimmed(image, 0.1, 0.1, 0.1, 0.1),
    "rescaled 0.5-2x, as JPEG": rescale,
    "three words relabelled": relabel,
    "relabelled, trimmed, rescaled": lambda image, rng: rescale(
        trim_every_side(relabel(image, rng), rng), rng
    ),
}


def figures(folder: Path) -> Iterator[tuple[Row, Image.Image]]:
    for line in (folder / "truth.jsonl").read_text().splitlines():
        figure = json.loads(line)
        with pymupdf.open(folder / figure["file"]) as pdf:
            yield figure, pdf[figure["page"]].get_pixmap(dpi=150, clip=figure["bbox"]).pil_image()


def part_of(paper: str) -> str:
    return "tuning" if int(sha256(paper.encode()), 16) % 3 else "held out"


def row_of(image: Image.Image, **more: object) -> Row:
    looks = {"image_hash": fingerprint(image), "image_signature": signature(image)}
    return {**looks, "width": image.width, "height": image.height, **more}


def training_rows(bench: Path) -> Iterator[Row]:
    for figure in pq.read_table(bench / "training.parquet").to_pylist():
        image = Image.open(io.BytesIO(figure["image"])).resize((figure["width"], figure["height"]))
        yield row_of(image, paper=figure["paper"], number=figure["figure_number"])


def pairs(rows: list[Row], others: list[Row], signed: bool = True) -> set[tuple[int, int]]:
    ours = rows if signed else [{**row, "image_signature": None} for row in rows]
    return all_pairs(pa.Table.from_pylist(ours), pa.Table.from_pylist(others))


def print_recall(originals: list[Row], copies: list[Row]) -> None:
    found = [pairs(copies, originals, signed) for signed in (False, True)]
    print("| papers | change | copies | by hash alone | with signatures |\n|---|---|--:|--:|--:|")
    for part, change in product(("tuning", "held out"), CHANGES):
        due = {(at, c["of"]) for at, c in enumerate(copies) if (c["part"], c["change"]) == (part, change)}
        shares = " | ".join(f"{len(due & some) / len(due):.1%}" for some in found)
        print(f"| {part} | {change} | {len(due)} | {shares} |")


def print_pairs(name: str, rows: list[Row]) -> None:
    by_hash = pairs(rows, rows, signed=False)
    found = sorted((i, j) for i, j in pairs(rows, rows) if i < j and rows[i]["paper"] != rows[j]["paper"])
    print(f"\n{name}: {len(found)} pairs between papers among {len(rows):,} figures")
    for pair in found:
        names = " and ".join(f"{rows[at]['paper']} figure {rows[at]['number']}" for at in pair)
        print(f"  {names}, by {'hash' if pair in by_hash else 'signature'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--training", action="store_true", help="also list the pairs in training.parquet")
    args = parser.parse_args()
    originals, copies, seconds = [], [], 0.0
    for figure, image in chain(figures(args.bench / "papers"), figures(args.bench / "wide")):
        paper, rng = figure["file"], random.Random(f"{figure['file']} {figure['number']}")
        for name, change in CHANGES.items() if figure["type"] == "diagram" else ():
            copies.append(row_of(change(image, rng), of=len(originals), part=part_of(paper), change=name))
        seconds -= time.process_time()
        originals.append(row_of(image, paper=paper, number=figure["number"]))
        seconds += time.process_time()
    print_recall(originals, copies)
    print(f"\nA hash and a signature take {1000 * seconds / len(originals):.1f} ms of CPU time.")
    print_pairs("papers and wide", originals)
    if args.training:
        print_pairs("training", list(training_rows(args.bench)))


if __name__ == "__main__":
    main()
