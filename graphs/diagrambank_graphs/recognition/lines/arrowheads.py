"""Fits the heads that are painted apart from their lines to those lines."""

from dataclasses import replace
from itertools import pairwise

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, turn, unit
from diagrambank_graphs.recognition.lines.head_shapes import Arrowhead, possible_heads
from diagrambank_graphs.recognition.paths import Path


def fit_arrowheads(paths: list[Path], em: float) -> list[Path]:
    """Each line takes the heads at its ends and reaches to their tips. The heads leave the list."""
    paths = [piece for path in paths for piece in _with_barbs_apart(path, em)]
    heads = Index(possible_heads(paths, em), lambda head: geometry.bounds([head.tip, head.base]))
    ends = [(path, end) for path in paths if not path.closed for end in (0, 1) if not path.tips[end]]
    boxes = [geometry.around(path.points[-end], 0.7 * em + 2 * path.width) for path, end in ends]
    fits = [
        (misfit, path, end, head)
        for (path, end), near in zip(ends, heads.near_each(boxes), strict=True)
        for head in near
        if path not in head.parts and (misfit := _misfit(path, end, head)) < 1
    ]
    taken: dict[Path, Arrowhead] = {}
    fitted: dict[Path, dict[int, Arrowhead]] = {}
    for misfit, path, end, head in sorted(fits, key=lambda fit: fit[0]):
        shared = [taken[part] for part in head.parts if part in taken]
        if path in taken or end in fitted.get(path, ()) or any(part in fitted for part in head.parts):
            continue
        if shared and (shared[0] is not head or misfit > 0.6 or head in fitted.get(path, {}).values()):
            continue
        fitted.setdefault(path, {})[end] = head
        taken.update(dict.fromkeys(head.parts, head))
    for _, path, end, head in fits:  # a head may be painted twice, or once for each of several lines
        if end in fitted.get(path, ()) and not any(part in fitted for part in head.parts):
            kept = fitted[path][end]
            if abs(head.tip - kept.tip) < 0.3 * kept.span and abs(head.span - kept.span) < 0.4 * kept.span:
                for part in head.parts:
                    if taken.setdefault(part, kept) is kept and part not in kept.parts:
                        path.elements += part.elements
    _fit_midway(paths, heads, fitted, taken)
    headed = [_headed(path, fitted[path]) if path in fitted else path for path in paths if path not in taken]
    return _with_end_marks(headed, em)


def _with_barbs_apart(path: Path, em: float) -> list[Path]:
    """A pen may draw the head without lifting, and then passes the tip twice."""
    if path.closed or len(path.points) < 5:
        return [path]
    tip, *barbs = path.points[-4:]
    if min(abs(tip - barbs[1]), abs(tip - barbs[2])) > 0.01 * em or abs(tip - barbs[0]) > 1.5 * em:
        return [path]
    return [
        replace(path, points=path.points[:-3]),
        replace(path, points=barbs, closed=abs(tip - barbs[2]) < 0.01 * em),
    ]


def _misfit(path: Path, end: int, head: Arrowhead) -> float:
    """Under 1 if the line runs into the back of the head."""
    depth, axis = abs(head.tip - head.base), unit(head.tip - head.base)
    at, direction = path.outward(end, depth / 4)
    seen = (at - head.base) / axis
    slack = max(0.4 * depth, 1.5 * path.width) + (2.5 * path.width + 0.5 * depth) * path.dashed
    if (
        not -slack < seen.real < 1.25 * depth + path.width
        or head.span + head.parts[0].width < 1.2 * path.width
    ):
        return 1
    if ((path.points[end - 1] - head.tip) / axis).real > -0.8 * depth and path.length < 1.5 * depth:
        return 1
    askew = min(abs(turn(direction, axis)), abs(turn(path.outward(end, depth)[1], axis)))
    unlike = 0.25 * (path.colour not in (head.parts[0].stroke, head.parts[0].fill))
    apart = 0.1 * (abs(head.parts[0].elements[0] - path.elements[0]) > 3)
    return askew / 60 + abs(seen.imag) / (0.6 * head.span + path.width / 2) + unlike + apart


def _fit_midway(
    paths: list[Path],
    heads: Index[Arrowhead],
    fitted: dict[Path, dict[int, Arrowhead]],
    taken: dict[Path, Arrowhead],
) -> None:
    """A head in the middle of a plain line, painted right after it, gives the line its direction."""
    for line, after in pairwise(paths):
        if (
            line.closed
            or any(line.tips)
            or line in fitted
            or line in taken
            or after in taken
            or after in fitted
        ):
            continue
        if after.colour != line.stroke or line.length < 4 * after.size:
            continue
        for head in heads.near(after.box):
            if head.parts == (after,) and line.line.distance(geometry.point(head.tip)) < 0.15 * head.span:
                there, back = (line.line.project(geometry.point(at)) for at in (head.tip, head.base))
                if abs(there - back) > 0.95 * abs(head.tip - head.base):
                    line.tips[int(there > back)] = True
                    line.elements += after.elements
                    taken[after] = head
                    break


def _headed(path: Path, heads: dict[int, Arrowhead]) -> Path:
    points, tips, elements = list(path.points), list(path.tips), list(path.elements)
    for end, head in heads.items():
        if ((head.tip - points[-end]) / (head.tip - head.base)).real > 0.1:
            points.insert(len(points) * end, head.tip)
        tips[end] = True
        elements += [place for part in head.parts for place in part.elements]
    return replace(path, points=points, tips=tips, elements=elements)


def _with_end_marks(paths: list[Path], em: float) -> list[Path]:
    """A small diamond or dot that is painted right after a line, at its end, only lengthens it."""
    kept: list[Path] = []
    for mark in paths:
        line = kept[-1] if kept else mark
        is_mark = mark.closed and not line.closed and mark.size < 1.4 * em and mark.colour == line.stroke
        if is_mark and (len(mark.points) == 4 or mark.size < (0.8 if mark.fill == line.stroke else 0.5) * em):
            middle = geometry.centre(mark.box)
            end = int(abs(line.points[-1] - middle) < abs(line.points[0] - middle))
            at, direction = line.outward(end, mark.size)
            seen = [(p - at) / direction for p in mark.points]
            front = max(seen, key=lambda p: p.real)
            if (
                not line.tips[end]
                and abs(middle - at) < 0.6 * mark.size
                and abs(front.imag) < 0.15 * mark.size
            ):
                points = list(line.points)
                points.insert(len(points) * end, at + direction * max(front.real, 0.01))
                kept[-1] = replace(line, points=points, elements=line.elements + mark.elements)
                continue
        kept.append(mark)
    return kept
