"""What each call puts on the page, and under which clip, mask and transparency."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from diagrambank_graphs.drawing import Box, Point, Shape
from diagrambank_graphs.svg.clip import Clip
from diagrambank_graphs.svg.geometry import overlap

from .calls import POP, Call, Grid, draw, fill_box
from .fonts import Font, Letter
from .spelling import Key

FAINT = 0.02  # less opacity than this cannot be seen


@dataclass(eq=False)
class Mask:
    """A clip that is no filled outline: a soft mask, a picture's transparency, a stroke or text."""

    calls: list[Call]
    box: Box

    @cached_property
    def _pixels(self) -> tuple[Grid, np.ndarray]:
        grid = Grid.over(self.box, min(2, 1000 / max(self.box[2] - self.box[0], self.box[3] - self.box[1])))
        return grid, draw([*self.calls, fill_box(self.box), POP], grid)[..., 3]

    def opacity(self, box: Box) -> float | None:
        """What it lets through in a box, if that is the same all over."""
        if not (inside := overlap(self.box, box)):
            return 0
        grid, alpha = self._pixels
        window = alpha[grid.window(inside)]
        window = window[1:-1, 1:-1] if min(window.shape) > 4 else window
        if not window.size:
            return 0
        return int(window.max()) / 255 if int(window.max()) - int(window.min()) < 8 else None


@dataclass(frozen=True, eq=False)
class State:
    clip: Clip
    clips: tuple[Call, ...] = ()
    """The calls that made `clip`."""
    masks: tuple[Mask, ...] = ()
    opacity: float = 1
    blend: str = "normal"
    groups: tuple[int, ...] = (0,)
    """Numbers the page and the see-through groups. What a group holds can cover only what else it holds."""
    fade: float = 1
    """The part of `opacity` that comes from the groups."""

    def around(self, calls: list[Call], clipped: bool = True) -> list[Call]:
        """The calls that draw `calls` in this state, but for its opacity."""
        clips = self.clips if clipped else ()
        masks = [call for mask in self.masks for call in mask.calls]
        return [*clips, *masks, *calls, *[POP] * (len(clips) + len(self.masks))]

    def unmasked(self, box: Box) -> "State | None":
        """The same state for paint in `box`, with its masks as one opacity, if they come to that."""
        opacity = self.opacity
        for mask in self.masks:
            if (through := mask.opacity(box)) is None:
                return None
            opacity *= through
        return replace(self, masks=(), opacity=opacity) if self.masks else self


@dataclass(slots=True)
class PathMark:
    state: State
    shape: Shape
    call: Call | None
    """Paints the same area, where the shape is opaque in itself."""


@dataclass(slots=True)
class RasterMark:
    """Paint that only pixels can hold."""

    state: State
    calls: list[Call]
    box: Box
    density: tuple[float, float] | None = None
    """Its own pixels to a point, across and down."""
    lossy: bool = False


@dataclass(slots=True)
class GlyphMark:
    state: State
    font: Font
    key: Key
    matrix: tuple[float, float, float, float, float, float]
    """From the font's units to the figure."""
    color: str
    alpha: float
    stroked: bool = False
    keep: Any = None
    """What MuPDF must not free while the mark is in use."""

    @property
    def letter(self) -> Letter:
        return self.font.letters[self.key]

    @property
    def origin(self) -> Point:
        return self.matrix[4:]

    @property
    def size(self) -> float:
        a, b, c, d, _, _ = self.matrix
        return abs(a * d - b * c) / (math.hypot(a, b) or 1) * self.font.em

    @property
    def advance(self) -> float:
        return self.font.advances[self.key] * math.hypot(*self.matrix[:2])

    def box(self, ink: Box) -> Box:
        a, b, c, d, e, f = self.matrix
        x0, y0, x1, y1 = ink
        left, right = sorted((a * x0, a * x1))
        lean0, lean1 = sorted((c * y0, c * y1))
        top, bottom = sorted((d * y0, d * y1))
        tilt0, tilt1 = sorted((b * x0, b * x1))
        return e + left + lean0, f + top + tilt0, e + right + lean1, f + bottom + tilt1


Mark = PathMark | RasterMark | GlyphMark
