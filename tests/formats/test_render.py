"""Every format, from a stored SVG and its words."""

import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pymupdf
import pytest
from PIL import Image
from pptx import Presentation

from diagrambank_builder.convert.formats import FORMATS, render
from diagrambank_common.errors import UserError
from diagrambank_graphs.drawing import Drawing, Gradient, Shape, Stop, Word
from diagrambank_graphs.svg.geometry import bounds, rectangle
from diagrambank_graphs.svg.read import from_svg
from diagrambank_graphs.svg.write import to_svg
from formats.diagrams import CREDIT, ONE_LINE_CREDIT, difference, line, oval, picture, pipeline, text

SVG = to_svg(pipeline().drawing)
CREDIT_IN = {
    "svg": lambda data: ElementTree.fromstring(data).findtext("{*}metadata/{*}rights"),
    "pdf": lambda data: pymupdf.open("pdf", data).metadata["subject"],
    "png": lambda data: Image.open(io.BytesIO(data)).text["Copyright"],
    "drawio": lambda data: ElementTree.fromstring(data).find(".//object").get("credit"),
    "pptx": lambda data: Presentation(io.BytesIO(data)).core_properties.comments,
    "mermaid": lambda data: data.decode().splitlines()[1].removeprefix("  %% ").replace("% %", "%%"),
    "dot": lambda data: data.decode().splitlines()[0].removeprefix("// "),
    "json": lambda data: json.loads(data)["credit"],
}


def image_of(svg, dpi):
    return Image.open(io.BytesIO(render(svg, (), None, "png", dpi)))


def values_in(drawio):
    return [cell.get("value") for cell in ElementTree.fromstring(drawio).iter("mxCell") if cell.get("value")]


@pytest.mark.parametrize("to", FORMATS)
def test_the_credit_travels_inside_the_file(to):
    assert CREDIT_IN[to](render(SVG, (), CREDIT + "\0\ud800", to)) == ONE_LINE_CREDIT + "  "


def test_the_bytes_are_the_same_in_another_process_with_no_fonts(tmp_path):
    (tmp_path / "figure.svg").write_text(SVG)
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    script = """
from pathlib import Path
from diagrambank_builder.convert.formats import FORMATS, render
for to in FORMATS:
    Path(to).write_bytes(render(Path("figure.svg").read_text(), (), "By Ada", to))
"""
    settings = {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf"), "PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | settings, check=True)
    assert [to for to in FORMATS if (tmp_path / to).read_bytes() != render(SVG, (), "By Ada", to)] == []


def test_the_graph_is_read_from_the_svg():
    graph = json.loads(render(SVG, (), None, "json"))
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    arrows = {(labels[edge["source"]], labels[edge["target"]]) for edge in graph["edges"]}
    assert {("Input", "Encoder"), ("Encoder", "Decoder"), ("Decoder", "Loss")} <= arrows
    assert render(SVG, (), None, "drawio").count(b' edge="1"') == len(graph["edges"])


def test_a_pdf_is_vector_with_live_text():
    drawing = pipeline().drawing
    drawing = replace(drawing, elements=(*drawing.elements, text("α → β 编码器", 240, 195)))
    data = render(to_svg(drawing), (), None, "pdf")
    [page] = pymupdf.open("pdf", data)
    assert page.rect == (0, 0, 400, 240)
    assert {"Encoder", "(a) training", "α → β 编码器"} <= set(page.get_text().splitlines())
    assert len(page.get_images()) == 1  # the photo
    assert len(data) < 100_000
    assert difference(drawing, page.get_pixmap(dpi=144).pil_image()) == 0


def test_a_png_at_600_dpi_is_sharp_and_shows_its_text():
    image = image_of(to_svg(Drawing(144, 36, (text("Sharp 编码器", 72, 18, 20),))), 600)
    assert (image.size, round(image.info["dpi"][0])) == ((1200, 300), 600)
    grey = np.asarray(image.convert("L"))
    black, between = (grey < 20).sum(), ((grey >= 20) & (grey < 235)).sum()
    assert black > 15_000
    assert between < 0.3 * black


def test_a_png_has_true_colours_gradients_clips_dashes_and_blends():
    fade = Gradient((0, 0), (40, 0), (Stop(0, "#ff0000"), Stop(1, "#0000ff")))
    elements = (
        Shape(rectangle((0, 0, 40, 20)), (0, 0, 40, 20), fade.mean, gradient=fade),
        oval(40, 0, 80, 20, fill="#fbf3f8", clip=rectangle((40, 0, 60, 20))),
        line((0, 30), (80, 30), stroke="#000000", stroke_width=4, dashes=(10, 10)),
        Shape(rectangle((0, 25, 20, 35)), (0, 25, 20, 35), "#ffff00", blend="multiply"),
    )
    image = image_of(to_svg(Drawing(80, 40, elements)), 72)
    assert image.getpixel((10, 10)) == pytest.approx((188, 0, 67), abs=3)
    seen = [image.getpixel(point) for point in [(55, 10), (65, 10), (5, 30), (15, 30), (35, 30)]]
    assert seen == [(251, 243, 248), (255, 255, 255), (0, 0, 0), (255, 255, 0), (255, 255, 255)]


@pytest.mark.parametrize("dpi", [0, -5, 2100, 10**9])
def test_a_png_past_the_limit_is_refused(dpi):
    with pytest.raises(UserError, match=r"80,000,000 pixels. Give a dpi from 1 to 2078"):
        render(SVG, (), None, "png", dpi)


@pytest.mark.parametrize("to", FORMATS)
def test_a_figure_with_no_graph_converts_to_all_but_a_graph(to):
    svg = to_svg(Drawing(100, 50, (picture((0, 0, 100, 50), "teal"),)))
    if to in ("mermaid", "dot", "json"):
        with pytest.raises(UserError, match=r"No graph .* Convert it to drawio, pptx or svg"):
            render(svg, (), None, to)
    else:
        assert CREDIT_IN[to](render(svg, (), "By Ada", to)) == "By Ada"


@pytest.mark.parametrize("to", FORMATS)
def test_a_damaged_svg_gets_a_clear_error(to):
    with pytest.raises(UserError, match="not well-formed"):
        render(SVG[:200], (), None, to)


def test_an_svg_leaves_with_nothing_that_runs():
    svg = SVG.replace("</svg>", '<script>alert(1)</script><rect width="9" height="9" onclick="x()"/></svg>')
    assert not {b"script", b"onclick"} & {
        *render(svg, (), None, "svg").replace(b"<", b" ").replace(b"=", b" ").split()
    }


def test_an_unknown_format_is_refused():
    with pytest.raises(UserError, match="Choose one of svg, pdf, png, drawio, pptx, mermaid, dot, json"):
        render(SVG, (), None, "visio")


@pytest.mark.parametrize(("read", "values"), [("Outlined words", ["Outlined words"]), ("Wrong guess", [])])
def test_outlined_text_becomes_editable_if_it_was_read_right(read, values):
    page = pymupdf.open().new_page(width=200, height=40)
    page.insert_text((20, 25), "Outlined words", fontsize=14, fontname="tibo")
    glyphs = from_svg(page.get_svg_image(text_as_path=True))
    box = bounds(tuple(path for glyph in glyphs.elements for path in glyph.subpaths))
    drawio = render(to_svg(glyphs), [Word(read, box)], None, "drawio")
    assert values_in(drawio) == values
    assert (b"fontFamily=Times New Roman" in drawio) == (b"stencil" not in drawio) == bool(values)
