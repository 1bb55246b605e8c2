"""A drawing is written in plain elements, and reads back as it was."""

import io
from dataclasses import astuple
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from diagrambank_graphs.drawing import Drawing, Gradient, Picture, Run, Shape, Stop, Subpath, Text
from diagrambank_graphs.svg.geometry import bounds, rectangle
from diagrambank_graphs.svg.read import from_svg
from diagrambank_graphs.svg.write import to_svg
from drawn_pages import drawn

ROUNDED = (
    "20 10 m 80 10 l 85.523 10 90 14.477 90 20 c 90 40 l 90 45.523 85.523 50 80 50 c "
    "20 50 l 14.477 50 10 45.523 10 40 c 10 20 l 10 14.477 14.477 10 20 10 c f"
)
CIRCLE = (
    "1 0 m 1 .5523 .5523 1 0 1 c -.5523 1 -1 .5523 -1 0 c "
    "-1 -.5523 -.5523 -1 0 -1 c .5523 -1 1 -.5523 1 0 c f"
)


@pytest.mark.parametrize(
    ("content", "markup"),
    [
        ("2 0 0 2 0 0 cm 5 5 20 10 re f", '<rect x="10" y="70" width="40" height="20"/>'),
        (ROUNDED, '<rect x="10" y="50" width="80" height="40" rx="10"/>'),
        ("20 0 0 20 50 50 cm " + CIRCLE, '<circle cx="50" cy="50" r="20"/>'),
        ("30 0 0 20 50 50 cm " + CIRCLE, '<ellipse cx="50" cy="50" rx="30" ry="20"/>'),
        ("10 10 m 50 10 l 50 30.5 l f", '<path d="M10 90h40v-20.5z"/>'),
    ],
)
def test_a_shape_is_its_plainest_element(content, markup):
    assert to_svg(drawn(content)).splitlines()[1:-1] == [markup]


@given(st.text(min_size=1))
@settings(max_examples=50)
def test_any_text_stays_text(text):
    label = f'</text><script>"{text}'
    glyph = Shape(rectangle((1, 1, 9, 9)), (1, 1, 9, 9), "#000000", reads=label)
    root = ElementTree.fromstring(to_svg(Drawing(99, 99, (Text(label, (0, 0, 9, 9), (0, 9), 9), glyph))))
    assert [child.tag.split("}")[1] for child in root] == ["text", "rect"]
    assert root[0].text.startswith("</text><script>") and root[1].get("aria-label") == root[0].text


places = st.tuples(st.integers(100, 1900), st.integers(100, 900)).map(lambda p: (p[0] / 10, p[1] / 10))
colors = st.sampled_from(["#000000", "#dae8fc", "#ff0000"])


@st.composite
def any_shape(draw):
    points = draw(st.lists(places, min_size=6, max_size=6, unique=True))
    outline = (Subpath(points[0], ((points[1],), tuple(points[2:5]), (points[5],)), draw(st.booleans())),)
    return Shape(
        outline,
        bounds(outline),
        draw(st.none() | colors),
        draw(colors),
        draw(st.sampled_from([0.25, 1, 3])),
        draw(st.sampled_from([(), (3, 1.5)])),
        draw(st.sampled_from([1, 0.5])),
        join=draw(st.sampled_from(["miter", "round"])),
    )


@given(st.lists(any_shape(), max_size=5))
@settings(max_examples=40)
def test_shapes_read_back_as_they_were(elements):
    svg = to_svg(Drawing(200, 100, tuple(elements)))
    back = from_svg(svg)
    assert (back.width, back.height, to_svg(back)) == (200, 100, svg)
    for was, now in zip(elements, back.elements, strict=True):
        assert now.bbox == pytest.approx(was.bbox, abs=0.02)
        for field in ("fill", "stroke", "stroke_width", "dashes", "opacity", "join"):
            assert getattr(now, field) == getattr(was, field)


def test_text_gradients_clips_and_pictures_read_back_as_they_were():
    png = io.BytesIO()
    Image.new("RGB", (3, 2), "red").save(png, "png")
    runs = [Run("Loss ", 0, 25, 10, bold=True), Run("total", 25, 15, 7, -2, "serif", False, True, "#ff0000")]
    gradient = Gradient((10, 10), (50, 30), (Stop(0, "#ff0000"), Stop(1, "#0000ff", 0.5)))
    box, window = (10, 10, 50, 30), rectangle((0, 0, 30, 90))
    elements = (
        Text.from_runs(runs, (60, 80), -90, 0.5),
        Shape(rectangle(box), box, gradient.mean, "#000000", gradient=gradient, miter_limit=4, clip=window),
        Picture((100, 10, 130, 50), png.getvalue(), "multiply"),
    )
    text, *rest = from_svg(to_svg(Drawing(200, 100, elements))).elements
    assert rest == list(elements[1:])
    assert (text.angle, text.opacity) == (-90, 0.5)
    assert [astuple(run) for run in text.runs] == [pytest.approx(astuple(run)) for run in runs]
    assert text.bbox == pytest.approx(elements[0].bbox)
