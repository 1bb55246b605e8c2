"""Draw a route that no one connector takes as a freeform line with a glued connector at each end."""

from dataclasses import replace

import shapely
from shapely.ops import substring

from diagrambank_graphs.drawing import Shape
from diagrambank_graphs.formats.canvas.items import Connector, Item
from diagrambank_graphs.formats.canvas.outlines import polyline
from diagrambank_graphs.formats.canvas.routes import spline_of
from diagrambank_graphs.formats.pptx.connectors import course_of


def with_chains(items: list[Item | Connector]) -> list[Item | Connector]:
    drawable: list[Item | Connector] = []
    for item in items:
        if isinstance(item, Item):
            item.children = with_chains(item.children)
        drawable += [item] if isinstance(item, Item) or course_of(item) else _chain(item)
    return drawable


def _chain(connector: Connector) -> list[Item | Connector]:
    line = shapely.LineString(connector.points)
    if connector.route == "curve":
        line = spline_of(line)[1].simplify(0.02)
        lead = tail = min(4 + 5 * connector.width, line.length / 3)
    else:  # all but a little of the first and the last stretch
        lead, tail = (0.9 * shapely.LineString(ends).length for ends in (line.coords[:2], line.coords[-2:]))
    middle = substring(line, lead, line.length - tail)
    path = polyline(list(middle.coords))
    looks = connector.colour, connector.width, connector.dashes, connector.opacity
    bend = Item(middle.bounds, Shape((path,), middle.bounds, None, *looks, join="round"))
    straight = replace(connector, route="straight")
    return [
        bend,
        replace(straight, target=bend, points=(connector.points[0], path.start), end=None, label=None),
        replace(straight, source=bend, points=(middle.coords[-1], connector.points[-1]), start=None),
    ]
