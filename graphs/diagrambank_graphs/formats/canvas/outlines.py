"""Turn a drawing's shapes into ones that both editors paint alike, and name those that they have built in."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely
from shapely import Geometry

from diagrambank_graphs.drawing import Outline, Point, Shape, Subpath
from diagrambank_graphs.svg.geometry import bounds, flatten, region, rim

MOST_SEGMENTS = 2000  # crossings can grow with their square, so a longer path keeps the editor's fill rule


@dataclass(frozen=True)
class Preset:
    name: Literal["rectangle", "rounded", "ellipse", "diamond"]
    radius: float = 0


def flattened(subpath: Subpath) -> list[Point]:
    points = flatten(subpath)
    return [*points, subpath.start] if subpath.closed or len(points) == 1 else points


def lines_of(subpaths: Iterable[Subpath]) -> Geometry:
    return shapely.MultiLineString([flattened(subpath) for subpath in subpaths])


def preset_of(shape: Shape) -> Preset | None:
    """The built-in shape that nobody could tell from this one."""
    left, top, right, bottom = shape.bbox
    short = min(right - left, bottom - top)
    if len(shape.subpaths) != 1 or not 3 <= len(shape.subpaths[0].segments) <= 64 or short < 0.1:
        return None
    points = flattened(shape.subpaths[0])
    if shape.stroke and math.dist(points[0], points[-1]) > 0.05:
        return None
    outline, box = shapely.Polygon(points), shapely.box(*shape.bbox)
    radius = min(math.sqrt(max(box.area - outline.area, 0) / (4 - math.pi)), short / 2)
    x, y, across, down = (left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2
    turns = np.linspace(0, 2 * math.pi, 65)
    core = shapely.box(left + radius, top + radius, right - radius, bottom - radius).envelope
    candidates = {
        Preset("rectangle"): box,
        Preset("ellipse"): shapely.Polygon(np.c_[x + across * np.cos(turns), y + down * np.sin(turns)]),
        Preset("diamond"): shapely.Polygon([(x, top), (right, y), (x, bottom), (left, y)]),
        Preset("rounded", radius): core.convex_hull.buffer(radius),
    }
    for preset, ideal in candidates.items():
        slack = min(0.02 * short, 0.15 if preset.name == "rectangle" else 0.5)
        is_close = not ideal.is_empty and ideal.exterior.hausdorff_distance(outline.exterior) < slack
        if is_close and abs(ideal.area - outline.area) < 0.03 * ideal.area:
            return preset
    return None


def paintable(shape: Shape) -> list[Shape]:
    """With no clip or blending, and the same under draw.io's nonzero rule as under PowerPoint's even-odd."""
    if shape.blend != "normal":  # what lies beneath has to show
        shape = replace(shape, opacity=shape.opacity / 2)
    if not shape.fill:
        shape = replace(shape, gradient=None)
    if not shape.clip and not _depends_on_rule(shape):
        return [shape]
    window = region(shape.clip, even_odd=True) if shape.clip else None
    parts = []
    if shape.fill:
        is_short = sum(len(subpath.segments) for subpath in shape.subpaths) <= MOST_SEGMENTS
        area = _filled(shape) if is_short else region(shape.subpaths, shape.even_odd)
        outline = rim(shapely.orient_polygons(area if window is None else area & window))
        parts.append(replace(shape, stroke=None, subpaths=outline))
    if shape.stroke:
        outline, lines = shape.subpaths, lines_of(shape.subpaths)
        if window is not None and not window.covers(lines):
            pieces = [list(line.coords) for line in shapely.get_parts(shapely.line_merge(lines & window))]
            outline = tuple(polyline(points) for points in pieces if points)
        parts.append(replace(shape, fill=None, gradient=None, subpaths=outline))
    return [replace(part, bbox=bounds(part.subpaths), clip=()) for part in parts if part.subpaths]


def polyline(points: list[Point]) -> Subpath:
    return Subpath(points[0], tuple((point,) for point in points[1:]), closed=False)


def joined(under: Shape, over: Shape) -> Shape | None:
    """Many tools paint a shape's fill and then its border. An editor has one shape for both."""
    if (
        under.stroke
        or over.fill
        or not over.stroke
        or under.clip != over.clip
        or len(under.subpaths) != len(over.subpaths)
    ):
        return None
    slack = 0.1 + over.stroke_width / 2
    if math.dist(under.bbox, over.bbox) > 2 * slack:
        return None
    if lines_of(under.subpaths).hausdorff_distance(lines_of(over.subpaths)) > 1.5 * slack:
        return None
    if (
        under.subpaths != over.subpaths
        and abs(_filled(under).area - _filled(over).area) > slack * lines_of(over.subpaths).length / 2
    ):
        return None  # the border is in pieces, which would not hold the fill
    paint = {"fill": under.fill, "gradient": under.gradient, "opacity": under.opacity}
    return replace(over, stroke_opacity=over.stroke_alpha, **paint)  # type: ignore[arg-type]


def _depends_on_rule(shape: Shape) -> bool:
    segments = sum(len(subpath.segments) for subpath in shape.subpaths)
    if not shape.fill or not 4 < segments <= MOST_SEGMENTS:
        return False
    if len(shape.subpaths) == 1 and lines_of(shape.subpaths).is_simple:
        return False
    faces = _faces(shape.subpaths)
    disputed = sum(face.area for face, winding in faces if winding and winding % 2 == 0)
    return bool(disputed > 0.001 * sum(face.area for face, _ in faces))


def _filled(shape: Shape) -> Geometry:
    faces = _faces(shape.subpaths)
    return shapely.union_all(
        [face for face, winding in faces if (winding % 2 if shape.even_odd else winding)]
    )


def _faces(outline: Outline) -> list[tuple[Geometry, int]]:
    """The pieces into which an outline cuts the plane, and how often it winds round each."""
    rings = [np.array(flattened(replace(subpath, closed=True))) for subpath in outline]
    starts = np.concatenate([ring[:-1] for ring in rings]) @ [1, 1j]
    ends = np.concatenate([ring[1:] for ring in rings]) @ [1, 1j]
    faces = []
    for face in shapely.polygonize([shapely.union_all([shapely.LineString(ring) for ring in rings])]).geoms:
        inside = complex(*face.point_on_surface().coords[0])
        turns = np.angle((ends - inside) * (starts - inside).conjugate())
        faces.append((face, round(turns.sum() / math.tau)))
    return faces
