"""What can be laid out: several times as much as a page can show."""

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import BadGraph

MOST_NODES, MOST_EDGES, DEEPEST, LONGEST_LABEL, MOST_LINES = 120, 180, 8, 600, 30
MOST_WORK = 2.5e8  # arrows times square points, with which the time for routing grows


def check_work(graph: Graph, size: Point) -> None:
    """Raises `BadGraph` for a placed graph that would take long to wire, and could not be read in print."""
    if len(graph.edges) * size[0] * size[1] > MOST_WORK:
        raise BadGraph("it is far too large for one page: split the diagram")


def check(graph: Graph) -> None:
    """Raises `BadGraph`."""
    if not graph.nodes:
        raise BadGraph("it has no nodes: add some, as in `flowchart LR; A --> B`")
    if len(graph.nodes) > MOST_NODES or len(graph.edges) > MOST_EDGES:
        raise BadGraph(f"it has over {MOST_NODES} nodes or {MOST_EDGES} arrows: split the diagram")
    labels = [node.label or "" for node in graph.nodes] + [edge.label or "" for edge in graph.edges]
    if any(len(label) > LONGEST_LABEL or len(label.splitlines()) > MOST_LINES for label in labels):
        raise BadGraph(f"a label has over {LONGEST_LABEL} characters or {MOST_LINES} lines: shorten it")
    parents = {node.id: node.parent for node in graph.nodes}
    if len(parents) < len(graph.nodes) or not all(parents):
        raise BadGraph("two nodes have one id, or one has none: give each its own")
    holders = {parent for parent in parents.values() if parent is not None}
    if unknown := {*holders, *(end for e in graph.edges for end in (e.source, e.target))} - parents.keys():
        raise BadGraph(f"it names {min(unknown)!r}, which is not one of its nodes: add that node")
    for _ in range(DEEPEST):
        holders = {parent for name in holders if (parent := parents[name])}
    if holders:
        raise BadGraph(f"containers hold themselves, or nest over {DEEPEST} deep: flatten them")
