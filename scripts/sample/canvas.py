"""Boxes, arrows and labels on a sheet measured in points from its top left, saved as a vector PDF."""

import io
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import pairwise
from typing import Any

import matplotlib.style
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, FancyArrowPatch, FancyBboxPatch, Polygon
from matplotlib.path import Path

Point = tuple[float, float]

BLUE, GREEN, YELLOW, ORANGE = "#cfe2f7", "#d3ecd0", "#fdf0bf", "#fddcbc"
PINK, PURPLE, TEAL, GREY = "#f9d3d8", "#e0d6f3", "#c8ebe8", "#e9ebee"
INK, RED = "#30363f", "#c8452f"

# The core Helvetica calls its regular weight "medium", which matplotlib would warn of on every sheet.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)

STYLE: dict[str, Any] = {
    "pdf.use14corefonts": True,  # labels stay real text, and no font is embedded
    "font.sans-serif": ["Helvetica"],
    "font.size": 8,
    "axes.unicode_minus": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": GREY,
    "legend.frameon": False,
    "legend.fontsize": 7,
}


def sheet(width: int, height: int) -> Callable[[Callable[[Figure], None]], Callable[[], bytes]]:
    """Turns a function that draws on a figure of this size into one that returns the PDF."""

    def decorate(draw: Callable[[Figure], None]) -> Callable[[], bytes]:
        @wraps(draw)
        def render() -> bytes:
            buffer = io.BytesIO()
            with matplotlib.style.context(["default", STYLE]):
                figure = Figure((width / 72, height / 72), dpi=72, frameon=False)
                draw(figure)
                figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
            return buffer.getvalue()

        return render

    return decorate


def shade(colour: str, depth: float = 3.2) -> tuple[float, float, float]:
    """The same hue, further from white (an outline) or, with a depth below 1, nearer to it."""
    red, green, blue = (max(0.0, 1 - depth * (1 - channel)) for channel in to_rgb(colour))
    dim = 0.8 if depth > 1 else 1
    return red * dim, green * dim, blue * dim


@dataclass(frozen=True)
class Node:
    """A shape's centre and size, and the middle of each side, where arrows attach."""

    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> Point:
        return self.x - self.width / 2, self.y

    @property
    def right(self) -> Point:
        return self.x + self.width / 2, self.y

    @property
    def top(self) -> Point:
        return self.x, self.y - self.height / 2

    @property
    def bottom(self) -> Point:
        return self.x, self.y + self.height / 2


