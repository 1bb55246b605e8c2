"""Name an outline by the plainest SVG element that draws it, in few and short numbers."""

import re
from collections.abc import Iterable

from ..drawing import Outline, Point, Subpath

Attributes = dict[str, str]

KAPPA = 0.5523  # how far along its tangents a quarter circle's controls lie
_SLACK = 0.021  # two steps of rounding


def number(value: float, digits: int = 2) -> str:
    text = f"{value:.{digits}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def element(outline: Outline) -> tuple[str, Attributes]:
    """The tag and the attributes that place it."""
    if len(outline) == 1 and outline[0].closed and (plain := _plain(outline[0])):
        return plain[0], {name: number(value) for name, value in plain[1].items()}
    return "path", {"d": path_data(outline)}


def _plain(subpath: Subpath) -> tuple[str, dict[str, float]] | None:
    if not 3 <= len(subpath.segments) <= 10:
        return None
    ends = [subpath.start, *(segment[-1] for segment in subpath.segments)]
    xs, ys = [round(x, 2) for x, _ in ends], [round(y, 2) for _, y in ends]
    x0, y0, x1, y1 = min(xs), min(ys), max(xs), max(ys)
    if min(x1 - x0, y1 - y0) < 4 * _SLACK:
        return None
    arcs: list[tuple[Point, float, float]] = []
    sides = set()
    for start, segment in zip(ends, [*subpath.segments, (subpath.start,)], strict=True):
        (ax, ay), (bx, by) = start, segment[-1]
        if len(segment) == 3:
            corner = _corner(start, segment, [(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
            if corner is None:
                return None
            arcs.append((corner, abs(bx - ax), abs(by - ay)))
        elif not _near(start, segment[0]):
            edges = [(ax, bx, x0), (ax, bx, x1), (ay, by, y0), (ay, by, y1)]
            along = [i for i, (a, b, edge) in enumerate(edges) if _near((a, b), (edge, edge))]
            if not along:
                return None
            sides.add(along[0])
    box = {"x": x0, "y": y0, "width": x1 - x0, "height": y1 - y0}
    if not arcs:
        return ("rect", box) if len(sides) == 4 else None
    _, rx, ry = arcs[0]
    if len({arc[0] for arc in arcs}) != 4 or not all(_near(arc[1:], (rx, ry), 0.05) for arc in arcs):
        return None
    if not sides:
        rx, ry = round((x1 - x0) / 2, 2), round((y1 - y0) / 2, 2)
        radii = {"r": rx} if rx == ry else {"rx": rx, "ry": ry}
        return "circle" if rx == ry else "ellipse", {"cx": x0 + rx, "cy": y0 + ry, **radii}
    return "rect", {**box, "rx": rx} if abs(rx - ry) < 0.05 else {**box, "rx": rx, "ry": ry}


def _corner(start: Point, curve: tuple[Point, Point, Point], corners: list[Point]) -> Point | None:
    """The corner that a curve rounds as a quarter of an ellipse would."""
    first, second, end = curve
    slack = _SLACK + 0.02 * min(abs(end[0] - start[0]), abs(end[1] - start[1]))
    for corner in corners:
        if (
            (_near(corner, (start[0], end[1])) or _near(corner, (end[0], start[1])))
            and _near(first, _toward(start, corner), slack)
            and _near(second, _toward(end, corner), slack)
        ):
            return corner
    return None


def _toward(point: Point, corner: Point) -> Point:
    return point[0] + KAPPA * (corner[0] - point[0]), point[1] + KAPPA * (corner[1] - point[1])


def _near(a: Point, b: Point, slack: float = _SLACK) -> bool:
    return abs(a[0] - b[0]) < slack and abs(a[1] - b[1]) < slack


def path_data(outline: Outline) -> str:
    """Each subpath starts at its place, and goes on in steps. Points are rounded first, so no error adds up."""
    parts = []
    for subpath in outline:
        x, y = round(subpath.start[0] * 100), round(subpath.start[1] * 100)
        parts.append("M" + _hundredths((x, y)))
        for segment in subpath.segments:
            steps = [step for px, py in segment for step in (round(px * 100) - x, round(py * 100) - y)]
            x, y = x + steps[-2], y + steps[-1]
            if len(steps) == 6:
                parts.append("c" + _hundredths(steps))
            elif not steps[1]:
                parts.append("h" + _hundredths(steps[:1]))
            else:
                parts.append("l" + _hundredths(steps) if steps[0] else "v" + _hundredths(steps[1:]))
        if subpath.closed:
            parts.append("z")
    return re.sub(r"(?<!\d)0(?=\.)| (?=-)", "", "".join(parts))


def _hundredths(values: Iterable[int]) -> str:
    return " ".join([f"{value / 100:.8g}" for value in values])
