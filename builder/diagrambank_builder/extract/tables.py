"""Find the bodies of tables, algorithms and listings, only so that no figure takes them in."""

from .blocks import Block
from .geometry import Box, bands, gap_between, union
from .page import Mark
from .rooms import Scene, room_by


def table_body(scene: Scene, caption: Block) -> Box | None:
    """The ruled text that adjoins a caption, on whichever side it is nearer."""
    bodies = [body for up in (False, True) if (body := _ruled_text(scene, caption, up))]
    return min(bodies, key=caption.distance, default=None)


def _ruled_text(scene: Scene, caption: Block, up: bool) -> Box | None:
    em = scene.template.size
    room = room_by(scene, caption, up)
    pieces = _under_first_rule([piece for piece in scene.pieces if room.holds(piece)], caption, em)
    pictures = {p for p in pieces if isinstance(p, Mark) and not p.plain and min(p.width, p.height) > 2 * em}
    layers = bands(piece for piece in pieces if piece not in pictures)
    taken: list[Box] = []
    reach = 3 * em
    for layer in layers[::-1] if up else layers:
        box = union(layer)
        middle = (box.y0 + box.y1) / 2
        pictured = any(picture.y0 + em < middle < picture.y1 - em for picture in pictures)
        if pictured or gap_between(taken[-1] if taken else caption, box) > reach:
            break
        taken.append(box)
        # Rows follow a rule closely, so space after one ends the table.
        reach = (0.8 if len(taken) > 1 and all(map(_is_rule, layer)) else 1.1) * em
    return body if taken and (body := union(taken)).height > em else None


def _under_first_rule(pieces: list[Box], caption: Block, em: float) -> list[Box]:
    """A table is as wide as its first rule, which keeps out what stands beside it."""
    rules = [
        piece for piece in pieces if _is_rule(piece) and piece.shares_x(caption) and piece.width > 6 * em
    ]
    first = min(rules, key=caption.distance, default=None)
    if not first or first.distance(caption) > 3 * em:
        return pieces
    span = union([caption, first])
    return [piece for piece in pieces if piece.shares_x(span)]


def _is_rule(piece: Box) -> bool:
    return isinstance(piece, Mark) and piece.is_rule
