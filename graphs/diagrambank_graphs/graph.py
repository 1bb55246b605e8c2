"""A diagram's nodes and arrows, as the `graph` column holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from diagrambank_graphs.drawing import Box, Point

NodeShape = Literal["rectangle", "rounded", "ellipse", "diamond", "other", "text", "picture"]


@dataclass(frozen=True)
class Node:
    id: str
    label: str | None
    shape: NodeShape
    bbox: Box
    parent: str | None = None
    """The container that holds it."""
    fill: str | None = None
    stroke: str | None = None


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    direction: Literal["forward", "both", "none"]
    label: str | None = None
    points: tuple[Point, ...] = ()
    """Its route, from the source to the target."""
    dashed: bool = False


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]


@dataclass(frozen=True)
class Recognition:
    """A graph as it was read from a drawing."""

    graph: Graph | None
    """None where none can be trusted."""
    coverage: float | None
    """The share of the connectors that were attached at both ends, or None if there is no connector."""
    node_elements: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """By node id, the places in the drawing of its outline or picture, then of its label and ornaments."""
    edge_elements: tuple[tuple[int, ...], ...] = ()
    """For each edge, those of its line, heads and label. The edges of a fork share some."""
    unread: tuple[Box, ...] = ()
    """Single lines that name an arrow's end but are outlines, in whole or in part. Read them by OCR, and
    recognize the drawing again with them among its `words`."""
