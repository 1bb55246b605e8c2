"""The pictures that an SVG embeds."""

import base64
import io
import math
from urllib.parse import unquote_to_bytes

from fontTools.misc.transform import Transform
from PIL import Image, ImageChops, ImageDraw

from ...drawing import Box, Picture
from ..clip import Clip
from ..geometry import area, around, flatten, grown, holds, overlap
from .document import BadSvg, Context, Node, href
from .paint import blend_of
from .values import fitting

_MOST_PIXELS = 40_000_000


def embedded(node: Node) -> tuple[str, bytes]:
    """A picture's media type and bytes. Nothing outside the file is ever opened."""
    head, _, body = href(node).partition(",")
    if not head.startswith("data:"):
        raise BadSvg("it links to a picture outside itself: embed the picture")
    data = unquote_to_bytes(body)
    return head, base64.b64decode(data + b"==") if head.endswith(";base64") else data


def picture_of(node: Node, data: bytes, context: Context) -> Picture | None:
    image: Image.Image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP"))
    if image.width * image.height > _MOST_PIXELS:
        raise BadSvg(f"one of its pictures has over {_MOST_PIXELS:,} pixels: scale it down")
    context.document.budget.spend("pixels in its pictures", image.width * image.height)
    x, y, width, height = context.lengths(node, "x", "y", "width", "height")
    port, whole = (x, y, x + (width or image.width), y + (height or image.height)), (0, 0, *image.size)
    matrix = context.matrix.transform(fitting(whole, port, node.get("preserveAspectRatio")))
    box, frame = _box(whole, matrix), overlap(context.clip.box, _box(port, context.matrix))
    if not (frame and (shown := overlap(frame, box)) and context.opacity):
        return None
    upright = matrix.xx > 0 < matrix.yy and not (matrix.xy or matrix.yx)
    plain = holds(grown(shown, 0.02), box) and not context.clip.paths and context.opacity == 1
    if upright and plain and image.format in ("PNG", "JPEG"):
        return Picture(box, data, blend_of(context))
    encoded = io.BytesIO()
    _drawn(image, matrix, shown, context.clip, context.opacity).save(encoded, "png", icc_profile=None)
    return Picture(shown, encoded.getvalue(), blend_of(context))


def _box(box: Box, matrix: Transform) -> Box:
    return around(matrix.transformPoints([(x, y) for x in box[::2] for y in box[1::2]]))


def _drawn(image: Image.Image, matrix: Transform, shown: Box, clip: Clip, opacity: float) -> Image.Image:
    """The part in `shown`, upright, at about its own resolution."""
    density = math.sqrt(image.width * image.height / area(_box((0, 0, *image.size), matrix)))
    wide, high = (max(1, min(round((shown[i + 2] - shown[i]) * density), 8000)) for i in (0, 1))
    grid = fitting(shown, (0, 0, wide, high), "none")
    a, d, b, e, c, f = grid.transform(matrix).inverse()
    image = image.convert("RGBA").transform(
        (wide, high), Image.Transform.AFFINE, (a, b, c, d, e, f), Image.Resampling.BILINEAR
    )
    inside = Image.new("1", image.size)
    for subpath in clip.outline:
        ring = Image.new("1", image.size)
        ImageDraw.Draw(ring).polygon(grid.transformPoints(flatten(subpath)), 1)
        inside = ImageChops.logical_xor(inside, ring)
    image.putalpha(image.getchannel("A").point(lambda level: round(level * opacity)))
    return Image.composite(image, Image.new("RGBA", image.size), inside)
