"""Which marks lie under later, opaque ones."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from diagrambank_graphs.drawing import Box, Point, Segment, Shape, Subpath
from diagrambank_graphs.svg.clip import Clip
from diagrambank_graphs.svg.geometry import area, around, bounds, flatten, grown, holds, union

from ..calls import COLOR_PARAMS, Call, Grid, draw
from ..marks import PathMark

_PER_POINT = 3
_MOST_PIXELS = 4_000_000
_PLAIN = 10  # a box or an ellipse has no more segments than this, and its hidden part tells nothing


class Covers:
    """A map of the figure that gives, for each pixel, the number of the last opaque mark on it."""

    def __init__(self, frame: Box, opaque: dict[int, PathMark]) -> None:
        self.grid = Grid.over(frame, min(_PER_POINT, math.sqrt(_MOST_PIXELS / area(frame))))
        pixels = draw(_numbered(opaque), self.grid, smooth=False)
        pixels[..., 3] = 0
        self.top = pixels.view("<u4")[..., 0]

    def share(self, number: int, box: Box) -> float:
        """How much of a box is covered after mark `number`."""
        window = self.top[self.grid.window(box)]
        return np.count_nonzero(window > number) / window.size if window.size else 1

    def under(self, number: int, box: Box) -> set[int]:
        """The opaque marks before `number` that show in a box."""
        return {mark for mark in set(self.top[self.grid.window(box)].ravel().tolist()) if mark <= number}

    def add(self, number: int, box: Box, alpha: Image.Image) -> None:
        """Count a picture in, where it is opaque."""
        window = self.top[self.grid.window(grown(box, -0.2))]
        if window.size:
            opaque = np.asarray(alpha.resize(window.shape[::-1], Image.Resampling.BOX)) > 249
            window[opaque & (window < number)] = number

    def over(self, number: int, grid: Grid) -> Image.Image | None:
        """Which pixels of a grid are covered. A rim is left, so that no seam shows round a cover."""
        rows, columns = self.grid.window(grown(grid.box, 1))
        covered = self.top[rows, columns] > number
        if not covered.any():
            return None
        wide = np.pad(covered, 1, "edge")
        covered &= wide[:-2, 1:-1] & wide[2:, 1:-1] & wide[1:-1, :-2] & wide[1:-1, 2:]
        (sx, sy), (x0, y0, x1, y1) = self.grid.scale, grid.box
        left, top = x0 * sx - columns.start, y0 * sy - rows.start
        extent = left, top, left + (x1 - x0) * sx, top + (y1 - y0) * sy
        return Image.fromarray(covered).transform((grid.width, grid.height), Image.Transform.EXTENT, extent)

    def trimmed(self, number: int, shape: Shape, clip: Clip) -> Shape | None:
        """A shape without the subpaths, and the long stretches of them, that are covered or clipped away."""
        reach = (shape.stroke_width / 2 if shape.stroke else 0) + 0.05
        if not shape.clip and not self.share(number, grown(shape.bbox, reach)):
            return shape

        def hidden(box: Box) -> bool:
            box = grown(box, reach)
            return self.share(number, box) == 1 or (bool(shape.clip) and not clip.share(box))

        def left_of(subpath: Subpath) -> Subpath | None:
            box = shape.bbox if len(shape.subpaths) == 1 else bounds((subpath,))
            if not shape.clip and not self.share(number, box):
                return subpath
            shows = not hidden(box) and self._shows(number, subpath, shape, clip)
            return _shortened(subpath, hidden) if shows else None

        subpaths = tuple(filter(None, map(left_of, shape.subpaths)))
        if subpaths == shape.subpaths:
            return shape
        return replace(shape, subpaths=subpaths, bbox=bounds(subpaths)) if subpaths else None

    def _shows(self, number: int, subpath: Subpath, shape: Shape, clip: Clip) -> bool:
        if holds(clip.box, (*subpath.start, *subpath.start)) and not self.share(
            number, (*subpath.start, *subpath.start)
        ):
            return True
        points, (sx, sy) = flatten(subpath), self.grid.scale
        pen = shape.stroke_width if shape.stroke else 0
        rows, columns = self.grid.window(grown(around(points), pen / 2 + 0.4))
        window = self.top[rows, columns]
        ink = Image.new("1", window.shape[::-1])
        corners = [(x * sx - columns.start, y * sy - rows.start) for x, y in points]
        if shape.fill:
            ImageDraw.Draw(ink).polygon(corners, 1)
        ImageDraw.Draw(ink).line(corners + corners[: subpath.closed], 1, min(int(pen * sx) + 2, 1000))
        return bool((window[np.asarray(ink)] <= number).any())


def _numbered(opaque: dict[int, PathMark]) -> Iterator[Call]:
    """The marks again, each with its number as its colour."""
    for number, mark in opaque.items():
        if mark.call:
            red, green, blue = ((byte + 0.25) / 255 for byte in number.to_bytes(3, "little"))
            call = Call(mark.call.name, (*mark.call.args[:3], (red, green, blue), 1, COLOR_PARAMS))
            clip = mark.state.clip
            whole = not clip.paths and holds(
                grown(clip.box, 0.1),
                grown(mark.shape.bbox, mark.shape.stroke_width / 2 if mark.shape.stroke else 0),
            )
            yield from mark.state.around([call], clipped=not whole)


def _shortened(subpath: Subpath, hidden: Callable[[Box], bool]) -> Subpath:
    """Each run of segments whose whole box is hidden becomes one straight line, which is hidden too."""
    if len(subpath.segments) <= _PLAIN:
        return subpath
    segments: list[Segment] = []
    at: Point = subpath.start
    run: Box | None = None
    for segment in subpath.segments:
        box, at = around([at, *segment]), segment[-1]
        if run and hidden(joined := union(run, box)):
            segments[-1], run = (at,), joined
        else:
            segments.append(segment)
            run = box if hidden(box) else None
    return Subpath(subpath.start, tuple(segments), subpath.closed)
