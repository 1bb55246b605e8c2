"""Text, gathered into lines with their subscripts, and into blocks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from diagrambank_graphs.drawing import Box, Drawing, Shape, Text, Word
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index


@dataclass(frozen=True, eq=False)
class Phrase:
    """A piece of a line, a line, or a block of lines."""

    text: str
    box: Box
    size: float
    elements: tuple[int, ...]
    quarter_turns: int = 0
    colour: str | None = None

    @property
    def is_wording(self) -> bool:
        """Not an ellipsis or an operator."""
        return any(character.isalnum() for character in self.text)

    @cached_property
    def upright(self) -> Box:
        """Its box, with the page turned so that it reads from left to right."""
        corners = complex(*self.box[:2]), complex(*self.box[2:])
        return geometry.bounds([corner / 1j**self.quarter_turns for corner in corners])


def read_phrases(drawing: Drawing, words: Sequence[Word]) -> list[Phrase]:
    """The drawing's own text, and the OCR lines that add to it, each with the outlines that spell it."""
    phrases = []
    for place, element in enumerate(drawing.elements):
        if isinstance(element, Text) and element.text.strip():
            turns = round(element.angle / 90) % 4
            phrases.append(
                Phrase(element.text.strip(), element.bbox, element.size, (place,), turns, element.fill)
            )
    phrases = _without_shadows(phrases)
    live = Index(phrases, lambda phrase: phrase.box)
    shapes = Index(
        ((n, shape) for n, shape in enumerate(drawing.elements) if isinstance(shape, Shape) and shape.fill),
        lambda placed: placed[1].bbox,
    )
    for word in words:
        if (
            not word.text.strip()
            or sum(geometry.share_within(word.bbox, p.box) for p in live.near(word.bbox)) > 0.4
        ):
            continue
        width, height = geometry.sides(word.bbox)
        sideways = height > 1.5 * width and len(word.text) > 2
        size = 0.85 * (width if sideways else height)
        glyphs = tuple(n for n, shape in shapes.near(word.bbox) if _spells(shape, word.bbox, size))
        phrases.append(Phrase(word.text.strip(), word.bbox, size, glyphs, 3 * sideways))
    spelled = {place for phrase in phrases for place in phrase.elements}
    for place, shape in shapes.items:
        if shape.reads is not None and place not in spelled:
            size = min(max(geometry.sides(shape.bbox)), 1.3 * geometry.sides(shape.bbox)[1])
            phrases.append(
                Phrase(shape.reads if shape.reads.isprintable() else "", shape.bbox, size, (place,))
            )
    return phrases


def _spells(shape: Shape, box: Box, size: float) -> bool:
    if geometry.share_within(shape.bbox, geometry.grown(box, 0.15 * size)) < 0.9:
        return False
    is_backdrop = len(shape.subpaths) == 1 and geometry.area(shape.bbox) > 0.75 * geometry.area(box)
    return not is_backdrop and shape.stroke in (None, shape.fill)


def usual_size(phrases: Sequence[Phrase], drawing: Drawing) -> float:
    """The em, by which near and small are judged."""
    sizes = [phrase.size for phrase in phrases for _ in phrase.text[:8]]
    return max(median(sizes or [max(drawing.width, drawing.height) / 50]), 0.5)


def lines_of(phrases: Sequence[Phrase]) -> list[Phrase]:
    def adjoin(a: Phrase, b: Phrase) -> bool:
        across, down = geometry.overlaps(a.upright, b.upright)
        small, large = sorted((a.size, b.size))
        return (
            across > -0.45 * large
            and large < 2.2 * small
            and down > (0.55 if small > 0.85 * large else 0.25) * small
        )

    return [_line(pieces) for pieces in _gather(phrases, adjoin)]


def _line(pieces: list[Phrase]) -> Phrase:
    pieces = sorted(pieces, key=lambda piece: piece.upright[0])
    size = max(piece.size for piece in pieces)
    text, right = "", pieces[0].upright[0]
    for piece in pieces:
        text += " " * (piece.upright[0] - right > 0.15 * size) + piece.text
        right = max(right, piece.upright[2])
    return _joined(pieces, text)


def blocks_of(lines: Sequence[Phrase]) -> list[Phrase]:
    def stacked(a: Phrase, b: Phrase) -> bool:
        one, other = a.upright, b.upright
        across, down = geometry.overlaps(one, other)
        small, large = sorted((a.size, b.size))
        offset = min(
            abs(one[0] - other[0]), abs(one[2] - other[2]), abs(one[0] + one[2] - other[0] - other[2]) / 2
        )
        spacing = 0.55 if a.colour == b.colour else 0.3
        aligned = across > 0 and offset < 1.5 * large
        return aligned and down > -spacing * small and large < 1.6 * small and a.is_wording == b.is_wording

    return [in_reading_order(block) for block in _gather(lines, stacked)]


def in_reading_order(lines: Iterable[Phrase]) -> Phrase:
    rows: list[list[Phrase]] = []
    for line in sorted(lines, key=lambda line: line.upright[1] + line.upright[3]):
        if rows and geometry.overlaps(rows[-1][0].upright, line.upright)[1] > 0.6 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    ordered = [line for row in rows for line in sorted(row, key=lambda line: line.upright[0])]
    return _joined(ordered, " ".join(line.text for line in ordered if line.text))


def _joined(parts: list[Phrase], text: str) -> Phrase:
    main = max(parts, key=lambda part: part.size)
    box = geometry.enclosing(part.box for part in parts)
    elements = tuple(place for part in parts for place in part.elements)
    return Phrase(text, box, main.size, elements, main.quarter_turns, main.colour)


def _gather(phrases: Sequence[Phrase], belong: Callable[[Phrase, Phrase], bool]) -> list[list[Phrase]]:
    if len(phrases) < 2:
        return [[phrase] for phrase in phrases]
    nearby = Index(phrases, lambda p: p.box).near_each([geometry.grown(p.box, 0.6 * p.size) for p in phrases])
    pairs = (
        (a, b)
        for a, near in zip(phrases, nearby, strict=True)
        for b in near
        if a is not b and a.quarter_turns == b.quarter_turns and belong(a, b)
    )
    return geometry.groups(phrases, pairs)


def _without_shadows(phrases: list[Phrase]) -> list[Phrase]:
    """Text that is printed twice, for a shadow or for weight, is read once."""
    nearby = Index(phrases, lambda phrase: phrase.box).near_each([phrase.box for phrase in phrases])
    pairs = (
        (a, b)
        for a, near in zip(phrases, nearby, strict=True)
        for b in near
        if a is not b and a.text == b.text and geometry.share_within(a.box, b.box) > 0.6
    )
    return [_joined(copies, copies[0].text) for copies in geometry.groups(phrases, pairs)]
