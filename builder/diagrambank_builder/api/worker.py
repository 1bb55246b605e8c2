"""What one worker of `diagrambank extract` does with one PDF."""

from itertools import count
from pathlib import Path

from PIL import Image

from diagrambank_builder.api.debug import draw_layout
from diagrambank_builder.extract.model import Extraction, Settings, Skip
from diagrambank_builder.extract.paper import extract_paper
from diagrambank_builder.extract.pdf.render import encode, image_format
from diagrambank_builder.extract.reader import read_paper


def extract_files(
    pdf: Path, settings: Settings, out: Path, images: str | None, debug: str | None
) -> Extraction[str] | Skip:
    """Extract a PDF, with its crops and debug pages in the named folders of `out`."""
    paper = read_paper(pdf, settings)
    if isinstance(paper, Skip):
        return paper
    places = count(1)

    def write(image: Image.Image, stem: str) -> str:
        name = f"{stem}.{image_format(image)}"
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(encode(image))
        return name

    def keep(image: Image.Image) -> str:
        return write(image, f"{images}/{next(places):03}")

    for layout in paper.layouts:
        if debug and layout.captions:
            write(draw_layout(layout), f"{debug}/page-{layout.page.number:03}")
    return extract_paper(paper, settings, keep if images else None)
