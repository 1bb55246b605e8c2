"""A style holds colours, proportions and choices, and nothing of a figure's content. Lengths are in ems."""

from dataclasses import dataclass
from typing import Literal

from diagrambank_graphs.drawing import Family
from diagrambank_graphs.style.colours import BLACK

Flow = Literal["LR", "TB", "RL", "BT"]
Role = Literal["input", "step", "output"]
HeadShape = Literal["triangle", "notched", "open"]


@dataclass(frozen=True)
class Colours:
    fill: str
    stroke: str | None
    text: str = BLACK


@dataclass(frozen=True)
class Boxes:
    """The look of plain nodes, or of containers."""

    palette: tuple[Colours, ...]
    """The most used first."""
    radius: float
    stroke_width: float
    dashed: bool = False
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Arrows:
    colour: str = "#3a3f47"
    width: float = 0.1
    head: HeadShape = "triangle"
    radius: float = 0.4
    """Of a bend."""
    slanted: bool = False
    """Whether they run straight from node to node, at any angle."""


@dataclass(frozen=True)
class Style:
    nodes: Boxes = Boxes(
        (
            Colours("#dbe8f8", "#5b84b8"),
            Colours("#f1f2f4", "#868c96"),
            Colours("#dcefdc", "#62a067"),
            Colours("#fdebd0", "#d49a3d"),
            Colours("#e9e0f3", "#8f74b3"),
            Colours("#fadedd", "#c76b68"),
        ),
        radius=0.4,
        stroke_width=0.09,
    )
    containers: Boxes = Boxes((Colours("#f8f9fb", "#b4bac4"),), radius=0.6, stroke_width=0.08, bold=True)
    roles: tuple[tuple[Role, int], ...] = (("step", 0), ("input", 1), ("output", 2))
    """Each one's place in the nodes' palette."""
    arrows: Arrows = Arrows()
    family: Family = "sans-serif"
    oval: bool = False
    """Whether a plain node is an ellipse."""
    flow: Flow = "LR"
