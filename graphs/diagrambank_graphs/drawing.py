"""What a reader sees of one figure, as shapes, lines of text and pictures.

Coordinates are points from the figure's top left, with every transform applied. Colours are `#rrggbb`.
"""

import math
from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom
Form = Literal["vector", "mixed", "raster"]
Segment = tuple[Point] | tuple[Point, Point, Point]  # a line's end, or a cubic's two controls and its end
Family = Literal["sans-serif", "serif", "monospace"]

ASCENT, DESCENT = 0.78, 0.22  # a line's box above and below its baseline, in ems


@dataclass(frozen=True, slots=True)
class Subpath:
    start: Point
    segments: tuple[Segment, ...]
    closed: bool


Outline = tuple[Subpath, ...]


@dataclass(frozen=True, slots=True)
class Stop:
    offset: float
    color: str
    opacity: float = 1


@dataclass(frozen=True, slots=True)
class Gradient:
    start: Point
    """Of a radial one, the focus."""
    end: Point
    """Of a radial one, the centre."""
    stops: tuple[Stop, ...]
    radius: float | None = None
    """None where it is linear."""

    @property
    def mean(self) -> str:
        channels = zip(*(bytes.fromhex(stop.color[1:]) for stop in self.stops), strict=True)
        return "#" + bytes(round(sum(channel) / len(channel)) for channel in channels).hex()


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
    stroke_opacity: float | None = None
    """Set where the stroke's differs from `opacity`."""
    cap: str = "butt"
    join: str = "miter"
    miter_limit: float = 10
    dash_offset: float = 0
    gradient: Gradient | None = None
    """Paints the fill or, where there is none, the stroke."""
    clip: tuple[Subpath, ...] = ()
    """Where a shape shows only in part: the area in which it does, by the even-odd rule."""
    blend: str = "normal"
    """A CSS blend mode."""

    @property
    def stroke_alpha(self) -> float:
        return self.opacity if self.stroke_opacity is None else self.stroke_opacity


@dataclass(frozen=True, slots=True)
class Run:
    """A stretch of a line in one style, such as a subscript or a bold word."""

    text: str
    start: float
    """Along the baseline, from the line's origin."""
    width: float
    size: float
    rise: float = 0
    """Above the line's baseline."""
    family: Family = "sans-serif"
    bold: bool = False
    italic: bool = False
    fill: str = "#000000"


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
    family: Family = "sans-serif"
    bold: bool = False
    italic: bool = False
    fill: str = "#000000"
    width: float = 0
    """Along the baseline; 0 where it is not known."""
    runs: tuple[Run, ...] = ()
    """The whole line, where it mixes styles. The fields above then give its main style."""
    opacity: float = 1

    @classmethod
    def from_runs(cls, runs: list[Run], origin: Point, angle: float = 0, opacity: float = 1) -> "Text":
        """The line that `runs` make, with its box."""
        main = max(runs, key=lambda run: (not run.rise, run.size, len(run.text)))
        left, right = min(run.start for run in runs), max(run.start + run.width for run in runs)
        top = min(-run.rise - ASCENT * run.size for run in runs)
        bottom = max(-run.rise + DESCENT * run.size for run in runs)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        xs = [origin[0] + x * cos - y * sin for x in (left, right) for y in (top, bottom)]
        ys = [origin[1] + x * sin + y * cos for x in (left, right) for y in (top, bottom)]
        return cls(
            "".join(run.text for run in runs),
            (min(xs), min(ys), max(xs), max(ys)),
            origin,
            main.size,
            angle,
            main.family,
            main.bold,
            main.italic,
            main.fill,
            right,
            tuple(runs) if len(runs) > 1 else (),
            opacity,
        )


@dataclass(frozen=True, slots=True)
class Picture:
    bbox: Box
    data: bytes
    """PNG or JPEG, upright, and cut to what can be seen of it."""
    blend: str = "normal"

    @property
    def media_type(self) -> str:
        return "image/png" if self.data.startswith(b"\x89PNG") else "image/jpeg"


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
