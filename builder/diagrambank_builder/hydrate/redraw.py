"""Crop released boxes from the very PDF that they were found in, whatever extraction now makes of it."""

from dataclasses import dataclass
from pathlib import Path

from diagrambank_builder.extract.crops import Crops, keep
from diagrambank_builder.extract.model import BBox, Settings, Skip
from diagrambank_builder.extract.text.words import tidy
from diagrambank_common.files.archive import Archive


@dataclass(frozen=True)
class Redrawing:
    pdf: Path
    boxes: tuple[tuple[int, BBox], ...]
    settings: Settings
    entry: Archive


def redraw(job: Redrawing) -> None:
    from diagrambank_builder.extract.pdf.document import open_pdf  # only workers need PyMuPDF
    from diagrambank_builder.extract.pdf.page import PDF_ERRORS, read_page
    from diagrambank_builder.extract.pdf.render import draw, pixels

    if isinstance(document := open_pdf(job.pdf, job.settings), Skip):
        return
    with job.entry.writing() as writer:
        crops = []
        for number, bbox in job.boxes:
            try:
                if 0 < pixels(bbox, job.settings.dpi) <= job.settings.max_pixels:
                    page = read_page(document, number)
                    words = " ".join(line.text for line in page.lines if page.upright(bbox).holds(line))
                    place = {"page": number, "bbox": bbox, "figure_text": tidy(words)}
                    crops.append(place | keep(writer, draw(page, bbox, job.settings.dpi)))
            except PDF_ERRORS:
                continue  # it is reported as not found
        writer.set_result(Crops(crops))
