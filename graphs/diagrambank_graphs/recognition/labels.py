"""Which text names which region, and which belongs to a connector."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges import Connection
from diagrambank_graphs.recognition.geometry import Index
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.regions import Region
from diagrambank_graphs.recognition.rules import is_level
from diagrambank_graphs.recognition.text import Phrase, in_reading_order

WORST_FIT = 2.2


def label_boxes(regions: list[Region], loose: list[Phrase], lines: list[Path], em: float) -> list[Region]:
    """A plain box takes the text within it. The rest, outside boxes or in containers, is returned as bare text."""
    worded = [region for region in regions if region.has_text]
    nearby = Index(lines, lambda line: line.box).near_each([region.box for region in worded])
    bare = [_bare(block, None) for block in loose]
    for region, near in zip(worded, nearby, strict=True):
        children = [child for child in region.children if child.has_text]
        header = children[0] if len(children) == 1 and _is_header(children[0], region, em) else None
        region.is_container = bool(children and not header) or _has_wiring(region, near, em)
        if region.is_container:
            bare += [_bare(block, region) for block in region.blocks]
        else:
            heading = header.blocks if header else _above_divider(region, near, em)
            region.label = in_reading_order(heading or region.blocks)
            region.ornaments += [place for block in region.blocks for place in block.elements]
            for child in region.children:
                child.named_by = region
    _adopt_tabs([region for region in worded if not region.named_by], lines, em)
    return bare


def _is_header(child: Region, box: Region, em: float) -> bool:
    flush = all(abs(child.box[n] - box.box[n]) < 0.3 * em for n in (0, 1, 2))
    return flush and bool(child.blocks) and not any(inner.has_text for inner in child.children)


def _has_wiring(box: Region, lines: list[Path], em: float) -> bool:
    """Whether arrows lead to its several texts or icons, and not only to the box as a whole."""
    if len(box.blocks) < 2 and (len(box.children) < 2 or min(geometry.sides(box.box)) < 5 * em):
        return False
    core = geometry.grown(box.box, -0.8 * em)
    ends = [line.points[n] for line in lines if any(line.tips) and line.size > em for n in (0, -1)]
    return sum(core[0] < at.real < core[2] and core[1] < at.imag < core[3] for at in ends) > 1


def _above_divider(box: Region, lines: list[Path], em: float) -> list[Phrase]:
    """The name of a class or a table, which a rule across the box parts from its contents."""
    rules = [
        line.box[1]
        for line in lines
        if is_level(line)
        and all(abs(line.box[n] - box.box[n]) < 0.3 * em for n in (0, 2))
        and line.box[1] > box.box[1] + em / 2
    ]
    return [block for block in box.blocks if rules and geometry.centre(block.box).imag < min(rules)]


def _adopt_tabs(boxes: list[Region], lines: list[Path], em: float) -> None:
    """A small box that sits astride the top edge of a larger one is its title."""
    ends = Index(
        (line.points[n] for line in lines for n in (0, -1)), lambda at: geometry.around(at, 0.2 * em)
    )
    tabs = Index(
        (box for box in boxes if box.label and box.outline and geometry.sides(box.box)[1] < 3 * em),
        lambda box: box.box,
    )
    for box, near in zip(boxes, tabs.near_each([box.box for box in boxes]), strict=True):
        left, top, right, _ = box.box
        astride = [
            tab
            for tab in near
            if left - em < tab.box[0]
            and tab.box[2] < right
            and tab.box[1] + em / 5 < top < tab.box[3] - em / 5
            and geometry.area(tab.box) < 0.6 * geometry.area(box.box)
            and tab.label
            and len(tab.label.text) > 2
        ]
        if (
            len(astride) == 1
            and not astride[0].named_by
            and not (box.is_container and ends.near(astride[0].box))
        ):
            box.ornaments += [*astride[0].elements, *(box.label.elements if box.label else ())]
            box.label, astride[0].named_by = astride[0].label, box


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
            if frozenset((region, text)) in joined or not text.label.is_wording:
                continue
            cost = _as_title(region, text, em) if text.parent is region else _as_caption(region, text, em)
            if cost < 1.9:
                on_route = any(
                    route.distance(text.polygon) < 0.3 * em
                    for route in routes.near(geometry.grown(text.box, 0.3 * em))
                )
                cost += 0.5 * (region not in ends) + (
                    0.8 * region.is_container if text in ends else on_route * (0.5 if cost < 0.8 else 1)
                )
            if cost < WORST_FIT:
                offers.append((cost, region, text))
    for region, text in _matched(offers):
        region.label, text.named_by = text.label, region
    for region in sorted(unnamed, key=lambda region: geometry.area(region.box)):
        if region.is_container and region in ends:
            region.label = _from_contents(region, ends, em) or region.label


def _as_title(container: Region, text: Region, em: float) -> float:
    """A title stands clear of the container's boxes, above them most often."""
    assert text.label
    inner = [child.box for child in container.children if child.has_text] or [
        b.box for b in container.blocks if b is not text.label
    ]
    left, top, right, bottom = geometry.enclosing(inner or [container.box])
    middle, outer = geometry.centre(text.box), container.box
    places = [
        (middle.imag < top, 0.1 + (text.box[1] - outer[1]) / em / 3),
        (middle.imag > bottom, 0.9 + (outer[3] - text.box[3]) / em / 3),
        (middle.real < left, 1.2 + (text.box[0] - outer[0]) / em / 5),
        (middle.real > right, 1.3 + (outer[2] - text.box[2]) / em / 5),
        (True, 0.7 + (text.box[1] - outer[1]) / em / 2),
        (True, 1.2 + (outer[3] - text.box[3]) / em / 2),
        (len(container.blocks) == 1 and middle.imag < top, 1.6),
    ]
    prominence = min(0.5 * (text.label.size / em - 1), 0.4) + 0.3 * text.label.bold
    prominence += 0.3 * (abs((middle - geometry.centre(outer)).real) < em)
    return min(cost for fits, cost in places if fits) - prominence + 0.3 + 0.7 * (len(text.label.text) > 50)


