"""The paragraphs that cite each figure."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from diagrambank_builder.extract.layout.blocks import BULLET, Block, ends_sentence, is_bold
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.prose import is_heading, is_prose
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.labels import Label, is_contents_entry, read_label
from diagrambank_builder.extract.pdf.letters import breadth
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.text.references import cited_figures, stems
from diagrambank_builder.extract.text.words import Speller

_BY_CHAPTER = re.compile(r"\d-\d")
_BACK_MATTER = re.compile(
    r"(?P<references>References|Bibliography)$"
    r"|(?:A\.? )?(?:Appendi(?:x|ces)|Supplementa\w+ \w+)(?: A)?(?:$|:| for)",
    re.I,
)


@dataclass(frozen=True)
class Citation:
    page: int
    text: str
    numbers: list[str]


def citing_paragraphs(layouts: Sequence[Layout], template: Template, speller: Speller) -> Iterator[Citation]:
    captions = [block for layout in layouts for block in layout.captions]
    labels = [
        label for block in captions for row in block.rows if (label := read_label(row.text, loosely=True))
    ]
    signs = stems({label.word for label in labels})
    by_chapter = any(_BY_CHAPTER.search(label.number) for label in labels)
    for page, rows in _paragraphs(layouts, template):
        lines = [row.text for row in rows]
        raw = "".join(lines).lower()
        if any(map(raw.__contains__, signs)) and not any(map(is_contents_entry, lines)):
            text = speller.join(lines)
            is_sentence = text.count(" ") > 2 or breadth(text) > len(text) + 5
            if is_sentence and (numbers := cited_figures(text, by_chapter)):
                yield Citation(page, text, numbers)


def _paragraphs(layouts: Sequence[Layout], usual: Template) -> list[tuple[int, list[Line]]]:
    """Paragraphs with the page that they start on, mended where a column, page, float or formula cut them."""
    paragraphs: list[tuple[int, list[Line]]] = []
    unfinished: list[Line] = []
    for layout in layouts:
        template = usual.on(layout.page)
        for block in layout.blocks:
            if block.label or layout.is_floating(block):
                continue
            rows = list(block.rows)
            if _is_title(block, template):
                unfinished = []
            elif unfinished and _carries_on(unfinished[-1], block):
                unfinished += rows
                continue
            elif is_prose(block, template):
                if unfinished and _resumes(unfinished[-1], block, template):
                    unfinished += rows
                    continue
                unfinished = rows
            paragraphs.append((layout.page.number, rows))
    return paragraphs


def _is_title(block: Block, template: Template) -> bool:
    """A heading with lines to itself, not one that runs into its paragraph."""
    last = block.rows[-1]
    return (
        len(block.rows) < 3
        and not template.ends_column(last)
        and is_heading(block, template)
        and not ends_sentence(last)
    )


def _carries_on(last: Line, block: Block) -> bool:
    """Whether a block is just the rest of a sentence that tall maths has broken up."""
    first = block.rows[0]
    drop = (first.base - last.base) / max(last.size, first.size)
    same_row = abs(drop) < 1 and -2 * last.size < first.x0 - last.x1 < 3 * last.size
    next_row = (
        0 < drop < 1.6 and first.x0 < last.x0 + 1 and len(first.text) > 15 and not BULLET.match(first.text)
    )
    return (same_row or next_row) and not ends_sentence(last)


def _resumes(last: Line, block: Block, template: Template) -> bool:
    first = block.rows[0]
    if first.text[0].islower():
        return True
    if is_bold(first) or BULLET.match(first.text):
        return False
    if not ends_sentence(last):
        return template.ends_column(last) or not template.rights
    # A sentence ended just where the column did: only a missing indent can say that more follows.
    at_top = first.base < last.base
    return at_top and template.ends_column(last) and template.starts_column(first)


def assign_context(
    figures: Sequence[tuple[int, Label]], citations: Sequence[Citation], openings: Sequence[int]
) -> list[list[str]]:
    """The paragraphs for each (page, label). Where numbering restarts, each part cites its own figures."""
    restarts = _restarts(figures, openings)
    places: dict[str, dict[int, list[int]]] = {}  # by name, and then by part
    for index, (page, label) in enumerate(figures):
        places.setdefault(label.name, {}).setdefault(bisect(restarts, page), []).append(index)
    contexts: list[dict[str, None]] = [{} for _ in figures]
    for citation in citations:
        for parts in (places[name] for name in citation.numbers if name in places):
            for index in parts.get(bisect(restarts, citation.page)) or next(iter(parts.values())):
                contexts[index][citation.text] = None
    return [list(context) for context in contexts]


def back_matter(layouts: Sequence[Layout]) -> list[int]:
    """The pages on which an appendix opens, or that follow the start of the references."""
    pages = []
    for layout in layouts:
        for block in layout.blocks:
            if len(block.rows) < 3 and (heading := _BACK_MATTER.match(block.rows[0].text)):
                pages.append(layout.page.number + bool(heading["references"]))
    return pages


def _restarts(figures: Sequence[tuple[int, Label]], openings: Sequence[int]) -> list[int]:
    """The pages on which numbering starts again: at the back matter, or else just ahead of the figure."""
    pages: list[int] = []
    seen: set[str] = set()
    openings = sorted(openings)
    for (last_page, last), (page, label) in pairwise(figures):
        seen.add(last.name)
        goes_on = label.continued or (label.name == last.name and (last.continued or label.number != "1"))
        if label.name in seen and not goes_on:
            between = openings[bisect(openings, last_page) : bisect(openings, page)]
            pages.append(between[0] if between else max(page - 1, min(last_page + 1, page)))
            seen = set()
    return pages
