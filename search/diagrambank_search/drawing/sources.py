"""The author's graph, from its text or its file."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_text
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import GraphFormat, read_flow, read_graph
from diagrambank_graphs.readers.answers import code_in

MAX_BYTES = 2**20
_FILE_NAME = re.compile(
    r"(?i)(?!(?:flowchart|graph|digraph)\s)[^\n{};>|]{1,1000}\.(?:mmd|mermaid|md|txt|dot|gv|json)"
)
_DOT = re.compile(
    r"(?is)(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*+(?:strict\s|digraph\b|graph\s*+(?:\"[^\"]*\"|\w*+)\s*\{)"
)
_STARTS: dict[GraphFormat, re.Pattern[str]] = {
    "dot": _DOT,
    "mermaid": re.compile(r"\s*+(?:%%|---|flowchart|graph)"),
    "json": re.compile(r"\s*+\{"),
}
_ROUND = re.compile(r'shape\s*=\s*"?(?:ellipse|oval|egg|point|\w*circle)')


class Source(NamedTuple):
    graph: Graph
    flow: str | None = None
    name: str = "diagram"


def read_source(given: str | Path | Graph | Source) -> Source:
    if isinstance(given, Source):
        return given
    if isinstance(given, Graph):
        return Source(given)
    if isinstance(given, Path) or (isinstance(given, str) and _FILE_NAME.fullmatch(given)):
        path = Path(given).expanduser()
        return parsed(read_text(path, MAX_BYTES))._replace(name=path.stem)
    if not isinstance(given, str):
        raise UserError("draw takes a graph in Mermaid, DOT or JSON, or the path of such a file")
    return parsed(given)


def parsed(text: str) -> Source:
    """Give a stranger's text to this, which never opens a file. A chat's whole answer will do."""
    text, format = code_and_format(text)
    graph = read_graph(text, format)
    # An ellipse that nobody asked for is the style's to shape.
    if format == "dot" and not _ROUND.search(text):
        nodes = (replace(n, shape="rectangle") if n.shape == "ellipse" else n for n in graph.nodes)
        graph = replace(graph, nodes=tuple(nodes))
    return Source(graph, read_flow(text, format))


def code_and_format(text: str) -> tuple[str, GraphFormat]:
    """Bare code stays whole, so that an error names its line. JSON comes last: Mermaid may hold some."""
    text = text.removeprefix("\ufeff")
    is_bare = "```" not in text and any(start.match(text) for start in _STARTS.values())
    codes = {format: text if is_bare else code_in(text, format) for format in _STARTS}
    found = [format for format, start in _STARTS.items() if start.match(codes[format])] or ["mermaid"]
    format = min(found, key=lambda format: (format == "json", text.find(codes[format])))
    return codes[format], format
