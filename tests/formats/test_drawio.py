"""draw.io files, in draw.io's own viewer."""

import io

import numpy as np
import pytest
from PIL import Image

from diagrambank_graphs.drawing import Gradient, Run, Shape, Stop, Text
from diagrambank_graphs.formats.drawio import to_drawio
from diagrambank_graphs.graph import Edge, Recognition
from diagrambank_graphs.svg.geometry import around, rectangle
from formats.diagrams import (
    CREDIT,
    HOSTILE,
    ONE_LINE_CREDIT,
    Diagram,
    difference,
    labelled,
    line,
    oval,
    pipeline,
    text,
)

SHOW = """xml => new Promise(done => {
  const div = document.createElement('div');
  document.body.replaceChildren(div);
  div.dataset.mxgraph = JSON.stringify({xml, border: 0, 'check-visible-state': false});
  GraphViewer.createViewerForElement(div, viewer => done(void (window.graph = viewer.graph)));
})"""
CELLS = """() => Object.values(graph.model.cells).filter(cell => cell.vertex || cell.edge).map(cell => {
  const state = graph.view.getState(cell), at = point => [point.x / 2, point.y / 2];
  const words = cell => graph.view.getState(cell)?.text?.node?.textContent;
  return {
    id: cell.id, text: words(cell), parent: words(cell.parent), shape: state.style.shape, at: at(state),
    ends: cell.edge ? [words(cell.source), words(cell.target)] : null, points: state.absolutePoints?.map(at),
  };
})"""
MOVE = "([id, dx, dy]) => void graph.moveCells([graph.model.getCell(id)], 2 * dx, 2 * dy)"
UNCROP = """([width, height]) => {
  graph.resizeContainer = false;
  graph.view.scaleAndTranslate(1, 0, 0);
  graph.container.style.cssText = `width: ${width}px; height: ${height}px; overflow: hidden`;
}"""


class Viewer:
    def __init__(self, page):
        self.page = page

    def show(self, diagram, recognition=None, credit=None):
        self.drawing = diagram.drawing
        file = to_drawio(diagram.drawing, recognition or diagram.recognition, credit)
        self.page.evaluate(SHOW, file.decode())
        self.page.evaluate(UNCROP, [2 * side for side in diagram.size])

    def cells(self):
        return self.page.evaluate(CELLS)

    def box(self, words):
        return next(cell for cell in self.cells() if cell["text"] == words and not cell["ends"])

    def routes(self):
        return {tuple(cell["ends"]): cell["points"] for cell in self.cells() if cell["ends"]}

    def move(self, words, dx, dy):
        self.page.evaluate(MOVE, [self.box(words)["id"], dx, dy])

    def difference(self):
        width, height = 2 * self.drawing.width, 2 * self.drawing.height
        png = self.page.screenshot(clip={"x": 0, "y": 0, "width": width, "height": height})
        return difference(self.drawing, Image.open(io.BytesIO(png)))


@pytest.fixture(scope="module")
def viewer(page_with):
    return Viewer(page_with("drawio.js"))


def near(*point):
    return pytest.approx(point, abs=0.8)


def test_it_looks_like_the_original(viewer):
    viewer.show(pipeline())
    assert viewer.difference() < 0.002
    assert viewer.box("Decoder")["shape"] == "ellipse"
    assert {"codes", "Photo", "(a) training", "time"} <= {cell["text"] for cell in viewer.cells()}


def test_arrows_follow_a_box_that_is_moved(viewer):
    viewer.show(pipeline())
    viewer.move("Decoder", 5, 20)
    routes = viewer.routes()
    assert len(routes) == 5
    assert routes["Encoder", "Decoder"] == [near(175, 60), near(230, 80)]
    assert routes["Decoder", "Loss"] == [near(290, 80), near(360, 80), near(360, 150)]  # still square


@pytest.mark.parametrize("turns", range(4))
def test_an_elbow_of_two_corners_stays_one(viewer, turns):
    def turned(x, y):
        point = complex(x - 100, y - 100) * 1j**turns
        return point.real + 100, point.imag + 100

    diagram = Diagram()
    diagram.box("A", around([turned(10, 10), turned(50, 50)]))
    diagram.box("B", around([turned(150, 110), turned(190, 150)]))
    diagram.arrow("A", "B", turned(50, 20), turned(70, 20), turned(70, 140), turned(150, 140))
    viewer.show(diagram)
    viewer.move("B", *np.subtract(turned(0, 30), turned(0, 0)).tolist())
    route = [(50, 20), (70, 20), (70, 170), (150, 170)]
    assert viewer.routes()["A", "B"] == [near(*turned(*point)) for point in route]


def test_a_container_takes_along_what_it_holds(viewer):
    viewer.show(pipeline())
    assert viewer.box("Encoder")["parent"] == viewer.box("Decoder")["parent"] == "Model"
    viewer.move("Model", 0, 15)
    assert viewer.box("Encoder")["at"] == near(115, 60)
    assert viewer.routes()["Input", "Encoder"] == [near(70, 60), near(115, 75)]


def test_a_figure_with_no_graph_is_kept_as_a_drawing(viewer):
    viewer.show(pipeline(), Recognition(None, None))
    assert viewer.routes() == {}
    assert viewer.difference() < 0.002
    assert viewer.box("Encoder")


def test_labels_and_the_credit_stay_text(viewer):
    viewer.show(labelled(HOSTILE), credit=CREDIT)
    cells = viewer.cells()
    assert [(cell["text"], cell["ends"][0]) for cell in cells if cell["ends"]] == [(h, h) for h in HOSTILE]
    assert viewer.page.evaluate("graph.model.root.getAttribute('credit')") == ONE_LINE_CREDIT
    assert viewer.page.evaluate("window.ran") is None


def test_curves_block_arrows_gradients_clips_and_holes_keep_their_look(viewer):
    diagram = Diagram()
    diagram.box("A", (10, 20, 60, 50))
    diagram.box("B", (160, 20, 210, 50))
    diagram.box("C", (310, 20, 360, 50))
    diagram.arrow("A", "C", *[(35 + 15 * step, 50 + 0.6 * step * (20 - step)) for step in range(21)])
    outline = [(70, 30), (130, 30), (130, 23), (150, 35), (130, 47), (130, 40), (70, 40)]
    diagram.edges.append(Edge("A", "B", "forward", None, ((70, 35), (150, 35))))
    diagram.edge_elements.append(diagram.draw(line(*outline, closed=True, fill="#ffcc00", stroke="#000000")))
    fade = Gradient((10, 0), (110, 0), (Stop(0, "#ff0000"), Stop(1, "#0000ff")))
    ring = rectangle((250, 130, 330, 210)) + rectangle((270, 150, 310, 190))
    formula = [Run("x", 0, 10, 20), Run("2", 10, 6.7, 12, rise=8), Run(" + y", 16.7, 33, 20, fill="#cc0000")]
    diagram.draw(
        Shape(rectangle((10, 130, 110, 180)), (10, 130, 110, 180), fade.mean, gradient=fade),
        oval(130, 130, 230, 230, fill="#008800", clip=rectangle((130, 130, 180, 200))),
        Shape(ring, (250, 130, 330, 210), "#000000", even_odd=True),
        Text.from_runs(formula, (20, 215)),
        text("slanted", 365, 170, 12, angle=60, family="serif"),
    )
    viewer.show(diagram)
    assert viewer.routes().keys() == {("A", "B"), ("A", "C")}
    assert len(viewer.routes()["A", "C"]) <= 4
    assert viewer.difference() < 0.004