class Canvas:
    """Shapes are placed by their centres, and later ones cover earlier ones."""

    def __init__(self, figure: Figure) -> None:
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, figure.bbox.width), ylim=(figure.bbox.height, 0))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, label: str, size: float = 7.5, **style: Any) -> None:
        lines = label.splitlines()
        for row, line in enumerate(lines):
            baseline = y + size * (1.2 * (row - (len(lines) - 1) / 2) + 0.35)
            self.axes.text(x, baseline, line, size=size, **{"ha": "center", "color": INK, **style})

    def box(self, x: float, y: float, width: float, height: float, label: str, colour: str) -> Node:
        return self._rounded(Node(x, y, width, height), label, fc=colour, ec=shade(colour), lw=0.8)

    def panel(self, x: float, y: float, width: float, height: float, title: str, colour: str) -> Node:
        node = Node(x, y, width, height)
        self.text(x, node.top[1] + 10, title, 8, weight="bold")
        return self._rounded(node, "", fc=shade(colour, 0.3), ec=shade(colour), lw=0.6, ls=(0, (4, 2.5)))

    def circle(self, x: float, y: float, diameter: float, label: str, colour: str) -> Node:
        self.axes.add_patch(Ellipse((x, y), diameter, diameter, fc=colour, ec=shade(colour), lw=0.8))
        self.text(x, y, label)
        return Node(x, y, diameter, diameter)

    def polygon(self, corners: list[Point], colour: str) -> None:
        self.axes.add_patch(Polygon(corners, fc=colour, ec=shade(colour), lw=0.8, joinstyle="round"))

    def encoder(self, x: float, y: float, width: float, height: float, label: str, colour: str) -> Node:
        left, right, wide, narrow = x - width / 2, x + width / 2, height / 2, height / 4
        self.polygon([(left, y - wide), (right, y - narrow), (right, y + narrow), (left, y + wide)], colour)
        self.text(x, y, label)
        return Node(x, y, width, height)

    def store(self, x: float, y: float, width: float, height: float, label: str, colour: str) -> Node:
        lid = height / 4
        top, bottom = y - (height - lid) / 2, y + (height - lid) / 2
        walls = [(x - width / 2, top), (x - width / 2, bottom), (x + width / 2, bottom), (x + width / 2, top)]
        self.axes.add_patch(Ellipse((x, bottom), width, lid, fc=colour, ec=shade(colour), lw=0.8))
        self.axes.add_patch(Polygon(walls, fc=colour, lw=0))
        self.line(*walls[:2], color=shade(colour))
        self.line(*walls[2:], color=shade(colour))
        self.axes.add_patch(Ellipse((x, top), width, lid, fc=shade(colour, 0.5), ec=shade(colour), lw=0.8))
        self.text(x, y + lid / 2, label)
        return Node(x, y, width, height)

    def stack(self, x: float, y: float, width: float, height: float, label: str, colour: str) -> Node:
        for offset in (3, 0, -3):
            self.box(x + offset, y - offset, width - 6, height - 6, label if offset < 0 else "", colour)
        return Node(x, y, width, height)

    def picture(self, x: float, y: float, size: float) -> Node:
        """An icon for an image: two hills under a sun."""
        unit = size / 10
        frame = [(-5, -5), (5, -5), (5, 5), (-5, 5)]
        hills = [(-5, 5), (-5, 3), (-2, -1.5), (1, 2.5), (2.5, 0.5), (5, 3.5), (5, 5)]
        for corners, colour in ((frame, BLUE), (hills, GREEN)):
            self.polygon([(x + dx * unit, y + dy * unit) for dx, dy in corners], colour)
        self.circle(x + 2.3 * unit, y - 2.4 * unit, 2.2 * unit, "", YELLOW)
        return Node(x, y, size, size)

    def line(self, *points: Point, **style: Any) -> None:
        self.axes.add_patch(Polygon(points, closed=False, fill=False, **{"color": INK, "lw": 0.8, **style}))

    def arrow(self, *points: Point, colour: str = INK, dashed: bool = False) -> None:
        """Straight runs through the points, with a head at the last."""
        self._arrow(colour, dashed, path=Path(points))

    def chain(self, *nodes: Node) -> None:
        """Arrows from left to right."""
        for start, end in pairwise(nodes):
            self.arrow(start.right, end.left)

    def link(self, start: Node, end: Node, bend: float = 0, colour: str = INK, dashed: bool = False) -> None:
        """An arrow between the rims of two circles."""
        self._arrow(
            colour,
            dashed,
            posA=(start.x, start.y),
            posB=(end.x, end.y),
            shrinkA=start.width / 2,
            shrinkB=end.width / 2,
            connectionstyle=f"arc3,rad={bend}",
        )

    def _arrow(self, colour: str, dashed: bool, **route: Any) -> None:
        head = "-|>,head_length=5,head_width=2.4" if dashed else "-|>,head_length=4,head_width=1.8"
        if dashed:  # dashes would fray the head's outline, so the shaft is drawn apart
            self.axes.add_patch(
                FancyArrowPatch(arrowstyle="-", color=colour, lw=0.8, ls=(0, (3.5, 2)), **route)
            )
        self.axes.add_patch(FancyArrowPatch(arrowstyle=head, color=colour, lw=0 if dashed else 0.8, **route))

    def _rounded(self, node: Node, label: str, **style: Any) -> Node:
        corner = (node.left[0], node.top[1])
        rounding = f"round,pad=0,rounding_size={min(4, node.width / 5, node.height / 4)}"
        self.axes.add_patch(FancyBboxPatch(corner, node.width, node.height, boxstyle=rounding, **style))
        self.text(node.x, node.y, label)
        return node
