"""List what is on a page apart from text: its paths and pictures."""

from dataclasses import dataclass
from typing import Any

import pymupdf
from pymupdf import mupdf

from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import TEXT, Page

GRAPHICS = TEXT | mupdf.FZ_STEXT_COLLECT_VECTORS | mupdf.FZ_STEXT_PRESERVE_IMAGES
_MOST_STROKES = 300  # to measure on one page; more are a plot's, and are clipped to its axes anyway
_Centre = tuple[float, float, float]


@dataclass(slots=True, eq=False)
class Mark(Box):
    """A visible path or picture."""

    plain: bool  # an upright rectangle or straight line, as tables and frames are made of
    image: bool

    def covers(self, page: Box) -> bool:
        return self.x1 - self.x0 > 0.9 * page.x1 and self.y1 - self.y0 > 0.9 * page.y1

    @property
    def is_rule(self) -> bool:
        return self.y1 - self.y0 < 2.5 and self.x1 - self.x0 > 20


def read_marks(page: Page) -> list[Mark]:
    # `extractDICT` has these facts as fields, but is seven times slower: it also copies all text and images.
    marks, strokes = [], []
    blocks = pymupdf.TextPage(page.drawing.get_textpage(GRAPHICS)).extractBLOCKS()
    for x0, y0, x1, y1, about, _, kind in blocks:
        if kind != mupdf.FZ_STEXT_BLOCK_TEXT and "#ffffff" not in about and "alpha: 0," not in about:
            marks.append(Mark(x0, y0, x1, y1, "is-rect: true" in about, kind == mupdf.FZ_STEXT_BLOCK_IMAGE))
            if "stroked" in about:
                strokes.append(marks[-1])
    if len(strokes) <= _MOST_STROKES:
        _unpad(page, list(filter(_may_be_padded, strokes)))
    return marks


def _may_be_padded(stroke: Mark) -> bool:
    """A bent stroke that is large enough to matter, or a rule that was drawn as a closed path."""
    width, height = stroke.x1 - stroke.x0, stroke.y1 - stroke.y0
    return 6 < height < 25 and width > 150 if stroke.plain else width > 8 and height > 8


def _unpad(page: Page, strokes: list[Mark]) -> None:
    """Shrink strokes to their ink. MuPDF leaves twenty line widths round each, in case of mitres."""
    if not strokes:
        return
    device = _Strokes()
    everywhere = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
    mupdf.fz_run_display_list(page.drawing.this, device, mupdf.FzMatrix(), everywhere, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    for mark in strokes:
        if fitting := [box for box in device.boxes.get(_centre(mark), ()) if mark.grown(0.1).surrounds(box)]:
            ink = max(fitting, key=lambda box: box.width)
            mark.x0, mark.y0, mark.x1, mark.y1 = ink.x0, ink.y0, ink.x1, ink.y1


def _centre(box: Box) -> _Centre:
    """What padding leaves as it was. The offset keeps round coordinates from falling between two keys."""
    x0, y0, x1, y1 = box.x0, box.y0, box.x1, box.y1
    return (x0 + x1 + 0.137) // 1, (y0 + y1 + 0.137) // 1, (x1 - x0 - y1 + y0 + 0.137) // 1


class _Strokes(mupdf.FzDevice2):
    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_stroke_path()
        self.boxes: dict[_Centre, list[Box]] = {}

    def stroke_path(self, context: Any, path: Any, pen: Any, matrix: Any, *paint: Any) -> None:
        line = mupdf.ll_fz_bound_path(path, None, matrix)
        half = pen.linewidth * mupdf.ll_fz_matrix_expansion(matrix) / 2
        box = Box(line.x0 - half, line.y0 - half, line.x1 + half, line.y1 + half)
        self.boxes.setdefault(_centre(box), []).append(box)
