"""Write a drawing as the SVG that a person would: plain shapes, live text, and no transform but a turn."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import groupby

from ..drawing import Drawing, Gradient, Picture, Run, Shape, Text
from .elements import Attributes, element, number, path_data
from .metrics import natural_width

PIXELS_PER_POINT = 96 / 72
FONTS = {
    "sans-serif": "Arial,Liberation Sans,sans-serif",
    "serif": "Times New Roman,Liberation Serif,serif",
    "monospace": "Courier New,Liberation Mono,monospace",
}
_INITIAL = {
    "fill": "#000",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "stroke": "none",
    "stroke-width": "1",
    "stroke-opacity": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-miterlimit": "4",
    "stroke-dasharray": "none",
    "stroke-dashoffset": "0",
    "font-weight": "normal",
    "font-style": "normal",
}
_clip_data = lru_cache(maxsize=4)(path_data)  # neighbours often share a clip
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class _Tag:
    name: str
    own: Attributes
    style: Attributes
    """What it may inherit."""
    content: "str | list[_Tag]" = ""


def to_svg(drawing: Drawing) -> str:
    definitions: dict[tuple[str, str], str] = {}
    tags = [
        _shape(e, definitions) if isinstance(e, Shape) else _text(e) if isinstance(e, Text) else _picture(e)
        for e in drawing.elements
    ]
    width, height = max(round(drawing.width, 2), 0.01), round(drawing.height, 2)
    pixels = max(round(width * PIXELS_PER_POINT), 1)  # a viewer would round it, and so stretch the figure
    size = {"width": str(pixels), "height": number(height * pixels / width)}
    size["viewBox"] = f"0 0 {number(width)} {number(height)}"
    common = _common_style(tags)
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg"{_attributes(size | common)}>']
    if definitions:
        lines += [
            "<defs>",
            *(f'<{t} id="{i}"{rest}</{t}>' for (t, rest), i in definitions.items()),
            "</defs>",
        ]
    return "\n".join([*lines, *_grouped(tags, _INITIAL | common), "</svg>", ""])


def _common_style(tags: list[_Tag]) -> Attributes:
    """The commonest value of each property, to be said once."""
    counts = Counter(item for tag in tags for item in tag.style.items())
    common: Attributes = {}
    for (name, value), _ in counts.most_common():
        if not value.startswith("url"):
            common.setdefault(name, value)
    return {name: value for name, value in common.items() if _INITIAL.get(name) != value}


def _grouped(tags: list[_Tag], inherited: Attributes) -> Iterator[str]:
    """Neighbours that are styled alike share a group."""
    for style, alike in groupby(tags, lambda tag: _news(tag, inherited)):
        run = list(alike)
        if (len(run) - 1) * len(_attributes(style)) > 15:
            yield from (f"<g{_attributes(style)}>", *(_markup(tag, inherited | style) for tag in run), "</g>")
        else:
            yield from (_markup(tag, inherited) for tag in run)


def _news(tag: _Tag, inherited: Attributes) -> Attributes:
    return {name: value for name, value in tag.style.items() if inherited.get(name) != value}


def _markup(tag: _Tag, inherited: Attributes) -> str:
    style = _news(tag, inherited)
    start = f"<{tag.name}{_attributes(tag.own | style)}"
    if isinstance(tag.content, list):
        return f"{start}>{''.join(_markup(child, inherited | style) for child in tag.content)}</{tag.name}>"
    return f"{start}>{_escape(tag.content, quote=False)}</{tag.name}>" if tag.content else f"{start}/>"


def _attributes(attributes: Attributes) -> str:
    return "".join(f' {name}="{value}"' for name, value in attributes.items())


def _escape(text: str, quote: bool = True) -> str:
    return escape(_NOT_XML.sub(" ", text), quote)


def _color(color: str | None) -> str:
    if color is None:
        return "none"
    return escape("#" + color[1::2] if color[1::2] == color[2::2] else color)


def _shape(shape: Shape, definitions: dict[tuple[str, str], str]) -> _Tag:
    def link(tag: str, rest: str) -> str:
        return f"url(#{definitions.setdefault((tag, rest), f'{tag[0]}{len(definitions) + 1}')})"

    name, own = element(shape)
    style = {"fill": _color(shape.fill), "stroke": _color(shape.stroke)}
    if shape.gradient:
        style["fill" if shape.fill else "stroke"] = link(*_gradient(shape.gradient))
    if shape.fill:
        style["fill-opacity"] = number(shape.opacity)
        if name == "path":
            style["fill-rule"] = "evenodd" if shape.even_odd else "nonzero"
    if shape.stroke:
        style |= _stroke(shape)
    if shape.clip:
        own["clip-path"] = link("clipPath", f'><path d="{_clip_data(shape.clip)}" clip-rule="evenodd"/>')
    if shape.reads is not None:
        own["aria-label"] = _escape(shape.reads)
    return _Tag(name, own | _blend(shape.blend), style)


def _stroke(shape: Shape) -> Attributes:
    style = {
        "stroke-width": number(max(shape.stroke_width, 0.01)),
        "stroke-opacity": number(shape.stroke_alpha),
        "stroke-linejoin": escape(shape.join),
        "stroke-dasharray": " ".join(number(dash, 3) for dash in shape.dashes) or "none",
    }
    if shape.dashes or not all(subpath.closed for subpath in shape.subpaths):
        style["stroke-linecap"] = escape(shape.cap)
    if shape.join == "miter":
        style["stroke-miterlimit"] = number(shape.miter_limit)
    if shape.dashes:
        style["stroke-dashoffset"] = number(shape.dash_offset)
    return style


def _gradient(gradient: Gradient) -> tuple[str, str]:
    names = ("x1", "y1", "x2", "y2") if gradient.radius is None else ("fx", "fy", "cx", "cy", "r")
    place = dict(
        zip(names, map(number, (*gradient.start, *gradient.end, gradient.radius or 0)), strict=False)
    )
    stops = "".join(
        f'<stop offset="{number(stop.offset, 3)}" stop-color="{_color(stop.color)}"'
        + ("/>" if stop.opacity == 1 else f' stop-opacity="{number(stop.opacity)}"/>')
        for stop in gradient.stops
    )
    tag = "linearGradient" if gradient.radius is None else "radialGradient"
    return tag, f'{_attributes(place)} gradientUnits="userSpaceOnUse">{stops}'


def _blend(mode: str) -> Attributes:
    return {} if mode == "normal" else {"style": f"mix-blend-mode:{escape(mode)}"}


def _text(text: Text) -> _Tag:
    x, y = round(text.origin[0], 1), round(text.origin[1], 1)
    own = {"x": number(x), "y": number(y)}
    if angle := round(text.angle, 2):
        own["transform"] = f"rotate({number(angle)} {number(x)} {number(y)})"
    style = _font(text) | {"fill-opacity": number(text.opacity), "stroke": "none"}
    if not text.runs:
        return _Tag("text", own | _fit(text), style, text.text)
    spans, rise = [], 0.0
    for run in text.runs:
        place = {"x": number(x + run.start, 1)} if run.start else {}
        if round(run.rise, 1) != rise:
            place["dy"], rise = number(rise - round(run.rise, 1)), round(run.rise, 1)
        spans.append(_Tag("tspan", place | _fit(run), _font(run), run.text))
    return _Tag("text", own, style, spans)


def _font(text: Text | Run) -> Attributes:
    return {
        "font-family": FONTS[text.family],
        "font-size": number(text.size),
        "font-weight": "bold" if text.bold else "normal",
        "font-style": "italic" if text.italic else "normal",
        "fill": _color(text.fill),
    }


def _fit(text: Text | Run) -> Attributes:
    """Spacing alone makes up a small difference in width. A lone letter looks bold if it is stretched."""
    width = round(text.width, 1)
    if not width or (len(letters := text.text.strip()) == 1 and (letters.isalnum() or letters.isascii())):
        return {}
    natural = natural_width(text.text, round(text.size, 2), text.family, text.bold, text.italic)
    if text.text.isascii() and abs(width - natural) < 0.06 * natural:
        return {"textLength": number(width)}
    return {"textLength": number(width), "lengthAdjust": "spacingAndGlyphs"}


def _picture(picture: Picture) -> _Tag:
    x0, y0, x1, y1 = (round(edge, 2) for edge in picture.bbox)
    own = {"x": number(x0), "y": number(y0), "width": number(x1 - x0), "height": number(y1 - y0)}
    own |= {"preserveAspectRatio": "none", **_blend(picture.blend)}
    own["href"] = f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"
    return _Tag("image", own, {})
