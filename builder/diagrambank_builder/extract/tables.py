"""Find the bodies of tables, algorithms and listings, only so that no figure takes them in."""

from .blocks import Block
from .geometry import Box, bands, union
from .page import Mark
from .regions import Scene, room_by


def table_body(scene: Scene, caption: Block) -> Box | None:
    """The ruled text that adjoins a caption, on whichever side it is nearer."""
    bodies = [body for up in (False, True) if (body := _ruled_text(scene, caption, up))]
    return min(bodies, key=caption.distance, default=None)


def _ruled_text(scene: Scene, caption: Block, up: bool) -> Box | None:
    em = scene.template.size
    room = room_by(scene, caption, up)
    layers = bands(piece for piece in scene.pieces if room.holds(piece))
    taken: list[Box] = []
    ruled = 0  # how many of those lie within the last rule
    edge: Box = caption
    for layer in layers[::-1] if up else layers:
        box = union(layer)
        gap = max(box.y0 - edge.y1, edge.y0 - box.y1)
        marks = [piece for piece in layer if isinstance(piece, Mark)]
        if any(not mark.plain and mark.height > 2 * em for mark in marks) or gap > (1.1 if taken else 3) * em:
            break
        taken.append(box)
        if any(mark.is_rule and mark.width > 0.4 * box.width for mark in marks):
            ruled = len(taken)
        edge = box
    taken = taken[:ruled] if ruled > 1 else taken
    body = union(taken) if taken else None
    return body if body and body.height > em else None
