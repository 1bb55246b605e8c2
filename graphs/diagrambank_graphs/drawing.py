"""What a reader sees of one figure, as shapes, lines of text and pictures.

Coordinates are points from the figure's top left, with every transform applied. Colours are `#rrggbb`.
"""

from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom
Form = Literal["vector", "mixed", "raster"]
Segment = tuple[Point] | tuple[Point, Point, Point]  # a line's end, or a cubic's two controls and its end


@dataclass(frozen=True, slots=True)
class Subpath:
    start: Point
    segments: tuple[Segment, ...]
    closed: bool


@dataclass(frozen=True, slots=True)
class Shape:
    subpaths: tuple[Subpath, ...]
    bbox: Box
    """Of the path, without the stroke's width."""
    fill: str | None = None
    """A gradient's mean colour stands for it here."""
    stroke: str | None = None
    stroke_width: float = 1
    dashes: tuple[float, ...] = ()
    opacity: float = 1
    even_odd: bool = False
    reads: str | None = None
    """Set on glyphs that had to stay outlines: what the PDF says they spell, which may be nothing."""


@dataclass(frozen=True, slots=True)
class Text:
    """One line."""

    text: str
    bbox: Box
    origin: Point
    """Where its baseline starts."""
    size: float
    angle: float = 0
    """Degrees clockwise."""
    family: Literal["sans-serif", "serif", "monospace"] = "sans-serif"
    bold: bool = False
    italic: bool = False
    fill: str = "#000000"


@dataclass(frozen=True, slots=True)
class Picture:
    bbox: Box
    data: bytes
    """PNG or JPEG, upright, and cut to what can be seen of it."""


Element = Shape | Text | Picture


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    elements: tuple[Element, ...]
    """In the order in which they are painted."""


@dataclass(frozen=True, slots=True)
class Word:
    """A line of text with its box, as the `words` column holds it."""

    text: str
    bbox: Box
