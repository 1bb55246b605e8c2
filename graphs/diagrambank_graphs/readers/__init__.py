"""Read a graph from anyone's Mermaid, DOT, JSON or draw.io. No reader opens a file or runs anything.

`sketch.py` states the limits. A node's box is all zeros where the format has no positions.
"""

from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers.dot import from_dot
from diagrambank_graphs.readers.drawio import from_drawio
from diagrambank_graphs.readers.json import from_json
from diagrambank_graphs.readers.mermaid import from_mermaid
from diagrambank_graphs.readers.sketch import (
    MAX_CHARACTERS,
    MAX_DRAWIO_CHARACTERS,
    BadGraph,
    GraphFormat,
    Sketch,
    normalised,
)

__all__ = ["BadGraph", "GraphFormat", "read_flow", "read_graph"]

_READERS = {"mermaid": from_mermaid, "dot": from_dot, "json": from_json, "drawio": from_drawio}


def read_graph(text: str, format: GraphFormat) -> Graph:
    """Raises `BadGraph`."""
    return _read(text, format).graph()


def read_flow(text: str, format: GraphFormat) -> str | None:
    """`LR`, `TB`, `BT` or `RL`, as the text states it or its positions show it; None if neither does."""
    return _read(text, format).flow()


def _read(text: str, format: GraphFormat) -> Sketch:
    limit = MAX_DRAWIO_CHARACTERS if format == "drawio" else MAX_CHARACTERS
    if len(text) > limit:
        raise BadGraph(f"it has over {limit:,} characters: split the diagram")
    return _READERS[format](normalised(text).encode(errors="replace").decode())
