"""Extract one PDF, from its bytes to its figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pymupdf
from PIL import Image

from .blocks import gather_blocks, join_rows
from .context import Citation, assign_context, citing_paragraphs
from .document import open_pdf
from .front import read_front
from .geometry import Box
from .layout import Layout, drop_false_captions, drop_idle_captions, find_figures
from .model import BBox, Extraction, Figure, Front, Problem, Settings, Skip, T
from .page import PDF_ERRORS, Page, read_marks, read_page
from .render import draw, pixels
from .template import Template, learn_template, strip_margins, strip_running_heads
from .words import Speller, tidy


@dataclass
class Paper:
    """A PDF with every page laid out."""

    pages: int
    front: Front
    layouts: list[Layout]
    template: Template
    speller: Speller
    problems: list[Problem]


def extract_pdf(
    path: Path, settings: Settings, keep: Callable[[Image.Image], T] | None
) -> Extraction[T] | Skip:
    """The figures of a PDF. `keep` is given each crop as it is drawn, and makes the figure's `image`."""
    paper = read_paper(path, settings)
    return paper if isinstance(paper, Skip) else extract_paper(paper, settings, keep)


def read_paper(path: Path, settings: Settings) -> Paper | Skip:
    document = open_pdf(path, settings)
    if isinstance(document, Skip):
        return document
    pages, problems = _read_pages(document)
    if not pages:
        return Skip("corrupt", f"no page can be read ({problems[0].detail})")
    if not any(page.lines for page in pages):
        return _textless(pages)
    first_lines = list(pages[0].lines)
    speller = Speller([line.text for page in pages for line in page.lines])
    heads = strip_running_heads(pages)
    if not any(page.lines for page in pages):
        return _textless(pages)
    template = learn_template(pages)
    strip_margins(pages, template)
    layouts = [Layout(p, gather_blocks(join_rows(p.lines), template), heads[p.number]) for p in pages]
    drop_false_captions(layouts)
    for layout in layouts:
        if layout.captions:
            find_figures(layout, template)
    drop_idle_captions(layouts)
    front = read_front(layouts, first_lines, template, speller)
    return Paper(document.page_count, front, layouts, template, speller, problems)


def _read_pages(document: pymupdf.Document) -> tuple[list[Page], list[Problem]]:
    pages, problems = [], []
    for index in range(document.page_count):
        try:
            pages.append(read_page(document[index]))
        except PDF_ERRORS as error:
            problems.append(Problem("bad_page", index + 1, None, str(error)))
    return pages, problems


def _textless(pages: list[Page]) -> Skip:
    if any(read_marks(page) for page in pages):
        return Skip("scanned", "its pages are pictures without text: run OCR on it first")
    return Skip("empty", "its pages are blank")


def extract_paper(paper: Paper, settings: Settings, keep: Callable[[Image.Image], T] | None) -> Extraction[T]:
    captions = [
        (lay, block, block.label.number) for lay in paper.layouts for block in lay.captions if block.label
    ]
    citations = list(citing_paragraphs(paper.layouts, paper.template, paper.speller))
    contexts = assign_context([(layout.page.number, number) for layout, _, number in captions], citations)
    figures: list[Figure[T]] = []
    problems = list(paper.problems)
    for (layout, caption, number), context in zip(captions, contexts, strict=True):
        page, box = layout.page, layout.figures.get(caption)
        if box is None:
            problems.append(Problem("no_figure", page.number, number, "its caption has nothing near it"))
            continue
        bbox = page.as_shown(box)
        crop = _crop(page, number, bbox, settings, wanted=keep is not None)
        if isinstance(crop, Problem):
            problems.append(crop)
            continue
        text = paper.speller.join(row.text for row in caption.rows)
        image = keep(crop) if keep and crop else None
        figures.append(Figure(page.number, number, bbox, text, context, _words_in(layout, box), image))
    problems += _never_captioned(citations, {number for _, _, number in captions})
    return Extraction(paper.front, paper.pages, figures, problems)


def _crop(
    page: Page, number: str, bbox: BBox, settings: Settings, wanted: bool
) -> Image.Image | Problem | None:
    if (count := pixels(bbox, settings.dpi)) > settings.max_pixels:
        detail = f"it has {count:,} pixels, and the limit is {settings.max_pixels:,}: lower the dpi"
        return Problem("too_many_pixels", page.number, number, detail)
    try:
        return draw(page, bbox, settings.dpi) if wanted else None
    except PDF_ERRORS as error:
        return Problem("not_drawn", page.number, number, str(error))


def _words_in(layout: Layout, box: Box) -> str:
    return tidy(" ".join(row.text for b in layout.blocks if not b.label for row in b.rows if box.holds(row)))


def _never_captioned(citations: list[Citation], captioned: set[str]) -> Iterator[Problem]:
    seen = set(captioned)
    for citation in citations:
        for number in citation.numbers:
            if number not in seen:
                seen.add(number)
                yield Problem(
                    "cited_not_found", citation.page, number, "the text cites it, but no caption has it"
                )
