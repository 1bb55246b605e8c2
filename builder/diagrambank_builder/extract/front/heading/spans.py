"""A slower, closer reading for the title and authors, where raised marks, gaps and small capitals matter."""

import math
import re
from itertools import pairwise
from typing import Any

import pymupdf
from pymupdf import mupdf

from diagrambank_builder.extract.pdf.page import Line, Page
from diagrambank_builder.extract.text.words import ACCENTS

RAISED = re.compile("\u2063([^\u2063]*)\u2063")  # how raised text stands in a line
_ACCENTS = ACCENTS | {"˛": "\u0328"}  # an ogonek only ever follows its letter


def read_bare_lines(page: Page, bottom: float) -> list[Line]:
    """The upright lines above `bottom`, with raised text set apart and small capitals in lower case.

    A gap that is wider than the line's spaces is two spaces.
    """
    area = mupdf.FzRect(page.box.x0, page.box.y0, page.box.x1, bottom)
    text_page = mupdf.FzStextPage(area)
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(mupdf.FZ_STEXT_CLIP))
    mupdf.fz_run_display_list(page.drawing.this, device, mupdf.FzMatrix(), area, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    blocks = pymupdf.TextPage(text_page).extractRAWDICT()["blocks"]
    lines: list[Line] = []
    for line in (line for block in blocks for line in block.get("lines", ()) if line["dir"][0] > 0.99):
        chars = [char for span in line["spans"] for char in span["chars"]]
        _attach_accents(chars)
        _mark_gaps(chars, max((span["size"] for span in line["spans"]), default=0))
        for span in line["spans"]:
            span["text"] = "".join(char["c"] for char in span["chars"])
        worded = [span for span in line["spans"] if any(map(str.isalpha, span["text"]))]
        if not worded or not all(math.isfinite(span["size"] + span["origin"][1]) for span in worded):
            continue
        main = max(worded, key=lambda span: (round(span["size"]), len(span["text"])))
        base, size = main["chars"][len(main["chars"]) // 2]["origin"][1], main["size"]
        x0, y0, x1, y1 = line["bbox"]
        last = lines[-1] if lines else None
        if (
            last
            and last.font == main["font"]
            and main["text"].isupper()
            and 0 <= round(base - last.base) < 1.3 * last.size
            and 0.75 * last.size < size < 0.85 * last.size
        ):
            size = last.size  # words wholly in small capitals, cut off by a wide space or a line's end
        text = "".join(_bare(span, base, size, main["text"].isupper()) for span in line["spans"]).strip()
        if base < bottom and size > 0:
            lines.append(Line(x0, y0, x1, y1, text, base, size, main["font"], 0))
    return lines


def _mark_gaps(chars: list[dict[str, Any]], size: float) -> None:
    """Names may be parted by nothing but a wide space."""
    spaces = [
        (after["bbox"][0] - before["bbox"][2], space)
        for before, space, after in zip(chars, chars[1:], chars[2:], strict=False)
        if space["c"] == " " and before["c"].isalpha()
    ]
    usual = max(min((width for width, _ in spaces), default=0), 0.25 * size)
    for width, space in spaces:
        if width > 1.7 * usual:
            space["c"] = "  "


def _attach_accents(chars: list[dict[str, Any]]) -> None:
    """TeX draws an accent before its letter, which `tidy` mends, and other typesetters draw it after."""
    for index, (char, accent) in enumerate(pairwise(chars)):
        if accent["c"] in _ACCENTS and char["c"].isalpha() and sum(accent["bbox"][::2]) / 2 < char["bbox"][2]:
            char["c"], accent["c"] = char["c"].replace("ı", "i"), _ACCENTS[accent["c"]]
            # From the end of a narrow accent, the next letter seems a space away.
            rest = chars[index + 2 : index + 4]
            if len(rest) == 2 and rest[0]["c"] == " " and rest[1]["bbox"][0] < char["bbox"][2] + 1:
                rest[0]["c"] = ""


def _bare(span: dict[str, Any], base: float, size: float, among_capitals: bool) -> str:
    text: str = span["text"]
    if span["size"] > 0.88 * size or text.isspace():
        return text
    rise = base - span["chars"][-1]["origin"][1]
    if rise > 0.2 * size:
        return f"\u2063{text}\u2063"
    is_small_capitals = abs(rise) < 0.5 and text.isupper() and (among_capitals or len(text.split()) < 3)
    return text.lower() if is_small_capitals else text
