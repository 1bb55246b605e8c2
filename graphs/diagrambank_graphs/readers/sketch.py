"""A graph while it is being read, and the limits that every reader keeps."""

import html
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from PIL import ImageColor

from diagrambank_graphs.formats.structure import flow
from diagrambank_graphs.graph import Edge, Graph, Node

MAX_CHARACTERS = 1_000_000
MAX_DRAWIO_CHARACTERS = 30_000_000  # it embeds its pictures
MAX_NODES = 5_000
MAX_EDGES = 20_000
MAX_NESTING = 50
MAX_LABEL = 10_000

GraphFormat = Literal["mermaid", "dot", "json", "drawio"]
_PLAIN: dict[str, Any] = {"shape": "rectangle", "bbox": (0, 0, 0, 0)}
FLOWS = {"LR": "LR", "RL": "RL", "TB": "TB", "TD": "TB", "BT": "BT"}


class BadGraph(ValueError):
    """A graph that cannot be read, or is past a limit. The message goes on from the file's name."""


class Sketch:
    def __init__(self, where: Callable[[], str]) -> None:
        """`where` names the place being read, such as `line 3`."""
        self.where = where
        self.nodes: dict[str, Node] = {}
        self.edges: list[Edge] = []
        self.stated_flow: str | None = None

    def fault(self, cause: str) -> BadGraph:
        return BadGraph(f"{self.where()}: {cause}")

    def node(self, name: str, **fields: Any) -> None:
        """Add a node, labelled by its name, or change one."""
        if name not in self.nodes:
            if len(self.nodes) >= MAX_NODES:
                raise self.fault(f"it has over {MAX_NODES:,} nodes: split the diagram")
            self.nodes[name] = Node(name, **{"label": name, **_PLAIN, **fields})
        elif fields:
            self.nodes[name] = replace(self.nodes[name], **fields)
        self.check_length(self.nodes[name].label)

    def edge(self, edge: Edge) -> None:
        if len(self.edges) >= MAX_EDGES:
            raise self.fault(f"it has over {MAX_EDGES:,} edges: split the diagram")
        self.check_length(edge.label)
        self.edges.append(edge)

    def check_nesting(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.fault(f"containers hold themselves, or nest over {MAX_NESTING} deep: flatten them")

    def graph(self) -> Graph:
        for node in self.nodes.values():
            depth = 0
            while node.parent is not None:
                node, depth = self.nodes[node.parent], depth + 1
                self.check_nesting(depth)
        return Graph(tuple(self.nodes.values()), tuple(self.edges))

    def flow(self) -> str | None:
        is_placed = self.edges and any(any(node.bbox) for node in self.nodes.values())
        return self.stated_flow or (flow(self.graph()) if is_placed else None)

    def check_length(self, label: str | None) -> None:
        if label and len(label) > MAX_LABEL:
            raise self.fault(f"a label has over {MAX_LABEL:,} characters: shorten it")


def edge_of(
    source: str, target: str, has_head: bool, has_tail: bool, label: str | None, dashed: bool
) -> Edge:
    """A line whose only arrowhead is at its tail is turned round."""
    if has_head:
        return Edge(source, target, "both" if has_tail else "forward", label, dashed=dashed)
    if has_tail:
        return Edge(target, source, "forward", label, dashed=dashed)
    return Edge(source, target, "none", label, dashed=dashed)


def normalised(text: str) -> str:
    """Without a byte order mark, and with every line ended by a line feed."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def tidy(label: str) -> str | None:
    """Without blank lines or runs of spaces, or None if nothing is left."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in label.splitlines()))) or None


def without_tags(markup: str) -> str:
    lines = re.sub(r"(?i)</?(?:br|div|p|tr|li)\b[^<>]*+>", "\n", markup)
    return re.sub(r"</?[A-Za-z][^<>]*+>", "", re.sub(r"(?i)</td>", " ", lines))


def unescape(text: str) -> str:
    return html.unescape(re.sub(r"&#\d{8,};?", "", text))  # Python refuses a very long number


@lru_cache(2**10)
def hex_colour(value: str | None) -> str | None:
    """A CSS colour as `#rrggbb`."""
    try:
        return "#" + bytes(ImageColor.getrgb((value or "").strip())[:3]).hex()
    except ValueError:
        return None
