"""Lay a graph out in a style: try several plans, wire the likeliest, and keep the one that reads best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import networkx as nx

from diagrambank_graphs.drawing import Drawing
from diagrambank_graphs.graph import Graph, Recognition
from diagrambank_graphs.layout.boxes.packing import extent, size_of
from diagrambank_graphs.layout.boxes.placement import (
    CROSSWISE,
    TALLEST,
    WIDEST,
    Nesting,
    Placement,
    Plan,
    place,
)
from diagrambank_graphs.layout.boxes.sizes import Fit, measure
from diagrambank_graphs.layout.boxes.tidying import tidied
from diagrambank_graphs.layout.checks import SMALLEST_TYPE, Fault, faults_of
from diagrambank_graphs.layout.costs import cost_of, crossings, is_network, is_slanted, promise, smallest_type
from diagrambank_graphs.layout.ink import inked
from diagrambank_graphs.layout.limits import check, check_work
from diagrambank_graphs.layout.wiring import Wire, wire
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.style.roles import coloured

FITS = Fit(20, 0.62), Fit(11, 0.62), Fit(13, 0.4)
TIGHT_FITS = Fit(20, 0.9, tight=True), Fit(11, 0.9, tight=True)
FOLDS = 1, 1.15, 0.75
ROOMS = 1.45, 1.9, 2.6
LARGE = 24  # nodes; such a graph is fitted tightly from the start
HUGE = 80  # arrows; such a graph gets one try
MOST_PLANS, MOST_ROUTES = 5, 100  # that are wired, which bounds the time


class Figure(NamedTuple):
    drawing: Drawing
    recognition: Recognition
    faults: list[Fault]


class _Trial(NamedTuple):
    cost: float
    placement: Placement
    wires: list[Wire]
    figure: Figure
    is_tangled: bool

    @property
    def is_cramped(self) -> bool:
        """Whether it has a fault that more room may mend."""
        return any(fault.kind != "small_type" for fault in self.figure.faults)


def lay_out(graph: Graph, style: Style, keep_colours: bool = False, keep_flow: bool = False) -> Figure:
    """Raises `BadGraph`.

    With `keep_colours`, a node that has a fill keeps it. With `keep_flow`, the figure is never turned to fit.
    """
    check(graph)
    colours, cheapest = coloured(graph, style, keep_colours), attrgetter("cost")

    def ranked(fits: Sequence[Fit]) -> list[Placement]:
        return sorted(_placements(graph, style, fits, keep_flow), key=lambda found: promise(found, style))

    def trial(placement: Placement, wires: list[Wire] | None = None) -> _Trial:
        wires = wires or wire(placement, style)
        drawing, recognition = inked(placement, wires, style, colours)
        faults, routes = faults_of(drawing, recognition), [own.points for own in wires]
        cost = cost_of(placement, style, (drawing.width, drawing.height), routes)
        cost += sum(30 if fault.kind == "small_type" else 100 for fault in faults)
        is_mixed = placement.plan.slanted and any(len(route) > 2 for route in routes)
        return _Trial(
            cost, placement, wires, Figure(drawing, recognition, faults), is_mixed or crossings(routes) > 0
        )

    is_huge = len(graph.edges) > HUGE
    is_large = is_huge or len(graph.nodes) > LARGE
    queue = ranked(TIGHT_FITS[1:] if is_huge else (FITS[0], *TIGHT_FITS) if is_large else FITS)
    if not is_large and smallest_type(queue[0]) < SMALLEST_TYPE + 0.3:
        queue = ranked(TIGHT_FITS)
    check_work(graph, size_of(extent(queue[0].boxes)))
    count = 1 if is_huge else min(max(MOST_ROUTES // (len(graph.edges) + 1), 2), MOST_PLANS)
    best = min((trial(tidied(placement)) for placement in queue[:count]), key=cheapest)
    for room in ROOMS[: count - 1]:  # a network's straight arrows may lack only room for their labels
        if is_network(graph) and best.is_cramped:
            roomier = trial(place(best.placement.measured, replace(best.placement.plan, room=room)))
            best = best if roomier.figure.faults else roomier
    measured, plan = best.placement.measured, best.placement.plan
    if best.is_tangled and not plan.springs and count > 2:  # it may be clearer with the other kind of arrow
        other = replace(best.placement, plan=replace(plan, slanted=not plan.slanted))
        best = min(best, trial(other), key=cheapest)
    for room in ROOMS[:count]:
        if best.is_cramped:
            best = min(
                best, trial(place(measured, replace(plan, room=room, slanted=plan.springs))), key=cheapest
            )
    lack = SMALLEST_TYPE / smallest_type(
        best.placement, (best.figure.drawing.width, best.figure.drawing.height)
    )
    if 1 < lack < 1.08:  # the boxes' padding may have room for the little that the type lacks
        best = min(best, trial(_with_larger_type(best.placement, lack + 0.005), best.wires), key=cheapest)
    return best.figure


def _with_larger_type(placement: Placement, by: float) -> Placement:
    measured = placement.measured
    labels = {name: label.scaled(by) for name, label in measured.labels.items()}
    edge_labels = [label.scaled(by) for label in measured.edge_labels]
    return replace(placement, measured=replace(measured, labels=labels, edge_labels=edge_labels))


def _placements(graph: Graph, style: Style, fits: Sequence[Fit], keep_flow: bool) -> Iterator[Placement]:
    flows = [style.flow] if keep_flow else [style.flow, CROSSWISE[style.flow]]
    plans, seen = [Plan(flow, slanted=is_slanted(graph, style)) for flow in flows], []
    if any(node.parent for node in graph.nodes):
        nestings: list[Nesting] = ["along"] if keep_flow else ["along", "crosswise"]
        plans += [replace(plan, nesting=nesting) for plan in plans for nesting in nestings]
    if (
        is_network(graph)
        and not keep_flow
        and nx.cycle_basis(nx.Graph([(e.source, e.target) for e in graph.edges]))
    ):
        plans.append(Plan(style.flow, "along", springs=True, slanted=True))
    for fit in fits:
        measured = measure(graph, style, fit)
        for plan in (replace(plan, room=0.85 if fit.tight else 1) for plan in plans):
            found = [place(measured, plan)]
            width, height = size_of(extent(found[0].boxes))
            if (width > WIDEST or height > TALLEST) and not plan.springs:
                found += [place(measured, replace(plan, fold=f)) for f in FOLDS[: 1 + len(graph.nodes) // 12]]
            elif height > max(2 * width, 0.55 * TALLEST) and not plan.springs:  # it would waste the column
                found.append(place(measured, replace(plan, fold=0.55)))
            for placement in found:
                if placement.boxes not in seen:
                    seen.append(placement.boxes)
                    yield placement
