"""What both editors are given."""

import io
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation

from diagrambank_graphs.drawing import Shape, Text
from diagrambank_graphs.formats.canvas.arrange import arrange
from diagrambank_graphs.formats.canvas.items import Connector, Item, walk
from diagrambank_graphs.formats.drawio import to_drawio
from diagrambank_graphs.formats.pptx import to_pptx
from diagrambank_graphs.formats.text import one_line
from diagrambank_graphs.graph import Recognition
from diagrambank_graphs.svg.geometry import bounds, rectangle
from formats.diagrams import Diagram, line, oval, picture, pipeline, text


def items_of(diagram):
    return list(walk(arrange(diagram.drawing, diagram.recognition)))


def patch(box, fill):
    return Shape(rectangle(box), box, fill)


def two_boxes():
    diagram = Diagram()
    diagram.box("A", (10, 10, 50, 50))
    diagram.box("B", (150, 10, 190, 50))
    return diagram


def test_a_shadow_lies_behind_its_box_and_moves_with_it():
    loss = next(item for item in items_of(pipeline()) if getattr(item, "node", None) == "Loss")
    assert [part.body.fill for part in loss.behind] == ["#999999"]


def test_a_box_leaves_its_container_rather_than_be_hidden():
    diagram = Diagram()
    diagram.box("Frame", (0, 0, 200, 100), "#eeeeee", top=True)
    diagram.draw(patch((100, 30, 300, 70), "#ff0000"))
    diagram.box("Over the band", (120, 40, 180, 60), "#00ff00", parent="Frame")
    diagram.box("Beside it", (10, 40, 60, 60), "#0000ff", parent="Frame")
    frame, band, over = arrange(diagram.drawing, diagram.recognition)
    assert ([child.node for child in frame.children], band.body.fill, over.node) == (
        ["Beside it"],
        "#ff0000",
        "Over the band",
    )


def test_a_frame_that_was_drawn_last_still_holds_its_boxes():
    diagram = Diagram()
    diagram.box("Inner", (20, 30, 80, 60), parent="Frame")
    diagram.box("Frame", (0, 0, 200, 100), fill=None, top=True)
    [frame] = arrange(diagram.drawing, diagram.recognition)
    assert (frame.label.text, frame.children[0].node) == ("Frame", "Inner")


def test_a_fill_and_its_border_are_one_shape_with_every_line_of_its_label():
    diagram, box = Diagram(), (10, 10, 90, 50)
    border = Shape(rectangle(box), box, None, "#000000")
    diagram.node("n", box, patch(box, "#ff0000"), border, text("Feed", 50, 25), text("forward", 50, 35))
    [item] = items_of(diagram)
    assert (item.body.fill, item.body.stroke, item.label.text) == ("#ff0000", "#000000", "Feed\nforward")


def test_a_line_that_shares_an_arrow_s_path_is_kept():
    diagram = two_boxes()
    diagram.arrow("A", "B", (50, 30), (150, 30))
    stray, [shaft, _] = line((50, 90), (150, 90)).subpaths, diagram.edge_elements[0]
    both = diagram.elements[shaft].subpaths + stray
    diagram.elements[shaft] = Shape(both, bounds(both), None, "#000000")
    *_, kept, connector = items_of(diagram)
    assert (kept.body.subpaths, connector.points) == (stray, ((50, 30), (150, 30)))


def test_a_diamond_at_an_arrow_s_tail_is_its_marker():
    diagram = two_boxes()
    diagram.arrow("A", "B", (50, 30), (150, 30))
    diagram.edge_elements[0] += diagram.draw(
        line((50, 30), (55, 27), (60, 30), (55, 33), closed=True, fill="#000000")
    )
    *_, connector = items_of(diagram)
    assert (connector.start.style, connector.end.style) == ("diamond", "triangle")


def test_the_patch_under_an_arrow_s_label_goes_with_the_label():
    diagram = two_boxes()
    diagram.arrow("A", "B", (50, 30), (150, 30))
    _, label = diagram.draw(patch((92, 25, 108, 35), "#fffff0"), text("yes", 100, 30))
    diagram.edge_elements[0] += (label,)
    _, _, connector = items_of(diagram)
    assert (connector.label.text, connector.label.backdrop) == ("yes", "#fffff0")


def test_a_graph_that_was_read_from_pixels_adds_nothing_to_the_picture():
    diagram = Diagram()
    diagram.draw(picture((0, 0, 400, 240), "white"))
    [item] = walk(arrange(diagram.drawing, Recognition(pipeline().recognition.graph, 1)))
    assert item.body is diagram.elements[0]


@st.composite
def scribbles(draw):
    """Boxes, arrows and marks anywhere, even of no size, with any words."""
    places = st.integers(0, 12).map(lambda step: 17.0 * step) | st.floats(-20, 420, width=32)
    points, diagram = st.tuples(places, places), Diagram()
    for number in range(draw(st.integers(1, 4))):
        (x, y), (width, height) = draw(points), draw(st.sampled_from([(0, 0), (40, 0), (50, 20), (200, 150)]))
        box, parent = (x, y, x + width, y + height), draw(st.sampled_from([None, *diagram.node_elements]))
        body = draw(st.sampled_from([patch(box, "#123456"), oval(*box, stroke="#000000")]))
        label = text(draw(st.text(min_size=1, max_size=8)), x, y, angle=draw(st.sampled_from([0, -90, 33])))
        diagram.node(f"n{number}", box, *draw(st.permutations([body, label])), parent=parent)
    names = st.sampled_from(list(diagram.node_elements))
    for _ in range(draw(st.integers(0, 3))):
        diagram.arrow(draw(names), draw(names), *draw(st.lists(points, min_size=2, max_size=6)))
    mark = draw(st.lists(points, min_size=2, max_size=7))
    diagram.draw(
        line(
            *mark,
            fill="#654321",
            stroke="#000000",
            clip=draw(st.sampled_from([(), rectangle((9, 9, 99, 99))])),
        )
    )
    return diagram


@settings(max_examples=60)
@given(scribbles())
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_figure_keeps_its_words_and_is_glued_to_what_exists(diagram):
    items = items_of(diagram)
    words = [one_line(element.text) for element in diagram.elements if isinstance(element, Text)]
    assert sorted(line for item in items if item.label for line in item.label.text.split("\n")) == sorted(
        words
    )
    assert sorted(item.node for item in items if isinstance(item, Item) and item.node) == list(
        diagram.node_elements
    )

    cells = list(ElementTree.fromstring(to_drawio(diagram.drawing, diagram.recognition)).iter("mxCell"))
    ids = [cell.get("id") for cell in cells]
    assert len(set(ids)) == len(ids)
    assert {cell.get(key) for cell in cells for key in ("parent", "source", "target")} <= {None, *ids}
    assert sum(cell.get("edge") == "1" for cell in cells) == sum(
        isinstance(item, Connector) for item in items
    )

    slide = Presentation(io.BytesIO(to_pptx(diagram.drawing, diagram.recognition))).slides[0].element
    ids = slide.xpath("//p:cNvPr/@id")
    assert len(set(ids)) == len(ids)
    assert set(slide.xpath("//a:stCxn/@id | //a:endCxn/@id")) <= set(ids)
    assert all(int(side) >= 0 for side in slide.xpath("//a:ext/@cx | //a:ext/@cy"))
    assert all(
        abs(int(number)) < 2**31 for fmla in slide.xpath("//a:gd/@fmla") for number in fmla.split()[2:]
    )
