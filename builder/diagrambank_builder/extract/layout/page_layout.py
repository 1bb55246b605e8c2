"""Sort out one page: what is wall and what is piece, and where the figures are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from diagrambank_builder.extract.layout.blocks import (
    SECTION,
    Block,
    ends_sentence,
    gather_blocks,
    is_bold,
    is_code,
    join_rows,
)
from diagrambank_builder.extract.layout.frames import Frames
from diagrambank_builder.extract.layout.free_space import Scene, has_drawing
from diagrambank_builder.extract.layout.furniture import beyond_heads, header_rules
from diagrambank_builder.extract.layout.masthead import abstract_block, title_block
from diagrambank_builder.extract.layout.prose import (
    is_footnote,
    is_heading,
    is_numbered_formula,
    is_paragraph,
    is_prose,
)
from diagrambank_builder.extract.layout.regions import find_regions
from diagrambank_builder.extract.layout.stationery import Stationery
from diagrambank_builder.extract.layout.tables import table_body
from diagrambank_builder.extract.layout.template import Template, long_lines
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.hidden import hidden_lines
from diagrambank_builder.extract.pdf.marks import Mark
from diagrambank_builder.extract.pdf.page import Line, Page
from diagrambank_builder.extract.pdf.scans import is_scan, scanned_marks


@dataclass
class Layout:
    page: Page
    blocks: list[Block]
    heads: list[Line]  # running headers and footers
    stationery: Stationery
    figures: dict[Block, Box] = field(default_factory=dict)  # by caption
    tables: list[Box] = field(default_factory=list)
    walls: list[Box] = field(default_factory=list)

    @property
    def captions(self) -> list[Block]:
        return [block for block in self.blocks if block.label and block.label.figure]

    @cached_property
    def marks(self) -> list[Mark]:
        """What is drawn on the page, less its furniture. Most pages are never asked."""
        page, marks = self.page, self.stationery.all_marks(self.page)
        if page.lines and is_scan(page, marks):
            marks = scanned_marks(page)
        for strip in beyond_heads(page, self.heads):
            marks = [
                mark for mark in marks if mark.y1 > strip.y1 or not strip.surrounds(mark.within(page.box))
            ]
        return self.stationery.without([m for m in marks if not (m.covers(page.box) and page.lines)], page)

    @property
    def has_text(self) -> bool:
        """Unlike a page that one figure has to itself."""
        return any(len(long_lines(block.rows)) > 1 for block in self.blocks if not block.label)

    def is_drawn(self, caption: Block) -> bool:
        """Whether a caption has a figure that is more than words."""
        box = self.figures.get(caption)
        return box is not None and has_drawing(box, self.marks)

    def is_floating(self, block: Block) -> bool:
        """Whether it lies in a figure or a table."""
        return any(box.holds(block) for box in (*self.figures.values(), *self.tables))

    def remove(self, block: Block) -> None:
        self.blocks.remove(block)
        self.figures.pop(block, None)


def drop_hidden_text(layout: Layout, template: Template) -> None:
    """Take out what no reader sees, if running text seems to go through a drawing."""
    page, em = layout.page, template.size
    shapes = [mark for mark in layout.marks if mark.y1 - mark.y0 > 2 * em and mark.x1 - mark.x0 > 2 * em]
    labels = [caption.rows[0] for caption in layout.captions]
    text = [line.core.grown(-1) for line in (*labels, *long_lines(page.lines)) if line.size > 0.75 * em]
    crossed = (_runs_into(line, shape) for shape in shapes[:100] for line in text)
    if any(crossed) and not is_scan(page, layout.stationery.all_marks(page)):
        suspects = [line for line in page.lines if line.size > 0.75 * em]
        if hidden := set(hidden_lines(page, suspects)):
            page.lines = [line for line in page.lines if line not in hidden]
            layout.blocks = gather_blocks(join_rows(page.lines), template)


def _runs_into(line: Box, shape: Mark) -> bool:
    if shape.image:
        return shape.holds(line)
    return shape.y0 < line.y0 and line.y1 < shape.y1 and line.x0 < shape.x0 < line.x1


def find_figures(layout: Layout, template: Template) -> None:
    """Read the page the likely way and, while a caption is left without a figure, in more generous ways."""
    template, marks, captions = template.on(layout.page), layout.marks, layout.captions
    # A box round a caption is mostly a sidebar's, with text of its own beside the figure.
    sidebars = {m for m in marks if m.y1 - m.y0 > 30 and not m.image and any(map(m.surrounds, captions))}
    likely = _set_scene(layout, [mark for mark in marks if mark not in sidebars], template, _is_text)
    layout.figures, layout.tables, layout.walls = _solve(likely, layout)
    for is_wall in (_is_surely_text, _is_running_text):
        if len(layout.figures) < len(captions):
            lost = [caption for caption in captions if caption not in layout.figures]
            figures, tables, walls = _solve(_set_scene(layout, marks, template, is_wall), layout, lost)
            if len(figures) > len(layout.figures):
                layout.figures, layout.tables, layout.walls = figures, tables, walls
    if cut := [caption for caption in layout.figures if _is_cut_short(caption, layout, template)]:
        whole, _, _ = _solve(_set_scene(layout, marks, template, _is_running_text), layout)
        layout.figures |= {c: whole[c] for c in cut if c in whole and whole[c].holds(layout.figures[c])}


def _is_cut_short(caption: Block, layout: Layout, template: Template) -> bool:
    """Whether a figure is words alone, whose rows carry straight on into what was taken for a wall."""
    box = layout.figures[caption]
    if box.y0 > caption.y0 or layout.is_drawn(caption):
        return False
    over = Box(box.x0, box.y0 - 1.6 * template.size, box.x1, box.y0)  # room for a blank row
    lasts = (block.rows[-1] for block in layout.blocks if not block.label and block.y1 < box.y0 + 2)
    return any(over.overlaps(row) and not (ends_sentence(row) or is_bold(row)) for row in lasts)


def _solve(
    scene: Scene, layout: Layout, lost: Sequence[Block] = ()
) -> tuple[dict[Block, Box], list[Box], list[Box]]:
    """The figures, the tables and the walls. Tables go first, so that no figure takes one in.

    What stands right over a `lost` caption was not a table's after all.
    """
    tables = []
    for block in layout.blocks:
        body = table_body(scene, block) if block.label and not block.label.figure else None
        if body and not any(-2 < c.y0 - body.y1 < 2 * scene.template.size and c.shares_x(body) for c in lost):
            scene.claim(body)
            tables.append(body)
    return find_regions(scene), tables, scene.walls


def _set_scene(
    layout: Layout, marks: list[Mark], template: Template, is_wall: Callable[[Block, Template], bool]
) -> Scene:
    page = layout.page
    header = header_rules(page, marks, layout.heads, template)
    marks = [mark for mark in marks if mark not in header]
    frames = Frames(marks, layout.blocks, template.size)
    walls: list[Box] = [*layout.heads, *header]
    pieces: list[Box] = list(marks)
    formulas: list[Line] = []
    for block in layout.blocks:
        if block.label:
            walls.append(block)
        elif is_wall(block, template) and not (frames.enclose(block) or frames.adjoin(block)):
            walls += (row.core for row in block.rows)
            if is_numbered_formula(block, template):
                formulas.append(block.rows[-1])
        else:
            pieces += (row for row in block.rows if row not in header)
    scene = Scene(page.box, walls, pieces, layout.captions, template)
    for number in formulas:
        if formula := _formula(number, scene):
            scene.claim(formula)
    for find in (title_block, abstract_block):
        if found := find(page, layout.blocks, marks, template):
            scene.claim(found)
    return scene


def _formula(number: Line, scene: Scene) -> Box | None:
    """The pieces that stand on the row of a formula's number, as a picture of the formula does."""
    em = scene.template.size
    left = max((x for x in scene.template.lefts if x < number.x1 - 10 * em), default=scene.page.x0) - em
    level = [
        p for p in scene.pieces if p.y0 < number.base and p.y1 > number.base - em and left < p.x0 < number.x1
    ]
    return box if level and (box := union([number.core, *level])).height < 5 * em else None


def _is_text(block: Block, template: Template) -> bool:
    return is_prose(block, template) or _stands_apart(block, template)


def _is_surely_text(block: Block, template: Template) -> bool:
    """Prose only if flush with its column. A dialogue or list that makes up a figure is mostly inset."""
    flush = any(abs(block.x0 - x) < 2 for x in template.margins) and not is_code(block)
    return (flush and is_prose(block, replace(template, page_size=0))) or _stands_apart(block, template)


def _is_running_text(block: Block, template: Template) -> bool:
    """Whole paragraphs only. Pseudocode can be set just like the body, and with bold words like headings."""
    return is_paragraph(block, template) or (is_heading(block, template) and bool(SECTION.match(block.text)))


def _stands_apart(block: Block, template: Template) -> bool:
    return is_heading(block, template) or is_numbered_formula(block, template) or is_footnote(block, template)
