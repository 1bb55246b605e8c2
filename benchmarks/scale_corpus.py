"""A work store shaped like the paper's corpus, with stand-in PDFs whose figures it holds already."""

import io
import shutil
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from more_itertools import chunked, map_reduce
from PIL import Image

from diagrambank import Row, sha256
from diagrambank_builder.classify.stage import Scored, scores_entry
from diagrambank_builder.extract.crops import Crops, crops_entry
from diagrambank_builder.extract.model import Front
from diagrambank_builder.extract.stage import extraction_key
from diagrambank_builder.recipe import Recipe, resolve
from diagrambank_builder.store import Store
from diagrambank_builder.vector.stage import PaperTask, Vectors, vectors_entry
from diagrambank_common.files.tables import table_bytes

FIGURES_PER_PAPER = 7
# Each venue's share of the papers, and its years, each of which has half as many papers again as the last.
VENUES = {
    "ICLR": (0.52, range(2017, 2027)),
    "NeurIPS": (0.26, (2021, 2022, 2024, 2025)),
    "ICML": (0.15, range(2023, 2026)),
    "TMLR": (0.07, range(2022, 2027)),
}
DECISIONS = {"Accept (poster)": 0.62, "Accept (oral)": 0.05, "Reject": 0.33}
LICENSES = {"CC BY 4.0": 0.7, "CC BY-SA 4.0": 0.03, "CC BY-NC-ND 4.0": 0.07, "": 0.2}
LABELS = {"diagram": 0.198, "plot": 0.652, "photo": 0.115, "other": 0.035}
KEPT = {"diagram": 0.78, "plot": 0.02, "photo": 0.05, "other": 0.1}
# Shares of the figures, so that every cluster is ten times as large in a corpus that is.
REPEATED = 0.03  # from one of the papers just before
CLUSTERS = {"logo": (0.002, "diagram", 0), "reused": (0.001, "diagram", 0.1), "blank": (0.01, "plot", 0.25)}
SAME_TITLE = 0.03
CHARACTERS = {"title": 70, "abstract": 1300, "caption": 260, "paragraph": 480, "inside": 420}
CHARACTERS["section"] = 13_700
FIGURES_PER_SECTION = 2
NODES, LINES = 20, 30  # of a graph, and of the words in a figure
LATE = "late.pdf"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 4"/>'


@dataclass(frozen=True)
class Corpus:
    folder: Path
    recipe: Recipe

    @classmethod
    def of(cls, figures: int, home: Path) -> "Corpus":
        """It is made only if `home` lacks it, or has it under other settings or from other code."""
        recipe = resolve(None, None).pinned()
        corpus = cls(home / f"figures-{figures}", recipe)
        stamp, done = sha256(Path(__file__).read_bytes()) + recipe.id, corpus.folder / "done"
        if not (done.exists() and done.read_text() == stamp):
            shutil.rmtree(corpus.folder, ignore_errors=True)
            corpus._make(figures)
            done.write_text(stamp)
        return corpus

    @property
    def pdfs(self) -> Path:
        return self.folder / "pdfs"

    @property
    def late(self) -> Path:
        """One more paper, of the largest venue and year."""
        return self.folder / "late" / LATE

    @property
    def work(self) -> Path:
        return self.folder / "work"

    def _make(self, figures: int) -> None:
        inventor = Inventor()
        rows = [self._store(inventor, number, count) for number, count in enumerate(inventor.counts(figures))]
        for (venue, year), group in map_reduce(rows, lambda row: (row["venue"], row["year"])).items():
            _shelve(self.pdfs / venue / str(year), group)
        late = {"file": LATE, "venue": "ICLR", "year": 2026, "decision": "Accept", "license": "CC BY 4.0"}
        _shelve(self.late.parent, [self._store(inventor, len(rows), 10) | late])

    def _store(self, inventor: "Inventor", number: int, count: int) -> Row:
        row, store = inventor.paper(number), Store(self.work)
        store.scratch.mkdir(parents=True, exist_ok=True)
        made = [*inventor.figures(count)]
        with crops_entry(store, extraction_key(sha256(_pdf(row)), self.recipe.extract)).writing() as writer:
            figures = [{"stored_as": writer.add_file(image)} | figure for figure, _, image in made]
            front = Front(row["title"], row["authors"].split("; "), row["abstract"])
            writer.set_result(cropped := Crops(figures, front, pages=20))
        scores = Scored("bf16", [scores for _, scores, _ in made])
        scores_entry(store, cropped, self.recipe.classify).write(scores)
        kept = [figure for figure, scores, _ in made if scores["diagram_probability"] > 0.5]
        task = PaperTask(Path(), sha256(_pdf(row)), kept, self.recipe.extract.dpi, self.recipe.vector)
        with vectors_entry(store, task.key).writing() as writer:
            forms = [inventor.vector_form(figure) | {"stored_as": writer.add_file(SVG)} for figure in kept]
            writer.set_result(Vectors(forms, task.settings))
        return row


