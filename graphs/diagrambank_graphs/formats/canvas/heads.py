"""Measure an arrowhead, whether it is a shape of its own or a part of the arrow's outline."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import Geometry, LineString
from shapely.ops import substring

from diagrambank_graphs.drawing import Point, Shape
from diagrambank_graphs.formats.canvas.items import WHITE, Connector, Head
from diagrambank_graphs.formats.canvas.outlines import flattened
from diagrambank_graphs.svg.geometry import region

LARGEST = 40  # points across a head that is a shape of its own


def last_head(
    points: list[Point], connector: Connector, ink: Sequence[Shape], fork: Geometry, is_arrow: bool
) -> tuple[list[Point], Head | None]:
    """The route, made to end at the very tip of its last head, and that head.

    The end that is no arrow's may still have a dot or a diamond.
    """
    line, half = LineString(points), 0.6 * connector.width + 0.2
    window = 8 + 6 * connector.width
    if connector.end:  # the other head may lie close
        window = min(window, line.length / 2)
    end = complex(*points[-1])
    way = cmath.rect(1, cmath.phase(end - complex(*line.interpolate(-min(3, line.length)).coords[0])))
    found, widens = [], False
    for shape in ink:
        corners = np.array([point for subpath in shape.subpaths for point in flattened(subpath)])
        local = (corners @ [1, 1j] - end) / way  # the end is the origin, and the arrow points along x
        diagonal = math.dist(shape.bbox[:2], shape.bbox[2:])
        is_separate = diagonal < min(LARGEST, line.length) and abs(local).min() < window / 4
        near = abs(local) < (max(window, diagonal + 1) if is_separate else window)
        is_aside = near & (shapely.distance(fork, shapely.points(corners)) > half)
        barbs, widens = local[is_aside & (abs(local.imag) > half)], widens or is_aside.any()
        if len(barbs) and (span := min(-barbs.imag.min(), barbs.imag.max())) > 0:
            barbs = barbs[abs(barbs.imag) < 1.5 * span]  # a head is as wide on either side
            spine = local.real[near & (abs(local.imag) < half / 3 + 0.25)]
            found.append((shape, barbs, float(spine.max()) if len(spine) else 0))
    if not found:  # a line that runs on under a box has no head there
        size = min(3 * connector.width + 1.5, line.length)
        return points, Head(size, size) if is_arrow and widens else None
    shape, barbs, tip = min(found, key=lambda head: abs(head[1]).min())
    back = float(barbs.real[abs(barbs.imag) > 0.9 * abs(barbs.imag).max()].mean())
    head = Head(max(tip - back, 1), 2 * float(abs(barbs.imag).max()))
    if knob := _knob(shape, head):
        head = knob
    elif not is_arrow:
        return points, None
    elif not connector.block:
        head = _styled(head, shape, triangle(head, end + tip * way, way), connector.colour)
    border = shape.stroke_width if shape.stroke else 0
    head, tip = replace(head, length=head.length + border, width=head.width + border), tip + border / 2
    if tip > 0:
        return [*points, ((end + tip * way).real, (end + tip * way).imag)], head
    return (list(substring(line, 0, line.length + tip).coords) if -tip < line.length / 2 else points), head


def triangle(head: Head, tip: complex, way: complex) -> Geometry:
    """`way` is where it points, and is one unit long."""
    corners = [tip, *(tip - way * complex(head.length, side * head.width / 2) for side in (-1, 1))]
    return shapely.Polygon([(corner.real, corner.imag) for corner in corners])


def _knob(shape: Shape, front: Head) -> Head | None:
    """A dot or a diamond, of which `front` is the half before its widest place."""
    corners, segments = flattened(shape.subpaths[0]), shape.subpaths[0].segments
    is_round = any(len(segment) == 3 for segment in segments)
    if len(shape.subpaths) > 1 or len(corners) < 5 or len(segments) > 5:
        return None
    share = shapely.Polygon(corners).area / (2 * front.length * front.width)  # a triangle's is a quarter
    if abs(share - (math.pi / 4 if is_round else 0.5)) > 0.08:
        return None
    is_filled = shape.fill not in (None, WHITE)
    return Head(2 * front.length, front.width, "dot" if is_round else "diamond", is_filled)


def _styled(head: Head, shape: Shape, extent: Geometry, line_colour: str) -> Head:
    if not shape.fill and not all(path.closed for path in shape.subpaths):
        return replace(head, style="open", is_filled=False)
    if not shape.fill or shape.fill == WHITE != line_colour:
        return replace(head, is_filled=False)
    filled = (region(shape.subpaths, shape.even_odd) & extent).area / extent.area
    is_chevron = filled < 0.72 and not shape.stroke and sum(len(path.segments) for path in shape.subpaths) > 8
    return replace(head, style="open" if is_chevron else "notched" if filled < 0.82 else "triangle")
