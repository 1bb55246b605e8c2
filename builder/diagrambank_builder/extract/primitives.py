"""What a figure is made of in the PDF, as evidence for the classifier."""

from collections.abc import Sequence

from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.marks import Mark
from diagrambank_builder.extract.pdf.page import Page

TEXT_SHARE = 0.2  # of the figure's area, at least
PICTURE_SHARE = 0.05  # at most
BENT_MARKS = 2  # at most: a rounded frame is a fill and a stroke


def is_typeset(page: Page, marks: Sequence[Mark], box: Box) -> bool:
    """Whether it is text, rules and frames, as code and tables are: no arrowhead, curve or picture."""
    area = box.width * box.height
    if sum(line.width * line.height for line in page.lines if box.holds(line)) < TEXT_SHARE * area:
        return False
    edge = box.grown(3)
    pictures = sum(mark.width * mark.height for mark in marks if mark.image and box.holds(mark))
    bent = sum(not (mark.plain or mark.image) and edge.surrounds(mark) for mark in marks)
    return pictures < PICTURE_SHARE * area and bent <= BENT_MARKS
