"""Read a paper's title, authors and abstract from its first page."""

from collections.abc import Sequence

from .layout import Layout
from .model import Front
from .page import Line
from .template import Template
from .words import Speller


def read_front(layouts: Sequence[Layout], lines: list[Line], template: Template, speller: Speller) -> Front:
    blocks = [block for block in layouts[0].blocks if len(block.rows[0].text) > 3]
    title = max(blocks, key=lambda block: block.size, default=None)
    return Front(title=speller.join(row.text for row in title.rows) if title else None)
