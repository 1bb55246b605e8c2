"""Reads a diagram's nodes and arrows from its drawing."""

from collections.abc import Sequence
from dataclasses import replace

from diagrambank_graphs.drawing import Drawing, Picture, Shape, Word
from diagrambank_graphs.graph import Edge, Graph, Node, Recognition
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.arrowheads import TYPED_ARROWS, fit_arrowheads, typed_arrows
from diagrambank_graphs.recognition.attachment import attach, cut_at_boxes, pointers
from diagrambank_graphs.recognition.dashes import bridge_gaps, join_dashes
from diagrambank_graphs.recognition.edges import Connection, connect
from diagrambank_graphs.recognition.icons import gather_icons
from diagrambank_graphs.recognition.labels import (
    label_boxes,
    label_connections,
    label_the_rest,
    without_ornaments,
)
from diagrambank_graphs.recognition.outlined_arrows import centre_line
from diagrambank_graphs.recognition.paths import trace
from diagrambank_graphs.recognition.pictures import footprint
from diagrambank_graphs.recognition.regions import Region, find_regions
from diagrambank_graphs.recognition.rules import (
    close_frames,
    is_brace,
    lifelines,
    without_borders,
    without_underlines,
)
from diagrambank_graphs.recognition.text import lines_of, read_phrases, usual_size

MOST_SUBPATHS = 8000


def recognize(drawing: Drawing, words: Sequence[Word] = ()) -> Recognition:
    """Read a drawing's graph. `words` are OCR lines, for text that is outlined or lies in pictures."""
    phrases = read_phrases(drawing, words)
    em = usual_size(phrases, drawing)
    spelled = {place for phrase in phrases for place in phrase.elements}
    rest = [(place, element) for place, element in enumerate(drawing.elements) if place not in spelled]
    shapes = [(place, shape) for place, shape in rest if isinstance(shape, Shape) and shape.opacity > 0.03]
    pictures = [
        path for n, picture in rest if isinstance(picture, Picture) and (path := footprint(n, picture))
    ]
    if sum(len(shape.subpaths) for _, shape in shapes) > MOST_SUBPATHS:
        return Recognition(None, None)

    paths = [(path.closed and centre_line(path, em)) or path for path in trace(shapes)]
    pictures = [arrow if (arrow := centre_line(path, em)) and any(arrow.tips) else path for path in pictures]
    paths += [arrow for arrow in pictures if not arrow.closed] + typed_arrows(phrases)
    phrases = [phrase for phrase in phrases if phrase.text not in TYPED_ARROWS]
    paths = close_frames(fit_arrowheads(join_dashes(paths, em), em), em)
    outlines, lines = [p for p in paths if p.closed], [p for p in paths if not p.closed and p.length]
    regions, loose = find_regions(
        outlines, [p for p in pictures if p.closed], phrases, (0, 0, drawing.width, drawing.height)
    )
    lines = [line for line in without_underlines(lines, phrases) if not is_brace(line)]
    regions, lines = gather_icons(regions, lines, loose, em)
    bare = label_boxes(regions, loose, lines, em)
    lines = bridge_gaps(
        without_ornaments(lines, regions, em), [text.label for text in bare if text.label], em
    )
    lines = without_borders(lines, regions + bare, em)
    triangles = pointers(regions, lines, em)
    regions, lines = [region for region in regions if region not in triangles], [*lines, *triangles.values()]
    uprights = lifelines(lines, regions + bare, em)
    lines = cut_at_boxes([line for line in lines if line not in uprights], regions, em)
    connections, strays = connect(lines, attach(lines, [*regions, *bare, *uprights.values()], em), em)
    label_the_rest(regions, bare, connections, em)
    found = _recognition(regions + bare, connections, len(strays), em)
    return replace(found, unread=_unread(connections, drawing, phrases, em))


def _recognition(regions: list[Region], connections: list[Connection], strays: int, em: float) -> Recognition:
    kept = []
    for connection in connections:
        source, target = (end.whole for end in (connection.source, connection.target))
        if source is not target or connection.source is connection.target:
            connection.source, connection.target = source, target
            kept.append(connection)
    if not kept:
        return Recognition(None, 0 if strays else None)
    ends = {end for connection in kept for end in (connection.source, connection.target)}
    spare = [r for r in regions if r.kind == "text" and r not in ends and not r.named_by]
    labels = label_connections(kept, spare, em)
    chosen = [
        r
        for r in regions
        if r in ends or (r.kind != "text" and not r.named_by and (r.label or r.is_container))
    ]
    chosen.sort(key=lambda region: (round(region.box[1]), region.box[0]))
    ids = {region: f"n{number}" for number, region in enumerate(chosen, 1)}
    nodes = tuple(_node(region, ids) for region in chosen)
    edges = tuple(_edge(connection, ids, labels.get(connection)) for connection in kept)
    return Recognition(
        Graph(nodes, edges),
        round(len(kept) / (len(kept) + strays), 3),
        {ids[region]: _elements(region) for region in chosen},
        tuple(
            tuple(
                dict.fromkeys(
                    [
                        *(n for line in c.lines for n in line.elements),
                        *(_elements(labels[c]) if c in labels else ()),
                    ]
                )
            )
            for c in kept
        ),
    )


def _elements(region: Region) -> tuple[int, ...]:
    ornaments = [place for child in region.children if child.named_by is region for place in child.elements]
    return tuple(
        dict.fromkeys(
            [
                *region.elements,
                *(region.label.elements if region.label else ()),
                *region.ornaments,
                *ornaments,
            ]
        )
    )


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
    return (
        label.text
        if label and label.text and (not label.unread or len(label.text) > 4 * label.unread + 4)
        else None
    )


def _unread(connections, drawing, phrases, em):
    ends = list(dict.fromkeys(end for c in connections for end in (c.source, c.target)))
    by = {phrase.elements[0]: phrase for phrase in phrases if phrase.elements}
    boxes = []
    for end in ends:
        if end.label and end.label.unread:
            boxes += [
                line.box for line in lines_of([by[n] for n in end.label.elements if n in by]) if line.unread
            ]
    return tuple(boxes)
