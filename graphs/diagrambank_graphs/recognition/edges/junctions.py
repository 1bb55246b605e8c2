"""Where one line ends on another."""

from math import inf

import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.edges.attachment import Attachment, End
from diagrambank_graphs.recognition.geometry import Index, turn
from diagrambank_graphs.recognition.paths import Path

Stop = tuple[Path, float]  # a place along a line


MOST_LINES = 60  # more in one network make a grid or a mesh, and not a connector


def stop_at(end: End) -> Stop:
    return end[0], end[0].length * end[1]


def find_junctions(lines: list[Path], attached: dict[End, Attachment], em: float) -> dict[End, list[Stop]]:
    """For each end that touches no region, the places on other lines that it touches."""

    def distance(end: End) -> float:
        return attached[end].distance if end in attached else inf

    ends = [(line, end) for line in lines for end in (0, 1) if distance((line, end)) > 0.3]
    spots = [geometry.around(line.points[-end], em) for line, end in ends]
    junctions = {}
    for end, near in zip(ends, Index(lines, lambda line: line.box).near_each(spots), strict=True):
        others = [other for other in near[:MOST_LINES] if other is not end[0]]
        if stops := [
            stop for other in others if (stop := _meeting(end, distance(end), other, len(others) == 1, em))
        ]:
            stops = [stop for stop in stops if not _is_leader(end[0], stop[0])]
            junctions[end] = [stop for stop in stops if stop[0].stroke == end[0].stroke] or stops
    tails = [(line, end) for line, end in ends if not line.tips[end]]
    return junctions | _breaks([end for end in tails if distance(end) > 0.5 or end in junctions], em)


def _is_leader(line: Path, other: Path) -> bool:
    """A hairline that ties a note to a connector."""
    return not any(line.tips) and line.width < 0.45 * other.width


def _meeting(end: End, from_region: float, other: Path, alone: bool, em: float) -> Stop | None:
    """Where the end touches the other line, unless it is better read as pointing at a region."""
    line, side = end
    at = geometry.point(line.points[-side])
    slack = min((line.width + other.width) * (1 + line.dashed + other.dashed), 0.5 * em) + 0.12 * em
    if shapely.distance(at, other.line) > slack:
        return None
    place = shapely.line_locate_point(other.line, at)
    met = int(place > other.length / 2)
    if abs(other.points[-met] - line.points[-side]) >= max(2 * slack, 0.6 * em * other.tips[met]):
        return (other, place) if from_region >= (1 if line.tips[side] else 0.5) else None
    spread = abs(turn(line.outward(side, em)[1], other.outward(met, em)[1]))
    is_arrow, alike = any(line.tips), any(line.tips) == any(other.tips)
    back_to_back = alone and spread > 170 and not line.tips[side]
    fans_out = is_arrow and alike and line.tips[side] == other.tips[met] and not back_to_back
    if (
        fans_out
        or (spread < (120 if is_arrow and alike else 30) and from_region < inf)
        or (alike and from_region < (1.5 if is_arrow else 0.8))
    ):
        return None
    return stop_at((other, met))


def _breaks(ends: list[End], em: float) -> dict[End, list[Stop]]:
    """Ends that face each other across a small gap, left for a crossing line or a break mark."""
    index = Index(ends, lambda end: geometry.around(end[0].points[-end[1]], 0))
    breaks = {}
    for (line, end), near in zip(
        ends, index.near_each([geometry.around(p.points[-n], 1.2 * em) for p, n in ends]), strict=True
    ):
        at, heading = line.outward(end, 0.3 * em)
        for other, met in near[:MOST_LINES]:
            there, back = other.outward(met, 0.3 * em)
            if (
                other is not line
                and other.stroke == line.stroke
                and abs(there - at) > 0.1 * em
                and max(abs(turn(heading, there - at)), abs(turn(back, at - there))) < 12
            ):
                breaks[line, end] = [stop_at((other, met))]
    return breaks
