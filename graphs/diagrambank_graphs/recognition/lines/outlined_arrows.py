"""Arrows that are one outline: PowerPoint's and Keynote's connectors, and block arrows."""

from collections import deque
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import radians
from statistics import median

import numpy as np
import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Polyline, turn, unit
from diagrambank_graphs.recognition.lines.head_shapes import is_arrowhead
from diagrambank_graphs.recognition.paths import Path

MOST_NECK_CORNERS = 12


@dataclass(frozen=True)
class _Head:
    first: int
    last: int
    """The corners of the outline at which the head leaves the shaft, and returns to it."""
    tip: complex
    neck: float


def centre_line(path: Path, em: float) -> Path | None:
    """The line that an outline stands for, with its heads, or None if it is another kind of shape."""
    if not path.area:
        return None
    thickness = 2 * path.area / path.length
    thin = path.stroke in (None, path.fill) and thickness < 0.3 * em and path.length > 9 * thickness
    if not thin and (len(path.points) < 7 or path.area > 0.9 * geometry.area(path.box)):
        return None
    ring = geometry.points_of(
        shapely.simplify(geometry.line([*path.points, path.points[0]]), thickness / 25)
    )[:-1]
    if geometry.signed_area(ring) < 0:
        ring.reverse()
    turns = [turn(b - a, c - b) for a, b, c in zip(ring[-1:] + ring, ring, ring[1:] + ring[:1], strict=False)]
    heads = [head for head in _heads(ring, turns) if head.neck < 3 * thickness]
    if len(heads) == 2:
        one, other = heads
        shaft = _between(_arc(ring, one.last, other.first), _arc(ring, other.last, one.first)[::-1])
        points, width = [one.tip, *shaft, other.tip], one.neck
    elif len(heads) == 1:
        shaft = _between(*_fold(_arc(ring, heads[0].last, heads[0].first), heads[0].neck))
        points, width = [*shaft[::-1], heads[0].tip], heads[0].neck
    elif thin and not heads and not is_arrowhead(path, em):
        points, width = _ribbon(ring, turns, thickness), thickness
    else:
        return None
    if not 0.25 * path.length < geometry.length(points) + width or path.area > 4 * width * path.length / 2:
        return None
    points = geometry.points_of(shapely.simplify(geometry.line(points), min(width / 3, em / 8)))
    return Path(
        points, False, path.elements, None, path.colour, width, path.dashed, [len(heads) == 2, bool(heads)]
    )


def join_curved_arrows(paths: list[Path], em: float) -> list[Path]:
    """PowerPoint's curved block arrow is a lit face with the head, a shaded face, and a stroke round both."""
    joined, waiting = [], deque(paths)
    while waiting:
        path = waiting.popleft()
        if waiting and (arrow := _curved_arrow(path, waiting[0], em)):
            faces = geometry.union_all([path.box, waiting.popleft().box])
            if waiting and all(abs(u - v) < 0.1 * em for u, v in zip(faces, waiting[0].box, strict=True)):
                arrow.elements += waiting.popleft().elements
            path = arrow
        joined.append(path)
    return joined


def _curved_arrow(lit: Path, shaded: Path, em: float) -> Path | None:
    if not all(
        face.closed and not face.stroke and 8 < len(face.points) < 60 and face.size > em
        for face in (lit, shaded)
    ):
        return None
    if (
        lit.fill == shaded.fill
        or geometry.gap(lit.box, shaded.box)
        or not lit.area / 3 < shaded.area < 2 * lit.area
    ):
        return None
    whole = shapely.union(lit.polygon, shaded.polygon).buffer(0.03 * em, join_style="bevel")
    if not isinstance(whole, shapely.Polygon) or whole.area < 1.3 * lit.area:
        return None
    outline = Path(geometry.points_of(whole.exterior)[:-1], True, lit.elements + shaded.elements, lit.fill)
    arrow = centre_line(outline, em)
    return arrow if arrow and any(arrow.tips) else None


def _arc(ring: Polyline, first: int, last: int) -> Polyline:
    return ring[first : last + 1] if first <= last else ring[first:] + ring[: last + 1]


