"""One figure's vector form, from its page."""

import pymupdf
from shapely.errors import ShapelyError

from diagrambank_builder.extract.model import BBox
from diagrambank_builder.extract.pdf.page import PDF_ERRORS, Page
from diagrambank_graphs.drawing import Drawing
from diagrambank_graphs.graph import Recognition
from diagrambank_graphs.recognition import recognize
from diagrambank_graphs.svg.write import to_svg

from .contents import Contents
from .model import Budget, Limits, NoVectorForm, VectorForm
from .pdf.trace import trace, upright_page
from .words import Line, ocr_labels, ocr_lines, own_lines, small_type


def vectorize(page: pymupdf.Page, bbox: BBox, dpi: int, limits: Limits) -> VectorForm:
    """`bbox` and `dpi` are those of the figure's `image`. Raises `NoVectorForm`."""
    budget = Budget(limits)
    try:
        upright = upright_page(page, bbox)
        drawing = trace(upright, bbox, budget)
        svg = to_svg(drawing)
        budget.check(size=len(svg.encode()))
        contents = Contents(drawing)
        own, read, recognition = read_drawing(upright, bbox, drawing, contents, budget)
    except (*PDF_ERRORS, ArithmeticError, ShapelyError) as error:
        raise NoVectorForm("not_drawn", f"it cannot be drawn ({error})") from error
    small = small_type(own + read)
    return VectorForm(
        form=contents.form,
        svg=svg,
        graph=recognition.graph,
        graph_coverage=recognition.coverage,
        words=tuple(line.word for line in own + read),
        words_source="ocr" if read else "pdf",
        smallest_text=small and round(small * dpi / 72, 1),
    )


def read_drawing(
    page: Page, bbox: BBox, drawing: Drawing, contents: Contents, budget: Budget
) -> tuple[list[Line], list[Line], Recognition]:
    """Its own lines of text, those that OCR read from its page, and its graph."""
    own, unread = own_lines(drawing), contents.unread
    read = ocr_lines(page, bbox, drawing, unread, own) if unread else []
    budget.check()
    recognition = recognize(drawing, [line.word for line in own + read])
    if recognition.unread and (labels := ocr_labels(page, bbox, drawing, recognition.unread)):
        read += labels
        recognition = recognize(drawing, [line.word for line in own + read])
    return own, read, recognition
