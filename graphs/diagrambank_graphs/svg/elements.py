"""Name an outline by the plainest SVG element that draws it, in few and short numbers."""

import math
import re

import shapely

from ..drawing import Outline, Point, Shape, Subpath
from .geometry import around, flatten, is_rectangle

Attributes = dict[str, str]

_SMALL = 3  # in points. A tenth of a point is no error in anything larger.
_SPARE = re.compile(r"(?<!\d)0(?=\.)| (?=-)")


def number(value: float, digits: int = 2) -> str:
    text = f"{value:.{digits}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def element(shape: Shape) -> tuple[str, Attributes]:
    """The tag and the attributes that place it."""
    outline, (x0, y0, x1, y1) = shape.subpaths, shape.bbox
    # A plain element has its own first point, and dashes start from there.
    if len(outline) == 1 and outline[0].closed and not shape.dashes:
        digits = 1 if min(x1 - x0, y1 - y0) > _SMALL else 2
        if plain := _plain(outline[0], digits):
            return plain[0], {name: number(value) for name, value in plain[1].items()}
    # A filled outline may be a letter or a thin arrow, however large its box is, and dashes drift.
    coarse = (
        shape.stroke and not shape.dashes and max(x1 - x0, y1 - y0) > _SMALL and shape.stroke_width > 0.195
    )
    return "path", {"d": path_data(outline, 1 if coarse else 2)}


def _plain(subpath: Subpath, digits: int) -> tuple[str, dict[str, float]] | None:
    if not 3 <= len(subpath.segments) <= 16:
        return None
    points = flatten(subpath)
    left, top, right, bottom = exact = around(points)
    x0, y0, x1, y1 = (round(edge, digits) for edge in exact)
    if x0 == x1 or y0 == y1:
        return None
    box = {"x": x0, "y": y0, "width": x1 - x0, "height": y1 - y0}
    if is_rectangle((subpath,)):
        return "rect", box
    a, b = (right - left) / 2, (bottom - top) / 2
    if len(points) < 30 or shapely.Polygon(points).area < 3.08 * a * b:
        return None
    folded = [(abs(x - left - a), abs(y - top - b)) for x, y in points]
    if all(abs(math.hypot(x / a, y / b) - 1) < 0.006 for x, y in folded):
        rx, ry = round(a, digits), round(b, digits)
        centre = {"cx": round(left + a, digits), "cy": round(top + b, digits)}
        return ("circle", centre | {"r": rx}) if rx == ry else ("ellipse", centre | {"rx": rx, "ry": ry})
    radius = min(a - x + b - y for x, y in folded) / (2 - math.sqrt(2))
    rounded = 4 * a * b - (4 - math.pi) * radius**2
    if (
        0.1 < radius < min(a, b) + 0.06
        and all(_off_corner((x - a, y - b), radius) < 0.03 + 0.015 * radius for x, y in folded)
        and abs(shapely.Polygon(points).area - rounded) < 0.05 * (a + b + radius**2)
    ):
        return "rect", box | {"rx": min(round(radius, digits), (x1 - x0) / 2, (y1 - y0) / 2)}
    return None


def _off_corner(point: Point, radius: float) -> float:
    """How far a point is from the outline of a box whose rounded bottom right corner is at the origin."""
    x, y = point[0] + radius, point[1] + radius
    return abs((math.hypot(x, y) if min(x, y) > 0 else max(x, y)) - radius)


def path_data(outline: Outline, digits: int = 2) -> str:
    """Each subpath goes in steps from its start. Points are rounded first, so no error adds up."""
    parts, unit = [], 10**digits
    for subpath in outline:
        x, y = round(subpath.start[0] * unit), round(subpath.start[1] * unit)
        parts.append(f"M{x / unit:.8g} {y / unit:.8g}")
        for segment in subpath.segments:
            dx, dy = round(segment[-1][0] * unit) - x, round(segment[-1][1] * unit) - y
            if len(segment) == 3:
                steps = [
                    f"{(round(u * unit) - x) / unit:.8g} {(round(v * unit) - y) / unit:.8g}"
                    for u, v in segment
                ]
                parts.append("c" + " ".join(steps))
            elif dx and dy:
                parts.append(f"l{dx / unit:.8g} {dy / unit:.8g}")
            elif dx or dy or len(subpath.segments) == 1:  # a line of no length may be a dot
                parts.append(f"v{dy / unit:.8g}" if dy else f"h{dx / unit:.8g}")
            x, y = x + dx, y + dy
        if subpath.closed:
            parts.append("z")
    return _SPARE.sub("", "".join(parts))
