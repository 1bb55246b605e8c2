"""Tells plain boxes from containers, and labels the plain ones."""

from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, neighbours, share_within
from diagrambank_graphs.recognition.lines.rules import is_level
from diagrambank_graphs.recognition.nodes.regions import Region
from diagrambank_graphs.recognition.paths import Path
from diagrambank_graphs.recognition.phrases import Phrase, in_reading_order


def label_boxes(regions: list[Region], loose: list[Phrase], lines: list[Path], em: float) -> list[Region]:
    """A plain box takes its text. What lies outside boxes, or in containers, is returned as bare text."""
    worded = [region for region in regions if region.has_text]
    ends = Index(
        ((line, n) for line in lines for n in (0, 1)), lambda end: geometry.around(end[0].points[-end[1]], 0)
    )
    bare = [_bare(part, None) for block in loose for part in _split(block, ends, em)]
    for region, near in neighbours(worded, lines):
        region.blocks = [part for block in region.blocks for part in _split(block, ends, em, region)]
        children = [child for child in region.children if child.has_text]
        is_single = len(children) == 1 and (
            is_header(children[0], region, em) or _is_face(children[0], region)
        )
        header = children[0] if is_single else None
        if len(children) == 1 and not header and _is_tag(children[0], region, em):
            region.blocks, children = region.blocks + children[0].blocks, []
        region.is_container |= bool(children and not header) or _has_wiring(region, near, em)
        if region.is_container:
            bare += [_bare(block, region) for block in region.blocks]
        else:
            heading = header.blocks if header else _above_divider(region, near, em) or _heading(region)
            region.label = in_reading_order(heading or _scene_title(region, em) or region.blocks)
            region.ornaments += [place for block in region.blocks for place in block.elements]
            for child in region.children:
                child.named_by = region
    _adopt_tabs([region for region in worded if not region.named_by], lines, em)
    _adopt_lids(regions, em)
    return bare


def open_panels(regions: list[Region], lines: list[Path], em: float) -> None:
    """A wordless box is a container, and no icon, if arrows come in from outside to its several parts."""
    wordless = [r for r in regions if r.outline and not r.has_text and len(r.children) > 1]
    for panel, near in neighbours(wordless, (line for line in lines if any(line.tips))):
        if _has_wiring(panel, [line for line in near if share_within(line.box, panel.box) < 0.9], em):
            for region in (panel, *panel.ancestors()):
                region.has_text = region.is_container = True


def _bare(block: Phrase, parent: Region | None) -> Region:
    return Region(block.box, [], "text", parent=parent, label=block, has_text=True)


def _split(
    block: Phrase, ends: Index[tuple[Path, int]], em: float, box: Region | None = None
) -> list[Phrase]:
    """Lines of text are no block if each has its own connector, on the same side."""
    if len(block.lines) < 2 or block.angle:
        return [block]
    core = geometry.grown(box.box, -0.3 * em) if box else geometry.grown(block.box, 1.5 * em)

    def arrivals(row: Phrase) -> set[tuple[bool, bool]]:
        left, top, right, bottom = row.box
        reach = left - 1.5 * em, top + 0.1 * row.size, right + 1.5 * em, bottom - 0.1 * row.size
        return {
            (heading.real > 0, line.tips[end])
            for line, end in ends.near(reach)
            for at, heading in [line.outward(end, 0.3 * em)]
            if share_within(geometry.around(at, 0), core)
            and (geometry.centre(row.box) - at).real * heading.real > 0.1 * (right - left)
        }

    return list(block.lines) if set.intersection(*map(arrivals, block.lines)) else [block]


def _scene_title(box: Region, em: float) -> list[Phrase]:
    """A box of several icons and words is known by the words above them all, or else below."""
    icons = [child.box for child in box.children if max(geometry.sides(child.box)) > 1.2 * em]
    if len(icons) < 2 or min(geometry.sides(box.box)) < 4 * em:
        return []
    _, top, _, bottom = geometry.union_all(icons)
    above = [block for block in box.blocks if geometry.centre(block.box).imag < top]
    below = [block for block in box.blocks if geometry.centre(block.box).imag > bottom]
    return above or below


def is_header(child: Region, box: Region, em: float) -> bool:
    flush = all(abs(child.box[n] - box.box[n]) < 0.3 * em for n in (0, 1, 2))
    return flush and bool(child.blocks) and not any(inner.has_text for inner in child.children)


def _is_face(child: Region, box: Region) -> bool:
    """The front of a cube, or the inside of a double border."""
    is_plain = not box.blocks and not any(inner.has_text for inner in child.children)
    return is_plain and geometry.area(child.box) > 0.45 * geometry.area(box.box)


