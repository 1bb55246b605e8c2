"""What the end of a line points at."""

from bisect import insort
from dataclasses import dataclass
from math import inf

import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, share_within
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.paths import Path

End = tuple[Path, int]


REACH = 3  # in ems
CLEAR_LEAD = 1


@dataclass(frozen=True)
class Attachment:
    region: Region
    distance: float
    """In ems, and more than it measures where the line aims badly."""
    rivals: tuple[tuple[Region, float], ...]
    """The other regions that it may mean, each with how much further it is."""


def attach(lines: list[Path], regions: list[Region], em: float) -> dict[End, Attachment]:
    """The likeliest region for each end that has one within reach."""
    ends = [(line, end) for line in lines for end in (0, 1)]
    index = Index(regions, lambda region: region.box)
    # Block arrows keep their distance.
    units = [em * (1.6 if line.width > 0.45 * em else 1) for line, _ in ends]
    spots = [
        geometry.around(line.points[-end], REACH * unit)
        for (line, end), unit in zip(ends, units, strict=True)
    ]
    found = {}
    for (line, end), unit, near in zip(ends, units, index.near_each(spots), strict=True):
        at, direction = line.outward(end, 0.3 * em)
        spot = geometry.around(at, 0)
        rooms = [r for r in near if r.is_container and shapely.contains_xy(r.polygon, at.real, at.imag)]
        offers: list[tuple[float, Region]] = []
        for region in sorted(near, key=lambda region: geometry.gap(region.box, spot)):
            if offers and geometry.gap(region.box, spot) > (offers[0][0] + CLEAR_LEAD) * unit:
                break
            distance = _distance(line, end, at, direction, region, unit)
            if distance > 0.5 and any(r is not region and not share_within(region.box, r.box) for r in rooms):
                distance += 1.5  # it lies beyond the border of the end's container
            if distance < REACH and not _runs_along(region, direction):
                insort(offers, (distance, region), key=lambda offer: offer[0])
        if offers:
            (distance, region), *others = offers
            found[line, end] = Attachment(region, distance, tuple((r, d - distance) for d, r in others))
    return found


def _runs_along(region: Region, direction: complex) -> bool:
    """Slanted text that is parallel to a connector is its label."""
    angle = region.label.angle if region.kind == "text" and region.label else 0
    return (angle + 5) % 90 > 10 and (geometry.turn(1, direction) - angle + 15) % 180 < 30


def _distance(line: Path, end: int, at: complex, direction: complex, region: Region, em: float) -> float:
    def inside(point: complex) -> bool:
        return shapely.intersects_xy(region.polygon, point.real, point.imag)

    points = line.points[::-1] if end else line.points
    if all(inside(geometry.along(points, share * line.length)) for share in (0.5, 0.9)):
        return inf  # the line is within it
    is_small = share_within(region.box, geometry.around(at, 3 * line.width)) > 0.99
    if line.tips[end] and is_small and not region.has_text and inside(at - direction * line.width):
        return inf  # its own head, painted again
    step = (geometry.nearest(region.border, at) - at) / direction / em  # to its edge, as the line sees it
    away = abs(step)
    handicap = 0.15 if region.kind == "text" else 0.1 if region.is_container else 0
    if inside(at):
        if region.is_container:
            enters = not inside(points[-1])
            if enters and line.width > 0.28 * em:
                return handicap + away / 4  # a block arrow is laid over the border
            if enters and region.outline and region.outline.fill and region.elements[0] > line.elements[0]:
                return 0  # the rest of the line is under it
            leaves = not inside(at + direction * 0.5 * em)
            return handicap + leaves + min(1.6 * away, 1.5 + away / 4)
        return handicap + min(away, 0.2)
    ray = geometry.line([at, at + direction * REACH * em])
    miss = shapely.distance(ray, region.polygon) / em
    if away < 0.15 and region.kind != "text":
        return handicap + away + 0.3 * (miss > 0)
    if not miss:
        hit = abs(geometry.nearest(shapely.intersection(ray, region.polygon), at) - at) / em
        return handicap + min(hit, 1.5 * away + 0.1)
    if step.real < -0.1:
        return inf
    if region.kind == "text":
        return handicap + 0.5 + step.real + (1.5 if away < 0.4 else 4) * miss
    return handicap + 0.3 + step.real + 3 * abs(step.imag) + 3 * miss
