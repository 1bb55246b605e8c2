"""Turn boxes and routes into a drawing, with a record of which elements are which node and arrow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from diagrambank_graphs.drawing import Box, Drawing, Element, Point, Shape, Subpath
from diagrambank_graphs.graph import Edge, Graph, Recognition
from diagrambank_graphs.layout.boxes.packing import centre_of, size_of
from diagrambank_graphs.layout.boxes.placement import Placement
from diagrambank_graphs.layout.boxes.sizes import EM
from diagrambank_graphs.layout.outlines import head_of, line_of, outline_of, towards
from diagrambank_graphs.layout.wiring import Wire
from diagrambank_graphs.style.colours import BLACK
from diagrambank_graphs.style.model import Arrows, Colours, Style
from diagrambank_graphs.svg.geometry import around, bounds, grown, union_all

DASHES = (3.0, 2.0)


def inked(
    placement: Placement, wires: Sequence[Wire], style: Style, colours: Mapping[str, Colours]
) -> tuple[Drawing, Recognition]:
    measured, graph = placement.measured, placement.measured.graph
    parts = [
        *placement.boxes.values(),
        *(around(w.points) for w in wires),
        *(w.label for w in wires if w.label),
    ]
    whole = grown(union_all(parts), 4)
    elements: list[Element] = []

    def point(at: Point) -> Point:
        return round(at[0] - whole[0], 2), round(at[1] - whole[1], 2)

    def box(at: Box) -> Box:
        return *point(at[:2]), *point(at[2:])

    def painted(*new: Element) -> tuple[int, ...]:
        elements.extend(new)
        return tuple(range(len(elements) - len(new), len(elements)))

    node_elements = {}
    for name in placement.lineage:  # containers come before what they hold
        is_container, shape, own = name in measured.children, measured.shapes[name], colours[name]
        look, place = style.containers if is_container else style.nodes, box(placement.boxes[name])
        path = outline_of(place, shape, EM * look.radius)
        body = _shape(path, own.fill, own.stroke, EM * look.stroke_width, look.dashed)
        middle = centre_of(box(placement.title_box(name)) if is_container else place)
        node_elements[name] = painted(
            *[body] * (shape != "text"), *measured.labels[name].texts(middle, own.text)
        )
    edges = [replace(e, points=tuple(map(point, w.points))) for e, w in zip(graph.edges, wires, strict=True)]
    edge_elements = [
        painted(
            *_arrow(edge, style.arrows), *(label.texts(centre_of(box(w.label)), BLACK) if w.label else ())
        )
        for edge, w, label in zip(edges, wires, measured.edge_labels, strict=True)
    ]
    nodes = [
        replace(
            node,
            shape=measured.shapes[node.id],
            bbox=box(placement.boxes[node.id]),
            fill=colours[node.id].fill,
            stroke=colours[node.id].stroke,
        )
        for node in graph.nodes
    ]
    return (
        Drawing(*size_of(whole), tuple(elements)),
        Recognition(
            Graph(tuple(nodes), tuple(edges)), 1 if edges else None, node_elements, tuple(edge_elements)
        ),
    )


def _shape(path: Subpath, fill: str | None, stroke: str | None, width: float, dashed: bool = False) -> Shape:
    return Shape((path,), bounds((path,)), fill, stroke, width, DASHES if dashed else ())


def _arrow(edge: Edge, look: Arrows) -> Iterator[Shape]:
    width, points, heads = EM * look.width, list(edge.points), []
    length, is_open = 3.2 + 2 * width, look.head == "open"
    for end, before in {"forward": [(-1, -2)], "both": [(-1, -2), (0, 1)], "none": []}[edge.direction]:
        tip = towards(edge.points[end], edge.points[before], 1.2 * width if is_open else 0.4)
        path = head_of(tip, edge.points[before], look.head, length - is_open)
        heads.append(
            _shape(path, None, look.colour, width) if is_open else _shape(path, look.colour, None, width)
        )
        points[end] = tip if is_open else towards(tip, edge.points[before], 0.65 * length)
    yield _shape(line_of(points, EM * look.radius), None, look.colour, width, edge.dashed)
    yield from heads
