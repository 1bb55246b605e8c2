"""Extract one PDF, from its bytes to its figures."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.model import BBox, Extraction, Figure, Problem, Settings, Skip, T
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import PDF_ERRORS, Page
from diagrambank_builder.extract.pdf.render import draw, pixels
from diagrambank_builder.extract.reader import Paper, read_paper
from diagrambank_builder.extract.text.caption_text import without_label
from diagrambank_builder.extract.text.context import Citation, assign_context, back_matter, citing_paragraphs
from diagrambank_builder.extract.text.sections import Sections
from diagrambank_builder.extract.text.words import tidy


def extract_pdf(
    path: Path, settings: Settings, keep: Callable[[Image.Image], T] | None
) -> Extraction[T] | Skip:
    """The figures of a PDF. `keep` is given each crop as it is drawn, and makes the figure's `image`."""
    paper = read_paper(path, settings)
    return paper if isinstance(paper, Skip) else extract_paper(paper, settings, keep)


def extract_paper(paper: Paper, settings: Settings, keep: Callable[[Image.Image], T] | None) -> Extraction[T]:
    captions = [
        (lay, block, block.label.number) for lay in paper.layouts for block in lay.captions if block.label
    ]
    citations = list(citing_paragraphs(paper.layouts, paper.template, paper.speller))
    places = [(layout.page.number, number) for layout, _, number in captions]
    contexts = assign_context(places, citations, back_matter(paper.layouts))
    sections = Sections(paper.layouts, paper.template, paper.speller, citations)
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
        prompt = without_label(text), sections.text_for(caption, context)
        figures.append(
            Figure(page.number, number, bbox, text, context, _words_in(layout, box), image, *prompt)
        )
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
