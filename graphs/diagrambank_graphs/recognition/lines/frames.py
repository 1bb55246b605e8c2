"""Boxes that are drawn side by side, and not as one closed path."""

from itertools import groupby

import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import neighbours
from diagrambank_graphs.recognition.lines.rules import is_level
from diagrambank_graphs.recognition.paths import Path


def close_frames(paths: list[Path], em: float) -> list[Path]:
    """Strokes that are painted in turn and enclose a rectangle become its outline, and its dividers."""

    def style(path: Path) -> object:
        return None if path.closed or any(path.tips) else (path.stroke, round(path.width, 1), path.dashed)

    result = []
    for key, run in groupby(paths, style):
        strokes = list(run)
        if key is None or len(strokes) > 400 or sum(len(stroke.points) - 1 for stroke in strokes) < 4:
            result += strokes
            continue
        pairs = [
            (a, b)
            for a, near in neighbours(strokes, strokes, strokes[0].width)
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
    box, first = geometry.union_all(stroke.box for stroke in strokes), strokes[0]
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