def _pdf(row: Row) -> bytes:
    return f"%PDF-1.7 stands in for {row['url']}".encode()


def _shelve(folder: Path, rows: list[Row]) -> None:
    folder.mkdir(parents=True)
    (folder / "papers.csv").write_bytes(table_bytes(list(rows[0]), rows))
    for row in rows:
        (folder / row["file"]).write_bytes(_pdf(row))


class Inventor:
    def __init__(self) -> None:
        self.random = random = np.random.default_rng(0)
        letters = np.array(list("etaoinshrdlucmfwypvbg"))
        words = np.array(["".join(random.choice(letters, 2 + int(n**0.2))) for n in range(50_000)], object)
        self.words = words
        self.prose = " ".join(words[(len(words) ** random.random(4_000_000)).astype(int) - 1])  # Zipf's law
        # Real figures share layouts, so their fingerprints agree on a band of 16 bits up to ten times as
        # often as random ones do, and most on the first and third. These agree more often still.
        lean = np.repeat([1.1, 0.6, 1.1, *[0.6] * 13], 16)
        self.layouts = random.standard_normal((8, 256)) * lean
        self.originals = {name: self._look() for name in CLUSTERS}
        self.recent: list[tuple[np.ndarray, int, int, str, str]] = []

    def counts(self, figures: int) -> Iterator[int]:
        while figures:
            yield (count := min(figures, int(self.random.negative_binomial(3, 3 / (3 + FIGURES_PER_PAPER)))))
            figures -= count

    def paper(self, number: int) -> Row:
        venue = self._one_of({name: share for name, (share, _) in VENUES.items()})
        name = sha256(str(number).encode())[:10]
        people = self.words[self.random.integers(1_000, 50_000, (self.random.integers(2, 9), 2))]
        return {
            "file": f"{name}.pdf",
            "url": f"https://openreview.net/forum?id={name}",
            "title": "Supplementary Material" if self.random.random() < SAME_TITLE else self._text("title"),
            "abstract": self._text("abstract"),
            "authors": "; ".join(" ".join(person).title() for person in people),
            "keywords": "; ".join(self._text("title").split()[:4]),
            "tldr": self._text("title"),
            "scores": "6; 8; 5",
            "venue": venue,
            "year": self._one_of({year: 1.5**n for n, year in enumerate(VENUES[venue][1])}),
            "decision": self._one_of(DECISIONS),
            "license": self._one_of(LICENSES),
        }

    def figures(self, count: int) -> Iterator[tuple[Row, Row, bytes]]:
        for numbers in chunked(range(1, count + 1), FIGURES_PER_SECTION):
            section = self._text("section")
            yield from (self._figure(number, section) for number in numbers)

    def vector_form(self, figure: Row) -> Row:
        boxes = self.random.uniform(0, 400, (LINES, 4)).round(1).tolist()
        labels = self.words[self.random.integers(5_000, size=LINES)]
        nodes = [{"id": f"n{n}", "label": labels[n], "shape": "rect", "bbox": boxes[n]} for n in range(NODES)]
        edges = [
            {
                "source": a["id"],
                "target": b["id"],
                "direction": "forward",
                "points": [a["bbox"][:2], b["bbox"][2:]],
            }
            for a, b in pairwise(nodes)
        ]
        return {
            name: figure[name] for name in ("page", "bbox", "figure_number", "pixels_sha256", "figure_text")
        } | {
            "form": "vector",
            "svg_size": len(SVG),
            "graph": {"nodes": nodes, "edges": edges},
            "graph_coverage": 1.0,
            "words": [{"text": text, "bbox": box} for text, box in zip(labels, boxes, strict=True)],
            "words_source": "pdf",
            "smallest_text": 12.0,
        }

    def _figure(self, number: int, section: str) -> tuple[Row, Row, bytes]:
        """Its columns, its scores and its image, which is tiny whatever size the columns give."""
        spectrum, width, height, signature, label = self._original_or_copy()
        pixels = self.random.bytes(8 * 4 * 3)
        Image.frombytes("RGB", (8, 4), pixels).save(image := io.BytesIO(), "PNG")
        caption = self._text("caption") + ". Adapted from [3]." * (self.random.random() < 0.005)
        columns = {
            "width": width,
            "height": height,
            "image_size": image.tell(),
            "image_hash": np.packbits(spectrum > np.sort(spectrum)[127]).tobytes().hex(),
            "image_signature": signature,
            "pixels_sha256": sha256(pixels),
            "page": 1 + number,
            "figure_number": str(number),
            "bbox": [72.0, 90.5, round(72 + width * 0.48, 2), round(90.5 + height * 0.48, 2)],
            "figure_caption": f"Figure {number}: {caption}",
            "caption_text": caption,
            "section_text": section,
            "figure_context": [self._text("paragraph") for _ in range(self.random.poisson(2))],
            "figure_text": self._text("inside"),
        }
        return columns, self._scores(label), image.getvalue()

    def _look(self) -> tuple[np.ndarray, int, int, str]:
        random = self.random
        layout = self.layouts[random.integers(8)] * min(random.exponential(0.8), 1.6)
        spectrum, width = random.standard_normal(256) + layout, int(random.integers(400, 1100))
        spectrum[0] = 99  # the mean brightness
        return (
            spectrum,
            width,
            round(width / random.lognormal(0.8, 0.5)),
            b64encode(random.bytes(256)).decode(),
        )

    def _original_or_copy(self) -> tuple[np.ndarray, int, int, str, str]:
        kind = self._one_of({name: share for name, (share, _, _) in CLUSTERS.items()} | {"": 0.987})
        if kind:
            (spectrum, *rest), (_, label, blur) = self.originals[kind], CLUSTERS[kind]
        elif self.recent and self.random.random() < REPEATED:
            spectrum, *rest, label = self.recent[self.random.integers(len(self.recent))]
            blur = self.random.uniform(0, 0.4)
        else:
            self.recent[:] = *self.recent[-200:], (*self._look(), self._one_of(LABELS))
            return self.recent[-1]
        if kind == "blank" and self.random.random() < 0.2:
            label = "diagram"  # empty axes are easily taken for a box
        return spectrum + blur * self.random.standard_normal(256), *rest, label

    def _scores(self, label: str) -> Row:
        confidence, kept = round(1 - 0.6 * self.random.random() ** 3, 6), self.random.random() < KEPT[label]
        doubt = round(0.49 * self.random.random() ** 16, 6)
        rest = dict.fromkeys(LABELS, round((1 - confidence) / 3, 6))
        return {
            "clip_label": label,
            "clip_confidence": confidence,
            "clip_scores": rest | {label: confidence},
            "clip_resolution": 224,
            "head_label": "diagram" if kept else "plot",
            "diagram_probability": round(1 - doubt, 6) if kept else doubt,
            "diagram_type": "architecture" if kept or label == "diagram" else None,
        }

    def _text(self, kind: str) -> str:
        start = self.prose.index(" ", self.random.integers(len(self.prose) - 30_000)) + 1
        length = int(CHARACTERS[kind] * self.random.uniform(0.4, 1.6))
        return self.prose[start : self.prose.index(" ", start + length)]

    def _one_of(self, weights: dict):
        left = self.random.random() * sum(weights.values())
        return next(choice for choice, weight in weights.items() if (left := left - weight) <= 0)
