"""The elements and units of DrawingML, for all that python-pptx has no word for."""

from collections.abc import Sequence
from dataclasses import dataclass

from lxml.etree import _Element as Element
from pptx.oxml.xmlchemy import OxmlElement

from diagrambank_graphs.drawing import Box, Point

__all__ = ["DEGREE", "WHOLE", "Element", "Scale", "colour", "solid", "tag"]

WHOLE = 100_000  # a hundred per cent
DEGREE = 60_000
POINT = 12_700


def tag(name: str, /, *children: Element | None, **attributes: str | float | None) -> Element:
    """Numbers are rounded, and whatever is None is left out."""
    element = OxmlElement(name if ":" in name else f"a:{name}")
    element.extend(child for child in children if child is not None)
    for key, value in attributes.items():
        if value is not None:
            element.set(key, value if isinstance(value, str) else str(round(value)))
    return element


def colour(rgb: str, opacity: float = 1) -> Element:
    alpha = tag("alpha", val=max(opacity, 0) * WHOLE) if opacity < 1 else None
    return tag("srgbClr", alpha, val=rgb[1:].upper())


def solid(rgb: str | None, opacity: float = 1) -> Element:
    return tag("solidFill", colour(rgb, opacity)) if rgb else tag("noFill")


@dataclass(frozen=True)
class Scale:
    zoom: float
    """Points on the slide for one in the figure."""

    def __call__(self, points: float) -> int:
        return round(points * self.zoom * POINT)

    def point(self, name: str, point: Point) -> Element:
        return tag(name, x=self(point[0]), y=self(point[1]))

    def size(self, name: str, box: Box) -> Element:
        return tag(name, cx=self(box[2]) - self(box[0]), cy=self(box[3]) - self(box[1]))

    def frame(self, box: Box, angle: float = 0, **flips: int | None) -> Element:
        turn = round(angle * DEGREE) % (360 * DEGREE)
        return tag("xfrm", self.point("off", box[:2]), self.size("ext", box), rot=turn or None, **flips)

    def pen(self, rgb: str | None, width: float, dashes: Sequence[float], opacity: float) -> Element:
        if not rgb:
            return tag("ln", solid(None))
        line = tag("ln", solid(rgb, opacity), w=min(self(width), 1584 * POINT))
        if dashes:
            lengths = [max(dash / max(width, 0.1), 0.5) * WHOLE for dash in dashes] * (1 + len(dashes) % 2)
            pairs = zip(lengths[::2], lengths[1::2], strict=True)
            line.append(tag("custDash", *(tag("ds", d=dash, sp=gap) for dash, gap in pairs)))
        return line
