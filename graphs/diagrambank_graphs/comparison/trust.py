"""Which rows' graphs are sure enough to train on and to score against."""

import json
from collections.abc import Mapping
from typing import Any

from diagrambank_graphs.comparison.labels import words_of
from diagrambank_graphs.comparison.structure import MAX_NODES
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import BadGraph, read_graph

LEAST_COVERAGE = 0.8
LEAST_ARROWS = 2
# As `python -m benchmarks.trusted_graphs` measured it.
ACCURACY = "On model-labelled diagrams, the arrows of such graphs had an F1 of about 0.9."


def stored_graph(row: Mapping[str, Any]) -> Graph | None:
    """Checked like any other file, since a release may be anyone's."""
    try:
        return read_graph(json.dumps(row["graph"]), "json") if row["graph"] else None
    except BadGraph:
        return None


def is_trusted(graph: Graph, row: Mapping[str, Any]) -> bool:
    """Its connectors were attached, and half of them join labelled nodes, by which they can be told."""
    if row["form"] == "raster" or (row["graph_coverage"] or 0) < LEAST_COVERAGE:
        return False
    labelled = {node.id for node in graph.nodes if words_of(node.label)}
    joining = [edge for edge in graph.edges if {edge.source, edge.target} <= labelled]
    return (
        len(joining) >= max(LEAST_ARROWS, len(graph.edges) / 2)
        and any(edge.source != edge.target for edge in joining)
        and len(graph.nodes) <= MAX_NODES
    )


def trusted_graph(row: Mapping[str, Any]) -> Graph | None:
    return graph if (graph := stored_graph(row)) and is_trusted(graph, row) else None
