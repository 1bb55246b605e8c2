"""Lines that are painted in pieces: dash by dash, or on either side of a label."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, Polyline, turn
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.phrases import Phrase


def join_stretches(paths: list[Path], em: float) -> list[Path]:
    """Straight strokes that are painted in turn, end to end, are one. LaTeX builds its slanted lines so."""
    joined = paths[:1]
    for path in paths[1:]:
        if whole := _lengthened(joined[-1], path, em):
            joined[-1] = whole
        else:
            joined.append(path)
    return joined


def _lengthened(line: Path, piece: Path, em: float) -> Path | None:
    if any(len(path.points) > 2 or any(path.tips) for path in (line, piece)) or piece.length > 1.5 * em:
        return None
    if line.stroke != piece.stroke or line.elements[0] == piece.elements[0]:
        return None
    points, slack = line.points + piece.points, max(line.width, 0.02 * em)
    start, end = max(combinations(points, 2), key=lambda pair: abs(pair[0] - pair[1]))
    adjoins = (
        max(line.length, piece.length) + slack < abs(end - start) < line.length + piece.length + slack / 4
    )
    if adjoins and all(abs(((p - start) / geometry.unit(end - start)).imag) < slack for p in points):
        return replace(line, points=[start, end], elements=line.elements + piece.elements)
    return None


def join_dashes(paths: list[Path], em: float) -> list[Path]:
    """Pieces of one colour that are painted in turn, a small gap apart, become one line, or one outline."""
    joined = []
    for run, route in _runs(paths, em):
        dots = sum(piece.closed for piece in run)
        one_shape = run[0].elements[0] == run[-1].elements[0]
        arrow = one_shape and any(run[0].tips + run[-1].tips)
        if len(run) < (5 if dots > 1 and not arrow else 2 if one_shape and not dots else 3):
            joined += run
            continue
        pitch = geometry.length(route) / len(run)
        closed = len(run) > 7 and abs(route[0] - route[-1]) < max(1.5 * pitch, 0.04 * pitch * len(run))
        elements = sorted({place for piece in run for place in piece.elements})
        width = min(_width(piece) for piece in run[: len(run) // 2 + 1])
        tips = [any(run[0].tips), any(run[-1].tips)]
        joined.append(Path(route, closed, elements, None, run[0].colour, width, True, tips))
    return joined


def _width(piece: Path) -> float:
    return piece.size if piece.closed else piece.width


def _route(piece: Path, em: float) -> Polyline | None:
    if piece.closed:
        is_dot = not piece.stroke and piece.size < 0.6 * em and piece.area > 0.55 * geometry.area(piece.box)
        is_dot |= not piece.stroke and piece.size < 0.6 * em and len(piece.points) == 4
        return [geometry.centre(piece.box)] if is_dot else None
    return piece.points if any(piece.tips) or piece.length < max(1.5 * em, 9 * piece.width) else None


def _runs(paths: list[Path], em: float) -> Iterator[tuple[list[Path], Polyline]]:
    run: list[Path] = []
    route: Polyline = []
    for piece in paths:
        points = _route(piece, em)
        longer = _extend(run, route, piece, points, em) if route and points else None
        if longer:
            run.append(piece)
            route = longer
            continue
        if run:
            yield run, route
        run, route = [piece], list(points or ())
    if run:
        yield run, route


def _extend(run: list[Path], route: Polyline, piece: Path, points: Polyline, em: float) -> Polyline | None:
    last = run[-1]
    same_shape = last.elements[0] == piece.elements[0]
    if piece.colour != last.colour or (len(run) > 1 and any(last.tips)):
        return None
    if not same_shape and (any(piece.tips) or any(last.tips) or piece.dashed or last.dashed):
        return None
    ways = [
        (a, b) for a in ([route, route[::-1]] if len(run) == 1 else [route]) for b in (points, points[::-1])
    ]
    before, after = min(ways, key=lambda way: abs(way[0][-1] - way[1][0]))
    step, width = after[0] - before[-1], max(_width(last), _width(piece))
    if not 0.3 * width < abs(step) < max(5 * width, 0.5 * em) or abs(step) > 1.2 * em:
        return None
    bends = [turn(before[-1] - before[-2], step)] if len(before) > 1 else []
    bends += [turn(step, after[1] - after[0])] if len(after) > 1 else []
    if any(abs(bend) > (100 if same_shape and len(run) > 1 else 50) for bend in bends):
        return None
    before += after
    return before


def bridge_gaps(lines: list[Path], blocks: list[Phrase], em: float) -> list[Path]:
    """A line that stops for its label, or for a break mark, and goes straight on is one line."""
    texts = Index(blocks, lambda block: block.box)
    joined = lines[:1]
    for line in lines[1:]:
        last = joined[-1]
        ways = [(a, b) for a in (last, last.reversed()) for b in (line, line.reversed())]
        before, after = min(ways, key=lambda way: abs(way[0].points[-1] - way[1].points[0]))
        if _goes_on(before, after, texts, em):
            elements = list(dict.fromkeys(before.elements + after.elements))
            tips = [before.tips[0], after.tips[1]]
            joined[-1] = replace(before, points=before.points + after.points, elements=elements, tips=tips)
        else:
            joined.append(line)
    return joined


def _goes_on(before: Path, after: Path, texts: Index[Phrase], em: float) -> bool:
    if before.tips[1] or after.tips[0] or (before.stroke, before.dashed) != (after.stroke, after.dashed):
        return False
    if before.elements[0] != after.elements[0] and before.tips[0] == after.tips[1] is False:
        return False
    (stop, heading), (start, back) = before.outward(1, 0.3 * em), after.outward(0, 0.3 * em)
    if max(abs(turn(heading, start - stop)), abs(turn(back, stop - start))) > 12 or start == stop:
        return False
    labels = texts.near(geometry.around((start + stop) / 2, 0.3 * em))
    is_one = before.elements[0] == after.elements[0] or before.tips[0] != after.tips[1]
    return is_one and any(
        all(geometry.gap(label.box, geometry.around(at, 0)) < 0.8 * em for at in (start, stop))
        for label in labels
    )
