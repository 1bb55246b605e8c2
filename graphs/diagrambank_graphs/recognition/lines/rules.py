"""Lines that are typography or thin boxes, and no connectors."""

from itertools import pairwise

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, neighbours
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.phrases import Phrase


def is_level(line: Path) -> bool:
    return not any(line.tips) and geometry.sides(line.box)[1] < 0.02 * line.size


def without_underlines(lines: list[Path], phrases: list[Phrase], outlines: list[Path]) -> list[Path]:
    """Overlines and fraction bars go too: the text beside them is as wide as they are."""
    level = [
        line
        for line, near in neighbours([line for line in lines if is_level(line)], outlines, 1)
        if sum(geometry.overlaps(line.box, box.box)[0] < 1 for box in near) < 2  # or it joins two boxes
    ]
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


def with_bars(paths: list[Path], em: float) -> list[Path]:
    """A short, thick strip at whose side a thinner arrow points is a box, such as a vector of features."""
    tips = Index(
        ((path, end) for path in paths for end in (0, 1) if path.tips[end]),
        lambda tip: geometry.around(tip[0].points[-tip[1]], 0.3 * em),
    )

    def is_bar(strip: Path) -> bool:
        if (
            strip.closed
            or strip.dashed
            or any(strip.tips)
            or not 0.15 * em < strip.width < strip.length < 20 * strip.width
        ):
            return False
        chord = strip.points[-1] - strip.points[0]
        return min(geometry.sides(strip.box)) < strip.width and any(
            1.5 * arrow.width < strip.width
            and arrow.stroke != strip.stroke
            and 60 < abs(geometry.turn(arrow.outward(end, 0.3 * em)[1], chord)) < 120
            for arrow, end in tips.near(geometry.around(geometry.centre(strip.box), strip.width))
        )

    def outline(bar: Path) -> Path:
        corners = geometry.points_of(bar.line.buffer(bar.width / 2, cap_style="flat").envelope)[:-1]
        return Path(corners, True, bar.elements, bar.stroke)

    return [outline(path) if is_bar(path) else path for path in paths]


def without_braces(lines: list[Path]) -> list[Path]:
    """A brace may be painted as two halves."""
    braces = {line for line in lines if _is_brace(line)}
    for one, other in pairwise(lines):
        if min(len(one.points), len(other.points)) > 3 and not any(one.tips + other.tips):
            a, b = geometry.end_to_end(one.points, other.points)
            if abs(a[-1] - b[0]) < one.width and _is_brace(Path(a + b, False, [])):
                braces |= {one, other}
    return [line for line in lines if line not in braces]


def _is_brace(line: Path) -> bool:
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
