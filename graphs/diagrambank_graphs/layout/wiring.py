"""Give each arrow its route from outline to outline, and its label a clear place beside it."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry, LineString

from diagrambank_graphs.drawing import Box, Point
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.layout.boxes.packing import PITCH, centre_of, centred, size_of
from diagrambank_graphs.layout.boxes.placement import Placement
from diagrambank_graphs.layout.boxes.sizes import EM, is_token
from diagrambank_graphs.layout.outlines import outline_of, towards
from diagrambank_graphs.layout.routing import Router
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.svg.geometry import flatten


@dataclass
class Wire:
    points: list[Point]
    label: Box | None = None


def wire(placement: Placement, style: Style) -> list[Wire]:
    """Short arrows go first, so that they are the straight ones, and loops take what room is left."""
    measured, boxes = placement.measured, placement.boxes
    edges = measured.graph.edges
    bodies = {
        name: shapely.Polygon(flatten(outline_of(box, measured.shapes[name], EM * style.nodes.radius)))
        for name, box in boxes.items()
    }
    solids = [body.exterior if name in measured.children else body for name, body in bodies.items()]
    solids += [shapely.box(*placement.title_box(name)) for name in measured.children if name]
    asides = _asides(edges)
    slanted = _slanted(placement, bodies, asides) if placement.plan.slanted else {}
    router, wires = Router(placement), {}
    lines = {number: LineString(points) for number, points in slanted.items()}

    def span(number: int) -> tuple[bool, bool, float]:
        (x0, y0), (x1, y1) = centre_of(boxes[edges[number].source]), centre_of(boxes[edges[number].target])
        return number not in slanted, (x0 == x1) == (y0 == y1), abs(x0 - x1) + abs(y0 - y1) or math.inf

    for number in sorted(range(len(edges)), key=span):
        edge = edges[number]
        if points := slanted.get(number):
            router.follow(points)
        else:
            points = router.route(edge, asides[number])
        points = _from_outline(points, bodies[edge.source])
        wires[number] = Wire(_from_outline(points[::-1], bodies[edge.target])[::-1])
        if (label := measured.edge_labels[number]).lines:
            others = (line for other, line in lines.items() if other != number)
            box = wires[number].label = _label_box(wires[number].points, label.size, [*solids, *others])
            solids.append(shapely.box(*box))
            router.reserve(box)
        lines[number] = LineString(wires[number].points)
    return [wires[number] for number in range(len(edges))]


def _asides(edges: Sequence[Edge]) -> list[float]:
    """Arrows that join the same two nodes run side by side."""
    pairs = [frozenset((edge.source, edge.target)) for edge in edges]
    return [PITCH * (2 * pairs[:n].count(pair) + 1 - pairs.count(pair)) for n, pair in enumerate(pairs)]


def _slanted(
    placement: Placement, bodies: dict[str, Geometry], asides: list[float]
) -> dict[int, list[Point]]:
    """The arrows that can run straight, if most can: an even mixture would look like neither."""
    edges, found = placement.measured.graph.edges, {}
    for number, (edge, aside) in enumerate(zip(edges, asides, strict=True)):
        start = _aim(placement, edge.source, edge.target, aside)
        end = _aim(placement, edge.target, edge.source, aside)
        way = (end - start) * (1 if edge.source < edge.target else -1)
        points = [((p := tip + 0.8j * aside * way / (abs(way) or 1)).real, p.imag) for tip in (start, end)]
        ends = [bodies[edge.source], bodies[edge.target]]
        if shapely.contains_xy(ends, points).all() and _is_clear(placement, bodies, edge, points):
            found[number] = points
    if len(found) < 0.8 * len(edges):
        return {}
    for name in placement.measured.sizes:
        if placement.measured.shapes[name] == "ellipse" and is_token(placement.measured.labels[name]):
            fanned = _fanned(name, edges, found, bodies[name])
            found |= {
                n: points for n, points in fanned.items() if _is_clear(placement, bodies, edges[n], points)
            }
    return found


def _fanned(
    name: str, edges: Sequence[Edge], lines: dict[int, list[Point]], circle: Geometry
) -> dict[int, list[Point]]:
    """Spread a circle's arrows round it, where one's head would seem to be its neighbour's."""
    ways = {
        n: 1 if edges[n].source == name else -1 for n in lines if name in (edges[n].source, edges[n].target)
    }
    if len(ways) < 3:
        return {}
    centre, radius = complex(circle.centroid.x, circle.centroid.y), circle.centroid.distance(circle.exterior)
    outward = {n: lines[n][::way] for n, way in ways.items()}
    mean = sum(complex(*far) - centre for _, far in outward.values()) or 1

    def bearing(point: Point) -> float:
        return cmath.phase((complex(*point) - centre) / mean)

    order = sorted(outward, key=lambda n: bearing(outward[n][1]))
    angles = [bearing(_from_outline(outward[n], circle)[0]) for n in order]
    steps = np.arange(len(order)) * min(1.25 * PITCH / radius, math.tau / len(order))
    slack = angles - steps  # pushed a step apart from either side, they meet half way
    spread = steps + (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    ports = centre + (radius - 0.5) * np.exp(1j * (spread + cmath.phase(mean)))
    return {
        n: [(port.real, port.imag), outward[n][1]][:: ways[n]]
        for n, port, moved in zip(order, ports.tolist(), ~np.isclose(spread, angles), strict=True)
        if moved
    }


def _aim(placement: Placement, name: str, other: str, aside: float) -> complex:
    """A point inside a node: by the side that faces the next layer if it is a box, or else its centre."""
    box, far = placement.boxes[name], placement.boxes[other]
    axis, aim = placement.axis(name), list(centre_of(box))
    is_round = placement.measured.shapes[name] == "diamond" or is_token(placement.measured.labels[name])
    if not (is_round or placement.plan.springs) and (far[axis] > box[axis + 2] or far[axis + 2] < box[axis]):
        most, depth = 0.25 * size_of(box)[1 - axis], 2 + abs(aside)
        if placement.measured.shapes[name] == "ellipse":  # its side curves away
            depth += 0.07 * size_of(box)[1]
        aim[axis] = box[axis + 2] - depth if far[axis] > box[axis] else box[axis] + depth
        aim[1 - axis] += min(max(0.15 * (centre_of(far)[1 - axis] - aim[1 - axis]), -most), most)
    return complex(*aim)


def _is_clear(placement: Placement, bodies: dict[str, Geometry], edge: Edge, points: list[Point]) -> bool:
    sources, targets = placement.lineage[edge.source], placement.lineage[edge.target]
    if edge.source in targets or edge.target in sources:
        return False
    others = [body for name, body in bodies.items() if name not in {*sources, *targets}]
    titles = [shapely.box(*placement.title_box(name)) for name in {*sources[1:], *targets[1:]}]
    line = LineString(points)
    grazes = any(
        (line & bodies[end].buffer(2)).length > 12 + (line & bodies[end]).length
        for end in (edge.source, edge.target)
    )
    return not grazes and not shapely.dwithin(line, [*others, *titles], 4).any()


def _from_outline(points: list[Point], body: Geometry) -> list[Point]:
    """The route without the part that lies inside its first node."""
    inside = shapely.get_coordinates(LineString(points[:2]) & body)
    x, y = min(inside.tolist(), key=lambda point: math.dist(point, points[1]), default=points[0])
    return [(x, y), *points[1:]]


def _label_box(points: list[Point], size: Point, taken: list[Geometry]) -> Box:
    """The best of the places beside the route, and best of all far from any other arrow."""
    offers = list(_places(points, size))
    areas = shapely.box(*np.transpose([box for _, box in offers]))
    tree = shapely.STRtree(taken)
    costs = np.array([cost for cost, _ in offers])
    costs += 1000 * shapely.dwithin(areas, LineString(points), 1)
    for reach, cost in ((1, 1000), (3, 30), (6, 12)):
        np.add.at(costs, tree.query(areas, "dwithin", reach)[0], cost)
    return offers[costs.argmin()][1]


def _places(points: list[Point], size: Point) -> Iterator[tuple[float, Box]]:
    for start, end in pairwise(points):
        length = math.dist(start, end) or 1
        normal = (end[1] - start[1]) / length, (start[0] - end[0]) / length
        away = abs(normal[0]) * (size[0] / 2 + 3) + abs(normal[1]) * (size[1] / 2 + 1.5)
        for step in range(-int(length / 8), int(length / 8) + 1):
            x, y = towards(start, end, length / 2 + 4 * step)
            for side in (away, -away):
                is_usual = side * (normal[0] - normal[1]) > 0  # above, or to the right
                cost = abs(step) / 2 - min(length, 80) / 8 + 3 * abs(normal[0]) + 2 * (not is_usual)
                yield cost, centred((x + side * normal[0], y + side * normal[1]), size)
