"""Break labels into lines, and make each box large enough for its own. Lengths are in points."""

import math
import textwrap
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from more_itertools import map_reduce

from diagrambank_graphs.drawing import Family, Point, Run, Text
from diagrambank_graphs.formats.structure import children_of
from diagrambank_graphs.formats.text import lines_of
from diagrambank_graphs.graph import Graph, Node, NodeShape
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.svg.metrics import natural_width

EM, SMALL = 9, 8  # the type of nodes, and of arrows' labels
LEADING = 1.2
LONGEST_WORD = 44  # letters; a longer one is broken


class Font(NamedTuple):
    size: float
    family: Family
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Label:
    lines: tuple[str, ...]
    font: Font

    @property
    def size(self) -> Point:
        widths = (natural_width(line, *self.font) for line in self.lines)
        return max(widths, default=0), LEADING * self.font.size * len(self.lines)

    def texts(self, centre: Point, colour: str) -> list[Text]:
        size, family, bold, italic = self.font
        runs = [
            Run(line, 0, natural_width(line, *self.font), size, 0, family, bold, italic, colour)
            for line in self.lines
        ]
        first = centre[1] - self.size[1] / 2 + 0.93 * size
        return [
            Text.from_runs([run], (centre[0] - run.width / 2, first + row * LEADING * size))
            for row, run in enumerate(runs)
        ]


@dataclass(frozen=True, eq=False)
class Measured:
    """A graph whose labels are set, and whose plain nodes have their shapes and sizes."""

    graph: Graph
    children: dict[str | None, list[Node]]
    labels: dict[str, Label]
    edge_labels: list[Label]
    shapes: dict[str, NodeShape]
    sizes: dict[str, Point]


def measure(graph: Graph, style: Style, letters: int) -> Measured:
    """`letters` is the length at which a node's label is broken."""
    children, labels, shapes, sizes = children_of(graph), {}, {}, {}
    degrees = Counter(end for edge in graph.edges for end in (edge.source, edge.target))
    for node in graph.nodes:
        boxes = style.containers if node.id in children else style.nodes
        font = Font(EM, style.family, boxes.bold, boxes.italic)
        if node.id in children:
            labels[node.id] = Label(_wrapped(node.label, letters + 12), font)
            shapes[node.id] = "rounded" if boxes.radius else "rectangle"
            continue
        labels[node.id] = Label(
            _wrapped(node.label, min(letters, 12) if node.shape == "diamond" else letters), font
        )
        shapes[node.id] = _shape(node, style)
        sizes[node.id] = _size(labels[node.id], shapes[node.id], degrees[node.id])
    peers = map_reduce(sizes, lambda name: (shapes[name], _is_token(labels[name])))
    for (shape, _), names in peers.items():
        if shape != "text":
            widths = _evened([sizes[name][0] for name in names], 0.62)
            heights = _evened([sizes[name][1] for name in names], 0.62)
            sizes |= {name: (widths[sizes[name][0]], heights[sizes[name][1]]) for name in names}
    small = Font(SMALL, style.family)
    edge_labels = [Label(_wrapped(edge.label, min(letters, 14)), small) for edge in graph.edges]
    return Measured(graph, children, labels, edge_labels, shapes, sizes)


def _wrapped(text: str | None, letters: int) -> tuple[str, ...]:
    """In lines of about one length. The author's own breaks stay."""
    lines: list[str] = []
    for line in filter(None, (" ".join(line.split()) for line in lines_of(text))):
        widest = min(max(letters, math.isqrt(7 * len(line)), *map(len, line.split())), LONGEST_WORD)
        rows = len(textwrap.wrap(line, widest, break_on_hyphens=False))
        narrowest = min(max(len(line) // rows, *map(len, line.split())), widest)
        tries = (textwrap.wrap(line, width, break_on_hyphens=False) for width in range(narrowest, widest + 1))
        lines += next(tried for tried in tries if len(tried) <= rows)
    return tuple(lines)


def _shape(node: Node, style: Style) -> NodeShape:
    if node.shape in ("ellipse", "diamond") or (node.shape == "text" and (node.label or "").strip()):
        return node.shape
    return (
        "ellipse"
        if style.oval
        else "rounded"
        if style.nodes.radius or node.shape == "rounded"
        else "rectangle"
    )


def _is_token(label: Label) -> bool:
    """An operator or a symbol, which has a small square or a circle."""
    return len(label.lines) < 2 and label.size[0] < 1.7 * EM


def _size(label: Label, shape: NodeShape, degree: int) -> Point:
    width, height = label.size
    if shape == "text":
        width, height = width + 4, height + 3
    elif _is_token(label):
        width = height = max(width + 9, 18) * (1.4 if shape == "diamond" else 1)
    elif shape == "diamond":
        width, height = 1.6 * width + 10, 2.7 * height + 4
    elif shape == "ellipse":  # with straight sides, which waste less room
        width, height = width + 10 + 0.6 * height, height + 10
    else:
        width, height = width + 14, height + 10
    grown = max(0, 5 * degree - width - height) / 2  # so that each arrow has a place on its border
    return width + grown, height + grown


def _evened(lengths: list[float], share: float) -> dict[float, float]:
    """Lengths that are nearly alike become the longest of them, as a person would draw them."""
    evened, longest = {}, math.inf
    for length in sorted(lengths, reverse=True):
        longest = length if length < share * longest else longest
        evened[length] = longest
    return evened
