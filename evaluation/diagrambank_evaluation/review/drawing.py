"""A prediction or a reference as a small picture. This runs only in a worker."""

import io
from dataclasses import replace

import pygraphviz
from PIL import Image

from diagrambank_evaluation.scoring import pictures
from diagrambank_evaluation.scoring.predictions import Invalid, Prediction, graph_code_in, graph_in
from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import read_flow

MOST_PARTS = 400  # nodes and edges; a larger graph is slow to lay out, and too dense to read
_LONGEST_LABEL = 200


def draw(source: bytes | Graph | Prediction) -> bytes | None:
    """Both sides are squeezed alike, so that a judge cannot tell them by that."""
    try:
        if isinstance(source, bytes):
            image = pictures.decoded(source)
        elif isinstance(source, Graph):
            image = _laid_out(source)
        elif source.picture:
            image = pictures.picture_in(source.picture)
        else:
            image = _laid_out(graph_in(source), read_flow(*graph_code_in(source.main)))
    except (Invalid, OSError):
        return None
    image.thumbnail((pictures.SIDE, pictures.SIDE))
    image.save(out := io.BytesIO(), "WEBP", quality=70, method=2)
    return out.getvalue()


def _laid_out(graph: Graph, flow: str | None = None) -> Image.Image:
    """Graphviz is given only DOT that we wrote, which names no file."""
    if len(graph.nodes) + len(graph.edges) > MOST_PARTS:
        raise Invalid("it is too large to draw")
    nodes = (replace(node, label=node.label and node.label[:_LONGEST_LABEL]) for node in graph.nodes)
    layout = pygraphviz.AGraph(string=to_dot(Graph(tuple(nodes), graph.edges)))
    if flow:
        layout.graph_attr["rankdir"] = flow
    return pictures.painted(pictures.drawing_of(layout.draw(format="svg", prog="dot").decode()))
