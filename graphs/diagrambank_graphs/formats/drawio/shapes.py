"""A shape or a picture as the style of a cell."""

import base64
import zlib
from urllib.parse import quote

from diagrambank_graphs.drawing import Gradient, Picture, Point, Shape
from diagrambank_graphs.formats.canvas.items import Item
from diagrambank_graphs.formats.canvas.outlines import preset_of
from diagrambank_graphs.formats.drawio.style import SCALE, Style, compass, faint, pen
from diagrambank_graphs.svg.elements import number

PRESETS: dict[str, Style] = {
    "rectangle": {"rounded": 0},
    "rounded": {"rounded": 1, "absoluteArcSize": 1},
    "ellipse": {"ellipse": ""},
    "diamond": {"rhombus": ""},
}
# draw.io rounds a corner with a parabola, which cuts off less than a circle of the same radius does.
PARABOLA = 1.17


def body_style(item: Item) -> Style:
    body = item.body
    if body is None:
        return {"text": ""} | ({"rotation": item.angle} if item.angle else {})
    if isinstance(body, Picture):
        data = base64.b64encode(body.data).decode()
        return {"shape": "image", "imageAspect": 0, "image": f"data:{body.media_type},{data}"}
    style: Style
    has_blunt_corners = body.stroke and body.stroke_width > 2 and body.join != "miter"
    if (preset := preset_of(body)) and not (has_blunt_corners and preset.name in ("rectangle", "diamond")):
        style = PRESETS[preset.name] | (
            {"arcSize": 2 * PARABOLA * preset.radius * SCALE} if preset.radius else {}
        )
    else:
        style = {"shape": f"stencil({_packed(_stencil(item, body))})"}
    return style | fill(body) | pen(body.stroke, body.stroke_width, body.dashes, body.stroke_alpha)


def fill(shape: Shape) -> Style:
    if shape.gradient:
        stops = shape.gradient.stops
        opacity = shape.opacity * sum(stop.opacity for stop in stops) / len(stops)
        return _gradient(shape.gradient) | faint("fillOpacity", opacity)
    return {"fillColor": shape.fill or "none"} | faint("fillOpacity", shape.opacity)


def _gradient(gradient: Gradient) -> Style:
    """draw.io has two colours and five directions."""
    direction = compass(gradient.start, gradient.end) if gradient.radius is None else "radial"
    first, last = gradient.stops[0].color, gradient.stops[-1].color
    if first == last:
        return {"fillColor": gradient.mean}
    return {"fillColor": first, "gradientColor": last, "gradientDirection": direction}


def _stencil(item: Item, shape: Shape) -> str:
    """The outline as a shape of draw.io's own, which can be resized and coloured like any other."""

    def at(point: Point, suffix: object = "") -> str:
        x, y = (number(100 * share) for share in item.share(point))
        return f' x{suffix}="{x}" y{suffix}="{y}"'

    steps = []
    for subpath in shape.subpaths:
        steps.append(f"<move{at(subpath.start)}/>")
        for segment in subpath.segments:
            controls = "".join(at(point, place) for place, point in enumerate(segment, 1))
            steps.append(f"<curve{controls}/>" if len(segment) == 3 else f"<line{at(segment[0])}/>")
        if subpath.closed:
            steps.append("<close/>")
    ends = f'<linecap cap="{shape.cap.replace("butt", "flat")}"/><linejoin join="{shape.join}"/>'
    path = f"<foreground>{ends}<path>{''.join(steps)}</path><fillstroke/></foreground>"
    return f'<shape w="100" h="100" aspect="variable" strokewidth="inherit">{path}</shape>'


def _packed(xml: str) -> str:
    return base64.b64encode(zlib.compress(quote(xml).encode(), wbits=-15)).decode()
