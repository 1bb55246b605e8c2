"""Fit a route with one of PowerPoint's connectors, which are the only lines that it glues.

Each runs from its frame's top left to its bottom right, level at first. Flips and a turn give the rest.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from diagrambank_graphs.drawing import Point, Subpath
from diagrambank_graphs.formats.canvas.items import Connector
from diagrambank_graphs.formats.canvas.outlines import flattened
from diagrambank_graphs.formats.pptx.drawingml import WHOLE, Element, Scale, tag
from diagrambank_graphs.formats.pptx.shapes import Geometry

HEADS = {"triangle": "triangle", "notched": "stealth", "open": "arrow", "diamond": "diamond", "dot": "oval"}
HEAD_SIZES = {"sm": 2, "med": 3, "lg": 5}  # in widths of the line
THINNEST = 2.0  # the head of a thinner line, in points on the slide, is as large as this one's
LEAST_CURVE = 30  # points: LibreOffice takes a tighter one round the back of its boxes
MOST_STRAY = 5  # of a bend from halfway, in points


@dataclass(frozen=True)
class Course:
    name: str
    is_turned: bool = False
    """Whether it sets out upright."""
    bend: float | None = None
    """The coordinate of its middle stretch."""


def can_draw(connector: Connector) -> bool:
    """A block arrow passes for a thick line only if it is of one colour and longer than that line's heads."""
    block = connector.block
    if not block:
        return True
    is_plain = block.stroke in (None, block.fill) and not block.gradient
    return is_plain and shapely.LineString(connector.points).length > 4 * connector.width


def course_of(connector: Connector) -> Course | None:
    """None for a route that would not last.

    LibreOffice lays every glued connector afresh: it leaves the middle of a side, and bends halfway.
    """
    points = connector.points
    if len(points) == 2:
        return Course("straightConnector1")
    if not all(Geometry(item, [end]).is_midside(end[0]) for item, end in connector.ends):
        return None
    if connector.route == "curve":
        line = shapely.LineString(points)
        fits = [(line.hausdorff_distance(curve), course) for course, curve in _curves(points[0], points[-1])]
        error, course = min(fits, key=lambda fit: fit[0])
        has_room = abs(points[-1][course.is_turned] - points[0][course.is_turned]) > LEAST_CURVE
        return course if has_room and error < 0.5 + 0.02 * line.length else None
    if connector.route != "elbow" or len(points) > 4:
        return None
    is_turned = abs(points[1][0] - points[0][0]) < abs(points[1][1] - points[0][1])
    if len(points) == 3:
        return Course("bentConnector2", is_turned)
    start, bend, end = (points[place][is_turned] for place in (0, 1, 3))
    is_halfway = abs(bend - (start + end) / 2) < min(0.4 * abs(end - start), MOST_STRAY)
    return Course("bentConnector3", is_turned, bend) if is_halfway else None


def geometry(course: Course, start: Point, end: Point, scale: Scale) -> list[Element]:
    """The frame and the preset."""
    spans = [end[0] - start[0], end[1] - start[1]]
    x, y = start[0] + spans[0] / 2, start[1] + spans[1] / 2
    along, across = (spans[1], -spans[0]) if course.is_turned else spans
    box = (x - abs(along) / 2, y - abs(across) / 2, x + abs(along) / 2, y + abs(across) / 2)
    frame = scale.frame(box, 90 * course.is_turned, flipH=(along < 0) or None, flipV=(across < 0) or None)
    guides = tag("avLst")
    if course.bend is not None and along:
        share = round((course.bend - start[course.is_turned]) / along * WHOLE)
        guides.append(tag("gd", name="adj1", fmla=f"val {share}"))
    return [frame, tag("prstGeom", guides, prst=course.name)]


def pen(connector: Connector, scale: Scale) -> Element:
    line = scale.pen(connector.colour, connector.width, connector.dashes, connector.opacity)
    unit = max(connector.width, THINNEST / scale.zoom)

    def size(length: float) -> str:
        return min(HEAD_SIZES, key=lambda name: abs(HEAD_SIZES[name] * unit - length))

    for name, head in (("headEnd", connector.start), ("tailEnd", connector.end)):
        if head:
            line.append(tag(name, type=HEADS[head.style], w=size(head.width), len=size(head.length)))
    return line


def _curves(start: Point, end: Point) -> list[tuple[Course, shapely.LineString]]:
    """The curved connectors of one bend and of two, each with its path."""
    halfway, curves = _middle(start, end), []
    for axis in (False, True):
        corners = [start, _moved(start, axis, end[axis]), end]
        curves.append((Course("curvedConnector2", axis), _through(corners, [])))
        corners = [start, _moved(start, axis, halfway[axis]), _moved(end, axis, halfway[axis]), end]
        curves.append((Course("curvedConnector3", axis), _through(corners, [halfway])))
    return curves


def _through(corners: list[Point], joints: list[Point]) -> shapely.LineString:
    """A cubic round each inner corner, with its controls halfway to it."""
    stops = pairwise([corners[0], *joints, corners[-1]])
    cubics = [
        (_middle(a, corner), _middle(b, corner), b)
        for (a, b), corner in zip(stops, corners[1:], strict=False)
    ]
    return shapely.LineString(np.array(flattened(Subpath(corners[0], tuple(cubics), closed=False))))


def _moved(point: Point, axis: int, value: float) -> Point:
    return (point[0], value) if axis else (value, point[1])


def _middle(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
