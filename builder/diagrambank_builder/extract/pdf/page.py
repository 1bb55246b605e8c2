"""Parse a page once, and list its lines of text."""

import json
from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Any

import pymupdf
from pymupdf import mupdf

from diagrambank_builder.extract.model import BBox
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.labels import FIGURE_STEMS, read_label
from diagrambank_builder.extract.pdf.letters import plain_letters, true_scale

# MuPDF's JSON is several times quicker than PyMuPDF's dictionaries, but holds whole numbers only.
_SCALE = 100
TEXT = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_MEDIABOX_CLIP
_FULL_PAGE = 2_500  # letters
OPENING = 6  # pages, which are kept parsed as they show what the template repeats

# What MuPDF and PyMuPDF raise for a damaged file.
PDF_ERRORS = (mupdf.FzErrorBase, RuntimeError, ValueError, IndexError)


@dataclass(slots=True, eq=False)
class Line(Box):
    text: str
    base: float  # y of the baseline
    size: float
    font: str  # of the first letter
    turn: int  # degrees clockwise that the page must turn for this line to be upright

    @property
    def core(self) -> Box:
        """Where its letters are, without the tall, empty boxes of maths fonts."""
        return Box(self.x0, self.base - 0.78 * self.size, self.x1, self.base + 0.3 * self.size)


@dataclass
class Page:
    """A page turned so that it reads upright, which is not how a sideways figure is shown."""

    number: int  # from 1
    box: Box
    turn: int
    lines: list[Line]  # in the order drawn
    document: pymupdf.Document
    parsed: pymupdf.DisplayList | None  # kept only where a figure is likely, to bound memory

    @property
    def drawing(self) -> pymupdf.DisplayList:
        """The parsed page. It loses its Type 3 glyphs if `document` closes."""
        if self.parsed is None:
            self.parsed = _parse(self.document[self.number - 1], self.turn)
        return self.parsed

    @property
    def is_full(self) -> bool:
        """Whether it has more text than a cover or a title page would."""
        return sum(len(line.text) for line in self.lines) > _FULL_PAGE

    def as_shown(self, box: Box) -> BBox:
        box = _turned(box, self.box, -self.turn % 360)
        return round(box.x0, 2), round(box.y0, 2), round(box.x1, 2), round(box.y1, 2)

    def upright(self, bbox: BBox) -> Box:
        return _turned(Box(*bbox), _turned(self.box, self.box, self.turn), self.turn)


def read_page(document: pymupdf.Document, number: int) -> Page:
    source = document[number - 1]
    drawing = _parse(source, 0)
    lines = _read_lines(drawing)
    if turn := _reading_turn(lines):
        drawing = _parse(source, turn)
        lines = _read_lines(drawing)
    wanted = number <= OPENING or any(line.text[:3] in FIGURE_STEMS for line in lines)
    return Page(number, Box(*drawing.rect), turn, lines, document, drawing if wanted else None)


def _parse(page: pymupdf.Page, turn: int) -> pymupdf.DisplayList:
    if not turn:
        return page.get_displaylist(annots=False)
    shown = page.rotation
    page.set_rotation((shown + turn) % 360)
    try:
        return page.get_displaylist(annots=False)
    finally:
        page.set_rotation(shown)


def _read_lines(drawing: pymupdf.DisplayList) -> list[Line]:
    buffer = mupdf.fz_new_buffer(1 << 15)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_print_stext_page_as_json(output, drawing.get_textpage(TEXT), _SCALE)
    output.fz_close_output()
    blocks = json.loads(buffer.fz_buffer_extract().decode(errors="replace"), strict=False)["blocks"]
    lines = [_line(line) for block in blocks for line in block.get("lines", ()) if line["text"].strip()]
    _halve_oversized(lines)
    _even_out_ocr([line for line in lines if "GlyphLess" in line.font and not line.turn])
    return lines


def _halve_oversized(lines: list[Line]) -> None:
    scale = true_scale([(line.text, line.width, line.size) for line in lines if line.text[0] > "\u3000"])
    for line in lines if scale < 1 else ():
        if not line.turn and line.height < 3 * line.size:
            excess, line.size = (1 - scale) * line.size, scale * line.size
            line.x1, line.y0, line.y1 = max(line.x1 - excess, line.x0 + 1), line.core.y0, line.core.y1


def _even_out_ocr(lines: list[Line]) -> None:
    """Tesseract stretches each word to fit, and guesses each row's height, so no two claim one size."""
    usual = median([line.height for line in lines if len(line.text) > 30] or [0])
    for line in lines:
        line.size = 1.1 * max(1, round(usual) if abs(line.height - usual) < 0.25 * usual else line.height)


def _line(line: dict[str, Any]) -> Line:
    box, font, base, text = line["bbox"], line["font"], line["y"], plain_letters(line["text"].strip())
    x, y, width, height, size = box["x"], box["y"], box["w"], box["h"], max(font["size"], 1)
    turn, bottom = 0, y + height
    if "CMEX" in font["name"] or "MathExtension" in font["name"]:
        base += 0.75 * size  # TeX hangs a sum sign from above the baseline
    if line["x"] != x:
        turn = _turn(line["x"] - x, line["y"] - y, width, height)
    elif bottom > base + 1.2 * size and width > height / 2:
        # Maths fonts claim a depth of several lines, which only a lone bracket or sum has.
        bottom = base + (1.2 if len(text) < 3 else 0.35) * size
    s = _SCALE
    return Line(x / s, y / s, (x + width) / s, bottom / s, text, base / s, size / s, font["name"], turn)


def _turn(x: int, y: int, width: int, height: int) -> int:
    """Which way a line runs, from the edge of its box that its first letter starts on."""
    return min((abs(x), 0), (abs(height - y), 90), (abs(width - x), 180), (abs(y), 270))[1]


def _reading_turn(lines: list[Line]) -> int:
    """The way that the page's figure captions run or, if it has none, most of its text."""
    if not any(line.turn and len(line.text) > 5 for line in lines):
        return 0
    captions = [line for line in lines if (label := read_label(line.text)) and label.figure]
    letters: Counter[int] = Counter()
    for line in captions or lines:
        letters[line.turn] += len(line.text)
    return letters.most_common(1)[0][0]


def _turned(box: Box, page: Box, degrees: int) -> Box:
    """Where `box` lands when `page` turns clockwise."""
    height, width = page.height, page.width
    for _ in range(degrees // 90):
        box = Box(height - box.y1, box.x0, height - box.y0, box.x1)
        height, width = width, height
    return box
