"""Have Graphviz place boxes: in layers, in the order that crosses the fewest arrows, or as if on springs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from threading import Lock
from typing import NamedTuple

import networkx as nx
import numpy as np
import pygraphviz
from more_itertools import map_reduce

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.layout.boxes.packing import Group, centre_of, centred, mirrored
from diagrambank_graphs.style.model import Flow

Pair = tuple[str, str]
MARGIN = 10  # between a container's border and what it holds
_GRAPHVIZ = Lock()  # it keeps its state in globals


class Link(NamedTuple):
    source: str
    target: str
    label: Point
    """The room that its label needs."""
    dashed: bool


class Gaps(NamedTuple):
    along: float
    across: float


def layered(
    sizes: Mapping[str, Point],
    titles: Mapping[str, Point],
    parents: Mapping[str, str | None],
    links: Sequence[Link],
    flow: Flow,
    gaps: Gaps,
) -> Group:
    """The boxes of the nodes that have `sizes`, and of the containers that have `titles`."""
    names = {name: f"cluster{n}" if name in titles else f"n{n}" for n, name in enumerate(parents)}
    members, is_level = map_reduce(parents, parents.get), flow in ("LR", "RL")
    labels = map_reduce(
        (number for number, link in enumerate(links) if link.label[0]),
        lambda number: _beside(links[number], parents),
    )

    def declared(parent: str | None) -> Iterator[str]:
        for name in members[parent]:
            for number in labels.get(name, ()):
                width, height = links[number].label
                room = (width, 2 * height - 6) if is_level else (1.6 * width, height)
                yield f"label{number} {_sized(room)}"
            if name in titles:
                yield f"subgraph {names[name]} {{ margin={MARGIN}; label={_blank(titles[name])}"
                yield from declared(name)
                yield "}"
            else:
                yield f"{names[name]} {_sized(sizes[name])}"

    body = "\n".join([*declared(None), *_edges(links, names, list(sizes))])

    def run(upside_down: bool) -> Group:
        boxes = _run(
            f"digraph {{ rankdir={'LR' if is_level else 'TB'}; labelloc={'b' if upside_down else 't'}; "
            f"splines=none; newrank=true; nslimit=20; mclimit=2; ranksep={gaps.along / 144}; "
            f'nodesep={gaps.across / 72}; node [shape=box, fixedsize=true, label=""]\n{body} }}',
            "dot",
        )
        group = {name: boxes[names[name]] for name in parents}
        return mirrored(group, 1) if upside_down else group

    group = run(flow == "BT")
    if _is_backwards({name: group[name] for name in sizes}, across=int(is_level)):
        group = run(True) if is_level else mirrored(group, 0)
    return mirrored(group, 0) if flow == "RL" else group


def sprung(sizes: Mapping[str, Point], links: Sequence[Link], gap: float) -> Group:
    """A network has no flow. It is spread out until each two boxes have room for an arrow between them."""
    numbers = {name: number for number, name in enumerate(sizes)}
    pairs = "; ".join(f"{numbers[link.source]} -- {numbers[link.target]}" for link in links)
    boxes = _run(f"strict graph {{ splines=none; epsilon=0.0001; {pairs} }}", "neato")
    points = {name: complex(*centre_of(boxes[str(number)])) for name, number in numbers.items()}
    ways = [way / abs(way) for link in links if (way := points[link.target] - points[link.source])] or [1]
    level = min(ways, key=lambda way: np.ptp([(point / way).imag for point in points.values()]).round())
    centres = {name: ((point / level).real, (point / level).imag) for name, point in points.items()}
    labels = {frozenset(link[:2]): link.label for link in links if link.label[0]}

    def needed(one: str, other: str) -> float:
        label = labels.get(frozenset((one, other)), (0, 0))
        return min(
            ((sizes[one][axis] + sizes[other][axis]) / 2 + gap + label[axis])
            / max(abs(centres[one][axis] - centres[other][axis]), 12)
            for axis in (0, 1)
        )

    spread = max(needed(*pair) for pair in combinations(sizes, 2))
    return {name: centred((spread * x, spread * y), sizes[name]) for name, (x, y) in centres.items()}


def _beside(link: Link, parents: Mapping[str, str | None]) -> str:
    """A label is declared with its target, in the container of both ends: that keeps the author's order."""
    holders, name = [link.source], link.target
    while holder := parents[holders[-1]]:
        holders.append(holder)
    while (parent := parents[name]) and parent not in holders:
        name = parent
    return name


def _is_backwards(group: Group, across: int) -> bool:
    """Whether most of a layer's nodes stand in the opposite order to that in which they were written."""
    layers = map_reduce(map(centre_of, group.values()), lambda centre: round(centre[1 - across]))
    pairs = (pair for layer in layers.values() for pair in combinations(layer, 2))
    return sum(1 if one[across] > other[across] else -1 for one, other in pairs) > 0


def _edges(links: Sequence[Link], names: Mapping[str, str], order: list[str]) -> Iterator[str]:
    """Each spans two layers, and its label takes the one between. The main path is held straight."""
    onward, main = _paths(tuple(link._replace(label=(0, 0)) for link in links), tuple(order))
    weighted = set()
    for number, link in enumerate(links):
        pair = link[:2] if link[:2] in onward else link[1::-1]
        weight = 12 if pair in main and pair not in weighted else 1
        tail, head = names[pair[0]], names[pair[1]]
        if link.label[0]:
            yield f"{tail} -> label{number} -> {head} [weight={weight}]"
        elif pair not in weighted:
            yield f"{tail} -> {head} [minlen=2, weight={weight}]"
        weighted.add(pair)


@lru_cache(64)
def _paths(links: tuple[Link, ...], order: tuple[str, ...]) -> tuple[set[Pair], set[Pair]]:
    """The arrows without cycles, and those of them that skip no node.

    Arrows that lead back to where the reader has been are turned round, and dashed ones first of all.
    """
    graph, solid = nx.DiGraph(), [link[:2] for link in links if not link.dashed]
    graph.add_nodes_from(sorted(order, key=lambda name: any(target == name for _, target in solid)))
    graph.add_edges_from(solid)
    finished = {name: place for place, name in enumerate(nx.dfs_postorder_nodes(graph))}
    graph.clear_edges()
    graph.add_edges_from(sorted(pair, key=lambda name: -finished[name]) for pair in solid)
    for source, target in (link[:2] for link in links if link.dashed):
        graph.add_edge(*((target, source) if nx.has_path(graph, target, source) else (source, target)))
    return set(graph.edges), set(nx.transitive_reduction(graph).edges)


def _sized(size: Point) -> str:
    return f"[width={size[0] / 72:.3f}, height={size[1] / 72:.3f}]"


def _blank(size: Point) -> str:
    """Graphviz is given sizes and never a label, so its fonts and its markup do not matter."""
    if not size[0]:
        return '""'
    cell = f'<td fixedsize="true" width="{size[0] + 6:.0f}" height="{max(size[1] - 6, 1):.0f}"></td>'
    return f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'


@lru_cache(512)
def _run(source: str, program: str) -> Group:
    boxes = {}
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        graph.layout(program)
        for node in graph.nodes():
            x, y = map(float, node.attr["pos"].split(","))
            boxes[str(node)] = centred(
                (x, -y), (72 * float(node.attr["width"]), 72 * float(node.attr["height"]))
            )
        clusters = graph.subgraphs()
        for cluster in clusters:
            clusters += cluster.subgraphs()
            left, bottom, right, top = map(float, cluster.graph_attr["bb"].split(","))
            boxes[cluster.name] = (left, -top, right, -bottom)
        graph.close()
    return boxes
