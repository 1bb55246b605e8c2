"""A connector as the style and the waypoints of an edge."""

import shapely

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.formats.canvas.items import Connector, Head, Item
from diagrambank_graphs.formats.canvas.routes import spline_of
from diagrambank_graphs.formats.drawio.shapes import PARABOLA, fill
from diagrambank_graphs.formats.drawio.style import SCALE, Style, compass, pen
from diagrambank_graphs.svg.geometry import grown, holds

MARKERS = {"triangle": "block", "notched": "classic", "open": "open", "diamond": "diamond", "dot": "oval"}


def edge_style(connector: Connector) -> Style:
    style = _routing(connector) | {"rounded": 0}
    if connector.route == "curve" and not connector.block:
        style["curved"] = 1
    if connector.rounding:
        style |= {"rounded": 1, "arcSize": 2 * PARABOLA * connector.rounding * SCALE}
    style |= _pin("exit", connector.source, connector.points[0])
    style |= _pin("entry", connector.target, connector.points[-1])
    if block := connector.block:
        style |= {"shape": "flexArrow", "width": connector.width * SCALE, **fill(block)}
        style |= pen(block.stroke, block.stroke_width, block.dashes, block.stroke_alpha)
    else:
        style |= pen(connector.colour, connector.width, connector.dashes, connector.opacity)
    return style | _head("start", connector.start, connector) | _head("end", connector.end, connector)


def waypoints(connector: Connector) -> list[Point]:
    """Those that the file has to give."""
    return [] if _is_plain_corner(connector) else bends(connector)


def bends(connector: Connector) -> list[Point]:
    if connector.route != "curve":
        return list(connector.points[1:-1])
    line = shapely.LineString(connector.points)
    return list(line.simplify(0.5).coords[1:-1]) if connector.block else spline_of(line)[0]


def _routing(connector: Connector) -> Style:
    """An elbow is left as free as it can be, so that it stays an elbow when a box is moved."""
    if connector.route != "elbow":
        return {"edgeStyle": "none"}
    leaves, enters = (compass(*end) for _, end in connector.ends)
    if _is_plain_corner(connector):
        sides = {"sourcePortConstraint": leaves, "targetPortConstraint": enters}
        return {"edgeStyle": "orthogonalEdgeStyle", "jettySize": 0, **sides}
    if _is_plain_step(connector):
        return {
            "edgeStyle": "elbowEdgeStyle",
            "elbow": "horizontal" if leaves in ("east", "west") else "vertical",
        }
    return {"edgeStyle": "segmentEdgeStyle"}


def _is_plain_corner(connector: Connector) -> bool:
    """Whether draw.io finds the route by itself: one corner, between boxes that lie aslant of each other."""
    one, other = connector.source.bbox, connector.target.bbox
    gaps = (max(one[axis] - other[axis + 2], other[axis] - one[axis + 2]) for axis in (0, 1))
    is_close = all(holds(grown(item.bbox, 2), (*tip, *tip)) for item, (tip, _) in connector.ends)
    return connector.route == "elbow" and len(connector.points) == 3 and is_close and min(gaps) > 1


def _is_plain_step(connector: Connector) -> bool:
    """Whether draw.io's elbow keeps the route: two corners outside the boxes, and both tips at them."""
    boxes = grown(connector.source.bbox, 2), grown(connector.target.bbox, 2)
    inside = [any(holds(box, (*point, *point)) for box in boxes) for point in connector.points]
    return inside == [True, False, False, True]


def _pin(end: str, item: Item, point: Point) -> Style:
    """A place on the shape, and the gap that the original leaves beyond it."""
    shares = item.share(point)
    style: Style = {f"{end}Perimeter": 0}
    for axis, share, side in zip("XY", shares, item.size, strict=True):
        inside = min(max(share, 0), 1)
        style |= {f"{end}{axis}": inside, f"{end}D{axis.lower()}": round((share - inside) * side * SCALE, 1)}
    return style


def _head(end: str, head: Head | None, connector: Connector) -> Style:
    if not head:
        return {f"{end}Arrow": "none"}
    if connector.block:
        wings = max(head.width - connector.width, 0)
        return {f"{end}Arrow": "block", f"{end}Size": head.length * SCALE / 3, f"{end}Width": wings * SCALE}
    is_thin = head.width < 0.8 * head.length
    border = 2.4 * connector.width  # what draw.io's stroke adds to a head
    size = (head.length + head.width * (1.5 if is_thin else 1)) / 2 - border
    return {
        f"{end}Arrow": MARKERS[head.style] + "Thin" * (is_thin and head.style != "dot"),
        f"{end}Fill": int(head.is_filled),
        f"{end}Size": round(max(size * SCALE, 1), 1),
    }
