"""The outlines of boxes, arrows and their heads."""

import math
from collections.abc import Sequence

from diagrambank_graphs.drawing import Box, Point, Segment, Subpath
from diagrambank_graphs.graph import NodeShape
from diagrambank_graphs.layout.boxes.packing import centre_of, size_of
from diagrambank_graphs.style.model import HeadShape
from diagrambank_graphs.svg.geometry import rectangle

ARC = 0.5523  # of the way to a corner, at which a cubic's controls make a quarter circle


def outline_of(box: Box, shape: NodeShape, radius: float) -> Subpath:
    (left, top, right, bottom), (x, y) = box, centre_of(box)
    if shape == "diamond":
        return Subpath((x, top), (((right, y),), ((x, bottom),), ((left, y),)), True)
    half = min(size_of(box)) / 2
    radius = half if shape == "ellipse" else min(radius or 3.5, 0.7 * half) if shape == "rounded" else 0
    if not radius:
        return rectangle(box)[0]
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    turns = [_turn(corners[n - 1], corners[n], corners[(n + 1) % 4], radius) for n in range(4)]
    segments = [part for n in range(4) for part in (turns[n][1], (turns[(n + 1) % 4][0],))]
    if half == radius:  # a side of no length
        segments = [
            s for n, s in enumerate(segments) if n % 2 == 0 or math.dist(s[0], segments[n - 1][-1]) > 0.01
        ]
    return Subpath(turns[0][0], tuple(segments), True)


def line_of(points: Sequence[Point], radius: float) -> Subpath:
    segments: list[Segment] = []
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, arc = _turn(
            before, corner, after, min(radius, math.dist(before, corner) / 2, math.dist(corner, after) / 2)
        )
        segments += [(start,), arc] if radius else [(corner,)]
    return Subpath(points[0], (*segments, (points[-1],)), False)


def head_of(tip: Point, before: Point, shape: HeadShape, length: float) -> Subpath:
    way = complex(*tip) - complex(*before)
    way *= length / abs(way)
    barb, other, notch = (complex(*tip) - way * step for step in (1 + 0.42j, 1 - 0.42j, 0.72))
    rest = [tip, (other.real, other.imag), *[(notch.real, notch.imag)] * (shape == "notched")]
    return Subpath((barb.real, barb.imag), tuple((point,) for point in rest), shape != "open")


def towards(start: Point, end: Point, length: float) -> Point:
    share = length / (math.dist(start, end) or 1)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _turn(before: Point, corner: Point, after: Point, radius: float) -> tuple[Point, Segment]:
    """Where the arc round a corner starts, and the arc."""
    near = radius * (1 - ARC)
    arc = towards(corner, before, near), towards(corner, after, near), towards(corner, after, radius)
    return towards(corner, before, radius), arc
