"""Sort out one page: which blocks are captions, what is wall and what is piece, and where the figures are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .blocks import Block, is_heading, is_prose
from .geometry import Box
from .page import Line, Mark, Page, read_marks
from .regions import Scene, find_regions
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
    """Unlabel "Figure 2. We then…" in a paper that also has "Figure 2:", and mostly writes that."""
    labels = [block.label for layout in layouts for block in layout.captions if block.label]
    marks = Counter(label.mark for label in labels)
    usual = max(marks, key=lambda mark: (marks[mark], mark in (":", "|")), default="")
    taken = {label.number for label in labels if label.mark == usual}
    for layout in layouts:
        for block in layout.captions:
            if block.label and block.label.mark not in (usual, ":") and block.label.number in taken:
                block.label = None


def find_figures(layout: Layout, template: Template) -> None:
    scene = _set_scene(layout, template)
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
        elif (is_prose(block, template) or is_heading(block, template)) and not _framed(block, frames):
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
