"""Bare text, as the title of a container, the name of an icon or the label of a connector."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges.doubt import is_sure_name
from diagrambank_graphs.recognition.edges.networks import Connection
from diagrambank_graphs.recognition.geometry import Index, neighbours
from diagrambank_graphs.recognition.nodes.boxes import is_header
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.phrases import Phrase, in_reading_order

WORST_FIT = 2.2
SUBCAPTION = re.compile(r"\(?[a-h]\)( |$)")


def label_the_rest(regions: list[Region], connections: list[Connection], em: float) -> None:
    """Containers take their titles, and wordless regions the captions beside them."""
    ends = {region.whole for c in connections for region in (c.source, c.target)}
    joined = {frozenset((c.source, c.target)) for c in connections}
    routes = Index((geometry.line(c.route) for c in connections), lambda route: route.bounds)
    texts = [
        region for region in regions if region.kind == "text" and region.label and region.label.is_wording
    ]
    unnamed = [region for region in regions if not region.label and not region.named_by]
    from_route = cache(lambda text: _from_route(text, routes, em))
    offers: dict[Region, dict[Region, float]] = defaultdict(dict)
    for region, near in neighbours(unnamed, texts, 3 * em):
        for text in near:
            cost = _as_title(region, text, em) if text.parent is region else _as_caption(region, text, em)
            if cost > 1.9 or frozenset((region, text)) in joined:
                continue
            cost += 0.8 * (region not in ends) + 0.8 * (text in ends and region.is_container)
            cost += 2 * max(0.8 - from_route(text), 0)  # it may be that connector's label
            if cost < WORST_FIT:
                offers[region][text] = cost
    names = _matched(offers)
    taken = set(names.values())
    for region, text in names.items():
        assert text.label
        cost = offers[region][text]
        lead = min((other - cost for rival, other in offers[region].items() if rival not in taken), default=1)
        is_outside = region.is_container and text.parent is not region
        if region not in ends or is_sure_name(text.label.text, cost, lead, from_route(text), is_outside):
            region.label, text.named_by = text.label, region
    for region in sorted(unnamed, key=lambda region: geometry.area(region.box)):
        if region.is_container and region in ends:
            region.label = _from_contents(region, ends, em) or region.label


def _from_route(text: Region, routes: Index[shapely.LineString], em: float) -> float:
    """The ems to the nearest connector that passes beside it, up to 1."""
    middle = geometry.point(geometry.centre(text.box))
    beside = [
        r for r in routes.near(geometry.grown(text.box, em)) if 0.1 < r.project(middle, normalized=True) < 0.9
    ]
    return min([1, *(route.distance(text.polygon) / em for route in beside)])


def _as_title(container: Region, text: Region, em: float) -> float:
    """A title stands clear of the container's boxes, above them most often."""
    assert text.label
    inner = [child.box for child in container.children if child.has_text] or [
        b.box for b in container.blocks if b is not text.label
    ]
    left, top, right, bottom = geometry.union_all(inner or [container.box])
    middle, outer = geometry.centre(text.box), container.box
    places = [
        (middle.imag < top, 0.1 + (text.box[1] - outer[1]) / em / 3),
        (middle.imag > bottom, 0.9 + (outer[3] - text.box[3]) / em / 3),
        (middle.real < left and text.label.angle == 270, 0.3 + (text.box[0] - outer[0]) / em / 3),
        (middle.real < left, 1.2 + (text.box[0] - outer[0]) / em / 5),
        (middle.real > right, 1.3 + (outer[2] - text.box[2]) / em / 5),
        (True, 0.7 + (text.box[1] - outer[1]) / em / 2),
        (True, 1.2 + (outer[3] - text.box[3]) / em / 2),
        (len(container.blocks) == 1 and middle.imag < top, 1.6),
    ]
    prominence = min(0.5 * (text.label.size / em - 1), 0.4) + 0.3 * text.label.bold
    prominence += 0.3 * (abs((middle - geometry.centre(outer)).real) < em)
    return (
        min(cost for fits, cost in places if fits)
        - prominence
        + 0.3
        + 0.7 * (not 2 < len(text.label.text) <= 50)
    )


