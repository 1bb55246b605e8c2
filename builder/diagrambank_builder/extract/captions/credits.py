"""Keep a figure's source line with its caption, where the licence gate looks for credits."""

import re
from dataclasses import replace

from diagrambank_builder.extract.layout.blocks import Block, ends_sentence
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.prose import SOURCE, is_note
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.vocabulary import any_of, words

_OWN = re.compile(rf"\W*{any_of(words('own'))}[\W\d]*")
_CREDIT = re.compile(rf"©|\b{any_of(words('credit'))}")


def add_credits(layout: Layout) -> None:
    for caption, figure in layout.figures.items():
        for block in layout.blocks:
            if not block.label and _credits_another(block) and _is_under(block, figure, caption, layout):
                *rows, last = caption.rows
                ended = last if ends_sentence(last) else replace(last, text=f"{last.text}.")
                caption.rows = [*rows, ended, *block.rows]


def _credits_another(block: Block) -> bool:
    if not is_note(block.rows[0]):
        return False
    source = SOURCE.match(text := block.text)
    return not _OWN.fullmatch(text, source.end()) if source else _CREDIT.search(text) is not None


def _is_under(block: Block, figure: Box, caption: Block, layout: Layout) -> bool:
    """Close under all that is drawn. Within the drawing, "Source:" is more likely an example's."""
    drawn = [mark for mark in layout.marks if figure.holds(mark)]
    whole = union([figure, caption])
    if not drawn or not block.shares_x(whole) or any(b.label and b.holds(block) for b in layout.blocks):
        return False
    return union(drawn).y1 < block.rows[0].base and block.y0 < whole.y1 + 2.5 * block.size
