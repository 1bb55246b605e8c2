"""Arrowheads that are painted apart from their lines: triangles, darts and open Vs."""

from cmath import rect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import radians

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, turn, unit
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.text import Phrase

TYPED_ARROWS: dict[str, complex] = {
    arrow: heading
    for arrows, heading in (("→⇒⟶⟹➔➜➡⇨↔⇔⟷⟺", 1), ("←⇐⟵⟸⬅⇦", -1), ("↓⇓⬇⇩↕⇕", 1j), ("↑⇑⬆⇧", -1j))
    for arrow in arrows
}


@dataclass(frozen=True, eq=False)
class Arrowhead:
    parts: tuple[Path, ...]
    tip: complex
    base: complex
    span: float


def fit_arrowheads(paths: list[Path], em: float) -> list[Path]:
    """Each line takes the heads at its ends and reaches to their tips. The heads leave the list."""
    paths = [piece for path in paths for piece in _with_barbs_apart(path, em)]
    heads = Index(_candidates(paths, em), lambda head: geometry.bounds([head.tip, head.base]))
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


def _headed(path: Path, heads: dict[int, Arrowhead]) -> Path:
    points, tips, elements = list(path.points), list(path.tips), list(path.elements)
    for end, head in heads.items():
        if ((head.tip - points[-end]) / (head.tip - head.base)).real > 0.1:
            points.insert(len(points) * end, head.tip)
        tips[end] = True
        elements += [place for part in head.parts for place in part.elements]
    return replace(path, points=points, tips=tips, elements=elements)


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


def _candidates(paths: list[Path], em: float) -> Iterator[Arrowhead]:
    for path in paths:
        if 2 < len(path.points) < 400 and path.size < max(2.5 * em, 7 * path.width) and not any(path.tips):
            yield from _triangular(path) if path.closed or path.fill else _open(path.points, (path,))
    for one, other in pairwise(paths):
        if not (one.closed or other.closed) and max(one.size, other.size) < 1.5 * em:
            ways = [
                (a, b) for a in (one.points, one.points[::-1]) for b in (other.points, other.points[::-1])
            ]
            a, b = min(ways, key=lambda way: abs(way[0][-1] - way[1][0]))
            if abs(a[-1] - b[0]) < 0.2 * one.size:
                yield from _open(a + b, (one, other))


def _open(points: list[complex], parts: tuple[Path, ...]) -> Iterator[Arrowhead]:
    tip = geometry.along(points, geometry.length(points) / 2)
    if geometry.length(points) < 1.2 * (abs(tip - points[0]) + abs(tip - points[-1])):
        yield from _pointing(tip, points[0], points[-1], parts)


def _triangular(path: Path) -> Iterator[Arrowhead]:
    points, middle = path.points, geometry.centre(path.box)
    a = max(points, key=lambda p: abs(p - middle))
    b = max(points, key=lambda p: abs(p - a))
    c = max(points, key=lambda p: abs(geometry.signed_area([a, b, p])))
    triangle = abs(geometry.signed_area([a, b, c]))
    if path.area < 1.55 * triangle and (len(points) == 3 or path.line.convex_hull.area < 1.55 * triangle):
        for tip, left, right in ((a, b, c), (b, c, a), (c, a, b)):
            yield from _pointing(tip, left, right, (path,))


def _pointing(tip: complex, left: complex, right: complex, parts: tuple[Path, ...]) -> Iterator[Arrowhead]:
    base, span = (left + right) / 2, abs(left - right)
    short, long = sorted((abs(tip - left), abs(tip - right)))
    if short > 0.75 * long and 0.2 * span < abs(tip - base) < 4 * span:
        yield Arrowhead(parts, tip, base, span)


def is_arrowhead(path: Path, em: float) -> bool:
    return path.size < 2 * em and any(_triangular(path))


def _with_end_marks(paths: list[Path], em: float) -> list[Path]:
    """A small diamond or dot that is painted right after a line, at its end, only lengthens it."""
    kept: list[Path] = []
    for mark in paths:
        line = kept[-1] if kept else mark
        is_mark = mark.closed and not line.closed and mark.size < 1.4 * em and mark.colour == line.stroke
        if is_mark and (len(mark.points) == 4 or mark.size < 0.8 * em):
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


def typed_arrows(phrases: list[Phrase]) -> list[Path]:
    """Arrows that are a character standing alone."""
    arrows = []
    for phrase in phrases:
        if heading := TYPED_ARROWS.get(phrase.text):
            heading *= rect(1, radians(phrase.angle))
            width, height = geometry.sides(phrase.box)
            middle, half = (
                geometry.centre(phrase.box),
                0.45 * complex(heading.real * width, heading.imag * height),
            )
            tips = [phrase.text in "↔⇔⟷⟺↕⇕", True]
            arrows.append(
                Path(
                    [middle - half, middle + half],
                    False,
                    list(phrase.elements),
                    None,
                    phrase.colour,
                    phrase.size / 15,
                    tips=tips,
                )
            )
    return arrows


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


def as_pointer(triangle: Path) -> Path | None:
    """The arrow for which a triangle with no shaft may stand."""
    for head in _triangular(triangle) if len(triangle.points) == 3 else ():
        if (turn(1, head.tip - head.base) + 3) % 90 < 6:
            return Path(
                [head.base, head.tip], False, triangle.elements, None, triangle.colour, tips=[False, True]
            )
    return None
