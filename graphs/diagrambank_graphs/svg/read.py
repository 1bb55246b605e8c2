"""Read an SVG, ours or anyone's, as a drawing. It opens no other file and runs nothing."""

import math
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image
from shapely.errors import ShapelyError

from ..drawing import Box, Drawing, Element, Outline
from .clip import Clip
from .geometry import grown, rectangle
from .parsing.clips import clipped
from .parsing.document import BadSvg, Budget, Context, Document, Node, href, tag
from .parsing.labels import label_of
from .parsing.outlines import SHAPES, moved, outline_of, vertices
from .parsing.paint import shape_of
from .parsing.pictures import embedded, picture_of
from .parsing.text import lines_of
from .parsing.values import fitting, length, view_box
from .write import PIXELS_PER_POINT

__all__ = ["BadSvg", "from_svg"]

MAX_SIDE = 100_000  # in points
_FAULTS = (
    ValueError,
    ArithmeticError,
    LookupError,
    OSError,
    RecursionError,
    ShapelyError,
    Image.DecompressionBombError,
)


def from_svg(text: str) -> Drawing:
    """Raises `BadSvg`."""
    try:
        return _read(Document(text.removeprefix("\ufeff").encode(errors="replace"), Budget(), "utf-8"))
    except BadSvg:
        raise
    except _FAULTS as error:
        raise BadSvg(f"a part of it cannot be read ({str(error)[:80]}): export it again") from error


def _read(document: Document) -> Drawing:
    root = document.root
    view = _view(root)
    width, height = (side / PIXELS_PER_POINT for side in _size(root, view))
    if abs(width - view[2]) < 0.4 and view[:2] == (0, 0):  # in points already, as ours are
        width, height = view[2:]
    if not (0 < width < MAX_SIDE and 0 < height < MAX_SIDE):
        raise BadSvg(f"its width and height must be between 0 and {MAX_SIDE:,} points: change them")
    frame = 0, 0, width, height
    matrix = fitting(view, frame, root.get("preserveAspectRatio"))
    context = Context(document, matrix, Clip(frame), (view[2] - view[0], view[3] - view[1]), {})
    elements = tuple(_children(root, context.inside(root)))
    if not all(math.isfinite(sum(element.bbox)) for element in elements):
        raise BadSvg("it has a number too large to draw: export it again")
    return Drawing(width, height, elements)


def _view(root: Node) -> Box:
    sides = length(root.get("width")) or 300, length(root.get("height")) or 150
    return view_box(root.get("viewBox")) or (0, 0, *sides)


def _size(root: Node, view: Box) -> tuple[float, float]:
    """In pixels."""
    width, height = length(root.get("width")), length(root.get("height"))
    ratio = (view[2] - view[0]) / (view[3] - view[1])
    width = width or height * ratio or view[2] - view[0]
    return width, height or width / ratio


def _children(node: Node, context: Context) -> Iterator[Element]:
    for child in node:
        yield from _element(child, context)


def _element(node: Node, outer: Context) -> Iterator[Element]:
    name, context = tag(node), outer.inside(node)
    if context.style.get("display") == "none" or not context.opacity:
        return
    outline = outline_of(node, context) if name in SHAPES else ()
    context = clipped(context, outline)
    if name in ("g", "a"):
        yield from _children(node, context)
    elif name == "switch":
        choices = [child for child in node if child.get("systemLanguage", "en").startswith("en")]
        yield from _element(choices[0], context) if choices else ()
    elif name == "svg":
        yield from _viewport(node, node, context)
    elif name == "use":
        yield from _use(node, context)
    elif name in ("text", "foreignObject"):
        lines = lines_of(node, context) if name == "text" else label_of(node, context)
        yield from (line for line in lines if context.clip.share(grown(line.bbox, 0.01)) > 0.3)
    elif context.style.get("visibility", "visible") != "visible":
        return
    elif name == "image" and href(node):
        yield from _image(node, context)
    elif outline:
        if (shape := shape_of(node, outline, context)) and (shape := context.clip.cut(shape)):
            yield shape
        if name not in ("rect", "circle", "ellipse") and any(
            key.startswith("marker") for key in context.style
        ):
            yield from _markers(outline, context)


def _use(node: Node, context: Context) -> Iterator[Element]:
    if href(node) and not href(node).startswith("#"):
        raise BadSvg("it uses a part of another file: embed that part")
    if (target := context.document.linked(href(node))) is None:
        return
    if tag(target) in ("symbol", "svg"):
        yield from _viewport(target, node, context.inside(target))
    else:
        yield from _element(
            target, replace(context, matrix=context.matrix.translate(*context.lengths(node, "x", "y")))
        )


def _image(node: Node, context: Context) -> Iterator[Element]:
    kind, data = embedded(node)
    if "svg" in kind:
        document = Document(data, context.document.budget)
        document.root.set(
            "viewBox", document.root.get("viewBox") or "0 0 {2} {3}".format(*_view(document.root))
        )
        yield from _viewport(
            document.root, node, replace(context, document=document, style={}).inside(document.root)
        )
    elif picture := picture_of(node, data, context):
        yield picture


def _viewport(node: Node, place: Node, context: Context) -> Iterator[Element]:
    """The children of `node`, in the box that `place` gives."""
    x, y, width, height = context.lengths(place, "x", "y", "width", "height")
    own = context.lengths(node, "width", "height")
    width, height = width or own[0] or context.viewport[0], height or own[1] or context.viewport[1]
    view = view_box(node.get("viewBox")) or (0, 0, width, height)
    yield from _within(node, view, (x, y, x + width, y + height), context)


def _within(node: Node, view: Box, port: Box, context: Context) -> Iterator[Element]:
    clip = context.clip
    if context.style.get("overflow") not in ("visible", "auto"):
        clip = clip.narrowed(moved(rectangle(port), context.matrix), False)
    matrix = context.matrix.transform(fitting(view, port, node.get("preserveAspectRatio")))
    yield from _children(
        node, replace(context, matrix=matrix, clip=clip, viewport=(view[2] - view[0], view[3] - view[1]))
    )


def _markers(outline: Outline, context: Context) -> Iterator[Element]:
    style, document = context.style, context.document
    for kind, place, angle in vertices(outline):
        if (marker := document.linked(style.get(f"marker-{kind}"))) is None:
            continue
        orient = marker.get("orient", "0")
        if not orient.startswith("auto"):
            angle = math.radians(length(orient))
        elif kind == "start" and orient == "auto-start-reverse":
            angle += math.pi
        scale = 1 if marker.get("markerUnits") == "userSpaceOnUse" else length(style.get("stroke-width"), 1)
        port = 0, 0, length(marker.get("markerWidth"), 3) or 3, length(marker.get("markerHeight"), 3) or 3
        view = view_box(marker.get("viewBox")) or port
        x, y = fitting(view, port, marker.get("preserveAspectRatio")).transformPoint(
            context.lengths(marker, "refX", "refY")
        )
        matrix = context.matrix.translate(*place).rotate(angle).scale(scale).translate(-x, -y)
        paints = {f"fill-context-{part}": style.get(part, "none") for part in ("fill", "stroke")}
        yield from _within(
            marker, view, port, replace(context, matrix=matrix, style=document.inherited(marker) | paints)
        )
