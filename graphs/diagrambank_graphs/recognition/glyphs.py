"""Words that are painted as outlines, whether OCR has read them or not."""

from more_itertools import split_when

from diagrambank_graphs.drawing import Box, Element, Picture, Shape, Subpath, Word
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, share_within
from diagrambank_graphs.recognition.paths import is_white
from diagrambank_graphs.recognition.phrases import Phrase


def marked_glyphs(place: int, shape: Shape, read: Index[Phrase]) -> list[Phrase]:
    """Glyphs that the PDF holds as text but that could not stay live, by line, less what OCR has read."""
    words = [phrase.box for phrase in read.near(shape.bbox)]
    glyphs = [
        box for box in map(_reach, shape.subpaths) if not any(share_within(box, word) > 0.5 for word in words)
    ]
    width, height = geometry.sides(shape.bbox)
    if shape.reads and shape.reads.isprintable() and len(glyphs) == len(shape.subpaths):
        size = 1.3 * (height if len(shape.reads) < 3 else min(width, height))
        return [Phrase(shape.reads, geometry.grown(shape.bbox, 0.1 * size), size, (place,))]
    reach = max((max(geometry.sides(glyph)) for glyph in glyphs), default=0)
    phrases = []
    for row in split_when(glyphs, lambda a, b: geometry.gap(a, b) > 1.2 * reach):
        box = geometry.union_all(row)
        width, height = geometry.sides(box)
        sideways = height > 1.8 * width and len(row) > 3
        size = 1.3 * (width if sideways else height)
        phrases.append(
            Phrase("", geometry.grown(box, 0.1 * size), size, (place,), 270 * sideways, unread=len(row))
        )
    return phrases


def recognized_word(
    word: Word, live: list[Phrase], shapes: list[tuple[int, Shape]], pictures: list[Picture]
) -> Phrase | None:
    """An OCR line, unless it repeats live text or misreads a shape. It replaces text that it completes."""
    text = word.text.strip(" →←↑↓—")
    if not any(map(str.isalnum, text)) or any(
        phrase.text == text and share_within(word.bbox, phrase.box) > 0.5 for phrase in live
    ):
        return None
    width, height = geometry.sides(word.bbox)
    sideways = height > 1.5 * width and len(text) > 2
    thickness = width if sideways else height
    glyphs = {place: shape for place, shape in shapes if _spells(shape, word.bbox, thickness)}
    live = [phrase for phrase in live if share_within(phrase.box, word.bbox) > 0.5]
    if any(
        share_within(word.bbox, picture.bbox) > 0.1
        and (not live or share_within(picture.bbox, word.bbox) > 0.8)
        for picture in pictures
    ):
        box = word.bbox
    elif any(shape.reads is not None or _is_intricate(shape) or text in "Il1" for shape in glyphs.values()):
        parts = [_reach(part) for shape in glyphs.values() for part in shape.subpaths]
        ink = [part for part in parts if share_within(part, word.bbox) > 0.5] or [word.bbox]
        others = [shape for place, shape in shapes if place not in glyphs]
        if any(_parts_letters(shape, ink) or _runs_between(shape, ink) for shape in others):
            return None  # OCR ran the labels of two nodes together
        ink += [phrase.box for phrase in live]
        box = geometry.grown(geometry.union_all(ink), 0.08 * thickness)
    else:
        return None
    elements = (*glyphs, *(place for phrase in live for place in phrase.elements))
    size = max((phrase.size for phrase in live), default=0.8 * thickness)
    return Phrase(text, box, size, elements, 270 * sideways)


def _parts_letters(shape: Shape, letters: list[Box]) -> bool:
    """Whether a filled box holds one stretch of the letters, and the rest lie well outside it."""
    if not shape.fill or is_white(shape.stroke or shape.fill) or len(shape.subpaths) > 1:
        return False
    inside = sum(share_within(letter, shape.bbox) > 0.95 for letter in letters)
    outside = sum(not share_within(letter, shape.bbox) for letter in letters)
    return inside > 1 and outside > 1 and inside + outside >= len(letters) - 1


def _runs_between(shape: Shape, letters: list[Box]) -> bool:
    """Whether a stroke lies level in a gap between the letters."""
    whole = geometry.union_all(letters)
    is_within = (
        share_within(shape.bbox, whole) > 0.99
        and geometry.sides(shape.bbox)[0] > 0.4 * geometry.sides(whole)[1]
    )
    return (
        bool(shape.stroke)
        and is_within
        and all(geometry.overlaps(shape.bbox, letter)[0] <= 0 for letter in letters)
    )


