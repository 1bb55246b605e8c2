"""The graph that regions and connections make, with the elements behind each part."""

from collections.abc import Iterable
from dataclasses import replace

from diagrambank_graphs.drawing import Box, Drawing
from diagrambank_graphs.graph import Edge, Graph, Node, Recognition
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges.captions import label_connections
from diagrambank_graphs.recognition.edges.networks import Connection
from diagrambank_graphs.recognition.geometry import neighbours
from diagrambank_graphs.recognition.glyphs import lone_symbol
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.phrases import Phrase, lines_of


def assemble(
    regions: list[Region],
    connections: list[Connection],
    loose_ends: int,
    drawing: Drawing,
    phrases: list[Phrase],
    em: float,
) -> Recognition:
    """`loose_ends` counts the arrows that gave no connection."""
    connections = [
        replace(c, source=c.source.whole, target=c.target.whole)
        for c in connections
        if c.source is c.target or c.source.whole is not c.target.whole
    ]
    if not any(c.direction != "none" or (c.source.label and c.target.label) for c in connections):
        # A few plain strokes between shapes make no graph.
        return Recognition(None, 0 if loose_ends else None)
    ends = dict.fromkeys(end for c in connections for end in (c.source, c.target))
    spare = [region for region in regions if region not in ends and not region.named_by]
    labels = label_connections(connections, [region for region in spare if region.kind == "text"], em)
    shown = [*ends, *(r for r in spare if r.kind != "text" and (r.label or r.is_container))]
    shown.sort(key=lambda region: (round(region.box[1]), region.box[0]))
    ids = {region: f"n{number}" for number, region in enumerate(shown, 1)}
    return Recognition(
        Graph(
            tuple(_node(region, ids) for region in shown),
            tuple(_edge(c, ids, labels.get(c)) for c in connections),
        ),
        round(len(connections) / (len(connections) + loose_ends), 3),
        {ids[region]: _elements(region) for region in shown},
        tuple(_edge_elements(c, labels.get(c)) for c in connections),
        _unread(ends, phrases, em) + _symbols(ends, drawing, em),
    )


def _edge_elements(connection: Connection, label: Region | None) -> tuple[int, ...]:
    drawn = [place for line in connection.lines for place in line.elements]
    return tuple(dict.fromkeys([*drawn, *(_elements(label) if label else ())]))


def _unread(ends: Iterable[Region], phrases: list[Phrase], em: float) -> tuple[Box, ...]:
    labels = [end.label for end in ends if end.label and end.label.unread]
    pieces = [
        [piece for piece in near if piece.elements and piece.elements[0] in label.elements]
        for label, near in neighbours(labels, phrases)
    ]
    lines = (line for label in pieces for line in lines_of(label))
    return tuple(line.box for line in lines if line.unread and line.size > 0.3 * em)  # smaller ones are dots


def _symbols(ends: Iterable[Region], drawing: Drawing, em: float) -> tuple[Box, ...]:
    """What a small, nameless node shows may be one letter."""
    small = (
        end
        for end in ends
        if not end.label and not end.is_container and max(geometry.sides(end.box)) < 4 * em
    )
    symbols = (
        lone_symbol([drawing.elements[n] for n in end.elements], geometry.centre(end.box), em)
        for end in small
    )
    return tuple(filter(None, symbols))


def _elements(region: Region) -> tuple[int, ...]:
    label = region.label.elements if region.label else ()
    parts = [place for child in region.children if child.named_by is region for place in _elements(child)]
    return tuple(dict.fromkeys([*region.elements, *label, *region.ornaments, *parts]))


def _node(region: Region, ids: dict[Region, str]) -> Node:
    left, top, right, bottom = (round(side, 1) for side in region.box)
    parent = next((ids[holder] for holder in region.ancestors() if holder in ids), None)
    fill, stroke = (region.outline.fill, region.outline.stroke) if region.outline else (None, None)
    return Node(ids[region], _text(region), region.kind, (left, top, right, bottom), parent, fill, stroke)


def _edge(connection: Connection, ids: dict[Region, str], label: Region | None) -> Edge:
    route = geometry.points_of(geometry.line(connection.route).simplify(0.2))
    points = tuple((round(p.real, 1), round(p.imag, 1)) for p in route)
    dashed = any(line.dashed for line in connection.lines)
    return Edge(
        ids[connection.source], ids[connection.target], connection.direction, _text(label), points, dashed
    )


def _text(region: Region | None) -> str | None:
    """A short label that lacks a symbol or an index would name the wrong thing."""
    label = region.label if region else None
    if not label or (label.unread and len(label.text) <= 4 * label.unread + 4):
        return None
    return label.text or None
