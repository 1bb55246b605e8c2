"""What a reader cannot see reaches neither the SVG nor the words."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

from diagrambank_builder.vector.pdf.trace import read_drawing
from diagrambank_graphs.svg.geometry import flatten
from drawn_pages import BOX, drawn, image_stream, page_of, pictures, say, shapes, texts

SECRET, OPEN = say("secret"), say("open", 120, 20)
COVER = "1 1 0 rg 19.5 49.5 30 8 re f "
SCRIBBLE = "21 51 m 25 56 l 30 51 l 35 56 l 40 51 l S "
FORM = "/Subtype/Form/BBox[0 0 200 100]/Group<</S/Transparency/CS/DeviceRGB>>"
STREAMS = {
    "solid": image_stream(Image.new("L", (4, 4), 255)),
    "photo": image_stream(Image.new("RGB", (4, 4), "green")),
    "masked": image_stream(Image.new("RGB", (4, 4), "green"), "/SMask {solid}"),
    "group": (FORM, (SECRET + COVER).encode()),
    "mask": (FORM, b"1 g 100 0 100 100 re f"),
}
RESOURCES = (
    "/XObject<</Photo {photo}/Masked {masked}/Group {group}>>"
    "/ExtGState<</Clear<</ca 0/CA 0>>/Half<</ca .5>>/Mask<</SMask<</S/Luminosity/G {mask}>>>>>>"
)
WAYS = {
    "clipped": "100 0 100 100 re W n {}",
    "clipped_by_a_slant": "0 0 m 200 0 l 200 100 l h W n {}",
    "in_a_clips_hole": "0 0 200 100 re 10 40 60 30 re W* n {}",
    "covered": "{}" + COVER,
    "covered_by_two": "{} 1 1 0 rg 15 45 17 20 re f 32 45 30 20 re f",
    "covered_by_a_thick_line": "{} 1 1 0 RG 14 w 10 53 m 70 53 l S",
    "covered_by_a_picture": "{} 50 0 0 20 10 45 cm /Photo Do",
    "covered_by_a_masked_picture": "{} 50 0 0 20 10 45 cm /Masked Do",
    "transparent": "/Clear gs {}",
    "masked": "/Mask gs {}",
    "off_the_page": "1 0 0 1 -100 0 cm {}",
}


def small_shapes(drawing):
    return [shape for shape in shapes(drawing) if "#ffff00" not in (shape.fill, shape.stroke)]


@pytest.mark.parametrize("way", WAYS)
def test_hidden_text_and_paths_are_left_out(way):
    drawing = drawn(f"q {WAYS[way].format(SECRET + SCRIBBLE)} Q {OPEN}", RESOURCES, STREAMS)
    assert (texts(drawing), small_shapes(drawing)) == (["open"], [])


@pytest.mark.parametrize(
    "hidden",
    [
        "3 Tr " + SECRET,
        "1 g " + SECRET,
        ".995 g " + SECRET,
        COVER + SECRET,
        say("secret", size=0.01),
        "/Half gs /Group Do",
    ],
    ids=["render_mode", "white", "nearly_white", "as_its_ground", "tiny", "in_a_faded_group"],
)
def test_invisible_text_is_left_out(hidden):
    drawing = drawn(f"q {hidden} Q {OPEN}", RESOURCES, STREAMS)
    assert (texts(drawing), small_shapes(drawing)) == (["open"], [])


@pytest.mark.parametrize(
    "content",
    [
        SECRET + "/Half gs " + COVER,
        COVER + "0 g " + SECRET,
        "0 40 100 30 re f 1 g " + SECRET,
        "q 100 0 0 30 0 40 cm /Photo Do Q 1 g " + SECRET,
        SECRET + "0 0 200 100 re 10 40 60 30 re f*",
    ],
    ids=["under_a_tint", "on_a_box", "white_on_black", "white_on_a_picture", "in_a_hole"],
)
def test_text_that_shows_is_kept(content):
    assert texts(drawn(content, RESOURCES, STREAMS)) == ["secret"]


def test_white_text_is_left_out_inside_a_frame_but_not_on_hatching():
    assert texts(drawn(f"10 40 60 30 re S {OPEN} 1 g {SECRET}")) == ["open"]
    hatching = " ".join(f"10 {y} m 70 {y} l" for y in range(45, 62))
    assert texts(drawn(f"{hatching} S 1 g {SECRET}")) == ["secret"]


def test_only_the_part_of_a_line_that_shows_is_kept():
    assert texts(drawn(say("public secret") + "1 g 48 45 60 20 re f")) == ["public"]
    assert texts(read_drawing(page_of(say("public secret")), (0, 0, 48, 100))) == ["public"]


def test_hidden_layers_and_annotations_are_left_out():
    document = pymupdf.open()
    page = document.new_page(width=200, height=100)
    page.insert_text((20, 50), "secret", oc=document.add_ocg("notes", on=False))
    page.insert_text((120, 20), "open")
    page.add_freetext_annot((10, 60, 100, 90), "a reader's note")
    drawing = read_drawing(pymupdf.open(stream=document.tobytes())[0], BOX)
    assert (texts(drawing), len(drawing.elements)) == (["open"], 1)


@pytest.mark.parametrize("way", ["0 0 100 100 re W n {}", "{} 1 g 100 0 100 100 re f"])
def test_the_hidden_stretch_of_a_curve_is_left_out(way):
    curve = "0 50 m " + " ".join(f"{x} {50 + x % 10 * 4} l" for x in range(5, 200, 5)) + " S"
    xs = [x for x, _ in flatten(shapes(drawn(way.format(curve)))[0].subpaths[0])]
    assert sum(x < 100 for x in xs) == 20 and sum(x > 105 for x in xs) == 1


@pytest.mark.parametrize(
    "way",
    [
        "0 0 100 100 re W n {}",
        "0 0 m 180 0 l 0 100 l h W n {}",
        "q {} Q 1 g 105 0 95 100 re f",
        "q {} Q 95 0 0 100 105 0 cm /Photo Do",
    ],
)
def test_the_hidden_pixels_of_a_picture_are_left_out(way):
    slide = Image.new("RGB", (600, 300), "blue")
    slide.paste("red", (340, 20, 560, 120))
    streams = STREAMS | {"slide": image_stream(slide)}
    drawing = drawn(
        way.format("200 0 0 100 0 0 cm /Slide Do"), "/XObject<</Slide {slide}/Photo {photo}>>", streams
    )
    colors = {tuple(c) for c in np.unique(np.asarray(pictures(drawing)[0])[..., :3].reshape(-1, 3), axis=0)}
    assert (0, 0, 255) in colors and not any(red > blue for red, _, blue in colors)


def test_a_picture_loses_its_metadata():
    exif, jpeg = Image.Exif(), io.BytesIO()
    exif[0x010E] = "secret"
    Image.new("RGB", (400, 200), "blue").save(jpeg, "jpeg", exif=exif, comment="secret")
    page = pymupdf.open().new_page(width=200, height=100)
    page.insert_image(page.rect, stream=jpeg.getvalue() + b"secret")
    (picture,) = read_drawing(page, BOX).elements
    assert picture.data.startswith(b"\xff\xd8") and b"secret" not in picture.data
