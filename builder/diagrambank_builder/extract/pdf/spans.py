"""A slower, closer reading for the title and authors, where raised marks and small capitals matter."""

import math
import re
from typing import Any

import pymupdf
from pymupdf import mupdf

from diagrambank_builder.extract.pdf.page import Line, Page

RAISED = re.compile("\u2063([^\u2063]*)\u2063")  # how raised text stands in a line


def read_bare_lines(page: Page) -> list[Line]:
    """The upright lines, with raised text set apart and small capitals in lower case."""
    blocks = pymupdf.TextPage(page.drawing.get_textpage(mupdf.FZ_STEXT_CLIP)).extractDICT()["blocks"]
    lines: list[Line] = []
    for line in (line for block in blocks for line in block.get("lines", ()) if line["dir"][0] > 0.99):
        worded = [span for span in line["spans"] if any(map(str.isalpha, span["text"]))]
        if not worded or not all(math.isfinite(span["size"] + span["origin"][1]) for span in worded):
            continue
        main = max(worded, key=lambda span: (round(span["size"]), len(span["text"])))
        base, size = main["origin"][1], main["size"]
        x0, y0, x1, y1 = line["bbox"]
        last = lines[-1] if lines else None
        if (
            last
            and last.font == main["font"]
            and main["text"].isupper()
            and 0 <= round(base - last.base) < 1.3 * last.size
            and 0.75 < size / last.size < 0.85
        ):
            size = last.size  # words wholly in small capitals, cut off by a wide space or a line's end
        text = "".join(_bare(span, base, size) for span in line["spans"]).strip()
        lines.append(Line(x0, y0, x1, y1, text, base, size, main["font"], 0))
    return lines


def _bare(span: dict[str, Any], base: float, size: float) -> str:
    text: str = span["text"]
    if span["size"] > 0.88 * size or text.isspace():
        return text
    rise = base - span["origin"][1]
    if rise > 0.2 * size:
        return f"\u2063{text}\u2063"
    return text.lower() if abs(rise) < 0.5 else text
