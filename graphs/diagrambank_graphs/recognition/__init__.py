"""Reads a diagram's nodes and arrows from its drawing.

Nearness and size are judged in ems, the size of the figure's usual text, so that its scale does not matter.
"""

from collections.abc import Sequence

from diagrambank_graphs.drawing import Drawing, Picture, Shape, Word
from diagrambank_graphs.graph import Recognition
from diagrambank_graphs.recognition.assembly import assemble
from diagrambank_graphs.recognition.edges.attachment import attach
from diagrambank_graphs.recognition.edges.captions import label_the_rest
from diagrambank_graphs.recognition.edges.connectors import find_connectors
from diagrambank_graphs.recognition.edges.doubt import sure_connections
from diagrambank_graphs.recognition.edges.networks import connect
from diagrambank_graphs.recognition.geometry import TooCrowded
from diagrambank_graphs.recognition.lines.arrowheads import fit_arrowheads
from diagrambank_graphs.recognition.lines.frames import close_frames
from diagrambank_graphs.recognition.lines.head_shapes import TYPED_ARROWS, typed_arrows
from diagrambank_graphs.recognition.lines.outlined_arrows import centre_line, join_curved_arrows
from diagrambank_graphs.recognition.lines.pieces import join_dashes, join_stretches
from diagrambank_graphs.recognition.lines.rules import with_bars, without_braces, without_underlines
from diagrambank_graphs.recognition.nodes.boxes import gather_cells, label_boxes, open_panels
from diagrambank_graphs.recognition.nodes.icons import gather_icons
from diagrambank_graphs.recognition.nodes.regions import find_regions
from diagrambank_graphs.recognition.paths import trace
from diagrambank_graphs.recognition.phrases import Phrase, usual_size
from diagrambank_graphs.recognition.pictures import footprint
from diagrambank_graphs.recognition.raster import panels, pictured_arrow, trace_picture
from diagrambank_graphs.recognition.text import read_phrases

MOST_PARTS = 12_000  # subpaths, pictures and lines of text


def recognize(drawing: Drawing, words: Sequence[Word] = ()) -> Recognition:
    """`words` are OCR's lines, for text that is outlined or lies in pictures.

    A drawing that is far busier than any diagram, as a scatter plot is, has no graph.
    """
    if sum(len(e.subpaths) if isinstance(e, Shape) else 1 for e in drawing.elements) > MOST_PARTS:
        return Recognition(None, None)
    try:
        phrases = read_phrases(drawing, words)
        em = usual_size(phrases, drawing)
        return (_from_pixels if words and panels(drawing) else _from_paths)(drawing, phrases, em)
    except TooCrowded:
        return Recognition(None, None)


def _from_paths(drawing: Drawing, phrases: list[Phrase], em: float) -> Recognition:
    spelled = {place for phrase in phrases for place in phrase.elements}
    rest = [(place, element) for place, element in enumerate(drawing.elements) if place not in spelled]
    paths = trace(
        (place, shape) for place, shape in rest if isinstance(shape, Shape) and shape.opacity > 0.03
    )
    paths = [
        (path.closed and centre_line(path, em)) or path for path in join_curved_arrows(paths, em)
    ] + typed_arrows(phrases)
    phrases = [phrase for phrase in phrases if phrase.text not in TYPED_ARROWS]
    pictures = []
    for place, picture in rest:
        if isinstance(picture, Picture) and (patch := footprint(place, picture)):
            arrow = centre_line(patch, em)
            if not (arrow and any(arrow.tips)):
                arrow = pictured_arrow(place, picture, em)
            if arrow:
                paths.append(arrow)
            else:
                pictures.append(patch)
    for step in (join_stretches, join_dashes, fit_arrowheads, with_bars, close_frames):
        paths = step(paths, em)
    outlines = [path for path in paths if path.closed]
    lines = without_braces([path for path in paths if not path.closed and path.length])

    regions, loose = find_regions(outlines, pictures, phrases, (0, 0, drawing.width, drawing.height))
    open_panels(regions, lines, em)
    regions, lines = gather_icons(regions, without_underlines(lines, phrases, outlines), loose, em)
    regions += label_boxes(regions, loose, lines, em)

    lines, regions = find_connectors(lines, regions, em)
    connections, loose_ends = connect(lines, attach(lines, regions, em), em)
    regions += gather_cells(regions, {end for c in connections for end in (c.source, c.target)}, em)
    label_the_rest(regions, connections, em)
    sure = sure_connections(connections)
    return assemble(regions, sure, loose_ends + len(connections) - len(sure), drawing, phrases, em)


def _from_pixels(drawing: Drawing, phrases: list[Phrase], em: float) -> Recognition:
    """Only plain arrows between labelled boxes are sure enough. No element stands for a node or an edge."""
    traced = [trace_picture(place, picture, phrases, em) for place, picture in panels(drawing)]
    outlines = [path for paths, _ in traced for path in paths if path.closed]
    lines = [path for paths, _ in traced for path in paths if not path.closed]
    regions, loose = find_regions(outlines, [], phrases, (0, 0, drawing.width, drawing.height))
    regions += label_boxes(regions, loose, lines, em)
    attached = attach(lines, regions, em)
    sure = {
        end: at for end, at in attached.items() if at.region.outline and at.region.label and at.distance < 1.3
    }
    connections, loose_ends = connect(lines, sure, em)
    between = [connection for connection in connections if connection.source is not connection.target]
    loose_ends += len(connections) - len(between) + sum(unread for _, unread in traced)
    label_the_rest(regions, between, em)
    found = assemble(regions, between, loose_ends, drawing, phrases, em)
    return Recognition(found.graph, found.coverage)
