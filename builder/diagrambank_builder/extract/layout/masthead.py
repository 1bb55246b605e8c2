"""Find a title block, so that a teaser under it takes in no authors or links."""

import re

from diagrambank_builder.extract.layout.blocks import ABSTRACT, Block
from diagrambank_builder.extract.layout.free_space import is_drawing
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box, bands, union
from diagrambank_builder.extract.pdf.page import Line, Mark, Page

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


def _is_byline(row: Line, title: Line) -> bool:
    return abs(row.x0 + row.x1 - title.x0 - title.x1) < 6 and len(row.text.split()) >= 4


def _rank(row: Line) -> tuple[int, float]:
    return round(row.size), -row.base
