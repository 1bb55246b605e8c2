"""Lines that are no connectors: underlines, braces, dividers, lifelines, and boxes that are drawn side by side."""

from itertools import groupby

import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, turn
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.regions import Region
from diagrambank_graphs.recognition.text import Phrase


def is_level(line: Path) -> bool:
    return not any(line.tips) and geometry.sides(line.box)[1] < 0.02 * line.size


def without_underlines(lines: list[Path], phrases: list[Phrase]) -> list[Path]:
    """Overlines and fraction bars go too: the text beside them is as wide as they are."""
    level = [line for line in lines if is_level(line)]
    reach = Index(phrases, lambda phrase: geometry.grown(phrase.box, 0.35 * phrase.size))
    underlines = {
        line
        for line, near in zip(level, reach.near_each([line.box for line in level]), strict=True)
        if sum(max(0, geometry.overlaps(line.box, phrase.box)[0]) for phrase in near) > 0.85 * line.size
        and any(
            min(abs(line.box[n] - p.box[n]) for n in (0, 2)) < 0.2 * p.size
            or p.box[1] < line.box[1] < p.box[3]
            or line.size < 0.3 * p.size
            for p in near
        )
    }
    return [line for line in lines if line not in underlines]


def is_brace(line: Path) -> bool:
    """Its ends curl one way, and its middle comes to a point the other way."""
    if any(line.tips) or len(line.points) < 7:
        return False
    chord = line.points[-1] - line.points[0]
    seen = [(p - line.points[0]) / chord for p in line.points] if chord else [0j]
    peak = max(seen, key=lambda p: abs(p.imag))
    arms = [geometry.along(seen, share * geometry.length(seen)).imag for share in (0.2, 0.3, 0.7, 0.8)]
    return (
        0 < abs(peak.imag) < 0.3
        and all(0.3 < arm / peak.imag < 0.7 for arm in arms)
        and max(arms) - min(arms) < 0.1 * abs(peak.imag)
    )


def close_frames(paths: list[Path], em: float) -> list[Path]:
    """Upright strokes that are painted in turn and enclose a rectangle become its outline, and its dividers."""

    def style(path: Path) -> object:
        return None if path.closed or any(path.tips) else (path.stroke, round(path.width, 1), path.dashed)

    result = []
    for key, run in groupby(paths, style):
        strokes = list(run)
        if key is None or len(strokes) > 400 or sum(len(stroke.points) - 1 for stroke in strokes) < 4:
            result += strokes
            continue
        ends = Index(strokes, lambda stroke: stroke.box)
        touching = ends.near_each([geometry.grown(stroke.box, stroke.width) for stroke in strokes])
        pairs = [
            (a, b)
            for a, near in zip(strokes, touching, strict=True)
            for b in near
            if a is not b and _meet(a, b)
        ]
        for group in geometry.groups(strokes, pairs):
            result += _framed(group, em)
    return result


def _meet(a: Path, b: Path) -> bool:
    return (a.dashed and a.elements[0] == b.elements[0]) or any(
        abs(a.points[m] - b.points[n]) < 1.5 * a.width + 0.1 for m in (0, -1) for n in (0, -1)
    )


def _framed(strokes: list[Path], em: float) -> list[Path]:
    box, first = geometry.enclosing(stroke.box for stroke in strokes), strokes[0]
    perimeter = 2 * sum(geometry.sides(box))
    if min(geometry.sides(box)) < em or sum(stroke.length for stroke in strokes) < 0.85 * perimeter:
        return strokes
    ink = shapely.multilinestrings([stroke.line for stroke in strokes])
    hull = ink.convex_hull
    probes = shapely.line_interpolate_point(hull.boundary, [n / 24 for n in range(24)], normalized=True)
    if (
        hull.area < 0.85 * geometry.area(box)
        or (shapely.distance(probes, ink) > first.width + 0.1).sum() > 2 * first.dashed
    ):
        return strokes
    elements = [place for stroke in strokes for place in stroke.elements]
    fill = next((stroke.fill for stroke in strokes if stroke.fill), None)
    frame = Path(geometry.points_of(hull)[:-1], True, elements, fill, first.stroke, first.width, first.dashed)
    return [
        frame,
        *(
            stroke
            for stroke in strokes
            if is_level(stroke) and box[1] + em / 2 < stroke.box[1] < box[3] - em / 2
        ),
    ]


def lifelines(lines: list[Path], regions: list[Region], em: float) -> dict[Path, Region]:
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


def is_zoom(one: Path, other: Path) -> bool:
    """Two straight lines that spread from a small box to its enlargement."""
    angle = abs(turn(one.points[-1] - one.points[0], other.points[-1] - other.points[0]))
    return len(one.points) <= 3 and len(other.points) <= 3 and 5 < angle < 175


def without_borders(lines: list[Path], regions: list[Region], em: float) -> list[Path]:
    """A table's rules run along the edges of its cells, and a stray glyph lies within its text."""
    kept = []
    middles = [geometry.along(line.points, line.length / 2) for line in lines]
    nearby = Index(regions, lambda region: region.box).near_each(
        [geometry.around(at, 0.1 * em) for at in middles]
    )
    for line, near in zip(lines, nearby, strict=True):
        if not any(_is_part_of(line, region, em) for region in near):
            kept.append(line)
    return kept


def _is_part_of(line: Path, region: Region, em: float) -> bool:
    if region.kind == "text":
        return (
            line.size < 1.3 * em
            and geometry.share_within(line.box, geometry.grown(region.box, 0.2 * em)) > 0.95
        )
    if any(line.tips):
        return False
    probes = [
        geometry.along(line.points, line.length / 2 + step * min(line.length / 3, em / 2))
        for step in (-1, 0, 1)
    ]
    return all(region.border.distance(geometry.point(at)) < 0.06 * em + line.width / 2 for at in probes)
