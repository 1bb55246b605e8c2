"""Icons: wordless shapes, pictures and strokes that lie together and are one thing to a reader."""

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.regions import Region


def gather_icons(regions: list[Region], lines: list[Path], em: float) -> tuple[list[Region], list[Path]]:
    """The regions with each icon as one, and the lines that are no part of an icon."""
    pieces = [r for r in regions if not r.has_text and (not r.parent or r.parent.has_text)]
    for piece in pieces:
        _absorb_children(piece)
    index = Index(pieces, lambda piece: piece.box)
    pairs = [
        (a, b)
        for a, near in zip(
            pieces, index.near_each([geometry.grown(p.box, 0.4 * em) for p in pieces]), strict=True
        )
        for b in near
        if a.parent is b.parent and a is not b
    ]
    worded = Index((r for r in regions if r.blocks and not r.children), lambda region: region.box)
    strokes: dict[Path, Region] = {}
    for line in lines:
        ends = [geometry.around(line.points[n], 0.15 * em) for n in (0, -1)]
        first, last = index.near_each(ends)
        inside = [
            piece
            for piece in first
            if geometry.share_within(line.box, geometry.grown(piece.box, 0.1 * em)) > 0.95
        ]
        if inside and (
            not any(line.tips) or (inside[0].outline and line.size < 0.9 * max(geometry.sides(inside[0].box)))
        ):
            strokes[line] = inside[0]
        elif (
            not any(line.tips)
            and first
            and last
            and line.length < 4 * em
            and _is_dot(first[0], em)
            and _is_dot(last[0], em)
        ):
            strokes[line] = first[0]
            pairs.append((first[0], last[0]))
    del worded
    for line, piece in strokes.items():
        piece.elements += line.elements
    icons = [_merged(group) for group in geometry.groups(pieces, pairs)]
    kept = [region for region in regions if region.has_text]
    for region in kept:
        region.children = [child for child in region.children if child.has_text]
    for icon in icons:
        if icon.parent:
            icon.parent.children.append(icon)
    return kept + icons, [line for line in lines if line not in strokes]


def _is_dot(piece: Region, em: float) -> bool:
    return max(geometry.sides(piece.box)) < 1.5 * em


def _absorb_children(piece: Region) -> None:
    waiting, piece.children = piece.children, []
    while waiting:
        child = waiting.pop()
        piece.elements += child.elements
        waiting += child.children


def _merged(pieces: list[Region]) -> Region:
    if len(pieces) == 1:
        return pieces[0]
    pieces = sorted(pieces, key=lambda piece: -geometry.area(piece.box))
    box = geometry.enclosing(piece.box for piece in pieces)
    elements = [place for piece in pieces for place in piece.elements]
    return Region(box, elements, "picture", parent=pieces[0].parent)
