"""Read the drawing in one box of a page."""

from dataclasses import replace

import pymupdf
from pymupdf import mupdf

from diagrambank_builder.extract.model import BBox
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import Page, read_page
from diagrambank_graphs.drawing import Drawing, Element, Picture, Shape
from diagrambank_graphs.svg.geometry import grown, holds, union

from ..model import Budget, Limits, NoVectorForm
from .calls import Recorder
from .lines import Line
from .marks import GlyphMark
from .painter import Painter
from .paths import closed
from .visibility.visible import Visibility


def read_drawing(page: pymupdf.Page, bbox: BBox, limits: Limits | None = None) -> Drawing:
    """What a reader sees in `bbox`, upright as the figure's `image` is. Raises `NoVectorForm`."""
    return trace(upright_page(page, bbox), bbox, Budget(limits or Limits()))


def upright_page(page: pymupdf.Page, bbox: BBox) -> Page:
    """A page that is all one figure has no caption to say which way is up, so it stays as it is shown."""
    if holds(grown(bbox, 1), tuple(page.rect)):
        return Page(page.number + 1, Box(*page.rect), 0, [], page.parent, None)
    return read_page(page.parent, page.number + 1)


def trace(page: Page, bbox: BBox, budget: Budget) -> Drawing:
    box = page.upright(bbox)
    frame = 0.0, 0.0, box.width, box.height
    if not (box.width > 0 and box.height > 0):
        raise NoVectorForm("not_drawn", "its box is empty")
    # A path comes with at most a clip, a group and their ends.
    recorder = Recorder(most=5 * budget.limits.max_paths)
    shift = mupdf.fz_translate(-box.x0, -box.y0)
    mupdf.fz_run_display_list(page.drawing.this, recorder, shift, mupdf.FzRect(*frame), recorder.cookie)
    if len(recorder.calls) > recorder.most:
        budget.spend(paths=len(recorder.calls))
    # MuPDF reuses a picture that it has decoded at another scale, so pixels would depend on earlier figures.
    pymupdf.TOOLS.store_shrink(100)
    painter = Painter(frame, budget)
    marks = painter.paint(recorder.calls)
    return Drawing(box.width, box.height, _gathered(Visibility(frame, marks, painter.walker, budget).seen()))


def _gathered(seen: list[Shape | Picture | GlyphMark]) -> tuple[Element, ...]:
    """Glyphs become lines, and the fill and the stroke of one path become one shape."""
    elements: list[Shape | Picture | Line | None] = []
    line, at = None, 0
    for item in seen:
        last = elements[-1] if elements else None
        if isinstance(item, GlyphMark):
            opacity = item.alpha * item.state.opacity
            if line and line.take(item, opacity, apart=last is not line):
                elements[at] = None  # it is painted when its last glyph is
            else:
                line = Line(item, opacity)
            at = len(elements)
            elements.append(line)
        elif isinstance(item, Shape) and isinstance(last, Shape) and (both := _joined(last, item)):
            elements[-1] = both
        else:
            elements.append(item)
    return tuple(e.text() if isinstance(e, Line) else e for e in elements if e)


def _joined(first: Shape, second: Shape) -> Shape | None:
    if first.blend != second.blend or second.gradient or (first.clip and first.clip != second.clip):
        return None
    if first.reads is not None and second.reads is not None:
        em = max(first.bbox[3] - first.bbox[1], second.bbox[3] - second.bbox[1])
        near = holds(grown(first.bbox, 1.3 * em), second.bbox) and second.bbox[1] < first.bbox[3]
        alike = (first.fill, first.stroke, first.opacity, first.clip) == (
            second.fill,
            second.stroke,
            second.opacity,
            second.clip,
        )
        if not (near and alike and bool(first.reads) == bool(second.reads)):
            return None
        subpaths, box = first.subpaths + second.subpaths, union(first.bbox, second.bbox)
        return replace(first, subpaths=subpaths, bbox=box, reads=first.reads + second.reads)
    if first.stroke or second.fill or not _coincide(first, second):
        return None
    return replace(
        second,
        fill=first.fill,
        gradient=first.gradient,
        even_odd=first.even_odd,
        opacity=first.opacity,
        stroke_opacity=None if second.opacity == first.opacity else second.opacity,
    )


def _coincide(filled: Shape, stroked: Shape) -> bool:
    if not (holds(grown(filled.bbox, 0.05), stroked.bbox) and holds(grown(stroked.bbox, 0.05), filled.bbox)):
        return False
    if filled.subpaths == closed(stroked.subpaths):
        return True
    # Some tools write the path twice, from another corner or with other rounding.
    ends = [
        [s.start for s in shape.subpaths] + [g[-1] for s in shape.subpaths for g in s.segments]
        for shape in (filled, stroked)
    ]
    return (
        all(len(points) < 40 for points in ends)
        and all(
            any(abs(x - u) + abs(y - v) < 0.08 for u, v in others)
            for points, others in (ends, ends[::-1])
            for x, y in points
        )
        and all(s.closed for s in stroked.subpaths)
        and _curves(filled) == _curves(stroked)
    )


def _curves(shape: Shape) -> int:
    return sum(len(segment) > 1 for subpath in shape.subpaths for segment in subpath.segments)
