"""Text, gathered into lines with their subscripts, and into blocks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from more_itertools import split_when

from diagrambank_graphs.drawing import Box, Drawing, Picture, Shape, Subpath, Text, Word
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index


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


def read_phrases(drawing: Drawing, words: Sequence[Word]) -> list[Phrase]:
    """The drawing's own text, and the OCR lines that add to it, each with the outlines that spell it."""
    placed = list(enumerate(drawing.elements))
    texts = [(place, text) for place, text in placed if isinstance(text, Text) and text.text.strip()]
    phrases = _without_shadows(
        [
            Phrase(
                text.text.strip(),
                text.bbox,
                text.size,
                (place,),
                text.angle % 360,
                text.fill,
                (turn,),
                text.bold,
            )
            for turn, (place, text) in enumerate(texts)
        ]
    )
    shapes = [(n, shape) for n, shape in placed if isinstance(shape, Shape) and shape.fill]
    if words:
        live, filled = Index(phrases, lambda phrase: phrase.box), Index(shapes, lambda shape: shape[1].bbox)
        pictures = Index((p for _, p in placed if isinstance(p, Picture)), lambda picture: picture.bbox)
        read = [
            phrase
            for word in words
            if (
                phrase := _recognized(
                    word, live.near(word.bbox), filled.near(word.bbox), pictures.near(word.bbox)
                )
            )
        ]
        replaced = {place for phrase in read for place in phrase.elements}
        phrases = [phrase for phrase in phrases if phrase.elements[0] not in replaced] + read
    spelled = {place for phrase in phrases for place in phrase.elements}
    phrases += _outlined_words(
        [(n, shape) for n, shape in shapes if shape.reads is None and n not in spelled],
        Index((s for _, s in placed if isinstance(s, Shape)), lambda s: s.bbox),
        usual_size(phrases, drawing),
    )
    for place, shape in shapes:
        if shape.reads is not None and place not in spelled:
            size = (
                1.3 * geometry.sides(shape.bbox)[1]
                if len(shape.subpaths) < 4
                else 1.3 * min(geometry.sides(shape.bbox))
            )
            phrases.append(
                Phrase(
                    shape.reads if shape.reads.isprintable() else "",
                    geometry.grown(shape.bbox, 0.1 * size),
                    size,
                    (place,),
                    unread=0 if shape.reads else len(shape.subpaths),
                )
            )
    return phrases


def _recognized(
    word: Word, live: list[Phrase], filled: list[tuple[int, Shape]], pictures: list[Picture]
) -> Phrase | None:
    """An OCR line, unless it repeats live text or misreads a shape. It replaces live text that it completes."""
    text = word.text.strip(" →←↑↓")
    width, height = geometry.sides(word.bbox)
    sideways = height > 1.5 * width and len(text) > 2
    thickness = width if sideways else height
    glyphs = {n: shape for n, shape in filled if _spells(shape, word.bbox, thickness)}
    letters = [shape for shape in glyphs.values() if shape.reads is not None or _is_intricate(shape)]
    live = [phrase for phrase in live if geometry.share_within(phrase.box, word.bbox) > 0.5]
    pictured = not live and any(geometry.share_within(word.bbox, picture.bbox) > 0.1 for picture in pictures)
    if any(geometry.share_within(word.bbox, phrase.box) > 0.85 for phrase in live):
        return None
    if not any(character.isalnum() for character in text) or not (
        letters or pictured or (len(text) == 1 and text in "Il1" and glyphs)
    ):
        return None
    box = word.bbox
    if letters and not pictured:
        ink = geometry.enclosing(
            [*(shape.bbox for shape in glyphs.values()), *(phrase.box for phrase in live)]
        )
        box = geometry.grown(ink, 0.08 * thickness)
    elif len(text) == 1 and not text.isascii():
        return None
    elements = (*glyphs, *(place for phrase in live for place in phrase.elements))
    size = max((phrase.size for phrase in live), default=0.8 * thickness)
    return Phrase(text, box, size, elements, 270 * sideways)


def _is_intricate(shape: Shape) -> bool:
    return sum(len(subpath.segments) for subpath in shape.subpaths) > 5


def _spells(shape: Shape, box: Box, thickness: float) -> bool:
    if geometry.share_within(shape.bbox, geometry.grown(box, 0.12 * thickness)) < 0.9:
        return False
    if shape.reads is not None:
        return True
    width, height = geometry.sides(shape.bbox)
    if len(shape.subpaths) == 1 and geometry.area(shape.bbox) > 0.75 * geometry.area(box):
        return False  # a backdrop
    is_head = not _is_intricate(shape) and min(width, height) > 0.5 * max(width, height) > 0.12 * thickness
    return not is_head and shape.stroke in (None, shape.fill)


