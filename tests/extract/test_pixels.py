"""A crop shows what the page shows, and can be drawn again from its box alone."""

import io

import pymupdf
import pytest
from PIL import Image, ImageChops, ImageDraw

from diagrambank_builder.extract.model import Settings
from diagrambank_builder.extract.paper import extract_pdf
from diagrambank_builder.extract.pdf.page import read_page
from diagrambank_builder.extract.pdf.render import draw, encode


def crop(paper):
    (figure,) = paper.extract(keep=lambda image: image).figures
    return figure


def difference(a, b):
    assert a.size == b.size
    return ImageChops.difference(a, b).convert("L").getextrema()[1]


def png(image):
    data = io.BytesIO()
    image.save(data, "PNG")
    return data.getvalue()


def test_soft_mask_has_a_white_ground(paper):
    art = Image.new("RGBA", (300, 100), (0, 0, 0, 0))
    ImageDraw.Draw(art).line((0, 50, 300, 50), (0, 0, 0, 255), 6)
    sheet = paper.sheet()
    sheet.page.insert_image((150, 100, 450, 200), stream=png(art))
    sheet.line(250, 220, "Figure 1: Line art.")
    sheet.prose(260, 700)
    image = crop(paper).image
    assert image.getpixel((40, 40)) == (255, 255, 255)
    assert image.getpixel((40, image.height // 2)) == (0, 0, 0)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_page_shown_sideways_gives_upright_pixels(paper, degrees):
    sheet = paper.simple()
    upright = crop(paper)
    sheet.page.set_rotation(degrees)
    turned = crop(paper)
    assert turned.image == upright.image
    assert turned.bbox == pytest.approx(
        tuple(pymupdf.Rect(upright.bbox) * sheet.page.rotation_matrix), abs=0.02
    )


def test_sideways_content_that_rotate_sets_upright(paper):
    paper.simple()
    upright = crop(paper)
    source, paper.document = paper.document, pymupdf.open()
    page = paper.sheet(width=792, height=612).page
    page.show_pdf_page(page.rect, source, rotate=90)
    page.set_rotation(90)
    turned = crop(paper)
    assert (turned.bbox, turned.image) == (upright.bbox, upright.image)


def test_boxes_are_measured_from_the_crop_box(paper):
    sheet = paper.simple()
    whole = crop(paper)
    sheet.page.set_cropbox((48, 24, 600, 780))
    cropped = crop(paper)
    assert cropped.bbox == tuple(pymupdf.Rect(whole.bbox) - (48, 24, 48, 24))
    assert difference(cropped.image, whole.image) < 16  # rounding at smoothed edges


def test_annotations_are_not_drawn(paper):
    sheet = paper.simple()
    clean = crop(paper)
    page = sheet.page
    page.add_highlight_annot(pymupdf.Rect(300, 150, 400, 170))
    page.add_rect_annot((100, 60, 300, 150))
    page.add_freetext_annot((160, 110, 300, 140), "a reader's note")
    page.insert_link({"kind": pymupdf.LINK_GOTO, "page": 0, "from": pymupdf.Rect(160, 180, 220, 200)})
    paper.document.xref_set_key(page.annot_xrefs()[-1][0], "BS", "<</W 2>>")
    marked = crop(paper)
    assert (marked.bbox, marked.figure_text) == (clean.bbox, clean.figure_text)
    assert difference(marked.image, clean.image) <= 1  # a highlight makes MuPDF blend the page in a group


def test_type_3_glyphs_are_drawn(paper):
    """Matplotlib's labels are in such fonts."""
    page, document = paper.simple().page, paper.document
    glyph = document.get_new_xref()
    document.update_object(glyph, "<<>>")
    document.update_stream(glyph, b"1 0 0 0 1 1 d1 0 0 1 1 re f")
    document.xref_set_key(
        int(document.xref_get_key(page.xref, "Resources")[1].split()[0]),
        "Font/T3",
        f"<</Type/Font/Subtype/Type3/FontBBox[0 0 1 1]/FontMatrix[1 0 0 1 0 0]/CharProcs<</a {glyph} 0 R>>"
        "/Encoding<</Differences[97/a]>>/FirstChar 97/LastChar 97/Widths[1]>>",
    )
    last = page.get_contents()[-1]
    document.update_stream(last, document.xref_stream(last) + b" 0 g BT /T3 12 Tf 400 600 Td (a) Tj ET")
    figure = crop(paper)
    spot = [round((point - edge) * 150 / 72) for point, edge in zip((406, 186), figure.bbox, strict=False)]
    assert figure.image.getpixel(tuple(spot)) == (0, 0, 0)


def test_pixels_depend_on_the_box_alone(paper):
    """One picture at two sizes: the small crop must not be made from the large one's decoded copy."""
    noise = png(Image.effect_noise((1600, 800), 80))
    for number, width in ((1, 460), (2, 90)):
        sheet = paper.sheet()
        sheet.page.insert_image((72, 100, 72 + width, 100 + width / 2), stream=noise)
        sheet.line(72, 120 + width / 2, f"Figure {number}: Noise.")
        sheet.prose(400, 700)
    figures = paper.extract(keep=lambda image: image).figures
    assert [figure.bbox for figure in figures] == list(paper.boxes().values())
    for figure in figures:
        assert draw(read_page(pymupdf.open(paper.path), figure.page), figure.bbox, 150) == figure.image


@pytest.mark.parametrize(("size", "kind"), [((300, 200), "WEBP"), ((16_384, 2), "PNG")])
def test_encoding_is_lossless(size, kind):
    image = Image.merge("RGB", [Image.effect_noise(size, 60) for _ in "RGB"])
    decoded = Image.open(io.BytesIO(encode(image)))
    assert (decoded.format, decoded.tobytes()) == (kind, image.tobytes())


def test_errors_of_keep_are_the_callers(paper):
    def refuse(image):
        raise ValueError("disk full")

    paper.simple()
    with pytest.raises(ValueError, match="disk full"):
        extract_pdf(paper.save(), Settings(), refuse)


def test_text_that_the_crop_does_not_show_is_not_in_figure_text(paper):
    sheet = paper.sheet()
    sheet.figure((150, 100, 450, 260), "Figure 1: The model.")
    sheet.line(200, 220, "private note", size=7)
    sheet.page.draw_rect((190, 205, 300, 230), color=None, fill=(0.9, 0.9, 0.9))
    sheet.prose(320, 700)
    assert crop(paper).figure_text == "encoder"
