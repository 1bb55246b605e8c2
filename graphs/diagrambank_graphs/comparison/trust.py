"""Which rows' graphs are sure enough to train on and to score against."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json  # several times as fast as `json` on so many floats

from diagrambank_graphs.comparison.labels import words_of
from diagrambank_graphs.comparison.structure import MAX_NODES
from diagrambank_graphs.graph import Edge, Graph
from diagrambank_graphs.readers import BadGraph, read_graph

LEAST_COVERAGE = 0.8
LEAST_EDGES = 2
# As `python -m benchmarks.quality.trusted_graphs` measured it.
ACCURACY = "On model-labelled diagrams, the arrows of such graphs had an F1 of about 0.9."


def stored_graph(row: Mapping[str, Any]) -> Graph | None:
    """Checked like any other file, since a release may be anyone's."""
    try:
        return read_graph(to_json(row["graph"]).decode(), "json") if row["graph"] else None
    except BadGraph:
        return None


def is_trusted(graph: Graph, row: Mapping[str, Any]) -> bool:
    """Its connectors were attached, and half of them join labelled nodes, by which they can be told."""
    least = max(LEAST_EDGES, len(graph.edges) / 2)
    return _is_attached(row) and len(graph.nodes) <= MAX_NODES and len(_named(graph)) >= least


def _is_attached(row: Mapping[str, Any]) -> bool:
    return row["form"] != "raster" and (row["graph_coverage"] or 0) >= LEAST_COVERAGE


def is_directed(graph: Graph) -> bool:
    """Whether most connectors are one-way arrows. Otherwise it would hardly change if all were reversed."""
    return 2 * sum(edge.direction == "forward" for edge in _named(graph)) > len(_named(graph))


def _named(graph: Graph) -> list[Edge]:
    labelled = {node.id for node in graph.nodes if words_of(node.label)}
    return [edge for edge in graph.edges if len({edge.source, edge.target} & labelled) == 2]


def trusted_graph(row: Mapping[str, Any]) -> Graph | None:
    graph = stored_graph(row) if _is_attached(row) else None
    return graph if graph and is_trusted(graph, row) else None