def _as_caption(region: Region, text: Region, em: float) -> float:
    width, height = geometry.sides(region.box)
    if region.kind == "ellipse" and max(width, height) < 1.8 * em:
        return inf  # an operator or a junction
    if max(width, height) < 0.5 * em:
        return inf
    across, down = geometry.overlaps(region.box, text.box)
    offset = geometry.centre(text.box) - geometry.centre(region.box)
    text_width, text_height = geometry.sides(text.box)
    handicap = (
        1.2 * (text_width > 3 * width + 3 * em)
        + 0.3 * region.is_container
        + 0.7 * (text.parent is not region.parent)
    )
    if across > 0.5 * min(width, text_width) and down < across:
        off_centre = abs(offset.real) / max(width, text_width)
        return handicap + 1.3 * max(-down, 0) / em + 2.5 * off_centre + 0.2 * (offset.imag < 0)
    if down > 0.5 * min(height, text_height):
        handicap -= 0.6 * (height < 2 * em and offset.real > 0 and across > -0.8 * em)  # as in a legend
        return handicap + max(-across, 0) / em + 2 * abs(offset.imag) / max(height, text_height) + 0.6
    return inf


def _from_contents(container: Region, ends: set[Region], em: float) -> Phrase | None:
    """A table, a row of cells or a box with a badge has no title, and is known by all that it holds."""
    children = [child for child in container.children if child.label and child.has_text]
    if not children or any(child in ends for child in children):
        return None
    if header := next((child for child in children if _is_header(child, container, em)), None):
        return replace(header.label, elements=()) if header.label and not container.label else None
    if container.label:
        beside = (
            geometry.overlaps(container.label.box, children[0].box)[1] > 0
            and container.label.box[0] > children[0].box[0]
        )
        if len(children) > 1 or not beside or container.label not in container.blocks:
            return None
        return replace(container.label, text=f"{children[0].label.text} {container.label.text}")
    if sum(len(child.label.text) for child in children) < 2:
        return None
    return replace(in_reading_order(child.label for child in children if child.label), elements=())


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


def _matched(offers: list[tuple[float, Region, Region]]) -> list[tuple[Region, Region]]:
    """The best fit overall, so that a caption between two icons goes to the one that has no other."""
    regions = list(dict.fromkeys(region for _, region, _ in offers))
    texts = list(dict.fromkeys(text for _, _, text in offers))
    place = {region: n for side in (regions, texts) for n, region in enumerate(side)}
    gains = np.zeros((len(regions), len(texts)))
    for cost, region, text in offers:
        gains[place[region], place[text]] = (WORST_FIT - cost) ** 2
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return [(regions[row], texts[column]) for row, column in pairs if gains[row, column]]


def without_ornaments(lines: list[Path], regions: list[Region], em: float) -> list[Path]:
    """A line within a plain labelled box belongs to that box."""
    boxes = Index(
        (region for region in regions if region.label and not region.is_container), lambda region: region.box
    )
    kept = []
    for line, near in zip(lines, boxes.near_each([line.box for line in lines]), strict=True):
        within = (
            box for box in near if geometry.share_within(line.box, geometry.grown(box.box, 0.1 * em)) > 0.99
        )
        if box := next(
            (
                box
                for box in within
                if shapely.dwithin(
                    box.polygon, shapely.points(geometry.coordinates(line.points)), 0.1 * em
                ).all()
            ),
            None,
        ):
            box.ornaments += line.elements
        else:
            kept.append(line)
    return kept
