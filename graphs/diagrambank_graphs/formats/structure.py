"""What a format that lays a graph out afresh needs to know of it."""

import re
from collections import defaultdict

from diagrambank_graphs.graph import Graph, Node


def plain_ids(graph: Graph) -> dict[str, str]:
    """For each node's id, one that is no language's keyword."""
    return {node.id: f"n{place}" for place, node in enumerate(graph.nodes, 1)}


def children_of(graph: Graph) -> dict[str | None, list[Node]]:
    """The nodes of each container that holds any, and under None the outermost."""
    children = defaultdict(list)
    for node in graph.nodes:
        children[node.parent].append(node)
    return dict(children)


def flow(graph: Graph) -> str:
    """Where most arrows point, as Mermaid and Graphviz both spell it."""
    centres = {node.id: (node.bbox[0] + node.bbox[2], node.bbox[1] + node.bbox[3]) for node in graph.nodes}
    votes = dict.fromkeys(["LR", "TB", "BT", "RL"], 0)
    for edge in graph.edges:
        (x0, y0), (x1, y1) = centres[edge.source], centres[edge.target]
        if abs(x1 - x0) >= abs(y1 - y0):
            votes["LR" if x1 >= x0 else "RL"] += 1
        else:
            votes["TB" if y1 >= y0 else "BT"] += 1
    return max(votes, key=lambda direction: votes[direction])


def colour(value: str | None) -> str | None:
    """It is written unquoted, and a stored graph may be anyone's."""
    return value if value and re.fullmatch(r"#[0-9a-fA-F]{6}", value) else None


def is_dark(fill: str | None) -> bool:
    """Whether text on it has to be white."""
    if not (fill := colour(fill)):
        return False
    red, green, blue = bytes.fromhex(fill[1:])
    return 0.299 * red + 0.587 * green + 0.114 * blue < 110
