"""What a picture covers: nothing if it is a shadow, and less than its box if it is cut out."""

import io
from math import ceil

import numpy as np
import shapely
from PIL import Image

from diagrambank_graphs.drawing import Picture
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.paths import Path

SIDE = 96  # of the copy that is looked at, in pixels
MOST_PIXELS = 1_000_000  # a larger picture is no shadow or arrow, and is slow to decode


def footprint(place: int, picture: Picture) -> Path | None:
    """Its outline if it is one solid patch, or else the box of what shows. None for a shadow."""
    left, top, right, bottom = picture.bbox
    image = Image.open(io.BytesIO(picture.data))
    if image.has_transparency_data and image.width * image.height <= MOST_PIXELS:
        alpha = image.convert("RGBA").getchannel("A")
        shrink = max(max(image.size) / SIDE, 1)
        alpha = alpha.resize([ceil(side / shrink) for side in image.size], Image.Resampling.BOX)
        solid = np.asarray(alpha) > 100
        if np.asarray(alpha).max() < 170:
            return None
        rows, steps = np.nonzero(np.diff(solid, axis=1, prepend=False, append=False))
        across, down = (right - left) / alpha.width, (bottom - top) / alpha.height
        xs, ys = left + steps * across, top + rows[::2] * down
        if not solid.all() and len(ys) < 2 * alpha.height:
            patch = shapely.union_all(shapely.box(xs[::2], ys, xs[1::2], top + (rows[::2] + 1) * down))
            if isinstance(patch, shapely.Polygon):
                outline = geometry.points_of(patch.exterior.simplify(1.2 * max(across, down)))[:-1]
                if len(outline) > 2:
                    return Path(outline, True, [place])
        left, top, right, bottom = float(xs.min()), float(ys[0]), float(xs.max()), float(ys[-1] + down)
    return Path(
        [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)],
        True,
        [place],
    )


def is_formula(picture: Picture, em: float) -> bool:
    """Whether it is a line of type: small, of one colour, and mostly clear."""
    width, height = geometry.sides(picture.bbox)
    if not 0.3 * em < height < (2 if width > 1.3 * height else 1.2) * em or width < 0.3 * em:
        return False
    image = Image.open(io.BytesIO(picture.data))
    if not image.has_transparency_data or image.width * image.height > MOST_PIXELS:
        return False
    pixels = np.asarray(image.convert("RGBA"))
    inked = pixels[..., 3] > 128
    strokes = np.count_nonzero(np.diff(inked, axis=1, prepend=False)) / 2 / image.height
    is_sparse = 0.05 < inked.mean() < 0.4 and strokes > 0.9 * width / height
    return bool(is_sparse and np.ptp(pixels[inked][:, :3], axis=0).max() < 60)
