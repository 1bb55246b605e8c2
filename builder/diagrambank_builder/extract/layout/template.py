"""What a paper's pages have in common: the body's type and margins."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.letters import breadth
from diagrambank_builder.extract.pdf.page import Line, Page

LONG_LINE = 35  # letters; few labels in a figure have as many


@dataclass(frozen=True)
class Template:
    size: float  # of the body's type, and the unit of most distances
    font: str
    leading: float  # from one baseline to the next, in sizes
    lefts: list[float]  # where columns start, in order
    rights: list[float]
    area: Box  # that the text fills
    fonts: frozenset[str]  # those that the text is set in, unlike most words in pictures
    page_size: float = 0  # of the text on one page, where `on` has looked
    margins: tuple[float, ...] = ()  # likewise: where its columns start, leaving out indents
    _pages: dict[int, "Template"] = field(default_factory=dict, init=False, repr=False, compare=False)

    def on(self, page: Page) -> "Template":
        """As one page has it: an appendix often gives up the second column, or is set smaller."""
        if page.number not in self._pages:
            self._pages[page.number] = self._fitted(page)
        return self._pages[page.number]

    def _fitted(self, page: Page) -> "Template":
        long = long_lines(page.lines)
        full = [round(line.size, 1) for line in long if line.font == self.font and self.starts_column(line)]
        here = replace(self, page_size=median(full)) if len(full) >= 8 else self
        starts = {round(line.x0) for line in long if here.is_body_size(line.size)}
        first = min(self.lefts, default=0)
        used = [x for x in self.lefts if starts & {x - 1, x, x + 1}]
        # References in small type can fill a column.
        clear = [x for x in self.lefts if len(long) > 20 and not any(n.x0 < x - 50 < x < n.x1 for n in long)]
        return replace(
            here,
            lefts=[x for x in self.lefts if x < first + 100 or x in used or x in clear],
            margins=tuple(x for x in used if not any(2 < x - other < 50 for other in used)),
        )

    def starts_column(self, box: Box, indent: float = 0) -> bool:
        return bisect_left(self.lefts, box.x0 - indent - 1.5) < bisect_right(self.lefts, box.x0 + 1.5)

    def ends_column(self, box: Box) -> bool:
        return bisect_left(self.rights, box.x1 - 2.5) < bisect_right(self.rights, box.x1 + 2.5)

    def is_body_size(self, size: float) -> bool:
        # Font expansion stretches each line by up to 2%.
        return 0.965 * self.size <= size <= 1.035 * self.size or abs(size - self.page_size) <= 0.035 * size


def long_lines(lines: Iterable[Line]) -> list[Line]:
    return [
        n for n in lines if len(n.text) >= LONG_LINE or (len(n.text) > 17 and breadth(n.text) >= LONG_LINE)
    ]


def learn_template(pages: Sequence[Page]) -> Template:
    lines = [line for page in pages for line in page.lines]
    long = [line for line in long_lines(lines) if not line.turn] or lines
    # The first pages have their say first: an appendix of prompts or references can outweigh the body.
    sample = long[:400]
    font = Counter(line.font for line in sample).most_common(1)[0][0]
    size = Counter(round(line.size, 1) for line in sample if line.font == font).most_common(1)[0][0] or 1.0
    body = [line for line in long if line.font == font and abs(line.size - size) <= 0.035 * size] or long
    steps = Counter(round((b.base - a.base) / size, 2) for a, b in pairwise(body))
    leading = next((step for step, count in steps.most_common() if 1 <= step <= 2.6 and count > 2), 1.2)
    return Template(
        size=size,
        font=font,
        leading=leading,
        lefts=_common([line.x0 for line in body]),
        rights=_common([line.x1 for line in body]),
        area=union(body),
        fonts=_text_fonts(lines, set(body)),
    )


def _common(edges: list[float]) -> list[float]:
    counts = Counter(map(round, edges))
    least = max(min(0.08 * len(edges), 40), min(2, len(edges)))
    return sorted(edge for edge, count in counts.items() if count >= least)


def _text_fonts(lines: list[Line], body: set[Line]) -> frozenset[str]:
    """The fonts of the body and of what is drawn right before it: headings, bold leads and maths."""
    return frozenset(a.font for a, b in pairwise(lines) if b in body or a in body)
