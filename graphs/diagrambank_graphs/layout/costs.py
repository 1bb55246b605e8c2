"""How badly a layout reads, in units of about one crossing of two arrows."""

import math
from collections.abc import Sequence
from itertools import pairwise

import shapely

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.layout.boxes.packing import centre_of, extent, shrinkage, size_of
from diagrambank_graphs.layout.boxes.placement import Placement
from diagrambank_graphs.layout.boxes.sizes import EM
from diagrambank_graphs.layout.checks import SMALLEST_TYPE
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.svg.geometry import grown

Routes = Sequence[Sequence[Point]]


def cost_of(placement: Placement, style: Style, size: Point, routes: Routes) -> float:
    plan, measured, scale = placement.plan, placement.measured, shrinkage(*size)
    printed = smallest_type(placement, size)
    length = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for route in routes for a, b in pairwise(route))
    return (
        crossings(routes) * (0.7 if plan.slanted else 1.5)
        + sum(len(route) - 2 for route in routes) * (0.8 if plan.slanted else 0.25)  # bends
        + length / 150
        + 0.1 * sum(len(label.lines) for label in measured.labels.values())
        + 0.4 * min(len({width for width, _ in measured.sizes.values()}), 6)
        + size[1] * scale / 80  # a paper pays for height
        + 5 * -math.log(scale)
        + (20 + 30 * (SMALLEST_TYPE - printed)) * (printed < SMALLEST_TYPE)
        + (7 + len(routes) / 5) * (plan.flow != style.flow)
        + (2 + len(routes) / 5 if plan.slanted else 1.5) * (plan.slanted != is_slanted(measured.graph, style))
        + 1.5 * (bool(plan.fold) + 1.5 * (plan.nesting == "crosswise") + 2 * plan.springs)
    )


def promise(placement: Placement, style: Style) -> float:
    """Its cost if each arrow ran straight, with more for each box that would be in the way."""
    boxes, measured = placement.boxes, placement.measured
    routes = [[centre_of(boxes[edge.source]), centre_of(boxes[edge.target])] for edge in measured.graph.edges]
    plain = shapely.STRtree([shapely.box(*boxes[name]) for name in measured.sizes])
    met = plain.query(shapely.linestrings(routes), "crosses").shape[1] if routes else 0
    return cost_of(placement, style, _size(placement), routes) + 0.5 * met


def smallest_type(placement: Placement, size: Point | None = None) -> float:
    """Once the figure is fitted to the column."""
    ems = [EM, *(label.em for label in placement.measured.edge_labels if label.lines)]
    return shrinkage(*size or _size(placement)) * min(ems)


def crossings(routes: Routes) -> float:
    lines = [shapely.LineString(route) for route in routes]
    return shapely.STRtree(lines).query(lines, "crosses").shape[1] / 2 if lines else 0


def _size(placement: Placement) -> Point:
    """With a guess at the room that arrows will take."""
    return size_of(grown(extent(placement.boxes), 8))


def is_network(graph: Graph) -> bool:
    """Whether its nodes are mostly circles, or its connectors mostly run both ways or neither."""
    pairs = {(edge.source, edge.target) for edge in graph.edges}
    mutual = sum(edge.direction != "forward" or (edge.target, edge.source) in pairs for edge in graph.edges)
    circles = sum(node.shape == "ellipse" and len(node.label or "") < 5 for node in graph.nodes)
    return circles > 0.7 * len(graph.nodes) or mutual > 0.7 * len(graph.edges)


def is_slanted(graph: Graph, style: Style) -> bool:
    return style.arrows.slanted or is_network(graph)
