"""Measure an arrow's ink, so that an editor's own connector can look like it."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import Geometry, LineString

from diagrambank_graphs.drawing import Point, Shape
from diagrambank_graphs.formats.canvas.heads import last_head, triangle
from diagrambank_graphs.formats.canvas.items import Connector, Item
from diagrambank_graphs.formats.canvas.outlines import flattened, lines_of
from diagrambank_graphs.formats.canvas.routes import route_of
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.svg.geometry import grown, holds, region

WIDEST_SHAFT = 200  # points
BARE = {"forward": (0.01, 0.35), "both": (0.42, 0.58), "none": (0.1, 0.9)}  # the part of a route with no head


def connector_of(edge: Edge, source: Item, target: Item, ink: Sequence[Shape], fork: Geometry) -> Connector:
    """`fork` is the routes of all the edges that share ink with this one."""
    line = LineString(edge.points)
    connector = _styled(Connector(source, target, "straight", edge.points, "#000000", 1), line, ink, edge)
    if edge.dashed and not connector.dashes:
        connector.dashes = _pieces(line, ink, connector.width)
    points = list(edge.points)
    points, connector.end = last_head(points, connector, ink, fork, is_arrow=edge.direction != "none")
    points, connector.start = last_head(points[::-1], connector, ink, fork, is_arrow=edge.direction == "both")
    points.reverse()
    has_curves = any(len(part) == 3 for shape in ink for path in shape.subpaths for part in path.segments)
    connector.route, connector.points, connector.rounding = route_of(points, has_curves)
    return connector


def reach(connector: Connector, shape: Shape) -> Geometry:
    """The area in which it replaces a shape. It leaves a line of another colour, such as a highlight."""
    is_alike = connector.block or connector.colour in (shape.fill, shape.stroke)
    shaft = LineString(connector.points).buffer(connector.width + connector.rounding / 2 + 1.5)
    areas = [shaft] if is_alike else []
    for head, tip in ((connector.start, connector.points[0]), (connector.end, connector.points[-1])):
        if head:
            areas.append(shapely.Point(tip).buffer(1.5 * max(head.length, head.width) + 2))
    return shapely.union_all(areas)


def is_faithful(connector: Connector, ink: Sequence[Shape]) -> bool:
    """Whether it paints little but what the original did. A brush stroke or a tangle of lines does not."""
    line = LineString(connector.points)
    if not connector.block and line.length < 2.5 * connector.width:
        return False  # an editor's head would be larger than it
    slack = 1 + connector.rounding / 2 + max(connector.dashes, default=0) + 0.2 * connector.width
    inked = shapely.union_all([_painted(shape).buffer(slack, quad_segs=2) for shape in ink])
    heads = []
    for head, (_, (tip, before)) in zip((connector.start, connector.end), connector.ends, strict=True):
        if head and head.is_filled and head.style in ("triangle", "notched"):
            way = cmath.rect(1, cmath.phase(complex(*tip) - complex(*before)))
            heads.append(triangle(head, complex(*tip), way))
    shaft = line.buffer(connector.width / 2, cap_style="flat")
    return all(
        (part - inked).area <= most * part.area for part, most in [(shaft, 0.5), *((h, 0.4) for h in heads)]
    )


def _painted(shape: Shape) -> Geometry:
    lines = lines_of(shape.subpaths).buffer(shape.stroke_width / 2 if shape.stroke else 0.01, quad_segs=2)
    return lines | region(shape.subpaths, even_odd=False) if shape.fill or shape.subpaths[0].closed else lines


def _styled(connector: Connector, line: LineString, ink: Sequence[Shape], edge: Edge) -> Connector:
    """As the shape that lies along most of its route."""
    places = shapely.line_interpolate_point(line, np.linspace(0.1, 0.9, 9), normalized=True)
    distances = [round(shapely.distance(lines_of(shape.subpaths), places).mean(), 1) for shape in ink]
    shaft = ink[min(range(len(ink)), key=lambda i: (distances[i], not ink[i].stroke, -i))]
    is_outline = shaft.fill or (len(shaft.subpaths) == 1 and shaft.subpaths[0].closed)
    width = _thickness(line, ink, BARE[edge.direction]) if is_outline else 0
    if shaft.stroke and width < max(shaft.stroke_width / 2, 0.2):
        opacity = shaft.stroke_alpha
        return replace(
            connector, colour=shaft.stroke, width=shaft.stroke_width, dashes=shaft.dashes, opacity=opacity
        )
    band = region(shaft.subpaths, shaft.even_odd)
    if width > 2.5 and not edge.dashed and band.area and (band & line).length < 0.4 * line.length:
        inside = next((shape.fill for shape in ink if shape is not shaft), None)  # this is only its border
        shaft = replace(
            shaft, fill=inside, stroke=shaft.fill, stroke_width=2 * band.area / (band.length or 1)
        )
    is_plain = shaft.stroke in (None, shaft.fill) and not shaft.gradient
    is_whole = not edge.dashed and holds(grown(shaft.bbox, 1), line.bounds)
    if is_whole and (width > 2.5 or not is_plain):
        connector.block = shaft
    elif shaft.stroke:
        width += shaft.stroke_width
    colour = shaft.fill or shaft.stroke or "#000000"
    return replace(connector, colour=colour, width=max(width, 0.25), opacity=shaft.opacity)


def _thickness(line: LineString, ink: Sequence[Shape], bare: Point) -> float:
    """Of a line that is drawn as its outline, whole or in dashes, by cutting across it at many places."""
    outlines = [path for shape in ink for path in shape.subpaths if shape.fill or path.closed]
    solid = shapely.union_all([region((path,), even_odd=False) for path in outlines])
    cuts = []
    for share in np.linspace(*bare, 15):
        before, after = (
            complex(*line.interpolate(share + step, normalized=True).coords[0]) for step in (0, 0.01)
        )
        across = cmath.rect(WIDEST_SHAFT / 2, cmath.phase(after - before) + math.pi / 2)
        knife = LineString([(end.real, end.imag) for end in (before - across, before + across)])
        at = shapely.Point(before.real, before.imag)
        cuts += [
            cut.length for cut in shapely.get_parts(solid & knife) if cut.length and cut.distance(at) < 1
        ]
    return float(np.quantile(cuts, 0.3)) if cuts else 0  # a cut through a branch or a head is longer


def _pieces(line: LineString, ink: Sequence[Shape], width: float) -> tuple[float, float]:
    """The dash and the gap of a line whose dashes are drawn one by one."""
    pieces = [flattened(subpath) for shape in ink for subpath in shape.subpaths]
    places = [shapely.line_locate_point(line, shapely.points(piece)) for piece in pieces]
    spans = np.array(sorted((place.min(), place.max()) for place in places if np.ptp(place)))
    if len(spans) < 4:
        return 4 * width, 3 * width
    dash, gap = np.median(spans[:, 1] - spans[:, 0]), np.median(spans[1:, 0] - spans[:-1, 1])
    return max(float(dash), width / 2), max(float(gap), width)
