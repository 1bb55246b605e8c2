"""Find the title block and the abstract, so that a teaser under them takes in neither."""

import re

from diagrambank_builder.extract.layout.blocks import ABSTRACT, Block, is_code
from diagrambank_builder.extract.layout.free_space import is_drawing
from diagrambank_builder.extract.layout.template import Template, long_lines
from diagrambank_builder.extract.pdf.geometry import Box, bands, union
from diagrambank_builder.extract.pdf.marks import Mark
from diagrambank_builder.extract.pdf.page import Line, Page

_ADDRESS = re.compile(
    r"@[\w-]+\.[a-z]|https?:|www\.|\w\.(?:com|org|edu|io|ai)\b"
    r"|Universit|Institut|(?i:equal contribution|project page)"
)
_SUPPLEMENT = re.compile(r"supplementa|appendi", re.IGNORECASE)  # has a title of its own


def title_block(page: Page, blocks: list[Block], marks: list[Mark], template: Template) -> Box | None:
    """From the title to the last row that is surely a name or an address, ahead of any picture."""
    em = template.size
    # A logo or a link's icon is not as tall as a picture.
    pictures = [box for box in map(union, bands(filter(is_drawing, marks))) if box.height > 3 * em]
    rows = [row for block in blocks for row in block.rows if not row.turn and row.base < page.box.y1 / 2]
    large = [row for row in rows if row.size > 1.08 * em and len(row.text) > 7]
    title = max((row for row in large if not any(p.holds(row) for p in pictures)), key=_rank, default=None)
    if not title or (page.number > 1 and not any(_SUPPLEMENT.search(row.text) for row in large)):
        return None
    ends = [
        *(picture.y0 + 2.5 * em for picture in pictures if picture.y1 > title.base + 3 * em),
        *(b.y0 for b in blocks if b.y0 > title.base and (b.label or ABSTRACT.match(b.rows[0].text))),
    ]
    under = [row for row in rows if title.base < row.base < min(ends, default=page.box.y1)]
    # Words in a picture can be as large as a name, but are seldom in the paper's own type.
    sure = [
        row for row in under if _ADDRESS.search(row.text) or (row in large and row.font in template.fonts)
    ]
    # A byline of any size is centred under the title, and stands clear of the picture, unlike its labels.
    top = min((picture.y0 for picture in pictures if picture.y0 > title.base), default=0)
    sure += [row for row in under if row.base < top - em and _is_byline(row, title)]
    return union([row.core for row in (title, *sure)])


def abstract_block(page: Page, blocks: list[Block], marks: list[Mark], template: Template) -> Box | None:
    """The first page's abstract, which is often set smaller than the body, or in a box as a prompt is."""
    top = min((block.y0 for block in blocks if block.label), default=0)
    over = [block for block in blocks if page.number == 1 and block.y1 < top and not block.rows[0].turn]
    headed = next((block for block in over if ABSTRACT.match(block.rows[0].text)), None)
    paragraphs = [block for block in over if _is_long_paragraph(block, template) and not is_code(block)]
    if not paragraphs or not (headed or paragraphs[0].width > 0.7 * template.area.width):
        return None
    text = union(
        [paragraphs[0], headed] if headed and headed.distance(paragraphs[0]) < 30 else paragraphs[:1]
    )
    frames = [mark for mark in marks if mark.surrounds(text.grown(-2)) and not mark.image]
    frame = union([text, *frames])
    pictured = any(
        mark.height > 3 * template.size and frame.holds(mark) for mark in marks if mark not in frames
    )
    return text if pictured else frame.grown(1)


def _is_long_paragraph(block: Block, template: Template) -> bool:
    full = [row for row in long_lines(block.rows) if row.width > 0.9 * block.width]
    return len(full) > 4 and block.size > 0.8 * template.size


def _is_byline(row: Line, title: Line) -> bool:
    return abs(row.x0 + row.x1 - title.x0 - title.x1) < 6 and len(row.text.split()) >= 4


def _rank(row: Line) -> tuple[int, float]:
    return round(row.size), -row.base
