"""Reading pictures as people save them, and writing them for browsers and models."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageOps

from diagrambank_common.errors import UserError
from diagrambank_common.images import on_white

THUMBNAIL_SIDE = 560
_FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"]

Source = str | Path | bytes | Image.Image


def open_picture(source: Source) -> Image.Image:
    """Upright RGB, with white behind whatever was transparent."""
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            file = io.BytesIO(source) if isinstance(source, bytes) else source
            opened = file if isinstance(file, Image.Image) else Image.open(file, formats=_FORMATS)
            picture = ImageOps.exif_transpose(opened)
    except FileNotFoundError:
        raise UserError(f"there is no file {_name(source)}: check the picture's path") from None
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise UserError(
            f"{_name(source)} has over {Image.MAX_IMAGE_PIXELS:,} pixels: scale it down"
        ) from None
    except (OSError, ValueError, SyntaxError):
        raise UserError(f"{_name(source)} cannot be read as an image: save it as PNG, JPEG or WebP") from None
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda level: level / 257)
    return on_white(picture)


def _name(source: Source) -> str:
    return str(source) if isinstance(source, str | Path) else "the picture"


def encoded(picture: Image.Image, format: str, side: int | None = None) -> bytes:
    """As PNG, JPEG or WEBP, shrunk to fit a square if `side` is given."""
    if side:
        picture = picture.copy()
        picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    options = {"PNG": {"compress_level": 3}, "JPEG": {"quality": 92, "subsampling": 0}, "WEBP": {"method": 2}}
    picture.save(out := io.BytesIO(), format, **options[format])
    return out.getvalue()


def thumbnail(picture: Image.Image) -> bytes:
    return encoded(picture, "WEBP", THUMBNAIL_SIDE)
