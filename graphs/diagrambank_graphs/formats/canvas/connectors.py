"""Measure an arrow's ink, so that an editor's own connector can look like it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import Geometry, LineString
from shapely.ops import substring

from diagrambank_graphs.drawing import Point, Shape
from diagrambank_graphs.formats.canvas.items import Connector, Head, Item
from diagrambank_graphs.formats.canvas.outlines import flattened, lines_of, stroke_opacity
from diagrambank_graphs.formats.canvas.routes import route_of
from diagrambank_graphs.graph import Edge

WHITE = "#ffffff"


def connector_of(edge: Edge, source: Item, target: Item, ink: Sequence[Shape], fork: Geometry) -> Connector:
    """`fork` is the routes of all the edges that share ink with this one."""
    line = LineString(edge.points)
    connector = Connector(source, target, "straight", edge.points, "#000000", 1)
    if ink:
        connector = _styled(connector, line, ink)
    if edge.dashed and not connector.dashes:
        connector.dashes = _pieces(line, ink, connector.width)
    points = list(edge.points)
    if edge.direction != "none":
        points, connector.end = _headed(points, connector, ink, fork)
    if edge.direction == "both":
        points, connector.start = _headed(points[::-1], connector, ink, fork)
        points.reverse()
    has_curves = any(len(part) == 3 for shape in ink for path in shape.subpaths for part in path.segments)
    connector.route, connector.points, connector.rounding = route_of(points, has_curves)
    return connector


def reach(connector: Connector) -> Geometry:
    """The area in which it replaces the original's ink."""
    line = LineString(connector.points)
    areas = [line.buffer(connector.width + connector.rounding / 2 + 1.5)]
    for head, tip in ((connector.start, connector.points[0]), (connector.end, connector.points[-1])):
        if head:
            areas.append(shapely.Point(tip).buffer(1.5 * max(head.length, head.width) + 2))
    return shapely.union_all(areas)


def _styled(connector: Connector, line: LineString, ink: Sequence[Shape]) -> Connector:
    """As the shape that lies along most of its route."""
    places = shapely.line_interpolate_point(line, np.linspace(0.1, 0.9, 9), normalized=True)
    distances = [shapely.distance(lines_of(shape.subpaths), places) for shape in ink]
    nearest = min(range(len(ink)), key=lambda i: (round(float(distances[i].mean()), 1), not ink[i].stroke))
    shaft = ink[nearest]
    if shaft.stroke and not shaft.fill:
        looks = shaft.stroke, shaft.stroke_width, shaft.dashes, stroke_opacity(shaft)
        return Connector(connector.source, connector.target, connector.route, connector.points, *looks)
    width = max(2 * float(np.quantile(np.min(distances, axis=0), 0.3)), 0.25)
    if width > 2.5 or (shaft.stroke not in (None, shaft.fill) and width > shaft.stroke_width):
        connector.block = shaft
    elif shaft.stroke:
        width += shaft.stroke_width
    return replace(connector, colour=shaft.fill or "#000000", width=width, opacity=shaft.opacity)


def _pieces(line: LineString, ink: Sequence[Shape], width: float) -> tuple[float, float]:
    """The dash and the gap of a line whose dashes are drawn one by one."""
    pieces = [flattened(subpath) for shape in ink for subpath in shape.subpaths]
    places = [shapely.line_locate_point(line, shapely.points(piece)) for piece in pieces]
    spans = np.array(sorted((place.min(), place.max()) for place in places if np.ptp(place)))
    if len(spans) < 4:
        return 4 * width, 3 * width
    dash, gap = np.median(spans[:, 1] - spans[:, 0]), np.median(spans[1:, 0] - spans[:-1, 1])
    return max(float(dash), width / 2), max(float(gap), width)


def _headed(
    points: list[Point], connector: Connector, ink: Sequence[Shape], fork: Geometry
) -> tuple[list[Point], Head]:
    """The route, ending at the very tip of its last head, and that head."""
    line, width = LineString(points), connector.width
    window = 8 + 6 * width
    end = complex(*points[-1])
    way = end - complex(*substring(line, -min(3, line.length), line.length).coords[0])
    way = way / abs(way) if way else 1
    if line.length < 2 * window and connector.end:  # the other head lies close
        window = line.length / 2
    found = []
    for shape in ink:
        corners = np.array([point for subpath in shape.subpaths for point in flattened(subpath)])
        local = (corners @ [1, 1j] - end) / way  # the end is the origin, and the arrow points along x
        near = abs(local) < window
        aside = shapely.distance(fork, shapely.points(corners)) > 0.6 * width + 0.2
        barbs = local[near & aside & (abs(local.imag) > 0.6 * width + 0.2)]
        if len(barbs) and barbs.imag.min() < 0 < barbs.imag.max():
            found.append(
                (abs(barbs).min(), shape, barbs, local[near & (abs(local.imag) < 0.2 * width + 0.3)])
            )
    if not found:
        return points, Head(3 * width + 1.5, 3 * width + 1.5)
    _, shape, barbs, spine = min(found, key=lambda head: head[0])
    tip = float(spine.real.max()) if len(spine) else 0
    border = shape.stroke_width if shape.stroke else 0
    length, across = tip - float(barbs.real.min()), float(np.ptp(barbs.imag))
    head = Head(max(length, 1) + border, across + border)
    if not shape.fill:
        head = replace(head, style="hollow" if all(path.closed for path in shape.subpaths) else "open")
    elif shape.fill == WHITE and connector.colour != WHITE:
        head = replace(head, style="hollow")
    elif not connector.block and _is_notched(shape, head):
        head = replace(head, style="notched")
    tip += border / 2
    if tip > 0:
        return [*points, ((end + tip * way).real, (end + tip * way).imag)], head
    return (list(substring(line, 0, line.length + tip).coords) if -tip < line.length / 2 else points), head


def _is_notched(shape: Shape, head: Head) -> bool:
    corners = flattened(shape.subpaths[0])
    if len(shape.subpaths) > 1 or len(corners) < 4:
        return False
    outline = shapely.Polygon(corners)
    return bool(
        outline.length < 3 * (head.length + head.width) and outline.area < 0.9 * outline.convex_hull.area
    )
