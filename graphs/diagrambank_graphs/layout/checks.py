"""Whether a drawing is fit for a paper, judged by its geometry alone."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

import networkx as nx
import shapely
from shapely import Geometry

from diagrambank_graphs.drawing import Drawing, Shape, Text
from diagrambank_graphs.graph import Graph, Recognition
from diagrambank_graphs.layout.boxes.packing import shrinkage
from diagrambank_graphs.svg.geometry import flatten

SMALLEST_TYPE = 6  # points


class Fault(NamedTuple):
    kind: Literal["overflow", "overlap", "arrow_through_box", "covered_label", "small_type"]
    detail: str


def faults_of(drawing: Drawing, recognition: Recognition) -> list[Fault]:
    found = list(_collisions(drawing, recognition))
    sizes = [element.size for element in drawing.elements if isinstance(element, Text)]
    if sizes and (printed := min(sizes) * shrinkage(drawing.width, drawing.height)) < SMALLEST_TYPE:
        found.append(
            Fault(
                "small_type",
                f"its type is {printed:.1f} pt in a 5.5 inch column: shorten labels, or split it",
            )
        )
    return found


def _collisions(drawing: Drawing, recognition: Recognition) -> Iterator[Fault]:
    graph = recognition.graph or Graph((), ())

    def lettering(places: tuple[int, ...]) -> Geometry:
        own = (drawing.elements[place] for place in places)
        return shapely.union_all([shapely.box(*e.bbox) for e in own if isinstance(e, Text)])

    names = {node.id: repr(node.label or node.id) for node in graph.nodes}
    nesting = nx.DiGraph([(node.id, node.parent or "") for node in graph.nodes])
    holders = {name: nx.descendants(nesting, name) for name in names}
    containers = {node.parent for node in graph.nodes}
    bodies, words = {}, {}
    for node in graph.nodes:
        first = drawing.elements[(places := recognition.node_elements[node.id])[0]]
        bodies[node.id] = words[node.id] = lettering(places)
        if isinstance(first, Shape):
            bodies[node.id] = shapely.Polygon(flatten(first.subpaths[0]))
            if not (words[node.id].is_empty or bodies[node.id].contains(words[node.id])):
                yield Fault("overflow", f"the label of {names[node.id]} overflows its box")
    order, tree = list(bodies), shapely.STRtree(list(bodies.values()))
    for node in graph.nodes:
        body = bodies[node.id]
        if node.parent and (not bodies[node.parent].contains(body) or words[node.parent].intersects(body)):
            yield Fault("overlap", f"{names[node.id]} is not clear inside {names[node.parent]}")
        for other in (order[place] for place in tree.query(body, "intersects")):
            if other < node.id and other not in holders[node.id] and node.id not in holders[other]:
                yield Fault("overlap", f"{names[node.id]} overlaps {names[other]}")

    routes = [shapely.LineString(edge.points) for edge in graph.edges]
    labels = [lettering(places) for places in recognition.edge_elements]
    for edge, route, label in zip(graph.edges, routes, labels, strict=True):
        arrow = f"the arrow from {names[edge.source]} to {names[edge.target]}"
        for name in (order[place] for place in tree.query(route, "intersects")):
            is_holder = name in holders[edge.source] | holders[edge.target]
            if (route & (words[name] if is_holder else bodies[name])).length > 1:
                yield Fault("arrow_through_box", f"{arrow} crosses {names[name]}")
        near = (order[place] for place in tree.query(label, "intersects"))
        solids = [words[n] | bodies[n].boundary if n in containers else bodies[n] for n in near]
        if shapely.intersects(label, [*solids, *routes]).any():
            yield Fault("covered_label", f"the label of {arrow} touches a box or a line")
    for one, other in combinations([label for label in labels if not label.is_empty], 2):
        if one.intersects(other):
            yield Fault("covered_label", "two arrows' labels overlap")
