"""The units and the `name=value;` lists of draw.io."""

from collections.abc import Sequence

from diagrambank_graphs.drawing import Point
from diagrambank_graphs.svg.elements import number

Style = dict[str, str | float]

SCALE = 2  # pixels for a point: a paper's type is small, and draw.io draws no line thinner than a pixel


def pixels(points: float) -> str:
    return number(points * SCALE)


def position(point: Point, origin: Point = (0, 0)) -> dict[str, str]:
    return {"x": pixels(point[0] - origin[0]), "y": pixels(point[1] - origin[1])}


def compass(start: Point, end: Point) -> str:
    across, down = end[0] - start[0], end[1] - start[1]
    if abs(across) > abs(down):
        return "east" if across > 0 else "west"
    return "south" if down > 0 else "north"


def pen(colour: str | None, width: float, dashes: Sequence[float], opacity: float) -> Style:
    if not colour:
        return {"strokeColor": "none"}
    style: Style = {"strokeColor": colour, "strokeWidth": width * SCALE}
    if dashes:  # a dash of no length is a round cap's dot
        pattern = " ".join(pixels(max(dash, width / 2, 0.5)) for dash in dashes)
        style |= {"dashed": 1, "fixDash": 1, "dashPattern": pattern}
    return style | faint("strokeOpacity", opacity)


def faint(name: str, opacity: float) -> Style:
    return {name: round(100 * opacity)} if opacity < 1 else {}


def spelled(style: Style) -> str:
    values = (value if isinstance(value, str) else number(value, 4) for value in style.values())
    return "".join(
        f"{name}={value};" if value else f"{name};" for name, value in zip(style, values, strict=True)
    )
