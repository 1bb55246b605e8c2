"""Which lines are connectors, once the boxes are known."""

from dataclasses import replace

import shapely
from shapely.ops import substring

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges.attachment import attach
from diagrambank_graphs.recognition.geometry import Index, neighbours, share_within
from diagrambank_graphs.recognition.lines.head_shapes import as_pointer
from diagrambank_graphs.recognition.lines.pieces import bridge_gaps
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.paths import Path, is_white


def find_connectors(lines: list[Path], regions: list[Region], em: float) -> tuple[list[Path], list[Region]]:
    """The connectors, and the regions at which they may end."""
    texts = [region.label for region in regions if region.kind == "text" and region.label]
    lines = _without_borders(bridge_gaps(_without_ornaments(lines, regions, em), texts, em), regions, em)
    pointers, lifelines = _pointers(regions, lines, em), _lifelines(lines, regions, em)
    lines = [line for line in lines if line not in lifelines] + list(pointers.values())
    regions = [region for region in regions if region not in pointers] + list(lifelines.values())
    return _cut_at_boxes(lines, regions, em), regions


def _without_ornaments(lines: list[Path], regions: list[Region], em: float) -> list[Path]:
    """A line within a plain labelled box belongs to that box."""

    def holds(box: Region, line: Path) -> bool:
        if share_within(line.box, geometry.grown(box.box, 0.1 * em)) < 0.99:
            return False
        return shapely.dwithin(box.polygon, shapely.points(geometry.coordinates(line.points)), 0.1 * em).all()

    plain = (
        region for region in regions if region.label and region.kind != "text" and not region.is_container
    )
    kept = []
    for line, near in neighbours(lines, plain):
        if box := next((box for box in near if holds(box, line)), None):
            box.ornaments += line.elements
        else:
            kept.append(line)
    return kept


def _without_borders(lines: list[Path], regions: list[Region], em: float) -> list[Path]:
    """A table's rules run along the edges of its cells, and a stray glyph lies within its text."""

    def is_glyph(line: Path, near: list[Region]) -> bool:
        texts = (geometry.grown(region.box, 0.2 * em) for region in near if region.kind == "text")
        return line.size < 1.3 * em and any(share_within(line.box, text) > 0.95 for text in texts)

    def is_border(line: Path, near: list[Region]) -> bool:
        borders = [region.border for region in near if region.kind != "text"]
        probes = (
            geometry.point(geometry.along(line.points, share * line.length)) for share in (0.3, 0.5, 0.7)
        )
        slack = min(0.06 * em + line.width / 2, 0.2 * line.length)
        return not any(line.tips) and all(shapely.dwithin(borders, probe, slack).any() for probe in probes)

    nearby = neighbours(lines, regions, 0.1 * em)
    return [line for line, near in nearby if not (near and (is_glyph(line, near) or is_border(line, near)))]


def _lifelines(lines: list[Path], regions: list[Region], em: float) -> dict[Path, Region]:
    """A sequence diagram's uprights, each as a part of the box or text that heads it."""
    uprights = [
        p for p in lines if not any(p.tips) and p.size > 5 * em and geometry.sides(p.box)[0] < 0.1 * em
    ]
    if len(uprights) < 2:
        return {}
    ends = Index(
        (
            line.points[n]
            for line in lines
            if any(line.tips) and line.size > geometry.sides(line.box)[1]
            for n in (0, -1)
        ),
        lambda at: geometry.around(at, 0.6 * em),
    )
    named = Index((r for r in regions if not r.is_container), lambda region: region.box)
    found = {}
    for line in uprights:
        left, top, _, bottom = line.box
        headers = named.near((left, top - em, left, top + 0.1 * em))
        messages = ends.near((left, top + em, left, bottom - em))
        continued = ends.near(geometry.around(complex(left, bottom), 0))
        if headers and messages and not continued:
            header = min(headers, key=lambda region: geometry.area(region.box))
            found[line] = Region(geometry.grown(line.box, 0.1 * em), line.elements, "other", named_by=header)
    level = [a for a in found if sum(geometry.overlaps(a.box, b.box)[1] > 0.8 * a.size for b in found) > 1]
    for line in level:
        for bar in named.near(line.box):
            if not bar.has_text and geometry.sides(bar.box)[0] < 1.5 * em and bar.box[1] > line.box[1]:
                bar.named_by = found[line].named_by
    return {line: found[line] for line in level}


def _pointers(regions: list[Region], lines: list[Path], em: float) -> dict[Region, Path]:
    """Lone triangles and chevrons that stand close between two labelled boxes, as arrows."""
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
        if all((arrow, end) in attached and attached[arrow, end].distance < 2 for end in (0, 1))
    }


def _cut_at_boxes(lines: list[Path], regions: list[Region], em: float) -> list[Path]:
    """A line that runs under the middle of a box is read as the stretches that show."""
    boxes = Index(
        (r for r in regions if r.outline and r.outline.fill and not r.is_container and r.outline.size > em),
        lambda region: region.box,
    )
    pieces = []
    for line, near in zip(lines, boxes.near_each([line.box for line in lines]), strict=True):
        covers = sorted(filter(None, (_hidden_stretch(line, box, em) for box in near)))
        if not covers:
            pieces.append(line)
            continue
        stops = [0, *(stop for cover in covers for stop in cover), line.length]
        for start, end in zip(stops[::2], stops[1::2], strict=True):
            if end - start > 0.3 * em:
                points = geometry.points_of(substring(line.line, start, end))
                shown = [line.tips[0] and not start, line.tips[1] and end == line.length]
                tips = shown if all(line.tips) else line.tips
                pieces.append(replace(line, points=points, tips=tips, hidden_tip=tips != shown))
    return pieces


def _hidden_stretch(line: Path, box: Region, em: float) -> tuple[float, float] | None:
    """Where along it the line goes under the box, and where it comes out."""
    assert box.outline
    if box.elements[0] < line.elements[0] or (is_white(box.outline.fill) and not box.outline.stroke):
        return None
    off_centre = line.line.distance(geometry.point(geometry.centre(box.box)))
    if off_centre > min(0.25 * min(geometry.sides(box.box)), 0.3 * em):
        return None
    crossings = shapely.get_coordinates(shapely.intersection(line.line, box.polygon))
    places = shapely.line_locate_point(line.line, shapely.points(crossings)).tolist()
    if not places or (line.tips[0] and min(places) < 0.3 * em):
        return None
    return None if line.tips[1] and max(places) > line.length - 0.3 * em else (min(places), max(places))
