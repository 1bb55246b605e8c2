"""A graph alone as draw.io: stock shapes and glued edges, short enough for a model to write."""

from xml.etree.ElementTree import Element, SubElement, tostring

from diagrambank_graphs.formats.drawio.style import SCALE, Style, spelled
from diagrambank_graphs.formats.structure import children_of, colour, is_dark, plain_ids
from diagrambank_graphs.formats.text import lines_of
from diagrambank_graphs.graph import Graph, Node

_SHAPES: dict[str, Style] = {
    "rounded": {"rounded": 1},
    "ellipse": {"ellipse": ""},
    "diamond": {"rhombus": ""},
    "text": {"text": "", "align": "center", "verticalAlign": "middle"},
}
_HEADS: dict[str, Style] = {"forward": {}, "both": {"startArrow": "classic"}, "none": {"endArrow": "none"}}


def to_plain_drawio(graph: Graph) -> str:
    ids, children = plain_ids(graph), children_of(graph)
    root = SubElement(SubElement(SubElement(file := Element("mxfile"), "diagram"), "mxGraphModel"), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": "1", "parent": "0"})

    def cell(name: str, label: str | None, style: Style, **more: str) -> Element:
        own = {"id": name, "value": "\n".join(lines_of(label)), "style": spelled(style), **more}
        return SubElement(root, "mxCell", {key: value for key, value in own.items() if value})

    def add(node: Node, parent: Node | None) -> None:
        """A cell is placed from its parent's top left."""
        colours = {"fillColor": colour(node.fill), "strokeColor": colour(node.stroke)}
        style = _SHAPES.get(node.shape, {}) | {name: value for name, value in colours.items() if value}
        style |= {"fontColor": "#ffffff"} if is_dark(node.fill) else {}
        style |= {"container": 1, "verticalAlign": "top"} if node.id in children else {"whiteSpace": "wrap"}
        (x0, y0, x1, y1), (left, top) = node.bbox, parent.bbox[:2] if parent else (0, 0)
        sides = {"x": x0 - left, "y": y0 - top, "width": x1 - x0, "height": y1 - y0}
        box = {name: str(round(side * SCALE)) for name, side in sides.items()}
        vertex = cell(ids[node.id], node.label, style, vertex="1", parent=ids[parent.id] if parent else "1")
        SubElement(vertex, "mxGeometry", box | {"as": "geometry"})
        for child in children.get(node.id, ()):
            add(child, node)

    for node in children.get(None, ()):
        add(node, None)
    for place, edge in enumerate(graph.edges, 1):
        style = _HEADS[edge.direction] | ({"dashed": 1} if edge.dashed else {})
        ends = {"source": ids[edge.source], "target": ids[edge.target]}
        line = cell(f"e{place}", edge.label, style, edge="1", parent="1", **ends)
        SubElement(line, "mxGeometry", {"relative": "1", "as": "geometry"})
    for child in root:
        child.tail = "\n"
    return tostring(file, "unicode")
