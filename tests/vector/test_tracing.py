"""A page's paint becomes the shapes, lines and pictures that it looks like."""

import numpy as np
import pymupdf
import pytest
from PIL import Image

from diagrambank_builder.extract.pdf.page import read_page
from diagrambank_builder.extract.pdf.render import draw
from diagrambank_builder.vector.model import Limits
from diagrambank_builder.vector.pdf.trace import read_drawing
from diagrambank_graphs.svg.write import to_svg
from drawn_pages import BOX, difference, drawn, image_stream, page_of, pictures, rendered, say, shapes, texts

RAMP = (
    "/Function<</FunctionType 2/Domain[0 1]/C0[1 0 0]/C1[0 0 1]/N 1>>/Extend[true true]/ColorSpace/DeviceRGB"
)
QUARTERS = Image.fromarray(np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [0, 0, 0]]])).resize(
    (80, 80), 0
)
FORM = "/Subtype/Form/BBox[0 0 200 100]/Group<</S/Transparency/CS/DeviceRGB>>"
STREAMS = {
    "alpha": image_stream(Image.linear_gradient("L").resize((80, 80))),
    "photo": image_stream(QUARTERS),
    "clear": image_stream(QUARTERS, "/SMask {alpha}"),
    "tile": ("/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 20 20]/XStep 20/YStep 20", b"0 0 10 10 re f"),
    "mask": (FORM, b"1 g 0 0 90 100 re f .5 g 90 0 30 100 re f"),
}
RESOURCES = (
    f"/Shading<</Line<</ShadingType 2/Coords[20 10 150 90]{RAMP}>>"
    f"/Ball<</ShadingType 3/Coords[100 50 0 100 50 40]{RAMP}>>>>"
    "/XObject<</Photo {photo}/Clear {clear}>>/Pattern<</Tile {tile}>>"
    "/ExtGState<</Half<</ca .5/CA .5>>/Multiply<</BM/Multiply>>/Masked<</SMask<</S/Luminosity/G {mask}>>>>>>"
)
TRIANGLE = "20 10 m 180 20 l 100 90 l h "
PAINTS = {
    "dashes": "4 w 1 J [10 12] 3 d 10 10 m 50 120 150 -20 190 90 c S",
    "even_odd": "10 10 100 80 re 30 30 40 40 re f*",
    "stretched_pen": "6 0 0 1 0 0 cm 2 w 10 10 m 10 90 l S",
    "stretched_dashes": "3 0 0 1 0 0 cm 8 w [4 4] 0 d 3 50 m 60 50 l S",
    "clip": TRIANGLE + "W n 1 0 0 rg 0 0 m 200 0 l 100 60 l f 8 w 0 40 m 200 70 l S",
    "two_clips": TRIANGLE + "W n 0 0 200 100 re 80 30 30 30 re W* n 0 0 130 100 re f",
    "linear_gradient": TRIANGLE + "W n /Line sh",
    "radial_gradient": TRIANGLE + "W n /Ball sh",
    "pattern": "/Pattern cs /Tile scn " + TRIANGLE + "f",
    "opacity": "1 0 0 rg 10 10 100 60 re f /Half gs 0 0 1 rg 50 30 100 60 re f",
    "blend": "1 1 0 rg 10 10 100 60 re f /Multiply gs 0 1 1 rg 50 30 100 60 re f",
    "soft_mask": "/Masked gs 0 .5 0 rg " + TRIANGLE + "f",
    "turned_picture": "50 30 -30 50 90 5 cm /Photo Do",
    "flipped_picture": "-80 0 0 -80 120 90 cm /Photo Do",
    "clear_picture": "0 40 200 20 re f 80 0 0 80 40 10 cm /Clear Do",
}


@pytest.mark.parametrize("paint", PAINTS)
def test_the_svg_looks_like_the_page(paint):
    page = page_of(PAINTS[paint], RESOURCES, STREAMS)
    true = draw(read_page(page.parent, 1), BOX, 144)
    assert difference(true, Image.new("RGB", true.size, "white")) > 0.02
    assert difference(true, rendered(to_svg(read_drawing(page, BOX)), true.width)) < 0.003


