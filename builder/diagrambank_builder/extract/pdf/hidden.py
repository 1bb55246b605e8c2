"""Find text that no reader sees, such as an earlier draft left under a figure."""

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf

from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.marks import GRAPHICS
from diagrambank_builder.extract.pdf.page import TEXT, Line, Page

_Start = tuple[float, float]
_WHITE = 0xFFFFFF
_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED


def hidden_lines(page: Page, suspects: list[Line]) -> list[Line]:
    """The suspects that are not painted, are white on no ground, or have a white sheet laid over them."""
    unpainted, white = _faint_starts(page)
    hidden = [line for line in suspects if _start(line.x0, line.base) in unpainted]
    grounds: list[Box] = []
    written: list[Line] = []
    for box, is_text, about in _in_order(page):
        if is_text:
            lines = [line for line in suspects if box.holds(line)]
            written += lines
            hidden += (
                line
                for line in lines
                if _start(line.x0, line.base) in white and not _is_backed(line, grounds)
            )
        elif "filled, color: #ffffff, alpha: 255, is-rect: true" in about:
            hidden += (line for line in written if box.grown(1).surrounds(line.core))
        elif "#ffffff" not in about and "stroked" not in about:
            grounds.append(box)
    return hidden


def is_ocr_layer(page: Page) -> bool:
    """Whether most of a page's text is not painted."""
    return 2 * len(_faint_starts(page)[0]) > len(page.lines)


def _is_backed(line: Line, grounds: list[Box]) -> bool:
    return any(ground.holds(line) and ground.width > 0.8 * line.width for ground in grounds)


def _faint_starts(page: Page) -> tuple[set[_Start], set[_Start]]:
    """Where the lines start that are not painted at all, and those that are painted white."""
    unpainted, white = set(), set()
    for block in pymupdf.TextPage(page.drawing.get_textpage(TEXT)).extractDICT()["blocks"]:
        for line in block.get("lines", ()):
            spans = line["spans"]
            start = _start(line["bbox"][0], spans[0]["origin"][1])
            if all(not span["alpha"] or not span["char_flags"] & _PAINTED for span in spans):
                unpainted.add(start)
            elif all(span["color"] == _WHITE for span in spans):
                white.add(start)
    return unpainted, white


def _in_order(page: Page) -> Iterator[tuple[Box, bool, str]]:
    for *edges, about, _, kind in pymupdf.TextPage(page.drawing.get_textpage(GRAPHICS)).extractBLOCKS():
        yield Box(*edges), kind == mupdf.FZ_STEXT_BLOCK_TEXT, about


def _start(x: float, y: float) -> _Start:
    return (x + 0.25) // 1, (y + 0.25) // 1  # off the whole and half points, where type is often set