def _is_tag(child: Region, box: Region, em: float) -> bool:
    """A line of a small box's label that is set on a patch of its own."""
    is_patch = child.outline is not None and not child.outline.stroke and not child.children
    is_stacked = len(box.blocks) == 1 and geometry.overlaps(child.box, box.blocks[0].box)[0] > 0
    return is_patch and is_stacked and geometry.sides(box.box)[1] < 4 * em


def _heading(box: Region) -> list[Phrase]:
    """A short first block that stands out from the long text under it."""
    if not box.blocks:
        return []
    first, *rest = sorted(box.blocks, key=lambda block: block.box[1])
    if sum(len(block.text) for block in rest) < max(25, 3 * len(first.text)):
        return []
    stands_out = all(
        first.bold > block.bold or first.size > 1.15 * block.size or first.colour != block.colour
        for block in rest
    )
    return [first] if stands_out and len(first.text) > 3 else []


def _has_wiring(box: Region, lines: list[Path], em: float) -> bool:
    """Whether connectors lead to its several texts or icons, and not only to the box as a whole."""
    if len(box.blocks) < 2 and (len(box.children) < 2 or min(geometry.sides(box.box)) < 5 * em):
        return False
    core = geometry.grown(box.box, -(0.8 if len(box.blocks) < 3 else 0.3) * em)
    wires = (p for p in lines if p.size > em and (any(p.tips) or share_within(p.box, box.box) < 0.5))
    ends = [line.points[n] for line in wires for n in (0, -1)]
    return sum(core[0] < at.real < core[2] and core[1] < at.imag < core[3] for at in ends) > 1


def _above_divider(box: Region, lines: list[Path], em: float) -> list[Phrase]:
    """The name of a class or a table, which a rule across the box parts from its contents."""
    rules = [
        line.box[1]
        for line in lines
        if is_level(line)
        and all(abs(line.box[n] - box.box[n]) < 0.3 * em for n in (0, 2))
        and line.box[1] > box.box[1] + em / 2
    ]
    return [block for block in box.blocks if rules and geometry.centre(block.box).imag < min(rules)]


def _adopt_tabs(boxes: list[Region], lines: list[Path], em: float) -> None:
    """A small box that sits astride the top edge of a larger one is its title."""
    ends = Index(
        (line.points[n] for line in lines for n in (0, -1)), lambda at: geometry.around(at, 0.2 * em)
    )
    tabs = Index(
        (box for box in boxes if box.label and box.outline and geometry.sides(box.box)[1] < 3 * em),
        lambda box: box.box,
    )
    for box, near in zip(boxes, tabs.near_each([box.box for box in boxes]), strict=True):
        left, top, right, _ = box.box
        astride = [
            tab
            for tab in near
            if left - em < tab.box[0]
            and tab.box[2] < right
            and tab.box[1] + em / 5 < top < tab.box[3] - em / 5
            and geometry.area(tab.box) < 0.6 * geometry.area(box.box)
            and tab.label
            and len(tab.label.text) > 2
        ]
        if (
            len(astride) == 1
            and not astride[0].named_by
            and not (box.is_container and ends.near(astride[0].box))
        ):
            box.ornaments += [*astride[0].elements, *(box.label.elements if box.label else ())]
            box.label, astride[0].named_by = astride[0].label, box


def _adopt_lids(regions: list[Region], em: float) -> None:
    """An empty ellipse that caps a box of its own width makes that box a cylinder."""
    lids = [r for r in regions if r.kind == "ellipse" and not r.has_text and not r.named_by]
    for lid, near in neighbours(lids, (r for r in regions if r.label and r.outline and not r.named_by)):
        for box in near:
            is_flush = all(abs(lid.box[n] - box.box[n]) < 0.15 * em for n in (0, 2))
            if is_flush and lid.box[1] < box.box[1] < lid.box[3] - 0.1 * em:
                lid.named_by = box
                box.ornaments += lid.elements
                break


def gather_cells(regions: list[Region], ends: set[Region], em: float) -> list[Region]:
    """A connector means a whole table or row of small cells, unless many of the cells have their own."""
    cells = [r for r in regions if r.outline and r.label and len(r.label.text) < 4 and not r.named_by]
    pairs = [
        (a, b)
        for a, near in neighbours(cells, cells, 0.1 * em)
        for b in near
        if a.parent is b.parent and a.kind == b.kind == "rectangle"
    ]
    tables = []
    for group in geometry.groups(cells, pairs):
        if len(group) > 3 and 0 < len(ends.intersection(group)) <= len(group) / 4:
            box = geometry.union_all(cell.box for cell in group)
            tables.append(Region(box, [], "picture", parent=group[0].parent, children=group))
            for cell in group:
                cell.named_by = tables[-1]
    return tables
