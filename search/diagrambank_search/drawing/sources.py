"""The author's graph, from its text or its file."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_text
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import BadGraph, read_flow, read_graph
from diagrambank_graphs.readers.answers import code_and_format

MAX_BYTES = 2**20
_FILE_NAME = re.compile(
    r"(?i)(?!(?:flowchart|graph|digraph)\s)[^\n{};>|]{1,1000}\.(?:mmd|mermaid|md|txt|dot|gv|json)"
)
_ROUND = re.compile(r'shape\s*=\s*"?(?:ellipse|oval|egg|point|\w*circle)')


class Source(NamedTuple):
    graph: Graph
    flow: str | None = None
    name: str = "diagram"


def read_source(given: str | Path | Mapping[str, Any] | Graph | Source) -> Source:
    if isinstance(given, Source):
        return given
    if isinstance(given, Graph):
        return Source(given)
    if isinstance(given, Path) or (isinstance(given, str) and _FILE_NAME.fullmatch(given)):
        path = Path(given).expanduser()
        try:
            return parsed(read_text(path, MAX_BYTES))._replace(name=path.stem)
        except OSError as error:
            raise UserError(f"{path} cannot be read ({error.strerror}): check its path") from None
    if isinstance(given, Mapping):
        text = json.dumps(dict(given), skipkeys=True, default=str)
        return Source(read_graph(text, "json"), read_flow(text, "json"))
    if not isinstance(given, str):
        raise UserError(
            "draw takes a graph in Mermaid, DOT or JSON, the path of such a file, or a hit's `graph`"
        )
    return parsed(given)


def parsed(text: str) -> Source:
    """Give a stranger's text to this, which never opens a file. A chat's whole answer will do."""
    if not text.strip():
        raise BadGraph("it is empty")
    text, format = code_and_format(text)
    graph = read_graph(text, format)
    # An ellipse that nobody asked for is the style's to shape.
    if format == "dot" and not _ROUND.search(text):
        nodes = (replace(n, shape="rectangle") if n.shape == "ellipse" else n for n in graph.nodes)
        graph = replace(graph, nodes=tuple(nodes))
    return Source(graph, read_flow(text, format))
