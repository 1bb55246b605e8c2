"""A PDF's images as marks."""

import math
from dataclasses import replace

from pymupdf import mupdf

from diagrambank_graphs.svg.clip import Clip
from diagrambank_graphs.svg.geometry import grown, overlap, union

from .calls import Call, edges
from .marks import Mark, RasterMark, State


def image_mark(state: State, call: Call) -> RasterMark | None:
    image, ctm = call.args[:2]
    box = edges(mupdf.ll_fz_transform_rect(mupdf.ll_fz_make_rect(0, 0, 1, 1), ctm))
    if not (math.isfinite(sum(box)) and (shown := overlap(box, state.clip.box))):
        return None
    mask = image.mask or image
    across = max(image.w, mask.w) / math.hypot(ctm.a, ctm.b)
    down = max(image.h, mask.h) / math.hypot(ctm.c, ctm.d)
    if abs(ctm.b) + abs(ctm.c) > 0.01:
        across, down = (down, across) if abs(ctm.a) + abs(ctm.d) < 0.01 else (max(across, down),) * 2
    lossy = mupdf.ll_fz_compressed_image_type(image) in (mupdf.FZ_IMAGE_JPEG, mupdf.FZ_IMAGE_JPX)
    return RasterMark(state, [call], shown, (across, down), lossy)


def absorbed(strip: RasterMark, last: Mark) -> bool:
    """Join a strip to the picture before it: printer drivers cut pictures up, and seams would show."""
    if not (isinstance(last, RasterMark) and last.density and strip.density):
        return False
    x0, y0, x1, y1 = strip.box
    thin = y1 - y0 < 2 or y1 - y0 < (x1 - x0) / 8
    abuts = (
        overlap(grown(strip.box, 0.3), last.box) and min(abs(y0 - last.box[3]), abs(y1 - last.box[1])) < 0.3
    )
    alike = last.state.groups == strip.state.groups and last.state.opacity == strip.state.opacity
    if not (thin and abuts and alike and math.isclose(last.density[0], strip.density[0], rel_tol=0.2)):
        return False
    if last.state.clips or last.state.masks:
        last.calls = last.state.around(last.calls)
    last.calls += strip.state.around(strip.calls)
    last.box = union(last.box, strip.box)
    last.state = replace(last.state, clip=Clip(last.box), clips=(), masks=())
    return True
