"""Share a drawing's elements out among nodes, connectors and plain items."""

from collections.abc import Iterator

import shapely

from diagrambank_graphs.drawing import Drawing, Text
from diagrambank_graphs.formats.canvas.edges import CanDraw, take_edges
from diagrambank_graphs.formats.canvas.items import Connector, Item
from diagrambank_graphs.formats.canvas.labels import blocks_of, label_of
from diagrambank_graphs.formats.canvas.nodes import Nodes, take_nodes
from diagrambank_graphs.formats.canvas.pool import Pool, items_of
from diagrambank_graphs.formats.canvas.stacking import Placed, stacked
from diagrambank_graphs.graph import Graph, Recognition
from diagrambank_graphs.svg.geometry import area, grown

MOST_NESTED = 2000  # more loose elements are a plot's marks, and nesting those takes their square in time


def arrange(
    drawing: Drawing, recognition: Recognition, can_draw: CanDraw = lambda _: True
) -> list[Item | Connector]:
    """The outermost items, from back to front. `can_draw` says whether the editor has such a connector."""
    is_drawn = any(recognition.edge_elements) or any(recognition.node_elements.values())  # and not a raster's
    graph, pool = (is_drawn and recognition.graph) or Graph((), ()), Pool(drawing)
    nodes = take_nodes(pool, graph.nodes, recognition.node_elements)
    connectors = take_edges(pool, nodes, graph.edges, recognition.edge_elements, can_draw)
    return stacked([*nodes.placed.values(), *nodes.borders, *connectors, *_the_rest(pool, nodes)])


def _the_rest(pool: Pool, nodes: Nodes) -> Iterator[Placed[Item]]:
    """Each moves with the node that it is a part of, or else with the smallest that it lies on."""
    if len(pool.free) > MOST_NESTED:
        yield from (Placed(item, place) for place, item in _free_items(pool, nodes))
        return
    holders = sorted(nodes.placed.values(), key=lambda placed: area(placed.item.bbox))
    frames = shapely.STRtree([shapely.box(*grown(placed.item.bbox, 1)) for placed in holders])
    for place, item in _free_items(pool, nodes):
        around = sorted(frames.query(shapely.box(*grown(pool.free[place].bbox, 0.01)), "covered_by"))
        under = (holders[i].item for i in around if holders[i].place < place)
        yield Placed(item, place, nodes.owners.get(place) or next(under, None))


def _free_items(pool: Pool, nodes: Nodes) -> Iterator[tuple[int, Item]]:
    stretches: list[dict[int, Text]] = [{}]  # of lines that were painted one after another
    for place, element in pool.free.items():
        if not isinstance(element, Text):
            yield from ((place, item) for item in items_of(element))
        elif place - 1 in stretches[-1] and nodes.owners.get(place) is nodes.owners.get(place - 1):
            stretches[-1][place] = element
        else:
            stretches.append({place: element})
    for texts in stretches:
        for block in blocks_of(texts):
            label = label_of([texts[place] for place in block])
            yield block[0], Item(label.box, label=label, angle=label.angle)
