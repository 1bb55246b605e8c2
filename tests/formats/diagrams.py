"""Made-up figures, each with the graph that it shows."""

import cmath
import io

import numpy as np
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from diagrambank_builder.convert.paint import as_pixels
from diagrambank_graphs.drawing import Drawing, Picture, Run, Shape, Subpath, Text
from diagrambank_graphs.graph import Edge, Graph, Node, Recognition
from diagrambank_graphs.svg.geometry import bounds, rectangle
from diagrambank_graphs.svg.metrics import natural_width

HOSTILE = [
    "<EOS>",
    "<img src=x onerror='window.ran=1'>",
    "</mxCell>]]><!-- &amp; &#60; #quot; #35;",
    'say "hi" \\',
    "\\N \\theta \\n \\l",
    "$$x^2$$ `code`",
    "**bold** _it_ snake_case ~~no~~",
    "end",
    "a --> b | c; [d] {e} (f)",
    "%%{init: {'theme': 'dark'}}%%",
    "fa:fa-car style x:#f00;",
    "direction TB",
    "1. one",
    "- item",
    "[link](x) =1+1",
    "α → β 编码器",
]
CREDIT = 'Figure 1 from “<b>Q&A</b> -- ]]> */ "x" %%{init: {}}%%” by Zoë Öz\nflowchart TB; digraph { \\'
ONE_LINE_CREDIT = CREDIT.replace("\n", " ")


def line(*points, closed=False, **style):
    outline = (Subpath(points[0], tuple((point,) for point in points[1:]), closed),)
    return Shape(outline, bounds(outline), **style)


def oval(left, top, right, bottom, **style):
    centre, across, down = complex(left + right, top + bottom) / 2, (right - left) / 2, (bottom - top) / 2

    def at(point):
        return centre.real + across * point.real, centre.imag + down * point.imag

    arcs = tuple(tuple(at(1j**n * point) for point in (1 + 0.5523j, 0.5523 + 1j, 1j)) for n in range(4))
    return Shape((Subpath(at(1), arcs, True),), (left, top, right, bottom), **style)


def text(words, x, y, size=8, angle=0, **style):
    """Centred on a point."""
    width = natural_width(words, size, style.get("family", "sans-serif"), style.get("bold", False))
    origin = complex(x, y) + complex(-width / 2, 0.3 * size) * cmath.rect(1, np.radians(angle))
    return Text.from_runs([Run(words, 0, width, size, **style)], (origin.real, origin.imag), angle)


def picture(box, colour):
    Image.new("RGB", (4, 4), colour).save(png := io.BytesIO(), "PNG")
    return Picture(box, png.getvalue())


class Diagram:
    def __init__(self, width=400, height=240):
        self.size, self.elements = (width, height), []
        self.nodes, self.edges, self.node_elements, self.edge_elements = [], [], {}, []

    def draw(self, *elements):
        self.elements += elements
        return tuple(range(len(self.elements) - len(elements), len(self.elements)))

    def node(self, name, box, *elements, shape="rectangle", parent=None):
        self.nodes.append(Node(name, name, shape, box, parent))
        self.node_elements[name] = self.draw(*elements)

    def box(self, name, box, fill="#dae8fc", parent=None, top=False):
        label = text(name, (box[0] + box[2]) / 2, box[1] + 9 if top else (box[1] + box[3]) / 2)
        self.node(name, box, Shape(rectangle(box), box, fill, "#333333"), label, parent=parent)

    def arrow(self, source, target, *points, label=None, **style):
        tip = complex(*points[-1])
        way = cmath.rect(1, cmath.phase(tip - complex(*points[-2])))
        corners = [(p.real, p.imag) for p in (tip, tip - way * (5 + 2.5j), tip - way * (5 - 2.5j))]
        base = tip - 4 * way
        shaft = line(*points[:-1], (base.real, base.imag), stroke="#000000", **style)
        drawn = [shaft, line(*corners, closed=True, fill="#000000"), *([label] if label else [])]
        self.edges.append(Edge(source, target, "forward", label and label.text, points, "dashes" in style))
        self.edge_elements.append(self.draw(*drawn))

    @property
    def drawing(self):
        return Drawing(*self.size, tuple(self.elements))

    @property
    def recognition(self):
        graph = Graph(tuple(self.nodes), tuple(self.edges))
        return Recognition(graph, 1, self.node_elements, tuple(self.edge_elements))


