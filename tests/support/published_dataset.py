"""A made-up dataset in the layout that the DiagramBank paper published."""

import io
import json
import random
import tarfile

from more_itertools import map_reduce
from PIL import Image


def png(seed):
    encoded = io.BytesIO()
    noise = Image.frombytes("RGB", (16, 16), random.Random(seed).randbytes(16 * 16 * 3))
    noise.resize((96, 64), Image.Resampling.NEAREST).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def record(paper, number="1", venue="ICLR", year=2025, decision="Accept (poster)", **fields):
    folder = "_".join(decision.lower().replace("(", "").replace(")", "").split())
    return {
        "platform": "OpenReview",
        "venue": venue,
        "year": year,
        "title": f"On {paper}",
        "abstract": "We study…",
        "keywords": "pruning, vision",
        "areas": "theory, broadly",
        "tldr": "",
        "scores": [6, 8, 5],
        "decision": decision,
        "authors": "Ann Lee, Bo Wu",
        "author_ids": "~Ann_Lee1, bo@example.org",
        "cdate": "20230921",
        "url": f"https://openreview.net/forum?id={paper}",
        "platform_id": paper,
        "bibtex": None,
        "figure_path": f"OpenReview/{venue}/figures/{year}/{folder}/{paper}/Figure{number}.png",
        "figure_number": number,
        "figure_caption": f"Figure {number}: Our model.",
        "figure_context": "<paragraph_1>First\nof two.</paragraph_1>\n<paragraph_2>Second.</paragraph_2>",
        "clip_type": "diagram",
        "clip_confidence": 0.9123,
        "cascade_path": "t1_unanimous",
        "label_haiku": "diagram",
        "label_gpt_mini": "diagram",
        "label_gpt_tiebreak": None,
        **fields,
    }


def publish(folder, records, image_of=png):
    """Each tarball also holds figures that the cascade dropped, as the real ones do."""
    (folder / "data").mkdir(parents=True)
    with (folder / "data.jsonl").open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in records)
    members = (row["figure_path"] for row in records)
    for name, paths in map_reduce(members, lambda path: "{1}_{3}_{4}".format(*path.split("/"))).items():
        with tarfile.open(folder / "data" / f"{name}.tar.gz", "w:gz", compresslevel=1) as archive:
            for path in [paths[0].replace(".png", "0.png"), *paths]:
                if image := image_of(path):
                    member = tarfile.TarInfo(path)
                    member.size = len(image)
                    archive.addfile(member, io.BytesIO(image))
    return folder


def unpack(folder, pattern="*"):
    """As the authors' downloader does: each tarball is unpacked beside `data.jsonl`, and deleted."""
    for tarball in list(folder.glob(f"data/{pattern}.tar.gz")):
        with tarfile.open(tarball) as archive:
            archive.extractall(folder, filter="data")
        tarball.unlink()
    return folder
