"""Edges, from lines that may fork, merge or continue one another on the way between two regions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import networkx as nx
import shapely
from shapely.ops import substring

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.attachment import Attachment
from diagrambank_graphs.recognition.geometry import Index, Polyline, turn
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.regions import Region
from diagrambank_graphs.recognition.rules import is_zoom

End = tuple[Path, int]
Stop = tuple[Path, float]  # a place along a line
MOST_LINES = 60  # more in one network make a grid or a mesh, and not a connector


@dataclass(eq=False)
class Connection:
    source: Region
    target: Region
    direction: Literal["forward", "both", "none"]
    lines: list[Path]
    route: Polyline


def connect(
    lines: list[Path], attached: dict[End, Attachment], em: float
) -> tuple[list[Connection], list[Path]]:
    """The connections, and the arrows that gave none."""
    junctions = _junctions(lines, attached, em)
    pairs = [(line, other) for (line, _), met in junctions.items() for other, _ in met]
    connections = []
    for network in geometry.groups(lines, pairs):
        if len(network) <= MOST_LINES:
            connections += _connections(network, junctions, attached, em)
        else:
            connections += [
                c for line in network if any(line.tips) for c in _connections([line], {}, attached, em)
            ]
    used = {line for connection in connections for line in connection.lines}
    return _distinct(connections, em), [line for line in lines if any(line.tips) and line not in used]


def _junctions(lines: list[Path], attached: dict[End, Attachment], em: float) -> dict[End, list[Stop]]:
    """Where ends that touch no region touch other lines."""
    ends = [(line, end) for line in lines for end in (0, 1)]
    ends = [end for end in ends if end not in attached or attached[end].distance > 0.3]
    nearby = Index(lines, lambda line: line.box).near_each(
        [geometry.around(p.points[-n], em) for p, n in ends]
    )
    junctions = defaultdict(list)
    for (line, end), near in zip(ends, nearby, strict=True):
        at = geometry.point(line.points[-end])
        own = attached.get((line, end))
        for other in near[:MOST_LINES]:
            slack = min((line.width + other.width) * (1 + line.dashed + other.dashed), 0.5 * em) + 0.12 * em
            if other is line or shapely.distance(at, other.line) > slack:
                continue
            place = shapely.line_locate_point(other.line, at)
            met = int(place > other.length / 2)
            if abs(other.points[-met] - line.points[-end]) < max(2 * slack, 0.6 * em * other.tips[met]):
                spread = abs(turn(line.outward(end, em)[1], other.outward(met, em)[1]))
                back_to_back = spread > 170 and not line.tips[end] and len(near) == 2
                if (
                    any(line.tips)
                    and any(other.tips)
                    and line.tips[end] == other.tips[met]
                    and not back_to_back
                ):
                    continue  # arrows that fan out from one point, or in
                if own and spread < 30:
                    continue
                if (
                    own
                    and own.distance < (1.5 if any(line.tips) else 0.8)
                    and any(line.tips) == any(other.tips)
                ):
                    continue
                place = other.length * met
            elif own and own.distance < (1 if line.tips[end] else 0.5):
                continue
            junctions[line, end].append((other, place))
    loose = [end for end in ends if not end[0].tips[end[1]]]
    return {
        **junctions,
        **_breaks(
            [
                end
                for end in loose
                if end not in attached
                or attached[end].distance > 0.5
                or (attached[end].region.kind == "text" and end in junctions)
            ],
            em,
        ),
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
        pairs = [(tail, head, "forward") for tail in tails for head in heads]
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
            stops = nx.shortest_path(ways, _stop(start), _stop(finish), weight="weight")
        except nx.NetworkXNoPath:
            continue
        lines = list(dict.fromkeys(line for line, _ in stops))
        connection = Connection(source, target, direction, lines, _route(stops))
        if (source, target) not in seen and _is_plausible(connection, attached[start], attached[finish], em):
            seen.add((source, target))
            yield connection


def _reach(end: End, directed: bool) -> float:
    return 2.6 if any(end[0].tips) else 1.3 if directed else 0.9


def _stop(end: End) -> Stop:
    return end[0], end[0].length * end[1]


def _ways(network: list[Path], junctions: dict[End, list[Stop]]) -> nx.DiGraph:
    """The network as one may travel it: along a line with one head, only towards that head."""
    ways = nx.DiGraph()
    places = {line: {0, line.length} for line in network}
    for line in network:
        for end in (0, 1):
            for other, place in junctions.get((line, end), ()):
                places[other].add(place)
                ways.add_edge(_stop((line, end)), (other, place), weight=0.1)
                ways.add_edge((other, place), _stop((line, end)), weight=0.1)
    for line in network:
        for a, b in pairwise(sorted(places[line])):
            if line.tips != [True, False]:
                ways.add_edge((line, a), (line, b), weight=b - a)
            if line.tips != [False, True]:
                ways.add_edge((line, b), (line, a), weight=b - a)
    return ways


def _undirected_pairs(ends: list[End], free: list[End], em: float) -> list[tuple[End, End]]:
    """The two ends of a plain line, or in a tree the one end that faces away from the rest with each of them."""
    if len(free) == len(ends) == 2:
        return [(ends[0], ends[1])]
    facing = {end: end[0].outward(end[1], 0.3 * em)[1] for end in ends}
    roots = [a for a in ends if all(abs(geometry.turn(facing[a], facing[b])) > 80 for b in ends if b != a)]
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


def _is_plausible(connection: Connection, start: Attachment, finish: Attachment, em: float) -> bool:
    source, target, route = connection.source, connection.target, connection.route
    length = geometry.length(route)
    if source is target:
        is_loop = length > max(1.4 * abs(route[0] - route[-1]), em) or length > abs(route[0] - route[-1]) + em
        return connection.direction != "none" and is_loop and max(start.distance, finish.distance) < 1
    if connection.direction == "none":
        if source in target.ancestors() or target in source.ancestors():
            return False
        if not (source.label and target.label) and length < em:
            return False
        return (start.distance + finish.distance - 0.4) * em < length
    return True


def _distinct(connections: list[Connection], em: float) -> list[Connection]:
    """Without the shadows and second coats of a line, and without the pairs of lines that show an enlargement."""
    between: dict[frozenset[Region], list[Connection]] = defaultdict(list)
    for connection in connections:
        others = between[frozenset((connection.source, connection.target))]
        twin = next((other for other in others[:MOST_LINES] if _is_twin(connection, other, em)), None)
        if twin:
            twin.lines += connection.lines
            if twin.direction == "none":
                twin.source, twin.target = connection.source, connection.target
                twin.direction, twin.route = connection.direction, connection.route
            elif connection.direction == "both" or (
                connection.direction == "forward" and twin.source is not connection.source
            ):
                twin.direction = "both"
        else:
            others.append(connection)
    return [
        connection
        for pair in between.values()
        if not (
            len(pair) == 2
            and all(c.direction == "none" for c in pair)
            and is_zoom(pair[0].lines[0], pair[1].lines[0])
        )
        for connection in pair
    ]


def _is_twin(one: Connection, other: Connection, em: float) -> bool:
    apart = shapely.hausdorff_distance(geometry.line(one.route), geometry.line(other.route))
    return apart < (0.5 * em if one.source is other.source else 0.15 * em)


def _breaks(ends: list[End], em: float) -> dict[End, list[Stop]]:
    """Ends that face each other across a small gap, left for a crossing line or a break mark."""
    index = Index(ends, lambda end: geometry.around(end[0].points[-end[1]], 0))
    breaks = {}
    for (line, end), near in zip(
        ends, index.near_each([geometry.around(p.points[-n], 1.2 * em) for p, n in ends]), strict=True
    ):
        at, heading = line.outward(end, 0.3 * em)
        for other, met in near[:MOST_LINES]:
            there, back = other.outward(met, 0.3 * em)
            if (
                other is not line
                and other.stroke == line.stroke
                and abs(there - at) > 0.1 * em
                and max(abs(turn(heading, there - at)), abs(turn(back, at - there))) < 12
            ):
                breaks[line, end] = [_stop((other, met))]
    return breaks
