"""Look past the cover sheet that a repository or a publisher puts before a paper."""

from collections.abc import Sequence

from diagrambank_builder.extract.front.heading.abstract import abstract_heading
from diagrambank_builder.extract.front.heading.names import INSTITUTION, letters
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.template import LONG_LINE


def count_covers(layouts: Sequence[Layout], body_size: float) -> int:
    """How many pages come before the one that repeats their title, over the paper's own authors and text."""
    if layouts[0].page.is_full:
        return 0
    cover = letters("".join(line.text for line in layouts[0].page.lines))
    for index, layout in enumerate(layouts[1:3], 1):
        lines = [line for line in layout.page.lines if not line.turn]
        large = [
            line for line in lines if line.size > 1.12 * body_size and line.base < layout.page.box.height / 2
        ]
        repeated = [text for line in large if len(text := letters(line.text)) > 5 and text in cover]
        has_text = sum(len(line.text) >= LONG_LINE for line in lines) > 5
        opens = any(
            abstract_heading(line.text) or "@" in line.text or INSTITUTION.search(line.text)
            for line in lines[:25]
        )
        if sum(map(len, repeated)) > 18 and has_text and opens and not _has_abstract(layouts[0], layout):
            return index
    return 0


def _has_abstract(first: Layout, later: Layout) -> bool:
    """A short first page with the paper's only abstract is its own, whatever the next page repeats."""
    found = [any(abstract_heading(line.text) for line in layout.page.lines) for layout in (first, later)]
    return found == [True, False]