def pipeline():
    """A container, a stack, a picture, every kind of route, and parts that are no node."""
    diagram = Diagram()
    diagram.box("Model", (100, 10, 300, 110), "#f0f0f0", top=True)
    diagram.box("Input", (10, 45, 70, 75))
    diagram.box("Encoder", (115, 45, 175, 75), parent="Model")
    box = (225, 42, 285, 78)
    diagram.node(
        "Decoder", box, oval(*box, fill="#d5e8d4", stroke="#333333"), text("Decoder", 255, 60), parent="Model"
    )
    [shadow] = diagram.draw(Shape(rectangle((334, 154, 394, 184)), (334, 154, 394, 184), "#999999"))
    diagram.box("Loss", (330, 150, 390, 180), "#f8cecc")
    diagram.node_elements["Loss"] += (shadow,)
    diagram.node("Photo", (20, 150, 60, 190), picture((20, 150, 60, 190), "orange"), text("Photo", 40, 200))
    diagram.arrow("Input", "Encoder", (70, 60), (115, 60))
    diagram.arrow("Encoder", "Decoder", (175, 60), (225, 60), label=text("codes", 198, 53))
    diagram.arrow("Decoder", "Loss", (285, 60), (360, 60), (360, 150))
    diagram.arrow("Photo", "Input", (30, 150), (30, 75), dashes=(3, 2))
    diagram.arrow("Loss", "Photo", (360, 180), (360, 225), (90, 225), (90, 170), (60, 170))
    diagram.draw(line((130, 190), (160, 135), (190, 190), closed=True, fill="#9673a6"))
    diagram.draw(text("(a) training", 240, 160, bold=True), text("time", 310, 150, angle=-90))
    return diagram


def labelled(labels):
    """A column of pairs of boxes, with each label on a box and on its arrow."""
    diagram = Diagram(480, 20 * len(labels) + 10)
    for row, label in enumerate(labels):
        top = 8 + 20 * row
        diagram.box(label, (5, top, 205, top + 14))
        diagram.box(f"to {row}", (430, top, 470, top + 14))
        diagram.arrow(label, f"to {row}", (205, top + 7), (430, top + 7), label=text(label, 315, top + 1))
    return diagram


def difference(drawing, image):
    """The share of pixels at which a client's picture plainly differs from the drawing."""
    size = round(2 * drawing.width), round(2 * drawing.height)
    images = as_pixels(drawing, *size), image.convert("RGB").resize(size, Image.LANCZOS)
    true, drawn = (np.asarray(image.filter(ImageFilter.GaussianBlur(2)), float) for image in images)
    return (abs(true - drawn).max(axis=2) > 40).mean()


@st.composite
def graphs(draw):
    labels = st.none() | st.sampled_from(HOSTILE) | st.text(st.characters(), max_size=12)
    nodes = []
    for number in range(draw(st.integers(1, 6))):
        shape = draw(st.sampled_from(["rectangle", "rounded", "ellipse", "diamond", "text", "picture"]))
        parent = draw(st.sampled_from([None, *(node.id for node in nodes)]))
        fill = draw(st.sampled_from([None, "#102030", 'red"];x']))
        x, y = draw(st.integers(0, 300)), draw(st.integers(0, 300))
        nodes.append(Node(f'end "{number}', draw(labels), shape, (x, y, x + 40, y + 20), parent, fill))
    ends, directions = (
        st.sampled_from([node.id for node in nodes]),
        st.sampled_from(["forward", "both", "none"]),
    )
    edges = st.builds(Edge, ends, ends, directions, labels, st.just(()), st.booleans())
    return Graph(tuple(nodes), tuple(draw(st.lists(edges, max_size=6))))
