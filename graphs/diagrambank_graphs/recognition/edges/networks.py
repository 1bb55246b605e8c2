"""Connections, from lines that fork, merge or continue one another between two regions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Literal

import networkx as nx
import shapely
from shapely.ops import substring

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges.attachment import Attachment, End
from diagrambank_graphs.recognition.edges.junctions import MOST_LINES, Stop, find_junctions, stop_at
from diagrambank_graphs.recognition.geometry import Polyline, turn
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.paths import Path


@dataclass(eq=False)
class Connection:
    source: Region
    target: Region
    direction: Literal["forward", "both", "none"]
    lines: list[Path]
    route: Polyline
    ends: tuple[Attachment, Attachment]


def connect(lines: list[Path], attached: dict[End, Attachment], em: float) -> tuple[list[Connection], int]:
    """The connections, and the number of arrows that gave none."""
    junctions = find_junctions(lines, attached, em)
    relays = _relays(junctions, attached)
    attached, junctions = attached | relays, {end: met for end, met in junctions.items() if end not in relays}
    pairs = [(line, other) for (line, _), met in junctions.items() for other, _ in met]
    connections: list[Connection] = []
    for network in geometry.groups(lines, pairs):
        if len(network) <= MOST_LINES:
            connections += _connections(network, junctions, attached, em)
        else:
            connections += [
                c for line in network if any(line.tips) for c in _connections([line], {}, attached, em)
            ]
    used = {line for connection in connections for line in connection.lines}
    return _distinct(connections, em), sum(any(line.tips) and line not in used for line in lines)


def _relays(junctions: dict[End, list[Stop]], attached: dict[End, Attachment]) -> dict[End, Attachment]:
    """An arrow that sets out from where another arrives sets out from the same node."""
    arrivals = {
        stop_at((line, end)): at
        for (line, end), at in attached.items()
        if line.tips[end] and at.distance < 1.3 and (line, end) not in junctions
    }
    return {
        end: arrivals[stops[0]]
        for end, stops in junctions.items()
        if len(stops) == 1 and any(end[0].tips) and stops[0] in arrivals
    }


def _connections(
    network: list[Path], junctions: dict[End, list[Stop]], attached: dict[End, Attachment], em: float
) -> Iterator[Connection]:
    ways = _ways(network, junctions)
    directed = any(any(line.tips) for line in network)
    free = [(line, end) for line in network for end in (0, 1) if (line, end) not in junctions]
    ends = [end for end in free if end in attached and attached[end].distance < _reach(end, directed)]
    heads = [(line, end) for line, end in ends if line.tips[end]]
    tails = [end for end in ends if end not in heads]
    pairs: list[tuple[End, End, Literal["forward", "both", "none"]]]
    if directed:
        pairs = [
            (tail, head, "none" if head[0].hidden_tip else "forward") for tail in tails for head in heads
        ]
        pairs += [
            (a, b, "both")
            for n, a in enumerate(heads)
            for b in heads[n + 1 :]
            if (a[0] is b[0] and not tails) or len(free) == 2
        ]
        if any(way == "both" and a[0] is not b[0] for a, b, way in pairs):
            ways = ways.to_undirected()
    else:
        pairs = [(a, b, "none") for a, b in _undirected_pairs(tails, free, em)]
    if len(pairs) > MOST_LINES:
        return
    seen = set()
    for start, finish, direction in pairs:
        source, target = attached[start].region, attached[finish].region
        try:
            stops = nx.shortest_path(ways, stop_at(start), stop_at(finish), weight="weight")
        except nx.NetworkXNoPath:
            continue
        lines = list(dict.fromkeys(line for line, _ in stops))
        connection = Connection(
            source, target, direction, lines, _route(stops), (attached[start], attached[finish])
        )
        if (source, target) not in seen and _is_plausible(connection, em):
            seen.add((source, target))
            yield connection


def _reach(end: End, directed: bool) -> float:
    return 2.6 if any(end[0].tips) else 1.3 if directed else 0.9


def _ways(network: list[Path], junctions: dict[End, list[Stop]]) -> nx.DiGraph:
    """The network as one may travel it: along a line with one head, only towards that head."""
    ways = nx.DiGraph()
    places = {line: {0, line.length} for line in network}
    for line in network:
        for end in (0, 1):
            for other, place in junctions.get((line, end), ()):
                places[other].add(place)
                ways.add_edge(stop_at((line, end)), (other, place), weight=0.1)
                ways.add_edge((other, place), stop_at((line, end)), weight=0.1)
    for line in network:
        for a, b in pairwise(sorted(places[line])):
            if line.tips != [True, False]:
                ways.add_edge((line, a), (line, b), weight=b - a)
            if line.tips != [False, True]:
                ways.add_edge((line, b), (line, a), weight=b - a)
    return ways


def _undirected_pairs(ends: list[End], free: list[End], em: float) -> list[tuple[End, End]]:
    """The two ends of a plain line, or each leaf of a tree with its root, which faces away from them all."""
    if len(free) == len(ends) == 2:
        return [(ends[0], ends[1])]
    facing = {end: end[0].outward(end[1], 0.3 * em)[1] for end in ends}
    roots = [a for a in ends if all(abs(turn(facing[a], facing[b])) > 80 for b in ends if b != a)]
    if len(roots) == 1 and len(ends) == len(free):
        return [(roots[0], end) for end in ends if end != roots[0]]
    return [(a, b) for a, b in pairwise(ends) if a[0] is b[0]]


def _route(stops: list[Stop]) -> Polyline:
    if len(stops) == 2 and stops[0][0] is stops[1][0]:
        return stops[0][0].points[:: 1 if stops[0][1] < stops[1][1] else -1]
    route = []
    for (line, start), (other, end) in pairwise(stops):
        if line is other:
            route += geometry.points_of(substring(line.line, start, end))
    return route or [stops[0][0].points[0]] * 2


def _is_plausible(connection: Connection, em: float) -> bool:
    start, finish = connection.ends
    source, target, route = connection.source, connection.target, connection.route
    length = geometry.length(route)
    if source is target:
        is_loop = length > max(1.4 * abs(route[0] - route[-1]), em) or length > abs(route[0] - route[-1]) + em
        return connection.direction != "none" and is_loop and max(start.distance, finish.distance) < 1
    for outer, inner in permutations((start, finish)):
        if outer.region in inner.region.ancestors() and (
            connection.direction == "none" or outer.distance > 0.5
        ):
            return False  # it ends in the open, within its own container
    left, right = (start, finish) if route[0].real < route[-1].real else (finish, start)
    is_sample = length < 3 * em and abs((route[0] - route[-1]).imag) < 0.05 * em
    if is_sample and source.kind == target.kind == "text" and left.distance > 1.5 * right.distance + 0.3:
        return False  # a legend's sample, which is nearer to its own text than to the one before
    if connection.direction == "none":
        if not (source.label and target.label) and length < em:
            return False
        if any(not end.label and max(geometry.sides(end.box)) < 0.5 * em for end in (source, target)):
            return False  # the corner of a frame that is painted dash by dash
        return (start.distance + finish.distance - 0.4) * em < length
    return True


def _distinct(connections: list[Connection], em: float) -> list[Connection]:
    """Without a line's shadow or second coat, and without the pairs of lines that show an enlargement."""
    between: dict[frozenset[Region], list[Connection]] = defaultdict(list)
    for new in connections:
        others = between[frozenset((new.source, new.target))]
        twin = next((other for other in others[:MOST_LINES] if _is_twin(new, other, em)), None)
        if not twin:
            others.append(new)
            continue
        twin.lines += new.lines
        if twin.direction == "none":
            twin.source, twin.target = new.source, new.target
            twin.direction, twin.route = new.direction, new.route
        elif new.direction == "both" or (new.direction == "forward" and twin.source is not new.source):
            twin.direction = "both"
    return [connection for pair in between.values() if not _is_zoom(pair) for connection in pair]


def _is_twin(one: Connection, other: Connection, em: float) -> bool:
    apart = shapely.hausdorff_distance(geometry.line(one.route), geometry.line(other.route))
    return apart < (0.5 * em if one.source is other.source else 0.15 * em)


def _is_zoom(between: list[Connection]) -> bool:
    """Two plain straight lines that spread from a small box to its enlargement."""
    if len(between) != 2 or any(c.direction != "none" or len(c.route) > 3 for c in between):
        return False
    one, other = (c.route[-1] - c.route[0] for c in between)
    return 5 < abs(turn(one, other)) < 175
