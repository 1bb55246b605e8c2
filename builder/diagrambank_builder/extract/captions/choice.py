"""Decide which labelled blocks are captions, by how the rest of the paper sets its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from diagrambank_builder.extract.layout.blocks import Block, block_of
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.prose import is_prose
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.labels import Label, read_label, says_nothing

_Style = tuple[str, str, bool]


def labelled(layouts: Sequence[Layout]) -> Iterator[tuple[Layout, Block, Label]]:
    """Each figure's caption, with its page and its label."""
    return ((layout, block, block.label) for layout in layouts for block in layout.captions if block.label)


def drop_false_captions(layouts: Sequence[Layout], template: Template) -> None:
    """Unlabel "Figure 2. We then…" where another "Figure 2" is set as the paper's captions mostly are."""

    def style(block: Block, label: Label) -> _Style:
        return (
            label.mark,
            block.rows[0].font,
            not label.mark and is_prose(replace(block, label=None), template),
        )

    styled = [
        (block, label, style(block, label))
        for layout, block, label in labelled(layouts)
        if not (label.continued or (says_nothing(block.text) and not layout.has_text))
    ]
    styles = Counter(own for _, _, own in styled)
    usual = max(styles, key=lambda own: (not own[2], styles[own], own[0] in (":", "|")), default=None)
    taken = {label.name for _, label, own in styled if own == usual}
    for block, label, own in styled:
        if label.name in taken and own != usual and label.mark != ":":
            block.label = None


def drop_panel_titles(layouts: Sequence[Layout]) -> None:
    """Unlabel a "Graph 1" or "Scheme 2" that is not set as a caption, as it names part of a figure."""
    captions = [(block, label) for _, block, label in labelled(layouts)]
    plain = {(label.mark, round(block.size)) for block, label in captions if not label.kind}
    for block, label in captions:
        if (
            label.kind
            and plain
            and (says_nothing(block.text) or (label.mark, round(block.size)) not in plain)
        ):
            block.label = None
        elif label.kind and not label.mark:
            block.label = replace(label, doubtful=True)


def add_doubtful_captions(layouts: Sequence[Layout], template: Template) -> None:
    """For a number that no caption has, try a label that runs into a sentence, or is within a block."""
    taken = {label.name for _, _, label in labelled(layouts)}
    for layout in layouts:
        blocks = []
        for block in layout.blocks:
            blocks += [block] if block.label else _with_caption(block, taken, template)
        layout.blocks = blocks


def _with_caption(block: Block, taken: set[str], template: Template) -> list[Block]:
    for at, row in enumerate(block.rows[:3]):
        label = None if row.turn else read_label(row.text, loosely=at == 0)
        if not label or not label.figure or not label.rest or label.name in taken:
            continue
        titled = bool(label.mark) and not label.rest[0].islower()
        if is_prose(block, template):
            likely = titled and at == 0
        else:
            likely = titled or (at == 0 and len(block.rows) < 4 and not label.kind)
        if likely:
            caption = block_of(block.rows[at:], replace(label, doubtful=True))
            return [block_of(block.rows[:at], None), caption] if at else [caption]
    return [block]


def drop_idle_captions(layouts: Sequence[Layout]) -> None:
    """Unlabel what has no figure while another with its number has, as in a list of figures."""
    for layout, block, label in labelled(layouts):
        if label.doubtful and block in layout.figures and not layout.is_drawn(block):
            del layout.figures[block]
    found = {label.name for layout, block, label in labelled(layouts) if block in layout.figures}
    for layout, block, label in labelled(layouts):
        if block not in layout.figures and (label.name in found or not label.mark or label.doubtful):
            block.label = None
