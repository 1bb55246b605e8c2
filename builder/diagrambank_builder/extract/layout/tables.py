"""Find the bodies of tables, algorithms and listings, only so that no figure takes them in."""

from collections.abc import Iterable
from dataclasses import replace

from diagrambank_builder.extract.layout.blocks import Block
from diagrambank_builder.extract.layout.free_space import Scene, shaft
from diagrambank_builder.extract.layout.prose import PANEL
from diagrambank_builder.extract.pdf.geometry import Box, bands, gap_between, union
from diagrambank_builder.extract.pdf.marks import Mark
from diagrambank_builder.extract.pdf.page import Line


def table_body(scene: Scene, caption: Block) -> Box | None:
    """The text that adjoins a caption, on the side where it is ruled or, failing that, nearer."""
    if algorithm := _ruled_float(scene, caption):
        return algorithm
    sides = [layers for up in (False, True) if (layers := _adjoining_text(scene, caption, up))]
    body = min(
        sides,
        key=lambda pieces: (not any(map(_is_rule, pieces)), caption.distance(union(pieces))),
        default=None,
    )
    return union(body) if body else None


def _ruled_float(scene: Scene, caption: Block) -> Box | None:
    """An algorithm: a rule over its caption, a like one under it, and a third at its end."""
    rules = sorted(
        (p for p in scene.pieces if _is_rule(p) and p.x0 < caption.x0 + 2 and p.x1 > caption.x1 - 2),
        key=lambda p: p.y0,
    )
    for over, under, end in zip(rules, rules[1:], rules[2:], strict=False):
        hugged = (
            over.y0 < caption.y0 < under.y0
            and max(map(caption.distance, (over, under))) < 0.6 * scene.template.size
        )
        body = union([over, end])
        if hugged and abs(end.width - over.width) < 1 and not any(map(body.holds, scene.captions)):
            return body
    return None


def _adjoining_text(scene: Scene, caption: Block, up: bool) -> list[Box]:
    em = scene.template.size
    room = replace(shaft(scene, caption, caption.x0, caption.x1, up), x0=scene.page.x0, x1=scene.page.x1)
    pieces = _under_first_rule([piece for piece in scene.pieces if room.holds(piece)], caption, em)
    pictures = {piece for piece in pieces if _is_shape(piece, 2 * em)}
    layers = bands(piece for piece in pieces if piece not in pictures)
    taken: list[Box] = []
    edge: Box = caption
    reach, closed = 3 * em, False
    for layer in layers[::-1] if up else layers:
        box = union(layer)
        gap = gap_between(edge, box)
        subcaption = any(isinstance(piece, Line) and PANEL.match(piece.text) for piece in layer)
        only_rules = all(map(_is_rule, layer))
        if gap > (1.5 * em if subcaption and taken and not up else reach) or _is_pictured(box, pictures, em):
            break
        # The titles over a row of pictures are nearer to those than to the table's last row.
        if taken and not only_rules and any(-em < gap_between(picture, box) < gap for picture in pictures):
            break
        if taken and box.height > 3 * em and sum(_is_shape(piece, 2.5) for piece in layer) > 5:
            break  # a diagram of small parts
        if closed and not subcaption and box.width > union(taken).width + 2 * em:
            break
        # Rows follow a rule closely, so space after one ends the table, as does anything wider.
        closed = bool(taken) and only_rules
        reach = (0.8 if closed else 1.1) * em
        taken += layer
        edge = box
    return taken if taken and union(taken).height > 1.5 * em else []


def _is_pictured(box: Box, pictures: Iterable[Box], em: float) -> bool:
    return any(picture.y0 + em < (box.y0 + box.y1) / 2 < picture.y1 - em for picture in pictures)


def _under_first_rule(pieces: list[Box], caption: Block, em: float) -> list[Box]:
    """A table is as wide as its first rule, which keeps out what stands beside it."""
    rules = [
        piece for piece in pieces if _is_rule(piece) and piece.shares_x(caption) and piece.width > 6 * em
    ]
    first = min(rules, key=caption.distance, default=None)
    span = union([caption, first]) if first and first.distance(caption) < 4 * em else caption
    return [piece for piece in pieces if piece.shares_x(span)]


def _is_shape(piece: Box, least: float) -> bool:
    """A picture or curve, of which rules and shaded cells are neither."""
    return isinstance(piece, Mark) and not piece.plain and min(piece.width, piece.height) > least


def _is_rule(piece: Box) -> bool:
    return isinstance(piece, Mark) and piece.is_rule
