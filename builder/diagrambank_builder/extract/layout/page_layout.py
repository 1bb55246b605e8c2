"""Sort out one page: which blocks are captions, what is wall and what is piece, and where the figures are."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from diagrambank_builder.extract.layout.blocks import Block, is_code
from diagrambank_builder.extract.layout.frames import Frames
from diagrambank_builder.extract.layout.free_space import Scene
from diagrambank_builder.extract.layout.furniture import header_rules
from diagrambank_builder.extract.layout.masthead import title_block
from diagrambank_builder.extract.layout.prose import is_footnote, is_heading, is_numbered_formula, is_prose
from diagrambank_builder.extract.layout.regions import find_regions
from diagrambank_builder.extract.layout.tables import table_body
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import Line, Mark, Page, is_scan, read_marks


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
    """Read the page the likely way and, if a caption is left without a figure, a more generous way too."""
    template, page, captions = template.on(layout.page), layout.page, layout.captions
    marks = read_marks(page)
    if is_scan(page, marks):
        return
    # Crop marks and logos are level with the running header, or over it.
    top = max((head.base for head in layout.heads if head.base < page.box.y1 / 2), default=0)
    marks = [mark for mark in marks if mark.y1 > top and not mark.covers(page.box)]
    # A box round a caption is mostly a sidebar's, with text of its own beside the figure.
    sidebars = {m for m in marks if m.y1 - m.y0 > 30 and not m.image and any(map(m.surrounds, captions))}
    likely = _set_scene(layout, [mark for mark in marks if mark not in sidebars], template, _is_text)
    layout.figures, layout.tables, layout.walls = _solve(likely, layout)
    if len(layout.figures) < len(captions):
        figures, tables, walls = _solve(_set_scene(layout, marks, template, _is_surely_text), layout)
        if len(figures) > len(layout.figures):
            layout.figures, layout.tables, layout.walls = figures, tables, walls


def _solve(scene: Scene, layout: Layout) -> tuple[dict[Block, Box], list[Box], list[Box]]:
    """The figures, the tables and the walls. Tables go first, so that no figure takes one in."""
    tables = []
    for block in layout.blocks:
        if block.label and not block.label.figure and (body := table_body(scene, block)):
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
    for block in layout.blocks:
        if block.label:
            walls.append(block)
        elif is_wall(block, template) and not (frames.enclose(block) or frames.adjoin(block)):
            walls += (row.core for row in block.rows)
        else:
            pieces += (row for row in block.rows if row not in header)
    scene = Scene(page.box, walls, pieces, layout.captions, template)
    if title := title_block(page, layout.blocks, marks, template):
        scene.claim(title)
    return scene


def _is_text(block: Block, template: Template) -> bool:
    return is_prose(block, template) or _stands_apart(block, template)


def _is_surely_text(block: Block, template: Template) -> bool:
    """Prose only if flush with its column. A dialogue or list that makes up a figure is mostly inset."""
    flush = any(abs(block.x0 - x) < 2 for x in template.margins) and not is_code(block)
    return (flush and is_prose(block, replace(template, page_size=0))) or _stands_apart(block, template)


def _stands_apart(block: Block, template: Template) -> bool:
    return is_heading(block, template) or is_numbered_formula(block, template) or is_footnote(block, template)
