"""Icons: wordless shapes, pictures and strokes that lie together and are one thing to a reader."""

from collections import Counter

import shapely

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, neighbours, share_within
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.phrases import Phrase


def gather_icons(
    regions: list[Region], lines: list[Path], loose: list[Phrase], em: float
) -> tuple[list[Region], list[Path]]:
    """The regions with each icon as one, and the lines that are no part of an icon."""
    worded = [region for region in regions if region.has_text]
    pieces = [r for r in regions if not r.has_text and (not r.parent or r.parent.has_text)]
    for piece in pieces:
        _absorb_children(piece)
    strokes = _strokes(lines, pieces, worded, loose, em)
    lines = [line for line in lines if line not in strokes]
    pieces = _without_junction_dots(pieces, lines, em) + list(strokes.values())
    pairs = [
        (a, b)
        for a, near in neighbours(pieces, pieces, 0.4 * em)
        for b in near
        if a is not b and a.parent is b.parent and _belong(a, b, em)
    ]
    icons = [_merged(group) for group in geometry.groups(pieces, pairs)]
    icons = [icon for icon in icons if min(geometry.sides(icon.box)) > (0.15 if icon.outline else 0.25) * em]
    for region in worded:
        region.children = [child for child in region.children if child.has_text]
    for icon in icons:
        if icon.parent:
            icon.parent.children.append(icon)
    return worded + icons, lines


def _absorb_children(piece: Region) -> None:
    waiting, piece.children = piece.children, []
    while waiting:
        child = waiting.pop()
        piece.elements += child.elements
        waiting += child.children


def _strokes(
    lines: list[Path], pieces: list[Region], worded: list[Region], loose: list[Phrase], em: float
) -> dict[Path, Region]:
    """As pieces of icons: lines within a wordless shape, and short ones that lead to no text or arrow."""
    shapes, holders = Index(pieces, lambda piece: piece.box), Index(worded, lambda region: region.box)
    texts = Index(
        [*loose, *(block for r in worded if r.children for block in r.blocks)], lambda block: block.box
    )
    long = Index((line for line in lines if any(line.tips) or line.size > 4 * em), lambda line: line.box)

    parts = Counter(line.elements[0] for line in lines)

    def leads_somewhere(line: Path, end: int) -> bool:
        at, direction = line.outward(end, 0.3 * em)
        spot, near = geometry.point(at), geometry.around(at, 0.4 * em)
        return (
            bool(texts.near(geometry.around(at + 0.4 * em * direction, 0.3 * em)))
            or any(
                shapely.distance(spot, r.border if share_within(line.box, r.box) > 0.99 else r.polygon)
                < 0.5 * em
                for r in holders.near(near)
            )
            or (
                parts[line.elements[0]] < 3
                and any(other.line.distance(spot) < 0.15 * em for other in long.near(near))
            )
        )

    drawn = _meshes(lines, shapes, em) | _axes(lines, holders, em)
    strokes = {}
    for line, near in zip(lines, shapes.near_each([line.box for line in lines]), strict=True):
        within = [p for p in near if share_within(line.box, geometry.grown(p.box, 0.1 * em)) > 0.95]
        if within and (not any(line.tips) or within[0].outline):
            parent = within[0].parent
        elif line in drawn or (
            not any(line.tips)
            and line.size <= 4 * em
            and not any(leads_somewhere(line, end) for end in (0, 1))
        ):
            around = [r for r in holders.near(line.box) if share_within(line.box, r.box) > 0.85]
            parent = min(around, key=lambda region: geometry.area(region.box), default=None)
        else:
            continue
        strokes[line] = Region(geometry.grown(line.box, 0.01), list(line.elements), "picture", parent=parent)
    return strokes


def _meshes(lines: list[Path], shapes: Index[Region], em: float) -> set[Path]:
    """The many short links between the small dots of a neural network's or a graph's icon."""
    short = [line for line in lines if line.size < 5 * em]
    starts, ends = (
        shapes.near_each([geometry.around(line.points[n], 0.2 * em) for line in short]) for n in (0, -1)
    )
    links = {
        line: (first[0], last[0])
        for line, first, last in zip(short, starts, ends, strict=True)
        if first and last and all(max(geometry.sides(dot.box)) < 1.7 * em for dot in (first[0], last[0]))
    }
    meshes = geometry.groups(links, ((line, dot) for line, dots in links.items() for dot in dots))
    return {line for mesh in meshes if len(mesh) > 4 for line in mesh}


def _axes(lines: list[Path], boxes: Index[Region], em: float) -> set[Path]:
    """An arrow up and an arrow to the right, alone at a point that is on no box, are a plot's axes."""

    def origin(line: Path, heading: complex) -> complex | None:
        tail, tip = (line.points[n] for n in ((0, -1) if line.tips[1] else (-1, 0)))
        return (
            tail
            if sum(line.tips) == 1 and ((tip - tail) / heading).real > max(em, 0.99 * line.length)
            else None
        )

    index, axes = Index(lines, lambda line: line.box), set()
    for line in lines:
        if (at := origin(line, -1j)) is None:
            continue
        spot, near = geometry.point(at), geometry.around(at, 0.4 * em)
        met = [
            other for other in index.near(near) if other is not line and other.line.distance(spot) < 0.3 * em
        ]
        is_boxed = any(box.border.distance(spot) < 0.3 * em for box in boxes.near(near))
        if len(met) == 1 and (start := origin(met[0], 1)) and abs(start - at) < 0.5 * em and not is_boxed:
            axes |= {line, met[0]}
    return axes


def _without_junction_dots(pieces: list[Region], lines: list[Path], em: float) -> list[Region]:
    """A small dot in a line's own colour marks a junction or an end, and is no node."""
    index = Index(lines, lambda line: line.box)
    kept = []
    for piece in pieces:
        dot = piece.outline
        if dot and dot.fill and dot.size < 0.6 * em:
            on = [p for p in index.near(geometry.grown(dot.box, dot.size / 4)) if p.stroke == dot.fill]
            if line := next((p for p in on if p.line.distance(dot.polygon) < dot.size / 4), None):
                line.elements += piece.elements
                continue
        kept.append(piece)
    return kept


def _belong(a: Region, b: Region, em: float) -> bool:
    """Two large pictures are two things, unless they touch."""
    smaller = min(min(geometry.sides(a.box)), min(geometry.sides(b.box)))
    return smaller < 2.5 * em or a.polygon.distance(b.polygon) < 0.1 * em


def _merged(pieces: list[Region]) -> Region:
    pieces = sorted(pieces, key=lambda piece: -geometry.area(piece.box))
    box = geometry.union_all(piece.box for piece in pieces)
    elements = [place for piece in pieces for place in piece.elements]
    if geometry.area(box) < 1.1 * geometry.area(pieces[0].box):
        pieces[0].elements = elements
        return pieces[0]
    return Region(box, elements, "picture", parent=pieces[0].parent)
