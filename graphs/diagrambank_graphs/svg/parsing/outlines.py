"""The outlines of SVG's shapes, and where their markers stand."""

import math
from collections.abc import Iterator

from fontTools.misc.transform import Transform
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path

from ...drawing import Outline, Point, Segment, Subpath
from .document import Context, Node, tag

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")


class _Pen(BasePen):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.subpaths: list[Subpath] = []
        self._segments: list[Segment] = []
        self._start: Point = (0, 0)
        self._budget = context.document.budget

    def _moveTo(self, point: Point) -> None:
        self._start = point

    def _lineTo(self, point: Point) -> None:
        self._budget.spend("points and letters")
        self._segments.append((point,))

    def _curveToOne(self, first: Point, second: Point, end: Point) -> None:
        self._budget.spend("points and letters")
        self._segments.append((first, second, end))

    def _endPath(self, closed: bool = False) -> None:
        segments, self._segments = self._segments, []
        if (
            closed
            and len(segments) > 1
            and len(segments[-1]) == 1
            and math.dist(segments[-1][0], self._start) < 1e-9
        ):
            segments.pop()
        if segments:
            self.subpaths.append(Subpath(self._start, tuple(segments), closed))

    def _closePath(self) -> None:
        self._endPath(closed=True)


def outline_of(node: Node, context: Context) -> Outline:
    """In the element's own units."""
    pen = _Pen(context)
    parse_path(_path_data(node, context), pen)
    # Graphviz, for one, closes a shape by coming back to its start.
    return tuple(_closed_if_ring(subpath) for subpath in pen.subpaths)


def _closed_if_ring(subpath: Subpath) -> Subpath:
    *rest, last = subpath.segments
    if subpath.closed or len(rest) < 2 or math.dist(last[-1], subpath.start) > 1e-9:
        return subpath
    return Subpath(subpath.start, tuple(rest) if len(last) == 1 else subpath.segments, True)


def _path_data(node: Node, context: Context) -> str:
    match tag(node):
        case "path":
            return node.get("d", "")
        case "line":
            return "M{} {}L{} {}".format(*context.lengths(node, "x1", "y1", "x2", "y2"))
        case "polyline" | "polygon" if node.get("points", "").strip():
            return f"M{node.get('points')}{'z' * (tag(node) == 'polygon')}"
        case "circle" | "ellipse":
            x, y, rx, ry, r = context.lengths(node, "cx", "cy", "rx", "ry", "r")
            rx, ry = rx or ry or r, ry or rx or r
            arc = f"A{rx} {ry} 0 0 1"
            return (
                f"M{x + rx} {y}{arc} {x} {y + ry}{arc} {x - rx} {y}{arc} {x} {y - ry}{arc} {x + rx} {y}z"
                * (rx > 0)
            )
        case "rect":
            return _rectangle(*context.lengths(node, "x", "y", "width", "height", "rx", "ry"))
    return ""


def _rectangle(x: float, y: float, width: float, height: float, rx: float, ry: float) -> str:
    if width <= 0 or height <= 0:
        return ""
    right, bottom, rx, ry = x + width, y + height, min(rx or ry, width / 2), min(ry or rx, height / 2)
    if rx <= 0:
        return f"M{x} {y}H{right}V{bottom}H{x}z"
    arc = f"A{rx} {ry} 0 0 1"
    top = f"M{x + rx} {y}H{right - rx}{arc} {right} {y + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
    return f"{top}H{x + rx}{arc} {x} {bottom - ry}V{y + ry}{arc} {x + rx} {y}z"


def moved(outline: Outline, matrix: Transform) -> Outline:
    return tuple(
        Subpath(
            matrix.transformPoint(s.start),
            tuple(tuple(matrix.transformPoints(g)) for g in s.segments),
            s.closed,
        )
        for s in outline
    )


def vertices(outline: Outline) -> Iterator[tuple[str, Point, float]]:
    """Each with the marker that it takes, and the way that the outline runs there, in radians."""
    for number, subpath in enumerate(outline):
        segments = subpath.segments + ((subpath.start,),) * subpath.closed
        places = [subpath.start, *(segment[-1] for segment in segments)]
        for i, place in enumerate(places):
            arriving = [
                _way(p, place) for p in reversed([places[i - 1], *segments[i - 1]]) if i and p != place
            ]
            leaving = [_way(place, p) for segment in segments[i : i + 1] for p in segment if p != place]
            way = sum(arriving[:1] + leaving[:1], 0j)
            last = number == len(outline) - 1 and i == len(segments)
            yield "end" if last else "mid" if number or i else "start", place, math.atan2(way.imag, way.real)


def _way(start: Point, end: Point) -> complex:
    step = complex(*end) - complex(*start)
    return step / abs(step)
