"""Read the first page of a draw.io file. Only an edge that is glued at both ends joins two nodes."""

import base64
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from lxml import etree
from more_itertools import map_reduce

from diagrambank_graphs.formats.drawio.style import SCALE
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.readers.sketch import (
    MAX_DRAWIO_CHARACTERS,
    BadGraph,
    Sketch,
    edge_of,
    hex_colour,
    tidy,
    unescape,
    without_tags,
)

MAX_ELEMENTS = 200_000
_SHAPES = {"ellipse": "ellipse", "rhombus": "diamond", "text": "text", "image": "picture"}


@dataclass(frozen=True)
class _Cell:
    xml: Any
    id: str
    label: str | None
    style: dict[str, str]

    def number(self, name: str) -> float:
        geometry = self.xml.find("mxGeometry")
        try:
            value = float(geometry.get(name, 0)) if geometry is not None else 0
        except ValueError:
            return 0
        return value / SCALE if math.isfinite(value) and abs(value) < 1e9 else 0


def from_drawio(text: str) -> Sketch:
    cells = {cell.id: cell for cell in _cells(_model(text))}
    line = 1
    sketch = Sketch(lambda: f"line {line}")
    edges = {name: cell for name, cell in cells.items() if cell.xml.get("edge") == "1"}
    vertices = {name: cell for name, cell in cells.items() if cell.xml.get("vertex") == "1"}
    captions = {cell.xml.get("parent"): cell.label for cell in vertices.values() if cell.label}
    vertices = {name: cell for name, cell in vertices.items() if cell.xml.get("parent") not in edges}
    joined = set()
    for name, cell in edges.items():
        line, ends = cell.xml.sourceline, (cell.xml.get("source"), cell.xml.get("target"))
        if all(end in vertices for end in ends):
            sketch.edge(_edge(cell, *ends, cell.label or captions.get(name)))
            joined |= set(ends)
    vertices = _with_texts_as_labels(vertices, joined)
    nodes = {
        name: cell
        for name, cell in vertices.items()
        if cell.label or name in joined or (name in captions and "group" not in cell.style)
    }
    for name, cell in nodes.items():
        line, around = cell.xml.sourceline, [cell]
        while outer := vertices.get(around[-1].xml.get("parent")):
            sketch.check_nesting(len(around))
            around.append(outer)
        x, y = (sum(outer.number(axis) for outer in around) for axis in "xy")
        sketch.node(
            name,
            label=cell.label,
            shape=_shape(cell.style),
            bbox=(x, y, x + cell.number("width"), y + cell.number("height")),
            parent=next((outer.id for outer in around[1:] if outer.id in nodes), None),
            fill=hex_colour(cell.style.get("fillColor")),
            stroke=hex_colour(cell.style.get("strokeColor")),
        )
    return sketch


def _with_texts_as_labels(vertices: dict[str, _Cell], joined: set[str]) -> dict[str, _Cell]:
    """Authors often leave a box or an icon blank, and put its name inside it as text of its own."""
    texts = (c for c in vertices.values() if c.label and c.id not in joined and _shape(c.style) == "text")
    named = dict(vertices)
    for name, inside in map_reduce(texts, lambda cell: cell.xml.get("parent")).items():
        if name in joined and not vertices[name].label:
            named[name] = replace(vertices[name], label="\n".join(cell.label or "" for cell in inside))
            named |= {cell.id: replace(cell, label=None) for cell in inside}
    return named


def _model(text: str) -> Any:
    root = _parse(text)
    page = next(root.iter("diagram"), root)
    if (model := next(page.iter("mxGraphModel"), None)) is not None:
        return model
    if page.tag != "diagram" or not (page.text or "").strip():
        raise BadGraph(f"line {page.sourceline}: it has no <mxGraphModel>, so it is not a draw.io diagram")
    try:
        unpacker = zlib.decompressobj(wbits=-15)
        packed = unpacker.decompress(base64.b64decode(page.text), MAX_DRAWIO_CHARACTERS)
    except (ValueError, zlib.error):
        raise BadGraph(f"line {page.sourceline}: its page is damaged: save it uncompressed") from None
    if unpacker.unconsumed_tail:
        raise BadGraph(f"it unpacks to over {MAX_DRAWIO_CHARACTERS:,} characters: split the diagram")
    return _parse(unquote(packed))


def _parse(text: str) -> Any:
    if text.count("<") > MAX_ELEMENTS:
        raise BadGraph(f"it has over {MAX_ELEMENTS:,} tags: split the diagram")
    if "<!DOCTYPE" in text:
        line = text.count("\n", 0, text.index("<!DOCTYPE")) + 1
        raise BadGraph(f"line {line}: a draw.io file has no DOCTYPE: remove it")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, huge_tree=True)
    try:
        return etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise BadGraph(f"line {error.lineno}: it is not well-formed XML ({error.msg[:100]})") from None


def _cells(model: Any) -> Iterator[_Cell]:
    for xml in model.iter("mxCell"):
        wrapper = xml.getparent()
        owner = wrapper if wrapper is not None and wrapper.tag in ("object", "UserObject") else xml
        style = dict(rule.partition("=")[::2] for rule in xml.get("style", "").split(";", 200))
        label = owner.get("label") or xml.get("value", "")
        label = unescape(without_tags(label)) if style.get("html") == "1" else label
        if xml.get("visible") != "0":
            yield _Cell(xml, owner.get("id") or f"cell {xml.sourceline}", tidy(label), style)


def _shape(style: dict[str, str]) -> str:
    named = (shape for name, shape in _SHAPES.items() if name == style.get("shape") or style.get(name) == "")
    box = "rounded" if style.get("rounded") == "1" else "rectangle"
    return next(named, box if style.get("shape", "rect") in ("rect", "rectangle", "swimlane") else "other")


def _edge(cell: _Cell, source: str, target: str, label: str | None) -> Edge:
    has_head, has_tail = cell.style.get("endArrow") != "none", cell.style.get("startArrow", "none") != "none"
    return edge_of(source, target, has_head, has_tail, label, cell.style.get("dashed") == "1")
