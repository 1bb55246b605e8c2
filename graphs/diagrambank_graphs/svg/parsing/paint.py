"""How an outline is filled and stroked."""

from typing import NamedTuple

from fontTools.misc.transform import Transform

from ...drawing import Box, Gradient, Outline, Shape, Stop, Subpath
from ..geometry import bounds
from .document import Context, Node, href, tag
from .outlines import moved
from .values import color, length, lengths, scale_of, share, transform

_MOST_LINKS = 8  # from one gradient to the next


class Paint(NamedTuple):
    color: str
    opacity: float
    gradient: Gradient | None = None


def shape_of(node: Node, outline: Outline, context: Context) -> Shape | None:
    style, scale, box = context.style, scale_of(context.matrix), bounds(outline)
    straight = all(len(s.segments) == 1 == len(s.segments[0]) for s in outline)
    fill = None if straight else paint("fill", context, box)
    width = length(style.get("stroke-width"), 1, context.viewport[0], context.em)
    stroke = paint("stroke", context, box) if width > 0 else None
    if not (main := fill or stroke):
        return None
    if not stroke:
        outline = tuple(Subpath(subpath.start, subpath.segments, True) for subpath in outline)
    outline = moved(outline, context.matrix)
    dashes = tuple(abs(dash) * scale for dash in lengths(style.get("stroke-dasharray"))) if stroke else ()
    return Shape(
        outline,
        bounds(outline),
        fill=fill.color if fill else None,
        stroke=stroke.color if stroke else None,
        stroke_width=width * scale if stroke else 1,
        dashes=dashes if any(dashes) else (),
        opacity=main.opacity,
        even_odd=style.get("fill-rule") == "evenodd",
        reads=node.get("aria-label") if tag(node) != "g" and node.get("role") is None else None,
        stroke_opacity=stroke.opacity if stroke and stroke.opacity != main.opacity else None,
        cap=_one_of(style.get("stroke-linecap"), "butt", "round", "square"),
        join=_one_of(style.get("stroke-linejoin"), "miter", "round", "bevel"),
        miter_limit=length(style.get("stroke-miterlimit"), 4),
        dash_offset=length(style.get("stroke-dashoffset")) * scale if any(dashes) else 0,
        gradient=main.gradient,
        blend=blend_of(context),
    )


def blend_of(context: Context) -> str:
    return context.blend if context.blend.replace("-", "").isalpha() else "normal"


def _one_of(value: str | None, *choices: str) -> str:
    return value if value in choices else choices[0]


def paint(part: str, context: Context, box: Box = (0, 0, 1, 1)) -> Paint | None:
    """`part` is `fill` or `stroke`."""
    style = context.style
    value = style.get(part, "black" if part == "fill" else "none")
    value = style.get(f"fill-{value}", value)  # a marker's `context-stroke` and `context-fill`
    opacity = context.opacity * share(style.get(f"{part}-opacity"))
    if (server := context.document.linked(value if value.startswith("url") else None)) is not None:
        if tag(server) == "pattern":  # its first colour, paled, stands for it
            fills = (context.document.inherited(node).get("fill", "") for node in list(server)[:8])
            value, opacity = next(filter(color, fills), "gray"), opacity / 2
        elif (gradient := _gradient(server, context, box)) and opacity:
            return Paint(gradient.mean, opacity, gradient)
    plain = color(style.get("color", "black") if value.lower() == "currentcolor" else value)
    return Paint(plain[0], opacity * plain[1]) if plain and opacity * plain[1] else None


def _gradient(node: Node, context: Context, box: Box) -> Gradient | None:
    chain = [node]
    while len(chain) < _MOST_LINKS and (base := context.document.linked(href(chain[-1]))) is not None:
        chain.append(base)
    given = {name: value for link in reversed(chain) for name, value in link.items()}
    marks: list[Node] = next((found for link in chain if (found := link.findall("{*}stop"))), [])
    if not (stops := tuple(_stop(mark, context) for mark in marks)):
        return None
    matrix, (wide, high) = context.matrix, context.viewport
    if given.get("gradientUnits") != "userSpaceOnUse":
        matrix, wide, high = matrix.transform((box[2] - box[0], 0, 0, box[3] - box[1], *box[:2])), 1, 1
    matrix = matrix.transform(transform(given.get("gradientTransform")))

    def point(x: str, y: str, default: tuple[float, float]) -> tuple[float, float]:
        return length(given.get(x), default[0], wide), length(given.get(y), default[1], high)

    if tag(node) == "radialGradient":
        centre = point("cx", "cy", (wide / 2, high / 2))
        radius = length(given.get("r"), wide / 2, wide) * scale_of(matrix)
        return Gradient(
            matrix.transformPoint(point("fx", "fy", centre)), matrix.transformPoint(centre), stops, radius
        )
    return _linear(point("x1", "y1", (0, 0)), point("x2", "y2", (wide, 0)), stops, matrix)


def _linear(
    start: tuple[float, float], end: tuple[float, float], stops: tuple[Stop, ...], matrix: Transform
) -> Gradient:
    """A stretch turns a gradient's bands, so its end is found anew, square to them."""
    first, last = (complex(*matrix.transformPoint(point)) for point in (start, end))
    if band := complex(*matrix.transformVector((start[1] - end[1], end[0] - start[0]))):
        last -= band * ((last - first) / band).real
    return Gradient((first.real, first.imag), (last.real, last.imag), stops)


def _stop(node: Node, context: Context) -> Stop:
    style = context.document.inherited(node)
    shade, opacity = color(style.get("stop-color", "")) or ("#000000", 1)
    return Stop(share(node.get("offset"), 0), shade, opacity * share(style.get("stop-opacity")))
