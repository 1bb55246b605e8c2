"""Inputs with the size and shape of the published dataset: real images, SVGs and graphs, and made-up text.

Each copy of an image or SVG ends in its own number, so that Parquet cannot store it once.
"""

import shutil
from base64 import b64encode
from collections.abc import Iterator
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import Path
from random import Random
from unittest import mock

import datasets
import numpy as np
import pyarrow.parquet as pq
from more_itertools import map_reduce
from PIL import Image

from benchmarks.measure import timed
from diagrambank import FEATURES, PAPER_FEATURES, VIEWS, Row, cell_of, features_of, sha256
from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.settings import DEFAULT_MODEL
from diagrambank_common.files.archive import Archive
from diagrambank_release.citations import bibtex
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs
from diagrambank_release.write.originals import StoredFigures
from diagrambank_search.index import embedding
from diagrambank_search.index.update import update
from diagrambank_search.models import text_model
from diagrambank_search.models.image_model import ImageModel
from published_dataset import publish, record

# The published dataset's rows, and the years that they come from.
VENUES = {
    "ICLR": (20_516, range(2017, 2027)),
    "NeurIPS": (19_655, (2021, 2022, 2024, 2025)),
    "ICML": (11_267, range(2023, 2026)),
    "TMLR": (5_662, range(2022, 2027)),
}
PLACES = [(v, y) for v, (rows, years) in VENUES.items() for y in years for _ in range(rows // len(years))]
REQUESTS = [
    f"{shape} {topic}"
    for shape in (
        "a pipeline with three stages and a feedback loop for",
        "an encoder and a decoder joined by cross attention, used in",
        "two columns that compare a baseline with a new method for",
        "a graph of agents that pass messages during",
        "stacked residual blocks with skip connections for",
    )
    for topic in ("image generation", "federated learning", "code repair", "protein design", "robot planning")
]


def _draw(*names: object) -> int:
    return int(sha256(repr(names).encode())[:16], 16)


@cache
def _prose() -> str:
    """Words as unevenly common as real ones. The requests' are the commonest: the worst case for BM25."""
    words = np.array([*sorted({*" ".join(REQUESTS).split()}), *(f"w{n}" for n in range(50_000))], object)
    return " ".join(words[(len(words) ** np.random.default_rng(0).random(2_000_000)).astype(int) - 1])


def _text(characters: int, number: int) -> str:
    start = _prose().index(" ", _draw(characters, number) % (len(_prose()) - 2 * characters))
    return _prose()[start : start + characters].strip()


@cache
def _real_rows(source: str) -> list[Row]:
    release = Release.open(Path(source))
    tables = (pq.read_table(release.path(shard)) for shard in release.manifest.of_kind("images"))
    rows = [row for table in tables for row in table.to_pylist() if row["image"] and row["svg_size"]]
    svgs = release.download_heavy((row["figure_id"] for row in rows), "vector")
    by_id = {row["figure_id"]: svg for row, svg in svgs}
    return [row | {"svg": by_id[row["figure_id"]]} for row in rows]


def _real(source: str, number: int) -> Row:
    return _real_rows(source)[number % len(_real_rows(source))]


def _image(source: str, number: int) -> bytes:
    return _real(source, number)["image"]["bytes"] + number.to_bytes(4)


def _svg(source: str, number: int) -> bytes:
    return _real(source, number)["svg"] + b"<!--%d-->" % number


@lru_cache(1)
def _paper(source: str, number: int, year: int | None) -> Row:
    venue, its_year = PLACES[_draw("place", number) % len(PLACES)]
    paper = {name: _real(source, number)[name] for name in PAPER_FEATURES} | {
        **dict.fromkeys(("doi", "arxiv_id")),
        "paper_id": f"p{number}",
        "pdf_sha256": sha256(b"paper %d" % number),
        "title": f"{_text(70, number)} {number}",
        "abstract": _text(1_300, number),
        "venue": venue,
        "year": year or its_year,
        "decision": "accepted",
        "license": "CC-BY-4.0",
    }
    return paper | {"bibtex": bibtex.generate(paper)}


def _figures(source: str, numbers: range, year: int | None = None) -> Iterator[Row]:
    """Two a paper. About three in four are high-confidence, as in the published dataset."""
    for number in numbers:
        yield {
            **_real(source, number),
            **_paper(source, number // 2, year),
            **dict.fromkeys(("repeat", "duplicate_of", "restriction", "overruled", "image", "svg")),
            **dict.fromkeys(("image_hash", "pixels_sha256"), sha256(b"figure %d" % number)),
            "figure_id": f"p{number // 2}_fig{number}",
            "image_signature": b64encode(Random(number).randbytes(256)).decode(),
            **dict.fromkeys(("figure_caption", "caption_text"), _text(400, number)),
            "section_text": _text(13_700, number),
            "figure_context": [_text(1_000, number)],
            "figure_text": _text(300, number),
            "reproduced": False,
            "fate": "kept",
            "clip_label": "diagram" if _draw("label", number) % 20 else "other",
            "clip_confidence": (0.6, 0.8, *[0.95] * 6)[_draw("band", number) % 8],
        }


def write(source: str, out: str, rows: int, first: int = 0, year: int | None = None) -> float:
    """Add rows, with the images of the release `source`, to the release in `out`. Gives the seconds."""
    old, numbers = Release.at(Path(out)), range(first, first + rows)
    provenance = next(iter(Release.open(Path(source)).papers.values())) | {"recipe": "bench"}
    new = {f"p{n}": provenance | _paper(source, n, year) for n in sorted({number // 2 for number in numbers})}

    images = (
        {"pixels_sha256": sha256(b"figure %d" % n), "paper_id": f"p{n // 2}", "number": n} for n in numbers
    )
    heavy = {"image": _image, "svg": _svg}
    archives = {i: [Archive(Path("archives", f"{i}-{name}.zip")) for name in heavy] for i in new}
    for paper_id, figures in map_reduce(images, itemgetter("paper_id")).items():
        for archive, (name, of) in zip(archives[paper_id], heavy.items(), strict=True):
            with archive.writing() as writer:
                stored = [f | {"stored_as": writer.add_file(of(source, f["number"]))} for f in figures]
                writer.set_result(StoredFigures(figures=stored, heavy=name))

    recipes = {"bench": next(iter(Release.open(Path(source)).manifest.recipes.values()))}
    contents = ReleaseInputs(
        settings=old.manifest.revised(recipes=old.manifest.recipes | recipes)
        if old
        else ReleaseSettings(kind="public", recipe="bench", recipes=recipes),
        papers=(old.papers if old else {}) | new,
        renewed=new.keys(),
        figures=_figures(source, numbers, year),
        archives=archives,
    )
    seconds = timed(write_release, Path(out), old, contents, Path("spill"))
    shutil.rmtree("archives")
    return seconds


@cache
def _features(view: str) -> datasets.Features:
    return datasets.Features({**FEATURES, **(features_of("vector") if view == "cascade_release" else {})})


def _view(source: str, rows: int, view: str) -> Iterator[Row]:
    for number, row in enumerate(_figures(source, range(rows))):
        if VIEWS[view](cell_of(row)):
            row["image"] = {"bytes": _image(source, number), "path": None}
            row["svg"] = _svg(source, number).decode()
            yield {name: row[name] for name in _features(view)}


def write_with_datasets(source: str, out: str, rows: int) -> float:
    """The same rows as three configs, each with its own images, and one with the SVGs. Gives the seconds."""

    def write_view(view: str) -> None:
        arguments = {"source": source, "rows": rows, "view": view}
        made = datasets.Dataset.from_generator(_view, _features(view), "arrow", gen_kwargs=arguments)
        made.to_parquet(Path(out, view, "train.parquet"))
        shutil.rmtree("arrow")

    _paper(source, 0, None)  # reads the real rows, which is not timed on our side either
    return sum(timed(write_view, view) for view in ("cascade_release", "all_clip", "high_confidence"))


def index(folder: str) -> None:
    """With random vectors: real ones would take hours, and a scan costs the same whatever they hold."""
    random, dot = np.random.default_rng(0), Image.new("RGB", (1, 1))

    def vectors(count: int, width: int) -> np.ndarray:
        return random.standard_normal((count, width), np.float32) / width**0.5

    with (
        mock.patch.object(
            text_model.LocalModel, "embedder", lambda *_: lambda texts: vectors(len(texts), 384)
        ),
        mock.patch.object(ImageModel, "embedder", lambda *_: lambda pictures: vectors(len(pictures), 768)),
        mock.patch.object(embedding, "open_picture", lambda _: dot),
    ):
        update(Path(folder))


def model_folders() -> tuple[Path, Path]:
    """Where the default text model and image model lie."""
    image, _ = checkpoints.fetch(DEFAULT_MODEL, checkpoints.current_revision(DEFAULT_MODEL))
    return text_model.LocalModel(text_model.DEFAULT).folder, image


def published(out: str, rows: int) -> None:
    """In the layout that `import` reads, with about 4.5 kB a line as in the real `data.jsonl`."""

    def line(number: int) -> Row:
        paper = number // 2
        venue, year = PLACES[_draw("place", paper) % len(PLACES)]
        return record(
            *(f"p{paper}", str(number % 2 + 1), venue, year),
            title=f"{_text(70, paper)} {paper}",
            abstract=_text(1_300, paper),
            bibtex=f"@inproceedings{{p{paper}, title={{T}}, author={{Ann Lee}}, year={{{year}}}}}",
            figure_context=f"<paragraph_1>{_text(2_200, number)}</paragraph_1>",
            clip_confidence=0.5 + _draw("band", number) % 500 / 1000,
        )

    publish(Path(out), [*map(line, range(rows))])
