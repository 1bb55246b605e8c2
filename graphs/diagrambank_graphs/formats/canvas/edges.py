"""Put a connector in the place of each edge's ink."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import shapely

from diagrambank_graphs.drawing import Box, Shape, Subpath, Text
from diagrambank_graphs.formats.canvas.connectors import connector_of, is_faithful, reach
from diagrambank_graphs.formats.canvas.items import WHITE, Connector, Label
from diagrambank_graphs.formats.canvas.nodes import JUST, Nodes
from diagrambank_graphs.formats.canvas.outlines import lines_of
from diagrambank_graphs.formats.canvas.pool import Pool, can_hide, is_lettering
from diagrambank_graphs.formats.canvas.stacking import Placed
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.svg.geometry import area, bounds, grown, region, union_all

CanDraw = Callable[[Connector], bool]


def take_edges(
    pool: Pool, nodes: Nodes, edges: Sequence[Edge], elements: Sequence[Sequence[int]], can_draw: CanDraw
) -> list[Placed[Connector]]:
    """An arrow that no connector would look like stays in the pool."""
    routes = [shapely.LineString(edge.points if len(set(edge.points)) > 1 else None) for edge in edges]
    inks = [_ink(pool, own, route) for own, route in zip(elements, routes, strict=False)]
    sharers = defaultdict(list)
    for route, ink in zip(routes, inks, strict=False):
        for place in ink:
            sharers[place].append(route)
    placed, reaches = [], defaultdict(list)
    for edge, route, ink, own in zip(edges, routes, inks, elements, strict=False):
        if not ink:
            continue
        source, target = nodes.placed[edge.source].item, nodes.placed[edge.target].item
        fork = shapely.GeometryCollection([other for place in ink for other in sharers[place]]).buffer(0.01)
        connector = connector_of(edge, source, target, list(ink.values()), fork)
        if not can_draw(connector) or not is_faithful(connector, list(ink.values())):
            continue
        painted_at = min(ink) + JUST
        connector.label = _take_label(pool, own, route, painted_at)
        shared = nodes.ancestors(target)
        placed.append(
            Placed(connector, painted_at, next((a for a in nodes.ancestors(source) if a in shared), None))
        )
        for place, shape in ink.items():
            reaches[place].append(reach(connector, shape))
    for place, regions in reaches.items():
        _erase(pool, place, shapely.union_all(regions))
    return placed


def _ink(pool: Pool, own: Sequence[int], route: shapely.LineString) -> dict[int, Shape]:
    """Its line and its heads. A label in outlines is among its elements too, but lies off the route."""
    shapes = {i: e for i, e in pool.among(own).items() if isinstance(e, Shape) and not is_lettering(e)}
    return {i: shape for i, shape in shapes.items() if lines_of(shape.subpaths).convex_hull.dwithin(route, 1)}


def _take_label(pool: Pool, own: Sequence[int], route: shapely.LineString, painted_at: float) -> Label | None:
    """One that lies on its line gets a backdrop, in place of the patch or the gap that the original has."""
    boxes = [element.bbox for element in pool.among(own).values() if isinstance(element, Text)]
    if not boxes:
        return None
    box = union_all(boxes)
    under = {place: e for place, e in pool.under(box).items() if isinstance(e, Shape) and can_hide(e)}
    grounds = [place for place, shape in under.items() if _backs(shape, box)]
    ground = under[grounds[-1]] if grounds else None
    is_patch = (
        ground and not ground.stroke and area(ground.bbox) < 2.5 * area(box) and grounds[-1] > painted_at
    )
    label = pool.take_label(own, grounds[-1] if is_patch else painted_at)
    if not label:
        return None
    if is_patch:
        pool.free.pop(grounds[-1], None)
    core = shapely.box(*grown(label.box, -0.35 * label.lines[0].size))
    needs_backdrop = is_patch or (not label.angle and route.intersects(core))
    return replace(label, backdrop=ground.fill if ground else WHITE) if needs_backdrop else label


def _backs(shape: Shape, box: Box) -> bool:
    return bool(shapely.clip_by_rect(region(shape.subpaths, shape.even_odd), *box).area > 0.7 * area(box))


def _erase(pool: Pool, place: int, replaced: shapely.Geometry) -> None:
    """What lies outside `replaced` is a branch or a neighbour that is no edge, and stays."""

    def is_inside(subpath: Subpath) -> bool:
        line = lines_of([subpath])
        return bool((line - replaced).length <= 0.1 * line.length)

    shape = pool.free.get(place)
    if isinstance(shape, Shape) and (rest := tuple(path for path in shape.subpaths if not is_inside(path))):
        pool.free[place] = replace(shape, subpaths=rest, bbox=bounds(rest))
    else:
        pool.free.pop(place, None)
