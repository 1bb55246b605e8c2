"""Lay a graph out in a style: try several plans, wire the likeliest, and keep the one that reads best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from operator import attrgetter
from typing import NamedTuple, cast

import networkx as nx
import shapely

from diagrambank_graphs.drawing import Drawing, Point
from diagrambank_graphs.graph import Graph, Recognition
from diagrambank_graphs.layout.checks import SMALLEST_TYPE, Fault, faults_of, shrinkage
from diagrambank_graphs.layout.ink import inked
from diagrambank_graphs.layout.limits import check
from diagrambank_graphs.layout.packing import centre_of, extent, size_of
from diagrambank_graphs.layout.placement import CROSSWISE, TALLEST, WIDEST, Placement, Plan, place
from diagrambank_graphs.layout.sizes import EM, Fit, measure
from diagrambank_graphs.layout.tidying import tidied
from diagrambank_graphs.layout.wiring import wire
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.style.roles import coloured
from diagrambank_graphs.svg.geometry import grown

FITS, TIGHT_FITS = (Fit(20, 0.62), Fit(11, 0.62), Fit(13, 0.4)), (Fit(20, 0.9, True), Fit(11, 0.9, True))
FOLDS = (1, 1.15, 0.75)
MOST_PLANS, MOST_ROUTES = 5, 100  # that are wired, which bounds the time


class Figure(NamedTuple):
    drawing: Drawing
    recognition: Recognition
    faults: list[Fault]


class _Trial(NamedTuple):
    cost: float
    placement: Placement
    figure: Figure


def lay_out(graph: Graph, style: Style, keep_colours: bool = False, keep_flow: bool = False) -> Figure:
    """Raises `BadGraph`.

    With `keep_colours`, a node that has a fill keeps it. With `keep_flow`, the figure is never turned to fit.
    """
    check(graph)
    colours = coloured(graph, style, keep_colours)

    def trial(placement: Placement) -> _Trial:
        wires = wire(placement, style)
        drawing, recognition = inked(placement, wires, style, colours)
        faults = faults_of(drawing, recognition)
        cost = _cost(placement, style, (drawing.width, drawing.height), [w.points for w in wires])
        return _Trial(
            cost + sum(30 if fault.kind == "small_type" else 100 for fault in faults),
            placement,
            Figure(drawing, recognition, faults),
        )

    def ranked(fits: Sequence[Fit]) -> list[Placement]:
        return sorted(
            _placements(graph, style, fits, keep_flow), key=lambda placement: _promise(placement, style)
        )

    queue = ranked(FITS)
    if _printed(queue[0], _size(queue[0])) < SMALLEST_TYPE + 0.3:
        queue = ranked(TIGHT_FITS)
    count = min(max(MOST_ROUTES // (len(graph.edges) + 1), 2), MOST_PLANS)
    best = min((trial(tidied(placement)) for placement in queue[:count]), key=attrgetter("cost"))
    measured, plan = best.placement.measured, best.placement.plan
    for room in (1.45, 1.9, 2.6):
        if any(fault.kind != "small_type" for fault in best.figure.faults):
            best = min(
                best,
                trial(place(measured, replace(plan, room=room, slanted=plan.springs))),
                key=attrgetter("cost"),
            )
    routes = [edge.points for edge in cast(Graph, best.figure.recognition.graph).edges]
    if (
        _crossings(routes) and not plan.springs and count > 2
    ):  # a tangle may be clearer with the other kind of arrow
        other = replace(best.placement, plan=replace(best.placement.plan, slanted=not plan.slanted))
        best = min(best, trial(other), key=attrgetter("cost"))
    return best.figure


def _placements(graph: Graph, style: Style, fits: Sequence[Fit], keep_flow: bool) -> Iterator[Placement]:
    flows = [style.flow] if keep_flow else [style.flow, CROSSWISE[style.flow]]
    plans, seen = (
        [Plan(flow, slanted=_is_slanted(graph, style), room=0.85 if fits[0].tight else 1) for flow in flows],
        [],
    )
    if any(node.parent for node in graph.nodes):
        plans += [replace(plan, nesting=nesting) for plan in plans for nesting in ("along", "crosswise")]
    elif (
        _is_network(graph)
        and nx.cycle_basis(nx.Graph([(e.source, e.target) for e in graph.edges]))
        and not keep_flow
    ):
        plans.append(Plan(style.flow, springs=True, slanted=True))
    for measured, plan in product([measure(graph, style, fit) for fit in fits], plans):
        found = [place(measured, plan)]
        width, height = size_of(extent(found[0].boxes))
        if (width > WIDEST or height > TALLEST) and not plan.springs:
            found += [
                place(measured, replace(plan, fold=fold)) for fold in FOLDS[: 1 + len(graph.nodes) // 12]
            ]
        for placement in found:
            if placement.boxes not in seen:
                seen.append(placement.boxes)
                yield placement


def _is_network(graph: Graph) -> bool:
    """Whether its nodes are mostly circles, or its connectors mostly run both ways or neither."""
    pairs = {(edge.source, edge.target) for edge in graph.edges}
    mutual = sum(edge.direction != "forward" or (edge.target, edge.source) in pairs for edge in graph.edges)
    circles = sum(node.shape == "ellipse" and len(node.label or "") < 5 for node in graph.nodes)
    return circles > 0.7 * len(graph.nodes) or mutual > 0.7 * len(graph.edges)


def _is_slanted(graph: Graph, style: Style) -> bool:
    return style.arrows.slanted or _is_network(graph)


def _promise(placement: Placement, style: Style) -> float:
    """Its cost if each arrow ran straight, with more for each box that would be in the way."""
    boxes, measured = placement.boxes, placement.measured
    routes = [[centre_of(boxes[edge.source]), centre_of(boxes[edge.target])] for edge in measured.graph.edges]
    plain = shapely.STRtree([shapely.box(*boxes[name]) for name in measured.sizes])
    in_the_way = plain.query([shapely.LineString(r) for r in routes], "crosses").shape[1] if routes else 0
    return _cost(placement, style, _size(placement), routes) + 0.5 * in_the_way


def _size(placement: Placement) -> Point:
    """With a guess at the room that arrows will take."""
    return size_of(grown(extent(placement.boxes), 8))


def _printed(placement: Placement, size: Point) -> float:
    """The size of its smallest type, in the column."""
    return shrinkage(*size) * min(
        [EM, *(label.em for label in placement.measured.edge_labels if label.lines)]
    )


def _crossings(routes: Sequence[Sequence[Point]]) -> float:
    lines = [shapely.LineString(route) for route in routes]
    return shapely.STRtree(lines).query(lines, "crosses").shape[1] / 2 if lines else 0


def _cost(placement: Placement, style: Style, size: Point, routes: Sequence[Sequence[Point]]) -> float:
    """In crossings, or what is as bad as one."""
    plan, scale = placement.plan, shrinkage(*size)
    printed = _printed(placement, size)
    length = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for r in routes for a, b in pairwise(r))
    return (
        _crossings(routes) * (0.7 if plan.slanted else 1.5)
        + 0.25 * sum(len(route) - 2 for route in routes)
        + length / 150
        + 0.1 * sum(len(label.lines) for label in placement.measured.labels.values())
        + 0.4 * len({width for width, _ in placement.measured.sizes.values()})
        + size[1] * scale / 80  # a paper pays for height
        + 5 * -math.log(scale)
        + (20 + 30 * (SMALLEST_TYPE - printed)) * (printed < SMALLEST_TYPE)
        + (7 + len(routes) / 5) * (plan.flow != style.flow)
        + (2 + len(routes) / 5) * (plan.slanted != _is_slanted(placement.measured.graph, style))
        + 1.5 * (bool(plan.fold) + (plan.nesting == "crosswise"))
    )
