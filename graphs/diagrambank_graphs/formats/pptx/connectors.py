"""Fit a route with one of PowerPoint's connectors, which are the only lines that it glues.

Each runs from the top left of a frame to its bottom right, level at first. Flips and a quarter turn give the rest.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from diagrambank_graphs.drawing import Point, Subpath
from diagrambank_graphs.formats.canvas.items import Connector
from diagrambank_graphs.formats.canvas.outlines import flattened
from diagrambank_graphs.formats.pptx.drawingml import WHOLE, Element, Scale, tag

HEADS = {"solid": "triangle", "hollow": "triangle", "notched": "stealth", "open": "arrow"}
HEAD_SIZES = {"sm": 2, "med": 3, "lg": 5}  # in widths of the line
THINNEST = 2.0  # the head of a thinner line, in points on the slide, is as large as this one's
LEAST_SIDE = 0.1  # of a frame, in points: bends are given as shares of it


@dataclass(frozen=True)
class Course:
    name: str
    is_turned: bool = False
    """Whether it sets out upright."""
    bends: tuple[float, ...] = ()
    """The coordinate of each stretch but the first and the last."""


def can_draw(connector: Connector) -> bool:
    """A block arrow can pass for a thick line only if it is of one colour and longer than that line's heads."""
    block = connector.block
    if not block:
        return True
    is_plain = block.stroke in (None, block.fill) and not block.gradient
    return is_plain and shapely.LineString(connector.points).length > 4 * connector.width


def course_of(connector: Connector) -> Course | None:
    """None where no connector of PowerPoint's takes this route."""
    points = connector.points
    if len(points) == 2:
        return Course("straightConnector1")
    if connector.route == "elbow" and len(points) <= 6:
        is_turned = abs(points[1][0] - points[0][0]) < abs(points[1][1] - points[0][1])
        bends = tuple(point[(place + is_turned) % 2] for place, point in enumerate(points[1:-2]))
        return Course(f"bentConnector{len(points) - 1}", is_turned, bends)
    if connector.route != "curve":
        return None
    line = shapely.LineString(points)
    fits = [(line.hausdorff_distance(curve), course) for course, curve in _curves(line)]
    error, course = min(fits, key=lambda fit: fit[0])
    return course if error < 1 + 0.03 * line.length else None


def geometry(course: Course, start: Point, end: Point, scale: Scale) -> list[Element]:
    """The frame and the preset."""
    spans = [end[0] - start[0], end[1] - start[1]]
    if course.bends:
        spans = [math.copysign(max(abs(span), LEAST_SIDE), span) for span in spans]
    x, y = start[0] + spans[0] / 2, start[1] + spans[1] / 2
    along, across = (spans[1], -spans[0]) if course.is_turned else spans
    box = (x - abs(along) / 2, y - abs(across) / 2, x + abs(along) / 2, y + abs(across) / 2)
    frame = scale.frame(box, 90 * course.is_turned, flipH=(along < 0) or None, flipV=(across < 0) or None)
    guides = tag("avLst")
    for place, bend in enumerate(course.bends):
        axis = (place + course.is_turned) % 2
        share = round((bend - start[axis]) / spans[axis] * WHOLE)
        guides.append(tag("gd", name=f"adj{place + 1}", fmla=f"val {share}"))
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


def _curves(line: shapely.LineString) -> list[tuple[Course, shapely.LineString]]:
    """The curved connectors of one bend and of two that could follow a line, each with its path."""
    start, end = line.coords[0], line.coords[-1]
    halfway = line.interpolate(0.5, normalized=True).coords[0]
    curves = []
    for is_turned in (False, True):
        axis = int(is_turned)
        corner = _moved(start, axis, end[axis])
        curves.append((Course("curvedConnector2", is_turned), _through([start, corner, end], [])))
        for bend in (halfway[axis], line.bounds[axis], line.bounds[axis + 2]):
            corners = [start, _moved(start, axis, bend), _moved(end, axis, bend), end]
            course = Course("curvedConnector3", is_turned, (bend,))
            curves.append((course, _through(corners, [_middle(*corners[1:3])])))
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
