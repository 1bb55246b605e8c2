"""What an editor's canvas holds. Coordinates are the drawing's own."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from diagrambank_graphs.drawing import Box, Picture, Point, Run, Shape

WHITE = "#ffffff"
LEADING = 1.2  # the height of a line in both editors, in ems
Align = Literal["center", "left", "right"]


@dataclass(frozen=True)
class Line:
    runs: tuple[Run, ...]
    size: float
    gap: float = 0
    """The space above it, beyond the usual. It may be negative."""


@dataclass(frozen=True)
class Label:
    """A block of text, in sizes at which the editors' fonts take the room that the original took."""

    lines: tuple[Line, ...]
    centre: Point
    width: float
    height: float
    align: Align
    angle: float
    opacity: float
    backdrop: str | None = None

    @property
    def text(self) -> str:
        return "\n".join("".join(run.text for run in line.runs) for line in self.lines)

    @property
    def box(self) -> Box:
        """Before it is turned."""
        (x, y), across, down = self.centre, self.width / 2, self.height / 2
        return x - across, y - down, x + across, y + down


@dataclass(eq=False)
class Item:
    """A shape, a picture or a text box, with all that moves with it."""

    bbox: Box
    body: Shape | Picture | None = None
    label: Label | None = None
    angle: float = 0
    """Only a text box is turned."""
    node: str | None = None
    """The id of the node that it is."""
    is_container: bool = False
    behind: "list[Item]" = field(default_factory=list)
    """Its shadow, or the rest of its stack."""
    children: "list[Item | Connector]" = field(default_factory=list)

    @property
    def size(self) -> Point:
        """Never zero, so that places in it can be given as shares."""
        return max(self.bbox[2] - self.bbox[0], 0.01), max(self.bbox[3] - self.bbox[1], 0.01)

    def share(self, point: Point) -> Point:
        """Where a point lies in it, from (0, 0) at its top left to (1, 1)."""
        return (point[0] - self.bbox[0]) / self.size[0], (point[1] - self.bbox[1]) / self.size[1]


@dataclass(frozen=True)
class Head:
    length: float
    width: float
    style: Literal["triangle", "notched", "open", "diamond", "dot"] = "triangle"
    is_filled: bool = True


@dataclass(eq=False)
class Connector:
    source: Item
    target: Item
    route: Literal["straight", "elbow", "curve"]
    points: tuple[Point, ...]
    """From tip to tip. A straight route may have corners, and a curve's points lie along it."""
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    opacity: float = 1
    rounding: float = 0
    """The radius of its corners."""
    start: Head | None = None
    end: Head | None = None
    block: Shape | None = None
    """The outline of a block arrow, whose shaft is `width` wide."""
    label: Label | None = None

    @property
    def ends(self) -> list[tuple[Item, tuple[Point, Point]]]:
        """At its start and at its end: the item, and the tip with the point next to it."""
        points = self.points
        return [(self.source, (points[0], points[1])), (self.target, (points[-1], points[-2]))]


def walk(items: list[Item | Connector]) -> Iterator[Item | Connector]:
    for item in items:
        if isinstance(item, Item):
            yield from item.behind
        yield item
        if isinstance(item, Item):
            yield from walk(item.children)
