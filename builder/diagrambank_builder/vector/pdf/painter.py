"""Follow the calls as a renderer would, and list their marks."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pymupdf import mupdf

from diagrambank_graphs.drawing import Box, Shape
from diagrambank_graphs.svg.clip import Clip
from diagrambank_graphs.svg.geometry import bounds, grown, overlap, rectangle

from ..model import Budget
from .calls import Call, edges, fill_box
from .fonts import Font
from .gradients import fit_gradient, mean_color
from .images import absorbed, image_mark
from .marks import GlyphMark, Mark, Mask, PathMark, RasterMark, State
from .paths import Walker, closed
from .spelling import Key

_BLENDS = (
    *("normal", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn"),
    *("hard-light", "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity"),
)


class Painter:
    def __init__(self, frame: Box, budget: Budget) -> None:
        self.walker = Walker(budget)
        self._budget = budget
        self._states = [State(Clip(frame))]
        self._marks: list[Mark] = []
        self._fonts: dict[int, Font] = {}
        self._groups = 0

    def paint(self, calls: list[Call]) -> list[Mark]:
        rest = iter(calls)
        for call in rest:
            self._budget.spend(paths=call.name.startswith(("fill", "stroke")))
            state = self._states[-1]
            if call.name in ("pop_clip", "end_group"):
                del self._states[max(1, len(self._states) - 1) :]
            elif call.name.startswith(("clip", "begin_mask", "begin_group")):
                self._states.append(self._entered(state, call, rest))
            elif call.name == "begin_tile":
                self._marks.append(RasterMark(state, _through("end_tile", call, rest), state.clip.box))
            elif call.name.endswith("_path"):
                self._path(state, call)
            elif call.name.endswith("_text"):
                self._text(state, call, call.color, call.alpha)
            elif call.name == "fill_shade":
                self._shade(state, call)
            elif call.name.startswith("fill_image"):
                self._image(state, call)
        for font in self._fonts.values():
            font.judge()
        return self._marks

    def _entered(self, state: State, call: Call, rest: Iterator[Call]) -> State:
        if call.name == "clip_path":
            path, even_odd, ctm, _ = call.args
            clip = state.clip.narrowed(closed(self.walker.outline(path, ctm)), bool(even_odd))
            return state if clip == state.clip else replace(state, clip=clip, clips=(*state.clips, call))
        if call.name == "begin_group":
            mode, alpha = call.args[-2:]
            if mode == 0 and alpha > 0.995:
                return state
            self._groups += 1
            blend = _BLENDS[mode % 16] if mode else state.blend
            faded = replace(state, opacity=state.opacity * alpha, fade=state.fade * alpha)
            return replace(faded, blend=blend, groups=(*state.groups, self._groups))
        calls = _through("end_mask", call, rest) if call.name == "begin_mask" else [call]
        clip = state.clip.narrowed(rectangle(edges(call.args[0 if len(calls) > 1 else -1])), False)
        return replace(state, clip=clip, masks=(*state.masks, Mask(calls, clip.box)))

    def _path(self, state: State, call: Call) -> None:
        if shape := self.walker.shape(call, call.color, call.alpha):
            box = grown(shape.bbox, shape.stroke_width if shape.stroke else 0.001)
            if plain := state.unmasked(box):
                self._marks.append(PathMark(plain, shape, call if call.alpha > 0.98 else None))
            else:
                self._marks.append(RasterMark(state, [call], box))

    def _text(self, state: State, call: Call, color: str, alpha: float) -> None:
        stroked = "stroke" in call.name
        ctm, span = call.args[1 + stroked], call.args[0].head
        ca, cb, cc, cd, ce, cf = ctm.a, ctm.b, ctm.c, ctm.d, ctm.e, ctm.f
        while span:
            self._budget.spend(paths=span.len)
            font = self._fonts.setdefault(int(span.font.this), Font(span.font))
            trm = mupdf.ll_fz_concat(span.trm, ctm)
            a, b, c, d = trm.a, trm.b, trm.c, trm.d
            for x, y, code, key in _glyphs(span):
                font.use(key, code)
                place = a, b, c, d, ca * x + cc * y + ce, cb * x + cd * y + cf
                if math.isfinite(sum(place)):
                    self._marks.append(GlyphMark(state, font, key, place, color, alpha, stroked))
            span = span.next

    def _shade(self, state: State, call: Call) -> None:
        if not (box := overlap(state.clip.box, edges(mupdf.ll_fz_bound_shade(*call.args[:2])))):
            return None
        # A stroke or text with a gradient is that gradient, clipped to it.
        pen = state.masks[-1].calls[0] if state.masks else call
        inked = pen.name in ("clip_stroke_path", "clip_text", "clip_stroke_text")
        plain = replace(state, masks=state.masks[:-1]) if inked else state
        if pen.name.endswith("_text"):
            return self._text(plain, pen, mean_color([call], box), call.alpha)
        if not (gradient := fit_gradient(plain.around([call], clipped=False), box)):
            return self._marks.append(RasterMark(state, [call], box))
        if inked:
            shape, state = self.walker.shape(pen, gradient.mean, 1), replace(self._states[-2], masks=())
        else:
            shape, state = (
                Shape(rectangle(box), bounds(rectangle(box)), gradient.mean),
                replace(state, masks=()),
            )
        if shape:
            opaque = not inked and all(stop.opacity == 1 for stop in gradient.stops)
            if len({(stop.color, stop.opacity) for stop in gradient.stops}) > 1:
                shape = replace(shape, gradient=gradient)
            else:
                shape = replace(shape, opacity=gradient.stops[0].opacity)
            self._marks.append(PathMark(state, shape, fill_box(box) if opaque else None))
        return None

    def _image(self, state: State, call: Call) -> None:
        if (mark := image_mark(state, call)) and not (self._marks and absorbed(mark, self._marks[-1])):
            self._marks.append(mark)


def _through(end: str, first: Call, rest: Iterator[Call]) -> list[Call]:
    """The calls from `first` to the one that ends it."""
    calls, depth = [first], 1
    for call in rest:
        calls.append(call)
        depth += (call.name == first.name) - (call.name == end)
        if not depth:
            break
    return calls


def _glyphs(span: Any) -> list[tuple[float, float, int, Key]]:
    """Each glyph's place, code, number and characters. Those of a ligature come as items with no glyph."""
    glyphs: list[tuple[float, float, int, Key]] = []
    items = mupdf.FzTextSpan(span).items
    for item in map(items, range(span.len)):
        code, number = item.ucs, item.gid
        text = chr(code) if 0 <= code <= 0x10FFFF else ""
        if number >= 0:
            glyphs.append((item.x, item.y, item.cid, (number, text)))
        elif glyphs:
            x, y, cid, (number, first) = glyphs[-1]
            glyphs[-1] = x, y, cid, (number, first + text)
    return glyphs