def _heads(ring: Polyline, turns: list[float]) -> list[_Head]:
    """A head lies between two inward corners, is wider than the neck between them, and comes to a point."""
    corners = [n for n, angle in enumerate(turns) if angle < -38]
    if not 2 <= len(corners) <= MOST_NECK_CORNERS:
        return []
    heads = []
    for first, last in pairwise([*corners, corners[0]]):
        arc, across = _arc(ring, first, last), ring[last] - ring[first]
        if len(arc) < 5 or not across:
            continue
        middle, axis, neck = ring[first] + across / 2, unit(across) * -1j, abs(across)
        barbs = [max(arc, key=lambda p, side=side: side * ((p - middle) / axis).imag) for side in (-1, 1)]  # type: ignore[misc]
        axis = unit(barbs[1] - barbs[0]) * -1j  # a curved shaft meets its head askew
        seen = [(p - (barbs[0] + barbs[1]) / 2) / axis for p in arc]
        span, reach = abs(barbs[1] - barbs[0]), max(p.real for p in seen)
        front = [p.imag for p in seen if p.real > 0.9 * reach]
        if (
            span > 1.15 * neck
            and 0.15 * span < reach < 3 * span
            and max(front) - min(front) < 0.4 * span
            and abs(max(front) + min(front)) < 0.35 * span
            and abs(((middle - (barbs[0] + barbs[1]) / 2) / axis).imag) < 0.25 * span
            and ((barbs[0] - middle) / axis).real < 0.3 * reach
        ):
            heads.append(_Head(first, last, (barbs[0] + barbs[1]) / 2 + axis * reach, neck))
    return heads


def _fold(arc: Polyline, width: float) -> tuple[Polyline, Polyline]:
    """The two sides of a shaft, from its outline, which turns back at the tail half way round."""
    walked = [0, *accumulate(abs(b - a) for a, b in pairwise(arc))]
    turns = [0, *(turn(b - a, c - b) for a, b, c in zip(arc, arc[1:], arc[2:], strict=False)), 0]
    # The outside of a bend is longer than the inside, by the width for each radian.
    turned = [total - angle / 2 for total, angle in zip(accumulate(turns), turns, strict=True)]
    evened = [distance - radians(angle) * width / 2 for distance, angle in zip(walked, turned, strict=True)]
    half = float(np.interp(evened[-1] / 2, np.maximum.accumulate(evened), walked))
    cap = [n for n, distance in enumerate(walked) if abs(distance - half) < 1.3 * width and turns[n] > 0]
    if (bend := sum(turns[n] for n in cap)) > 150:
        half = sum(walked[n] * turns[n] for n in cap) / bend
    tail = geometry.along(arc, half)
    cut = sum(distance < half for distance in walked)
    return [*arc[:cut], tail], [*arc[cut:][::-1], tail]


def _ribbon(ring: Polyline, turns: list[float], width: float) -> Polyline:
    """The middle of a headless strip, one of whose ends is where the outline turns most within its width."""
    places = np.array(ring)
    close = np.abs(places[:, None] - places[None, :]) < 1.6 * width if len(ring) < 200 else np.eye(len(ring))
    start = int(np.argmax(close @ np.array(turns)))
    cap = complex(places[close[start] > 0].mean())
    return _between(*_fold([cap, *_arc(ring, start, start - 1)[1:], cap], width))


def _between(one: Polyline, other: Polyline) -> Polyline:
    """Half way between two sides that run the same way."""
    ends = (one[0] + other[0]) / 2, (one[-1] + other[-1]) / 2
    if len(one) < 3 or len(other) < 2:
        return list(ends)
    links = shapely.shortest_line(shapely.points(geometry.coordinates(one[1:-1])), geometry.line(other))
    pairs = geometry.points_of(links)
    inner = [(a + b) / 2 for a, b in zip(pairs[::2], pairs[1::2], strict=True)]
    margin = 1.5 * median(shapely.length(links).tolist())
    return [ends[0], *(p for p in inner if min(abs(p - ends[0]), abs(p - ends[1])) > margin), ends[1]]
