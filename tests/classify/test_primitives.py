import pymupdf
import pytest

from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.marks import read_marks
from diagrambank_builder.extract.pdf.page import read_page
from diagrambank_builder.extract.primitives import is_typeset

FRAME = (100, 100, 300, 200)


def arrows(page):
    for y in (120, 150, 180):
        page.draw_polyline([(280, y), (290, y + 4), (280, y + 8)], fill=(0, 0, 0), closePath=True)


def picture(page):
    page.insert_image((240, 110, 295, 190), pixmap=pymupdf.Pixmap(pymupdf.csRGB, (0, 0, 8, 8), False))


@pytest.mark.parametrize(
    ("lines", "extra", "typeset"),
    [(6, None, True), (1, None, False), (6, arrows, False), (6, picture, False)],
)
def test_a_framed_listing_is_typeset_until_it_has_arrows_or_a_picture(lines, extra, typeset):
    with pymupdf.open() as document:
        page = document.new_page()
        page.draw_rect(FRAME)
        page.insert_text((105, 115), ["total = total + weight[i]"] * lines, fontname="cour", fontsize=9)
        if extra:
            extra(page)
        parsed = read_page(document, 1)
        assert is_typeset(parsed, read_marks(parsed), Box(*FRAME)) is typeset