def usual_size(phrases: Sequence[Phrase], drawing: Drawing) -> float:
    """The em, by which near and small are judged."""
    sizes = [phrase.size for phrase in phrases for _ in range(min(len(phrase.text) + phrase.unread, 8))]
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
        if across <= 0 or large > 1.5 * small or a.is_wording != b.is_wording:
            return False
        left, right = one[0] - other[0], one[2] - other[2]
        if _in_turn(a, b):
            spacing = 0.7 if (a.colour, a.bold) == (b.colour, b.bold) else 0.4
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
    return _joined(ordered, " ".join(line.text for line in ordered if line.text))


def _joined(parts: list[Phrase], text: str) -> Phrase:
    main = max(parts, key=lambda part: part.size)
    turns = tuple(sorted(turn for part in parts for turn in part.turns))
    box = geometry.enclosing(part.box for part in parts)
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


def _outlined_words(shapes: list[tuple[int, Shape]], frames: Index[Shape], em: float) -> list[Phrase]:
    """Words that nobody has read: rows of small curly fills of several sizes, or a symbol alone in its box."""
    words = []
    for row in _rows(shapes, em):
        glyphs = [_reach(part) for _, shape in row for part in shape.subpaths if len(part.segments) > 9]
        if not glyphs:
            continue
        box = geometry.enclosing(shape.bbox for _, shape in row)
        width, height = geometry.sides(box)
        sideways = height > 1.8 * width and len(glyphs) > 2
        along, across = (1, 0) if sideways else (0, 1)
        length, thickness = (width, height)[along], (width, height)[across]
        size = 1.3 * max(geometry.sides(glyph)[across] for glyph in glyphs)
        covered = sum(geometry.sides(glyph)[along] for glyph in glyphs) / (length or 1)
        if not (thickness < 1.4 * size < 3 * em and 0.5 < covered < 1.7):
            continue
        sizes = {round(geometry.area(glyph) / size**2, 2) for glyph in glyphs}
        if (len(sizes) > 2 and length > 1.2 * size) or (
            0.5 * em < size < 1.6 * em and _is_framed(box, frames, em)
        ):
            places = tuple(place for place, _ in row)
            words.append(
                Phrase("", geometry.grown(box, 0.1 * size), size, places, 270 * sideways, unread=len(glyphs))
            )
    return words


def _rows(shapes: list[tuple[int, Shape]], em: float) -> list[list[tuple[int, Shape]]]:
    """Small fills of one colour that are painted in turn, each beside the last."""

    def is_small(shape: Shape) -> bool:
        short, long = sorted(geometry.sides(shape.bbox))
        return short < 2.5 * em if _is_intricate(shape) else long < 1.5 * em and short < 0.3 * em

    def apart(one: tuple[int, Shape], other: tuple[int, Shape]) -> bool:
        (place, a), (next_place, b) = one, other
        size = min(em, max(*geometry.sides(a.bbox), *geometry.sides(b.bbox)))
        return next_place - place > 1 or a.fill != b.fill or geometry.gap(a.bbox, b.bbox) > 0.9 * size

    return list(split_when(((n, s) for n, s in shapes if s.stroke in (None, s.fill) and is_small(s)), apart))


def _is_framed(box: Box, shapes: Index[Shape], em: float) -> bool:
    """Whether it is all that a plain shape holds, at its centre."""
    frames = [
        s
        for s in shapes.near(box)
        if geometry.share_within(box, s.bbox) > 0.99 and geometry.area(s.bbox) > 2 * geometry.area(box)
    ]
    frame = min(frames, key=lambda shape: geometry.area(shape.bbox), default=None)
    if (
        not frame
        or abs(geometry.centre(frame.bbox) - geometry.centre(box)) > 0.5 * em
        or sum(len(part.segments) for part in frame.subpaths) > 40
    ):
        return False
    inside = [
        s.bbox
        for s in shapes.near(frame.bbox)
        if geometry.share_within(s.bbox, geometry.grown(frame.bbox, -0.1 * em)) > 0.99
    ]
    return all(geometry.share_within(other, geometry.grown(box, 0.3 * em)) > 0.9 for other in inside)


def _reach(subpath: Subpath) -> Box:
    return geometry.bounds([complex(*segment[-1]) for segment in subpath.segments])
