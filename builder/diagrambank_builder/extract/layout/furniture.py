"""What a template prints around the text: headers, footers, line numbers, stamps and rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from diagrambank_builder.extract.layout.template import Template, long_lines
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.labels import read_label
from diagrambank_builder.extract.pdf.marks import Mark, read_marks
from diagrambank_builder.extract.pdf.page import Line, Page

_MARGIN = 0.14  # of a page's height: how far in a header or footer can sit
_DIGITS = re.compile(r"\d+")


def strip_running_heads(pages: Sequence[Page]) -> dict[int, list[Line]]:
    """Take out the headers, footers and page numbers, and return them by page."""
    places: dict[tuple[int, str], list[tuple[Page, Line]]] = defaultdict(list)
    for page in pages:
        for line in _outermost(page):
            places[round(line.base / 2), _DIGITS.sub("", line.text)].append((page, line))
    least = max(2, min(len(pages) / 4, 5))
    repeated = {
        line: page
        for found in places.values()
        if len({p.number for p, _ in found}) >= least
        for page, line in found
    }
    # Labels over a run of like figures repeat too, but they lie where text begins on other pages.
    top = median(map(_first_paragraph, pages)) - 9
    heads: dict[int, list[Line]] = defaultdict(list)
    for line, page in repeated.items():
        if line.base < top or line.base > page.box.y1 / 2 or line.text.isdigit():
            heads[page.number].append(line)
            page.lines.remove(line)
    sideways = _sideways_heads(pages, {text for _, text in places})
    for line, page in {line: page for page, line in (*sideways, *_lone_heads(pages, heads))}.items():
        heads[page.number].append(line)
        page.lines.remove(line)
    return heads


def inside_margins(page: Page) -> Box:
    return page.box.grown(-_MARGIN * min(page.box.width, page.box.height))


def _lone_heads(pages: Sequence[Page], heads: dict[int, list[Line]]) -> Iterator[tuple[Page, Line]]:
    """Headers that do not repeat, as in a short paper: alone, and higher than the pages' text begins."""
    lone = {page.number: _lone_top(page, heads.get(page.number, [])) for page in pages}
    tops = sorted(
        min((line.y0 for line in page.lines if line not in lone[page.number]), default=page.box.y1)
        for page in pages
    )
    for page in (page for page in pages[1:] if page.parsed):  # no other has a figure to keep them out of
        lines = lone[page.number]
        if lines and max(line.base for line in lines) < tops[len(tops) // 8] - 4 and _is_clear(lines, page):
            yield from ((page, line) for line in lines)


def _lone_top(page: Page, heads: list[Line]) -> list[Line]:
    """The words at the top of a page, if space follows them and no header is over them."""
    high = [line for line in page.lines if line.base < 2 * _MARGIN * page.box.y1 and not line.turn]
    first = min(high, key=lambda line: line.base, default=None)
    if not first or first.base > _MARGIN * page.box.y1 or any(head.base < first.base - 2 for head in heads):
        return []
    top = [line for line in high if line.base < first.base + _reach(line)]
    end = max(line.base for line in top) + first.size
    alone = all(line in top or line.y0 > end for line in high)
    worded = sum(len(line.text) for line in top) > 8 and not any(read_label(line.text) for line in top)
    titled = page.number == 1 and first.size > median(line.size for line in page.lines)
    return top if alone and worded and not titled else []


def _is_clear(lines: list[Line], page: Page) -> bool:
    """Unlike a figure's title, which hugs its picture or lies within it."""
    em, box = lines[0].size, union([line.core for line in lines])
    close = Box(box.x0, box.y1, box.x1, box.y1 + 0.8 * em)
    marks = (mark for mark in read_marks(page) if mark.overlaps(close) and not mark.covers(page.box))
    return not any(mark.height > 3 * em or not (mark.is_rule or mark.holds(box)) for mark in marks)


def _sideways_heads(pages: Sequence[Page], known: set[str]) -> Iterator[tuple[Page, Line]]:
    """The header and page number that stay where they were, at the sides of a sideways figure."""
    for page in (page for page in pages if page.box.width > page.box.height and page.lines):
        margin = _MARGIN * page.box.width
        left, right = min(line.x1 for line in page.lines), max(line.x0 for line in page.lines)
        for line in page.lines:
            outermost = line.x0 < min(left, margin) or line.x1 > max(right, page.box.x1 - margin)
            if outermost and line.turn and (line.text.isdigit() or _DIGITS.sub("", line.text) in known):
                yield page, line


def beyond_heads(page: Page, heads: list[Line]) -> list[Box]:
    """The strips that crop marks and logos lie in: level with a running head, or further out."""
    width, height = page.box.x1, page.box.y1
    strips = [
        Box(0, -height, width, head.base + head.size / 2)
        for head in heads
        if not head.turn and head.base < height / 2
    ]
    for head in (head for head in heads if head.turn):
        sides = (0, head.x1 + head.size) if head.x0 < width / 2 else (head.x0 - head.size, width)
        strips.append(Box(sides[0], 0, sides[1], height))
    return strips


def _first_paragraph(page: Page) -> float:
    """The baseline of the highest long line that has another close under it."""
    pairs = pairwise(long_lines(page.lines))
    return min((a.base for a, b in pairs if 0 < b.base - a.base < 1.5 * a.size), default=page.box.y1)


def _outermost(page: Page) -> list[Line]:
    """The page's first and last lines, if they are near its edge."""
    margin = _MARGIN * page.box.height
    high = [line for line in page.lines if line.base < margin]
    low = [line for line in page.lines if line.base > page.box.y1 - margin]
    first = min((line.base for line in high if not line.text.isdigit()), default=margin)
    last = max((line.base for line in low if not line.text.isdigit()), default=0)
    outer = [line for line in high if line.base < first + _reach(line)]
    outer += (line for line in low if line.base > last - _reach(line))
    return [line for line in outer if not read_label(line.text)]


def _reach(line: Line) -> float:
    """A header can run to a second row of words."""
    return 1.5 * line.size if len(line.text) > 12 else 3


def strip_margins(pages: Sequence[Page], template: Template) -> None:
    """Take out line numbers, and stamps that run up the margin."""
    for page in pages:
        numbers = _line_numbers(page, template)
        left, right = min(template.lefts, default=0), max(template.rights, default=page.box.x1)
        page.lines = [
            line
            for line in page.lines
            if line not in numbers
            and not (line.turn and line.height > 150 and (line.x0 < left - 16 or line.x0 > right + 20))
        ]


def _line_numbers(page: Page, template: Template) -> set[Line]:
    """Stacks of numbers that count down the page: outside the columns, or for longer than any axis."""
    stacks: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for line in page.lines:
        if line.text.isdecimal() and len(line.text) < 6:
            stacks["flush left", round(line.x0)].append(line)
            stacks["flush right", round(line.x1)].append(line)
    numbers: set[Line] = set()
    for stack in stacks.values():
        stack.sort(key=lambda line: line.base)
        counting = {n for a, b in pairwise(stack) if int(b.text) - int(a.text) in (1, 5) for n in (a, b)}
        if _outside_columns(stack[0], template) or (
            len(counting) > 20 and stack[-1].base - stack[0].base > 0.6 * page.box.height
        ):
            numbers.update(counting or (n for n in stack if _numbers_a_row(n, page)))
    return numbers


def _numbers_a_row(number: Line, page: Page) -> bool:
    """For a page with one numbered row, where there is no count to go by."""
    return any(abs(line.base - number.base) < 0.5 and line.size > 1.2 * number.size for line in page.lines)


def _outside_columns(line: Line, template: Template) -> bool:
    left = max((x for x in template.lefts if x < line.x1 + 2), default=None)
    return bool(template.lefts) and (
        left is None or any(left + 100 < x < line.x0 - 2 for x in template.rights)
    )


def header_rules(page: Page, marks: list[Mark], heads: list[Line], template: Template) -> list[Box]:
    """The rule under the page's header, with the header itself where it does not repeat."""
    for rule in marks:
        if rule.y1 < _MARGIN * page.box.height and rule.is_rule and rule.width > 0.5 * page.box.width:
            above = [
                line for line in (*page.lines, *heads) if line.base < rule.y1 and not line.text.isdigit()
            ]
            underlines = above and all(rule.y0 - line.base < 1.2 * template.size for line in above)
            alone = not any(
                mark.y0 < rule.y1 + 1 and mark.y1 > rule.y0 - 1 for mark in marks if not mark.is_rule
            )
            if (
                alone
                and rule.y1 < template.area.y0
                and underlines
                and not any(read_label(a.text) for a in above)
            ):
                return [rule, *above]
    return []
