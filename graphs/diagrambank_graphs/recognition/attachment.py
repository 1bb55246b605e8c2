"""What the end of a line points at."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import shapely
from shapely.ops import substring

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.arrowheads import as_pointer
from diagrambank_graphs.recognition.geometry import Index
from diagrambank_graphs.recognition.paths import Path, is_white
from diagrambank_graphs.recognition.regions import Region

REACH = 3  # in ems


@dataclass(frozen=True)
class Attachment:
    region: Region
    distance: float
    """In ems, and more than it measures where the line aims badly."""


def attach(lines: list[Path], regions: list[Region], em: float) -> dict[tuple[Path, int], Attachment]:
    """The likeliest region for each end that has one within reach."""
    ends = [(line, end) for line in lines for end in (0, 1)]
    index = Index(regions, lambda region: region.box)
    nearby = index.near_each([geometry.around(line.points[-end], REACH * em) for line, end in ends])
    found = {}
    for (line, end), near in zip(ends, nearby, strict=True):
        at, direction = line.outward(end, 0.3 * em)
        spot = geometry.around(at, 0)
        best = None
        for region in sorted(near, key=lambda region: geometry.gap(region.box, spot)):
            if best and geometry.gap(region.box, spot) > best.distance * em:
                break
            distance = _distance(line, end, at, direction, region, em)
            if distance < (best.distance if best else REACH):
                best = Attachment(region, distance)
        if best:
            found[line, end] = best
    return found


def _distance(line: Path, end: int, at: complex, direction: complex, region: Region, em: float) -> float:
    def inside(point: complex) -> bool:
        return shapely.intersects_xy(region.polygon, point.real, point.imag)

    points = line.points[::-1] if end else line.points
    if all(inside(geometry.along(points, share * line.length)) for share in (0.5, 0.9)):
        return inf  # the line is within it
    step = (geometry.nearest(region.border, at) - at) / direction / em  # to its edge, as the line sees it
    away = abs(step)
    handicap = 0.15 if region.kind == "text" else 0.1 if region.is_container else 0
    if inside(at):
        if region.is_container:
            leaves = not inside(at + direction * 0.5 * em)
            return handicap + leaves + min(1.3 * away, 1.5 + away / 4)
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
    return handicap + 0.3 + step.real + 3 * abs(step.imag)


def cut_at_boxes(lines: list[Path], regions: list[Region], em: float) -> list[Path]:
    """A line that runs under the middle of a labelled box, and on, is read as two: one in and one out."""
    boxes = Index((r for r in regions if r.label and r.outline and r.outline.fill), lambda region: region.box)
    pieces = []
    for line, near in zip(lines, boxes.near_each([line.box for line in lines]), strict=True):
        cuts = sorted(
            line.line.project(geometry.point(geometry.centre(box.box)))
            for box in near
            if _passes_under(line, box, em)
        )
        if not cuts:
            pieces.append(line)
            continue
        for start, end in pairwise([0, *cuts, line.length]):
            pieces.append(replace(line, points=geometry.points_of(substring(line.line, start, end))))
    return [piece for piece in pieces if len(piece.points) > 1]


def _passes_under(line: Path, box: Region, em: float) -> bool:
    assert box.outline
    if box.elements[0] < line.elements[0] or (is_white(box.outline.fill) and not box.outline.stroke):
        return False
    if any(geometry.gap(box.box, geometry.around(line.points[n], 0)) < 0.5 * em for n in (0, -1)):
        return False
    return line.line.distance(geometry.point(geometry.centre(box.box))) < 0.25 * min(geometry.sides(box.box))


def pointers(regions: list[Region], lines: list[Path], em: float) -> dict[Region, Path]:
    """Lone triangles that stand close between two labelled boxes, as arrows."""
    ends = Index(
        (line.points[n] for line in lines for n in (0, -1)), lambda at: geometry.around(at, 0.5 * em)
    )
    lone = [r for r in regions if r.outline and not r.has_text and not r.named_by and not ends.near(r.box)]
    arrows = {region: arrow for region in lone if region.outline and (arrow := as_pointer(region.outline))}
    attached = (
        attach(list(arrows.values()), [region for region in regions if region.has_text], em) if arrows else {}
    )
    return {
        region: arrow
        for region, arrow in arrows.items()
        if all((arrow, end) in attached and attached[arrow, end].distance < 1.3 for end in (0, 1))
    }
