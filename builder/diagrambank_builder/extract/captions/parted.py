"""Reunite what a page break, or a manuscript's list of legends, has parted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from diagrambank_builder.extract.captions.choice import labelled
from diagrambank_builder.extract.layout.blocks import Block, ends_sentence
from diagrambank_builder.extract.layout.free_space import is_drawing
from diagrambank_builder.extract.layout.page_layout import Layout, find_figures
from diagrambank_builder.extract.layout.prose import is_prose
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box, bands, union
from diagrambank_builder.extract.pdf.labels import is_pointer, says_nothing, without_label
from diagrambank_builder.extract.pdf.page import Line

_LATER_PANEL = re.compile(r"\([b-hB-H][),–-]")


def join_by_number(layouts: Sequence[Layout]) -> None:
    """Give a figure the legend that bears its number elsewhere: all of it, or its continuation."""
    drawn: dict[str, list[tuple[Layout, Block]]] = {}
    for layout, block, label in labelled(layouts):
        if layout.is_drawn(block):
            drawn.setdefault(label.name, []).append((layout, block))
    # The longest goes first, ahead of its entry in a list of figures.
    for layout, block, label in sorted(labelled(layouts), key=lambda found: -len(found[1].text)):
        if label.name not in drawn or layout.is_drawn(block) or says_nothing(block.text):
            continue
        home, caption = min(
            drawn[label.name], key=lambda at: abs(at[0].page.number - layout.page.number + 0.5)
        )
        if says_nothing(caption.text):
            caption.rows = block.rows
        elif label.continued and home.page.number <= layout.page.number:
            first, *others = block.rows
            _carry_on(caption, [replace(first, text=without_label(first.text)), *others])
        else:
            continue
        layout.remove(block)


def join_overleaf(layouts: Sequence[Layout], template: Template) -> None:
    """Follow a legend that ends its page on to the next, where small type carries it on with no label."""
    for layout, following in pairwise(layouts):
        for caption in layout.figures:
            rest = min(following.blocks, key=lambda block: (round(block.y0 / 4), block.x0), default=None)
            if (
                rest
                and _is_set_alike(caption, rest, following, template)
                and _breaks_off(caption, rest, layout)
            ):
                _carry_on(caption, rest.rows)
                following.remove(rest)


def _carry_on(caption: Block, rows: list[Line]) -> None:
    caption.rows = [row for row in caption.rows if not is_pointer(row.text)] + rows


def _is_set_alike(caption: Block, rest: Block, following: Layout, template: Template) -> bool:
    alike = any(abs(rest.size - row.size) < 0.03 * row.size for row in caption.rows)
    floating = following.is_floating(rest)
    return alike and not (rest.label or floating or template.is_body_size(rest.size) or len(rest.text) < 15)


def _breaks_off(caption: Block, rest: Block, layout: Layout) -> bool:
    last = caption.rows[-1]
    under = [block.rows[0] for block in layout.blocks if block.y0 > caption.y1 and block.shares_x(caption)]
    if any(is_pointer(row.text) for row in (last, *under)):
        return True
    unfinished = not ends_sentence(last) and (last.width > 0.85 * caption.width or rest.text[0].islower())
    return not under and len(caption.rows) > 1 and (unfinished or bool(_LATER_PANEL.match(rest.text)))


def adopt_pictures(layouts: Sequence[Layout], template: Template) -> None:
    """Give each caption that has no figure the uncaptioned picture that a page break took from it."""
    found = {label.name for layout, block, label in labelled(layouts) if block in layout.figures}
    places = {layout.page.number: layout for layout in layouts}
    lost = []
    for layout, caption, label in list(labelled(layouts)):
        if (
            caption in layout.figures
            or label.doubtful
            or (label.name in found and not says_nothing(caption.text))
        ):
            continue
        homes = _neighbours(caption, layout, places, template)
        if any(_adopt(caption, layout, home, at_foot, template) for home, at_foot in homes):
            found.add(label.name)
        else:
            lost.append((layout, caption))
    _adopt_plates(lost, layouts, template)


def _neighbours(
    caption: Block, layout: Layout, places: dict[int, Layout], template: Template
) -> Iterator[tuple[Layout, bool]]:
    """The pages that may have a caption's picture, and whether it would be at their foot."""
    if not layout.has_text:
        yield layout, True
    if len(layout.captions) - len(layout.figures) > 1:
        return  # a list of legends
    before, after = (places.get(layout.page.number + step) for step in (-1, 1))
    if _is_outermost(caption, layout, False, template):
        yield from ((home, True) for home in (layout, before) if home)
    elif before and not before.has_text:
        yield before, True
    if _is_outermost(caption, layout, True, template):
        yield from ((home, False) for home in (layout, after) if home)


def _adopt_plates(lost: list[tuple[Layout, Block]], layouts: Sequence[Layout], template: Template) -> None:
    """After a list of legends, as many pages of bare pictures are its figures, in order."""
    if not lost:
        return
    later = (layout for layout in layouts if layout.page.number > lost[-1][0].page.number)
    bare = [layout for layout in later if not layout.has_text and not any(b.label for b in layout.blocks)]
    plates = [layout for layout in bare if _spare_picture(layout, True, template)]
    if len(plates) == len(lost):
        for (layout, caption), plate in zip(lost, plates, strict=True):
            _adopt(caption, layout, plate, True, template)


def _adopt(caption: Block, layout: Layout, home: Layout, at_foot: bool, template: Template) -> bool:
    """Stand a caption next to a spare picture of `home`, and keep it there if it gets a figure."""
    picture = _spare_picture(home, at_foot, template)
    if not picture:
        return False
    y = picture.y1 + 2 if at_foot else picture.y0 - 3
    moved = Block(picture.x0, y, picture.x1, y + 1, caption.rows, caption.label)
    trial = replace(home, blocks=[*(b for b in home.blocks if b is not caption), moved])
    trial.marks = home.marks
    find_figures(trial, template)
    if not trial.is_drawn(moved):
        return False
    layout.remove(caption)
    home.blocks.append(moved)
    home.figures[moved] = trial.figures[moved]
    return True


def _spare_picture(layout: Layout, at_foot: bool, template: Template) -> Box | None:
    """A drawing that no caption has, with no running text under it, or else none over it."""
    em, claimed = template.size, [box.grown(2) for box in (*layout.figures.values(), *layout.tables)]
    spare = [
        mark for mark in layout.marks if is_drawing(mark) and not any(box.holds(mark) for box in claimed)
    ]
    pictures = [box for box in map(union, bands(spare)) if box.height > 2 * em and box.width > 5 * em]
    picture = pictures[-1 if at_foot else 0] if pictures else None
    if not picture or not _is_outermost(picture, layout, at_foot, template):
        return None
    words = [b for b in layout.blocks if not b.label and not is_prose(b, template) and not is_pointer(b.text)]
    return union([picture, *(b for b in words if picture.grown(1.5 * em).holds(b) and b.shares_x(picture))])


def _is_outermost(box: Box, layout: Layout, at_foot: bool, template: Template) -> bool:
    beyond = (b for b in layout.blocks if (b.y0 > box.y1 - 2 if at_foot else b.y1 < box.y0 + 2))
    return not any(b.shares_x(box) and is_prose(b, template) and not is_pointer(b.text) for b in beyond)
