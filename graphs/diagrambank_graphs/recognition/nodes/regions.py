"""Boxes and pictures: what holds what, and which text is whose."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import shapely
from shapely import Polygon

from diagrambank_graphs.drawing import Box
from diagrambank_graphs.graph import NodeShape
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import neighbours, share_within
from diagrambank_graphs.recognition.paths import Path, is_white
from diagrambank_graphs.recognition.phrases import Phrase, blocks_of, lines_of


@dataclass(eq=False)
class Region:
    """Something at which a connector may end."""

    box: Box
    elements: list[int]
    kind: NodeShape
    outline: Path | None = None
    """None for a picture, an icon or bare text, which fill their box."""
    parent: "Region | None" = None
    children: list["Region"] = field(default_factory=list)
    blocks: list[Phrase] = field(default_factory=list)
    """The text that it holds itself."""
    has_text: bool = False
    """Whether any text is within it, its children's included."""
    is_container: bool = False
    ornaments: list[int] = field(default_factory=list)
    label: Phrase | None = None
    named_by: "Region | None" = None
    """Set on a caption or a title: the region that it is part of."""

    @cached_property
    def polygon(self) -> Polygon:
        return self.outline.polygon if self.outline else shapely.box(*self.box)

    @cached_property
    def border(self) -> shapely.Geometry:
        return self.polygon.boundary

    @property
    def whole(self) -> "Region":
        return self.named_by.whole if self.named_by else self

    def ancestors(self) -> list["Region"]:
        found, region = [], self.parent
        while region:
            found.append(region)
            region = region.parent
        return found


def find_regions(
    outlines: Sequence[Path], pictures: Sequence[Path], phrases: Sequence[Phrase], page: Box
) -> tuple[list[Region], list[Phrase]]:
    """The regions in painting order, nested and with their text, and the blocks of text outside them all."""
    regions = [Region(path.box, list(path.elements), _kind(path), path) for path in outlines]
    regions += [
        Region(picture.box, picture.elements, "picture")
        for picture, near in neighbours(pictures, phrases)
        if not _is_lettering(picture, near)
    ]
    regions = [r for r in regions if share_within(page, r.box) < 0.97 and min(geometry.sides(r.box)) > 0]
    regions = _without_copies(_visible(sorted(regions, key=lambda region: region.elements[0])))
    regions = [region for region, near in neighbours(regions, regions) if not _is_highlight(region, near)]
    for region, near in neighbours(regions, regions):
        larger = [r for r in near if geometry.area(r.box) > geometry.area(region.box)]
        region.parent = _holder(region.box, larger, 0.85)
        if region.parent:
            region.parent.children.append(region)
    held: dict[Region | None, list[Phrase]] = {None: []}
    for phrase, near in neighbours(phrases, regions):
        held.setdefault(_holder(phrase.box, near, 0.6), []).append(phrase)
    loose = blocks_of(lines_of(held.pop(None)))
    for holder, own in held.items():
        assert holder
        holder.blocks = blocks_of(lines_of(own))
        if all(block.is_ellipsis for block in holder.blocks):
            holder.elements += [place for block in holder.blocks for place in block.elements]
            holder.blocks = []
            continue
        for region in (holder, *holder.ancestors()):
            region.has_text = True
    return regions, loose


def _holder(box: Box, regions: list[Region], share: float) -> Region | None:
    middle = geometry.centre(box)
    for region in sorted(regions, key=lambda region: (geometry.area(region.box), -region.elements[0])):
        if share_within(box, region.box) >= share and shapely.intersects_xy(
            region.polygon, middle.real, middle.imag
        ):
            return region
    return None


def _is_lettering(picture: Path, phrases: list[Phrase]) -> bool:
    """A formula pasted as a picture, or a text's shadow."""
    within = [
        phrase
        for phrase in phrases
        if share_within(phrase.box, picture.box) > 0.5 or share_within(picture.box, phrase.box) > 0.5
    ]
    if not within:
        return False
    box = geometry.union_all(phrase.box for phrase in within)
    return share_within(picture.box, geometry.grown(box, 0.45 * within[0].size)) > 0.9


def _is_highlight(region: Region, near: list[Region]) -> bool:
    """A patch of colour that spans several nodes of a graph, from centre to centre."""
    patch = region.outline
    if not patch or patch.stroke or len(patch.points) > 8 or len(near) < 4:
        return False
    centres = [geometry.centre(other.box) for other in near if other.elements[0] > region.elements[0]]
    return all(any(abs(corner - at) < 0.02 * patch.size for at in centres) for corner in patch.points)


def _visible(regions: list[Region]) -> list[Region]:
    """Without the white backdrops that text boxes have. White shows only on another colour, or a shadow."""
    blank = [r for r in regions if r.outline and is_white(r.outline.fill) and is_white(r.outline.colour)]
    hidden = set(blank)
    painted = [r for r in regions if r not in hidden and (not r.outline or r.outline.fill)]
    for region, near in neighbours(blank, painted):
        under = [
            r for r in near if r.elements[0] < region.elements[0] and share_within(region.box, r.box) > 0.9
        ]
        if under and not (under[-1].outline and is_white(under[-1].outline.fill)):
            hidden.remove(region)
        for cut in near:
            if (
                cut.elements[0] < region.elements[0]
                and cut.outline
                and not cut.outline.stroke
                and cut not in under
            ):
                _crop(cut, region)
    return [region for region in regions if region not in hidden]


def _crop(region: Region, cover: Region) -> None:
    """Authors cut a shape down by laying a white box over part of it."""
    rest = region.polygon.difference(cover.polygon)
    if isinstance(rest, Polygon) and rest.area:
        region.polygon, region.box = rest, rest.bounds


def _without_copies(regions: list[Region]) -> list[Region]:
    """A shadow, a second border and the boxes of a stack become part of the box in front."""
    pairs = [
        (a, b)
        for a, near in neighbours(regions, regions)
        for b in near
        if a.elements[0] < b.elements[0] and _is_copy(a, b)
    ]
    kept = []
    for copies in geometry.groups(regions, pairs):
        drawn = [region for region in copies if region.outline] or copies
        front = drawn[-1]
        front.elements += [place for region in copies if region is not front for place in region.elements]
        box = geometry.union_all(region.box for region in drawn)
        if geometry.area(box) > 1.05 * geometry.area(front.box):
            front.polygon = shapely.union_all([region.polygon for region in drawn])
            front.box = box
        kept.append(front)
    return kept


def _is_copy(back: Region, front: Region) -> bool:
    inside, covered = share_within(front.box, back.box), share_within(back.box, front.box)
    if not back.outline and front.outline:
        return inside > 0.85 and covered > 0.5
    alike = all(
        abs(u - v) < 0.06 * u
        for u, v in zip(geometry.sides(back.box), geometry.sides(front.box), strict=True)
    )
    return min(inside, covered) > (0.45 if alike else 0.82)


def _kind(path: Path) -> NodeShape:
    filled, corners = path.area / (geometry.area(path.box) or 1), len(path.points)
    if filled > 0.995 or (filled > 0.97 and corners < 8):
        return "rectangle"
    if corners > 11 and 0.75 < filled < 0.8:
        return "ellipse"
    left, top, right, bottom = path.box
    if corners > 7 and filled > 0.8 and path.line.convex_hull.area < 1.01 * path.area:
        return "rounded"
    apex = min(path.points, key=lambda p: p.imag)
    centred = abs(apex.real - (left + right) / 2) < 0.1 * (right - left) and bottom > top
    return "diamond" if corners > 3 and centred and 0.47 < filled < 0.6 else "other"
