"""Clip paths, and masks as the clips that come nearest to them."""

from collections.abc import Iterator
from dataclasses import replace

from ...drawing import Outline
from ..geometry import bounds, rectangle
from .document import Context, Node, Style, href, tag
from .outlines import SHAPES, moved, outline_of
from .values import color


def clipped(context: Context, outline: Outline) -> Context:
    """`outline` is the element's own, if it is a shape."""
    for link in ("clip-path", "mask"):
        if (node := context.document.linked(context.style.get(link))) is None:
            continue
        inner = replace(context, style={}).inside(node)
        if "objectBoundingBox" in (node.get("clipPathUnits"), node.get("maskContentUnits")):
            if not outline:
                continue
            x0, y0, x1, y1 = bounds(outline)
            inner = replace(inner, matrix=inner.matrix.translate(x0, y0).scale(x1 - x0, y1 - y0))
        parts, clip = list(_parts(node, inner)), context.clip
        by_light = link == "mask" and inner.style.get("mask-type") != "alpha"
        holes = [part for part, style in parts if by_light and _is_dark(style)]
        if windows := [part for part, style in parts if not (by_light and _is_dark(style))]:
            even_odd = len(parts) == 1 and parts[0][1].get("clip-rule") == "evenodd"
            clip = clip.narrowed(tuple(subpath for part in windows for subpath in part), even_odd)
            for hole in holes:
                clip = clip.narrowed(rectangle(clip.box) + hole, True)
        context = replace(context, clip=clip)
    return context


def _is_dark(style: Style) -> bool:
    shade = color(style.get("fill", "black"))
    return bool(shade and max(bytes.fromhex(shade[0][1:])) < 64)


def _parts(nodes: Node, context: Context) -> Iterator[tuple[Outline, Style]]:
    for node in nodes:
        inner = context.inside(node)
        if tag(node) in SHAPES:
            yield moved(outline_of(node, inner), inner.matrix), inner.style
        elif tag(node) == "use" and (target := context.document.linked(href(node))) is not None:
            shifted = inner.matrix.translate(*inner.lengths(node, "x", "y"))
            yield from _parts([target], replace(inner, matrix=shifted))
        elif tag(node) == "g":
            yield from _parts(node, inner)
