"""Labelled figures from a folder of PDFs. Boxes and captions do not come from the extractor."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pymupdf

from diagrambank_builder.extract.pdf.marks import read_marks
from diagrambank_builder.extract.pdf.page import read_page
from diagrambank_builder.extract.primitives import is_typeset

DPI = 150


def read_corpus(folder: Path) -> pd.DataFrame:
    """A row for each figure in the folder's truth.jsonl, cropped to its labelled box."""
    labels = pd.DataFrame(map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines()))
    pymupdf.TOOLS.mupdf_display_errors(False)
    papers = labels[labels.kind == "figure"].groupby("file")
    return pd.DataFrame(row for name, figures in papers for row in _cropped(folder / name, figures))


def _cropped(pdf: Path, figures: pd.DataFrame) -> Iterator[dict]:
    with pymupdf.open(pdf) as document:
        for figure in figures.to_dict("records"):
            page, box = document[figure["page"]], pymupdf.Rect(figure["bbox"])
            crop = page.get_pixmap(dpi=DPI, clip=box, annots=False)
            parsed = read_page(document, page.number + 1)
            yield figure | {
                "paper": pdf.name,
                "image": crop.tobytes("png"),
                "width": crop.width,
                "height": crop.height,
                "caption": _caption(page, box, figure["number"]),
                "typeset": is_typeset(parsed, read_marks(parsed), parsed.upright(tuple(box))),
            }


def _caption(page: pymupdf.Page, box: pymupdf.Rect, number: str) -> str:
    """The text nearest to the foot of the box that opens with a word and the figure's number."""
    caption = re.compile(rf"(?ms)^\s*[^\W\d]{{1,9}}\.?\s*{re.escape(number)}(?!\d).*")
    foot = (box.bl + box.br) / 2
    for block in sorted(page.get_text("blocks"), key=lambda block: foot.distance_to(pymupdf.Rect(block[:4]))):
        if found := caption.search(normalize("NFKC", block[4])):
            return " ".join(found[0].replace("-\n", "").split())
    return ""
