"""Sort out one page: which blocks are captions, what is wall and what is piece, and where the figures are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .blocks import Block, is_heading, is_numbered_formula, is_prose
from .geometry import Box
from .page import Line, Mark, Page, read_marks
from .regions import find_regions
from .rooms import Scene
from .tables import table_body
from .template import Template, header_rules


@dataclass
class Layout:
    page: Page
    blocks: list[Block]
    heads: list[Line]  # running headers and footers
    figures: dict[Block, Box] = field(default_factory=dict)  # by caption
    tables: list[Box] = field(default_factory=list)
    walls: list[Box] = field(default_factory=list)

    @property
    def captions(self) -> list[Block]:
        return [block for block in self.blocks if block.label and block.label.figure]


def drop_false_captions(layouts: Sequence[Layout]) -> None:
    """Unlabel "Figure 2. We then…" where another "Figure 2" is set as the paper's captions mostly are."""
    captions = [(block, block.label) for layout in layouts for block in layout.captions if block.label]
    styles = Counter((label.mark, block.rows[0].font) for block, label in captions)
    usual = max(styles, key=lambda style: (styles[style], style[0] in (":", "|")), default=None)
    taken = {label.number for block, label in captions if (label.mark, block.rows[0].font) == usual}
    for block, label in captions:
        if label.number in taken and (label.mark, block.rows[0].font) != usual and label.mark != ":":
            block.label = None


def drop_idle_captions(layouts: Sequence[Layout]) -> None:
    """Unlabel what has no figure while another with its number has, as in a list of figures."""
    found = {block.label.number for layout in layouts for block in layout.figures if block.label}
    for layout in layouts:
        for block in layout.captions:
            if (
                block.label
                and block not in layout.figures
                and (block.label.number in found or not block.label.mark)
            ):
                block.label = None


def find_figures(layout: Layout, template: Template) -> None:
    scene = _set_scene(layout, template.on(layout.page))
    for block in layout.blocks:
        if block.label and not block.label.figure and (body := table_body(scene, block)):
            scene.claim(body)
            layout.tables.append(body)
    layout.figures = find_regions(scene)
    layout.walls = scene.walls


def _set_scene(layout: Layout, template: Template) -> Scene:
    page = layout.page
    marks = [
        m for m in read_marks(page) if m.width < 0.98 * page.box.width or m.height < 0.98 * page.box.height
    ]
    header = header_rules(page, marks, layout.heads, template)
    walls: list[Box] = [*layout.heads, *header]
    pieces: list[Box] = [mark for mark in marks if mark not in header]
    frames = [mark for mark in marks if mark.height > template.size]
    for block in layout.blocks:
        if block.label:
            walls.append(block)
        elif any(
            test(block, template) for test in (is_prose, is_heading, is_numbered_formula)
        ) and not _framed(block, frames):
            walls += (_core(row) for row in block.rows)
        else:
            pieces += block.rows
    return Scene(page.box, walls, pieces, layout.captions, template)


def _core(row: Line) -> Box:
    """A row without the tall, empty boxes of maths fonts."""
    return Box(row.x0, row.base - 0.8 * row.size, row.x1, row.base + 0.3 * row.size)


def _framed(block: Block, marks: list[Mark]) -> bool:
    """Whether a block has a ground behind it, or a line down each side."""
    middle = (block.y0 + block.y1) / 2
    level = [mark for mark in marks if mark.y0 < middle < mark.y1]
    if any(
        m.x0 < block.x0 and m.x1 > block.x1 and m.y0 < block.y0 + 2 and m.y1 > block.y1 - 2 for m in level
    ):
        return True
    sides = [mark.x0 for mark in level if mark.width < 3]
    return any(0 < block.x0 - x < 30 for x in sides) and any(x > block.x1 for x in sides)
