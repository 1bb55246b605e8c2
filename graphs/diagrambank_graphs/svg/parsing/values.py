"""Numbers, lengths, colours and transforms, as SVG and CSS write them."""

import math
import re
from functools import lru_cache

from fontTools.misc.transform import Identity, Transform
from tinycss2.color4 import Color, parse_color

from ...drawing import Box

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_LENGTH = re.compile(rf"({_NUMBER})(%|[a-z]*)")
_PIXELS = {"pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "rem": 16}
# What a viewer shows on white, with no variable set: the first of `light-dark`, the second of `var`.
_CHOICE = re.compile(r"(?:light-dark\(|var\([-\w]+,)\s*([-#\w]+(?:\([^()]*\))?)(?![-#\w(])")


def numbers(text: str | None) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text or "")]


def lengths(text: str | None, whole: float = 0, em: float = 16) -> list[float]:
    """In pixels. A percentage is of `whole`."""
    units = _PIXELS | {"%": whole / 100, "em": em, "ex": em / 2}
    return [float(number) * units.get(unit, 1) for number, unit in _LENGTH.findall(text or "")]


def length(text: str | None, default: float = 0, whole: float = 0, em: float = 16) -> float:
    return next(iter(lengths(text, whole, em)), default)


def share(text: str | None, default: float = 1) -> float:
    return min(max(length(text, default, whole=1), 0), 1)


@lru_cache(maxsize=1024)
def color(text: str) -> tuple[str, float] | None:
    """As `#rrggbb`, with its opacity."""
    choice = _CHOICE.search(text[:200])
    parsed = parse_color(choice[1] if choice else text[:200])
    if not isinstance(parsed, Color) or parsed.space not in ("srgb", "hsl", "hwb"):
        return None
    channels = (min(max(round(255 * (value or 0)), 0), 255) for value in parsed.to("srgb").coordinates)
    return "#" + bytes(channels).hex(), parsed.alpha


def transform(text: str | None) -> Transform:
    matrix = Identity
    for name, arguments in re.findall(r"\b([a-zA-Z]{1,9})\s?\(([^()]*)\)", text or ""):
        match name, numbers(arguments):
            case "matrix", [a, b, c, d, e, f]:
                matrix = matrix.transform((a, b, c, d, e, f))
            case "translate", [x, *rest]:
                matrix = matrix.translate(x, rest[0] if rest else 0)
            case "scale", [x, *rest]:
                matrix = matrix.scale(x, rest[0] if rest else x)
            case "rotate", [angle, *centre]:
                x, y = centre if len(centre) == 2 else (0, 0)
                matrix = matrix.translate(x, y).rotate(math.radians(angle)).translate(-x, -y)
            case "skewX", [angle]:
                matrix = matrix.skew(math.radians(angle), 0)
            case "skewY", [angle]:
                matrix = matrix.skew(0, math.radians(angle))
    return matrix


def view_box(text: str | None) -> Box | None:
    match numbers(text):
        case [x, y, width, height] if width > 0 and height > 0:
            return x, y, x + width, y + height
    return None


def fitting(view: Box, port: Box, aspect: str | None = None) -> Transform:
    """What puts `view` in `port`, by the rule of `preserveAspectRatio`."""
    width, height, wide, high = view[2] - view[0], view[3] - view[1], port[2] - port[0], port[3] - port[1]
    sx, sy, aspect = wide / width, high / height, aspect or ""
    if "none" not in aspect:
        sx = sy = max(sx, sy) if "slice" in aspect else min(sx, sy)
    x, y = (0 if f"{axis}Min" in aspect else 1 if f"{axis}Max" in aspect else 0.5 for axis in "xY")
    left, top = port[0] + x * (wide - width * sx), port[1] + y * (high - height * sy)
    return Transform(sx, 0, 0, sy, left - view[0] * sx, top - view[1] * sy)


def scale_of(matrix: Transform) -> float:
    return math.sqrt(abs(matrix.xx * matrix.yy - matrix.xy * matrix.yx))
