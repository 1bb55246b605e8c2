"""A drawing's shapes as plain polylines: one for each stroke, and one for each patch of fill."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import shapely
from more_itertools import split_when
from shapely import Polygon

from diagrambank_graphs.drawing import Box, Shape, Subpath
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Polyline
from diagrambank_graphs.style.colours import channels
from diagrambank_graphs.svg.geometry import BEZIER


@dataclass(eq=False)
class Path:
    points: Polyline
    """A closed path does not repeat its first point."""
    closed: bool
    elements: list[int]
    fill: str | None = None
    stroke: str | None = None
    width: float = 0
    dashed: bool = False
    tips: list[bool] = field(default_factory=lambda: [False, False])
    """Whether an arrowhead is at its start, and at its end."""
    hidden_tip: bool = False
    """Whether it only goes under a box, on its way to that arrowhead."""

    @cached_property
    def box(self) -> Box:
        return geometry.bounds(self.points)

    @cached_property
    def size(self) -> float:
        return max(geometry.sides(self.box))

    @cached_property
    def length(self) -> float:
        return geometry.length(self.points + self.points[:1] * self.closed)

    @cached_property
    def area(self) -> float:
        return abs(geometry.signed_area(self.points))

    @cached_property
    def polygon(self) -> Polygon:
        return geometry.polygon(self.points)

    @cached_property
    def line(self) -> shapely.LineString:
        return geometry.line(self.points)

    @property
    def colour(self) -> str | None:
        return self.stroke or self.fill

    def reversed(self) -> "Path":
        return Path(
            self.points[::-1],
            self.closed,
            self.elements,
            self.fill,
            self.stroke,
            self.width,
            self.dashed,
            self.tips[::-1],
        )

    def outward(self, end: int, over: float) -> tuple[complex, complex]:
        """The start (0) or the end (1), and the direction in which the last stretch leaves it."""
        points = self.points[::-1] if end else self.points
        return points[0], geometry.unit(points[0] - geometry.along(points, over))


def is_white(colour: str | None) -> bool:
    return colour is not None and min(channels(colour)) >= 0xFC


def trace(shapes: Iterable[tuple[int, Shape]]) -> list[Path]:
    """In painting order. A fill and the stroke around it, or two coats of one line, are one path."""
    paths: list[Path] = []
    painted: dict[tuple[complex, ...], Path] = {}
    for places, shape in _without_bands(shapes):
        place = places[0]
        is_hairline = shape.stroke == shape.fill and shape.stroke_width < 0.15  # some tools edge every fill
        for path in _stroked(place, shape) if shape.stroke and not is_hairline else _filled(place, shape):
            path.elements += places[1:]
            key = (path.closed, *path.points)
            twin = painted.get(key) or next((p for p in paths[:-4:-1] if _coincide(p, path)), None)
            if twin is None:
                paths.append(painted.setdefault(key, path))
                continue
            twin.elements += path.elements
            twin.fill = path.fill or twin.fill
            if path.stroke and not (twin.stroke and is_white(path.stroke)):
                twin.stroke, twin.width, twin.dashed = path.stroke, path.width, path.dashed
    return paths


def _without_bands(shapes: Iterable[tuple[int, Shape]]) -> Iterator[tuple[list[int], Shape]]:
    """Some tools paint a gradient as many bands within a clip. They become one shape."""

    def apart(one: tuple[int, Shape], other: tuple[int, Shape]) -> bool:
        a, b = one[1], other[1]
        if (
            a.stroke
            or b.stroke
            or not (a.fill and b.fill)
            or a.clip != b.clip
            or geometry.gap(a.bbox, b.bbox) > 0.1
        ):
            return True
        return any(abs(u - v) > 12 for u, v in zip(channels(a.fill), channels(b.fill), strict=True))

    for run in split_when(shapes, apart):
        if len({shape.fill for _, shape in run}) < 6:
            yield from (([place], shape) for place, shape in run)
            continue
        ends = [segment[-1] for _, shape in run for part in shape.subpaths for segment in part.segments]
        first, *rest = ((p.real, p.imag) for p in geometry.points_of(shapely.multipoints(ends).convex_hull))
        hull = Subpath(first, tuple((corner,) for corner in rest), True)
        middle = run[len(run) // 2][1]
        yield [place for place, _ in run], replace(middle, subpaths=middle.clip or (hull,), clip=())


def _coincide(a: Path, b: Path) -> bool:
    if not (a.closed or b.closed) and is_white(a.stroke) and a.width > b.width and a.points[0] == b.points[0]:
        return True  # the halo with which a line crosses over others
    slack = min(0.03 * a.size + b.width, 0.1 * a.size)
    if a.closed != b.closed or any(abs(u - v) > slack for u, v in zip(a.box, b.box, strict=True)):
        return False
    if a.closed:
        alike = abs(a.area - b.area) <= 0.2 * a.area
        return alike and (
            a.points[0] == b.points[0] or a.polygon.distance(geometry.point(b.points[0])) < slack
        )
    ends_apart = abs(a.points[0] - b.points[0]) + abs(a.points[-1] - b.points[-1])
    return len(a.points) == len(b.points) and ends_apart < min(slack, 0.1)


def _flatten(subpath: Subpath) -> Polyline:
    points = [complex(*subpath.start)]
    for segment in subpath.segments:
        start, end = points[-1], complex(*segment[-1])
        if len(segment) == 3:
            first, second = complex(*segment[0]), complex(*segment[1])
            reach = abs(first - start) + abs(second - first) + abs(end - second)
            steps = BEZIER if reach > 12 else BEZIER[1::2] if reach > 1 else BEZIER[3::4]
            if reach > 0.01:
                points += [a * start + b * first + c * second + d * end for a, b, c, d in steps]
        elif abs(end - start) > 0.001:
            points.append(end)
    return points


def _stroked(place: int, shape: Shape) -> Iterator[Path]:
    for subpath in shape.subpaths:
        points = _flatten(subpath)
        if len(points) < 2:
            continue
        returns = len(points) > 3 and abs(points[0] - points[-1]) < 0.005 * geometry.length(points)
        points = points[:-1] if returns else points
        closed = len(points) > 2 and (returns or subpath.closed)
        fill = shape.fill if len(points) > 2 else None
        yield Path(points, closed, [place], fill, shape.stroke, shape.stroke_width, bool(shape.dashes))


def _filled(place: int, shape: Shape) -> Iterator[Path]:
    rings = [ring for subpath in shape.subpaths if len(ring := _flatten(subpath)) > 2]
    if len(rings) == 1 and len(rings[0]) <= 5 and not shape.clip:
        ring = rings[0][:-1] if rings[0][0] == rings[0][-1] and len(rings[0]) > 3 else rings[0]
        yield Path(ring, True, [place], shape.fill)
        return
    patches = _patches([geometry.polygon(ring) for ring in rings])
    if windows := [geometry.polygon(ring) for part in shape.clip if len(ring := _flatten(part)) > 2]:
        seen = shapely.get_parts(shapely.intersection(patches, reduce(shapely.symmetric_difference, windows)))
        patches = [patch for patch in seen if isinstance(patch, Polygon) and patch.area]
    for patch in patches:
        outline = geometry.points_of(patch.exterior)[:-1]
        path = Path(outline, True, [place], shape.fill)
        if patch.area < 0.5 * path.area:  # a stroke that was turned into an outline
            path.fill, path.stroke, path.width = None, shape.fill, 2 * patch.area / patch.length
        yield path


def _patches(polygons: list[Polygon]) -> list[Polygon]:
    """The connected areas that the subpaths paint, in their order. One within another is a hole."""
    if len(polygons) < 2:
        return [patch for patch in shapely.get_parts(polygons) if patch.area > 1e-4]
    tree = shapely.STRtree(polygons)
    holes = set(tree.query(polygons, "contains_properly")[1].tolist())
    painted = shapely.union_all([p for n, p in enumerate(polygons) if n not in holes])
    if holes:
        painted = painted.difference(shapely.union_all([polygons[n] for n in sorted(holes)]))
    patches = [patch for patch in shapely.get_parts(painted) if patch.area > 1e-4]
    first = dict(sorted(tree.query(patches, "intersects").T.tolist(), reverse=True)) if patches else {}
    return [patches[n] for n in sorted(first, key=first.__getitem__)]
