"""A figure's lines of text: the PDF's own, and OCR's where the PDF has none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from PIL import ImageDraw

from diagrambank_builder.extract.model import BBox
from diagrambank_builder.extract.pdf.geometry import Box as PageBox
from diagrambank_builder.extract.pdf.page import Page
from diagrambank_builder.extract.pdf.render import draw
from diagrambank_builder.extract.text.words import tidy
from diagrambank_graphs.drawing import Box, Drawing, Shape, Text, Word
from diagrambank_graphs.svg.geometry import area, grown, overlap, union

from .ocr import read_line, read_lines

_OCR_DPI = 220
_LABEL_SIDE = 64  # in pixels, across the line
_MOST_LABELS = 100
_OCR_SIDE = 2000  # in pixels
_OCR_EM = 0.74  # of the height of a line's box


@dataclass(frozen=True)
class Line:
    word: Word
    size: float


def own_lines(drawing: Drawing) -> list[Line]:
    lines = []
    for element in drawing.elements:
        if isinstance(element, Text):
            lines.append(_line(element.text, element.bbox, element.size))
        elif isinstance(element, Shape) and element.reads:
            lines.append(_line(element.reads, element.bbox, element.bbox[3] - element.bbox[1]))
    return [line for line in lines if line.word.text]


def ocr_lines(page: Page, bbox: BBox, drawing: Drawing, places: list[Box], known: list[Line]) -> list[Line]:
    """The lines in `places` that are not yet known. They are read from the page, so nothing hidden is."""
    frame = 0, 0, drawing.width, drawing.height
    dpi = max(1, min(_OCR_DPI, math.floor(_OCR_SIDE * 72 / max(frame))))
    image, scale = draw(page, bbox, dpi), dpi / 72
    for line in known:  # reading them again would only cost time
        ImageDraw.Draw(image).rectangle([edge * scale for edge in line.word.bbox], "white")
    part = overlap(grown(reduce(union, places), 2), frame) or frame
    left, top, right, bottom = (round(edge * scale) for edge in part)
    if min(right - left, bottom - top) < 16:
        return []
    lines = []
    for found in read_lines(image.crop((left, top, right, bottom))):
        x0, y0, x1, y1 = found.bbox
        box = (x0 + left) / scale, (y0 + top) / scale, (x1 + left) / scale, (y1 + top) / scale
        height = min(x1 - x0, y1 - y0) if len(found.text) > 2 else y1 - y0
        if sum(area(overlap(box, place)) for place in places) > 0.3 * area(box):
            lines.append(_line(found.text, overlap(box, frame) or box, _OCR_EM * height / scale))
    return [line for line in lines if line.word.text]


def ocr_labels(page: Page, bbox: BBox, drawing: Drawing, labels: Sequence[Box]) -> list[Line]:
    """Single lines whose places are known, which saves OCR its search."""
    frame = 0, 0, drawing.width, drawing.height
    origin, lines = page.upright(bbox), []
    for box in filter(None, (overlap(label, frame) for label in labels[:_MOST_LABELS])):
        x0, y0, x1, y1 = box
        short, long = sorted((x1 - x0, y1 - y0))
        if short > 1:
            place = page.as_shown(PageBox(origin.x0 + x0, origin.y0 + y0, origin.x0 + x1, origin.y0 + y1))
            scale = min(_LABEL_SIDE / short, _OCR_SIDE / long)
            text = read_line(draw(page, place, math.ceil(72 * scale)))
            lines.append(_line(text, box, _OCR_EM * (short if len(text) > 2 else y1 - y0)))
    return [line for line in lines if line.word.text]


def small_type(lines: list[Line]) -> float | None:
    """The size that a tenth of the letters do not pass, so that one tiny mark does not decide."""
    sizes = sorted(line.size for line in lines for character in line.word.text if character.isalnum())
    return sizes[len(sizes) // 10] if sizes else None


def _line(text: str, box: Box, size: float) -> Line:
    x0, y0, x1, y1 = (round(edge, 1) + 0.0 for edge in box)
    return Line(Word(tidy(text), (x0, y0, x1, y1)), size)
