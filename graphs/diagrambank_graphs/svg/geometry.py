"""Boxes and outlines as plane figures."""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise

import numpy as np
import shapely

from ..drawing import Box, Outline, Point, Subpath

# The weights of a cubic's four points, at each eighth of its way.
BEZIER = [(s**3, 3 * s * s * t, 3 * s * t * t, t**3) for i in range(1, 9) for t in [i / 8] for s in [1 - t]]


def flatten(subpath: Subpath) -> list[Point]:
    points = [subpath.start]
    for segment in subpath.segments:
        if len(segment) == 1:
            points.append(segment[0])
        else:
            (x0, y0), ((x1, y1), (x2, y2), (x3, y3)) = points[-1], segment
            points += [
                (a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3)
                for a, b, c, d in BEZIER
            ]
    return points


def around(points: list[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def bounds(outline: Outline) -> Box:
    box = around([s.start for s in outline] + [segment[-1] for s in outline for segment in s.segments])
    controls = [point for s in outline for segment in s.segments for point in segment[:-1]]
    if not controls or holds(grown(box, 0.01), around(controls)):
        return box
    return around([point for subpath in outline for point in flatten(subpath)])


def grown(box: Box, by: float) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def overlap(a: Box, b: Box) -> Box | None:
    x0, y0, x1, y1 = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None


def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def union_all(boxes: Iterable[Box]) -> Box:
    return reduce(union, boxes)


def area(box: Box | None) -> float:
    return (box[2] - box[0]) * (box[3] - box[1]) if box else 0


def rectangle(box: Box) -> Outline:
    x0, y0, x1, y1 = box
    return (Subpath((x0, y0), (((x1, y0),), ((x1, y1),), ((x0, y1),)), True),)


def is_rectangle(outline: Outline) -> bool:
    """Whether it is one upright rectangle."""
    if len(outline) != 1 or len(segments := outline[0].segments) != 3 or any(len(s) > 1 for s in segments):
        return False
    corners = [outline[0].start, *(segment[0] for segment in segments), outline[0].start]
    return all(min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.01 for a, b in pairwise(corners))


def region(outline: Outline, even_odd: bool) -> shapely.Geometry:
    """What an outline fills."""
    rings = [shapely.Polygon(points) for subpath in outline if len(points := flatten(subpath)) > 2]
    if not rings:
        return shapely.Polygon()
    insides = shapely.make_valid(rings, method="structure", keep_collapsed=False)
    if len(rings) == 1:
        return insides[0]
    lines = shapely.union_all([ring.exterior for ring in rings])
    faces = shapely.get_parts(shapely.polygonize([lines]))
    ring, face = shapely.STRtree(shapely.point_on_surface(faces)).query(insides, "contains")
    turns = np.array([1 if polygon.exterior.is_ccw else -1 for polygon in rings])
    windings = np.bincount(face, turns[ring], len(faces))
    filled = faces[(windings % 2 if even_odd else windings) != 0]
    return shapely.union_all([shapely.Polygon(), *filled])


def rim(filled: shapely.Geometry) -> Outline:
    """The outline that fills a region by the even-odd rule."""
    rings = shapely.get_rings(shapely.get_parts(filled.simplify(0.01)))
    corners = [[(x, y) for x, y in ring.coords[:-1]] for ring in rings]
    return tuple(Subpath(ring[0], tuple((point,) for point in ring[1:]), True) for ring in corners if ring)
