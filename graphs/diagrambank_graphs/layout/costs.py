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
        + 0.5 * sum(max(len(route) - 4, 0) for route in routes)  # detours
        + length / 150
        + 0.1 * sum(len(label.lines) for label in measured.labels.values())
        + 0.4 * min(len({width for width, _ in measured.sizes.values()}), 6)
        + size[1] * scale / 80  # a paper pays for height
        + 5 * -math.log(scale)
        + (35 + 30 * (SMALLEST_TYPE - printed)) * (printed < SMALLEST_TYPE)
        + (1.5 if is_mutual(measured.graph) else 7 + len(routes) / 5) * (plan.flow != style.flow)
        + (2 + len(routes) / 5 if plan.slanted else 1.5 + 2 * is_mutual(measured.graph))
        * (plan.slanted != is_slanted(measured.graph, style))
        + (_fold_cost(placement) if plan.fold else 0)
        + 2.25 * (plan.nesting == "crosswise")
        + 1.5 * plan.springs
    )


def _fold_cost(placement: Placement) -> float:
    """A chain folds well. A reader loses the way among choices and loops in rows that run to and fro."""
    measured = placement.measured
    loops = max(len(measured.graph.edges) - len(measured.sizes) + 1, 0)
    choices = sum(shape == "diamond" for shape in measured.shapes.values())
    return 1.5 + placement.severed + 2 * min(loops, 6) + 1.5 * min(choices, 5)


def promise(placement: Placement, style: Style) -> float:
    """Its cost if each arrow ran straight, with more for each box that would be in the way."""
    boxes, measured = placement.boxes, placement.measured
    routes = [[centre_of(boxes[edge.source]), centre_of(boxes[edge.target])] for edge in measured.graph.edges]
    plain = shapely.STRtree([shapely.box(*boxes[name]) for name in measured.sizes])
    met = plain.query(shapely.linestrings(routes), "crosses").shape[1] if routes else 0
    return (
        cost_of(placement, style, _size(placement), routes)
        + (1.5 if is_network(measured.graph) else 0.5) * met
    )


def smallest_type(placement: Placement, size: Point | None = None) -> float:
    """Once the figure is fitted to the column."""
    measured = placement.measured
    ems = [label.em for label in (*measured.labels.values(), *measured.edge_labels) if label.lines]
    return shrinkage(*size or _size(placement)) * min(ems, default=EM)


def crossings(routes: Routes) -> float:
    lines = [shapely.LineString(route) for route in routes]
    return shapely.STRtree(lines).query(lines, "crosses").shape[1] / 2 if lines else 0


def _size(placement: Placement) -> Point:
    """With a guess at the room that arrows will take."""
    return size_of(grown(extent(placement.boxes), 8))


def is_mutual(graph: Graph) -> bool:
    """Whether its connectors mostly run both ways or neither, so that it has no flow to keep."""
    pairs = {(edge.source, edge.target) for edge in graph.edges}
    mutual = sum(edge.direction != "forward" or (edge.target, edge.source) in pairs for edge in graph.edges)
    return mutual > 0.7 * len(graph.edges)


def is_network(graph: Graph) -> bool:
    """Whether its nodes are mostly circles, or it has no flow."""
    circles = sum(node.shape == "ellipse" and len(node.label or "") < 5 for node in graph.nodes)
    return circles > 0.7 * len(graph.nodes) or is_mutual(graph)


def is_slanted(graph: Graph, style: Style) -> bool:
    return style.arrows.slanted or is_network(graph)
