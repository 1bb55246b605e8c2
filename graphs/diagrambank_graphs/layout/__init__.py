"""Lay a graph out in a style: try several plans, wire the likeliest, and keep the one that reads best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import shapely

from diagrambank_graphs.drawing import Drawing, Point
from diagrambank_graphs.graph import Graph, Recognition
from diagrambank_graphs.layout.checks import SMALLEST_TYPE, Fault, faults_of, shrinkage
from diagrambank_graphs.layout.ink import inked
from diagrambank_graphs.layout.limits import check
from diagrambank_graphs.layout.packing import centre_of, extent, size_of
from diagrambank_graphs.layout.placement import CROSSWISE, TALLEST, WIDEST, Placement, Plan, place
from diagrambank_graphs.layout.sizes import EM, SMALL, measure
from diagrambank_graphs.layout.wiring import wire
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.style.roles import coloured

LINE_LENGTHS = (20, 11)  # letters
MOST_ROUTES = 200  # in all the plans that are wired, which bounds the time


class Figure(NamedTuple):
    drawing: Drawing
    recognition: Recognition
    faults: list[Fault]


def lay_out(graph: Graph, style: Style, keep_colours: bool = False) -> Figure:
    """Raises `BadGraph`. With `keep_colours`, a node that has a fill keeps it."""
    check(graph)
    colours = coloured(graph, style, keep_colours)
    queue = sorted(_placements(graph, style), key=lambda placement: _promise(placement, style))
    tried: list[tuple[float, Figure]] = []
    while queue and len(tried) < min(max(MOST_ROUTES // (len(graph.edges) + 1), 2), 6):
        placement = queue.pop(0)
        wires = wire(placement, style)
        drawing, recognition = inked(placement, wires, style, colours)
        faults = faults_of(drawing, recognition)
        cost = _cost(placement, style, (drawing.width, drawing.height), [w.points for w in wires])
        tried.append((cost + 30 * len(faults), Figure(drawing, recognition, faults)))
        if any(fault.kind != "small_type" for fault in faults) and placement.plan.room < 1.5:
            queue.insert(
                0, place(placement.measured, replace(placement.plan, room=placement.plan.room + 0.45))
            )
        elif len(tried) > 1 and not min(tried, key=lambda entry: entry[0])[1].faults:
            break
    return min(tried, key=lambda entry: entry[0])[1]


def _placements(graph: Graph, style: Style) -> Iterator[Placement]:
    is_nested, seen = any(node.parent for node in graph.nodes), []
    plans = [Plan(flow) for flow in (style.flow, CROSSWISE[style.flow])]
    if is_nested:
        plans += [replace(plan, nesting=nesting) for plan in plans for nesting in ("along", "crosswise")]
    for measured, plan in product([measure(graph, style, letters) for letters in LINE_LENGTHS], plans):
        found = [place(measured, plan)]
        width, height = size_of(extent(found[0].boxes))
        if width > WIDEST or height > TALLEST:
            found.append(place(measured, replace(plan, fold=True)))
        for placement in found:
            if placement.boxes not in seen:
                seen.append(placement.boxes)
                yield placement


def _promise(placement: Placement, style: Style) -> float:
    """Its cost if each arrow ran straight, with more for each box that would be in the way."""
    boxes, measured = placement.boxes, placement.measured
    routes = [[centre_of(boxes[edge.source]), centre_of(boxes[edge.target])] for edge in measured.graph.edges]
    width, height = size_of(extent(boxes))
    plain = shapely.STRtree([shapely.box(*boxes[name]) for name in measured.sizes])
    in_the_way = plain.query([shapely.LineString(r) for r in routes], "crosses").shape[1] if routes else 0
    return _cost(placement, style, (width + 16, height + 16), routes) + 0.5 * in_the_way


def _cost(placement: Placement, style: Style, size: Point, routes: Sequence[Sequence[Point]]) -> float:
    """In crossings, or what is as bad as one."""
    plan, scale = placement.plan, shrinkage(*size)
    printed = scale * (SMALL if any(label.lines for label in placement.measured.edge_labels) else EM)
    lines = [shapely.LineString(route) for route in routes]
    crossings = shapely.STRtree(lines).query(lines, "crosses").shape[1] / 2 if lines else 0
    length = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for r in routes for a, b in pairwise(r))
    return (
        crossings
        + 0.15 * sum(len(route) - 2 for route in routes)
        + length / 150
        + 0.1 * sum(len(label.lines) for label in placement.measured.labels.values())
        + size[1] * scale / 80  # a paper pays for height
        + 5 * -math.log(scale)
        + (20 + 30 * (SMALLEST_TYPE - printed)) * (printed < SMALLEST_TYPE)
        + (4 + len(routes) / 8) * (plan.flow != style.flow)
        + 1.5 * plan.fold
    )
