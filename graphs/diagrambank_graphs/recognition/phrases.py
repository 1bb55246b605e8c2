"""Text, gathered into lines with their subscripts, and into blocks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from diagrambank_graphs.drawing import Box, Drawing
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, neighbours, share_within


@dataclass(frozen=True, eq=False)
class Phrase:
    """A piece of a line, a line, or a block of lines."""

    text: str
    box: Box
    size: float
    elements: tuple[int, ...]
    angle: float = 0
    colour: str | None = None
    turns: tuple[int, ...] = ()
    """The places of its pieces among the live text, in order."""
    bold: bool = False
    unread: int = 0
    """How many of its glyphs have no known meaning."""
    lines: tuple["Phrase", ...] = ()
    """Of a block."""

    @property
    def is_ellipsis(self) -> bool:
        return bool(self.text) and not self.text.strip(" .…⋯⋮⋱·•")

    @property
    def is_wording(self) -> bool:
        """Not an ellipsis or an operator."""
        return not self.text or any(character.isalnum() for character in self.text)

    @cached_property
    def upright(self) -> Box:
        """Its box, with the page turned so that it reads from left to right."""
        corners = complex(*self.box[:2]), complex(*self.box[2:])
        return geometry.bounds([corner / 1j ** round(self.angle / 90) for corner in corners])


def lines_of(phrases: Sequence[Phrase]) -> list[Phrase]:
    def adjoin(a: Phrase, b: Phrase) -> bool:
        across, down = geometry.overlaps(a.upright, b.upright)
        small, large = sorted((a.size, b.size))
        is_mark = small < 0.7 * large and any(0 < piece.unread < 4 for piece in (a, b))
        if is_mark and across > -0.2 * large and down > -0.1 * large:
            return True  # an accent or an index, whose size is known only from its ink
        is_level = small > 0.85 * large or min(len(a.text), len(b.text)) > 7  # an index is small and short
        return (
            -0.45 * large < across < 1.2 * large
            and large < 2.2 * small
            and down > (0.55 if is_level else 0.25) * small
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
        if across <= 0 or large > 1.5 * small or a.is_wording != b.is_wording:
            return False
        left, right = one[0] - other[0], one[2] - other[2]
        if _in_turn(a, b):
            spacing = 0.7 if (a.colour, a.bold) == (b.colour, b.bold) and large < 1.15 * small else 0.4
            return down > -spacing * small and min(abs(left), abs(right), abs(left + right) / 2) < 1.5 * large
        return down > -0.35 * small and min(3 * abs(left), abs(left + right) / 2) < 0.5 * large

    return [in_reading_order(block) for block in _gather(lines, stacked)]


def _in_turn(a: Phrase, b: Phrase) -> bool:
    """The lines of one text box are painted one after the other. Of OCR's lines, that is not known."""
    return not (a.turns and b.turns) or max(a.turns[0] - b.turns[-1], b.turns[0] - a.turns[-1]) <= 2


def in_reading_order(lines: Iterable[Phrase]) -> Phrase:
    rows: list[list[Phrase]] = []
    for line in sorted(lines, key=lambda line: line.upright[1] + line.upright[3]):
        if rows and geometry.overlaps(rows[-1][0].upright, line.upright)[1] > 0.6 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    ordered = [line for row in rows for line in sorted(row, key=lambda line: line.upright[0])]
    block = _joined(ordered, " ".join(line.text for line in ordered if line.text))
    return replace(block, lines=tuple(ordered))


def _joined(parts: list[Phrase], text: str) -> Phrase:
    main = max(parts, key=lambda part: part.size)
    turns = tuple(sorted(turn for part in parts for turn in part.turns))
    box = geometry.union_all(part.box for part in parts)
    elements = tuple(place for part in parts for place in part.elements)
    return Phrase(
        text,
        box,
        main.size,
        elements,
        main.angle,
        main.colour,
        turns,
        main.bold,
        sum(part.unread for part in parts),
    )


def _gather(phrases: Sequence[Phrase], belong: Callable[[Phrase, Phrase], bool]) -> list[list[Phrase]]:
    if len(phrases) < 2:
        return [[phrase] for phrase in phrases]
    nearby = Index(phrases, lambda p: p.box).near_each([geometry.grown(p.box, 0.7 * p.size) for p in phrases])
    pairs = (
        (a, b)
        for a, near in zip(phrases, nearby, strict=True)
        for b in near
        if a is not b and abs(a.angle - b.angle) < 5 and (a.angle + 5) % 90 < 10 and belong(a, b)
    )
    return geometry.groups(phrases, pairs)


def without_shadows(phrases: list[Phrase]) -> list[Phrase]:
    """Text that is printed twice, for a shadow or for weight, is read once."""
    pairs = (
        (a, b)
        for a, near in neighbours(phrases, phrases)
        for b in near
        if a is not b and a.text == b.text and share_within(a.box, b.box) > 0.6
    )
    return [_joined(copies, copies[0].text) for copies in geometry.groups(phrases, pairs)]


def usual_size(phrases: Sequence[Phrase], drawing: Drawing) -> float:
    """The em, by which near and small are judged."""
    sizes = [phrase.size for phrase in phrases for _ in range(min(len(phrase.text) + phrase.unread, 8))]
    return max(median(sizes or [max(drawing.width, drawing.height) / 50]), 0.5)
