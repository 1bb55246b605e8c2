"""Say a connector's route in the few points that someone would have dragged."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely
from scipy.interpolate import BSpline
from shapely import LineString

from diagrambank_graphs.drawing import Point

SLACK = 0.3  # points
MOST_CONTROLS = 16
SMOOTH = math.radians(35)  # a polyline with no sharper turn stands for a curve


def route_of(
    points: Sequence[Point], has_curves: bool
) -> tuple[Literal["straight", "elbow", "curve"], tuple[Point, ...], float]:
    """Its kind, its points, and the radius of its corners. `has_curves` is true of its ink."""
    line = LineString(points)
    few = tuple(line.simplify(SLACK).coords)
    if len(few) == 2 or line.hausdorff_distance(LineString([few[0], few[-1]])) < 2 * SLACK:
        return "straight", (few[0], few[-1]), 0
    if corners := _corners(few):
        radius = LineString(corners).hausdorff_distance(line) / (math.sqrt(2) - 1)
        if radius < 20:
            return "elbow", corners, radius if radius > 1.2 else 0
    steps = [complex(*b) - complex(*a) for a, b in pairwise(few)]
    turns = [abs(cmath.phase(after * step.conjugate())) for step, after in pairwise(steps)]
    if max(turns) < SMOOTH * (2 if has_curves else 1) and (has_curves or len(turns) > 2):
        return "curve", tuple(points), 0
    return "straight", few, 0


def spline_of(line: LineString) -> tuple[list[Point], LineString]:
    """The fewest controls of a curve along the line, and that curve: draw.io's, a quadratic B-spline."""
    shares = np.linspace(0, 1, 64)
    samples = shapely.get_coordinates(shapely.line_interpolate_point(line, shares, normalized=True))
    ends, fine = samples[[0, -1]], np.linspace(0, 1, 512)
    for count in range(1, MOST_CONTROLS + 1):
        basis = BSpline.design_matrix(fine, np.r_[0, 0, np.linspace(0, 1, count + 1), 1, 1], 2).toarray()
        nearest = np.round(shares * 511).astype(int)
        for _ in range(4):  # fit, then match each sample anew with its nearest point of the fit
            rest = samples - basis[nearest][:, [0, -1]] @ ends
            controls = np.linalg.lstsq(basis[nearest, 1:-1], rest)[0]
            curve = basis @ np.vstack([ends[0], controls, ends[1]])
            nearest = abs((samples @ [1, 1j])[:, None] - curve @ [1, 1j]).argmin(axis=1)
        if line.hausdorff_distance(smooth := LineString(curve[::7])) < 2 * SLACK:
            break
    return [(x, y) for x, y in controls.tolist()], smooth


def _corners(points: Sequence[Point]) -> tuple[Point, ...]:
    """Where its level and upright stretches would meet, or nothing if it is not made of those."""
    stretches: list[tuple[int, float]] = []  # the coordinate that stays, and its value
    straight = 0.0
    for a, b in pairwise(points):
        axis = int(abs(a[1] - b[1]) < abs(a[0] - b[0]))
        length = math.dist(a, b)
        if abs(a[axis] - b[axis]) > min(0.02 * length + 2 * SLACK, 0.2 * length):
            continue
        straight += length
        if not stretches or stretches[-1][0] != axis:
            stretches.append((axis, (a[axis] + b[axis]) / 2))
        elif abs(stretches[-1][1] - b[axis]) > 4 * SLACK:  # a step so small that it is all rounding
            return ()
    if len(stretches) < 2 or straight < 0.7 * LineString(points).length:
        return ()
    for place, end in ((0, points[0]), (-1, points[-1])):
        axis, value = stretches[place]
        if abs(value - end[axis]) > 4 * SLACK:
            return ()
        stretches[place] = axis, end[axis]
    corners = [
        (after, value) if axis else (value, after) for (axis, value), (_, after) in pairwise(stretches)
    ]
    return points[0], *corners, points[-1]
