"""Set outlined text as live text again, so that it can be edited."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import shapely
from PIL import Image, ImageFilter, ImageOps

from diagrambank_builder.convert.paint import FONTS, as_pixels
from diagrambank_graphs.drawing import Box, Drawing, Element, Run, Shape, Text, Word
from diagrambank_graphs.recognition.text import read_phrases
from diagrambank_graphs.svg.geometry import grown, union_all
from diagrambank_graphs.svg.metrics import natural_width

LEAST_LIKENESS = 0.8  # a correlation of pixels; misread words and formulas fall below it
LONGEST = 200  # letters in a line
EM = 32  # pixels, in which a line is tried
HEIGHT = 16  # pixels, at which two are compared


def with_live_text(drawing: Drawing, words: Sequence[Word]) -> Drawing:
    """A line's outlines give way to what OCR read there, if that looks like them in a common font."""
    elements: dict[int, Element] = dict(enumerate(drawing.elements))
    boxes = shapely.STRtree([shapely.box(*element.bbox) for element in drawing.elements])
    for phrase in read_phrases(drawing, words):
        known = [shape for place in phrase.elements if isinstance(shape := elements.get(place), Shape)]
        is_legible = 1 < len(phrase.text) <= LONGEST and any(map(str.isalnum, phrase.text))
        if not is_legible or len(known) < len(phrase.elements) or len({glyph.fill for glyph in known}) != 1:
            continue
        box = grown(union_all(glyph.bbox for glyph in known), 0.2 * phrase.size)
        near = {int(place): elements.get(place) for place in sorted(boxes.query(shapely.box(*box), "covers"))}
        glyphs = {place: e for place, e in near.items() if isinstance(e, Shape) and e.fill == known[0].fill}
        if glyphs and (text := _retyped(phrase.text, list(glyphs.values()), phrase.angle == 270)):
            *others, last = glyphs
            elements[last] = text
            for place in others:
                del elements[place]
    return replace(drawing, elements=tuple(elements.values()))


def _retyped(words: str, glyphs: list[Shape], is_sideways: bool) -> Text | None:
    box = left, top, right, bottom = union_all(glyph.bbox for glyph in glyphs)
    length, height = (bottom - top, right - left) if is_sideways else (right - left, bottom - top)
    if not 0 < height < 4 * length < 8 * len(words) * height:
        return None
    size = max(round(HEIGHT * length / height), 2), HEIGHT
    shown = _outlines(glyphs, box, EM / height).rotate(-90 * is_sideways, expand=True)
    best, found = LEAST_LIKENESS, None
    for family, bold, italic in product(FONTS, (False, True), (False, True)):
        run = Run(words, 0, natural_width(words, EM, family, bold, italic), EM, 0, family, bold, italic)
        sheet = Drawing(run.width + 2 * EM, 2 * EM, (Text.from_runs([run], (EM, 1.5 * EM)),))
        tried = _ink(as_pixels(sheet, round(sheet.width), 2 * EM))
        if not (ink := tried.getbbox()):
            continue
        across, down = length / (ink[2] - ink[0]), height / (ink[3] - ink[1])
        likeness = _likeness(shown, tried.crop(ink), size) - 0.1 * abs(np.log(across / down))
        if likeness > best:
            start, baseline = (EM - ink[0]) * across, (1.5 * EM - ink[1]) * down
            origin = (left + baseline, bottom - start) if is_sideways else (left + start, top + baseline)
            fitted = replace(run, width=run.width * across, size=EM * down, fill=glyphs[0].fill or run.fill)
            best, found = likeness, Text.from_runs([fitted], origin, -90 * is_sideways, glyphs[0].opacity)
    return found


def _outlines(glyphs: list[Shape], box: Box, zoom: float) -> Image.Image:
    black = tuple(
        replace(g, fill="#000000", stroke=g.stroke and "#000000", gradient=None, opacity=1) for g in glyphs
    )
    width, height = (max(round(side * zoom), 1) for side in (box[2] - box[0], box[3] - box[1]))
    return _ink(as_pixels(Drawing(box[2] - box[0], box[3] - box[1], black), width, height, box[:2]))


def _ink(image: Image.Image) -> Image.Image:
    return ImageOps.invert(image.convert("L"))


def _likeness(one: Image.Image, other: Image.Image, size: tuple[int, int]) -> float:
    """Blurred, since no two fonts put their strokes in quite the same places."""
    a, b = (
        np.asarray(image.resize(size).filter(ImageFilter.GaussianBlur(1.2)), float) for image in (one, other)
    )
    spread = np.sqrt(((a - a.mean()) ** 2 + (b - a.mean()) ** 2).sum()) or 1
    return float(1 - ((a - b) ** 2).sum() / spread**2)
