"""Give a caption the rest of its legend: a title, a translation, more paragraphs and more columns."""

import re
from collections.abc import Callable

from diagrambank_builder.extract.layout.blocks import Block, ends_sentence, is_bold
from diagrambank_builder.extract.layout.free_space import is_drawing
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.prose import is_footnote, is_note
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.labels import says_nothing

_FIRST_PANEL = re.compile(r"\([Aa](?:\)|[–,-]| and )|[Aa][,)] ")


def complete_legends(layout: Layout, template: Template) -> None:
    template = template.on(layout.page)
    for caption in layout.captions:
        if caption in layout.blocks:
            _Legend(caption, layout, template).complete()


class _Legend:
    def __init__(self, caption: Block, layout: Layout, template: Template) -> None:
        self.caption, self.layout, self.template = caption, layout, template
        self.column: Box = union([caption])  # the last one so far

    def complete(self) -> None:
        self._drop_overprint()
        self._take_under(self._is_translation)
        self._take_under(self._is_title)
        while self._take_under(self._is_paragraph) or self._take_next_column():
            pass

    def _drop_overprint(self) -> None:
        """What starts where the caption does: its label again, to fake bold type, or a hidden title."""
        first = self.caption.rows[0]
        for other in [block for block in self.layout.blocks if block is not self.caption]:
            over = abs(other.rows[0].base - first.base) < 1 and abs(other.x0 - first.x0) < 1
            if over and not (other.label and len(other.text) > len(self.caption.text)):
                self.layout.blocks.remove(other)

    def _take(self, block: Block) -> None:
        self.caption.extend(block)
        self.layout.blocks.remove(block)

    def _take_under(self, belongs: Callable[[Block], bool]) -> bool:
        column = self.column
        under = (b for b in self.layout.blocks if b.rows[0].base > column.y1 and b.shares_x(column))
        block = min(under, key=lambda block: block.y0, default=None)
        if not block or block.rows[0].turn or not belongs(block):
            return False
        if self._drawn(Box(column.x0, column.y1, column.x1, block.y1), Box.holds):
            return False
        self._take(block)
        self.column = union([column, *(row.core for row in block.rows)])
        return True

    def _gap(self, block: Block) -> float:
        return (block.rows[0].core.y0 - self.column.y1) / self.caption.size

    def _drawn(self, space: Box, meets: Callable[[Box, Box], bool] = Box.overlaps) -> list[Box]:
        return [mark for mark in self.layout.marks if meets(space, mark) and is_drawing(mark)]

    def _is_translation(self, block: Block) -> bool:
        own, other = self.caption.label, block.label
        return bool(own and other and own.name == other.name and other.figure and self._gap(block) < 1.5)

    def _is_title(self, block: Block) -> bool:
        """Under a number that has a line to itself, and over the figure."""
        caption, em = self.caption, self.caption.size
        aligned = min(abs(block.x0 - caption.x0), abs(block.x0 + block.x1 - caption.x0 - caption.x1) / 2) < 3
        return (
            not block.label
            and aligned
            and self._gap(block) < 2
            and len(block.rows) < 4
            and block.size > 0.8 * em
            and says_nothing(caption.text)
            and self.layout.has_text
            and not self._drawn(block.grown(-2))
            and bool(self._drawn(Box(0, block.y1, self.layout.page.box.x1, block.y1 + 4 * em)))
            and not self._drawn(Box(caption.x0, caption.y0 - 1.5 * em, block.x1, caption.y0))
        )

    def _is_paragraph(self, block: Block) -> bool:
        caption, template = self.caption, self.template
        if block.label or self._gap(block) > 1.2 or not -2 < block.x0 - self.column.x0 < 1.5 * caption.size:
            return False
        if (
            not 0.84 < block.size / caption.size < 1.03
            or is_footnote(block, template)
            or is_note(block.rows[0])
        ):
            return False
        if len(block.text) < 25 or self._drawn(block.grown(-2)):
            return False
        panels = len(caption.rows) < 4 and _FIRST_PANEL.match(block.text) is not None
        if template.is_body_size(block.size):
            return panels and is_bold(caption.rows[0])
        return (panels and len(block.rows) > 1) or _reads_as_text(block)

    def _take_next_column(self) -> bool:
        column, em = self.column, self.caption.size
        for block in self.layout.blocks:
            level = abs(block.rows[0].core.y0 - column.y0) < 1.6 * em and 0 < block.x0 - column.x1 < 5 * em
            if level and self._is_column(block):
                self._take(block)
                self.column = union([row.core for row in block.rows])
                return True
        return False

    def _is_column(self, block: Block) -> bool:
        """As wide as the last, in the same type, and under the same figure."""
        column, last, em = self.column, self.caption.rows[-1], self.caption.size
        if block.label or len(self.caption.rows) < 2 or abs(block.size - last.size) > 0.05 * em:
            return False
        if (
            block.y1 > column.y1 + 2.5 * em
            or block.width > 1.15 * column.width
            or self._drawn(block.grown(-2))
        ):
            return False
        if len(block.rows) > 1 and block.width < 0.8 * column.width:
            return False
        over = Box(block.x0, block.y0 - 5 * em, block.x0 + column.width, block.y0)
        rivals = (b for b in self.layout.blocks if b.label and b is not self.caption)
        if not self._drawn(over) or any(b.shares_x(block) and b.distance(block) < 5 * em for b in rivals):
            return False
        spanned = any(mark.x0 < column.x1 - 2 * em for mark in self._drawn(over))
        small = not self.template.is_body_size(block.size)
        return not ends_sentence(last) or ((small or spanned) and _reads_as_text(block))


def _reads_as_text(block: Block) -> bool:
    """Unlike a table's cells or a picture's labels."""
    *full, last = block.rows
    return ends_sentence(last) or (bool(full) and all(row.width > 0.85 * block.width > 100 for row in full))
