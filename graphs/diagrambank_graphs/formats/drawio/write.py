"""Write a canvas as draw.io's tree of cells."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely

from diagrambank_graphs.drawing import Box, Drawing, Point
from diagrambank_graphs.formats.canvas.arrange import arrange
from diagrambank_graphs.formats.canvas.items import Connector, Item, Label, walk
from diagrambank_graphs.formats.canvas.labels import ALIGNMENTS
from diagrambank_graphs.formats.drawio.edges import bends, edge_style, waypoints
from diagrambank_graphs.formats.drawio.labels import label_style, markup
from diagrambank_graphs.formats.drawio.shapes import body_style
from diagrambank_graphs.formats.drawio.style import SCALE, Style, pixels, position, spelled
from diagrambank_graphs.formats.text import one_line
from diagrambank_graphs.graph import Recognition
from diagrambank_graphs.svg.geometry import union_all


def to_drawio(drawing: Drawing, recognition: Recognition, credit: str | None = None) -> bytes:
    items = arrange(drawing, recognition)
    file = Element("mxfile", host="DiagramBank")
    page = {"pageWidth": str(round(drawing.width * SCALE)), "pageHeight": str(round(drawing.height * SCALE))}
    diagram = SubElement(file, "diagram", id="figure", name="Figure")
    root = SubElement(SubElement(diagram, "mxGraphModel", page, grid="0", background="#ffffff"), "root")
    if credit:  # as the diagram's own data, which draw.io keeps when it saves
        SubElement(SubElement(root, "object", id="0", label="", credit=one_line(credit)), "mxCell")
    else:
        SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": "1", "parent": "0"})
    ids = {item: str(place) for place, item in enumerate(walk(items), 2)}
    for item in items:
        _Cells(root, ids).add(item, "1", (0, 0))
    indent(file)
    return bytes(tostring(file, "utf-8")) + b"\n"


class _Cells:
    def __init__(self, root: Element, ids: dict[Item | Connector, str]) -> None:
        self.root, self.ids = root, ids

    def add(self, item: Item | Connector, parent: str, origin: Point) -> None:
        """`origin` is the parent's top left, from which a cell is placed."""
        if isinstance(item, Connector):
            self._edge(item, parent, origin)
            return
        if item.behind:  # a cell's children lie in front of it, so these need a group
            group, box = f"group-{self.ids[item]}", union_all(part.bbox for part in [*item.behind, item])
            self._vertex(group, parent, origin, box, {"group": ""}).set("connectable", "0")
            parent, origin = group, box[:2]
            for part in item.behind:
                self.add(part, parent, origin)
        style = body_style(item) | ({"container": 1, "collapsible": 0} if item.is_container else {})
        cell = self._vertex(self.ids[item], parent, origin, item.bbox, style)
        if item.label:
            placing, anchor = _placing(item, item.label)
            turn = item.label.angle - item.angle if "horizontal" not in placing else 0
            _write(cell, style | placing, item.label, turn, anchor)
        for child in item.children:
            self.add(child, self.ids[item], item.bbox[:2])

    def _vertex(self, name: str, parent: str, origin: Point, box: Box, style: Style) -> Element:
        cell = SubElement(self.root, "mxCell", id=name, value="", style=spelled(style), vertex="1")
        cell.set("parent", parent)
        size = {"width": pixels(max(box[2] - box[0], 0.01)), "height": pixels(max(box[3] - box[1], 0.01))}
        SubElement(cell, "mxGeometry", position(box[:2], origin) | size | {"as": "geometry"})
        return cell

    def _edge(self, connector: Connector, parent: str, origin: Point) -> None:
        ends = {"source": self.ids[connector.source], "target": self.ids[connector.target]}
        style, points = edge_style(connector), waypoints(connector)
        cell = SubElement(
            self.root, "mxCell", id=self.ids[connector], value="", style=spelled(style), edge="1"
        )
        cell.attrib |= {"parent": parent, **ends}
        geometry = SubElement(cell, "mxGeometry", {"relative": "1", "as": "geometry"})
        if points:
            array = SubElement(geometry, "Array", {"as": "points"})
            for point in points:
                SubElement(array, "mxPoint", position(point, origin))
        if label := connector.label:
            # It hangs from the nearest place along the waypoints, which runs from -1 to 1.
            line = shapely.LineString(
                [connector.points[0], *(points or bends(connector)), connector.points[-1]]
            )
            share = (
                round(line.project(shapely.Point(label.centre), normalized=True), 2) if line.length else 0.5
            )
            geometry.set("x", f"{2 * share - 1:.2f}")
            anchor = line.interpolate(share, normalized=True)
            align = "center" if label.angle else label.align
            x = anchor.x + (0.5 - ALIGNMENTS[align]) * label.width
            _write(cell, style | {"align": align}, label, label.angle, (x, anchor.y))


def _placing(item: Item, label: Label) -> tuple[Style, Point]:
    """How a label is aligned in its cell, and where that alone would put its centre."""
    left, top, right, bottom = item.bbox
    x, y = (left + right) / 2, (top + bottom) / 2
    style: Style = {"align": label.align, "verticalAlign": "middle"}
    if label.angle != item.angle:
        return style | {"align": "center"} | ({"horizontal": 0} if label.angle == -90 else {}), (x, y)
    if label.align != "center":
        x = left + label.width / 2 if label.align == "left" else right - label.width / 2
    return style, (x, y)


def _write(cell: Element, style: Style, label: Label, turn: float, anchor: Point) -> None:
    cell.attrib |= {"value": markup(label, turn), "style": spelled(style | label_style(label))}
    if abs(complex(*label.centre) - complex(*anchor)) > 0.2:
        SubElement(cell[0], "mxPoint", position(label.centre, anchor) | {"as": "offset"})
