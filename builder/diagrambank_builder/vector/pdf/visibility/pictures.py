"""Draw a picture anew from the pixels that show, so that nothing else of its file comes along."""

import io
import math

from PIL import Image

from diagrambank_graphs.drawing import Box, Picture
from diagrambank_graphs.svg.geometry import area, overlap

from ...model import Limits
from ..calls import Grid, draw
from ..marks import FAINT, RasterMark
from .covers import Covers

_DRAWN_DPI = 300  # for paint with no pixels of its own: patterns, shadings and masked shapes
_COARSE_DPI = 100  # an SVG viewer would blur the squares of a picture coarser than this


def picture(
    number: int, mark: RasterMark, covers: list[Covers], limits: Limits, covering: bool
) -> Picture | None:
    """What shows of a mark. If it is `covering`, its opaque part is added to the last of `covers`."""
    shown = overlap(mark.box, mark.state.clip.box)
    if not shown or area(shown) < 1e-4 or any(cover.share(number, shown) == 1 for cover in covers):
        return None
    grid = _grid(mark, shown, limits)
    pixels = draw(mark.state.around(mark.calls), grid)
    image = Image.frombuffer("RGBA", (grid.width, grid.height), pixels)
    alpha = image.getchannel("A")
    opaque = alpha.getextrema()[0] == 255
    if not opaque:
        image = Image.frombytes("RGBa", image.size, pixels).convert("RGBA")
        image.paste(0, mask=alpha.point(lambda level: 255 * (level < 255 * FAINT / 2)))
    hidden = [covered for cover in covers if (covered := cover.over(number, grid))]
    if covering:
        covers[-1].add(number, grid.box, alpha)
    opaque = opaque and mark.state.opacity == 1
    image = image.convert("RGB") if opaque else image
    for covered in hidden:
        image.paste("white" if opaque else 0, mask=covered)
    box = grid.box
    if not opaque:
        image.putalpha(image.getchannel("A").point(lambda level: round(level * mark.state.opacity)))
        if not (ink := image.getbbox()):
            return None
        (sx, sy), (x, y) = grid.scale, box[:2]
        image, box = image.crop(ink), (x + ink[0] / sx, y + ink[1] / sy, x + ink[2] / sx, y + ink[3] / sy)
    encoded = io.BytesIO()
    if opaque and mark.lossy:
        image.save(encoded, "jpeg", quality=92, subsampling=0)
    else:
        image.save(encoded, "png", compress_level=3)
    return Picture(box, encoded.getvalue(), mark.state.blend)


def _grid(mark: RasterMark, shown: Box, limits: Limits) -> Grid:
    """Over `shown`, at the picture's own resolution or the cap."""
    width, height = shown[2] - shown[0], shown[3] - shown[1]
    sx, sy = mark.density or (_DRAWN_DPI / 72, _DRAWN_DPI / 72)
    sx, sy = (min(_sharp(scale), limits.picture_dpi / 72) for scale in (sx, sy))
    shrink = min(1, math.sqrt(limits.picture_pixels / (width * sx * height * sy)))
    return Grid(shown, max(1, round(width * sx * shrink)), max(1, round(height * sy * shrink)))


def _sharp(per_point: float) -> float:
    return (
        per_point * math.ceil(2 * _COARSE_DPI / 72 / per_point) if per_point < _COARSE_DPI / 72 else per_point
    )
