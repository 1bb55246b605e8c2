"""Have Graphviz's `dot` put boxes in layers, in the order that crosses the fewest arrows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import networkx as nx
import pygraphviz
from more_itertools import map_reduce

from diagrambank_graphs.drawing import Box, Point
from diagrambank_graphs.style.model import Flow

MARGIN = 10  # between a container's border and what it holds
_GRAPHVIZ = Lock()  # it keeps its state in globals


class Link(NamedTuple):
    source: str
    target: str
    label: Point
    """The room that its label needs."""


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
) -> dict[str, Box]:
    """The boxes of the nodes that have `sizes`, and of the containers that have `titles`."""
    names = {name: f"cluster{n}" if name in titles else f"n{n}" for n, name in enumerate(parents)}
    members = map_reduce(parents, parents.get)

    def declared(parent: str | None) -> Iterator[str]:
        for name in members[parent]:
            if name in titles:
                yield f"subgraph {names[name]} {{ margin={MARGIN}; label={_blank(titles[name])}"
                yield from declared(name)
                yield "}"
            else:
                yield f"{names[name]} {_sized(sizes[name])}"

    lines = [
        f"digraph {{ rankdir={flow}; splines=none; newrank=true; nslimit=20; mclimit=2",
        f'ranksep={gaps.along / 144}; nodesep={gaps.across / 72}; node [shape=box, fixedsize=true, label=""]',
        *declared(None),
        *_edges(links, names, list(sizes), flow),
        "}",
    ]
    boxes = _run("\n".join(lines))
    return {name: boxes[names[name]] for name in parents}


def _edges(links: Sequence[Link], names: Mapping[str, str], order: list[str], flow: Flow) -> Iterator[str]:
    """Each spans two layers, and its label takes the one between. The main path is held straight."""
    onward = _without_cycles(links, order)
    main = nx.transitive_reduction(onward)
    weighted = set()
    for number, (source, target, (width, height)) in enumerate(links):
        pair = (source, target) if onward.has_edge(source, target) else (target, source)
        weight = 12 if main.has_edge(*pair) and pair not in weighted else 1
        tail, head = names[pair[0]], names[pair[1]]
        if width:
            size = (width, 2 * height - 6) if flow in ("LR", "RL") else (1.6 * width, height)
            yield f"label{number} {_sized(size)}; {tail} -> label{number} -> {head} [weight={weight}]"
        elif pair not in weighted:
            yield f"{tail} -> {head} [minlen=2, weight={weight}]"
        weighted.add(pair)


def _without_cycles(links: Sequence[Link], order: list[str]) -> nx.DiGraph:
    """Arrows that lead back to where the reader has been are turned round."""
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(order, key=lambda name: any(link.target == name for link in links)))
    graph.add_edges_from(link[:2] for link in links)
    finished = {name: place for place, name in enumerate(nx.dfs_postorder_nodes(graph))}
    return nx.DiGraph([sorted(link[:2], key=lambda name: -finished[name]) for link in links])


def _sized(size: Point) -> str:
    return f"[width={size[0] / 72:.3f}, height={size[1] / 72:.3f}]"


def _blank(size: Point) -> str:
    """Graphviz is given sizes and never a label, so its fonts and its markup do not matter."""
    if not size[0]:
        return '""'
    cell = f'<td fixedsize="true" width="{size[0] + 6:.0f}" height="{max(size[1] - 6, 1):.0f}"></td>'
    return f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'


@lru_cache(512)
def _run(source: str) -> dict[str, Box]:
    boxes = {}
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        graph.layout("dot")
        for node in graph.nodes():
            x, y = map(float, node.attr["pos"].split(","))
            across, down = 36 * float(node.attr["width"]), 36 * float(node.attr["height"])
            boxes[str(node)] = (x - across, -y - down, x + across, -y + down)
        clusters = graph.subgraphs()
        for cluster in clusters:
            clusters += cluster.subgraphs()
            left, bottom, right, top = map(float, cluster.graph_attr["bb"].split(","))
            boxes[cluster.name] = (left, -top, right, -bottom)
        graph.close()
    return boxes
