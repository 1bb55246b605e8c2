"""Shapes that may be arrowheads: triangles, darts, open Vs and characters."""

from cmath import rect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import radians

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import neighbours
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.phrases import Phrase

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


def possible_heads(paths: list[Path], em: float) -> Iterator[Arrowhead]:
    for path in paths:
        if 2 < len(path.points) < 400 and path.size < max(2.5 * em, 7 * path.width) and not any(path.tips):
            yield from _triangular(path) if path.closed or path.fill else _open(path.points, (path,))
    for one, other in pairwise(paths):
        if not (one.closed or other.closed) and max(one.size, other.size) < 1.5 * em:
            a, b = geometry.end_to_end(one.points, other.points)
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


def as_pointer(outline: Path) -> Path | None:
    """The arrow for which a triangle, a chevron or a pointed bar may stand: a point ahead, and two behind."""
    middle, slack = geometry.centre(outline.box), 0.05 * outline.size
    for heading in (1, 1j, -1, -1j) if len(outline.points) <= 6 else ():
        seen = [(p - middle) / heading for p in outline.points]
        reach = max(p.real for p in seen)
        ahead, behind = ([p for p in seen if way * p.real > reach - slack] for way in (1, -1))
        if len(ahead) == 1 and len(behind) == 2 and abs(ahead[0].imag) < slack:
            points = [middle - reach * heading, middle + reach * heading]
            return Path(points, False, outline.elements, None, outline.colour, tips=[False, True])
    return None


def typed_arrows(phrases: list[Phrase]) -> list[Path]:
    """Arrows that are a character standing alone."""
    arrows = []
    typed = [phrase for phrase in phrases if phrase.text in TYPED_ARROWS]
    for phrase, near in neighbours(typed, phrases, 0.4 * max((p.size for p in typed), default=0)):
        if len(near) < 3:  # or it is part of a formula
            heading = TYPED_ARROWS[phrase.text]
            heading *= rect(1, radians(phrase.angle))
            width, height = geometry.sides(phrase.box)
            middle = geometry.centre(phrase.box)
            half = 0.45 * complex(heading.real * width, heading.imag * height)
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
