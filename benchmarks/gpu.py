"""Time the classifier beside the paper's loop, in one run.

    diagrambank extract ../shared/bench/papers --out /tmp/figures
    python benchmarks/gpu.py /tmp/figures

`from_crops` starts at the encoded images, as a build does. `from_thumbnails` starts at lossy copies of
them, 256 pixels square. `from_pixels` leaves out the decoding.
Untrained weights cost the same as real ones and need no download, but they settle nothing at the first look.
So both timings overstate the default's work: every figure gets the full look, or every look.
"""

import argparse
import dataclasses
import io
import json
import logging
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import open_clip
import torch
from more_itertools import chunked, flatten
from PIL import Image
from safetensors.torch import save_file

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.classifier import BUNDLE, Classifier, Picture
from diagrambank_builder.classify.model import pixels
from diagrambank_builder.classify.model.head import Head
from diagrambank_builder.classify.model.precision import best_device
from diagrambank_builder.classify.settings import SHIPPED_HEAD, Settings
from diagrambank_common.files.atomic import sha256_of

Papers = list[list[Picture]]


def read_papers(folder: Path) -> Papers:
    papers = defaultdict(list)
    for line in (folder / "figures.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        papers[row["file"]].append(Picture((folder / row["image"]).read_bytes(), row["figure_caption"]))
    return list(papers.values())


def thumbnail(picture: Picture) -> Picture:
    file = io.BytesIO()
    Image.open(io.BytesIO(picture.image)).resize((256, 256)).save(file, "WEBP", quality=70)
    return Picture(file.getvalue(), picture.caption)


def untrained(folder: Path) -> dict[str, str]:
    """Settings for the default's image tower, untrained, and the shipped head set never to settle."""
    config = open_clip.get_model_config("ViT-B-16-SigLIP") | {"text_cfg": {"layers": 1}}
    (folder / checkpoints.CONFIG).write_text(json.dumps({"model_cfg": config}))
    weights = folder / checkpoints.WEIGHTS[0]
    save_file(open_clip.create_model(f"local-dir:{folder}").state_dict(), weights)
    head = Head.load(SHIPPED_HEAD)
    head = dataclasses.replace(head, encoder_sha256=sha256_of(weights), bias=head.bias + 1000)
    head.save(folder / "head")
    return {"model": str(folder), "head": str(folder / "head")}


def papers_rates(inputs: dict[str, Papers], count: int, device: str) -> dict[str, float]:
    """ViT-B/32 in fp32, in batches of 16, decoding on the thread that runs the model."""
    model, _, preprocess = open_clip.create_model_and_transforms("ViT-B-32", device=device)

    def batches(papers: Papers) -> Iterator[torch.Tensor]:
        for pictures in chunked(flatten(islice(cycle(papers), count)), 16):
            yield torch.stack([preprocess(Image.open(io.BytesIO(picture.image))) for picture in pictures])

    @torch.inference_mode()
    def encode(batches: Iterable[torch.Tensor]) -> int:
        return sum(len(model.encode_image(batch.to(device)).cpu()) for batch in batches)

    model.eval()
    rates = {name: rate(lambda papers: encode(batches(papers)), papers) for name, papers in inputs.items()}
    return rates | {"from_pixels": rate(encode, list(batches(inputs["from_crops"])))}


def our_rates(classifier: Classifier, inputs: dict[str, Papers], count: int) -> dict[str, float]:
    def score(papers: Papers) -> int:
        return sum(len(scores) for _, scores in classifier.score(enumerate(islice(cycle(papers), count))))

    pictures = islice(cycle(flatten(inputs["from_crops"])), BUNDLE[classifier.device])
    squares = [pixels.square(pixels.decode(picture.image), 224, "squash") for picture in pictures]

    def encode(batch: torch.Tensor) -> int:
        return max(len(look.take([batch], range(len(batch)))) for look in classifier.looks)

    rates = {name: rate(score, papers) for name, papers in inputs.items()}
    return rates | {"from_pixels": rate(encode, pixels.joined(squares, 224, classifier.device == "cuda"))}


def rate(run: Callable[[Any], int], work: object) -> float:
    """Images a second: the median of three runs, after one to warm up."""
    rates = []
    for _ in range(4):
        start = time.perf_counter()
        rates.append(run(work) / (time.perf_counter() - start))
    return round(statistics.median(rates[1:]), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figures", type=Path, help="a folder that `diagrambank extract` wrote")
    parser.add_argument("--papers", type=int, default=500, help="to score, going round those in the folder")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    papers, device = read_papers(args.figures), best_device()
    inputs = {"from_crops": papers, "from_thumbnails": [list(map(thumbnail, paper)) for paper in papers]}
    rates = {"paper": papers_rates(inputs, args.papers // 20 + 1, device)}
    with tempfile.TemporaryDirectory() as folder:
        names = untrained(Path(folder))
        for name, first_look in {"full_look": False, "every_look": True}.items():
            classifier = Classifier(Settings(**names, first_look=first_look), args.workers)
            rates[name] = our_rates(classifier, inputs, args.papers)
    name = torch.cuda.get_device_name() if device == "cuda" else device
    print(json.dumps({"device": name, "workers": args.workers, "images_per_second": rates}))


if __name__ == "__main__":
    main()
