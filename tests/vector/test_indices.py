"""OCR of one label whose indices stand above one another."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from diagrambank_builder.vector.indices import unstacked
from diagrambank_builder.vector.ocr import read_line


def label(*pieces, ground="white", ink="black"):
    image = Image.new("RGB", (110, 72), ground)
    for text, x, baseline, size in pieces:
        ImageDraw.Draw(image).text((x, baseline), text, ink, ImageFont.load_default(size), anchor="ls")
    return image


@pytest.mark.parametrize(("ground", "ink"), [("white", "black"), ("navy", "yellow")])
def test_the_upper_index_is_read_and_then_the_lower(ground, ink):
    stacked = label(("H", 6, 54, 56), ("k", 46, 30, 34), ("37", 46, 68, 34), ground=ground, ink=ink)
    assert read_line(stacked).replace(" ", "").casefold() == "hk37"


@pytest.mark.parametrize("text", ["Hij;", "a = b", "x: 5%"])
def test_dots_and_signs_of_two_parts_stay_as_they_are(text):
    plain = label((text, 4, 50, 40))
    assert unstacked(plain) is plain