def _as_caption(region: Region, text: Region, em: float) -> float:
    width, height = geometry.sides(region.box)
    if region.kind == "ellipse" and max(width, height) < 1.8 * em:
        return inf  # an operator or a junction
    if max(width, height) < 0.5 * em:
        return inf
    assert text.label
    em = max(em, text.label.size, min(width, height, 15 * em) / 6)  # large things stand further apart
    across, down = geometry.overlaps(region.box, text.box)
    offset = geometry.centre(text.box) - geometry.centre(region.box)
    text_width, text_height = geometry.sides(text.box)
    handicap = (
        1.2 * (text_width > 3 * width + 6 * em or min(text_width, text_height) > 5 * em)
        + (0.3 if region.is_container else bool(SUBCAPTION.match(text.label.text)))
        + 0.7 * (text.parent is not region.parent)
    )
    if across > 0.5 * min(width, text_width) and down < across:
        off_centre = abs(offset.real) / max(width, text_width)
        return handicap + 1.3 * max(-down, 0) / em + 2.5 * off_centre + 0.2 * (offset.imag < 0)
    if down > 0.5 * min(height, text_height):
        handicap -= 0.6 * (height < 2 * em and offset.real > 0 and across > -0.8 * em)  # as in a legend
        return handicap + max(-across, 0) / em + 2 * abs(offset.imag) / max(height, text_height) + 0.6
    return inf


def _matched(offers: dict[Region, dict[Region, float]]) -> dict[Region, Region]:
    """The best fit overall, so that a caption between two icons goes to the one that has no other."""
    regions, texts = list(offers), list(dict.fromkeys(text for costs in offers.values() for text in costs))
    column_of = {text: n for n, text in enumerate(texts)}
    gains = np.zeros((len(regions), len(texts)))
    for row, costs in enumerate(offers.values()):
        for text, cost in costs.items():
            gains[row, column_of[text]] = (WORST_FIT - cost) ** 2
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return {regions[row]: texts[column] for row, column in pairs if gains[row, column]}


def _from_contents(container: Region, ends: set[Region], em: float) -> Phrase | None:
    """A table, a row of cells or a box with a badge has no title, and is known by all that it holds."""
    cells = {child: child.label for child in container.children if child.label and child.has_text}
    if not cells or any(cell in ends for cell in cells):
        return None
    if title := container.label:
        badge, *others = cells.values()
        is_beside = geometry.overlaps(title.box, badge.box)[1] > 0 and title.box[0] > badge.box[0]
        is_badged = is_beside and not others and title in container.blocks
        return replace(title, text=f"{badge.text} {title.text}") if is_badged else None
    headers = [label for cell, label in cells.items() if is_header(cell, container, em)]
    contents = in_reading_order(headers or cells.values())
    return replace(contents, elements=()) if 1 < len(contents.text) < 25 or headers else None


def label_connections(
    connections: list[Connection], texts: Iterable[Region], em: float
) -> dict[Connection, Region]:
    """Each text goes to the connection that passes nearest, if one passes within an em."""
    index = Index(texts, lambda text: text.box)
    offers = []
    for connection in connections:
        route = geometry.line(connection.route)
        for text in index.near(geometry.grown(route.bounds, em)):
            if (distance := shapely.distance(route, text.polygon)) < em:
                off_centre = abs(
                    geometry.along(connection.route, route.length / 2) - geometry.centre(text.box)
                )
                offers.append((distance + off_centre / 10, connection, text))
    labels: dict[Connection, Region] = {}
    taken = set()
    for _, connection, text in sorted(offers, key=lambda offer: offer[0]):
        if connection not in labels and text not in taken:
            labels[connection] = text
            taken.add(text)
    return labels