def test_a_linear_gradient_stays_a_shape():
    (shape,) = drawn(PAINTS["linear_gradient"], RESOURCES, STREAMS).elements
    assert len(shape.gradient.stops) <= 5 and len(shape.subpaths[0].segments) == 2


def test_a_fill_and_its_stroke_are_one_shape():
    (shape,) = drawn("1 0 0 rg 0 0 1 RG 2 0 0 2 0 0 cm 5 5 20 10 re B").elements
    assert (shape.bbox, shape.fill, shape.stroke, shape.stroke_width) == (
        (10, 70, 50, 90),
        "#ff0000",
        "#0000ff",
        2,
    )


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("sideways", [False, True])
def test_the_drawing_matches_the_crop_on_a_turned_and_cropped_page(rotation, sideways):
    turn = "0 1 -1 0 150 0 cm " if sideways else ""
    page = page_of(turn + "30 30 m 70 35 l 40 70 l f " + say("Figure 1: Ours.", 20, 15, 6))
    page.set_cropbox(pymupdf.Rect(5, 2, 195, 98))
    page.set_rotation(rotation)
    bbox = tuple(page.rect + (3, 4, -5, -6))  # noqa: RUF005
    true, drawing = draw(read_page(page.parent, 1), bbox, 144), read_drawing(page, bbox)
    assert drawing.elements[-1].angle == 0
    assert difference(true, rendered(to_svg(drawing), true.width)) < 0.01


def test_a_line_holds_its_subscripts_and_styles_and_ends_at_a_wide_gap():
    content = (
        say("Loss", font="B") + say("x", 43, font="I") + say("t", 47.5, 48, 7) + say("next", 90, font="M")
    )
    first, second = drawn(content).elements
    assert (first.text, second.text, second.family) == ("Loss xt", "next", "monospace")
    assert [(r.family, r.bold, r.italic, round(r.rise)) for r in first.runs] == [
        ("serif", True, False, 0),
        ("serif", False, True, 0),
        ("sans-serif", False, False, -2),
    ]


def test_text_that_is_filled_and_stroked_is_said_once():
    assert texts(drawn("2 Tr " + say("Encoder"))) == ["Encoder"]


def test_glyphs_with_a_broken_encoding_stay_outlines():
    table = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <7a> <0021> endbfrange"
    font = "/X<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode {table}>>"
    drawing = drawn(say("backlog", font="X") + say("sound", y=20), streams={"table": ("", table)}, fonts=font)
    assert texts(drawing) == ["sound"]
    assert [shape.reads for shape in shapes(drawing)] == [""]


def test_glyphs_that_borrow_the_first_letter_of_their_formula_stay_outlines():
    letters = {"73": "dc60", "61": "dc60", "6d": "dc60", "76": "dc63"}  # Word says "sssv" of "samv", twice
    pairs = " ".join(f"<{code}> <d835{low}d835{low}>" for code, low in letters.items())
    table = f"1 begincodespacerange <00> <ff> endcodespacerange 4 beginbfchar {pairs} endbfchar".encode()
    font = "/X<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode {table}>>"
    drawing = drawn(say("samv", font="X"), streams={"table": ("", table)}, fonts=font)
    assert "".join(texts(drawing)).replace(" ", "") == "sv"
    assert {shape.reads for shape in shapes(drawing)} == {""}


def test_a_picture_keeps_its_own_pixels_up_to_the_cap():
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (120, 240, 3), np.uint8))
    page = page_of("72 0 0 36 10 10 cm /P Do", "/XObject<</P {p}>>", {"p": image_stream(noise)})
    assert pictures(read_drawing(page, BOX))[0].tobytes() == noise.tobytes()
    assert pictures(read_drawing(page, BOX, Limits(picture_dpi=120)))[0].size == (120, 60)


def test_a_picture_in_strips_is_one_picture():
    strips = "".join(f"q 80 0 0 4 20 {y} cm /Photo Do Q " for y in range(20, 60, 4))
    (picture,) = drawn(strips, RESOURCES, STREAMS).elements
    assert picture.bbox == pytest.approx((20, 40, 100, 80))
