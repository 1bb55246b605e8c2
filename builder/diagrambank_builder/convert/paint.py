"""Paint a drawing as a PDF page or as pixels.

MuPDF's own SVG reader drops clips, dashes and gradients, so the drawing goes straight to its devices.
They carry their fonts with them, which makes the result the same on every machine.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import pymupdf
from PIL import Image
from pymupdf import mupdf

from diagrambank_graphs.drawing import Box, Drawing, Family, Gradient, Picture, Point, Shape, Subpath, Text
from diagrambank_graphs.formats.canvas.labels import runs_of
from diagrambank_graphs.formats.text import one_line

# Plain, bold, italic, and both.
FONTS: dict[Family, tuple[str, ...]] = {
    "sans-serif": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "serif": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "monospace": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
}
CAPS = {"butt": mupdf.FZ_LINECAP_BUTT, "round": mupdf.FZ_LINECAP_ROUND, "square": mupdf.FZ_LINECAP_SQUARE}
JOINS = {"miter": mupdf.FZ_LINEJOIN_MITER, "round": mupdf.FZ_LINEJOIN_ROUND, "bevel": mupdf.FZ_LINEJOIN_BEVEL}
# The PDF device takes no shading, so a gradient is a small picture inside its outline.
GRADIENT_SIDE = 256  # pixels
RGB = mupdf.fz_device_rgb()
COLOURING = mupdf.FzColorParams(mupdf.fz_default_color_params)
EVERYWHERE = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)


def as_pdf(drawing: Drawing) -> pymupdf.Document:
    writer = pymupdf.DocumentWriter(file := io.BytesIO())
    _paint(drawing, writer.begin_page(pymupdf.Rect(0, 0, drawing.width, drawing.height)).this)
    writer.end_page()
    writer.close()
    return pymupdf.open("pdf", file.getvalue())


def as_pixels(drawing: Drawing, width: int, height: int, corner: Point = (0, 0)) -> Image.Image:
    """`corner` is the point of the drawing that comes at the top left."""
    # PyMuPDF would give it separations, and MuPDF would then take every colour through CMYK.
    pixmap = pymupdf.Pixmap("raw", mupdf.fz_new_pixmap(RGB, width, height, mupdf.FzSeparations(), 0))
    pixmap.clear_with(255)
    zoom = mupdf.fz_scale(width / drawing.width, height / drawing.height)
    device = mupdf.fz_new_draw_device(mupdf.fz_pre_translate(zoom, -corner[0], -corner[1]), pixmap.this)
    _paint(drawing, device)
    mupdf.fz_close_device(device)
    return pixmap.pil_image()


def _paint(drawing: Drawing, device: mupdf.FzDevice) -> None:
    for element in drawing.elements:
        if isinstance(element, Text):
            _text(device, element)
            continue
        if blend := mupdf.fz_lookup_blendmode(element.blend.title().replace("-", "")):
            page = mupdf.FzRect(0, 0, drawing.width, drawing.height)
            mupdf.fz_begin_group(device, page, mupdf.FzColorspace(), 1, 0, blend, 1)
        if isinstance(element, Picture):
            _picture(device, element.data, element.bbox)
        else:
            _shape(device, element)
        if blend:
            mupdf.fz_end_group(device)


def _shape(device: mupdf.FzDevice, shape: Shape) -> None:
    path, same = _path(shape.subpaths), mupdf.FzMatrix()
    if shape.clip:
        mupdf.fz_clip_path(device, _path(shape.clip), 1, same, EVERYWHERE)
    if shape.fill and shape.gradient:
        mupdf.fz_clip_path(device, path, shape.even_odd, same, EVERYWHERE)
        _picture(device, _shaded(shape.gradient, shape.bbox, shape.opacity), shape.bbox)
        mupdf.fz_pop_clip(device)
    elif shape.fill:
        with _ink(shape.fill, shape.opacity) as ink:
            mupdf.fz_fill_path(device, path, shape.even_odd, same, *ink)
    if shape.stroke:
        with _ink(shape.stroke, shape.stroke_alpha) as ink:
            mupdf.fz_stroke_path(device, path, _pen(shape), same, *ink)
    if shape.clip:
        mupdf.fz_pop_clip(device)


def _path(subpaths: Iterable[Subpath]) -> mupdf.FzPath:
    path = mupdf.fz_new_path()
    for subpath in subpaths:
        mupdf.fz_moveto(path, *subpath.start)
        for segment in subpath.segments:
            draw = mupdf.fz_lineto if len(segment) == 1 else mupdf.fz_curveto
            draw(path, *(value for point in segment for value in point))
        if subpath.closed:
            mupdf.fz_closepath(path)
    return path


def _pen(shape: Shape) -> mupdf.FzStrokeState:
    pen = mupdf.fz_new_stroke_state_with_dash_len(len(shape.dashes))
    state = pen.m_internal
    state.linewidth, state.miterlimit = shape.stroke_width, shape.miter_limit
    state.linejoin = JOINS[shape.join]
    state.start_cap = state.dash_cap = state.end_cap = CAPS[shape.cap]
    state.dash_len, state.dash_phase = len(shape.dashes), shape.dash_offset
    for place, dash in enumerate(shape.dashes):
        mupdf.floats_setitem(state.dash_list, place, dash)
    return pen


def _channels(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour[1:])]


@contextmanager
def _ink(colour: str, opacity: float) -> Iterator[tuple[object, ...]]:
    """The last arguments of a call that paints a path, whose colour has to be a C array."""
    array = mupdf.new_floats(3)
    try:
        for place, channel in enumerate(_channels(colour)):
            mupdf.floats_setitem(array, place, channel)
        yield RGB, array, opacity, COLOURING
    finally:
        mupdf.delete_floats(array)


def _text(device: mupdf.FzDevice, text: Text) -> None:
    place = mupdf.fz_concat(mupdf.fz_rotate(text.angle), mupdf.fz_translate(*text.origin))
    for run in runs_of(text):
        font = _font(FONTS[run.family][run.bold + 2 * run.italic])
        plainly = one_line(run.text), 0, 0, mupdf.FZ_BIDI_LTR, mupdf.FZ_LANG_UNSET
        ems = mupdf.fz_measure_string(font, mupdf.FzMatrix(), *plainly).e
        fitted = mupdf.FzMatrix(run.width / ems if ems else run.size, 0, 0, -run.size, run.start, -run.rise)
        mupdf.fz_show_string(glyphs := mupdf.fz_new_text(), font, fitted, *plainly)
        mupdf.fz_fill_text(device, glyphs, place, RGB, _channels(run.fill), text.opacity, COLOURING)


@cache
def _font(name: str) -> mupdf.FzFont:
    return pymupdf.Font(name).this


def _picture(device: mupdf.FzDevice, data: bytes, box: Box) -> None:
    image = mupdf.fz_new_image_from_buffer(mupdf.fz_new_buffer_from_copied_data(data))
    place = mupdf.FzMatrix(box[2] - box[0], 0, 0, box[3] - box[1], box[0], box[1])
    mupdf.fz_fill_image(device, image, place, 1, COLOURING)


def _shaded(gradient: Gradient, box: Box, opacity: float) -> bytes:
    """The gradient over a box, as a PNG."""
    xs, ys = np.linspace(box[0], box[2], GRADIENT_SIDE), np.linspace(box[1], box[3], GRADIENT_SIDE)
    points, start, end = xs + 1j * ys[:, None], complex(*gradient.start), complex(*gradient.end)
    is_linear = gradient.radius is None
    shares = (
        ((points - start) / (end - start or 1)).real
        if is_linear
        else abs(points - end) / (gradient.radius or 1)
    )
    offsets = [stop.offset for stop in gradient.stops]
    colours = [(*bytes.fromhex(stop.color[1:]), 255 * stop.opacity * opacity) for stop in gradient.stops]
    channels = [np.interp(shares, offsets, channel) for channel in zip(*colours, strict=True)]
    Image.fromarray(np.dstack(channels).round().astype(np.uint8)).save(png := io.BytesIO(), "PNG")
    return png.getvalue()