def _spells(shape: Shape, box: Box, thickness: float) -> bool:
    if shape.reads is not None:
        return any(share_within(_reach(part), box) > 0.5 for part in shape.subpaths)
    if not shape.fill or share_within(shape.bbox, geometry.grown(box, 0.12 * thickness)) < 0.9:
        return False
    width, height = geometry.sides(shape.bbox)
    if len(shape.subpaths) == 1 and geometry.area(shape.bbox) > 0.75 * geometry.area(box):
        return False  # a backdrop
    is_head = not _is_intricate(shape) and min(width, height) > 0.5 * max(width, height) > 0.12 * thickness
    is_head |= sum(len(part.segments) for part in shape.subpaths) == 2
    return not is_head and shape.stroke in (None, shape.fill)


def _is_intricate(shape: Shape) -> bool:
    return sum(len(subpath.segments) for subpath in shape.subpaths) > 5


def outlined_words(
    shapes: list[tuple[int, Shape]], frames: Index[tuple[int, Shape]], em: float
) -> list[Phrase]:
    """Words that nobody has read: rows of small curly fills of several sizes, or a lone symbol in a box."""
    words = []
    for row in _rows(shapes, em):
        parts = [part for _, shape in row for part in shape.subpaths if len(part.segments) > 5]
        glyphs = [_reach(part) for part in parts]
        if len(parts) < 3 and all(len(part.segments) <= 9 for part in parts):  # as many as a rounded box has
            continue
        box = geometry.union_all(shape.bbox for _, shape in row)
        width, height = geometry.sides(box)
        sideways = height > 1.8 * width and len(glyphs) > 2
        along, across = (1, 0) if sideways else (0, 1)
        length, thickness = (width, height)[along], (width, height)[across]
        size = 1.3 * max(geometry.sides(glyph)[across] for glyph in glyphs)
        covered = sum(geometry.sides(glyph)[along] for glyph in glyphs) / (length or 1)
        widest = max(geometry.sides(glyph)[along] for glyph in glyphs)
        if not (thickness < 1.4 * size < 3 * em and 0.5 < covered < 1.9 and widest < 2.5 * size):
            continue
        sizes = {round(geometry.area(glyph) / size**2, 2) for glyph in glyphs}
        is_word = len(sizes) > 2 and length > 1.2 * size
        is_pair = (  # a symbol and its index
            len(row) == len(sizes) == 2
            and covered < 1.1
            and size > 0.6 * em
            and all(len(part.segments) > 12 for part in parts)
        )
        if is_word or is_pair or (0.3 * em < size < 1.6 * em and _is_framed(box, frames, em)):
            places = tuple(place for place, _ in row)
            words.append(
                Phrase("", geometry.grown(box, 0.1 * size), size, places, 270 * sideways, unread=len(glyphs))
            )
    return words


def lone_symbol(elements: list[Element], middle: complex, em: float) -> Box | None:
    """The box of the one or two curly fills, or the one picture, that are the size of a letter."""
    marks = [
        mark
        for mark in elements
        if max(geometry.sides(mark.bbox)) < 1.5 * em
        and abs(geometry.centre(mark.bbox) - middle) < 0.7 * em
        and (
            isinstance(mark, Picture) or (isinstance(mark, Shape) and not mark.stroke and _is_intricate(mark))
        )
    ]
    if not marks or len(marks) > 3 or len(elements) > len(marks) + 2:
        return None
    box = geometry.union_all(mark.bbox for mark in marks)
    return geometry.grown(box, 0.1 * em) if 0.4 * em < geometry.sides(box)[1] < 1.6 * em else None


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


def _is_framed(box: Box, shapes: Index[tuple[int, Shape]], em: float) -> bool:
    """Whether it is all that a plain shape holds, at its centre."""
    around = [shape for _, shape in shapes.near(box) if share_within(box, shape.bbox) > 0.99]
    roomy = [shape for shape in around if geometry.area(shape.bbox) > 2 * geometry.area(box)]
    frame = min(roomy, key=lambda shape: geometry.area(shape.bbox), default=None)
    if not frame or abs(geometry.centre(frame.bbox) - geometry.centre(box)) > 0.5 * em:
        return False
    room = geometry.grown(frame.bbox, -0.1 * em)
    held = [shape.bbox for _, shape in shapes.near(frame.bbox) if share_within(shape.bbox, room) > 0.99]
    is_plain = sum(len(part.segments) for part in frame.subpaths) <= 40
    return is_plain and all(share_within(other, geometry.grown(box, 0.3 * em)) > 0.9 for other in held)


def _reach(subpath: Subpath) -> Box:
    return geometry.bounds(
        [complex(*subpath.start), *(complex(*segment[-1]) for segment in subpath.segments)]
    )
