"""Tell text in a box, such as a prompt, from the running text whose type it shares."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from diagrambank_builder.extract.layout.blocks import Block, ends_sentence, is_bold, is_code
from diagrambank_builder.extract.pdf.geometry import Box, bands, union
from diagrambank_builder.extract.pdf.marks import Mark


class Frames:
    def __init__(self, marks: list[Mark], blocks: list[Block], em: float) -> None:
        self._tall = [mark for mark in marks if mark.y1 - mark.y0 > em]
        self._fences = [
            *_fences(marks, blocks, em),
            *_over_captions(self._tall, blocks, em),
            *_listings(self._tall, blocks, em),
        ]

    def adjoin(self, block: Block) -> bool:
        """Whether a block is one unfinished row that hugs a drawing, as the titles over a row of plots do."""
        row = block.rows[0]
        if len(block.rows) > 1 or ends_sentence(row) or is_bold(row):
            return False
        core = row.core
        return any(mark.shares_x(core) and mark.distance(core) < 0.5 * row.size for mark in self._tall)

    def enclose(self, block: Block) -> bool:
        """Whether a block has a ground behind it, a line down each side, or rules close over and under it."""
        top, bottom = block.rows[0].base - 2, block.rows[-1].base
        level = [mark for mark in self._tall if mark.y0 < (top + bottom) / 2 < mark.y1]
        if any(m.x0 < block.x0 and m.x1 > block.x1 and m.y0 < top and m.y1 > bottom for m in level):
            return True
        sides = [mark.x0 for mark in level if mark.width < 3]
        if any(0 < block.x0 - x < 30 for x in sides) and any(x > block.x1 for x in sides):
            return True
        return any(fence.holds(block) for fence in self._fences)


def _fences(marks: list[Mark], blocks: list[Block], em: float) -> Iterator[Box]:
    """The spaces between like rules that text fills, with no caption among it."""
    alike: dict[tuple[int, int], list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.x1 - mark.x0 > 10 * em and mark.is_rule:
            alike[round(mark.x0), round(mark.x1)].append(mark)
    for rules in alike.values():
        for upper, lower in pairwise(sorted(rules, key=lambda rule: rule.y0)):
            space = union([upper, lower])
            inside = [block for block in blocks if space.holds(block)] if space.height > em else []
            if inside and not any(block.label for block in inside):
                text = union(inside)
                captioned = any(block.label and 0 < block.y0 - lower.y0 < 2 * em for block in blocks)
                if max(text.y0 - upper.y1, lower.y0 - text.y1) < (1.6 * em if captioned else em):
                    yield space


def _over_captions(drawings: list[Mark], blocks: list[Block], em: float) -> Iterator[Box]:
    """The text beside, between or under a stack of drawings, where one caption is under them all."""
    for caption in (block for block in blocks if block.label and block.label.figure):
        over = [mark for mark in drawings if mark.y1 < caption.y0 + em and mark.shares_x(caption)]
        text = [block for block in blocks if block.y1 < caption.y0 + 1 and block.shares_x(caption)]
        top, reach = caption.y0, 3 * em
        for layer in map(union, reversed(bands(over))):
            if top - layer.y1 > reach and not _hangs_from(layer, top, text, em):
                break
            top, reach = layer.y0, em
        for block in text:
            is_level = top - em < block.y0 and top < block.y1 and block.size > 0.65 * em
            # A drawing's blank margin can lie over the running text.
            if is_level and (is_code(block) or not any(map(block.grown(-0.4 * em).overlaps, over))):
                yield block


def _listings(drawings: list[Mark], blocks: list[Block], em: float) -> Iterator[Box]:
    """The code that is stacked straight over a caption, with its line numbers and comments."""
    for caption in (block for block in blocks if block.label and block.label.figure):
        over = [block for block in blocks if block.y1 < caption.y0 + 1 and block.x0 < caption.x1]
        top, listing = caption.y0, list[Block]()
        for block in sorted(over, key=lambda block: -block.y1):
            if block.label or top - block.y1 > (1.6 if listing else 3) * em:
                break
            ends = (replace(block, rows=[row]) for row in block.rows[:2] + block.rows[-1:])
            if any(map(is_code, ends)) and _is_ragged(block):
                top, listing = min(top, block.y0), [*listing, block]
            elif block.shares_x(caption) and len(block.rows[0].text) > 4:
                break
        if listing and not any(map(union([*listing, caption]).holds, drawings)):
            yield union(listing)


def _is_ragged(block: Block) -> bool:
    return len(block.rows) < 3 or 2 * sum(row.x1 > block.x1 - 2 for row in block.rows) <= len(block.rows) + 1


def _hangs_from(picture: Box, bottom: float, blocks: list[Block], em: float) -> bool:
    """Whether a few rows, close under a picture, fill the space down to `bottom`."""
    rows = [block for block in blocks if picture.y1 < (block.y0 + block.y1) / 2 < bottom]
    if not rows or any(block.label for block in rows) or picture.height < 3 * em:
        return False
    text = union(rows)
    return text.y0 - picture.y1 < 0.6 * em and text.height < 6.5 * em and bottom - text.y1 < 2 * em
