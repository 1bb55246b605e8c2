"""MuPDF's paths as subpaths and shapes."""

import math
from itertools import pairwise
from typing import Any

from pymupdf import mupdf

from diagrambank_graphs.drawing import Outline, Point, Segment, Shape, Subpath
from diagrambank_graphs.svg.geometry import bounds, flatten

from ..model import Budget
from .calls import Call

_CAPS = ("butt", "round", "square", "round")
_JOINS = ("miter", "round", "bevel", "miter")
_HAIRLINE = 0.1  # a PDF's line of width 0 is the thinnest that can be seen, and an SVG's is nothing


class Walker(mupdf.FzPathWalker2):
    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget
        for name in ("moveto", "lineto", "curveto", "closepath"):
            getattr(self, f"use_virtual_{name}")()

    def outline(self, path: Any, ctm: Any) -> Outline:
        self._matrix = ctm.a, ctm.b, ctm.c, ctm.d, ctm.e, ctm.f
        self._subpaths: list[Subpath] = []
        self._segments: list[Segment] = []
        self._start: Point = (0, 0)
        self._count = 0
        mupdf.ll_fz_walk_path(path, self.m_internal, self.m_internal)
        self._end(closed=False)
        self.budget.spend(points=self._count)
        return tuple(self._subpaths)

    def shape(self, call: Call, color: str, opacity: float) -> Shape | None:
        """What a call fills, strokes or clips to."""
        path, how, ctm = call.args[:3]
        if not (outline := self.outline(path, ctm)) or not math.isfinite(sum(box := bounds(outline))):
            return None
        if "stroke" not in call.name:
            return Shape(closed(outline), box, fill=color, opacity=opacity, even_odd=bool(how))
        scale, widening = _pen_scales(ctm, outline)
        dashes = tuple(abs(mupdf.floats_getitem(how.dash_list, i)) * scale for i in range(how.dash_len))
        return Shape(
            outline,
            box,
            stroke=color,
            stroke_width=max(how.linewidth * widening, _HAIRLINE),
            dashes=dashes if sum(dashes) > 0.01 else (),
            dash_offset=how.dash_phase * scale if dashes else 0,
            opacity=opacity,
            cap=_CAPS[how.start_cap],
            join=_JOINS[how.linejoin],
            miter_limit=max(how.miterlimit, 1),
        )

    def moveto(self, _: Any, x: float, y: float) -> None:
        self._end(closed=False)
        a, b, c, d, e, f = self._matrix
        self._start = a * x + c * y + e, b * x + d * y + f

    def lineto(self, _: Any, x: float, y: float) -> None:
        a, b, c, d, e, f = self._matrix
        end = a * x + c * y + e, b * x + d * y + f
        if not self._segments or self._segments[-1][-1] != end:
            self._add((end,))

    def curveto(self, _: Any, x1: float, y1: float, x2: float, y2: float, x: float, y: float) -> None:
        a, b, c, d, e, f = self._matrix
        first, second = (a * x1 + c * y1 + e, b * x1 + d * y1 + f), (a * x2 + c * y2 + e, b * x2 + d * y2 + f)
        self._add((first, second, (a * x + c * y + e, b * x + d * y + f)))

    def closepath(self, _: Any) -> None:
        self._end(closed=True)

    def _add(self, segment: Segment) -> None:
        self._count += 1
        if self._count <= self.budget.limits.max_points:  # to raise here would go unnoticed
            self._segments.append(segment)

    def _end(self, closed: bool) -> None:
        if segments := self._segments:
            if len(segments) > 1 and segments[0] == (self._start,):
                del segments[0]
            if len(segments) > 2 and math.dist(segments[-1][-1], self._start) < 0.005:
                closed = True
                if len(segments[-1]) == 1:
                    segments.pop()
            self._subpaths.append(Subpath(self._start, tuple(segments), closed))
            self._segments = []


def closed(outline: Outline) -> Outline:
    return tuple(s if s.closed else Subpath(s.start, s.segments, True) for s in outline)


def _pen_scales(ctm: Any, outline: Outline) -> tuple[float, float]:
    """How a transform lengthens and widens a line. If it stretches one way more, that depends on the line."""
    a, b, c, d = ctm.a, ctm.b, ctm.c, ctm.d
    area = abs(a * d - b * c)
    if not math.isclose(a * a + b * b, c * c + d * d, rel_tol=1e-4):
        steps = [(q[0] - p[0], q[1] - p[1]) for subpath in outline for p, q in pairwise(flatten(subpath))]
        if area and (before := sum(math.hypot(d * x - c * y, a * y - b * x) for x, y in steps) / area):
            along = sum(math.hypot(x, y) for x, y in steps) / before
            return along, area / along
    return math.sqrt(area), math.sqrt(area)
