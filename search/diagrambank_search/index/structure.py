"""What a figure's graph shows, in the words that people ask with. Captions seldom say "tree" or "loop"."""

import colorsys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

import pyarrow as pa

from diagrambank import Row

_NODE = dict.fromkeys(("id", "label", "shape", "parent", "fill"), pa.string()) | {
    "bbox": pa.list_(pa.float64())
}
_EDGE = dict.fromkeys(("source", "target", "direction", "label"), pa.string()) | {"dashed": pa.bool_()}
_NEEDED = pa.struct({"nodes": pa.list_(pa.struct(_NODE)), "edges": pa.list_(pa.struct(_EDGE))})
_SHAPES = {
    "ellipse": "circles nodes",
    "rounded": "rounded boxes",
    "rectangle": "boxes blocks",
    "picture": "icons images",
}
# Each hue, by the degree at which it ends.
_HUES = {
    15: "red pink",
    42: "orange",
    68: "yellow",
    165: "green",
    255: "blue",
    310: "purple",
    360: "red pink",
}


def graph_texts(graphs: pa.ChunkedArray) -> Iterator[dict[str, str]]:
    """Each graph's labels, and the words for its structure."""
    for graph in graphs.cast(_NEEDED).to_pylist():  # without the routes, which take long to unpack
        parts = (*graph["nodes"], *graph["edges"]) if graph else ()
        labels = " ".join(part["label"] or "" for part in parts)
        yield {"labels": labels, "structure": _structure(graph) if graph else ""}


def _structure(graph: Row) -> str:
    nodes, edges = {node["id"]: node for node in graph["nodes"]}, graph["edges"]
    edges = [edge for edge in edges if edge["source"] in nodes and edge["target"] in nodes]
    return " ".join([*_topology(edges), *_flow(nodes, edges), *_looks([*nodes.values()])]) if edges else ""


def _topology(edges: list[Row]) -> Iterator[str]:
    arrows = {(edge["source"], edge["target"]) for edge in edges if edge["direction"] == "forward"}
    leaving, arriving = Counter(source for source, _ in arrows), Counter(target for _, target in arrows)
    order = TopologicalSorter[str]()
    for source, target in arrows:
        order.add(target, source)
    try:
        order.prepare()
    except CycleError:
        yield "loop cycle feedback iterative"
    else:
        forks, joins = (sum(count > 1 for count in ends.values()) for ends in (leaving, arriving))
        if forks >= 2 and 4 * joins < forks:
            yield "tree branching hierarchy"
        elif forks and joins:
            yield "parallel branches"
        elif len(arrows) >= 3 and not forks:
            yield "chain sequence stages pipeline"
    if 2 * sum(edge["direction"] == "none" for edge in edges) > len(edges):
        yield "undirected graph"
    if any(edge["dashed"] for edge in edges):
        yield "dashed dotted"


def _flow(nodes: dict[str, Row], edges: list[Row]) -> Iterator[str]:
    ends = [(nodes[edge["source"]]["bbox"], nodes[edge["target"]]["bbox"]) for edge in edges]
    across = sum(abs(a[0] + a[2] - b[0] - b[2]) > abs(a[1] + a[3] - b[1] - b[3]) for a, b in ends) / len(ends)
    if across >= 0.75:
        yield "horizontal row"
    elif across <= 0.25:
        yield "vertical column stacked"


def _looks(nodes: list[Row]) -> Iterator[str]:
    shapes = Counter(node["shape"] for node in nodes)
    yield from (words for shape, words in _SHAPES.items() if 4 * shapes[shape] >= len(nodes))
    if shapes["diamond"]:
        yield "flowchart decision diamond"
    containers = {node["parent"] for node in nodes} - {None}
    if containers:
        yield (
            "nested groups" if any(node["parent"] for node in nodes if node["id"] in containers) else "groups"
        )
    hues = Counter(filter(None, (_hue(node["fill"]) for node in nodes)))
    yield from (hue for hue, count in hues.items() if 5 * count >= len(nodes))
    if len(hues) >= 3:
        yield "colored coloured colorful colourful"


@lru_cache(4096)
def _hue(fill: str | None) -> str | None:
    try:
        hue, saturation, _ = colorsys.rgb_to_hsv(*bytes.fromhex((fill or "")[1:7]))
    except (ValueError, TypeError):
        return None
    return next(name for end, name in _HUES.items() if 360 * hue <= end) if saturation > 0.08 else None
