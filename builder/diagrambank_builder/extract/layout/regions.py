"""Find the part of a page that each figure's caption describes: the pieces in the room next to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from diagrambank_builder.extract.layout.blocks import Block, is_bold
from diagrambank_builder.extract.layout.free_space import (
    Scene,
    drawn_in,
    has_drawing,
    is_drawing,
    room_by,
    shaft,
)
from diagrambank_builder.extract.layout.prose import is_note
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box, bands, gap_between, union
from diagrambank_builder.extract.pdf.marks import Mark
from diagrambank_builder.extract.pdf.page import Line

_PADDING = 1.0
_SMALLEST = 8.0
_MATHS = re.compile(r"CM(?:MI|SY|EX)|Math|MT-?(?:Extra|MI|SY)|Symbol")

Finder = Callable[[Scene, Block], Box | None]


def find_regions(scene: Scene) -> dict[Block, Box]:
    """Captions go under their figures, unless reading the page the other way leaves fewer without one."""
    found: dict[Block, Box] = {}
    best = (0, 0)  # how many figures, and how many of those are more than words
    for finders in (
        (_only_beside, _above, _beside, _below),
        (_above, _beside, _below),
        (_below, _beside, _above),
    ):
        if best[1] < len(scene.captions):
            boxes = _assign(replace(scene), finders)
            merit = len(boxes), sum(has_drawing(box, scene.pieces) for box in boxes.values())
            if merit > best:
                found, best = boxes, merit
    return found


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


def _only_beside(scene: Scene, caption: Block) -> Box | None:
    """A side caption goes first, or the figure under its own would take both."""
    over = shaft(scene, caption, caption.x0, caption.x1, up=True)
    near = over.within(caption.grown(6 * scene.template.size))
    bare = len(caption.rows) > 1 and not any(map(near.overlaps, scene.pieces))
    return _beside(scene, caption) if bare else None


def _stacked(scene: Scene, caption: Block, up: bool) -> Box | None:
    room = room_by(scene, caption, up)
    if _is_side_caption(scene, caption, room, up):
        return None
    layers = bands(filter(room.holds, scene.pieces))
    kept = _without_strays(layers[::-1] if up else _over_notes(layers), room, up, scene.template)
    if not kept or _is_heading(kept, scene.template):
        return None
    box = union(kept).grown(_PADDING).within(room)
    return box if box.distance(caption) < 10 * scene.template.size else None


def _is_heading(pieces: list[Box], template: Template) -> bool:
    """Such as "Figure Legends", centred over the first of them."""
    row = pieces[0]
    if len(pieces) > 1 or not isinstance(row, Line):
        return False
    return is_bold(row) or row.text.isupper() or row.size > 1.1 * template.size


def _over_notes(layers: list[list[Box]]) -> list[list[Box]]:
    """The layers under a caption, as far as the note or source line that closes its figure."""
    for at, layer in enumerate(layers):
        noted = any(isinstance(piece, Line) and is_note(piece) for piece in layer)
        if (
            noted
            and not any(map(is_drawing, layer))
            and any(is_drawing(p) for over in layers[:at] for p in over)
        ):
            return layers[:at]
    return layers


def _is_side_caption(scene: Scene, caption: Block, room: Box, up: bool) -> bool:
    """Whether something is drawn level with a caption, and nothing straight over (or under) it."""
    own = shaft(scene, caption, caption.x0, caption.x1, up)
    if any(piece.distance(caption) < 6 * scene.template.size for piece in drawn_in(scene, own)):
        return False
    return any(room.x0 < p.x0 and p.x1 < room.x1 for p in _drawn_beside(scene, caption))


def _drawn_beside(scene: Scene, caption: Block) -> list[Box]:
    inner = caption.grown(-3)
    return [p for p in scene.pieces if p.shares_y(inner) and not p.shares_x(inner) and is_drawing(p)]


def _without_strays(layers: list[list[Box]], room: Box, up: bool, template: Template) -> list[Box]:
    """Layers from the caption outwards, less those at the far end that belong to the running text."""
    em = template.size
    drawn = [i for i, layer in enumerate(layers) if any(map(is_drawing, layer))] or _ruled(layers)
    count = drawn[-1] + 1 if drawn else 1
    for layer in layers[count:]:
        box = union(layer)
        to_figure = gap_between(box, union(layers[count - 1]))
        to_wall = box.y0 - room.y0 if up else room.y1 - box.y1
        lone_rule = box.height < 2.5 and box.width > 10 * em
        if drawn and (lone_rule or any(_is_typeset(piece, room, template) for piece in layer)):
            reach = min(0.9 * em, max(to_wall, 0.4 * em))
        else:
            reach = 2.5 * em if to_wall > 0.5 * em else 0.9 * em
        if to_figure > reach:
            break
        count += 1
    return [piece for layer in layers[:count] for piece in layer]


def _ruled(layers: list[list[Box]]) -> list[int]:
    """For text between rules: the layers with a rule like the one next to the caption."""
    rules = [(i, p) for i, layer in enumerate(layers) for p in layer if isinstance(p, Mark) and p.is_rule]
    alike = [i for i, rule in rules if rules[0][0] == 0 and abs(rule.width - rules[0][1].width) < 1]
    return alike if alike and alike[-1] > 0 else []


def _is_typeset(piece: Box, room: Box, template: Template) -> bool:
    """Whether a piece looks like the page's own, such as a formula or an address, rather than a picture's."""
    if max(room.x0 - piece.x0, piece.x1 - room.x1) > 2 * template.size:
        return True
    if not isinstance(piece, Line) or piece.size <= 0.85 * template.size:
        return False
    return piece.font in template.fonts or _MATHS.search(piece.font) is not None


def _beside(scene: Scene, caption: Block) -> Box | None:
    """The figure to the left or right of a caption, whichever is larger."""
    boxes = []
    em = scene.template.size
    for left, right in ((scene.page.x0, caption.x0 - 1), (caption.x1 + 1, scene.page.x1)):
        level = [p for p in _drawn_beside(scene, caption) if left < (p.x0 + p.x1) / 2 < right]
        if not level:
            continue
        core = union(level)
        # What reaches over or under the caption is another figure's.
        walls = [wall for wall in scene.walls if wall.shares_x(core) and wall is not caption]
        walls += (p for p in scene.pieces if p.shares_x(core) and p.shares_x(caption) and is_drawing(p))
        top = max((wall.y1 for wall in walls if wall.y1 < core.y0 + 5), default=scene.page.y0)
        bottom = min((wall.y0 for wall in walls if wall.y0 > core.y1 - 5), default=scene.page.y1)
        room = Box(left, top, right, bottom)
        layers = [union(layer) for layer in bands(piece for piece in scene.pieces if room.holds(piece))]
        for layer in sorted(layers, key=core.distance):
            if layer.shares_y(caption) or gap_between(layer, core) < 1.1 * em:
                core = union([core, layer])
        if core.distance(caption) < 8 * em:
            boxes.append(core.grown(_PADDING).within(room))
    return max(boxes, key=lambda box: box.width * box.height, default=None)
