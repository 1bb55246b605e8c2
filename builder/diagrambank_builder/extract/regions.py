"""Find the part of a page that each caption describes.

Running text, captions and tables are walls. All else is a piece: a mark, or words that may be a figure's.
A figure is the pieces in the room that the walls leave next to its caption.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .blocks import Block
from .geometry import Box, bands, union, widest_gap
from .page import Line, Mark
from .template import Template

_PADDING = 1.0
_SMALLEST = 8.0


@dataclass
class Scene:
    page: Box
    walls: list[Box]
    pieces: list[Box]
    captions: list[Block]  # of figures
    template: Template

    def claim(self, box: Box) -> None:
        """Make a wall of a figure or table, so that no other takes its pieces."""
        self.pieces = [piece for piece in self.pieces if not box.holds(piece)]
        self.walls = [*self.walls, box]


Finder = Callable[[Scene, Block], Box | None]


def find_regions(scene: Scene) -> dict[Block, Box]:
    """Captions go under their figures, unless reading the page another way leaves fewer without one."""
    best: dict[Block, Box] = {}
    for finders in ((_above, _beside, _below), (_beside, _above, _below), (_below, _beside, _above)):
        found = _assign(replace(scene), finders)
        if len(found) > len(best):
            best = found
        if len(best) == len(scene.captions):
            break
    return best


def _assign(scene: Scene, finders: Sequence[Finder]) -> dict[Block, Box]:
    found: dict[Block, Box] = {}
    for finder in finders:
        for caption in sorted(scene.captions, key=lambda caption: caption.y0):
            box = None if caption in found else finder(scene, caption)
            if box and min(box.width, box.height) >= _SMALLEST:
                found[caption] = box
                scene.claim(box)
    return found


def _above(scene: Scene, caption: Block) -> Box | None:
    return _stacked(scene, caption, up=True)


def _below(scene: Scene, caption: Block) -> Box | None:
    return _stacked(scene, caption, up=False)


def _stacked(scene: Scene, caption: Block, up: bool) -> Box | None:
    room = room_by(scene, caption, up)
    layers = bands(piece for piece in scene.pieces if room.holds(piece))
    kept = _without_strays(layers[::-1] if up else layers, scene.template)
    if not kept:
        return None
    box = union(kept).grown(_PADDING).within(room)
    return box if box.distance(caption) < 10 * scene.template.size else None


def room_by(scene: Scene, caption: Block, up: bool) -> Box:
    """The space over or under a caption: as wide as its neighbours allow, and as far as the next wall."""
    shaft = _shaft(scene, caption, caption.x0, caption.x1, up)
    drawn = [p for p in scene.pieces if isinstance(p, Mark) and not p.is_rule and shaft.holds(p)]
    core = union([caption, *drawn])
    left, right = scene.page.x0, scene.page.x1
    for wall in scene.walls:
        if wall.y0 < core.y1 - 2 and wall.y1 > core.y0 + 4 and wall is not caption:
            if wall.x1 <= caption.x0:
                left = max(left, wall.x1)
            elif wall.x0 >= caption.x1:
                right = min(right, wall.x0)
    level = [piece for piece in scene.pieces if piece.shares_y(core)]
    for rival in scene.captions:
        if not rival.shares_x(caption) and _reach(scene, rival, up).shares_y(core):
            if rival.x1 <= caption.x0:
                left = max(left, widest_gap(level, rival.x1 - 5, caption.x0 + 5))
            else:
                right = min(right, widest_gap(level, caption.x1 - 5, rival.x0 + 5))
    left, right = _keep_to_column(scene, caption, level, left, right)
    return _shaft(scene, caption, left, right, up)


def _reach(scene: Scene, caption: Block, up: bool) -> Box:
    return union([caption, _shaft(scene, caption, caption.x0, caption.x1, up)])


def _keep_to_column(
    scene: Scene, caption: Block, level: list[Box], left: float, right: float
) -> tuple[float, float]:
    """On a page in two columns, a figure under one reaches into the other only with a drawing."""
    for edge in scene.template.lefts:
        gutter = edge - 6
        if left < gutter < right and any(abs(wall.x0 - edge) < 1.5 for wall in scene.walls):
            drawn = [p for p in level if isinstance(p, Mark) and not p.plain and left < p.x0 and p.x1 < right]
            if any(0 < edge - end < 40 for end in scene.template.rights):
                if caption.x1 < edge and not any(p.x1 > edge + 10 for p in drawn):
                    right = edge
                elif caption.x0 > gutter and not any(p.x0 < gutter - 20 for p in drawn):
                    left = gutter - 6
    return left, right


def _shaft(scene: Scene, caption: Block, left: float, right: float, up: bool) -> Box:
    """From a caption to the nearest wall over or under it, between `left` and `right`."""
    walls = [w for w in scene.walls if w.x0 < right - 3 and w.x1 > left + 3 and w is not caption]
    if up:
        start = caption.rows[0].base - 0.8 * caption.rows[0].size
        return Box(left, max((w.y1 for w in walls if w.y1 < start + 2), default=scene.page.y0), right, start)
    return Box(
        left, caption.y1, right, min((w.y0 for w in walls if w.y0 > caption.y1 - 2), default=scene.page.y1)
    )


def _without_strays(layers: list[list[Box]], template: Template) -> list[Box]:
    """Layers from the caption outwards, less those at the far end that belong to the running text."""
    drawn = [i for i, layer in enumerate(layers) if any(_is_drawing(piece) for piece in layer)]
    count = drawn[-1] + 1 if drawn else min(1, len(layers))
    while count < len(layers):
        layer = layers[count]
        gap = union(layer).distance(union(layers[count - 1]))
        gap = max(
            union(layer).y0 - union(layers[count - 1]).y1, union(layers[count - 1]).y0 - union(layer).y1
        )
        typeset = any(
            isinstance(p, Line) and p.font in template.fonts and p.size > 0.85 * template.size for p in layer
        )
        if gap > (0.9 if typeset and drawn else 2.5) * template.size:
            break
        count += 1
    return [piece for layer in layers[:count] for piece in layer]


def _is_drawing(piece: Box) -> bool:
    return isinstance(piece, Mark) and piece.height > 4


def _beside(scene: Scene, caption: Block) -> Box | None:
    """The figure to the left or right of a caption, whichever side has more drawn level with it."""
    boxes = []
    for left, right in ((scene.page.x0, caption.x0), (caption.x1, scene.page.x1)):
        side = Box(left, caption.y0, right, caption.y1)
        level = [
            p
            for p in scene.pieces
            if _is_drawing(p) and p.shares_y(side) and left < p.x0 and p.x1 < right + 3
        ]
        if not level or union(level).distance(caption) > 8 * scene.template.size:
            continue
        core = union(level)
        walls = [w for w in scene.walls if w.shares_x(core) and w is not caption]
        top = max((w.y1 for w in walls if w.y1 < core.y0 + 5), default=scene.page.y0)
        bottom = min((w.y0 for w in walls if w.y0 > core.y1 - 5), default=scene.page.y1)
        room = Box(left, top, right, bottom)
        layers = bands(piece for piece in scene.pieces if room.holds(piece))
        near = _near(layers, core, 1.5 * scene.template.size)
        if near:
            boxes.append(union(near).grown(_PADDING).within(room))
    return max(boxes, key=lambda box: box.width * box.height, default=None)


def _near(layers: list[list[Box]], core: Box, gap: float) -> list[Box]:
    """The layers that `core` reaches by steps of less than `gap`."""
    kept: list[Box] = []
    for layer in sorted(layers, key=lambda layer: union(layer).distance(core)):
        if union(layer).distance(union([core, *kept])) < gap:
            kept += layer
    return kept
