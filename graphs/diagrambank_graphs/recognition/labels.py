"""Which text names which region, and which belongs to a connector."""

from collections.abc import Iterable
from math import inf

import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges import Connection
from diagrambank_graphs.recognition.geometry import Index
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.regions import Region
from diagrambank_graphs.recognition.text import Phrase, in_reading_order


def label_boxes(regions: list[Region], loose: list[Phrase], lines: list[Path], em: float) -> list[Region]:
    """A plain box takes the text within it. The rest, outside boxes or in containers, is returned as bare text."""
    arrows = Index((line for line in lines if any(line.tips)), lambda line: line.box)
    bare = [_bare(block, None) for block in loose]
    for region, near in zip(regions, arrows.near_each([region.box for region in regions]), strict=True):
        holds_arrow = any(
            geometry.share_within(a.box, region.box) > 0.99 and region.polygon.contains(a.line) for a in near
        )
        region.is_container = region.has_text and (
            any(child.has_text for child in region.children) or (holds_arrow and len(region.blocks) > 1)
        )
        if region.is_container:
            bare += [_bare(block, region) for block in region.blocks]
        elif region.blocks:
            region.label = in_reading_order(region.blocks)
            for child in region.children:
                child.named_by = region
    return bare


def _bare(block: Phrase, parent: Region | None) -> Region:
    return Region(block.box, [], "text", parent=parent, label=block, has_text=True)


def label_the_rest(
    regions: list[Region], bare: list[Region], connections: list[Connection], em: float
) -> None:
    """Containers take their titles, and wordless regions the captions beside them."""
    ends = {region for c in connections for region in (c.source, c.target)}
    joined = {frozenset((c.source, c.target)) for c in connections}
    index = Index(bare, lambda text: text.box)
    routes = Index((geometry.line(c.route) for c in connections), lambda route: route.bounds)
    unnamed = [region for region in regions if not region.label and not region.named_by]
    offers = []
    for region, near in zip(
        unnamed, index.near_each([geometry.grown(r.box, 2 * em) for r in unnamed]), strict=True
    ):
        for text in near:
            if frozenset((region, text)) in joined or not any(c.isalnum() for c in text.label.text):
                continue
            cost = _as_title(region, text, em) if text.parent is region else _as_caption(region, text, em)
            if cost < inf:
                on_route = any(
                    route.distance(text.polygon) < 0.3 * em
                    for route in routes.near(geometry.grown(text.box, 0.3 * em))
                )
                cost += 0.5 * (region not in ends) + (
                    0.8 * region.is_container if text in ends else 0.5 * on_route
                )
            if cost < 2.2:
                offers.append((cost, region, text))
    for _, region, text in sorted(offers, key=lambda offer: offer[0]):
        if not region.label and not text.named_by:
            region.label, text.named_by = text.label, region
    for region in sorted(unnamed, key=lambda region: geometry.area(region.box)):
        if region.is_container and not region.label and region in ends:
            region.label = _from_children(region, ends)


def _as_title(container: Region, text: Region, em: float) -> float:
    left, top, right, bottom = container.box
    margins = text.box[1] - top, bottom - text.box[3], text.box[0] - left, right - text.box[2]
    cost = min(margin / em / 2 + handicap for margin, handicap in zip(margins, (0, 0.5, 1, 1.2), strict=True))
    return min(cost, 1.3 if len(container.blocks) == 1 else 1.6) - 0.5 * (text.label.size / em - 1)


def _as_caption(region: Region, text: Region, em: float) -> float:
    width, height = geometry.sides(region.box)
    if region.kind == "ellipse" and max(width, height) < 1.8 * em:
        return inf  # an operator or a junction
    if max(width, height) < 0.7 * em:
        return inf
    across, down = geometry.overlaps(region.box, text.box)
    offset = geometry.centre(text.box) - geometry.centre(region.box)
    text_width, text_height = geometry.sides(text.box)
    handicap = 0.5 * region.is_container + 0.5 * (text.parent is not region.parent)
    if across > 0.5 * min(width, text_width) and down < across:
        off_centre = abs(offset.real) / max(width, text_width)
        return handicap + max(-down, 0) / em + 2.5 * off_centre + 0.2 * (offset.imag < 0)
    if down > 0.5 * min(height, text_height):
        return handicap + max(-across, 0) / em + 2 * abs(offset.imag) / max(height, text_height) + 0.6
    return inf


def _from_children(container: Region, ends: set[Region]) -> Phrase | None:
    """A table or a row of cells has no title, and is known by what it holds."""
    children = [child for child in container.children if child.label]
    if not children or any(child in ends for child in children):
        return None
    label = in_reading_order(child.label for child in children if child.label)
    return Phrase(label.text, label.box, label.size, ())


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
