"""A connector as the style and the waypoints of an edge."""

import numpy as np
import shapely
from scipy.interpolate import BSpline

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.formats.canvas.items import Connector, Head, Item
from diagrambank_graphs.formats.canvas.outlines import stroke_opacity
from diagrambank_graphs.formats.drawio.shapes import PARABOLA, fill
from diagrambank_graphs.formats.drawio.style import SCALE, Style, pen

MARKERS = {"solid": "block", "hollow": "block", "notched": "classic", "open": "open"}
MOST_WAYPOINTS = 16  # of a curve


def edge_style(connector: Connector) -> Style:
    style: Style = {"edgeStyle": "segmentEdgeStyle" if connector.route == "elbow" else "none", "rounded": 0}
    if connector.route == "curve" and not connector.block:
        style["curved"] = 1
    if connector.rounding:
        style |= {"rounded": 1, "arcSize": 2 * PARABOLA * connector.rounding * SCALE}
    style |= _pin("exit", connector.source, connector.points[0])
    style |= _pin("entry", connector.target, connector.points[-1])
    if block := connector.block:
        style |= {"shape": "flexArrow", "width": connector.width * SCALE} | fill(block)
        style |= pen(block.stroke, block.stroke_width, block.dashes, stroke_opacity(block))
    else:
        style |= pen(connector.colour, connector.width, connector.dashes, connector.opacity)
    return style | _head("start", connector.start, connector) | _head("end", connector.end, connector)


def waypoints(connector: Connector) -> list[Point]:
    if connector.route != "curve":
        return list(connector.points[1:-1])
    line = shapely.LineString(connector.points)
    return list(line.simplify(0.5).coords[1:-1]) if connector.block else _controls(line)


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
    size = (
        head.length + head.width * (1.5 if is_thin else 1)
    ) / 2 - 2.4 * connector.width  # its border adds that
    return {
        f"{end}Arrow": MARKERS[head.style] + "Thin" * is_thin,
        f"{end}Fill": int(head.style in ("solid", "notched")),
        f"{end}Size": round(max(size * SCALE, 1), 1),
    }


def _controls(line: shapely.LineString) -> list[Point]:
    """The fewest with which draw.io's curve, a uniform quadratic B-spline, follows the line."""
    shares = np.linspace(0, 1, 64)
    samples = shapely.get_coordinates(shapely.line_interpolate_point(line, shares, normalized=True))
    ends, fine = samples[[0, -1]], np.linspace(0, 1, 512)
    for count in range(1, MOST_WAYPOINTS + 1):
        basis = BSpline.design_matrix(fine, np.r_[0, 0, np.linspace(0, 1, count + 1), 1, 1], 2).toarray()
        nearest = np.round(shares * 511).astype(int)
        for _ in range(4):  # fit, then match each sample anew with its nearest point of the fit
            rest = samples - basis[nearest][:, [0, -1]] @ ends
            controls = np.linalg.lstsq(basis[nearest, 1:-1], rest)[0]
            curve = basis @ np.vstack([ends[0], controls, ends[1]])
            nearest = abs((samples @ [1, 1j])[:, None] - curve @ [1, 1j]).argmin(axis=1)
        if line.hausdorff_distance(shapely.LineString(curve[::7].tolist())) < 0.6:
            break
    return [(x, y) for x, y in controls.tolist()]
