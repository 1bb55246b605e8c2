"""PowerPoint files, in LibreOffice and as python-pptx reads them."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import pymupdf
import pytest
from pptx import Presentation

from diagrambank_graphs.formats.pptx import to_pptx
from diagrambank_graphs.graph import Recognition
from formats.diagrams import CREDIT, HOSTILE, ONE_LINE_CREDIT, Diagram, difference, labelled, pipeline

DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
ZOOM = 720 / 400  # of the pipeline, on its slide


def deck_of(diagram, credit=None):
    return Presentation(io.BytesIO(to_pptx(diagram.drawing, diagram.recognition, credit)))


def shapes_of(holder):
    for shape in holder.shapes:
        yield from shapes_of(shape) if hasattr(shape, "shapes") else [shape]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """A folder of what LibreOffice made of each deck."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice's soffice on PATH")
    folder = tmp_path_factory.mktemp("decks")
    deck_of(pipeline()).save(folder / "pipeline.pptx")
    deck_of(labelled(HOSTILE), CREDIT).save(folder / "hostile.pptx")
    (folder / "drawing.pptx").write_bytes(to_pptx(pipeline().drawing, Recognition(None, None)))
    moved = deck_of(pipeline())
    next(shape for shape in shapes_of(moved.slides[0]) if shape.name == "Input").top -= round(
        30 * ZOOM * 12700
    )
    moved.save(folder / "moved.pptx")
    for kind in ("pdf", "fodp"):
        office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        subprocess.run(
            [*office, "--convert-to", kind, *folder.glob("*.pptx")], cwd=folder, check=True, timeout=180
        )
    return folder


def connectors_in(file):
    """The words of the shapes that each connector is glued to, with its ends in the figure's points."""
    page = ElementTree.parse(file).find(f".//{DRAW}page")
    words = {shape.get(f"{DRAW}id"): "".join(shape.itertext()).strip() for shape in page.iter()}
    for connector in page.iter(f"{DRAW}connector"):
        ends = tuple(words[connector.attrib[f"{DRAW}{end}-shape"]] for end in ("start", "end"))
        places = (connector.get(SVG + name).removesuffix("cm") for name in ("x1", "y1", "x2", "y2"))
        yield ends, [float(place) * 72 / 2.54 / ZOOM for place in places]


@pytest.mark.parametrize("name", ["pipeline", "drawing"])
def test_it_looks_like_the_original(opened, name):
    [page] = pymupdf.open(opened / f"{name}.pdf")
    assert difference(pipeline().drawing, page.get_pixmap(dpi=120).pil_image()) < 0.003
    assert {"Encoder", "codes", "Photo", "training", "time"} <= set(page.get_text().split())


def test_connectors_are_glued_at_both_ends(opened):
    ends = [ends for ends, _ in connectors_in(opened / "pipeline.fodp")]
    # A picture has no words, and nor has the bend that carries the long way round.
    wordless = [("", "Input"), ("Loss", ""), ("", "")]
    assert sorted(ends) == sorted(
        [("Input", "Encoder"), ("Encoder", "Decoder"), ("Decoder", "Loss"), *wordless]
    )


def test_an_arrow_follows_a_box_that_is_moved(opened):
    places = dict(connectors_in(opened / "moved.fodp"))
    assert places["Input", "Encoder"] == pytest.approx([70, 30, 115, 60], abs=0.8)


def test_labels_and_the_credit_stay_text(opened):
    assert [ends[0] for ends, _ in connectors_in(opened / "hostile.fodp")] == HOSTILE
    notes = ElementTree.parse(opened / "hostile.fodp").find(f".//{DRAW}page/{{*}}notes")
    assert ONE_LINE_CREDIT in "".join(notes.itertext())


def test_a_long_credit_is_whole_in_the_notes():
    credit = "By " + ", ".join(f"Author {number}" for number in range(100))
    deck = deck_of(pipeline(), credit)
    assert deck.slides[0].notes_slide.notes_text_frame.text == credit
    assert deck.core_properties.comments == credit[:255]


def test_a_container_is_a_group_of_native_shapes():
    [slide] = deck_of(pipeline()).slides
    group = next(shape for shape in slide.shapes if shape.name == "Model")
    named = {shape.text: shape for shape in group.shapes if shape.has_text_frame}
    assert named.keys() == {"Model", "Encoder", "Decoder", "codes"}
    assert named["Decoder"].auto_shape_type.name == "OVAL"


def test_an_arrow_that_meets_a_box_off_centre_has_a_site_there():
    diagram = Diagram()
    diagram.box("A", (10, 10, 110, 110))
    diagram.box("B", (200, 10, 300, 110))
    diagram.arrow("A", "B", (110, 30), (200, 30))
    source, _, connector = deck_of(diagram).slides[0].shapes
    [glue] = connector.element.xpath(".//a:stCxn")
    site = source.element.xpath(".//a:cxn/a:pos")[int(glue.get("idx"))]
    formulas = [source.element.xpath(f".//a:gd[@name='{site.get(axis)}']/@fmla")[0] for axis in "xy"]
    assert int(glue.get("id")) == source.shape_id
    assert formulas == ["*/ w 100000 100000", "*/ h 20000 100000"]


@pytest.mark.parametrize("size", [(2, 1), (400, 3), (30_000, 500)])
def test_the_slide_has_a_size_that_powerpoint_takes(size):
    deck = deck_of(Diagram(*size))
    assert all(1 <= side.inches <= 56 for side in (deck.slide_width, deck.slide_height))
