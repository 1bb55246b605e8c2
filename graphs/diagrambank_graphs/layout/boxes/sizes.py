"""Make each box large enough for its label. Lengths are in points."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from more_itertools import map_reduce

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.formats.structure import children_of
from diagrambank_graphs.graph import Graph, Node, NodeShape
from diagrambank_graphs.layout.boxes.labels import LEADING, Font, Label, label_of
from diagrambank_graphs.style.model import Style

EM, SMALL = 9, 8  # the type of nodes, and of arrows' labels


class Fit(NamedTuple):
    letters: int
    """The length at which a node's label is broken."""
    evenness: float
    """A box is widened to match another, if it has this share of that one's width."""
    tight: bool = False
    """For a figure that will be shrunk: less padding, and no smaller type on arrows."""


@dataclass(frozen=True, eq=False)
class Measured:
    """A graph whose labels are set, and whose plain nodes have their shapes and sizes."""

    graph: Graph
    children: dict[str | None, list[Node]]
    labels: dict[str, Label]
    edge_labels: list[Label]
    shapes: dict[str, NodeShape]
    sizes: dict[str, Point]


def measure(graph: Graph, style: Style, fit: Fit) -> Measured:
    letters = fit.letters
    children, labels, shapes, sizes = children_of(graph), {}, dict[str, NodeShape](), {}
    degrees = Counter(end for edge in graph.edges for end in (edge.source, edge.target))
    for node in graph.nodes:
        boxes = style.containers if node.id in children else style.nodes
        font = Font(EM, style.family, boxes.bold, boxes.italic)
        if node.id in children:
            labels[node.id] = label_of(node.label, letters + 12, font)
            shapes[node.id] = "rounded" if boxes.radius else "rectangle"
            continue
        labels[node.id] = label_of(node.label, min(letters, 14) if node.shape == "diamond" else letters, font)
        shapes[node.id] = _shape(node, style)
        sizes[node.id] = _size(labels[node.id], shapes[node.id], degrees[node.id], 0.6 if fit.tight else 1)
    peers = map_reduce(sizes, lambda name: (shapes[name], is_token(labels[name])))
    for (shape, _), names in peers.items():
        if shape not in ("text", "diamond"):
            widths = _evened([sizes[name][0] for name in names], fit.evenness)
            heights = _evened([sizes[name][1] for name in names], max(fit.evenness, 0.62))
            sizes |= {name: (widths[sizes[name][0]], heights[sizes[name][1]]) for name in names}
    small = Font(EM if fit.tight else SMALL, style.family)
    edge_labels = [label_of(edge.label, min(letters, 14), small) for edge in graph.edges]
    return Measured(graph, children, labels, edge_labels, shapes, sizes)


def _shape(node: Node, style: Style) -> NodeShape:
    if node.shape in ("ellipse", "diamond") or (node.shape == "text" and (node.label or "").strip()):
        return node.shape
    if style.oval:
        return "ellipse"
    return "rounded" if style.nodes.radius or node.shape == "rounded" else "rectangle"


def is_token(label: Label) -> bool:
    """An operator or a symbol, which has a small square or a circle."""
    return len(label.lines) < 2 and label.size[0] < 1.7 * EM


def _size(label: Label, shape: NodeShape, degree: int, padding: float) -> Point:
    width, height = label.size
    if shape == "text":
        width, height = width + 4, height + 3
    elif is_token(label):
        width = height = max(width + 9, 18) * (1.4 if shape == "diamond" else 1)
    elif shape == "diamond":
        width, height = _diamond(label)
    elif shape == "ellipse":  # with straight sides, which waste less room
        width, height = width + 10 * padding + 0.6 * height, height + 10 * padding
    else:
        width, height = width + 14 * padding, height + 10 * padding
    grown = max(0, 5 * degree - width - height) / 2  # so that each arrow has a place on its border
    return width + grown, height + grown


def _diamond(label: Label) -> Point:
    """The smallest that holds the corners of each line."""
    rows = len(label.lines)
    spans = [(abs(2 * row + 1 - rows) + 1) * LEADING * label.em for row in range(rows)]
    heights = (label.size[1] * share + 8 for share in (1.4, 1.7, 2))
    sizes = [
        (
            max((line + 5) / (1 - span / height) for line, span in zip(label.widths, spans, strict=True)),
            height,
        )
        for height in heights
    ]
    return min(sizes, key=lambda size: size[0] + 1.6 * size[1])


def _evened(lengths: list[float], share: float) -> dict[float, float]:
    """Lengths that are nearly alike become the longest of them, as a person would draw them."""
    evened, longest = {}, math.inf
    for length in sorted(lengths, reverse=True):
        longest = length if length < share * longest else longest
        evened[length] = longest
    return evened
