"""Record what MuPDF would draw as a list of device calls, and draw any of them again.

The calls point into the display list that made them, which must outlive them.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pymupdf import mupdf

from diagrambank_graphs.drawing import Box

RGB = mupdf.FzColorspace(mupdf.FzColorspace.Fixed_RGB)
COLOR_PARAMS = mupdf.fz_color_params()
COLOR_PARAMS.ri = COLOR_PARAMS.bp = 1  # MuPDF's defaults: relative colorimetric, with the black point

_PAINTS = ("fill_path", "stroke_path", "fill_text", "stroke_text", "fill_image_mask")
_COLOR_AT = dict.fromkeys(_PAINTS, -4) | {"begin_mask": -3}
# `ignore_text` is left out: it is the text that a page holds but does not show.
_OTHERS = (
    *("fill_shade", "fill_image", "end_mask", "begin_group", "end_group", "begin_tile", "end_tile"),
    *("clip_path", "clip_stroke_path", "clip_text", "clip_stroke_text", "clip_image_mask", "pop_clip"),
)


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...] = ()
    """As MuPDF's device takes them, but a colour is three numbers in place of a space and a pointer."""

    @property
    def color(self) -> str:
        return "#" + bytes(min(255, max(0, round(255 * value))) for value in self.args[-3]).hex()

    @property
    def alpha(self) -> float:
        return self.args[-2]


POP = Call("pop_clip")


class Recorder(mupdf.FzDevice2):
    """MuPDF swallows what a device raises, so this one only takes notes, and stops after `most`."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self.cookie = mupdf.FzCookie()
        self.most = most
        for name in (*_COLOR_AT, *_OTHERS):
            getattr(self, f"use_virtual_{name}")()


def _noting(name: str) -> Callable[..., int | None]:
    at = _COLOR_AT.get(name)

    def note(self: Recorder, _: Any, *args: Any) -> int | None:
        if at:
            space, color = args[at : at + 2]
            rgb = (
                space
                and color
                and mupdf.ll_fz_convert_color(space, color, RGB.m_internal, None, COLOR_PARAMS)
            )
            args = (*args[:at], rgb[:3] if rgb else (0, 0, 0), *args[at + 2 :])
        self.calls.append(Call(name, args))
        if len(self.calls) > self.most:
            self.cookie.set_abort()
        return 0 if name == "begin_tile" else None

    return note


for _name in (*_COLOR_AT, *_OTHERS):
    setattr(Recorder, _name, _noting(_name))


@dataclass(frozen=True)
class Grid:
    """A box cut into pixels."""

    box: Box
    width: int
    height: int

    @classmethod
    def over(cls, box: Box, per_point: float) -> "Grid":
        x0, y0, x1, y1 = box
        return cls(box, max(1, math.ceil((x1 - x0) * per_point)), max(1, math.ceil((y1 - y0) * per_point)))

    @property
    def scale(self) -> tuple[float, float]:
        x0, y0, x1, y1 = self.box
        return self.width / (x1 - x0), self.height / (y1 - y0)

    def window(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns that a box touches."""
        (sx, sy), (x, y) = self.scale, self.box[:2]
        rows = slice(max(0, int((box[1] - y) * sy)), max(0, int((box[3] - y) * sy) + 1))
        return rows, slice(max(0, int((box[0] - x) * sx)), max(0, int((box[2] - x) * sx) + 1))


def draw(calls: Iterable[Call], grid: Grid, smooth: bool = True) -> np.ndarray:
    """RGBA pixels on a clear ground, with the colours multiplied by alpha."""
    pixmap = mupdf.fz_new_pixmap(RGB, grid.width, grid.height, mupdf.FzSeparations(), 1)
    pixmap.fz_clear_pixmap()
    sx, sy = grid.scale
    level, color = mupdf.fz_graphics_aa_level(), mupdf.new_floats(3)
    mupdf.fz_set_graphics_aa_level(level if smooth else 0)
    try:
        matrix = mupdf.FzMatrix(sx, 0, 0, sy, -grid.box[0] * sx, -grid.box[1] * sy)
        device = mupdf.fz_new_draw_device(matrix, pixmap)
        for call in calls:
            _replay(call, device.m_internal, color)
        device.fz_close_device()
    finally:
        mupdf.fz_set_graphics_aa_level(level)
        mupdf.delete_floats(color)
    return np.array(mupdf.fz_pixmap_samples_memoryview(pixmap), np.uint8).reshape(grid.height, grid.width, 4)


def _replay(call: Call, device: Any, color: Any) -> None:
    name, args = call
    if name == "fill_text":  # PyMuPDF wraps this one to take numbers
        return mupdf.ll_fz_fill_text(device, *args[:2], RGB.m_internal, *args[2:])
    if at := _COLOR_AT.get(name):
        for channel, value in enumerate(args[at + 1]):
            mupdf.floats_setitem(color, channel, value)
        args = (*args[: at + 1], RGB.m_internal, color, *args[at + 2 :])
    if name == "begin_tile":
        args = args[:5]  # without its id, under which MuPDF would keep the pixels
    getattr(mupdf, "ll_fz_end_mask_tr" if name == "end_mask" else f"ll_fz_{name}")(device, *args)
    return None


def matrix(a: float, b: float, c: float, d: float, e: float, f: float) -> Any:
    return mupdf.ll_fz_make_matrix(a, b, c, d, e, f)


def edges(rect: Any) -> Box:
    return rect.x0, rect.y0, rect.x1, rect.y1


IDENTITY = matrix(1, 0, 0, 1, 0, 0)
_SQUARE = mupdf.fz_new_path()
_SQUARE.fz_rectto(0, 0, 1, 1)


def fill_box(box: Box, color: tuple[float, float, float] = (0, 0, 0)) -> Call:
    x0, y0, x1, y1 = box
    return Call(
        "fill_path", (_SQUARE.m_internal, 0, matrix(x1 - x0, 0, 0, y1 - y0, x0, y0), color, 1, COLOR_PARAMS)
    )
