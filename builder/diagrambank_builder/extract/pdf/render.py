"""Draw a figure, and encode it without loss."""

import io
import math

import pymupdf
from PIL import Image

from diagrambank_builder.extract.model import BBox
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import Page
from diagrambank_common.images import MAX_WEBP_SIDE


def pixels(bbox: BBox, dpi: int) -> int:
    x0, y0, x1, y1 = bbox
    return math.ceil((x1 - x0) * dpi / 72) * math.ceil((y1 - y0) * dpi / 72)


def draw(page: Page, bbox: BBox, dpi: int) -> Image.Image:
    """The upright crop of `bbox`, on white and without annotations."""
    # MuPDF reuses a picture that it has decoded at another scale, so pixels would depend on earlier crops.
    pymupdf.TOOLS.store_shrink(100)
    pymupdf.TOOLS.reset_mupdf_warnings()
    box = page.upright(bbox)
    clip = pymupdf.Rect(box.x0, box.y0, box.x1, box.y1)
    pixmap = page.drawing.get_pixmap(matrix=pymupdf.Matrix(dpi / 72, dpi / 72), clip=clip, alpha=False)
    if not (pixmap.w and pixmap.h):
        raise ValueError("it lies outside the area that MuPDF can draw")
    return Image.frombytes("RGB", (pixmap.w, pixmap.h), pixmap.samples_mv)


def is_blank(crop: Image.Image) -> bool:
    """Whether the crop that was just drawn is white, or the black that MuPDF pads a damaged picture with."""
    damaged = "truncated image" in pymupdf.TOOLS.mupdf_warnings()
    colours = crop.getcolors(2)
    return colours is not None and (damaged or [colour for _, colour in colours] == [(255, 255, 255)])


def shows_ink(crop: Image.Image, box: Box, line: Box) -> bool:
    """Whether anything is to be seen where a line stands, in the crop of `box`."""
    scale, margin = crop.width / box.width, line.height / 4
    left, top = max(line.x0 - box.x0, 0) * scale, max(line.y0 + margin - box.y0, 0) * scale
    right, bottom = (min(line.x1, box.x1) - box.x0) * scale, (min(line.y1, box.y1) - box.y0) * scale
    return right > left and bottom > top and not crop.crop((left, top, right, bottom)).getcolors(1)


def has_stunted_picture(page: Page) -> bool:
    """Whether a picture has so few bytes that it may be damaged, and costs nothing to draw."""
    images = page.document.get_page_images(page.number - 1)
    lengths = (page.document.xref_get_key(xref, "Length") for xref, *_ in images)
    return len(images) < 9 and any(kind == "int" and int(length) < 2000 for kind, length in lengths)


def image_format(image: Image.Image) -> str:
    """Also the file's suffix. PNG serves for the rare crop that WebP cannot hold."""
    return "webp" if max(image.size) <= MAX_WEBP_SIDE else "png"


def encode(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, image_format(image), lossless=True, method=0, quality=0)
    return encoded.getvalue()
