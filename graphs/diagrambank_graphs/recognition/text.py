"""All of a drawing's text: live, read by OCR, or still unread."""

from collections.abc import Sequence
from itertools import groupby

from diagrambank_graphs.drawing import Drawing, Picture, Shape, Text, Word
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, neighbours, share_within
from diagrambank_graphs.recognition.glyphs import marked_glyphs, outlined_words, recognized_word
from diagrambank_graphs.recognition.phrases import Phrase, usual_size, without_shadows
from diagrambank_graphs.recognition.pictures import is_formula


def read_phrases(drawing: Drawing, words: Sequence[Word]) -> list[Phrase]:
    """The drawing's own text, and the OCR lines that add to it, each with the outlines that spell it."""
    placed = list(enumerate(drawing.elements))
    texts = [(place, text) for place, text in placed if isinstance(text, Text) and text.text.strip()]
    shapes = Index(
        ((n, shape) for n, shape in placed if isinstance(shape, Shape)), lambda found: found[1].bbox
    )
    pictures = Index((p for p in drawing.elements if isinstance(p, Picture)), lambda picture: picture.bbox)
    live = without_shadows([_live(text, place, turn) for turn, (place, text) in enumerate(texts)])

    boxes = [word.bbox for word in words]
    beneath = (index.near_each(boxes) for index in (Index(live, lambda phrase: phrase.box), shapes, pictures))
    read = [phrase for found in zip(words, *beneath, strict=True) if (phrase := recognized_word(*found))]
    read = [  # a line that was read again, more closely, replaces the first reading
        phrase
        for phrase, near in neighbours(read, read)
        if not any(_overlie(phrase, later) for later in near[near.index(phrase) + 1 :])
    ]
    spelled = {place for phrase in read for place in phrase.elements}
    phrases = [phrase for phrase in live if phrase.elements[0] not in spelled] + read

    marked = [found for found in shapes.items if found[1].reads is not None]
    by_ocr = Index(read, lambda phrase: phrase.box)
    phrases += [phrase for place, shape in marked for phrase in marked_glyphs(place, shape, by_ocr)]
    unmarked = [
        (n, shape) for n, shape in shapes.items if shape.fill and shape.reads is None and n not in spelled
    ]
    em, known = usual_size(phrases, drawing), Index(phrases, lambda phrase: phrase.box)
    formulas = [
        Phrase("", picture.bbox, min(1.2 * geometry.sides(picture.bbox)[1], em), (place,), unread=1)
        for place, picture in placed
        if isinstance(picture, Picture)
        and is_formula(picture, em)
        and not any(share_within(picture.bbox, phrase.box) > 0.5 for phrase in known.near(picture.bbox))
    ]
    return phrases + formulas + outlined_words(unmarked, shapes, em)


def _overlie(a: Phrase, b: Phrase) -> bool:
    return max(share_within(a.box, b.box), share_within(b.box, a.box)) > 0.7


def _live(text: Text, place: int, turn: int) -> Phrase:
    return Phrase(
        _spelling(text), text.bbox, text.size, (place,), text.angle % 360, text.fill, (turn,), text.bold
    )


def _spelling(text: Text) -> str:
    """A superscript comes before the subscript under it, as TeX has it. Word paints them the other way."""
    runs = []
    for _, group in groupby(text.runs, lambda run: bool(run.rise)):
        runs += sorted(group, key=lambda run: run.rise < 0)
    return ("".join(run.text for run in runs) or text.text).strip()
