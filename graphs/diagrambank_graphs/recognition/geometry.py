"""Plane geometry. A point is a complex number, so that `a / b` is `a` as seen along the direction `b`."""

from cmath import phase
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, product
from math import degrees
from typing import Generic, Protocol, TypeVar

import numpy as np
import shapely
from networkx.utils import UnionFind
from shapely import Geometry, LineString, Polygon

from diagrambank_graphs.drawing import Box
from diagrambank_graphs.svg.geometry import area as area
from diagrambank_graphs.svg.geometry import grown as grown
from diagrambank_graphs.svg.geometry import union_all as union_all

T = TypeVar("T")
Polyline = list[complex]
MOST_HITS = 200_000  # in the life of one index


class TooCrowded(Exception):
    """So many things lie upon one another that comparing neighbours would take quadratic time."""


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def turn(before: complex, after: complex) -> float:
    """Degrees from one direction to another, clockwise."""
    return degrees(phase(after * before.conjugate()))


def length(points: Sequence[complex]) -> float:
    return sum(abs(b - a) for a, b in pairwise(points))


def along(points: Sequence[complex], distance: float) -> complex:
    """The point at a distance from the start, or the end if the line is shorter."""
    for a, b in pairwise(points):
        if distance < abs(b - a):
            return a + unit(b - a) * distance
        distance -= abs(b - a)
    return points[-1]


def end_to_end(one: Polyline, other: Polyline) -> tuple[Polyline, Polyline]:
    """Both lines, turned so that the first ends nearest to where the second starts."""
    ways = product((one, one[::-1]), (other, other[::-1]))
    return min(ways, key=lambda way: abs(way[0][-1] - way[1][0]))


def signed_area(ring: Sequence[complex]) -> float:
    return sum((a.conjugate() * b).imag for a, b in pairwise([*ring, ring[0]])) / 2


def bounds(points: Sequence[complex]) -> Box:
    xs, ys = [p.real for p in points], [p.imag for p in points]
    return min(xs), min(ys), max(xs), max(ys)


def around(point: complex, radius: float) -> Box:
    return grown((point.real, point.imag, point.real, point.imag), radius)


def sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def centre(box: Box) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def overlaps(a: Box, b: Box) -> tuple[float, float]:
    """How far two boxes overlap across and down. A gap is negative."""
    return min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])


def gap(a: Box, b: Box) -> float:
    return max(0, -min(overlaps(a, b)))


def share_within(inner: Box, outer: Box) -> float:
    inner = grown(inner, 0.01)  # a level line has no area
    across, down = overlaps(inner, outer)
    return max(across, 0) * max(down, 0) / area(inner)


def coordinates(points: Sequence[complex]) -> np.ndarray:
    return np.array(points, dtype=complex).view(float).reshape(-1, 2)


def points_of(geometry: Geometry) -> Polyline:
    return shapely.get_coordinates(geometry).view(complex).ravel().tolist()


def point(at: complex) -> shapely.Point:
    return shapely.points(at.real, at.imag)


def line(points: Sequence[complex]) -> LineString:
    return shapely.linestrings(coordinates(points))


def polygon(ring: Sequence[complex]) -> Polygon:
    """What the ring encloses, even if it crosses itself."""
    drawn = shapely.polygons(coordinates(ring))
    if drawn.is_valid:
        return drawn
    mended = shapely.make_valid(drawn, method="structure", keep_collapsed=False)
    return mended if mended.area else shapely.box(*grown(bounds(ring), 0.01))


def nearest(geometry: Geometry, to: complex) -> complex:
    return points_of(shapely.shortest_line(geometry, point(to)))[0]


class Index(Generic[T]):
    """Finds items by their boxes, in the order in which they were given."""

    def __init__(self, items: Iterable[T], box: Callable[[T], Box]) -> None:
        self.items = list(items)
        self.hits = 0
        self.tree = shapely.STRtree(_boxes([box(item) for item in self.items]))

    def near(self, box: Box) -> list[T]:
        return self.near_each([box])[0]

    def near_each(self, boxes: Sequence[Box]) -> list[list[T]]:
        found: list[list[int]] = [[] for _ in boxes]
        for start in range(0, len(boxes), 100):
            pairs = self.tree.query(_boxes(boxes[start : start + 100]))
            self.hits += pairs.shape[1]
            if self.hits > MOST_HITS:
                raise TooCrowded
            for asked, hit in pairs.T.tolist():
                found[start + asked].append(hit)
        return [[self.items[hit] for hit in sorted(hits)] for hits in found]


class Boxed(Protocol):
    @property
    def box(self) -> Box: ...


A = TypeVar("A", bound=Boxed)
B = TypeVar("B", bound=Boxed)


def neighbours(items: Sequence[A], others: Iterable[B], within: float = 0) -> Iterator[tuple[A, list[B]]]:
    """Each item, with the others whose boxes come within a distance of its own."""
    index = Index(others, lambda other: other.box)
    return zip(items, index.near_each([grown(item.box, within) for item in items]), strict=True)


def _boxes(boxes: Sequence[Box]) -> np.ndarray:
    return shapely.linestrings(np.array(boxes, dtype=float).reshape(-1, 2, 2))  # the tree reads only bounds


def groups(items: Iterable[T], pairs: Iterable[tuple[object, object]]) -> list[list[T]]:
    """The items, gathered as the pairs connect them, in their first order."""
    sets = UnionFind()
    for a, b in pairs:
        sets.union(a, b)
    gathered = defaultdict(list)
    for item in items:
        gathered[sets[item]].append(item)
    return list(gathered.values())
