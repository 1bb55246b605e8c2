"""Releases written straight from made-up rows, for tests that need no PDF and no model."""

import io
import random
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from diagrambank import FIGURE_FEATURES, sha256
from diagrambank_common.files.archive import Archive
from diagrambank_release.citations import bibtex
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.provenance import new_paper
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs
from diagrambank_release.write.originals import StoredFigures


@cache
def picture(seed):
    encoded = io.BytesIO()
    Image.frombytes("RGB", (12, 8), random.Random(seed).randbytes(12 * 8 * 3)).save(
        encoded, "WEBP", lossless=True
    )
    return encoded.getvalue()


def paper(paper_id, *figures, **columns):
    """A paper with its `figures`, each a dict of the columns in which it differs from a kept diagram."""
    row = new_paper(paper_id) | {
        "title": f"On {paper_id}",
        "authors": [f"Author {paper_id}"],
        "venue": "MockML",
        "year": 2024,
        "license": "CC-BY-4.0",
        "pdf_sha256": sha256(paper_id.encode()),
        "imported": False,
        "recipe": "made_up",
        "precision": "fp32",
        **columns,
    }
    row["bibtex"] = row["bibtex"] or bibtex.generate(row)
    return row | {"figures": [_figure(paper_id, n, **given) for n, given in enumerate(figures or [{}], 1)]}


def _figure(paper_id, number, looks=None, **columns):
    looks = looks or f"{paper_id}/{number}"
    return dict.fromkeys(FIGURE_FEATURES) | {
        "figure_id": f"{paper_id}_fig{number}",
        "paper_id": paper_id,
        "figure_number": str(number),
        "figure_caption": f"Figure {number}: the caption",
        "figure_context": ["As the figure shows."],
        "figure_text": "words inside",
        "page": number,
        "bbox": [0, 0, 6, 4],
        "image": picture(looks),
        "width": 12,
        "height": 8,
        "image_size": len(picture(looks)),
        "image_hash": sha256(looks.encode()),
        "pixels_sha256": sha256(picture(looks)),
        "reproduced": False,
        "clip_label": "diagram",
        "clip_confidence": 0.9,
        "votes": [],
        "cascade_path": "head_confident",
        "fate": "kept",
        **columns,
    }


PLOT = {"clip_label": "plot", "fate": "dropped", "cascade_path": "head_confident_against"}


def release_of(folder, papers, **terms):
    """Add the papers to the release in `folder`. Only their own images are at hand."""
    old = Release.at(folder)
    recipes = {"made_up": {"classify": {"model": "none"}}}
    before = old.manifest if old else ReleaseSettings(kind="public", recipe="made_up", recipes=recipes)
    new = {row["paper_id"]: row for row in papers}
    figures = {figure["figure_id"]: figure for row in papers for figure in row["figures"]}
    with TemporaryDirectory() as work:
        archives = {i: [archive_of(Path(work, f"{n}.zip"), new[i]["figures"])] for n, i in enumerate(new)}
        for n, i in enumerate(new):
            if any(figure.get("svg") for figure in new[i]["figures"]):
                archives[i].append(archive_of(Path(work, f"{n}-svg.zip"), new[i]["figures"], "svg"))
        inputs = ReleaseInputs(
            before.revised(**terms), (old.papers if old else {}) | new, new.keys(), figures.values(), archives
        )
        return write_release(folder, old, inputs, folder.parent / "scratch")


def archive_of(path, figures, heavy="image"):
    with (archive := Archive(path)).writing() as writer:
        held = [f for f in figures if f.get(heavy)]
        rows = [{n: f[n] for n in FIGURE_FEATURES} | {"stored_as": writer.add_file(f[heavy])} for f in held]
        writer.set_result(StoredFigures(figures=rows, heavy=heavy))
    return archive


def corpus():
    """Rows for every config and split."""
    papers = [
        paper(
            f"p{n}",
            {},
            {"clip_confidence": 0.75},
            PLOT,
            venue=("MockML", "Demo Vision")[n % 2],
            year=2022 + n % 3,
        )
        for n in range(36)
    ]
    return [
        *papers,
        paper("low", {"clip_confidence": 0.5}, {"clip_label": "photo", "cascade_path": "head_leaning"}),
        paper("fooled", {"fate": "dropped", "cascade_path": "head_confident_against"}),
        paper("waiting", {"fate": "pending", "cascade_path": "awaiting_judges"}),
        paper("copier", {"looks": "p0/1"}),
        paper("refused", decision="rejected"),
        paper("unlicensed", license=None),
        paper("undated", year=None),
        paper("homeless", venue=None),
    ]


def files_of(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def rows_of(release, *columns):
    return {row["figure_id"]: row for row in release.candidates(["figure_id", *columns]).to_pylist()}
