"""Recognise the running text by how it is set."""

import re

from diagrambank_builder.extract.layout.blocks import BULLET, SECTION, Block, ends_sentence, is_bold, is_code
from diagrambank_builder.extract.layout.template import LONG_LINE, Template
from diagrambank_builder.extract.pdf.letters import breadth
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.pdf.vocabulary import any_of, words

_TAG = re.compile(r"(?:^| )\((?:[A-Z]\.?)?\d{1,3}(?:\.\d+)?[a-z]?\)$")
_NOTE = re.compile(r"(?:\d{1,2}|[*∗⋆†‡§] ?)(?:[A-Z][a-z ]|http)")
PANEL = re.compile(r"\(?[a-z]\) ")  # opens a sub-caption
SOURCE = re.compile(rf"[(（]?{any_of(words('source'))} ?[:：.–—-]")
_FIGURE_NOTE = re.compile(rf"[(（]?{any_of(words('source', 'note'))} ?[:：.–—-]")


def is_prose(block: Block, template: Template) -> bool:
    """Whether a block is set like the running text."""
    rows, first = block.rows, block.rows[0]
    if block.label or first.turn or PANEL.match(first.text) or not template.is_body_size(block.size):
        return False
    if template.starts_column(block):
        # A few words alone may as well be a label that happens to touch the margin.
        running = first.text[0].islower() and " " in first.text
        enough = len(rows) > 1 or breadth(first.text) >= LONG_LINE or ends_sentence(first) or running
        return enough and any(row.font in template.fonts for row in rows)
    indented = template.starts_column(block, 5 * template.size)
    if indented and BULLET.match(first.text) and first.font in template.fonts:
        return True
    long = sum(breadth(row.text) >= 0.7 * LONG_LINE for row in rows)
    evidence = min(long, 3) + indented + template.ends_column(block)
    return evidence >= (3 if template.ends_column(block) else 4) and any(
        row.font == template.font for row in rows
    )


def is_footnote(block: Block, template: Template) -> bool:
    """Small print that opens with a mark. LaTeX sets it over a float at the foot of a column."""
    first = block.rows[0]
    return (
        _NOTE.match(first.text) is not None
        and len(first.text) > 15
        and block.size < 0.95 * template.size
        and template.starts_column(block, 2 * template.size)
        and any(row.font in template.fonts for row in block.rows)
    )


def is_note(row: Line) -> bool:
    """Whether a row opens the note or source line under a figure."""
    return _FIGURE_NOTE.match(row.text) is not None


def is_paragraph(block: Block, template: Template) -> bool:
    """Prose that fills its column, as the rows of a program or a list do not."""
    *full, _ = block.rows
    width = min(
        (x - block.x0 for x in template.rights if x > block.x1 - 3), default=0.8 * template.area.width
    )
    filled = sum(row.width > 0.85 * width for row in full)
    return 2 * filled > len(full) and is_prose(block, template) and not is_code(block)


def is_numbered_formula(block: Block, template: Template) -> bool:
    row = block.rows[-1]
    if not _TAG.search(row.text[-12:]) or row.font not in template.fonts:
        return False
    # A word processor sets the number at a tab stop, short of the margin.
    near = any(-2.5 < x - row.x1 < 3 * template.size for x in template.rights or [template.area.x1])
    return template.ends_column(row) or (near and template.is_body_size(row.size) and row.text[0] == "(")


def is_heading(block: Block, template: Template) -> bool:
    row = block.rows[0]
    return (
        not block.label
        and not row.turn
        and row.size > 0.95 * template.size
        and row.font in template.fonts
        and template.starts_column(block)
        and (is_bold(row) or row.size > 1.1 * template.size or bool(SECTION.match(row.text)))
    )
