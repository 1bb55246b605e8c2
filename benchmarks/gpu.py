"""Time the classifier beside the paper's loop, from encoded crops to scores, in one run.

    diagrambank extract ../shared/bench/papers --out /tmp/figures
    python benchmarks/gpu.py /tmp/figures

Untrained weights cost the same as real ones and need no download, but they settle nothing at the first look.
So both timings overstate the default's work: every figure gets the full look, or both looks.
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
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import open_clip
import torch
from PIL import Image
from safetensors.torch import save_file

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.classifier import Classifier, Picture
from diagrambank_builder.classify.head import Head
from diagrambank_builder.classify.precision import best_device
from diagrambank_builder.classify.settings import SHIPPED_HEAD, Settings


def read_papers(folder: Path) -> list[list[Picture]]:
    papers = defaultdict(list)
    for line in (folder / "figures.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        papers[row["file"]].append(Picture((folder / row["image"]).read_bytes(), row["figure_caption"]))
    return list(papers.values())


def untrained(folder: Path) -> dict[str, str]:
    """Settings for the default's image tower with random weights, and the shipped head set never to settle."""
    config = open_clip.get_model_config("ViT-B-16-SigLIP") | {"text_cfg": {"layers": 1}}
    (folder / checkpoints.CONFIG).write_text(json.dumps({"model_cfg": config}))
    weights = folder / checkpoints.WEIGHTS[0]
    save_file(open_clip.create_model(f"local-dir:{folder}").state_dict(), weights)
    head = Head.load(SHIPPED_HEAD)
    head = dataclasses.replace(head, encoder_sha256=checkpoints.digest(weights), bias=head.bias + 1000)
    head.save(folder / "head")
    return {"model": str(folder), "head": str(folder / "head")}


def papers_loop(device: str) -> Callable[[list[list[Picture]]], None]:
    """ViT-B/32 in fp32, in batches of 16, decoding on the thread that runs the model."""
    model, _, preprocess = open_clip.create_model_and_transforms("ViT-B-32", device=device)

    @torch.inference_mode()
    def run(papers: list[list[Picture]]) -> None:
        images = [picture.image for paper in papers for picture in paper]
        for first in range(0, len(images), 16):
            batch = [preprocess(Image.open(io.BytesIO(image))) for image in images[first : first + 16]]
            model.eval().encode_image(torch.stack(batch).to(device)).cpu()

    return run


def our_loop(classifier: Classifier, papers: list[list[Picture]]) -> None:
    for _ in classifier.score(enumerate(papers)):
        pass


def rate(run: Callable[[list[list[Picture]]], None], papers: list[list[Picture]], count: int) -> int:
    """Images a second over `count` papers: the median of three runs, after one to warm up."""
    work, rates = list(islice(cycle(papers), count)), []
    for _ in range(4):
        start = time.perf_counter()
        run(work)
        rates.append(sum(map(len, work)) / (time.perf_counter() - start))
    return round(statistics.median(rates[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figures", type=Path, help="a folder that `diagrambank extract` wrote")
    parser.add_argument("--papers", type=int, default=2000, help="to score, going round those in the folder")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    papers, device = read_papers(args.figures), best_device()
    peer = rate(papers_loop(device), papers, args.papers // 20 + 1)
    report = {"device": torch.cuda.get_device_name() if device == "cuda" else device, "workers": args.workers}
    report["paper"] = {"images_per_s": peer}
    with tempfile.TemporaryDirectory() as folder:
        names = untrained(Path(folder))
        for name, first_look in {"full_look": False, "both_looks": True}.items():
            classifier = Classifier(Settings(**names, first_look=first_look), args.workers)
            ours = rate(partial(our_loop, classifier), papers, args.papers)
            report[name] = {"images_per_s": ours, "times_paper": round(ours / peer, 1)}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
