"""The free space next to a caption.

Running text, captions and tables are walls. All else is a piece: a mark, or words that may be a figure's.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse

from diagrambank_builder.extract.layout.blocks import Block
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box, union, widest_gap
from diagrambank_builder.extract.pdf.marks import Mark

# Left between a room and its walls, so that rounding to pixels brings in no tips of letters.
_CLEARANCE = 0.8


@dataclass
class Scene:
    page: Box
    walls: list[Box]
    pieces: list[Box]
    captions: list[Block]  # of figures
    template: Template

    def claim(self, box: Box) -> None:
        """Make a wall of a figure or table, so that no other takes its pieces."""
        self.pieces = list(filterfalse(box.holds, self.pieces))
        self.walls = [*self.walls, box]


def is_drawing(piece: Box) -> bool:
    """A mark with some height, unlike an underline or the bar of a fraction."""
    return isinstance(piece, Mark) and piece.y1 - piece.y0 > 4


def has_drawing(box: Box, pieces: Iterable[Box]) -> bool:
    top, bottom, left, right = 2 * box.y0, 2 * box.y1, 2 * box.x0, 2 * box.x1
    return any(is_drawing(p) for p in pieces if top <= p.y0 + p.y1 <= bottom and left <= p.x0 + p.x1 <= right)


def drawn_in(scene: Scene, space: Box) -> list[Box]:
    """The drawings that lie in a shaft, or reach into it from the side."""
    top, bottom, left, right = 2 * space.y0, 2 * space.y1, space.x0 + 3, space.x1 - 3
    return [
        p
        for p in scene.pieces
        if top <= p.y0 + p.y1 <= bottom and p.x1 > left and p.x0 < right and is_drawing(p)
    ]


def room_by(scene: Scene, caption: Block, up: bool) -> Box:
    """The space over or under a caption: as wide as its neighbours allow, and as far as the next wall."""
    own = shaft(scene, caption, caption.x0, caption.x1, up)
    drawn = drawn_in(scene, own)
    core = union([caption, *drawn]).within(union([own, caption]))
    span = core if drawn else union([own, caption])
    level = [piece for piece in scene.pieces if piece.shares_y(span)]
    sides = [
        scene.page.x0,
        scene.page.x1,
        *_walls_beside(scene, caption, core),
        *_partings(scene, caption, core, level, up),
        *_gutters(scene, caption, own),
    ]
    middle = (caption.x0 + caption.x1) / 2
    left = max((x for x in sides if x < middle), default=caption.x0)
    return shaft(scene, caption, left, min((x for x in sides if x > middle), default=caption.x1), up)


def shaft(scene: Scene, caption: Block, left: float, right: float, up: bool) -> Box:
    """From a caption to the nearest wall over or under it, between `left` and `right`."""
    walls = [w for w in scene.walls if w.x0 < right - 3 and w.x1 > left + 3 and w is not caption]
    if up:
        start = caption.y0
        end = max((wall.y1 for wall in walls if wall.y1 < start + 2), default=scene.page.y0 - _CLEARANCE)
        return Box(left, end + _CLEARANCE, right, start - _CLEARANCE)
    end = min((wall.y0 for wall in walls if wall.y0 > caption.y1 - 2), default=scene.page.y1 + _CLEARANCE)
    return Box(left, caption.y1 + _CLEARANCE, right, end - _CLEARANCE)


def _walls_beside(scene: Scene, caption: Block, core: Box) -> list[float]:
    """The near edges of the next column, or of text that wraps round the figure."""
    level = [w for w in scene.walls if w.y0 < core.y1 - 2 and w.y1 > core.y0 + 4 and not w.shares_x(caption)]
    return [wall.x1 + _CLEARANCE if wall.x1 <= caption.x0 else wall.x0 - _CLEARANCE for wall in level]


def _partings(scene: Scene, caption: Block, core: Box, level: list[Box], up: bool) -> list[float]:
    """Where white space parts this figure from those that stand beside it under other captions."""
    partings = []
    for rival in scene.captions:
        if rival.shares_x(caption):
            continue
        reach = union([rival, shaft(scene, rival, rival.x0, rival.x1, up)])
        # A short caption says nothing of its figure's width, and another's shaft may slip past its end.
        alongside = (p.shares_y(caption) and p.shares_x(rival) for p in [rival.grown(caption.height), *level])
        if reach.shares_y(core) and (len(caption.rows) > 1 or any(alongside)):
            first, second = sorted((caption, rival), key=lambda box: box.x0)
            partings.append(widest_gap(level, first.x1 - 5, second.x0 + 5))
    return partings


def _gutters(scene: Scene, caption: Block, own: Box) -> list[float]:
    """The gutter beside a caption's column. Only a short caption set flush left can serve both columns."""
    template, gutters = scene.template, []
    for start in template.lefts:
        end = max((x for x in template.rights if 0 < start - x < 40), default=None)
        if end and caption.x0 > end:
            gutters.append(end + _CLEARANCE)
        elif end and caption.x1 < start:
            centred = abs((caption.x0 - min(template.lefts)) - (end - caption.x1)) < 6
            flush = len(caption.rows) == 1 and (template.starts_column(caption) or not centred)
            beyond = (p for p in scene.pieces if p.x1 > start + 10 and p.shares_y(own))
            if not (flush and any(map(is_drawing, beyond))):
                gutters.append(start - _CLEARANCE)
    return gutters
