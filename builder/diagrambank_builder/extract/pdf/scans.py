"""Notice a scanned page, and find its drawings from its pixels."""

import numpy as np
import pymupdf

from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.hidden import is_ocr_layer
from diagrambank_builder.extract.pdf.marks import Mark
from diagrambank_builder.extract.pdf.page import Page

_PIXELS = 1200  # along the longer side


def is_scan(page: Page, marks: list[Mark]) -> bool:
    """Whether a page is a picture of itself, so that any text on it comes from OCR."""
    if marks and all(mark.image and mark.covers(page.box) for mark in marks):
        return True
    # A scan can have margins, or be stored in layers.
    half = page.box.width * page.box.height / 2
    return any(mark.image and mark.width * mark.height > half for mark in marks) and is_ocr_layer(page)


def scanned_marks(page: Page) -> list[Mark]:
    """The patches of ink that the OCR layer does not account for."""
    from scipy import ndimage  # slow to load, and few papers are scans

    scale = _PIXELS / max(page.box.width, page.box.height)
    pixmap = page.drawing.get_pixmap(pymupdf.Matrix(scale, scale), pymupdf.csGRAY, alpha=False)
    grey = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)
    ink = grey < np.median(grey) - 40
    for line in page.lines:
        box = line.grown(0.2 * line.size)
        x0, y0, x1, y1 = (max(0, round(edge * scale)) for edge in (box.x0, box.y0, box.x1, box.y1))
        ink[y0:y1, x0:x1] = False
    patches = ndimage.find_objects(ndimage.label(ink, np.ones((3, 3)))[0])
    boxes = (Box(x.start / scale, y.start / scale, x.stop / scale, y.stop / scale) for y, x in patches)
    inside = page.box.grown(-3)  # a scanner leaves shadows along the edges
    return [
        Mark(box.x0, box.y0, box.x1, box.y1, plain=min(box.width, box.height) < 2.5, image=False)
        for box in boxes
        if max(box.width, box.height) > 4 and inside.surrounds(box)
    ]
