"""Keep of each mark what a reader can see."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import shapely

from diagrambank_graphs.drawing import Box, Picture, Shape
from diagrambank_graphs.svg.geometry import flatten, grown

from ...model import Budget
from ..marks import FAINT, GlyphMark, Mark, PathMark, RasterMark, State
from ..paths import Walker
from .covers import Covers
from .glyphs import outlined
from .pictures import picture

Seen = Shape | Picture | GlyphMark

_TINY = 0.5  # in points. Some tools keep a formula's source in its figure, in type far smaller.
_THICK = 1.5  # a thinner stroke covers nothing
_ALIKE = 4  # levels of 255 within which two colours look the same


class Visibility:
    def __init__(self, frame: Box, marks: list[Mark], walker: Walker, budget: Budget) -> None:
        self._frame, self._walker, self._budget = frame, walker, budget
        self._marks = dict(enumerate(marks, 1))  # 0 is the paper
        self._opaque: dict[int, dict[int, PathMark]] = defaultdict(dict)
        self._layered: set[int] = set()
        """The groups in which something may cover something else."""
        tints, painted = [], Counter[int]()
        for number, mark in self._marks.items():
            group = mark.state.groups[-1]
            if isinstance(mark, PathMark) and _is_opaque(mark):
                self._opaque[group][number] = mark
                if painted[group] > bool(mark.shape.stroke):  # a stroke covers only the rim of its own fill
                    self._layered.add(group)
            elif isinstance(mark, RasterMark) and painted[group]:
                self._layered.add(group)
            if isinstance(mark, RasterMark):
                tints.append((number, *mark.box))
            elif isinstance(mark, PathMark) and number not in self._opaque[0]:
                tints.append((number, *mark.shape.bbox))
            painted.update(mark.state.groups)
        self._tints = np.array(tints).reshape(-1, 5)
        self._covers = {0: Covers(frame, self._opaque[0])}

    def seen(self) -> list[Seen]:
        """In the order painted, but worked out from the top down: a picture covers only where opaque."""
        seen = [self._seen(number, mark) for number, mark in reversed(self._marks.items())]
        return [element for element in reversed(seen) if element]

    def _seen(self, number: int, mark: Mark) -> Seen | None:
        state = mark.state
        if state.opacity < FAINT:
            return None
        self._budget.check()
        covers = self._covers_over(state)
        if isinstance(mark, GlyphMark):
            return self._glyph(number, mark, covers)
        if isinstance(mark, RasterMark):
            shown = picture(number, mark, covers, self._budget.limits, state.groups[-1] in self._covers)
            self._budget.spend(size=len(shown.data) * 4 // 3 if shown else 0)
            return shown
        shape = state.clip.cut(mark.shape) if mark.shape.opacity * state.opacity >= FAINT else None
        for cover in covers:
            shape = shape and cover.trimmed(number, shape, state.clip)
        if shape and (state.opacity < 1 or state.blend != "normal"):
            return replace(shape, opacity=shape.opacity * state.opacity, blend=state.blend)
        return shape

    def _covers_over(self, state: State) -> list[Covers]:
        """The page's, then those of the groups that a mark is in."""
        self._covers = {
            group: self._covers.get(group) or Covers(self._frame, self._opaque[group])
            for group in state.groups
            if not group or group in self._layered
        }
        return list(self._covers.values())

    def _glyph(self, number: int, glyph: GlyphMark, covers: list[Covers]) -> Seen | None:
        letter = glyph.font.letters.get(glyph.key)
        if not letter or glyph.size < _TINY or glyph.alpha * glyph.state.opacity < FAINT:
            return None
        box = glyph.box(letter.ink)
        if not (inside := glyph.state.clip.share(box)):
            return None
        core = grown(box, -min(0.2, (box[2] - box[0]) / 3, (box[3] - box[1]) / 3))
        covered = max(cover.share(number, core) for cover in covers)
        if covered > 0.85 or self._blends_in(number, glyph, core):
            return None
        a, b, c, d, _, _ = glyph.matrix
        state, legible, mirrored = glyph.state.unmasked(box), inside * (1 - covered) > 0.5, a * d > b * c
        if state and letter.live and legible and inside > 0.75 and not mirrored:
            glyph.state = state
            return glyph if state.opacity >= FAINT else None
        return self._seen(number, outlined(glyph, box, letter.text if legible else "", self._walker))

    def _blends_in(self, number: int, glyph: GlyphMark, box: Box) -> bool:
        """Whether a glyph has the colour of all that is behind it, as white text has on white paper."""
        behind = self._covers[0].under(number, box)
        if not behind or not all(_look_alike(self._color(ground), glyph.color) for ground in behind):
            return False
        order, x0, y0, x1, y1 = self._tints.T
        between = (min(behind) < order) & (order < number)
        near = order[between & (x0 < box[2]) & (box[0] < x1) & (y0 < box[3]) & (box[1] < y1)]
        return not any(_paints_in(self._marks[int(tint)], box) for tint in near)

    def _color(self, number: int) -> str | None:
        mark = self._marks.get(number)
        if isinstance(mark, PathMark) and not mark.shape.gradient:
            return mark.shape.fill or mark.shape.stroke
        return None if mark else "#ffffff"


def _is_opaque(mark: PathMark) -> bool:
    """Within its own group."""
    state, shape = mark.state, mark.shape
    return (
        bool(mark.call and (shape.fill or shape.stroke_width >= _THICK)) and state.opacity > 0.98 * state.fade
    )


def _paints_in(mark: Mark, box: Box) -> bool:
    """Of a mark whose own box meets this one. A frame paints nothing of what it only surrounds."""
    if not isinstance(mark, PathMark) or mark.shape.fill:
        return True
    lines = ([s.start, *flatten(s), *[s.start] * s.closed] for s in mark.shape.subpaths)
    return shapely.MultiLineString([*lines]).intersects(shapely.box(*grown(box, mark.shape.stroke_width / 2)))


def _look_alike(one: str | None, other: str) -> bool:
    if one is None:
        return False
    return all(
        abs(a - b) < _ALIKE for a, b in zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    )
