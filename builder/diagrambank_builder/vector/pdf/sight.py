"""Keep of each mark what a reader can see."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from diagrambank_graphs.drawing import Box, Picture, Shape

from ..model import Budget
from .covers import Covers
from .glyphs import outlined
from .marks import FAINT, GlyphMark, Mark, PathMark, RasterMark, State
from .paths import Walker
from .pictures import picture

_TINY = 0.5  # in points. Some tools keep a formula's source in its figure, in type far smaller.
_THICK = 1.5  # a thinner stroke covers nothing


class Sight:
    def __init__(self, frame: Box, marks: list[Mark], walker: Walker, budget: Budget) -> None:
        self._frame, self._walker, self._budget = frame, walker, budget
        self._marks = dict(enumerate(marks, 1))  # 0 is the paper
        self._opaque: dict[int, dict[int, PathMark]] = defaultdict(dict)
        self._sizes: dict[int, int] = defaultdict(int)
        grounds = []
        for number, mark in self._marks.items():
            self._sizes[mark.state.group] += 1
            if isinstance(mark, PathMark):
                shape = mark.shape
                if (
                    mark.call
                    and (shape.fill or shape.stroke_width >= _THICK)
                    and (mark.state.group or mark.state.opacity > 0.98)
                ):
                    self._opaque[mark.state.group][number] = mark
                if shape.fill and (not mark.call or mark.state.opacity < 1 or mark.state.group):
                    grounds.append((number, *shape.bbox))
            elif isinstance(mark, RasterMark):
                grounds.append((number, *mark.box))
        self._tints = np.array(grounds).reshape(-1, 5)
        self._page = Covers(frame, self._opaque[0])
        self._grounds = {"#ffffff", *(mark.shape.fill for mark in self._opaque[0].values())}
        self._group: tuple[int, Covers] | None = None

    def seen(self) -> list[Shape | Picture | GlyphMark]:
        """In the order painted. It is worked out from the top down, since a picture covers only where opaque."""
        seen = [self._seen(number, mark) for number, mark in reversed(self._marks.items())]
        return [element for element in reversed(seen) if element]

    def _seen(self, number: int, mark: Mark) -> Shape | Picture | GlyphMark | None:
        if mark.state.opacity < FAINT:
            return None
        if isinstance(mark, GlyphMark):
            return self._glyph(number, mark)
        self._budget.check()
        covers = self._covers(mark.state)
        if isinstance(mark, RasterMark):
            alone = mark.state.group and len(covers) == 1
            shown = picture(number, mark, covers, self._budget.limits, covering=not alone)
            self._budget.spend(size=len(shown.data) * 4 // 3 if shown else 0)
            return shown
        state = mark.state
        shape = state.clip.cut(mark.shape) if mark.shape.opacity * state.opacity >= FAINT else None
        for cover in covers:
            shape = shape and cover.trimmed(number, shape, state.clip)
        if shape and (state.opacity < 1 or state.group):
            return replace(shape, opacity=shape.opacity * state.opacity, blend=state.blend)
        return shape

    def _covers(self, state: State) -> list[Covers]:
        # A see-through group of two is one shape's fill and stroke.
        if not state.group or self._sizes[state.group] <= 2:
            return [self._page]
        if not self._group or self._group[0] != state.group:
            self._group = state.group, Covers(self._frame, self._opaque[state.group])
        return [self._page, self._group[1]]

    def _glyph(self, number: int, glyph: GlyphMark) -> Shape | Picture | GlyphMark | None:
        letter = glyph.font.letters.get(glyph.key)
        if not letter or glyph.size < _TINY or glyph.alpha * glyph.state.opacity < FAINT:
            return None
        box = glyph.box(letter.ink)
        if not (inside := glyph.state.clip.share(box)):
            return None
        covered = max(cover.share(number, box) for cover in self._covers(glyph.state))
        if covered > 0.85 or self._blends_in(number, glyph, box):
            return None
        a, b, c, d, _, _ = glyph.matrix
        state, legible = glyph.state.unmasked(box), inside * (1 - covered) > 0.5
        if state and letter.live and legible and inside > 0.75 and a * d < b * c:
            glyph.state = state
            return glyph if state.opacity >= FAINT else None
        return self._seen(number, outlined(glyph, box, letter.text if legible else "", self._walker))

    def _blends_in(self, number: int, glyph: GlyphMark, box: Box) -> bool:
        """Whether a glyph has the colour of all that is behind it, as white text has on white paper."""
        if glyph.color not in self._grounds:
            return False
        behind = np.unique(self._page.top[self._page.grid.window(box)])
        for ground in behind[behind <= number].tolist():
            mark = self._marks.get(ground)
            if ground and not (isinstance(mark, PathMark) and not mark.shape.gradient):
                return False
            if (
                mark.shape.fill or mark.shape.stroke if isinstance(mark, PathMark) else "#ffffff"
            ) != glyph.color:
                return False
        order, x0, y0, x1, y1 = self._tints.T
        between = (behind.min() < order) & (order < number)
        return not (between & (x0 < box[2]) & (box[0] < x1) & (y0 < box[3]) & (box[1] < y1)).any()
